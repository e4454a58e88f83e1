//! Spells each name so that the rest of the compiler takes it for what Trino does.

use crate::compiler::Diagnostic;
use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::name::{MAX_IDENTIFIER_BYTES, quote_identifier};
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, closes, is_any};

/// Keywords that Trino also takes for names.
const UNRESERVED: &[&str] =
    &["fetch", "limit", "offset", "only", "returning", "session_user", "user", "window"];
#[rustfmt::skip]
const BEFORE_A_NAME: &[&str] = &[
    "and", "as", "between", "by", "case", "distinct", "else", "from", "having", "join", "like",
    "not", "on", "or", "select", "then", "when", "where",
];

/// Puts quoted names in lower case, as Trino is blind to it, and quotes keywords that are names.
pub fn respell(sql: &Text) -> Result<Text, Diagnostic> {
    let tokens = sql.tokens();
    // The fields of a row keep their case, which shows in its JSON.
    let mut is_type = vec![false; tokens.len()];
    tokens::cast_types(&tokens).into_iter().for_each(|data_type| is_type[data_type].fill(true));
    let mut edits = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(at, _)| !is_type[*at]) {
        let Some(name) = token.spelling() else { continue };
        if name.len() > MAX_IDENTIFIER_BYTES {
            let message = format!("a name has at most {MAX_IDENTIFIER_BYTES} bytes");
            return Err(sql.error_at(token.span(), message));
        }
        if token.kind == TokenKind::Quoted || is_any(token, UNRESERVED) && is_name(&tokens, at) {
            edits.push((token.span(), quote_identifier(&name.to_lowercase())));
        }
    }
    edits.retain(|(span, name)| sql.as_str()[span.clone()] != *name);
    Ok(sql.edited(edits))
}

fn is_name(tokens: &[Token], at: usize) -> bool {
    let Some(previous) = tokens[..at].last() else { return false };
    // SQLMesh lets a comma stand before the next clause.
    let starts_clause = match &tokens[at..] {
        [word, next, ..] if is_any(word, &["limit", "offset"]) => {
            next.kind == TokenKind::Number || next.is_word("all")
        }
        [word, _, as_, open, ..] => word.is_word("window") && as_.is_word("as") && open.text == "(",
        _ => false,
    };
    let is_operator = previous.kind == TokenKind::Symbol && !closes(previous);
    (is_operator && previous.text != "." || is_any(previous, BEFORE_A_NAME)) && !starts_clause
}
