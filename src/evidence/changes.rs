//! Describes a plan's edits: each model's SQL and columns, the other files, and what lies downstream.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use similar::TextDiff;

use super::Subject;
use crate::compiler::{Column, Model, ModelChange, Name};
use crate::domain::change::Change;
use crate::domain::code::Code;
use crate::domain::packet::{FileDiff, Packet, Unmoved};
use crate::domain::requirement::product_of;
use crate::domain::schema::{Renamed, SchemaDiff};

const MAX_DIFF_BYTES: usize = 200_000;

pub fn describe(subject: &Subject) -> Packet {
    Packet {
        downstream: downstream(subject),
        files: other_files(subject),
        changes: of_models(subject),
        ..Packet::default()
    }
}

/// Without their rows, which are yet to be compared.
pub fn of_models(subject: &Subject) -> Vec<Change> {
    subject.comparison.changes.iter().map(|change| describe_one(subject, change)).collect()
}

fn describe_one(subject: &Subject, change: &ModelChange) -> Change {
    let (released, proposed) = (subject.released(), subject.proposed());
    let name = &change.model;
    let (old, new) = (released.model(name), proposed.model(name));
    let snapshot = subject.candidate.snapshots.get(name);
    let incumbent = subject.choices.handovers.get(name).map(|it| &it.incumbent.columns);
    let served = subject.served.snapshots.get(name).map(|it| &it.columns).or(incumbent);
    let schema = served
        .zip(snapshot)
        .map(|(old, new)| with_renames(subject, name, SchemaDiff::between(old, &new.columns)));
    let query =
        |model: Option<&Model>| model.and_then(|model| model.query.clone()).unwrap_or_default();
    let path = new.or(old).map_or("", |model| &model.file);
    let written = unified(path, file(released, old), file(proposed, new));
    let is_hidden = written.is_none() || new.is_some_and(|model| model.is_generated);
    let rendered = is_hidden
        .then(|| unified(&format!("{path} (rendered)"), &query(old), &query(new)))
        .flatten();
    Change {
        model: name.clone(),
        kind: new.or(old).map_or("", |model| model.kind.name()).into(),
        product: product_of(name, released, proposed).name,
        change: change.kind,
        rebuild: change.rebuild
            && !subject.choices.forward_only.contains(name)
            && snapshot.is_some_and(|snapshot| snapshot.plan_id == subject.plan.id),
        category: change.category,
        reasons: match incumbent {
            Some(_) => vec!["another tool builds it today".into()],
            None => change.reasons.clone(),
        },
        columns: change.columns.clone(),
        row_set: change.row_set,
        sql_diff: written.into_iter().chain(rendered).reduce(|first, second| first + &second),
        schema: schema.filter(|schema| !schema.is_empty()),
        has_incumbent: incumbent.is_some(),
        rows: None,
        diff: None,
        drift: None,
        preview: None,
        follows: None,
        unmeasured: vec![],
    }
}

/// A column's fingerprint leaves out its name.
fn with_renames(subject: &Subject, model: &Name, mut schema: SchemaDiff) -> SchemaDiff {
    let fingerprint = |code: &Code, column: &Column| {
        let graph = &code.project.graph;
        graph.columns(model).and(graph.column_fingerprint(model, &column.name))
    };
    let mut added: Vec<_> = schema.added.iter().collect();
    for old in &schema.removed {
        let Some(was) = fingerprint(subject.released(), old) else { continue };
        let twin = added.iter().position(|new| fingerprint(subject.proposed(), new) == Some(was));
        schema.renamed.extend(
            twin.map(|at| Renamed {
                before: old.name.clone(),
                after: added.remove(at).name.clone(),
            }),
        );
    }
    schema
}

fn file<'a>(code: &'a Code, model: Option<&Model>) -> &'a str {
    model.and_then(|model| code.files.get(&model.file)).map_or("", String::as_str)
}

fn downstream(subject: &Subject) -> Vec<Unmoved> {
    let (released, proposed) = (subject.released(), subject.proposed());
    let graph = &proposed.project.graph;
    let spared: BTreeMap<_, _> =
        subject.comparison.spared.iter().map(|it| (&it.model, it.reason.as_str())).collect();
    let moving = subject
        .comparison
        .changes
        .iter()
        .filter(|c| c.row_set || !c.columns.is_empty() || c.rebuild);
    let mut reached: BTreeSet<&Name> = moving.map(|change| &change.model).collect();
    let mut unmoved = vec![];
    for model in graph.order() {
        let is_reached = graph.parents(model).iter().any(|parent| reached.contains(parent));
        if is_reached && reached.insert(model) && subject.change(model).is_none() {
            unmoved.push(Unmoved {
                model: model.clone(),
                product: product_of(model, released, proposed).name,
                reason: spared.get(model).unwrap_or(&"its parents do not change").to_string(),
            });
        }
    }
    unmoved
}

fn other_files(subject: &Subject) -> Vec<FileDiff> {
    let (released, proposed) = (subject.released(), subject.proposed());
    let models = subject.comparison.changes.iter().map(|change| &change.model);
    let models = models.flat_map(|name| [released.model(name), proposed.model(name)]).flatten();
    let shown: BTreeSet<_> = models.map(|model| &model.file).collect();
    let paths: BTreeSet<_> = released.files.keys().chain(proposed.files.keys()).collect();
    let is_restricted = subject.secrets.in_files(&[released, proposed]);
    let diffs = paths.difference(&shown).filter_map(|path| {
        let [old, new] =
            [released, proposed].map(|code| code.files.get(*path).map_or("", String::as_str));
        Some(FileDiff {
            path: path.to_string(),
            diff: unified(path, old, new)?,
            restricted: is_restricted(path),
        })
    });
    diffs.collect()
}

pub fn unified(path: &str, old: &str, new: &str) -> Option<String> {
    let [old, new] = [old, new].map(str::trim_end);
    if old == new {
        return None;
    }
    let [old, new] =
        [old, new].map(|text| if text.is_empty() { String::new() } else { format!("{text}\n") });
    let lines = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
    let mut diff =
        lines.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string();
    if diff.len() > MAX_DIFF_BYTES {
        let left_out = diff.split_off(diff.floor_char_boundary(MAX_DIFF_BYTES)).lines().count();
        diff += &format!("\n\\ {left_out} more lines are not shown\n");
    }
    Some(diff)
}
