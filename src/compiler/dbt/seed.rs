//! A seed's rows, with the names and types that dbt gives its columns.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveDateTime};
use regex::Regex;

use super::jinja::blocks::pattern;
use super::model::literal;
use super::node::Node;
use super::reading::Reading;
use crate::compiler::format::csv::Dialect;
use crate::compiler::format::seed::{self, Values};
use crate::compiler::format::spelling;
use crate::compiler::model::Seed;
use crate::compiler::{Column, Diagnostic};

/// A type, and the text that PostgreSQL is given for a value that is one of it.
type Guess = (&'static str, fn(&str) -> Option<String>);

/// A column has the first that all of its values fit.
const GUESSES: [Guess; 6] = [
    ("integer", |value| whole(value).filter(|it| it.parse::<i32>().is_ok())),
    ("bigint", |value| whole(value).filter(|it| it.parse::<i64>().is_ok())),
    ("double precision", number),
    ("date", |value| {
        NaiveDate::parse_from_str(value, "%Y-%m-%d")
            .ok()
            .filter(|_| has_year(value))
            .map(|it| it.to_string())
    }),
    ("timestamp", time),
    ("boolean", |value| value.to_lowercase().parse::<bool>().is_ok().then(|| value.into())),
];

pub fn read(reading: &Reading, node: &Node) -> Result<Seed, Diagnostic> {
    let (file, settings) = (&node.body, &node.settings);
    let delimiter = settings.get("delimiter").map(|it| it.sql()).transpose()?;
    let options = BTreeMap::from_iter(delimiter.map(|it| ("delimiter".into(), literal(&it))));
    let table = Dialect::new(&options)?.read(file, reading.reader.budget())?;
    let (adapter, quoted) = (reading.engine.target.adapter, settings.flag("quote_columns")?);
    let name = |written: &String| reading.reader.target().fold(&adapter.fold(written, quoted));
    let names: Vec<_> = table.header.iter().map(name).collect();
    seed::check_names(&names).map_err(|message| Diagnostic::in_file(file.path(), message))?;

    let declared = settings.get("column_types");
    let mut unused: BTreeSet<_> =
        declared.iter().flat_map(|it| it.value.entries()).map(|(name, _)| name).collect();
    let mut columns = Vec::new();
    for (at, (name, written)) in names.into_iter().zip(&table.header).enumerate() {
        let cells =
            || table.rows.iter().map(|(_, cells)| Some(&*cells[at]).filter(|cell| !is_null(cell)));
        let as_written = || cells().map(|cell| cell.map(String::from)).collect();
        let guessed = |(data_type, convert): &Guess| {
            let values =
                cells().map(|cell| cell.map_or(Some(None), |it| convert(it.trim()).map(Some)));
            Some(((*data_type).to_owned(), values.collect::<Option<Vec<_>>>()?))
        };
        unused.remove(written);
        let given = declared.as_ref().and_then(|types| types.get(written));
        let (data_type, values): (_, Vec<_>) = match &given {
            Some(given) => (
                reading
                    .reader
                    .target()
                    .data_type(&given.text()?)
                    .map_err(|fault| given.at.error(fault))?,
                as_written(),
            ),
            None => {
                GUESSES.iter().find_map(guessed).unwrap_or_else(|| ("text".into(), as_written()))
            }
        };
        let is_changed = |(cell, value): (Option<&str>, &Option<String>)| {
            let digits = cell?.trim_matches(|c: char| !c.is_ascii_digit() && !".,".contains(c));
            let is_lost = digits.contains(',') && !value.as_ref()?.contains(',');
            (is_lost && !spelling::are_numbers([digits].into_iter(), '.')).then_some(())
        };
        if let Some(row) = cells().zip(&values).position(|pair| is_changed(pair).is_some()) {
            let ((line, cells), value) =
                (&table.rows[row], values[row].as_deref().unwrap_or_default());
            let message = format!("in `{name}`, dbt reads `{}` as {value}", cells[at].trim());
            let error = Diagnostic { line: *line, ..Diagnostic::in_file(file.path(), message) };
            return Err(error.hint("give it a type in `column_types`, or use a decimal point"));
        }
        columns.push(Values {
            column: Column { name, data_type },
            is_declared: given.is_some(),
            values,
        });
    }
    let seed = seed::assemble(file.path(), &table, columns, reading.reader)?;
    // Types that are set for a folder of seeds need not all apply to each.
    if let Some((name, types)) = unused
        .first()
        .zip(declared.as_ref())
        .filter(|(_, it)| node.entry.is_some_and(|entry| entry.file().path() == it.at.path()))
    {
        let warning = types.at.error(format!("{} has no column `{name}`", seed.file));
        reading.report.add(warning.suggest(name, &table.header).warning());
    }
    Ok(seed)
}

fn is_null(cell: &str) -> bool {
    cell.trim().is_empty() || cell.trim().eq_ignore_ascii_case("null")
}

/// dbt reads past a currency's sign, a per cent sign and commas between the digits.
fn number(value: &str) -> Option<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^([-+]?)[$€£¥]?((?:[0-9][0-9,]*\.?|\.[0-9])[0-9]*(?:[eE][-+]?[0-9]+)?)[$€£¥%]?$")
    });
    let parts = NUMBER.captures(value)?;
    Some(format!("{}{}", &parts[1], parts[2].replace(',', "")))
}

/// Without a fraction of zeros.
fn whole(value: &str) -> Option<String> {
    let number = number(value)?;
    let (digits, fraction) = number.split_once('.').unwrap_or((&number, ""));
    fraction.bytes().all(|digit| digit == b'0').then(|| digits.into())
}

fn has_year(value: &str) -> bool {
    value.find('-') == Some(4)
}

/// One with a zone is kept in UTC.
fn time(value: &str) -> Option<String> {
    let plain = |format| NaiveDateTime::parse_from_str(value, format).ok();
    let zoned = || DateTime::parse_from_rfc3339(value).ok().filter(|_| value.contains('T'));
    let time = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S%.f"].into_iter().find_map(plain);
    time.or_else(|| Some(zoned()?.naive_utc()))
        .filter(|_| has_year(value))
        .map(|time| time.to_string())
}
