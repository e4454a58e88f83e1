//! Trino's own functions.

use crate::compiler::target::Functions;

pub const FUNCTIONS: Functions = Functions {
    syntax: "
    all any array coalesce cube format grouping if json_array json_exists json_object json_query
    json_value nullif rollup row some try",
    higher_order: "
    map_filter map_zip_with reduce transform transform_keys transform_values zip_with",
    aggregate: "
    any_value approx_distinct approx_most_frequent approx_percentile approx_set arbitrary
    array_agg avg bitwise_and_agg bitwise_or_agg bool_and bool_or checksum corr count count_if
    covar_pop covar_samp every geometric_mean histogram kurtosis listagg make_set_digest map_agg
    map_union max max_by merge merge_set_digest min min_by multimap_agg numeric_histogram
    qdigest_agg reduce_agg regr_intercept regr_slope skewness stddev stddev_pop stddev_samp sum
    tdigest_agg var_pop var_samp variance",
    return_set: "unnest",
    clock: "
    current_catalog current_date current_groups current_path current_schema current_time
    current_timestamp current_timezone current_user localtime localtimestamp now version",
    volatile: "
    rand random shuffle uuid",
    plain: "
    abs acos all_match any_match array_distinct array_except array_histogram array_intersect
    array_join array_max array_min array_position array_remove array_sort array_union
    arrays_overlap asin at_timezone atan atan2 bar beta_cdf bit_count bitwise_and
    bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_right_shift_arithmetic
    bitwise_xor cardinality cbrt ceil ceiling char_length chr codepoint color combinations concat
    concat_ws contains contains_sequence cos cosh cosine_similarity crc32 cume_dist date date_add
    date_diff date_format date_parse date_trunc day day_of_month day_of_week day_of_year degrees
    dense_rank dow doy e element_at empty_approx_set exp filter first_value flatten floor
    format_datetime format_number from_base from_base32 from_base64 from_base64url
    from_big_endian_32 from_big_endian_64 from_hex from_ieee754_32 from_ieee754_64
    from_iso8601_date from_iso8601_timestamp from_iso8601_timestamp_nanos from_unixtime
    from_unixtime_nanos from_utf8 greatest hamming_distance hash_counts hmac_md5 hmac_sha1
    hmac_sha256 hmac_sha512 hour human_readable_seconds infinity intersection_cardinality
    inverse_beta_cdf inverse_normal_cdf is_finite is_infinite is_json_scalar is_nan jaccard_index
    json_array_contains json_array_get json_array_length json_extract json_extract_scalar
    json_format json_parse json_size lag last_day_of_month last_value lead least length
    levenshtein_distance ln log log10 log2 lower lpad ltrim luhn_check map map_concat map_entries
    map_from_entries map_keys map_values md5 millisecond minute mod month multimap_from_entries
    murmur3 nan ngrams none_match normal_cdf normalize nth_value ntile parse_data_size
    parse_datetime parse_duration parse_presto_data_size percent_rank pi position pow power
    quantile_at_value quarter radians rank regexp_count regexp_extract regexp_extract_all
    regexp_like regexp_position regexp_replace regexp_split render repeat replace reverse rgb
    round row_number rpad rtrim second sequence sha1 sha256 sha512 sign sin sinh slice soundex
    split split_part split_to_map split_to_multimap spooky_hash_v2_32 spooky_hash_v2_64 sqrt
    starts_with strpos substr substring tan tanh timezone_hour timezone_minute to_base to_base32
    to_base64 to_base64url to_big_endian_32 to_big_endian_64 to_hex to_ieee754_32 to_ieee754_64
    to_iso8601 to_milliseconds to_unixtime to_utf8 translate trim trim_array truncate typeof upper
    url_decode url_encode url_extract_fragment url_extract_host url_extract_parameter
    url_extract_path url_extract_port url_extract_protocol url_extract_query value_at_quantile
    values_at_quantiles week week_of_year width_bucket wilson_interval_lower wilson_interval_upper
    with_timezone word_stem xxhash64 year year_of_week yow zip",
};
