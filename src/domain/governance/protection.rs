//! What stewards decide: tags on columns, and policies on rows.

use std::collections::BTreeSet;

use super::Product;
use super::file::{At, PolicyRules, TagRules};
use super::patterns::Patterns;
use super::read::{Reader, Reading};
use crate::compiler::{self, ColumnName, Kind, Name};
use crate::domain::finding::Check;

#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    pub columns: BTreeSet<ColumnName>,
    pub restricted: bool,
    pub never_in: Patterns,
    pub cleared: BTreeSet<ColumnName>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub models: Patterns,
    pub role: String,
    /// A condition, spelt the same whatever its comments and spacing.
    pub rows: String,
}

impl Policy {
    /// A query that reads what it does on `model`.
    pub fn query(&self, model: &Name) -> String {
        format!("SELECT 1 FROM {model} WHERE ({})", self.rows)
    }
}

impl Reading<'_> {
    pub(super) fn tag(&mut self, name: &str, rules: &TagRules) {
        let mut columns = |written: &[At<String>]| {
            written.iter().filter_map(|column| self.keep(self.column(column))).collect()
        };
        let (columns, cleared) = (columns(&rules.columns), columns(&rules.cleared));
        // The guard may be set before the first model that it is against.
        let never_in = self.globs(&rules.never_in, true);
        self.rules
            .tags
            .insert(name.into(), Tag { columns, restricted: rules.restricted, never_in, cleared });
    }

    pub(super) fn policy(&mut self, name: &str, rules: &PolicyRules) {
        let (project, models) = (self.project, self.patterns(&rules.models));
        let rows = compiler::normalise(&rules.rows);
        let reader =
            Reader { check: Check::Policy, name: name.into(), owners: Product::stewards() };
        let has_view =
            |name: &_| project.models.get(name).is_some_and(|it| it.kind != Kind::Embedded);
        // A view reads with its owner's rights, and the publisher has none on sources.
        let condition = format!("SELECT WHERE ({rows})");
        if let Some(other) =
            compiler::relations(&condition, &|_| true).iter().find(|it| !has_view(it))
        {
            self.refuse(
                &rules.rows,
                format!("a policy may read only models that have a view, and not `{other}`"),
            );
        }
        let covered: Vec<_> = self.models(&models).into_iter().filter(|it| has_view(it)).collect();
        if covered.is_empty() && rules.models.iter().all(|pattern| self.pattern(pattern).is_ok()) {
            self.refuse(&rules.rows, "none of its `models` has a view to enforce it");
        }
        let policy = Policy { models, role: rules.role.clone(), rows };
        for model in covered {
            self.query(&reader, &rules.rows, policy.query(model));
        }
        self.rules.policies.insert(name.into(), policy);
    }
}
