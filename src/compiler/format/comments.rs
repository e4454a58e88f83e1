//! Comments that describe a model and its columns.

use std::collections::BTreeMap;

use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::tokens::{self, is_any};

#[rustfmt::skip]
const AFTER_SELECT: &[&str] = &[
    "except", "from", "group", "having", "intersect", "limit", "order", "union", "where", "window",
];

/// The comments that a file starts with.
pub fn description(file: &str) -> Option<String> {
    let comments =
        lexer::lex(file).take_while(Token::is_trivia).filter_map(|token| content(&token));
    Some(comments.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// The comment after or above each column of the outer select list. Of several, the last.
pub fn column_comments(query: &str) -> BTreeMap<String, String> {
    let mut comments = BTreeMap::new();
    if !query.contains("--") && !query.contains("/*") {
        return comments;
    }
    let tokens = lexer::significant(query);
    let mut outer = tokens::outer(&tokens).skip_while(|(_, token)| !token.is_word("select"));
    let Some((select, _)) = outer.next() else { return comments };
    let ends = |(at, token): &(usize, &Token)| {
        is_any(token, AFTER_SELECT)
            && !is_any(&tokens[at - 1], &["as", "distinct", "within"])
            && !tokens[at - 1].is_symbol(".")
    };
    let end = outer.find(ends).map_or(tokens.len(), |(at, _)| at);
    let items = tokens::split_commas(&tokens[select + 1..end]);
    let mut above = between(
        &query[tokens[select].span().end..items.first().map_or(query.len(), |item| item[0].start)],
    )
    .1;
    for (at, item) in items.iter().enumerate() {
        let next = items.get(at + 1).map(|next| &next[0]).or(tokens.get(end));
        let gap = item[item.len() - 1].span().end..next.map_or(query.len(), |next| next.start);
        let (beside, below) = between(&query[gap]);
        comments.extend(output_name(item).zip(beside.or(above)));
        above = below;
    }
    comments
}

/// The last comment on the first line of a gap, and the last on its other lines.
fn between(gap: &str) -> (Option<String>, Option<String>) {
    let first_line = gap.find('\n').unwrap_or(gap.len());
    let (beside, below): (Vec<_>, Vec<_>) =
        lexer::lex(gap).partition(|token| token.start < first_line);
    let last = |tokens: Vec<Token>| tokens.iter().rev().find_map(content);
    (last(beside), last(below))
}

fn content(token: &Token) -> Option<String> {
    let text = (token.kind == TokenKind::Comment).then(|| &token.text[2..])?;
    let text = if token.text.starts_with("/*") { text.strip_suffix("*/")? } else { text };
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// An item's alias, or the column that it selects or casts.
fn output_name(item: &[Token]) -> Option<String> {
    let item = tokens::skip(item, "distinct");
    match item {
        [.., before, alias] if before.is_word("as") || before.is_symbol(")") => {
            alias.identifier().map(String::from)
        }
        [cast, open, inner @ ..] if cast.is_word("cast") && open.is_symbol("(") => {
            tokens::dotted(inner).filter(|(_, rest)| tokens::after(rest, "as").is_some())?.0.pop()
        }
        _ => match tokens::dotted(item)? {
            (mut parts, []) => parts.pop(),
            (_, [alias]) => alias.identifier().map(String::from),
            (mut parts, [cast, rest @ ..]) if cast.is_symbol("::") => {
                let is_type = |(_, token): (usize, &Token)| {
                    token.kind != TokenKind::Symbol || "()[]::".contains(token.text)
                };
                parts.pop().filter(|_| tokens::outer(rest).all(is_type))
            }
            _ => None,
        },
    }
}
