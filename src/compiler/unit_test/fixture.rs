//! A test's rows, and the query that gives them.

use chrono::{DateTime, NaiveDate, NaiveDateTime};
use serde_json::Value;

use crate::compiler::diagnostic::nearest;
use crate::compiler::format::external::column_name;
use crate::compiler::format::seed;
use crate::compiler::format::spelling::{Doubt, respell};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Target, analysis};

#[derive(Clone, Debug, PartialEq)]
pub struct Fixture {
    /// From `columns:`. It may be partial, or empty.
    pub types: Vec<Column>,
    pub data: FixtureData,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FixtureData {
    /// Each row has a value for each column.
    Rows {
        columns: Vec<String>,
        rows: Vec<Vec<Value>>,
    },
    Query(String),
}

impl Fixture {
    /// A query for its rows. `known` is the real relation's columns: those that the fixture leaves
    /// out are NULL. A column's type comes from `types`, else from `known`, else from its values.
    pub fn sql(&self, known: Option<&[Column]>, target: Target) -> Result<String, String> {
        let given = match &self.data {
            FixtureData::Rows { columns, .. } => columns.clone(),
            FixtureData::Query(query) => match analysis::output_columns(query, &|_| None) {
                Some(columns) => columns,
                None => return Ok(query.clone()),
            },
        };
        let slots = self.slots(&given, known)?;
        let null = |slot: &Slot| target.literal(&Value::Null, slot.data_type.unwrap_or("text"));
        let list =
            |each: &dyn Fn(&Slot) -> String| slots.iter().map(each).collect::<Vec<_>>().join(", ");
        let named = |each: &dyn Fn(&Slot) -> String| {
            list(&|slot| format!("{} AS {}", each(slot), quote_identifier(slot.name)))
        };
        Ok(match &self.data {
            FixtureData::Query(query) => {
                let column = |slot: &Slot| match (
                    slot.given.map(|at| quote_identifier(&given[at])),
                    slot.data_type,
                ) {
                    (Some(column), Some(data_type)) => format!("CAST({column} AS {data_type})"),
                    (Some(column), None) => column,
                    (None, _) => null(slot),
                };
                format!("SELECT {} FROM (\n{query}\n) AS fixture", named(&column))
            }
            FixtureData::Rows { rows, .. } if rows.is_empty() || slots.is_empty() => {
                target.repeated(&named(&null), rows.len())
            }
            FixtureData::Rows { rows, .. } => {
                let columns = slots.iter().map(|slot| slot.literals(rows, target));
                let columns = columns.collect::<Result<Vec<_>, _>>()?;
                let row = |at: usize| Vec::from_iter(columns.iter().map(|it| &*it[at])).join(", ");
                let values =
                    Vec::from_iter((0..rows.len()).map(|at| target.row(&row(at)))).join(",\n");
                let names = list(&|slot| quote_identifier(slot.name));
                format!("SELECT * FROM (VALUES\n{values}\n) AS fixture ({names})")
            }
        })
    }

    fn slots<'a>(
        &'a self,
        given: &'a [String],
        known: Option<&'a [Column]>,
    ) -> Result<Vec<Slot<'a>>, String> {
        let find = |slots: &[Slot], name: &str| {
            let exact = slots.iter().position(|slot| slot.name == name);
            exact.or_else(|| slots.iter().position(|slot| slot.name.eq_ignore_ascii_case(name)))
        };
        let slot = |column: &'a Column| Slot {
            name: &column.name,
            data_type: Some(&column.data_type),
            given: None,
        };
        let mut slots: Vec<_> = known.unwrap_or_default().iter().map(slot).collect();
        for column in &self.types {
            match find(&slots, &column.name) {
                Some(at) => slots[at].data_type = Some(&column.data_type),
                None => slots.push(slot(column)),
            }
        }
        for (position, name) in given.iter().enumerate() {
            match find(&slots, name) {
                Some(at) => slots[at].given = Some(position),
                None if known.is_some() => {
                    let near = nearest(name, slots.iter().map(|slot| slot.name));
                    let hint =
                        near.map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default();
                    return Err(format!("there is no column `{name}`{hint}"));
                }
                None => slots.push(Slot {
                    name,
                    data_type: self.infer(position),
                    given: Some(position),
                }),
            }
        }
        Ok(slots)
    }

    fn infer(&self, position: usize) -> Option<&'static str> {
        let FixtureData::Rows { rows, .. } = &self.data else { return None };
        let values =
            || rows.iter().filter_map(|row| row.get(position)).filter(|value| !value.is_null());
        let texts: Vec<_> = values().map(text).collect();
        let all = |test: fn(&str) -> bool| !texts.is_empty() && texts.iter().all(|text| test(text));
        Some(match seed::infer(texts.iter().map(String::as_str)) {
            _ if values().any(|value| value.is_object() || value.is_array()) => "jsonb",
            // More functions take these than take their wider kin.
            "bigint" if all(|text| text.parse::<i32>().is_ok()) => "integer",
            "double precision" => "numeric",
            "text" if all(|text| text.parse::<NaiveDate>().is_ok()) => "date",
            "text" if all(|text| text.replace(' ', "T").parse::<NaiveDateTime>().is_ok()) => {
                "timestamp"
            }
            "text" if all(|text| DateTime::parse_from_rfc3339(text).is_ok()) => "timestamptz",
            data_type => data_type,
        })
    }

    /// Spells its columns as the relation does, and folds those that the relation lacks.
    pub(in crate::compiler) fn fold_names(&mut self, actual: &[&str]) {
        let fold = |name: &mut String| {
            let folded = column_name(name);
            let exact = actual
                .iter()
                .find(|it| **it == name.as_str())
                .or(actual.iter().find(|it| **it == folded));
            let found = exact.or_else(|| actual.iter().find(|it| it.eq_ignore_ascii_case(&folded)));
            *name = found.map_or(folded, |found| (*found).to_owned());
        };
        self.types.iter_mut().for_each(|column| fold(&mut column.name));
        if let FixtureData::Rows { columns, .. } = &mut self.data {
            columns.iter_mut().for_each(fold);
        }
    }
}

/// A column of the query being written.
struct Slot<'a> {
    name: &'a str,
    data_type: Option<&'a str>,
    /// Its position among the fixture's own columns.
    given: Option<usize>,
}

impl Slot<'_> {
    /// Its value in each row, as SQL.
    fn literals(&self, rows: &[Vec<Value>], target: Target) -> Result<Vec<String>, String> {
        let data_type = self.data_type.unwrap_or("text");
        let given = |row| self.given.and_then(|at| Vec::as_slice(row).get(at));
        let given = Vec::from_iter(rows.iter().map(|row| given(row).unwrap_or(&Value::Null)));
        let is_scalar = |it: &&Value| !(it.is_null() || it.is_array() || it.is_object());
        let mut texts =
            Vec::from_iter(given.iter().map(|it| Some(*it).filter(is_scalar).map(text)));
        respell(&mut texts, data_type, false).map_err(|Doubt { row, message, hint }| {
            format!("in `{}` of row {}, {message} ({hint})", self.name, row + 1)
        })?;
        let literal = |(text, value): (Option<String>, &Value)| {
            target.literal(text.map(Value::String).as_ref().unwrap_or(value), data_type)
        };
        Ok(texts.into_iter().zip(given).map(literal).collect())
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
