//! Draws a document as HTML, and a diff of SQL with its colours.

use maud::{Markup, html};

use super::parts::{class, prose, verbatim, wide};
use crate::compiler::lexer::{TokenKind, lex};
use crate::domain::document::{Block, Document};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "all", "and", "as", "asc", "between", "by", "case", "cast", "cross", "desc", "distinct", "else", "end",
    "except", "exists", "false", "filter", "from", "full", "group", "having", "in", "inner", "intersect", "is",
    "join", "lateral", "left", "like", "limit", "model", "not", "null", "on", "or", "order", "outer", "over",
    "partition", "right", "select", "then", "true", "union", "using", "values", "when", "where", "with",
];

/// Its title is left to the page. `level` is that of its headings, 2 or 3.
pub fn draw(document: &Document, level: u8) -> Markup {
    let runs = document.0.chunk_by(|a, b| matches!((a, b), (Block::Item(..), Block::Item(..))));
    html! { @for run in runs { @match &run[0] {
        Block::Title(_) => {}
        Block::Heading(title) => { @if level == 2 { h2 { (prose(title)) } } @else { h3 { (prose(title)) } } }
        Block::Line(tone, text) => p class=(class(*tone)) { (prose(text)) },
        Block::Item(..) => ul { @for item in run { @if let Block::Item(tone, text) = item {
            li class=(class(*tone)) { (prose(text)) }
        } } },
        Block::Table { header, rows, is_data } => (wide("Table", html! { table.listing {
            thead { tr { @for title in header {
                @if title.is_empty() { td {} } @else { th scope="col" { (verbatim(title)) } }
            } } }
            tbody { @for row in rows { tr { @for (tone, text) in row {
                td class=(class(*tone)) { @if *is_data { (verbatim(text)) } @else { (prose(text)) } }
            } } } }
        } })),
        Block::Diff(text) => (diff(text)),
    } } }
}

/// A unified diff. Each line keeps its sign.
pub fn diff(text: &str) -> Markup {
    let text = verbatim(text.replace("\r\n", "\n"));
    let path = text.lines().nth(1).and_then(|line| line.strip_prefix("+++ b/"));
    let is_sql = path.is_none_or(|path| path.ends_with(".sql"));
    let code = |line: &str| {
        if is_sql {
            sql(line)
        } else {
            html! { (line) }
        }
    };
    let lines = text.lines().skip(if path.is_some() { 2 } else { 0 }).enumerate();
    html! { .diff {
        @if let Some(path) = path { p.path { (path) } }
        (wide("The edit", html! { pre { @for (at, line) in lines {
            @match line.split_at_checked(1).unwrap_or((" ", line)) {
                ("@", _) => { @if at > 0 { span.gap { "⋯" } } }
                ("+", rest) => ins { "+ " (code(rest)) },
                ("-", rest) => del { "− " (code(rest)) },
                ("\\", rest) => span.gap { (rest) },
                (_, rest) => span { "  " (code(rest)) },
            }
        } } }))
    } }
}

fn sql(line: &str) -> Markup {
    html! { @for token in lex(line) { @match token.kind {
        TokenKind::Word if KEYWORDS.iter().any(|word| token.is_word(word)) => b { (token.text) },
        TokenKind::String | TokenKind::Number | TokenKind::Macro => i.literal { (token.text) },
        TokenKind::Comment => i.comment { (token.text) },
        _ => (token.text),
    } } }
}
