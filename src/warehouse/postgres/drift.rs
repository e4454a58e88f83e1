//! Compares the views that stand in the warehouse with those that were released.

use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use super::{Naming, catalog, policy};
use crate::compiler::Name;
use crate::compiler::name::DEFAULT_SCHEMA;
use crate::domain::drift::{DriftedView, Found, Grants};
use crate::domain::swap::{Swap, View, ViewChange};
use crate::warehouse::{Result, refusal};

#[derive(Deserialize)]
struct Site {
    exists: bool,
    is_ours: bool,
    has_barrier: bool,
    grants: Grants,
}

const SITES: &str = "
    SELECT json_build_object(
        'exists', c.oid IS NOT NULL,
        'is_ours', coalesce(c.relkind = 'v' AND pg_get_userbyid(c.relowner) = current_user, false),
        'has_barrier', EXISTS (SELECT FROM pg_options_to_table(c.reloptions)
                               WHERE CASE option_name WHEN 'security_barrier' THEN option_value::boolean END),
        'grants', (
            SELECT json_build_object(
                'readers', coalesce(array_agg(role) FILTER (WHERE reads AND whole), '{}'),
                'column_readers', coalesce(array_agg(role) FILTER (WHERE reads AND NOT whole), '{}'),
                'writers', coalesce(array_agg(role) FILTER (WHERE NOT reads), '{}'))
            FROM (SELECT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END,
                         privilege_type = 'SELECT', whole
                  FROM (SELECT c.relacl, true UNION ALL
                        SELECT attacl, false FROM pg_attribute WHERE attrelid = c.oid) a (acl, whole), aclexplode(acl)
                  WHERE privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE') AND grantee <> c.relowner
            ) g (role, reads, whole)))
    FROM jsonb_array_elements($1) WITH ORDINALITY w (site, place)
    LEFT JOIN pg_namespace n ON n.nspname = (site->>'schema')::name
    LEFT JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, (site->>'name')::name)
    ORDER BY place";

pub async fn drift(
    session: &mut Session,
    naming: &Naming,
    released: &Swap,
) -> Result<Vec<DriftedView>> {
    let names = catalog::parameters(released.changes.iter().map(|change| &change.name));
    let sites: Vec<Site> = session.fetch(SITES, &names).await?;
    let mut drift = vec![];
    for (change, site) in released.changes.iter().zip(sites) {
        let Some(view) = &change.after else { continue };
        let found = match site {
            Site { exists: false, .. } => Found::Nothing,
            Site { is_ours: false, .. } => Found::Foreign,
            Site { has_barrier, grants, .. } => Found::View {
                as_released: (has_barrier || view.filters.is_empty())
                    && has_query(session, naming, change, view).await?,
                grants,
            },
        };
        drift.extend(DriftedView::all(change, view, &found));
    }
    Ok(drift)
}

/// Makes the released view again, aside and for a moment, and has PostgreSQL print both. A text
/// kept from the day of the release would differ after an upgrade of the server.
async fn has_query(
    session: &mut Session,
    naming: &Naming,
    change: &ViewChange,
    view: &View,
) -> Result<bool> {
    let twin =
        Name::new(naming.stage_schema(), format!("twin_{}", uuid::Uuid::new_v4().simple())).sql();
    let query = policy::query(&change.model, &view.relation.sql(), &view.columns, &view.filters);
    session.begin("").await?;
    session.script(&format!("SET LOCAL search_path = {DEFAULT_SCHEMA}")).await?;
    let is_same = match refusal(session.execute(&format!("CREATE VIEW {twin} AS {query}")).await)? {
        Ok(_) => {
            let sql = "SELECT to_json(pg_get_viewdef(($1->>0)::regclass) = pg_get_viewdef(($1->>1)::regclass))";
            session.fetch_one(sql, &json!([twin, change.name.sql()])).await?
        }
        Err(_) => false,
    };
    session.roll_back().await?;
    Ok(is_same)
}
