//! Lineage and rendered SQL, in the shape in which the API and the command line both give them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::code::Code;
use super::{DateTime, interval, words};
use crate::compiler::{self, ColumnEdge, Context, Digest, Direction, Name};

/// Models, the sources that they read, and which reads which.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelGraph {
    /// Sources first, then parents before their children.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Node {
    pub name: Name,
    /// `EXTERNAL` for a source.
    pub kind: String,
    pub product: Option<String>,
    /// Null where they are not known.
    pub columns: Option<Vec<String>>,
    pub fingerprint: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Edge {
    pub from: Name,
    pub to: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Diagram {
    Mermaid,
    Dot,
}

impl ModelGraph {
    /// No selectors means every model.
    pub fn select(code: &Code, selectors: &[String]) -> Result<Self, String> {
        Ok(Self::of(code, &code.select(selectors)?.iter().collect()))
    }

    /// A model or source, and everything that lies in one direction from it.
    pub fn around(code: &Code, relation: &Name, direction: Direction) -> Result<Self, String> {
        let graph = &code.project.graph;
        check_known(code, relation)?;
        let mut models = match direction {
            Direction::Upstream => graph.upstream(relation),
            Direction::Downstream => graph.downstream(relation),
        };
        models.insert(relation);
        let mut around = Self::of(code, &models);
        if direction == Direction::Downstream {
            around.nodes.retain(|node| models.contains(&node.name));
            around.edges.retain(|edge| models.contains(&edge.from));
        }
        Ok(around)
    }

    fn of(code: &Code, names: &BTreeSet<&Name>) -> Self {
        let graph = &code.project.graph;
        let models: Vec<_> = code.models().filter(|model| names.contains(&model.name)).collect();
        let sources: BTreeSet<_> =
            models.iter().flat_map(|model| graph.sources(&model.name)).collect();
        let node = |name: &Name| Node {
            name: name.clone(),
            kind: code.model(name).map_or("EXTERNAL", |model| model.kind.name()).into(),
            product: code.model(name).map(|model| code.governance.product(model).name),
            columns: columns(code, name),
            fingerprint: graph.fingerprint(name),
        };
        let edges = models.iter().flat_map(|model| {
            let parents =
                graph.parents(&model.name).into_iter().filter(|parent| names.contains(parent));
            let inputs = parents.chain(graph.sources(&model.name));
            inputs.map(|input| Edge { from: input.clone(), to: model.name.clone() })
        });
        let nodes = sources.into_iter().chain(models.iter().map(|model| &model.name));
        Self { nodes: nodes.map(node).collect(), edges: edges.collect() }
    }

    pub fn draw(&self, diagram: Diagram) -> String {
        let nodes: Vec<_> = self.nodes.iter().map(|node| node.name.clone()).collect();
        let edges: Vec<_> =
            self.edges.iter().map(|edge| (edge.from.clone(), edge.to.clone())).collect();
        match diagram {
            Diagram::Mermaid => compiler::mermaid(&edges, &nodes),
            Diagram::Dot => compiler::dot(&edges, &nodes),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ColumnLineage {
    pub edges: Vec<ColumnEdge>,
}

impl ColumnLineage {
    pub fn of(
        code: &Code,
        relation: &Name,
        column: &str,
        direction: Direction,
    ) -> Result<Self, String> {
        check_known(code, relation)?;
        if let Some(known) =
            columns(code, relation).filter(|known| known.iter().all(|name| name != column))
        {
            return Err(format!(
                "`{relation}` has no column `{column}`{}",
                words::did_you_mean(column, known)
            ));
        }
        Ok(Self { edges: code.project.graph.trace(relation, column, direction) })
    }
}

/// A model's SQL with its macros expanded, and models under their own names.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RenderedModel {
    pub model: Name,
    pub pre_statements: Vec<String>,
    /// A seed has none.
    pub query: Option<String>,
    pub post_statements: Vec<String>,
}

impl RenderedModel {
    /// Without `start` and `end`, it is the latest interval that is due at `time`.
    pub fn of(
        code: &Code,
        name: &Name,
        time: DateTime,
        start: Option<DateTime>,
        end: Option<DateTime>,
    ) -> Result<Self, String> {
        let model = code.model(name).ok_or_else(|| code.no_such_model(name))?;
        let unit = model.schedule.unit;
        let end = end.unwrap_or_else(|| interval::floor(unit, model.schedule.last_tick(time)));
        let interval = Some(start.unwrap_or_else(|| interval::step(unit, end, -1))..end);
        let context = Context {
            execution_time: time,
            interval,
            relations: &|_| None,
            this_model: &name.sql(),
        };
        let rendered = code.project.render(model, &context).map_err(|error| error.to_string())?;
        let [pre_statements, post_statements] = [rendered.pre, rendered.post]
            .map(|list| list.into_iter().map(|statement| statement.sql).collect());
        Ok(Self { model: name.clone(), pre_statements, query: rendered.query, post_statements })
    }
}

fn columns(code: &Code, relation: &Name) -> Option<Vec<String>> {
    Some(code.project.graph.columns_of(relation)?.into_iter().map(String::from).collect())
}

fn check_known(code: &Code, relation: &Name) -> Result<(), String> {
    let is_known =
        code.model(relation).is_some() || !code.project.graph.children(relation).is_empty();
    if is_known { Ok(()) } else { Err(code.no_such_model(relation)) }
}
