//! Metrics, from `governance.yaml` and from `METRIC` files, as the queries that measure them.

use std::collections::BTreeSet;

use super::Product;
use super::file::{At, MetricRules};
use super::read::{Reader, Reading};
use crate::compiler::{self, Name, limits};
use crate::domain::finding::Check;
use crate::domain::reads::{Query, Reads};

#[derive(Clone, Debug)]
pub struct Metric {
    pub owners: Product,
    /// Where its owners see it: the first of the models that it reads.
    pub model: Name,
    /// Its query, spelt the same whatever its comments and spacing.
    pub definition: String,
    /// Gives one value; or why no query can.
    pub total: Result<Query, String>,
    /// For each dimension, a query of its values with the metric's.
    pub by: Vec<(String, Query)>,
    pub tolerance: Option<f64>,
    pub reads: Reads,
}

impl Reading<'_> {
    pub(super) fn metric(&mut self, name: &str, rules: &At<MetricRules>) {
        if self.project.metrics.iter().any(|it| it.name.eq_ignore_ascii_case(name)) {
            return self.refuse(rules, format!("a `METRIC` file defines `{name}` too; keep one"));
        }
        let model = rules
            .model
            .parse::<Name>()
            .map_err(|error| self.error(&rules.model, error.to_string()));
        let Some(model) = self.keep(model) else { return };
        let owners = self.owners(name, &rules.owners, &model);
        let reader = Reader { check: Check::Metric, name: name.into(), owners: owners.clone() };
        let expression = compiler::normalise(&rules.expression);
        let at = if self.project.graph.knows(&model) { &rules.expression } else { &rules.model };
        self.keep(
            self.project
                .destination()
                .admit_sql(&rules.expression)
                .map_err(|cause| self.error(&rules.expression, cause)),
        );
        let total = self.query(&reader, at, format!("SELECT {expression} FROM {model}"));
        let is_sound = !self.rules.dangles(Check::Metric, name);
        let by = rules.by.iter().filter(|_| is_sound).map(|written| {
            let by = compiler::normalise(written);
            let sql =
                format!("SELECT {by} AS segment, {expression} AS value FROM {model} GROUP BY 1");
            (by, self.query(&reader, written, sql))
        });
        let by: Vec<_> = by.collect();
        let metric = Metric {
            owners,
            model,
            definition: total.sql.clone(),
            reads: by
                .iter()
                .map(|(_, query)| query)
                .chain([&total])
                .map(|query| &query.reads)
                .collect(),
            total: Ok(total),
            by,
            tolerance: self.number(rules.tolerance.as_ref(), f64::MAX),
        };
        self.rules.metrics.insert(name.into(), metric);
    }

    /// The compiler has checked its names.
    pub(super) fn metric_file(&mut self, written: &compiler::Metric) {
        let Some(model) = written.models.first().cloned() else { return };
        let total = written.query(self.project, &self.budget).map(|sql| {
            let (query, _, steps) = Query::new(compiler::normalise(&sql), self.project);
            self.keep(self.budget.spend(limits::ANALYSIS_STEPS, steps, |it| written.error(it)));
            query
        });
        let metric = Metric {
            owners: self.owners(&written.name, &written.owner.iter().cloned().collect(), &model),
            model,
            definition: total
                .as_ref()
                .map_or(compiler::normalise(&written.expression), |it| it.sql.clone()),
            reads: total.as_ref().map_or(Reads::whole(&written.models), |it| it.reads.clone()),
            total,
            by: vec![],
            tolerance: None,
        };
        self.rules.metrics.insert(written.name.clone(), metric);
    }

    fn owners(&self, name: &str, given: &BTreeSet<String>, model: &Name) -> Product {
        match self.project.models.get(model).filter(|_| given.is_empty()) {
            Some(model) => self.rules.product(model),
            None => Product::new(format!("metric:{name}"), given.clone()),
        }
    }
}
