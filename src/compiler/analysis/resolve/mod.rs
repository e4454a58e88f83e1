//! Reduces a query's tree to traces, resolving names as the warehouse does.
//!
//! The tree is used up on the way: each resolved name leaves a hole, and what remains is hashed.
//! A clause that is neither resolved nor hashed makes the whole query `Unsupported`.

mod expression;
mod from;
mod precedence;
mod query;
mod scope;
mod select;
mod spelling;
mod times;
mod window;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::problem::Fault;
use super::references::References;
use super::syntax::{self, Unread};
use super::trace::{Part, Read, Shape, Trace, Tracer, Transformation};
use crate::compiler::lexer::{self, Token};
use crate::compiler::limits;
use crate::compiler::macros::Globals;
use crate::compiler::target::Grammar;
use crate::compiler::text::Text;
use crate::compiler::{Catalog, Digest, Name};
use scope::Scope;
pub(super) use times::TimeString;

type Resolved<T> = Result<T, Unread>;

/// Stars can double the columns with each CTE, so the fields and reads of one query are capped.
const MAX_WORK: usize = 500_000;

pub(super) struct Resolution {
    pub shape: Shape,
    /// Covers every part of the query, also those that no output depends on.
    pub whole: Digest,
    /// Likewise, every column that it reads.
    pub named: Vec<Read>,
    pub faults: Vec<Fault>,
    pub time_strings: Vec<TimeString>,
}

/// Resolves a query against `inputs`, the relations that its tokens name, and counts its `steps`.
pub(super) fn resolve(
    tokens: &[Token],
    inputs: &BTreeMap<&Name, Shape>,
    catalog: &Catalog,
    steps: &mut usize,
) -> Resolved<Resolution> {
    *steps += tokens.len() + inputs.values().map(|input| input.fields.len()).sum::<usize>();
    syntax::with_tree(tokens, catalog.destination.target.grammar(), |query| {
        let mut resolver = Resolver {
            inputs,
            catalog,
            unseen: inputs.keys().copied().collect(),
            scopes: Vec::new(),
            ctes: HashMap::new(),
            recursions: 0,
            outer_aggregates: 0,
            depth: 0,
            work: 0,
            volatile_ctes: 0,
            digests: BTreeSet::new(),
            named: BTreeSet::new(),
            faults: Vec::new(),
            parameters: Vec::new(),
            time_strings: Vec::new(),
        };
        let shape = resolver.query(query);
        *steps += resolver.work;
        let shape = shape?;
        if let Some(name) = resolver.unseen.first() {
            return Err(Unread::unsupported(format!("its use of `{name}` is not understood")));
        }

        let named = resolver.named.into_iter();
        Ok(Resolution {
            shape,
            whole: Digest::of_parts(resolver.digests),
            named: named.filter(|read| inputs.contains_key(&*read.relation)).collect(),
            faults: resolver.faults,
            time_strings: resolver.time_strings,
        })
    })
}

/// The names of a query's columns, given those of its relations. `None` where they cannot be known.
pub fn output_columns(
    sql: &str,
    columns: &dyn Fn(&Name) -> Option<Vec<String>>,
) -> Option<Vec<String>> {
    counting_columns(sql, columns, &Catalog::default(), &mut 0)
}

/// The same while a project is compiled.
pub(in crate::compiler) fn columns_within(
    sql: &Text,
    columns: &dyn Fn(&Name) -> Option<Vec<String>>,
    Globals { destination, budget, .. }: &Globals,
) -> Option<Vec<String>> {
    let catalog = Catalog { destination: destination.clone(), ..Catalog::default() };
    budget.check().ok()?;
    let mut steps = 0;
    let names = counting_columns(sql.as_str(), columns, &catalog, &mut steps);
    budget.spend(limits::ANALYSIS_STEPS, steps, |message| sql.error(message)).ok().and(names)
}

fn counting_columns(
    sql: &str,
    columns: &dyn Fn(&Name) -> Option<Vec<String>>,
    catalog: &Catalog,
    steps: &mut usize,
) -> Option<Vec<String>> {
    let tokens = lexer::significant(sql);
    let found = References::find(&tokens).relations;
    let names: BTreeSet<_> = found.iter().map(|reference| &reference.name).collect();
    let shape = |name| {
        let known = columns(name);
        (name, Shape::of_columns(name, known.as_ref().map(|it| it.iter().map(String::as_str))))
    };
    let resolved = resolve(&tokens, &names.into_iter().map(shape).collect(), catalog, steps);
    Some(resolved.ok()?.shape.names()?.into_iter().map(String::from).collect())
}

struct Resolver<'a> {
    inputs: &'a BTreeMap<&'a Name, Shape>,
    catalog: &'a Catalog,
    /// The tokens and the tree must agree on what is read.
    unseen: BTreeSet<&'a Name>,
    /// One for each `SELECT` that is being read, innermost last.
    scopes: Vec<Scope>,
    /// By name, innermost last.
    ctes: HashMap<String, Vec<query::Cte>>,
    /// How many recursive CTEs are being read.
    recursions: usize,
    /// How many calls so far may aggregate a query further out than their own.
    outer_aggregates: usize,
    depth: usize,
    work: usize,
    volatile_ctes: usize,
    digests: BTreeSet<Digest>,
    named: BTreeSet<Read>,
    faults: Vec<Fault>,
    /// Of the lambdas that are being read, innermost last.
    parameters: Vec<String>,
    time_strings: Vec<TimeString>,
}

impl Resolver<'_> {
    fn grammar(&self) -> &'static Grammar {
        self.catalog.destination.target.grammar()
    }

    /// Records the output of a subquery, whether or not anything goes on to use it.
    fn note(&mut self, shape: &Shape) -> Resolved<()> {
        let mut digest = Tracer::new("output");
        for (_, trace) in shape.parts() {
            self.spend(trace.reads.len())?;
            digest.mix(trace.digest);
            self.name(trace);
        }
        self.digests.insert(digest.digest());
        Ok(())
    }

    fn name(&mut self, trace: &Trace) {
        for read in trace.reads.iter().filter(|read| read.part != Part::Rows) {
            self.named.insert(Read { how: Transformation::Unused, ..read.clone() });
        }
    }

    fn spend(&mut self, work: usize) -> Resolved<()> {
        self.work += work;
        require(self.work <= MAX_WORK, "a query this large")
    }
}

fn require(understood: bool, what: &str) -> Resolved<()> {
    if understood { Ok(()) } else { Err(unsupported(what)) }
}

fn unsupported(what: &str) -> Unread {
    Unread::unsupported(format!("the analysis does not cover {what}"))
}
