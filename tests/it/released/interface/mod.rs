//! A program that was written against a release keeps working. Each checker lists the breaks.

mod commands;
mod openapi;
mod schema;

use self::schema::{Comparison, Way};
use super::fixture::fixtures;
use crate::support::*;

#[track_caller]
fn assert_no_breaks(file: &str, breaks: impl Fn(&Value) -> Vec<String>) {
    for fixture in fixtures() {
        let breaks = breaks(&fixture.json(&format!("interface/{file}")));
        assert!(breaks.is_empty(), "this breaks with {file}:\n{}", breaks.join("\n"));
    }
}

#[test]
fn the_api_keeps_all_that_it_offered() {
    let today = json!(assent::api::openapi());
    assert_no_breaks("openapi.json", |released| openapi::breaks(released, &today));
}

#[test]
fn governance_files_stay_valid() {
    let path = repository().join("openapi/governance.schema.json");
    let today: Value = std::fs::read_to_string(path).unwrap().parse().unwrap();
    assert_no_breaks("governance.schema.json", |released| {
        Comparison::new(released, &today, Way::In).breaks(released, &today, "governance")
    });
}

#[test]
fn command_lines_keep_working() {
    let today = commands::today();
    assert_no_breaks("commands.json", |released| commands::breaks(released, &today));
}

/// An array's items; none where it is left out.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An object's members; none where it is left out.
fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(name, member)| (name.as_str(), member))
}

/// A copy with `value` at the JSON pointer, or with nothing there if that is null.
fn edited(document: &Value, pointer: &str, value: Value) -> Value {
    let mut copy = document.clone();
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    match (copy.pointer_mut(parent).expect(pointer), value) {
        (Value::Array(items), value) => items.insert(name.parse().unwrap(), value),
        (parent, Value::Null) => drop(parent.as_object_mut().unwrap().remove(name).expect(pointer)),
        (parent, value) => parent[name] = value,
    }
    copy
}

/// `expected` is part of a break, or empty where there must be none.
#[track_caller]
fn assert_breaks(found: Vec<String>, expected: &str, edit: &str) {
    let found = found.join("\n");
    let is_right = found.contains(expected) && found.is_empty() == expected.is_empty();
    assert!(is_right, "after {edit}, expected {expected:?} and found {found:?}");
}
