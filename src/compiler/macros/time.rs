//! The time variables: `@start_ds`, `@end_ts`, `@execution_date` and their kin.

use std::ops::Range;

use chrono::{DateTime, TimeDelta, Timelike, Utc};

use super::Value;

const PREFIXES: [&str; 4] = ["start", "end", "execution", "latest"];
const SUFFIXES: [&str; 9] = ["ds", "date", "ts", "dtntz", "tstz", "dt", "epoch", "millis", "hour"];

/// Start, end and execution time for analysis, in seconds: far from any date that SQL would name.
const STAND_INS: [i64; 3] = [34_401_906, 68_540_828, 102_845_350];
/// Whatever form a stand-in takes, it holds one of these. An hour alone does not.
const TRACES: [&str; 6] =
    ["1971-02-03", "1972-03-04", "1973-04-05", "34401906", "68540827", "102845350"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Times {
    pub execution: DateTime<Utc>,
    /// Half-open.
    pub interval: Option<Range<DateTime<Utc>>>,
}

impl Times {
    pub fn stand_ins(with_interval: bool) -> Self {
        let [start, end, execution] =
            STAND_INS.map(|seconds| DateTime::UNIX_EPOCH + TimeDelta::seconds(seconds));
        Self { execution, interval: with_interval.then_some(start..end) }
    }

    /// For a header, which is read before there is any time.
    pub fn loading() -> Self {
        let time = DateTime::UNIX_EPOCH;
        Self { execution: time, interval: Some(time..time + TimeDelta::days(1)) }
    }

    /// With the end inclusive, as SQLMesh has it.
    pub fn for_python(&self) -> serde_json::Value {
        let known = ["start", "end", "execution"]
            .into_iter()
            .filter_map(|moment| Some((moment, self.text(&format!("{moment}_tstz"))?)));
        known.collect()
    }

    /// `sql`, with these times where it has stand-ins. `None` if one is in a form that is not known.
    pub fn put_into(&self, sql: &str) -> Option<String> {
        let (stand_ins, mut sql) = (Self::stand_ins(self.interval.is_some()), sql.to_owned());
        // A day is the start of a timestamp, so it comes after that.
        for form in ["ts", "ds", "millis", "epoch"] {
            for name in ["start", "end", "execution"].map(|moment| format!("{moment}_{form}")) {
                if let Some((from, to)) = stand_ins.text(&name).zip(self.text(&name)) {
                    sql = sql.replace(&from, &to);
                }
            }
        }
        (!holds_stand_in(&sql)).then_some(sql)
    }

    fn text(&self, name: &str) -> Option<String> {
        if let (Value::Text(text) | Value::Number(text), _) = self.get(name)? {
            Some(text)
        } else {
            None
        }
    }

    /// The variable's value, and the type that `@name` is cast to.
    pub fn get(&self, name: &str) -> Option<(Value, Option<&'static str>)> {
        let (prefix, suffix) = name.split_once('_')?;
        let time = match prefix {
            "start" => self.interval.as_ref()?.start,
            "end" => self.interval.as_ref()?.end.checked_sub_signed(TimeDelta::microseconds(1))?,
            "execution" | "latest" => self.execution,
            _ => return None,
        };
        let day = || Value::Text(time.format("%Y-%m-%d").to_string());
        let moment = |zone: &str| Value::Text(timestamp(time) + zone);
        let millis = time.timestamp_millis();
        Some(match suffix {
            "ds" => (day(), None),
            "date" => (day(), Some("DATE")),
            "ts" => (moment(""), None),
            "dtntz" => (moment(""), Some("TIMESTAMP")),
            "tstz" => (moment("+00:00"), None),
            "dt" => (moment("+00:00"), Some("TIMESTAMPTZ")),
            "epoch" => (Value::Number(format!("{:?}", millis as f64 / 1000.0)), None),
            "millis" => (Value::Number(millis.to_string()), None),
            "hour" => (Value::Number(time.hour().to_string()), None),
            _ => return None,
        })
    }
}

/// The time in UTC, without a zone, and without a fraction where that is zero.
pub fn timestamp(time: DateTime<Utc>) -> String {
    let whole = time.timestamp_subsec_micros() == 0;
    time.format(if whole { "%Y-%m-%d %H:%M:%S" } else { "%Y-%m-%d %H:%M:%S%.6f" }).to_string()
}

pub fn names() -> impl Iterator<Item = String> {
    PREFIXES.into_iter().flat_map(|prefix| SUFFIXES.map(|suffix| format!("{prefix}_{suffix}")))
}

pub fn is_variable(name: &str) -> bool {
    name.split_once('_')
        .is_some_and(|(prefix, suffix)| PREFIXES.contains(&prefix) && SUFFIXES.contains(&suffix))
}

pub fn holds_stand_in(sql: &str) -> bool {
    TRACES.iter().any(|trace| sql.contains(trace))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stand_in_but_the_hour_can_be_recognised() {
        let times = Times::stand_ins(true);
        for name in names() {
            let sql = times.get(&name).unwrap().0.sql().unwrap();
            assert_eq!(holds_stand_in(&sql), !name.ends_with("_hour"), "{name} is {sql}");
        }
    }
}
