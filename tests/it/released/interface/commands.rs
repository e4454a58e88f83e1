//! Whether one output of `assent interface` can stand in for another.

use super::{assert_breaks, edited, items, members};
use crate::support::{Value, assent, json};

pub fn today() -> Value {
    serde_json::from_slice(&assent().arg("interface").output().unwrap().stdout).unwrap()
}

pub fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let mut breaks = vec![];
    for (command, before) in members(old) {
        let Some(after) = new.get(command) else {
            breaks.push(format!("{command} is gone"));
            continue;
        };
        for (name, _) in members(before).filter(|(name, _)| after.get(name).is_none()) {
            breaks.push(format!("{command} {name} is gone"));
        }
        for (name, argument) in members(after) {
            let faults = faults(&before[name], argument, before);
            breaks.extend(faults.map(|fault| format!("{command} {name} {fault}")));
        }
    }
    breaks
}

/// `old` is null for an argument that is new. `others` are all that its command had.
fn faults(old: &Value, new: &Value, others: &Value) -> impl Iterator<Item = &'static str> {
    let lacks = |key, of: &Value, what: &Value| !items(&of[key]).contains(what);
    let loses = |key| items(&old[key]).iter().any(|it| lacks(key, new, it));
    let changes = |key| !old[key].is_null() && old[key] != new[key];
    let takes = |of: &Value, end: usize| of["takes"][end].as_u64();
    let was_there = |name: &Value| others.get(name.as_str().unwrap()).is_some();
    // A group is harmless if every command line that worked has one of its members.
    let is_met = items(&new["one_of"]).iter().any(|name| {
        let member = &others[name.as_str().unwrap()];
        let group = items(&member["one_of"]);
        member["required"] == true
            || !group.is_empty() && group.iter().all(|it| !lacks("one_of", new, it))
    });
    let of_any = [
        (new["required"] == true && old["required"] != true, "is now required"),
        (!new["one_of"].is_null() && !is_met, "is in a group that is now required"),
    ];
    let of_old = [
        (takes(new, 0) > takes(old, 0) || takes(new, 1) < takes(old, 1), "takes other values"),
        (changes("repeats"), "can no longer be repeated"),
        (changes("global"), "is no longer common to all commands"),
        (changes("env"), "has lost its variable"),
        (changes("default"), "has another default"),
        (old["delimiter"] != new["delimiter"], "is split otherwise"),
        (
            !new["accepts"].is_null() && (old["accepts"].is_null() || loses("accepts")),
            "refuses a value that it took",
        ),
        (
            items(&new["conflicts"]).iter().any(|it| was_there(it) && lacks("conflicts", old, it)),
            "conflicts with more",
        ),
    ];
    let of_old = of_old.map(|(is_broken, fault)| (is_broken && !old.is_null(), fault));
    of_any.into_iter().chain(of_old).filter_map(|(is_broken, fault)| is_broken.then_some(fault))
}

#[test]
fn each_break_of_the_real_commands_is_found() {
    let old = today();
    for (pointer, value, expected) in [
        ("/assent more", json!({"<1>": {"required": true}}), ""),
        ("/assent plan/--more", json!({"takes": [1, 1], "conflicts": ["--key"]}), ""),
        ("/assent plan/--key/env", json!("ASSENT_KEY"), ""),
        ("/assent plan/--key/conflicts", json!(["--more"]), ""),
        ("/assent promote/<1>/required", json!(null), ""),
        ("/assent serve/--log-format/accepts/0", json!("xml"), ""),
        ("/assent serve/--jobs/accepts", json!(null), ""),
        ("/assent env create", json!(null), "assent env create is gone"),
        ("/assent plan/--key", json!(null), "assent plan --key is gone"),
        ("/assent plan/-m", json!(null), "assent plan -m is gone"),
        ("/assent plan/<1>", json!(null), "assent plan <1> is gone"),
        ("/assent plan/<2>", json!({"required": true}), "<2> is now required"),
        ("/assent plan/--key/required", json!(true), "--key is now required"),
        ("/assent plan/--key/one_of", json!(["--key", "--link"]), "group that is now required"),
        ("/assent plan/--key/takes", json!([0, 0]), "takes other values"),
        ("/assent plan/--no-promote/takes", json!([1, 1]), "takes other values"),
        ("/assent plan/--key/accepts", json!(["1"]), "refuses a value"),
        ("/assent plan/--key/conflicts", json!(["--link"]), "conflicts with more"),
        ("/assent plan/--select/repeats", json!(null), "no longer be repeated"),
        ("/assent plan/<1>/default", json!(["dev"]), "another default"),
        ("/assent verify/--key/delimiter", json!(null), "split otherwise"),
        ("/assent/--json/global", json!(null), "no longer common"),
        ("/assent serve/--listen/env", json!("ASSENT_ADDRESS"), "lost its variable"),
        ("/assent serve/--log-format/accepts", json!(["text"]), "refuses a value"),
    ] {
        assert_breaks(breaks(&old, &edited(&old, pointer, value)), expected, pointer);
    }
}

#[test]
fn types_ranges_and_groups_are_described() {
    let today = today();
    assert_eq!(today["assent serve"]["--concurrency"]["accepts"], json!(["1", "256"]));
    assert_eq!(today["assent serve"]["--log-format"]["accepts"], json!(["text", "json"]));
    let passed = &today["assent attach"]["--passed"];
    assert_eq!(passed["one_of"], json!(["--passed", "--failed"]));
    assert_eq!(passed["conflicts"], json!(["--failed"]));
}
