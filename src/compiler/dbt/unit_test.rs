//! The `unit_tests` of YAML files.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::DateTime;

use super::index::Index;
use super::jinja::Scene;
use super::layout::Folder;
use super::node::Node;
use super::properties::{Document, Entry, section};
use super::reading::Reading;
use super::template::increment;
use crate::compiler::format::csv::Dialect;
use crate::compiler::macros::{self, Value, Variables};
use crate::compiler::text::Text;
use crate::compiler::unit_test::{self, Fixture, FixtureData, Output, UnitTest};
use crate::compiler::{Diagnostic, Digest, Name};

const KEYS: &[&str] =
    &["config", "description", "expect", "given", "model", "name", "overrides", "versions"];

pub fn read(
    reading: &Reading,
    index: &Arc<Index>,
    documents: &[Document],
    nodes: &[Node],
) -> Vec<UnitTest> {
    let mut tests = Vec::new();
    for entry in section(reading, documents, "unit_tests") {
        let (Some(name), report) = (entry.name(), reading.report) else { continue };
        entry.node.unknown_keys(entry.file(), KEYS).into_iter().for_each(|error| report.add(error));
        let model = entry.text("model").unwrap_or_default();
        let path = entry.path(&[&model, name.as_str()]);
        let settings =
            reading.layered(entry.document.package, &["unit_tests"], &path, entry.settings(&[]));
        if report.keep(settings.flag("enabled")).flatten() == Some(false) {
            continue;
        }
        let listed = |key| entry.child("versions")?.get(key)?.texts().ok();
        let (included, excluded) = (listed("include"), listed("exclude").unwrap_or_default());
        let is_tested = |node: &&Node| {
            let is_chosen = |number| {
                !excluded.contains(number) && included.as_ref().is_none_or(|it| it.contains(number))
            };
            node.name == model && node.version.as_ref().is_none_or(|it| is_chosen(&it.number))
        };
        let mut tested = nodes.iter().filter(is_tested).peekable();
        if tested.peek().is_none() {
            let warning =
                name.error(format!("this test does not run: there is no enabled model `{model}`"));
            report.add(warning.suggest(&model, nodes.iter().map(|node| &node.name)).warning());
        }
        for node in tested {
            let scene = Scene { index: Some(index.clone()), ..node.scene() };
            tests.extend(report.keep(test(entry, &name, node, &scene)));
        }
    }
    tests
}

fn test(entry: Entry, name: &Text, node: &Node, scene: &Scene) -> Result<UnitTest, Diagnostic> {
    let mut inputs = BTreeMap::new();
    for given in entry.list("given") {
        let input = given.node.get("input").ok_or_else(|| given.error("this needs an `input`"))?;
        inputs.insert(relation(entry.reading, &input.sql(entry.file())?, scene)?, fixture(given)?);
    }
    let expected =
        fixture(entry.child("expect").ok_or_else(|| name.error("a test needs `expect`"))?)?;
    let outputs = vec![Output { cte: None, expected, partial: true, in_any_order: true }];

    let overrides = entry.get("overrides").map_or(Value::Null, |it| it.value);
    let mut variables: Variables = overrides.entries().iter().cloned().collect();
    if overrides.get("macros").and_then(|it| it.get("is_incremental")) == Some(&Value::Bool(true)) {
        variables.extend(increment());
    }
    let version = node.version.as_ref().map(|it| format!("_v{}", it.number)).unwrap_or_default();
    Ok(UnitTest {
        name: format!("{}{version}", name.as_str()),
        file: entry.file().path().into(),
        code: Digest::of(format!("{:?}", (&node.relation, &inputs, &outputs, &variables))),
        model: node.relation.clone(),
        inputs,
        at: name.clone(),
        outputs,
        variables,
        // A microbatch model's inputs are given whole.
        interval: DateTime::UNIX_EPOCH
            ..DateTime::from_timestamp(i64::from(u32::MAX), 0).unwrap_or_default(),
        execution_time: None,
    })
}

/// From `ref('a')`, `source('a', 'b')` or `this`.
pub fn relation(reading: &Reading, written: &Text, scene: &Scene) -> Result<Name, Diagnostic> {
    let mut call = written.replaced("{{ ");
    call.append(written);
    call.push(" }}");
    let outcome =
        reading.render(&call, scene.clone()).ok_or_else(|| written.error("this is not read"))?;
    let name = outcome.text.map_err(|fault| fault.error)?.name();
    name.map_err(|_| written.error("expected `ref(…)` or `source(…)`"))
}

fn fixture(entry: Entry) -> Result<Fixture, Diagnostic> {
    let (reading, file) = (entry.reading, entry.file());
    let format = entry.get("format").map(|it| it.sql()).transpose()?;
    let format = format.map(|it| it.choice(&["dict", "csv", "sql"].map(|name| (name, name))));
    let format = format.transpose()?.unwrap_or("dict");
    let text = || match (entry.text("fixture"), entry.node.get("rows")) {
        (Some(name), _) => {
            let mut files =
                reading.files(entry.document.package, Folder::Tests, format).into_iter();
            let found =
                files.find(|it| it.stem == name && it.folders.iter().any(|it| it == "fixtures"));
            let missing = || entry.error(format!("there is no fixture {name}.{format}"));
            let file = found.ok_or_else(missing)?.file;
            reading.reader.repeat(file.as_str().len(), &entry.at()).map(|()| file)
        }
        (None, Some(rows)) => rows.sql(file),
        (None, None) => Err(entry.error("this needs `rows` or a `fixture`")),
    };
    let data = match (format, entry.node.get("rows")) {
        ("dict", Some(rows)) => unit_test::rows(rows, file, reading.reader.budget())?,
        ("dict", None) => FixtureData::Rows { columns: Vec::new(), rows: Vec::new() },
        ("csv", _) => {
            unit_test::csv(Dialect::new(&BTreeMap::new())?, &text()?, reading.reader.budget())?
        }
        _ => {
            let dialect = file.generate(0..0, reading.engine.target.adapter.dialect);
            unit_test::query(
                reading.reader,
                &text()?,
                macros::Dialect::read(&dialect, reading.reader.target())?,
            )?
        }
    };
    Ok(Fixture { types: Vec::new(), data })
}
