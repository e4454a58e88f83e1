//! Connections to the warehouse.

use std::time::Duration;

use futures_util::{FutureExt as _, TryStreamExt as _};
use serde::de::DeserializeOwned;
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgColumn, PgConnectOptions, PgPoolOptions};
use sqlx::types::Json;
use sqlx::{
    AssertSqlSafe, Column as _, Executor as _, PgPool, Postgres, Row as _, SqlSafeStr as _,
    Statement as _, TypeInfo as _,
};
use tokio::sync::mpsc::Sender;

use super::error;
use crate::compiler::Column;
use crate::domain::id::ProjectId;
use crate::domain::listing::Location;
use crate::turns::{Turn, Turns};
use crate::warehouse::{Error, Result};

/// The connections of one login.
#[derive(Clone)]
pub struct Pool {
    pub role: String,
    pool: PgPool,
    /// Work queues here without a time limit, so the pool's own limit only ever means an outage.
    turns: Turns<Option<ProjectId>>,
    /// Whose turns it takes.
    pub project: Option<ProjectId>,
    /// Whether its errors keep values from the data to themselves.
    discreet: bool,
    untrusted: bool,
}

impl Pool {
    /// `untrusted` sessions run submitted SQL, and are wiped before they are used again.
    pub fn new(options: PgConnectOptions, role: String, size: u32, untrusted: bool) -> Self {
        // One more than the turns at their most, so that a health check never waits for a build.
        let mut pool = PgPoolOptions::new().max_connections(2 * size + 1);
        if untrusted {
            pool = pool.after_release(|connection, _| {
                Box::pin(async {
                    sqlx::raw_sql("DISCARD ALL").execute(connection).await.map(|_| true)
                })
            });
        }
        let pool = pool.acquire_timeout(Duration::from_secs(10)).connect_lazy_with(options);
        Self {
            role,
            pool,
            turns: Turns::new(size as usize),
            project: None,
            discreet: false,
            untrusted,
        }
    }

    /// Over the same connections.
    pub fn discreet(&self) -> Self {
        Self { discreet: true, ..self.clone() }
    }

    pub async fn session(&self) -> Result<Session> {
        self.session_for(self.turns.take(self.project).await).await
    }

    /// For work that holds a session already, and would wait for ever if all such work waited.
    pub async fn spare_session(&self) -> Option<Session> {
        self.session_for(self.turns.take(self.project).now_or_never()?).await.ok()
    }

    async fn session_for(&self, turn: Turn<Option<ProjectId>>) -> Result<Session> {
        // Whatever keeps a login out, the SQL that it came to run is not at fault.
        let connection = self.pool.acquire().boxed().await;
        let connection = Some(connection.map_err(|error| Error::Unavailable(error.to_string()))?);
        Ok(Session {
            connection,
            busy: false,
            in_transaction: false,
            discreet: self.discreet,
            untrusted: self.untrusted,
            _turn: turn,
        })
    }

    /// One that is no longer the pool's.
    pub async fn connection(&self) -> Result<sqlx::PgConnection> {
        Ok(self.pool.acquire().await?.detach())
    }

    pub fn location(&self) -> Location {
        let options = self.pool.connect_options();
        Location {
            engine: "postgres",
            host: options.get_host().into(),
            port: options.get_port(),
            database: options.get_database().unwrap_or(options.get_username()).into(),
        }
    }

    pub async fn ping(&self, sql: &'static str) -> Result<()> {
        let done = sqlx::raw_sql(sql).execute(&self.pool).await;
        done.map(drop).map_err(|error| Error::Unavailable(error.to_string()))
    }
}

/// One connection. Dropped in the middle of a statement or a transaction, it is closed rather than
/// reused, which makes the server stop the one and roll back the other.
pub struct Session {
    connection: Option<PoolConnection<Postgres>>,
    busy: bool,
    in_transaction: bool,
    discreet: bool,
    untrusted: bool,
    _turn: Turn<Option<ProjectId>>,
}

/// Parameters travel as one JSON value, `$1`, and results come back as one.
pub type Parameters = serde_json::Value;

impl Session {
    /// Runs exactly one statement, so submitted SQL goes through here. Gives the rows it touched.
    pub async fn execute(&mut self, sql: &str) -> Result<u64> {
        let done = sqlx::query(AssertSqlSafe(sql)).execute(self.start()?).await;
        Ok(self.end(done)?.rows_affected())
    }

    pub async fn execute_with(&mut self, sql: &str, parameters: &Parameters) -> Result<u64> {
        let done = sqlx::query(AssertSqlSafe(sql)).bind(parameters).execute(self.start()?).await;
        Ok(self.end(done)?.rows_affected())
    }

    /// Runs exactly one query, whose rows each hold one JSON value.
    pub async fn fetch<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        parameters: &Parameters,
    ) -> Result<Vec<T>> {
        let rows = sqlx::query(AssertSqlSafe(sql)).bind(parameters).fetch_all(self.start()?).await;
        let rows = self.end(rows)?;
        rows.iter().map(|row| self.end(row.try_get::<Json<T>, _>(0)).map(|json| json.0)).collect()
    }

    pub async fn fetch_one<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        parameters: &Parameters,
    ) -> Result<T> {
        Ok(self.fetch(sql, parameters).await?.pop().ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The names of one query's columns, and of their types.
    pub async fn describe(&mut self, sql: &str) -> Result<Vec<Column>> {
        let prepared = self.start()?.prepare(AssertSqlSafe(sql).into_sql_str()).await;
        let column = |it: &PgColumn| Column {
            name: it.name().into(),
            data_type: it.type_info().name().into(),
        };
        Ok(self.end(prepared)?.columns().iter().map(column).collect())
    }

    /// Runs exactly one query, whose rows each hold the text of one JSON value, and sends them on
    /// as arrays. It stops early if nobody listens.
    pub async fn stream(&mut self, sql: &str, parts: Sender<String>) -> Result<()> {
        const PART_BYTES: usize = 1 << 20;
        let mut rows = sqlx::query(AssertSqlSafe(sql)).fetch(self.start()?);
        let sent = async move {
            let mut part = String::new();
            loop {
                let row = rows.try_next().await?;
                if let Some(row) = &row {
                    part.extend([if part.is_empty() { "[" } else { "," }, row.try_get(0)?]);
                }
                if part.len() > PART_BYTES || row.is_none() && !part.is_empty() {
                    let sent = parts.send(std::mem::take(&mut part) + "]").await;
                    sent.map_err(|_| sqlx::Error::WorkerCrashed)?;
                }
                if row.is_none() {
                    return Ok(());
                }
            }
        };
        let sent = sent.await;
        self.end(sent)
    }

    /// `statement` is a `COPY … FROM STDIN`.
    pub async fn copy(&mut self, statement: &str, data: Vec<u8>) -> Result<()> {
        let connection = self.start()?;
        let copied = async {
            let mut copy = connection.copy_in_raw(statement).await?;
            copy.send(data).await?;
            copy.finish().await
        };
        let copied = copied.await;
        self.end(copied).map(drop)
    }

    /// Runs several statements in one round trip. Only for SQL that Assent itself wrote.
    pub async fn script(&mut self, sql: &str) -> Result<()> {
        let done = sqlx::raw_sql(AssertSqlSafe(sql)).execute(self.start()?).await;
        self.end(done).map(drop)
    }

    /// `mode` follows `BEGIN`.
    pub async fn begin(&mut self, mode: &str) -> Result<()> {
        self.in_transaction = true;
        self.script(&format!("BEGIN {mode}")).await
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.script("COMMIT").await.inspect(|()| self.in_transaction = false)
    }

    pub async fn roll_back(&mut self) -> Result<()> {
        self.script("ROLLBACK").await.inspect(|()| self.in_transaction = false)
    }

    fn start(&mut self) -> Result<&mut sqlx::PgConnection> {
        self.busy = true;
        Ok(self.connection.as_deref_mut().ok_or(sqlx::Error::PoolClosed)?)
    }

    fn end<T>(&mut self, result: sqlx::Result<T>) -> Result<T> {
        self.busy = false;
        result.map_err(|error| match error {
            // The catalog's functions give NULL for an object that was dropped while the query ran.
            sqlx::Error::ColumnDecode { .. } if !self.untrusted => {
                Error::Unavailable("its catalog changed while it was being read".into())
            }
            error => error::translate(&error, self.discreet),
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.busy || self.in_transaction {
            drop(self.connection.take().map(PoolConnection::detach));
        }
    }
}
