//! `assent ci`: submits the checked-out change, waits, writes reports, and exits by the gate.

mod context;
mod git;
mod junit;

use std::fs::{self, File};
use std::io::Write as _;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::Args;

use self::context::Context;
use super::client::Client;
use super::exit::Exit;
use super::plans::{Proposal, expectation};
use super::{Globals, files, follow, print};
use crate::compiler::{BotSettings, Draft};
use crate::domain::document::{Detail, Document, Tone};
use crate::domain::environment::{Environment, PRODUCTION};
use crate::domain::options::Options;
use crate::domain::plan::{NewPlan, PlanReport, Status};
use crate::domain::pull::preview_key;
use crate::domain::unit_test::{NewTests, TestReport, TestResult};

/// GitHub drops a job summary of more than 1 MiB.
const MAX_SUMMARY_BYTES: usize = 1_000_000;

#[derive(Args)]
pub struct Ci {
    /// The protected environment that the change is for
    #[arg(default_value = PRODUCTION)]
    environment: String,
    #[command(flatten)]
    proposal: Proposal,
    /// Write the packet to this file as Markdown. On GitHub it is also the job's summary
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the unit tests and audits to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Do not build a pull request in an environment of its own
    #[arg(long)]
    no_preview: bool,
    /// Promote it as soon as its gate opens
    #[arg(long)]
    auto_promote: bool,
    /// Exit 0 where it only waits for review or for a freeze to end, as when the bot's check guards the merge
    #[arg(long)]
    allow_waiting: bool,
}

impl Ci {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let new = NewPlan {
            environment: self.environment,
            auto_promote: self.auto_promote,
            ..self.proposal.into()
        };
        let ended = examine(globals, new, !self.no_preview).await;
        let (mut page, mut url) = (Document::default(), None);
        match &ended {
            Ok((_, report, link)) => {
                (page, url) = (Document::of_plan(report, Detail::Changes), Some(link))
            }
            Err(error) => page.line(Tone::Bad, format!("There is no plan: {error:#}")),
        }
        let link = String::from_iter(url.iter().map(|url| format!("[Open the plan]({url})\n\n")));
        if let Some(path) = &self.markdown {
            let written = fs::write(path, format!("{link}{}", page.markdown()));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
            let text = page.markdown_within(MAX_SUMMARY_BYTES, "The plan's page has the rest.");
            let file = File::options().append(true).create(true).open(path);
            file.and_then(|mut file| write!(file, "{link}{text}")).context("the job's summary")?;
        }
        if let Some(path) = &self.junit {
            let xml = junit::xml(ended.as_ref().map(|(tests, report, _)| (&tests[..], report)))?;
            fs::write(path, xml).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let (_, report, _) = ended?;
        globals.print(&report, |report| print::packet(report, Detail::Changes));
        let is_frozen = report.plan.status == Status::Approved && !report.missing.is_empty();
        let exit = match self.auto_promote {
            true => Exit::of_promotion(&report.plan),
            false if is_frozen => Exit::Blocked,
            false => report.plan.status.into(),
        };
        let is_waiting = is_frozen || exit == Exit::WaitingForReview;
        Ok(if self.allow_waiting && is_waiting { Exit::Passed } else { exit })
    }
}

/// Gives every unit test's result, the plan once its work is over, and the address of its page.
async fn examine(
    globals: &Globals,
    mut new: NewPlan,
    wants_preview: bool,
) -> Result<(Vec<TestResult>, PlanReport, String)> {
    let bundle = files::bundle(&globals.folder)?;
    let settings = Draft::load(&bundle).bot().clone();
    let context = Context::read(&|name| std::env::var(name).ok().filter(|it| !it.is_empty()))?;
    new.files = bundle.files().clone();
    complete(&mut new, &context, &settings, globals)?;

    let client = Client::new(globals)?;
    let mut tests = NewTests { files: new.files.clone(), base: None, select: vec![], name: None };
    tests.base = client.spare(&new.environment, &mut tests.files).await;
    let TestReport { tests } = client.post(&["tests"], &tests).await?;
    if let Some(name) = context.preview_name(&settings).filter(|_| wants_preview) {
        // The plan that follows says what is wrong with the change, so this stops nothing.
        if let Err(error) = preview(&client, name, &new, &settings).await {
            print::note(&format!("The pull request's own environment was not built: {error:#}"));
        }
    }
    let report = follow::plan(&client, client.propose("plans", new).await?).await?;
    let url = client.links().plan(&client.project, report.plan.id);
    // Even where the token is a steward's, those who read a job's output are not.
    Ok((tests, report.redacted(), url))
}

/// Fills in what the flags left out. Authors only ever add up, since each is barred from approving.
fn complete(
    new: &mut NewPlan,
    context: &Context,
    settings: &BotSettings,
    globals: &Globals,
) -> Result<()> {
    let (source, history) = (&mut new.source, git::History::of(&globals.folder));
    source.commit = source.commit.take().or(context.commit.clone()).or_else(|| history.head());
    source.repository = source.repository.take().or(context.repository.clone());
    source.url = source.url.take().or(context.url.clone());
    source.authors.extend(context.authors.iter().cloned());
    source.authors.extend(history.authors(context.base.as_deref(), source.commit.as_deref()));
    source.authors.sort();
    source.authors.dedup();
    new.key = new.key.take().or(context.key.clone());
    new.intent.summary =
        new.intent.summary.take().or(context.title.clone()).or_else(|| history.subject());
    for line in context.description.iter().flat_map(|text| text.lines()) {
        if let Some(text) = line.trim().strip_prefix("/expect ") {
            let expected = expectation(text.trim());
            new.intent
                .expect
                .push(expected.with_context(|| format!("the description's line `{line}`"))?);
        }
    }
    let suffix = &settings.forward_only_branch_suffix;
    new.options.forward_only |= context.branch.as_ref().is_some_and(|name| name.ends_with(suffix));
    Ok(())
}

/// It goes first, so that the plan for production can adopt its tables.
async fn preview(
    client: &Client,
    name: String,
    new: &NewPlan,
    settings: &BotSettings,
) -> Result<()> {
    let existing = client.get::<Environment>(&["environments", &name], &[]).await;
    anyhow::ensure!(!existing.is_ok_and(|it| it.protected), "`{name}` is protected");
    let start = settings.default_pr_start.clone();
    let min_intervals = settings.pr_min_intervals.filter(|_| start.is_some());
    let new = NewPlan {
        environment: name,
        key: new.key.as_deref().map(preview_key),
        options: Options { start, min_intervals, ..new.options.clone() },
        auto_promote: true,
        ..new.clone()
    };
    let PlanReport { plan, .. } = follow::plan(client, client.propose("plans", new).await?).await?;
    anyhow::ensure!(plan.status == Status::Released, "its plan is {}", plan.status);
    print::note(&format!("The change is live in `{}`.", plan.environment));
    Ok(())
}
