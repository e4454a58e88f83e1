//! Publishing: what turns staged rows, or a query, into a snapshot.

use super::session::Session;
use super::{Postgres, bookkeeping, fittings};
use crate::compiler::name::{DEFAULT_SCHEMA, quote_identifier};
use crate::compiler::{Column, Name};
use crate::domain::job::Fence;
use crate::domain::words;
use crate::warehouse::{Error, Publication, Result};

/// `session` is in a fenced transaction.
pub async fn publish(mut session: Session, publication: Publication<'_>) -> Result<()> {
    let Publication { staging, table, fittings, through, marker } = publication;
    if let Some(expected) = marker
        && bookkeeping::marker(&mut session, expected.environment).await? != expected
    {
        return Err(Error::MarkerMoved);
    }
    let (from, to) = (staging.sql(), table.sql());
    if bookkeeping::record_snapshot(&mut session, table, Some(through)).await? {
        // Not TRUNCATE: a reader with an older snapshot would see the table empty.
        let replace = format!("DELETE FROM {to}; INSERT INTO {to} TABLE {from}; DROP TABLE {from}");
        session.script(&replace).await?;
    } else {
        let renamed = Name::new(&staging.schema, &table.table);
        let adopt = format!(
            "ALTER TABLE {from} RENAME TO {}; ALTER TABLE {} SET SCHEMA {}",
            quote_identifier(&table.table),
            renamed.sql(),
            quote_identifier(&table.schema)
        );
        session.script(&adopt).await?;
        fittings::add_all(&mut session, table, fittings).await?;
    }
    session.commit().await
}

pub async fn create_view(
    warehouse: &Postgres,
    fence: Fence,
    name: &Name,
    query: &str,
    declared: &[Column],
) -> Result<()> {
    let mut session = warehouse.begin_fenced(fence).await?;
    if !bookkeeping::record_snapshot(&mut session, name, None).await? {
        let view = name.sql();
        // Creating a view parses its query and runs none of it. Its tables are read with the
        // rights of the owner that it is handed to, before anyone can see it.
        session.script(&format!("SET LOCAL search_path = {DEFAULT_SCHEMA}")).await?;
        session.execute(&format!("CREATE VIEW {view} AS\n{}\n", shaped(query, declared))).await?;
        let hand_over = format!(
            "RESET search_path; ALTER VIEW {view} OWNER TO {}; GRANT SELECT ON {view} TO {}",
            quote_identifier(&warehouse.view_owner),
            warehouse.readers()
        );
        session.script(&hand_over).await?;
    }
    session.commit().await
}

fn shaped(query: &str, declared: &[Column]) -> String {
    if declared.is_empty() {
        return query.to_owned();
    }
    let casts = declared.iter().map(|column| {
        let name = quote_identifier(&column.name);
        format!("CAST(model.{name} AS {}) AS {name}", column.data_type)
    });
    format!("SELECT {} FROM (\n{query}\n) AS model", words::list(casts, ", "))
}
