//! Column edges, traces through the graph, and the names of outputs.

use insta::assert_snapshot;

use super::*;

fn show(edges: &[ColumnEdge]) -> String {
    let line = |edge: &ColumnEdge| {
        assert_eq!(edge.direct, edge.transformation.is_direct());
        let ColumnEdge { from, from_column, to, transformation, .. } = edge;
        let to_column = edge.to_column.as_deref().unwrap_or("(rows)");
        format!("{}.{to_column} < {}.{from_column} {transformation:?}\n", to.table, from.table)
    };
    edges.iter().map(line).collect()
}

fn edges(query: &str) -> String {
    let fixture = single(query);
    assert_eq!(fixture.problems, []);
    show(&fixture.graph.column_edges(&name("s.m")))
}

#[test]
fn each_use_has_its_subtype() {
    assert_snapshot!(edges(
        "SELECT kind, upper(name) AS who, sum(amount) FILTER (WHERE tags IS NULL) AS total,
           rank() OVER (ORDER BY kind) AS place
         FROM raw.events JOIN raw.users USING (id) WHERE ds > '2024-01-01'
         GROUP BY 1, who ORDER BY total"
    ), @r"
    m.(rows) < events.amount Sort
    m.(rows) < events.ds Filter
    m.(rows) < events.id Join
    m.(rows) < events.kind GroupBy
    m.(rows) < users.id Join
    m.(rows) < users.name GroupBy
    m.(rows) < users.tags Sort
    m.kind < events.kind Identity
    m.who < users.name Transformation
    m.total < events.amount Aggregation
    m.total < users.tags Conditional
    m.place < events.kind Window
    ");
}

#[test]
fn follows_ctes_and_lateral_and_correlated_subqueries() {
    assert_snapshot!(edges(
        "WITH e AS (SELECT * FROM raw.events)
         SELECT tag, (SELECT max(amount) FROM e WHERE kind = name) AS top
         FROM raw.users u, LATERAL unnest(u.tags) AS t (tag)"
    ), @r"
    m.(rows) < users.tags Join
    m.tag < users.tags Transformation
    m.top < events.amount Aggregation
    m.top < events.kind Filter
    m.top < users.name Filter
    m.(rows) < events.ds Unused
    m.(rows) < events.id Unused
    ");
}

#[test]
fn a_recursive_cte_reads_what_any_round_reads() {
    assert_snapshot!(edges(
        "WITH RECURSIVE r (a, b, c) AS (
           SELECT id, amount, 0 FROM raw.events UNION ALL SELECT b, a, a + 1 FROM r
         ) SELECT c FROM r"
    ), @r"
    m.c < events.amount Transformation
    m.c < events.id Transformation
    ");
}

#[test]
fn set_operations_go_by_position() {
    assert_snapshot!(edges(
        "SELECT kind FROM raw.events UNION ALL SELECT name FROM raw.users"
    ), @r"
    m.kind < events.kind Identity
    m.kind < users.name Identity
    ");
}

#[test]
fn a_bare_name_is_an_input_in_group_by_and_an_output_in_order_by() {
    assert_snapshot!(edges(
        "SELECT max(amount) AS id FROM raw.events GROUP BY id ORDER BY id"
    ), @r"
    m.(rows) < events.amount Sort
    m.(rows) < events.id GroupBy
    m.id < events.amount Aggregation
    ");
}

#[test]
fn an_undescribed_source_is_still_read_by_column() {
    assert_snapshot!(edges(
        "SELECT a, x.b, y.* FROM (SELECT * FROM raw.x) x JOIN raw.y ON y.c"
    ), @r"
    m.(rows) < y.c Join
    m.a < x.a Identity
    m.a < y.a Identity
    m.b < x.b Identity
    m.* < y.* Identity
    m.(rows) < x.* Unused
    ");
}

#[test]
fn a_call_written_as_a_column_reads_the_whole_row() {
    assert!(edges("SELECT x.to_json FROM raw.x").contains("m.to_json < x.* Transformation"));
}

#[test]
fn grouping_sets_over_equal_columns_are_not_analysed() {
    for query in [
        "SELECT ds AS a, ds FROM raw.events GROUP BY ROLLUP (1, 2)",
        "SELECT a FROM (SELECT ds AS a, ds FROM raw.events) q GROUP BY ROLLUP (a), ds",
    ] {
        assert!(single(query).graph.unanalysed(&name("s.m")).is_some(), "{query}");
    }
}

#[test]
fn a_query_that_is_not_understood_reads_every_column() {
    let fixture = single("SELECT x FROM raw.users, ROWS FROM (unnest(tags)) AS r (x)");
    assert_snapshot!(show(&fixture.graph.column_edges(&name("s.m"))), @r"
    m.(rows) < users.id Filter
    m.(rows) < users.name Filter
    m.(rows) < users.tags Filter
    m.* < users.id Transformation
    m.* < users.name Transformation
    m.* < users.tags Transformation
    ");
}

#[test]
fn traces_cross_models_in_both_directions() {
    let Fixture { graph, .. } = Fixture::new(&[
        "s.a VIEW: SELECT * FROM raw.x",
        "s.b: SELECT price * 2 AS twice, other FROM s.a WHERE open",
        "s.c: SELECT sum(twice) AS total FROM s.b",
        "s.d: SELECT other FROM s.b",
    ]);
    assert_snapshot!(show(&graph.trace(&name("s.c"), "total", Direction::Upstream)), @r"
    a.open < x.open Identity
    a.price < x.price Identity
    b.(rows) < a.open Filter
    b.twice < a.price Transformation
    c.total < b.twice Aggregation
    ");
    assert_snapshot!(show(&graph.trace(&name("raw.x"), "price", Direction::Downstream)), @r"
    a.price < x.price Identity
    b.twice < a.price Transformation
    c.total < b.twice Aggregation
    ");
}

#[test]
fn outputs_are_named_as_postgresql_names_them() {
    let columns = |name: &Name| (name.table == "t").then(|| vec!["a".into(), "B".into()]);
    let names = |sql| output_columns(sql, &columns).map(|names| names.join(" "));
    assert_eq!(names("SELECT * FROM t x JOIN t y USING (\"B\")").unwrap(), "B a a");
    assert_eq!(
        names("SELECT A::text, 1::int, 1, max(a), CASE WHEN true THEN 1 END, trim(a), (SELECT 1 z) FROM t").unwrap(),
        "a int4 ?column? max case btrim z"
    );
    assert_eq!(names("SELECT * FROM u"), None);
}

#[test]
fn only_a_star_in_the_outer_select_list_counts() {
    for (query, expected) in [
        ("SELECT * FROM raw.events", true),
        ("WITH e AS (SELECT 1) SELECT e.*, 2 AS b FROM e", true),
        ("WITH e AS (SELECT * FROM raw.events) SELECT count(*) * 2 FROM e", false),
    ] {
        assert_eq!(single(query).graph.selects_star(&name("s.m")), expected, "{query}");
    }
}
