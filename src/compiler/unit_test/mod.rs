//! Unit tests: rows for a model's inputs, and the rows that its query must then give.

mod fixture;
mod read;

use std::collections::BTreeMap;
use std::ops::Range;

use chrono::{DateTime, Utc};
pub use fixture::{Fixture, FixtureData};
pub use read::{csv, data_files, query, read, rows};

use super::lexer::{self, Token};
use super::macros::Variables;
use super::macros::time::timestamp;
use super::text::Text;
use super::tokens::{self, is_any};
use super::{Diagnostic, Digest, Name, Target};

/// It holds all of its data, so that a released test can be run on a proposed model.
#[derive(Clone, Debug)]
pub struct UnitTest {
    pub name: String,
    pub file: String,
    pub model: Name,
    /// Of its data and variables: not its name, description or layout.
    pub code: Digest,
    pub inputs: BTreeMap<Name, Fixture>,
    pub(super) at: Text,
    pub(super) outputs: Vec<Output>,
    pub(super) variables: Variables,
    pub interval: Range<DateTime<Utc>>,
    /// Where it is set, `CURRENT_DATE` and its kin follow it.
    pub execution_time: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug)]
pub(super) struct Output {
    /// `None` for the query as a whole.
    pub cte: Option<String>,
    pub expected: Fixture,
    pub partial: bool,
    /// Even where the query has an `ORDER BY`.
    pub in_any_order: bool,
}

/// One query to run, and the rows that it must give.
#[derive(Clone, Debug, PartialEq)]
pub struct TestCase {
    /// `query`, or `CTE name`.
    pub label: String,
    pub sql: String,
    pub expected: Fixture,
    /// Only the columns that `expected` names count.
    pub partial: bool,
    /// The order of the rows counts.
    pub ordered: bool,
}

impl UnitTest {
    /// An error at the test's name.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.at.error(message)
    }

    /// Its `vars`, as Python takes them.
    pub fn python_variables(&self) -> impl Iterator<Item = (String, serde_json::Value)> {
        self.variables.iter().map(|(name, value)| (name.clone(), value.for_python()))
    }

    /// Its cases, given the model's query over its inputs.
    pub fn cases(&self, query: &str, target: Target) -> Result<Vec<TestCase>, Diagnostic> {
        let query =
            self.execution_time.map_or(query.to_owned(), |time| freeze(query, time, target));
        let tokens = lexer::significant(&query);
        let ctes = ctes(&tokens);
        let case = |Output { cte, expected, partial, in_any_order }: &Output| {
            let (label, sql, body) = match cte {
                None => ("query".to_owned(), query.clone(), &tokens[..]),
                Some(name) => {
                    let is_named = |cte: &&Cte| {
                        cte.name.identifier().is_some_and(|it| it.eq_ignore_ascii_case(name))
                    };
                    let (Some(cte), Some(last)) = (ctes.iter().find(is_named), ctes.last()) else {
                        let error = self.error(format!("`{}` has no CTE `{name}`", self.model));
                        return Err(error.suggest(name, ctes.iter().map(|cte| cte.name.text)));
                    };
                    let sql = format!("{}\nSELECT * FROM {}", &query[..last.end], cte.name.text);
                    (format!("CTE {name}"), sql, cte.body)
                }
            };
            let ordered = !in_any_order
                && tokens::outer(body)
                    .any(|(at, _)| tokens::after(&body[at..], "order by").is_some());
            Ok(TestCase { label, sql, expected: expected.clone(), partial: *partial, ordered })
        };
        self.outputs.iter().map(case).collect()
    }
}

struct Cte<'t> {
    name: &'t Token<'t>,
    body: &'t [Token<'t>],
    /// The offset after its closing parenthesis.
    end: usize,
}

/// The CTEs of the outermost `WITH`.
fn ctes<'t>(tokens: &'t [Token<'t>]) -> Vec<Cte<'t>> {
    let mut found = Vec::new();
    let mut list = tokens::after(tokens, "with").map(|rest| tokens::skip(rest, "recursive"));
    while let Some([name, rest @ ..]) = list {
        let rest = &rest[tokens::closing(rest, 0).map_or(0, |close| close + 1)..];
        let rest = ["as", "not", "materialized"].into_iter().fold(rest, tokens::skip);
        let Some(close) = tokens::closing(rest, 0) else { break };
        found.push(Cte { name, body: &rest[1..close], end: rest[close].span().end });
        list = rest.get(close + 1).filter(|next| next.is_symbol(",")).map(|_| &rest[close + 2..]);
    }
    found
}

/// `sql` with `time` wherever it reads the clock.
fn freeze(sql: &str, time: DateTime<Utc>, target: Target) -> String {
    const FUNCTIONS: &[&str] =
        &["clock_timestamp", "now", "statement_timestamp", "transaction_timestamp"];
    let tokens = lexer::significant(sql);
    let (mut frozen, mut copied) = (String::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        // Nothing, `()` or a precision follows.
        let call = match &tokens[at + 1..] {
            [open, close, ..] if (open.text, close.text) == ("(", ")") => Some(at + 2),
            [open, _, close, ..] if (open.text, close.text) == ("(", ")") => Some(at + 3),
            _ => None,
        };
        let is_label = tokens[..at].last().is_some_and(|it| it.is_symbol(".") || it.is_word("as"));
        let data_type = match token.text.to_ascii_lowercase().as_str() {
            _ if is_label => continue,
            "current_date" => "DATE",
            "current_time" => "TIMETZ",
            "current_timestamp" => "TIMESTAMPTZ",
            "localtime" => "TIME",
            "localtimestamp" => "TIMESTAMP",
            _ if is_any(token, FUNCTIONS) && call == Some(at + 2) => "TIMESTAMPTZ",
            _ => continue,
        };
        let Some(before) = sql.get(copied..token.start) else { continue };
        frozen += &format!("{before}{}", target.clock(&timestamp(time), data_type));
        copied = tokens[call.unwrap_or(at)].span().end;
    }
    frozen + &sql[copied..]
}
