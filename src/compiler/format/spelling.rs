//! Numbers, dates and flags as spreadsheets spell them. Each is rewritten in the one spelling that
//! PostgreSQL reads whatever its settings, so that saving a file again changes no fingerprint.

use std::sync::LazyLock;

use chrono::{Datelike as _, NaiveDate, NaiveTime};
use regex::Regex;

const INTEGER_TYPES: &[&str] = &["bigint", "int", "int2", "int4", "int8", "integer", "smallint"];
/// Besides whichever of the point and the comma is not the decimal mark.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

const WRITE_NUMBERS: &str = "save numbers with a decimal point and no thousands separator";
const WRITE_DATES: &str = "write dates as 2024-01-31";

/// A value whose column does not settle how it is to be read.
#[derive(Debug)]
pub struct Doubt {
    pub row: usize,
    pub message: String,
    pub hint: &'static str,
}

/// Rewrites the values of one column. What is no number or date is left for the warehouse to refuse.
/// `beside_commas` says that another column of the file has decimal commas.
pub fn respell(
    values: &mut [Option<String>],
    data_type: &str,
    beside_commas: bool,
) -> Result<(), Doubt> {
    match data_type.split([' ', '(']).next().unwrap_or_default() {
        _ if data_type.ends_with(']') || data_type.ends_with("array") => {}
        "bool" | "boolean" => values.iter_mut().flatten().for_each(|it| it.make_ascii_lowercase()),
        "date" | "timestamp" | "timestamptz" => dates(values)?,
        // Without a scale, these print `1.50` as it was given.
        "decimal" | "numeric" => numbers(values, !data_type.contains('('), beside_commas)?,
        "double" | "float" | "float4" | "float8" | "real" => {
            numbers(values, false, beside_commas)?;
            for value in values.iter_mut().flatten().filter(|it| it.contains(['e', 'E'])) {
                let plain =
                    value.parse::<f64>().ok().filter(|it| (1e-20..1e20).contains(&it.abs()));
                *value = plain.map_or(std::mem::take(value), |number| number.to_string());
            }
        }
        name if INTEGER_TYPES.contains(&name) => numbers(values, false, beside_commas)?,
        _ => {}
    }
    Ok(())
}

/// The day that `text` names, if it has no time.
pub fn day(text: &str) -> Result<Option<NaiveDate>, String> {
    let mut values = [Some(text.to_owned())];
    dates(&mut values).map_err(|Doubt { message, hint, .. }| format!("{message}: {hint}"))?;
    let is_bare = days(text).is_some_and(|(_, time)| time.is_empty());
    Ok(written(&values, 0).parse().ok().filter(|_| is_bare))
}

/// Whether they are all numbers with a decimal comma, and cannot be read otherwise.
pub fn have_decimal_commas<'v>(values: impl Iterator<Item = &'v str> + Clone) -> bool {
    are_numbers(values.clone(), ',') && !are_numbers(values, '.')
}

pub fn are_numbers<'v>(mut values: impl Iterator<Item = &'v str>, decimal: char) -> bool {
    values.all(|value| is_whole(value) || number(value, decimal).is_some())
}

fn is_whole(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}

/// A value as it reads in each of two conventions.
struct Readings {
    row: usize,
    each: [Option<String>; 2],
}

/// The convention that all the values fit, where they do not fit the other. `names` describes both.
fn settled(
    values: &[Option<String>],
    readings: &[Readings],
    names: [&str; 2],
    hint: &'static str,
) -> Result<Option<usize>, Doubt> {
    let only = |way: usize| {
        readings.iter().find(|it| it.each[way].is_some() && it.each[1 - way].is_none())
    };
    match [0, 1].map(|way| only(way).map(|it| it.row)) {
        [Some(first), Some(second)] => {
            let [one, other] = [first, second].map(|row| written(values, row));
            let message = format!("`{one}` has {}, and `{other}` has {}", names[0], names[1]);
            Err(Doubt { row: first.max(second), message, hint })
        }
        found => Ok(found.iter().position(Option::is_some)),
    }
}

/// The first value that reads two ways, of those that `counts`.
fn refuse_ambiguous(
    values: &[Option<String>],
    readings: &[Readings],
    counts: impl Fn(&str) -> bool,
    hint: &'static str,
) -> Result<(), Doubt> {
    readings.iter().try_for_each(|Readings { row, each }| match (each, written(values, *row)) {
        ([Some(one), Some(other)], value) if one != other && counts(value) => {
            Err(Doubt { row: *row, message: format!("`{value}` could be {one} or {other}"), hint })
        }
        _ => Ok(()),
    })
}

fn written(values: &[Option<String>], row: usize) -> &str {
    values[row].as_deref().unwrap_or_default()
}

fn given(values: &[Option<String>]) -> impl Iterator<Item = (usize, &str)> {
    values.iter().enumerate().filter_map(|(row, value)| Some((row, value.as_deref()?.trim())))
}

fn rewrite(values: &mut [Option<String>], readings: Vec<Readings>, way: Option<usize>) {
    for Readings { row, mut each } in readings {
        values[row] = each[way.unwrap_or(0)].take().or(values[row].take());
    }
}

fn numbers(
    values: &mut [Option<String>],
    keeps_zeros: bool,
    beside_commas: bool,
) -> Result<(), Doubt> {
    let read = |value, decimal| {
        let number = number(value, decimal)?;
        let has_zeros = !keeps_zeros && number.contains('.') && !number.contains(['e', 'E']);
        Some(if has_zeros {
            number.trim_end_matches('0').trim_end_matches('.').into()
        } else {
            number
        })
    };
    let marked = given(values).filter(|(_, value)| !is_whole(value));
    let readings =
        marked.map(|(row, it)| Readings { row, each: ['.', ','].map(|mark| read(it, mark)) });
    let readings: Vec<_> = readings.collect();
    let way = settled(values, &readings, ["a decimal point", "a decimal comma"], WRITE_NUMBERS)?;
    if way.is_none() {
        let counts = |value: &str| beside_commas || value.contains(',');
        refuse_ambiguous(values, &readings, counts, WRITE_NUMBERS)?;
    }
    rewrite(values, readings, way);
    Ok(())
}

/// With a point and without groups, if it is a number whose decimal mark is `decimal`.
fn number(value: &str, decimal: char) -> Option<String> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (value, exponent) = value.split_at(value.find(['e', 'E']).unwrap_or(value.len()));
    let unsigned = value.strip_prefix(['-', '−']);
    let sign = if unsigned.is_some() { "-" } else { "" };
    let unsigned = unsigned.or(value.strip_prefix('+')).unwrap_or(value);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let groups: Vec<_> = whole.split(|c| ".,".contains(c) || GROUP_MARKS.contains(&c)).collect();
    let is_grouped = match groups[..] {
        // Those in the middle have two digits in India.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => whole.len() + fraction.len() > 0,
    };
    let is_scaled = exponent.is_empty() || exponent[1..].parse::<i16>().is_ok();
    let whole = if whole.is_empty() { "0".into() } else { groups.concat() };
    let point = if fraction.is_empty() { "" } else { "." };
    (is_grouped && is_scaled && is_digits(&whole) && is_digits(fraction))
        .then(|| [sign, &whole, point, fraction, exponent].concat())
}

fn dates(values: &mut [Option<String>]) -> Result<(), Doubt> {
    let mut readings = Vec::new();
    for (row, value) in given(values) {
        if value
            .split('.')
            .next()
            .is_some_and(|whole| whole.len() == 5 && whole.parse::<u32>().is_ok())
        {
            let message = format!("`{value}` may be a spreadsheet's number for a day");
            return Err(Doubt { row, message, hint: WRITE_DATES });
        }
        let Some((days, time)) = days(value) else { continue };
        if days.iter().flatten().any(|day| day.year() < 100) && !value.starts_with("00") {
            let message = format!("`{value}` does not say its century");
            return Err(Doubt { row, message, hint: WRITE_DATES });
        }
        let time = time_of_day(time);
        readings.push(Readings { row, each: days.map(|day| Some(format!("{}{time}", day?))) });
    }
    let way = settled(values, &readings, ["its month first", "its day first"], WRITE_DATES)?;
    if way.is_none() {
        refuse_ambiguous(values, &readings, |_| true, WRITE_DATES)?;
    }
    rewrite(values, readings, way);
    Ok(())
}

/// Its day if the month comes first and if the day does, and the text after that.
fn days(value: &str) -> Option<([Option<NaiveDate>; 2], &str)> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let date =
            r"([0-9]{1,4}|[A-Za-z]{3,9})[-/. ]+([0-9]{1,2}|[A-Za-z]{3,9})[-/., ]+([0-9]{1,4})\.?";
        let compact = "([0-9]{4})([0-9]{2})([0-9]{2})";
        Regex::new(&format!("^(?:{date}|{compact})(?:(?:,? +|T)(.+))?$")).expect("it is valid")
    });
    let found = DATE.captures(value)?;
    let mut parts = found.iter().skip(1).flatten().map(|part| part.as_str());
    let (first, second, third) = (parts.next()?, parts.next()?, parts.next()?);
    let day = |year: &str, month: &str, day: &str| {
        let named = || Some(month.parse::<chrono::Month>().ok()?.number_from_month());
        let month = month.parse().ok().or_else(named)?;
        NaiveDate::from_ymd_opt(year.parse().ok()?, month, day.parse().ok()?)
    };
    let is_named = |part: &str| part.starts_with(char::is_alphabetic);
    let days = match [day(third, first, second), day(third, second, first)] {
        _ if first.len() == 4 && !is_named(first) => [day(first, second, third); 2],
        [one, other] if is_named(first) || is_named(second) => [one.or(other); 2],
        both => both,
    };
    Some((days, parts.next().unwrap_or_default()))
}

/// As it follows a date. One with a zone stays as it is.
fn time_of_day(written: &str) -> String {
    let forms = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    match forms.into_iter().find_map(|form| NaiveTime::parse_from_str(written, form).ok()) {
        Some(NaiveTime::MIN) => String::new(),
        Some(time) => format!(" {time}"),
        None => format!(" {written}").trim_end().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Values are between bars.
    fn read(data_type: &str, column: &str) -> String {
        let mut values: Vec<_> = column.split('|').map(|it| Some(it.to_owned())).collect();
        match respell(&mut values, data_type, false) {
            Ok(()) => Vec::from_iter(values.into_iter().flatten()).join("|"),
            Err(Doubt { row, message, .. }) => format!("{row}: {message}"),
        }
    }

    #[test]
    fn numbers_are_read_as_their_column_settles() {
        for (written, expected) in [
            ("1234.50|1.234|-.5|1e3|NaN", "1234.5|1.234|-0.5|1000|NaN"),
            ("1234,50|1,234|−0,5|1,5E+10", "1234.5|1.234|-0.5|15000000000"),
            ("1.234,5|1.234|10", "1234.5|1234|10"),
            ("1,234.5|1,234|12,34,567", "1234.5|1234|1234567"),
            ("1\u{a0}234,5|1 000", "1234.5|1000"),
            ("1'234.5|10.0|0.0", "1234.5|10|0"),
            ("1.234|1.000", "1.234|1"),
            ("1,2,3|5%|.", "1,2,3|5%|."),
            ("5|1,234", "1: `1,234` could be 1234 or 1.234"),
            ("1,5|2.5", "1: `2.5` has a decimal point, and `1,5` has a decimal comma"),
        ] {
            assert_eq!(read("double precision", written), expected);
        }
        assert_eq!(read("numeric", "1,50"), "1.50");
        assert_eq!(read("numeric(9, 2)", "1,50"), "1.5");
        assert_eq!(read("int", "1.0|1.234"), "1|1.234");
        assert_eq!(read("int[]", "1,5"), "1,5");
    }

    #[test]
    fn dates_are_read_as_their_column_settles() {
        for written in [
            "2024-02-01|2024-01-31 13:05:00",
            "2024/2/1|2024-01-31T13:05",
            "20240201|2024.01.31 13:05",
            "01.02.2024|31.01.2024 13:05",
            "1. 2. 2024|31-01-2024, 13:05:00",
            "2/1/2024 0:00|1/31/2024 1:05 PM",
            "1-Feb-2024|January 31, 2024 13:05",
            "Feb 1 2024|31/01/2024 13:05",
        ] {
            assert_eq!(read("timestamp", written), "2024-02-01|2024-01-31 13:05:00", "{written}");
        }
        for (written, expected) in [
            ("01/01/2024|01/02/2024", "1: `01/02/2024` could be 2024-01-02 or 2024-02-01"),
            (
                "31/01/2024|01/31/2024",
                "1: `01/31/2024` has its month first, and `31/01/2024` has its day first",
            ),
            ("1/31/65", "0: `1/31/65` does not say its century"),
            ("45322.5", "0: `45322.5` may be a spreadsheet's number for a day"),
            ("31-Jan-24", "0: `31-Jan-24` does not say its century"),
            ("0001-01-01|infinity|2024-02-30", "0001-01-01|infinity|2024-02-30"),
            ("2024-01-31T13:05:00+01:00", "2024-01-31 13:05:00+01:00"),
        ] {
            assert_eq!(read("timestamptz", written), expected);
        }
    }
}
