//! Where in a table a change lies, if it lies anywhere in particular.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::name::quote_literal;

/// How many times more often its rows must differ than the rest.
const MIN_RATIO: f64 = 3.0;
/// The G-test's value that chance passes once in a thousand times.
const MIN_EVIDENCE: f64 = 10.83;
const MAX_VALUES: usize = 3;

/// A part of a table. The table is the rows before and the added ones, so a changed row belongs
/// where it stood before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Concentration {
    pub column: String,
    #[serde(flatten)]
    pub segment: Segment,
    /// Added, removed and changed rows in this part.
    pub differing: u64,
    pub rows: u64,
    pub table_differing: u64,
    pub table_rows: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Segment {
    /// Both ends belong to it.
    Period { first: String, last: String },
    /// Null is NULL.
    Value { value: Option<String> },
}

impl Concentration {
    /// A part must have this many of the differing rows.
    pub const MIN_ROWS: u64 = 3;
    /// It must have one in so many of them, and leave out one in so many of the table's rows.
    pub const ONE_IN: u64 = 5;

    /// Those of `candidates` that stand out: any period, then the clearest values.
    pub fn clearest(candidates: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let (mut periods, mut values): (Vec<_>, Vec<_>) = candidates
            .into_iter()
            .filter(Self::stands_out)
            .partition(|it| matches!(it.segment, Segment::Period { .. }));
        values.sort_by(|a, b| b.evidence().total_cmp(&a.evidence()));
        periods.extend(values.into_iter().take(MAX_VALUES));
        periods
    }

    /// The differing rows and all the rows of the rest of the table.
    fn rest(&self) -> (u64, u64) {
        (
            self.table_differing.saturating_sub(self.differing),
            self.table_rows.saturating_sub(self.rows),
        )
    }

    fn stands_out(&self) -> bool {
        let (rest_differing, rest) = self.rest();
        self.differing >= Self::MIN_ROWS
            && self.differing * Self::ONE_IN >= self.table_differing
            && rest * Self::ONE_IN >= self.table_rows
            && share(self.differing, self.rows) >= MIN_RATIO * share(rest_differing, rest)
            && self.evidence() >= MIN_EVIDENCE
    }

    /// How much better two rates of differing, here and elsewhere, explain the rows than one does.
    fn evidence(&self) -> f64 {
        let fit = |(differing, rows): (u64, u64)| -> f64 {
            let counts = [differing, rows.saturating_sub(differing)].into_iter();
            counts
                .filter(|count| *count > 0)
                .map(|count| count as f64 * share(count, rows).ln())
                .sum()
        };
        2.0 * (fit((self.differing, self.rows)) + fit(self.rest())
            - fit((self.table_differing, self.table_rows)))
    }
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Rounded down, so that only all of it is 100%.
fn percent(part: u64, whole: u64) -> String {
    match part * 100 / whole.max(1) {
        0 => "under 1%".into(),
        percent => format!("{percent}%"),
    }
}

/// ``all of it is where `region` is NULL (4% of the rows)``.
impl fmt::Display for Concentration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let amount = if self.differing == self.table_differing {
            "all".into()
        } else {
            percent(self.differing, self.table_differing)
        };
        let size = percent(self.rows, self.table_rows);
        write!(
            f,
            "{amount} of it is where `{}` is {} ({size} of the rows)",
            self.column, self.segment
        )
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Period { first, last } if first == last => f.write_str(first),
            Self::Period { first, last } => write!(f, "between {first} and {last}"),
            Self::Value { value: Some(value) } => f.write_str(&quote_literal(value)),
            Self::Value { value: None } => f.write_str("NULL"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(differing: u64, rows: u64, table_differing: u64, table_rows: u64) -> Option<String> {
        let (column, segment) = ("region".into(), Segment::Value { value: None });
        let part = Concentration { column, segment, differing, rows, table_differing, table_rows };
        Concentration::clearest([part]).first().map(ToString::to_string)
    }

    #[test]
    fn a_part_stands_out_only_where_chance_and_its_size_do_not_explain_it() {
        assert_eq!(
            told(3, 3, 3, 10).unwrap(),
            "all of it is where `region` is NULL (30% of the rows)"
        );
        assert_eq!(
            told(999, 999, 1000, 1_000_000).unwrap(),
            "99% of it is where `region` is NULL (under 1% of the rows)"
        );
        assert_eq!(told(5000, 50_000, 10_000, 100_000), None, "in proportion");
        assert_eq!(told(6000, 50_000, 10_000, 100_000), None, "beyond chance, but slight");
        assert_eq!(told(4, 500, 4, 1000), None, "four heads in a row");
        assert_eq!(told(1000, 99_000, 1000, 100_000), None, "nearly the whole table");
        assert_eq!(told(1, 1, 1, 100_000), None, "one row");
        assert_eq!(told(10, 10, 10, 10), None, "every row");
    }
}
