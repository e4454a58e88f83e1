//! What a function call can do to a query: aggregate it, multiply its rows, or drift.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::trace::Drift;
use crate::compiler::macros::time::Times;
use crate::compiler::{Catalog, Target};

#[derive(Clone, Copy, Default)]
pub(super) struct Behaviour {
    pub aggregate: bool,
    /// It returns a set, or nothing is known about it.
    pub shapes_rows: bool,
    pub drift: Drift,
    pub known: bool,
    /// The catalog has no say.
    is_misreported: bool,
}

/// The warehouse's word on a function, else what the engine's own one of that name does.
pub(super) fn behaviour(schema: Option<&str>, name: &str, catalog: &Catalog) -> Behaviour {
    let built_in =
        built_in(catalog).get(name).filter(|_| matches!(schema, None | Some("pg_catalog")));
    let is_misreported = built_in.is_some_and(|it| it.is_misreported);
    let Some(function) = catalog.functions.get(name).filter(|_| !is_misreported) else {
        let unknown = Behaviour { shapes_rows: true, drift: Drift::Volatile, ..Default::default() };
        return built_in.copied().unwrap_or(unknown);
    };
    // The catalog does not say which functions read the clock.
    let clock = built_in.map_or(Drift::None, |built_in| built_in.drift.min(Drift::Clock));
    Behaviour {
        aggregate: function.aggregate,
        shapes_rows: function.returns_set,
        drift: if function.volatile { Drift::Volatile } else { clock },
        known: true,
        is_misreported,
    }
}

/// Whether `t.name` could be PostgreSQL's other way to write `name(t)`. With a single column, `t`
/// may be a plain value and not a row.
pub(super) fn takes_item(name: &str, is_single: bool, catalog: &Catalog) -> bool {
    if built_in(catalog).contains_key(name) && is_single {
        return true;
    }
    TAKE_ROW.split_whitespace().any(|it| it == name)
        || (catalog.functions.contains_key(name) && !built_in(catalog).contains_key(name))
}

/// Whether a function in `FROM` is sure to give exactly one column.
pub(super) fn gives_one_column(name: &str) -> bool {
    matches!(
        name,
        "generate_series" | "generate_subscripts" | "regexp_split_to_table" | "string_to_table"
    )
}

/// Whether a literal means the present: `'today'`, or the stand-in for `@execution_ds` and its kin.
pub(super) fn is_present_time(literal: &str) -> bool {
    static STAND_INS: LazyLock<[String; 2]> = LazyLock::new(|| {
        let time = Times::stand_ins(false).execution;
        [time.format("%Y-%m-%d").to_string(), time.timestamp().to_string()]
    });
    ["now", "today", "tomorrow", "yesterday"]
        .iter()
        .any(|it| literal.trim().eq_ignore_ascii_case(it))
        || STAND_INS.iter().any(|stand_in| literal.starts_with(stand_in))
}

type Behaviours = HashMap<&'static str, Behaviour>;

fn built_in(catalog: &Catalog) -> &'static Behaviours {
    static ALL: LazyLock<[Behaviours; Target::ALL.len()]> =
        LazyLock::new(|| Target::ALL.map(behaviours));
    &ALL[catalog.destination.target as usize]
}

fn behaviours(target: Target) -> Behaviours {
    let (names, plain) = (target.functions(), Behaviour { known: true, ..Behaviour::default() });
    let groups = [
        (names.syntax, plain),
        (names.plain, plain),
        (names.higher_order, Behaviour { is_misreported: true, ..plain }),
        (names.aggregate, Behaviour { aggregate: true, ..plain }),
        (names.return_set, Behaviour { shapes_rows: true, ..plain }),
        (names.clock, Behaviour { drift: Drift::Clock, ..plain }),
        (names.volatile, Behaviour { drift: Drift::Volatile, ..plain }),
    ];
    let each =
        |(names, it): (&'static str, _)| names.split_whitespace().map(move |name| (name, it));
    groups.into_iter().flat_map(each).collect()
}

const TAKE_ROW: &str = "
    array_agg concat count hash_record json_agg json_build_array jsonb_agg jsonb_build_array
    num_nonnulls num_nulls pg_column_size pg_typeof quote_literal quote_nullable record_out
    record_send row_to_json to_json to_jsonb";
