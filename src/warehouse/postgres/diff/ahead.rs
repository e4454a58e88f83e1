//! A head start for large tables. PostgreSQL runs a full join on one core, so a second connection
//! joins the rows as if their keys were plain, while the first finds out whether they are.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::keys::census;
use super::profile::profile;
use super::summary::summary;
use super::{ON_ONE_SNAPSHOT, Sides};
use crate::compiler::name::quote_literal;
use crate::domain::diff::DiffRules;
use crate::warehouse::diff::{Census, Profile, Summary};
use crate::warehouse::postgres::session::{Pool, Session};
use crate::warehouse::{Error, Result};

/// A diff whose census ends sooner is not worth another connection.
const DELAY: Duration = Duration::from_millis(100);

pub struct Head {
    pub census: Census,
    pub summary: Option<Summary>,
    /// With the numbers of every measure.
    pub after: Option<Profile>,
}

pub async fn start(
    login: &Pool,
    session: &mut Session,
    sides: &Sides<'_>,
    rules: &DiffRules,
) -> Result<Head> {
    let sql = "SELECT to_json(pg_catalog.pg_export_snapshot())";
    let snapshot: String = session.fetch_one(sql, &json!(null)).await?;
    let (is_joining, needless) = (AtomicBool::new(false), CancellationToken::new());
    let second = async {
        tokio::time::sleep(DELAY).await;
        let mut second = login.spare_session().await?;
        is_joining.store(true, Ordering::Relaxed);
        Some(join(&mut second, &snapshot, sides, rules).await)
    };
    let first = async {
        let census = census(session, sides).await?;
        if !census.is_plain() || !is_joining.load(Ordering::Relaxed) {
            // That closes its connection, which stops a join that repeated keys would multiply.
            needless.cancel();
            return Result::<_>::Ok((census, None));
        }
        // This is over before the join is, so more workers would only take cores from that.
        session.script("SET LOCAL max_parallel_workers_per_gather = 0").await?;
        let measures = Vec::from_iter(sides.fields.iter().filter(|field| field.is_measure()));
        let after = profile(session, sides, "a", &measures, &[]).await?;
        session.script("SET LOCAL max_parallel_workers_per_gather TO DEFAULT").await?;
        Ok((census, Some(after)))
    };
    // What goes wrong in a join that was needless is of no account.
    let second = async { Result::Ok(needless.run_until_cancelled(second).await.flatten()) };
    let ((census, after), summary) = tokio::try_join!(first, second)?;
    let summary = match summary.filter(|_| after.is_some()) {
        Some(Err(Error::Unavailable(_))) => None,
        joined => joined.transpose()?,
    };
    Ok(Head { census, summary, after })
}

async fn join(
    session: &mut Session,
    snapshot: &str,
    sides: &Sides<'_>,
    rules: &DiffRules,
) -> Result<Summary> {
    // Many batches that each fit the processor's cache are quicker than a few large ones. A lock that
    // it has to wait for may be one that waits for the first connection, which then does the join.
    let settings = "SET LOCAL work_mem = '4MB'; SET LOCAL lock_timeout = '1s'";
    let snapshot = format!("SET TRANSACTION SNAPSHOT {}", quote_literal(snapshot));
    session.begin(&format!("{ON_ONE_SNAPSHOT}; {snapshot}; {settings}")).await?;
    let summary = summary(session, sides, &Census::default(), rules).await?;
    session.roll_back().await.map(|()| summary)
}
