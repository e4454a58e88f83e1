//! Python's lists and dicts, which templates change in place, and the way to and from them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use super::invalid;
use crate::compiler::macros::Value as Plain;
use crate::compiler::yaml::MAX_DEPTH;

/// Of a value that leaves a template. Lists that share their items would otherwise multiply.
const MAX_ITEMS: usize = 100_000;

#[derive(Debug)]
struct List(Mutex<Vec<Value>>);

/// By a spelling of the key, so that no values are compared while the lock is held.
#[derive(Debug, Default)]
struct Dict(Mutex<(usize, BTreeMap<String, Entry>)>);

#[derive(Debug)]
struct Entry {
    position: usize,
    key: Value,
    value: Value,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::from_object(List(Mutex::new(items.into_iter().collect())))
}

pub fn dict<K: Into<Value>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
    let dict = Dict::default();
    entries.into_iter().for_each(|(key, value)| dict.insert(key.into(), value));
    Value::from_object(dict)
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
        if depth > MAX_DEPTH || *left == 0 {
            return Err(invalid("the value is too large, or nested too deep"));
        }
        *left -= 1;
        let mut inner = |value: &Value| convert(value, depth + 1, left);
        Ok(match value.kind() {
            ValueKind::Undefined | ValueKind::None => Plain::Null,
            ValueKind::Bool => Plain::Bool(value.is_true()),
            ValueKind::Number => Plain::Number(value.to_string()),
            ValueKind::Seq | ValueKind::Iterable => {
                Plain::List(value.try_iter()?.map(|item| inner(&item)).collect::<Result<_, _>>()?)
            }
            ValueKind::Map if value.downcast_object_ref::<super::Relation>().is_none() => {
                let entry = |key: Value| Ok((key.to_string(), inner(&value.get_item(&key)?)?));
                Plain::Map(value.try_iter()?.map(entry).collect::<Result<_, Error>>()?)
            }
            _ => Plain::Text(value.to_string()),
        })
    }
    convert(value, 0, &mut { MAX_ITEMS })
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        lock(&self.0).get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(lock(&self.0).len())
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        method: &str,
        args: &[Value],
    ) -> Result<Value, Error> {
        let length = lock(&self.0).len();
        let copy = || state.consume_fuel(length as u64).map(|()| lock(&self.0).clone());
        let find = |item: &Value| {
            let found = copy()?.iter().position(|known| known == item);
            found.ok_or_else(|| invalid(format!("`{item}` is not in the list")))
        };
        let place = |index: &Value| match index.as_i64() {
            Some(back @ ..0) => Ok(length.saturating_sub(back.unsigned_abs() as usize)),
            _ => index.as_usize().ok_or_else(|| invalid("a list's index is a whole number")),
        };
        let take = |at: usize| match at < length {
            true => Ok(lock(&self.0).remove(at)),
            false => Err(invalid("the list has no such item")),
        };
        match (method, args) {
            ("copy", []) => return Ok(list(copy()?)),
            ("index", [item]) => return find(item).map(Value::from),
            ("pop", []) => return take(length.saturating_sub(1)),
            ("pop", [index]) => return take(place(index)?),
            ("remove", [item]) => drop(take(find(item)?)?),
            ("append", [item]) => lock(&self.0).push(item.clone()),
            ("insert", [index, item]) => {
                lock(&self.0).insert(place(index)?.min(length), item.clone());
            }
            ("extend", [more]) => {
                let more = items(state, more)?;
                lock(&self.0).extend(more);
            }
            ("clear", []) => lock(&self.0).clear(),
            ("reverse" | "sort", _) => {
                let args = [&[Value::from(copy()?)], args].concat();
                let ordered = match method {
                    "sort" if args.len() == 1 => {
                        let mut ordered = copy()?;
                        ordered.sort();
                        ordered
                    }
                    _ => state.apply_filter(method, &args)?.try_iter()?.collect(),
                };
                *lock(&self.0) = ordered;
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }
        Ok(().into())
    }
}

impl Dict {
    fn insert(&self, key: Value, value: Value) {
        let spelling = spelling(&key);
        let (count, entries) = &mut *lock(&self.0);
        *count += 1;
        entries
            .entry(spelling)
            .or_insert(Entry { position: *count, key, value: ().into() })
            .value = value;
    }
}

fn spelling(key: &Value) -> String {
    format!("{} {key}", key.kind())
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let spelling = spelling(key);
        lock(&self.0).1.get(&spelling).map(|entry| entry.value.clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let (_, entries) = &*lock(&self.0);
        let ordered: BTreeMap<_, _> = entries.values().map(|it| (it.position, &it.key)).collect();
        Enumerator::Values(ordered.into_values().cloned().collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(lock(&self.0).1.len())
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        method: &str,
        args: &[Value],
    ) -> Result<Value, Error> {
        match (method, args) {
            ("update", _) => {
                for more in args {
                    pairs(state, more)?
                        .into_iter()
                        .for_each(|(key, value)| self.insert(key, value));
                }
                Ok(().into())
            }
            ("copy", []) => Ok(dict(pairs(state, &Value::from_dyn_object(self.clone()))?)),
            ("setdefault", [key, default]) => Ok(self.get_value(key).unwrap_or_else(|| {
                self.insert(key.clone(), default.clone());
                default.clone()
            })),
            ("pop", [key, default @ ..]) => {
                let spelling = spelling(key);
                let found = lock(&self.0).1.remove(&spelling).map(|entry| entry.value);
                found.or(default.first().cloned()).ok_or_else(|| invalid(format!("no key `{key}`")))
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}
