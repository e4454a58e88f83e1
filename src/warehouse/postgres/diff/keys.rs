//! The keys that a plain join would get wrong: those that are repeated, or hold a NULL.

use serde_json::json;

use super::Sides;
use crate::warehouse::Result;
use crate::warehouse::diff::Census;
use crate::warehouse::diff::delta::{has_null, odd};
use crate::warehouse::postgres::session::Session;

pub async fn census(session: &mut Session, sides: &Sides<'_>) -> Result<Census> {
    let is_plain = match Vec::from_iter(sides.key())[..] {
        [] => true,
        // Counting one column's values takes half as long as grouping by it.
        [key] => {
            let of =
                |side| format!("(SELECT count(DISTINCT {}) = count(*) FROM {side})", key.of("c"));
            let sql = format!("{} SELECT to_json({} AND {})", sides.with(), of("b"), of("a"));
            session.fetch_one(&sql, &json!(null)).await?
        }
        _ => false,
    };
    if is_plain {
        return Ok(Census::default());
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
