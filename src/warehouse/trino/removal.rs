//! Which rows of a table are about to be replaced, and the one statement that replaces them.

use super::client::Client;
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name};
use crate::domain::{DateTime, words};
use crate::warehouse::{Removal, Result};

pub fn instant(time: DateTime, data_type: &str) -> String {
    let format = match data_type {
        "date" => "DATE '%F'",
        _ if data_type.ends_with("zone") => "TIMESTAMP '%F %T%.6f UTC'",
        _ => "TIMESTAMP '%F %T%.6f'",
    };
    time.format(format).to_string()
}

/// `table` as it would look with `rows` in place of what `removal` takes.
pub fn overlay(table: &Name, columns: &[Column], removal: &Removal, rows: &Name) -> String {
    if *removal == Removal::All {
        return rows.sql();
    }
    let columns = words::list(columns.iter().map(|column| quote_identifier(&column.name)), ", ");
    format!(
        "(SELECT {columns} FROM {} AS old WHERE NOT coalesce({}, false) UNION ALL SELECT {columns} FROM {})",
        table.sql(),
        removal.takes(),
        rows.sql()
    )
}

/// The statement that makes it look so, in one Iceberg commit.
pub async fn replacement(
    client: &Client,
    table: &Name,
    removal: &Removal,
    rows: &Name,
) -> Result<String> {
    let (name, table, rows) = (table, table.sql(), rows.sql());
    let (places, place, condition) = match removal {
        Removal::Nothing => return Ok(format!("INSERT INTO {table} SELECT * FROM {rows}")),
        Removal::All => {
            let with = properties(client, name).await?;
            return Ok(format!("CREATE OR REPLACE TABLE {table} {with} AS SELECT * FROM {rows}"));
        }
        Removal::Where(condition) => {
            ("(VALUES '') AS list (place)".into(), format!("IF({condition}, '')"), &**condition)
        }
        Removal::Listed { list, place, .. } => (list.sql(), place.clone(), "true"),
    };
    // A row of `change` is either a place to delete or a row to insert. The latter get numbers,
    // which match no place and spread them over the workers.
    let count = super::query::columns(client, &format!("TABLE {rows}")).await?.len();
    let names =
        |prefix: &str| words::list((0..count).map(|at| format!("{prefix}_assent_{at}")), ", ");
    Ok(format!(
        "MERGE INTO {table} AS old
         USING (SELECT true, CAST(random(1024) AS varchar), * FROM {rows}
                UNION ALL SELECT false, place{} FROM {places}) AS change (_assent_is_new, _assent_place, {})
         ON change._assent_place = {place} AND {condition}
         WHEN MATCHED THEN DELETE
         WHEN NOT MATCHED AND change._assent_is_new THEN INSERT VALUES ({})",
        ", NULL".repeat(count),
        names(""),
        names("change.")
    ))
}

/// The `WITH (…)` that makes a table like this one. Replacing it would otherwise lose that.
pub async fn properties(client: &Client, table: &Name) -> Result<String> {
    let sql = format!("SHOW CREATE TABLE {}", table.sql());
    Ok(properties_in(&client.fetch_one::<(String,)>(&sql).await?.0))
}

fn properties_in(definition: &str) -> String {
    let Some((_, with)) = definition.rsplit_once("\nWITH (\n") else { return String::new() };
    let lines = with.lines().map(|line| line.trim().trim_end_matches(','));
    let kept = lines.filter(|line| *line != ")" && !line.starts_with("location ="));
    format!("WITH ({})", words::list(kept, ", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_table_keeps_its_properties() {
        let definition = "CREATE TABLE t (\n   a date\n)\nWITH (\n   format = 'ORC',\n   \
                          location = 's3://x',\n   partitioning = ARRAY['a','b']\n)";
        assert_eq!(
            properties_in(definition),
            "WITH (format = 'ORC', partitioning = ARRAY['a','b'])"
        );
    }
}
