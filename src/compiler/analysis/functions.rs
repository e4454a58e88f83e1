//! What a function call can do to a query: aggregate it, multiply its rows, or drift.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use super::trace::Drift;
use crate::compiler::Function;
use crate::compiler::macros::time::Times;

#[derive(Clone, Copy, Default)]
pub(super) struct Behaviour {
    pub aggregate: bool,
    /// It returns a set, or nothing is known about it.
    pub shapes_rows: bool,
    pub drift: Drift,
    pub known: bool,
}

/// The warehouse's word on a function, else what PostgreSQL's own one of that name does.
pub(super) fn behaviour(
    schema: Option<&str>,
    name: &str,
    catalog: &BTreeMap<String, Function>,
) -> Behaviour {
    let built_in = BUILT_IN.get(name).filter(|_| matches!(schema, None | Some("pg_catalog")));
    let Some(function) = catalog.get(name) else {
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
    }
}

/// Whether `t.name` could be PostgreSQL's other way to write `name(t)`. With a single column, `t`
/// may be a plain value and not a row.
pub(super) fn takes_item(
    name: &str,
    is_single: bool,
    catalog: &BTreeMap<String, Function>,
) -> bool {
    if BUILT_IN.contains_key(name) && is_single {
        return true;
    }
    TAKE_ROW.split_whitespace().any(|it| it == name)
        || (catalog.contains_key(name) && !BUILT_IN.contains_key(name))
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

static BUILT_IN: LazyLock<HashMap<&str, Behaviour>> = LazyLock::new(|| {
    let plain = Behaviour { known: true, ..Behaviour::default() };
    let groups = [
        (SYNTAX, plain),
        (PLAIN, plain),
        (AGGREGATE, Behaviour { aggregate: true, ..plain }),
        (RETURN_SET, Behaviour { shapes_rows: true, ..plain }),
        (CLOCK, Behaviour { drift: Drift::Clock, ..plain }),
        (VOLATILE, Behaviour { drift: Drift::Volatile, ..plain }),
    ];
    let each =
        |(names, it): (&'static str, _)| names.split_whitespace().map(move |name| (name, it));
    groups.into_iter().flat_map(each).collect()
});

/// Written like calls, but absent from the warehouse's catalog.
const SYNTAX: &str = "
    all any array coalesce cube greatest grouping least nullif rollup row some trim xmlconcat";

const TAKE_ROW: &str = "
    array_agg concat count hash_record json_agg json_build_array jsonb_agg jsonb_build_array
    num_nonnulls num_nulls pg_column_size pg_typeof quote_literal quote_nullable record_out
    record_send row_to_json to_json to_jsonb";

const AGGREGATE: &str = "
    any_value array_agg avg bit_and bit_or bit_xor bool_and bool_or corr count covar_pop covar_samp
    cume_dist dense_rank every json_agg json_object_agg jsonb_agg jsonb_object_agg max min mode
    percent_rank percentile_cont percentile_disc range_agg range_intersect_agg rank regr_avgx
    regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy stddev
    stddev_pop stddev_samp string_agg sum var_pop var_samp variance xmlagg";

const RETURN_SET: &str = "
    generate_series generate_subscripts json_array_elements json_array_elements_text json_each
    json_each_text json_object_keys json_populate_recordset json_to_recordset jsonb_array_elements
    jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys jsonb_path_query
    jsonb_populate_recordset jsonb_to_recordset regexp_matches regexp_split_to_table
    string_to_table unnest";

const CLOCK: &str = "
    current_catalog current_database current_date current_role current_schema current_setting
    current_time current_timestamp current_user localtime localtimestamp now pg_backend_pid
    pg_current_xact_id session_user statement_timestamp system_user transaction_timestamp
    txid_current user version";

const VOLATILE: &str = "
    clock_timestamp currval gen_random_uuid lastval nextval pg_sleep random random_normal
    set_config setseed setval timeofday";

const PLAIN: &str = "
    abs acos acosd acosh age array_append array_cat array_dims array_fill array_length array_lower
    array_ndims array_position array_positions array_prepend array_remove array_replace
    array_to_json array_to_string array_upper ascii asin asind asinh atan atan2 atan2d atand atanh
    bit_count bit_length bool btrim cardinality cbrt ceil ceiling char_length character_length chr
    concat concat_ws convert convert_from convert_to cos cosd cosh cot cotd date date_bin date_part
    date_trunc daterange decode degrees div encode exp extract factorial first_value float4 float8
    floor format gcd get_bit get_byte hashtext host initcap int2 int4 int4range int8 int8range
    isempty isfinite json_array_length json_build_array json_build_object json_extract_path
    json_extract_path_text json_object json_populate_record json_strip_nulls json_to_record
    json_typeof jsonb_array_length jsonb_build_array jsonb_build_object jsonb_extract_path
    jsonb_extract_path_text jsonb_insert jsonb_object jsonb_path_exists jsonb_path_match
    jsonb_path_query_array jsonb_path_query_first jsonb_populate_record jsonb_pretty jsonb_set
    jsonb_strip_nulls jsonb_to_record jsonb_typeof justify_days justify_hours justify_interval lag
    last_value lcm lead left length ln log log10 lower lower_inc lower_inf lpad ltrim make_date
    make_interval make_time make_timestamp make_timestamptz masklen md5 min_scale mod name network
    normalize nth_value ntile num_nonnulls num_nulls numrange octet_length overlay pg_column_size
    pg_typeof phraseto_tsquery pi plainto_tsquery point position pow power quote_ident
    quote_literal quote_nullable radians range_merge regexp_count regexp_instr regexp_like
    regexp_match regexp_replace regexp_split_to_array regexp_substr repeat replace reverse right
    round row_number row_to_json rpad rtrim scale set_bit set_byte setweight sha224 sha256 sha384
    sha512 sign sin sind sinh split_part sqrt starts_with string_to_array strpos substr substring
    tan tand tanh text timezone to_ascii to_char to_date to_hex to_json to_jsonb to_number
    to_timestamp to_tsquery to_tsvector translate trim_array trim_scale trunc ts_headline ts_rank
    ts_rank_cd tsrange tstzrange unistr upper upper_inc upper_inf websearch_to_tsquery width_bucket
    xpath xpath_exists";
