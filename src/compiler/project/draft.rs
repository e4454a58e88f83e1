//! Reads a bundle, and compiles it once the catalog is known.

use std::cell::RefCell;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::columns::Resolver;
use super::expand::{Expanded, Shared};
use super::loose::Loose;
use super::{Project, Recipe, checks, lint};
use crate::compiler::audit::{self, Library};
use crate::compiler::format::definition::{self, Definition};
use crate::compiler::format::external::{self, External};
use crate::compiler::format::{self, Config, Reader, Role};
use crate::compiler::limits::Budget;
use crate::compiler::macros::Globals;
use crate::compiler::python::Python;
use crate::compiler::text::Report;
use crate::compiler::{
    Bundle, Catalog, Destination, Diagnostic, Diagnostics, Digest, Graph, Metric, Name, UnitTest,
    Wants, dbt, metric, parallel, unit_test,
};

/// A project that is read but not yet analysed. It holds on to its errors, so that `compile`
/// reports them together with its own.
#[derive(Debug)]
pub struct Draft {
    config: Config,
    globals: Globals,
    audits: Library,
    externals: BTreeMap<Name, External>,
    definitions: BTreeMap<Name, Definition>,
    expanded: BTreeMap<Name, Expanded>,
    /// Models with a macro that needs columns. They are expanded again with the catalog.
    waiting: BTreeSet<Name>,
    /// The relations whose columns those macros need.
    asked: BTreeSet<Name>,
    loose: Loose,
    tests: Vec<UnitTest>,
    metrics: Vec<Metric>,
    people: dbt::People,
    report: Report,
}

impl Draft {
    /// With Python off, for the default destination.
    pub fn load(bundle: &Bundle) -> Self {
        Self::load_with(bundle, Python::default(), Destination::default())
    }

    pub fn load_with(bundle: &Bundle, python: Python, destination: Destination) -> Self {
        let report = Report::default();
        let mut config = Config::load(bundle, &report);
        config.globals.destination = destination;
        let globals = format::globals(bundle, &config, python, &report);

        bundle.lost_characters().for_each(|warning| report.add(warning));
        let reader = Reader { bundle, config: &config, globals: &globals, report: &report };
        let dbt::Lowered { definitions, mut audits, mut externals, mut tests, hooks, people } =
            dbt::read(&reader);
        audits.extend(audit::library(&reader));
        for (name, mut external) in external::read(&reader) {
            external.audits.extend(externals.remove(&name).into_iter().flat_map(|it| it.audits));
            externals.insert(name, external);
        }
        let definitions = read_models(&reader, definitions, &mut externals);
        let loose = Loose::read(&reader, hooks, &audits, &externals, &definitions);
        tests.extend(unit_test::read(&reader));
        let metrics = metric::read(&reader);

        let shared = Shared { globals: &globals, audits: &audits, definitions: &definitions };
        let (mut expanded, mut waiting) = (BTreeMap::new(), BTreeSet::new());
        let mut all_asked = BTreeSet::new();
        let done = each(&globals, &Vec::from_iter(definitions.values()), |definition| {
            globals.budget.check().ok()?;
            let asked = RefCell::new(BTreeSet::new());
            let model = Expanded::new(definition, &shared, &|relation| {
                asked.borrow_mut().insert(relation.clone());
                None
            });
            Some((definition.model.name.clone(), model, asked.take()))
        });
        for (name, model, mut asked) in done.into_iter().flatten() {
            waiting.extend((!asked.is_empty()).then(|| name.clone()));
            all_asked.append(&mut asked);
            expanded.insert(name, model);
        }
        Self {
            config,
            globals,
            audits,
            externals,
            definitions,
            expanded,
            waiting,
            asked: all_asked,
            loose,
            tests,
            metrics,
            people,
            report,
        }
    }

    /// The config's `project`.
    pub fn name(&self) -> Option<&str> {
        self.config.name.as_deref()
    }

    pub fn destination(&self) -> &Destination {
        &self.globals.destination
    }

    pub fn bot(&self) -> &crate::compiler::BotSettings {
        &self.config.bot
    }

    /// The sources and functions to look up in the warehouse, added to `wants`. It may name too many.
    pub fn wants(&self, mut wants: Wants) -> Wants {
        let Self { globals, audits, definitions, .. } = self;
        wants.relations.extend(self.asked.iter().cloned());
        for of_model in parallel::map(&Vec::from_iter(self.expanded.values()), |it| it.wants()) {
            wants.relations.extend(of_model.relations);
            wants.functions.extend(of_model.functions);
        }
        self.loose.add_wants(&Shared { globals, audits, definitions }, &mut wants);
        wants.relations.extend(self.tests.iter().flat_map(|test| test.inputs.keys().cloned()));
        wants.relations.retain(|relation| !definitions.contains_key(relation));
        wants
    }

    pub fn compile(mut self, catalog: &Catalog) -> Result<Project, Diagnostics> {
        // Past a limit the project is only partly read, and its other faults may follow from that.
        let budget = self.globals.budget.clone();
        budget.check()?;
        let catalog = self.sources(catalog);
        let Self { ref globals, ref audits, ref definitions, ref report, .. } = self;
        let shared = Shared { globals, audits, definitions };
        let resolver = Resolver::new(&shared, &self.expanded, &self.waiting, &catalog);
        let columns = |relation: &Name| resolver.columns(relation);
        let again =
            |name: &Name| (name.clone(), Expanded::new(&definitions[name], &shared, &columns));
        let again: Vec<_> =
            self.waiting.iter().take_while(|_| budget.check().is_ok()).map(again).collect();
        let mut properties = BTreeMap::new();
        self.loose.check(&shared, &columns, &mut properties, report);
        let rules = &self.config.lint_rules;
        properties.extend(
            (!rules.is_empty()).then(|| ("linter".into(), Digest::of(format!("{rules:?}")))),
        );
        let columns = resolver.into_known();
        self.expanded.extend(again);

        let mut project = Project {
            name: self.config.name.take(),
            properties,
            environment_suffix: self.config.environment_suffix,
            bot: self.config.bot.clone(),
            metrics: self.metrics,
            people: self.people,
            loose: self.loose,
            globals: Globals { budget: Budget::default(), ..self.globals },
            columns,
            ..Project::default()
        };
        let mut places = BTreeMap::new();
        for (name, definition) in self.definitions {
            let Definition {
                mut model,
                at,
                locals,
                body,
                grain_at,
                kind_at,
                partition_columns,
                ignored_rules,
                ..
            } = definition;
            let mut expanded = self.expanded.remove(&name).unwrap_or_default();
            expanded.complete(&mut model, &self.report);
            if let Some(query) = &expanded.query {
                self.report.keep(metric::refuse_calls(&project.metrics, query));
            }
            places.insert(
                name.clone(),
                checks::Places {
                    query: expanded.query,
                    grain: grain_at,
                    kind: kind_at,
                    partition_columns,
                    ignored_rules,
                },
            );
            project
                .recipes
                .insert(name.clone(), Recipe { at, locals, body, audits: expanded.audits });
            project.models.insert(name, model);
        }
        let (graph, problems) = Graph::build(&project.models, &catalog, &budget);
        budget.check()?;
        project.graph = graph;
        checks::run(&mut project, &places, problems, &self.report);
        project.adopt_tests(self.tests, &catalog, &self.report);
        project
            .metrics
            .iter()
            .for_each(|metric| metric.check_columns(&project.graph, &self.report));
        project.warnings = Diagnostics::check(self.report.into_vec())?;
        project.lints = lint::run(&project, rules, &places, &self.externals.keys().collect());
        project.answers = project.globals.python.finish();
        Ok(project)
    }

    /// The catalog, with `external_models.yaml` standing in for what it lacks.
    fn sources(&self, catalog: &Catalog) -> Catalog {
        let mut catalog = Catalog { destination: self.destination().clone(), ..catalog.clone() };
        for (name, external) in &self.externals {
            catalog.relations.entry(name.clone()).or_insert_with(|| external.columns.clone());
        }
        catalog.answers.clear();
        catalog.relations.retain(|name, _| !self.definitions.contains_key(name));
        catalog
    }
}

/// Side by side, unless Python may be asked: it answers one question at a time, and a macro can
/// keep state between them.
fn each<I: Sync, T: Send>(globals: &Globals, items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    if globals.python.is_on() {
        items.iter().map(work).collect()
    } else {
        parallel::map(items, work)
    }
}

fn read_models(
    reader: &Reader,
    of_dbt: Vec<Definition>,
    externals: &mut BTreeMap<Name, External>,
) -> BTreeMap<Name, Definition> {
    let mut definitions = BTreeMap::<Name, Definition>::new();
    let files = Vec::from_iter(format::files(reader.bundle, reader.config, Role::Model));
    let in_sql = each(reader.globals, &files, |file| definition::read(reader, file));
    let in_sql = in_sql.into_iter().flatten();
    let files = format::files(reader.bundle, reader.config, Role::PythonModel);
    let in_python = files.flat_map(|file| format::python::read(reader, &file));
    for definition in in_sql.chain(in_python).chain(of_dbt) {
        match definitions.entry(definition.model.name.clone()) {
            Entry::Occupied(first) => reader.report.add(duplicate(&definition, first.get())),
            Entry::Vacant(place) => drop(place.insert(definition)),
        }
    }
    for (name, Definition { model, audits, .. }) in
        definitions.extract_if(.., |_, it| it.is_external)
    {
        // The config's default audits are for what the project builds.
        let audits = audits[reader.config.audits.len()..].to_vec();
        externals
            .insert(name, External { columns: model.declared_columns, owner: model.owner, audits });
    }
    externals.retain(|name, _| !definitions.contains_key(name));
    definitions
}

fn duplicate(second: &Definition, first: &Definition) -> Diagnostic {
    let error = second
        .at
        .error(format!("`{}` is already defined in {}", first.model.name, first.model.file));
    if first.model.file == second.model.file {
        return error
            .hint("each blueprint needs a name of its own, such as `name @{customer}.orders`");
    }
    error
}
