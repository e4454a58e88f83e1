//! Reads CSV strictly: a quote left open or a row of the wrong length is an error, where a
//! forgiving reader would load other values than the file's author meant.

use std::collections::BTreeMap;

use crate::compiler::Diagnostic;
use crate::compiler::limits::{self, Budget};
use crate::compiler::text::Text;

/// A spreadsheet may save this many columns, most of them empty.
const MAX_FIELDS: usize = 16_384;
const HEADER_FIRST: &str = "the first row must name every column";

#[rustfmt::skip]
pub const SETTINGS: &[&str] = &[
    "delimiter", "doublequote", "encoding", "escapechar", "keep_default_na", "lineterminator",
    "na_values", "quotechar", "skipinitialspace",
];

#[derive(Clone, Copy)]
pub struct Dialect {
    /// `None` is a comma that nobody asked for.
    delimiter: Option<char>,
    quote: char,
    escape: Option<char>,
    terminator: Option<char>,
    double_quote: bool,
    /// `None` leaves it to the header.
    skip_initial_space: Option<bool>,
}

pub struct Table {
    pub header: Vec<String>,
    /// Each with the line that it starts on.
    pub rows: Vec<(u32, Vec<String>)>,
}

impl Dialect {
    pub fn new(settings: &BTreeMap<String, Text>) -> Result<Self, Diagnostic> {
        if let Some((key, value)) =
            settings.iter().find(|(key, _)| !SETTINGS.contains(&key.as_str()))
        {
            return Err(value.error(format!("unknown CSV setting `{key}`")).suggest(key, SETTINGS));
        }
        let character = |key: &str| settings.get(key).map(character).transpose();
        let flag = |key: &str| settings.get(key).map(Text::boolean).transpose();
        Ok(Self {
            delimiter: character("delimiter")?,
            quote: character("quotechar")?.unwrap_or('"'),
            escape: character("escapechar")?,
            terminator: character("lineterminator")?,
            double_quote: flag("doublequote")?.unwrap_or(true),
            skip_initial_space: flag("skipinitialspace")?,
        })
    }

    pub fn read(mut self, file: &Text, budget: &Budget) -> Result<Table, Diagnostic> {
        // The line is data, which a diagnostic's reader may have no right to see.
        let error = |at: usize, message: String| Diagnostic {
            excerpt: String::new(),
            ..file.error_at(at..at, message)
        };
        let (text, mut header_at) = (file.as_str(), 0);
        let mut rest = text;
        self.take_excel_hint(&mut rest);
        let mut line = 1 + u32::from(rest.len() < text.len());
        let mut table: Option<(Table, usize)> = None;
        while !rest.is_empty() {
            let start = text.len() - rest.len();
            let mut record = self
                .record(&mut rest)
                .map_err(|(left, message)| error(text.len() - left, message))?;
            let written = &text[start..text.len() - rest.len()];
            // A spreadsheet saves its empty rows and columns as bare delimiters.
            let is_filler = |c| c == ' ' || c == self.delimiter.unwrap_or(',') || self.ends_row(c);
            let used =
                record.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |at| at + 1);
            match &mut table {
                _ if written.chars().all(is_filler) => {}
                None => {
                    let width = record.len();
                    record.truncate(used.max(1));
                    let is_spaced = used > 1 && record[1..].iter().all(|it| it.starts_with(' '));
                    if is_spaced && self.skip_initial_space.is_none() {
                        (self.skip_initial_space, rest) = (Some(true), &text[start..]);
                        continue;
                    }
                    let header = self.header(record, |message| error(start, message))?;
                    (table, header_at) = (Some((Table { header, rows: Vec::new() }, width)), start);
                }
                // Names have letters in them, and a title fills only the first cell of its row.
                Some((Table { header, .. }, _))
                    if header.len() == 1
                        && used > 1
                        && record[..used].iter().all(|it| it.contains(char::is_alphabetic)) =>
                {
                    let message =
                        format!("this row has one name, and line {line} has {used} values");
                    return Err(error(header_at, message).hint(
                        "remove any title above the header, and quote values that hold the delimiter",
                    ));
                }
                Some((_, width)) if *width != record.len() => {
                    let found = record.len();
                    let message = format!(
                        "expected as many values as the header has ({width}), and found {found}"
                    );
                    return Err(error(start, message).hint(match found > *width {
                        true => "quote values that hold the delimiter, and remove any rows above the header",
                        false => "an empty value needs its delimiter, and a note has no place among the rows",
                    }));
                }
                Some((Table { header, .. }, _)) if used > header.len() => {
                    let message = format!("column {used} has a value here, and no name");
                    return Err(error(start, message).hint(HEADER_FIRST));
                }
                Some((Table { header, rows }, _)) => {
                    let blame = |message| error(start, message);
                    limits::SEED_ROWS.check(rows.len() + 1).map_err(blame)?;
                    budget.spend(limits::CELLS, header.len(), blame)?;
                    record.truncate(header.len());
                    record.shrink_to_fit();
                    rows.push((line, record));
                }
            }
            line += written.matches('\n').count() as u32;
        }
        Ok(table.ok_or_else(|| error(0, "the file has no header row".into()))?.0)
    }

    /// A first line such as `sep=;` names the delimiter. Excel may have quoted it.
    fn take_excel_hint(&mut self, rest: &mut &str) {
        if let Some((line, after)) = rest.split_once('\n')
            && let Some((key, hint)) = line.trim_matches('"').split_once('=')
            && let Ok(delimiter) = hint.parse()
            && key.eq_ignore_ascii_case("sep")
        {
            self.delimiter.get_or_insert(delimiter);
            *rest = after;
        }
    }

    fn header(
        &self,
        names: Vec<String>,
        error: impl Fn(String) -> Diagnostic,
    ) -> Result<Vec<String>, Diagnostic> {
        limits::COLUMNS.check(names.len()).map_err(&error)?;
        let likelier = [(';', ";"), ('\t', "\\t"), ('|', "|")].into_iter().find(|(other, _)| {
            names.iter().map(|name| name.trim().matches(*other).count()).sum::<usize>()
                >= names.len()
        });
        if let Some((_, other)) = likelier.filter(|_| self.delimiter.is_none()) {
            let message = format!("the values seem to be separated by `{other}`");
            return Err(error(message).hint("save it with commas, or set its `delimiter`"));
        }
        match names.iter().position(|name| name.trim().is_empty()) {
            Some(at) => Err(error(format!("column {} has no name", at + 1)).hint(HEADER_FIRST)),
            None => Ok(names.iter().map(|name| name.trim().to_owned()).collect()),
        }
    }

    fn ends_row(&self, c: char) -> bool {
        match self.terminator {
            None | Some('\n' | '\r') => c == '\n' || c == '\r',
            Some(terminator) => c == terminator,
        }
    }

    /// Takes one row off `rest`. An error comes with the length of the text from its place on.
    fn record(&self, rest: &mut &str) -> Result<Vec<String>, (usize, String)> {
        let delimiter = self.delimiter.unwrap_or(',');
        let mut fields = Vec::new();
        loop {
            if self.skip_initial_space == Some(true) {
                *rest = rest.trim_start_matches(' ');
            }
            let opened = rest.len();
            let mut chars = rest.chars();
            let mut quoted = rest.starts_with(self.quote) && chars.next().is_some();
            let mut field = String::new();
            let is_last = loop {
                match chars.next() {
                    None if quoted => return Err((opened, "this quote is never closed".into())),
                    None => break true,
                    Some(c) if Some(c) == self.escape && c != self.quote => {
                        field.extend(chars.next())
                    }
                    Some(c) if quoted && c == self.quote => {
                        let after = chars.as_str();
                        if self.double_quote && after.starts_with(self.quote) {
                            field.extend(chars.next());
                            continue;
                        }
                        let after =
                            if delimiter == ' ' { after } else { after.trim_start_matches(' ') };
                        if after.starts_with(|c| c != delimiter && !self.ends_row(c)) {
                            return Err((
                                after.len(),
                                "a quoted value goes on after its closing quote".into(),
                            ));
                        }
                        (quoted, chars) = (false, after.chars());
                    }
                    Some(c) if !quoted && c == delimiter => break false,
                    Some(c) if !quoted && self.ends_row(c) => break true,
                    Some(c) => field.push(c),
                }
            };
            *rest = chars.as_str();
            fields.push(field);
            if fields.len() > MAX_FIELDS {
                return Err((opened, limits::COLUMNS.passed()));
            }
            if is_last {
                return Ok(fields);
            }
        }
    }
}

fn character(value: &Text) -> Result<char, Diagnostic> {
    match value.string()?.as_str() {
        "\\t" => Ok('\t'),
        "\\n" | "\\r\\n" | "\\r" | "\r\n" => Ok('\n'),
        "\\\\" => Ok('\\'),
        text => text.parse().map_err(|_| value.error("expected one character")),
    }
}
