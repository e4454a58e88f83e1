//! Runs an audit's query.

use serde_json::json;

use super::session::Session;
use crate::domain::packet::FailingRows;
use crate::warehouse::{Result, SAMPLE_CHARACTERS, SAMPLE_ROWS};

pub async fn failing_rows(mut session: Session, query: &str) -> Result<FailingRows> {
    session.begin("ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let count = format!("SELECT to_json(count(*)) FROM (\n{query}\n) AS failing");
    let mut failing =
        FailingRows { rows: session.fetch_one(&count, &json!(null)).await?, ..Default::default() };
    if failing.rows > 0 {
        let sample = format!(
            "SELECT to_json(ARRAY(SELECT json_build_array(key, left(value, {SAMPLE_CHARACTERS}))
                                  FROM json_each_text(to_json(failing.*))))
             FROM (\n{query}\n) AS failing LIMIT {SAMPLE_ROWS}"
        );
        for row in session.fetch::<Vec<(String, Option<String>)>>(&sample, &json!(null)).await? {
            let (columns, values) = row.into_iter().unzip();
            failing.columns = columns;
            failing.samples.push(values);
        }
    }
    session.roll_back().await?;
    Ok(failing)
}
