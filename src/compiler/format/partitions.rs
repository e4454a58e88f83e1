//! `partitioned_by`, for a warehouse that lays its files out by it.

use super::header::Header;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Model, Target};

/// Gives a table its partitions, and returns the columns that they name.
pub fn fit(model: &mut Model, header: &Header, target: Target) -> Vec<(String, Text)> {
    if !model.kind.has_table() {
        return Vec::new();
    }
    let list = header.get("partitioned_by", |list| target.partitions(list));
    let list = list.flatten().unwrap_or_default();
    model.fittings.partitioned_by = list.iter().map(|partition| partition.field.clone()).collect();
    let places = header.values.get("partitioned_by").map(Text::list).unwrap_or_default();
    list.into_iter().map(|partition| partition.column).zip(places).collect()
}

/// SQL that tells each partition from the others, for a kind that replaces whole ones. `None`
/// where the list is only SQL.
pub fn values(list: &Text, target: Target) -> Result<Option<Vec<String>>, Diagnostic> {
    let Some(partitions) = target.partitions(list)?.filter(|it| !it.is_empty()) else {
        return Ok(None);
    };
    let values = partitions.into_iter().zip(list.list()).map(|(partition, at)| {
        partition.value.ok_or_else(|| {
            at.error("a batch cannot replace partitions of this kind")
                .hint("partition by a column, or by the year, month, day or hour of one")
        })
    });
    values.collect::<Result<_, _>>().map(Some)
}
