//! `assent diff` and `audit`.

use anyhow::Result;
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, follow, print};
use crate::compiler::Name;
use crate::domain::environment::PRODUCTION;
use crate::domain::inquiry::{AuditReport, DiffReport, NewAudit, NewDiff};
use crate::domain::run::RunStatus;

#[derive(Args)]
pub struct Diff {
    /// The rows before: a model, an environment's view of one, or a source table
    #[arg(required_unless_present = "environments")]
    source: Option<Name>,
    /// The rows after [default: with --environments, the same model]
    #[arg(required_unless_present = "environments")]
    target: Option<Name>,
    /// Compare what these serve. Without a table: every model whose snapshot differs
    #[arg(short, long, num_args = 2, action = clap::ArgAction::Set, value_names = ["BEFORE", "AFTER"])]
    environments: Vec<String>,
    /// Only these models. `+shop.orders` takes its parents too
    #[arg(short, long, value_name = "SELECTOR", conflicts_with = "source")]
    select: Vec<String>,
    /// Match rows on these [default: the model's grain or unique key]
    #[arg(short, long, value_name = "COLUMNS", value_delimiter = ',')]
    key: Vec<String>,
    /// Only the rows, of both sides, that meet this condition
    #[arg(long = "where", value_name = "SQL")]
    filter: Option<String>,
    /// Compare only these, beside the key
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    columns: Vec<String>,
    /// Leave these out
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Numbers that differ by no more than this are equal, as in total=0.005
    #[arg(long, value_name = "COLUMN=AMOUNT", value_delimiter = ',', value_parser = tolerance)]
    tolerance: Vec<(String, f64)>,
}

impl Diff {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let mut environments = self.environments.into_iter();
        let new = NewDiff {
            target: self.target.or(self.source.clone()),
            source: self.source,
            source_environment: environments.next(),
            target_environment: environments.next(),
            select: self.select,
            key: self.key,
            filter: self.filter,
            columns: self.columns.into_iter().collect(),
            ignore: self.ignore.into_iter().collect(),
            tolerance: self.tolerance.into_iter().collect(),
        };
        let report: DiffReport = client.post(&["diffs"], &new).await?;
        let report = follow::inquiry(&client, "diffs", report, |it| &it.summary.inquiry).await?;
        globals.print(&report, print::diff);
        let succeeded = report.summary.inquiry.status == RunStatus::Succeeded;
        Ok(if succeeded { Exit::Passed } else { Exit::Failed })
    }
}

fn tolerance(written: &str) -> Result<(String, f64), &'static str> {
    let parsed = written.rsplit_once('=').and_then(|(column, amount)| {
        Some((column.to_owned(), amount.parse().ok().filter(|it: &f64| it.is_finite())?))
    });
    parsed.ok_or("write a column and an amount, as in total=0.005")
}

#[derive(Args)]
pub struct Audit {
    #[arg(default_value = PRODUCTION)]
    environment: String,
    /// Only these models. `+shop.orders` takes its parents too
    #[arg(short, long, value_name = "SELECTOR")]
    select: Vec<String>,
}

impl Audit {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let (client, new) = (Client::new(globals)?, NewAudit { select: self.select });
        let report: AuditReport =
            client.post(&["environments", &self.environment, "audits"], &new).await?;
        let report = follow::inquiry(&client, "audits", report, |it| &it.inquiry).await?;
        globals.print(&report, print::audit);
        Ok(if report.passed == Some(true) { Exit::Passed } else { Exit::Failed })
    }
}
