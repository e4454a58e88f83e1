//! Reads a seed's file into typed columns. A value is never changed to fit a guess.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::{Encoding, UTF_8};

use super::csv::{Dialect, Table};
use super::external::column_name;
use crate::compiler::bundle::resolve_path;
use crate::compiler::model::{Seed, SeedRow};
use crate::compiler::name::MAX_IDENTIFIER_BYTES;
use crate::compiler::text::Text;
use crate::compiler::{Bundle, Column, Diagnostic, tokens};

/// They mean NULL in a column of any type but text, where `NA` may well be Namibia.
const MISSING: &[&str] = &["#n/a", "<na>", "n/a", "na", "nan", "none", "null"];
const MAX_COLUMNS: usize = 1600;
const INTEGER_TYPES: &[&str] = &["bigint", "int", "int2", "int4", "int8", "integer", "smallint"];

/// A seed's file, and how to read it.
pub struct Source {
    pub file: String,
    pub encoding: &'static Encoding,
    path: Text,
    settings: BTreeMap<String, Text>,
}

impl Source {
    pub fn new(path: &Text, settings: BTreeMap<String, Text>) -> Result<Self, Diagnostic> {
        let file = resolve_path(path.path(), &path.string()?);
        let file = file.ok_or_else(|| path.error("the seed's file is outside the project"))?;
        let encoding = settings.get("encoding").map(encoding).transpose()?.unwrap_or(UTF_8);
        Ok(Self { file, encoding, path: path.clone(), settings })
    }

    /// `declared` gives the types of some columns, or the types and the order of all.
    pub fn read(&self, bundle: &Bundle, declared: &[Column]) -> Result<Seed, Diagnostic> {
        let Some(text) = bundle.files().get(&self.file) else {
            let error = self.path.error(format!("the project has no file {}", self.file));
            let error = error.hint("the path starts at the model's folder, or with `$root/`");
            return Err(error.suggest(&self.file, bundle.files().keys()));
        };
        let error =
            |at: usize, message: String| Diagnostic::error(&self.file, text, at..at, message);
        let table = Dialect::new(&self.settings)?.read(text).map_err(|(at, message)| {
            // The line is data, which a diagnostic's reader may have no right to see.
            Diagnostic { excerpt: String::new(), ..error(at, message) }
        })?;
        let names = names(&table, declared).map_err(|message| error(0, message))?;
        if let Some(Column { name, .. }) =
            declared.iter().find(|column| !names.contains(&column.name))
        {
            let message = format!("`columns` names `{name}`, which {} does not have", self.file);
            let error = self.path.error(message).hint(format!("it has {}", tokens::listed(&names)));
            return Err(error.suggest(name, &names));
        }

        let mut order: Vec<usize> = (0..names.len()).collect();
        let position = |at: &usize| declared.iter().position(|column| column.name == names[*at]);
        if declared.len() == names.len() {
            order.sort_by_cached_key(position);
        }
        let rows = table.rows.iter().map(|(line, _)| SeedRow { line: *line, values: Vec::new() });
        let mut seed = Seed { file: self.file.clone(), columns: Vec::new(), rows: rows.collect() };
        for at in order {
            let nulls = self.nulls(&names[at])?;
            let cells = || table.rows.iter().map(|(_, cells)| cells[at].as_str());
            let data_type = match position(&at) {
                Some(declaration) => declared[declaration].data_type.clone(),
                None => infer(cells().filter_map(|cell| nulls.typed(cell))).to_owned(),
            };
            for (row, cell) in seed.rows.iter_mut().zip(cells()) {
                row.values.push(nulls.value(cell, &data_type).map(String::from));
            }
            seed.columns.push(Column { name: names[at].clone(), data_type });
        }
        Ok(seed)
    }

    fn nulls(&self, column: &str) -> Result<Nulls, Diagnostic> {
        let listed = match self.settings.get("na_values") {
            Some(value) if value.list().iter().all(|item| item.pair(&["=", ":="]).is_some()) => {
                value.named()?.remove(&column.to_lowercase())
            }
            value => value.cloned(),
        };
        let listed = listed.map(|list| list.list()).unwrap_or_default();
        Ok(Nulls {
            listed: listed.iter().map(Text::string).collect::<Result<_, _>>()?,
            defaults: self.settings.get("keep_default_na").map_or(Ok(true), Text::boolean)?,
        })
    }
}

/// A warning for each column of dates like `01/02/2024`, unless one of them settles the order.
pub fn ambiguous_dates(seed: &Seed) -> impl Iterator<Item = Diagnostic> {
    let is_date = |data_type: &str| data_type == "date" || data_type.starts_with("timestamp");
    let columns = seed.columns.iter().enumerate().filter(move |(_, it)| is_date(&it.data_type));
    columns.filter_map(|(at, column)| {
        let mut dates = seed.rows.iter().filter_map(|row| {
            let mut parts = row.values[at].as_ref()?.split(['/', '.', '-']);
            let mut number = || parts.next()?.parse::<u8>().ok();
            Some((row.line, number()?, number()?))
        });
        if dates.clone().any(|(_, first, second)| first.max(second) > 12) {
            return None;
        }
        let (line, ..) = dates.find(|(_, first, second)| first != second)?;
        let name = &column.name;
        let message =
            format!("the dates in `{name}` are read month first, and could as well be day first");
        let warning = Diagnostic { line, column: 1, ..Diagnostic::in_file(&seed.file, message) };
        Some(warning.hint("write them as 2024-01-31").warning())
    })
}

/// Python's names for encodings, as well as the web's.
pub fn encoding(value: &Text) -> Result<&'static Encoding, Diagnostic> {
    let name = value.keyword()?.replace('_', "-");
    let name = name.trim_end_matches("-sig");
    let labels = [name.to_owned(), name.replace('-', ""), name.replace('-', "_")];
    let found =
        labels.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    found.ok_or_else(|| value.error(format!("unknown encoding `{name}`")))
}

/// The header's names: as `declared` spells them, or else as SQL would read them.
fn names(table: &Table, declared: &[Column]) -> Result<Vec<String>, String> {
    let name = |written: &String| {
        let declared = || declared.iter().map(|column| &column.name);
        let known = declared().find(|name| *name == written);
        let known = known.or_else(|| declared().find(|name| name.eq_ignore_ascii_case(written)));
        known.cloned().unwrap_or_else(|| column_name(written))
    };
    let names: Vec<_> = table.header.iter().take(MAX_COLUMNS + 1).map(name).collect();
    check_names(&names).map(|()| names)
}

/// Whether a table can have columns of these names.
pub fn check_names(names: &[String]) -> Result<(), String> {
    if names.len() > MAX_COLUMNS {
        return Err(format!("a table has at most {MAX_COLUMNS} columns"));
    }
    let mut seen = BTreeSet::new();
    names.iter().try_for_each(|name| match name.len() {
        length if length > MAX_IDENTIFIER_BYTES => {
            Err(format!("the name `{name}` is longer than {MAX_IDENTIFIER_BYTES} bytes"))
        }
        _ if !seen.insert(name) => Err(format!("two columns are named `{name}`")),
        _ => Ok(()),
    })
}

/// Which cells of a column are NULL.
struct Nulls {
    listed: BTreeSet<String>,
    defaults: bool,
}

impl Nulls {
    fn value<'c>(&self, cell: &'c str, data_type: &str) -> Option<&'c str> {
        let is_text =
            ["text", "char", "citext", "bpchar"].iter().any(|text| data_type.starts_with(text));
        if is_text || data_type.starts_with("varchar") {
            return Some(cell)
                .filter(|cell| !(self.listed.contains(*cell) || self.defaults && cell.is_empty()));
        }
        Some(as_type(self.typed(cell)?, data_type))
    }

    /// The cell's value in a column that is not text.
    fn typed<'c>(&self, cell: &'c str) -> Option<&'c str> {
        let value = cell.trim();
        let is_missing =
            self.defaults && MISSING.iter().any(|word| word.eq_ignore_ascii_case(value));
        (!value.is_empty() && !is_missing && !self.listed.contains(cell)).then_some(value)
    }
}

/// Data frames write an integer as `1.0` where its column has a gap.
pub fn as_type<'c>(value: &'c str, data_type: &str) -> &'c str {
    value.strip_suffix(".0").filter(|_| INTEGER_TYPES.contains(&data_type)).unwrap_or(value)
}

/// The narrowest type that gives every value back as it is written.
pub fn infer<'c>(values: impl Iterator<Item = &'c str>) -> &'static str {
    /// The most digits that `double precision` prints.
    const FLOAT_DIGITS: usize = 17;
    let narrowest = |value: &str| {
        let digits = value.trim_start_matches('-');
        // A leading zero or plus sign marks a code or a phone number.
        let is_number =
            matches!(digits.as_bytes(), [b'0'] | [b'0', b'.', ..] | [b'1'..=b'9' | b'.', ..]);
        let significant =
            digits.trim_start_matches(['0', '.']).bytes().take_while(|b| !b"eE".contains(b));
        match value.parse::<f64>() {
            Ok(_) if is_number && value.parse::<i64>().is_ok() => "bigint",
            Ok(_) if is_number && significant.filter(u8::is_ascii_digit).count() > FLOAT_DIGITS => {
                "numeric"
            }
            Ok(number) if is_number && number.is_finite() => "double precision",
            _ if value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false") => {
                "boolean"
            }
            _ => "text",
        }
    };
    let types: BTreeSet<_> = values.map(narrowest).collect();
    if types.contains("boolean") && types.len() > 1 {
        return "text";
    }
    let widest_first = ["text", "boolean", "numeric", "double precision", "bigint"];
    widest_first.into_iter().find(|data_type| types.contains(data_type)).unwrap_or("text")
}
