//! Errors and warnings about a project's files, as data. The entrances decide how they look.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lexer::Span;

/// A longer line is left out of a diagnostic: it is generated, or it is data.
const MAX_EXCERPT_BYTES: usize = 1000;
/// More than this in one list or query would help nobody, and each suggestion takes a search.
pub(super) const MAX_FAULTS: usize = 50;
/// A message may quote a file's text, which can be of any length.
const MAX_MESSAGE_BYTES: usize = 2000;
/// Comparing two texts takes the product of their lengths.
const MAX_SUGGESTED_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// A fault at one place in one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Diagnostic {
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
    /// How many characters of the line are at fault.
    pub length: u32,
    pub severity: Severity,
    pub message: String,
    /// The text of the line.
    pub excerpt: String,
    pub hint: Option<String>,
}

impl Diagnostic {
    /// An error at `span` of `text`, which is the content of `file`.
    pub fn error(file: &str, text: &str, span: Span, message: impl Into<String>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(span.end.clamp(start, line_end));
        let line = text[line_start..line_end].trim_end_matches('\r');
        Self {
            file: file.to_owned(),
            line: text[..start].matches('\n').count() as u32 + 1,
            column: text[line_start..start].chars().count() as u32 + 1,
            length: text[start..end].chars().count() as u32,
            severity: Severity::Error,
            message: abridged(message.into()),
            excerpt: if line.len() > MAX_EXCERPT_BYTES { String::new() } else { line.to_owned() },
            hint: None,
        }
    }

    /// An error about a file as a whole.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self::error(file, "", 0..0, message)
    }

    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(abridged(hint.into())), ..self }
    }

    /// Hints at the known name that `written` is most likely a misspelling of, if there is one.
    pub fn suggest(self, written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        match nearest(written, known) {
            Some(near) => self.hint(format!("did you mean `{near}`?")),
            None => self,
        }
    }
}

/// Without its middle, if it is too long.
fn abridged(message: String) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message;
    }
    let [head, tail] = [MAX_MESSAGE_BYTES / 2, message.len() - MAX_MESSAGE_BYTES / 2]
        .map(|at| message.floor_char_boundary(at));
    format!("{}…{}", &message[..head], &message[tail..])
}

/// With its thousands apart.
pub fn number(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", number(n / 1000), n % 1000),
    }
}

/// The known name within a few keystrokes of `written`.
pub fn nearest(written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let written = (written.len() <= MAX_SUGGESTED_BYTES).then(|| written.to_lowercase())?;
    let limit = (written.chars().count() / 3).clamp(1, 3);
    let distance = |name: &str| strsim::osa_distance(&written, &name.to_lowercase());
    // An edit adds or removes at most two of the characters that a name uses. This is far quicker.
    let used =
        |name: &str| name.bytes().fold(0_u64, |set, b| set | 1 << (b.to_ascii_lowercase() % 64));
    let own = used(&written);
    let may_be_near = |name: &str| {
        (used(name) ^ own).count_ones() as usize <= 2 * limit
            || !name.is_ascii()
            || !written.is_ascii()
    };
    known
        .into_iter()
        .filter(|name| name.as_ref().len().abs_diff(written.len()) <= 4 * limit)
        .filter(|name| may_be_near(name.as_ref()))
        .map(|name| (distance(name.as_ref()), name))
        .filter(|(distance, _)| *distance <= limit)
        // People seldom get the first letter wrong.
        .min_by_key(|(distance, name)| {
            (*distance, name.as_ref().chars().next() != written.chars().next())
        })
        .map(|(_, name)| name.as_ref().to_owned())
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

impl std::error::Error for Diagnostic {}

/// Why a project does not compile: all of its faults at once, in the order of files and lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Fails if any of `found` is an error; otherwise gives back the warnings.
    pub fn check(mut found: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        found.sort();
        found.dedup();
        if found.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Err(Self(found));
        }
        Ok(found)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Errors and warnings together.
    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut errors = self.errors();
        errors.next().iter().try_for_each(|first| first.fmt(f))?;
        match errors.count() {
            0 => Ok(()),
            more => write!(f, ", and {more} more"),
        }
    }
}

impl std::error::Error for Diagnostics {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_lines_and_characters_from_one() {
        let text = "a\r\nkäufe xyz\r\n";
        let at = text.find("xyz").unwrap();
        let error = Diagnostic::error("m.sql", text, at..text.len(), "bad");
        assert_eq!((error.line, error.column, error.excerpt.as_str()), (2, 7, "käufe xyz"));
    }

    #[test]
    fn suggests_only_near_names() {
        assert_eq!(nearest("onwer", ["name", "owner"]).as_deref(), Some("owner"));
        assert_eq!(nearest("colour", ["name", "owner"]), None);
    }
}
