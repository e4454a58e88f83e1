//! A column that is compared, and when two of its values are the same.

use super::types::{Family, Form};
use crate::compiler::name::quote_identifier;
use crate::domain::diff::{DiffRules, FLOAT_TOLERANCE};

pub struct Field {
    pub name: String,
    /// Among the compared columns.
    pub place: usize,
    pub key_place: Option<usize>,
    pub form: Form,
    /// Only a number outside the key has one.
    pub tolerance: Option<f64>,
    pub restricted: bool,
}

/// The columns to compare, and the names of the others. A key is used whole or not at all.
pub fn choose(shared: Vec<(String, Form)>, rules: &DiffRules) -> (Vec<Field>, Vec<String>) {
    let has_key = rules.key.iter().all(|wanted| shared.iter().any(|(name, _)| name == wanted));
    let (mut fields, mut ignored) = (vec![], vec![]);
    for (name, form) in shared {
        let key_place = rules.key.iter().position(|key| has_key && *key == name);
        if key_place.is_none() && rules.ignore.contains(&name) {
            ignored.push(name);
            continue;
        }
        let applies = |amount: &f64| key_place.is_none() && is_number(form) && amount.is_finite();
        let tolerance = rules.tolerance.get(&name).copied().filter(applies);
        let restricted = rules.restricted.contains(&name);
        fields.push(Field { name, place: fields.len(), key_place, form, tolerance, restricted });
    }
    (fields, ignored)
}

fn is_number(form: Form) -> bool {
    matches!(form.family, Family::Integer | Family::Decimal | Family::Float)
}

impl Field {
    pub fn is_key(&self) -> bool {
        self.key_place.is_some()
    }

    /// Whether its sum means anything.
    pub fn is_measure(&self) -> bool {
        is_number(self.form) && !self.form.is_array && !self.is_key()
    }

    /// Whether values that are not equal can count as the same. Keys always match exactly.
    pub fn is_tolerant(&self) -> bool {
        self.tolerance.is_some() || (self.form.family == Family::Float && !self.is_key())
    }

    pub fn comparable(&self) -> String {
        self.form.cast(&format!("side.{}", quote_identifier(&self.name)))
    }

    /// Its name in the queries: `b.c3`, after `b.c`.
    pub fn of(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.place)
    }

    /// One of its numbers, in a type whose arithmetic neither rounds nor overflows.
    pub fn exact(&self, value: &str) -> String {
        // Cast directly, a `real` would keep only six digits.
        let widen = if self.form.family == Family::Float { "::float8" } else { "" };
        format!("{value}{widen}::numeric")
    }

    /// Equality under which NULL matches NULL. Unlike `IS NOT DISTINCT FROM`, it can drive a hash join.
    pub fn matches(&self, left: &str, right: &str) -> String {
        let (left, right) = (self.of(left), self.of(right));
        let same = format!("ARRAY[{left}] = ARRAY[{right}]");
        // Inside another, a NULL array looks like an empty one.
        if self.form.is_array {
            format!("{same} AND ({left} IS NULL) = ({right} IS NULL)")
        } else {
            same
        }
    }

    /// Whether two of its values differ. Never NULL.
    pub fn differs(&self, old: &str, new: &str) -> String {
        match (self.is_tolerant(), self.form.is_array) {
            (false, _) => format!("({old} IS DISTINCT FROM {new})"),
            (true, false) => self.are_apart(old, new),
            (true, true) => format!(
                "CASE WHEN {old} IS NOT DISTINCT FROM {new} THEN false
                      WHEN array_dims({old}) = array_dims({new})
                      THEN EXISTS (SELECT FROM unnest({old}, {new}) AS pair (x, y) WHERE {})
                      ELSE true END",
                self.are_apart("x", "y")
            ),
        }
    }

    /// A NULL, a NaN or an infinity is near nothing but itself: its gap is not below infinity.
    fn are_apart(&self, old: &str, new: &str) -> String {
        let (x, y) = (self.exact(old), self.exact(new));
        let mut allowed = format!("{:e}", self.tolerance.unwrap_or(0.0));
        if self.form.family == Family::Float {
            allowed =
                format!("greatest({allowed}, {FLOAT_TOLERANCE:e} * greatest(abs({x}), abs({y})))");
        }
        format!(
            "CASE WHEN {old} IS NOT DISTINCT FROM {new} THEN false
                  WHEN abs({x} - {y}) < 'Infinity' THEN abs({x} - {y}) > {allowed}
                  ELSE true END"
        )
    }
}
