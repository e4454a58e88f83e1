//! Drops Assent's own tables, views and schemas.

use serde_json::json;

use super::journal::Scope;
use super::{Trino, catalog, scratch, survey};
use crate::compiler::Name;
use crate::compiler::name::quote_identifier;
use crate::domain::reconciliation::Views;
use crate::domain::swap::Marker;
use crate::domain::takeover::RelationKind;
use crate::warehouse::postgres::bookkeeping;
use crate::warehouse::{Error, Result, refusal};

/// Trino would drop what a view still reads, so this looks first.
pub async fn drop_snapshot(warehouse: &Trino, relation: &Name) -> Result<()> {
    let (client, names) = (&warehouse.publisher, [relation]);
    warehouse.settle(&Scope { tables: names.into(), ..Scope::default() }).await?;
    let (kinds, views) =
        tokio::try_join!(catalog::kinds(client, &names), catalog::views_on(client, &names))?;
    if let Some(kind) = kinds.get(relation) {
        if let Some((view, _)) =
            views.iter().find(|(view, it)| catalog::read_by(view, it).contains(relation))
        {
            return Err(Error::Refused(format!("the view {view} depends on it")));
        }
        let kind = if *kind == RelationKind::View { "VIEW" } else { "TABLE" };
        client.write(&format!("DROP {kind} IF EXISTS {}", relation.sql())).await?;
    }
    let mut session = warehouse.books.session().await?;
    bookkeeping::forget(&mut session, relation).await?;
    scratch::forget(&mut session, relation).await
}

/// A schema that holds anything refuses to go, and that is as it should be.
pub async fn drop_empty_schemas(warehouse: &Trino, schemas: &[&str]) -> Result<()> {
    for schema in schemas {
        let sql = format!("DROP SCHEMA IF EXISTS {}", quote_identifier(schema));
        refusal(warehouse.publisher.write(&sql).await)?.ok();
    }
    Ok(())
}

/// The views go before their record, so that this can be done again if it is cut short.
pub async fn let_go(warehouse: &Trino, marker: Marker, views: Views) -> Result<()> {
    let environment = marker.environment;
    warehouse.settle(&Scope { environment: Some(environment), ..Scope::default() }).await?;
    if views == Views::Dropped {
        let mut session = warehouse.books.session().await?;
        if marker.plan.is_some() && bookkeeping::marker(&mut session, environment).await? != marker
        {
            return Err(Error::MarkerMoved);
        }
        let sql =
            "SELECT json_build_array(schema, name) FROM names WHERE environment = ($1->>0)::uuid";
        let names: Vec<(String, String)> = session.fetch(sql, &json!([environment])).await?;
        drop(session);
        let names = Vec::from_iter(names.into_iter().map(|(schema, view)| Name::new(schema, view)));
        for (view, _) in survey::holders(warehouse, &Vec::from_iter(&names)).await? {
            warehouse.publisher.write(&format!("DROP VIEW IF EXISTS {}", view.sql())).await?;
        }
    }
    let mut session = warehouse.books.session().await?;
    session.begin("").await?;
    if marker.plan.is_some() {
        bookkeeping::move_marker(&mut session, marker, None).await?;
    }
    bookkeeping::forget_names(&mut session, environment).await?;
    session.commit().await
}
