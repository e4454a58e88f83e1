//! Comparing whole projects: headers, kinds, categories and the reasons given.

use insta::assert_snapshot;

use super::*;
use crate::compiler::{Bundle, Draft, Function, Project};

/// Each line is a model's file, or a `path = text` in which `|` breaks lines.
fn compile(lines: &str, catalog: &Catalog) -> Result<Project, String> {
    let file = |(at, line): (usize, &str)| match line.trim().split_once(" = ") {
        Some((path, text)) if !path.contains(' ') => (path.to_owned(), text.replace('|', "\n")),
        _ => (format!("models/{at}.sql"), line.to_owned()),
    };
    let mut files: BTreeMap<_, _> = lines.trim().lines().enumerate().map(file).collect();
    let config = "model_defaults: {dialect: postgres, start: 2024-01-01}";
    files.insert("config.yaml".into(), config.into());
    Draft::load(&Bundle::new(files).unwrap()).compile(catalog).map_err(|errors| errors.to_string())
}

fn show(before: &Project, after: &Project, categories: &[(&str, Category)]) -> String {
    let [before, after] =
        [before, after].map(|it| Version { models: &it.models, graph: &it.graph });
    let categories = categories.iter().map(|(model, it)| (name(model), *it)).collect();
    let Comparison { changes, spared } = compare(before, after, &categories);
    let change = |it: &ModelChange| {
        let category = it.category.map(|category| format!(" {category:?}")).unwrap_or_default();
        let flags =
            [(it.overridden, " overridden"), (it.rebuild, " rebuild"), (it.row_set, " rows")];
        let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        let (columns, reasons) = (it.columns.join(" "), it.reasons.join("; "));
        format!("{} {:?}{category}{flags} [{columns}]: {reasons}\n", it.model, it.kind)
    };
    let spared = spared.iter().map(|it| format!("{} spared: {}\n", it.model, it.reason));
    changes.iter().map(change).chain(spared).collect()
}

/// Compares a project with itself after its edits, each written `{before/after}`.
fn edited_as(lines: &str, categories: &[(&str, Category)]) -> String {
    let [before, after] = [0, 1].map(|side| {
        let piece = |(at, text): (usize, &str)| match at % 2 {
            0 => text.to_owned(),
            _ => text.split('/').nth(side).unwrap().to_owned(),
        };
        let lines: String = lines.split(['{', '}']).enumerate().map(piece).collect();
        compile(&lines, &catalog(&[EVENTS, USERS])).unwrap()
    });
    show(&before, &after, categories)
}

fn edited(lines: &str) -> String {
    edited_as(lines, &[])
}

const FAMILY: &str = "
    MODEL (name s.orders, kind FULL); SELECT id, amount {/* 2} AS total FROM raw.events
    MODEL (name s.view); SELECT id, total FROM s.orders
    MODEL (name s.id_view); SELECT id FROM s.orders
    MODEL (name s.sums, kind FULL, owner {ana/bo}); SELECT sum(total) AS total FROM s.view
    MODEL (name s.ids, kind FULL); SELECT max(id) AS top FROM s.id_view";

#[test]
fn says_why_each_model_is_rebuilt_or_spared() {
    assert_snapshot!(edited(FAMILY), @r"
    s.orders Direct Breaking rebuild [total]: the expression of `total` changed
    s.view Indirect [total]: reads `s.orders.total`, whose expression changed
    s.sums Indirect rebuild [total]: `owner` changed; reads `s.view.total`, whose inputs changed
    s.id_view spared: reads nothing that changed in `s.orders`
    ");
}

#[test]
fn non_breaking_stops_a_change_and_breaking_takes_every_descendant() {
    assert_snapshot!(edited_as(FAMILY, &[("s.orders", Category::NonBreaking)]), @r"
    s.orders Direct NonBreaking overridden rebuild [total]: the expression of `total` changed
    s.sums Metadata []: `owner` changed
    s.id_view spared: the change to `s.orders` was marked non-breaking
    s.view spared: the change to `s.orders` was marked non-breaking
    ");
    assert_snapshot!(edited_as(FAMILY, &[("s.orders", Category::Breaking)]), @r"
    s.orders Direct Breaking rebuild [total]: the expression of `total` changed
    s.id_view Indirect rows [id]: is downstream of `s.orders`, whose edit was marked breaking
    s.view Indirect rows [id total]: is downstream of `s.orders`, whose edit was marked breaking
    s.ids Indirect rebuild rows [top]: is downstream of `s.orders`, whose edit was marked breaking
    s.sums Indirect rebuild rows [total]: `owner` changed; is downstream of `s.orders`, whose edit was marked breaking
    ");
}

#[test]
fn a_waiver_does_not_cover_what_comes_from_upstream() {
    let project = "
        MODEL (name s.a, kind FULL); SELECT {1/2} AS x
        MODEL (name s.b, kind FULL); SELECT x, {1/2} AS y FROM s.a
        MODEL (name s.x, kind FULL); SELECT x FROM s.b
        MODEL (name s.y, kind FULL); SELECT y FROM s.b";
    assert_snapshot!(edited_as(project, &[("s.b", Category::NonBreaking)]), @r"
    s.a Direct Breaking rebuild [x]: the expression of `x` changed
    s.b Direct NonBreaking overridden rebuild [x y]: the expression of `y` changed; reads `s.a.x`, whose expression changed
    s.x Indirect rebuild [x]: reads `s.b.x`, whose inputs changed
    s.y spared: reads nothing that changed in `s.b`
    ");
}

#[test]
fn a_cosmetic_edit_under_a_changed_star_is_indirect() {
    assert_snapshot!(edited("
        MODEL (name s.a, kind FULL); SELECT 1 AS x{/, 2 AS y}
        MODEL (name s.star, kind FULL); SELECT {*/z.*} FROM s.a {/z}
        MODEL (name s.named, kind FULL); WITH a AS (SELECT * FROM s.a) SELECT x FROM a"), @r"
    s.a Direct NonBreaking rebuild [y]: adds `y`
    s.star Indirect rebuild [y]: reads `s.a.y`, which is new; reads `s.a`, whose columns changed
    s.named spared: reads nothing that changed in `s.a`
    ");
}

#[test]
fn models_come_and_go() {
    assert_snapshot!(edited("
        MODEL (name {s.old/s.new}, kind FULL); SELECT 1 AS x
        MODEL (name s.reader, kind FULL); SELECT x FROM s.old"), @r"
    s.new Added rebuild rows [x]: it is new
    s.reader Indirect rebuild rows [x]: reads `s.old`, which is no longer a model
    s.old Removed []: the project no longer has it
    ");
}

#[test]
fn a_rebuild_can_move_columns_that_were_not_edited() {
    let rebuilt = |kind: &str, expression: &str, from: &str| {
        let changes = edited(&format!("
            MODEL (name s.dice); SELECT id, ds, random() AS roll FROM raw.events
            MODEL (name s.p, kind {kind}); SELECT id, ds, {expression} AS x, {{1/2}} AS y FROM {from}
            MODEL (name s.count, kind FULL); SELECT count(*) FROM s.p
            MODEL (name s.id, kind FULL); SELECT id FROM s.p
            MODEL (name s.x, kind FULL); SELECT x FROM s.p"));
        let children = changes.lines().filter(|line| line.contains("Indirect rebuild"));
        children.map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    for (kind, expression, from, expected) in [
        ("FULL", "lower(kind)", "raw.events", ""),
        ("INCREMENTAL_BY_TIME_RANGE (time_column ds)", "@start_ds", "raw.events", ""),
        ("VIEW", "random()", "raw.events", ""),
        ("FULL", "1", "s.dice", ""),
        ("FULL", "now()", "raw.events", "s.x"),
        ("FULL", "CURRENT_DATE", "raw.events", "s.x"),
        ("FULL", "'today'::date", "raw.events", "s.x"),
        ("FULL", "@execution_ds", "raw.events", "s.x"),
        ("FULL", "random()", "raw.events", "s.id s.x"),
        ("FULL", "roll", "s.dice", "s.id s.x"),
        ("FULL", "mystery(id)", "raw.events", "s.count s.id s.x"),
        ("FULL", "1", "raw.events WHERE ds < now()", "s.count s.id s.x"),
        ("FULL", "1", "raw.events TABLESAMPLE SYSTEM (1)", "s.count s.id s.x"),
        ("INCREMENTAL_BY_UNIQUE_KEY (unique_key id)", "1", "raw.events", "s.count s.id s.x"),
        (
            "INCREMENTAL_BY_TIME_RANGE (time_column ds)",
            "(SELECT max(x) FROM s.p)",
            "raw.events",
            "s.count s.id s.x",
        ),
    ] {
        assert_eq!(rebuilt(kind, expression, from), expected, "{kind} {expression} {from}");
    }
}

#[test]
fn the_header_and_the_statements_decide_rows_too() {
    for parent in [
        "MODEL (name s.p, kind FULL, stamp '{1/2}'); SELECT 1 AS x",
        "MODEL (name s.p, kind {FULL/VIEW}); SELECT 1 AS x",
        "MODEL (name s.p, kind FULL); SELECT {1/2} AS x; DELETE FROM @this_model WHERE x > 1",
        "MODEL (name s.p, kind INCREMENTAL_BY_TIME_RANGE (time_column ds)); SELECT ds + {1/2} AS ds FROM raw.events",
        "MODEL (name s.p, kind FULL, depends_on (s.q)); SELECT 1 AS x\nMODEL (name s.q); SELECT {1/2} AS y",
    ] {
        let changes =
            edited(&format!("{parent}\nMODEL (name s.n, kind FULL); SELECT count(*) FROM s.p"));
        assert!(changes.contains("s.n Indirect rebuild"), "{parent}\n{changes}");
    }
}

#[test]
fn declared_types_and_seed_values_count_by_column() {
    let readers = "
        MODEL (name s.x, kind FULL); SELECT x FROM s.p
        MODEL (name s.y, kind FULL); SELECT y FROM s.p";
    let declared =
        "MODEL (name s.p, kind FULL, columns (y int, x {int/text})); SELECT 1 AS x, 2 AS y";
    assert_snapshot!(edited(&format!("{declared}{readers}")), @r"
    s.p Direct Breaking rebuild [x]: the expression of `x` changed; `columns` changed
    s.x Indirect rebuild [x]: reads `s.p.x`, whose expression changed
    s.y spared: reads nothing that changed in `s.p`
    ");
    let seed = "MODEL (name s.p, kind SEED (path 'p.csv'))\nmodels/p.csv = x,y|1,a|2,{b/c}";
    assert_snapshot!(edited(&format!("{seed}{readers}")), @r"
    s.p Direct Breaking rebuild [y]: the values of `y` changed
    s.y Indirect rebuild [y]: reads `s.p.y`, whose values changed
    s.x spared: reads nothing that changed in `s.p`
    ");
}

#[test]
fn a_query_that_is_not_understood_follows_every_column() {
    assert_snapshot!(edited("
        MODEL (name s.a, kind FULL); SELECT 1 AS x, {1/2} AS y
        MODEL (name s.odd, kind FULL); {SELECT/select} x FROM s.a GROUP BY DISTINCT ROLLUP (x)
        MODEL (name s.below, kind FULL); SELECT x FROM s.odd"), @r"
    s.a Direct Breaking rebuild [y]: the expression of `y` changed
    s.odd Indirect rebuild rows [*]: reads `s.a.y`, whose expression changed
    s.below Indirect rebuild rows [x]: reads `s.odd`, whose rows can change
    ");
}

#[test]
fn a_source_that_changes_reaches_its_readers() {
    let project = "
        MODEL (name s.star, kind FULL); SELECT * FROM raw.t
        MODEL (name s.a, kind FULL); SELECT a FROM raw.t
        MODEL (name s.b, kind FULL); SELECT b FROM raw.t";
    let [before, after] = ["raw.t: a int, b int", "raw.t: a int, b text, c int"]
        .map(|source| compile(project, &catalog(&[source])).unwrap());
    assert_snapshot!(show(&before, &after, &[]), @r"
    s.b Indirect rebuild [b]: reads `raw.t.b`, whose type changed
    s.star Indirect rebuild [b c]: reads `raw.t.b`, whose type changed; reads `raw.t`, whose columns changed
    ");
}

#[test]
fn the_catalog_says_what_a_function_does() {
    let changes_rows = |function: Function| {
        let catalog = Catalog { functions: [("f".into(), function)].into(), ..Catalog::default() };
        let [before, after] = ["", ", util.f(a)"].map(|more| {
            compile(&format!("MODEL (name s.m); SELECT 1 AS x{more} FROM raw.t"), &catalog).unwrap()
        });
        before.graph.row_set_fingerprint(&name("s.m"))
            != after.graph.row_set_fingerprint(&name("s.m"))
    };
    assert!(!changes_rows(Function::default()));
    assert!(changes_rows(Function { aggregate: true, ..Function::default() }));
    assert!(changes_rows(Function { returns_set: true, ..Function::default() }));
}

#[test]
fn a_fingerprint_moves_with_what_its_column_reads() {
    let [before, after] = [1, 2].map(|n| {
        let parent = format!("MODEL (name s.p); SELECT 1 AS x, {n} AS y");
        compile(&format!("{parent}\nMODEL (name s.c); SELECT x, y FROM s.p"), &Catalog::default())
            .unwrap()
    });
    let moved = |column| {
        let [old, new] =
            [&before, &after].map(|it| it.graph.column_fingerprint(&name("s.c"), column));
        old.unwrap() != new.unwrap()
    };
    assert_eq!([moved("x"), moved("y")], [false, true]);
}

#[test]
fn the_table_has_the_columns_that_its_header_adds() {
    let scd = "MODEL (name s.m, kind SCD_TYPE_2 (unique_key id), grain (id, valid_from)); SELECT 1 AS id, 2 AS updated_at";
    let project = compile(scd, &Catalog::default()).unwrap();
    let columns = project.graph.columns(&name("s.m")).unwrap();
    assert_eq!(columns, ["id", "updated_at", "valid_from", "valid_to"]);
    assert_eq!(project.warnings, []);
}

/// The benchmark's shape: staging models over undescribed sources, and marts that join two.
#[test]
fn the_benchmarks_edits_rebuild_nothing_one_table_and_every_descendant() {
    let rebuilt = |staging: &str| {
        let mart = |name: &str, left: &str, right: &str| {
            format!(
                "MODEL (name {name}, kind FULL, grain id); \
                 WITH by_day AS (SELECT r.ds, SUM(r.v6) AS total FROM {right} AS r GROUP BY r.ds), \
                 joined AS (SELECT l.id, l.ds, l.v6 AS carried, d.total FROM {left} AS l \
                   LEFT JOIN by_day AS d ON d.ds = l.ds) \
                 SELECT j.id::INT AS id, j.ds::DATE AS ds, j.carried::BIGINT AS v7, \
                   (ROW_NUMBER() OVER (PARTITION BY j.ds ORDER BY j.total))::BIGINT AS v6 FROM joined AS j"
            )
        };
        let changes = edited(
            &[
                format!("MODEL (name stg.m0, kind FULL); SELECT s.id, s.ds, s.v6, {staging}"),
                "MODEL (name stg.m1, kind FULL); SELECT id, ds, v6 FROM raw.t1".to_owned(),
                mart("l1.m2", "stg.m1", "stg.m0"),
                mart("l1.m3", "stg.m1", "stg.m1"),
                mart("l2.m4", "l1.m2", "l1.m3"),
            ]
            .join("\n"),
        );
        let changes = changes.lines().filter(|line| !line.contains("spared"));
        changes.map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        rebuilt("{COALESCE/coalesce}(s.v7, 0) AS v7 FROM raw.t0 AS s {/-- one row per id}"),
        ""
    );
    assert_eq!(rebuilt("COALESCE(s.v7, 0) {/+ 1} AS v7 FROM raw.t0 AS s"), "stg.m0");
    assert_eq!(rebuilt("s.v7 FROM raw.t0 AS s {/WHERE s.id % 50 <> 0}"), "stg.m0 l1.m2 l2.m4");
}
