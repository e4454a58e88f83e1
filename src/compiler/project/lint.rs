//! The built-in lint rules. What they find fails no compile; the plan reports it.

use std::collections::{BTreeMap, BTreeSet};

use super::Project;
use super::checks::Places;
use crate::compiler::format::projection;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Kind, Model, Name, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lint {
    pub rule: &'static str,
    pub model: Name,
    /// An error for one of the linter's `rules`, a warning for one of its `warn_rules`.
    pub diagnostic: Diagnostic,
}

pub(super) fn run(
    project: &Project,
    rules: &BTreeMap<&'static str, Severity>,
    places: &BTreeMap<Name, Places>,
    listed_sources: &BTreeSet<&Name>,
) -> Vec<Lint> {
    let tested = project.tests.iter().map(|test| &test.model).collect();
    let mut lints = Vec::new();
    for (name, model) in &project.models {
        let Places { query, ignored_rules, .. } = &places[name];
        let subject =
            Subject { project, model, query: query.as_ref(), tested: &tested, listed_sources };
        let is_ignored = |rule: &str| ignored_rules.contains(rule) || ignored_rules.contains("all");
        for (rule, severity) in rules.iter().filter(|(rule, _)| !is_ignored(rule)) {
            for found in subject.check(rule) {
                let diagnostic = Diagnostic { severity: *severity, ..found };
                lints.push(Lint { rule, model: name.clone(), diagnostic });
            }
        }
    }
    lints
}

struct Subject<'a> {
    project: &'a Project,
    model: &'a Model,
    query: Option<&'a Text>,
    tested: &'a BTreeSet<&'a Name>,
    listed_sources: &'a BTreeSet<&'a Name>,
}

impl Subject<'_> {
    fn check(&self, rule: &str) -> Vec<Diagnostic> {
        let Self { project, model, .. } = self;
        let (name, graph) = (&model.name, &project.graph);
        let error = |fault: &str| project.error_at(model, format!("`{name}` {fault}"));
        let at_star = |fault: &str| match self
            .items()
            .into_iter()
            .find(|item| item.as_str().ends_with('*'))
        {
            Some(star) => star.error(format!("`{name}` {fault}")),
            None => error(fault),
        };
        match rule {
            "noselectstar" if graph.selects_star(name) => {
                vec![at_star("selects `*`").hint("list its columns")]
            }
            "invalidselectstarexpansion"
                if graph.selects_star(name) && graph.columns(name).is_none() =>
            {
                vec![
                    at_star("selects `*` from columns that are not known")
                        .hint("list the source in external_models.yaml"),
                ]
            }
            "noambiguousprojections" => {
                let is_unnamed = |item: &Text| {
                    !item.as_str().ends_with('*') && projection::name(&item.tokens()).is_none()
                };
                let unnamed = self.items().into_iter().filter(is_unnamed);
                unnamed
                    .map(|item| {
                        item.error("this column has no name of its own")
                            .hint("give it one with `AS`")
                    })
                    .collect()
            }
            "nomissingaudits"
                if model.kind != Kind::Embedded && project.recipes[name].audits.is_empty() =>
            {
                vec![error("has no audits")]
            }
            "nomissingunittest" if self.query.is_some() && !self.tested.contains(name) => {
                vec![error("has no unit test")]
            }
            "nomissingexternalmodels" => {
                let unlisted = graph
                    .sources(name)
                    .into_iter()
                    .filter(|source| !self.listed_sources.contains(source));
                unlisted
                    .map(|source| {
                        error(&format!("reads `{source}`, which is not in external_models.yaml"))
                    })
                    .collect()
            }
            // `ambiguousorinvalidcolumn` has nothing left to find: such a column is a compile error.
            _ => Vec::new(),
        }
    }

    fn items(&self) -> Vec<Text> {
        let Some(query) = self.query else { return Vec::new() };
        let tokens = query.tokens();
        query.items_of(&tokens[projection::list(&tokens)])
    }
}
