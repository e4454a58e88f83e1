//! Whether a product is safe to use, and the holds by which people say that it is not.

use std::collections::BTreeSet;

use super::products::Served;
use super::{Caller, Error, Released, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::allowed::may_hold;
use crate::domain::code::Code;
use crate::domain::environment::Environment;
use crate::domain::event::News;
use crate::domain::governance::anyone_of;
use crate::domain::log::Act;
use crate::domain::status::{Facts, NewHold, ProductStatus, reaches};
use crate::domain::timeline::{self, Track};
use crate::store::Db;

impl Service {
    /// How far each of an environment's tables is built.
    pub async fn timeline(
        &self,
        caller: &Caller,
        of: Released<'_>,
    ) -> Result<(Environment, Vec<Track>)> {
        let Served { project, environment, lineup } = self.visit(caller, of, Action::Read).await?;
        let failures = self.store.read().await?.failures(environment.id).await?;
        let relations = Vec::from_iter(lineup.snapshots.values().map(|it| &it.relation));
        let tables = self.warehouse(&project).await?.published(&relations).await?;
        Ok((environment, timeline::tracks(&lineup, &tables, &failures, now())))
    }

    /// Puts a hold on a product, or with `None` lifts it. Releases go on, so that a fix can ship.
    pub async fn hold(
        &self,
        caller: &Caller,
        of: Released<'_>,
        product: &str,
        new: Option<NewHold>,
    ) -> Result<ProductStatus> {
        let served = self.visit(caller, of, Action::Read).await?;
        let (Served { project, environment, lineup }, product) =
            (&served, served.product(product)?);
        let actor = &caller.actor;
        if !may_hold(actor, &project.name, &product) {
            return Err(Error::Forbidden(format!(
                "this needs the role `{}:releaser`, or a reviewer who owns the product: {}",
                project.name,
                anyone_of(&product.owners)
            )));
        }
        let action = if new.is_some() { "hold_product" } else { "unhold_product" };
        let detail = serde_json::json!({"environment": environment.name, "hold": new});
        let act = Act::within(&project.name, action).on(&product.name).with(&detail);
        self.change(caller, act, async |db| {
            let reason = new.as_ref().map(|new| &new.reason);
            let news = News::of_hold(&lineup.code, &product.name, &actor.person, reason);
            db.publish(project.id, environment, news).await?;
            let hold = reason.map(|reason| caller.declares(reason));
            Ok(db.set_hold(environment.id, &product.name, hold.as_ref()).await?)
        })
        .await?;
        Ok(self.facts(&served).await?.status(&product.name))
    }

    pub(super) async fn facts(&self, served: &Served) -> Result<Facts> {
        let Served { project, environment, lineup } = served;
        let products = lineup.code.products();
        let products = Vec::from_iter(products.iter().map(|product| product.name.as_str()));
        let mut db = self.store.read().await?;
        let holds = db.holds(environment.id).await?;
        let latest = db.latest_releases(environment.id, &products).await?;
        let failures = db.failures(environment.id).await?;
        let mut drift = db.drift(environment.id).await?;
        let mut unreviewed = vec![];
        for plan in db.broken_glass(project.id, &environment.name).await? {
            let (Some(number), Some(glass)) = (plan.release, &plan.break_glass) else { continue };
            let owed = glass.unreviewed(&db.reviews(plan.id).await?, project.allow_self_approval);
            if !owed.is_empty() && !db.is_undone(project.id, number).await? {
                unreviewed.extend(owed.into_iter().map(|it| (number, it)));
            }
        }
        drop(db);
        // Looking for drift is too dear for every call, but what was seen may be mended by now.
        if drift.iter().any(|it| it.kind.changes_rows()) {
            drift = self.look_for_drift(project, environment).await?.unwrap_or(drift);
        }
        let relations = Vec::from_iter(lineup.snapshots.values().map(|it| &it.relation));
        let tables = self.warehouse(project).await?.published(&relations).await?;
        let (environment, code, now) = (environment.clone(), lineup.code.clone(), now());
        let reaches = reaches(lineup, &tables, now);
        Ok(Facts { environment, code, reaches, failures, holds, latest, unreviewed, drift, now })
    }
}

/// A hold is about rows, so where a release renames its product, it goes with the models.
pub async fn move_holds(
    db: &mut Db,
    environment: &Environment,
    [before, after]: [&Code; 2],
) -> Result<()> {
    let holds = db.holds(environment.id).await?;
    for (old, hold) in holds.iter().filter(|(old, _)| after.models_of(old).next().is_none()) {
        let models = before.models_of(old).filter_map(|model| after.model(&model.name));
        let heirs: BTreeSet<_> = models.map(|model| after.governance.product(model).name).collect();
        for heir in heirs.iter().filter(|heir| !holds.contains_key(*heir)) {
            db.set_hold(environment.id, heir, Some(hold)).await?;
        }
        if !heirs.is_empty() {
            db.set_hold(environment.id, old, None).await?;
        }
    }
    Ok(())
}
