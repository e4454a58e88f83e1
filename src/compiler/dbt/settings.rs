//! What dbt calls a resource's config, laid together from the places that can give it.

use std::collections::BTreeMap;

use crate::compiler::Diagnostic;
use crate::compiler::macros::Value;
use crate::compiler::text::Text;
use crate::compiler::yaml::{Node, Yaml};

/// Maps to which a nearer place adds, where it would replace any other value.
const MERGED: [&str; 7] =
    ["column_types", "contract", "docs", "grants", "meta", "quoting", "snapshot_meta_column_names"];
/// Likewise, lists.
const APPENDED: [&str; 3] = ["post_hook", "pre_hook", "tags"];

#[derive(Clone, Debug)]
pub struct Setting {
    pub value: Value,
    pub at: Text,
}

/// By key: what each place gave, the nearest last.
#[derive(Clone, Debug, Default)]
pub struct Settings(BTreeMap<String, Vec<Setting>>);

impl Settings {
    pub fn set(&mut self, key: &str, value: Value, at: Text) {
        let key = key.trim_start_matches('+').trim().replace('-', "_");
        self.0.entry(key).or_default().push(Setting { value, at });
    }

    pub fn overlay(&mut self, nearer: Self) {
        nearer.0.into_iter().for_each(|(key, given)| self.0.entry(key).or_default().extend(given));
    }

    /// `None` for a null too.
    pub fn get(&self, key: &str) -> Option<Setting> {
        let given = self.0.get(key)?;
        let value = match key {
            _ if MERGED.contains(&key) => merge(given),
            _ if APPENDED.contains(&key) => {
                Value::List(self.each(key).map(|item| item.value).collect())
            }
            _ => given.last()?.value.clone(),
        };
        (value != Value::Null).then_some(Setting { value, at: given.last()?.at.clone() })
    }

    /// The items of a list to which every place adds, each with its own place.
    pub fn each(&self, key: &str) -> impl Iterator<Item = Setting> {
        self.0.get(key).into_iter().flatten().flat_map(Setting::items)
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Diagnostic> {
        self.get(key).map(|setting| setting.text()).transpose()
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Diagnostic> {
        self.get(key).map(|setting| setting.flag()).transpose()
    }

    /// An entry of the map under `key`.
    pub fn within(&self, key: &str, entry: &str) -> Option<Setting> {
        self.get(key)?.get(entry)
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, Setting)> {
        self.0.keys().filter_map(|key| Some((key.as_str(), self.get(key)?)))
    }

    /// What a template sees as its `config`.
    pub fn value(&self) -> Value {
        Value::Map(self.all().map(|(key, setting)| (key.to_owned(), setting.value)).collect())
    }
}

/// A key with a `+`, as grants have, adds to the list that is there.
fn merge(given: &[Setting]) -> Value {
    let mut merged: Vec<(String, Value)> = Vec::new();
    for (written, value) in given.iter().flat_map(|setting| setting.value.entries()) {
        let key = written.trim_start_matches('+');
        match merged.iter_mut().find(|(known, _)| known == key) {
            Some((_, old)) if key != written => {
                *old = Value::List([old.items(), value.items()].concat())
            }
            Some((_, old)) => *old = value.clone(),
            None => merged.push((key.into(), value.clone())),
        }
    }
    Value::Map(merged)
}

impl Setting {
    pub fn text(&self) -> Result<String, Diagnostic> {
        self.value.text().ok_or_else(|| self.at.error("expected text"))
    }

    /// Its text, blamed on its place.
    pub fn sql(&self) -> Result<Text, Diagnostic> {
        let text = self.text()?;
        Ok(if text == self.at.as_str() { self.at.clone() } else { self.at.replaced(text) })
    }

    pub fn flag(&self) -> Result<bool, Diagnostic> {
        Node { span: 0..0, value: Yaml::Text(self.text()?.trim().into()) }.boolean(&self.at)
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let value = self.value.get(key).filter(|value| **value != Value::Null)?;
        Some(Self { value: value.clone(), at: self.at.clone() })
    }

    /// A lone value is a list of one.
    pub fn items(&self) -> Vec<Self> {
        let item = |value: &Value| Self { value: value.clone(), at: self.at.clone() };
        self.value.items().iter().map(item).collect()
    }

    pub fn texts(&self) -> Result<Vec<String>, Diagnostic> {
        self.items().iter().map(Self::text).collect()
    }
}

impl Value {
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    pub(super) fn entries(&self) -> &[(String, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub(super) fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// A scalar, as Python prints it.
    pub(super) fn text(&self) -> Option<String> {
        match self {
            Self::Text(text) | Self::Number(text) | Self::Sql(text) => Some(text.clone()),
            Self::Bool(value) => Some(if *value { "True" } else { "False" }.into()),
            Self::Null | Self::List(_) | Self::Map(_) => None,
        }
    }

    pub(super) fn map<const N: usize>(entries: [(&str, Self); N]) -> Self {
        Self::Map(entries.map(|(key, value)| (key.to_owned(), value)).into())
    }
}
