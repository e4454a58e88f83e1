//! `assent shadow` and `adopt`.

use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use clap::{Args, ValueEnum};

use super::client::Client;
use super::exit::Exit;
use super::plans::{Layout, Proposal};
use super::{Globals, files, follow, print, projects};
use crate::domain::environment::PRODUCTION;
use crate::domain::plan::{NewPlan, PlanReport};
use crate::domain::takeover::sqlmesh::{Export, STATE_SCHEMA};
use crate::domain::takeover::{Fate, Mode, Predecessor, Takeover};
use crate::domain::words;

#[derive(Args)]
pub struct Submit {
    /// The tool that builds production today [default: dbt, if there is a dbt_project.yml]
    #[arg(long, value_name = "TOOL")]
    from: Option<Tool>,
    /// What `sqlmesh state export` wrote, if the state is not in the warehouse
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// The warehouse's schema that holds SQLMesh's state
    #[arg(long, default_value = STATE_SCHEMA, conflicts_with = "state", value_name = "SCHEMA")]
    state_schema: String,
    #[command(flatten)]
    proposal: Proposal,
    #[command(flatten)]
    layout: Layout,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tool {
    Sqlmesh,
    Dbt,
    /// What `assent reconcile` has let go of
    Assent,
}

impl Submit {
    pub async fn run(self, globals: &Globals, mode: Mode) -> Result<Exit> {
        let is_dbt = self.state.is_none() && globals.folder.join("dbt_project.yml").is_file();
        let tool = self.from.unwrap_or(if is_dbt { Tool::Dbt } else { Tool::Sqlmesh });
        let from = match (tool, &self.state) {
            (Tool::Dbt, None) => Predecessor::Dbt,
            (Tool::Assent, None) => Predecessor::Assent,
            (Tool::Dbt | Tool::Assent, Some(_)) => {
                return Err(anyhow!("--state goes only with SQLMesh"));
            }
            (Tool::Sqlmesh, None) => Predecessor::Sqlmesh { schema: self.state_schema },
            (Tool::Sqlmesh, Some(path)) => read_export(path).with_context(|| {
                format!("cannot use {} as SQLMesh's exported state", path.display())
            })?,
        };
        let mut new = NewPlan {
            environment: if mode == Mode::Adopt { PRODUCTION } else { "shadow" }.into(),
            files: files::bundle(&globals.folder)?.files().clone(),
            ..self.proposal.into()
        };
        new.options.takeover = Some(Takeover { mode, from });
        // So that the tables of earlier tries can go.
        new.key.get_or_insert_with(|| words::label(&mode));

        let client = Client::new(globals)?;
        projects::ensure(&client).await?;
        let report = follow::plan(&client, client.propose("plans", new).await?).await?;
        self.layout.print(globals, &report);
        Ok(report.plan.status.into())
    }
}

/// One transaction, so that no reader sees half of it.
pub fn way_back(report: &PlanReport) -> Result<Exit> {
    let models = report.packet.takeover.iter().flat_map(|takeover| &takeover.models);
    let mut statements = VecDeque::new();
    for fate in models.filter_map(|it| it.fate.as_ref()) {
        match fate {
            Fate::Redefined { restoration } => statements.push_back(restoration),
            // First, since a view's old query may name it.
            Fate::SetAside { restoration, .. } => statements.push_front(restoration),
        }
    }
    ensure!(!statements.is_empty(), "plan {} is no adoption", report.plan.short_id());
    print::sql(&format!("BEGIN;\n{}\nCOMMIT;\n", words::list(statements, "\n")));
    Ok(Exit::Passed)
}

fn read_export(path: &Path) -> Result<Predecessor> {
    let export: Export = serde_json::from_reader(BufReader::new(File::open(path)?))?;
    let built = export.built().map_err(|cause| anyhow!(cause))?.into_iter();
    let built = built.map(|(model, intervals)| (model, intervals.iter().collect()));
    Ok(Predecessor::SqlmeshExport { built: built.collect() })
}
