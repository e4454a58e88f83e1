//! What a promotion does to production's own tables once the swap has gone through. Coming after
//! it, none of this is left behind by a plan that is stopped.

use super::builder::{Order, login_for};
use super::examine::all_built;
use super::jobs::Case;
use super::progress::Tracker;
use super::{Result, Service};
use crate::domain::interval::Interval;
use crate::domain::job::Fence;
use crate::domain::lineup::{self, Lineup};
use crate::domain::snapshot::Snapshot;
use crate::domain::swap::Marker;

impl Service {
    pub(super) async fn follow_up(&self, fence: Fence, case: &Case) -> Result<()> {
        let Case { project, plan, environment } = case;
        let served = self.lineup(project.id, plan.base_release).await?;
        let code = self.code_of(project.id, plan).await?;
        let mut db = self.store.read().await?;
        let snapshots = db.candidate(plan.id, &served.snapshots).await?.unwrap_or_default();
        let patches = db.choices(plan.id).await?.unwrap_or_default().patches;
        drop(db);
        let live = Lineup { code, snapshots, ..Lineup::default() };
        let secrets = self.secrets(project, &[&served.code, &live.code]).await?;
        let warehouse = self.warehouse_for(project, &secrets).await?;
        let own =
            || live.snapshots.values().filter(|snapshot| snapshot.environment_id == environment.id);

        // Reused tables get the indexes and constraints of the new code, which were rehearsed.
        for Snapshot { model, relation, .. } in own().filter(|snapshot| snapshot.plan_id != plan.id)
        {
            let fittings = |side: &Lineup| {
                side.code.model(model).filter(|it| it.kind.has_table()).map(lineup::fittings)
            };
            if let Some(new) = fittings(&live).filter(|new| fittings(&served).as_ref() != Some(new))
            {
                warehouse.fit(fence, relation, &new).await?;
            }
        }
        if patches.is_empty() {
            return Ok(());
        }

        // Like the plan's new tables, those that it patched reach its time, as a run would build them.
        let marker = Some(Marker { environment: environment.id, plan: Some(plan.id) });
        let touched = own().filter(|snapshot| {
            snapshot.plan_id == plan.id || patches.contains_key(&snapshot.model)
        });
        let bounds = Interval::between(None, case.options(&served.code, &live.code)?.until);
        let orders = touched.map(|snapshot| {
            let order = Order::live(snapshot, login_for(environment), marker);
            (snapshot.model.clone(), Order { bounds: order.bounds.within(bounds), ..order })
        });
        let orders = orders.collect();
        let tables = warehouse
            .published(&Vec::from_iter(live.snapshots.values().map(|it| &it.relation)))
            .await?;
        let tracker = Tracker::default();
        let builder = self
            .builder(fence, project, (&live, &secrets), tables, plan.execution_time, &tracker)
            .await?;
        all_built(&builder.build("catching up", &orders).await?)
    }
}
