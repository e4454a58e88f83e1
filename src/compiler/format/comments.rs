//! Comments that describe a model and its columns.

use std::collections::BTreeMap;

use super::projection;
use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::tokens;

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
    let list = projection::list(&tokens);
    if list.is_empty() {
        return comments;
    }
    let (items, end) = (tokens::split_commas(&tokens[list.clone()]), list.end);
    let mut above = between(&query[tokens[list.start - 1].span().end..tokens[list.start].start]).1;
    for (at, item) in items.iter().enumerate() {
        let next = items.get(at + 1).map(|next| &next[0]).or(tokens.get(end));
        let gap = item[item.len() - 1].span().end..next.map_or(query.len(), |next| next.start);
        let (beside, below) = between(&query[gap]);
        comments.extend(projection::name(item).zip(beside.or(above)));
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
