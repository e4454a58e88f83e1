//! Which values only a steward may see. Evidence is marked with this when it is gathered, and
//! blanked by those marks when it is read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::code::Code;
use super::spread::Spread;
use crate::compiler::{self, ANY_COLUMN, Kind, Model, Name, Transformation};

/// Each restricted tag's spread over each version of the code in play. Whatever one of them
/// covers is restricted, so a plan cannot see a value by dropping its tag.
#[derive(Clone, Default)]
pub struct Secrets(Vec<(Arc<Code>, Spread)>);

impl Secrets {
    /// The tags of `production` hold everywhere, since every environment reads its sources.
    pub fn new(production: &Arc<Code>, others: &[&Arc<Code>]) -> Self {
        let mut versions = vec![production];
        for code in others {
            versions.extend(versions.iter().all(|seen| !Arc::ptr_eq(seen, code)).then_some(*code));
        }
        let mut spreads = vec![];
        for rules in &versions {
            for tag in rules.governance.tags.values().filter(|tag| tag.restricted) {
                spreads.extend(
                    versions.iter().map(|&code| (code.clone(), Spread::of(tag, rules, code))),
                );
            }
        }
        Self(spreads)
    }

    /// Takes in views that no version of the code reads.
    pub fn pass_through(&mut self, views: &BTreeMap<Name, String>) {
        self.0.iter_mut().for_each(|(code, spread)| spread.pass_through(views, code));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `*` asks about any of its columns.
    pub fn covers(&self, relation: &Name, column: &str) -> bool {
        self.0.iter().any(|(_, spread)| spread.covers(relation, column))
    }

    pub fn among<'a>(
        &self,
        relation: &Name,
        columns: impl IntoIterator<Item = &'a str>,
    ) -> BTreeSet<String> {
        columns.into_iter().filter(|name| self.covers(relation, name)).map(String::from).collect()
    }

    /// Whether a file of these versions of the code is a seed with a restricted column.
    pub fn in_files<'a>(&self, versions: &[&'a Code]) -> impl Fn(&str) -> bool + use<'a> {
        let mut seeds = BTreeMap::<&str, bool>::new();
        for model in versions.iter().flat_map(|code| code.models()).filter(|_| !self.is_empty()) {
            if let Kind::Seed(seed) = &model.kind {
                *seeds.entry(&seed.file).or_default() |= self.covers(&model.name, ANY_COLUMN);
            }
        }
        // A table that no model loads may be an old copy of one that is restricted.
        let any = seeds.values().any(|is_restricted| *is_restricted);
        move |path| seeds.get(path).copied().unwrap_or(any && path.to_lowercase().ends_with(".csv"))
    }

    /// The output columns of SQL over models under their own names that are restricted, of those
    /// that the warehouse reports.
    pub fn in_query(&self, sql: &str, columns: &[String]) -> BTreeSet<String> {
        let carried = self.carried(sql, Transformation::reveals);
        // The warehouse and the analysis may call an unnamed column by different names.
        let is_all = carried.iter().any(|name| !columns.contains(name));
        columns.iter().filter(|name| is_all || carried.contains(*name)).cloned().collect()
    }

    /// Whether any output of such SQL is.
    pub fn show_in(&self, sql: &str) -> bool {
        !self.carried(sql, Transformation::reveals).is_empty()
    }

    /// Whether it uses a restricted column in any way.
    pub fn are_read_by(&self, sql: &str) -> bool {
        !self.carried(sql, |_| true).is_empty()
    }

    fn carried(&self, sql: &str, counts: fn(Transformation) -> bool) -> BTreeSet<String> {
        if self.is_empty() {
            return BTreeSet::new();
        }
        // It may be another environment's view, whose code is not here.
        let is_foreign = |name: &Name| {
            (name.schema.contains("__") || name.table.contains("__"))
                && self.0.iter().all(|(code, _)| {
                    code.model(name).is_none() && code.project.graph.children(name).is_empty()
                })
        };
        if compiler::reads_blindly([sql])
            || compiler::relations(sql, &|_| false).iter().any(is_foreign)
        {
            return [ANY_COLUMN.into()].into();
        }
        let carried = self.0.iter().flat_map(|(code, spread)| {
            let edges = code.project.graph.query_edges(sql).0.into_iter();
            let carrying = edges
                .filter(|it| counts(it.transformation) && spread.covers(&it.from, &it.from_column));
            carrying.map(|edge| edge.to_column.unwrap_or(ANY_COLUMN.into()))
        });
        carried.collect()
    }

    /// Whether building `model` handles restricted values, so that an error could quote one.
    pub fn are_handled_by(&self, model: &Model) -> bool {
        self.0.iter().any(|(code, spread)| {
            let graph = &code.project.graph;
            let upstream = graph.upstream(&model.name).into_iter().chain([&model.name]);
            // A view's query runs inside its reader's, so everything upstream counts.
            let mut read = upstream.flat_map(|name| graph.sources(name).into_iter().chain([name]));
            model.reads_blindly || read.any(|name| spread.covers(name, ANY_COLUMN))
        })
    }
}
