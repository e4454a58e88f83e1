//! Macros and Jinja, through whole models.

use crate::compiler::project::tests::{compile, errors, lines, model, name, query, with_context};
use crate::compiler::tokens::normalise;

const OTHER_FILES: &str = "
--- config.yaml
variables: {Floor: -10, on: true, word: it's, words: [a, b c], source: raw, sizes: {z: 1, a: 2}}
--- macros/money.sql
{% macro cents(column) %}({{ column }} * {{ hundred() }}){% endmacro %}
--- macros/numbers.sql
{% macro hundred() %}100{% endmacro %}
--- models/a.sql
MODEL (name s.a); SELECT 1 AS id, 2 AS \"Day\", 3 AS only_a
--- models/b.sql
MODEL (name s.b); SELECT @STAR(s.a, exclude := [only_a]), 4 AS only_b FROM s.a";

/// A model whose query and statements are `body`.
fn project(body: &str) -> String {
    format!("MODEL (name s.m, kind INCREMENTAL_UNMANAGED);\n{body}{OTHER_FILES}")
}

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(query(&project(body)), normalise(expected));
}

#[track_caller]
fn check_error(body: &str, expected: &str) {
    assert_eq!(errors(&project(body)), format!("models/m.sql:{expected}"));
}

#[test]
fn text_beside_a_dot_is_a_name() {
    check(
        "SELECT t.@word AS a FROM @source.t, @VAR('none', 'Raw').u",
        r#"SELECT t."it's" AS a FROM "raw".t, "Raw".u"#,
    );
    let named = compile("MODEL (name @VAR('schema', 's').m); SELECT 1 AS a");
    assert!(named.models.contains_key(&name("s.m")));
    assert!(errors(&project("SELECT * FROM @VAR('none', '_assent').t")).contains("Assent's own"));
}

#[test]
fn variables_are_values() {
    check(
        "SELECT 1-@FLOOR AS a, @floor::text AS b, @word AS c, '@word' AS d FROM t WHERE @on AND x IN @words",
        "SELECT 1 - -10 AS a, (-10)::text AS b, 'it''s' AS c, '@word' AS d FROM t WHERE TRUE AND x IN ('a', 'b c')",
    );
    check(
        "SELECT @VAR('on') AS a, @VAR('none', 7) AS b, @VAR('none') AS c",
        "SELECT TRUE AS a, 7 AS b, NULL AS c",
    );
}

#[test]
fn pasted_text_stays_a_name() {
    check(
        "SELECT a AS id_@source, b AS @{word}_x, c AS \"@{source} X\", @'@{word} a@b' AS d FROM @{source}.t",
        "SELECT a AS id_raw, b AS \"it's_x\", c AS \"raw X\", 'it''s a@b' AS d FROM raw.t",
    );
}

#[test]
fn postgresql_keeps_its_operators() {
    let rendered =
        query(&project("SELECT a @> b AS x, v @@to_tsquery('q') AS y, a <@ARRAY[1] AS z FROM t"));
    assert!(rendered.contains("@to_tsquery") && rendered.contains("@array"), "{rendered}");
}

#[test]
fn what_sqlmesh_lets_pass_is_mended() {
    check(
        "SELECT a::DOUBLE AS string, CAST(b AS DateTime) AS b, c::double precision AS c, [[1], [2],][1] AS d,
           EXTRACT(day FROM (SELECT now())) AS e, a IS DISTINCT FROM (SELECT 1) AS f,
         FROM (SELECT * FROM t) JOIN (SELECT 1 AS z) ON TRUE JOIN (SELECT 2 AS y) u ON TRUE",
        "SELECT a::double precision AS string, CAST(b AS timestamp) AS b, c::double precision AS c, ARRAY[[1], [2]][1] AS d,
           EXTRACT(day FROM (SELECT now())) AS e, a IS DISTINCT FROM (SELECT 1) AS f
         FROM (SELECT * FROM t) AS _q_0 JOIN (SELECT 1 AS z) AS _q_1 ON TRUE JOIN (SELECT 2 AS y) u ON TRUE",
    );
}

#[test]
fn time_variables_cover_the_batch() {
    check(
        "SELECT ROW(@start_ds, @end_date, @start_ts, @end_dt, @start_epoch, @end_epoch, @end_millis, @end_hour, @latest_tstz)",
        "SELECT ROW('2024-01-01', CAST('2024-01-02' AS DATE), '2024-01-01 00:00:00',
           CAST('2024-01-02 23:59:59.999999+00:00' AS TIMESTAMPTZ), 1704067200.0, 1704239999.999,
           1704239999999, 23, '2024-01-06 00:30:00+00:00')",
    );
    assert!(
        errors("MODEL (name s.m, kind FULL); SELECT @start_ds AS a")
            .contains("only incremental models")
    );
}

#[test]
fn lambdas_map_filter_and_fold() {
    check(
        "SELECT @EACH(@words, w -> SUM((t.w = w)::int) AS @{w}_n), @EACH([(1, p), (2, q)], (n, c) -> n AS c) FROM t",
        "SELECT SUM((t.w = 'a')::int) AS a_n, SUM((t.w = 'b c')::int) AS \"b c_n\", 1 AS p, 2 AS q FROM t",
    );
    check(
        "SELECT @REDUCE(@EACH(@FILTER([1, 2, 3], n -> n <> 2), n -> c_@n), (a, b) -> a + b) AS x FROM t",
        "SELECT c_1 + c_3 AS x FROM t",
    );
}

#[test]
fn definitions_hide_variables_and_may_build_on_them() {
    check(
        "SELECT @twice(@floor) AS a, @add(y := 1, x := 2) AS b, 1 = ANY(@list) AS c, 1 IN @list AS d;
         @DEF(floor, @floor + 1); @DEF(twice, x -> @add(x, x)); @DEF(add, (x, y) -> (x + y)); @DEF(list, [1, 2]);",
        "SELECT (-10 + 1 + -10 + 1) AS a, (2 + 1) AS b, 1 = ANY(ARRAY[1, 2]) AS c, 1 IN (1, 2) AS d",
    );
}

#[test]
fn a_branch_that_is_missing_takes_its_comma_along() {
    check(
        "SELECT @IF(FALSE, a), b, @IF(@floor > 0, c), @IF(@word LIKE 'i_%s', d, e), @IF(NOT @on, f) FROM t",
        "SELECT b, d FROM t",
    );
}

#[test]
fn constants_are_computed() {
    for (expression, value) in [
        ("7 / 2 + 7 % 4 * -1", "0"),
        ("7.0 / 2", "3.5"),
        ("UPPER(@source) || '_' || 1", "'RAW_1'"),
        ("'a' IN @words AND 2 NOT BETWEEN 3 AND 4", "TRUE"),
        ("NULL = 1 OR NULL IS NOT NULL", "NULL"),
        ("CASE @source WHEN 'x' THEN 1 WHEN 'raw' THEN '2'::int END", "2"),
        ("@end_date > '2024-01-01'", "TRUE"),
    ] {
        check(&format!("SELECT @EVAL({expression}) AS x"), &format!("SELECT {value} AS x"));
    }
    check("SELECT @SQL('a + @floor') AS x FROM t", "SELECT a + -10 AS x FROM t");
}

#[test]
fn clauses_are_kept_or_dropped() {
    let body = "@WITH(?) c AS (SELECT 1 AS id) SELECT t.a FROM t LEFT OUTER @JOIN(?) c ON LEFT(t.a, 1) = 'x'
                JOIN u ON TRUE @WHERE(?) t.a IN (SELECT 'x' LIMIT 1) @GROUP_BY(?) t.a @HAVING(?) COUNT(*) > 1
                @ORDER_BY(?) 1, t.a @LIMIT(?) 5";
    check(&body.replace('?', "FALSE"), "SELECT t.a FROM t JOIN u ON TRUE");
    check(
        &body.replace('?', "TRUE"),
        &body.replace("(?)", "").replace('@', "").replace("_BY", " BY"),
    );
    check(
        "@WITH(FALSE) a AS (SELECT 1), @WITH(TRUE) b AS (SELECT 2 AS x), @WITH(FALSE) c AS (SELECT 3) SELECT x FROM b",
        "WITH b AS (SELECT 2 AS x) SELECT x FROM b",
    );
}

#[test]
fn star_and_union_know_the_columns_of_models() {
    check(
        "SELECT @STAR(s.b, x, [id], prefix := 'B_') FROM s.b AS x",
        "SELECT \"x\".\"Day\" AS \"B_Day\", \"x\".\"only_b\" AS \"B_only_b\" FROM built.b AS x",
    );
    check(
        "@UNION('distinct', s.a, s.b)",
        "SELECT \"id\", \"Day\" FROM built.a AS \"a\" UNION SELECT \"id\", \"Day\" FROM built.b AS \"b\"",
    );
    check("@UNION(1 > 2, s.a, s.b)", "SELECT \"id\", \"Day\" FROM built.a AS \"a\"");
}

#[test]
fn star_over_unknown_columns_compiles_but_never_runs() {
    let project = compile(&project("SELECT @STAR(raw.t, exclude := [secret]) FROM raw.t"));
    assert!(lines(&project.warnings).contains("needs the columns of `raw.t`"));
    assert!(
        with_context(&project, |context| project.render(&project.models[&name("s.m")], context))
            .is_err()
    );
}

#[test]
fn macros_write_sql() {
    for (call, sql) in [
        ("@AND(a OR b, NULL, @OR())", "((a OR b) AND (TRUE))"),
        (
            "@SAFE_SUB(a, b)",
            "CASE WHEN (a) IS NULL AND (b) IS NULL THEN NULL ELSE COALESCE(a, 0) - COALESCE(b, 0) END",
        ),
        ("@SAFE_DIV(a + 1, b)", "(CAST(a + 1 AS DOUBLE PRECISION) / NULLIF(b, 0))"),
        ("ROUND(100 * @SAFE_DIV(a, b), 2)", "ROUND(100 * (CAST(a AS NUMERIC) / NULLIF(b, 0)), 2)"),
        (
            "@GENERATE_SURROGATE_KEY(a)",
            "MD5(COALESCE(CAST(a AS TEXT), '_sqlmesh_surrogate_key_null_'))",
        ),
        (
            "@PIVOT(a, ['X y'], suffix := '_n')",
            "SUM(CASE WHEN a = 'X y' THEN 1 ELSE 0 END) AS \"X y_n\"",
        ),
        ("@RESOLVE_TEMPLATE('@{schema_name}/@{table_name}')", "'s/m'"),
    ] {
        check(&format!("SELECT {call} FROM t"), &format!("SELECT {sql} FROM t"));
    }
    check(
        "@DEDUPLICATE(t, [a, b], ['c desc'])",
        "SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY a, b ORDER BY c desc) AS _w FROM t) AS _t WHERE _w = 1",
    );
}

#[test]
fn jinja_runs_before_macros() {
    check(
        "JINJA_QUERY_BEGIN;
         SELECT {# it's a comment; #}
         {% for name, n in var('sizes').items() %}{{ cents(n) }} AS {{ name }},{% endfor %}
         '{{ end_ds }}' AS day, @floor AS floor, {{ var('none', default=5) }} AS five
         FROM {{ this_model }};
         JINJA_END;",
        "SELECT (1 * 100) AS z, (2 * 100) AS a, '2024-01-02' AS day, -10 AS floor, 5 AS five FROM staging AS \"m\"",
    );
}

#[test]
fn errors_point_into_the_file() {
    check_error("SELECT @flor", "2:8: unknown variable `@flor` (did you mean `@floor`?)");
    check_error("SELECT @EAHC([1], x -> x)", "2:8: unknown macro `@EAHC` (did you mean `@EACH`?)");
    check_error("SELECT @EVAL(1 / 0)", "2:16: cannot work out 1 / 0");
    check_error(
        "SELECT @EACH([1, 2], n -> n AS c_@n),\n  @IF(@on, only_aa) FROM s.a",
        "3:12: there is no column `only_aa` (did you mean `only_a`?)",
    );
    check_error(
        "JINJA_QUERY_BEGIN;\nSELECT {{ cents(1) }},\n  {{ nope }}\nJINJA_END;",
        "4:6: cannot render the Jinja: `nope` is undefined",
    );
    let python = "MODEL (name s.m); SELECT @f(1)\n--- macros/f.py\nimport x\n@macro()\ndef f(evaluator): pass";
    assert!(errors(python).contains("`@f`, from macros/f.py, needs Python"));
}

#[test]
fn expansion_has_limits() {
    let doubling: String = (1..40).map(|n| format!("@DEF(d{n}, @d{0} + @d{0});", n - 1)).collect();
    let jinja = |code: &str| format!("JINJA_QUERY_BEGIN; SELECT {code} JINJA_END;");
    for (body, expected) in [
        (format!("@DEF(d0, 1); {doubling} SELECT @d39"), "limit of 16 MiB"),
        (format!("SELECT {}1{}", "@IF(TRUE, ".repeat(100), ")".repeat(100)), "limit of 64 levels"),
        (format!("SELECT @EVAL({}1)", "NOT ".repeat(10_000)), "limit of 64 levels"),
        (
            jinja("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"),
            "limit of 500,000 steps",
        ),
        (jinja("{% set n = namespace() %}{% set n.x = [n] %}{{ n.x }}"), "only by its attributes"),
        (
            jinja("{% set f = namespace %}{% set n = f() %}{% set n.x = n %}{{ n }}"),
            "only by its attributes",
        ),
        (jinja("{{\u{a0}1 }}"), "this is a no-break space"),
        (jinja("{{ 'x' * 90000000 }}"), "limit of 500,000 steps"),
        (jinja("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"), "recursion limit"),
        (jinja(&format!("{{{{ a{} }}}}", "+a".repeat(16_000))), "cannot render"),
        (
            jinja(
                "{% set n = namespace(x=[]) %}{% for i in range(40000) %}{% set n.x = [n.x] %}{% endfor %}{{ n.x }}{{ stop }}",
            ),
            "cannot render",
        ),
    ] {
        let found = errors(&project(&body));
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn a_condition_on_the_time_makes_every_branch_count() {
    let data = |body: &str| model(&project(body)).data_properties;
    let branching = "SELECT @IF(@start_ds < '2024-01-01', 1, LATER) AS a";
    assert_ne!(data(&branching.replace("LATER", "2")), data(&branching.replace("LATER", "3")));
    let jinja = "JINJA_QUERY_BEGIN; SELECT {{ 1 if start_ds < '2024' else LATER }} AS a JINJA_END;";
    assert_ne!(data(&jinja.replace("LATER", "2")), data(&jinja.replace("LATER", "3")));
    assert_eq!(data("SELECT @IF(@on, @start_ds) AS a"), data("SELECT 1 AS b"));
    assert_eq!(
        data("JINJA_QUERY_BEGIN; SELECT '{{ start_ds }}' AS a JINJA_END;"),
        data("SELECT 1 AS b")
    );
    let later = model(&project("SELECT id FROM @IF(@start_ds < '2024-01-01', s.a, s.b)"));
    assert!(later.depends_on.contains(&name("s.b")));
}
