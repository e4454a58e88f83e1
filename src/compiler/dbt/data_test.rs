//! Data tests become audits: of a model where they can, so that they block.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::compiled::Compiled;
use super::index::Index;
use super::jinja::Scene;
use super::layout::{Folder, Package};
use super::node::{self, Node};
use super::properties::{Document, Entry, section};
use super::reading::Reading;
use super::settings::Settings;
use super::source::Source;
use super::template::{Role, Template};
use super::{Lowered, generic};
use crate::compiler::audit::Custom;
use crate::compiler::macros::{Value, Variables};
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Kind, Name};

const SECTIONS: [&str; 2] = ["tests", "data_tests"];
const ANY: &str = "!= 0";

/// When the rows that a test finds are a failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threshold {
    /// An aggregate over them, in place of their count.
    measure: Option<String>,
    condition: String,
    limit: Option<u32>,
}

struct Test<'a> {
    package: &'a Package,
    name: String,
    path: Vec<String>,
    settings: Settings,
    body: Text,
    locals: Variables,
    /// What a generic test is declared on.
    subject: Option<&'a Name>,
}

struct Attaching<'a, 'l> {
    reading: &'a Reading<'a>,
    index: &'a Arc<Index>,
    lowered: &'l mut Lowered,
    /// The position of each model that has rows of its own.
    models: BTreeMap<Name, usize>,
    names: BTreeSet<String>,
}

pub fn attach<'a>(
    reading: &'a Reading,
    index: &'a Arc<Index>,
    documents: &'a [Document],
    (nodes, sources): (&'a [Node], &'a [Source]),
    lowered: &mut Lowered,
) {
    let mut tests = Vec::new();
    for node in nodes {
        let name = node
            .version
            .as_ref()
            .map_or(node.name.clone(), |it| format!("{}_v{}", node.name, it.number));
        let own = node.entries().filter(|entry| entry.tests().next().is_some()).last();
        tests.extend(generics(own, node.columns(), &[&name], &node.relation));
    }
    for Source { names: (source, table), relation, entry, .. } in
        sources.iter().filter(|it| it.is_enabled)
    {
        tests.extend(generics(
            Some(*entry),
            entry.list("columns").collect(),
            &[source, table],
            relation,
        ));
    }
    for package in &reading.packages {
        for found in reading.files(package, Folder::Tests, "sql") {
            if found.folders.first().is_some_and(|it| it == "generic" || it == "fixtures") {
                continue;
            }
            let entry =
                section(reading, documents, "data_tests").find(|it| it.is_named(&found.stem));
            let settings = entry.map(|entry| entry.settings(&[])).unwrap_or_default();
            let path =
                [vec![package.name.clone()], found.folders, vec![found.stem.clone()]].concat();
            let (name, body, locals) = (found.stem, found.file, Variables::new());
            tests.push(Test { package, name, path, settings, body, locals, subject: None });
        }
    }

    let definitions = lowered.definitions.iter().enumerate();
    let models = definitions.filter(|(_, it)| it.model.kind != Kind::Embedded);
    let models = models.map(|(at, it)| (it.model.name.clone(), at)).collect();
    let mut attaching = Attaching { reading, index, lowered, models, names: BTreeSet::new() };
    for test in tests {
        reading.report.keep(attaching.attach(test));
    }
}

fn generics<'a>(
    own: Option<Entry<'a>>,
    columns: Vec<Entry<'a>>,
    on: &[&str],
    subject: &'a Name,
) -> Vec<Test<'a>> {
    let mut written: Vec<_> =
        own.into_iter().flat_map(Entry::tests).map(|test| (test, None)).collect();
    for column in columns {
        let adapter = column.reading.engine.target.adapter;
        let quoted = column.flag("quote") == Some(true);
        let name = column.text("name").map(|name| if quoted { adapter.quote(&name) } else { name });
        written.extend(column.tests().map(|test| (test, name.clone())));
    }
    let read = |(entry, column): (Entry<'a>, _)| {
        let generic::Generic { name, settings, call, locals } =
            entry.reading.report.keep(generic::read(entry, on, column))?;
        let (package, path) = (entry.document.package, entry.path(&[&name]));
        Some(Test { package, name, path, settings, body: call, locals, subject: Some(subject) })
    };
    written.into_iter().filter_map(read).collect()
}

impl Attaching<'_, '_> {
    fn attach(&mut self, test: Test) -> Result<(), Diagnostic> {
        let Self { reading, index, .. } = *self;
        let Test { package, name, path, mut body, locals, subject, .. } = test;
        let mut scene =
            Scene { locals, this: Some(Name::new("", &name)), ..Scene::of(&package.name) };
        let settings = reading.layered(package, &SECTIONS, &path, test.settings.clone());
        if let Some(Name { schema, table }) = subject {
            let parts = [("_schema", schema), ("_table", table)];
            scene.locals.extend(parts.map(|(key, part)| (key.into(), Value::Text(part.clone()))));
            let mut model = "_relation(_schema, _table)".to_owned();
            if let Some(filter) = settings.text("where")? {
                scene.locals.insert("_where".into(), Value::Text(filter));
                model =
                    format!("'(select * from ' ~ {model} ~ ' where ' ~ _where ~ ') dbt_subquery'");
            }
            body = body.replaced(format!("{{% set _model = {model} %}}{}", body.as_str()));
        }

        let (inline, references, fault) = node::parse(reading, &body, scene.clone());
        // What YAML says of one use counts for more than what the test's macro says of all.
        let (mut own, nearer) =
            if subject.is_some() { (inline, test.settings) } else { (test.settings, inline) };
        own.overlay(nearer);
        let settings = reading.layered(package, &SECTIONS, &path, own);
        if settings.flag("enabled")? == Some(false)
            || references.iter().any(|it| index.is_disabled(it))
        {
            return Ok(());
        }
        fault.map_or(Ok(()), Err)?;
        if let Some(missing) = references.iter().find_map(|it| index.find(it, &package.name).err())
        {
            // As in dbt, which goes on without the test.
            return Err(body
                .error_at(0..0, format!("the test `{name}` does not run: {missing}"))
                .warning());
        }
        if let Some(stores) = settings.get("store_failures").filter(|it| it.flag() == Ok(true)) {
            let warning = stores.at.error("failing rows are not stored in a table").warning();
            reading.report.add(warning.hint("a packet shows a sample of them"));
        }

        let mut reads = index.names(&references, &package.name);
        reads.extend(subject.cloned());
        scene.node = Arc::new(Value::map([
            ("name", Value::Text(name.clone())),
            ("config", settings.value()),
        ]));
        scene.index = Some(index.clone());
        let compiled = Compiled::find(reading, &format!("{}.{name}", package.name), &body);
        for (is_first, (threshold, blocks)) in [true, false].into_iter().zip(thresholds(&settings)?)
        {
            let template = Template::new(&reading.engine, scene.clone(), Role::Test(threshold));
            let template =
                Template { reads: reads.clone(), compiled: compiled.clone(), ..template };
            let name = if is_first { name.clone() } else { format!("{name}_warn") };
            self.add(&name, blocks, subject, template, &body);
        }
        Ok(())
    }

    fn add(
        &mut self,
        name: &str,
        blocks: bool,
        subject: Option<&Name>,
        template: Template,
        body: &Text,
    ) {
        let Self { reading, index, .. } = *self;
        let numbered = (2..).map(|n| format!("{name}_{n}"));
        let mut names =
            [name.to_owned()].into_iter().chain(numbered).map(|name| name.to_lowercase());
        let name = names.find(|name| self.names.insert(name.clone())).unwrap_or_default();

        // It can run only once all that it reads is built, so it goes to the last of those.
        let reads = || subject.into_iter().chain(&template.reads);
        let models = || reads().filter(|name| self.models.contains_key(name));
        let model = models().find(|model| !models().any(|other| index.descends_from(other, model)));
        // An ephemeral model's rows are in those that read it.
        let readers = || {
            let is_above = |model: &&Name| {
                reads().any(|it| index.is_model(it) && index.descends_from(model, it))
            };
            let above: Vec<_> = self.models.keys().filter(is_above).collect();
            above
                .iter()
                .copied()
                .find(|model| !above.iter().any(|it| index.descends_from(model, it)))
        };
        let model = model.or(models().next()).or_else(readers).map(|name| self.models[name]);
        let source = reads().find(|name| self.lowered.externals.contains_key(name)).cloned();
        let is_alone = model.is_none() && source.is_none();
        if is_alone && blocks {
            let message =
                format!("`{name}` reads no table or view of its own, so it can warn but not block");
            reading.report.add(body.error_at(0..0, message).warning());
        }

        // What is wrong with the dialect is said once, and not for each test.
        let header = reading.project().file.generate(
            0..0,
            format!(
                "AUDIT (name {}, dialect {}, standalone {is_alone}, blocking {})",
                quote_literal(&name),
                reading.engine.target.adapter.dialect,
                blocks && !is_alone,
            ),
        );
        let named = body.generate(0..0, quote_identifier(&name));
        let Some(audit) = Custom::read(reading.reader, &header, &template.piece(body.clone()), &[])
        else {
            return;
        };
        if let Some(definition) = model.map(|at| &mut self.lowered.definitions[at]) {
            definition.inline_audits.push(Arc::new(audit));
            return definition.audits.push(named);
        }
        self.lowered.audits.insert(name, Arc::new(audit));
        if let Some(external) = source.and_then(|name| self.lowered.externals.get_mut(&name)) {
            external.audits.push(named);
        }
    }
}

/// Each with whether it blocks. A test may warn at one threshold and fail at another.
fn thresholds(settings: &Settings) -> Result<Vec<(Threshold, bool)>, Diagnostic> {
    let is_count = |sql: &String| sql.replace(' ', "").eq_ignore_ascii_case("count(*)");
    let measure = settings.text("fail_calc")?.filter(|sql| !is_count(sql));
    let limit = settings.get("limit").map(|it| it.sql()?.count()).transpose()?;
    let threshold = |key| {
        let is_any = |sql: &String| ["!=0", "<>0"].contains(&&*sql.replace(' ', ""));
        let condition = settings.text(key)?.filter(|sql| !is_any(sql)).unwrap_or(ANY.into());
        Ok::<_, Diagnostic>(Threshold { measure: measure.clone(), condition, limit })
    };
    let (warn, error) = (threshold("warn_if")?, threshold("error_if")?);
    let severity =
        settings.get("severity").map(|it| it.sql()?.choice(&[("error", true), ("warn", false)]));
    Ok(match severity.transpose()? {
        Some(false) => vec![(warn, false)],
        _ if warn == error => vec![(error, true)],
        _ => vec![(error, true), (warn, false)],
    })
}

impl Threshold {
    /// A query that has rows only if the test fails.
    pub fn apply(&self, query: Text) -> Text {
        let Self { measure, condition, limit } = self;
        if measure.is_none() && condition == ANY {
            return query;
        }
        let limit = limit.map(|limit| format!(" LIMIT {limit}")).unwrap_or_default();
        let measure = measure.as_deref().unwrap_or("count(*)");
        let mut sql = query.replaced(format!(
            "SELECT * FROM (SELECT {measure}\nAS failures FROM (SELECT * FROM (\n"
        ));
        sql.append(&query);
        sql.push(&format!(
            "\n) AS found{limit}) AS counted) AS outcome WHERE failures {condition}"
        ));
        sql
    }
}
