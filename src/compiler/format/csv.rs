//! Reads CSV strictly: a quote left open or a row of the wrong length is an error, where a
//! forgiving reader would load other values than the file's author meant.

use std::collections::BTreeMap;

use crate::compiler::Diagnostic;
use crate::compiler::text::Text;

#[rustfmt::skip]
pub const SETTINGS: &[&str] = &[
    "delimiter", "doublequote", "encoding", "escapechar", "keep_default_na", "lineterminator",
    "na_values", "quotechar", "skipinitialspace",
];

pub struct Dialect {
    /// `None` is a comma that nobody asked for.
    delimiter: Option<char>,
    quote: char,
    escape: Option<char>,
    terminator: Option<char>,
    double_quote: bool,
    skip_initial_space: bool,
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
            skip_initial_space: flag("skipinitialspace")?.unwrap_or(false),
        })
    }

    /// Reads `text`. An error comes with the offset where it is.
    pub fn read(&self, text: &str) -> Result<Table, (usize, String)> {
        let mut rest = text;
        let mut header: Option<Vec<String>> = None;
        let (mut rows, mut line) = (Vec::new(), 1);
        while !rest.is_empty() {
            let start = text.len() - rest.len();
            let record = self
                .record(&mut rest)
                .map_err(|(left, message)| (text.len() - left, message.into()))?;
            let written = &text[start..text.len() - rest.len()];
            let is_blank = record.len() == 1
                && written.trim_matches(|c| c == ' ' || self.ends_row(c)).is_empty();
            match &header {
                _ if is_blank => {}
                None => {
                    header = Some(self.check_header(record).map_err(|message| (start, message))?)
                }
                Some(header) if header.len() == record.len() => rows.push((line, record)),
                Some(header) => {
                    let (found, wanted) = (record.len(), header.len());
                    return Err((
                        start,
                        format!("expected {wanted} values, as in the header, and found {found}"),
                    ));
                }
            }
            line += written.matches('\n').count() as u32;
        }
        Ok(Table { header: header.ok_or((0, "the file has no header row".to_owned()))?, rows })
    }

    fn check_header(&self, names: Vec<String>) -> Result<Vec<String>, String> {
        let likelier = [(';', ";"), ('\t', "\\t"), ('|', "|")].into_iter().find(|(other, _)| {
            names.iter().map(|name| name.trim().matches(*other).count()).sum::<usize>()
                >= names.len()
        });
        if let Some((_, other)) = likelier.filter(|_| self.delimiter.is_none()) {
            return Err(format!(
                "the values seem to be separated by `{other}`: set `delimiter` in `csv_settings`"
            ));
        }
        match names.iter().position(|name| name.trim().is_empty()) {
            Some(at) => Err(format!("column {} has no name", at + 1)),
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
    fn record(&self, rest: &mut &str) -> Result<Vec<String>, (usize, &'static str)> {
        let delimiter = self.delimiter.unwrap_or(',');
        let mut fields = Vec::new();
        loop {
            if self.skip_initial_space {
                *rest = rest.trim_start_matches(' ');
            }
            let opened = rest.len();
            let mut chars = rest.chars();
            let mut quoted = rest.starts_with(self.quote) && chars.next().is_some();
            let mut field = String::new();
            let is_last = loop {
                match chars.next() {
                    None if quoted => return Err((opened, "this quote is never closed")),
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
                                "a quoted value goes on after its closing quote",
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
