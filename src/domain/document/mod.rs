//! What people read, laid out once. The terminal, Markdown and the pages each draw the same blocks.

mod checks;
mod forecast;
mod markdown;
mod notes;
mod packet;
mod pull;
mod rows;
mod summary;
mod takeover;

use std::fmt::Display;

pub use self::notes::Notes;
pub use self::packet::{Detail, status_tone};
pub use self::rows::whole;
pub use self::summary::summary;

/// Emphasis. It never carries meaning alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Notable,
    Odd,
    Bad,
    Added,
    Removed,
}

pub type Cell = (Tone, String);

pub fn cell(tone: Tone, value: impl Display) -> Cell {
    (tone, value.to_string())
}

/// Any text in it may be a user's, so whatever draws it must keep it text.
#[derive(Clone, Debug)]
pub enum Block {
    Title(String),
    Heading(String),
    Line(Tone, String),
    /// One of a list.
    Item(Tone, String),
    Table {
        header: Vec<String>,
        rows: Vec<Vec<Cell>>,
        /// Its cells are from the warehouse, so a backtick there marks nothing.
        is_data: bool,
    },
    /// A unified diff.
    Diff(String),
}

#[derive(Clone, Debug, Default)]
pub struct Document(pub Vec<Block>);

impl Document {
    pub fn heading(&mut self, title: impl Display) {
        self.0.push(Block::Heading(title.to_string()));
    }

    pub fn line(&mut self, tone: Tone, text: impl Display) {
        self.0.push(Block::Line(tone, text.to_string()));
    }

    pub fn item(&mut self, tone: Tone, text: impl Display) {
        self.0.push(Block::Item(tone, text.to_string()));
    }

    /// Leaves out a table without rows, and a column without values.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        self.grid(header, rows.into_iter().collect(), false);
    }

    /// A [`table`](Self::table) of values from the warehouse.
    pub fn data(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        self.grid(header, rows.into_iter().collect(), true);
    }

    fn grid(&mut self, header: &[&str], rows: Vec<Vec<Cell>>, is_data: bool) {
        let used: Vec<_> = (0..header.len())
            .map(|at| rows.iter().any(|row| row.get(at).is_some_and(|it| !it.1.is_empty())))
            .collect();
        if !rows.is_empty() {
            let header = header
                .iter()
                .zip(&used)
                .filter(|(_, used)| **used)
                .map(|(title, _)| title.to_string());
            let trim = |row: Vec<Cell>| {
                row.into_iter()
                    .zip(&used)
                    .filter(|(_, used)| **used)
                    .map(|(cell, _)| cell)
                    .collect()
            };
            self.0.push(Block::Table {
                header: header.collect(),
                rows: rows.into_iter().map(trim).collect(),
                is_data,
            });
        }
    }

    /// What `fill` adds, under a heading, unless that is nothing.
    pub fn section(&mut self, title: impl Display, fill: impl FnOnce(&mut Self)) {
        self.heading(title);
        let start = self.0.len();
        fill(self);
        if self.0.len() == start {
            self.0.pop();
        }
    }
}
