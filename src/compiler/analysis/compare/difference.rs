//! How two versions of one model differ in themselves, whatever happened upstream.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::Digest;
use crate::compiler::analysis::trace::{Part, Shape};
use crate::compiler::name::show_identifier;

/// A sentence lists this many names, and counts the rest.
const MAX_LISTED: usize = 5;

pub(super) struct Difference {
    pub changed: BTreeSet<Part>,
    pub added: BTreeSet<Part>,
    pub removed: BTreeSet<Part>,
    pub reordered: bool,
}

impl Difference {
    pub fn between(before: &Shape, after: &Shape) -> Self {
        let digests = |shape: &Shape| -> BTreeMap<Part, Digest> {
            shape.parts().map(|(part, trace)| (part, trace.digest)).collect()
        };
        let (old, new) = (digests(before), digests(after));
        let only = |here: &BTreeMap<Part, Digest>, there: &BTreeMap<Part, Digest>| {
            here.keys().filter(|part| !there.contains_key(part)).cloned().collect()
        };
        let changed = new.iter().filter(|(part, new)| old.get(part).is_some_and(|old| old != *new));
        let kept = |shape: &Shape| -> Vec<Part> {
            let parts = shape.parts().map(|(part, _)| part);
            parts.filter(|part| old.contains_key(part) && new.contains_key(part)).collect()
        };
        Self {
            changed: changed.map(|(part, _)| part.clone()).collect(),
            added: only(&new, &old),
            removed: only(&old, &new),
            reordered: kept(before) != kept(after),
        }
    }

    /// Splits it into what `other` shows as well, and the rest.
    pub fn split(self, other: &Self) -> (Self, Self) {
        let split = |parts: BTreeSet<Part>, others: &BTreeSet<Part>| {
            parts.into_iter().partition(|part| others.contains(part))
        };
        let changed = split(self.changed, &other.changed);
        let added = split(self.added, &other.added);
        let removed = split(self.removed, &other.removed);
        let reordered = (self.reordered && other.reordered, self.reordered && !other.reordered);
        (
            Self { changed: changed.0, added: added.0, removed: removed.0, reordered: reordered.0 },
            Self { changed: changed.1, added: added.1, removed: removed.1, reordered: reordered.1 },
        )
    }

    pub fn is_empty(&self) -> bool {
        !self.is_breaking() && self.added.is_empty() && !self.reordered
    }

    pub fn is_breaking(&self) -> bool {
        !self.changed.is_empty() || !self.removed.is_empty()
    }

    /// What happened, for people. `subject` is what a changed column has anew.
    pub fn sentences(&self, subject: &str) -> Vec<String> {
        let sentence = |parts: &BTreeSet<Part>, before: &str, after: &str| {
            let columns: Vec<_> = parts.iter().filter_map(column).collect();
            (!columns.is_empty()).then(|| format!("{before} {}{after}", list(&columns)))
        };
        // Once the rows can change, so can every column.
        let rows = self.changed.contains(&Part::Rows).then(|| "its rows can change".to_owned());
        let sentences = [
            rows.or_else(|| sentence(&self.changed, &format!("the {subject} of"), " changed")),
            sentence(&self.added, "adds", ""),
            sentence(&self.removed, "drops", ""),
            self.reordered.then(|| "its columns are in another order".to_owned()),
        ];
        sentences.into_iter().flatten().collect()
    }
}

/// A column's name for people. `*` stands for those whose names are unknown.
pub(super) fn column(part: &Part) -> Option<String> {
    match part {
        Part::Rows => None,
        Part::Column(name) => Some(show_identifier(name)),
        Part::Rest => Some("*".to_owned()),
    }
}

/// "`a`, `b` and `c`".
pub(super) fn list(names: &[impl std::fmt::Display]) -> String {
    let mut items: Vec<_> = names.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    if names.len() > MAX_LISTED {
        items.push(format!("{} more", names.len() - MAX_LISTED));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
