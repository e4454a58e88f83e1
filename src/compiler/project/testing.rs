//! Ties unit tests to the models they test, and renders them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use chrono::DateTime;

use super::render::Linker;
use super::{Context, Project};
use crate::compiler::diagnostic::MAX_FAULTS;
use crate::compiler::macros::Stage;
use crate::compiler::text::Report;
use crate::compiler::unit_test::{Fixture, FixtureData, UnitTest};
use crate::compiler::{Catalog, Diagnostic, Digest, Kind, Name, analysis};

impl Project {
    /// The query of the test's model over its inputs, or `instead` one that the model's Python makes.
    /// `relations` gives each input as a parenthesised query.
    pub fn render_test(
        &self,
        test: &UnitTest,
        instead: Option<&str>,
        relations: &dyn Fn(&Name) -> Option<String>,
    ) -> Result<String, Diagnostic> {
        let model = self.models.get(&test.model);
        let model =
            model.ok_or_else(|| test.error(format!("there is no model `{}`", test.model)))?;
        let missing = RefCell::new(None);
        let input = |name: &Name| {
            let sql = relations(name);
            if sql.is_none() && self.needs_input(name) {
                missing.borrow_mut().get_or_insert_with(|| name.clone());
            }
            sql
        };
        let context = Context {
            execution_time: test.execution_time.unwrap_or(DateTime::UNIX_EPOCH),
            interval: Some(test.interval.clone()),
            relations: &input,
            this_model: "",
        };
        let mut linker = Linker::new(self, &context, Stage::Testing);
        linker.given = test.variables.clone();
        let query = match instead {
            Some(sql) => test.at.replaced(sql),
            None => linker.expand(model)?.0,
        };
        let query = linker.link(&self.destination().admit(&query)?, None)?.sql;
        match missing.take() {
            Some(name) => Err(no_input(test, &name)),
            None => Ok(query),
        }
    }

    /// A test may leave out embedded models, which are then inlined, and PostgreSQL's catalog.
    fn needs_input(&self, relation: &Name) -> bool {
        match self.models.get(relation) {
            Some(model) => model.kind != Kind::Embedded,
            None => {
                let is_system =
                    relation.schema.starts_with("pg_") || relation.table.starts_with("pg_");
                !is_system && relation.schema != "information_schema"
            }
        }
    }

    /// Keeps the tests whose models exist. They count among those models' properties.
    pub(super) fn adopt_tests(&mut self, tests: Vec<UnitTest>, catalog: &Catalog, report: &Report) {
        let mut codes = BTreeMap::<Name, BTreeSet<(String, Digest)>>::new();
        let mut suggestions = 0..MAX_FAULTS;
        for mut test in tests {
            let Some(model) = self.models.get(&test.model) else {
                let message =
                    format!("this test does not run: there is no enabled model `{}`", test.model);
                let warning = test.error(message).warning();
                let may_suggest = suggestions.next().is_some();
                let known = self.models.keys().take_while(|_| may_suggest).map(Name::to_string);
                report.add(warning.suggest(&test.model.to_string(), known));
                continue;
            };
            if matches!(model.kind, Kind::Seed(_)) {
                report.add(test.error("a seed has no query to test"));
            }
            for read in analysis::relations(model.query.as_deref().unwrap_or_default(), &|_| true) {
                if read == model.name {
                    // A model that reads itself starts out empty.
                    let data = FixtureData::Rows { columns: Vec::new(), rows: Vec::new() };
                    test.inputs
                        .entry(read)
                        .or_insert(Fixture { types: model.declared_columns.clone(), data });
                } else if self.needs_input(&read) && !test.inputs.contains_key(&read) {
                    report.add(no_input(&test, &read).warning());
                }
            }
            for (name, input) in &mut test.inputs {
                let source = || {
                    Some(catalog.relations.get(name)?.iter().map(|it| it.name.as_str()).collect())
                };
                input.fold_names(&self.graph.columns(name).or_else(source).unwrap_or_default());
            }
            for output in &mut test.outputs {
                output.expected.fold_names(&self.graph.columns(&test.model).unwrap_or_default());
            }
            codes.entry(test.model.clone()).or_default().insert((test.name.clone(), test.code));
            self.tests.push(test);
        }
        for (name, codes) in codes {
            let digest =
                Digest::of_parts(codes.iter().flat_map(|(name, code)| [Digest::of(name), *code]));
            self.models
                .entry(name)
                .and_modify(|model| model.metadata_properties.extend([("unit tests", digest)]));
        }
    }
}

fn no_input(test: &UnitTest, relation: &Name) -> Diagnostic {
    let error = test.error(format!(
        "`{}` reads `{relation}`, which is not among the test's `inputs`",
        test.model
    ));
    error.suggest(&relation.to_string(), test.inputs.keys().map(Name::to_string))
}
