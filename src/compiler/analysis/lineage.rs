//! Column lineage: which columns feed or steer which.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::graph::Graph;
use super::node::{Node, named_by};
use super::problem::{Problem, ProblemKind};
use super::trace::{Part, Read, Transformation};
use crate::compiler::parallel::AMPLE_STACK;
use crate::compiler::text::Text;
use crate::compiler::{Kind, Model, Name, Severity};

/// Stands for the columns of a relation whose names are not known.
pub const ANY_COLUMN: &str = "*";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct ColumnEdge {
    pub from: Name,
    /// `*` stands for columns whose names are not known.
    pub from_column: String,
    pub to: Name,
    /// Absent where the column shapes every row.
    pub to_column: Option<String>,
    pub direct: bool,
    pub transformation: Transformation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Upstream,
    Downstream,
}

impl Graph {
    /// The edges into a model: every column of a model or source that its query reads anywhere.
    pub fn column_edges(&self, model: &Name) -> Vec<ColumnEdge> {
        self.nodes.get(model).map(|node| edges_into(model, node)).unwrap_or_default()
    }

    /// The same for a query that is no model, such as a metric's, with its faults and the steps it took.
    pub fn query_edges(&self, query: &str) -> (Vec<ColumnEdge>, Vec<Problem>, usize) {
        let name = Name::new("pg_temp", "query");
        // Tags follow these edges, so a name must be read as the warehouse would read it.
        let written = Text::of_file("", query);
        let query = self.catalog.destination.target.respell(&written).unwrap_or(written);
        let model =
            Model { query: Some(query.as_str().into()), ..Model::new(name, "", Kind::View) };
        let (named, mut problems) = (named_by(&model), Vec::new());
        let node = stacker::grow(AMPLE_STACK, || {
            let (shape_of, catalog) = (|it: &Name| self.shape_of(it), &self.catalog);
            Node::new(&model, named.keys(), &shape_of, catalog, &mut problems)
        });
        problems
            .retain(|it| it.severity == Severity::Error && it.kind != ProblemKind::DuplicateColumn);
        (edges_into(&model.name, &node), problems, node.steps)
    }

    /// Every edge along which a change can reach a column, or travel from it.
    ///
    /// What shapes a model's rows is upstream of all of its columns, so the walk goes on through
    /// row-sets. Follow only the `direct` edges to see where values go.
    pub fn trace(&self, relation: &Name, column: &str, direction: Direction) -> Vec<ColumnEdge> {
        let start = (relation.clone(), part(column));
        let mut queue = vec![start.clone()];
        let mut seen = BTreeSet::from([start]);
        let mut edges = BTreeSet::new();
        let mut readers = BTreeMap::new();
        while let Some((relation, part)) = queue.pop() {
            let steps = match direction {
                Direction::Upstream => self.steps_up(&relation, &part),
                Direction::Downstream => self.steps_down(&relation, &part, &mut readers),
            };
            for (next, edge) in steps {
                edges.extend(edge);
                if seen.insert(next.clone()) {
                    queue.push(next);
                }
            }
        }
        edges.into_iter().collect()
    }

    fn steps_up(&self, model: &Name, part: &Part) -> Vec<Step> {
        let Some(trace) = self.nodes.get(model).and_then(|node| node.trace(part)) else {
            return Vec::new();
        };
        let step = |it: &Read| (((*it.relation).clone(), it.part.clone()), edge(it, model, part));
        trace.reads.iter().map(step).chain([((model.clone(), Part::Rows), None)]).collect()
    }

    fn steps_down<'a>(
        &'a self,
        relation: &Name,
        part: &Part,
        readers: &mut Readers<'a>,
    ) -> Vec<Step> {
        let uses = readers.entry(relation.clone()).or_insert_with(|| self.uses_of(relation));
        let is_named = |part: &Part| self.nodes.get(relation).is_some_and(|it| it.has(part));
        let is_unnamed_column = matches!(part, Part::Column(_)) && !is_named(part);
        let mut steps = Vec::new();
        for (child, target, read) in uses.iter() {
            let (read, target) = match (&read.part, part) {
                (read_part, _) if read_part == part => ((*read).clone(), target.clone()),
                (Part::Column(_), Part::Rest) if !is_named(&read.part) => {
                    ((*read).clone(), target.clone())
                }
                (Part::Rest, _) if is_unnamed_column => {
                    let passes = *target == Part::Rest && read.how == Transformation::Identity;
                    let target = if passes { part } else { target };
                    (Read { part: part.clone(), ..(*read).clone() }, target.clone())
                }
                _ => continue,
            };
            let edge = edge(&read, child, &target);
            steps.push((((*child).clone(), target), edge));
        }
        steps
    }

    /// Each read of a relation, with the model and the part that makes it.
    fn uses_of(&self, relation: &Name) -> Vec<(&Name, Part, &Read)> {
        let readers = self.children(relation).into_iter().chain([relation]);
        let mut uses = Vec::new();
        for (child, node) in readers.filter_map(|name| self.nodes.get_key_value(name)) {
            for (part, trace) in node.shape.parts() {
                let reads = trace.reads.iter().filter(|read| *read.relation == *relation);
                uses.extend(reads.map(|read| (child, part.clone(), read)));
            }
        }
        uses
    }
}

/// Where the walk goes next, and the edge that it takes unless that only joins two row-sets.
type Step = ((Name, Part), Option<ColumnEdge>);
type Readers<'a> = BTreeMap<Name, Vec<(&'a Name, Part, &'a Read)>>;

fn edges_into(model: &Name, node: &Node) -> Vec<ColumnEdge> {
    let mut edges = Vec::new();
    for (part, trace) in node.shape.parts() {
        let reads = trace.reads.iter().filter_map(|read| edge(read, model, &part));
        edges.extend(reads.collect::<BTreeSet<_>>());
    }
    let unused = node.unused.iter().filter_map(|read| edge(read, model, &Part::Rows));
    edges.extend(unused.collect::<BTreeSet<_>>());
    edges
}

fn edge(read: &Read, to: &Name, target: &Part) -> Option<ColumnEdge> {
    let transformation = match target {
        Part::Rows if read.how.is_direct() => Transformation::Filter,
        _ => read.how,
    };
    Some(ColumnEdge {
        from: (*read.relation).clone(),
        from_column: column(&read.part)?,
        to: to.clone(),
        to_column: column(target),
        direct: transformation.is_direct(),
        transformation,
    })
}

fn column(part: &Part) -> Option<String> {
    match part {
        Part::Rows => None,
        Part::Column(name) => Some(name.to_string()),
        Part::Rest => Some(ANY_COLUMN.to_owned()),
    }
}

fn part(column: &str) -> Part {
    if column == ANY_COLUMN { Part::Rest } else { Part::Column(column.into()) }
}
