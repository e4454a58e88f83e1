//! Reads the models that a Python file declares, and the signals that a header names.

use serde_json::json;

use super::Reader;
use super::definition::{self, Definition};
use super::script::{self, Body, Piece, Script};
use crate::compiler::macros::Expander;
use crate::compiler::python::{Answer, Declared, Decorator, Function, Question};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Kind, analysis};

/// The function of a model that returns frames.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    place: usize,
    declared: &'a Declared,
}

pub fn read(reader: &Reader, file: &Text) -> Vec<Definition> {
    let declared = reader.report.keep(declared(reader, file)).unwrap_or_default();
    let read = |(place, declared): (usize, &Declared)| {
        let at = line(file, declared.line);
        let script = reader.report.keep(script(&at, place, declared))?;
        let program = (!declared.is_sql).then_some(Program { place, declared });
        Some(definition::of_script(reader, &at, script, program))
    };
    declared.iter().enumerate().filter_map(read).flatten().collect()
}

fn declared(reader: &Reader, file: &Text) -> Result<Vec<Declared>, Diagnostic> {
    if !reader.globals.python.sources.declares_models(file.path()) {
        return Ok(vec![]);
    }
    let first = file.as_str().lines().position(|line| line.starts_with("@model"));
    let lists = |text: &str| {
        ["glob(", "iterdir(", "listdir(", "scandir(", "os.walk("].iter().any(|it| text.contains(it))
    };
    if let Some(number) = file.as_str().lines().position(lists) {
        let warning =
            line(file, number + 1).error("Python finds only the files that its code names");
        reader.report.add(warning.hint("list their names, or make them seeds").warning());
    }
    import(reader, file, &line(file, first.unwrap_or_default() + 1), "this file")
}

/// Gives the models that `file` declares. `at` is blamed, unless a line of the file is.
fn import(
    reader: &Reader,
    file: &Text,
    at: &Text,
    what: &str,
) -> Result<Vec<Declared>, Diagnostic> {
    let (oracle, dialect) = (&reader.globals.python, reader.config.dialect());
    let dialect = dialect.as_ref().map_or(reader.target().dialect(), |dialect| &dialect.name);
    let question = Question::Models { file: file.path() };
    match oracle.ask(&question, dialect, vec![], (at, what), |_| Ok(json!(null)))? {
        Answer::Models(declared) => Ok(declared),
        Answer::Fault(fault) => {
            let own = fault.calls.iter().rfind(|call| call.file == file.path());
            let at = own.map_or(at.clone(), |call| line(file, call.line));
            Err(oracle.blame(Answer::Fault(fault), &at, what))
        }
        other => Err(oracle.blame(other, at, what)),
    }
}

/// Counted from 1.
fn line(file: &Text, number: usize) -> Text {
    let mut lines = file.as_str().split_inclusive('\n');
    let start = lines.by_ref().take(number.saturating_sub(1)).map(str::len).sum();
    file.slice(start..start + lines.next().map_or(0, |line| line.trim_end().len()))
}

fn script(at: &Text, place: usize, declared: &Declared) -> Result<Script, Diagnostic> {
    let pieces = |statements: &[String]| -> Result<Vec<_>, Diagnostic> {
        let each = statements.iter().map(|sql| script::split(&at.replaced(sql)));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    };
    let body = Body {
        pre: pieces(&declared.pre_statements)?,
        query: declared.is_sql.then(|| Piece::python(at.clone(), place)),
        post: pieces(&declared.post_statements)?,
        on_virtual_update: pieces(&declared.on_virtual_update)?,
    };
    Ok(Script { header: Some(at.replaced(&declared.header)), body, ..Script::default() })
}

impl Program<'_> {
    /// Makes it what gives the model its rows.
    pub fn attach(self, reader: &Reader, definition: &mut Definition) {
        let Definition { model, at, locals, .. } = definition;
        if !model.kind.has_table() || matches!(model.kind, Kind::Seed(_)) {
            let message = format!("a model of kind {} cannot return frames", model.kind.name());
            reader.report.add(at.error(message).hint("use FULL, or return SQL with `is_sql=True`"));
        } else if model.declared_columns.is_empty() {
            reader.report.add(at.error("a model that returns frames needs its `columns`"));
        }
        for query in &self.declared.queries {
            // What is wrong with one is reported when it is run.
            let admitted = reader.globals.destination.admit_sql(query);
            let query = admitted.as_deref().unwrap_or(query);
            model.depends_on.extend(analysis::relations(query, &|_| false));
        }
        let order =
            json!({"ask": "frames", "place": self.place, "function": self.declared.function});
        let function = Expander::new(reader.globals, locals, &|_| None).function(at.path(), order);
        model.program = Some(function);
    }
}

/// `name(key := value, …)`.
pub fn signal(
    reader: &Reader,
    expander: &Expander,
    written: &Text,
) -> Result<Function, Diagnostic> {
    let (at, arguments) = written.call()?;
    let (name, sources) = (at.keyword()?, &reader.globals.python.sources);
    let file = sources.file_of(Decorator::Signal, &name).ok_or_else(|| {
        at.error(format!("unknown signal `{name}`"))
            .hint("declare it in `signals/`, with `@signal()`")
            .suggest(&name, sources.declared(Decorator::Signal).map(|(name, _)| name))
    })?;
    let source = Text::of_file(file, reader.bundle.files().get(file).map_or("", String::as_str));
    import(reader, &source, &at, &format!("the signal `{name}`"))?;
    let arguments = arguments.named()?.into_iter();
    let arguments = Vec::from_iter(arguments.map(|(key, it)| format!("{key} := {}", it.as_str())));
    Ok(expander.function(file, json!({"ask": "signal", "name": name, "arguments": arguments})))
}
