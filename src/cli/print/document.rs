//! Draws a document in a terminal.

use anstyle::Style;

use super::text::*;
use crate::domain::document::{Block, Document, Tone};

pub fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Strong => STRONG,
        Tone::Faint => FAINT,
        Tone::Good => GOOD,
        Tone::Notable => NOTABLE,
        Tone::Odd => ODD,
        Tone::Bad => BAD,
        Tone::Added => ADDED,
        Tone::Removed => REMOVED,
    }
}

impl From<&Document> for Text {
    fn from(document: &Document) -> Self {
        let (mut text, mut indent) = (Self::default(), 0);
        for (at, block) in document.0.iter().enumerate() {
            let previous = document.0[..at].last();
            let is_set_off = |block: &Block| matches!(block, Block::Table { .. } | Block::Diff(_));
            let starts_section = matches!(block, Block::Heading(_))
                || matches!(previous, None | Some(Block::Heading(_)));
            if !starts_section && (is_set_off(block) || previous.is_some_and(is_set_off)) {
                text.gap();
            }
            match block {
                Block::Title(title) => text.line(0, STRONG, title),
                Block::Heading(title) => {
                    text.heading(title);
                    indent = 2;
                }
                Block::Line(tone, line) => text.line(indent, style(*tone), line),
                Block::Item(tone, line) => text.line(
                    indent.max(2),
                    style(*tone),
                    format!("- {}", line.replace('\n', "\n  ")),
                ),
                Block::Table { header, rows, .. } => {
                    let rows = rows.iter().map(|row| {
                        row.iter().map(|(tone, value)| cell(style(*tone), value)).collect()
                    });
                    text.table(
                        2,
                        [header.iter().map(|title| cell(FAINT, title)).collect()]
                            .into_iter()
                            .chain(rows),
                    );
                }
                Block::Diff(diff) => unified(&mut text, diff),
            }
        }
        text
    }
}

fn unified(text: &mut Text, diff: &str) {
    // The heading has named the file.
    for line in diff.lines().skip(if diff.starts_with("--- ") { 2 } else { 0 }) {
        let style = match line.as_bytes().first() {
            Some(b'+') => ADDED,
            Some(b'-') => REMOVED,
            Some(b' ') => PLAIN,
            _ => FAINT,
        };
        text.line(2, style, line);
    }
}
