//! What a plan for a protected environment would mean for the unprotected ones.

use super::jobs::Case;
use super::sides::Sides;
use super::{Result, Service};
use crate::domain::candidate::Choices;
use crate::domain::environment::PRODUCTION;
use crate::domain::interval::Interval;
use crate::domain::packet::{Cleared, OtherEnvironment};
use crate::domain::patch::Cascade;
use crate::domain::words;
use crate::warehouse::Clearing;

impl Service {
    /// Development's own tables below a restatement must build those intervals again too.
    pub(super) async fn cleared_elsewhere(
        &self,
        Case { project, environment, .. }: &Case,
        choices: &Choices,
    ) -> Result<Vec<(Cleared, Clearing)>> {
        if choices.roots.is_empty() || !environment.protected {
            return Ok(vec![]);
        }
        let others = self.store.read().await?.live_environments(project.id, false).await?;
        let mut cleared = vec![];
        for other in others {
            let lineup = self.lineup(project.id, other.release).await?;
            for (model, extent) in Cascade::from(&lineup.code, &choices.roots).reached {
                let has_table =
                    lineup.code.model(&model).is_some_and(|model| model.kind.has_table());
                if let Some(own) = lineup
                    .snapshots
                    .get(&model)
                    .filter(|s| has_table && s.environment_id == other.id)
                {
                    let clearing = Clearing {
                        table: own.relation.clone(),
                        interval: extent.window().unwrap_or(Interval::ALL),
                        restated_at: None,
                    };
                    cleared.push((Cleared { environment: other.name.clone(), model }, clearing));
                }
            }
        }
        Ok(cleared)
    }

    /// An unprotected environment reads this one's tables, and keeps doing so until its next plan.
    pub(super) async fn other_environments(
        &self,
        Case { project, environment, .. }: &Case,
        sides: &Sides,
    ) -> Result<Vec<OtherEnvironment>> {
        if !environment.protected {
            return Ok(vec![]);
        }
        let mut db = self.store.read().await?;
        let [old, new] =
            [&sides.served, &sides.candidate].map(|side| &side.code.governance.policies);
        let mut affected = vec![];
        for other in db.live_environments(project.id, false).await? {
            let Some(release) = other.release else { continue };
            let snapshots = db.served(project.id, release).await?;
            let shared = snapshots
                .values()
                .filter(|it| sides.served.relation(&it.model) == Some(&it.relation));
            let (kept, patched): (Vec<_>, Vec<_>) = shared
                .filter(|it| {
                    sides.candidate.relation(&it.model) != Some(&it.relation)
                        || sides.patches.contains_key(&it.model)
                })
                .partition(|it| !sides.patches.contains_key(&it.model));
            let cleared = sides
                .cleared
                .iter()
                .filter(|(it, _)| it.environment == other.name)
                .map(|(it, _)| &it.model);
            let effects = [
                (
                    "until its next plan, it shows the replaced tables of",
                    words::some_names(kept.iter().map(|it| &it.model)),
                ),
                (
                    "it shares the patched rows of",
                    words::some_names(patched.iter().map(|it| &it.model)),
                ),
                ("it builds the restated intervals again in", words::some_names(cleared)),
            ];
            let effects = effects
                .iter()
                .filter(|(_, models)| !models.is_empty())
                .map(|(what, models)| format!("{what} {models}"));
            let policies = (old != new && environment.name == PRODUCTION)
                .then(|| "its views take the new row policies only with its next plan".into());
            let effect = words::list(effects.chain(policies), "; ");
            affected.extend(
                (!effect.is_empty()).then_some(OtherEnvironment { name: other.name, effect }),
            );
        }
        Ok(affected)
    }
}
