//! What an edit rebuilds.

use super::*;

const ALL: &str = "SELECT id, ds, kind, amount FROM raw.events";
const DOUBLED: &str = "SELECT id, ds, kind, amount * 2 AS amount FROM raw.events";
const IDS: &str = "SELECT id FROM raw.events";
const COUNT: &str = "s.child: SELECT COUNT(*)::int AS n FROM s.parent";

/// Edits `s.parent`, and checks what is rebuilt, with the sources described and without.
#[track_caller]
fn check(before: &str, after: &str, others: &[&str], expected: &str) {
    for catalog in [catalog(&[EVENTS, USERS]), Catalog::default()] {
        let [before, after] = [before, after].map(|query| {
            let parent = format!("s.parent: {query}");
            Fixture::with_catalog(&[&[&*parent], others].concat(), &catalog)
        });
        assert_eq!(after.problems, []);
        let changes = compare(before.version(), after.version(), &BTreeMap::new()).changes;
        let mut rebuilt: Vec<_> =
            changes.iter().filter(|it| it.rebuild).map(|it| &*it.model.table).collect();
        rebuilt.sort();
        assert_eq!(rebuilt.join(" "), expected, "{changes:#?}");
        for (name, _) in after.models.iter().filter(|(_, model)| model.kind.has_table()) {
            let is_same = before.graph.fingerprint(name) == after.graph.fingerprint(name);
            assert_eq!(is_same, !rebuilt.contains(&&*name.table), "fingerprint of {name}");
        }
    }
}

#[test]
fn a_new_column_rebuilds_the_model_and_whoever_selects_star() {
    let star = "s.star: SELECT * FROM s.parent WHERE id < 3";
    let (before, after) =
        ("SELECT id, kind FROM raw.events", "SELECT id, amount, kind FROM raw.events");
    check(before, after, &[COUNT, star], "parent star");
}

#[test]
fn aliases_and_cosmetics_rebuild_nothing() {
    check(
        "WITH a AS (SELECT e.id FROM raw.events AS e) SELECT a.id FROM a",
        "WITH b AS (SELECT ev.id FROM raw.events AS ev) SELECT b.id FROM b",
        &[COUNT],
        "",
    );
    check(
        "SELECT id::int AS id, kind FROM raw.events WHERE id > 1",
        "select /* the key */ CAST(ID AS INT) as id,\n  KIND\nfrom raw.events where (id > 1)",
        &[COUNT],
        "",
    );
}

#[test]
fn a_column_that_shapes_the_rows_reaches_a_child_that_reads_none() {
    for (before, after) in [
        ("SELECT DISTINCT kind FROM raw.events", "SELECT DISTINCT kind, ds FROM raw.events"),
        ("SELECT 1 AS one FROM raw.events", "SELECT 1 AS one, COUNT(*) AS n FROM raw.events"),
        (IDS, "SELECT id, GENERATE_SERIES(1, 2) AS copy FROM raw.events"),
        (
            "SELECT kind FROM raw.events UNION SELECT 'other'",
            "SELECT kind, id FROM raw.events UNION SELECT 'other', 0",
        ),
        (ALL, "SELECT id, ds, kind, amount FROM raw.events WHERE kind = 'buy'"),
    ] {
        check(before, after, &[COUNT], "child parent");
    }
}

#[test]
fn dropping_an_unread_column_rebuilds_only_the_model() {
    check(ALL, "SELECT id, ds, kind FROM raw.events", &[COUNT], "parent");
}

#[test]
fn a_changed_column_rebuilds_only_its_readers() {
    let child = "s.child: SELECT kind, COUNT(*)::int AS n FROM s.parent GROUP BY kind";
    let reader = "s.reader: SELECT SUM(amount)::int AS total FROM s.parent";
    check(ALL, DOUBLED, &[child, reader], "parent reader");
    check(ALL, DOUBLED, &["s.child: SELECT id FROM s.parent WHERE amount > 50"], "child parent");
}

#[test]
fn a_change_travels_through_star_and_stops_where_it_is_not_read() {
    let others = [
        "s.child: SELECT * FROM s.parent",
        "s.ids: SELECT MAX(id)::int AS top FROM s.child",
        "s.sums: SELECT SUM(amount)::int AS total FROM s.child",
    ];
    check(ALL, DOUBLED, &others, "child parent sums");
}

#[test]
fn a_new_column_joins_a_natural_join_and_a_whole_row() {
    let natural = "s.child: SELECT COUNT(*)::int AS n FROM s.parent NATURAL JOIN raw.events";
    check(IDS, "SELECT id, 'buy' AS kind FROM raw.events", &[natural], "child parent");
    let row = "s.child: SELECT TO_JSONB(p)::text AS doc FROM s.parent AS p WHERE p.id = 1";
    check(IDS, "SELECT id, kind FROM raw.events", &[row], "child parent");
}

#[test]
fn a_change_passes_through_a_view_by_column() {
    let others = [
        "s.view VIEW: SELECT id, amount FROM s.parent",
        "s.ids: SELECT id FROM s.view",
        "s.sums: SELECT sum(amount) FROM s.view",
    ];
    check(ALL, DOUBLED, &others, "parent sums");
    assert_eq!(Fixture::new(&others).graph.columns(&name("s.sums")), Some(vec!["sum"]));
}
