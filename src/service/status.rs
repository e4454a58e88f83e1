//! Whether a product is safe to use, and the holds by which people say that it is not.

use std::collections::BTreeSet;

use super::projects::find_environment;
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::environment::Environment;
use crate::domain::governance::{Product, anyone_of};
use crate::domain::lineup::Lineup;
use crate::domain::log::Act;
use crate::domain::project::Project;
use crate::domain::review::Standing;
use crate::domain::status::{Cause, Facts, NewHold, ProductStatus};
use crate::domain::words;

/// A product, where it is served.
struct Served {
    project: Project,
    environment: Environment,
    lineup: Lineup,
    product: Product,
}

impl Service {
    pub async fn product_status(
        &self,
        caller: &Caller,
        project: &str,
        environment: &str,
        product: &str,
    ) -> Result<ProductStatus> {
        let project = self.enter(caller, project, Action::ReadRecords).await?;
        self.status_of(&self.find_product(project, environment, product).await?).await
    }

    /// Puts a hold on a product, or with `None` lifts it. Releases go on, so that a fix can ship.
    pub async fn hold(
        &self,
        caller: &Caller,
        project: &str,
        environment: &str,
        product: &str,
        new: Option<NewHold>,
    ) -> Result<ProductStatus> {
        let project = self.enter(caller, project, Action::Read).await?;
        let served = self.find_product(project, environment, product).await?;
        let Served { project, environment, product, .. } = &served;
        let actor = &caller.actor;
        if !actor.may(&project.name, Action::Release)
            && !Standing::of(actor, &project.name).owns(&actor.person, &product.owners)
        {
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
            let hold = new.map(|new| caller.declares(&new.reason));
            Ok(db.set_hold(environment.id, &product.name, hold.as_ref()).await?)
        })
        .await?;
        self.status_of(&served).await
    }

    async fn find_product(
        &self,
        project: Project,
        environment: &str,
        name: &str,
    ) -> Result<Served> {
        let environment =
            find_environment(&mut self.store.read().await?, &project, environment).await?;
        let lineup = self.lineup(project.id, environment.release).await?;
        let code = &lineup.code;
        let all: BTreeSet<_> = code.models().map(|model| code.governance.product(model)).collect();
        let Some(product) = all.iter().find(|product| product.name == name).cloned() else {
            let hint = words::did_you_mean(name, all.iter().map(|product| &product.name));
            return Err(Error::NotFound(format!(
                "`{}` has no product `{name}`{hint}",
                environment.name
            )));
        };
        Ok(Served { project, environment, lineup, product })
    }

    async fn status_of(&self, served: &Served) -> Result<ProductStatus> {
        let Served { project, environment, lineup, product } = served;
        let mut db = self.store.read().await?;
        let hold = db.hold_of(environment.id, &product.name).await?;
        let failures = &db.failures(environment.id).await?;
        let mut drift = db.drift(environment.id).await?;
        let mut unreviewed = vec![];
        for plan in db.broken_glass(project.id, &environment.name).await? {
            let (Some(number), Some(glass)) = (plan.release, &plan.break_glass) else { continue };
            let owed = glass.unreviewed(&db.reviews(plan.id).await?, project.allow_self_approval);
            if !owed.is_empty() && !db.is_undone(project.id, number).await? {
                unreviewed.extend(owed.into_iter().map(|it| (number, it.clone())));
            }
        }
        drop(db);
        // Looking for drift is too dear for every call, but what was seen may be mended by now.
        if drift.iter().any(|it| it.kind.changes_rows()) {
            drift = self.look_for_drift(project, environment).await?.unwrap_or(drift);
        }
        let relations = Vec::from_iter(lineup.snapshots.values().map(|it| &it.relation));
        let tables = &self.warehouse.published(&relations).await?;

        let (unreviewed, drift) = (&unreviewed, &drift);
        let facts = Facts { lineup, tables, failures, unreviewed, drift, now: now() };
        let (found, through) = facts.judge(&product.name);
        let held = hold.iter().map(|hold| (Cause::Hold, format!("it is on hold {hold}")));
        let (causes, reasons): (Vec<_>, Vec<_>) = held.chain(found).unzip();
        let declared = lineup.code.governance.named(&product.name);
        Ok(ProductStatus {
            product: product.name.clone(),
            environment: environment.name.clone(),
            release: environment.release,
            version: declared.and_then(|it| it.promises.version).map(|it| it.to_string()),
            safe_to_use: causes.is_empty(),
            reasons,
            causes,
            through,
            hold,
        })
    }
}
