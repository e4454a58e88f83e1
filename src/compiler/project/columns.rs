//! Answers the macros that need a relation's columns, such as `@STAR`, before there is a graph.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::expand::{Expanded, Shared};
use crate::compiler::format::definition::Definition;
use crate::compiler::python::Relation;
use crate::compiler::text::Text;
use crate::compiler::{Catalog, Column, Name, analysis};

/// A chain of models is followed by recursion, on a stack that grows.
pub const STACK_MARGIN: usize = 1 << 20;
pub const STACK_STEP: usize = 8 << 20;

pub struct Resolver<'a> {
    shared: &'a Shared<'a>,
    expanded: &'a BTreeMap<Name, Expanded>,
    waiting: &'a BTreeSet<Name>,
    catalog: &'a Catalog,
    answers: RefCell<BTreeMap<Name, Option<Vec<String>>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        shared: &'a Shared<'a>,
        expanded: &'a BTreeMap<Name, Expanded>,
        waiting: &'a BTreeSet<Name>,
        catalog: &'a Catalog,
    ) -> Self {
        Self { shared, expanded, waiting, catalog, answers: RefCell::default() }
    }

    pub fn columns(&self, relation: &Name) -> Option<Vec<String>> {
        if let Some(answer) = self.answers.borrow().get(relation) {
            return answer.clone();
        }
        // A cycle finds this, and ends. The graph reports it.
        self.answers.borrow_mut().insert(relation.clone(), None);
        let answer = match self.shared.definitions.get(relation) {
            Some(definition) => {
                stacker::maybe_grow(STACK_MARGIN, STACK_STEP, || self.of_model(definition))
            }
            None => self.catalog.relations.get(relation).and_then(|columns| {
                names(columns).inspect(|names| self.note(relation, names, columns, None))
            }),
        };
        self.answers.borrow_mut().insert(relation.clone(), answer.clone());
        answer
    }

    pub fn into_known(self) -> BTreeMap<Name, Vec<String>> {
        let answers = self.answers.into_inner().into_iter();
        answers.filter_map(|(name, columns)| Some((name, columns?))).collect()
    }

    fn of_model(&self, definition: &Definition) -> Option<Vec<String>> {
        let model = &definition.model;
        let columns = |relation: &Name| self.columns(relation);
        let mut query = None;
        let mut names = names(&model.declared_columns).or_else(|| {
            let again = self
                .waiting
                .contains(&model.name)
                .then(|| Expanded::new(definition, self.shared, &columns));
            query = again.as_ref().or(self.expanded.get(&model.name))?.query.clone();
            analysis::columns_within(query.as_ref()?, &columns, self.shared.globals)
        })?;
        for added in model.kind.strategy().iter().flat_map(|strategy| strategy.added_columns()) {
            if !names.iter().any(|name| name == added) {
                names.push(added.to_owned());
            }
        }
        self.note(&model.name, &names, &model.declared_columns, query.as_ref());
        Some(names)
    }

    /// A Python macro may go on to ask for the columns' types.
    fn note(&self, relation: &Name, names: &[String], typed: &[Column], query: Option<&Text>) {
        let data_type =
            |name: &String| Some(typed.iter().find(|it| it.name == *name)?.data_type.clone());
        self.shared.globals.python.note(relation, || Relation {
            columns: names.iter().map(|name| (name.clone(), data_type(name))).collect(),
            query: query.map(|query| query.as_str().to_owned()),
        });
    }
}

fn names(columns: &[Column]) -> Option<Vec<String>> {
    (!columns.is_empty()).then(|| columns.iter().map(|column| column.name.clone()).collect())
}
