//! Fixtures for the analysis: projects as lines of text.

mod changes;
mod compare;
mod lineage;
mod meaning;
mod problems;
mod references;
mod selectors;

use std::collections::BTreeMap;

use super::*;
use crate::compiler::{Catalog, Column, Kind, Model, Name};

const EVENTS: &str = "raw.events: id int, ds date, kind text, amount int";
const USERS: &str = "raw.users: id int, name text, tags text[]";

struct Fixture {
    models: BTreeMap<Name, Model>,
    graph: Graph,
    problems: Vec<Problem>,
}

impl Fixture {
    /// Each model is `name: query` or `name KIND: query`.
    fn new(models: &[&str]) -> Self {
        Self::with_catalog(models, &catalog(&[EVENTS, USERS]))
    }

    fn with_catalog(models: &[&str], catalog: &Catalog) -> Self {
        let models =
            models.iter().map(|text| model(text)).map(|it| (it.name.clone(), it)).collect();
        let (graph, problems) = Graph::build(&models, catalog, &Default::default());
        Self { models, graph, problems }
    }

    fn version(&self) -> Version<'_> {
        Version { models: &self.models, graph: &self.graph }
    }
}

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

fn model(text: &str) -> Model {
    let (header, query) = text.split_once(':').unwrap();
    let (model, kind) = header.split_once(' ').unwrap_or((header, "FULL"));
    let kind = if kind == "VIEW" { Kind::View } else { Kind::Full };
    Model { query: Some(query.trim().to_owned()), ..Model::new(name(model), "", kind) }
}

/// Each relation is `name: column type, …`.
fn catalog(relations: &[&str]) -> Catalog {
    let column = |text: &str| {
        let (name, data_type) = text.trim().split_once(' ').unwrap();
        Column { name: name.into(), data_type: data_type.into() }
    };
    let relation = |text: &&str| {
        let (relation, columns) = text.split_once(':').unwrap();
        (name(relation), columns.split(',').map(column).collect())
    };
    Catalog { relations: relations.iter().map(relation).collect(), ..Catalog::default() }
}

/// A project of the one model `s.m`.
fn single(query: &str) -> Fixture {
    Fixture::new(&[&format!("s.m: {query}")])
}
