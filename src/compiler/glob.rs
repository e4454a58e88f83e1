//! Patterns with wildcards, over paths or over names.

use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};

use super::limits;

/// Any number of patterns. The default matches nothing.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<Arc<GlobSet>>);

impl Globs {
    /// Letter case means nothing, and `*` matches anything.
    pub fn of_names(pattern: &str) -> Result<Self, String> {
        Ok(Self(vec![compile(pattern, &[pattern], false)?]))
    }

    /// Adds a pattern for paths, in all the `forms` that it stands for. A `*` stops at a `/`.
    pub fn add_paths(&mut self, pattern: &str, forms: [String; 2]) -> Result<(), String> {
        limits::PATTERNS.check(self.0.len() + 1)?;
        self.0.push(compile(pattern, &forms.each_ref().map(String::as_str), true)?);
        Ok(())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|set| set.is_match(text))
    }
}

/// As a set, since a lone glob panics where its regular expression is too large or too deep.
fn compile(pattern: &str, forms: &[&str], is_path: bool) -> Result<Arc<GlobSet>, String> {
    limits::PATTERN_BYTES.check(pattern.len())?;
    let glob = |form: &&str| {
        GlobBuilder::new(form).literal_separator(is_path).case_insensitive(!is_path).build()
    };
    let set = forms.iter().map(glob).collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
    set.map(Arc::new)
        .map_err(|error| format!("`{pattern}` is not a valid pattern: {}", error.kind()))
}
