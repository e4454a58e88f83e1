//! A swap: the views that change when an environment moves from one lineup to another.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::environment::Environment;
use super::id::{EnvironmentId, PlanId, ProjectId};
use super::lineup::Lineup;
use super::takeover::{Claim, Handover};
use crate::compiler::{Column, Name};

#[derive(Clone, Debug)]
pub struct Swap {
    pub project: ProjectId,
    pub environment: EnvironmentId,
    pub changes: Vec<ViewChange>,
}

#[derive(Clone, Debug)]
pub struct ViewChange {
    pub name: Name,
    pub model: Name,
    pub before: Option<View>,
    /// `None` drops the view.
    pub after: Option<View>,
    /// Roles that lose their right to write through it.
    pub writers: BTreeSet<String>,
    /// Set where it takes its name over from another tool.
    pub handover: Option<Handover>,
}

/// What an environment shows of one model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pub relation: Name,
    pub columns: Vec<Column>,
    pub description: Option<String>,
    pub column_descriptions: BTreeMap<String, String>,
    pub readers: BTreeSet<String>,
    pub filters: Vec<RowFilter>,
}

/// Members of the role see only the rows for which the condition holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowFilter {
    pub role: String,
    pub condition: String,
}

/// The warehouse's own record of which plan an environment serves. It is written in the swap's
/// transaction, so after a crash it, and not the state database, tells what happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    pub environment: EnvironmentId,
    /// `None` before the first release.
    pub plan: Option<PlanId>,
}

/// Something in the warehouse that a swap would damage, or that would stop it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub model: Name,
    /// The object in the way, such as `view bi.report`.
    pub object: String,
    pub message: String,
    /// SQL that takes it out of the way.
    pub mend: Option<String>,
}

impl Obstacle {
    pub fn new(model: &Name, object: &str, message: String) -> Self {
        Self { model: model.clone(), object: object.into(), message, mend: None }
    }

    pub fn mend(self, sql: String) -> Self {
        Self { mend: Some(sql), ..self }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.mend.iter().try_for_each(|sql| write!(f, "; to mend that, run `{sql}`"))
    }
}

impl Swap {
    pub fn taking_over(mut self, handovers: &BTreeMap<Name, Handover>) -> Self {
        for change in &mut self.changes {
            change.handover = handovers.get(&change.name).cloned();
        }
        self
    }

    pub fn claims(&self) -> Vec<Claim<'_>> {
        let claims = self.handovers().map(|(handover, view)| Claim {
            handover,
            columns: &view.columns,
            has_filters: !view.filters.is_empty(),
        });
        claims.collect()
    }

    /// Each with the view that takes the name.
    pub fn handovers(&self) -> impl Iterator<Item = (&Handover, &View)> {
        self.changes.iter().filter_map(|change| change.handover.as_ref().zip(change.after.as_ref()))
    }

    /// `shown` is what the environment's own views show now: nothing, before its first release.
    pub fn between(
        project: ProjectId,
        environment: &Environment,
        shown: &Lineup,
        next: &Lineup,
    ) -> Self {
        let mut before = views(environment, shown);
        let mut changes = vec![];
        for (name, (model, after)) in views(environment, next) {
            let before = before.remove(&name).map(|(_, view)| view);
            if before.as_ref() != Some(&after) {
                changes.push(ViewChange {
                    name,
                    model,
                    before,
                    after: Some(after),
                    writers: BTreeSet::new(),
                    handover: None,
                });
            }
        }
        changes.extend(before.into_iter().map(|(name, (model, view))| ViewChange {
            name,
            model,
            before: Some(view),
            after: None,
            writers: BTreeSet::new(),
            handover: None,
        }));
        Self { project, environment: environment.id, changes }
    }
}

fn views(environment: &Environment, lineup: &Lineup) -> BTreeMap<Name, (Name, View)> {
    let suffix = lineup.code.project.environment_suffix;
    let views = lineup.code.models().filter_map(|model| {
        let snapshot = lineup.snapshots.get(&model.name)?;
        let view = View {
            relation: snapshot.relation.clone(),
            columns: snapshot.columns.clone(),
            description: model.fittings.description.clone(),
            column_descriptions: model.fittings.column_descriptions.clone(),
            readers: model.fittings.readers.clone(),
            filters: lineup.filters(&model.name),
        };
        Some((environment.view_name(&model.name, suffix), (model.name.clone(), view)))
    });
    views.collect()
}
