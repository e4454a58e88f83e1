//! Mends the small things that SQLMesh lets pass and a warehouse does not, once the macros have run.

use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, closes, is_any, opens};
use crate::compiler::{Destination, Diagnostic, guard};

/// Reserved words, which neither a list item nor an alias can start with.
#[rustfmt::skip]
const AFTER_A_LIST: &[&str] = &[
    "except", "from", "having", "intersect", "limit", "order", "union", "where", "window",
];
#[rustfmt::skip]
const AFTER_A_TABLE: &[&str] = &[
    "cross", "full", "group", "inner", "join", "left", "natural", "offset", "on", "right", "using",
];
/// After these a `[` starts an array, where after any other word it is a subscript.
const BEFORE_A_VALUE: &[&str] = &["and", "else", "or", "select", "then", "when", "where"];

/// What a pair of brackets holds.
#[derive(Clone, Copy, Default)]
struct Level {
    is_array: bool,
    /// A query in `FROM`, which needs an alias.
    is_table: bool,
    /// A `FROM` in it is a clause, and not part of something like `EXTRACT`.
    has_select: bool,
}

/// An expanded statement as the warehouse takes it, and fit to be pasted into a larger one.
pub fn checked(statement: Text, destination: &Destination) -> Result<Text, Diagnostic> {
    let statement = destination.target.respell_statement(&statement)?.unwrap_or(statement);
    destination.check_relations(&statement)?;
    let tokens = statement.tokens();
    match tidy(&statement, &tokens) {
        Some(tidied) => guard::check(&tidied).map(|()| tidied),
        None => guard::check_tokens(&statement, &tokens).map(|()| statement),
    }
}

/// Drops trailing commas and a `WITH` without CTEs, writes `ARRAY` before a bare `[…]`, and names a
/// subquery that has no alias. `None` if nothing needs it.
fn tidy(text: &Text, tokens: &[Token]) -> Option<Text> {
    let mut tidied = text.replaced("");
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (mut copied, mut unnamed) = (0, 0);
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        let mut replacement = mend(token, before, after, level);
        level.has_select |= token.is_word("select");
        if opens(token) {
            let inner = enter(token, before, after, level);
            outer.push(std::mem::replace(&mut level, inner));
        } else if closes(token) {
            let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
            let is_no_alias = |next: &Token| {
                next.kind == TokenKind::Symbol
                    || is_any(next, AFTER_A_LIST)
                    || is_any(next, AFTER_A_TABLE)
            };
            if inner.is_table && after.first().is_none_or(is_no_alias) {
                replacement = Some(format!(") AS _q_{unnamed} "));
                unnamed += 1;
            }
        }
        if let Some(replacement) = replacement {
            tidied.copy(text, copied..token.start);
            tidied.append(&text.generate(token.span(), replacement));
            copied = token.span().end;
        }
    }
    (copied > 0).then(|| {
        tidied.copy(text, copied..text.as_str().len());
        tidied
    })
}

fn enter(bracket: &Token, before: &[Token], after: &[Token], around: Level) -> Level {
    let follows_from = match before {
        [.., previous, from] if from.is_word("from") => !previous.is_word("distinct"),
        _ => before.last().is_some_and(|previous| previous.is_word("join")),
    };
    let starts_query =
        after.first().is_some_and(|next| is_any(next, &["select", "with", "values"]));
    Level {
        is_array: bracket.text == "[",
        is_table: around.has_select && follows_from && starts_query,
        has_select: false,
    }
}

fn mend(token: &Token, before: &[Token], after: &[Token], level: Level) -> Option<String> {
    let (previous, next) = (before.last(), after.first());
    let precedes_select = next.is_some_and(|next| next.is_word("select"));
    let replacement = match token.text {
        "," => {
            let is_last = next.is_none_or(|next| closes(next) || is_any(next, AFTER_A_LIST))
                || tokens::after(after, "group by").is_some();
            (is_last || precedes_select && previous.is_some_and(closes)).then_some(" ")
        }
        "[" => {
            let starts_value = previous.is_none_or(|previous| {
                previous.kind == TokenKind::Symbol && !closes(previous)
                    || is_any(previous, BEFORE_A_VALUE)
            });
            (starts_value && !level.is_array).then_some(" ARRAY[")
        }
        _ if token.is_word("with") => precedes_select.then_some(" "),
        _ => None,
    };
    replacement.map(String::from)
}
