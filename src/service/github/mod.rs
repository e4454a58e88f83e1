//! The GitHub bot. An event only says that a pull request is worth a look: the bot then reads how
//! things stand, and brings the plan and the pull request in line. So an event that is lost,
//! repeated or late changes nothing.

mod deploy;
mod report;
mod reviews;
mod setup;

use std::time::Duration;

use serde_json::Value;

use super::gate::report;
use super::{Caller, Error, PlanFilter, Result, Service, find_project};
use crate::compiler::BotSettings;
use crate::domain::access::{Actor, Grant, Person, Role};
use crate::domain::page::Window;
use crate::domain::plan::{Plan, PlanReport};
use crate::domain::project::Project;
use crate::domain::pull::{Account, Comment, Pull, PullReview, Situation, Turn};
use crate::integrations::github::{self, App, Repository};
use crate::store::Topic;

const LEASE: Duration = Duration::from_mins(5);
/// How long until the next look, where no event asks for one.
const IDLE: Duration = Duration::from_mins(15);
/// The same where GitHub sends no event for what is awaited, or has failed.
const SOON: Duration = Duration::from_secs(30);

/// One look at a pull request.
struct Look<'a> {
    service: &'a Service,
    app: &'a App,
    repository: Repository<'a>,
    project: &'a Project,
    turn: &'a mut Turn,
    settings: BotSettings,
    pull: Pull,
    reviews: Vec<PullReview>,
    comments: Vec<Comment>,
    /// The plan of the head commit.
    report: Option<PlanReport>,
    /// That plan's release was rolled back.
    is_undone: bool,
    /// What the bot has to say, beside the plan.
    remarks: Vec<String>,
    again: Duration,
}

impl Service {
    fn github(&self) -> Result<&App> {
        let missing = "the service is no GitHub App until its operator sets ASSENT_GITHUB_APP_ID";
        self.outside.github.as_ref().ok_or_else(|| Error::Conflict(missing.into()))
    }

    /// A webhook's delivery. Nothing in it is believed, but for which pull requests it is about.
    pub async fn hear_github(&self, body: &[u8], signature: &str) -> Result<()> {
        if !self.github().is_ok_and(|app| app.has_signed(body, signature)) {
            return Err(Error::Unauthenticated("`X-Hub-Signature-256` is not this body's".into()));
        }
        let event: Value = serde_json::from_slice(body)
            .map_err(|_| Error::invalid("", "set the webhook's content type to JSON"))?;
        let checked = event["check_suite"]["pull_requests"].as_array().into_iter().flatten();
        let pulls = [&event["pull_request"], &event["issue"]].into_iter().chain(checked);
        let numbers: Vec<_> =
            pulls.filter_map(|it| it["number"].as_i64()?.try_into().ok()).collect();
        if let Some(repository) = event["repository"]["id"].as_i64() {
            self.store.read().await?.wake_pulls(repository, &numbers).await?;
        }
        Ok(())
    }

    /// Waits for a pull request that is due for a look, and takes a lease on it.
    pub async fn next_pull(&self) -> Result<Turn> {
        if self.outside.github.is_none() {
            return std::future::pending().await;
        }
        let mut news = self.news.subscribe(Topic::Pulls);
        loop {
            let mut db = self.store.read().await?;
            let next = db.next_pull().await?;
            if let Some(turn) = db.claim_pull(LEASE).await? {
                return Ok(turn);
            }
            drop(db);
            news.next_or(next).await;
        }
    }

    /// What was done before a failure is remembered all the same.
    pub async fn tend(&self, mut turn: Turn) -> Result<()> {
        let project = find_project(&mut self.store.read().await?, &turn.project).await?;
        let look = Box::pin(tokio::time::timeout(LEASE / 2, self.look(&project, &mut turn)));
        let next = match self.stopping.run_until_cancelled(look).await {
            Some(Ok(Ok(again))) => (again, Duration::ZERO),
            Some(Ok(Err(Error::Limited(wait)))) => (Some(wait), wait),
            Some(Ok(Err(error))) => {
                tracing::warn!(%error, key = turn.key, "cannot tend the pull request");
                (Some(SOON), Duration::ZERO)
            }
            Some(Err(_)) | None => (Some(Duration::ZERO), Duration::ZERO),
        };
        Ok(self
            .store
            .read()
            .await?
            .settle_pull(project.id, turn.number, &turn.memory, next)
            .await?)
    }

    /// Gives the time until the next look, if there is to be one.
    async fn look(&self, project: &Project, turn: &mut Turn) -> Result<Option<Duration>> {
        let (app, link, number) = (self.github()?, turn.link.clone(), turn.number);
        let repository = app.repository(&link);
        // The pull request last, so that no approval is acted on under what it was before that approval.
        let read = async {
            let (reviews, comments) =
                (repository.reviews(number).await?, repository.comments(number).await?);
            Ok((reviews, comments, repository.pull(number).await?))
        };
        let (reviews, comments, pull) = match read.await {
            Ok(read) if read.2.base.repo.id == link.repository_id => read,
            Ok(_) | Err(github::Error::Refused(404, _)) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        turn.memory.move_to(&pull.head.sha);
        let mut look = Look {
            reviews,
            comments,
            service: self,
            settings: BotSettings::default(),
            report: None,
            is_undone: false,
            remarks: vec![],
            again: IDLE,
            app,
            repository,
            project,
            turn,
            pull,
        };
        look.read_plan().await?;
        look.read_settings().await?;
        look.check_own_comment();
        if look.pull.is_open() {
            look.take_reviews().await?;
            look.deploy().await?;
        } else {
            look.clean_up().await?;
        }
        look.show().await?;
        Ok(look.pull.is_open().then_some(look.again))
    }
}

impl Look<'_> {
    /// The newest with this key. For the gate, only the linked environment's will do.
    async fn newest_plan(&self, key: &str, environment: Option<&String>) -> Result<Option<Plan>> {
        let filter =
            PlanFilter { environment: environment.cloned(), status: None, key: Some(key.into()) };
        let mut db = self.service.store.read().await?;
        Ok(db.plans(self.project.id, &filter, Window::first(1)).await?.items.pop())
    }

    async fn read_plan(&mut self) -> Result<()> {
        let plan = self.newest_plan(&self.turn.key, Some(&self.turn.link.environment)).await?;
        self.report = match plan.filter(|it| it.source.commit.as_ref() == Some(&self.pull.head.sha))
        {
            Some(plan) => {
                Some(report(&mut self.service.store.read().await?, self.project, plan).await?)
            }
            None => None,
        };
        self.is_undone = match self.report.as_ref().and_then(|it| it.plan.release) {
            Some(number) => {
                self.service.store.read().await?.is_undone(self.project.id, number).await?
            }
            None => false,
        };
        Ok(())
    }

    fn situation<'s>(&'s self, decisions: &'s [(&'s Account, &'s PullReview)]) -> Situation<'s> {
        let Self { turn, settings, pull, report, is_undone, .. } = self;
        let (link, report) = (&turn.link, report.as_ref());
        Situation { link, settings, pull, decisions, report, is_undone: *is_undone }
    }

    /// From the code that the plan is compared with, so that a pull request cannot choose how it is deployed.
    async fn read_settings(&mut self) -> Result<()> {
        let Some(PlanReport { plan, .. }) = &self.report else { return Ok(()) };
        let code = match plan.base_release {
            Some(_) => self.service.released_code(self.project.id, plan.base_release).await?,
            None => self.service.code_of(self.project.id, plan).await?,
        };
        self.settings = code.project.bot.clone();
        Ok(())
    }

    /// The bot acts through the same use cases as anyone, and never has a reviewer's role.
    fn bot(&self) -> Caller {
        let grant = |role| Grant { project: Some(self.project.name.clone()), role };
        let person = Person { sub: "github-bot".into(), ..Person::default() };
        let grants = [Role::Releaser, Role::Admin].map(grant).into();
        Caller { actor: Actor { person, grants }, idempotency_key: None }
    }
}

/// Sets a refusal apart, as something to tell, from an error that ends the look.
fn refusal<T>(outcome: Result<T>) -> Result<Option<String>> {
    match outcome {
        Ok(_) => Ok(None),
        Err(error) if error.is_refusal() => Ok(Some(error.for_log())),
        Err(error) => Err(error),
    }
}
