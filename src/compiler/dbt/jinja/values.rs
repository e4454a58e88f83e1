//! The way to and from the values that templates work with.

use std::fmt::{self, Write as _};
use std::sync::{Mutex, MutexGuard, PoisonError};

use minijinja::value::ValueKind;
use minijinja::{Error, State, Value};

use super::containers::{Dict, List};
pub use super::containers::{dict, list};
use super::invalid;
use crate::compiler::limits;
use crate::compiler::macros::Value as Plain;

/// Of a value that leaves a template. Lists that share their items would otherwise multiply.
const MAX_ITEMS: usize = 100_000;
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Its items, each paid for.
pub fn items(state: &State, value: &Value) -> Result<Vec<Value>, Error> {
    value.try_iter()?.map(|item| state.consume_fuel(1).map(|()| item)).collect()
}

/// The entries of a map, or of a list of pairs.
pub fn pairs(state: &State, value: &Value) -> Result<Vec<(Value, Value)>, Error> {
    let pair = |item: Value| match value.kind() {
        ValueKind::Map => Ok((item.clone(), value.get_item(&item)?)),
        _ => Ok((item.get_item_by_index(0)?, item.get_item_by_index(1)?)),
    };
    items(state, value)?.into_iter().map(pair).collect()
}

/// A value that is given a name. A sequence from a filter or a `+` becomes a list that can grow.
pub fn assigned(state: &State, value: Value) -> Result<Value, Error> {
    let is_sequence = matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
    if !is_sequence || value.is_tuple() || value.downcast_object_ref::<List>().is_some() {
        return Ok(value);
    }
    Ok(list(items(state, &value)?))
}

/// A value that is put into a namespace, which cannot itself tell when it holds itself.
pub fn stored(state: &State, value: Value) -> Result<Value, Error> {
    let is_own = value.downcast_object_ref::<Dict>().is_some() || is_relation(&value);
    match value.kind() {
        ValueKind::Map if !is_own => pairs(state, &value).map(dict),
        _ if value.is_tuple() => items(state, &value).map(list),
        _ => assigned(state, value),
    }
}

fn is_relation(value: &Value) -> bool {
    value.downcast_object_ref::<super::Relation>().is_some()
}

/// As it prints, up to the most that a model can hold. No fuel is charged for printing here.
pub fn text(value: &Value) -> String {
    struct Bounded(String);
    impl fmt::Write for Bounded {
        fn write_str(&mut self, more: &str) -> fmt::Result {
            self.0.push_str(more);
            if self.0.len() > limits::SQL_BYTES.most { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let mut text = Bounded(String::new());
    let _ = write!(text, "{value}");
    text.0
}

/// A copy of its own each time, so that what one template changes no other sees.
pub fn from_plain(value: &Plain) -> Value {
    match value {
        Plain::Null => ().into(),
        Plain::Bool(value) => (*value).into(),
        Plain::Number(text) => number(text).unwrap_or_else(|| text.into()),
        Plain::Text(text) | Plain::Sql(text) => text.into(),
        Plain::List(items) => list(items.iter().map(from_plain)),
        Plain::Map(entries) => dict(entries.iter().map(|(key, value)| (key, from_plain(value)))),
    }
}

pub fn number(text: &str) -> Option<Value> {
    text.parse::<i128>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from)).ok()
}

pub fn to_plain(value: &Value) -> Result<Plain, Error> {
    fn convert(value: &Value, depth: usize, left: &mut usize) -> Result<Plain, Error> {
        if depth > limits::YAML_DEPTH.most || *left == 0 {
            return Err(invalid("the value is too large, or nested too deep"));
        }
        *left = left.saturating_sub(1 + value.as_str().map_or(0, str::len) / 64);
        let mut inner = |value: &Value| convert(value, depth + 1, left);
        Ok(match value.kind() {
            ValueKind::Undefined | ValueKind::None => Plain::Null,
            ValueKind::Bool => Plain::Bool(value.is_true()),
            ValueKind::Number => Plain::Number(value.to_string()),
            ValueKind::Seq | ValueKind::Iterable => {
                Plain::List(value.try_iter()?.map(|item| inner(&item)).collect::<Result<_, _>>()?)
            }
            ValueKind::Map if !is_relation(value) => {
                let entry = |key: Value| Ok((text(&key), inner(&value.get_item(&key)?)?));
                Plain::Map(value.try_iter()?.map(entry).collect::<Result<_, Error>>()?)
            }
            _ => Plain::Text(text(value)),
        })
    }
    convert(value, 0, &mut { MAX_ITEMS })
}
