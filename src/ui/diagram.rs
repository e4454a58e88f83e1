//! Draws a small graph from left to right, as SVG.

use maud::{Markup, html};

use super::parts::{verbatim, wide};
use crate::domain::words;

const WIDTH: usize = 196;
const HEIGHT: usize = 62;
const ACROSS: usize = WIDTH + 40;
const DOWN: usize = HEIGHT + 14;
/// What fits in a box, in the type of the stylesheet.
const CHARACTERS: usize = 25;

pub struct Node {
    /// What sort of thing it is.
    pub kind: String,
    pub name: String,
    pub detail: String,
    pub is_marked: bool,
    pub href: Option<String>,
    /// Places of other nodes. One that does not come earlier is drawn, but does not place this one.
    pub fed_by: Vec<usize>,
}

pub fn draw(label: &str, nodes: &[Node]) -> Markup {
    let places = arrange(nodes);
    let [width, height] = [
        places.iter().map(|(x, _)| x + WIDTH + 2).max(),
        places.iter().map(|(_, y)| y + HEIGHT + 2).max(),
    ];
    let (width, height) = (width.unwrap_or(0), height.unwrap_or(0));
    let edges = nodes
        .iter()
        .zip(&places)
        .flat_map(|(node, to)| node.fed_by.iter().map(|from| (places[*from], *to)));
    let curve = |((x0, y0), (x1, y1)): ((usize, usize), (usize, usize))| {
        let (x0, y0, y1) = (x0 + WIDTH, y0 + HEIGHT / 2, y1 + HEIGHT / 2);
        let (bend, tip) = (x1.saturating_sub(20), x1.saturating_sub(1));
        format!(
            "M{x0} {y0}H{}C{bend} {y0} {} {y1} {tip} {y1}m-5 -4l5 4l-5 4",
            bend.saturating_sub(20).max(x0),
            bend.saturating_sub(6)
        )
    };
    wide(
        label,
        html! {
            svg.diagram width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
                @for edge in edges { path d=(curve(edge)) {} }
                @for (node, (x, y)) in nodes.iter().zip(&places) {
                    g.marked[node.is_marked] transform={ "translate(" (x) " " (y) ")" } {
                        @if let Some(href) = &node.href { a href=(href) { (face(node, nodes)) } } @else { (face(node, nodes)) }
                    }
                }
            }
        },
    )
}

fn face(node: &Node, all: &[Node]) -> Markup {
    let feeders = words::list(node.fed_by.iter().map(|at| &all[*at].name), ", ");
    let from = if feeders.is_empty() { feeders } else { format!(", from {feeders}") };
    let cut = |text: &str, room| words::brief(&verbatim(text), room);
    html! {
        title { (verbatim(format!("{} {}: {}{from}", node.kind, node.name, node.detail))) }
        rect width=(WIDTH) height=(HEIGHT) rx="8" {}
        text.kind x="12" y="18" { (cut(&node.kind, CHARACTERS + 4)) }
        text.name x="12" y="35" { (cut(&node.name, CHARACTERS)) }
        text.detail x="12" y="52" { (cut(&node.detail, CHARACTERS + 3)) }
    }
}

/// Each node goes one column past its furthest feeder, and as level with its feeders as it can.
/// It leaves free the row of a line that passes through its column.
fn arrange(nodes: &[Node]) -> Vec<(usize, usize)> {
    let earlier = |at: usize| nodes[at].fed_by.iter().copied().filter(move |from| *from < at);
    let mut columns: Vec<usize> = vec![];
    for at in 0..nodes.len() {
        columns.push(earlier(at).map(|from| columns[from] + 1).max().unwrap_or(0));
    }
    let mut rows = vec![0; nodes.len()];
    for column in 0..=columns.iter().copied().max().unwrap_or(0) {
        let later = (0..nodes.len()).filter(|at| columns[*at] > column).flat_map(earlier);
        let mut taken: Vec<_> =
            later.filter(|from| columns[*from] < column).map(|from| rows[from]).collect();
        let wanted = |at: usize| earlier(at).map(|from| rows[from]).min().unwrap_or(0);
        let mut here: Vec<_> = (0..nodes.len())
            .filter(|at| columns[*at] == column)
            .map(|at| (wanted(at), at))
            .collect();
        here.sort_unstable();
        for (wanted, at) in here {
            rows[at] = (wanted..).find(|row| !taken.contains(row)).unwrap_or(wanted);
            taken.push(rows[at]);
        }
    }
    columns
        .into_iter()
        .zip(rows)
        .map(|(column, row)| (1 + column * ACROSS, 1 + row * DOWN))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_runs_behind_a_box() {
        let node = |fed_by: &[usize]| {
            let (kind, name, detail, is_marked, href) = Default::default();
            Node { kind, name, detail, is_marked, href, fed_by: fed_by.into() }
        };
        let places = arrange(&[node(&[]), node(&[0]), node(&[0, 1])]);
        assert_eq!(places, [(1, 1), (1 + ACROSS, 1 + DOWN), (1 + 2 * ACROSS, 1)]);
    }
}
