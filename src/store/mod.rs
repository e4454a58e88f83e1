//! The state database. All of its SQL is here, one file to a kind of record.
//!
//! Reads shape a row as JSON and let serde make the domain's type of it, so the domain needs to
//! know nothing of sqlx.
//!
//! Taking a connection is boxed: that future is huge, and the compiler would walk it for every route.

mod bundles;
mod deliveries;
mod ejections;
mod encode;
mod endpoints;
mod environments;
mod events;
mod github;
mod idempotency;
mod identity;
mod inquiries;
mod janitor;
mod jobs;
mod log;
mod news;
mod plans;
mod products;
mod projects;
mod record;
mod releases;
mod replaced;
mod reviews;
mod runs;
mod scheduler;
mod snapshots;
mod status;
mod subscriptions;
mod tallies;
mod warehouses;

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgConnection, PgPoolOptions};
use sqlx::query::{QueryAs, QueryScalar};
use sqlx::types::Json;
use sqlx::{Connection as _, PgPool, Postgres, Transaction};

pub use self::events::EventFilter;
pub use self::idempotency::Earlier;
pub use self::news::{News, Topic};
pub use self::plans::PlanFilter;
pub use self::tallies::Tally;
use crate::domain::page::{Page, Window};
use crate::domain::{DateTime, database_url};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the state database: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the state database: {0}")]
    Unusable(String),
    #[error("the state database could not be migrated: {0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error("a later attempt has taken over this job")]
    Fenced,
}

impl Error {
    /// Whether the database is at fault, and not the request: it is out of reach, full or read-only,
    /// or it broke a transaction off.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Database(sqlx::Error::Database(error)) => {
                let codes = ["08", "25006", "25P03", "28", "3D", "40", "53", "55000", "57", "58"];
                error.code().is_some_and(|code| codes.iter().any(|it| code.starts_with(it)))
            }
            Self::Database(error) => {
                matches!(error, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut)
            }
            _ => false,
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

const IDENTITY: &str = "SELECT pg_postmaster_start_time(), current_database()::text";

#[derive(Clone)]
pub struct Store {
    pool: PgPool,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub async fn open(url: &str) -> Result<Self> {
        let (options, mut connection) = connect(url).await?;
        sqlx::migrate!().run(&mut connection).await?;
        connection.close().await?;
        let pool = PgPoolOptions::new().max_connections(16).test_before_acquire(false);
        // A connection was tried as it came back, so under load it needs no second round trip.
        let pool = pool.acquire_timeout(Duration::from_secs(10)).before_acquire(|link, known| {
            let is_fresh = known.idle_for < Duration::from_millis(50);
            Box::pin(
                async move { if is_fresh { Ok(true) } else { link.ping().await.map(|()| true) } },
            )
        });
        Ok(Self { pool: pool.connect_lazy_with(options) })
    }

    /// For a warehouse that keeps its books here, over connections of its own.
    pub fn options(&self) -> PgConnectOptions {
        PgConnectOptions::clone(&self.pool.connect_options())
    }

    /// A connection on which each statement stands alone.
    pub fn read(&self) -> BoxFuture<'_, Result<Db>> {
        Box::pin(async { Ok(Db(Link::Plain(self.pool.acquire().await?))) })
    }

    /// A transaction. It rolls back unless it is committed.
    pub fn begin(&self) -> BoxFuture<'_, Result<Db>> {
        Box::pin(async { Ok(Db(Link::Transaction(self.pool.begin().await?))) })
    }

    /// Fails where nothing could be stored, as on a standby.
    pub async fn ping(&self) -> Result<()> {
        sqlx::raw_sql("DELETE FROM loaded WHERE false").execute(&self.pool).await?;
        Ok(())
    }

    /// The instant at which its server started, which tells one server from another, and its name.
    pub async fn identity(&self) -> Result<(DateTime, String)> {
        Ok(sqlx::query_as(IDENTITY).fetch_one(&self.pool).await?)
    }

    /// The same, of a database that is left as it is.
    pub async fn identify(url: &str) -> Result<(DateTime, String)> {
        Ok(sqlx::query_as(IDENTITY).fetch_one(&mut connect(url).await?.1).await?)
    }
}

/// Without a pool, which would hide why it cannot connect.
async fn connect(url: &str) -> Result<(PgConnectOptions, PgConnection)> {
    database_url::check(url).map_err(Error::Unusable)?;
    // A stalled replica must not keep its row locks from the others.
    let options = url
        .parse::<PgConnectOptions>()?
        .application_name("assent")
        .options([("idle_in_transaction_session_timeout", "1min")]);
    let connection = PgConnection::connect_with(&options).await;
    Ok((options, connection.map_err(|error| Error::Unusable(database_url::explain(error)))?))
}

/// A connection to the state database. Its methods are spread over this module's files.
pub struct Db(Link);

enum Link {
    Plain(PoolConnection<Postgres>),
    Transaction(Transaction<'static, Postgres>),
}

type Record<'q, T> = QueryScalar<'q, Postgres, Json<T>, PgArguments>;

impl Db {
    pub async fn commit(self) -> Result<()> {
        if let Link::Transaction(transaction) = self.0 {
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Shows that a transaction, and so its locks, still stand, and starts its time limit afresh.
    pub async fn confirm(&mut self) -> Result<()> {
        sqlx::raw_sql("SELECT").execute(self.connection()).await?;
        Ok(())
    }

    fn connection(&mut self) -> &mut PgConnection {
        match &mut self.0 {
            Link::Plain(connection) => connection,
            Link::Transaction(transaction) => transaction,
        }
    }

    async fn one<T: Stored>(&mut self, query: Record<'_, T>) -> Result<T> {
        Ok(query.fetch_one(self.connection()).await?.0)
    }

    async fn optional<T: Stored>(&mut self, query: Record<'_, T>) -> Result<Option<T>> {
        Ok(query.fetch_optional(self.connection()).await?.map(|json| json.0))
    }

    async fn all<T: Stored>(&mut self, query: Record<'_, T>) -> Result<Vec<T>> {
        Ok(query.fetch_all(self.connection()).await?.into_iter().map(|json| json.0).collect())
    }

    /// `query` gives positions and records. Its last two parameters, the position to start before
    /// and the limit, are bound here.
    async fn page<T: Stored>(
        &mut self,
        query: QueryAs<'_, Postgres, (i64, Json<T>), PgArguments>,
        window: Window,
    ) -> Result<Page<T>> {
        let query = query.bind(window.before).bind(i64::from(window.limit) + 1);
        let mut rows = query.fetch_all(self.connection()).await?;
        let more = rows.len() > usize::from(window.limit);
        rows.truncate(window.limit.into());
        let next = rows.last().filter(|_| more).map(|(position, _)| position.to_string());
        Ok(Page { items: rows.into_iter().map(|(_, json)| json.0).collect(), next })
    }
}

trait Stored: DeserializeOwned + Send + Unpin + 'static {}

impl<T: DeserializeOwned + Send + Unpin + 'static> Stored for T {}
