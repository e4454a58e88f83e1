//! Audits as models name them, and those that belong to no model.

use super::*;
use crate::compiler::RenderedAudit;

const LIBRARY: &str = "
--- audits/limits.sql
AUDIT (name At_Most, defaults (threshold = 100));
SELECT * FROM @this_model WHERE @column > @threshold;

AUDIT (name known, blocking false);
JINJA_QUERY_BEGIN;
SELECT * FROM {{ this_model }} WHERE {{ column }} NOT IN (SELECT id FROM s.child);
JINJA_END;

AUDIT (name off, skip true);
SELECT 1
--- models/child.sql
MODEL (name s.child); SELECT id FROM s.m";

fn project(audits: &str) -> String {
    format!("MODEL (name s.m, kind FULL, audits ({audits}));\nSELECT 1 AS id, 2 AS n;{LIBRARY}")
}

#[track_caller]
fn audits(text: &str) -> Vec<RenderedAudit> {
    let project = compile(text);
    with_context(&project, |context| {
        project.render_audits(&project.models[&name("s.m")], context).unwrap()
    })
}

#[test]
fn custom_audits_take_arguments_and_defaults() {
    let text = project(
        "at_most(column := n), AT_MOST(threshold := 5, column := n, blocking := false), known(column := id), off",
    );
    let describe = |it: &RenderedAudit| format!("{} {}: {}", it.label, it.blocking, it.sql);
    insta::assert_snapshot!(audits(&text).iter().map(describe).collect::<Vec<_>>().join("\n"), @r#"
    at_most(column := n) true: SELECT * FROM staging AS "m" WHERE n > 100
    at_most(column := n, threshold := 5) false: SELECT * FROM staging AS "m" WHERE n > 5
    known(column := id) false: SELECT * FROM staging AS "m" WHERE id NOT IN (SELECT id FROM built.child AS "child")
    "#);
    let project = compile(&text);
    assert_eq!(
        Vec::from_iter(project.audit_reads(&project.models[&name("s.m")])),
        [name("s.child")]
    );
    assert!(project.graph.parents(&name("s.m")).is_empty());
}

#[test]
fn code_follows_the_meaning_and_not_the_blocking() {
    let only = |audit| audits(&project(audit)).remove(0);
    let (blocking, twin) =
        (only("not_null(columns := id)"), only("not_null_non_blocking(columns := [ID])"));
    assert_eq!((&blocking.label, blocking.code, false), (&twin.label, twin.code, twin.blocking));
    assert_ne!(blocking.code, only("not_null(columns := id, condition := n > 1)").code);
    let text = project("at_most(column := n)");
    assert_ne!(audits(&text)[0].code, audits(&text.replace("= 100", "= 101"))[0].code);
    assert_ne!(
        model(&text).metadata_properties,
        model(&text.replace("> @", ">= @")).metadata_properties
    );
}

#[test]
fn an_audit_named_twice_runs_once_and_blocks() {
    let found = audits(&project("not_null_non_blocking(columns := id), not_null(columns := (id))"));
    assert_eq!(found.iter().map(|audit| audit.blocking).collect::<Vec<_>>(), [true]);
}

#[test]
fn inline_and_default_audits_run() {
    let text = "MODEL (name s.m, audits (positive)); SELECT 1 AS id;
AUDIT (name positive); SELECT * FROM s.m WHERE id <= 0;
AUDIT (name forgotten); SELECT 1;
--- config.yaml
model_defaults:
  audits:
    - number_of_rows(threshold := 0)";
    assert_eq!(
        audits(text).iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        ["number_of_rows", "positive"]
    );
    assert!(
        lines(&compile(text).warnings)
            .starts_with("models/m.sql:3:13: the audit `forgotten` never runs")
    );
}

#[test]
fn an_audit_that_could_not_fail_is_an_error() {
    let faults = [
        "at_most",
        "not_null",
        "not_null(column := id)",
        "accepted_range(column := n)",
        "accepted_values(column := n, is_in := ())",
        "not_null(id)",
    ];
    insta::assert_snapshot!(faults.map(|audit| errors(&project(audit))).join("\n"), @r#"
    models/m.sql:1:37: `at_most` needs the argument `column` (audits/limits.sql:2 uses it)
    models/m.sql:1:37: `not_null` needs the argument `columns`
    models/m.sql:1:37: `not_null` needs the argument `columns`
    models/m.sql:1:56: `not_null` has no argument `column` (did you mean `columns`?)
    models/m.sql:1:37: `accepted_range` needs `min_v`, `max_v` or both
    models/m.sql:1:37: `accepted_values` needs at least one item in `is_in`
    models/m.sql:1:46: expected `name := value`
    "#);
}

#[test]
fn standalone_audits_and_those_of_sources_belong_to_no_model() {
    let project = compile(
        "MODEL (name s.m); SELECT id FROM raw.t
--- audits/fresh.sql
AUDIT (name fresh, standalone true, owner ops); SELECT * FROM s.m WHERE id > @execution_millis
--- external_models.yaml
- name: '\"db\".\"raw\".\"t\"'
  columns: {id: INT, kind: TEXT}
  audits:
    - name: not_null
      columns: '[id]'
    - {name: accepted_values, column: kind, is_in: [buy, view], blocking: false}",
    );
    let loose = with_context(&project, |context| project.render_loose_audits(context).unwrap());
    let describe = |it: &crate::compiler::LooseAudit| {
        format!(
            "{:?} {:?} {:?} {}: {}",
            it.owner, it.subject, it.reads, it.audit.blocking, it.audit.sql
        )
    };
    insta::assert_snapshot!(loose.iter().map(describe).collect::<Vec<_>>().join("\n"), @r#"
    Some("ops") None {s.m} false: SELECT * FROM built.m AS "m" WHERE id > 1704501000000
    None Some(raw.t) {raw.t} true: SELECT * FROM "raw"."t" WHERE (TRUE) AND ((id) IS NULL)
    None Some(raw.t) {raw.t} false: SELECT * FROM "raw"."t" WHERE (TRUE) AND ((kind) NOT IN ('buy', 'view'))
    "#);
    assert_eq!(Vec::from_iter(project.properties.keys()), ["audit fresh", "audits of raw.t"]);
}

#[test]
fn built_in_audits_select_the_rows_that_fail() {
    let named = "
        not_null(columns := (id, n), condition := id > 1 OR n > 1), unique_values(columns := (id, n)),
        unique_combination_of_columns(columns := (id, n)), forall(criteria := (id > 0, n > 0)),
        accepted_values(column := n, is_in := (1, NULL)), not_accepted_values(column := 'N', is_in := 1),
        accepted_range(column := n, min_v := 0, max_v := 9), string_length_equal(column := n, v := 2),
        string_length_between(column := n, min_v := 1, inclusive := false), not_empty_string(column := n),
        mean_in_range(column := n, max_v := 9), stddev_in_range(column := n, min_v := 1, max_v := NULL),
        number_of_rows(threshold := 5), at_least_one(column := n), not_constant(column := n),
        not_null_proportion(column := n, threshold := 0.5), sequential_values(column := n, interval := 2),
        mutually_exclusive_ranges(lower_bound_column := id, upper_bound_column := n),
        match_regex_pattern_list(column := n, patterns := ('^1', '2$')),
        not_match_regex_pattern_list(column := n, patterns := '^1'),
        match_like_pattern_list(column := n, patterns := '1%'),
        not_match_like_pattern_list(column := n, patterns := '1%'),
        valid_uuid(column := n), valid_email(column := n), valid_url(column := n),
        valid_http_method(column := n), z_score(column := n, threshold := 3, condition := id > 1),
        kl_divergence(source_column := id, target_column := n, threshold := 0.1),
        chi_square(column_a := id, column_b := n, critical_value := 3.8, dependent := false)";
    let describe =
        |it: &RenderedAudit| format!("{}: {}", it.name, it.sql.replace("staging AS \"m\"", "m"));
    insta::assert_snapshot!(audits(&project(named)).iter().map(describe).collect::<Vec<_>>().join("\n"), @r#"
    not_null: SELECT * FROM m WHERE (id > 1 OR n > 1) AND ((id) IS NULL OR (n) IS NULL)
    unique_values: SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id) AS _occurrence_1, ROW_NUMBER() OVER (PARTITION BY n) AS _occurrence_2 FROM m WHERE (TRUE)) AS audited WHERE _occurrence_1 > 1 OR _occurrence_2 > 1
    unique_combination_of_columns: SELECT id, n, COUNT(*) AS _occurrences FROM m WHERE (TRUE) GROUP BY id, n HAVING COUNT(*) > 1
    forall: SELECT * FROM m WHERE (TRUE) AND (NOT (id > 0) OR NOT (n > 0))
    accepted_values: SELECT * FROM m WHERE (TRUE) AND ((n) NOT IN (1))
    not_accepted_values: SELECT * FROM m WHERE (TRUE) AND (("n") IN (1))
    accepted_range: SELECT * FROM m WHERE (TRUE) AND ((n) < (0) OR (n) > (9))
    string_length_equal: SELECT * FROM m WHERE (TRUE) AND (LENGTH(CAST((n) AS TEXT)) <> (2))
    string_length_between: SELECT * FROM m WHERE (TRUE) AND (LENGTH(CAST((n) AS TEXT)) <= (1))
    not_empty_string: SELECT * FROM m WHERE (TRUE) AND (CAST((n) AS TEXT) = '')
    mean_in_range: SELECT AVG(n) AS mean FROM m WHERE (TRUE) HAVING AVG(n) > (9)
    stddev_in_range: SELECT STDDEV_SAMP(n) AS stddev FROM m WHERE (TRUE) HAVING STDDEV_SAMP(n) < (1)
    number_of_rows: SELECT COUNT(*) AS row_count FROM m WHERE (TRUE) HAVING COUNT(*) <= (5)
    at_least_one: SELECT COUNT(*) AS row_count FROM m WHERE (TRUE) HAVING COUNT(*) > 0 AND COUNT((n)) = 0
    not_constant: SELECT COUNT(DISTINCT (n)) AS distinct_values FROM m WHERE (TRUE) HAVING COUNT(DISTINCT (n)) < 2
    not_null_proportion: SELECT COUNT((n)) AS not_null_count, COUNT(*) AS row_count FROM m WHERE (TRUE) HAVING COUNT((n)) <= COUNT(*) * (0.5)
    sequential_values: SELECT * FROM (SELECT *, (n) = LAG((n)) OVER (ORDER BY (n)) + (2) AS _in_sequence FROM m WHERE (TRUE)) AS audited WHERE NOT _in_sequence
    mutually_exclusive_ranges: SELECT * FROM (SELECT *, (id) <= (n) AS _is_range, (n) > LEAD((id)) OVER (ORDER BY (id), (n)) AS _overlaps FROM m WHERE (TRUE)) AS audited WHERE _is_range IS DISTINCT FROM TRUE OR _overlaps
    match_regex_pattern_list: SELECT * FROM m WHERE (TRUE) AND (NOT (CAST((n) AS TEXT) ~ ANY (ARRAY['^1', '2$'])))
    not_match_regex_pattern_list: SELECT * FROM m WHERE (TRUE) AND (CAST((n) AS TEXT) ~ ANY (ARRAY['^1']))
    match_like_pattern_list: SELECT * FROM m WHERE (TRUE) AND (NOT (CAST((n) AS TEXT) LIKE ANY (ARRAY['1%'])))
    not_match_like_pattern_list: SELECT * FROM m WHERE (TRUE) AND (CAST((n) AS TEXT) LIKE ANY (ARRAY['1%']))
    valid_uuid: SELECT * FROM m WHERE (TRUE) AND (CAST((n) AS TEXT) !~* '^[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$')
    valid_email: SELECT * FROM m WHERE (TRUE) AND (CAST((n) AS TEXT) !~* '^[a-z0-9_.+-]+@[a-z0-9-]+[.][a-z0-9.-]+$')
    valid_url: SELECT * FROM m WHERE (TRUE) AND (CAST((n) AS TEXT) !~ '^(https?|ftp)://[^[:space:]/$.?#][^[:space:]]+$')
    valid_http_method: SELECT * FROM m WHERE (TRUE) AND (CAST((n) AS TEXT) !~ '^(GET|HEAD|POST|PUT|PATCH|DELETE|CONNECT|OPTIONS|TRACE)$')
    z_score: SELECT * FROM m WHERE ABS((n) - (SELECT AVG(n) FROM m WHERE (id > 1))) / NULLIF((SELECT STDDEV_SAMP(n) FROM m WHERE (id > 1)), 0) > (3)
    kl_divergence: SELECT SUM(COALESCE(p.share * LN(p.share / q.share), CAST('Infinity' AS DOUBLE PRECISION))) AS kl_divergence FROM (SELECT (id) AS value, CAST(COUNT(*) / SUM(COUNT(*)) OVER () AS DOUBLE PRECISION) AS share FROM m WHERE (TRUE) AND (id) IS NOT NULL GROUP BY 1) AS p LEFT JOIN (SELECT (n) AS value, CAST(COUNT(*) / SUM(COUNT(*)) OVER () AS DOUBLE PRECISION) AS share FROM m WHERE (TRUE) AND (n) IS NOT NULL GROUP BY 1) AS q USING (value) HAVING SUM(COALESCE(p.share * LN(p.share / q.share), CAST('Infinity' AS DOUBLE PRECISION))) > (0.1)
    chi_square: SELECT SUM(POWER(observed - expected, 2) / expected) AS chi_square FROM (SELECT observed, SUM(observed) OVER (PARTITION BY a) * SUM(observed) OVER (PARTITION BY b) / SUM(observed) OVER () AS expected FROM (SELECT (id) AS a, (n) AS b, COUNT(*) AS observed FROM m WHERE (TRUE) AND (id) IS NOT NULL AND (n) IS NOT NULL GROUP BY 1, 2) AS pairs) AS cells HAVING SUM(POWER(observed - expected, 2) / expected) > (3.8)
    "#);
}
