//! YAML as a tree whose nodes know their place, with anchors and merge keys resolved.

use std::collections::{BTreeMap, BTreeSet};

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, ScanError, Span as YamlSpan};

use super::Diagnostic;
use super::diagnostic::MAX_FAULTS;
use super::lexer::Span;
use super::limits::{self, Budget, Limit};
use super::text::{Report, Text};

/// Text of this length counts as one more value.
const BYTES_PER_VALUE: usize = 64;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Yaml,
}

#[derive(Clone, Debug)]
pub enum Yaml {
    Null,
    Bool(bool),
    /// As written, so that no digit is lost.
    Number(String),
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

/// Reads a file. Each further document is laid over those before it.
pub fn parse(file: &Text) -> Result<Node, Diagnostic> {
    parse_within(file, &Budget::new(0))
}

/// The same for one of many files.
pub fn parse_within(file: &Text, budget: &Budget) -> Result<Node, Diagnostic> {
    read(Reader::new(file, budget))
}

/// The same as dbt reads it: `yes` and `off` are booleans, and the last of a repeated key counts,
/// for which `report` gets a warning.
pub fn parse_for_dbt(file: &Text, budget: &Budget, report: &Report) -> Result<Node, Diagnostic> {
    read(Reader { repeats: Some(report), ..Reader::new(file, budget) })
}

/// Whether a file that another parser is to read is YAML, with no more values than `limit`.
pub fn check_yaml(path: &str, text: &str, limit: Limit) -> Result<(), Diagnostic> {
    read(Reader { limit, ..Reader::new(&Text::of_file(path, text), &Budget::new(0)) }).map(drop)
}

fn read(mut reader: Reader) -> Result<Node, Diagnostic> {
    let Reader { file, repeats, .. } = reader;
    let mut root = Node { span: 0..0, value: Yaml::Null };
    // The collections that are still open: each one's anchor, starting size, and nodes so far.
    let mut open: Vec<(usize, usize, Node, Vec<Node>)> = Vec::new();
    for event in Parser::new_from_str(file.as_str()) {
        let (event, span) = event.map_err(|error| syntax_error(file, &error))?;
        let span = bytes(&span);
        let (anchor, size, node) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_text = tag.is_some_and(|tag| tag.suffix() == "str");
                let size = reader.size;
                reader.add(1 + value.len() / BYTES_PER_VALUE, &span)?;
                let value = match style {
                    ScalarStyle::Plain { .. } if !is_text => plain(&value, repeats.is_some()),
                    _ => Yaml::Text(value.into_owned()),
                };
                (anchor_id, size, Node { span, value })
            }
            Event::Alias { anchor_id, .. } => {
                (0, reader.size, reader.alias(anchor_id, span, open.len())?)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if open.len() == limits::YAML_DEPTH.most {
                    return Err(too_deep(file, span));
                }
                let size = reader.size;
                reader.add(1, &span)?;
                open.push((anchor_id, size, Node { span, value: Yaml::Null }, Vec::new()));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some((anchor, size, mut node, children)) = open.pop() else { continue };
                node.value = match event {
                    Event::SequenceEnd { .. } => Yaml::List(children),
                    _ => Yaml::Map(reader.entries(children)?),
                };
                (anchor, size, node)
            }
            _ => continue,
        };
        if anchor != 0 {
            reader.repeat(reader.size - size, &node.span)?;
            reader.anchors.insert(anchor, (node.clone(), reader.size - size));
        }
        match open.last_mut() {
            Some((.., children)) => children.push(node),
            None => {
                // Laying one document over the others goes through those again.
                reader.spend(size, &node.span)?;
                root.overlay(node);
            }
        }
    }
    Ok(root)
}

struct Reader<'a> {
    file: &'a Text,
    repeats: Option<&'a Report>,
    budget: &'a Budget,
    limit: Limit,
    anchors: BTreeMap<usize, (Node, usize)>,
    /// The values so far, and how many have been copied to or from an anchor.
    size: usize,
    repeated: usize,
}

impl<'a> Reader<'a> {
    fn new(file: &'a Text, budget: &'a Budget) -> Self {
        let (limit, anchors) = (limits::YAML_VALUES, BTreeMap::new());
        Self { file, repeats: None, budget, limit, anchors, size: 0, repeated: 0 }
    }

    fn add(&mut self, values: usize, at: &Span) -> Result<(), Diagnostic> {
        self.size += values;
        self.spend(values, at)
    }

    fn spend(&self, values: usize, at: &Span) -> Result<(), Diagnostic> {
        self.budget.spend(self.limit, values, |message| self.file.error_at(at.clone(), message))
    }

    fn repeat(&mut self, values: usize, at: &Span) -> Result<(), Diagnostic> {
        self.repeated += values;
        let checked = limits::ALIASED_VALUES.check(self.repeated);
        checked.map_err(|message| self.file.error_at(at.clone(), message))
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Node, Diagnostic> {
        let Some(&(_, size)) = self.anchors.get(&anchor) else {
            return Err(self.file.error_at(span, "an alias cannot be inside its own anchor"));
        };
        self.add(size, &span).and_then(|()| self.repeat(size, &span))?;
        let (node, _) = &self.anchors[&anchor];
        if depth + node.depth() > limits::YAML_DEPTH.most {
            return Err(too_deep(self.file, span));
        }
        Ok(node.clone())
    }

    fn entries(&self, children: Vec<Node>) -> Result<Vec<Entry>, Diagnostic> {
        let (mut entries, mut merged, mut keys) = (Vec::new(), Vec::new(), BTreeMap::new());
        let mut children = children.into_iter();
        while let (Some(name), Some(node)) = (children.next(), children.next()) {
            let key = name.text(self.file)?;
            if key == "<<" {
                for map in node.list() {
                    merged.extend_from_slice(map.entries(self.file)?);
                }
            } else if let Some(first) = keys.get(&key) {
                let error =
                    self.file.error_at(name.span.clone(), format!("`{key}` is given twice"));
                let Some(report) = self.repeats else { return Err(error) };
                report.add(error.hint("only this one counts").warning());
                entries[*first] = Entry { key, key_span: name.span, node };
            } else {
                keys.insert(key.clone(), entries.len());
                entries.push(Entry { key, key_span: name.span, node });
            }
        }
        let mut keys: BTreeSet<_> = keys.into_keys().collect();
        entries.extend(merged.into_iter().filter(|entry| keys.insert(entry.key.clone())));
        Ok(entries)
    }
}

impl Node {
    /// The value under `key`, unless it is missing or null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Yaml::Map(entries) = &self.value else { return None };
        let entry = entries.iter().find(|entry| entry.key == key)?;
        Some(&entry.node).filter(|node| !matches!(node.value, Yaml::Null))
    }

    pub fn entries(&self, file: &Text) -> Result<&[Entry], Diagnostic> {
        match &self.value {
            Yaml::Map(entries) => Ok(entries),
            Yaml::Null => Ok(&[]),
            _ => Err(self.error(file, "expected a map of `key: value`")),
        }
    }

    /// Its items. A lone value is a list of one.
    pub fn list(&self) -> &[Node] {
        match &self.value {
            Yaml::List(items) => items,
            Yaml::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self, file: &Text) -> Result<String, Diagnostic> {
        match &self.value {
            Yaml::Text(text) | Yaml::Number(text) => Ok(text.clone()),
            Yaml::Bool(value) => Ok(value.to_string()),
            _ => Err(self.error(file, "expected text")),
        }
    }

    /// Its text as SQL, with exact places where the file holds it unchanged.
    pub fn sql(&self, file: &Text) -> Result<Text, Diagnostic> {
        let text = self.text(file)?;
        let written = file.as_str().get(self.span.clone()).unwrap_or_default();
        Ok(match written.find(&text) {
            Some(at) => file.slice(self.span.start + at..self.span.start + at + text.len()),
            None => file.generate(self.span.clone(), text),
        })
    }

    pub fn boolean(&self, file: &Text) -> Result<bool, Diagnostic> {
        match self.text(file)?.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(self.error(file, "expected `true` or `false`")),
        }
    }

    pub fn error(&self, file: &Text, message: impl Into<String>) -> Diagnostic {
        file.error_at(self.span.clone(), message)
    }

    /// A diagnostic for each of its keys that is not among `known`.
    pub fn unknown_keys(&self, file: &Text, known: &[&str]) -> Vec<Diagnostic> {
        let entries = self.entries(file).unwrap_or_default().iter();
        let unknown = entries.filter(|entry| !known.contains(&entry.key.as_str()));
        let diagnostic = |Entry { key, key_span, .. }: &Entry| {
            file.error_at(key_span.clone(), format!("unknown key `{key}`")).suggest(key, known)
        };
        unknown.take(MAX_FAULTS).map(diagnostic).collect()
    }

    fn depth(&self) -> usize {
        match &self.value {
            Yaml::List(items) => 1 + items.iter().map(Node::depth).max().unwrap_or(0),
            Yaml::Map(entries) => 1 + entries.iter().map(|e| e.node.depth()).max().unwrap_or(0),
            _ => 0,
        }
    }

    fn overlay(&mut self, over: Node) {
        match (&mut self.value, over.value) {
            (_, Yaml::Null) => {}
            (Yaml::Map(entries), Yaml::Map(newer)) => {
                let known: BTreeMap<_, _> =
                    entries.iter().enumerate().map(|(at, e)| (e.key.to_lowercase(), at)).collect();
                for entry in newer {
                    match known.get(&entry.key.to_lowercase()) {
                        Some(at) => entries[*at].node.overlay(entry.node),
                        None => entries.push(entry),
                    }
                }
            }
            (_, value) => *self = Node { span: over.span, value },
        }
    }
}

fn plain(text: &str, is_for_dbt: bool) -> Yaml {
    let is_number = text.parse::<f64>().is_ok() && text.bytes().any(|b| b.is_ascii_digit());
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Yaml::Null,
        "true" | "True" | "TRUE" => Yaml::Bool(true),
        "false" | "False" | "FALSE" => Yaml::Bool(false),
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" if is_for_dbt => Yaml::Bool(true),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" if is_for_dbt => Yaml::Bool(false),
        _ if is_number => Yaml::Number(text.to_owned()),
        _ => Yaml::Text(text.to_owned()),
    }
}

pub fn bytes(span: &YamlSpan) -> Span {
    span.byte_range().unwrap_or(0..0)
}

pub fn syntax_error(file: &Text, error: &ScanError) -> Diagnostic {
    let at = error.marker().byte_offset().unwrap_or(0);
    let error = file.error_at(at..at + 1, format!("this is not valid YAML: {}", error.info()));
    match file.as_str().lines().position(|line| line.contains(":\u{a0}")) {
        Some(line) => error.hint(format!("line {} has a no-break space after a colon", line + 1)),
        None => error,
    }
}

pub fn too_deep(file: &Text, span: Span) -> Diagnostic {
    file.error_at(span, limits::YAML_DEPTH.passed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_anchors_and_overlays_documents() {
        let file = Text::of_file("c.yaml", "a: &a {x: ä, y: 2}\nb: {<<: *a, y: 3}\n---\nb: {z: 4}");
        let root = parse(&file).unwrap();
        let b = |key| root.get("b").unwrap().get(key).unwrap().text(&file).unwrap();
        assert_eq!([b("x"), b("y"), b("z")], ["ä", "3", "4"]);
    }

    #[test]
    fn points_out_a_space_that_only_looks_like_one() {
        let error = parse(&Text::of_file("c.yaml", "a:\u{a0}1\nb: 2")).unwrap_err();
        assert_eq!(error.hint.unwrap(), "line 1 has a no-break space after a colon");
    }
}
