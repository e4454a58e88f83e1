//! Projects that arrive as the files which differ from a stored bundle.

use std::collections::BTreeMap;

use super::code::released_plan;
use super::submit::base_release;
use super::{Caller, Error, Result, Service};
use crate::compiler::Digest;
use crate::domain::access::Action;
use crate::domain::environment::{PRODUCTION, normalize_name};
use crate::domain::project::Project;
use crate::domain::upload::{Base, Manifest};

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
        let is_restricted = self.secrets(&project, &[&code]).await?.in_files(&[&code]);
        // A digest would confirm a guess at the values.
        let files = code
            .files
            .iter()
            .map(|(path, text)| (path.clone(), (!is_restricted(path)).then(|| Digest::of(text))));
        Ok(Manifest { bundle: Some(plan.bundle), files: files.collect() })
    }

    /// `files`, with what their `base` stands for.
    pub(super) async fn whole(
        &self,
        project: &Project,
        base: Option<Base>,
        files: BTreeMap<String, String>,
    ) -> Result<BTreeMap<String, String>> {
        let Some(Base { bundle, without }) = base else { return Ok(files) };
        let mut whole = match self.compiled.of_bundle(project.id, bundle) {
            Some(code) => code.files.clone(),
            None => self.store.read().await?.files(project.id, bundle).await?,
        };
        if whole.is_empty() {
            let message = format!("`{}` has no bundle {bundle}; send every file", project.name);
            return Err(Error::invalid("/base/bundle", message));
        }
        for (at, path) in without.iter().enumerate() {
            let absent = || format!("the bundle has no file `{path}` to leave out");
            whole
                .remove(path)
                .ok_or_else(|| Error::invalid(format!("/base/without/{at}"), absent()))?;
        }
        whole.extend(files);
        Ok(whole)
    }
}
