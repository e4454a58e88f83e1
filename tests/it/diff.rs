//! The row diff. A case releases one query and plans another, or compares two tables on demand.

use assent::domain::diff::{DiffRules, RowDiff};
use assent::warehouse::postgres::{Postgres, Settings, VIEW_OWNER};
use assent::warehouse::{Login, Rowset, Warehouse as _};

use crate::support::*;

/// Gives added, removed, changed and unchanged, and the plan.
fn diff(world: &mut World, grain: &str, before: &str, after: &str) -> ([u64; 4], Value) {
    let header =
        if grain.is_empty() { "kind FULL".into() } else { format!("kind FULL, grain ({grain})") };
    world.model("s.t", &header, before);
    world.release();
    world.model("s.t", &header, after);
    let plan = world.plan();
    assert!(change(&plan, "s.t")["rows"].is_object(), "{:#}", plan["findings"]);
    (counts(change(&plan, "s.t")), plan)
}

/// Stores two queries' rows and compares them under `rules`. Gives the counts and the details.
#[track_caller]
pub fn compare(world: &World, before: &str, after: &str, mut rules: Value) -> ([u64; 4], Value) {
    world.sql(&format!(
        "DROP TABLE IF EXISTS old, new; CREATE TABLE old AS {before}; CREATE TABLE new AS {after}"
    ));
    (rules["source"], rules["target"]) = (json!("old"), json!("new"));
    let report = world.diff(rules);
    (counts(&report), report["tables"][0]["diff"].clone())
}

fn values(rows: &str) -> String {
    format!("SELECT a, b, c FROM (VALUES {rows}) AS v (a, b, c)")
}

#[test]
fn null_matches_null_in_keys_and_values() {
    let before = values("(1, NULL, 1), (1, '', NULL), (2, 'x', NULL), (3, 'x', 3), (4, 'x', 4)");
    let after = values("(1, NULL, 1), (1, '', NULL), (2, 'x', 2), (3, 'x', NULL), (5, NULL, 5)");
    let (counts, plan) = diff(&mut World::new(), "a, b", &before, &after);
    assert_eq!(counts, [1, 1, 2, 2]);
    let details = &change(&plan, "s.t")["diff"];
    assert_eq!(pluck(&details["columns"], "changed"), json!([0, 0, 2]));
    assert_eq!(
        (&details["samples"]["added"], &details["samples"]["removed"]),
        (&json!([["5", null, "5"]]), &json!([["4", "x", "4"]]))
    );
}

#[test]
fn a_repeated_key_multiplies_nothing() {
    let before = values(
        "(1, 'a', 0), (1, 'a', 0), (1, 'b', 0), (2, 'a', 0), (3, 'a', 0), (NULL, 'a', 0), (NULL, 'b', 0)",
    );
    let after =
        values("(1, 'a', 0), (1, 'c', 0), (2, 'b', 0), (3, 'a', 0), (3, 'b', 0), (NULL, 'a', 0)");
    let (counts, plan) = diff(&mut World::new(), "a", &before, &after);
    assert_eq!(counts, [2, 3, 1, 3]);
    assert_contains(
        findings(&plan, "diff").join("\n"),
        "its key (a) is not unique: rows share 3 values",
    );
    let details = &change(&plan, "s.t")["diff"];
    assert_eq!([&details["repeated_keys_before"], &details["repeated_keys_after"]], [2, 2]);
}

#[test]
fn without_a_key_rows_are_a_multiset() {
    let before = values("(1, 'a', NULL::int), (1, 'a', NULL), (2, 'a', 2)");
    let (counts, plan) =
        diff(&mut World::new(), "", &before, &values("(1, 'a', NULL::int), (2, 'a', 3)"));
    assert_eq!(counts, [1, 2, 0, 1]);
    assert_contains(&findings(&plan, "diff")[0], "without a grain");
}

#[test]
fn empty_tables_and_tables_with_no_shared_column() {
    let world = &mut World::new();
    let [none, also_none, one] =
        ["WHERE false", "WHERE 1 = 2", ""].map(|filter| format!("SELECT 1 AS a {filter}"));
    assert_eq!(diff(world, "a", &none, &one).0, [1, 0, 0, 0]);
    assert_eq!(diff(world, "a", &one, &none).0, [0, 1, 0, 0]);
    assert_eq!(diff(world, "a", &none, &also_none).0, [0, 0, 0, 0]);
    assert_eq!(diff(world, "", &one, "SELECT generate_series(1, 3) AS b").0, [2, 0, 0, 1]);
    let (counts, plan) = diff(world, "a", &none, "SELECT 1 AS a, 2 AS b WHERE false");
    assert_eq!(counts, [0, 0, 0, 0]);
    assert_eq!(pluck(&change(&plan, "s.t")["schema"]["added"], "name"), json!(["b"]));
}

#[test]
fn floats_agree_within_the_tolerance_and_all_else_exactly() {
    let world = &mut World::new();
    let floats = |list: &str| format!("SELECT a, b::float8 AS b FROM (VALUES {list}) AS v (a, b)");
    let before = floats(
        "(1, '0.30000000000000004'), (2, '1'), (3, 'NaN'), (4, 'Infinity'), (5, '1.7e308'), (6, '5e-324')",
    );
    let after =
        floats("(1, '0.3'), (2, '1.00000001'), (3, 'NaN'), (4, '1'), (5, '-1.7e308'), (6, '0')");
    assert_eq!(diff(world, "a", &before, &after).0, [0, 0, 4, 2]);
    assert_eq!(diff(world, "", &before, &after).0, [4, 4, 0, 2]);
    let noisy = "SELECT n + 1e-12::float8 AS b FROM generate_series(2, 100) AS n";
    assert_eq!(
        diff(world, "", "SELECT n::float8 AS b FROM generate_series(1, 100) AS n", noisy).0,
        [0, 1, 0, 99]
    );
    let exact = |number: &str| format!("SELECT 1 AS a, {number}::numeric AS b");
    assert_eq!(diff(world, "a", &exact("1.0"), &exact("1.00")).0, [0, 0, 0, 1]);
    assert_eq!(diff(world, "a", &exact("1"), &exact("1.0000000000001")).0, [0, 0, 1, 0]);
}

#[test]
fn types_without_equality_and_widened_types_compare() {
    let world = &mut World::new();
    let before = r#"SELECT 1 AS a, '{"x": 1, "y": 2}'::json AS j, point(1, 2) AS p, '<a/>'::xml AS x, ARRAY[1] AS l,
                    DATE '2024-01-01' AS d, 'v'::varchar(3) COLLATE "C" AS v, 7 AS n"#;
    let after = r#"SELECT 1::bigint AS a, '{"y": 2, "x": 1}'::json AS j, point(1, 2) AS p, '<a/>'::xml AS x,
                   ARRAY[1::bigint] AS l, TIMESTAMP '2024-01-01' AS d, 'v' AS v, 7.00 AS n"#;
    for grain in ["a", ""] {
        assert_eq!(diff(world, grain, before, after).0, [0, 0, 0, 1]);
    }
    assert_eq!(
        diff(world, "a", before, &after.replace("point(1, 2)", "point(2, 1)")).0,
        [0, 0, 1, 0]
    );
}

#[test]
fn a_diff_that_cannot_run_is_a_finding() {
    let mut world = World::new();
    world.model("s.t", "kind VIEW", "SELECT 1 / n AS a FROM generate_series(1, 2) AS n");
    world.release();
    world.model("s.t", "kind VIEW", "SELECT 1 / n AS a FROM generate_series(0, 2) AS n");
    assert_eq!(
        findings(&world.plan(), "diff"),
        ["suspicious s.t: its rows could not be compared: division by zero"]
    );
}

#[test]
fn a_model_without_a_grain_is_diffed_beside_those_with_one() {
    let mut world = World::new();
    let models =
        [("s.a", "kind FULL, grain id"), ("s.b", "kind FULL, grain id"), ("s.c", "kind FULL")];
    let mut plan = |value: u8| {
        let query = format!("SELECT 1 AS id, {value} AS v");
        models.iter().for_each(|(name, header)| world.model(name, header, &query));
        world.release()
    };
    plan(1);
    let plan = plan(2);
    let rows = models.map(|(name, _)| counts(change(&plan, name)));
    assert_eq!(rows, [[0, 0, 1, 0], [0, 0, 1, 0], [1, 1, 0, 0]]);
    assert_eq!(change(&plan, "s.c")["diff"]["key"], json!([]));
}

#[test]
fn every_type_tells_the_same_value_from_another() {
    let world = World::new();
    world.sql(
        "CREATE TYPE mood AS ENUM ('sad', 'glad');
         CREATE TYPE pair AS (n numeric, j json);
         CREATE DOMAIN amount AS numeric; CREATE DOMAIN price AS amount NOT NULL;
         CREATE DOMAIN document AS json; CREATE DOMAIN measure AS float8",
    );
    // A value, the same in another spelling or type, and a different one.
    let cases = [
        [
            r#"'{"a": 1, "b": [1, 2]}'::json"#,
            r#"'{"b": [1, 2], "a": 1.0}'::jsonb"#,
            r#"'{"a": 1, "b": [2, 1]}'::json"#,
        ],
        ["'null'::json", "'null'::jsonb", "NULL::json"],
        [r#"ARRAY['{"a":1,"b":2}'::json]"#, r#"ARRAY['{"b":2,"a":1}'::json]"#, "ARRAY['1'::json]"],
        ["'{{1,2},{3,NULL}}'::int[]", "'{{1.0,2},{3,NULL}}'::numeric[]", "'{1,2,3,NULL}'::int[]"],
        ["'{1,2}'::int[]", "'{1,2}'::bigint[]", "'[0:1]={1,2}'::int[]"],
        ["'{}'::text[]", "'{}'::varchar[]", "NULL::text[]"],
        ["'{NULL}'::text[]", "ARRAY[NULL::char(2)]", "ARRAY['NULL']"],
        ["'{0,NaN}'::float8[]", "'{-0,NaN}'::real[]", "'{0,1}'::float8[]"],
        ["box '(0,0),(1,4)'", "box '(1,4),(0,0)'", "box '(0,0),(2,2)'"],
        ["ARRAY[point(1, 2)]", "ARRAY[point(1.0, 2)]", "ARRAY[point(1, 2.0000001)]"],
        ["'<a/>'::xml", "'<a/>'::text", "'<b/>'::xml"],
        ["'NaN'::numeric", "'NaN'::float8", "'Infinity'::numeric"],
        ["'-Infinity'::real", "'-Infinity'::float8", "'Infinity'::real"],
        ["'-0'::float8", "0", "1e-300::float8"],
        ["0.1::real", "0.1::real::float8", "0.1::float8"],
        ["1.0000001::real", "1.0000001::real", "1.0000002::real"],
        ["9007199254740993", "9007199254740993.0", "9007199254740992"],
        ["1.5::money", "1.50", "1.51::money"],
        ["interval '1 mon'", "interval '1 month'", "interval '30 days'"],
        ["date 'infinity'", "timestamptz 'infinity'", "date '2024-01-01'"],
        ["'sad'::mood", "'sad'::text", "'glad'::mood"],
        [
            r#"(1.0, '{"a":1,"b":2}')::pair"#,
            r#"(1.00, '{"b":2,"a":1}')::pair"#,
            "(1.0, NULL)::pair",
        ],
        ["(NULL, NULL)::pair", "(NULL, NULL)::pair", "NULL::pair"],
        ["'a'::char(3)", "'a'::text", "'a '::text"],
        ["1.0::price", "1.00::amount", "1.01::price"],
        [r#"'{"a":1,"b":2}'::document"#, r#"'{"b":2,"a":1}'::document"#, "'{}'::document"],
        ["'-0'::measure", "0::measure", "1::measure"],
        ["numrange(1.0, 2)", "numrange(1.00, 2)", "numrange(1, 2, '[]')"],
        [r"'\x00'::bytea", r"'\000'::bytea", "''::bytea"],
    ];
    let row = |version: usize| {
        let columns =
            cases.iter().enumerate().map(|(at, case)| format!(", {} AS v{at}", case[version]));
        format!("SELECT 1 AS id{}", String::from_iter(columns))
    };
    for (version, changed) in [(1, 0), (2, 1)] {
        let (_, details) = compare(&world, &row(0), &row(version), json!({"key": ["id"]}));
        for (at, case) in cases.iter().enumerate() {
            assert_eq!(details["columns"][at + 1]["changed"], changed, "{case:?}");
        }
    }
    let every_column = Vec::from_iter((0..cases.len()).map(|at| format!("v{at}")));
    for rules in [json!({}), json!({"key": every_column})] {
        assert_eq!(compare(&world, &row(0), &row(1), rules.clone()).0, [0, 0, 0, 1]);
        assert_eq!(compare(&world, &row(0), &row(2), rules).0, [1, 1, 0, 0]);
    }
    let [empty, null] = ["'{}'", "NULL"].map(|list| format!("SELECT {list}::int[] AS l"));
    assert_eq!(compare(&world, &empty, &null, json!({"key": ["l"]})).0, [1, 1, 0, 0]);
}

#[test]
fn a_tolerance_is_stated_and_holds_with_or_without_a_key() {
    let world = World::new();
    let before =
        "SELECT 1 AS id, 0.3::float8 AS f, 0.3 AS n, 10 AS i, '{0.3}'::float8[] AS l, 'x' AS t";
    let after = "SELECT 1 AS id, 0.1::float8 + 0.2 AS f, 0.305 AS n, 12 AS i, ARRAY[0.1::float8 + 0.2] AS l, 'x' AS t";
    for (key, beyond) in [(json!(["id"]), [0, 0, 1, 0]), (json!([]), [1, 1, 0, 0])] {
        let rules = |n| json!({"key": key, "tolerance": {"n": n, "i": 2, "t": 1}});
        let (counts, details) = compare(&world, before, after, rules(0.005));
        assert_eq!((counts, &details["float_tolerance"]), ([0, 0, 0, 1], &json!(1e-9)));
        assert_eq!(
            pluck(&details["columns"], "tolerance"),
            json!([null, null, 0.005, 2.0, null, null])
        );
        assert_eq!(details["columns"][2]["after"]["numbers"]["sum"], "0.305");
        assert_eq!(compare(&world, before, after, rules(0.0049)).0, beyond);
    }
}

#[test]
fn without_a_key_a_count_that_may_be_too_high_says_so() {
    let world = World::new();
    let near = |before: &str, after: &str| {
        let rules = json!({"tolerance": {"a": 1, "b": 1}});
        let (counts, details) = compare(&world, &values(before), &values(after), rules);
        (counts, details["upper_bound"] == true)
    };
    // The noise in `a` turns the rows' order round.
    assert_eq!(near("(1, 10, 0), (2, 20, 0)", "(2, 10, 0), (1, 20, 0)"), ([0, 0, 0, 2], false));
    assert_eq!(near("(1, 0, 0)", "(3, 0, 0)"), ([1, 1, 0, 0], false));
    // In sorted order 1.5 meets 0, though it is near 1.
    assert_eq!(near("(0, 0, 0), (1, 0, 0)", "(1.5, 0, 0)"), ([1, 2, 0, 0], true));
}

#[test]
fn each_column_has_its_null_share_and_numbers_their_shift() {
    let world = World::new();
    let before =
        values("(1, 1.50, 1::float8), (2, 2.50, 1.7e308), (3, NULL, 1.7e308), (4, 5, '-0')");
    let after = values("(1, NULL, 'NaN'::float8), (2, 3.50, '-Infinity'), (3, NULL, 0), (4, 5, 0)");
    let columns = &compare(&world, &before, &after, json!({"key": ["a"]})).1["columns"];
    assert_eq!(columns[0]["after"], json!({"nulls": 0, "null_share": 0.0, "numbers": null}));
    let numbers = |[sum, mean, min, max]: [&str; 4]| json!({"sum": sum, "mean": mean, "min": min, "max": max});
    assert_eq!(
        [&columns[1]["before"], &columns[1]["after"]],
        [
            &json!({"nulls": 1, "null_share": 0.25, "numbers": numbers(["9.00", "3", "1.5", "5"])}),
            &json!({"nulls": 2, "null_share": 0.5, "numbers": numbers(["8.50", "4.25", "3.5", "5"])})
        ]
    );
    let floats = &columns[2]["before"]["numbers"];
    assert_eq!([&floats["min"], &floats["max"]], ["0", "1.7e+308"]);
    assert_eq!(columns[2]["after"]["numbers"], numbers(["NaN", "NaN", "-Infinity", "NaN"]));
}

const SALES: &str = "SELECT n AS id, DATE '2024-01-01' + n / 100 AS day, (ARRAY['EU', 'it''s', 'US'])[n % 4] AS region,
                            n % 7 = 0 AS gift, 1.0 AS total FROM generate_series(0, 1999) AS n";

fn raised(condition: &str) -> String {
    format!(
        "SELECT id, day, region, gift, total + ({condition})::int AS total FROM ({SALES}) AS sales"
    )
}

fn places(diff: &RowDiff) -> Vec<String> {
    diff.concentration.iter().map(ToString::to_string).collect()
}

#[test]
fn a_change_is_placed_only_where_it_is_concentrated() {
    let world = World::new();
    let placed = |after: &str, key: &[&str]| {
        places(
            &serde_json::from_value(compare(&world, SALES, after, json!({"key": key})).1).unwrap(),
        )
    };
    assert_eq!(
        placed(&raised("region IS NULL"), &["id"]),
        ["all of it is where `region` is NULL (25% of the rows)"]
    );
    assert_eq!(
        placed(&raised("id BETWEEN 200 AND 499 AND id % 4 = 2"), &["id"]),
        [
            "all of it is where `day` is between 2024-01-03 and 2024-01-05 (15% of the rows)",
            "all of it is where `region` is 'it''s' (25% of the rows)"
        ]
    );
    assert_eq!(
        placed(&format!("{SALES} WHERE n % 7 > 0 AND n % 101 > 0"), &[]),
        ["94% of it is where `gift` is 'true' (14% of the rows)"]
    );
    assert_eq!(
        placed(&SALES.replace("1999", "2099"), &["id"]),
        ["all of it is where `day` is 2024-01-21 (4% of the rows)"]
    );
    for even in ["id % 11 = 0", "true", "id = 5", "false"] {
        assert_eq!(placed(&raised(even), &["id"]), [""; 0], "{even}");
    }
}

#[test]
fn a_models_time_column_comes_before_any_other_date() {
    let mut world = World::new();
    let header = "kind INCREMENTAL_BY_TIME_RANGE (time_column (ds, '%Y%m%d')), grain id";
    for (environment, raise) in [("prod", "false"), ("dev", "id < 200")] {
        let query =
            format!("SELECT *, to_char(day, 'YYYYMMDD') AS ds FROM ({}) AS t", raised(raise));
        world.model("s.t", header, &query);
        world.ship(&world.plan_with(json!({"environment": environment})));
    }
    let report = world.diff(json!({"source": "s.t", "target": "s__dev.t"}));
    assert_eq!(
        places(&serde_json::from_value(report["tables"][0]["diff"].clone()).unwrap()),
        ["all of it is where `ds` is between 20240101 and 20240102 (10% of the rows)"]
    );
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let world = World::new();
    let rows = |offset: u8, order: &str| {
        format!(
            "SELECT n % 40 AS id, (n + {offset}) / 7::float8 AS x FROM generate_series(1, 50) AS n ORDER BY n {order}"
        )
    };
    for rules in [json!({}), json!({"key": ["id"]})] {
        let [up, down] = ["ASC", "DESC"]
            .map(|order| compare(&world, &rows(0, order), &rows(1, order), rules.clone()));
        assert_eq!(up.1["samples"]["added"].as_array().unwrap().len(), 5);
        assert_eq!(up, down);
    }
}

#[test]
fn columns_may_be_many_and_have_any_name() {
    let world = World::new();
    let named = |value| {
        format!(r#"SELECT 1 AS "ID", {value} AS id, 0 AS side, 0 AS present, 0 AS c0, 0 AS "a""b""#)
    };
    let (counts, details) = compare(&world, &named(1), &named(2), json!({"key": ["ID"]}));
    assert_eq!(
        (counts, pluck(&details["columns"], "changed")),
        ([0, 0, 1, 0], json!([0, 1, 0, 0, 0, 0]))
    );

    let wide = |width: usize, rows: &str| {
        let types = ["int", "float8", "text"];
        let columns = (1..width).map(|at| format!(", n::{} AS v{at}", types[at % 3]));
        format!("SELECT n / 10 AS id{} FROM unnest(ARRAY[{rows}]) AS n", String::from_iter(columns))
    };
    let (before, after) = (wide(800, "10, 20, 21, 30"), wide(800, "11, 20, 22, 30"));
    assert_eq!(compare(&world, &before, &after, json!({"key": ["id"]})).0, [1, 1, 1, 2]);
    assert_eq!(compare(&world, &before, &after, json!({})).0, [2, 2, 0, 2]);
    world.sql(&format!("CREATE TABLE wider AS {}", wide(801, "1")));
    let refused = world.diff(json!({"source": "wider", "target": "wider"}));
    assert_contains(&refused["error"], "at most 800 columns, not 801");
}

#[test]
fn a_restricted_column_is_marked_and_places_no_change() {
    let world = World::new();
    let after = raised("id < 300 AND region IS NULL");
    assert_eq!(
        compare(&world, SALES, &after, json!({"key": ["id"]})).1["concentration"][1]["column"],
        "region"
    );
    let rules = DiffRules {
        key: vec!["id".into()],
        time_column: Some("day".into()),
        restricted: ["day".into(), "region".into()].into(),
        ..DiffRules::default()
    };
    let diff = diff_directly(&world, &rules);
    assert_eq!(
        Vec::from_iter(diff.columns.iter().map(|it| it.restricted)),
        [false, true, true, false, false]
    );
    assert_eq!(places(&diff), [""; 0]);
}

/// Compares `old` and `new` under rules that no request can state.
fn diff_directly(world: &World, rules: &DiffRules) -> RowDiff {
    let url = |login| CLUSTER.url(login, &world.databases.warehouse);
    let settings = Settings {
        naming: Default::default(),
        publisher_url: url("publisher"),
        builder_url: url("builder"),
        runner_url: url("runner"),
        view_owner: VIEW_OWNER.into(),
        concurrency: 1,
        statement_timeout: std::time::Duration::from_secs(120),
    };
    block_on(async {
        let warehouse = Postgres::connect(&settings, &Default::default()).await.unwrap();
        let columns = warehouse.columns_of(Login::Builder, "TABLE old").await.unwrap();
        let [old, new] =
            ["old", "new"].map(|sql| Rowset { sql: sql.into(), columns: columns.clone() });
        warehouse.diff(Login::Builder, Some(&old), Some(&new), rules).await.unwrap().1
    })
}
