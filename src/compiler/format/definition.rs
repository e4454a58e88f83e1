//! Reads a model's file as far as its header goes: one definition, or one for each blueprint.

use std::collections::BTreeSet;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::description::describe;
use super::header::Header;
use super::kind::{self, Written};
use super::python::{self, Program};
use super::script::{Body, Piece, Script};
use super::{Reader, partitions, properties, seed};
use crate::compiler::audit::Custom;
use crate::compiler::macros::{Dialect, Expander, Locals, Value, Variables};
use crate::compiler::model::Seed;
use crate::compiler::name::{MAX_IDENTIFIER_BYTES, RESERVED_PREFIX};
use crate::compiler::python::Part;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Kind, Model, Name, limits};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "allow_partials", "audits", "blueprints", "clustered_by", "column_descriptions", "columns",
    "cron", "cron_tz", "depends_on", "description", "dialect", "enabled", "end", "formatting",
    "gateway", "grain", "grains", "grants", "grants_target_layer", "ignored_rules", "interval_unit",
    "kind", "name", "optimize_query", "owner", "partitioned_by", "physical_properties",
    "physical_schema_override", "physical_version", "project", "references", "retention",
    "session_properties", "signals", "stamp", "start", "storage_format", "table_format",
    "table_properties", "tags", "virtual_properties",
];
/// The keys whose values are in the model's dialect.
const SQL_KEYS: &[(&str, Part)] = &[
    ("columns", Part::Columns),
    ("depends_on", Part::Relation),
    ("grain", Part::Expression),
    ("grains", Part::Expression),
    ("name", Part::Relation),
    ("references", Part::Expression),
];

/// An enabled model, with its query and statements still to be expanded.
#[derive(Clone, Debug)]
pub struct Definition {
    pub model: Model,
    /// Its name in its header.
    pub at: Text,
    pub locals: Locals,
    pub body: Body,
    /// The lists of audits that it names, unexpanded: the config's, then its own.
    pub audits: Vec<Text>,
    pub inline_audits: Vec<Arc<Custom>>,
    /// Whether comments in the query describe its columns.
    pub column_comments: bool,
    pub ignored_rules: BTreeSet<String>,
    /// `kind EXTERNAL`: it only describes a source.
    pub is_external: bool,
    /// A seed's file.
    pub data_file: Option<(String, &'static Encoding)>,
    /// Where its grain and its kind are written, for errors about the columns they name.
    pub grain_at: Option<Text>,
    pub kind_at: Option<Text>,
    /// The columns that `partitioned_by` names, each with its place.
    pub partition_columns: Vec<(String, Text)>,
}

/// The models that `file` defines. One with faults is still given where its name is known, so
/// that those who read it are not blamed as well.
pub fn read(reader: &Reader, file: &Text) -> Vec<Definition> {
    let is_read = reader.budget().check().is_ok() && !file.is_blank();
    let script = is_read.then(|| reader.report.keep(Script::parse(file))).flatten();
    script.map(|script| of_script(reader, file, script, None)).unwrap_or_default()
}

/// The same for a file's parts. A `program` gives rows in place of a query.
pub fn of_script(
    reader: &Reader,
    file: &Text,
    mut script: Script,
    program: Option<Program>,
) -> Vec<Definition> {
    let report = reader.report;
    let Some(header) = report.keep(header_of(reader, file, &script)) else { return Vec::new() };
    let Some(header) = Header::parse(&header, KEYS, report) else { return Vec::new() };

    let locals =
        Locals { definitions: std::mem::take(&mut script.definitions), ..Locals::default() };
    let custom =
        |(header, query): &(Text, Piece)| Custom::read(reader, header, query, &locals.definitions);
    let inline_audits: Vec<_> = script.audits.iter().filter_map(custom).map(Arc::new).collect();
    let blueprints = match header.values.get("blueprints") {
        Some(list) => {
            report.keep(blueprints(list, &mut Expander::new(reader.globals, &locals, &|_| None)))
        }
        None => Some(vec![Variables::new()]),
    };
    let kind = |header: &_, expander: &mut Expander| kind::read(reader, header, expander);
    let blueprints = blueprints.unwrap_or_default();
    let mut definitions = Vec::with_capacity(blueprints.len());
    for blueprint in blueprints {
        let locals = Locals { blueprint, ..locals.clone() };
        let definition = define(reader, file, header.clone(), &script.body, locals, program, kind);
        definitions
            .extend(definition.map(|it| Definition { inline_audits: inline_audits.clone(), ..it }));
    }
    definitions
}

/// A model whose header and kind were worked out from another format. `None` is a kind with a fault.
pub fn of_kind(
    reader: &Reader,
    header: Header,
    body: &Body,
    kind: Option<Kind>,
) -> Option<Definition> {
    let (at, kind) = (header.at.clone(), |_: &_, _: &mut Expander| kind.map(Written::Kind));
    define(reader, &at, header, body, Locals::default(), None, kind)
}

fn header_of(reader: &Reader, file: &Text, script: &Script) -> Result<Text, Diagnostic> {
    match &script.header {
        Some(header) => Ok(header.clone()),
        None if reader.config.infer_names => Ok(file.generate(0..0, "MODEL ()")),
        None => Err(file
            .covering(&file.tokens()[..1])
            .error("a model's file starts with `MODEL (name schema.table);`")),
    }
}

fn blueprints(list: &Text, expander: &mut Expander) -> Result<Vec<Variables>, Diagnostic> {
    let list = expander.expand(list)?;
    let mut entries = list.list();
    // With a single blueprint, one pair of parentheses may serve for both.
    if entries.first().is_some_and(|entry| entry.pair(&[":=", "="]).is_some()) {
        entries = vec![list.clone()];
    }
    list.within(limits::BLUEPRINTS, entries.len())?;
    let variable = |(name, value): (String, Text)| (name, Value::Sql(value.as_str().to_owned()));
    entries.iter().map(|entry| Ok(entry.named()?.into_iter().map(variable).collect())).collect()
}

fn define<'r>(
    reader: &Reader,
    file: &Text,
    mut header: Header<'r>,
    body: &Body,
    mut locals: Locals,
    program: Option<Program>,
    kind: impl FnOnce(&Header<'r>, &mut Expander) -> Option<Written<'r>>,
) -> Option<Definition> {
    let Reader { config, globals, .. } = reader;
    reader.repeat(file.as_str().len() + config.defaults_size(), &header.at).ok()?;
    reader.budget().spend(limits::MODELS, 1, |message| header.at.error(message)).ok()?;
    header.default_to(&config.defaults, KEYS);
    locals.gateway = header
        .get("gateway", |name| Expander::new(globals, &locals, &|_| None).expand(name)?.keyword());
    locals.dialect = header
        .get("dialect", |name| {
            Dialect::read(
                &Expander::new(globals, &locals, &|_| None).expand(name)?,
                reader.target(),
            )
        })
        .flatten();
    let mut expander = Expander::new(globals, &locals, &|_| None);
    // A disabled model may well lack the variables that the rest of its header needs.
    if header.get("enabled", |flag| expander.expand(flag)?.boolean()) == Some(false) {
        return None;
    }
    let has_name = header.values.contains_key("name");
    header.expand(&mut expander, &["audits", "blueprints", "enabled", "kind"]);
    header.translate(&mut expander, SQL_KEYS);
    let signals = header.each("signals", |signal| python::signal(reader, &expander, signal));

    let at = header.values.get("name").unwrap_or(&header.at).clone();
    let name = if config.infer_names && !has_name {
        header.report.keep(inferred_name(&at))
    } else {
        header.require("name", |value| check_name(globals.destination.name(value)?, value))
    };
    if let Some(name) = name.as_ref().filter(|_| has_name && !at.as_str().contains('.')) {
        header
            .report
            .add(at.error(format!("the name has no schema, so it means `{name}`")).warning());
    }
    let written = kind(&header, &mut expander);
    let mut definition = Definition {
        model: Model { signals, ..Model::new(name?, file.path(), Kind::View) },
        at,
        body: Body {
            pre: [&config.pre_statements[..], &body.pre].concat(),
            query: body.query.clone(),
            post: [&config.post_statements[..], &body.post].concat(),
            on_virtual_update: [&config.on_virtual_update[..], &body.on_virtual_update].concat(),
        },
        locals,
        audits: config.audits.iter().chain(header.values.get("audits")).cloned().collect(),
        inline_audits: Vec::new(),
        column_comments: !header.values.contains_key("column_descriptions"),
        ignored_rules: header.each("ignored_rules", Text::keyword).into_iter().collect(),
        is_external: false,
        data_file: None,
        grain_at: header.values.get("grain").or(header.values.get("grains")).cloned(),
        kind_at: header.values.get("kind").cloned(),
        partition_columns: Vec::new(),
    };
    describe(&mut definition.model, &header, file, &globals.destination);
    match written {
        Some(written) => definition.take_kind(reader, written, program),
        // Without its kind there is no telling what its query may use.
        None => definition.body = Body::default(),
    }
    definition.partition_columns = partitions::fit(&mut definition.model, &header, reader.target());
    properties::record(&mut definition.model, &header);
    Some(definition)
}

impl Definition {
    fn take_kind(&mut self, reader: &Reader, written: Written, program: Option<Program>) {
        let needs_query = matches!(&written, Written::Kind(kind) if !matches!(kind, Kind::Seed(_)));
        match written {
            Written::Kind(Kind::Seed(seed)) => self.take_seed(seed),
            Written::Kind(kind) => self.model.kind = kind,
            Written::External => self.is_external = true,
            Written::Seed(options) => self.read_seed(reader, &options),
        }
        if let Some(program) = program {
            return program.attach(reader, self);
        }
        // One macro may be the whole query.
        if needs_query
            && self.body.query.is_none()
            && self.body.pre.len() == reader.config.pre_statements.len() + 1
        {
            self.body.query = self.body.pre.pop();
        }
        match &self.body.query {
            None if needs_query => reader.report.add(self.at.error("this model has no query")),
            Some(query) if !needs_query && !self.is_external => {
                reader
                    .report
                    .add(query.text.error("a seed has no query: its rows are in its file"));
            }
            _ => {}
        }
    }

    fn read_seed(&mut self, reader: &Reader, options: &Header) {
        options.get("batch_size", Text::positive);
        let settings = options.get("csv_settings", Text::named).unwrap_or_default();
        let Some(source) = options.require("path", |path| seed::Source::new(path, settings)) else {
            return;
        };
        self.data_file = Some((source.file.clone(), source.encoding));
        let size = reader.bundle.files().get(&source.file).map_or(0, String::len);
        let Ok(()) = reader.repeat(size, &self.at) else { return };
        if let Some(seed) = reader.report.keep(source.read(reader, &self.model.declared_columns)) {
            self.take_seed(seed);
        } else {
            self.model.declared_columns.clear();
        }
    }

    fn take_seed(&mut self, seed: Seed) {
        self.model.declared_columns = seed.columns.clone();
        self.model.kind = Kind::Seed(seed);
    }
}

fn inferred_name(at: &Text) -> Result<Name, Diagnostic> {
    let path = at
        .path()
        .trim_start_matches("models/")
        .trim_end_matches(".sql")
        .trim_end_matches(".py")
        .to_ascii_lowercase();
    match path.split('/').collect::<Vec<_>>().as_slice() {
        [.., schema, table] => check_name(Name::new(*schema, *table), at),
        _ => Err(at
            .error("the model's schema cannot be inferred")
            .hint("put it in a folder, or give it a `name`")),
    }
}

fn check_name(name: Name, at: &Text) -> Result<Name, Diagnostic> {
    let fault = match name.schema.as_str() {
        schema if schema.starts_with(RESERVED_PREFIX) => {
            format!("schemas that start with `{RESERVED_PREFIX}` are Assent's own")
        }
        schema if schema.starts_with("pg_") || schema == "information_schema" => {
            format!("the schema `{schema}` is PostgreSQL's own")
        }
        schema if schema.len().max(name.table.len()) > MAX_IDENTIFIER_BYTES => {
            format!("each part of a name has at most {MAX_IDENTIFIER_BYTES} bytes")
        }
        _ => return Ok(name),
    };
    Err(at.error(fault))
}
