//! Reads the record back from a time, to the release that last changed a model or a column.

use crate::compiler::Name;
use crate::compiler::schedule::Moment;
use crate::domain::access::Action;
use crate::domain::code::Code;
use crate::domain::environment::PRODUCTION;
use crate::domain::id::ProjectId;
use crate::domain::record::provenance::{self, Backing, Cause, Provenance};
use crate::domain::release::{Release, ReleaseNumber};
use crate::domain::{DateTime, words};
use crate::service::code::find_release;
use crate::service::projects::find_environment;
use crate::service::{Caller, Error, Released, Result, Service, now};

impl Service {
    /// `at` is a date or a timestamp. Now, unless given.
    pub async fn provenance(
        &self,
        caller: &Caller,
        of: Released<'_>,
        (model, column): (&Name, Option<&str>),
        at: Option<&str>,
    ) -> Result<Provenance> {
        let project = self.enter(caller, of.project, Action::ReadRecords).await?;
        let at = instant(at).map_err(|cause| Error::invalid("/at", cause))?;
        let mut db = self.store.read().await?;
        let environment =
            find_environment(&mut db, &project, of.environment.unwrap_or(PRODUCTION)).await?;
        let (name, when) = (environment.name, words::minute(at));
        let served = db.release_at(project.id, environment.id, at).await?;
        let served = served
            .ok_or_else(|| Error::NotFound(format!("`{name}` had no release yet at {when}")))?;
        drop(db);

        let number = served.number;
        let lineup = self.lineup(project.id, Some(number)).await?;
        provenance::check_served(&lineup, model, column).map_err(|cause| {
            Error::NotFound(format!("at {when} `{name}` served release {number}, where {cause}"))
        })?;
        let (changed, cause) = self.last_change(project.id, number, model, column).await?;
        let code = self.released_code(project.id, Some(changed.number)).await?;
        let file = |code: &Code| code.model(model).map(|model| model.file.clone());
        Ok(Provenance {
            model: model.clone(),
            column: column.map(String::from),
            environment: name,
            at,
            served: Backing::of(served, file(&lineup.code)),
            changed: Backing::of(changed, file(&code)),
            cause,
        })
    }

    async fn last_change(
        &self,
        project: ProjectId,
        by: ReleaseNumber,
        model: &Name,
        column: Option<&str>,
    ) -> Result<(Release, Cause)> {
        let mut db = self.store.read().await?;
        for number in db.history_of(project, by, model).await? {
            let release = find_release(&mut db, project, number).await?;
            if let Some(cause) = Cause::of(&release, model, column) {
                return Ok((release, cause));
            }
        }
        Err(Error::internal(format!("no release added `{model}`")))
    }
}

fn instant(at: Option<&str>) -> Result<DateTime, String> {
    at.map_or(Ok(now()), |text| provenance::instant(text.parse::<Moment>()?, now()))
}
