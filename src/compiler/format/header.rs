//! `WORD (key value, …)`: the form of `MODEL`, `AUDIT` and `METRIC`, and of a kind's options.

use std::collections::BTreeMap;

use super::Config;
use crate::compiler::macros::{Dialect, Expander};
use crate::compiler::python::Part;
use crate::compiler::text::{Report, Text};
use crate::compiler::{Diagnostic, guard, tokens};

/// Its values by key. What is wrong with one is reported when it is read.
#[derive(Clone)]
pub struct Header<'r> {
    /// The word before the parenthesis.
    pub at: Text,
    pub values: BTreeMap<&'static str, Text>,
    pub report: &'r Report,
}

impl<'r> Header<'r> {
    pub fn parse(text: &Text, keys: &[&'static str], report: &'r Report) -> Option<Self> {
        report.keep(guard::check_closed(text, &text.tokens()))?;
        let (at, inner) = report.keep(text.call())?;
        let mut header = Self { at, values: BTreeMap::new(), report };
        for item in inner.items() {
            header.values.extend(report.keep(header.property(&item, keys)));
        }
        Some(header)
    }

    fn property(
        &self,
        item: &Text,
        keys: &[&'static str],
    ) -> Result<(&'static str, Text), Diagnostic> {
        let tokens = item.tokens();
        let key = item.covering(&tokens[..1]);
        let written = key.as_str().trim_matches('"').to_lowercase();
        let Some(known) = keys.iter().find(|known| **known == written) else {
            let message =
                format!("{} has no property `{written}`", self.at.as_str().to_uppercase());
            return Err(key.error(message).suggest(&written, keys));
        };
        let has_sign = tokens.get(1).is_some_and(|sign| matches!(sign.text, "=" | ":="));
        match &tokens[1 + usize::from(has_sign)..] {
            [] => Err(key.error(format!("`{known}` needs a value"))),
            value => Ok((known, item.covering(value))),
        }
    }

    /// Expands the macros in every value, but for those that are expanded part by part.
    pub fn expand(&mut self, expander: &mut Expander, except: &[&str]) {
        for (key, value) in std::mem::take(&mut self.values) {
            // `cron @daily` is no variable.
            let is_cron = key.ends_with("cron") && value.as_str().parse::<croner::Cron>().is_ok();
            let value =
                if is_cron || except.contains(&key) { Ok(value) } else { expander.expand(&value) };
            let value = self.report.keep(value);
            let is_given =
                |value: &Text| !value.is_blank() && !value.as_str().eq_ignore_ascii_case("null");
            self.values.extend(value.filter(is_given).map(|value| (key, value)));
        }
    }

    /// Fills in those of `keys` that it lacks.
    pub fn default_to(&mut self, defaults: &BTreeMap<&'static str, Text>, keys: &[&str]) {
        for (key, value) in defaults.iter().filter(|(key, _)| keys.contains(key)) {
            self.values.entry(key).or_insert_with(|| value.clone());
        }
    }

    pub fn get<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Text) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        self.report.keep(read(self.values.get(key)?))
    }

    pub fn require<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Text) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        if !self.values.contains_key(key) {
            self.report
                .add(self.at.error(format!("{} needs `{key}`", self.at.as_str().to_uppercase())));
        }
        self.get(key, read)
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.get(key, Text::boolean).unwrap_or(default)
    }

    /// The items of a list that could be read.
    pub fn each<T>(&self, key: &str, read: impl Fn(&Text) -> Result<T, Diagnostic>) -> Vec<T> {
        let items = self.values.get(key).map(Text::list).unwrap_or_default();
        items.iter().filter_map(|item| self.report.keep(read(item))).collect()
    }

    /// Its `dialect`, or else the config's.
    pub fn dialect(&self, config: &Config) -> Option<Dialect> {
        let Some(value) = self.values.get("dialect") else { return config.dialect() };
        self.report.keep(Dialect::read(value, config.globals.destination.target)).flatten()
    }

    /// Translates the values of those keys that hold SQL. Their macros must be expanded.
    pub fn translate(&mut self, expander: &mut Expander, keys: &[(&'static str, Part)]) {
        for (key, part) in keys {
            let Some(value) = self.values.get_mut(key) else { continue };
            if !expander.is_foreign() {
                *value =
                    self.report.keep(expander.translate(*part, value)).unwrap_or(value.clone());
                continue;
            }
            let items = match part {
                Part::Relation => value.list(),
                Part::Clauses | Part::Columns => vec![unwrapped(value)],
                _ => vec![value.clone()],
            };
            let translated =
                items.iter().map(|item| Ok(expander.translate(*part, item)?.as_str().to_owned()));
            if let Some(items) = self.report.keep(translated.collect::<Result<Vec<_>, _>>()) {
                *value = value.replaced(items.join(", "));
            }
        }
    }
}

/// Without any parentheses around the whole of it.
fn unwrapped(text: &Text) -> Text {
    let tokens = text.tokens();
    text.covering(tokens::inside(&tokens).unwrap_or(&tokens))
}

/// An expression that will be pasted into SQL, in one spelling.
pub fn expression(text: &Text) -> Result<String, Diagnostic> {
    guard::check(text)?;
    Ok(tokens::normalise(text.as_str()))
}
