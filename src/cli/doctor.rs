//! `assent doctor`.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;

use super::client::{self, Client};
use super::exit::Exit;
use super::logins::{self, Logins};
use super::{Globals, files, offline, print, projects};
use crate::compiler::{Catalog, Destination, Diagnostics};
use crate::domain::checkup::{Bearing, Checkup, Mend};
use crate::domain::code::Code;
use crate::domain::governance;
use crate::domain::source::ProjectFiles;
use crate::service;
use crate::store::Store;
use crate::warehouse::postgres::{Postgres, Settings};
use crate::warehouse::{Naming, Warehouse as _};

#[derive(Args)]
pub struct Doctor {
    /// Also fail on what only `assent adopt` needs
    #[arg(long)]
    adopt: bool,
    /// Print only the SQL that mends what fails
    #[arg(long, conflicts_with = "json")]
    sql: bool,
    /// With these it asks the warehouse itself, and otherwise the service
    #[command(flatten)]
    logins: Logins,
    /// Ask the warehouse with this name instead, going by its ASSENT_WAREHOUSE_NAME_… variables
    #[arg(long = "for", value_name = "NAME", value_parser = logins::naming)]
    naming: Option<Naming>,
    /// The state database, which no login of the warehouse may reach
    #[arg(long, env = "ASSENT_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
}

impl Doctor {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let checkup = match self.logins.are_given() || self.naming.is_some() {
            true => self.ask_warehouse(globals).await?,
            false => match ask_service(globals).await {
                Ok(checkup) => checkup,
                Err(error) if client::status(&error).is_some() => return Err(error),
                Err(error) => {
                    let mut checkup = without_warehouse(compile(globals, None).await?);
                    if !error.is::<Diagnostics>() {
                        let step = "Or set the variables that `assent logins --save` writes.";
                        checkup.ailments.push(Bearing::Work.step(format!("{error:#}"), step));
                    }
                    checkup
                }
            },
        };
        let goal = if self.adopt { Bearing::Adoption } else { Bearing::Work };
        if !globals.json {
            print::diagnostics(&checkup.diagnostics);
        }
        if self.sql {
            let mut seen = BTreeSet::new();
            for ailment in checkup.ailments.iter().filter(|it| it.bearing <= goal) {
                match &ailment.mend {
                    Mend::Sql(sql) if seen.insert(sql) => print::sql(&format!("{sql}\n")),
                    Mend::Sql(_) => {}
                    Mend::Step(_) => print::note(&ailment.to_string()),
                }
            }
        } else {
            globals.print(&checkup, print::checkup);
        }
        Ok(if checkup.fails(goal) { Exit::Failed } else { Exit::Passed })
    }

    async fn ask_warehouse(&self, globals: &Globals) -> Result<Checkup> {
        let settings = match self.naming.clone().filter(|naming| !naming.is_default()) {
            Some(naming) => Settings::of_variables(naming, logins::STATEMENT_TIMEOUT)?,
            None => self.logins.settings()?,
        };
        let (mut state, mut ailments) = (None, vec![]);
        if let Some(url) = &self.database_url {
            match Store::identify(url).await {
                Ok(identity) => state = Some(identity),
                Err(error) => ailments
                    .push(Bearing::Work.step(error.to_string(), "Correct ASSENT_DATABASE_URL.")),
            }
        }
        let (warehouse, of_logins) = Postgres::inspect(&settings, state.as_ref()).await?;
        let compiled = compile(globals, warehouse.as_ref()).await?;
        let mut checkup = match warehouse {
            Some(warehouse) => service::check_up(&warehouse, compiled).await?,
            None => without_warehouse(compiled),
        };
        checkup.ailments = [ailments, of_logins, checkup.ailments].concat();
        Ok(checkup)
    }
}

async fn ask_service(globals: &Globals) -> Result<Checkup> {
    let files = files::bundle(&globals.folder)?.files().clone();
    let client = Client::new(globals)?;
    projects::ensure(&client).await?;
    client.post(&["checkup"], &ProjectFiles { files }).await
}

/// Faults in the project are what was asked for. Only the want of a project is an error.
async fn compile(
    globals: &Globals,
    warehouse: Option<&Postgres>,
) -> Result<Result<Arc<Code>, Diagnostics>> {
    // Given logins are PostgreSQL's, wherever the project's own config points.
    let destination = warehouse.map(|_| Destination::default());
    let (bundle, draft) = match offline::load_for(&globals.folder, destination) {
        Ok(loaded) => loaded,
        Err(error) => return error.downcast().map(Err),
    };
    let catalog = match warehouse {
        Some(warehouse) => warehouse.catalog(&draft.wants(governance::wants(&bundle))).await?,
        None => Catalog::default(),
    };
    Ok(offline::finish(&bundle, draft, catalog).map(Arc::new))
}

fn without_warehouse(compiled: Result<Arc<Code>, Diagnostics>) -> Checkup {
    Checkup {
        diagnostics: compiled
            .map_or_else(Diagnostics::into_vec, |code| code.project.warnings.clone()),
        unchecked: vec!["the warehouse's rights and settings, until the above is mended".into()],
        ..Checkup::default()
    }
}
