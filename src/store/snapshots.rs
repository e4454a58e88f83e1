//! Snapshots, and which of them each release served and each plan proposes.

use std::collections::BTreeMap;

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::compiler::Name;
use crate::domain::candidate::Choices;
use crate::domain::id::{EnvironmentId, PlanId, ProjectId, SnapshotId};
use crate::domain::page::{Page, Window};
use crate::domain::release::ReleaseNumber;
use crate::domain::snapshot::{Snapshot, Snapshots};

impl Db {
    pub async fn snapshot(
        &mut self,
        project: ProjectId,
        id: SnapshotId,
    ) -> Result<Option<Snapshot>> {
        let sql = "SELECT to_json(s) FROM snapshots s WHERE project_id = $1 AND id = $2";
        self.optional(query_scalar(sql).bind(project).bind(id)).await
    }

    /// `served_in` keeps only what that environment serves now.
    pub async fn snapshots(
        &mut self,
        project: ProjectId,
        model: Option<&Name>,
        served_in: Option<EnvironmentId>,
        window: Window,
    ) -> Result<Page<Snapshot>> {
        let query = query_as(
            "SELECT position, to_json(s) FROM snapshots s
             WHERE project_id = $1 AND NOT dropped AND ($2::text IS NULL OR model = $2)
               AND ($3::uuid IS NULL
                    OR id IN (SELECT snapshot_id FROM served WHERE environment_id = $3 AND until IS NULL))
               AND position < $4
             ORDER BY position DESC LIMIT $5",
        );
        self.page(query.bind(project).bind(model.map(Name::to_string)).bind(served_in), window)
            .await
    }

    pub async fn served(
        &mut self,
        project: ProjectId,
        release: ReleaseNumber,
    ) -> Result<Snapshots> {
        let sql = "SELECT to_json(s) FROM releases r
                   JOIN served v USING (environment_id) JOIN snapshots s ON s.id = v.snapshot_id
                   WHERE (r.project_id, r.number) = ($1, $2)
                     AND v.since <= $2 AND coalesce(v.until, 2147483647) > $2";
        let served: Vec<Snapshot> = self.all(query_scalar(sql).bind(project).bind(release)).await?;
        Ok(served.into_iter().map(|snapshot| (snapshot.model.clone(), snapshot)).collect())
    }

    /// From `release` on, the environment serves `after` in place of `before`.
    pub async fn serve(
        &mut self,
        environment: EnvironmentId,
        release: ReleaseNumber,
        before: &Snapshots,
        after: &Snapshots,
    ) -> Result<()> {
        let delta = delta(before, after);
        let statements = [
            "UPDATE served SET until = $2 WHERE environment_id = $1 AND until IS NULL AND $3 ? model",
            "INSERT INTO served (environment_id, model, snapshot_id, since)
             SELECT $1, key, value::uuid, $2 FROM jsonb_each_text($3) WHERE value IS NOT NULL",
        ];
        for sql in statements {
            let statement = sqlx::query(sql).bind(environment).bind(release).bind(Json(&delta));
            statement.execute(self.connection()).await?;
        }
        Ok(())
    }

    /// Records a plan's choice of snapshots, and the columns of those that it has built so far.
    pub async fn save_candidate(
        &mut self,
        project: ProjectId,
        plan: PlanId,
        base: &Snapshots,
        candidate: &Snapshots,
        choices: &Choices,
    ) -> Result<()> {
        let own: Vec<_> = candidate.values().filter(|snapshot| snapshot.plan_id == plan).collect();
        sqlx::query(
            "INSERT INTO snapshots (project_id, id, environment_id, plan_id, model, kind, fingerprint,
                                    relation, columns, vestigial, inputs, basis, origin, preview_start)
             SELECT $1, id, environment_id, plan_id, model, kind, fingerprint, relation, columns,
                    vestigial, inputs, basis, origin, preview_start
             FROM jsonb_populate_recordset(NULL::snapshots, $2)
             ON CONFLICT (id) DO UPDATE SET columns = excluded.columns",
        )
        .bind(project)
        .bind(Json(own))
        .execute(self.connection())
        .await?;
        // A rollback's rows are in a table that the release which it undoes has registered already.
        let patch_tables =
            choices.patches.values().flat_map(|patch| [&patch.rows, &patch.displaced]);
        sqlx::query(
            "WITH registered AS (
                 INSERT INTO patch_tables (relation, project_id, plan_id) SELECT unnest($4::text[]), $5, $1
                 ON CONFLICT DO NOTHING)
             UPDATE plans SET candidate = $2, choices = $3 WHERE id = $1",
        )
        .bind(plan)
        .bind(Json(delta(base, candidate)))
        .bind(Json(choices))
        .bind(Vec::from_iter(patch_tables.map(Name::to_string)))
        .bind(project)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn choices(&mut self, plan: PlanId) -> Result<Option<Choices>> {
        self.optional(
            query_scalar("SELECT choices FROM plans WHERE id = $1 AND choices IS NOT NULL")
                .bind(plan),
        )
        .await
    }

    /// What the project's unprotected environments have built and serve, newest first.
    pub async fn developed(&mut self, project: ProjectId) -> Result<Vec<Snapshot>> {
        let sql = "SELECT to_json(s) FROM environments e
                   JOIN served v ON v.environment_id = e.id AND v.until IS NULL
                   JOIN snapshots s ON (s.id, s.environment_id) = (v.snapshot_id, e.id)
                   WHERE e.project_id = $1 AND NOT e.protected ORDER BY s.position DESC";
        self.all(query_scalar(sql).bind(project)).await
    }

    /// What the plans that this one is a rebase of have built, newest first.
    pub async fn built_before(&mut self, plan: PlanId) -> Result<Vec<Snapshot>> {
        let sql = "WITH RECURSIVE earlier (id) AS (
                       SELECT rebase_of FROM plans WHERE id = $1
                       UNION SELECT rebase_of FROM plans JOIN earlier USING (id))
                   SELECT to_json(s) FROM snapshots s JOIN earlier e ON e.id = s.plan_id
                   WHERE NOT expired ORDER BY position DESC";
        self.all(query_scalar(sql).bind(plan)).await
    }

    /// `None` until the plan has chosen.
    pub async fn candidate(&mut self, plan: PlanId, base: &Snapshots) -> Result<Option<Snapshots>> {
        let sql = "SELECT (SELECT coalesce(json_object_agg(c.key, to_json(s)), '{}')
                           FROM jsonb_each_text(candidate) c LEFT JOIN snapshots s ON s.id = c.value::uuid)
                   FROM plans WHERE id = $1 AND candidate IS NOT NULL";
        let delta: Option<BTreeMap<Name, Option<Snapshot>>> =
            self.optional(query_scalar(sql).bind(plan)).await?;
        Ok(delta.map(|delta| {
            let mut candidate = base.clone();
            for (model, snapshot) in delta {
                match snapshot {
                    Some(snapshot) => candidate.insert(model, snapshot),
                    None => candidate.remove(&model),
                };
            }
            candidate
        }))
    }
}

/// Each model whose snapshot differs, with its new one; `None` where it has gone.
fn delta<'a>(
    before: &'a Snapshots,
    after: &'a Snapshots,
) -> BTreeMap<&'a Name, Option<SnapshotId>> {
    let id = |snapshots: &Snapshots, model: &Name| snapshots.get(model).map(|snapshot| snapshot.id);
    let models = before.keys().chain(after.keys());
    let differing = models.filter(|model| id(before, model) != id(after, model));
    differing.map(|model| (model, id(after, model))).collect()
}
