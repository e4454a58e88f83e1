//! A query's outer select list, from its tokens.

use std::ops::Range;

use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::tokens::{self, is_any};

#[rustfmt::skip]
const AFTER_SELECT: &[&str] = &[
    "except", "from", "group", "having", "intersect", "limit", "order", "union", "where", "window",
];

/// The tokens of the first select list outside brackets. Empty where there is none.
pub fn list(tokens: &[Token]) -> Range<usize> {
    let mut outer = tokens::outer(tokens).skip_while(|(_, token)| !token.is_word("select"));
    let Some((select, _)) = outer.next() else { return 0..0 };
    let mut items = &tokens[select + 1..];
    if let Some(keys) = tokens::after(items, "distinct on") {
        items = &keys[tokens::closing(keys, 0).map_or(0, |close| close + 1)..];
    }
    let start = tokens.len() - tokens::skip(tokens::skip(items, "distinct"), "all").len();
    let ends = |(at, token): &(usize, &Token)| {
        let previous = &tokens[at - 1];
        let is_inner = is_any(previous, &["as", "distinct", "within"]) || previous.is_symbol(".");
        *at >= start && is_any(token, AFTER_SELECT) && !is_inner
    };
    start..outer.find(ends).map_or(tokens.len(), |(at, _)| at)
}

/// An item's alias, or the column that it selects or casts.
pub fn name(item: &[Token]) -> Option<String> {
    let is_type = |(_, token): (usize, &Token)| {
        token.kind != TokenKind::Symbol || "()[]::".contains(token.text)
    };
    match item {
        [.., before, last] if last.is_word("end") && !before.is_word("as") => None,
        [.., before, alias]
            if before.is_word("as") || before.is_symbol(")") || before.is_word("end") =>
        {
            alias.identifier().map(String::from)
        }
        [cast, open, inner @ ..] if cast.is_word("cast") && open.is_symbol("(") => {
            tokens::dotted(inner).filter(|(_, rest)| tokens::after(rest, "as").is_some())?.0.pop()
        }
        _ => match tokens::dotted(item)? {
            (mut parts, []) => parts.pop(),
            (_, [alias]) => alias.identifier().map(String::from),
            (mut parts, [cast, rest @ ..]) if cast.is_symbol("::") => {
                parts.pop().filter(|_| tokens::outer(rest).all(is_type))
            }
            _ => None,
        },
    }
}
