//! The type in which a column's two versions are compared.

use serde_json::json;

use crate::compiler::Column;
use crate::compiler::name::quote_identifier;
use crate::domain::diff::FLOAT_TOLERANCE;
use crate::domain::schema::type_parts;
use crate::domain::words;
use crate::warehouse::diff::{self, Family, Side};
use crate::warehouse::postgres::session::Session;
use crate::warehouse::{Result, Rowset};

// In each list, a type holds every value of those before it.
const EXACT: &[&str] = &["smallint", "integer", "bigint", "money", "numeric"];
const FLOATS: &[&str] = &["real", "double precision"];
const INSTANTS: &[&str] = &["date", "timestamp without time zone", "timestamp with time zone"];
const JSON: &[&str] = &["json", "jsonb"];

const LABELS: &[&str] = &["boolean", "uuid"];
const OPAQUE: &[&str] = &["bytea", "numrange"];
const TEXTS: &[&str] = &["text", "character varying", "character"];

/// Stands for every composite type.
const RECORD: &str = "record";

#[derive(Clone, Copy)]
pub struct Form {
    pub family: Family,
    /// Of the elements, in an array.
    base: &'static str,
    pub is_array: bool,
}

impl Form {
    fn of(old: &str, new: &str) -> Self {
        let elements = old.strip_suffix("[]").zip(new.strip_suffix("[]"));
        let (old, new) = elements.unwrap_or((old, new));
        let wider = |types: &[&'static str]| {
            let place = |name| types.iter().position(|it| *it == name);
            Some(types[place(old)?.max(place(new)?)])
        };
        let same = |types: &[&'static str]| wider(types).filter(|_| old == new);
        let (family, base) = match wider(EXACT) {
            Some("money" | "numeric") => (Family::Decimal, "numeric"),
            Some(integer) => (Family::Integer, integer),
            None if old == RECORD && new == RECORD => (Family::Record, "jsonb"),
            None => {
                let number = wider(&[EXACT, FLOATS].concat()).and(Some("double precision"));
                let shared = [
                    (Family::Float, same(FLOATS).or(number)),
                    (Family::Instant, wider(INSTANTS)),
                    (Family::Label, same(LABELS)),
                    (Family::Opaque, same(OPAQUE).or(wider(JSON).and(Some("jsonb")))),
                ];
                let mut shared = shared.into_iter();
                shared
                    .find_map(|(family, base)| Some((family, base?)))
                    .unwrap_or((Family::Text, "text"))
            }
        };
        Self { family, base, is_array: elements.is_some() }
    }

    /// A number, in a type whose arithmetic neither rounds nor overflows.
    fn exact(&self, value: &str) -> String {
        // Cast directly, a `real` would keep only six digits.
        let widen = if self.family == Family::Float { "::float8" } else { "" };
        format!("{value}{widen}::numeric")
    }

    fn scalars_are_apart(&self, tolerance: f64, old: &str, new: &str) -> String {
        let (x, y) = (self.exact(old), self.exact(new));
        let mut allowed = format!("{tolerance:e}");
        if self.family == Family::Float {
            allowed =
                format!("greatest({allowed}, {FLOAT_TOLERANCE:e} * greatest(abs({x}), abs({y})))");
        }
        format!(
            "CASE WHEN abs({x} - {y}) < 'Infinity' THEN abs({x} - {y}) > {allowed} ELSE true END"
        )
    }
}

impl diff::Form for Form {
    const INLINED: &str = "NOT MATERIALIZED";

    fn copies(count: &str) -> String {
        format!("generate_series(1, {count})")
    }

    fn family(&self) -> Family {
        self.family
    }

    fn is_nested(&self) -> bool {
        self.is_array
    }

    fn cast(&self, _: Side, value: &str) -> String {
        let cast = format!("{value}::{}{}", self.base, if self.is_array { "[]" } else { "" });
        match self.family {
            Family::Record => format!("to_jsonb({value})"),
            // The column's own collation may ignore case, or differ from the other side's.
            Family::Text => format!("{cast} COLLATE \"C\""),
            _ => cast,
        }
    }

    fn matches(&self, left: &str, right: &str) -> String {
        let same = format!("ARRAY[{left}] = ARRAY[{right}]");
        // Inside another, a NULL array looks like an empty one.
        if self.is_array {
            format!("{same} AND ({left} IS NULL) = ({right} IS NULL)")
        } else {
            same
        }
    }

    fn are_apart(&self, tolerance: f64, old: &str, new: &str) -> String {
        if !self.is_array {
            return self.scalars_are_apart(tolerance, old, new);
        }
        format!(
            "CASE WHEN array_dims({old}) = array_dims({new})
                  THEN EXISTS (SELECT FROM unnest({old}, {new}) AS pair (x, y)
                               WHERE x IS DISTINCT FROM y AND {})
                  ELSE true END",
            self.scalars_are_apart(tolerance, "x", "y")
        )
    }
}

/// The columns that both sides have, in the order of `new`.
pub async fn shared(
    session: &mut Session,
    old: &Rowset,
    new: &Rowset,
) -> Result<Vec<(String, Form)>> {
    let (old, new) = (plain_types(session, old).await?, plain_types(session, new).await?);
    let shared = new.into_iter().filter_map(|new| {
        let old = old.iter().find(|old| old.name == new.name)?;
        Some((new.name, Form::of(&old.data_type, &new.data_type)))
    });
    Ok(shared.collect())
}

/// Without modifiers, and with a domain's base type in its place. Most tables need no query for it.
async fn plain_types(session: &mut Session, rows: &Rowset) -> Result<Vec<Column>> {
    let mut columns = rows.columns.clone();
    columns.iter_mut().for_each(|column| column.data_type = type_parts(&column.data_type).0);
    let known = [EXACT, FLOATS, INSTANTS, JSON, LABELS, OPAQUE, TEXTS].concat();
    let is_unknown =
        |column: &&mut Column| !known.contains(&column.data_type.trim_end_matches("[]"));
    let unknown: Vec<_> = columns.iter_mut().filter(is_unknown).collect();
    if unknown.is_empty() {
        return Ok(columns);
    }
    // Beside an untyped NULL, a value of a domain takes on the base type.
    let type_of =
        |name: &str| format!("pg_typeof(coalesce(side.{}, NULL))", quote_identifier(name));
    let sql = format!(
        "SELECT to_json(CASE typtype WHEN 'c' THEN '{RECORD}' ELSE format_type(t.oid, NULL) END)
         FROM (SELECT) one LEFT JOIN {} AS side ON false,
              unnest(ARRAY[{}]) WITH ORDINALITY AS asked (id, place) JOIN pg_catalog.pg_type t ON t.oid = asked.id
         ORDER BY asked.place",
        rows.sql,
        words::list(unknown.iter().map(|column| type_of(&column.name)), ", ")
    );
    let found: Vec<String> = session.fetch(&sql, &json!(null)).await?;
    unknown.into_iter().zip(found).for_each(|(column, base)| column.data_type = base);
    Ok(columns)
}
