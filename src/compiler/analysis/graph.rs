//! The project's models as a graph, each with its traces and fingerprints.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::functions;
use super::node::{Node, named_by};
use super::problem::{Fault, Problem, ProblemKind};
use super::trace::{Part, Read, Shape, Tracer};
use crate::compiler::diagnostic::nearest;
use crate::compiler::lexer::Span;
use crate::compiler::limits::{self, Budget};
use crate::compiler::parallel::{self, AMPLE_STACK};
use crate::compiler::{
    ANY_COLUMN, Catalog, Column, ColumnName, Diagnostic, Digest, Model, Name, Severity,
};

/// Looking for near names costs a pass over a schema for each source, so only so many get one.
const MAX_NEAR_MISS_COMPARISONS: usize = 500_000;

#[derive(Clone, Debug, Default)]
pub struct Graph {
    order: Vec<Name>,
    pub(super) nodes: HashMap<Name, Node>,
    /// What each model reads, apart from itself.
    inputs: BTreeMap<Name, BTreeSet<Name>>,
    readers: BTreeMap<Name, BTreeSet<Name>>,
    fingerprints: HashMap<Name, Fingerprints>,
    pub(super) catalog: Catalog,
}

#[derive(Clone, Debug)]
struct Fingerprints {
    model: Digest,
    parts: BTreeMap<Part, Digest>,
}

type Mentions<'a> = BTreeMap<&'a Name, BTreeMap<Name, Span>>;

impl Graph {
    /// Always gives a graph, along with its problems. Once `budget` is spent, models are left out.
    pub fn build(
        models: &BTreeMap<Name, Model>,
        catalog: &Catalog,
        budget: &Budget,
    ) -> (Self, Vec<Problem>) {
        let mut graph = Self { catalog: catalog.clone(), ..Self::default() };
        let named = parallel::map(&Vec::from_iter(models.values()), |model| named_by(model));
        let mentions: Mentions = models.keys().zip(named).collect();
        for (name, model) in models {
            let inputs = mentions[name].keys().chain(&model.depends_on).filter(|it| *it != name);
            let inputs: BTreeSet<_> = inputs.cloned().collect();
            for input in &inputs {
                graph.readers.entry(input.clone()).or_default().insert(name.clone());
            }
            graph.inputs.insert(name.clone(), inputs);
        }
        let mut problems = graph.near_misses(&mentions);
        graph.order = graph.sort(models, &mentions, &mut problems);
        stacker::grow(AMPLE_STACK, || {
            for layer in graph.layers() {
                let analysed = parallel::map(&layer, |name| {
                    budget.check().ok()?;
                    let (named, shape_of) = (mentions[name].keys(), |it: &Name| graph.shape_of(it));
                    let mut found = Vec::new();
                    let node = Node::new(&models[name], named, &shape_of, catalog, &mut found);
                    let blame = |message| Diagnostic::in_file(&models[name].file, message);
                    budget.spend(limits::ANALYSIS_STEPS, node.steps, blame).ok()?;
                    budget.spend(limits::LINEAGE, node.size(), blame).ok()?;
                    Some((graph.fingerprints_of(&node), node, found))
                });
                for (name, analysed) in layer.into_iter().zip(analysed) {
                    let Some((fingerprints, node, found)) = analysed else { return };
                    graph.fingerprints.insert(name.clone(), fingerprints);
                    graph.nodes.insert(name, node);
                    problems.extend(found);
                }
            }
        });
        problems.dedup();
        (graph, problems)
    }

    /// Every model, parents first.
    pub fn order(&self) -> &[Name] {
        &self.order
    }

    /// The other models that it reads.
    pub fn parents(&self, model: &Name) -> Vec<&Name> {
        self.inputs(model).filter(|input| self.is_model(input)).collect()
    }

    /// The other models that read a model or a source.
    pub fn children(&self, relation: &Name) -> Vec<&Name> {
        self.readers.get(relation).into_iter().flatten().collect()
    }

    /// What it reads that is no model.
    pub fn sources(&self, model: &Name) -> Vec<&Name> {
        self.inputs(model).filter(|input| !self.is_model(input)).collect()
    }

    pub fn upstream(&self, model: &Name) -> BTreeSet<&Name> {
        self.upstream_of([model])
    }

    /// What is upstream of any of them.
    pub fn upstream_of<'a>(&self, models: impl IntoIterator<Item = &'a Name>) -> BTreeSet<&Name> {
        let parents = models.into_iter().flat_map(|model| self.parents(model));
        reach(parents.collect(), |name| self.parents(name))
    }

    pub fn downstream(&self, relation: &Name) -> BTreeSet<&Name> {
        reach(self.children(relation), |name| self.children(name))
    }

    /// A model's columns in order, or `None` where some are unknown.
    pub fn columns(&self, model: &Name) -> Option<Vec<&str>> {
        self.nodes.get(model)?.shape.names()
    }

    /// The same for a model or a source.
    pub fn columns_of(&self, relation: &Name) -> Option<Vec<&str>> {
        let source = || Some(self.source(relation)?.iter().map(|it| it.name.as_str()).collect());
        self.columns(relation).or_else(source)
    }

    /// Whether it is a model, or a source that is read or described.
    pub fn knows(&self, relation: &Name) -> bool {
        self.is_model(relation)
            || self.readers.contains_key(relation)
            || self.source(relation).is_some()
    }

    /// As far as its relation's columns are known.
    pub fn has_column(&self, ColumnName { relation, column }: &ColumnName) -> bool {
        let is_there = |known: Vec<&str>| column == ANY_COLUMN || known.contains(&column.as_str());
        self.knows(relation) && self.columns_of(relation).is_none_or(is_there)
    }

    /// Every name that it [knows](Self::knows).
    pub fn relations(&self) -> BTreeSet<&Name> {
        self.inputs.keys().chain(self.readers.keys()).chain(self.catalog.relations.keys()).collect()
    }

    pub fn is_aggregate(&self, function: &str) -> bool {
        functions::behaviour(None, function, &self.catalog).aggregate
    }

    /// Covers the row-set and the columns in order, and all that those read upstream.
    pub fn fingerprint(&self, model: &Name) -> Option<Digest> {
        Some(self.fingerprints.get(model)?.model)
    }

    /// Covers one column's expression and all that it reads upstream.
    pub fn column_fingerprint(&self, model: &Name, column: &str) -> Option<Digest> {
        self.part_fingerprint(model, &Part::Column(column.into()))
    }

    /// Covers whatever decides which rows exist, here and upstream.
    pub fn row_set_fingerprint(&self, model: &Name) -> Option<Digest> {
        self.part_fingerprint(model, &Part::Rows)
    }

    /// Why the model is treated conservatively, if it is.
    pub fn unanalysed(&self, model: &Name) -> Option<&str> {
        self.nodes.get(model)?.unanalysed.as_deref()
    }

    /// Whether its outer select list has a `*`.
    pub fn selects_star(&self, model: &Name) -> bool {
        self.nodes.get(model).is_some_and(|node| node.selects_star)
    }

    pub(super) fn is_model(&self, name: &Name) -> bool {
        self.inputs.contains_key(name)
    }

    pub(super) fn inputs(&self, model: &Name) -> impl Iterator<Item = &Name> + use<'_> {
        self.inputs.get(model).into_iter().flatten()
    }

    /// A source's columns, if they are known.
    pub(super) fn source(&self, name: &Name) -> Option<&[Column]> {
        let columns = self.catalog.relations.get(name).filter(|_| !self.is_model(name))?;
        (!columns.is_empty()).then_some(columns)
    }

    pub(super) fn source_type(&self, name: &Name, part: &Part) -> Option<&str> {
        let Part::Column(wanted) = part else { return None };
        Some(&self.source(name)?.iter().find(|column| *column.name == **wanted)?.data_type)
    }

    /// A relation as a query sees it.
    pub(super) fn shape_of(&self, name: &Name) -> Shape {
        if let Some(node) = self.nodes.get(name) {
            return node.as_input(name);
        }
        let columns = self.source(name);
        Shape::of_columns(name, columns.map(|it| it.iter().map(|column| &*column.name)))
            .typed(columns.unwrap_or_default())
    }

    fn part_fingerprint(&self, model: &Name, part: &Part) -> Option<Digest> {
        let parts = &self.fingerprints.get(model)?.parts;
        parts.get(part).or_else(|| parts.get(&Part::Rest)).copied()
    }

    fn fingerprints_of(&self, node: &Node) -> Fingerprints {
        let mut model = Tracer::new("model");
        let mut parts = BTreeMap::new();
        for (part, trace) in node.shape.parts() {
            let mut tracer = Tracer::new("part");
            // One part may be read in several ways.
            for uses in trace.reads.chunk_by(|a, b| a.part == b.part && a.relation == b.relation) {
                let Read { relation, part, .. } = &uses[0];
                match self.part_fingerprint(relation, part) {
                    Some(fingerprint) => tracer.mix(Some(fingerprint)),
                    None => tracer.mix((None::<Digest>, self.source_type(relation, part))),
                };
            }
            let digest = tracer.mix(trace.digest).digest();
            model.mix((&part, digest));
            parts.insert(part, digest);
        }
        let model = model.digest();
        for part in node.unsteady() {
            parts.entry(part).and_modify(|digest| *digest = Digest::of_parts([*digest, model]));
        }
        Fingerprints { model, parts }
    }

    /// Orders the models by depth, then name, and reports each cycle.
    fn sort(
        &self,
        models: &BTreeMap<Name, Model>,
        mentions: &Mentions,
        problems: &mut Vec<Problem>,
    ) -> Vec<Name> {
        let mut edges = DiGraph::<&Name, ()>::new();
        let indexes: BTreeMap<_, NodeIndex> =
            models.keys().map(|name| (name, edges.add_node(name))).collect();
        for (name, index) in &indexes {
            for parent in self.parents(name) {
                edges.add_edge(*index, indexes[parent], ());
            }
        }
        let mut depths: BTreeMap<&Name, usize> = BTreeMap::new();
        for component in kosaraju_scc(&edges) {
            let members: BTreeSet<_> = component.iter().map(|index| edges[*index]).collect();
            let parents = members.iter().flat_map(|name| self.parents(name));
            let depth = parents.filter_map(|it| depths.get(it)).max().map_or(0, |it| it + 1);
            depths.extend(members.iter().map(|name| (*name, depth)));
            let Some(&first) = members.first() else { continue };
            let path = match members.len() {
                1 if models[first].kind.has_table() || !mentions[first].contains_key(first) => {
                    continue;
                }
                1 => vec![first, first],
                _ => self.cycle(first, &members),
            };
            let span = path.get(1).and_then(|next| mentions[first].get(next)).cloned();
            let path: Vec<_> = path.iter().map(ToString::to_string).collect();
            let message = format!("these models form a cycle: {}", path.join(" -> "));
            let fault =
                Fault::new(ProblemKind::Cycle, span, message).hint("each one reads the next");
            problems.push(fault.of(first, Severity::Error));
        }
        let mut order: Vec<_> = models.keys().cloned().collect();
        order.sort_by_cached_key(|name| depths.get(name).copied());
        order
    }

    /// The order, cut wherever a model reads one since the last cut.
    fn layers(&self) -> Vec<Vec<Name>> {
        let mut layers: Vec<Vec<Name>> = Vec::new();
        let mut members = BTreeSet::new();
        for name in &self.order {
            match layers.last_mut() {
                Some(layer) if !self.inputs(name).any(|input| members.contains(input)) => {
                    layer.push(name.clone());
                }
                _ => {
                    members.clear();
                    layers.push(vec![name.clone()]);
                }
            }
            members.insert(name);
        }
        layers
    }

    /// The shortest path from `start` back to itself.
    fn cycle<'a>(&'a self, start: &'a Name, members: &BTreeSet<&Name>) -> Vec<&'a Name> {
        let mut read_by = BTreeMap::new();
        let mut queue = VecDeque::from([start]);
        while let Some(name) = queue.pop_front() {
            for parent in self.inputs(name).filter(|parent| members.contains(parent)) {
                read_by.entry(parent).or_insert_with(|| {
                    queue.push_back(parent);
                    name
                });
            }
        }
        let back = std::iter::successors(read_by.get(start), |name| read_by.get(*name));
        let mut path = vec![start];
        path.extend(back.take_while(|name| **name != start));
        path.push(start);
        path.reverse();
        path
    }

    /// Undescribed sources whose names are a slip away from a model's in the same schema.
    fn near_misses(&self, mentions: &Mentions) -> Vec<Problem> {
        let mut tables: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for name in mentions.keys() {
            tables.entry(&name.schema).or_default().push(&name.table);
        }
        let mut problems = Vec::new();
        let mut comparisons = 0;
        for (source, readers) in &self.readers {
            let is_known = self.is_model(source) || self.catalog.relations.contains_key(source);
            let Some(tables) = tables.get(&*source.schema).filter(|_| !is_known) else { continue };
            for reader in readers {
                comparisons += tables.len();
                if comparisons > MAX_NEAR_MISS_COMPARISONS {
                    return problems;
                }
                let is_reader =
                    |table: &str| reader.schema == source.schema && reader.table == table;
                let others = tables.iter().filter(|table| !is_reader(table));
                let Some(near) = nearest(&source.table, others) else { continue };
                let span = mentions[reader].get(source).cloned();
                let message = format!("`{source}` is neither a model nor a known source");
                let hint = format!("did you mean `{}`?", Name::new(&source.schema, near));
                let fault = Fault::new(ProblemKind::UnknownModel, span, message).hint(hint);
                problems.push(fault.of(reader, Severity::Warning));
            }
        }
        problems
    }
}

pub(super) fn reach<'a>(
    mut queue: Vec<&'a Name>,
    next: impl Fn(&Name) -> Vec<&'a Name>,
) -> BTreeSet<&'a Name> {
    let mut reached = BTreeSet::new();
    while let Some(name) = queue.pop() {
        if reached.insert(name) {
            queue.extend(next(name));
        }
    }
    reached
}
