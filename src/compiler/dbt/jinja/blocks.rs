//! The blocks at the top of a file: `{% macro %}`, `{% test %}`, `{% snapshot %}`, `{% docs %}`.

use std::sync::LazyLock;

use regex::Regex;

use crate::compiler::Diagnostic;
use crate::compiler::lexer::Span;
use crate::compiler::macros::jinja;
use crate::compiler::text::Text;

const KINDS: [&str; 6] = ["data_test", "docs", "macro", "materialization", "snapshot", "test"];

pub struct Block {
    pub kind: &'static str,
    pub name: Text,
    /// What follows the name in its tag.
    pub signature: Text,
    pub body: Text,
}

/// A `{{ … }}` or a `{% … %}`.
pub struct Tag<'t> {
    pub span: Span,
    /// Without the delimiters, their `-` signs, and the spaces at its ends.
    pub inner: Span,
    /// A statement's first word. An expression has none.
    pub word: &'t str,
}

/// The tags of `text` that are code: neither comments, nor inside `{% raw %}`.
pub fn tags(text: &str) -> Vec<Tag<'_>> {
    static END_RAW: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{%[-+]?\s*endraw\s*[-+]?%\}"));
    let (mut tags, mut at) = (Vec::new(), 0);
    while let Some(found) = jinja::tags(&text[at..]).next() {
        let span = at + found.start..text.ceil_char_boundary(at + found.end);
        at = span.end;
        let (opener, code) = text[span.clone()].split_at(2);
        let closer = if opener == "{{" { "}}" } else { "%}" };
        let Some(code) = code.strip_suffix(closer).filter(|_| opener != "{#") else { continue };
        let rest = code.strip_prefix(['-', '+']).unwrap_or(code).trim_start();
        let start = span.end - closer.len() - rest.len();
        let inner = rest.strip_suffix(['-', '+']).unwrap_or(rest).trim_end();
        let word = if opener == "{%" { first_word(inner) } else { "" };
        if word == "raw" {
            at = END_RAW.find_at(text, at).map_or(text.len(), |end| end.end());
        }
        tags.push(Tag { span, inner: start..start + inner.len(), word });
    }
    tags
}

/// A regular expression that is written in this crate.
pub fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

pub fn blocks(file: &Text) -> Result<Vec<Block>, Diagnostic> {
    let text = file.as_str();
    let (mut blocks, mut tags) = (Vec::new(), tags(text).into_iter());
    while let Some(open) = tags.next() {
        let Some(kind) = KINDS.into_iter().find(|kind| *kind == open.word) else { continue };
        let mut depth = 1;
        let close = tags.find(|tag| {
            depth += i32::from(tag.word == kind);
            depth -= i32::from(tag.word.strip_prefix("end") == Some(kind));
            depth == 0
        });
        let Some(close) = close else {
            return Err(file.error_at(open.span, format!("this block has no `{{% end{kind} %}}`")));
        };
        let named = text[open.inner.start + kind.len()..open.inner.end].trim_start();
        let start = open.inner.end - named.len();
        let name = start..start + first_word(named).len();

        let mut body = open.span.end..close.span.start;
        if text[open.span].ends_with("-%}") {
            body.start = body.end - text[body.clone()].trim_start().len();
        }
        if text[close.span].starts_with("{%-") {
            body.end = body.start + text[body.clone()].trim_end().len();
        }
        let signature = file.slice(name.end..open.inner.end);
        blocks.push(Block { kind, name: file.slice(name), signature, body: file.slice(body) });
    }
    Ok(blocks)
}
