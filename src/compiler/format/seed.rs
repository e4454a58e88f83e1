//! Reads a seed's file into typed columns. A value is never changed to fit a guess.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::{Encoding, UTF_8};

use super::Reader;
use super::csv::{Dialect, Table};
use super::external::column_name;
use super::spelling::{self, Doubt};
use crate::compiler::bundle::resolve_path;
use crate::compiler::model::{Seed, SeedRow};
use crate::compiler::name::MAX_IDENTIFIER_BYTES;
use crate::compiler::text::Text;
use crate::compiler::{Column, Diagnostic, Target, tokens};

/// They mean NULL in a column of any type but text, where `NA` may well be Namibia.
const MISSING: &[&str] = &["#n/a", "<na>", "n/a", "na", "nan", "none", "null"];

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
    pub fn read(&self, reader: &Reader, declared: &[Column]) -> Result<Seed, Diagnostic> {
        let bundle = reader.bundle;
        let Some(text) = bundle.files().get(&self.file) else {
            let error = self.path.error(format!("the project has no file {}", self.file));
            let error = error.hint("the path starts at the model's folder, or with `$root/`");
            return Err(error.suggest(&self.file, bundle.files().keys()));
        };
        let file = Text::of_file(&self.file, text);
        let table = Dialect::new(&self.settings)?.read(&file, reader.budget())?;
        let names = names(&table, declared, reader.target())
            .map_err(|it| Diagnostic::in_file(&self.file, it))?;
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
        let mut columns = Vec::new();
        for at in order {
            let nulls = self.nulls(&names[at])?;
            let cells = || table.rows.iter().map(|(_, cells)| cells[at].as_str());
            let data_type = match position(&at) {
                Some(declaration) => declared[declaration].data_type.clone(),
                None => {
                    let typed = || cells().filter_map(|cell| nulls.typed(cell));
                    match infer(typed()) {
                        "numeric" => reader.target().exact_type(typed()),
                        data_type => data_type.to_owned(),
                    }
                }
            };
            let values =
                cells().map(|cell| nulls.value(cell, &data_type).map(String::from)).collect();
            let column = Column { name: names[at].clone(), data_type };
            columns.push(Values { column, is_declared: position(&at).is_some(), values });
        }
        assemble(&self.file, &table, columns, reader)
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

/// One column of a seed, with its values as they are written.
pub struct Values {
    pub column: Column,
    pub is_declared: bool,
    pub values: Vec<Option<String>>,
}

impl Values {
    fn given(&self) -> impl Iterator<Item = &str> + Clone {
        self.values.iter().flatten().map(|value| value.trim())
    }

    /// The first row with a comma, if nothing but commas kept it from being a column of numbers.
    fn lost_numbers(&self) -> Option<usize> {
        let is_guess = !self.is_declared && is_text(&self.column.data_type);
        let are_numbers = |decimal| spelling::are_numbers(self.given(), decimal);
        let has_comma = |value: &Option<String>| value.as_ref().is_some_and(|it| it.contains(','));
        let is_lost = is_guess && (are_numbers(',') || are_numbers('.'));
        is_lost.then(|| self.values.iter().position(has_comma))?
    }
}

/// The seed of these columns of `table`, with every value in one spelling.
pub fn assemble(
    file: &str,
    table: &Table,
    columns: Vec<Values>,
    reader: &Reader,
) -> Result<Seed, Diagnostic> {
    let at = |row: usize, message| Diagnostic {
        line: table.rows[row].0,
        ..Diagnostic::in_file(file, message)
    };
    let mut may_be_numbers =
        columns.iter().filter(|it| !it.is_declared || !is_text(&it.column.data_type));
    let has_commas = may_be_numbers.any(|it| spelling::have_decimal_commas(it.given()));
    let row =
        |(line, _): &(u32, _)| SeedRow { line: *line, values: Vec::with_capacity(columns.len()) };
    let mut seed =
        Seed { file: file.into(), columns: Vec::new(), rows: table.rows.iter().map(row).collect() };
    for column in columns {
        let lost = column.lost_numbers();
        let Values { mut column, mut values, is_declared } = column;
        if !is_declared {
            let guessed = reader.target().data_type(&column.data_type);
            column.data_type = guessed.map_err(|message| Diagnostic::in_file(file, message))?;
        }
        // A warning goes into the packet, so it shows no value.
        if let Some(row) = lost {
            let message =
                format!("`{}` is text, because its numbers are written with commas", column.name);
            reader
                .report
                .add(at(row, message).hint("declare its type, as a number or as text").warning());
        }
        spelling::respell(&mut values, &column.data_type, has_commas).map_err(
            |Doubt { row, message, hint }| {
                at(row, format!("in `{}`, {message}", column.name)).hint(hint)
            },
        )?;
        seed.rows.iter_mut().zip(values).for_each(|(row, value)| row.values.push(value));
        seed.columns.push(column);
    }
    Ok(seed)
}

fn is_text(data_type: &str) -> bool {
    ["text", "char", "citext", "bpchar", "varchar"].iter().any(|text| data_type.starts_with(text))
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
fn names(table: &Table, declared: &[Column], target: Target) -> Result<Vec<String>, String> {
    let name = |written: &String| {
        let declared = || declared.iter().map(|column| &column.name);
        let known = declared().find(|name| *name == written);
        let known = known.or_else(|| declared().find(|name| name.eq_ignore_ascii_case(written)));
        known.cloned().unwrap_or_else(|| target.fold(&column_name(written)))
    };
    let names: Vec<_> = table.header.iter().map(name).collect();
    check_names(&names).map(|()| names)
}

/// Whether a table can have columns of these names.
pub fn check_names(names: &[String]) -> Result<(), String> {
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
        if is_text(data_type) {
            return Some(cell)
                .filter(|cell| !(self.listed.contains(*cell) || self.defaults && cell.is_empty()));
        }
        self.typed(cell)
    }

    /// The cell's value in a column that is not text.
    fn typed<'c>(&self, cell: &'c str) -> Option<&'c str> {
        let value = cell.trim();
        let is_missing =
            self.defaults && MISSING.iter().any(|word| word.eq_ignore_ascii_case(value));
        (!value.is_empty() && !is_missing && !self.listed.contains(cell)).then_some(value)
    }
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
