//! Decides what becomes of each pre-statement, post-statement and hook.
//!
//! They run as a login that may only read, make temporary tables and write the rows being staged.
//! So what is allowed is listed, and whatever should last becomes one of the model's fittings.

use std::collections::BTreeSet;

use crate::compiler::Target;
use crate::compiler::lexer::Token;
use crate::compiler::model::{Fittings, Index};
use crate::compiler::name::quote_identifier;
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, after, is_any, skip, string_value};
use crate::compiler::{Diagnostic, Name, guard};

/// Parts of the names of settings that change how fast a query is, and not what it returns.
#[rustfmt::skip]
const TUNING: &[&str] = &[
    "_cost", "_mem", "application_name", "cache_size", "client_min_messages", "collapse_limit",
    "enable_", "jit", "parallel", "synchronous_commit", "temp_buffers",
];

/// What running a statement can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Harmless,
    /// It may change what a later query returns.
    Influences,
    /// It writes the model's table or a temporary one.
    Writes,
}

/// Takes the statements of one model or hook, in order.
pub struct Sorter<'a> {
    model: Option<&'a Name>,
    /// Where there are no temporary tables, a name that looks like one's is a lasting table's.
    has_temporaries: bool,
    pub temporary: BTreeSet<String>,
    pub fittings: Fittings,
}

type Tokens<'t> = &'t [Token<'t>];

impl<'a> Sorter<'a> {
    pub fn new(model: Option<&'a Name>, target: Target) -> Self {
        let has_temporaries = target.grammar().temporary_tables;
        Self { model, has_temporaries, temporary: BTreeSet::new(), fittings: Fittings::default() }
    }

    /// The effect of a statement that is to be run. `None` for a fitting, or one with no purpose here.
    pub fn sort(&mut self, text: &Text) -> Result<Option<Effect>, Diagnostic> {
        let tokens = text.tokens();
        let Some((verb, rest)) = tokens.split_first() else { return Ok(None) };
        let writes = self.check_writes(text, &tokens)?;
        let fitted = |fitted: Option<()>| fitted.map(|()| None);
        let effect = match verb.text.to_lowercase().as_str() {
            "select" | "with" | "values" | "(" | "insert" | "update" | "delete" | "merge" => self
                .select_into(&tokens)
                .map(|into| Some(if writes || into { Effect::Writes } else { Effect::Influences })),
            "truncate" => self.are_temporary(skip(rest, "table")).then_some(Some(Effect::Writes)),
            "analyze" | "analyse" => Some(Some(Effect::Harmless)),
            "vacuum" | "reindex" => Some(None),
            "set" | "reset" => return setting(text, rest),
            "create" => self.create(text, rest),
            "drop" => self.drop(rest),
            "alter" => fitted(self.alter(text, rest)),
            "comment" => fitted(self.comment(rest)),
            "grant" => fitted(self.grant(rest)),
            _ => None,
        };
        effect.ok_or_else(|| self.refusal(text, &tokens))
    }

    fn refusal(&self, text: &Text, tokens: Tokens) -> Diagnostic {
        let verb = tokens[0].text.to_uppercase();
        let hint = match (verb.as_str(), self.model) {
            ("BEGIN" | "COMMIT" | "END" | "ROLLBACK" | "START" | "SAVEPOINT", _) => {
                "Assent manages the transactions; leave it out"
            }
            ("TRUNCATE", Some(_)) => "use `DELETE FROM @this_model`",
            ("GRANT", Some(_)) => "only `GRANT SELECT ON @this_model TO role` is carried over",
            (_, Some(_)) => {
                "a statement may read, use temporary tables, write the model's own rows, or give it \
                 indexes, constraints, comments and SELECT grants; make anything else outside the project"
            }
            (_, None) => {
                "a hook may read, SET and use temporary tables; give models `grants`, and make \
                 anything lasting outside the project"
            }
        };
        let phrase = text.covering(&tokens[..tokens.len().min(2)]);
        phrase.error(format!("Assent does not run this {verb} statement")).hint(hint)
    }

    /// Checks every table that the statement writes rows to, in a CTE too, and says if there is one.
    fn check_writes(&self, text: &Text, tokens: Tokens) -> Result<bool, Diagnostic> {
        let mut writes = false;
        for at in 0..tokens.len() {
            let starts = tokens[..at].last().is_none_or(|before| matches!(before.text, "(" | ")"));
            let verbs = ["insert into", "merge into", "delete from", "update"];
            let Some(target) =
                verbs.iter().find_map(|verb| after(&tokens[at..], verb)).filter(|_| starts)
            else {
                continue;
            };
            let target = skip(target, "only");
            if self.own(target).is_none() && self.temporary_table(target).is_none() {
                let length =
                    tokens::dotted(target).map_or(0, |(_, rest)| target.len() - rest.len());
                let (name, allowed) = match self.model {
                    Some(_) => {
                        (text.covering(&target[..length]), "the model itself and temporary tables")
                    }
                    None => (text.covering(&target[..length]), "temporary tables"),
                };
                return Err(name
                    .error(format!("a statement may write only {allowed}"))
                    .hint("rows that should last belong in a model of their own"));
            }
            writes = true;
        }
        Ok(writes)
    }

    /// Whether it is a `SELECT … INTO TEMP name`. `None` for one into a lasting table.
    fn select_into(&mut self, tokens: Tokens) -> Option<bool> {
        let is_into = |(at, token): &(usize, &Token)| {
            token.is_word("into") && !is_any(&tokens[at - 1], &["insert", "merge", "as"])
        };
        let Some((at, _)) = tokens::outer(tokens).find(is_into) else { return Some(false) };
        let rest = &tokens[at + 1..];
        let name = skip(after(rest, "temp").or(after(rest, "temporary"))?, "table");
        self.temporary.extend(tokens::dotted(name)?.0.pop());
        Some(true)
    }

    fn create(&mut self, text: &Text, rest: Tokens) -> Option<Option<Effect>> {
        let rest = skip(skip(skip(rest, "or replace"), "local"), "global");
        if let Some(rest) = after(rest, "temp").or(after(rest, "temporary")) {
            let name = skip(after(rest, "table").or(after(rest, "view"))?, "if not exists");
            self.temporary.extend(tokens::dotted(name)?.0.pop());
            return Some(Some(Effect::Writes));
        }
        if let Some(schema) = after(rest, "schema if not exists") {
            return self.is_own_schema(schema).then_some(None);
        }
        let unique = after(rest, "unique").is_some();
        let rest = after(skip(rest, "unique"), "index")?;
        let table = skip(&rest[rest.iter().position(|token| token.is_word("on"))? + 1..], "only");
        if self.temporary_table(table).is_some() {
            return Some(Some(Effect::Harmless));
        }
        let definition = self.own(table)?;
        let columns = after(definition, "using")
            .map_or(definition, |method| method.get(1..).unwrap_or_default());
        tokens::closing(columns, 0).filter(|close| *close > 1)?;
        self.index(unique, text, definition);
        Some(None)
    }

    fn index(&mut self, unique: bool, text: &Text, definition: Tokens) {
        let index =
            Index { unique, definition: tokens::normalise(text.covering(definition).as_str()) };
        if !self.fittings.indexes.contains(&index) {
            self.fittings.indexes.push(index);
        }
    }

    fn drop(&self, rest: Tokens) -> Option<Option<Effect>> {
        if let Some(index) = after(rest, "index") {
            return after(skip(index, "concurrently"), "if exists").map(|_| None);
        }
        let names = after(rest, "table").or(after(rest, "view"))?;
        // Before a temporary table is made, its bare name is dropped in case it is left over.
        let is_bare =
            |item: &Tokens| tokens::dotted(item).is_some_and(|(parts, _)| parts.len() == 1);
        match after(names, "if exists") {
            Some(names) if self.are_temporary(names) => Some(Some(Effect::Writes)),
            Some(names) => {
                let effect = self.has_temporaries.then_some(Effect::Harmless);
                tokens::split_commas(names).iter().all(is_bare).then_some(effect)
            }
            None => self.are_temporary(names).then_some(Some(Effect::Writes)),
        }
    }

    fn alter(&mut self, text: &Text, rest: Tokens) -> Option<()> {
        let actions = self.own(skip(skip(after(rest, "table")?, "if exists"), "only"))?;
        for action in tokens::split_commas(actions) {
            if let Some(added) = after(action, "add") {
                self.constraint(
                    text,
                    after(added, "constraint").map_or(Some(added), |named| named.get(1..))?,
                )?;
            } else if let Some(altered) = after(action, "alter") {
                let (column, change) = skip(altered, "column").split_first()?;
                after(change, "set not null")?;
                self.require_value(column)?;
            } else {
                after(action, "drop constraint")?;
            }
        }
        Some(())
    }

    fn constraint(&mut self, text: &Text, constraint: Tokens) -> Option<()> {
        if let Some(condition) = after(constraint, "check") {
            let condition = tokens::inside(condition).filter(|inner| !inner.is_empty())?;
            self.check(tokens::normalise(text.covering(condition).as_str()));
            return Some(());
        }
        let key = after(constraint, "primary key");
        let definition = key.or(after(constraint, "unique"))?;
        let columns = tokens::split_commas(tokens::inside(definition)?);
        if key.is_some() {
            columns.iter().try_for_each(|column| self.require_value(&column[0]))?;
        }
        self.index(true, text, definition);
        Some(())
    }

    fn require_value(&mut self, column: &Token) -> Option<()> {
        self.check(format!("{} IS NOT NULL", quote_identifier(&column.identifier()?)));
        Some(())
    }

    fn check(&mut self, condition: String) {
        if !self.fittings.checks.contains(&condition) {
            self.fittings.checks.push(condition);
        }
    }

    fn comment(&mut self, rest: Tokens) -> Option<()> {
        let text =
            |rest: Tokens| after(rest, "is")?.iter().map(string_value).collect::<Option<String>>();
        if let Some(column) = after(rest, "on column") {
            let (mut parts, rest) = tokens::dotted(column)?;
            let column = parts.pop()?;
            self.model.filter(|model| Name::from_parts(&parts).as_ref() == Some(model))?;
            self.fittings.column_descriptions.insert(column, text(rest)?);
        } else {
            let name = after(rest, "on table").or(after(rest, "on view"))?;
            self.fittings.description = Some(text(self.own(name)?)?);
        }
        Some(())
    }

    fn grant(&mut self, rest: Tokens) -> Option<()> {
        // Whoever may read a view is let into its schema anyway.
        if let Some(schema) = after(rest, "usage on schema") {
            return self.is_own_schema(schema).then_some(());
        }
        let name = skip(skip(after(rest, "select on")?, "table"), "view");
        for role in tokens::split_commas(after(self.own(name)?, "to")?) {
            let [role] = (if role.len() > 1 { skip(skip(role, "role"), "group") } else { role })
            else {
                return None;
            };
            self.fittings.readers.insert(role.identifier()?.into_owned());
        }
        Some(())
    }

    /// The tokens after the model's own name, if they start with it.
    fn own<'t>(&self, tokens: Tokens<'t>) -> Option<Tokens<'t>> {
        let (parts, rest) = tokens::dotted(tokens)?;
        (Name::from_parts(&parts)? == *self.model?).then_some(rest)
    }

    fn is_own_schema(&self, tokens: Tokens) -> bool {
        let schema = tokens.first().and_then(Token::identifier);
        self.model.zip(schema).is_some_and(|(model, schema)| model.schema == schema)
    }

    fn temporary_table<'t>(&self, tokens: Tokens<'t>) -> Option<Tokens<'t>> {
        let (parts, rest) = tokens::dotted(tokens)?;
        match parts.as_slice() {
            _ if !self.has_temporaries => false,
            [name] => self.temporary.contains(name),
            [schema, _] => schema == "pg_temp",
            _ => false,
        }
        .then_some(rest)
    }

    fn are_temporary(&self, names: Tokens) -> bool {
        tokens::split_commas(names).iter().all(|name| self.temporary_table(name).is_some())
    }
}

fn setting(text: &Text, rest: Tokens) -> Result<Option<Effect>, Diagnostic> {
    let rest = skip(skip(rest, "session"), "local");
    let name =
        tokens::dotted(rest).map(|(parts, _)| parts.join(".").to_lowercase()).unwrap_or_default();
    let is_zone = matches!(name.as_str(), "time" | "timezone" | "time_zone_id");
    let is_utc = rest
        .last()
        .is_some_and(|zone| zone.text.trim_matches(['\'', '"']).eq_ignore_ascii_case("utc"));
    // Sessions are in UTC already, and their time limits are the operator's to set.
    let is_limit =
        name.ends_with("_timeout") || name.starts_with("query_max_") && name.ends_with("_time");
    if is_zone && is_utc || is_limit {
        return Ok(None);
    }
    if name.is_empty() || name == "all" || !guard::may_set(&name) {
        let hint = if is_zone {
            "sessions are in UTC; use AT TIME ZONE"
        } else {
            "Assent's sessions depend on it"
        };
        return Err(text.error("this setting cannot be changed").hint(hint));
    }
    let tunes = !name.contains('.') && TUNING.iter().any(|part| name.contains(part));
    Ok(Some(if tunes { Effect::Harmless } else { Effect::Influences }))
}
