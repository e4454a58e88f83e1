//! What a program, such as a Python model, gives a warehouse and takes from it.

use async_trait::async_trait;
use tokio::sync::mpsc::Sender;

use super::Result;
use crate::compiler::Column;
use crate::domain::diff::Row;

/// Rows that a program computes, a part at a time.
#[async_trait]
pub trait Frames: Sync {
    fn columns(&self) -> &[Column];

    /// `None` after the last part. The program's own queries go to `session`.
    async fn next(&self, session: &mut dyn Loan) -> Result<Option<Vec<Row>>>;
}

/// A login's session, lent to a program.
#[async_trait]
pub trait Loan: Send {
    /// Sends the query's rows in parts, each a JSON array of objects, and gives its columns.
    async fn read(&mut self, query: &str, parts: Sender<String>) -> Result<Vec<Column>>;
}
