//! What can be told about SQL from its tokens alone.

use std::borrow::Cow;

use crate::compiler::Digest;
use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::tokens::is_any;

/// A digest of SQL by its tokens, blind to comments, spacing and letter case.
pub fn token_digest(sql: &str) -> Digest {
    digest(&lexer::significant(sql))
}

pub(super) fn digest(tokens: &[Token]) -> Digest {
    let mut text = String::with_capacity(tokens.len() * 6);
    for (at, token) in tokens.iter().enumerate() {
        let start = text.len();
        text.push_str(if token.is_symbol("!=") { "<>" } else { token.text });
        if token.kind == TokenKind::Word {
            text[start..].make_ascii_lowercase();
        }
        // No bundle holds a NUL, so no token can pass for two.
        if !is_glued(tokens, at) {
            text.push('\0');
        }
    }
    Digest::of(text)
}

/// Whether PostgreSQL reads this token and the next as one: `X'1F'`, `U&'a'`, `1_000`.
pub(super) fn is_glued(tokens: &[Token], at: usize) -> bool {
    let touch = |a: &Token, b: &Token| a.span().end == b.start;
    match &tokens[at..] {
        [a, b, ..] if !touch(a, b) => false,
        [a, b, ..] if a.kind == TokenKind::Number => b.kind == TokenKind::Word,
        [a, b, ..] if b.text.starts_with('\'') => is_any(a, &["b", "x", "n"]),
        [a, b, c, ..] => {
            a.is_word("u") && b.is_symbol("&") && touch(b, c) && c.text.starts_with(['\'', '"'])
        }
        _ => false,
    }
}

/// After a dot or `AS`, even a reserved word is only a name.
pub(super) fn is_label(tokens: &[Token], at: usize) -> bool {
    match &tokens[..at] {
        // That goes for `as` itself.
        [.., first, _] if first.is_symbol(".") || first.is_word("as") => {
            tokens[at - 1].is_symbol(".")
        }
        before => before.last().is_some_and(|last| last.is_symbol(".") || last.is_word("as")),
    }
}

/// The parts of the dotted name that starts at `at`. It takes up `2 * parts - 1` tokens.
pub(super) fn dotted<'a>(tokens: &[Token<'a>], at: usize) -> Vec<Cow<'a, str>> {
    let mut parts = Vec::new();
    for pair in tokens.get(at..).unwrap_or_default().chunks(2) {
        let Some(part) = pair[0].identifier() else { break };
        parts.push(part);
        if !pair.get(1).is_some_and(|next| next.is_symbol(".")) {
            break;
        }
    }
    parts
}
