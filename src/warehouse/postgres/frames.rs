//! Rows that a program computes: its queries' results on their way out, and its own on their way in.

use async_trait::async_trait;
use tokio::sync::mpsc::Sender;

use super::session::Session;
use crate::compiler::Column;
use crate::compiler::name::quote_identifier;
use crate::domain::diff::Row;
use crate::domain::words;
use crate::warehouse::{Frames, Loan, Result};

const TABLE: &str = "pg_temp._assent_frames";

/// Copies the rows into a temporary table, and gives the query that reads it.
pub async fn load(session: &mut Session, frames: &dyn Frames) -> Result<String> {
    let columns = frames.columns().iter();
    let columns = columns.map(|it| format!("{} {}", quote_identifier(&it.name), it.data_type));
    session.execute(&format!("CREATE TABLE {TABLE} ({})", words::list(columns, ", "))).await?;
    while let Some(rows) = frames.next(session).await? {
        session.copy(&format!("COPY {TABLE} FROM STDIN (FORMAT csv)"), csv(&rows)).await?;
    }
    Ok(format!("TABLE {TABLE}"))
}

/// Every value is quoted, so only NULL is empty.
fn csv(rows: &[Row]) -> Vec<u8> {
    let field = |value: &Option<String>| value.as_deref().map(quote_identifier).unwrap_or_default();
    let lines = rows.iter().map(|row| words::list(row.iter().map(field), ",") + "\n");
    lines.collect::<String>().into_bytes()
}

#[async_trait]
impl Loan for Session {
    async fn read(&mut self, query: &str, parts: Sender<String>) -> Result<Vec<Column>> {
        let columns = self.describe(query).await?;
        // By their places, since two columns may share a name.
        let places = words::list((0..columns.len()).map(|at| format!("\"{at}\"")), ", ");
        let sql = format!("SELECT to_json(result.*)::text FROM (\n{query}\n) AS result ({places})");
        self.stream(&sql, parts).await?;
        Ok(columns)
    }
}
