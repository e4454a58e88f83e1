//! A column that is compared, and when two of its values are the same.

use crate::compiler::name::quote_identifier;
use crate::domain::diff::DiffRules;

/// An engine's type that can be sorted and hashed, and to which both versions of a column can be
/// brought without loss.
pub trait Form: Send + Sync {
    /// What makes a `WITH` query be planned anew at each use.
    const INLINED: &str;

    /// An item of a `FROM` that repeats each row before it `count` times.
    fn copies(count: &str) -> String;

    fn family(&self) -> Family;

    /// Whether a value holds others, as an array does. The family is then theirs.
    fn is_nested(&self) -> bool;

    fn cast(&self, side: Side, value: &str) -> String;

    /// Equality under which NULL matches NULL. Unlike `IS NOT DISTINCT FROM`, it can drive a hash join.
    fn matches(&self, left: &str, right: &str) -> String;

    /// Whether two values that are distinct are further apart than `tolerance` and rounding allow.
    /// A NULL, a NaN or an infinity is near nothing. Never NULL.
    fn are_apart(&self, tolerance: f64, old: &str, new: &str) -> String;
}

#[derive(Clone, Copy)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Integer,
    Decimal,
    Float,
    Instant,
    /// Text, and what is compared as text: every type can be printed, even one with no equality.
    /// So `1 mon` is not `30 days`, and two boxes of one area are not the same box.
    Text,
    Label,
    /// As JSON, in which fields are equal without printing alike, such as `1.0` and `1.00`.
    Record,
    Opaque,
}

pub struct Field<F> {
    pub name: String,
    /// Among the compared columns.
    pub place: usize,
    pub key_place: Option<usize>,
    pub form: F,
    /// Only a number outside the key has one.
    pub tolerance: Option<f64>,
    pub restricted: bool,
}

/// The columns to compare, and the names of the others. A key is used whole or not at all.
pub fn choose<F: Form>(
    shared: Vec<(String, F)>,
    rules: &DiffRules,
) -> (Vec<Field<F>>, Vec<String>) {
    let has_key = rules.key.iter().all(|wanted| shared.iter().any(|(name, _)| name == wanted));
    let (mut fields, mut ignored) = (vec![], vec![]);
    for (name, form) in shared {
        let key_place = rules.key.iter().position(|key| has_key && *key == name);
        if key_place.is_none() && rules.ignore.contains(&name) {
            ignored.push(name);
            continue;
        }
        let applies = |amount: &f64| key_place.is_none() && is_number(&form) && amount.is_finite();
        let tolerance = rules.tolerance.get(&name).copied().filter(applies);
        let restricted = rules.restricted.contains(&name);
        fields.push(Field { name, place: fields.len(), key_place, form, tolerance, restricted });
    }
    (fields, ignored)
}

fn is_number(form: &impl Form) -> bool {
    matches!(form.family(), Family::Integer | Family::Decimal | Family::Float)
}

impl<F: Form> Field<F> {
    pub fn is_key(&self) -> bool {
        self.key_place.is_some()
    }

    /// Whether its sum means anything.
    pub fn is_measure(&self) -> bool {
        is_number(&self.form) && !self.form.is_nested() && !self.is_key()
    }

    /// Whether values that are not equal can count as the same. Keys always match exactly.
    pub fn is_tolerant(&self) -> bool {
        self.tolerance.is_some() || (self.form.family() == Family::Float && !self.is_key())
    }

    pub fn comparable(&self, side: Side) -> String {
        self.form.cast(side, &format!("side.{}", quote_identifier(&self.name)))
    }

    /// Its name in the queries: `b.c3`, after `b.c`.
    pub fn of(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.place)
    }

    /// Its value in `delta`. A row stands where it stood before, unless it is new.
    pub fn standing(&self) -> String {
        format!("CASE what WHEN 'added' THEN {} ELSE {} END", self.of("a"), self.of("b"))
    }

    pub fn matches(&self, left: &str, right: &str) -> String {
        self.form.matches(&self.of(left), &self.of(right))
    }

    /// Whether two of its values differ. Never NULL.
    pub fn differs(&self, old: &str, new: &str) -> String {
        if !self.is_tolerant() {
            return format!("({old} IS DISTINCT FROM {new})");
        }
        let are_apart = self.form.are_apart(self.tolerance.unwrap_or(0.0), old, new);
        format!("CASE WHEN {old} IS NOT DISTINCT FROM {new} THEN false ELSE {are_apart} END")
    }
}
