//! Python's lists and dicts, which templates change in place.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{Error, ErrorKind, State, Value};

use super::invalid;
use super::values::{items, lock, pairs, text};
use crate::compiler::macros::jinja::STACK_BYTES;

/// Nothing but a value that holds itself, or nearly, takes this much of the stack.
const MAX_STACK_BYTES: usize = 32 << 20;

/// What starting on a list or a dict counts as.
const VISIT: usize = 16;
/// In one rendering. Hashing or comparing lists that share their items costs no fuel.
const MAX_VISITS: usize = 5_000_000;

thread_local! {
    /// The items that have been gone through. Reading cannot fail, so past the limit all is empty.
    static VISITS: Cell<usize> = const { Cell::new(0) };
}

fn may_visit(items: usize) -> bool {
    let is_deep =
        stacker::remaining_stack().is_some_and(|left| left < STACK_BYTES - MAX_STACK_BYTES);
    VISITS.set(VISITS.get().saturating_add(if is_deep { usize::MAX } else { items + VISIT }));
    VISITS.get() <= MAX_VISITS
}

/// Whether the rendering that has just ended went past the limit.
pub fn were_cut_short() -> bool {
    VISITS.take() > MAX_VISITS
}

#[derive(Debug)]
pub struct List(Mutex<Vec<Value>>);

/// By a spelling of the key, so that no values are compared while the lock is held.
#[derive(Debug, Default)]
pub struct Dict(Mutex<(usize, BTreeMap<String, Entry>)>);

#[derive(Debug)]
struct Entry {
    position: usize,
    key: Value,
    value: Value,
}

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::from_object(List(Mutex::new(items.into_iter().collect())))
}

pub fn dict<K: Into<Value>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
    let dict = Dict::default();
    entries.into_iter().for_each(|(key, value)| dict.insert(key.into(), value));
    Value::from_object(dict)
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        lock(&self.0).get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let length = lock(&self.0).len();
        Enumerator::Seq(if may_visit(length) { length } else { 0 })
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(lock(&self.0).len())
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
            found.ok_or_else(|| invalid("the list has no such item"))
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
    format!("{} {}", key.kind(), text(key))
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let spelling = spelling(key);
        lock(&self.0).1.get(&spelling).map(|entry| entry.value.clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let (_, entries) = &*lock(&self.0);
        if !may_visit(entries.len()) {
            return Enumerator::Empty;
        }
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
                found
                    .or(default.first().cloned())
                    .ok_or_else(|| invalid("the dict has no such key"))
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}
