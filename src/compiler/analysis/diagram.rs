//! The model graph as Mermaid and as Graphviz DOT. Names appear only inside escaped labels.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::Name;

/// A Mermaid flowchart. Each edge runs from a parent to a child; its ends need not be in `nodes`.
pub fn mermaid(edges: &[(Name, Name)], nodes: &[Name]) -> String {
    let escape = |c: char| match c {
        '.' | '_' | ' ' => c.to_string(),
        _ if c.is_alphanumeric() => c.to_string(),
        _ => format!("#{};", u32::from(c)),
    };
    let node =
        |id, name: &str| format!("n{id}[\"{}\"]", name.chars().map(escape).collect::<String>());
    format!("flowchart LR\n{}", lines(edges, nodes, node, "-->"))
}

/// A Graphviz graph, from the same arguments as [`mermaid`].
pub fn dot(edges: &[(Name, Name)], nodes: &[Name]) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".to_owned(),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    let node = |id, name: &str| {
        format!("n{id} [label=\"{}\"]", name.chars().map(escape).collect::<String>())
    };
    format!("digraph {{\n  rankdir=LR\n  node [shape=box]\n{}}}\n", lines(edges, nodes, node, "->"))
}

fn lines(
    edges: &[(Name, Name)],
    nodes: &[Name],
    node: impl Fn(usize, &str) -> String,
    arrow: &str,
) -> String {
    let ends = edges.iter().flat_map(|(from, to)| [from, to]);
    let names: BTreeSet<_> = nodes.iter().chain(ends).collect();
    let ids: BTreeMap<_, _> = names.into_iter().zip(0..).collect();
    let edges: BTreeSet<_> = edges.iter().map(|(from, to)| (ids[from], ids[to])).collect();
    let nodes = ids.iter().map(|(name, id)| format!("  {}\n", node(*id, &name.to_string())));
    nodes.chain(edges.iter().map(|(from, to)| format!("  n{from} {arrow} n{to}\n"))).collect()
}
