//! Assent's own records in the warehouse: markers, names and intervals.

use std::collections::BTreeMap;

use serde_json::json;

use super::catalog;
use super::session::Session;
use crate::compiler::Name;
use crate::domain::id::{EnvironmentId, PlanId, ProjectId};
use crate::domain::interval::Intervals;
use crate::domain::snapshot::{Contents, Tables};
use crate::domain::swap::{Marker, Swap};
use crate::warehouse::{Clearing, Error, Removal, Result, RowPatch};

/// False until a service has first started on this warehouse.
pub async fn is_set_up(session: &mut Session) -> Result<bool> {
    let sql = "SELECT to_json(to_regclass('names') IS NOT NULL)";
    session.fetch_one(sql, &json!(null)).await
}

/// Within a transaction, the marker then cannot move until that ends.
pub async fn marker(session: &mut Session, environment: EnvironmentId) -> Result<Marker> {
    let sql = "SELECT to_json(plan) FROM markers WHERE environment = ($1->>0)::uuid FOR SHARE";
    Ok(Marker { environment, plan: session.fetch(sql, &json!([environment])).await?.pop() })
}

pub async fn markers(session: &mut Session, project: ProjectId) -> Result<Vec<Marker>> {
    let sql =
        "SELECT json_build_array(environment, plan) FROM markers WHERE project = ($1->>0)::uuid";
    let found = session.fetch(sql, &json!([project])).await?;
    Ok(found.into_iter().map(|(environment, plan)| Marker { environment, plan }).collect())
}

pub async fn move_marker(
    session: &mut Session,
    from: Marker,
    to: Option<(ProjectId, PlanId)>,
) -> Result<()> {
    let (project, to) = to.unzip();
    let sql = match (from.plan, to) {
        (None, _) => {
            "INSERT INTO markers (environment, plan, project)
             VALUES (($1->>0)::uuid, ($1->>1)::uuid, ($1->>3)::uuid)
             ON CONFLICT DO NOTHING"
        }
        (_, None) => {
            "DELETE FROM markers WHERE environment = ($1->>0)::uuid AND plan = ($1->>2)::uuid"
        }
        _ => {
            "UPDATE markers SET plan = ($1->>1)::uuid, swapped_at = now()
             WHERE environment = ($1->>0)::uuid AND plan = ($1->>2)::uuid"
        }
    };
    match session.execute_with(sql, &json!([from.environment, to, from.plan, project])).await? {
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
            DELETE FROM names n USING jsonb_to_recordset($1->3) d (schema text, name text)
            WHERE (n.schema, n.name, n.environment) = (d.schema, d.name, ($1->>1)::uuid))
        INSERT INTO names
        SELECT schema, name, ($1->>0)::uuid, ($1->>1)::uuid
        FROM jsonb_to_recordset($1->2) k (schema text, name text)
        ON CONFLICT (schema, name) DO UPDATE
        SET project = excluded.project, environment = excluded.environment";
    let parameters = json!([swap.project, swap.environment, names(true), names(false)]);
    session.execute_with(sql, &parameters).await.map(drop)
}

pub async fn forget_names(session: &mut Session, environment: EnvironmentId) -> Result<()> {
    let sql = "DELETE FROM names WHERE environment = ($1->>0)::uuid";
    session.execute_with(sql, &json!([environment])).await.map(drop)
}

pub async fn holders(session: &mut Session, names: &[&Name]) -> Result<Vec<(Name, EnvironmentId)>> {
    let sql = "SELECT json_build_array(schema, name, environment)
               FROM jsonb_to_recordset($1) w (schema text, name text) JOIN names USING (schema, name)
               JOIN pg_views v ON (schemaname, viewname, viewowner) = (schema, name, current_user)";
    let found: Vec<(String, String, _)> =
        session.fetch(sql, &catalog::parameters(names.iter().copied())).await?;
    Ok(found
        .into_iter()
        .map(|(schema, table, holder)| (Name::new(schema, table), holder))
        .collect())
}

/// Replaces the record of a snapshot, provided that its `writes` are still those of `contents`.
pub async fn record(session: &mut Session, name: &Name, contents: &Contents) -> Result<()> {
    let sql = "
        INSERT INTO snapshots AS s
        SELECT $1->>0, intervals, computed_at, restated_at, generation, writes + 1, copied_at
        FROM jsonb_populate_record(NULL::snapshots, $1->1)
        ON CONFLICT (name) DO UPDATE
        SET (intervals, computed_at, restated_at, generation, writes, copied_at)
          = (excluded.intervals, excluded.computed_at, excluded.restated_at, excluded.generation,
             excluded.writes, excluded.copied_at)
        WHERE s.writes + 1 = excluded.writes";
    match session.execute_with(sql, &json!([name.table, contents])).await? {
        0 => Err(Error::Unavailable(format!("another job wrote {name} meanwhile"))),
        _ => Ok(()),
    }
}

/// Records a table as a patch leaves it, and the rows that the patch displaces.
pub async fn record_patch(session: &mut Session, patch: &RowPatch) -> Result<()> {
    let RowPatch { table, rows, displaced, removal, interval } = patch;
    let mut found = published(session, &[table, rows]).await?;
    let gone = || Error::Refused(format!("the table {table}, or the rows of its patch, are gone"));
    let old = found.remove(table).ok_or_else(gone)?;
    let mut new = Contents { generation: old.generation + 1, ..old.clone() };
    if *removal != Removal::Nothing {
        let patch = found.remove(rows).ok_or_else(gone)?;
        new.intervals = old.intervals.minus(&Intervals::from(*interval)).plus(&patch.intervals);
        if *removal == Removal::All {
            new.computed_at = patch.computed_at;
        }
        let kept = Contents { intervals: old.intervals.within(*interval), writes: 0, ..old };
        record(session, displaced, &kept).await?;
        forget(session, rows).await?;
    }
    record(session, table, &new).await
}

pub async fn forget(session: &mut Session, name: &Name) -> Result<()> {
    session
        .execute_with("DELETE FROM snapshots WHERE name = $1->>0", &json!([name.table]))
        .await
        .map(drop)
}

/// Forgets that intervals were built, so that the next run builds them again. Their rows stay until then.
pub async fn clear(session: &mut Session, clearings: &[Clearing]) -> Result<()> {
    let mut tables =
        published(session, &Vec::from_iter(clearings.iter().map(|clearing| &clearing.table)))
            .await?;
    for Clearing { table, interval, restated_at } in clearings {
        let Some(mut contents) = tables.remove(table) else { continue };
        contents.intervals = contents.intervals.minus(&(*interval).into());
        contents.computed_at = contents.computed_at.filter(|_| !contents.intervals.is_empty());
        contents.restated_at = restated_at.or(contents.restated_at);
        contents.generation += 1;
        record(session, table, &contents).await?;
    }
    Ok(())
}

pub async fn published(session: &mut Session, relations: &[&Name]) -> Result<Tables> {
    if relations.is_empty() {
        return Ok(Tables::new());
    }
    let sql = "SELECT json_build_array(name, to_json(s)) FROM snapshots s
               WHERE name = ANY (ARRAY(SELECT jsonb_array_elements_text($1)))";
    let names = relations.iter().map(|name| json!(name.table)).collect();
    let recorded: Vec<(String, Contents)> = session.fetch(sql, &names).await?;
    let names: BTreeMap<_, _> = relations.iter().map(|&name| (&name.table, name)).collect();
    let published = recorded
        .into_iter()
        .filter_map(|(table, contents)| Some((Name::clone(names.get(&table)?), contents)));
    Ok(published.collect())
}
