//! What a query is reduced to: for each column and for its rows, a digest and what it reads.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::target::TimeType;
use crate::compiler::{Column, Digest, Name};

/// The meaning of one column, or of which rows exist, within one model.
#[derive(Clone, Debug)]
pub(super) struct Trace {
    /// Covers the names of what it reads, but not how those are computed.
    pub digest: Digest,
    /// Sorted, without repeats.
    pub reads: Arc<[Read]>,
    pub drift: Drift,
    /// Its type, where that is sure to be one of these.
    pub time: Option<TimeType>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Read {
    /// First, because it is the quickest to compare.
    pub part: Part,
    pub relation: Arc<Name>,
    pub how: Transformation,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Part {
    /// Which rows exist.
    Rows,
    Column(Arc<str>),
    /// Any number of columns whose names are not known, as from `*` over an undescribed source.
    Rest,
}

/// Whether the same code can give another result from the same inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Drift {
    #[default]
    None,
    /// It reads the clock or the session.
    Clock,
    /// It calls a volatile or unknown function.
    Volatile,
}

/// How a column is used. These are OpenLineage's subtypes, apart from `Count` and `Unused`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Transformation {
    Identity,
    Transformation,
    Aggregation,
    /// An aggregation that tells how many values there are, and not what they are.
    Count,
    Join,
    GroupBy,
    Filter,
    Sort,
    Window,
    Conditional,
    /// The query names it, but no output depends on it: a CTE's column that nothing selects.
    Unused,
}

impl Transformation {
    /// Whether the input's values flow into the output, and do not only steer it.
    pub fn is_direct(self) -> bool {
        self <= Self::Count
    }

    /// Whether the output says something about the input's values, so that a tag goes with it.
    pub fn reveals(self) -> bool {
        self <= Self::Aggregation || self == Self::Conditional
    }

    /// The effect of using in this way a value that was itself made in the `inner` way.
    pub(super) fn over(self, inner: Self) -> Self {
        if self < Self::Count { self.max(inner) } else { self }
    }
}

/// The output of a query or a relation.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub fields: Vec<Field>,
    pub rows: Trace,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    /// `None` stands for any number of columns whose names are not known.
    pub name: Option<Arc<str>>,
    pub trace: Trace,
}

impl Field {
    pub fn part(&self) -> Part {
        self.name.clone().map_or(Part::Rest, Part::Column)
    }
}

impl Shape {
    /// A model or source as a query sees it: each part reads itself.
    pub fn of_relation(name: &Name, parts: impl Iterator<Item = (Part, Drift)>) -> Self {
        let relation = Arc::new(name.clone());
        let leaf = |part: Part, drift| {
            let digest = Tracer::new("relation").mix(name).mix(&part).digest();
            let read = Read { relation: relation.clone(), part, how: Transformation::Identity };
            Trace { digest, reads: Arc::new([read]), drift, time: None }
        };
        let mut shape = Self { fields: Vec::new(), rows: leaf(Part::Rows, Drift::None) };
        for (part, drift) in parts {
            let name = match &part {
                Part::Column(name) => Some(name.clone()),
                Part::Rest => None,
                Part::Rows => {
                    shape.rows.drift = drift;
                    continue;
                }
            };
            shape.fields.push(Field { name, trace: leaf(part, drift) });
        }
        shape
    }

    /// A relation whose columns are all known, or else not known at all.
    pub fn of_columns<'a>(name: &Name, columns: Option<impl Iterator<Item = &'a str>>) -> Self {
        let parts = match columns {
            Some(columns) => columns.map(|column| Part::Column(column.into())).collect(),
            None => vec![Part::Rest],
        };
        Self::of_relation(name, parts.into_iter().map(|part| (part, Drift::None)))
    }

    /// Takes the types of `columns` for those of its fields with the same names.
    pub fn typed(mut self, columns: &[Column]) -> Self {
        let times = columns.iter().filter_map(|it| Some((&*it.name, TimeType::of(&it.data_type)?)));
        let times: HashMap<_, _> = times.collect();
        for field in &mut self.fields {
            let declared = field.name.as_deref().and_then(|name| times.get(name));
            field.trace.time = declared.copied().or(field.trace.time);
        }
        self
    }

    pub fn parts(&self) -> impl Iterator<Item = (Part, &Trace)> {
        let fields = self.fields.iter().map(|field| (field.part(), &field.trace));
        std::iter::once((Part::Rows, &self.rows)).chain(fields)
    }

    /// The columns' names, if all are known.
    pub fn names(&self) -> Option<Vec<&str>> {
        self.fields.iter().map(|field| field.name.as_deref()).collect()
    }
}

impl Trace {
    /// The same reads under a digest that also covers `detail`.
    pub fn tagged(&self, detail: impl Hash) -> Self {
        let digest = Tracer::new("tag").mix(self.digest).mix(detail).digest();
        Self { digest, ..self.clone() }
    }

    /// One named column out of a run of unknown ones.
    pub fn narrowed(&self, column: &str) -> Self {
        let passes = |read: &Read| read.part == Part::Rest && read.how == Transformation::Identity;
        let mut tracer = Tracer::new("narrowed");
        tracer.mix(self.digest).mix(column).drift(self.drift);
        if !self.reads.iter().any(passes) {
            return Self { digest: tracer.digest(), ..self.clone() };
        }
        tracer.reads.extend(self.reads.iter().map(|read| match passes(read) {
            true => Read { part: Part::Column(column.into()), ..read.clone() },
            false => read.clone(),
        }));
        tracer.finish()
    }
}

/// Builds a trace out of others.
pub(super) struct Tracer {
    bytes: Vec<u8>,
    reads: Vec<Read>,
    drift: Drift,
}

impl Tracer {
    pub fn new(label: &str) -> Self {
        let mut tracer =
            Self { bytes: Vec::with_capacity(256), reads: Vec::new(), drift: Drift::None };
        tracer.mix(label);
        tracer
    }

    /// Makes the digest cover `detail`.
    pub fn mix(&mut self, detail: impl Hash) -> &mut Self {
        detail.hash(&mut Portable(&mut self.bytes));
        self
    }

    pub fn add(&mut self, trace: &Trace, how: Transformation) -> &mut Self {
        self.mix(trace.digest).read(trace, how)
    }

    /// Adds what `trace` reads, but not its digest.
    pub fn read(&mut self, trace: &Trace, how: Transformation) -> &mut Self {
        let reads = trace.reads.iter().map(|read| Read { how: how.over(read.how), ..read.clone() });
        self.reads.extend(reads);
        self.drift(trace.drift)
    }

    /// Adds traces whose order has no meaning.
    pub fn add_set<'a>(
        &mut self,
        traces: impl IntoIterator<Item = &'a Trace>,
        how: Transformation,
    ) -> &mut Self {
        let mut digests = Vec::new();
        for trace in traces {
            self.read(trace, how);
            digests.push(trace.digest);
        }
        digests.sort();
        self.mix(digests)
    }

    /// Adds whole rows: every field, with its name and place.
    pub fn add_fields(&mut self, fields: &[Field], how: Transformation) -> &mut Self {
        self.mix(fields.len());
        fields.iter().fold(self, |tracer, field| tracer.mix(&field.name).add(&field.trace, how))
    }

    pub fn drift(&mut self, drift: Drift) -> &mut Self {
        self.drift = self.drift.max(drift);
        self
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.bytes)
    }

    pub fn finish(&mut self) -> Trace {
        self.reads.sort();
        self.reads.dedup();
        Trace {
            digest: self.digest(),
            reads: self.reads.drain(..).collect(),
            drift: self.drift,
            time: None,
        }
    }
}

/// Collects what `Hash` feeds it, in the same bytes on every machine. Hashing a syntax tree by its
/// derived `Hash` is what guarantees that no clause is left out.
struct Portable<'a>(&'a mut Vec<u8>);

impl Hasher for Portable<'_> {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn write_u64(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn write_i64(&mut self, number: i64) {
        self.write_u64(number as u64);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_u64(number as u64);
    }

    /// `Hasher` asks for this; digests come from the bytes.
    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}
