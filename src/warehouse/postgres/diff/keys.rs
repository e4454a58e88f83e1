//! The keys that a plain join would get wrong: those that are repeated, or hold a NULL.

use serde::Deserialize;
use serde_json::json;

use super::{Sides, each};
use crate::warehouse::Result;
use crate::warehouse::postgres::session::Session;

#[derive(Default, Deserialize)]
pub struct Census {
    pub repeated: u64,
    pub repeated_before: u64,
    pub repeated_after: u64,
    pub has_nulls: bool,
}

impl Census {
    pub async fn take(session: &mut Session, sides: &Sides<'_>) -> Result<Self> {
        let is_plain = match Vec::from_iter(sides.key())[..] {
            [] => true,
            // Counting one column's values takes half as long as grouping by it.
            [key] => {
                let of = |side| {
                    format!("(SELECT count(DISTINCT {}) = count(*) FROM {side})", key.of("c"))
                };
                let sql = format!("{} SELECT to_json({} AND {})", sides.with(), of("b"), of("a"));
                session.fetch_one(&sql, &json!(null)).await?
            }
            _ => false,
        };
        if is_plain {
            return Ok(Self::default());
        }
        let sql = format!(
            "{}, {} SELECT json_build_object(
                 'repeated', count(*) FILTER (WHERE repeated),
                 'repeated_before', count(*) FILTER (WHERE repeated_before),
                 'repeated_after', count(*) FILTER (WHERE repeated_after),
                 'has_nulls', count(*) FILTER (WHERE {}) > 0) FROM odd",
            sides.with(),
            odd(sides),
            has_null(sides)
        );
        session.fetch_one(&sql, &json!(null)).await
    }

    pub fn is_plain(&self) -> bool {
        self.repeated == 0 && !self.has_nulls
    }
}

/// Defines `odd`, with one row for each such key.
pub fn odd(sides: &Sides) -> String {
    let (key, has_null) = (each(sides.key(), |field| field.of("c"), ", "), has_null(sides));
    // Where nearly every key is its own group, sorting is several times faster than hashing.
    let of = |side: &str| {
        format!(
            "SELECT {key}, '{side}' AS side, count(*) > 1 AS repeated
             FROM (SELECT {key} FROM {side} ORDER BY {key}) sorted
             GROUP BY {key} HAVING count(*) > 1 OR {has_null}"
        )
    };
    format!(
        "odd AS (SELECT {key}, bool_or(repeated) AS repeated,
                        bool_or(repeated AND side = 'b') AS repeated_before,
                        bool_or(repeated AND side = 'a') AS repeated_after
                 FROM ({} UNION ALL {}) both_sides GROUP BY {key})",
        of("b"),
        of("a")
    )
}

fn has_null(sides: &Sides) -> String {
    each(sides.key(), |field| format!("{} IS NULL", field.of("c")), " OR ")
}
