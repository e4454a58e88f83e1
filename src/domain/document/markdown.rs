//! Draws a document as GitHub-flavoured Markdown, in which whatever users wrote stays text.

use super::{Block, Document, Tone};
use crate::domain::words;

impl Document {
    /// As much of it as fits in `bytes`, cut between blocks or rows, with `rest` in place of the rest.
    pub fn markdown_within(&self, bytes: usize, rest: &str) -> String {
        let whole = self.markdown();
        if whole.len() <= bytes {
            return whole;
        }
        let size = |block: &Block| Self(vec![block.clone()]).markdown().len() + 1;
        let (mut kept, mut room) = (Self::default(), bytes.saturating_sub(rest.len() + 2));
        for block in &self.0 {
            if let Some(left) = room.checked_sub(size(block)) {
                kept.0.push(block.clone());
                room = left;
                continue;
            }
            if let Block::Table { header, rows, is_data } = block {
                let first = |count| Block::Table {
                    header: header.clone(),
                    rows: rows[..count].to_vec(),
                    is_data: *is_data,
                };
                let fitting =
                    Vec::from_iter(1..rows.len()).partition_point(|it| size(&first(*it)) <= room);
                kept.0.extend((fitting > 0).then(|| first(fitting)));
            }
            break;
        }
        format!("{}\n{rest}\n", kept.markdown())
    }

    pub fn markdown(&self) -> String {
        let mut text = String::new();
        for (at, block) in self.0.iter().enumerate() {
            let continues_list =
                matches!((self.0[..at].last(), block), (Some(Block::Item(..)), Block::Item(..)));
            if at > 0 && !continues_list {
                text.push('\n');
            }
            text += &match block {
                Block::Title(title) => format!("# {}\n", inline(title)),
                Block::Heading(title) => format!("## {}\n", inline(title)),
                Block::Line(tone, line) => format!("{}\n", toned(*tone, line)),
                Block::Item(tone, line) => format!("- {}\n", toned(*tone, line)),
                Block::Table { header, rows, .. } => {
                    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
                    let body = rows.iter().map(|row| {
                        line(row.iter().map(|(tone, cell)| toned(*tone, cell)).collect())
                    });
                    let head = [
                        line(header.iter().map(|title| inline(title)).collect()),
                        line(vec!["---".into(); header.len()]),
                    ];
                    head.into_iter().chain(body).collect()
                }
                Block::Diff(diff) => {
                    let longest = diff.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                    let fence = "`".repeat(longest.max(2) + 1);
                    format!("{fence}diff\n{}\n{fence}\n", words::visible(diff.trim_end()))
                }
            };
        }
        text
    }
}

fn toned(tone: Tone, text: &str) -> String {
    match inline(text) {
        text if text.is_empty() || !matches!(tone, Tone::Strong | Tone::Odd | Tone::Bad) => text,
        text => format!("**{text}**"),
    }
}

/// On one line. What stands between backticks stays code, which is inert, unless a table could split it.
fn inline(text: &str) -> String {
    let text = words::visible(text.trim()).replace(['\n', '\t'], " ");
    let parts: Vec<_> = text.split('`').collect();
    let is_paired =
        parts.len() % 2 == 1 && parts.iter().skip(1).rev().skip(1).all(|part| !part.is_empty());
    if !is_paired {
        return escaped(&text);
    }
    // Text that ends up side by side is escaped as one, or its halves could make a link.
    let (mut out, mut plain) = (String::new(), String::new());
    for (at, part) in parts.iter().enumerate() {
        if at % 2 == 1 && !part.contains('|') {
            out += &format!("{}`{part}`", escaped(&std::mem::take(&mut plain)));
        } else {
            plain += part;
        }
    }
    out + &escaped(&plain)
}

fn escaped(text: &str) -> String {
    let (mut out, mut previous) = (String::new(), None::<char>);
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let is_in_word =
            previous.is_some_and(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric);
        let starts_block = (at == 0 && "-+=".contains(c))
            || (".)".contains(c)
                && at > 0
                && text[..at].bytes().all(|b| b.is_ascii_digit())
                && !rest.starts_with(|c| c != ' '));
        if "\\`*[]<>&|#~$".contains(c) || (c == '_' && !is_in_word) || starts_block {
            out.push('\\');
        }
        out.push(c);
        // No escape stops a mention or a bare link, but a space without width does.
        if "@#".contains(c)
            || (c == ':' && rest.starts_with("//"))
            || (c == 'w' && rest.starts_with("ww."))
        {
            out.push('\u{200b}');
        }
        previous = Some(c);
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::document::cell;

    #[test]
    fn users_text_stays_text() {
        for (text, drawn) in [
            ("a_b rose in `x_*`", "a_b rose in `x_*`"),
            ("<img src=x> [a](b) _i_", r"\<img src=x\> \[a\](b) \_i\_"),
            ("one\n# two", "one \\#\u{200b} two"),
            ("odd ` tick", r"odd \` tick"),
            ("``<b>``", r"\`\`\<b\>\`\`"),
            ("`a|<b>`", r"a\|\<b\>"),
            ("1. @all http://x", "1\\. @\u{200b}all http:\u{200b}//x"),
            ("1.5", "1.5"),
        ] {
            assert_eq!(inline(text), drawn);
        }
    }

    #[test]
    fn a_long_document_is_cut_between_rows_and_counted_in_bytes() {
        let mut document = Document::default();
        document.table(&["a"], (0..100).map(|_| vec![cell(Tone::Plain, "表")]));
        assert_eq!(
            document.markdown_within(40, "More."),
            "| a |\n| --- |\n| 表 |\n| 表 |\n\nMore.\n"
        );
        assert_eq!(document.markdown_within(1000, "More."), document.markdown());
    }

    #[test]
    fn no_link_is_put_together_across_backticks() {
        assert_eq!(inline("http:`//a.example |` b"), "http:\u{200b}//a.example \\| b");
    }

    #[test]
    fn no_value_ends_a_table_or_a_fence() {
        let mut document = Document(vec![Block::Diff("+```\n+# out".into())]);
        document.table(&["a", "unused"], [vec![cell(Tone::Bad, "x|\ny"), cell(Tone::Plain, "")]]);
        assert_eq!(
            document.markdown(),
            "````diff\n+```\n+# out\n````\n\n| a |\n| --- |\n| **x\\| y** |\n"
        );
    }
}
