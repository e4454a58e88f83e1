//! Which column a name means.

use std::collections::HashMap;

use sqlparser::ast::Ident;

use super::Resolver;
use super::window::Window;
use crate::compiler::Name;
use crate::compiler::analysis::functions;
use crate::compiler::analysis::problem::{Fault, ProblemKind};
use crate::compiler::analysis::syntax::{name_of, span_of};
use crate::compiler::analysis::trace::{Drift, Field, Trace, Tracer, Transformation};
use crate::compiler::diagnostic::{MAX_FAULTS, nearest};
use crate::compiler::name::show_identifier;

const SYSTEM_COLUMNS: &[&str] =
    &["ctid", "xmin", "xmax", "cmin", "cmax", "tableoid", "$path", "$file_modified_time"];

/// Keywords that the parser takes for columns.
const KEYWORDS: &[&str] =
    &["current_role", "current_schema", "system_user", "nfc", "nfd", "nfkc", "nfkd"];

/// The names of one `SELECT`.
#[derive(Default)]
pub(super) struct Scope {
    /// What a qualifier can mean.
    pub items: Vec<Item>,
    /// What a bare name can mean, in the order of `*`.
    pub fields: Vec<Field>,
    /// The select list, while a bare name can mean one of its items too.
    pub outputs: Vec<Field>,
    /// A join's condition sees only that join's own items and fields, which start here.
    pub floor: Mark,
    /// How many `FROM` items have been read. An item is known by its number, not by its alias.
    pub count: usize,
    pub windows: HashMap<String, Window>,
    pub aggregated: bool,
    /// A set-returning function may be called as `t.name`, somewhere in the select list.
    pub hides_sets: bool,
    /// How many names were sure to belong to this scope, and how many may have gone past it.
    pub hits: usize,
    pub escapes: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub items: usize,
    pub fields: usize,
}

pub(super) struct Item {
    pub alias: String,
    /// Of a model or source that has no alias.
    pub schema: Option<String>,
    pub fields: Vec<Field>,
}

impl Scope {
    pub fn mark(&self) -> Mark {
        Mark { items: self.items.len(), fields: self.fields.len() }
    }

    fn item(&self, schema: Option<&str>, alias: &str) -> Option<&Item> {
        let in_schema = |item: &Item| schema.is_none() || item.schema.as_deref() == schema;
        self.items[self.floor.items..].iter().find(|item| item.alias == alias && in_schema(item))
    }
}

pub(super) enum Match {
    One(Trace),
    Ambiguous(Trace),
    /// No known column has the name. These are the unknown ones that might.
    Maybe(Vec<Trace>),
}

/// A known column wins over unknown ones: if they had its name too, PostgreSQL would refuse.
pub(super) fn find(fields: &[Field], name: &str) -> Match {
    let mut named = fields.iter().filter(|field| field.name.as_deref() == Some(name));
    match (named.next(), named.next()) {
        (Some(field), None) => Match::One(field.trace.clone()),
        (Some(field), Some(_)) => Match::Ambiguous(field.trace.clone()),
        _ => {
            let unknown = fields.iter().filter(|field| field.name.is_none());
            Match::Maybe(unknown.map(|field| field.trace.narrowed(name)).collect())
        }
    }
}

/// A value that is one of `candidates`, and so depends on them all.
pub(super) fn one_of(mut candidates: Vec<Trace>) -> Option<Trace> {
    if candidates.len() < 2 {
        return candidates.pop();
    }
    let mut tracer = Tracer::new("one of");
    for candidate in &candidates {
        tracer.add(candidate, Transformation::Identity);
    }
    Some(tracer.finish())
}

pub(super) fn whole_row(fields: &[Field]) -> Trace {
    Tracer::new("row").add_fields(fields, Transformation::Transformation).finish()
}

fn outward(trace: Trace, distance: usize) -> Trace {
    if distance == 0 { trace } else { trace.tagged(("outer", distance)) }
}

impl Resolver<'_> {
    /// The column, or the whole row, that a dotted name means.
    pub(super) fn column(&mut self, parts: &[Ident]) -> Trace {
        if self.grammar().row_fields {
            return self.column_or_field(parts);
        }
        match parts.split_last() {
            Some((name, [])) => self.bare(name),
            Some((name, qualifier)) => self.qualified(qualifier, name),
            None => Tracer::new("nothing").finish(),
        }
    }

    /// Where any tail of a dotted name may be fields of a row, it is each thing that it can be.
    fn column_or_field(&mut self, parts: &[Ident]) -> Trace {
        let Some(first) = parts.first() else { return Tracer::new("nothing").finish() };
        let fields = |trace: Trace, from: usize| match &parts[from..] {
            [] => trace,
            names => Tracer::new("field")
                .mix(Vec::from_iter(names.iter().map(name_of)))
                .add(&trace, Transformation::Transformation)
                .finish(),
        };
        let parameter = self.parameters.iter().rposition(|name| name == name_of(first));
        let is_column = self.scopes.iter().any(|scope| {
            let mut visible = scope.fields[scope.floor.fields..].iter().chain(&scope.outputs);
            visible.any(|field| field.name.as_deref() == Some(name_of(first)))
        });
        let qualifier = (1..parts.len()).rev().find(|end| {
            let has =
                |field: &Field| field.name.as_deref().is_none_or(|it| it == name_of(&parts[*end]));
            let is_alone = parameter.is_none() && !is_column;
            self.item(&parts[..*end])
                .is_some_and(|(_, item)| is_alone || item.fields.iter().any(has))
        });
        let mut candidates = Vec::new();
        if let Some(end) = qualifier {
            candidates.push(fields(self.qualified(&parts[..end], &parts[end]), end + 1));
        }
        if let Some(place) = parameter {
            candidates.push(fields(Tracer::new("parameter").mix(place).finish(), 1));
        } else if qualifier.is_none() || is_column && self.peek(parts).is_none() {
            candidates.push(fields(self.bare(first), 1));
        }
        one_of(candidates).unwrap_or_else(|| Tracer::new("nothing").finish())
    }

    /// The column that a name is sure to mean. It counts as no use of it.
    pub(super) fn peek(&self, parts: &[Ident]) -> Option<Trace> {
        let (name, qualifier) = parts.split_last()?;
        if self.parameters.iter().any(|parameter| parameter == name_of(&parts[0])) {
            return None;
        }
        let found = if qualifier.is_empty() {
            let in_scope = |scope: &Scope| match find(&scope.outputs, name_of(name)) {
                Match::Maybe(none) if none.is_empty() => {
                    find(&scope.fields[scope.floor.fields..], name_of(name))
                }
                _ => Match::Ambiguous(Tracer::new("nothing").finish()),
            };
            let mut matches = self.scopes.iter().rev().map(in_scope);
            matches.find(|found| !matches!(found, Match::Maybe(none) if none.is_empty()))?
        } else {
            find(&self.item(qualifier)?.1.fields, name_of(name))
        };
        if let Match::One(trace) = found { Some(trace) } else { None }
    }

    /// The fields of `qualifier.*`.
    pub(super) fn fields_of(&mut self, qualifier: &[Ident]) -> Vec<Field> {
        let Some((distance, item)) = self.item(qualifier) else {
            return vec![Field { name: None, trace: self.unknown_item(qualifier) }];
        };
        let field = |it: &Field| Field { trace: outward(it.trace.clone(), distance), ..it.clone() };
        let fields = item.fields.iter().map(field).collect();
        self.reached(distance, true);
        fields
    }

    fn bare(&mut self, ident: &Ident) -> Trace {
        let name = name_of(ident);
        let mut candidates = Vec::new();
        let mut furthest = 0;
        let mut settled = false;
        for (distance, scope) in self.scopes.iter().rev().enumerate() {
            let found = find(&scope.fields[scope.floor.fields..], name);
            if let Match::One(output) | Match::Ambiguous(output) = find(&scope.outputs, name) {
                furthest = distance;
                candidates.push(outward(output, distance));
            }
            if matches!(found, Match::Ambiguous(_)) && candidates.is_empty() {
                self.faults.push(ambiguous(ident));
            }
            settled = !matches!(found, Match::Maybe(_));
            let traces = match found {
                Match::One(trace) | Match::Ambiguous(trace) => vec![trace],
                Match::Maybe(traces) => traces,
            };
            furthest = if traces.is_empty() { furthest } else { distance };
            candidates.extend(traces.into_iter().map(|trace| outward(trace, distance)));
            if settled {
                break;
            }
        }
        if !settled && let Some((distance, item)) = self.item(std::slice::from_ref(ident)) {
            candidates.push(outward(whole_row(&item.fields), distance));
            furthest = furthest.max(distance);
        }
        self.reached(furthest, candidates.len() == 1);
        one_of(candidates).unwrap_or_else(|| self.not_a_column(ident))
    }

    fn not_a_column(&mut self, ident: &Ident) -> Trace {
        let name = name_of(ident);
        let fields = || self.scopes.iter().flat_map(|scope| &scope.fields[scope.floor.fields..]);
        let mut tracer = Tracer::new("no column");
        if SYSTEM_COLUMNS.contains(&name) {
            tracer.add_set(fields().map(|field| &field.trace), Transformation::Transformation);
            tracer.drift(Drift::Volatile);
        } else if KEYWORDS.contains(&name) && ident.quote_style.is_none() {
            tracer.drift(Drift::Clock);
        } else if self.faults.len() < MAX_FAULTS {
            let message = format!("there is no column `{}`", show_identifier(name));
            let fault = unknown(ident, message, fields());
            self.faults.push(fault);
        }
        tracer.mix(name).finish()
    }

    fn qualified(&mut self, qualifier: &[Ident], ident: &Ident) -> Trace {
        let Some((distance, item)) = self.item(qualifier) else {
            return self.unknown_item(qualifier).tagged(name_of(ident));
        };
        let name = name_of(ident);
        let mut fault = None;
        let (mut aggregates, mut sets) = (false, false);
        let trace = match find(&item.fields, name) {
            Match::One(trace) => trace,
            Match::Ambiguous(trace) => {
                fault = Some(ambiguous(ident));
                trace
            }
            Match::Maybe(mut candidates) => {
                let is_single = candidates.is_empty() && item.fields.len() == 1;
                let row = || whole_row(&item.fields).tagged(name);
                if functions::takes_item(name, is_single, self.catalog) {
                    let call = functions::behaviour(None, name, self.catalog);
                    aggregates = call.aggregate;
                    sets = call.shapes_rows;
                    let row = row();
                    candidates.push(Trace { drift: row.drift.max(call.drift), ..row });
                }
                one_of(candidates).unwrap_or_else(|| {
                    if !SYSTEM_COLUMNS.contains(&name) && self.faults.len() < MAX_FAULTS {
                        let [item_name, name] = [&item.alias, name].map(show_identifier);
                        let message = format!("`{item_name}` has no column `{name}`");
                        fault = Some(unknown(ident, message, item.fields.iter()));
                    }
                    Trace { drift: Drift::Volatile, ..row() }
                })
            }
        };
        if let Some(scope) = self.scopes.iter_mut().rev().nth(distance) {
            scope.aggregated |= aggregates;
            scope.hides_sets |= sets;
        }
        self.faults.extend(fault);
        self.reached(distance, true);
        outward(trace, distance)
    }

    /// The nearest `FROM` item of this name, and how many scopes out it is.
    fn item(&self, qualifier: &[Ident]) -> Option<(usize, &Item)> {
        let (alias, rest) = qualifier.split_last()?;
        let schema = rest.last().map(name_of);
        let mut scopes = self.scopes.iter().rev().enumerate();
        scopes.find_map(|(distance, scope)| Some((distance, scope.item(schema, name_of(alias))?)))
    }

    fn unknown_item(&mut self, qualifier: &[Ident]) -> Trace {
        let parts: Vec<_> = qualifier.iter().map(name_of).collect();
        if let (Some(first), Some(last)) = (qualifier.first(), qualifier.last())
            && self.faults.len() < MAX_FAULTS
        {
            let written = match Name::from_parts(&parts) {
                Some(name) if parts.len() > 1 => name.to_string(),
                _ => show_identifier(name_of(last)),
            };
            let span = span_of(first).start..span_of(last).end;
            let message = format!("nothing in FROM is called `{written}` here");
            let items = self.scopes.iter().flat_map(|scope| &scope.items[scope.floor.items..]);
            let fault = Fault::new(ProblemKind::UnknownColumn, Some(span), message);
            self.faults.push(fault.suggest(&written, items.map(|it| show_identifier(&it.alias))));
        }
        Tracer::new("no item").mix(parts).finish()
    }

    fn reached(&mut self, distance: usize, surely: bool) {
        let mut scopes = self.scopes.iter_mut().rev();
        scopes.by_ref().take(distance).for_each(|scope| scope.escapes += 1);
        if let Some(scope) = scopes.next() {
            scope.hits += usize::from(surely);
        }
    }
}

pub(super) fn unknown<'a>(
    ident: &Ident,
    message: String,
    fields: impl Iterator<Item = &'a Field>,
) -> Fault {
    let known: Vec<_> = fields.filter_map(|field| field.name.as_deref()).collect();
    let fault = Fault::new(ProblemKind::UnknownColumn, Some(span_of(ident)), message);
    match nearest(name_of(ident), known) {
        Some(near) => fault.hint(format!("did you mean `{}`?", show_identifier(&near))),
        None => fault,
    }
}

fn ambiguous(ident: &Ident) -> Fault {
    let message = format!("more than one column is called `{}`", show_identifier(name_of(ident)));
    Fault::new(ProblemKind::AmbiguousColumn, Some(span_of(ident)), message)
        .hint("qualify it with its table, or give the columns different names")
}
