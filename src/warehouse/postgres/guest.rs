//! The state database as host to the books of a warehouse that cannot keep its own.

use sqlx::Connection as _;
use sqlx::postgres::PgConnectOptions;

use super::connect::migrate;
use super::session::Pool;
use crate::warehouse::{Naming, Result};

/// They are held only for a few short statements at a time.
const CONNECTIONS: u32 = 4;

/// How to reach the state database.
pub type Host = PgConnectOptions;

/// Connections on which the books' tables are named without their schema.
pub fn books(host: &Host, naming: &Naming) -> Pool {
    let path = format!("pg_catalog,{},pg_temp", naming.records_schema());
    let settings = [("search_path", &*path), ("idle_in_transaction_session_timeout", "30s")];
    Pool::new(host.clone().options(settings), host.get_username().into(), CONNECTIONS, false)
}

/// Makes the tables that every warehouse has, and a journal, or brings them up to date.
pub async fn set_up(books: &Pool, naming: &Naming) -> Result<()> {
    let mut connection = books.connection().await?;
    let (shared, own) =
        (sqlx::migrate!("migrations/warehouse"), sqlx::migrate!("migrations/journal"));
    migrate(shared, naming, "migrations", &mut connection).await?;
    migrate(own, naming, "journal_migrations", &mut connection).await?;
    Ok(connection.close().await?)
}
