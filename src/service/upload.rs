//! Projects that arrive as the files which differ from a stored bundle.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::code::released_plan;
use super::submit::base_release;
use super::{Caller, Error, Result, Service};
use crate::compiler::Digest;
use crate::domain::access::Action;
use crate::domain::code::Code;
use crate::domain::environment::{PRODUCTION, normalize_name};
use crate::domain::id::ProjectId;
use crate::domain::project::Project;
use crate::domain::secrets::Secrets;
use crate::domain::upload::{Base, Manifest};
use crate::turns::Turn;

impl Service {
    /// As for a plan, the environment need not exist.
    pub async fn manifest(
        &self,
        caller: &Caller,
        project: &str,
        environment: Option<&str>,
    ) -> Result<Manifest> {
        let project = self.enter(caller, project, Action::Read).await?;
        let mut db = self.store.read().await?;
        let name = normalize_name(environment.unwrap_or(PRODUCTION));
        let environment = db.environment(project.id, &name).await?;
        let Some(number) = base_release(&mut db, &project, environment.as_ref()).await? else {
            return Ok(Manifest::default());
        };
        let plan = released_plan(&mut db, project.id, number).await?;
        drop(db);
        let code = self.code_of(project.id, &plan).await?;
        let restricted = self.restricted_files(&project, &code).await?;
        // A digest would confirm a guess at the values.
        let files = code.files.iter().map(|(path, text)| {
            (path.clone(), (!restricted.contains(path)).then(|| Digest::of(text)))
        });
        Ok(Manifest { bundle: Some(plan.bundle), files: files.collect() })
    }

    /// `files`, with what their `base` stands for, and the turn that lets those be in memory.
    pub(super) async fn whole(
        &self,
        project: &Project,
        base: Option<Base>,
        mut files: BTreeMap<String, String>,
    ) -> Result<(BTreeMap<String, String>, Option<Turn<ProjectId>>)> {
        let Some(Base { bundle, without }) = base else { return Ok((files, None)) };
        let turn = self.allowances.bases.take(project.id).await;
        let code = self.code_of_bundle(project, bundle).await?;
        if let Some(at) = without.iter().position(|path| !code.files.contains_key(path)) {
            let message = format!("the bundle has no file `{}` to leave out", without[at]);
            return Err(Error::invalid(format!("/base/without/{at}"), message));
        }
        let restricted = self.restricted_files(project, &code).await?;
        let without = BTreeSet::from_iter(without);
        for (path, text) in code.files.iter().filter(|(path, _)| !without.contains(*path)) {
            if files.contains_key(path) {
                continue;
            }
            // A new model could load it under a name that no tag covers.
            if restricted.contains(path) {
                let message = format!("`{path}` holds restricted values, so it must be sent");
                return Err(Error::invalid("/files", message));
            }
            files.insert(path.clone(), text.clone());
        }
        Ok((files, Some(turn)))
    }

    /// By production's models too, since an old bundle may load a seed under a name from before its tag.
    async fn restricted_files(&self, of: &Project, code: &Arc<Code>) -> Result<BTreeSet<String>> {
        let production = self.production(of).await?;
        let secrets = Secrets::new(&production, &[code]);
        let tests = [code, &production].map(|version| secrets.in_files(&[version]));
        let paths = code.files.keys().filter(|path| tests.iter().any(|holds| holds(path)));
        Ok(paths.cloned().collect())
    }

    async fn code_of_bundle(&self, project: &Project, bundle: Digest) -> Result<Arc<Code>> {
        if let Some(code) = self.compiled.of_bundle(project.id, bundle) {
            return Ok(code);
        }
        let Some(plan) = self.store.read().await?.plan_of_bundle(project.id, bundle).await? else {
            let message = format!("`{}` has no bundle {bundle}; send every file", project.name);
            return Err(Error::invalid("/base/bundle", message));
        };
        self.code_of(project.id, &plan).await
    }
}
