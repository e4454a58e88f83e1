//! Splits a file into its statements, and tells the parts of a model's file apart.

use std::sync::Arc;

use crate::compiler::dbt::Template;
use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::macros::Expander;
use crate::compiler::python::Part;
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, is_any};
use crate::compiler::{Diagnostic, guard, limits};

/// Macros that can be a model's whole query, and how one may start in other dialects.
const QUERY_OPENINGS: [&str; 8] =
    ["@date_spine", "@deduplicate", "@sql", "@union", "@with", "from", "pivot", "unpivot"];

/// One statement or Jinja block, unexpanded.
#[derive(Clone, Debug)]
pub struct Piece {
    pub text: Text,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Sql,
    JinjaQuery,
    JinjaStatement,
    /// What a Python model returns, by its place among those of its file.
    Python(usize),
    /// Jinja of a dbt project, in whose SQL an `@` is no macro.
    Dbt(Arc<Template>),
}

/// A model's file.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// `MODEL (…)`.
    pub header: Option<Text>,
    pub definitions: Vec<(String, Text)>,
    pub body: Body,
    /// Each `AUDIT (…)` in the file, with its query.
    pub audits: Vec<(Text, Piece)>,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub pre: Vec<Piece>,
    pub query: Option<Piece>,
    pub post: Vec<Piece>,
    pub on_virtual_update: Vec<Piece>,
}

impl Script {
    pub fn parse(file: &Text) -> Result<Self, Diagnostic> {
        let mut script = Self::default();
        let mut pieces = split(file)?.into_iter();
        let mut virtual_block = None;
        let mut past_query = false;
        while let Some(piece) = pieces.next() {
            let body = &mut script.body;
            match piece.opening().as_str() {
                "model" if script.header.is_some() => {
                    return Err(piece
                        .text
                        .error("a file defines one model")
                        .hint("for several, use `blueprints`"));
                }
                "model" => script.header = Some(piece.text),
                "audit" => {
                    let query = loop {
                        match pieces.next() {
                            Some(next) if next.opening() == "@def" => {
                                script.definitions.push(next.definition()?)
                            }
                            Some(next) if next.opening() != "audit" => break next,
                            _ => return Err(piece.text.error("this audit has no query")),
                        }
                    };
                    script.audits.push((piece.text, query));
                }
                "@def" => script.definitions.push(piece.definition()?),
                "@insert_seed" => past_query = true,
                "on_virtual_update_begin" => virtual_block = Some(piece.text),
                "on_virtual_update_end" => virtual_block = None,
                _ if virtual_block.is_some() => body.on_virtual_update.push(piece),
                _ if piece.is_query() && body.query.is_some() => {
                    return Err(piece.text.error("a model has one query, and this is a second"));
                }
                _ if piece.is_query() => (body.query, past_query) = (Some(piece), true),
                _ if past_query => body.post.push(piece),
                _ => body.pre.push(piece),
            }
        }
        match virtual_block {
            Some(begin) => Err(begin.error("this block has no `ON_VIRTUAL_UPDATE_END;`")),
            None => Ok(script),
        }
    }
}

impl Body {
    /// Its text before any macro has run, blind to comments and letter case outside Jinja.
    pub fn source(&self) -> String {
        self.pre.iter().chain(&self.query).chain(&self.post).map(Piece::source).collect()
    }
}

impl Piece {
    pub fn sql(text: Text) -> Self {
        Self { text, form: Form::Sql }
    }

    pub fn python(at: Text, place: usize) -> Self {
        Self { text: at, form: Form::Python(place) }
    }

    pub fn dbt(text: Text, template: Template) -> Self {
        Self { text, form: Form::Dbt(Arc::new(template)) }
    }

    pub fn is_dbt(&self) -> bool {
        matches!(self.form, Form::Dbt(_))
    }

    /// Its first token, in lower case.
    pub fn opening(&self) -> String {
        let first =
            lexer::lex(self.text.as_str()).next().filter(|_| matches!(self.form, Form::Sql));
        first.map_or_else(String::new, |token| token.text.to_lowercase())
    }

    pub fn source(&self) -> String {
        match &self.form {
            Form::Sql => tokens::normalise(self.text.as_str()) + ";",
            Form::Dbt(template) => self.text.as_str().to_owned() + &template.inputs(&self.text),
            _ => self.text.as_str().to_owned(),
        }
    }

    /// The statements that it stands for, each fit to be pasted into a larger one.
    pub fn expand(&self, expander: &mut Expander) -> Result<Vec<Text>, Diagnostic> {
        expander.translated(Part::Statement, &self.text, |expander| self.in_own_dialect(expander))
    }

    fn in_own_dialect(&self, expander: &mut Expander) -> Result<Vec<Text>, Diagnostic> {
        let statements_of =
            |text: &Text| split(text).map(|all| all.into_iter().map(|piece| piece.text).collect());
        let texts = match &self.form {
            Form::Dbt(template) => statements_of(&template.render(&self.text, expander)?)?,
            Form::Sql => vec![self.text.clone()],
            Form::Python(place) => statements_of(&expander.python_query(&self.text, *place)?)?,
            _ => statements_of(&expander.jinja(&self.text)?)?,
        };
        let mut statements = Vec::new();
        for text in texts {
            let expanded = if self.is_dbt() { text } else { expander.expand(&text)? };
            // A Python macro may give several statements.
            let all = if expander.seen.python { statements_of(&expanded)? } else { vec![expanded] };
            for statement in all {
                let statement =
                    if expander.is_foreign() { statement } else { expander.checked(statement)? };
                statements.extend((!statement.is_blank()).then_some(statement));
            }
        }
        Ok(statements)
    }

    pub fn expand_query(&self, expander: &mut Expander) -> Result<Text, Diagnostic> {
        let mut statements = self.expand(expander)?.into_iter();
        match (statements.next(), statements.next()) {
            (Some(query), None) if is_query(&query) => Ok(query),
            (_, Some(second)) => {
                Err(second.error("expected one query, and this is a second statement"))
            }
            (first, None) => Err(first.as_ref().unwrap_or(&self.text).error("expected a query")),
        }
    }

    fn is_query(&self) -> bool {
        match self.form {
            Form::Sql => QUERY_OPENINGS.contains(&self.opening().as_str()) || is_query(&self.text),
            _ => matches!(self.form, Form::JinjaQuery),
        }
    }

    /// `@DEF(name, value)`.
    fn definition(&self) -> Result<(String, Text), Diagnostic> {
        let tokens = self.text.tokens();
        guard::check_closed(&self.text, &tokens)?;
        match tokens::inside(&tokens[1..]).map(|inner| self.text.items_of(inner)).as_deref() {
            Some([name, value]) => Ok((name.keyword()?, value.clone())),
            _ => Err(self.text.error("expected `@DEF(name, value);`")),
        }
    }
}

/// Whether it gives rows, as against a `WITH` that leads to a write, or a `SELECT … INTO`.
pub fn is_query(text: &Text) -> bool {
    let starts = |first: Token| {
        is_any(&first, &["select", "with", "values", "table"]) || first.is_symbol("(")
    };
    if !lexer::lex(text.as_str()).find(|token| !token.is_trivia()).is_some_and(starts) {
        return false;
    }
    let lowercase = text.as_str().to_ascii_lowercase();
    if !["into", "update", "delete"].iter().any(|word| lowercase.contains(word)) {
        return true;
    }
    let tokens = text.tokens();
    !tokens::outer(&tokens).any(|(at, token)| {
        let follows = |test: fn(&Token) -> bool| tokens[..at].last().is_some_and(test);
        token.is_word("into") && !follows(|it| it.is_word("as") || it.is_symbol("."))
            || is_any(token, &["update", "delete"]) && follows(tokens::closes)
    })
}

/// The pieces between semicolons. Each starts at its first token, and keeps the comments after it.
pub fn split(file: &Text) -> Result<Vec<Piece>, Diagnostic> {
    let text = file.as_str();
    file.within(limits::SQL_BYTES, text.len())?;
    let mut pieces = Vec::new();
    let mut at = 0;
    let is_gap = |token: &Token| token.is_trivia() || matches!(token.text.trim(), "" | ";");
    while let Some(first) = lexer::lex(&text[at..]).find(|token| !is_gap(token)) {
        let start = at + first.span().end - first.text.trim_start().len();
        let checked = limits::STATEMENTS.check(pieces.len() + 1);
        checked.map_err(|message| file.error_at(start..start, message))?;
        let form = match first.text.trim().to_ascii_lowercase().as_str() {
            "jinja_query_begin" => Form::JinjaQuery,
            "jinja_statement_begin" => Form::JinjaStatement,
            _ => Form::Sql,
        };
        if matches!(form, Form::Sql) {
            at = start + statement_length(&text[start..]);
            pieces.push(Piece::sql(with_plain_spaces(file.slice(start..at))));
            continue;
        }
        // Jinja is not SQL, so its end is searched for, not lexed.
        const END: &[u8] = b"jinja_end";
        let marker = start..start + first.text.trim().len();
        let inner = text.len() - text[marker.end..].trim_start().trim_start_matches(';').len();
        let length = text.as_bytes()[inner..]
            .windows(END.len())
            .position(|word| word.eq_ignore_ascii_case(END));
        let length =
            length.ok_or_else(|| file.error_at(marker, "this block has no `JINJA_END;`"))?;
        pieces.push(Piece { text: file.slice(inner..inner + length), form });
        at = inner + length + END.len();
    }
    Ok(pieces)
}

/// SQL pasted from a page or a chat has no-break spaces, which PostgreSQL takes for letters.
fn with_plain_spaces(sql: Text) -> Text {
    if sql.as_str().is_ascii() {
        return sql;
    }
    let (mut plain, mut copied) = (sql.replaced(""), 0);
    let is_bare = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::Macro);
    for token in lexer::lex(sql.as_str()).filter(is_bare) {
        for (at, space) in token.text.match_indices(char::is_whitespace) {
            plain.copy(&sql, copied..token.start + at);
            plain.push(" ");
            copied = token.start + at + space.len();
        }
    }
    plain.copy(&sql, copied..sql.as_str().len());
    plain
}

/// Up to the `;`. A header ends with its parenthesis, even where the `;` was forgotten.
fn statement_length(text: &str) -> usize {
    let mut tokens = lexer::lex(text).peekable();
    let is_header = tokens.peek().is_some_and(|first| is_any(first, &["model", "audit", "metric"]));
    if !is_header && !text.contains(';') {
        return text.len();
    }
    let mut depth = 0;
    for token in tokens {
        depth += i64::from(tokens::opens(&token)) - i64::from(tokens::closes(&token));
        if token.is_symbol(";") {
            return token.start;
        }
        if is_header && depth == 0 && tokens::closes(&token) {
            return token.span().end;
        }
    }
    text.len()
}
