//! What merging a batch with a table's rows means, in SQL that every engine reads.

use crate::compiler::Column;
use crate::compiler::incremental::{Detection, Scd};
use crate::compiler::lexer::{self, Token};
use crate::compiler::name::quote_identifier;
use crate::domain::{DateTime, words};

/// The `WHEN` clauses of a `MERGE` of `source` into `target`.
pub fn clauses(columns: &[Column], when_matched: Option<&str>, kept: &[String]) -> String {
    let assignments = columns.iter().map(|column| {
        let side = if kept.contains(&column.name) { "target" } else { "source" };
        format!("{0} = {side}.{0}", quote_identifier(&column.name))
    });
    let update = when_matched.map_or_else(
        || format!("WHEN MATCHED THEN UPDATE SET {}", words::list(assignments, ", ")),
        unqualify_assignments,
    );
    let values = columns.iter().map(|column| format!("source.{}", quote_identifier(&column.name)));
    format!("{update}\nWHEN NOT MATCHED THEN INSERT VALUES ({})", words::list(values, ", "))
}

/// SQLMesh writes `SET target.a = …`, where the engines take only `SET a = …`.
fn unqualify_assignments(clauses: &str) -> String {
    let tokens = lexer::significant(clauses);
    let (mut text, mut depth, mut cuts) = (clauses.to_owned(), 0, vec![]);
    for window in tokens.windows(3) {
        let [before, alias, dot]: [Token; 3] = [window[0], window[1], window[2]];
        depth += i32::from(matches!(before.text, "(" | "["))
            - i32::from(matches!(before.text, ")" | "]"));
        let starts_assignment = depth == 0 && (before.is_word("set") || before.is_symbol(","));
        if starts_assignment
            && alias.identifier().as_deref() == Some("target")
            && dot.is_symbol(".")
        {
            cuts.push(alias.start..dot.span().end);
        }
    }
    cuts.into_iter().rev().for_each(|span| text.replace_range(span, ""));
    text
}

/// What tells two versions of a dimension's row apart, as SQL.
pub enum Version {
    /// A later one is a change.
    Time(String),
    /// Any difference is.
    Values(Vec<String>),
}

/// One batch of a slowly changing dimension. Its SQL reads three relations: `new` has the batch's
/// latest row of each key, `old` the table's open rows, and `closed` when each key was last closed,
/// `at`. The first two have an `_assent_version`; `_assent_present` marks a row of `new`, and
/// `_assent_place` one of `old`.
pub struct History<'a> {
    pub version: Version,
    scd: &'a Scd,
    columns: &'a [Column],
    now: String,
    /// When a change took effect, and when a new or a returning key did.
    changed_at: String,
    born_at: String,
    back_at: String,
}

impl<'a> History<'a> {
    pub fn new(scd: &'a Scd, columns: &'a [Column], is_first: bool, time: DateTime) -> Self {
        let instant = |time: DateTime| format!("TIMESTAMP '{}'", time.format("%F %T%.6f"));
        let (epoch, now) = (instant(DateTime::UNIX_EPOCH), instant(time));
        let stamp = |column: &String| format!("new.{}", quote_identifier(column));
        let (version, changed_at, born_at, back_at) = match &scd.detection {
            Detection::ByTime { updated_at, updated_at_as_valid_from } => {
                let at = stamp(updated_at);
                let born = if *updated_at_as_valid_from { at.clone() } else { epoch };
                // Not `greatest`, on which the engines differ where one is NULL.
                let back = format!("CASE WHEN {at} > closed.at THEN {at} ELSE closed.at END");
                (Version::Time(quote_identifier(updated_at)), at, born, back)
            }
            Detection::ByColumn { columns: watched, updated_at, execution_time_as_valid_from } => {
                let names = columns.iter().map(|column| &column.name);
                let all = names.filter(|name| ![&scd.valid_from, &scd.valid_to].contains(name));
                let watched =
                    watched.clone().unwrap_or_else(|| all.map(|it| quote_identifier(it)).collect());
                let at = updated_at.as_ref().map_or(now.clone(), stamp);
                let born =
                    if is_first && !execution_time_as_valid_from { epoch } else { at.clone() };
                (Version::Values(watched), at.clone(), born, at)
            }
        };
        Self { version, scd, columns, now, changed_at, born_at, back_at }
    }

    /// The end of a query for the open rows whose key changed or went.
    pub fn closes(&self, old_is_new: &str) -> String {
        format!(
            "FROM old LEFT JOIN new ON {old_is_new} WHERE {} OR (new._assent_present IS NULL AND {})",
            self.changed(),
            self.scd.invalidate_hard_deletes
        )
    }

    /// Those rows, closed, and an open one for each key that changed or came.
    pub fn rows(&self, old_is_new: &str, closed_is_new: &str) -> String {
        let Self { now, changed_at, born_at, back_at, .. } = self;
        let at = format!("coalesce({changed_at}, {now})");
        let closed = self.row(
            "old",
            &format!("old.{}", quote_identifier(&self.scd.valid_from)),
            &format!("CASE WHEN new._assent_present THEN {at} ELSE {now} END"),
        );
        let opened_at = format!(
            "CASE WHEN old._assent_place IS NOT NULL THEN {at}
                  WHEN closed.at IS NOT NULL THEN {back_at} ELSE {born_at} END"
        );
        format!(
            "SELECT {closed} {}
             UNION ALL
             SELECT {} FROM new LEFT JOIN old ON {old_is_new} LEFT JOIN closed ON {closed_is_new}
             WHERE old._assent_place IS NULL OR {}",
            self.closes(old_is_new),
            self.row("new", &opened_at, "NULL"),
            self.changed()
        )
    }

    fn changed(&self) -> String {
        let differs = if matches!(self.version, Version::Time(_)) { ">" } else { "<>" };
        format!("new._assent_version {differs} old._assent_version")
    }

    fn row(&self, side: &str, valid_from: &str, valid_to: &str) -> String {
        let values = self.columns.iter().map(|Column { name, data_type }| {
            let quoted = quote_identifier(name);
            match name {
                _ if *name == self.scd.valid_from => {
                    format!("CAST({valid_from} AS {data_type}) AS {quoted}")
                }
                _ if *name == self.scd.valid_to => {
                    format!("CAST({valid_to} AS {data_type}) AS {quoted}")
                }
                _ => format!("{side}.{quoted}"),
            }
        });
        words::list(values, ", ")
    }
}
