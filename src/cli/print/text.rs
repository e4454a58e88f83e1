//! Styled text, in which whatever users wrote stays text.

use std::fmt::Display;
use std::io::Write as _;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr as _;

use crate::domain::words::visible;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
pub const ODD: Style = AnsiColor::Magenta.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const COMMAND: Style = AnsiColor::Cyan.on_default();

pub type Cell = (Style, String);

pub fn cell(style: Style, value: impl Display) -> Cell {
    (style, value.to_string())
}

#[derive(Default)]
pub struct Text(String);

impl Text {
    pub fn of(line: impl Display) -> Self {
        let mut text = Self::default();
        text.line(0, PLAIN, line);
        text
    }

    /// A table under a header, or a sentence if it has no rows.
    pub fn list(header: &[&str], rows: Vec<Vec<Cell>>, if_empty: &str) -> Text {
        if rows.is_empty() {
            return Text::of(if_empty);
        }
        let mut text = Text::default();
        text.table(
            0,
            [header.iter().map(|title| cell(FAINT, title)).collect()].into_iter().chain(rows),
        );
        text
    }

    pub fn print(&self) {
        write!(anstream::stdout(), "{}", self.0).ok();
    }

    /// Every line of `value` is indented, so none can pass for a heading of ours.
    pub fn line(&mut self, indent: usize, style: Style, value: impl Display) {
        for line in visible(&value.to_string()).lines() {
            self.0 += &format!("{:indent$}{style}{line}{style:#}\n", "");
        }
    }

    pub fn gap(&mut self) {
        self.0.push('\n');
    }

    pub fn heading(&mut self, title: impl Display) {
        self.gap();
        self.line(0, STRONG.underline(), title);
    }

    /// Columns two spaces apart.
    pub fn table(&mut self, indent: usize, rows: impl IntoIterator<Item = Vec<Cell>>) {
        let flat = |(style, text): Cell| (style, visible(&text).replace(['\n', '\t'], " "));
        let rows: Vec<Vec<Cell>> =
            rows.into_iter().map(|row| row.into_iter().map(flat).collect()).collect();
        let width = |column| {
            rows.iter().filter_map(|row| row.get(column)).map(|c: &Cell| c.1.width()).max()
        };
        let widths: Vec<_> = (0..).map_while(width).collect();
        for row in &rows {
            let mut pad = indent;
            for ((style, text), width) in row.iter().zip(&widths) {
                if !text.is_empty() {
                    self.0 += &format!("{:pad$}{style}{text}{style:#}", "");
                    pad = 0;
                }
                pad += width - text.width() + 2;
            }
            self.gap();
        }
    }

    /// Commands to type, each with what it does.
    pub fn commands(&mut self, commands: &[(&str, &str)]) {
        self.table(
            2,
            commands.iter().map(|(command, what)| vec![cell(COMMAND, command), cell(FAINT, what)]),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_align_by_width_and_defuse_escapes() {
        let mut text = Text::default();
        let rows = [["表", "", "x"], ["a\x1b[2J", "b\nc", "y"]];
        text.table(1, rows.map(|row| row.map(|value| cell(PLAIN, value)).to_vec()));
        assert_eq!(text.0, " 表               x\n a\\u{1b}[2J  b c  y\n");
    }
}
