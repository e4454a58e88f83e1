//! Finds the parts of a config that may hold credentials.

use std::collections::{BTreeMap, BTreeSet};

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StructureStyle};

use crate::compiler::Diagnostic;
use crate::compiler::lexer::Span;
use crate::compiler::macros::jinja;
use crate::compiler::text::Text;
use crate::compiler::{limits, yaml};

/// Parts of a connection that are no secret, so that a variable may share them by an anchor.
const PUBLIC_KEYS: &[&str] = &["catalog", "database", "schema", "type"];

/// One `key: value` of a map.
struct Entry {
    span: Span,
    key: String,
    parent: Option<usize>,
    children: Vec<usize>,
    in_variables: bool,
    /// Anchors that are defined, and aliases that are used, in it but in none of its children.
    anchors: Vec<usize>,
    aliases: Vec<usize>,
}

/// The spans to erase: connections, whatever shares their anchors, and all comments, since old
/// passwords are often left in them.
pub fn find(file: &Text) -> Result<Vec<Span>, Diagnostic> {
    let (entries, mut spans) = scan(file)?;
    let mut definers = BTreeMap::new();
    let mut users: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (at, entry) in entries.iter().enumerate() {
        definers.extend(entry.anchors.iter().map(|anchor| (*anchor, at)));
        entry.aliases.iter().for_each(|anchor| users.entry(*anchor).or_default().push(at));
    }
    let is_root = |at: &usize| is_secret(&entries[*at].key, entries[*at].in_variables);
    let mut pending: Vec<_> = (0..entries.len()).filter(is_root).collect();
    let mut erased = BTreeSet::new();
    while let Some(at) = pending.pop() {
        if !erased.insert(at) {
            continue;
        }
        let entry = &entries[at];
        pending.extend(&entry.children);
        pending.extend(entry.anchors.iter().filter_map(|anchor| users.get(anchor)).flatten());
        if !PUBLIC_KEYS.contains(&entry.key.as_str()) {
            pending.extend(entry.aliases.iter().filter_map(|anchor| definers.get(anchor)));
        }
    }
    let outermost = erased.iter().map(|at| &entries[*at]);
    for entry in outermost.filter(|entry| entry.parent.is_none_or(|at| !erased.contains(&at))) {
        spans.push(entry.span.start..past_separator(file.as_str(), entry.span.end));
    }
    Ok(spans)
}

pub fn is_secret(key: &str, in_variables: bool) -> bool {
    let key = key.to_lowercase().replace(['_', '-'], "");
    let is_block = key.ends_with("connection") || key.ends_with("scheduler");
    key == "connection" || !in_variables && (is_block || key == "notificationtargets")
}

/// Every entry of every map, and the comments.
fn scan(file: &Text) -> Result<(Vec<Entry>, Vec<Span>), Diagnostic> {
    struct Open {
        is_map: bool,
        is_flow: bool,
        /// The entry whose value is being read.
        entry: Option<usize>,
    }
    let (mut entries, mut comments) = (Vec::<Entry>::new(), Vec::new());
    let mut open: Vec<Open> = Vec::new();
    let mut end = 0;
    for event in Parser::new_from_str(file.as_str()) {
        let (event, span) = event.map_err(|error| yaml::syntax_error(file, &error))?;
        let span = yaml::bytes(&span);
        let within = open.iter().rev().find_map(|open| open.entry);
        let mut is_key = false;
        if event.is_node() {
            if let Some(map) = open.last_mut().filter(|open| open.is_map && open.entry.is_none()) {
                let Some((key, _)) = event.scalar() else {
                    return Err(file.error_at(span, "a key must be plain text"));
                };
                limits::YAML_VALUES
                    .check(2 * entries.len())
                    .map_err(|message| file.error_at(span.clone(), message))?;
                (is_key, map.entry) = (true, Some(entries.len()));
                let parent = within.map(|at| &mut entries[at]);
                let in_variables = parent.is_some_and(|parent| {
                    parent.children.extend(map.entry);
                    parent.in_variables || parent.key == "variables"
                });
                let (children, anchors, aliases) = Default::default();
                let (span, key) = (span.clone(), key.to_owned());
                entries.push(Entry {
                    span,
                    key,
                    parent: within,
                    children,
                    in_variables,
                    anchors,
                    aliases,
                });
            } else if let Some(entry) = within.map(|at| &mut entries[at]) {
                entry.anchors.extend(event.anchor_id());
                entry.aliases.extend(event.alias_id());
            }
        }
        match &event {
            Event::Comment { .. } => {
                comments.push(span);
                continue;
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                if open.len() == limits::YAML_DEPTH.most {
                    return Err(yaml::too_deep(file, span));
                }
                let is_map = matches!(event, Event::MappingStart { .. });
                open.push(Open { is_map, is_flow: *style == StructureStyle::Flow, entry: None });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let is_bracket = |text: &str| text.starts_with([']', '}']);
                let is_flow = open.pop().is_some_and(|open| open.is_flow);
                if is_flow && file.as_str().get(span.clone()).is_some_and(is_bracket) {
                    end = span.start + 1;
                }
            }
            // A value that is left out has no place of its own.
            Event::Scalar { .. } if span.is_empty() || event.scalar().is_some_and(is_absent) => {}
            Event::Scalar { .. } | Event::Alias { .. } => end = span.end,
            _ => continue,
        }
        if !is_key && let Some(at) = open.last_mut().and_then(|open| open.entry.take()) {
            entries[at].span.end = end.max(entries[at].span.end);
        }
    }
    Ok((entries, comments))
}

fn is_absent((_, style): (&str, ScalarStyle)) -> bool {
    matches!(style, ScalarStyle::Plain { implicit: true, .. })
}

/// Moves past the `:` of a key without a value, and the `,` after an entry of a `{…}` map.
fn past_separator(text: &str, mut end: usize) -> usize {
    for separator in [':', ','] {
        if let Some(rest) = text[end..].trim_start().strip_prefix(separator) {
            end = text.len() - rest.len();
        }
    }
    end
}

/// Blanks `spans`, but for line breaks and the `{% … %}` tags that must stay paired.
pub fn erase(text: &str, spans: &[Span]) -> String {
    let mut erased = vec![false; text.len()];
    spans.iter().for_each(|span| erased[span.clone()].fill(true));
    for tag in jinja::tags(text).filter(|tag| text[tag.clone()].starts_with("{%")) {
        erased[tag].fill(false);
    }
    let (mut kept, mut gap) = (String::new(), 0);
    for (at, c) in text.char_indices() {
        if c == ' ' || erased[at] && c != '\n' {
            gap += c.len_utf8();
            continue;
        }
        // Indentation has to stay. Any other gap closes, so that no password's length is kept.
        let was_erased = erased[at - gap..at].contains(&true);
        let width = match c {
            _ if !was_erased => gap,
            '\n' => 0,
            _ if kept.is_empty() || kept.ends_with('\n') => gap,
            _ => 1,
        };
        kept.extend(std::iter::repeat_n(' ', width).chain([c]));
        gap = 0;
    }
    kept
}
