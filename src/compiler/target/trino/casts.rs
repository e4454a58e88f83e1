//! Casts as SQLMesh takes them in any dialect: `x::type`, and under the name of their column.

use std::collections::HashMap;

use super::types;
use crate::compiler::Diagnostic;
use crate::compiler::lexer::{Token, TokenKind};
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, closes, is_any, opens};

/// Before a parenthesis, these are not a function's name.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "all", "and", "as", "between", "both", "by", "case", "distinct", "else", "escape", "for", "from",
    "having", "in", "leading", "like", "not", "on", "or", "select", "then", "trailing", "values",
    "when", "where", "zone",
];
/// With a string after them, these are one value.
const LITERALS: &[&str] = &["date", "decimal", "json", "real", "time", "timestamp", "uuid", "x"];
#[rustfmt::skip]
const CONSTANTS: &[&str] = &[
    "current_catalog", "current_date", "current_path", "current_schema", "current_time",
    "current_timestamp", "current_user", "false", "localtime", "localtimestamp", "null", "true",
];
#[rustfmt::skip]
const AFTER_A_LIST: &[&str] = &[
    "except", "fetch", "from", "group", "having", "intersect", "limit", "offset", "order", "union",
    "where", "window",
];

/// Writes each `x::type` as a `CAST`, and gives types Trino's names.
pub fn respell(sql: &Text) -> Result<Text, Diagnostic> {
    let tokens = sql.tokens();
    let span = |first: usize, end: usize| tokens[first].start..tokens[end - 1].span().end;
    let mut edits = Vec::new();
    let mut starts = openers(&tokens);
    for (at, colons) in tokens.iter().enumerate().filter(|(_, token)| token.is_symbol("::")) {
        let lacks = |what| sql.error_at(colons.span(), format!("expected {what} this `::`"));
        let first = operand(&tokens[..at], &starts).ok_or_else(|| lacks("a value before"))?;
        let (name, rest) = types::read(&tokens[at + 1..]).ok_or_else(|| lacks("a type after"))?;
        let end = tokens.len() - rest.len();
        edits.push((tokens[first].start..tokens[first].start, "CAST(".to_owned()));
        edits.push((span(at, end), format!(" AS {name})")));
        starts.insert(end - 1, Start::Cast(first));
    }
    for written in tokens::cast_types(&tokens) {
        let data_type = &tokens[written.clone()];
        if let Some((name, [])) = types::read(data_type).filter(|_| types::is_foreign(data_type)) {
            edits.push((span(written.start, written.end), name));
        }
    }
    Ok(sql.edited(edits))
}

/// Where the thing that ends at some token began.
#[derive(Clone, Copy)]
enum Start {
    Bracket(usize),
    Case(usize),
    Cast(usize),
}

fn openers(tokens: &[Token]) -> HashMap<usize, Start> {
    let (mut starts, mut open) = (HashMap::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let is_field = tokens[..at].last().is_some_and(|before| before.is_symbol("."));
        let ends_case = token.is_word("end") && matches!(open.last(), Some(Start::Case(_)));
        if opens(token) {
            open.push(Start::Bracket(at));
        } else if token.is_word("case") && !is_field {
            open.push(Start::Case(at));
        } else if closes(token) || ends_case && !is_field {
            starts.extend(open.pop().map(|start| (at, start)));
        }
    }
    starts
}

/// The first token of the value that `tokens` end with.
fn operand(tokens: &[Token], starts: &HashMap<usize, Start>) -> Option<usize> {
    let before = |at: usize, words: &[&str]| at > 0 && is_any(&tokens[at - 1], words);
    let mut at = tokens.len().checked_sub(1)?;
    loop {
        let token = &tokens[at];
        let follows_call = |distance| at >= distance && closes(&tokens[at - distance]);
        let back = match starts.get(&at) {
            Some(Start::Case(first) | Start::Cast(first)) => return Some(*first),
            Some(Start::Bracket(open)) => {
                let is_name = |name: &Token| name.identifier().is_some() && !is_any(name, KEYWORDS);
                let is_call = tokens[..*open].last().is_some_and(is_name);
                if !is_call && tokens[*open].is_symbol("(") {
                    return Some(*open);
                }
                at - open + 1
            }
            None if token.kind == TokenKind::Symbol => return None,
            None if token.kind == TokenKind::String => {
                return Some(at - usize::from(before(at, LITERALS)));
            }
            None if let [.., interval, amount] = &tokens[..at]
                && interval.is_word("interval")
                && amount.kind == TokenKind::String =>
            {
                return Some(at - 2);
            }
            None if at > 0 && tokens[at - 1].is_symbol(".") => 2,
            // What follows a call's arguments is part of the call.
            None if is_any(token, &["filter", "over"]) && follows_call(1) => 1,
            None if before(at, &["over"]) || token.is_word("over") && before(at, &["nulls"]) => 1,
            None if before(at, &["ignore", "respect", "within"]) && follows_call(2) => 2,
            None => return Some(at),
        };
        at = at.checked_sub(back)?;
    }
}

/// Names each item of a select list that only casts a column after that column.
pub fn name_columns(sql: &Text) -> Text {
    let tokens = sql.tokens();
    let mut edits = Vec::new();
    // For each open bracket, where the item of its select list began, if it is in one.
    let mut items = vec![None];
    for at in 0..=tokens.len() {
        let token = tokens.get(at);
        let is = |test: &dyn Fn(&Token) -> bool| token.is_some_and(test);
        let is_comma = is(&|token| token.is_symbol(","));
        let is_keyword = |words| {
            let is_label = |before: &Token| {
                before.is_symbol(".") || is_any(before, &["as", "distinct", "within"])
            };
            is(&|token| is_any(token, words)) && !tokens[..at].last().is_some_and(is_label)
        };
        let ends_item = token.is_none() || is_comma || is(&closes) || is_keyword(AFTER_A_LIST);
        let Some(item) = items.last_mut() else { break };
        if let Some(first) = item.take_if(|_| ends_item) {
            if let Some(column) = cast_column(&tokens[first..at]) {
                let end = tokens[at - 1].span().end;
                edits.push((end..end, format!(" AS {}", column.text)));
            }
            *item = is_comma.then_some(at + 1);
        }
        if is(&|token| token.is_word("select")) {
            *item = Some(at + 1);
        } else if is(&opens) {
            items.push(None);
        } else if is(&closes) {
            items.pop();
        }
    }
    sql.edited(edits)
}

/// The column of `CAST(t.column AS type)`.
fn cast_column<'t>(item: &'t [Token<'t>]) -> Option<&'t Token<'t>> {
    let item = tokens::skip(tokens::skip(item, "distinct"), "all");
    let mut value = tokens::after(item, "cast")?.get(1..)?;
    while let Some([_, inner @ ..]) = tokens::after(value, "cast") {
        value = inner;
    }
    let (_, rest) = tokens::dotted(value)?;
    let column = &value[value.len() - rest.len() - 1];
    let is_of_type = |token: &Token| match token.kind {
        TokenKind::Symbol => matches!(token.text, "(" | ")" | ","),
        _ => !token.is_word("select"),
    };
    let only_casts = rest.first()?.is_word("as") && rest.iter().all(is_of_type);
    let has_no_alias = || tokens::inside(&item[1..]).is_some();
    (only_casts && has_no_alias() && !is_any(column, CONSTANTS)).then_some(column)
}
