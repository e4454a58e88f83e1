//! Reads an item of `partitioned_by` as one of Iceberg's transforms.

use crate::compiler::Diagnostic;
use crate::compiler::name::quote_identifier;
use crate::compiler::target::Partition;
use crate::compiler::text::Text;

const UNITS: [&str; 4] = ["year", "month", "day", "hour"];

/// It also takes the spellings of Spark, and `date_trunc`.
pub fn partition(item: &Text) -> Result<Partition, Diagnostic> {
    transform(item).ok_or_else(|| {
        item.error("Iceberg cannot partition by this").hint(
            "it takes a column, `year`, `month`, `day` or `hour` of one, `bucket(column, count)` \
             and `truncate(column, width)`",
        )
    })
}

fn transform(item: &Text) -> Option<Partition> {
    let name = |column: &Text| Some(column.identifier().ok()?.to_lowercase());
    if let Some(column) = name(item) {
        let value = Some(quote_identifier(&column));
        return Some(Partition { field: spelt(&column), value, column });
    }
    let (function, arguments) = item.call().ok()?;
    let (function, arguments) = (function.keyword().ok()?, arguments.items());
    let (unit, column) = match (function.as_str(), arguments.as_slice()) {
        ("bucket" | "truncate", [one, other]) => {
            let read = |column, size: &Text| name(column).zip(size.positive().ok());
            let (column, size) = read(one, other).or_else(|| read(other, one))?;
            let field = format!("{function}({}, {size})", spelt(&column));
            return Some(Partition { column, field, value: None });
        }
        ("date_trunc", [unit, column]) => (unit.keyword().ok()?, name(column)?),
        ("date", [column]) => ("day".into(), name(column)?),
        (unit, [column]) => (unit.strip_suffix('s').unwrap_or(unit).into(), name(column)?),
        _ => return None,
    };
    // In a query, `day(at)` would be the day of the month.
    UNITS.contains(&unit.as_str()).then(|| Partition {
        field: format!("{unit}({})", spelt(&column)),
        value: Some(format!("date_trunc('{unit}', {})", quote_identifier(&column))),
        column,
    })
}

fn spelt(column: &str) -> String {
    let is_bare = column.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !column.starts_with(|first: char| first.is_ascii_digit());
    if is_bare { column.into() } else { quote_identifier(column) }
}
