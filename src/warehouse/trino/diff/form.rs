//! The type in which a column's two versions are compared.

use crate::domain::diff::FLOAT_TOLERANCE;
use crate::warehouse::Rowset;
use crate::warehouse::diff::{self, Family, Side};
use crate::warehouse::trino::types::{self, INSTANT, INTEGERS, Type};

// In each list, a type holds every value of those before it.
const FLOATS: [&str; 2] = ["real", "double"];
const INSTANTS: [&str; 3] = ["date", "timestamp", INSTANT];

/// The most that `sequence` gives.
const SEQUENCE: u32 = 10_000;

pub struct Form {
    pub family: Family,
    /// One that a table can hold.
    pub common: Type,
    old: Type,
    new: Type,
}

impl Form {
    fn of(old: Type, new: Type) -> Self {
        let wider = |names: &[&'static str]| {
            let place = |of: &Type| names.iter().position(|it| *it == of.name());
            Some(names[place(&old)?.max(place(&new)?)])
        };
        let exact = [&INTEGERS[..], &["decimal"]].concat();
        let scale =
            |of: &Type| if let Type::Scalar(_, sizes) = of { sizes.get(1).copied() } else { None };
        let (family, common) = match (wider(&exact), wider(&INSTANTS)) {
            (Some("decimal"), _) => {
                let scale = scale(&old).max(scale(&new)).unwrap_or(0);
                (Family::Decimal, Type::scalar("decimal", &[38, scale]))
            }
            (Some(integer), _) => (Family::Integer, Type::scalar(integer, &[])),
            (_, Some(instant)) => (Family::Instant, Type::scalar(instant, &[])),
            _ if old == new && FLOATS.contains(&old.name()) => (Family::Float, old.clone()),
            _ if wider(&[&exact[..], &FLOATS].concat()).is_some() => {
                (Family::Float, Type::scalar("double", &[]))
            }
            _ if old == new && old.name() == "boolean" => (Family::Label, old.clone()),
            _ => (Family::Text, Type::scalar("varchar", &[])),
        };
        Self { family, common: common.stored(), old, new }
    }
}

impl diff::Form for Form {
    const INLINED: &str = "";

    fn copies(count: &str) -> String {
        format!(
            "UNNEST(sequence(0, ({count} - 1) / {SEQUENCE})) AS blocks (block),
             UNNEST(sequence(1, least({count} - block * {SEQUENCE}, {SEQUENCE}))) AS copies (copy)"
        )
    }

    fn family(&self) -> Family {
        self.family
    }

    fn is_nested(&self) -> bool {
        self.new.name().is_empty()
    }

    fn cast(&self, side: Side, value: &str) -> String {
        let own = match side {
            Side::Before => &self.old,
            Side::After => &self.new,
        };
        if self.family == Family::Text { own.text(value) } else { own.cast(value, &self.common) }
    }

    fn matches(&self, left: &str, right: &str) -> String {
        let [left, right] = [left, right].map(|it| types::spelling([(it.into(), &self.common)]));
        format!("{left} = {right}")
    }

    fn are_apart(&self, tolerance: f64, old: &str, new: &str) -> String {
        if self.family != Family::Float {
            // As a decimal where it fits one, since 0.01 is no double.
            let digits = Some(tolerance.to_string()).filter(|digits| digits.len() <= 18);
            let allowed = digits.map_or(format!("{tolerance:e}"), |it| format!("DECIMAL '{it}'"));
            let widen = if self.family == Family::Integer {
                "decimal(20,0)".into()
            } else {
                self.common.to_string()
            };
            return format!("coalesce(abs(CAST({old} AS {widen}) - {new}) > {allowed}, true)");
        }
        let [x, y] = [old, new].map(|value| format!("CAST({value} AS double)"));
        format!(
            "CASE WHEN is_finite({x} - {y})
                  THEN abs({x} - {y}) > greatest({tolerance:e}, {FLOAT_TOLERANCE:e} * greatest(abs({x}), abs({y})))
                  ELSE true END"
        )
    }
}

/// The columns that both sides have, in the order of `new`.
pub fn shared(old: &Rowset, new: &Rowset) -> Vec<(String, Form)> {
    let shared = new.columns.iter().filter_map(|new| {
        let old = old.columns.iter().find(|old| old.name == new.name)?;
        Some((new.name.clone(), Form::of(Type::parse(&old.data_type), Type::parse(&new.data_type))))
    });
    shared.collect()
}
