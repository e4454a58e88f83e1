//! The row diff, as far as it is the same on every engine. It runs inside the warehouse, in three steps:
//!
//! 1. A [`Census`] finds the keys that are repeated or hold a NULL, which decides how rows match.
//! 2. [`delta`] matches the rows and keeps those that differ; a [`Summary`] counts and samples them.
//! 3. A [`Profile`] of each side has its statistics, and the size of each part in which the
//!    differing rows gather.
//!
//! In all their SQL the two sides are `b` and `a`, and the compared columns `c0`, `c1`, ….

pub mod delta;
mod field;
mod outcome;

pub use self::field::{Family, Field, Form, Side};
pub use self::outcome::{Census, Cluster, Profile, Summary};
use super::Rowset;
use crate::domain::diff::DiffRules;
use crate::domain::words;

/// Each costs a grouping of the differing rows.
const MAX_SEGMENT_COLUMNS: usize = 32;

/// The two sets of rows, and the columns in which they are compared.
pub struct Sides<'a, F> {
    before: &'a str,
    after: &'a str,
    pub fields: Vec<Field<F>>,
    ignored: Vec<String>,
}

impl<'a, F: Form> Sides<'a, F> {
    /// `shared` has the columns that both have.
    pub fn new(
        old: &'a Rowset,
        new: &'a Rowset,
        shared: Vec<(String, F)>,
        rules: &DiffRules,
    ) -> Self {
        let (fields, ignored) = field::choose(shared, rules);
        Self { before: &old.sql, after: &new.sql, fields, ignored }
    }

    /// In the key's own order.
    pub fn key(&self) -> impl Iterator<Item = &Field<F>> {
        let mut key: Vec<_> = self.fields.iter().filter(|field| field.is_key()).collect();
        key.sort_by_key(|field| field.key_place);
        key.into_iter()
    }

    /// The start of every query. `present` tells a row of NULLs from no row, and keeps every list
    /// of columns from being empty.
    pub fn with(&self) -> String {
        let define = |side, rows| {
            let column = |it: &Field<F>| format!(", {} AS {}", it.comparable(side), it.of("c"));
            let columns = each(&self.fields, column, "");
            format!("{} (SELECT true AS present{columns} FROM {rows} AS side)", F::INLINED)
        };
        let (before, after) = (define(Side::Before, self.before), define(Side::After, self.after));
        format!("WITH b AS {before}, a AS {after}")
    }

    /// The rest of an `ORDER BY` of every column, so that the same rows always give the same samples.
    pub fn order(&self, prefix: &str) -> String {
        each(self.key().chain(&self.fields), |field| format!(", {}", field.of(prefix)), "")
    }

    /// The columns along which differing rows may gather: a time, and labels.
    pub fn segmenting(&self, rules: &DiffRules) -> (Option<&Field<F>>, Vec<&Field<F>>) {
        let open =
            || self.fields.iter().filter(|field| !field.restricted && !field.form.is_nested());
        let stated = open().find(|field| {
            Some(&field.name) == rules.time_column.as_ref()
                && matches!(field.form.family(), Family::Instant | Family::Integer | Family::Text)
        });
        let time = stated.or_else(|| open().find(|field| field.form.family() == Family::Instant));
        let is_whole_key = |field: &Field<F>| field.is_key() && self.key().count() == 1;
        let labels = open().filter(|field| {
            matches!(field.form.family(), Family::Integer | Family::Text | Family::Label)
                && time.is_none_or(|time| time.place != field.place)
                && !is_whole_key(field)
        });
        (time, labels.take(MAX_SEGMENT_COLUMNS).collect())
    }
}

pub fn each<'a, F: 'a>(
    fields: impl IntoIterator<Item = &'a Field<F>>,
    sql: impl Fn(&Field<F>) -> String,
    separator: &str,
) -> String {
    words::list(fields.into_iter().map(sql), separator)
}
