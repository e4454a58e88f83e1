//! Functions and objects that are written in Rust, and take their arguments as Python's do.

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{Error, State, Value};

use super::call::split;
use super::invalid;
use super::values::text;

type Call = dyn Fn(&mut State, Arguments) -> Result<Value, Error> + Send + Sync;
type Members = dyn Fn(&str) -> Option<Value> + Send + Sync;

/// Something that can be called, or that has members, or both.
pub struct Native {
    text: String,
    call: Option<Box<Call>>,
    members: Box<Members>,
}

pub struct Arguments<'a> {
    pub positional: &'a [Value],
    pub named: Vec<(String, Value)>,
}

impl Native {
    pub fn function(
        call: impl Fn(&mut State, Arguments) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { text: "<function>".into(), call: Some(Box::new(call)), members: Box::new(|_| None) }
    }

    /// `text` is how it prints.
    pub fn object(text: impl Into<String>) -> Self {
        Self { text: text.into(), call: None, members: Box::new(|_| None) }
    }

    pub fn with(self, members: impl Fn(&str) -> Option<Value> + Send + Sync + 'static) -> Value {
        Value::from_object(Self { members: Box::new(members), ..self })
    }
}

pub fn function(
    call: impl Fn(&mut State, Arguments) -> Result<Value, Error> + Send + Sync + 'static,
) -> Value {
    Value::from_object(Native::function(call))
}

/// A function that gives `value`, whatever it is given.
pub fn constant(value: impl Into<Value>) -> Value {
    let value = value.into();
    function(move |_, _| Ok(value.clone()))
}

/// Fails when it is used, where an undefined value would print as nothing.
pub fn refused(what: &str) -> Value {
    Value::from(super::needs_dbt(what))
}

impl Arguments<'_> {
    pub fn get(&self, position: usize, name: &str) -> Option<Value> {
        let named = || self.named.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        self.positional.get(position).or_else(named).cloned()
    }

    pub fn require(&self, position: usize, name: &str) -> Result<Value, Error> {
        self.get(position, name).ok_or_else(|| invalid(format!("the argument `{name}` is missing")))
    }

    pub fn text(&self, position: usize, name: &str) -> Result<String, Error> {
        Ok(text(&self.require(position, name)?))
    }

    /// `None` for Python's too.
    pub fn optional_text(&self, position: usize, name: &str) -> Option<String> {
        let given = self.get(position, name).filter(|it| !it.is_none() && !it.is_undefined());
        given.as_ref().map(text)
    }
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Object for Native {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        (self.members)(key.as_str()?)
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Result<Value, Error> {
        let Some(call) = &self.call else {
            return Err(invalid(format!("`{}` cannot be called", self.text)));
        };
        let (positional, named) = split(args);
        call(state, Arguments { positional, named })
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        method: &str,
        args: &[Value],
    ) -> Result<Value, Error> {
        match (self.members)(method) {
            Some(member) => checked(member)?.call(state, args),
            None => Err(invalid(format!("`{}` has no `{method}`", self.text))),
        }
    }
}

/// The error that a [`refused`] value stands for.
pub fn checked(value: Value) -> Result<Value, Error> {
    Value::from(vec![value]).try_iter()?.checked().next().unwrap_or(Ok(Value::UNDEFINED))
}
