//! SQL in another dialect: its macros are expanded as it is, and sqlglot then translates it.

use std::sync::LazyLock;

use regex::Regex;

use super::time::{self, Times};
use super::{Call, Expander};
use crate::compiler::lexer::{self, TokenKind};
use crate::compiler::name::quote_identifier;
use crate::compiler::python::{Answer, Part, Question, Sql};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Target};

/// They take `"a"` for text.
const WITH_BACKTICKS: [&str; 9] =
    ["bigquery", "databricks", "doris", "drill", "hive", "mysql", "spark", "spark2", "starrocks"];
/// These macros write what only the warehouse reads rightly. They pass through the translation as calls.
const DEFERRED: [&str; 3] = ["date_spine", "generate_surrogate_key", "safe_div"];
/// Stands for `@` meanwhile.
const SIGIL: &str = "_at_assent_";

/// Any dialect but the warehouse's.
#[derive(Clone, Debug)]
pub struct Dialect {
    /// As sqlglot takes it, with any settings after a comma.
    pub name: String,
    at: Text,
}

impl Dialect {
    pub fn read(value: &Text, target: Target) -> Result<Option<Self>, Diagnostic> {
        let dialect = Self { name: value.keyword()?, at: value.clone() };
        let is_native = dialect.family().is_empty() || target.speaks(dialect.family());
        // sqlglot knows it by one name only.
        let name = dialect.name.replacen("postgresql", "postgres", 1);
        Ok((!is_native).then_some(Self { name, ..dialect }))
    }

    fn family(&self) -> &str {
        self.name.split(',').next().unwrap_or_default().trim()
    }
}

impl<'a> Expander<'a> {
    /// Of the text that is being expanded.
    fn dialect(&self) -> Option<&'a Dialect> {
        self.locals.dialect.as_ref().filter(|_| !self.is_translated)
    }

    pub fn is_foreign(&self) -> bool {
        self.dialect().is_some()
    }

    pub(super) fn dialect_name(&self) -> &'a str {
        self.dialect().map_or(self.target().dialect(), |dialect| &dialect.name)
    }

    pub(super) fn quote(&self, name: &str) -> String {
        match self.dialect() {
            Some(it) if WITH_BACKTICKS.contains(&it.family()) => {
                format!("`{}`", name.replace('`', "``"))
            }
            _ => quote_identifier(name),
        }
    }

    /// A call, with its arguments expanded, in the form that keeps it for after the translation.
    pub(super) fn deferred(&self, call: &Call) -> Option<Text> {
        (self.is_foreign() && !self.computing && DEFERRED.contains(&call.name.as_str())).then(
            || {
                let arguments = Vec::from_iter(call.arguments.iter().map(Text::as_str)).join(", ");
                let opening = if call.name == "date_spine" { "SELECT " } else { "" };
                call.site.replaced(format!("{opening}{SIGIL}{}({arguments})", call.name))
            },
        )
    }

    /// Translates what `write` makes of `source`. Where it can, it takes the translation that was
    /// stored and reviewed, which has stand-ins for the times, and puts the real ones in.
    pub fn translated(
        &mut self,
        part: Part,
        source: &Text,
        write: impl Fn(&mut Self) -> Result<Vec<Text>, Diagnostic>,
    ) -> Result<Vec<Text>, Diagnostic> {
        if !self.is_foreign() {
            return write(self);
        }
        let translate = |this: &mut Self| -> Result<Vec<Text>, Diagnostic> {
            write(this)?.iter().map(|text| this.translate(part, text)).collect()
        };
        let Some(runtime) = self.runtime.clone() else { return translate(self) };
        let stand_ins = Times::stand_ins(runtime.times.interval.is_some());
        if runtime.times == stand_ins || time::holds_stand_in(source.as_str()) {
            return translate(self);
        }
        let had_decided = std::mem::take(&mut self.seen.time_decides);
        self.runtime = Some(super::Runtime { times: stand_ins, ..runtime });
        let stored = translate(self);
        self.runtime = Some(runtime.clone());
        let is_steady = !self.seen.time_decides;
        self.seen.time_decides |= had_decided;
        let put_in = |text: &Text| Some(text.replaced(runtime.times.put_into(text.as_str())?));
        match stored?.iter().map(put_in).collect() {
            Some(texts) if is_steady => Ok(texts),
            _ => translate(self),
        }
    }

    /// Text whose macros are expanded, in the SQL of the warehouse.
    pub fn translate(&mut self, part: Part, text: &Text) -> Result<Text, Diagnostic> {
        static HIDDEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(&format!(r"(?i)SELECT\s+{SIGIL}(date_spine)|{SIGIL}")).ok()
        });
        let Some(dialect) = self.dialect().filter(|_| !is_universal(part, text)) else {
            return self.target().respell(text);
        };
        let hide = |token: lexer::Token| match token.kind {
            TokenKind::Macro => token.text.replacen('@', SIGIL, 1),
            _ => token.text.to_owned(),
        };
        let sql: String = lexer::lex(text.as_str()).map(hide).collect();
        let (question, what) =
            (Question::Translation { part, sql: &sql }, format!("translating `{}`", dialect.name));
        let oracle = &self.globals.python;
        let answer =
            oracle.ask(&question, &dialect.name, vec![], (&dialect.at, &what), |need| {
                self.fact(need, text)
            })?;
        let Sql { text: sql, lacking } = match answer {
            Answer::Sql(sql) => sql,
            Answer::Fault(fault) => {
                let at = fault.offset.and_then(|at| text.as_str().char_indices().nth(at));
                return Err(match at {
                    Some((at, c)) => text.error_at(at..at + c.len_utf8(), fault.cause()),
                    None if fault.cause().starts_with("Unknown dialect") => {
                        dialect.at.error(fault.cause())
                    }
                    None => text.error(fault.cause()),
                });
            }
            other => return Err(oracle.blame(other, text, &what)),
        };
        self.seen.python = true;
        lacking.inspect(|relation| self.lacks_columns(relation, text, "translating this"));
        let mut translated = text.replaced(&sql);
        if let Some(hidden) = HIDDEN.as_ref().filter(|hidden| hidden.is_match(&sql)) {
            self.is_translated = true;
            let expanded = self.expand(&text.replaced(hidden.replace_all(&sql, "@$1")));
            self.is_translated = false;
            translated = expanded?;
        }
        self.checked(translated)
    }
}

/// Whether it is only bare names, numbers and plain strings, alone or in lists.
fn is_universal(part: Part, text: &Text) -> bool {
    let tokens = text.tokens();
    let is_plain = |token: &lexer::Token| match token.kind {
        TokenKind::Word | TokenKind::Number => true,
        TokenKind::String => token.text.starts_with('\'') && !token.text.contains('\\'),
        _ => matches!(token.text, "(" | ")" | "[" | "]" | "," | "."),
    };
    let is_list = tokens.windows(2).all(|pair| {
        pair[0].kind == TokenKind::Symbol || matches!(pair[1].text, ")" | "]" | "," | ".")
    });
    matches!(part, Part::Expression | Part::Relation) && is_list && tokens.iter().all(is_plain)
}
