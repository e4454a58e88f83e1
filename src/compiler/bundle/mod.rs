//! A project's files, in the one form in which they are stored and compiled.

mod connection;
mod environment;
mod gather;
mod secrets;

use std::collections::BTreeMap;

pub use connection::configured_destination;
pub use environment::dotenv;
pub use gather::{decode, gather};

use super::limits::Budget;
use super::text::{Report, Text};
use super::{Diagnostic, Diagnostics, Digest, dbt, limits, python};

/// In order of preference.
const CONFIG_FILES: [&str; 4] = ["config.yaml", "config.yml", "sqlmesh.yaml", "sqlmesh.yml"];

/// Files by their path from the project's root. It holds no connection, and needs no environment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bundle {
    files: BTreeMap<String, String>,
}

impl Bundle {
    /// Checks the paths, cleans the texts, and takes the secrets out of the config.
    pub fn new(files: BTreeMap<String, String>) -> Result<Self, Diagnostics> {
        let report = Report::default();
        let tally = Tally::default();
        files.iter().try_for_each(|(path, text)| tally.add(path, text.len()))?;
        let mut kept = BTreeMap::new();
        let is_profile =
            |path: &&String| normalise_path(path).is_ok_and(|it| it == dbt::PROFILES_FILE);
        let profiles = files.keys().find(is_profile).map(|path| clean(files[path].clone()));
        for (written, text) in files {
            let Some(Some((path, text))) = report.keep(admit(&written, text)) else { continue };
            if kept.insert(path.clone(), text).is_some() {
                report.add(Diagnostic::in_file(&path, "two of the files have this path"));
            }
        }
        report.keep(dbt::settle(&mut kept, profiles, &BTreeMap::new()));
        Diagnostics::check(report.into_vec())?;
        Ok(Self { files: kept })
    }

    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    pub fn bytes(&self) -> usize {
        self.files.values().map(String::len).sum()
    }

    pub fn digest(&self) -> Digest {
        Digest::of_parts(self.files.iter().flat_map(|(path, text)| [path, text]))
    }

    /// A warning for each file that another program has decoded wrongly, as a client of the API may.
    pub(super) fn lost_characters(&self) -> impl Iterator<Item = Diagnostic> {
        self.files.iter().filter_map(|(path, text)| {
            let at = text.find(char::REPLACEMENT_CHARACTER)?;
            let error =
                Diagnostic::error(path, text, at..at, "a character was lost here: it is U+FFFD");
            let error = Diagnostic { excerpt: String::new(), ..error };
            Some(error.hint("the file was read as UTF-8 when it had another encoding").warning())
        })
    }

    /// The config files at the root, as plain YAML.
    pub(super) fn configs(&self) -> impl Iterator<Item = Text> {
        CONFIG_FILES.into_iter().filter_map(|path| {
            Some(Text::of_file(path, &environment::unescape(self.files.get(path)?)))
        })
    }
}

/// Counts files as they are taken in.
struct Tally(Budget);

impl Default for Tally {
    fn default() -> Self {
        Self(Budget::new(0))
    }
}

impl Tally {
    fn add(&self, path: &str, bytes: usize) -> Result<(), Diagnostic> {
        let shown = &path[..path.floor_char_boundary(limits::PATH_BYTES.most)];
        let blame = |message| Diagnostic::in_file(shown, message);
        limits::PATH_BYTES.check(path.len()).and(limits::FILE_BYTES.check(bytes)).map_err(blame)?;
        self.0.spend(limits::FILES, 1, blame)?;
        self.0.spend(limits::PROJECT_BYTES, bytes, blame)
    }
}

/// A file as it is stored, or `None` for one that exists to hold secrets.
fn admit(written: &str, text: String) -> Result<Option<(String, String)>, Diagnostic> {
    let path = normalise_path(written)?;
    let name = path.rsplit('/').next().unwrap_or_default();
    if name == ".env" || name.starts_with(".env.") || name == "profiles.yml" {
        return Ok(None);
    }
    // It may hold passwords. `python::settle_config` puts its values in its place.
    if path == python::CONFIG_FILE {
        return Err(python::turned_off(|it| Diagnostic::in_file(&path, it), "this config"));
    }
    let text = clean(text);
    if let Some(at) = text.find('\0') {
        let mut error = Diagnostic::error(&path, &text, at..at, "the file holds a NUL character");
        error.excerpt.clear();
        return Err(error.hint("save it as UTF-8 text"));
    }
    if !CONFIG_FILES.contains(&name) {
        return Ok(Some((path, text)));
    }
    match environment::settle(&path, &text, &BTreeMap::new()) {
        Ok(text) => Ok(Some((path, text))),
        // Another project's config is never read, and cannot be made safe to keep.
        Err(_) if name != path => Ok(None),
        Err(error) => Err(error),
    }
}

fn normalise_path(written: &str) -> Result<String, Diagnostic> {
    let error = |message| Diagnostic::in_file(&written.replace('\0', "\\0"), message);
    let parts: Vec<_> =
        written.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let has_drive =
        |part: &str| matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    match parts.first() {
        None => Err(error("a file needs a name")),
        _ if written.contains('\0') => Err(error("the path holds a NUL character")),
        Some(first)
            if written.starts_with(['/', '\\']) || has_drive(first) || parts.contains(&"..") =>
        {
            Err(error("the path is outside the project")
                .hint("give paths from the project's root, without `..`"))
        }
        Some(_) => Ok(parts.join("/")),
    }
}

/// The same text whichever editor saved it: no byte order mark, and `\n` between lines.
fn clean(text: String) -> String {
    if !text.contains('\r') && !text.starts_with('\u{feff}') {
        return text;
    }
    // Excel still saves "CSV (Macintosh)" with nothing but `\r`.
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
    let lines = text.trim_start_matches('\u{feff}').split('\n');
    lines.map(|line| line.trim_end_matches('\r')).collect::<Vec<_>>().join("\n")
}

/// The path of `target`, which `from` names relative to its own folder or as `$root/…`.
pub(super) fn resolve_path(from: &str, target: &str) -> Option<String> {
    let (mut parts, target) = match target.strip_prefix("$root") {
        Some(rest) => (Vec::new(), rest),
        None if target.starts_with(['/', '\\']) => return None,
        None => (from.split('/').take(from.matches('/').count()).collect(), target),
    };
    for part in target.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests;
