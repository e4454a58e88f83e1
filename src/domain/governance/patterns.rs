//! Names of models, with or without wildcards.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::file::At;
use super::read::Reading;
use crate::compiler::diagnostic::nearest;
use crate::compiler::glob::Globs;
use crate::compiler::{Diagnostic, Name, Project, limits};
use crate::domain::words;

/// Trying a wildcard on this many names counts as one step.
const NAMES_PER_STEP: usize = 16;

#[derive(Clone, Default)]
pub struct Patterns {
    written: BTreeSet<String>,
    /// Those without a wildcard, in lower case.
    names: BTreeSet<String>,
    wildcards: Vec<Globs>,
}

impl Patterns {
    pub fn matches(&self, model: &Name) -> bool {
        let name = folded(model);
        self.names.contains(&name) || self.wildcards.iter().any(|it| fits(it, &name))
    }

    /// Whether it has every one of `other`'s patterns.
    pub fn includes(&self, other: &Self) -> bool {
        self.written.is_superset(&other.written)
    }
}

/// With its quotes or without, so that `shop.order_*` takes in `shop."order_x y"`.
fn fits(wildcard: &Globs, name: &str) -> bool {
    wildcard.matches(name) || name.contains('"') && wildcard.matches(&name.replace('"', ""))
}

fn folded(model: &Name) -> String {
    model.to_string().to_ascii_lowercase()
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.written).finish()
    }
}

impl fmt::Display for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words::names(&self.written))
    }
}

/// What it takes to match many patterns against many models.
pub(super) struct Matching<'a> {
    models: BTreeMap<String, Vec<&'a Name>>,
    schemas: BTreeSet<&'a str>,
    compiled: RefCell<BTreeMap<String, Globs>>,
}

impl<'a> Matching<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut models = BTreeMap::<_, Vec<_>>::new();
        project.models.keys().for_each(|name| models.entry(folded(name)).or_default().push(name));
        let schemas = project.models.keys().map(|name| name.schema.as_str()).collect();
        Self { models, schemas, compiled: RefCell::default() }
    }
}

impl<'a> Reading<'a> {
    /// A wildcard may wait for its models, beside a pattern that has some.
    pub fn patterns(&mut self, written: &[At<String>]) -> Patterns {
        let may_wait = written.iter().any(|text| self.pattern(text).is_ok());
        self.globs(written, may_wait)
    }

    /// `may_wait` lets a wildcard match no model yet, unless it looks like a slip for a schema that exists.
    pub fn globs(&mut self, written: &[At<String>], may_wait: bool) -> Patterns {
        let mut all = Patterns::default();
        for text in written {
            let (schema, schemas) =
                (text.split('.').next().unwrap_or(text), &self.matching.schemas);
            let waits = may_wait
                && text.contains('*')
                && (schemas.contains(schema) || nearest(schema, schemas).is_none());
            let one = if waits { self.glob(text) } else { self.pattern(text) };
            let Some(one) = self.keep(one) else { continue };
            if all.written.insert(text.to_string()) {
                all.names.extend(one.names);
                all.wildcards.extend(one.wildcards);
            }
        }
        all
    }

    /// One pattern, which must match a model.
    pub fn pattern(&self, text: &At<String>) -> Result<Patterns, Diagnostic> {
        let pattern = self.glob(text)?;
        if !self.models(&pattern).is_empty() {
            return Ok(pattern);
        }
        let error = self.error(text, format!("`{}` matches no model", **text));
        Err(error.suggest(text, self.project.models.keys().map(Name::to_string)))
    }

    pub fn models(&self, patterns: &Patterns) -> BTreeSet<&'a Name> {
        let all = &self.matching.models;
        let named = patterns.names.iter().filter_map(|name| all.get(name));
        let wild = patterns.wildcards.iter().flat_map(|wildcard| {
            all.iter().filter(|(name, _)| fits(wildcard, name)).map(|(_, models)| models)
        });
        named.chain(wild).flatten().copied().collect()
    }

    fn glob(&self, text: &At<String>) -> Result<Patterns, Diagnostic> {
        let mut pattern = Patterns { written: [text.to_string()].into(), ..Patterns::default() };
        if !text.contains(['*', '?', '[', '{', '}', '\\']) {
            pattern.names.insert(text.to_ascii_lowercase());
            return self.budget.check().map(|()| pattern);
        }
        self.spend(limits::ANALYSIS_STEPS, self.matching.models.len() / NAMES_PER_STEP, text)?;
        let mut compiled = self.matching.compiled.borrow_mut();
        if !compiled.contains_key(&**text) {
            self.spend(limits::PATTERNS, 1, text)?;
            let glob = Globs::of_names(text).map_err(|message| self.error(text, message))?;
            compiled.insert(text.to_string(), glob);
        }
        pattern.wildcards.push(compiled[&**text].clone());
        Ok(pattern)
    }
}
