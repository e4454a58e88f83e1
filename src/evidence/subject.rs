//! What every check is given.

use std::collections::BTreeMap;
use std::time::Duration;

use super::concurrently;
use crate::compiler::{Comparison, Diagnostic, ModelChange, Name};
use crate::domain::DateTime;
use crate::domain::candidate::Choices;
use crate::domain::code::Code;
use crate::domain::diff::Row;
use crate::domain::endpoint::Endpoint;
use crate::domain::finding::Grade;
use crate::domain::interval::Intervals;
use crate::domain::job::Fence;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::plan::Plan;
use crate::domain::progress::Steps;
use crate::domain::replaced::Replaced;
use crate::domain::secrets::Secrets;
use crate::domain::snapshot::Tables;
use crate::domain::swap::Swap;
use crate::domain::takeover::Legacy;
use crate::integrations::outbound::Outbound;
use crate::python::Runtime;
use crate::warehouse::{Error, Login, Result, RowPatch, Rowset, Warehouse, refusal};

/// What is examined: a plan's candidate, built, beside what its environment serves.
pub struct Subject<'a> {
    pub warehouse: &'a dyn Warehouse,
    pub fence: Fence,
    pub login: Login,
    pub concurrency: usize,
    pub steps: &'a dyn Steps,
    pub time: DateTime,
    pub plan: &'a Plan,
    pub protected: bool,
    pub rollback_window: Duration,
    pub served: &'a Lineup,
    pub candidate: &'a Lineup,
    pub comparison: &'a Comparison,
    /// The comparison's, by model.
    pub changes: BTreeMap<&'a Name, &'a ModelChange>,
    pub choices: &'a Choices,
    pub tables: &'a Tables,
    pub patches: &'a BTreeMap<Name, RowPatch>,
    pub legacies: &'a BTreeMap<Name, Legacy>,
    pub swap: &'a Swap,
    pub secrets: &'a Secrets,
    /// What earlier releases replaced in the models that are edited, added or removed.
    pub replaced: &'a BTreeMap<Name, Vec<Replaced>>,
    pub endpoints: &'a [Endpoint],
    pub outbound: &'a Outbound,
    pub python: Option<&'a Runtime>,
}

impl<'a> Subject<'a> {
    pub(super) fn released(&self) -> &'a Code {
        &self.served.code
    }

    pub(super) fn proposed(&self) -> &'a Code {
        &self.candidate.code
    }

    pub(super) fn change(&self, model: &Name) -> Option<&ModelChange> {
        self.changes.get(model).copied()
    }

    /// The results of `work`, which has a part for each of some models, as a step that people can follow.
    pub(super) async fn step<T>(
        &self,
        name: &str,
        work: Vec<impl Future<Output = Result<T>>>,
    ) -> Result<Vec<T>> {
        self.steps.begin(name, work.len());
        let counted = Vec::from_iter(work.into_iter().map(|work| self.counted(work)));
        let results = concurrently(self.concurrency, counted).await;
        self.steps.begin("checking the rest", 0);
        results
    }

    async fn counted<T>(&self, work: impl Future<Output = T>) -> T {
        let done = work.await;
        self.steps.advance();
        done
    }

    /// Whether the candidate shows `model` from another table or view, or with a patch under it.
    pub(super) fn replaces(&self, model: &Name) -> bool {
        self.served.relation(model) != self.candidate.relation(model)
            || self.candidate.overlays.contains_key(model)
    }

    /// The intervals of `model` that the plan computes, as opposed to keeping or copying.
    pub(super) fn computed(&self, model: &Name) -> Intervals {
        match (self.patches.get(model), self.candidate.snapshots.get(model)) {
            (_, Some(own)) if let Some(legacy) = self.legacies.get(model) => {
                self.built(&own.relation).minus(&legacy.built)
            }
            (Some(patch), _) => self.built(&patch.rows),
            (_, Some(own)) if own.plan_id == self.plan.id => {
                match own.origin.as_ref().filter(|it| !it.adopted) {
                    Some(origin) => origin
                        .redo
                        .map(|redo| self.built(&own.relation).within(redo))
                        .unwrap_or_default(),
                    None => self.built(&own.relation),
                }
            }
            _ => Intervals::default(),
        }
    }

    pub(super) fn built(&self, table: &Name) -> Intervals {
        self.tables.get(table).map(|it| it.intervals.clone()).unwrap_or_default()
    }

    /// Whether the plan asks owners for something new. Development asks nobody, and a rollback
    /// returns to what they had approved, so moving data is the very point of both.
    pub(super) fn is_proposal(&self) -> bool {
        self.protected && self.plan.rollback_of.is_none()
    }

    /// The grade of a movement that a proposal would have to answer for.
    pub(super) fn tempered(&self, grade: Grade) -> Grade {
        if self.is_proposal() { grade } else { grade.min(Grade::Review) }
    }

    /// Runs SQL from the rules on a lineup's rows. Gives why, if it cannot.
    pub(super) async fn answer(
        &self,
        lineup: &Lineup,
        sql: &str,
    ) -> Result<Result<Vec<Row>, String>> {
        let rendered = lineup.renderer(When::at(self.time), &Overlays::new()).sql(sql);
        match rendered {
            Ok(sql) => refusal(self.warehouse.answer(self.login, &sql).await),
            Err(error) => Ok(Err(error.message)),
        }
    }

    /// The same for SQL that must give one value.
    pub(super) async fn value(
        &self,
        lineup: &Lineup,
        sql: &str,
    ) -> Result<Result<Option<String>, String>> {
        Ok(self.answer(lineup, sql).await?.and_then(|rows| match rows.concat().as_slice() {
            [value] => Ok(value.clone()),
            _ => Err("it does not give exactly one value".into()),
        }))
    }
}

/// A model's rows in `lineup`. An embedded model has none.
pub fn rowset(lineup: &Lineup, model: &Name, when: When) -> Result<Option<Rowset>> {
    let sql = lineup.renderer(when, &Overlays::new()).rows(model).map_err(unrendered)?;
    Ok(sql
        .zip(lineup.snapshots.get(model))
        .map(|(sql, snapshot)| Rowset { sql, columns: snapshot.columns.clone() }))
}

pub fn unrendered(error: Diagnostic) -> Error {
    Error::Refused(error.to_string())
}
