//! One model, analysed: its traces, and what else decides when it changes.

use std::collections::{BTreeMap, BTreeSet};

use super::problem::{Fault, Problem};
use super::references::References;
use super::resolve::{Resolution, resolve};
use super::syntax::Unread;
use super::table::{self, own_shape};
use super::tokens;
use super::trace::{Drift, Field, Part, Read, Shape, Trace, Tracer, Transformation};
use crate::compiler::lexer::{self, Token};
use crate::compiler::model::Seed;
use crate::compiler::{Catalog, Digest, Kind, Model, Name, Severity};

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// No two fields share a name, and at most one has none.
    pub shape: Shape,
    /// The query's tokens.
    pub text: Digest,
    /// Those and the header's data properties: equal means not edited.
    pub written: Digest,
    /// The query's meaning, parts that no output depends on included.
    pub whole: Digest,
    /// Columns that the query names and no output depends on.
    pub unused: Vec<Read>,
    pub unanalysed: Option<String>,
    pub selects_star: bool,
    pub has_table: bool,
    /// Its rows depend on what its table held before.
    pub has_history: bool,
    /// How much work its analysis took.
    pub steps: usize,
}

/// The relations that a model's query names, each with the place of its first mention.
pub(super) fn named_by(model: &Model) -> BTreeMap<Name, lexer::Span> {
    if model.program.is_some() {
        return model.depends_on.iter().map(|name| (name.clone(), 0..0)).collect();
    }
    let tokens = lexer::significant(model.query.as_deref().unwrap_or_default());
    References::find(&tokens).relations.into_iter().rev().map(|it| (it.name, it.span)).collect()
}

impl Node {
    /// Analyses a model whose query names `named`. `shape_of` describes any other relation.
    pub fn new<'a>(
        model: &Model,
        named: impl Iterator<Item = &'a Name>,
        shape_of: &dyn Fn(&Name) -> Shape,
        catalog: &Catalog,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let input = |name: &Name| {
            if *name == model.name { own_shape(model) } else { shape_of(name) }
        };
        let inputs: BTreeMap<_, _> = named.map(|name| (name, input(name))).collect();
        let tokens = lexer::significant(model.query.as_deref().unwrap_or_default());
        let text =
            model.program.as_ref().map_or_else(|| tokens::digest(&tokens), |it| it.fingerprint);
        let hidden = model.depends_on.iter().map(|name| shape_of(name).fields.len());
        let mut steps = hidden.sum();
        let resolved = match &model.kind {
            Kind::Seed(seed) => Ok(seed_resolution(seed)),
            _ if model.program.is_some() => Ok(opaque(text, &inputs)),
            _ => resolve(&tokens, &inputs, catalog, &mut steps),
        };
        let mut unanalysed = model.program.as_ref().map(|_| "it is written in Python".into());
        let Resolution { shape, whole, named, mut faults, .. } =
            resolved.unwrap_or_else(|unread| {
                let (Unread::Broken(fault) | Unread::Unsupported(fault)) = &unread;
                unanalysed = Some(fault.message.clone());
                problems.push(unread_problem(unread, &model.name));
                opaque(text, &inputs)
            });
        let unused = unused(named, &shape);

        let shape = table::fit(model, shape, shape_of, &mut faults);
        problems.extend(faults.into_iter().map(|fault| fault.of(&model.name, Severity::Error)));
        let grains = table::absent_grains(model, &shape).into_iter();
        problems.extend(grains.map(|fault| fault.of(&model.name, Severity::Warning)));

        let mut written = Tracer::new("written");
        written.mix((text, model.kind.name(), &model.data_properties, &model.depends_on));
        written.mix(matches!(model.kind, Kind::Seed(_)).then_some(whole));
        for column in &model.declared_columns {
            written.mix((&column.name, &column.data_type));
        }
        Self {
            shape,
            text,
            written: written.digest(),
            whole,
            unused,
            unanalysed,
            selects_star: selects_star(&tokens),
            has_table: model.kind.has_table(),
            has_history: model.kind.keeps_state() || inputs.contains_key(&model.name),
            steps,
        }
    }

    /// Its columns, and the reads behind them.
    pub fn size(&self) -> usize {
        self.unused.len() + self.shape.parts().map(|(_, it)| 1 + it.reads.len()).sum::<usize>()
    }

    /// The model as its children see it. A table holds still; a view drifts for whoever reads it.
    pub fn as_input(&self, name: &Name) -> Shape {
        let drift = |trace: &Trace| if self.has_table { Drift::None } else { trace.drift };
        let parts = self.shape.parts().map(|(part, trace)| (part, drift(trace)));
        let mut shape = Shape::of_relation(name, parts);
        for (field, own) in shape.fields.iter_mut().zip(&self.shape.fields) {
            field.trace.time = own.trace.time;
        }
        shape
    }

    /// The parts that building the table anew can change, though neither code nor inputs did.
    pub fn unsteady(&self) -> impl Iterator<Item = Part> {
        let is_volatile = self.shape.parts().any(|(_, trace)| trace.drift == Drift::Volatile);
        let parts = self.shape.parts().filter(move |(part, trace)| {
            let drifts = trace.drift > Drift::None || (is_volatile && *part != Part::Rows);
            self.has_table && (self.has_history || drifts)
        });
        parts.map(|(part, _)| part)
    }

    /// Whether it has this very part, and does not merely cover it with its unknown columns.
    pub fn has(&self, part: &Part) -> bool {
        self.shape.parts().any(|(own, _)| own == *part)
    }

    /// The trace behind a part that a child reads.
    pub fn trace(&self, part: &Part) -> Option<Trace> {
        let field = |name| self.shape.fields.iter().find(|field| field.name.as_ref() == name);
        match part {
            Part::Rows => Some(self.shape.rows.clone()),
            Part::Rest => field(None).map(|rest| rest.trace.clone()),
            Part::Column(name) => match field(Some(name)) {
                Some(field) => Some(field.trace.clone()),
                None => field(None).map(|rest| rest.trace.narrowed(name)),
            },
        }
    }
}

fn unread_problem(unread: Unread, model: &Name) -> Problem {
    match unread {
        Unread::Broken(fault) => fault.of(model, Severity::Error),
        Unread::Unsupported(fault) => {
            let message = format!("`{model}` is not analysed by column: {}", fault.message);
            Fault { message, ..fault }
                .hint("it still builds, and is rebuilt whenever a model that it names changes")
                .of(model, Severity::Warning)
        }
    }
}

/// A query without a tree: every part of it depends on all of its text and all of its inputs.
fn opaque(text: Digest, inputs: &BTreeMap<&Name, Shape>) -> Resolution {
    let everything = |how| {
        let mut tracer = Tracer::new("tokens");
        for input in inputs.values() {
            tracer.add(&input.rows, how).add_fields(&input.fields, how);
        }
        tracer.mix(text).drift(Drift::Volatile).finish()
    };
    let trace = everything(Transformation::Transformation);
    let rows = everything(Transformation::Filter);
    let shape = Shape { fields: vec![Field { name: None, trace }], rows };
    Resolution {
        shape,
        whole: text,
        named: Vec::new(),
        faults: Vec::new(),
        time_strings: Vec::new(),
    }
}

/// Row `n` of one column meets row `n` of every other, so each column can stand for itself.
fn seed_resolution(seed: &Seed) -> Resolution {
    let mut whole = Tracer::new("seed");
    let mut fields = Vec::new();
    for (at, column) in seed.columns.iter().enumerate() {
        let mut values = Tracer::new("seed column");
        for row in &seed.rows {
            values.mix(row.values.get(at));
        }
        let trace = values.mix(&column.data_type).finish();
        whole.mix((&column.name, trace.digest));
        fields.push(Field { name: Some(column.name.as_str().into()), trace });
    }
    let shape = Shape { fields, rows: Tracer::new("seed").mix(seed.rows.len()).finish() };
    Resolution {
        shape,
        whole: whole.digest(),
        named: Vec::new(),
        faults: Vec::new(),
        time_strings: Vec::new(),
    }
}

fn unused(mut named: Vec<Read>, shape: &Shape) -> Vec<Read> {
    let reads = shape.parts().flat_map(|(_, trace)| trace.reads.iter());
    let used: BTreeSet<_> = reads.map(|read| (&read.relation, &read.part)).collect();
    named.retain(|read| !used.contains(&(&read.relation, &read.part)));
    named.shrink_to_fit();
    named
}

/// Whether `*` or `t.*` is an item of the outermost select list.
fn selects_star(tokens: &[Token]) -> bool {
    let outermost = tokens.iter().take_while(|token| token.is_symbol("(")).count();
    let mut depth = 0;
    tokens.iter().enumerate().any(|(at, token)| {
        depth += usize::from(token.is_symbol("("));
        depth -= usize::from(token.is_symbol(")") && depth > 0);
        let ends_item = |next: &Token| next.is_symbol(",") || next.is_word("from");
        token.is_symbol("*") && depth <= outermost && tokens.get(at + 1).is_some_and(ends_item)
    })
}
