//! PostgreSQL's types and functions.

use serde_json::Value;

use super::{Functions, Grammar};
use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::name::{RESERVED_PREFIX, quote_literal};
use crate::compiler::text::Text;
use crate::compiler::tokens::{self, is_any};

pub const GRAMMAR: Grammar = Grammar {
    lambdas: false,
    row_fields: false,
    nulls_sort_high: true,
    sorts_by_aliases: false,
    using_hides_columns: false,
    aliases_are_complete: false,
    untyped_strings: true,
    temporary_tables: true,
};

pub const FUNCTIONS: Functions = Functions {
    syntax: "
    all any array coalesce cube greatest grouping least nullif rollup row some trim xmlconcat",
    higher_order: "",
    aggregate: "
    any_value array_agg avg bit_and bit_or bit_xor bool_and bool_or corr count covar_pop covar_samp
    cume_dist dense_rank every json_agg json_object_agg jsonb_agg jsonb_object_agg max min mode
    percent_rank percentile_cont percentile_disc range_agg range_intersect_agg rank regr_avgx
    regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy stddev
    stddev_pop stddev_samp string_agg sum var_pop var_samp variance xmlagg",
    return_set: "
    generate_series generate_subscripts json_array_elements json_array_elements_text json_each
    json_each_text json_object_keys json_populate_recordset json_to_recordset jsonb_array_elements
    jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys jsonb_path_query
    jsonb_populate_recordset jsonb_to_recordset regexp_matches regexp_split_to_table
    string_to_table unnest",
    clock: "
    current_catalog current_database current_date current_role current_schema current_setting
    current_time current_timestamp current_user localtime localtimestamp now pg_backend_pid
    pg_current_xact_id session_user statement_timestamp system_user transaction_timestamp
    txid_current user version",
    volatile: "
    clock_timestamp currval gen_random_uuid lastval nextval pg_sleep random random_normal
    set_config setseed setval timeofday",
    plain: "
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
    xpath xpath_exists",
};

/// Gives the types of casts PostgreSQL's names. `None` if they have them.
pub fn respell(sql: &Text) -> Option<Text> {
    let lowercase = sql.as_str().to_ascii_lowercase();
    if !OTHER_NAMES.iter().any(|(name, _)| lowercase.contains(name)) {
        return None;
    }
    let tokens = sql.tokens();
    let after_colons = (1..tokens.len()).filter(|at| tokens[at - 1].is_symbol("::"));
    let in_casts = tokens::cast_types(&tokens).into_iter().map(|data_type| data_type.start);
    let edit = |at: usize| {
        let goes_on =
            tokens.get(at + 1).is_some_and(|next| next.is_word("precision") || next.is_symbol("."));
        let name = own_name(tokens[at].text).filter(|_| !goes_on)?;
        Some((tokens[at].span(), name.to_owned()))
    };
    let edits: Vec<_> = after_colons.chain(in_casts).filter_map(edit).collect();
    (!edits.is_empty()).then(|| sql.edited(edits))
}

pub fn date_spine(part: &str, first: &str, last: &str) -> String {
    let step = if part == "quarter" { "3 months".into() } else { format!("1 {part}") };
    let series = format!("GENERATE_SERIES({first}, {last}, INTERVAL '{step}')");
    format!("SELECT CAST(_t.value AS DATE) AS date_{part} FROM {series} AS _t(value)")
}

/// The standard's patterns are ECMAScript's, whose word boundaries PostgreSQL spells otherwise.
pub fn pattern(written: &str) -> String {
    let parts = written.split(r"\\").map(|part| part.replace(r"\b", r"\y").replace(r"\B", r"\Y"));
    quote_literal(&Vec::from_iter(parts).join(r"\\"))
}

/// The value as PostgreSQL reads one of `data_type`.
pub fn text(value: &Value, data_type: &str) -> String {
    let is_array = data_type.ends_with(']') || data_type.ends_with("array");
    match value {
        Value::Array(items) if is_array => {
            let element = |item: &Value| match item {
                Value::Null => "NULL".into(),
                Value::Array(_) => text(item, data_type),
                _ => {
                    format!("\"{}\"", text(item, "text").replace('\\', "\\\\").replace('"', "\\\""))
                }
            };
            format!("{{{}}}", items.iter().map(element).collect::<Vec<String>>().join(","))
        }
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}

pub fn data_type(written: &str) -> Option<String> {
    #[rustfmt::skip]
    const LATER_WORDS: &[&str] = &[
        "array", "char", "character", "day", "hour", "minute", "month", "precision", "second",
        "time", "to", "varying", "with", "without", "year", "zone",
    ];
    let tokens = lexer::significant(written);
    let (name, mut rest) = tokens::dotted(&tokens)?;
    if name.len() > 2 || name[0].starts_with(RESERVED_PREFIX) {
        return None;
    }
    while let [first, after @ ..] = rest {
        rest = match tokens::closing(rest, 0) {
            Some(close) if is_modifier(&rest[..=close]) => &rest[close + 1..],
            _ if is_any(first, LATER_WORDS) => after,
            _ => return None,
        };
    }
    let spelling = tokens::normalise(written);
    Some(own_name(&spelling).map_or(spelling, String::from))
}

/// Names that SQLMesh takes in any dialect, with PostgreSQL's own.
const OTHER_NAMES: [(&str, &str); 8] = [
    ("bigserial", "bigint"),
    ("datetime", "timestamp"),
    ("double", "double precision"),
    ("serial", "int"),
    ("smallserial", "smallint"),
    ("string", "text"),
    ("timestampntz", "timestamp"),
    ("tinyint", "smallint"),
];

fn own_name(name: &str) -> Option<&'static str> {
    OTHER_NAMES
        .into_iter()
        .find(|(other, _)| other.eq_ignore_ascii_case(name))
        .map(|(_, name)| name)
}

/// `(10, 2)`, `(Point, 4326)` or `[]`.
fn is_modifier(tokens: &[Token]) -> bool {
    let [open, inner @ .., close] = tokens else { return false };
    let is_plain = |token: &Token| {
        matches!(token.kind, TokenKind::Number | TokenKind::Word) || matches!(token.text, "," | "-")
    };
    (open.text == "(") == (close.text == ")") && inner.iter().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_a_name_with_modifiers_and_nothing_else() {
        assert_eq!(data_type("NUMERIC (10,2) []").unwrap(), "numeric(10, 2) []");
        assert_eq!(
            data_type("timestamp(3) WITH TIME ZONE").unwrap(),
            "timestamp(3) with time zone"
        );
        assert_eq!(data_type("DOUBLE").unwrap(), "double precision");
        for written in ["", "int, b int", "int default f()", "int)", "numeric((select 1))", "a'"] {
            assert!(data_type(written).is_none(), "{written}");
        }
    }
}
