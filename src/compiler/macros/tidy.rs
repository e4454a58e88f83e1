//! Mends what SQLMesh lets pass and PostgreSQL does not, once the macros have run.

use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::text::Text;
use crate::compiler::tokens::{closes, is_any};

/// Reserved words, which no list item can start with.
#[rustfmt::skip]
const AFTER_A_LIST: &[&str] = &[
    "except", "from", "having", "intersect", "limit", "order", "union", "where", "window",
];
/// After these a `[` starts an array, where after any other word it is a subscript.
const BEFORE_A_VALUE: &[&str] = &["and", "else", "or", "select", "then", "when", "where"];

/// Drops trailing commas and a `WITH` without CTEs, and writes `ARRAY` before a bare `[…]`.
pub fn tidy(text: &Text) -> Text {
    let tokens = text.tokens();
    let mut tidied = text.replaced("");
    let mut copied = 0;
    // For each open bracket, whether it is an array, whose elements may be bare `[…]` too.
    let mut in_array = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let (previous, next) = (tokens[..at].last(), tokens.get(at + 1));
        let is_select = |token: Option<&Token>| token.is_some_and(|token| token.is_word("select"));
        let mut replace = |with: &str| {
            tidied.copy(text, copied..token.start);
            tidied.append(&text.generate(token.span(), with));
            copied = token.span().end;
        };
        match token.text {
            "," => {
                let is_last = next.is_none_or(|next| {
                    let groups = next.is_word("group")
                        && tokens.get(at + 2).is_some_and(|by| by.is_word("by"));
                    closes(next) || groups || is_any(next, AFTER_A_LIST)
                });
                if is_last || is_select(next) && previous.is_some_and(closes) {
                    replace(" ");
                }
            }
            "[" => {
                let starts_value = previous.is_none_or(|previous| {
                    previous.kind == TokenKind::Symbol && !closes(previous)
                        || is_any(previous, BEFORE_A_VALUE)
                });
                if starts_value && in_array.last() != Some(&true) {
                    replace(" ARRAY[");
                }
                in_array.push(true);
            }
            "(" => in_array.push(false),
            ")" | "]" => drop(in_array.pop()),
            _ if token.is_word("with") && is_select(next) => replace(" "),
            _ => {}
        }
    }
    tidied.copy(text, copied..text.as_str().len());
    tidied
}
