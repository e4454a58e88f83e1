//! What one caller, or one project, may ask of the service. Rates and turns are each process's own.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use governor::clock::Clock as _;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::{Error, Result, Service};
use crate::domain::access::Actor;
use crate::domain::id::ProjectId;
use crate::domain::limit::Limit;
use crate::domain::project::Project;
use crate::store::Db;
use crate::turns::{Turn, Turns};

/// A caller may use this many seconds' worth of their rate at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();
const MAX_WAITING_BODIES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub reads_per_second: NonZeroU32,
    pub changes_per_second: NonZeroU32,
    pub open_plans: u32,
    /// How many projects are compiled at once, and how many large bodies are in memory.
    pub compilations: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Demand {
    Read,
    Change,
}

/// What is used of the limits.
pub struct Allowances {
    reads: Rate,
    changes: Rate,
    bodies: Turns<String>,
    /// A small body with a `base` stands for a whole project.
    pub bases: Turns<ProjectId>,
    pub compilations: Turns<ProjectId>,
}

impl Allowances {
    pub fn new(limits: &Limits) -> Self {
        Self {
            reads: Rate::new(limits.reads_per_second),
            changes: Rate::new(limits.changes_per_second),
            bodies: Turns::new(limits.compilations),
            bases: Turns::new(limits.compilations),
            compilations: Turns::new(limits.compilations),
        }
    }
}

struct Rate {
    per_second: NonZeroU32,
    by_subject: DefaultKeyedRateLimiter<String>,
    asked: AtomicU32,
}

impl Rate {
    fn new(per_second: NonZeroU32) -> Self {
        let quota =
            Quota::per_second(per_second).allow_burst(per_second.saturating_mul(BURST_SECONDS));
        Self { per_second, by_subject: RateLimiter::keyed(quota), asked: 0.into() }
    }

    /// The error is how long to wait.
    fn spend(&self, subject: &String) -> Result<(), Duration> {
        // Each run of a workflow is a new subject, so those who have gone must be forgotten.
        if self.asked.fetch_add(1, Ordering::Relaxed).is_multiple_of(10_000) {
            self.by_subject.retain_recent();
        }
        let spent = self.by_subject.check_key(subject);
        spent.map_err(|until| until.wait_time_from(self.by_subject.clock().now()))
    }
}

impl Service {
    /// An entrance calls this for each request, once it knows whose it is.
    pub fn admit(&self, actor: &Actor, demand: Demand) -> Result<()> {
        let Allowances { reads, changes, .. } = &self.allowances;
        let (rate, limit, what, setting) = match demand {
            Demand::Read => (reads, Limit::ReadRate, "reads", "READS"),
            Demand::Change => (changes, Limit::ChangeRate, "changes", "CHANGES"),
        };
        rate.spend(&actor.person.sub).map_err(|wait| {
            let message = format!(
                "a caller's {what} are limited to {} a second (ASSENT_{setting}_PER_SECOND)",
                rate.per_second
            );
            Error::TooMany { limit, message, wait }
        })
    }

    /// Waits until a large body may be read. The turn is kept until its request is answered.
    pub async fn room_for_body(&self, actor: &Actor) -> Result<Turn<String>> {
        let (bodies, subject) = (&self.allowances.bodies, &actor.person.sub);
        if bodies.waiting(subject) >= MAX_WAITING_BODIES {
            let message =
                format!("a caller may have {MAX_WAITING_BODIES} large bodies waiting to be read");
            let (limit, wait) = (Limit::LargeBodies, Duration::from_secs(5));
            return Err(Error::TooMany { limit, message, wait });
        }
        Ok(bodies.take(subject.clone()).await)
    }

    /// Asked once a plan is proposed, so that one which supersedes another always fits. A rollback
    /// is never asked.
    pub(super) async fn check_open_plans(&self, db: &mut Db, project: &Project) -> Result<()> {
        let most = self.settings.limits.open_plans;
        if db.count_open_plans(project.id).await? <= u64::from(most) {
            return Ok(());
        }
        let message = format!(
            "a project's open plans are limited to {most} (ASSENT_OPEN_PLANS); withdraw one, or \
             give plans a `key`, so that each takes the place of the last"
        );
        Err(Error::TooMany { limit: Limit::OpenPlans, message, wait: Duration::from_secs(60) })
    }
}
