//! Finding relations in SQL, and pointing it at other tables.

use super::*;

fn found(sql: &str) -> String {
    let names = relations(sql, &|name| name.schema == "s");
    names.iter().map(Name::to_string).collect::<Vec<_>>().join(" ")
}

/// Points every relation of schema `s` at `T`.
fn retargeted(sql: &str) -> String {
    retarget(sql, &|name| (name.schema == "s").then(|| "T".to_owned()))
}

#[test]
fn finds_relations_wherever_a_query_can_name_them() {
    for (sql, expected) in [
        (
            "SELECT 1 FROM DB.S.A x, (s.b JOIN s.\"C\" ON true) LEFT JOIN ONLY s.d USING (id), e",
            "public.e s.\"C\" s.a s.b s.d",
        ),
        ("SELECT (SELECT 1 FROM s.a), 2 WHERE x IN (TABLE s.b) ORDER BY s.c, s.d", "s.a s.b"),
        ("SELECT extract(day FROM s.a), x IS DISTINCT FROM s.b, s.from FROM s.c s", "s.c"),
        ("SELECT 1 FROM s.f(s.a, s.b), LATERAL s.g(), ROWS FROM (s.h()), current_date, s.c", "s.c"),
        ("SELECT 1 FROM s.a JOIN s.b ON (update = x) AND y = ARRAY[s.x, s.y], s.c", "s.a s.b s.c"),
        ("SELECT 'FROM s.a' AS as /* FROM s.b */ FROM s.c", "s.c"),
    ] {
        assert_eq!(found(sql), expected, "{sql}");
    }
}

#[test]
fn a_cte_hides_a_name_only_where_it_is_visible() {
    for (sql, expected) in [
        ("WITH a AS (SELECT 1) SELECT 1 FROM a, s.a", "s.a"),
        ("WITH a AS (SELECT 1 FROM a, b), b AS (TABLE a) TABLE b", "public.a public.b"),
        ("WITH RECURSIVE a AS (SELECT 1 FROM a, b), b (x) AS MATERIALIZED (SELECT 1) TABLE b", ""),
        ("WITH RECURSIVE a AS (TABLE b) CYCLE x, y SET c USING p, b AS (SELECT 1) TABLE a", ""),
        ("SELECT (WITH a AS (SELECT 1) TABLE a) FROM a", "public.a"),
    ] {
        assert_eq!(found(sql), expected, "{sql}");
    }
}

#[test]
fn replaces_names_and_keeps_the_rest_of_the_text() {
    for (sql, expected) in [
        ("SELECT a.x /* s.a */ FROM S . A, raw.b", "SELECT a.x /* s.a */ FROM T AS \"a\", raw.b"),
        ("SELECT s.a.x, db.s.a.* FROM db.s.a", "SELECT \"a\".x, \"a\".* FROM T AS \"a\""),
        ("SELECT s.a FROM s.a AS s JOIN s.b b ON s.b", "SELECT s.a FROM T AS s JOIN T b ON s.b"),
        ("SELECT 1 FROM ONLY (s.a) WHERE true", "SELECT 1 FROM T AS \"a\" WHERE true"),
        ("TABLE s.a LIMIT 1", "SELECT * FROM T AS \"a\" LIMIT 1"),
        (
            "SELECT s.a.x FROM s.a GROUP BY DISTINCT 1",
            "SELECT \"a\".x FROM T AS \"a\" GROUP BY DISTINCT 1",
        ),
    ] {
        assert_eq!(retargeted(sql), expected);
    }
}

#[test]
fn namesakes_from_two_schemas_keep_apart() {
    let sql = retargeted("SELECT s.a.x, raw.a.y FROM s.a, raw.a");
    let alias = sql.split(['"']).nth(1).unwrap();
    assert_eq!(sql.replace(alias, "?"), "SELECT \"?\".x, raw.a.y FROM T AS \"?\", raw.a");
    let nested = retargeted("SELECT a.x, (SELECT s.a.x + a.y FROM raw.b a) FROM s.a");
    assert_eq!(
        nested.replace(alias, "?"),
        "SELECT \"?\".x, (SELECT \"?\".x + a.y FROM raw.b a) FROM T AS \"?\""
    );
}

#[test]
fn retargets_statements() {
    for (sql, expected) in [
        ("CREATE INDEX ON s.a USING btree (x)", "CREATE INDEX ON T USING btree (x)"),
        ("COMMENT ON COLUMN s.a.x IS 's.a'", "COMMENT ON COLUMN T.x IS 's.a'"),
        ("REVOKE SELECT ON s.a FROM s", "REVOKE SELECT ON T FROM s"),
        ("DELETE FROM s.a USING s.b s WHERE s.a", "DELETE FROM T AS \"a\" USING T s WHERE s.a"),
        ("UPDATE s.a SET x = s.b.x FROM s.b", "UPDATE T AS \"a\" SET x = \"b\".x FROM T AS \"b\""),
        ("INSERT INTO s.a (x) TABLE s.b", "INSERT INTO T AS \"a\" (x) SELECT * FROM T AS \"b\""),
        (
            "CREATE TEMP TABLE t AS SELECT 1 FROM s.a",
            "CREATE TEMP TABLE t AS SELECT 1 FROM T AS \"a\"",
        ),
    ] {
        assert_eq!(retargeted(sql), expected);
    }
}

#[test]
fn wants_the_relations_and_functions_of_a_query() {
    let wants = wants("SELECT util.Clean(e.kind) FROM raw.events e");
    assert_eq!(Vec::from_iter(wants.relations), [name("raw.events")]);
    assert_eq!(Vec::from_iter(wants.functions), ["clean", "events", "kind"]);
}
