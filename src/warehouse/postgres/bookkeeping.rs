//! Assent's own records in the warehouse: fences, markers, names and intervals.

use std::collections::BTreeMap;

use serde_json::json;

use super::session::Session;
use super::{DATA_SCHEMA, STAGE_SCHEMA, catalog, stage};
use crate::compiler::Name;
use crate::domain::DateTime;
use crate::domain::id::{EnvironmentId, PlanId, ProjectId};
use crate::domain::job::Fence;
use crate::domain::swap::{Marker, Swap};
use crate::warehouse::{Error, Published, Result};

/// The names of all the staging tables of a job start with this.
pub fn staging_prefix(fence: Fence) -> String {
    format!("{}_", fence.job.0.simple())
}

pub async fn raise_fence(session: &mut Session, fence: Fence) -> Result<()> {
    // This waits for any transaction of an earlier attempt that has already passed its check.
    let sql =
        "INSERT INTO _assent.fences AS f (job, attempt) VALUES (($1->>0)::uuid, ($1->>1)::int)
               ON CONFLICT (job) DO UPDATE SET attempt = excluded.attempt, raised_at = now()
               WHERE f.attempt <= excluded.attempt";
    if session.execute_with(sql, &json!([fence.job, fence.attempt])).await? == 0 {
        return Err(Error::Fenced);
    }
    let sql = "SELECT to_json(relname) FROM pg_class
               WHERE relnamespace = ($1->>0)::regnamespace AND relkind = 'r' AND relname ^@ ($1->>1)";
    for table in session.fetch::<String>(sql, &json!([STAGE_SCHEMA, staging_prefix(fence)])).await?
    {
        stage::discard(session, &Name::new(STAGE_SCHEMA, table)).await?;
    }
    Ok(())
}

pub async fn check_fence(session: &mut Session, fence: Fence) -> Result<()> {
    let sql = "SELECT FROM _assent.fences WHERE job = ($1->>0)::uuid AND attempt = ($1->>1)::int FOR SHARE";
    match session.execute_with(sql, &json!([fence.job, fence.attempt])).await? {
        0 => Err(Error::Fenced),
        _ => Ok(()),
    }
}

/// Within a transaction, the marker then cannot move until that ends.
pub async fn marker(session: &mut Session, environment: EnvironmentId) -> Result<Marker> {
    let sql =
        "SELECT to_json(plan) FROM _assent.markers WHERE environment = ($1->>0)::uuid FOR SHARE";
    Ok(Marker { environment, plan: session.fetch(sql, &json!([environment])).await?.pop() })
}

pub async fn move_marker(session: &mut Session, from: Marker, to: PlanId) -> Result<()> {
    let sql = match from.plan {
        None => {
            "INSERT INTO _assent.markers (environment, plan) VALUES (($1->>0)::uuid, ($1->>1)::uuid)
             ON CONFLICT DO NOTHING"
        }
        Some(_) => {
            "UPDATE _assent.markers SET plan = ($1->>1)::uuid, swapped_at = now()
             WHERE environment = ($1->>0)::uuid AND plan = ($1->>2)::uuid"
        }
    };
    match session.execute_with(sql, &json!([from.environment, to, from.plan])).await? {
        0 => Err(Error::MarkerMoved),
        _ => Ok(()),
    }
}

/// Records the views that a swap makes, and forgets those that it drops.
pub async fn record_names(session: &mut Session, swap: &Swap) -> Result<()> {
    let names = |kept: bool| {
        let changes = swap.changes.iter().filter(move |change| change.after.is_some() == kept);
        catalog::parameters(changes.map(|change| &change.name))
    };
    let sql = "
        WITH dropped AS (
            DELETE FROM _assent.names n USING jsonb_to_recordset($1->3) d (schema text, name text)
            WHERE (n.schema, n.name, n.environment) = (d.schema, d.name, ($1->>1)::uuid))
        INSERT INTO _assent.names
        SELECT schema, name, ($1->>0)::uuid, ($1->>1)::uuid
        FROM jsonb_to_recordset($1->2) k (schema text, name text)
        ON CONFLICT (schema, name) DO UPDATE
        SET project = excluded.project, environment = excluded.environment";
    let parameters = json!([swap.project, swap.environment, names(true), names(false)]);
    session.execute_with(sql, &parameters).await.map(drop)
}

pub async fn own_views(
    session: &mut Session,
    project: ProjectId,
    names: &[&Name],
) -> Result<Vec<Name>> {
    let sql = "SELECT json_build_array(schema, name)
               FROM jsonb_to_recordset($1->1) w (schema text, name text)
               JOIN _assent.names USING (schema, name) WHERE project = ($1->>0)::uuid";
    let parameters = json!([project, catalog::parameters(names.iter().copied())]);
    let found: Vec<(String, String)> = session.fetch(sql, &parameters).await?;
    Ok(found.into_iter().map(|(schema, table)| Name::new(schema, table)).collect())
}

/// Records a snapshot as published, with its rows covering all time up to `through`. True if it
/// was published before. Its row stays locked, so a table has one writer at a time.
pub async fn record_snapshot(
    session: &mut Session,
    name: &Name,
    through: Option<DateTime>,
) -> Result<bool> {
    let sql = "
        INSERT INTO _assent.snapshots AS s
        VALUES ($1->>0, CASE WHEN $1->>1 IS NULL THEN '{}'
                        ELSE tstzmultirange(tstzrange(NULL, ($1->>1)::timestamptz)) END)
        ON CONFLICT (name) DO UPDATE SET intervals = s.intervals + excluded.intervals
        RETURNING to_json(xmax <> 0)";
    session.fetch_one(sql, &json!([name.table, through])).await
}

pub async fn published(
    session: &mut Session,
    relations: &[&Name],
) -> Result<BTreeMap<Name, Published>> {
    let sql = "SELECT json_build_array(name, upper(intervals)) FROM _assent.snapshots
               WHERE name = ANY (ARRAY(SELECT jsonb_array_elements_text($1)))";
    let names = relations.iter().map(|name| json!(name.table)).collect();
    let recorded: Vec<(String, Option<DateTime>)> = session.fetch(sql, &names).await?;
    let mut attributes = catalog::attributes(session, relations).await?;
    let published = recorded.into_iter().filter_map(|(table, through)| {
        let (name, attributes) = attributes.remove_entry(&Name::new(DATA_SCHEMA, table))?;
        Some((name, Published { columns: catalog::columns(attributes), through }))
    });
    Ok(published.collect())
}
