//! Rewrites the Jinja that leans on Python, so that MiniJinja gives the same result: lists and
//! dicts can be changed in place, `do` takes any expression, a statement may end in `:`,
//! and `%` fills in a string.

use super::blocks::{self, Tag};
use crate::compiler::lexer::Span;
use crate::compiler::text::Text;

/// After these a `[` starts a list, where after any other word it is a subscript.
const OPERATORS: [&str; 9] = ["and", "do", "elif", "else", "if", "in", "is", "not", "or"];

/// `source` with its tags rewritten. What is added is blamed on the text beside it.
pub fn rewrite(source: &Text) -> Text {
    let text = source.as_str();
    let (mut rewritten, mut copied) = (source.slice(0..0), 0);
    for tag in blocks::tags(text) {
        let mut edits = edits(text, &tag);
        edits.sort_by_key(|(span, _)| span.start);
        for (span, with) in edits {
            rewritten.copy(source, copied..span.start);
            rewritten.append(&source.generate(span.clone(), with));
            copied = span.end;
        }
    }
    rewritten.copy(source, copied..text.len());
    rewritten
}

fn edits(text: &str, tag: &Tag) -> Vec<(Span, &'static str)> {
    let tokens = tokens(text, tag.inner.clone());
    let of = |at: usize| tokens.get(at).map_or("", |span| &text[span.clone()]);
    let before = |at: usize| tokens[at].start..tokens[at].start;
    let after = |at: usize| tokens[at].end..tokens[at].end;
    let (mut edits, mut open, mut is_assigned) = (Vec::new(), Vec::new(), false);
    for at in 0..tokens.len() {
        let previous = at.checked_sub(1).map_or("", of);
        match of(at) {
            "do" if at == 0 && tag.word == "do" => edits.push((tokens[at].clone(), "set _done =")),
            "=" if tag.word == "set" && open.is_empty() && !is_assigned => {
                is_assigned = true;
                let is_attribute = (0..at).any(|at| of(at) == ".");
                edits.push((after(at), if is_attribute { " _stored((" } else { " _assigned((" }));
            }
            ":" if !tag.word.is_empty() && at + 1 == tokens.len() => {
                edits.push((tokens[at].clone(), ""))
            }
            "(" | "[" | "{" => {
                let wrapper = match of(at) {
                    "{" => Some(" _dict("),
                    "[" if !ends_value(previous) => Some(" _list("),
                    _ => None,
                };
                edits.extend(wrapper.map(|wrapper| (before(at), wrapper)));
                open.push(wrapper.is_some());
            }
            ")" | "]" | "}" => edits.extend(open.pop().filter(|it| *it).map(|_| (after(at), ")"))),
            "%" if previous.starts_with(['\'', '"']) && at + 1 < tokens.len() => {
                edits.push((tokens[at].clone(), "| _interpolate("));
                edits.push((after(operand_end(&of, at + 1).min(tokens.len() - 1)), ")"));
            }
            _ => {}
        }
    }
    edits.extend(is_assigned.then_some((tag.inner.end..tag.inner.end, "))")));
    edits
}

fn ends_value(token: &str) -> bool {
    let is_end = |c: char| c.is_alphanumeric() || "_)]}'\"".contains(c);
    token.ends_with(is_end) && !OPERATORS.contains(&token)
}

/// The last token of the operand that starts at `at`, with its attributes, calls and filters.
fn operand_end<'t>(of: &impl Fn(usize) -> &'t str, mut at: usize) -> usize {
    let mut depth = 0;
    loop {
        depth += nesting(of(at));
        let goes_on = matches!(of(at), "." | "|") || matches!(of(at + 1), "." | "|" | "(" | "[");
        if of(at + 1).is_empty() || depth <= 0 && !goes_on {
            return at;
        }
        at += 1;
    }
}

fn nesting(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}

/// A macro's parameters, from `(a, b=1)`: each one's name, and its default if it has one.
pub fn parameters(signature: &Text) -> Vec<(String, Option<Text>)> {
    let text = signature.as_str();
    let (mut depth, mut items) = (0, vec![Vec::new()]);
    for token in tokens(text, signature.span()) {
        let outside = depth;
        depth += nesting(&text[token.clone()]);
        match (outside.min(depth), &text[token.clone()]) {
            (..=0, _) => {}
            (1, ",") => items.push(Vec::new()),
            _ => items.last_mut().into_iter().for_each(|item| item.push(token.clone())),
        }
    }
    let parameter = |item: Vec<Span>| {
        let default = item.get(2).zip(item.last());
        let default = default.map(|(first, last)| signature.slice(first.start..last.end));
        Some((text[item.first()?.clone()].to_owned(), default))
    };
    items.into_iter().filter_map(parameter).collect()
}

/// Words, strings and single signs.
fn tokens(text: &str, within: Span) -> Vec<Span> {
    let (mut tokens, mut rest) = (Vec::new(), text[within.clone()].trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => {
                let mut is_escaped = false;
                let closes = |c: char| {
                    let closes = c == first && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    closes
                };
                rest[1..].find(closes).map_or(rest.len(), |end| end + 2)
            }
            _ => blocks::first_word(rest).len().max(first.len_utf8()),
        };
        let start = within.end - rest.len();
        tokens.push(start..start + length);
        rest = rest[length..].trim_start();
    }
    tokens
}
