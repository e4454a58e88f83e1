//! What something outside the models reads of them: a metric, a policy, an eval or a consumer.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::{self, ANY_COLUMN, ColumnEdge, ColumnName, Name, Problem, Project};

/// For each relation, the columns. None at all is only which rows exist, as for `count(*)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reads(BTreeMap<Name, BTreeSet<String>>);

impl Reads {
    pub fn whole<'a>(relations: impl IntoIterator<Item = &'a Name>) -> Self {
        Self(relations.into_iter().map(|name| (name.clone(), [ANY_COLUMN.into()].into())).collect())
    }

    pub fn along(relations: impl IntoIterator<Item = Name>, edges: &[ColumnEdge]) -> Self {
        let mut reads = Self(relations.into_iter().map(|name| (name, BTreeSet::new())).collect());
        for edge in edges {
            reads.0.entry(edge.from.clone()).or_default().insert(edge.from_column.clone());
        }
        reads
    }

    pub fn relations(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    pub fn has(&self, relation: &Name, column: &str) -> bool {
        let has = |read: &BTreeSet<String>| {
            read.contains(column)
                || read.contains(ANY_COLUMN)
                || (column == ANY_COLUMN && !read.is_empty())
        };
        self.0.get(relation).is_some_and(has)
    }

    /// Unlike [`has`](Self::has), this takes `*` to ask for all columns.
    pub fn includes(&self, ColumnName { relation, column }: &ColumnName) -> bool {
        self.0.get(relation).is_some_and(|read| read.contains(column) || read.contains(ANY_COLUMN))
    }

    pub fn columns(&self) -> impl Iterator<Item = ColumnName> {
        self.0
            .iter()
            .flat_map(|(name, columns)| columns.iter().map(|column| ColumnName::new(name, column)))
    }
}

impl From<ColumnName> for Reads {
    fn from(name: ColumnName) -> Self {
        Self([(name.relation, [name.column].into())].into())
    }
}

impl<'a> FromIterator<&'a Self> for Reads {
    fn from_iter<I: IntoIterator<Item = &'a Self>>(all: I) -> Self {
        let mut union = Self::default();
        for (relation, columns) in all.into_iter().flat_map(|reads| &reads.0) {
            union.0.entry(relation.clone()).or_default().extend(columns.iter().cloned());
        }
        union
    }
}

/// SQL over models under their own names, with what it reads.
#[derive(Clone, Debug)]
pub struct Query {
    pub sql: String,
    pub reads: Reads,
}

impl Query {
    /// With its faults, and the steps that its analysis took.
    pub fn new(sql: String, project: &Project) -> (Self, Vec<Problem>, usize) {
        let sql = project.destination().admit_sql(&sql).unwrap_or(sql);
        let (edges, problems, steps) = project.graph.query_edges(&sql);
        let reads = Reads::along(compiler::relations(&sql, &|_| false), &edges);
        (Self { sql, reads }, problems, steps)
    }
}

/// What a `*` stands for can change under a query that stays the same.
impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        self.sql == other.sql
    }
}
