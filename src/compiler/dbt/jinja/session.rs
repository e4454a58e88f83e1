//! One rendering: the macros that it calls, what it finds out, and where it failed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use minijinja::value::{Kwargs, Object, ObjectRepr};
use minijinja::{Error, ErrorKind, State, Value};

use super::library::{BUILT_IN, Macro};
use super::rewrite::rewrite;
use super::{Engine, FUEL, Scene, invalid, values};
use crate::compiler::dbt::index::Reference;
use crate::compiler::macros::{Value as Plain, jinja};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Name};

const MAX_CALL_DEPTH: usize = 100;
/// What a call costs besides its body.
const CALL_FUEL: u64 = 20;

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
    returning: Option<(Value, u64)>,
    /// The fuel that each waiting caller has burnt.
    callers: Vec<u64>,
    /// How a failure came out through the macros, innermost first, and whether each is the project's.
    trail: Vec<(Diagnostic, bool)>,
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

/// A macro as a value.
#[derive(Debug)]
struct Bound(Arc<Session>, Arc<Macro>);

pub fn render(engine: Arc<Engine>, template: &Text, scene: Scene) -> Outcome {
    let session = Arc::new(Session { engine, scene, notes: Mutex::default() });
    // Values can be nested deeply, so they are also dropped on this stack.
    stacker::grow(jinja::STACK_BYTES, || {
        let mut returned = None;
        let mut fuel = FUEL;
        let text = session.run(template, &mut returned, &mut fuel);
        let Notes { settings, references, undescribed, absent, uses_time, needs_dbt, .. } =
            std::mem::take(&mut *session.notes());
        let text = text.map_err(|error| Fault { error, needs_dbt });
        Outcome { text, returned, settings, references, undescribed, absent, uses_time, fuel }
    })
}

fn burnt(state: &State) -> u64 {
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
                *returned = Some(value.map_err(|error| jinja::explain(&error, &source, 0))?);
                *fuel = burnt;
                Ok(template.replaced(""))
            }
            (Err(error), None) => {
                // Only a template that ran out of fuel is known to have been costly.
                self.fail(&error, &source, true);
                *fuel = if error.kind() == ErrorKind::OutOfFuel { FUEL } else { FUEL / 20 };
                Err(self.blame(&source))
            }
        }
    }

    fn scope(self: &Arc<Self>, package: &str, locals: BTreeMap<String, Value>) -> Value {
        Value::from_object(Scope { session: self.clone(), package: package.into(), locals })
    }

    pub fn bind(self: &Arc<Self>, found: &Arc<Macro>) -> Value {
        Value::from_object(Bound(self.clone(), found.clone()))
    }

    /// Ends the macro that is running, with `value` for its result.
    pub fn give_back(&self, state: &State, value: Value) -> Error {
        self.notes().returning = Some((value, burnt(state)));
        invalid("`return` is outside a macro")
    }

    fn call(
        self: &Arc<Self>,
        state: &mut State,
        called: &Macro,
        args: &[Value],
    ) -> Result<Value, Error> {
        let locals = arguments(state, called, args)?;
        {
            let callers = &mut self.notes().callers;
            if callers.len() == MAX_CALL_DEPTH {
                return Err(invalid(format!("macros are nested more than {MAX_CALL_DEPTH} deep")));
            }
            if callers.iter().sum::<u64>() > FUEL {
                return Err(ErrorKind::OutOfFuel.into());
            }
            callers.push(burnt(state));
        }
        let environment = &self.engine.environment;
        let template = jinja::check_tags(&called.source)
            .map_err(|error| invalid(error.message))
            .and_then(|()| match called.name.as_str() {
                "" => environment.template_from_str(called.source.as_str()),
                _ => environment.get_template(&called.id()),
            });
        let rendered = template.and_then(|template| {
            let captured = template.render_captured(self.scope(&called.package, locals))?;
            Ok((Value::from(captured.output()), burnt(captured.state())))
        });
        self.notes().callers.pop();
        let returning = self.notes().returning.take();
        match returning.map_or(rendered, Ok) {
            Ok((value, fuel)) => state.consume_fuel(fuel + CALL_FUEL).map(|()| value),
            Err(error) => {
                self.fail(&error, &called.source, called.package == self.engine.project);
                // One without a place, which the caller then gives its own.
                Err(error.kind().into())
            }
        }
    }

    /// Renders a string that a template holds, such as a variable's value.
    pub fn expand(self: &Arc<Self>, state: &mut State, text: &str) -> Result<Value, Error> {
        if jinja::tags(text).next().is_none() {
            return Ok(text.into());
        }
        let source = rewrite(&Text::of_file(BUILT_IN, text));
        let (package, name) = (BUILT_IN.into(), String::new());
        self.call(state, &Macro { package, name, parameters: Vec::new(), source }, &[])
    }

    fn fail(&self, error: &Error, source: &Text, is_own: bool) {
        use ErrorKind::{UnknownFilter, UnknownMethod, UnknownTest};
        let mut notes = self.notes();
        let mut found = jinja::explain(error, source, 0);
        if notes.trail.is_empty() {
            let detail = error.detail().unwrap_or_default();
            let is_slip = detail.starts_with("undefined") || detail.starts_with("none");
            notes.needs_dbt =
                matches!(error.kind(), UnknownMethod | UnknownFilter | UnknownTest) && !is_slip;
            if matches!(error.kind(), UnknownMethod | ErrorKind::InvalidOperation) {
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

/// Positional arguments, and those with names.
pub fn split(args: &[Value]) -> (&[Value], Vec<(String, Value)>) {
    let named = args.last().and_then(|last| Kwargs::try_from(last.clone()).ok());
    let Some(named) = named else { return (args, Vec::new()) };
    let pairs = named.args().filter_map(|key| Some((key.to_owned(), named.peek(key).ok()?)));
    (&args[..args.len() - 1], pairs.collect())
}

fn arguments(
    state: &mut State,
    called: &Macro,
    args: &[Value],
) -> Result<BTreeMap<String, Value>, Error> {
    let (positional, named) = split(args);
    let (name, parameters) = (&called.name, &called.parameters);
    let given = positional.iter().cloned().chain(std::iter::repeat(Value::UNDEFINED));
    let mut locals: BTreeMap<_, _> = parameters.iter().cloned().zip(given).collect();
    let more = positional.get(parameters.len()..).unwrap_or_default();
    if !more.is_empty() && !called.mentions("varargs") {
        return Err(invalid(format!("`{name}` takes at most {} arguments", parameters.len())));
    }
    let mut others = Vec::new();
    for (key, value) in named {
        match key.as_str() {
            _ if parameters.contains(&key) => drop(locals.insert(key, value)),
            // The block belongs to its own template, and cannot be rendered from another.
            "caller" => {
                let text = value.call(state, &[])?;
                locals.insert(key, Value::from_function(move || text.clone()));
            }
            _ if called.mentions("kwargs") => others.push((key, value)),
            _ => return Err(invalid(format!("`{name}` has no parameter `{key}`"))),
        }
    }
    for value in locals.values_mut() {
        *value = values::assigned(state, value.clone())?;
    }
    locals.entry("varargs".into()).or_insert_with(|| values::list(more.iter().cloned()));
    locals.entry("kwargs".into()).or_insert_with(|| values::dict(others));
    Ok(locals)
}

impl Object for Scope {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        self.locals.get(name).cloned().or_else(|| self.session.lookup(name, &self.package))
    }
}

impl Object for Bound {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Result<Value, Error> {
        self.0.call(state, &self.1, args)
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "<macro {}>", self.1.name)
    }
}
