//! A connection to PostgreSQL that speaks in text.

use sqlx::{AssertSqlSafe, Connection as _, PgConnection, Row as _};

use super::block_on;

pub struct Sql(PgConnection);

impl Sql {
    pub fn connect(url: &str) -> Self {
        Self::try_connect(url).unwrap()
    }

    pub fn try_connect(url: &str) -> Result<Self, String> {
        block_on(PgConnection::connect(url)).map(Self).map_err(|error| error.to_string())
    }

    /// Gives any rows as lines of values between commas, with NULL as `\N`.
    #[track_caller]
    pub fn run(&mut self, sql: &str) -> String {
        self.try_run(sql).unwrap_or_else(|error| panic!("{sql}\n{error}"))
    }

    pub fn try_run(&mut self, sql: &str) -> Result<String, String> {
        let rows = block_on(sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.0))
            .map_err(|e| e.to_string())?;
        let lines = rows.iter().map(|row| {
            let value = |column| row.get_unchecked::<Option<&str>, _>(column).unwrap_or("\\N");
            (0..row.len()).map(value).collect::<Vec<_>>().join(",")
        });
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }
}
