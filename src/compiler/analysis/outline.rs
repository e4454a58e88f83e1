//! Faults that show in a query's tokens. Only what PostgreSQL is sure to refuse counts.

use std::collections::BTreeSet;

use super::problem::{Fault, ProblemKind};
use super::references::References;
use super::tokens::{is_glued, is_label};
use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::tokens::is_any;

pub(super) fn check(tokens: &[Token]) -> Result<(), Fault> {
    check_outline(tokens)?;
    check_relation_names(tokens)
}

fn check_outline(tokens: &[Token]) -> Result<(), Fault> {
    let fault = |token: &Token, message: String| {
        Err(Fault::new(ProblemKind::Syntax, Some(token.span()), message))
    };
    match tokens.iter().find(|token| !token.is_symbol("(")) {
        Some(first) if is_any(first, &["select", "with", "values", "table"]) => {}
        Some(first) => {
            return fault(first, format!("expected a query, found `{:.40}`", first.text));
        }
        None => return Err(Fault::new(ProblemKind::Syntax, None, "the query is empty")),
    }
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match (token.kind, token.text) {
            (TokenKind::Unclosed, _) => {
                return fault(token, "this quote or comment is never closed".into());
            }
            (TokenKind::Symbol, ";") => return fault(token, "a model has one query".into()),
            (TokenKind::Symbol, "(" | "[") => open.push(token),
            (TokenKind::Symbol, ")" | "]") => {
                let opener = if token.text == ")" { "(" } else { "[" };
                if open.pop().is_none_or(|last| last.text != opener) {
                    return fault(token, format!("this `{}` closes nothing", token.text));
                }
            }
            _ if tokens.get(at + 1).is_none_or(cannot_start) && needs_more(tokens, at) => {
                return fault(token, format!("something is missing after `{}`", token.text));
            }
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |last| fault(last, format!("this `{}` is never closed", last.text)))
}

/// A relation behind `U&"…"` would go unseen, and the model would lose a parent.
fn check_relation_names(tokens: &[Token]) -> Result<(), Fault> {
    let escapes = (0..tokens.len()).filter(|at| tokens[*at].is_word("u") && is_glued(tokens, *at));
    let ends: BTreeSet<_> = escapes.map(|at| tokens[at].span().end).collect();
    if ends.is_empty() {
        return Ok(());
    }
    let mut relations = References::find(tokens).relations.into_iter();
    relations.find(|it| ends.contains(&it.span.end)).map_or(Ok(()), |relation| {
        let message = "a relation cannot be named with Unicode escapes";
        let fault = Fault::new(ProblemKind::Syntax, Some(relation.span), message);
        Err(fault.hint("write its characters as they are"))
    })
}

/// Whether an expression or a relation has to follow. Words that could be a column's alias without
/// `AS`, such as `and`, count only at the very end.
fn needs_more(tokens: &[Token], at: usize) -> bool {
    let token = &tokens[at];
    match token.kind {
        TokenKind::Symbol if is_operator_name(tokens, at) => false,
        TokenKind::Symbol => matches!(token.text, "," | "=" | "+" | "-" | "/" | "||" | "::"),
        TokenKind::Word if is_label(tokens, at) => false,
        TokenKind::Word => {
            let ends_item = |it: &Token| it.is_symbol(",") || it.is_word("from");
            let after_group = at > 0 && is_any(&tokens[at - 1], &["group", "order"]);
            is_any(token, &["from", "where", "having", "on", "limit", "offset"])
                || (token.is_word("by") && after_group)
                || (is_any(token, &["and", "or", "join"])
                    && !tokens.get(at + 1).is_some_and(ends_item))
        }
        _ => false,
    }
}

/// As in `OPERATOR(pg_catalog.+)`.
fn is_operator_name(tokens: &[Token], at: usize) -> bool {
    match &tokens[..at] {
        [.., word, open] if open.is_symbol("(") => word.is_word("operator"),
        before => before.last().is_some_and(|last| last.is_symbol(".")),
    }
}

fn cannot_start(token: &Token) -> bool {
    let clauses =
        ["from", "where", "group", "having", "order", "limit", "union", "on", "and", "or"];
    token.is_symbol(")") || token.is_symbol(",") || is_any(token, &clauses)
}
