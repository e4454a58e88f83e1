//! Questions about code that build nothing: lineage and SQL as released, and unit tests and
//! sources of files that are only passing through.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::projects::find_environment;
use super::{Caller, Error, Result, Service, now, shapes};
use crate::compiler::{self, Direction, Name};
use crate::domain::DateTime;
use crate::domain::access::Action;
use crate::domain::code::Code;
use crate::domain::environment::PRODUCTION;
use crate::domain::lineage::{ColumnLineage, ModelGraph, RenderedModel};
use crate::domain::lineup::Lineup;
use crate::domain::source::SourcesFile;
use crate::domain::unit_test::{NewTests, TestReport};
use crate::evidence::{self, test::Bench};

/// The code that an environment has released. `prod`, unless it is named.
#[derive(Clone, Copy)]
pub struct Released<'a> {
    pub project: &'a str,
    pub environment: Option<&'a str>,
}

impl Service {
    pub async fn model_graph(
        &self,
        caller: &Caller,
        of: Released<'_>,
        selectors: &[String],
    ) -> Result<ModelGraph> {
        let code = self.released(caller, of, Action::ReadRecords).await?;
        ModelGraph::select(&code, selectors).map_err(Error::NotFound)
    }

    pub async fn model_lineage(
        &self,
        caller: &Caller,
        of: Released<'_>,
        model: &Name,
        direction: Direction,
    ) -> Result<ModelGraph> {
        let code = self.released(caller, of, Action::ReadRecords).await?;
        ModelGraph::around(&code, model, direction).map_err(Error::NotFound)
    }

    pub async fn column_lineage(
        &self,
        caller: &Caller,
        of: Released<'_>,
        (model, column): (&Name, &str),
        direction: Direction,
    ) -> Result<ColumnLineage> {
        let code = self.released(caller, of, Action::ReadRecords).await?;
        ColumnLineage::of(&code, model, column, direction).map_err(Error::NotFound)
    }

    /// SQL can hold values, so this is not for a catalog.
    pub async fn render(
        &self,
        caller: &Caller,
        of: Released<'_>,
        model: &Name,
        (start, end): (Option<DateTime>, Option<DateTime>),
    ) -> Result<RenderedModel> {
        let code = self.released(caller, of, Action::Read).await?;
        RenderedModel::of(&code, model, now(), start, end).map_err(Error::NotFound)
    }

    async fn released(
        &self,
        caller: &Caller,
        of: Released<'_>,
        action: Action,
    ) -> Result<Arc<Code>> {
        let project = self.enter(caller, of.project, action).await?;
        let name = of.environment.unwrap_or(PRODUCTION);
        let environment = find_environment(&mut self.store.read().await?, &project, name).await?;
        self.released_code(project.id, environment.release).await
    }

    pub async fn test(&self, caller: &Caller, project: &str, new: NewTests) -> Result<TestReport> {
        let project = self.enter(caller, project, Action::Submit).await?;
        let released = self.production(&project).await?;
        let (files, turn) = self.whole(&project, new.base, new.files).await?;
        let lineup = Lineup {
            code: self.compile(&project, files, None, &released).await?.1,
            ..Lineup::default()
        };
        drop(turn);
        let code = &lineup.code;
        let secrets = &self.secrets(&project, &[code]).await?;
        let warehouse = &*self.warehouse_for(&project, secrets).await?;
        let selected =
            code.select(&new.select).map_err(|cause| Error::invalid("/select", cause))?;
        let name = new.name.as_deref().unwrap_or_default();
        let tests = code
            .project
            .tests
            .iter()
            .filter(|test| test.name.contains(name) || test.file.contains(name));
        let tests: Vec<_> = tests.filter(|test| selected.contains(&test.model)).collect();

        // An input that cannot be described, perhaps for want of its sources, is typed by its rows.
        let inputs: Vec<_> = tests.iter().flat_map(|test| test.inputs.keys()).collect();
        let shapes = shapes::describe(warehouse, &lineup, &inputs, now()).await?;
        let columns = shapes
            .iter()
            .filter_map(|(model, shape)| Some((*model, shape.as_deref().ok()?)))
            .collect();
        let bench =
            Bench { warehouse, code, secrets, python: self.outside.python.as_ref(), columns };
        let work = tests.iter().map(|test| bench.run(test)).collect();
        Ok(TestReport { tests: evidence::concurrently(warehouse.concurrency(), work).await? })
    }

    /// Writes `external_models.yaml` for these files, from the warehouse's catalog.
    pub async fn describe_sources(
        &self,
        caller: &Caller,
        project: &str,
        files: BTreeMap<String, String>,
    ) -> Result<SourcesFile> {
        let project = self.enter(caller, project, Action::Submit).await?;
        let released = self.production(&project).await?;
        let code = self.compile(&project, files, None, &released).await?.1;
        let sources: BTreeSet<_> =
            code.models().flat_map(|model| code.project.graph.sources(&model.name)).collect();
        let mut found = code.catalog.relations.clone();
        found.retain(|name, _| sources.contains(name));
        let is_old_name = code.files.contains_key("schema.yaml")
            && !code.files.contains_key("external_models.yaml");
        let path = if is_old_name { "schema.yaml" } else { "external_models.yaml" };
        Ok(SourcesFile {
            path: path.into(),
            text: compiler::external_models_yaml(&found, code.files.get(path).map(String::as_str)),
            missing: sources
                .into_iter()
                .filter(|source| !found.contains_key(source))
                .cloned()
                .collect(),
            sources: found.into_keys().collect(),
        })
    }
}
