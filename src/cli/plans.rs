//! `assent plan`, `show`, `plans`, `promote`, `break-glass`, `rebase` and `withdraw`.

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::{Value, json};

use super::client::Client;
use super::exit::Exit;
use super::options::PlanOptions;
use super::{Globals, files, follow, print, projects, takeover};
use crate::domain::DateTime;
use crate::domain::document::{Detail, Document};
use crate::domain::environment::{Environment, PRODUCTION};
use crate::domain::finding::Grade;
use crate::domain::forecast::Forecast;
use crate::domain::page::Page;
use crate::domain::plan::{Expectation, Intent, NewPlan, Plan, PlanReport, Source, Status};

#[derive(Args)]
pub struct Submit {
    /// The environment. An unknown one is created from prod; its plans go live without review
    #[arg(default_value = PRODUCTION)]
    environment: String,
    #[command(flatten)]
    proposal: Proposal,
    /// With --restate, take the folder's files too, as to raise a product's version
    #[arg(long, requires = "restate")]
    with_edits: bool,
    /// Build nothing: say what would be rebuilt, about how many rows, and who would be asked
    #[arg(long, conflicts_with_all = ["no_promote", "auto_promote", "full"])]
    impact_only: bool,
    /// In an unprotected environment, stop at the packet
    #[arg(long)]
    no_promote: bool,
    /// Promote it as soon as its gate opens
    #[arg(long, conflicts_with = "no_promote")]
    auto_promote: bool,
    #[command(flatten)]
    layout: Layout,
}

/// What a plan says besides its files.
#[derive(Args)]
pub struct Proposal {
    /// The business effect that you expect
    #[arg(short = 'm', long)]
    summary: Option<String>,
    /// Declare that a model's rows will change, as MODEL[:COLUMN,…][:MAX_SHARE]
    #[arg(long, value_parser = expectation)]
    expect: Vec<Expectation>,
    #[command(flatten)]
    options: PlanOptions,
    /// Names one line of work, such as a pull request, and supersedes its older plans
    #[arg(long)]
    key: Option<String>,
    /// The repository that the files come from
    #[arg(long)]
    repository: Option<String>,
    /// The commit that the files come from
    #[arg(long)]
    commit: Option<String>,
    /// A link to the change
    #[arg(long)]
    link: Option<String>,
    /// Someone who wrote the change, and so cannot approve it
    #[arg(long, value_name = "SUB_OR_EMAIL")]
    author: Vec<String>,
    /// Stands in for the clock, as in 2024-01-02T00:30:00Z
    #[arg(long, value_name = "TIME")]
    execution_time: Option<DateTime>,
}

impl From<Proposal> for NewPlan {
    fn from(flags: Proposal) -> Self {
        let Proposal { summary, expect, key, repository, commit, execution_time, .. } = flags;
        Self {
            options: flags.options.into(),
            intent: Intent { summary, expect },
            key,
            source: Source { repository, commit, url: flags.link, authors: flags.author },
            execution_time,
            ..Self::default()
        }
    }
}

impl Submit {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        // A restatement takes the released code, whatever is in the folder.
        let is_restatement = !self.proposal.options.restate.is_empty() && !self.with_edits;
        let files = if is_restatement {
            Default::default()
        } else {
            files::bundle(&globals.folder)?.files().clone()
        };
        let client = Client::new(globals)?;
        projects::ensure(&client).await?;
        let new = NewPlan {
            environment: self.environment,
            files,
            auto_promote: self.auto_promote,
            ..self.proposal.into()
        };
        if self.impact_only {
            let forecast: Forecast = client.propose("impact", new).await?;
            let page = Document::of_forecast(&forecast);
            match self.layout.markdown {
                true => print::markdown(&page),
                false => globals.print(&forecast, |_| print::Text::from(&page)),
            }
            let is_blocked = forecast.findings.iter().any(|it| it.grade == Grade::Blocked);
            return Ok(if is_blocked { Exit::Blocked } else { Exit::Passed });
        }
        let mut report = follow::plan(&client, client.propose("plans", new).await?).await?;
        let mut exit = match self.auto_promote {
            true => Exit::of_promotion(&report.plan),
            false => report.plan.status.into(),
        };
        if report.plan.status == Status::Approved && !self.no_promote && !self.auto_promote {
            let environment: Environment =
                client.get(&["environments", &report.plan.environment], &[]).await?;
            if !environment.protected {
                report = act(&client, &report.plan.id.to_string(), "promote", json!({})).await?;
                exit = Exit::of_promotion(&report.plan);
            }
        }
        self.layout.print(globals, &report);
        Ok(exit)
    }
}

pub fn expectation(text: &str) -> Result<Expectation> {
    let mut parts = text.split(':');
    let mut expectation =
        Expectation { model: Some(parts.next().unwrap_or(text).parse()?), ..Default::default() };
    for part in parts.filter(|part| !part.is_empty()) {
        match part.parse() {
            Ok(share) if part.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
                expectation.max_changed = Some(share)
            }
            _ => expectation.columns.extend(part.split(',').map(|column| column.trim().to_owned())),
        }
    }
    Ok(expectation)
}

#[derive(Args)]
pub struct Show {
    /// The plan's id, or its first characters [default: the newest plan]
    plan: Option<String>,
    /// For an adoption, print only the SQL that gives the other tool its names back
    #[arg(long, conflicts_with_all = ["json", "markdown"])]
    way_back: bool,
    #[command(flatten)]
    layout: Layout,
}

/// How a packet is printed.
#[derive(Args)]
pub struct Layout {
    /// Also print the files and sample rows of new models
    #[arg(long)]
    full: bool,
    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

impl Layout {
    pub fn print(&self, globals: &Globals, report: &PlanReport) {
        let detail = if self.full { Detail::Everything } else { Detail::Changes };
        match self.markdown {
            true => print::markdown(&Document::of_plan(report, detail)),
            false => globals.print(report, |report| print::packet(report, detail)),
        }
    }
}

impl Show {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let id = resolve(&client, self.plan.as_deref().unwrap_or_default()).await?;
        let report = follow::plan(&client, client.get(&["plans", &id], &[]).await?).await?;
        if self.way_back {
            return takeover::way_back(&report);
        }
        self.layout.print(globals, &report);
        Ok(report.plan.status.into())
    }
}

#[derive(Args)]
pub struct List {
    /// Only plans in this status, such as in_review
    #[arg(long)]
    status: Option<String>,
    /// How many, newest first
    #[arg(long, default_value_t = 20)]
    limit: u32,
}

impl List {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let limit = self.limit.to_string();
        let query: Vec<_> = self
            .status
            .iter()
            .map(|status| ("status", &**status))
            .chain([("limit", &*limit)])
            .collect();
        let page: Page<Plan> = Client::new(globals)?.get(&["plans"], &query).await?;
        globals.print(&page, |page| print::plans(&page.items));
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
pub struct Promote {
    /// The plan's id, or its first characters
    #[arg(value_parser = id_prefix)]
    plan: String,
    /// If the gate is not open yet, promote it as soon as it is
    #[arg(long)]
    when_open: bool,
}

impl Promote {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let body = json!({"when_open": self.when_open});
        let report = act(&Client::new(globals)?, &self.plan, "promote", body).await?;
        globals.print(&report, print::outcome);
        Ok(Exit::of_promotion(&report.plan))
    }
}

#[derive(Args)]
pub struct BreakGlass {
    /// The plan's id, or its first characters
    #[arg(value_parser = id_prefix)]
    plan: String,
    /// Why it cannot wait
    #[arg(short = 'm', long)]
    reason: String,
}

impl BreakGlass {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let body = json!({"reason": self.reason});
        let report = act(&Client::new(globals)?, &self.plan, "break-glass", body).await?;
        globals.print(&report, print::outcome);
        Ok(Exit::of_promotion(&report.plan))
    }
}

#[derive(Args)]
pub struct Rebase {
    /// The plan's id, or its first characters
    #[arg(value_parser = id_prefix)]
    plan: String,
    #[command(flatten)]
    layout: Layout,
}

impl Rebase {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let report = act(&Client::new(globals)?, &self.plan, "rebase", json!({})).await?;
        self.layout.print(globals, &report);
        Ok(report.plan.status.into())
    }
}

#[derive(Args)]
pub struct Withdraw {
    /// The plan's id, or its first characters
    #[arg(value_parser = id_prefix)]
    plan: String,
    /// Why
    #[arg(short = 'm', long)]
    reason: Option<String>,
}

impl Withdraw {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let body = json!({"reason": self.reason});
        let report = act(&Client::new(globals)?, &self.plan, "withdraw", body).await?;
        globals.print(&report, print::outcome);
        Ok(Exit::Passed)
    }
}

/// Does something to a plan, and follows the work that this starts.
async fn act(client: &Client, plan: &str, action: &str, body: Value) -> Result<PlanReport> {
    let id = resolve(client, plan).await?;
    follow::plan(client, client.post(&["plans", &id, action], &body).await?).await
}

/// Acting on a plan takes enough of its id that an empty variable or a slip cannot pick another.
pub fn id_prefix(text: &str) -> Result<String> {
    if text.len() < 6 {
        Err(anyhow!("give at least six characters of the id"))
    } else {
        Ok(text.into())
    }
}

/// The id of the newest plan that starts with `prefix`.
pub async fn resolve(client: &Client, prefix: &str) -> Result<String> {
    if prefix.parse::<uuid::Uuid>().is_ok() {
        return Ok(prefix.into());
    }
    let found = client.find("plans", |plan: &Plan| plan.id.to_string().starts_with(prefix)).await?;
    let missing = || anyhow!("`{}` has no plan {prefix}", client.project);
    found.map(|plan| plan.id.to_string()).ok_or_else(missing)
}
