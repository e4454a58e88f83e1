//! Calls a macro, as a template of its own whose fuel its caller pays for.

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::value::{Kwargs, Object, ObjectRepr};
use minijinja::{Error, ErrorKind, State, Value};

use super::library::{BUILT_IN, Macro};
use super::rewrite::rewrite;
use super::session::{Session, burnt};
use super::{FUEL, invalid, values};
use crate::compiler::limits;
use crate::compiler::macros::jinja;
use crate::compiler::text::Text;

/// What a call costs besides its body.
const CALL_FUEL: u64 = 20;

/// A macro as a value.
#[derive(Debug)]
struct Bound(Arc<Session>, Arc<Macro>);

impl Session {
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
            limits::DBT_MACRO_DEPTH.check(callers.len() + 1).map_err(invalid)?;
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
