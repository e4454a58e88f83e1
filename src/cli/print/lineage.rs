//! Lineage, as tables.

use super::text::*;
use crate::compiler::name::show_identifier;
use crate::domain::lineage::{ColumnLineage, ModelGraph};
use crate::domain::words;

pub fn model_graph(graph: &ModelGraph) -> Text {
    let rows = graph.nodes.iter().map(|node| {
        let inputs = graph.edges.iter().filter(|edge| edge.to == node.name).map(|edge| &edge.from);
        vec![
            cell(STRONG, &node.name),
            cell(FAINT, &node.kind),
            cell(PLAIN, words::list(inputs, ", ")),
        ]
    });
    Text::list(&["model", "kind", "reads"], rows.collect(), "Nothing lies that way.")
}

pub fn column_lineage(lineage: &ColumnLineage) -> Text {
    let rows = lineage.edges.iter().map(|edge| {
        let style = if edge.direct { STRONG } else { PLAIN };
        let from =
            if edge.from_column == "*" { "*".into() } else { show_identifier(&edge.from_column) };
        let to = match &edge.to_column {
            Some(column) => format!("{}.{}", edge.to, show_identifier(column)),
            None => format!("the rows of {}", edge.to),
        };
        let how = format!(
            "{}, {}",
            if edge.direct { "direct" } else { "indirect" },
            words::label(&edge.transformation)
        );
        vec![cell(style, format!("{}.{from}", edge.from)), cell(style, to), cell(FAINT, how)]
    });
    Text::list(&["from", "to", "how"], rows.collect(), "Nothing lies that way.")
}
