//! `modules.re`, and the parts of `modules.datetime` that tell and print the time.

use std::fmt::Write as _;
use std::sync::Arc;

use chrono::{DateTime, Datelike as _, FixedOffset, NaiveDate, Timelike as _};
use chrono_tz::Tz;
use minijinja::{Error, State, Value};
use regex::{Captures, Regex, RegexBuilder};

use super::native::{Arguments, Native, constant, function, refused};
use super::session::Session;
use super::{invalid, needs_dbt, values};

/// The most that a pattern compiles to, with what that costs. Most fit the first.
const PATTERN_SIZES: [(usize, u64); 3] = [(16 << 10, 500), (128 << 10, 1500), (1 << 20, 30_000)];
/// The value of `re.IGNORECASE`.
const IGNORE_CASE: i64 = 2;

pub fn modules(session: &Arc<Session>) -> Value {
    let class = |is_date: bool| {
        let session = session.clone();
        Native::function(move |_, it| {
            at(&it).map(|time| if is_date { day(time) } else { naive(time) })
        })
        .with(move |name| {
            let session = session.clone();
            let now = function(move |_, it| {
                let time = session.time().fixed_offset();
                Ok(match it.optional_text(0, "tz") {
                    Some(zone) => moment(in_zone(time, &zone)?),
                    None if is_date => day(time),
                    None => naive(time),
                })
            });
            let is_now = matches!(name, "now" | "utcnow" | "today");
            Some(if is_now { now } else { refused(&format!("`modules.datetime`'s `{name}`")) })
        })
    };
    let (date, datetime) = (class(true), class(false));
    let datetime = module("datetime", move |name| match name {
        "date" => Some(date.clone()),
        "datetime" => Some(datetime.clone()),
        _ => None,
    });
    let pytz = module("pytz", |name| match name {
        "timezone" => Some(function(|_, it| it.require(0, "zone"))),
        "utc" | "UTC" => Some("UTC".into()),
        _ => None,
    });
    let itertools = module("itertools", |_| None);
    values::dict([
        ("datetime", datetime),
        ("pytz", pytz),
        ("re", module("re", re)),
        ("itertools", itertools),
    ])
}

fn module(
    name: &'static str,
    members: impl Fn(&str) -> Option<Value> + Send + Sync + 'static,
) -> Value {
    Native::object(name).with(move |member| {
        members(member).or_else(|| Some(refused(&format!("`modules.{name}.{member}`"))))
    })
}

/// From a year, a month, a day and so on.
fn at(arguments: &Arguments) -> Result<DateTime<FixedOffset>, Error> {
    let mut parts = ["year", "month", "day", "hour", "minute", "second"].into_iter().enumerate();
    let mut next = || {
        let given = parts.next().and_then(|(position, name)| arguments.get(position, name));
        given.map_or(Ok(0), u32::try_from)
    };
    let date = NaiveDate::from_ymd_opt(next()? as i32, next()?, next()?);
    let (hour, minute, second) = (next()?, next()?, next()?);
    let time = date.and_then(|date| date.and_hms_opt(hour, minute, second));
    time.map(|time| time.and_utc().fixed_offset()).ok_or_else(|| invalid("there is no such date"))
}

fn in_zone(time: DateTime<FixedOffset>, zone: &str) -> Result<DateTime<FixedOffset>, Error> {
    let zone: Tz = zone.parse().map_err(|_| invalid(format!("unknown time zone `{zone}`")))?;
    Ok(time.with_timezone(&zone).fixed_offset())
}

pub fn moment(time: DateTime<FixedOffset>) -> Value {
    printed(time, format!("{}{}", clock(time), time.format("%:z")))
}

fn naive(time: DateTime<FixedOffset>) -> Value {
    printed(time, clock(time))
}

fn day(time: DateTime<FixedOffset>) -> Value {
    printed(time, time.format("%F").to_string())
}

fn clock(time: DateTime<FixedOffset>) -> String {
    crate::compiler::macros::time::timestamp(time.naive_local().and_utc())
}

fn printed(time: DateTime<FixedOffset>, text: String) -> Value {
    Native::object(&text).with(move |member| {
        Some(match member {
            "year" => time.year().into(),
            "month" => time.month().into(),
            "day" => time.day().into(),
            "hour" => time.hour().into(),
            "minute" => time.minute().into(),
            "second" => time.second().into(),
            "weekday" => constant(time.weekday().num_days_from_monday()),
            "date" => constant(day(time)),
            "isoformat" => constant(text.replace(' ', "T")),
            "astimezone" => function(move |_, it| in_zone(time, &it.text(0, "tz")?).map(moment)),
            "strftime" => function(move |_, it| {
                let (format, mut text) =
                    (it.text(0, "format")?.replace("%f", "%6f"), String::new());
                let written = write!(text, "{}", time.format(&format));
                written
                    .map(|()| text.into())
                    .map_err(|_| invalid(format!("`{format}` is no format")))
            }),
            _ => refused(&format!("a time's `{member}`")),
        })
    })
}

fn re(name: &str) -> Option<Value> {
    let search = |anchored: fn(String) -> String| {
        function(move |state, it| {
            let (pattern, text) = (anchored(it.text(0, "pattern")?), it.text(1, "string")?);
            Ok(compile(state, &pattern, it.get(2, "flags"))?.captures(&text).map(found).into())
        })
    };
    Some(match name {
        "I" | "IGNORECASE" => IGNORE_CASE.into(),
        "escape" => function(|_, it| Ok(regex::escape(&it.text(0, "pattern")?).into())),
        "search" => search(|pattern| pattern),
        "match" => search(|pattern| format!(r"\A(?:{pattern})")),
        "fullmatch" => search(|pattern| format!(r"\A(?:{pattern})\z")),
        "split" => function(|state, it| {
            let pattern = compile(state, &it.text(0, "pattern")?, it.get(3, "flags"))?;
            Ok(values::list(pattern.split(&it.text(1, "string")?).map(Value::from)))
        }),
        "findall" => function(|state, it| {
            let pattern = compile(state, &it.text(0, "pattern")?, it.get(2, "flags"))?;
            let one = |captures: Captures| match groups(&captures).as_slice() {
                [only] | [_, only] => only.clone(),
                all => all[1..].into(),
            };
            Ok(values::list(pattern.captures_iter(&it.text(1, "string")?).map(one)))
        }),
        "sub" => function(substitute),
        _ => return None,
    })
}

fn substitute(state: &mut State, it: Arguments) -> Result<Value, Error> {
    let pattern = compile(state, &it.text(0, "pattern")?, it.get(4, "flags"))?;
    let (with, text) = (it.text(1, "repl")?.replace('$', "$$"), it.text(2, "string")?);
    let with = (1..10).fold(with, |with, n| with.replace(&format!("\\{n}"), &format!("${{{n}}}")));
    // The most that it can make, since any group may be the whole text.
    let copies = pattern.find_iter(&text).count() + with.matches("${").count() * text.len();
    state.consume_fuel((copies * with.len() / 64) as u64)?;
    let limit = it.get(3, "count").and_then(|count| count.as_usize()).unwrap_or(0);
    Ok(pattern.replacen(&text, limit, with).into())
}

fn compile(state: &State, pattern: &str, flags: Option<Value>) -> Result<Regex, Error> {
    let ignores_case = flags.and_then(|flags| flags.as_i64()) == Some(IGNORE_CASE);
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(ignores_case);
    for (bytes, fuel) in PATTERN_SIZES {
        state.consume_fuel(fuel)?;
        if let Ok(built) = builder.size_limit(bytes).build() {
            return Ok(built);
        }
    }
    Err(needs_dbt(&format!("the pattern `{pattern}`")))
}

fn groups(captures: &Captures) -> Vec<Value> {
    captures.iter().map(|group| group.map(|group| group.as_str()).into()).collect()
}

fn found(captures: Captures) -> Value {
    let groups = groups(&captures);
    Native::object("<match>").with(move |member| {
        let groups = groups.clone();
        Some(match member {
            "groups" => constant(&groups[1..]),
            "group" => function(move |_, it| {
                let number = it.get(0, "group").map_or(Some(0), |number| number.as_usize());
                number.and_then(|at| groups.get(at).cloned()).ok_or_else(|| needs_dbt("this group"))
            }),
            _ => refused(&format!("a match's `{member}`")),
        })
    })
}
