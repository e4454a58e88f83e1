//! Views through which an agent reads a version of a model while it is being evaluated.

use serde_json::json;

use super::session::Session;
use super::{Naming, Postgres, policy, publish, view};
use crate::compiler::Name;
use crate::compiler::name::quote_identifier;
use crate::domain::job::Fence;
use crate::warehouse::{Result, Shown, naming};

pub async fn show(warehouse: &Postgres, fence: Fence, shown: Shown<'_>) -> Result<Name> {
    let Shown { model, rows, filters, reader } = shown;
    let name = warehouse.naming.shown(fence);
    let options = view::with_options(policy::options(None, false, !filters.is_empty()).as_deref());
    let query = policy::query(model, &rows.sql, &rows.columns, filters);
    let mut session = warehouse.begin_fenced(fence).await?;
    publish::hand_over_view(warehouse, &mut session, &name, &format!("{options} AS\n{query}\n"))
        .await?;
    if let Some(role) = reader.map(quote_identifier) {
        // Grants on one schema from two transactions would collide in the catalog.
        let grant = format!(
            "SELECT pg_advisory_xact_lock(hashtext('_assent'));
             GRANT USAGE ON SCHEMA {} TO {role}; GRANT SELECT ON {} TO {role}",
            name.schema,
            name.sql()
        );
        session.script(&grant).await?;
    }
    session.commit().await?;
    Ok(name)
}

/// Drops the job's views, and any that an older job had to leave. An agent that is still reading one
/// must not hold the job up, so that one stays for later.
pub async fn withdraw(session: &mut Session, naming: &Naming, fence: Fence) -> Result<()> {
    let sql = "SELECT to_json(relname) FROM pg_class
               WHERE relnamespace = ($1->>0)::regnamespace AND relkind = 'v' AND (relname ^@ ($1->>1) OR NOT EXISTS (
                   SELECT FROM fences WHERE replace(job::text, '-', '') = left(relname, 32) AND raised_at > now() - interval '1 day'))";
    for view in
        session.fetch::<String>(sql, &json!([naming.shown_schema(), naming::prefix(fence)])).await?
    {
        let drop = format!(
            "SET LOCAL lock_timeout = '1s'; DROP VIEW IF EXISTS {}",
            Name::new(naming.shown_schema(), view).sql()
        );
        if let Err(error) = session.script(&drop).await {
            tracing::warn!(%error, "an agent's view cannot be dropped yet");
        }
    }
    Ok(())
}
