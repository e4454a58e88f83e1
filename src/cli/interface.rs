//! `assent interface`: every command and argument as JSON, to which later versions are held.

use std::collections::BTreeMap;

use clap::{Arg, ArgAction, Command, CommandFactory as _};
use serde::Serialize;

use super::Cli;

/// A parser cannot be asked for its type or range, so it is tried on these. Never take one out.
const SAMPLES: &[&str] = &[
    "-1",
    "0",
    "1",
    "256",
    "3600",
    "65535",
    "2000000",
    "4294967295",
    "0.5",
    "word",
    "two words",
    "0123abcd",
    "shop.orders",
    "shop:viewer",
    "total=0.5",
    "2024-01-02",
    "2024-01-02T00:30:00Z",
    "10.1.0.0/16",
    "127.0.0.1:7420",
    "https://example.com",
    "viewer",
    "webhook",
    "run.failed",
];

/// Each command by its words, and each of its arguments by its flag or its position.
pub fn describe() -> BTreeMap<String, BTreeMap<String, Argument>> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let (mut described, mut pending) = (BTreeMap::new(), vec![("assent".to_owned(), &root)]);
    while let Some((words, command)) = pending.pop() {
        for child in command.get_subcommands().filter(|child| !child.is_hide_set()) {
            let names = [child.get_name()].into_iter().chain(child.get_all_aliases());
            pending.extend(names.map(|name| (format!("{words} {name}"), child)));
        }
        let is_root = words == "assent";
        let own = command.get_arguments().filter(|arg| is_root || !is_common(arg));
        let named = own.flat_map(|arg| {
            names(arg).into_iter().map(move |name| (name, Argument::of(command, arg)))
        });
        described.insert(words, named.collect());
    }
    described
}

#[derive(Serialize)]
pub struct Argument {
    /// The least and the most values that follow it.
    takes: [usize; 2],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    required: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    repeats: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    global: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    env: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delimiter: Option<char>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    default: Vec<String>,
    /// Which of its listed values, and of the samples, it takes. None where that is all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepts: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<String>,
    /// The arguments, it among them, of which one must be given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    one_of: Vec<String>,
}

impl Argument {
    fn of(command: &Command, arg: &Arg) -> Self {
        let takes = arg.get_num_args().unwrap_or_default();
        let text = |value: &std::ffi::OsStr| value.to_string_lossy().into_owned();
        let mut conflicts = command.get_arg_conflicts_with(arg);
        let mut one_of = vec![];
        for group in command.get_groups() {
            let is_member = |it: &&Arg| group.get_args().any(|id| id == it.get_id());
            if is_member(&arg) {
                let members = || command.get_arguments().filter(is_member);
                if group.is_required_set() {
                    one_of.extend(members());
                }
                if !group.clone().is_multiple() {
                    conflicts.extend(members().filter(|other| other.get_id() != arg.get_id()));
                }
            }
        }
        Self {
            takes: [takes.min_values(), takes.max_values().min(u16::MAX.into())],
            required: arg.is_required_set(),
            repeats: matches!(arg.get_action(), ArgAction::Append | ArgAction::Count),
            global: arg.is_global_set(),
            env: arg.get_env().map(text),
            delimiter: arg.get_value_delimiter(),
            default: arg.get_default_values().iter().map(|value| text(value)).collect(),
            accepts: takes.takes_values().then(|| accepted(arg)).flatten(),
            conflicts: conflicts.into_iter().flat_map(names).collect(),
            one_of: one_of.into_iter().flat_map(names).collect(),
        }
    }
}

/// Those that clap repeats in every command.
fn is_common(arg: &Arg) -> bool {
    arg.is_global_set() || matches!(arg.get_action(), ArgAction::Help)
}

fn names(arg: &Arg) -> Vec<String> {
    let longs = arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default());
    let shorts = arg.get_short().into_iter().chain(arg.get_all_short_aliases().unwrap_or_default());
    let flags =
        longs.map(|long| format!("--{long}")).chain(shorts.map(|short| format!("-{short}")));
    flags.chain(arg.get_index().map(|index| format!("<{index}>"))).collect()
}

fn accepted(arg: &Arg) -> Option<Vec<String>> {
    let value = Arg::new("value").value_parser(arg.get_value_parser().clone());
    let mut trial = Command::new("trial").arg(value);
    let listed = arg.get_possible_values();
    let mut tried = Vec::from_iter(listed.iter().flat_map(|value| value.get_name_and_aliases()));
    tried.extend(SAMPLES);
    let count = tried.len();
    tried.retain(|text| trial.try_get_matches_from_mut(["trial", "--", text]).is_ok());
    (tried.len() < count).then(|| tried.into_iter().map(String::from).collect())
}
