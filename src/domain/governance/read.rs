//! Reads the file, and checks its names against the project.

use std::collections::BTreeMap;
use std::fmt;

use serde_saphyr::Location;

use super::file::{At, File, SourceRules};
use super::patterns::Matching;
use super::{Governance, Product, Readiness};
use crate::compiler::limits::{self, Budget, Limit};
use crate::compiler::{
    self, ANY_COLUMN, Bundle, ColumnName, Diagnostic, Diagnostics, Name, ProblemKind, Project,
    Wants,
};
use crate::domain::finding::Check;
use crate::domain::lineup::When;
use crate::domain::reads::{Query, Reads};
use crate::domain::{DateTime, words};

const FILES: [&str; 2] = ["governance.yaml", "governance.yml"];

/// A name that matches nothing, in a rule that reads it.
#[derive(Clone, Debug)]
pub struct Dangling {
    pub reader: Reader,
    /// The reader and what it wrote: the same in every version of the file that still says so.
    pub(super) reference: String,
    pub model: Option<Name>,
    pub fault: Diagnostic,
}

/// A metric, a policy or a consumer.
#[derive(Clone, Debug)]
pub struct Reader {
    pub check: Check,
    pub name: String,
    pub owners: Product,
}

/// "the metric `revenue`".
impl fmt::Display for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}`", words::label(&self.check), self.name)
    }
}

impl Governance {
    /// Reads the bundle's rules. Without a project, which did not compile, only their syntax.
    pub fn read(bundle: &Bundle, project: Option<&Project>) -> Result<Self, Diagnostics> {
        let (path, text, file) = parse(bundle)?;
        let Some(project) = project else { return Ok(Self::default()) };
        let mut reading = Reading {
            bundle,
            project,
            path,
            text,
            budget: Budget::new(bundle.bytes()),
            matching: Matching::new(project),
            claimed: BTreeMap::new(),
            rules: Self::default(),
            found: vec![],
        };
        file.products.iter().for_each(|(name, rules)| reading.product(name, rules));
        file.tags.iter().for_each(|(name, rules)| reading.tag(name, rules));
        file.policies.iter().for_each(|(name, rules)| reading.policy(name, rules));
        project.metrics.iter().for_each(|metric| reading.metric_file(metric));
        file.metrics.iter().for_each(|(name, rules)| reading.metric(name, rules));
        reading.rules.groups.clone_from(&project.people.groups);
        project.people.exposures.iter().for_each(|exposure| reading.exposure(exposure));
        file.consumers.iter().for_each(|(name, rules)| reading.consumer(name, rules));
        file.sources.iter().for_each(|(name, rules)| reading.source(name, rules));
        reading.budget.check()?;
        Diagnostics::check(reading.found).map(|_| reading.rules)
    }
}

/// The sources and functions that the rules name, which no model need use.
pub fn wants(bundle: &Bundle) -> Wants {
    let Ok((.., file)) = parse(bundle) else { return Wants::default() };
    let evals = file.consumers.values().flat_map(|consumer| &consumer.evals);
    let queries = evals.flat_map(|eval| eval.sql.iter().chain(&eval.retrieval));
    let expressions = file.metrics.values().map(|metric| &metric.expression);
    let mut wants = Wants::default();
    for mut more in queries.chain(expressions).map(|sql| compiler::analysis::wants(sql)) {
        wants.relations.append(&mut more.relations);
        wants.functions.append(&mut more.functions);
    }
    let tagged = file.tags.values().flat_map(|tag| &tag.columns);
    wants.relations.extend(tagged.filter_map(|name| Some(ColumnName::parse(name)?.relation)));
    wants
}

fn parse(bundle: &Bundle) -> Result<(&str, &str, File), Diagnostic> {
    let mut present = FILES.iter().filter_map(|file| bundle.files().get_key_value(*file));
    let Some((path, text)) = present.next() else { return Ok((FILES[0], "", File::default())) };
    if let Some((twin, _)) = present.next() {
        return Err(Diagnostic::in_file(twin, format!("`{path}` exists too; keep one")));
    }
    compiler::check_yaml(path, text, limits::RULE_VALUES)?;
    // That has applied the limits. The library's own refuse an anchor that many aliases share.
    let options = serde_saphyr::options! { budget: None };
    match serde_saphyr::from_str_with_options::<Option<File>>(text, options) {
        Ok(file) => Ok((path, text, file.unwrap_or_default())),
        Err(error) => {
            let message = error.without_snippet().to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let cause = cause.replace("invalid u32", "expected a whole number, without quotes");
            let cause = cause.replace(
                "cannot deserialize null into string; use Option<String>",
                "this needs a value",
            );
            let cause = cause.replace("invalid floating point", "expected a number like 0.05");
            Err(error_at(path, text, error.location(), cause))
        }
    }
}

fn error_at(path: &str, text: &str, at: Option<Location>, message: String) -> Diagnostic {
    let characters = at.map_or(0, |at| at.span().offset() as usize);
    let start = text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
    Diagnostic::error(path, text, start..start + 1, message)
}

/// The rules so far. Each section's file adds the methods that read it.
pub(super) struct Reading<'a> {
    pub bundle: &'a Bundle,
    pub project: &'a Project,
    path: &'a str,
    text: &'a str,
    pub budget: Budget,
    pub matching: Matching<'a>,
    /// The product of each model that has one so far.
    pub claimed: BTreeMap<&'a Name, String>,
    pub rules: Governance,
    pub found: Vec<Diagnostic>,
}

impl Reading<'_> {
    pub fn error<T>(&self, at: &At<T>, message: impl Into<String>) -> Diagnostic {
        // Placing it takes a pass over the file, and suggesting a name one over the models.
        let steps = self.text.len() / 64 + 4 * self.project.models.len() + 100;
        let spent = self.spend(limits::ANALYSIS_STEPS, steps, at);
        spent
            .err()
            .unwrap_or_else(|| error_at(self.path, self.text, Some(at.place), message.into()))
    }

    pub fn spend<T>(&self, limit: Limit, amount: usize, at: &At<T>) -> Result<(), Diagnostic> {
        let blame = |message| error_at(self.path, self.text, Some(at.place), message);
        self.budget.spend(limit, amount, blame)
    }

    pub fn refuse<T>(&mut self, at: &At<T>, message: impl Into<String>) {
        self.found.push(self.error(at, message));
    }

    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.found.push(error)).ok()
    }

    /// A number from 0 to `most`.
    pub fn number(&mut self, number: Option<&At<f64>>, most: f64) -> Option<f64> {
        let number = number?;
        if !(0.0..=most).contains(&**number) {
            let rule = if most == 1.0 {
                "a share is from 0 to 1, so 5% is 0.05"
            } else {
                "it cannot be negative"
            };
            self.refuse(number, rule);
        }
        Some(**number)
    }

    /// A column that exists, as far as its relation's are known.
    pub fn column(&self, text: &At<String>) -> Result<ColumnName, Diagnostic> {
        let invalid =
            || self.error(text, format!("`{}` is not a name like `schema.table.column`", **text));
        let name = ColumnName::parse(text).ok_or_else(invalid)?;
        let ColumnName { relation, column } = &name;
        self.relation(text, relation)?;
        match self.project.graph.columns_of(relation) {
            Some(known) if column != ANY_COLUMN && !known.contains(&column.as_str()) => Err(self
                .error(text, format!("`{relation}` has no column `{column}`"))
                .suggest(column, known)),
            _ => Ok(name),
        }
    }

    fn relation(&self, at: &At<String>, name: &Name) -> Result<(), Diagnostic> {
        let graph = &self.project.graph;
        if graph.knows(name) {
            return Ok(());
        }
        self.budget.check()?;
        let error = self.error(at, format!("`{name}` is neither a model nor a known source"));
        Err(error.suggest(&name.to_string(), graph.relations().into_iter().map(Name::to_string)))
    }

    /// Analyses `sql`, which was made around the text `at`.
    pub fn query(&mut self, reader: &Reader, at: &At<String>, sql: String) -> Query {
        if self.budget.check().is_err() {
            return Query { sql: String::new(), reads: Reads::default() };
        }
        // The text alone, so that it cannot close a bracket that was opened around it.
        self.keep(self.project.destination().admit_sql(at).map_err(|cause| self.error(at, cause)));
        let (query, problems, steps) = Query::new(sql, self.project);
        self.keep(self.spend(limits::ANALYSIS_STEPS, steps + query.sql.len() / 64 + 100, at));
        let mut fault = query.reads.relations().find_map(|name| self.relation(at, name).err());
        for problem in problems {
            let error = Diagnostic { hint: problem.hint, ..self.error(at, problem.message) };
            match problem.kind {
                ProblemKind::UnknownColumn => fault = fault.or(Some(error)),
                _ => self.found.push(error),
            }
        }
        self.refer(reader, &query.sql, query.reads.relations().next(), fault);
        query
    }

    /// Records whether what a reader wrote matches.
    pub fn refer(
        &mut self,
        reader: &Reader,
        written: &str,
        model: Option<&Name>,
        fault: Option<Diagnostic>,
    ) {
        let reference = format!("{reader} {written}");
        match fault {
            Some(fault) => self.rules.dangling.push(Dangling {
                reader: reader.clone(),
                reference,
                model: model.cloned(),
                fault,
            }),
            None => drop(self.rules.resolved.insert(reference)),
        }
    }

    fn source(&mut self, name: &str, SourceRules { ready }: &SourceRules) {
        let project = self.project;
        let source = name.parse().ok().filter(|name| !project.models.contains_key(name));
        let read = source.and_then(|name| {
            Some((project.models.get(*project.graph.children(&name).first()?)?, name))
        });
        let Some((reader, source)) = read else {
            return self.refuse(ready, format!("`{name}` is not a source that a model reads"));
        };
        let readiness = if **ready == "loader" {
            Readiness::Loader
        } else {
            Readiness::When(ready.to_string())
        };
        let context = When::at(DateTime::UNIX_EPOCH).context(&|_| None, "");
        if let Err(error) = project.render_fragment(reader, ready, &context) {
            self.refuse(ready, error.message);
        }
        self.rules.sources.insert(source, readiness);
    }
}
