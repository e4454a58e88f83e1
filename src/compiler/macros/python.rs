//! Macros and queries that are written in Python, and the facts that they ask for.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::{Call, Expander, Value, time};
use crate::compiler::python::{Answer, Decorator, Function, Need, Question};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Digest, Name};

impl Expander<'_> {
    pub(super) fn python_macro(&mut self, call: &Call, file: &str) -> Result<Text, Diagnostic> {
        let arguments = self.expand_all(&call.arguments)?;
        let arguments: Vec<_> =
            arguments.iter().map(Text::as_str).filter(|it| !it.is_empty()).collect();
        // There is no telling what it does with a time.
        self.seen.time_decides |= arguments.iter().any(|it| time::holds_stand_in(it));
        let what = format!("`{}`, from {file},", call.site.as_str());
        let sql =
            self.run(&Question::Macro { file, name: &call.name, arguments }, &call.site, &what)?;
        // Trimmed, since a comment at its end would swallow what follows the call.
        self.expand(&sql.covering(&sql.tokens()))
    }

    /// The SQL that a model's function returns. Its `@` macros are still to be expanded.
    pub fn python_query(&mut self, at: &Text, place: usize) -> Result<Text, Diagnostic> {
        self.run(&Question::Query { file: at.path(), place }, at, "this model")
    }

    fn run(&mut self, question: &Question, at: &Text, what: &str) -> Result<Text, Diagnostic> {
        let oracle = &self.globals.python;
        // One that reads the clock is asked afresh for each batch, rather than frozen when it is planned.
        let times = Need::Times(String::new());
        let reads_clock = question.file().is_some_and(|file| oracle.sources.reads_clock(file));
        let facts = if reads_clock { vec![json!([times, self.fact(&times, at)?])] } else { vec![] };
        self.seen.python = true;
        match oracle
            .ask(question, self.dialect_name(), facts, (at, what), |need| self.fact(need, at))?
        {
            Answer::Sql(sql) => Ok(at.replaced(sql.text)),
            other => Err(oracle.blame(other, at, what)),
        }
    }

    pub(super) fn fact(&mut self, need: &Need, at: &Text) -> Result<Json, Diagnostic> {
        let runtime = self.runtime.as_ref();
        Ok(match need {
            Need::Times(_) => {
                self.seen.time_decides = true;
                runtime
                    .map_or_else(|| time::Times::loading().for_python(), |it| it.times.for_python())
            }
            Need::Stage(_) => {
                self.seen.stage = true;
                runtime.map_or("loading", |runtime| runtime.stage.name()).into()
            }
            Need::Model(_) => {
                self.seen.this_model = true;
                json!(runtime.and_then(|runtime| runtime.model))
            }
            Need::Variable(name) => {
                match self.value(name).filter(|_| self.definition(name).is_none()) {
                    Some(value) => value.for_python(),
                    None if name == "gateway" => json!({"value": self.gateway()}),
                    None => json!(self.variable(name, at)?.map(|sql| json!({"sql": sql.as_str()}))),
                }
            }
            Need::Blueprint(name) => json!(self.locals.blueprint.get(name).map(Value::for_python)),
            Need::Columns(name) => json!((self.columns)(&at.replaced(name).name()?)),
            Need::Types(name) => {
                let relation = at.replaced(name).name()?;
                let is_known = (self.columns)(&relation).is_some();
                if !is_known {
                    self.lacks_columns(&relation, at, "this");
                }
                json!(self.globals.python.relation(&relation).filter(|_| is_known))
            }
        })
    }

    pub(super) fn lacks_columns(&mut self, relation: &Name, at: &Text, what: &str) {
        let message = format!("{what} needs the columns of `{relation}`, which are not known");
        let hint = "list a source in external_models.yaml, or give a model its `columns`";
        self.seen.unknown_columns.get_or_insert_with(|| at.error(message).hint(hint));
    }

    /// The fingerprints of the Python macros that `source`, in lower case, may call, and their text.
    pub(super) fn python_inputs(&self, source: &str) -> (Vec<Digest>, String) {
        let sources = &self.globals.python.sources;
        let called = sources.declared(Decorator::Macro).filter(|(name, _)| source.contains(name));
        let code = |file| sources.closure(file).into_values().collect::<String>();
        called.map(|(_, file)| (sources.fingerprint(file), code(file))).unzip()
    }

    /// The function in `file` that `order` describes. It may read the variables that its code names,
    /// or all of them if it computes a name.
    pub fn function(&self, file: &str, mut order: Json) -> Function {
        let sources = &self.globals.python.sources;
        let files = sources.closure(file);
        let code = files.values().map(|text| text.to_lowercase()).collect::<String>();
        let computes_names = code.split(".var(").skip(1).any(|call| {
            let name = call.split([',', ')']).next().unwrap_or_default().trim();
            let spelt = name.strip_prefix(['"', '\'']).and_then(|it| it.strip_suffix(['"', '\'']));
            !name.is_empty() && spelt.is_none_or(|it| it.contains(['"', '\'']))
        });
        let may_read = |name: &str| computes_names || code.contains(name);
        let mut variables = serde_json::Map::new();
        for (name, value) in self.values().flatten().filter(|(name, _)| may_read(name)) {
            variables.entry(name).or_insert_with(|| value.for_python());
        }
        let blueprint =
            self.locals.blueprint.iter().map(|(name, it)| (name.clone(), it.for_python()));
        order["file"] = file.into();
        order["dialect"] = self.dialect_name().into();
        self.globals.python.address(&mut order);
        order["gateway"] = json!(code.contains("gateway").then(|| self.gateway()));
        order["variables"] = variables.into();
        order["blueprint"] = Json::Object(blueprint.collect());
        let fingerprint =
            Digest::of_parts([sources.fingerprint(file), Digest::of(order.to_string())]);
        Function { file: file.into(), order, files: Arc::new(files), fingerprint }
    }
}

impl Value {
    pub fn for_python(&self) -> Json {
        match self {
            Self::Sql(sql) => json!({"sql": sql}),
            other => json!({"value": other.json()}),
        }
    }

    fn json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Bool(value) => json!(value),
            Self::Number(number) => number.parse().unwrap_or_else(|_| json!(number)),
            Self::Text(text) | Self::Sql(text) => json!(text),
            Self::List(items) => items.iter().map(Self::json).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(key, it)| (key.clone(), it.json())).collect()
            }
        }
    }
}
