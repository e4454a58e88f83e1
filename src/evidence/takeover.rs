//! A plan that shadows or adopts: what it takes over, and how its models differ from their incumbents.

use super::{Subject, fold};
use crate::compiler::incremental::Strategy;
use crate::compiler::{Model, Name};
use crate::domain::change::Change;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::packet::Rollback;
use crate::domain::schema::{Retyping, SchemaDiff};
use crate::domain::takeover::{
    Basis, Fate, Handover, Kept, Mode, Predecessor, TakenOver, Takeover, TakeoverReport,
    merges_batches,
};
use crate::domain::words;
use crate::warehouse::{Result, Rowset, Slice};

/// The rows of a model's incumbent: of the time that the plan has built, where that is cut short.
pub fn rows(subject: &Subject, name: &Name) -> Result<Option<Rowset>> {
    let found = subject.choices.handovers.get(name).zip(subject.proposed().model(name));
    let Some((Handover { incumbent, .. }, model)) = found else { return Ok(None) };
    let (options, columns) = (&subject.plan.options, incumbent.columns.clone());
    let built = subject.computed(name).hull();
    let built = built.filter(|_| options.start.is_some() || options.end.is_some());
    let sql = match built.and_then(|built| Slice::of(model, built)) {
        Some(slice) => {
            let condition = subject.warehouse.condition(&slice, &columns)?;
            format!("(SELECT * FROM {} WHERE {condition})", name.sql())
        }
        None => name.sql(),
    };
    Ok(Some(Rowset { sql, columns }))
}

pub fn check(subject: &Subject, changes: &[Change]) -> (Option<TakeoverReport>, Vec<Finding>) {
    let Some(takeover) = &subject.plan.options.takeover else { return (None, vec![]) };
    let (mut models, mut findings, mut moved) = (vec![], vec![], vec![]);
    for change in changes {
        let name = &change.model;
        let found = subject.choices.handovers.get(name).zip(subject.proposed().model(name));
        let Some((handover, model)) = found else { continue };
        let case = Case { subject, takeover, handover, model };
        moved.extend(case.rows(change));
        findings.extend([case.intervals(), case.writers()].into_iter().flatten());
        findings.extend(case.columns());
        models.push(case.account());
    }
    findings.extend(fold::by_cause(subject, moved));
    let report = TakeoverReport { mode: takeover.mode, from: takeover.from.name().into(), models };
    (Some(report), findings)
}

struct Case<'a> {
    subject: &'a Subject<'a>,
    takeover: &'a Takeover,
    handover: &'a Handover,
    model: &'a Model,
}

impl Case<'_> {
    fn finding(&self, grade: Grade, about: &str, message: String) -> Finding {
        let grade = if grade == Grade::Blocked { grade } else { self.subject.tempered(grade) };
        Finding::new(Check::Takeover, grade, Some(&self.model.name), about, message)
    }

    fn account(&self) -> TakenOver {
        let Handover { incumbent, aside, .. } = self.handover;
        let name = &self.model.name;
        let kept = self.subject.legacies.get(name);
        let snapshot = self.subject.candidate.snapshots.get(name);
        let is_in_place = snapshot.is_some_and(|it| self.handover.is_in_place(&it.columns));
        let fate = match incumbent.restoration.clone().filter(|_| is_in_place) {
            Some(restoration) => Fate::Redefined { restoration },
            None => Fate::SetAside {
                name: aside.clone(),
                restoration: self
                    .subject
                    .warehouse
                    .moving()
                    .map(|it| it.restoration(name, aside))
                    .unwrap_or_default(),
            },
        };
        TakenOver {
            model: name.clone(),
            kind: incumbent.kind,
            owner: incumbent.owner.clone(),
            kept: kept.map(|it| Kept { intervals: it.built.iter().collect(), basis: it.basis }),
            fate: (self.takeover.mode == Mode::Adopt).then_some(fate),
        }
    }

    fn rows(&self, change: &Change) -> Option<Finding> {
        let movement = change.measured().filter(|it| it.rows.moved())?;
        let (tool, computed) = (self.takeover.from.name(), self.subject.computed(&self.model.name));
        let (grade, why) = match self.handover.keeps_rows {
            true => (
                if movement.rows.removed > 0 { Grade::Suspicious } else { Grade::Review },
                match computed.is_empty() {
                    true => format!("{tool} has written it since it was copied"),
                    false => format!(
                        "{} is computed on top of its rows",
                        words::list(computed.iter(), ", ")
                    ),
                },
            ),
            false => (
                Grade::Review,
                format!("the code differs, or the sources have moved since {tool} built it"),
            ),
        };
        Some(self.finding(grade, "rows", format!("against what {tool} serves, {movement}; {why}")))
    }

    fn intervals(&self) -> Option<Finding> {
        let legacy = self.subject.legacies.get(&self.model.name);
        let legacy = legacy.filter(|_| self.takeover.mode == Mode::Adopt)?;
        let appends = self.model.kind.strategy() == Some(&Strategy::Unmanaged { overwrite: None });
        let message = match (legacy.basis, &self.takeover.from) {
            (_, Predecessor::Dbt) if merges_batches(self.model) => {
                let message = format!(
                    "dbt is taken to have built {}; a batch of those that it has missed stays missing",
                    legacy.built.hull()?
                );
                return Some(self.finding(Grade::Review, "intervals", message));
            }
            (_, Predecessor::Dbt) | (Basis::Recorded, _) => return None,
            (Basis::Assumed, _) => format!(
                "no interval of it was found in {}'s state, so its rows are taken to cover {}",
                self.takeover.from.name(),
                legacy.built.hull()?
            ),
            (Basis::Exported, _) if appends => format!(
                "the export ends with {}; whatever SQLMesh has added since would be added again",
                legacy.built.iter().last()?
            ),
            (Basis::Exported, _) => return None,
        };
        Some(self.finding(Grade::Suspicious, "intervals", message))
    }

    fn writers(&self) -> Option<Finding> {
        let writers = words::names(&self.handover.incumbent.writers);
        let message =
            format!("{writers} can write it today; afterwards only its releases and runs do");
        (!writers.is_empty() && self.takeover.mode == Mode::Adopt)
            .then(|| self.finding(Grade::Review, "writers", message))
    }

    /// Where the table is given other columns than the model's own code has.
    fn columns(&self) -> Vec<Finding> {
        let Some(snapshot) = self.subject.candidate.snapshots.get(&self.model.name) else {
            return vec![];
        };
        let had = &self.handover.incumbent.columns;
        let validity = self.model.kind.strategy().into_iter().flat_map(Strategy::added_columns);
        let lacking = words::names(validity.filter(|name| had.iter().all(|it| it.name != *name)));
        let retyped = SchemaDiff::between(&self.handover.gives, &snapshot.columns).retyped;
        let retyped = |is_lossless: bool| {
            let such = retyped.iter().filter(|it| (it.how == Retyping::Widened) == is_lossless);
            let such =
                such.map(|it| format!("`{}` as {} and not {}", it.name, it.after, it.before));
            words::list(such, ", ")
        };
        let (vestigial, wider, other) =
            (words::names(&snapshot.vestigial), retyped(true), retyped(false));
        let found = [
            (
                Grade::Blocked,
                &lacking,
                format!("its history has no {lacking}, so its closed rows cannot be told"),
            ),
            (
                Grade::Suspicious,
                &vestigial,
                format!("the code does not give {vestigial}, so new rows have NULL there"),
            ),
            (Grade::Review, &other, format!("it keeps {other}, and new values are cast to that")),
            (Grade::Expected, &wider, format!("it keeps {wider}, until its code next changes")),
        ];
        let found = found.into_iter().filter(|(_, columns, _)| !columns.is_empty());
        found.map(|(grade, columns, message)| self.finding(grade, columns, message)).collect()
    }
}

pub fn way_back(TakeoverReport { mode, from, .. }: &TakeoverReport) -> Rollback {
    if *mode == Mode::Shadow {
        let how = "A shadow plan is never promoted, so there is nothing to undo.".into();
        return Rollback { how, ..Rollback::default() };
    }
    let how = format!(
        "Nothing of {from}'s is dropped. `assent show --way-back` prints the SQL that gives it its \
         names back, or `assent eject` leaves Assent's rows under them as plain tables."
    );
    let limits = vec![
        format!(
            "{from}'s own tables stay as they are at the release, without the rows of later runs."
        ),
        "`assent rollback` does not undo an adoption.".into(),
    ];
    Rollback { restores: None, how, limits }
}
