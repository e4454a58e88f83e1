//! Turns the shape of a model's query into that of its table, by what its header says.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use super::problem::{Fault, ProblemKind};
use super::tokens::token_digest;
use super::trace::{Drift, Field, Shape, Trace, Tracer, Transformation};
use crate::compiler::diagnostic::MAX_FAULTS;
use crate::compiler::incremental::Strategy;
use crate::compiler::name::show_identifier;
use crate::compiler::target::TimeType;
use crate::compiler::{Kind, Model, Name};

/// The data property that is accounted for column by column, and so stays out of the row-set.
const COLUMNS: &str = "columns";

pub(super) fn fit(
    model: &Model,
    query: Shape,
    shape_of: &dyn Fn(&Name) -> Shape,
    faults: &mut Vec<Fault>,
) -> Shape {
    let mut fields = merge_namesakes(model, query.fields, faults);
    if !model.declared_columns.is_empty() && !matches!(model.kind, Kind::Seed(_)) {
        fields = declared(model, &fields);
    }
    for name in added_columns(model) {
        if fields.iter().all(|field| field.name.as_deref() != Some(name)) {
            let trace = Tracer::new("validity")
                .mix(name)
                .add_fields(&fields, Transformation::Conditional)
                .finish();
            let time = match model.kind.strategy() {
                Some(Strategy::Scd(scd)) => TimeType::of(&scd.time_type),
                _ => None,
            };
            fields.push(Field { name: Some(name.into()), trace: Trace { time, ..trace } });
        }
    }
    Shape { rows: row_set(model, &query.rows, &fields, shape_of), fields }
        .typed(&model.declared_columns)
}

/// A model as its own query sees it.
pub(super) fn own_shape(model: &Model) -> Shape {
    let declared: Vec<_> = model.declared_columns.iter().map(|column| &*column.name).collect();
    let added = added_columns(model).into_iter().filter(|name| !declared.contains(name));
    let columns = declared.iter().copied().chain(added);
    Shape::of_columns(&model.name, (!declared.is_empty()).then_some(columns))
        .typed(&model.declared_columns)
}

fn added_columns(model: &Model) -> Vec<&str> {
    model.kind.strategy().map(Strategy::added_columns).unwrap_or_default()
}

fn row_set(
    model: &Model,
    query: &Trace,
    fields: &[Field],
    shape_of: &dyn Fn(&Name) -> Shape,
) -> Trace {
    let mut rows = Tracer::new("model");
    rows.mix(model.kind.name()).add(query, Transformation::Identity);
    for property in model.data_properties.iter().filter(|(name, _)| **name != COLUMNS) {
        rows.mix(property);
    }
    for hidden in model.depends_on.iter().filter(|name| **name != model.name).map(shape_of) {
        rows.add(&hidden.rows, Transformation::Identity);
        rows.add_fields(&hidden.fields, Transformation::Filter);
    }
    // A statement can delete by any column, copy it into any other, and call any function.
    if model.has_statements() {
        rows.add_fields(fields, Transformation::Filter).drift(Drift::Volatile);
    }
    // Rows outside the batch's range are dropped.
    if let Some(Strategy::TimeRange { column, .. }) = model.kind.strategy() {
        rows.add(&Columns::new(fields).get(column), Transformation::Filter);
    }
    rows.finish()
}

fn declared(model: &Model, fields: &[Field]) -> Vec<Field> {
    let columns = Columns::new(fields);
    let declared = model.declared_columns.iter().map(|column| Field {
        name: Some(column.name.as_str().into()),
        trace: Trace {
            time: None,
            ..columns.get(&column.name).tagged(token_digest(&column.data_type))
        },
    });
    declared.collect()
}

/// Fields by name.
struct Columns<'a> {
    fields: &'a [Field],
    by_name: HashMap<Option<&'a str>, &'a Trace>,
    any: OnceCell<Trace>,
}

impl<'a> Columns<'a> {
    fn new(fields: &'a [Field]) -> Self {
        let by_name = fields.iter().map(|it| (it.name.as_deref(), &it.trace)).collect();
        Self { fields, by_name, any: OnceCell::new() }
    }

    /// A column that the query does not name may be filled from any of its columns.
    fn get(&self, name: &str) -> Trace {
        match (self.by_name.get(&Some(name)), self.by_name.get(&None)) {
            (Some(trace), _) => (*trace).clone(),
            (None, Some(rest)) => rest.narrowed(name),
            (None, None) => {
                let how = Transformation::Transformation;
                let any = || Tracer::new("any").add_fields(self.fields, how).finish();
                self.any.get_or_init(any).clone()
            }
        }
    }
}

fn merge_namesakes(model: &Model, fields: Vec<Field>, faults: &mut Vec<Fault>) -> Vec<Field> {
    let mut places = BTreeMap::new();
    let mut merged: Vec<Field> = Vec::with_capacity(fields.len());
    for (at, field) in fields.into_iter().enumerate() {
        let place = *places.entry(field.name.clone()).or_insert(merged.len());
        let Some(first) = merged.get_mut(place) else {
            merged.push(field);
            continue;
        };
        let mut both = Tracer::new("namesakes");
        both.add(&first.trace, Transformation::Identity).mix(at);
        first.trace = both.add(&field.trace, Transformation::Identity).finish();
        if let Some(name) = field.name.filter(|_| !matches!(model.kind, Kind::Embedded)) {
            let message = format!("the query has two columns called `{}`", show_identifier(&name));
            let fault = Fault::new(ProblemKind::DuplicateColumn, None, message);
            faults.push(fault.hint("give one of them another name with `AS`"));
        }
    }
    merged
}

/// A grain changes no rows, and a diff does without one, so these are no reason to refuse a model.
pub(super) fn absent_grains(model: &Model, shape: &Shape) -> Vec<Fault> {
    let Some(columns) = shape.names() else { return Vec::new() };
    let absent = model.grains.iter().flatten().filter(|key| !columns.contains(&key.as_str()));
    let fault = |key: &String| {
        let (key_shown, model) = (show_identifier(key), &model.name);
        let message = format!("the grain names `{key_shown}`, which is not a column of `{model}`");
        Fault::new(ProblemKind::UnknownGrain, None, message).suggest(key, &columns)
    };
    absent.take(MAX_FAULTS).map(fault).collect()
}
