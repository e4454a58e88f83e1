//! The packet's sections on metrics, contracts, freshness, policies, consumers and evals.

use super::Tone::*;
use super::{Cell, Document, cell};
use crate::domain::diff::Row;
use crate::domain::eval::{AttachedEval, EvalResult};
use crate::domain::governance::anyone_of;
use crate::domain::measure::{
    ConsumerImpact, ContractResult, Freshness, MetricResult, PolicyResult, Shift,
};
use crate::domain::unit_test::TestResult;
use crate::domain::words;

impl Document {
    pub(super) fn metrics(&mut self, metrics: &[MetricResult]) {
        let mut rows = vec![];
        for metric in metrics {
            let row = |name: Cell, shift: &Shift| {
                let is_new = metric.definition.before.is_none();
                let before =
                    if is_new { String::new() } else { words::value(shift.before.as_deref()) };
                let tone = if !is_new && shift.exceeds(metric.tolerance.unwrap_or(0.0)) {
                    Notable
                } else {
                    Plain
                };
                vec![
                    name,
                    cell(Plain, before),
                    cell(tone, words::value(shift.after.as_deref())),
                    cell(tone, shift.share()),
                ]
            };
            rows.extend(metric.total.as_ref().map(|total| row(cell(Strong, &metric.name), total)));
            for by in &metric.by {
                for segment in by.segments.iter().take(by.moved as usize) {
                    let name =
                        format!("  {} {}", by.dimension, words::value(segment.value.as_deref()));
                    rows.push(row(cell(Plain, name), &segment.shift));
                }
            }
        }
        self.data(&["metric", "before", "after", "change"], rows);
    }

    pub(super) fn contracts(&mut self, contracts: &[ContractResult]) {
        for ContractResult { product, file, version, held, broken, unchecked } in contracts {
            let version = match (&version.before, &version.after) {
                (Some(old), Some(new)) if old != new => format!(" {old} → {new}"),
                (_, new) => new.as_ref().map(|new| format!(" {new}")).unwrap_or_default(),
            };
            self.line(
                Plain,
                format!("{product}{version} ({file}): {held} of its terms were checked and hold."),
            );
            broken.iter().for_each(|what| self.item(Bad, what));
            unchecked.iter().for_each(|what| self.item(Faint, format!("not checked: {what}")));
        }
    }

    pub(super) fn freshness(&mut self, results: &[Freshness]) {
        let rows = results.iter().map(|result| {
            vec![
                cell(Plain, &result.model),
                cell(Plain, result.through.map_or("no data".into(), words::minute)),
                cell(
                    Plain,
                    words::duration(std::time::Duration::from_secs(result.promised_seconds)),
                ),
                if result.kept { cell(Good, "kept") } else { cell(Bad, "missed") },
            ]
        });
        self.table(&["model", "data through", "promise", ""], rows);
    }

    pub(super) fn policies(&mut self, results: &[PolicyResult]) {
        let rows = results.iter().map(|PolicyResult { model, role, policies, before, after }| {
            let [old, new] =
                [before, after].map(|visible| visible.map(|it| it.to_string()).unwrap_or_default());
            let tone = if before == after { Plain } else { Notable };
            vec![
                cell(Plain, model),
                cell(Plain, role),
                cell(Faint, words::list(policies, ", ")),
                cell(Plain, old),
                cell(tone, new),
            ]
        });
        self.table(&["model", "role", "policies", "sees today", "will see"], rows);
    }

    pub(super) fn consumers(&mut self, consumers: &[ConsumerImpact]) {
        let rows = consumers.iter().map(|ConsumerImpact { name, kind, owners, reached, moved }| {
            let effect = match moved.is_empty() {
                true => cell(
                    Plain,
                    format!("nothing that it reads moves in {}", words::list(reached, ", ")),
                ),
                false => {
                    cell(Notable, format!("what it reads moves in {}", words::list(moved, ", ")))
                }
            };
            vec![
                cell(Strong, name),
                cell(Faint, words::label(kind)),
                cell(Plain, anyone_of(owners)),
                effect,
            ]
        });
        self.table(&["consumer", "type", "owners", "effect"], rows);
    }

    pub(super) fn evals(&mut self, evals: &[EvalResult], attached: &[AttachedEval]) {
        let state = |passed| match passed {
            Some(true) => cell(Good, "passed"),
            Some(false) => cell(Bad, "failed"),
            None => cell(Odd, "not run"),
        };
        let name = |eval: &EvalResult| {
            format!(
                "{}.{}{}",
                eval.consumer,
                eval.name,
                if eval.released { " (released)" } else { "" }
            )
        };
        let run = evals.iter().map(|eval| {
            vec![state(eval.passed), cell(Plain, name(eval)), cell(Plain, &eval.verdict)]
        });
        let attached = attached.iter().map(|AttachedEval { result, attached_by, .. }| {
            let details = [
                Some(format!("attached by {}", attached_by.sub)),
                result.score.map(|it| format!("score {it}")),
            ];
            let details =
                details.into_iter().chain([result.summary.clone(), result.url.clone()]).flatten();
            vec![
                state(Some(result.passed)),
                cell(Plain, &result.name),
                cell(Plain, words::list(details, "; ")),
            ]
        });
        self.table(&["", "eval", "result"], run.chain(attached));
        for eval in evals.iter().filter(|eval| eval.ranking.is_some() || eval.pass_rate.is_some()) {
            let Some((before, after)) =
                eval.before.as_ref().zip(eval.after.as_ref()).filter(|(old, new)| old != new)
            else {
                continue;
            };
            let value = |rows: &[Row], at: usize| {
                rows.get(at)
                    .map(|row| words::value(row.first().and_then(Option::as_deref)))
                    .unwrap_or_default()
            };
            self.line(Plain, format!("{}: {}", name(eval), words::brief(&eval.question, 200)));
            let rows = (0..before.len().max(after.len())).map(|at| {
                let (old, new) = (value(before, at), value(after, at));
                vec![
                    cell(Faint, at + 1),
                    cell(Plain, &old),
                    cell(if old == new { Plain } else { Notable }, new),
                ]
            });
            self.data(&["", "before", "after"], rows);
        }
    }

    pub fn tests(&mut self, tests: &[TestResult]) {
        let failed: Vec<_> =
            tests.iter().filter_map(|test| Some((test, test.failure.as_ref()?))).collect();
        for (test, failure) in &failed {
            self.line(Bad, format!("{} ({}) fails on {}", test.name, test.file, test.model));
            failure.split("; ").for_each(|part| self.item(Plain, part));
        }
        self.line(Plain, format!("{} of {} passed.", tests.len() - failed.len(), tests.len()));
    }
}
