//! Selectors: short ways to name a set of models.

use std::collections::BTreeSet;

use super::compare::Version;
use super::graph::reach;
use crate::compiler::Name;
use crate::compiler::diagnostic::nearest;
use crate::compiler::glob::Globs;

/// The models that any of the selectors matches.
///
/// A selector is a name, a glob or `tag:` and a glob. A `+` before it adds everything upstream, and
/// one after it everything downstream. One that matches nothing is an error.
pub fn select(version: Version, selectors: &[String]) -> Result<BTreeSet<Name>, String> {
    let graph = version.graph;
    let mut selected = BTreeSet::new();
    for selector in selectors.iter().map(|selector| selector.trim()) {
        let (up, down) = (selector.starts_with('+'), selector.ends_with('+'));
        let pattern = selector.trim_matches('+').trim();
        let mut matched = match pattern.strip_prefix("tag:") {
            Some(tag) => tagged(version, tag.trim())?,
            None => named(version, pattern, down)?,
        };
        let ends = matched.clone();
        if up {
            matched.extend(reach(ends.clone(), |name| graph.parents(name)));
        }
        if down {
            matched.extend(reach(ends, |name| graph.children(name)));
        }
        selected.extend(matched.into_iter().filter(|name| graph.is_model(name)).cloned());
    }
    Ok(selected)
}

fn tagged<'a>(version: Version<'a>, pattern: &str) -> Result<Vec<&'a Name>, String> {
    let glob = Globs::of_names(pattern)?;
    let models = version.models.values();
    let matched = models.clone().filter(|model| model.tags.iter().any(|tag| glob.matches(tag)));
    or_suggest(matched.map(|model| &model.name).collect(), || {
        let near = nearest(pattern, models.flat_map(|model| &model.tags));
        (format!("no model has the tag `{pattern}`"), near.map(|tag| format!("tag:{tag}")))
    })
}

/// With `sources`, a source can match too, so that `raw.events+` selects what reads it.
fn named<'a>(version: Version<'a>, pattern: &str, sources: bool) -> Result<Vec<&'a Name>, String> {
    let models = version.models.keys();
    let read = models.clone().filter(|_| sources).flat_map(|model| version.graph.sources(model));
    let names: BTreeSet<_> = models.chain(read).collect();
    if let Some(name) = pattern.parse::<Name>().ok().and_then(|name| names.get(&name)) {
        return Ok(vec![name]);
    }
    let glob = Globs::of_names(&pattern.replace('"', ""))?;
    let is_match = |name: &&Name| glob.matches(&format!("{}.{}", name.schema, name.table));
    or_suggest(names.iter().copied().filter(is_match).collect(), || {
        let same_table = names.iter().find(|name| name.table.eq_ignore_ascii_case(pattern));
        let near = || nearest(pattern, names.iter().map(ToString::to_string));
        (format!("no model matches `{pattern}`"), same_table.map(ToString::to_string).or_else(near))
    })
}

fn or_suggest(
    matched: Vec<&Name>,
    failure: impl FnOnce() -> (String, Option<String>),
) -> Result<Vec<&Name>, String> {
    if !matched.is_empty() {
        return Ok(matched);
    }
    Err(match failure() {
        (message, Some(near)) => format!("{message}; did you mean `{near}`?"),
        (message, None) => message,
    })
}
