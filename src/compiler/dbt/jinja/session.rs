//! One rendering: the macros that it calls, what it finds out, and where it failed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use minijinja::value::Object;
use minijinja::{Error, ErrorKind, State, Value};

use super::library::BUILT_IN;
use super::rewrite::rewrite;
use super::{Engine, FUEL, NEEDS_ITSELF, Scene, containers, explain, values};
use crate::compiler::dbt::index::Reference;
use crate::compiler::macros::{Value as Plain, jinja};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Name};

#[derive(Debug)]
pub struct Outcome {
    pub text: Result<Text, Fault>,
    /// What the template itself gave to `return`.
    pub returned: Option<Plain>,
    /// What was given to `config`, in order.
    pub settings: Vec<(String, Plain)>,
    pub references: BTreeSet<Reference>,
    /// Relations whose columns it asked for and was not given. Its text is then of no use.
    pub undescribed: BTreeSet<Name>,
    /// Relations that it looked for and did not find.
    pub absent: BTreeSet<Name>,
    pub uses_time: bool,
    pub fuel: u64,
}

#[derive(Debug)]
pub struct Fault {
    pub error: Diagnostic,
    /// Whether dbt may well be able to render it.
    pub needs_dbt: bool,
}

#[derive(Debug)]
pub struct Session {
    pub engine: Arc<Engine>,
    pub scene: Scene,
    notes: Mutex<Notes>,
}

#[derive(Debug, Default)]
pub struct Notes {
    pub settings: Vec<(String, Plain)>,
    pub references: BTreeSet<Reference>,
    pub undescribed: BTreeSet<Name>,
    pub absent: BTreeSet<Name>,
    pub uses_time: bool,
    /// From `return` until its macro has ended: the value, and the fuel that the macro burnt.
    pub returning: Option<(Value, u64)>,
    /// The fuel that each waiting caller has burnt.
    pub callers: Vec<u64>,
    /// How a failure came out through the macros, innermost first, and whether each is the project's.
    trail: Vec<(Diagnostic, bool)>,
    pub reads_types: bool,
    needs_dbt: bool,
}

/// The names that one template sees.
#[derive(Debug)]
struct Scope {
    session: Arc<Session>,
    /// Of the macro, or else of the template.
    package: String,
    locals: BTreeMap<String, Value>,
}

pub fn render(engine: Arc<Engine>, template: &Text, scene: Scene) -> Outcome {
    let session = Arc::new(Session { engine, scene, notes: Mutex::default() });
    // Values can be nested deeply, so they are also dropped on this stack.
    stacker::grow(jinja::STACK_BYTES, || {
        let mut returned = None;
        let mut fuel = FUEL;
        let text = session.run(template, &mut returned, &mut fuel);
        let Notes {
            settings,
            references,
            undescribed,
            absent,
            uses_time,
            needs_dbt,
            reads_types,
            ..
        } = std::mem::take(&mut *session.notes());
        let text =
            match containers::were_cut_short() {
                true => Err(template
                    .error("cannot render the Jinja: a value is too large, or holds itself")),
                false => text,
            };
        let text = text.map_err(|error| Fault { error, needs_dbt }).and_then(|text| {
            // A filter such as `selectattr` swallows the refusal.
            let message = format!("cannot render the Jinja: a column's type {NEEDS_ITSELF}");
            let error = template.error_at(0..0, message);
            if reads_types { Err(Fault { error, needs_dbt: true }) } else { Ok(text) }
        });
        Outcome { text, returned, settings, references, undescribed, absent, uses_time, fuel }
    })
}

pub fn burnt(state: &State) -> u64 {
    state.fuel_levels().map_or(0, |(burnt, _)| burnt)
}

impl Session {
    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        values::lock(&self.notes)
    }

    fn run(
        self: &Arc<Self>,
        template: &Text,
        returned: &mut Option<Plain>,
        fuel: &mut u64,
    ) -> Result<Text, Diagnostic> {
        jinja::check_tags(template)?;
        let mut source = rewrite(template);
        source.push("{{ _meter() }}");
        let meter = Arc::new(Mutex::new(0));
        let read = meter.clone();
        let locals = self.scene.locals.iter();
        let mut locals: BTreeMap<_, _> =
            locals.map(|(name, value)| (name.clone(), values::from_plain(value))).collect();
        let measure = move |state: &State| {
            *values::lock(&read) = burnt(state);
            ""
        };
        locals.insert("_meter".into(), Value::from_function(measure));
        let scope = self.scope(&self.scene.package, locals);
        let compiled = self.engine.environment.template_from_str(source.as_str());
        let rendered = compiled.and_then(|compiled| compiled.render_with_spans(scope));
        let returning = self.notes().returning.take();
        match (rendered, returning) {
            (Ok((output, spans)), _) => {
                *fuel = *values::lock(&meter);
                Ok(jinja::traced(&source, &output, spans))
            }
            (Err(_), Some((value, burnt))) => {
                let value = values::to_plain(&value);
                *returned = Some(value.map_err(|error| explain(&error, &source))?);
                *fuel = burnt;
                Ok(template.replaced(""))
            }
            (Err(error), None) => {
                self.fail(&error, &source, true);
                // Only a template that ran out of fuel is known to have been costly.
                *fuel = if error.kind() == ErrorKind::OutOfFuel { FUEL } else { FUEL / 20 };
                Err(self.blame(&source))
            }
        }
    }

    pub fn scope(self: &Arc<Self>, package: &str, locals: BTreeMap<String, Value>) -> Value {
        Value::from_object(Scope { session: self.clone(), package: package.into(), locals })
    }

    pub fn fail(&self, error: &Error, source: &Text, is_own: bool) {
        use ErrorKind::{UnknownFilter, UnknownMethod, UnknownTest};
        let mut notes = self.notes();
        let mut found = explain(error, source);
        if notes.trail.is_empty() {
            let detail = error.detail().unwrap_or_default();
            let is_slip = detail.starts_with("undefined") || detail.starts_with("none");
            notes.needs_dbt =
                matches!(error.kind(), UnknownMethod | UnknownFilter | UnknownTest) && !is_slip;
            if matches!(error.kind(), UnknownMethod | ErrorKind::InvalidOperation)
                || detail.ends_with(NEEDS_ITSELF)
            {
                found.message = format!("cannot render the Jinja: {detail}");
            }
            if let Some(name) = self.unknown_package(error, source) {
                found.message = format!("cannot render the Jinja: `{name}` is undefined");
                found = found.hint("if it is a package, install it with `dbt deps`");
            }
        }
        notes.trail.push((found, is_own));
    }

    /// `name`, where `name.macro(…)` failed because there is no such thing.
    fn unknown_package<'t>(&self, error: &Error, source: &'t Text) -> Option<&'t str> {
        let (before, written) = source.as_str().split_at_checked(error.range()?.start)?;
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let start = before.trim_end_matches(is_word).len();
        let name = source.as_str()[start..before.len() + written.find('.')?].trim();
        let is_undefined = error.detail()?.starts_with("undefined");
        (is_undefined && !name.is_empty() && name.chars().all(is_word)).then_some(name)
    }

    /// The failure's cause, at the innermost place that is the project's own.
    fn blame(&self, source: &Text) -> Diagnostic {
        let Notes { trail, needs_dbt, .. } = &*self.notes();
        let (Some((cause, _)), Some((outermost, _))) = (trail.first(), trail.last()) else {
            return source.error("cannot render the Jinja");
        };
        let own = trail.iter().find(|(_, is_own)| *is_own && !needs_dbt);
        let place = own.map_or(outermost, |(place, _)| place);
        let error = Diagnostic { message: cause.message.clone(), ..place.clone() };
        match &cause.hint {
            Some(hint) => error.hint(hint),
            None if place != outermost => {
                error.hint(format!("called from {}:{}", outermost.file, outermost.line))
            }
            None if place != cause && cause.file != BUILT_IN => {
                error.hint(format!("in {}:{}", cause.file, cause.line))
            }
            None => error,
        }
    }
}

impl Object for Scope {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        self.locals.get(name).cloned().or_else(|| self.session.lookup(name, &self.package))
    }
}
