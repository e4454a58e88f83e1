//! Lineage: find a model or a column, and follow it up and down.

use std::collections::BTreeSet;

use axum::extract::{Path, Query, State};
use maud::{Markup, html};
use serde::Deserialize;

use super::diagram::{self, Node};
use super::layout::Tab;
use super::parts::{at, capital, empty, query, verbatim};
use super::visitor::Visitor;
use super::{App, Page};
use crate::compiler::{ANY_COLUMN, ColumnEdge, Direction, Name, Transformation};
use crate::domain::words;
use crate::service::{Error, Released};

const MAX_FOUND: usize = 60;
/// On each side of the one that is followed.
const MAX_DRAWN: usize = 12;

#[derive(Deserialize)]
pub struct Asked {
    q: Option<String>,
    column: Option<String>,
}

/// A model, or one of its columns.
type Spot = (Name, Option<String>);

fn address(project: &str, (model, column): &Spot) -> String {
    let column = column.iter().filter(|it| *it != ANY_COLUMN).map(|it| query(&[("column", it)]));
    at(project, &["lineage", &model.to_string()]) + &String::from_iter(column)
}

fn label((model, column): &Spot) -> String {
    verbatim(column.as_ref().map_or(model.to_string(), |column| format!("{model}.{column}")))
}

fn search_form(project: &str, text: &str) -> Markup {
    html! { form.search role="search" action=(at(project, &["lineage"])) {
        input type="search" name="q" value=(text) aria-label="Model or column" placeholder="A model or a column";
        button { "Search" }
    } }
}

pub async fn search(
    State(service): App,
    visitor: Visitor,
    Path(project): Path<String>,
    Query(asked): Query<Asked>,
) -> Page {
    let graph = service
        .model_graph(&visitor.caller, Released { project: &project, environment: None }, &[])
        .await?;
    let text = asked.q.unwrap_or_default();
    let wanted = text.trim().to_lowercase();
    let models = graph.nodes.iter().map(|node| (node, (node.name.clone(), None)));
    let columns = graph.nodes.iter().filter(|_| !wanted.is_empty()).flat_map(|node| {
        node.columns
            .iter()
            .flatten()
            .map(move |column| (node, (node.name.clone(), Some(column.clone()))))
    });
    // A model's name alone does not list all of its columns.
    let is_found = |(model, column): &Spot| match column {
        Some(column) if !wanted.contains('.') => column.to_lowercase().contains(&wanted),
        _ => label(&(model.clone(), column.clone())).to_lowercase().contains(&wanted),
    };
    let found: Vec<_> = models.chain(columns).filter(|(_, spot)| is_found(spot)).collect();
    let main = html! {
        h1 { "Lineage" }
        (search_form(&project, &text))
        @if found.is_empty() && text.trim().is_empty() {
            (empty("Production has no model yet.", html! { "Lineage appears with the first release." }))
        } @else if found.is_empty() {
            (empty("Nothing in production has such a name.", html! { "Try a part of the name." }))
        } @else { ul.rows { @for (node, spot) in found.iter().take(MAX_FOUND) { li {
            a.title href=(address(&project, spot)) { (label(spot)) }
            span.quiet { @if spot.1.is_some() { "column" } @else if let Some(product) = &node.product { "model of " (verbatim(product)) } @else { "source" } }
        } } } }
        @if found.len() > MAX_FOUND { p.quiet { "And " (words::number((found.len() - MAX_FOUND) as u64)) " more. Search to narrow them." } }
    };
    Ok(visitor.page("Lineage", Some((&project, Tab::Lineage)), main))
}

pub async fn page(
    State(service): App,
    visitor: Visitor,
    Path((project, model)): Path<(String, Name)>,
    Query(asked): Query<Asked>,
) -> Page {
    let (caller, of) = (&visitor.caller, Released { project: &project, environment: None });
    let graph = service.model_graph(caller, of, &[]).await?;
    let node = graph.nodes.iter().find(|node| node.name == model);
    let node = node
        .ok_or_else(|| Error::NotFound(format!("production has no model or source `{model}`")))?;
    let here = (model.clone(), asked.column);
    let (mut links, mut steering): (Vec<(Spot, Spot)>, Vec<ColumnEdge>) = Default::default();
    match &here.1 {
        None => links
            .extend(graph.edges.iter().map(|it| ((it.from.clone(), None), (it.to.clone(), None)))),
        Some(column) => {
            for way in [Direction::Upstream, Direction::Downstream] {
                let edges = service.column_lineage(caller, of, (&model, column), way).await?.edges;
                let (direct, indirect): (Vec<_>, _) =
                    edges.into_iter().partition(|it| it.direct && it.to_column.is_some());
                links.extend(
                    direct
                        .into_iter()
                        .map(|it| ((it.from, Some(it.from_column)), (it.to, it.to_column))),
                );
                steering.extend(indirect);
            }
        }
    }
    let [up, down] =
        [Direction::Upstream, Direction::Downstream].map(|way| follow(&links, &here, way));
    let mut drawn: Vec<_> =
        up.iter().take(MAX_DRAWN).chain([&here]).chain(down.iter().take(MAX_DRAWN)).collect();
    drawn.sort_by_key(|spot| graph.nodes.iter().position(|node| node.name == spot.0));
    let nodes = drawn.iter().map(|spot| {
        let known = graph.nodes.iter().find(|node| node.name == spot.0);
        let feeders = links.iter().filter(|(from, to)| to == *spot && from != to);
        let fed_by: BTreeSet<_> =
            feeders.filter_map(|(from, _)| drawn.iter().position(|it| *it == from)).collect();
        let product = known.and_then(|it| it.product.clone());
        Node {
            kind: spot
                .1
                .as_ref()
                .map_or(product.as_ref().map_or("Source", |_| "Model").into(), |_| {
                    spot.0.to_string()
                }),
            name: spot.1.clone().unwrap_or(spot.0.to_string()),
            detail: if **spot == here {
                "you are here".into()
            } else {
                product.map_or("loaded from outside".into(), |it| format!("of {it}"))
            },
            is_marked: **spot == here,
            href: Some(address(&project, spot)),
            fed_by: fed_by.into_iter().collect(),
        }
    });
    let main = html! {
        (search_form(&project, ""))
        h1 { (label(&here)) }
        nav.filters aria-label="Columns" {
            a href=(address(&project, &(model.clone(), None))) aria-current=[here.1.is_none().then_some("true")] { "The whole model" }
            @for column in node.columns.iter().flatten() {
                a href=(query(&[("column", column)])) aria-current=[(here.1.as_ref() == Some(column)).then_some("true")] { (verbatim(column)) }
            }
        }
        .card { (diagram::draw("Where it comes from, and where it goes", &Vec::from_iter(nodes))) }
        .sides {
            (list(&project, "Comes from", &up, "Nothing that Assent builds."))
            (list(&project, "Goes into", &down, "No other model."))
        }
        (steers(&project, &here, &steering))
    };
    Ok(visitor.page(&label(&here), Some((&project, Tab::Lineage)), main))
}

/// The nearest first.
fn follow(links: &[(Spot, Spot)], start: &Spot, way: Direction) -> Vec<Spot> {
    let links = links
        .iter()
        .map(|(from, to)| if way == Direction::Upstream { (to, from) } else { (from, to) });
    let links: BTreeSet<_> = links.collect();
    let (mut found, mut seen, mut at) = (vec![start], BTreeSet::from([start]), 0);
    while let Some(&spot) = found.get(at) {
        let next = links.iter().filter(|(from, _)| *from == spot).map(|(_, to)| *to);
        found.extend(next.filter(|to| seen.insert(*to)));
        at += 1;
    }
    found.into_iter().skip(1).cloned().collect()
}

fn list(project: &str, title: &str, spots: &[Spot], if_empty: &str) -> Markup {
    html! { div {
        h2 { (title) }
        @if spots.is_empty() { p.quiet { (if_empty) } } @else { ul.rows {
            @for spot in spots.iter().take(MAX_FOUND) { li { a href=(address(project, spot)) { (label(spot)) } } }
            @if spots.len() > MAX_FOUND { li.quiet { "And " (words::number((spots.len() - MAX_FOUND) as u64)) " more, further away." } }
        } }
    } }
}

/// The uses that pass no value on, but decide which rows there are, or which value is taken.
fn steers(project: &str, here: &Spot, edges: &[ColumnEdge]) -> Markup {
    let is_near = |it: &&ColumnEdge| {
        let shapes_it = it.to == here.0
            && it.to_column.as_ref().is_none_or(|column| Some(column) == here.1.as_ref());
        it.transformation != Transformation::Unused
            && (shapes_it || (it.from == here.0 && Some(&it.from_column) == here.1.as_ref()))
    };
    let near: BTreeSet<_> = edges
        .iter()
        .filter(is_near)
        .map(|it| (&it.to, it.transformation, &it.from, &it.from_column))
        .collect();
    html! { @if !near.is_empty() {
        h2 { "Joins, filters and groupings" }
        ul.rows { @for (model, how, from, column) in near.into_iter().take(MAX_FOUND) { li {
            @let spot = (from.clone(), Some(column.clone()));
            a href=(address(project, &spot)) { (label(&spot)) }
            span.quiet { (capital(&words::phrase(&how))) " in " (verbatim(model)) }
        } } }
    } }
}
