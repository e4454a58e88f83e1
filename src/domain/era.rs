//! Reads the times in a request. Outside the years 1 to 9999, RFC 3339 cannot write one, and
//! PostgreSQL refuses it or gives it back in another form.

use chrono::Datelike as _;
use serde::de::Error;
use serde::{Deserialize as _, Deserializer};

use super::DateTime;

pub fn time<'de, D: Deserializer<'de>>(from: D) -> Result<DateTime, D::Error> {
    checked(DateTime::deserialize(from)?)
}

pub fn optional<'de, D: Deserializer<'de>>(from: D) -> Result<Option<DateTime>, D::Error> {
    Option::deserialize(from)?.map(checked).transpose()
}

fn checked<E: Error>(time: DateTime) -> Result<DateTime, E> {
    match time.year() {
        1..=9999 => Ok(time),
        _ => Err(E::custom("a time is in the years 1 to 9999, in UTC")),
    }
}
