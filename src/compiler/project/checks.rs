//! Places the analysis's problems in their files, and checks the columns that headers name.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use super::Project;
use crate::compiler::diagnostic::MAX_FAULTS;
use crate::compiler::incremental::{Detection, Strategy};
use crate::compiler::name::show_identifier;
use crate::compiler::text::{Report, Text};
use crate::compiler::{Diagnostic, Kind, Model, Name, Problem, ProblemKind, lexer};

/// Where in its file a model's parts are, and what the linter is to pass over.
pub struct Places {
    pub query: Option<Text>,
    pub grain: Option<Text>,
    pub kind: Option<Text>,
    pub partition_columns: Vec<(String, Text)>,
    pub ignored_rules: BTreeSet<String>,
}

pub fn run(
    project: &mut Project,
    places: &BTreeMap<Name, Places>,
    problems: Vec<Problem>,
    report: &Report,
) {
    for problem in problems {
        place(project, &places[&problem.model], problem)
            .into_iter()
            .for_each(|found| report.add(found));
    }
    let target = project.target();
    for (name, model) in &mut project.models {
        let (recipe, places) = (&project.recipes[name], &places[name]);
        let Some(columns) = project.graph.columns(name) else { continue };
        let (columns, faults) = (BTreeSet::from_iter(columns), Cell::new(0));
        let unknown = |column: &str, at: &Text| {
            (!columns.contains(&*target.fold(column))).then(|| {
                let error =
                    at.error(format!("`{name}` has no column `{}`", show_identifier(column)));
                let is_early = faults.replace(faults.get() + 1) < MAX_FAULTS;
                if is_early { error.suggest(column, &columns) } else { error }
            })
        };
        for column in kind_columns(model) {
            unknown(&column, places.kind.as_ref().unwrap_or(&recipe.at))
                .into_iter()
                .for_each(|it| report.add(it));
        }
        // A kind that replaces partitions has been blamed already.
        let of_kind = kind_columns(model);
        for (column, at) in places.partition_columns.iter().filter(|it| !of_kind.contains(&it.0)) {
            unknown(column, at).into_iter().for_each(|it| report.add(it));
        }
        for audit in recipe.audits.iter().map(|checked| &checked.audit) {
            for error in audit.columns().iter().filter_map(|(column, at)| unknown(column, at)) {
                report.add(if audit.blocking { error } else { error.warning() });
            }
        }
        model.fittings.column_descriptions.retain(|column, _| {
            let error = unknown(column, &recipe.at);
            let message =
                |error: &Diagnostic| format!("{}, so its description is left out", error.message);
            error
                .map(|error| report.add(Diagnostic { message: message(&error), ..error }.warning()))
                .is_none()
        });
    }
}

fn place(project: &Project, places: &Places, problem: Problem) -> Option<Diagnostic> {
    let Problem { model, span, severity, kind, message, hint } = problem;
    // What kept it from having a query is reported already.
    let Model { kind: model_kind, program, .. } = &project.models[&model];
    if places.query.is_none() && program.is_none() && !matches!(model_kind, Kind::Seed(_)) {
        return None;
    }
    let name = &project.recipes[&model].at;
    let error = match (places.query.as_ref().zip(span), kind) {
        (Some((query, span)), _) => query.error_at(span, message),
        (None, ProblemKind::UnknownGrain) => places.grain.as_ref().unwrap_or(name).error(message),
        (None, _) => name.error(message),
    };
    Some(Diagnostic { severity, hint, ..error })
}

/// The columns that a kind's options name outright.
fn kind_columns(model: &Model) -> Vec<String> {
    let plain = |expressions: &[String]| {
        let name = |sql: &String| lexer::lone_identifier(sql).map(String::from);
        expressions.iter().filter_map(name).collect::<Vec<_>>()
    };
    match model.kind.strategy() {
        None | Some(Strategy::Unmanaged { overwrite: None }) => Vec::new(),
        Some(Strategy::TimeRange { column, .. }) => vec![column.clone()],
        Some(
            Strategy::UniqueKey { key, .. }
            | Strategy::DeleteInsert { key, .. }
            | Strategy::Partition { by: key }
            | Strategy::Unmanaged { overwrite: Some(key) },
        ) => plain(key),
        Some(Strategy::Scd(scd)) => {
            let watched = match &scd.detection {
                Detection::ByTime { updated_at, .. } => vec![updated_at.clone()],
                Detection::ByColumn { columns, .. } => {
                    plain(columns.as_deref().unwrap_or_default())
                }
            };
            [plain(&scd.key), watched].concat()
        }
    }
}
