//! Keeps Jinja's namespaces out of other values. One that held itself could not be printed or
//! compared without overflowing the stack, and nothing else in Jinja can be changed in place.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::jinja;
use crate::compiler::Diagnostic;
use crate::compiler::text::Text;

/// A namespace must be made by `set name = namespace(…)`, and then used as `name.attribute`.
pub fn check(text: &Text) -> Result<(), Diagnostic> {
    static TOKEN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?s)"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\w+|[().=]"#).ok());
    let source = text.as_str();
    let Some(token) = TOKEN.as_ref().filter(|_| source.contains("namespace")) else {
        return Ok(());
    };
    let tags = jinja::tags(source).filter(|tag| !source[tag.clone()].starts_with("{#"));
    let tags = tags.map(|tag| {
        (Vec::from_iter(token.find_iter(&source[tag.clone()]).map(|it| it.as_str())), tag)
    });
    let tags: Vec<_> = tags.collect();
    let made = |(tokens, tag): &(Vec<&str>, std::ops::Range<usize>)| {
        let code =
            source[tag.clone()].trim_matches(|c: char| "{}%-+".contains(c) || c.is_whitespace());
        let value = code.split_once('=').map_or("", |(_, value)| value.trim_start());
        matches!(tokens[..], ["set", _, "=", "namespace", "(", ..])
            && value.starts_with("namespace")
            && value.ends_with(')')
            && is_one_group(&tokens[4..])
    };
    let mut names: BTreeSet<_> = tags.iter().filter(|it| made(it)).map(|it| it.0[1]).collect();
    names.insert("namespace");
    for entry @ (tokens, tag) in &tags {
        let is_loose = |at: usize| {
            let is_name =
                tokens[..at].last() == Some(&".") || matches!(tokens.get(at + 1), Some(&"."));
            names.contains(tokens[at]) && !is_name
        };
        let is_printed = tokens.len() == 1 && source[tag.clone()].starts_with("{{");
        if !is_printed && (if made(entry) { 4 } else { 0 }..tokens.len()).any(is_loose) {
            let error =
                text.error_at(tag.clone(), "a namespace can be used only by its attributes");
            return Err(error.hint("make it with `set ns = namespace(…)`, and pass on `ns.name`"));
        }
    }
    Ok(())
}

/// Whether the first parenthesis is closed by the last token.
fn is_one_group(tokens: &[&str]) -> bool {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0
    };
    tokens.iter().position(closes) == Some(tokens.len() - 1)
}
