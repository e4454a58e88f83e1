//! Publishing: what turns staged rows, or a query, into a snapshot.

use super::session::Session;
use super::{Postgres, bookkeeping, catalog, fittings, stage};
use crate::compiler::name::{DEFAULT_SCHEMA, quote_identifier};
use crate::compiler::{Column, Name};
use crate::domain::job::Fence;
use crate::domain::snapshot::Contents;
use crate::domain::words;
use crate::failure;
use crate::warehouse::{Error, Publication, Removal, Result};

/// `session` is in a fenced transaction.
pub async fn publish(mut session: Session, publication: Publication<'_>) -> Result<()> {
    let Publication { staging, removal, table, fittings, contents, marker } = publication;
    if let Some(expected) = marker
        && bookkeeping::marker(&mut session, expected.environment).await? != expected
    {
        return Err(Error::MarkerMoved);
    }
    bookkeeping::record(&mut session, table, contents).await?;
    let (from, to) = (staging.sql(), table.sql());
    if contents.writes > 0 {
        // Not TRUNCATE: a reader with an older snapshot would see the table empty.
        session
            .script(&format!(
                "DELETE FROM {to} AS old WHERE {}; INSERT INTO {to} TABLE {from}",
                removal.takes()
            ))
            .await?;
        if let Removal::Listed { file: Some(file), .. } = removal
            && catalog::file_of(&mut session, table).await? != *file
        {
            return Err(Error::Unavailable(format!(
                "{table} was rewritten meanwhile, as by VACUUM FULL"
            )));
        }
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
    stage::discard(&mut session, staging).await?;
    failure::point("batch.written");
    session.commit().await.inspect(|()| failure::point("batch.published"))
}

pub async fn create_view(
    warehouse: &Postgres,
    fence: Fence,
    name: &Name,
    query: &str,
    declared: &[Column],
) -> Result<()> {
    let mut session = warehouse.begin_fenced(fence).await?;
    bookkeeping::record(&mut session, name, &Contents::default()).await?;
    hand_over_view(warehouse, &mut session, name, &format!("AS\n{}\n", shaped(query, declared)))
        .await?;
    session.script(&format!("GRANT SELECT ON {} TO {}", name.sql(), warehouse.readers())).await?;
    session.commit().await.inspect(|()| failure::point("view.created"))
}

/// Creating a view parses its query and runs none of it. Its tables are read with the rights of the
/// owner that it is handed to, before anyone can see it.
pub async fn hand_over_view(
    warehouse: &Postgres,
    session: &mut Session,
    name: &Name,
    definition: &str,
) -> Result<()> {
    let (view, owner) = (name.sql(), quote_identifier(&warehouse.view_owner));
    session.script(&format!("SET LOCAL search_path = {DEFAULT_SCHEMA}")).await?;
    session.execute(&format!("CREATE VIEW {view} {definition}")).await?;
    session.script(&format!("RESET search_path; ALTER VIEW {view} OWNER TO {owner}")).await
}

/// The query with its declared columns.
pub fn shaped(query: &str, declared: &[Column]) -> String {
    if declared.is_empty() {
        return query.to_owned();
    }
    let casts = declared.iter().map(|column| {
        let name = quote_identifier(&column.name);
        // A cast would silently cut text to a declared length, where a table would refuse it.
        let is_text = ["char", "varchar"]
            .iter()
            .any(|text| column.data_type.to_lowercase().starts_with(text));
        let data_type =
            if is_text && column.data_type.ends_with(')') { "varchar" } else { &column.data_type };
        format!("CAST(model.{name} AS {data_type}) AS {name}")
    });
    format!("SELECT {} FROM (\n{query}\n) AS model", words::list(casts, ", "))
}
