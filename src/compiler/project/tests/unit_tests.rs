//! YAML unit tests, as far as the SQL that they run.

use super::*;
use crate::compiler::{Column, Fixture, Target, TestCase};

const MODEL: &str = "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column \"Day\"));
WITH picked AS (SELECT * FROM raw.t WHERE ds BETWEEN @start_date AND @end_ds ORDER BY id), other AS (SELECT 1)
SELECT id * @factor AS id, CURRENT_DATE AS \"Day\", now() AS at FROM picked
--- config.yaml
variables: {factor: 1}
--- tests/rows.csv
id;ds
1;
--- tests/test_m.yaml
";

fn project(inputs: &str, rest: &str) -> String {
    format!("{MODEL}test_m:\n  model: s.m\n  inputs: {inputs}\n  {rest}")
}

fn cases(text: &str) -> Result<Vec<TestCase>, Diagnostic> {
    let project = compile(text);
    let test = &project.tests[0];
    test.cases(
        &project.render_test(test, None, &|name| {
            test.inputs.contains_key(name).then(|| "(input)".into())
        })?,
        project.target(),
    )
}

fn input(data: &str) -> Fixture {
    let project = compile(&project(&format!("{{raw.t: {data}}}"), "outputs: {query: []}"));
    project.tests[0].inputs[&name("raw.t")].clone()
}

fn columns(columns: &[(&str, &str)]) -> Vec<Column> {
    columns
        .iter()
        .map(|(name, data_type)| Column {
            name: name.to_string(),
            data_type: data_type.to_string(),
        })
        .collect()
}

#[test]
fn a_test_sets_the_variables_and_the_clock() {
    let rest =
        "vars: {start: 2024-01-01, end: 2024-01-02, execution_time: 2024-03-04 05:06:07, FACTOR: 3}
  outputs:
    ctes: {picked: {partial: true, rows: [{ID: 1}]}}
    query: [{id: 3, day: 2024-03-04}]";
    let cases = cases(&project("{raw.t: []}", rest)).unwrap();
    let describe = |it: &TestCase| {
        format!(
            "{}, partial {}, ordered {}: {:?}\n{}",
            it.label, it.partial, it.ordered, it.expected.data, it.sql
        )
    };
    insta::assert_snapshot!(cases.iter().map(describe).collect::<Vec<_>>().join("\n\n"), @r#"
    CTE picked, partial true, ordered true: Rows { columns: ["id"], rows: [[Number(1)]] }
    WITH picked AS (SELECT * FROM (input) AS "t" WHERE ds BETWEEN CAST('2024-01-01' AS DATE) AND '2024-01-02' ORDER BY id), other AS (SELECT 1)
    SELECT * FROM picked

    query, partial false, ordered false: Rows { columns: ["id", "Day"], rows: [[Number(3), String("2024-03-04")]] }
    WITH picked AS (SELECT * FROM (input) AS "t" WHERE ds BETWEEN CAST('2024-01-01' AS DATE) AND '2024-01-02' ORDER BY id), other AS (SELECT 1)
    SELECT id * 3 AS id, CAST('2024-03-04 05:06:07+00' AS DATE) AS "Day", CAST('2024-03-04 05:06:07+00' AS TIMESTAMPTZ) AS at FROM picked
    "#);
}

#[test]
fn a_test_never_reads_real_tables() {
    let text = project("{raw.tt: []}", "outputs: {query: []}");
    let expected = "tests/test_m.yaml:1:1: `s.m` reads `raw.t`, which is not among the test's `inputs` (did you mean `raw.tt`?)";
    assert_eq!(cases(&text).unwrap_err().to_string(), expected);
    assert_eq!(lines(&compile(&text).warnings), expected);
}

#[test]
fn values_are_literals_of_their_columns_types() {
    let known = columns(&[
        ("id", "integer"),
        ("Note", "text"),
        ("tags", "text[]"),
        ("doc", "jsonb"),
        ("n", "integer"),
    ]);
    let rows = r#"{columns: {n: numeric}, rows: [{id: 1.0, note: "it's", tags: [a"b, ~], doc: {k: [1]}}, {n: 0.12345678901234567891}]}"#;
    insta::assert_snapshot!(input(rows).sql(Some(&known), Target::Postgres).unwrap(), @r#"
    SELECT * FROM (VALUES
    (CAST('1' AS integer), CAST('it''s' AS text), CAST('{"a\"b",NULL}' AS text[]), CAST('{"k":[1]}' AS jsonb), CAST(NULL AS numeric)),
    (CAST(NULL AS integer), CAST(NULL AS text), CAST(NULL AS text[]), CAST(NULL AS jsonb), CAST('0.12345678901234567891' AS numeric))
    ) AS fixture ("id", "Note", "tags", "doc", "n")
    "#);
    assert_eq!(
        input("[{idd: 1}]").sql(Some(&known), Target::Postgres).unwrap_err(),
        "there is no column `idd` (did you mean `id`?)"
    );
}

#[test]
fn rows_come_from_files_and_queries_too() {
    let known = columns(&[("id", "integer"), ("ds", "date")]);
    let fixtures = [
        input("[]").sql(Some(&known), Target::Postgres),
        input("{query: 'SELECT 1 AS id;'}").sql(Some(&known), Target::Postgres),
        input("{path: tests/rows.csv, csv_settings: {sep: ;}}").sql(None, Target::Postgres),
        input("{format: csv, rows: \"a,b,c\\n007,2024-01-01,1.5\"}").sql(None, Target::Postgres),
    ];
    insta::assert_snapshot!(fixtures.map(Result::unwrap).join("\n\n"), @r#"
    SELECT CAST(NULL AS integer) AS "id", CAST(NULL AS date) AS "ds" FROM GENERATE_SERIES(1, 0)

    SELECT CAST("id" AS integer) AS "id", CAST(NULL AS date) AS "ds" FROM (
    SELECT 1 AS id
    ) AS fixture

    SELECT * FROM (VALUES
    (CAST('1' AS integer), CAST(NULL AS text))
    ) AS fixture ("id", "ds")

    SELECT * FROM (VALUES
    (CAST('007' AS text), CAST('2024-01-01' AS date), CAST('1.5' AS numeric))
    ) AS fixture ("a", "b", "c")
    "#);
}

#[test]
fn faults_in_a_test_are_errors() {
    let faults = [
        ("{}", "outputs: {}"),
        ("{}", "outputs: {query: [], partail: true}"),
        ("{raw.t: {columns: {a: 'int); DROP TABLE x; --'}, rows: []}}", "outputs: {query: []}"),
        ("{raw.t: {query: 'SELECT * FROM _assent.t'}}", "outputs: {query: []}"),
        ("{raw.t: {path: tests/row.csv}}", "outputs: {query: []}"),
        ("{raw.t: [1]}", "outputs: {query: []}"),
    ];
    insta::assert_snapshot!(faults.map(|(inputs, rest)| errors(&project(inputs, rest))).join("\n"), @r#"
    tests/test_m.yaml:4:12: `outputs` needs `query` or `ctes`
    tests/test_m.yaml:4:24: unknown key `partail` (did you mean `partial`?)
    tests/test_m.yaml:3:33: `int); DROP TABLE x; --` is not a type
    tests/test_m.yaml:3:42: schemas that start with `_assent` are Assent's own (read a model by its name)
    tests/test_m.yaml:3:26: the project has no file tests/row.csv (did you mean `tests/rows.csv`?)
    tests/test_m.yaml:3:20: expected a map of `key: value`
    "#);
}

#[test]
fn a_test_is_one_of_its_models_properties() {
    let properties = |rest| model(&project("{raw.t: []}", rest)).metadata_properties;
    assert_ne!(
        properties("outputs: {query: [{id: 1}]}"),
        properties("outputs: {query: [{id: 2}]}")
    );
    assert_eq!(
        properties("outputs: {query: [{id: 1}]}"),
        properties("outputs:\n    query:\n      - id: 1 # why")
    );
}
