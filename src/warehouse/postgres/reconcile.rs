//! Views whose release the state database does not know: letting go of them, and taking them up again.

use serde_json::json;

use super::session::Session;
use super::{Naming, bookkeeping, catalog};
use crate::compiler::Name;
use crate::domain::interval::Intervals;
use crate::domain::reconciliation::Views;
use crate::domain::swap::Marker;
use crate::domain::takeover::sqlmesh::Built;
use crate::domain::words;
use crate::warehouse::Result;

pub async fn let_go(session: &mut Session, marker: Marker, views: Views) -> Result<()> {
    session.begin("; SET LOCAL lock_timeout = '500ms'").await?;
    if marker.plan.is_some() {
        bookkeeping::move_marker(session, marker, None).await?;
    }
    if views == Views::Dropped {
        let sql = "SELECT json_build_array(schema, name) FROM names
                   JOIN pg_views ON (schemaname, viewname, viewowner) = (schema, name, current_user)
                   WHERE environment = ($1->>0)::uuid";
        let own: Vec<(String, String)> = session.fetch(sql, &json!([marker.environment])).await?;
        if !own.is_empty() {
            let names = own.into_iter().map(|(schema, name)| Name::new(schema, name).sql());
            session.script(&format!("DROP VIEW {}", words::list(names, ", "))).await?;
        }
    }
    bookkeeping::forget_names(session, marker.environment).await?;
    session.commit().await
}

/// A view whose policy reads a second snapshot is left out, as it could be either's.
pub async fn built_under(session: &mut Session, naming: &Naming, views: &[&Name]) -> Result<Built> {
    let data = naming.data_schema();
    let sql = format!(
        "SELECT json_build_array(w.schema, w.name, (array_agg(s.intervals))[1])
         FROM jsonb_to_recordset($1) w (schema text, name text)
         JOIN pg_rewrite r ON r.ev_class = to_regclass(format('%I.%I', w.schema, w.name))
         JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
         JOIN pg_class t ON t.oid = d.refobjid AND t.relnamespace = '{data}'::regnamespace
         JOIN snapshots s ON s.name = t.relname
         GROUP BY w.schema, w.name HAVING count(DISTINCT t.oid) = 1"
    );
    let found: Vec<(String, String, Intervals)> =
        session.fetch(&sql, &catalog::parameters(views.iter().copied())).await?;
    Ok(found.into_iter().map(|(schema, view, built)| (Name::new(schema, view), built)).collect())
}
