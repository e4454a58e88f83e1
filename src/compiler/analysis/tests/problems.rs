//! Faults in queries and in the graph, and input that is out of all proportion.

use insta::assert_snapshot;

use super::*;
use crate::compiler::Severity;

fn show(fixture: &Fixture) -> String {
    let line = |problem: &Problem| {
        let query = fixture.models[&problem.model].query.as_deref().unwrap();
        let place = problem.span.clone().map_or("", |span| &query[span]);
        let hint = problem.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
        format!("{:?} at [{place}]: {}{hint}\n", problem.severity, problem.message)
    };
    fixture.problems.iter().map(line).collect()
}

fn problems(queries: &[&str]) -> String {
    queries.iter().map(|query| show(&single(query))).collect()
}

#[test]
fn wrong_names_are_errors_with_the_near_one() {
    assert_snapshot!(problems(&[
        "SELECT 'ä', amont FROM raw.events",
        "SELECT e.\"Kind\" FROM raw.events e",
        "SELECT event.id FROM raw.events",
        "SELECT id FROM raw.events, raw.users",
        "SELECT 1 FROM raw.events JOIN raw.users USING (kind)",
        "SELECT 1 FROM raw.events, (SELECT amount) q",
        "SELECT * FROM raw.events, raw.users",
    ]), @r#"
    Error at [amont]: there is no column `amont` (did you mean `amount`?)
    Error at ["Kind"]: `e` has no column `"Kind"` (did you mean `kind`?)
    Error at [event]: nothing in FROM is called `event` here (did you mean `events`?)
    Error at [id]: more than one column is called `id` (qualify it with its table, or give the columns different names)
    Error at [kind]: `kind` is not on both sides of the join
    Error at [amount]: there is no column `amount`
    Error at []: the query has two columns called `id` (give one of them another name with `AS`)
    "#);
}

#[test]
fn names_that_postgresql_accepts_are_not() {
    let queries = [
        "SELECT ctid, e.xmin, e.to_json, e, current_user, current_schema FROM raw.events e",
        "SELECT id AS n FROM raw.events GROUP BY n ORDER BY n",
        "SELECT key, value FROM raw.users, jsonb_each(to_jsonb(users))",
        "SELECT (u).name, u.tags[1], normalize(name, NFC), 1 OPERATOR(pg_catalog.+) 1 FROM raw.users u",
        "SELECT 1 FROM raw.users, raw.events e JOIN (SELECT 1 AS one) q ON id = one",
        "SELECT g.abs FROM generate_series(1, 2) g",
        "SELECT anything FROM raw.events, raw.undescribed",
    ];
    assert_eq!(problems(&queries), "");
}

#[test]
fn broken_sql_is_an_error_and_unusual_sql_a_warning() {
    assert_snapshot!(problems(&[
        "SELEC 1",
        "SELECT (1",
        "SELECT 1)",
        "SELECT 'a",
        "SELECT id FROM raw.events WHERE",
        "SELECT id FROM raw.events WHERE id = 1 AND GROUP BY id",
        "SELECT 1 FROM raw.U&\"ev\\0065nts\"",
        "SELECT id BETWEEN SYMMETRIC 2 AND 1 FROM raw.events",
    ]), @r"
    Error at [SELEC]: expected a query, found `SELEC`
    Error at [(]: this `(` is never closed
    Error at [)]: this `)` closes nothing
    Error at ['a]: this quote or comment is never closed
    Error at [WHERE]: something is missing after `WHERE`
    Error at [AND]: something is missing after `AND`
    Error at [raw.U]: a relation cannot be named with Unicode escapes (write its characters as they are)
    Warning at [2]: `s.m` is not analysed by column: the SQL at `2` is not understood (it still builds, and is rebuilt whenever a model that it names changes)
    ");
}

#[test]
fn a_query_that_the_parser_misreads_is_not_analysed() {
    let fixture = single("WITH t AS (SELECT true AS a) SELECT a and FROM t");
    assert_eq!(
        fixture.graph.unanalysed(&name("s.m")),
        Some("the analysis does not cover `from` in this place")
    );
}

#[test]
fn a_cycle_is_printed_as_a_path() {
    assert_snapshot!(show(&Fixture::new(&[
        "s.a: SELECT x FROM s.c",
        "s.b: SELECT x FROM s.a",
        "s.c: SELECT x FROM s.b",
        "s.below: SELECT x FROM s.c",
        "s.table: SELECT x FROM s.table",
        "s.view VIEW: SELECT x FROM s.view",
    ])), @r"
    Error at [s.view]: these models form a cycle: s.view -> s.view (each one reads the next)
    Error at [s.c]: these models form a cycle: s.a -> s.c -> s.b -> s.a (each one reads the next)
    ");
}

#[test]
fn only_a_near_miss_of_a_model_is_an_unknown_model() {
    assert_snapshot!(show(&Fixture::new(&[
        "s.orders: SELECT 1 AS id FROM raw.order",
        "s.report: SELECT 1 AS id FROM s.ordres, s.something_else",
    ])), @"Warning at [s.ordres]: `s.ordres` is neither a model nor a known source (did you mean `s.orders`?)");
}

#[test]
fn the_graph_orders_and_links_models() {
    let Fixture { graph, .. } = Fixture::new(&[
        "s.a: SELECT 1 AS x FROM s.b, s.a, raw.users",
        "s.b: SELECT 1 AS x FROM s.c",
        "s.c: SELECT 1 AS x FROM raw.events",
    ]);
    let [a, b, c] = ["s.a", "s.b", "s.c"].map(name);
    assert_eq!(graph.order(), [c.clone(), b.clone(), a.clone()]);
    assert_eq!((graph.parents(&a), graph.children(&a)), (vec![&b], vec![]));
    assert_eq!(graph.sources(&a), [&name("raw.users")]);
    assert_eq!(graph.upstream(&a), [&b, &c].into());
    assert_eq!(graph.downstream(&name("raw.events")), [&a, &b, &c].into());
}

#[test]
fn outsize_queries_fall_back_without_overflowing_the_stack() {
    let doubling = (0..40).map(|n| format!(", c{} AS (SELECT * FROM c{n} a, c{n} b)", n + 1));
    for query in [
        format!("SELECT {}1{}", "(".repeat(5000), ")".repeat(5000)),
        format!("SELECT {}1", "1 + ".repeat(10_000)),
        format!("SELECT 1 FROM t {}{}", "JOIN t ".repeat(2000), "ON true ".repeat(2000)),
        format!("WITH c0 AS (SELECT 1 a){} SELECT 1", doubling.collect::<String>()),
    ] {
        let severities: Vec<_> = single(&query).problems.iter().map(|it| it.severity).collect();
        assert_eq!(severities, [Severity::Warning], "{query:.40}");
    }
    assert_eq!(problems(&[&["SELECT 1"; 3000].join(" UNION ")]), "");
}
