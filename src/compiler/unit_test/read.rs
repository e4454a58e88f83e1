//! Reads `tests/test*.yaml`.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta};
use encoding_rs::{Encoding, UTF_8};
use serde_json::Value as Json;

use super::{Fixture, FixtureData, Output, UnitTest};
use crate::compiler::bundle::resolve_path;
use crate::compiler::format::csv::Dialect;
use crate::compiler::format::script::{Piece, is_query};
use crate::compiler::format::{self, Reader, Role, seed};
use crate::compiler::limits::Budget;
use crate::compiler::macros::{self, Expander, Locals, Value, Variables};
use crate::compiler::name::quote_literal;
use crate::compiler::python::Part;
use crate::compiler::schedule::Moment;
use crate::compiler::text::Text;
use crate::compiler::yaml::{self, Entry, Node, Yaml};
use crate::compiler::{Column, Diagnostic, Digest, guard, limits};

const KEYS: &[&str] = &["description", "gateway", "inputs", "model", "outputs", "schema", "vars"];
const OUTPUT_KEYS: &[&str] = &["ctes", "partial", "query"];
const DATA_KEYS: &[&str] =
    &["columns", "csv_settings", "format", "partial", "path", "query", "rows"];

pub fn read(reader: &Reader) -> Vec<UnitTest> {
    let mut tests = Vec::new();
    for (file, root) in documents(reader) {
        let source = Source { reader, file: &file };
        let entries = reader.report.keep(root.entries(&file)).unwrap_or_default();
        tests.extend(entries.iter().filter_map(|entry| reader.report.keep(source.test(entry))));
    }
    tests
}

/// Every file that a `path` of a test may mean.
pub fn data_files(reader: &Reader) -> Vec<(String, &'static Encoding)> {
    let mut found = Vec::new();
    for (file, root) in documents(reader) {
        let mut pending = vec![&root];
        while let Some(node) = pending.pop() {
            let settings = Source { reader, file: &file }.csv_settings(node).unwrap_or_default();
            let encoding = settings.get("encoding").and_then(|name| seed::encoding(name).ok());
            let paths = node.get("path").map(|path| candidates(path, &file)).unwrap_or_default();
            found.extend(paths.into_iter().map(|path| (path, encoding.unwrap_or(UTF_8))));
            pending.extend(node.entries(&file).unwrap_or_default().iter().map(|entry| &entry.node));
        }
    }
    found
}

fn documents(reader: &Reader) -> Vec<(Text, Node)> {
    let parse = |mut file: Text| {
        if file.as_str().contains("{{") || file.as_str().contains("{%") {
            file = Expander::new(reader.globals, &Locals::default(), &|_| None).jinja(&file)?;
        }
        let root = yaml::parse_within(&file, reader.budget())?;
        Ok((file, root))
    };
    let files = format::files(reader.bundle, reader.config, Role::UnitTests);
    files.filter_map(|file| reader.report.keep(parse(file))).collect()
}

/// A path starts at the project's root, as in SQLMesh, or else at the test's folder.
fn candidates(path: &Node, file: &Text) -> Vec<String> {
    let path = path.text(file).unwrap_or_default();
    ["", file.path()].iter().filter_map(|from| resolve_path(from, &path)).collect()
}

struct Source<'a> {
    reader: &'a Reader<'a>,
    file: &'a Text,
}

impl Source<'_> {
    fn test(&self, Entry { key, key_span, node }: &Entry) -> Result<UnitTest, Diagnostic> {
        let file = self.file;
        let at = file.slice(key_span.clone());
        self.check_keys(node, KEYS)?;
        let required =
            |name| node.get(name).ok_or_else(|| at.error(format!("a test needs `{name}`")));
        let destination = &self.reader.globals.destination;
        let model = destination.name(&required("model")?.sql(file)?)?;
        let mut inputs = BTreeMap::new();
        for input in self.entries(node, "inputs")? {
            inputs.insert(
                destination.name(&file.generate(input.key_span.clone(), &input.key))?,
                self.fixture(&input.node)?,
            );
        }
        let outputs = self.outputs(required("outputs")?)?;

        let (mut variables, mut times) = (Variables::new(), BTreeMap::new());
        for Entry { key, node, .. } in self.entries(node, "vars")? {
            match key.to_lowercase().as_str() {
                time @ ("start" | "end" | "execution_time" | "latest") => {
                    let moment = node
                        .text(file)?
                        .parse()
                        .map_err(|fault: String| node.error(file, fault))?;
                    times.insert(time.replace("latest", "execution_time"), moment);
                }
                name => drop(variables.insert(name.to_owned(), Value::from(node))),
            }
        }
        let epoch = DateTime::UNIX_EPOCH;
        let execution_time = times.get("execution_time").map(|time: &Moment| time.as_start(epoch));
        let now = execution_time.unwrap_or(epoch);
        let start = times.get("start").map_or(epoch, |start| start.as_start(now));
        let end = times.get("end").map_or(epoch + TimeDelta::days(1), |end| end.as_end(now));
        Ok(UnitTest {
            name: key.clone(),
            file: file.path().to_owned(),
            code: Digest::of(format!("{:?}", (&model, &inputs, &outputs, &variables, &times))),
            model,
            inputs,
            at,
            outputs,
            variables,
            interval: start..end,
            execution_time,
        })
    }

    fn outputs(&self, node: &Node) -> Result<Vec<Output>, Diagnostic> {
        self.check_keys(node, OUTPUT_KEYS)?;
        let ctes = self.entries(node, "ctes")?.iter().map(|cte| (Some(cte.key.clone()), &cte.node));
        let mut outputs = Vec::new();
        for (cte, data) in ctes.chain(node.get("query").map(|data| (None, data))) {
            let partial = data.get("partial").or(node.get("partial"));
            let partial = partial.map_or(Ok(false), |flag| flag.boolean(self.file))?;
            outputs.push(Output {
                cte,
                expected: self.fixture(data)?,
                partial,
                in_any_order: false,
            });
        }
        if outputs.is_empty() {
            return Err(node.error(self.file, "`outputs` needs `query` or `ctes`"));
        }
        Ok(outputs)
    }

    fn fixture(&self, node: &Node) -> Result<Fixture, Diagnostic> {
        let (file, budget) = (self.file, self.reader.budget());
        if !matches!(node.value, Yaml::Map(_)) {
            return Ok(Fixture { types: Vec::new(), data: rows(node, file, budget)? });
        }
        self.check_keys(node, DATA_KEYS)?;
        let mut types = Vec::new();
        for Entry { key, node, .. } in self.entries(node, "columns")? {
            let data_type = self
                .reader
                .target()
                .data_type(&node.text(file)?)
                .map_err(|fault| node.error(file, fault))?;
            types.push(Column { name: key.clone(), data_type });
        }
        let is_csv = node
            .get("format")
            .map(|format| format.sql(file)?.choice(&[("csv", true), ("yaml", false)]));
        let is_csv = is_csv.transpose()?;
        let data = match (node.get("query"), node.get("rows"), node.get("path")) {
            (Some(sql), None, None) => {
                query(self.reader, &sql.sql(file)?, self.reader.config.dialect())?
            }
            (None, Some(text), None) if is_csv == Some(true) => self.csv(node, &text.sql(file)?)?,
            (None, Some(list), None) => rows(list, file, budget)?,
            (None, None, Some(path)) => {
                let data = self.data_file(path)?;
                self.reader.repeat(data.as_str().len(), &data)?;
                if is_csv.unwrap_or(data.path().ends_with(".csv")) {
                    self.csv(node, &data)?
                } else {
                    let root = yaml::parse_within(&data, budget)?;
                    rows(root.get("rows").unwrap_or(&root), &data, budget)?
                }
            }
            _ => return Err(node.error(file, "expected one of `rows`, `query` and `path`")),
        };
        Ok(Fixture { types, data })
    }

    fn data_file(&self, path: &Node) -> Result<Text, Diagnostic> {
        let files = self.reader.bundle.files();
        let found =
            candidates(path, self.file).into_iter().find_map(|path| files.get_key_value(&path));
        let written = path.text(self.file)?;
        found.map(|(path, text)| Text::of_file(path, text)).ok_or_else(|| {
            path.error(self.file, format!("the project has no file {written}"))
                .suggest(&written, files.keys())
        })
    }

    fn csv(&self, node: &Node, text: &Text) -> Result<FixtureData, Diagnostic> {
        csv(Dialect::new(&self.csv_settings(node)?)?, text, self.reader.budget())
    }

    /// As a seed's header would write them.
    fn csv_settings(&self, node: &Node) -> Result<BTreeMap<String, Text>, Diagnostic> {
        let mut settings = BTreeMap::new();
        for Entry { key, key_span, node } in self.entries(node, "csv_settings")? {
            let key = match key.as_str() {
                "sep" => "delimiter",
                // Blank lines are always skipped.
                "skip_blank_lines" => continue,
                "na_values" => {
                    return Err(self
                        .file
                        .error_at(key_span.clone(), "a test's NULL is an empty cell"));
                }
                key => key,
            };
            settings.insert(
                key.to_owned(),
                self.file.generate(node.span.clone(), quote_literal(&node.text(self.file)?)),
            );
        }
        Ok(settings)
    }

    fn entries<'n>(&self, map: &'n Node, key: &str) -> Result<&'n [Entry], Diagnostic> {
        map.get(key).map_or(Ok(&[]), |node| node.entries(self.file))
    }

    /// An unknown key is an error, since a misspelt `partial` or `vars` changes what passes.
    fn check_keys(&self, map: &Node, known: &[&str]) -> Result<(), Diagnostic> {
        map.entries(self.file)?;
        map.unknown_keys(self.file, known).into_iter().next().map_or(Ok(()), Err)
    }
}

pub fn query(
    reader: &Reader,
    sql: &Text,
    dialect: Option<macros::Dialect>,
) -> Result<FixtureData, Diagnostic> {
    let mut pieces = format::script::split(sql)?;
    match pieces.pop().filter(|_| pieces.is_empty()) {
        Some(Piece { text, .. }) if is_query(&text) => {
            let locals = Locals { dialect, ..Locals::default() };
            let text = Expander::new(reader.globals, &locals, &|_| None)
                .translate(Part::Statement, &text)?;
            guard::check(&text)?;
            Ok(FixtureData::Query(text.covering(&text.tokens()).as_str().to_owned()))
        }
        _ => Err(sql.error("expected one query")),
    }
}

pub fn csv(dialect: Dialect, text: &Text, budget: &Budget) -> Result<FixtureData, Diagnostic> {
    let table = dialect.read(text, budget)?;
    let cell = |cell: String| if cell.is_empty() { Json::Null } else { Json::String(cell) };
    let rows = table.rows.into_iter().map(|(_, cells)| cells.into_iter().map(cell).collect());
    Ok(FixtureData::Rows { columns: table.header, rows: rows.collect() })
}

pub fn rows(list: &Node, file: &Text, budget: &Budget) -> Result<FixtureData, Diagnostic> {
    let (mut columns, mut positions) = (Vec::new(), BTreeMap::new());
    for row in list.list() {
        for entry in row.entries(file)? {
            positions.entry(&entry.key).or_insert_with(|| {
                columns.push(entry.key.clone());
                columns.len() - 1
            });
        }
    }
    // Rows that each name other columns multiply.
    let blame = |message| list.error(file, message);
    limits::COLUMNS.check(columns.len()).map_err(blame)?;
    budget.spend(limits::CELLS, columns.len() * list.list().len(), blame)?;
    let mut rows = Vec::new();
    for row in list.list() {
        let mut values = vec![Json::Null; columns.len()];
        for entry in row.entries(file)? {
            values[positions[&entry.key]] = json(&entry.node);
        }
        rows.push(values);
    }
    Ok(FixtureData::Rows { columns, rows })
}

fn json(node: &Node) -> Json {
    /// A float keeps this many digits.
    const EXACT_DIGITS: usize = 15;
    match &node.value {
        Yaml::Null => Json::Null,
        Yaml::Bool(value) => Json::Bool(*value),
        Yaml::Text(text) => Json::String(text.clone()),
        // `007`, or a number that would lose digits, stays text.
        Yaml::Number(text) => match text.parse::<serde_json::Number>() {
            Ok(number) if !number.is_f64() || text.len() <= EXACT_DIGITS => Json::Number(number),
            _ => Json::String(text.clone()),
        },
        Yaml::List(items) => items.iter().map(json).collect(),
        Yaml::Map(entries) => Json::Object(
            entries.iter().map(|entry| (entry.key.clone(), json(&entry.node))).collect(),
        ),
    }
}
