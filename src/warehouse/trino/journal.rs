//! The books of a warehouse that has no transactions. They are in the state database, in the tables
//! that a PostgreSQL warehouse has for them, beside a journal.
//!
//! A change is entered in the journal before Trino hears of it, and struck out once it is over.
//! Whoever is carrying one out holds a lease on its entry. Whoever finds an entry whose lease has
//! lapsed settles it: a swap is finished, and a publish is either found to have happened or not.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::publish::Commit;
use super::swap::Step;
use super::{Trino, publish, swap};
use crate::compiler::Name;
use crate::domain::id::{EnvironmentId, JobId};
use crate::domain::job::Fence;
use crate::warehouse::postgres::fence;
use crate::warehouse::postgres::session::Session;
use crate::warehouse::{Error, Result};

const LEASE: &str = "interval '10 seconds'";
const HEARTBEAT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(250);

/// What is stored of a change. A later version must be able to settle it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Publish(Commit),
    Swap(Vec<Step>),
}

/// What a change touches, or which entries matter to someone.
#[derive(Default, Serialize)]
pub struct Scope<'a> {
    pub tables: Vec<&'a Name>,
    /// Its swaps matter. Publishes into it matter only to a swap.
    pub environment: Option<EnvironmentId>,
    pub is_swap: bool,
    pub job: Option<JobId>,
    pub is_all: bool,
    pub only_swaps: bool,
}

const IN_SCOPE: &str =
    "($1->'tables' ?| tables OR ($1->>'is_all')::bool OR job = ($1->>'job')::uuid
    OR environment = ($1->>'environment')::uuid AND (is_swap OR ($1->>'is_swap')::bool))
    AND (is_swap OR NOT ($1->>'only_swaps')::bool)";

/// The hold of one worker on one entry.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Lease {
    id: Uuid,
    holder: Uuid,
}

const HELD: &str = "id = ($1->0->>'id')::uuid AND holder = ($1->0->>'holder')::uuid";

impl Trino {
    /// A transaction on the books that no later attempt at the job can overtake.
    pub(super) async fn begin_fenced(&self, fence: Fence) -> Result<Session> {
        let mut session = self.books.session().await?;
        session.begin("").await?;
        fence::check(&mut session, fence).await?;
        Ok(session)
    }

    /// The same, during which the journal has no entry in `scope`.
    pub(super) async fn begin_alone(&self, fence: Fence, scope: &Scope<'_>) -> Result<Session> {
        loop {
            self.settle(scope).await?;
            let mut session = self.begin_fenced(fence).await?;
            session.script("SELECT pg_advisory_xact_lock('journal'::regclass::oid::int8)").await?;
            if !has_entries(&mut session, scope).await? {
                return Ok(session);
            }
            session.roll_back().await?;
        }
    }

    /// Returns once the journal has no entry in `scope`.
    pub(super) async fn settle(&self, scope: &Scope<'_>) -> Result<()> {
        while has_entries(&mut self.books.session().await?, scope).await? {
            tokio::time::sleep(POLL).await;
            self.settle_lapsed(scope).await?;
        }
        Ok(())
    }

    /// Leaves alone what others are still carrying out.
    pub(super) async fn settle_lapsed(&self, scope: &Scope<'_>) -> Result<()> {
        let sql = format!(
            "UPDATE journal SET holder = gen_random_uuid(), held_until = now() + {LEASE}
             WHERE id = (SELECT id FROM journal WHERE held_until < now() AND {IN_SCOPE}
                         LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING json_build_array(json_build_object('id', id, 'holder', holder), entry, steps_done)"
        );
        loop {
            let lapsed = self.books.session().await?.fetch(&sql, &json!(scope)).await?.pop();
            let Some((lease, entry, done)): Option<(Lease, Entry, usize)> = lapsed else {
                return Ok(());
            };
            tracing::info!(entry = %lease.id, "settling a change that was left unfinished");
            let work = async {
                match &entry {
                    Entry::Publish(commit) => publish::settle(self, lease, commit).await.map(drop),
                    Entry::Swap(steps) => {
                        self.outwait(lease).await?;
                        swap::carry_out(self, lease, steps, done).await
                    }
                }
            };
            self.holding(lease, Box::pin(work)).await?;
        }
    }

    /// Does `work` for as long as the lease can be kept. What it leaves undone is anyone's at once.
    pub(super) async fn holding<T>(
        &self,
        lease: Lease,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let renew = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                if let Err(error) = self.renew(lease).await {
                    return error;
                }
            }
        };
        let outcome = tokio::select! {
            biased;
            outcome = work => outcome,
            error = renew => Err(error),
        };
        if outcome.is_err() {
            self.update(lease, "held_until = now()", 0).await.ok();
        }
        outcome
    }

    pub(super) async fn renew(&self, lease: Lease) -> Result<()> {
        self.update(lease, &format!("held_until = now() + {LEASE}"), 0).await
    }

    pub(super) async fn advance(&self, lease: Lease, steps_done: usize) -> Result<()> {
        self.update(lease, "steps_done = ($1->>1)::int", steps_done).await
    }

    async fn update(&self, lease: Lease, assignment: &str, number: usize) -> Result<()> {
        let sql = format!("UPDATE journal SET {assignment} WHERE {HELD}");
        held(self.books.session().await?.execute_with(&sql, &json!([lease, number])).await?)
    }

    /// Waits until no statement of the entry's earlier holders can still commit. One that is
    /// finishing has done so, and only waits for its client.
    pub(super) async fn outwait(&self, lease: Lease) -> Result<()> {
        let sql = format!(
            "SELECT count(*) FROM system.runtime.queries
             WHERE state NOT IN ('FINISHING', 'FINISHED', 'FAILED') AND starts_with(query, '{}')",
            lease.tagged("")
        );
        while self.publisher.fetch_one::<(u64,)>(&sql).await?.0 > 0 {
            tokio::time::sleep(HEARTBEAT).await;
        }
        Ok(())
    }
}

impl Lease {
    pub fn new() -> Self {
        Self { id: Uuid::new_v4(), holder: Uuid::new_v4() }
    }

    /// A statement that can be found among the coordinator's as this entry's.
    pub fn tagged(self, sql: &str) -> String {
        format!("/* assent {} */ {sql}", self.id)
    }

    pub async fn enter(
        self,
        session: &mut Session,
        job: JobId,
        scope: &Scope<'_>,
        entry: &Entry,
    ) -> Result<()> {
        let sql = format!(
            "INSERT INTO journal (id, holder, held_until, job, entry, tables, environment, is_swap)
             SELECT ($1->0->>'id')::uuid, ($1->0->>'holder')::uuid, clock_timestamp() + {LEASE},
                    ($1->>1)::uuid, $1->2, tables, environment, is_swap
             FROM jsonb_populate_record(NULL::journal, $1->3)"
        );
        session.execute_with(&sql, &json!([self, job, entry, scope])).await.map(drop)
    }

    pub async fn strike_out(self, session: &mut Session) -> Result<()> {
        held(
            session
                .execute_with(&format!("DELETE FROM journal WHERE {HELD}"), &json!([self]))
                .await?,
        )
    }
}

async fn has_entries(session: &mut Session, scope: &Scope<'_>) -> Result<bool> {
    let sql = format!("SELECT to_json(EXISTS (SELECT FROM journal WHERE {IN_SCOPE}))");
    session.fetch_one(&sql, &json!(scope)).await
}

fn held(entries: u64) -> Result<()> {
    match entries {
        0 => Err(Error::Unavailable("another worker has taken over a change to it".into())),
        _ => Ok(()),
    }
}
