//! Projects that are compiled for Trino.

use super::{files, lines, name, with_context};
use crate::compiler::python::Python;
use crate::compiler::{
    Bundle, Catalog, Column, Destination, Digest, Draft, Model, Project, Target, tokens,
};

const EVENTS: [(&str, &str); 8] = [
    ("id", "bigint"),
    ("ds", "date"),
    ("at", "timestamp(6)"),
    ("zoned", "timestamp(6) with time zone"),
    ("day", "varchar"),
    ("offset", "integer"),
    ("tags", "array(varchar)"),
    ("buyer", "row(id bigint, name varchar)"),
];

fn try_compile(text: &str) -> Result<Project, String> {
    let column =
        |(name, data_type): (&str, &str)| Column { name: name.into(), data_type: data_type.into() };
    let relations = [(name("raw.events"), EVENTS.map(column).to_vec())].into();
    let lake = Destination::new(Target::Trino, Some("lake"));
    let draft = Draft::load_with(&Bundle::new(files(text)).unwrap(), Python::default(), lake);
    let compiled = draft.compile(&Catalog { relations, ..Catalog::default() });
    compiled.map_err(|errors| lines(&Vec::from_iter(errors.errors().cloned())))
}

#[track_caller]
fn compile(text: &str) -> Project {
    try_compile(text).unwrap()
}

#[track_caller]
fn errors(text: &str) -> String {
    try_compile(text).map(drop).unwrap_err()
}

fn model(text: &str) -> Model {
    compile(text).models[&name("s.m")].clone()
}

fn incremental(query: &str) -> String {
    format!("MODEL (name s.m, kind INCREMENTAL_UNMANAGED);\n{query}")
}

/// The rendered query of `s.m`, on one line.
#[track_caller]
fn query(text: &str) -> String {
    let project = compile(&incremental(text));
    let model = &project.models[&name("s.m")];
    let rendered = with_context(&project, |context| project.render(model, context).unwrap());
    tokens::normalise(&rendered.query.unwrap())
}

/// Of the model as a whole, which has to be analysed by column.
#[track_caller]
fn fingerprint(query: &str) -> Digest {
    let project = compile(&format!("MODEL (name s.m, kind FULL);\n{query}"));
    assert_eq!(project.graph.unanalysed(&name("s.m")), None, "{query}");
    project.graph.fingerprint(&name("s.m")).unwrap()
}

#[test]
fn its_own_dialect_needs_no_python_and_any_other_does() {
    let sql = "SELECT TRY_CAST(Id AS INT) AS n /* as written */ FROM raw.events";
    assert_eq!(model(&format!("MODEL (name s.m, dialect trino); {sql}")).query.unwrap(), sql);
    let foreign = errors("MODEL (name s.m, dialect postgres); SELECT 1 AS n");
    assert!(foreign.contains("translating `postgres` needs Python"), "{foreign}");
}

#[test]
fn two_colons_are_a_cast_of_the_value_before_them() {
    for (written, expected) in [
        ("1 + e.id::text::int", "1 + cast(cast(e.id as varchar) as integer)"),
        ("-(id + 1)::numeric(9,2)", "- cast((id + 1) as decimal(9, 2))"),
        ("tags[1]::text[]", "cast(tags[1] as array(varchar))"),
        ("(buyer).name::text", "cast((buyer).name as varchar)"),
        ("NOT (id > 1)::bool", "not cast((id > 1) as boolean)"),
        ("CASE WHEN id = 1 THEN 2 END::float8", "cast(case when id = 1 then 2 end as double)"),
        (
            "sum(id) FILTER (WHERE id > 1) OVER ()::int",
            "cast(sum(id) filter(where id > 1) over() as integer)",
        ),
        ("DATE '2024-01-01'::timestamp", "cast(date '2024-01-01' as timestamp(6))"),
        ("1 + CAST(id AS numeric)", "1 + cast(id as decimal(38, 9))"),
    ] {
        let rendered = query(&format!("SELECT {written} AS x FROM raw.events AS e"));
        assert_eq!(rendered, format!("select {expected} as x from raw.events as e"));
    }
    assert_eq!(
        errors("MODEL (name s.m);\nSELECT 1::2 AS x"),
        "models/m.sql:2:9: expected a type after this `::`"
    );
}

#[test]
fn a_cast_column_keeps_its_name() {
    assert_eq!(
        query(
            "SELECT DISTINCT e.id::int, CAST(ds AS varchar), at::date d, day::date FROM raw.events e"
        ),
        "select distinct cast(e.id as integer) as id, cast(ds as varchar) as ds, \
         cast(at as date) d, cast(day as date) as day from raw.events e"
    );
}

#[test]
fn what_trino_would_end_elsewhere_is_refused() {
    for (sql, expected) in [
        ("SELECT 1 AS a /* /* */ , 2 AS b -- */", "2:15: Trino's comments do not nest"),
        (r"SELECT E'\'' AS a", "2:8: Trino has no such string"),
        ("SELECT $$a$$ AS a", "2:8: Trino has no such string"),
        ("CREATE TEMP TABLE t AS SELECT 1; SELECT 1 AS a", "2:1: Trino has no temporary tables"),
        ("SELECT * FROM \"_ASSENT\".t", "2:15: schemas that start with `_assent`"),
    ] {
        let found = errors(&format!("MODEL (name s.m);\n{sql}"));
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn letter_case_tells_no_names_apart() {
    let project = compile(
        "MODEL (name \"S\".\"M\", kind FULL, grain \"ID\", columns (\"Id\" int, \"Name\" text),
  audits (not_null(columns := (\"ID\"))));
SELECT \"Id\", \"NAME\" FROM \"S\".\"Parent\"
--- models/parent.sql
MODEL (name s.parent, kind SEED (path '../seeds/p.csv'));
--- seeds/p.csv
ID,Name,Unit Price,Big
1,a,1.5,1234567890123456789.25",
    );
    assert_eq!(project.warnings, []);
    assert_eq!(project.graph.parents(&name("s.m")), [&name("s.parent")]);
    let columns = |model: &str| {
        let declared = project.models[&name(model)].declared_columns.iter();
        Vec::from_iter(declared.map(|it| format!("{} {}", it.name, it.data_type))).join(", ")
    };
    assert_eq!(columns("s.m"), "id integer, name varchar");
    assert_eq!(
        columns("s.parent"),
        "id bigint, name varchar, unit price double, big decimal(38, 2)"
    );
    let starred = query("SELECT @STAR(\"RAW\".events, exclude := [\"ID\"]) FROM raw.events");
    assert!(starred.starts_with("select \"events\".\"ds\" as \"ds\","), "{starred}");
}

#[test]
fn a_relation_of_another_catalog_is_refused() {
    assert_eq!(query("SELECT id FROM LAKE.raw.events"), "select id from lake.raw.events");
    for (text, place) in [
        ("MODEL (name s.m);\nSELECT id FROM hive.raw.events", "models/m.sql:2:16"),
        ("MODEL (name s.m, depends_on (hive.s.t));\nSELECT 1 AS a", "models/m.sql:1:30"),
        ("MODEL (name hive.s.m);\nSELECT 1 AS a", "models/m.sql:1:13"),
    ] {
        let expected = "this is in the catalog `hive`, and the warehouse is `lake` \
                        (to read it, make a view of it in `lake`)";
        assert_eq!(errors(text), format!("{place}: {expected}"));
    }
}

#[test]
fn trinos_own_syntax_is_analysed_by_column() {
    for (select, reads) in [
        ("transform(tags, t -> t || day) AS x FROM raw.events", "day tags"),
        ("reduce(tags, 0, (id, t) -> id + length(t), id -> id) AS x FROM raw.events", "tags"),
        ("e.buyer.name || buyer.name AS x FROM raw.events e", "buyer"),
        ("CAST(ROW(id, tags) AS ROW(a int, b ARRAY(text))) AS x FROM raw.events", "id tags"),
        ("TRY_CAST(NULL AS MAP(varchar, int))[day] AS x FROM raw.events", "day"),
        ("(at + INTERVAL '1' DAY) AT TIME ZONE 'UTC' AS x FROM raw.events", "at"),
        ("IF(id > 1, TRY(offset)) AS x FROM raw.events", "id offset"),
        ("max_by(id, at) FILTER (WHERE day <> '') AS x FROM raw.events", "at day id"),
        ("u.x FROM raw.events CROSS JOIN UNNEST(tags) WITH ORDINALITY AS u(x, n)", "tags"),
    ] {
        let project = compile(&format!("MODEL (name s.m); SELECT {select}"));
        assert_eq!(project.warnings, [], "{select}");
        let changes = |column: &&str| {
            let retyped = |(own, data_type): (&str, &str)| Column {
                name: own.into(),
                data_type: if own == *column { "other" } else { data_type }.into(),
            };
            let relations = [(name("raw.events"), EVENTS.map(retyped).to_vec())].into();
            let destination = Destination::new(Target::Trino, None);
            let catalog = Catalog { relations, destination, ..Catalog::default() };
            let graph =
                crate::compiler::Graph::build(&project.models, &catalog, &Default::default()).0;
            let [old, new] =
                [&project.graph, &graph].map(|it| it.column_fingerprint(&name("s.m"), "x"));
            old != new
        };
        let mut read = Vec::from_iter(EVENTS.map(|it| it.0).into_iter().filter(changes));
        read.sort();
        assert_eq!(read.join(" "), reads, "{select}");
    }
}

#[test]
fn only_what_means_the_same_to_trino_has_one_fingerprint() {
    let sorted =
        |order| fingerprint(&format!("SELECT id FROM raw.events ORDER BY {order} LIMIT 1"));
    assert_eq!(sorted("ds DESC"), sorted("ds DESC NULLS LAST"));
    assert_ne!(sorted("ds DESC"), sorted("ds DESC NULLS FIRST"));
    assert_ne!(
        fingerprint("SELECT DECIMAL '1.5' AS x"),
        fingerprint("SELECT CAST('1.5' AS DECIMAL) AS x")
    );
    assert_eq!(
        fingerprint("SELECT \"ID\"::int FROM raw.events"),
        fingerprint("SELECT CAST(id AS integer) AS id FROM raw.events")
    );

    // The key is the select list's `id`, so its expression decides which row there is.
    let rows = |value| {
        let sql =
            format!("MODEL (name s.m); SELECT {value} AS id FROM raw.events ORDER BY -id LIMIT 1");
        compile(&sql).graph.row_set_fingerprint(&name("s.m"))
    };
    assert_ne!(rows("id"), rows("-id"));
}

#[test]
fn no_parent_is_lost_behind_syntax_that_is_not_analysed() {
    for from in [
        "raw.events FOR VERSION AS OF 1 JOIN s.p ON TRUE",
        "raw.events JOIN raw.other ON offset = 1 JOIN s.p ON TRUE",
        "TABLE(exclude_columns(input => TABLE(s.p), columns => DESCRIPTOR(a)))",
    ] {
        let parent = "\n--- models/p.sql\nMODEL (name s.p, kind FULL); SELECT 1 AS a, 2 AS b";
        let rendered = query(&format!("SELECT b FROM {from}{parent}"));
        assert!(rendered.contains("built.p") && !rendered.contains("s.p"), "{rendered}");
    }
}

#[test]
fn a_string_becomes_the_time_that_it_is_compared_with() {
    let parent = "\n--- models/p.sql
MODEL (name s.p, kind FULL);
WITH e AS (SELECT * FROM raw.events)
SELECT ds, day, max(at) AS at, day::date AS parsed, date_trunc('day', max(zoned)) AS zoned
FROM e GROUP BY ds, day";
    for (condition, expected) in [
        (
            "ds BETWEEN @start_ds AND @end_ds",
            "ds between cast('2024-01-01' as date) and cast('2024-01-02' as date)",
        ),
        ("day BETWEEN @start_ds AND @end_ds", "day between '2024-01-01' and '2024-01-02'"),
        ("p.at <= @end_ts", "p.at <= cast('2024-01-02 23:59:59.999999' as timestamp(6))"),
        ("at <= @end_dtntz", "at <= cast('2024-01-02 23:59:59.999999' as timestamp(6))"),
        (
            "@start_tstz <= zoned",
            "cast('2024-01-01 00:00:00+00:00' as timestamp(6) with time zone) <= zoned",
        ),
        (
            "zoned >= @start_dt",
            "zoned >= cast('2024-01-01 00:00:00+00:00' as timestamp(6) with time zone)",
        ),
        (
            "parsed IN (@start_ts)",
            "parsed in (cast(cast('2024-01-01 00:00:00' as timestamp(6)) as date))",
        ),
        ("unknown(ds) = @start_ds", "unknown(ds) = '2024-01-01'"),
    ] {
        let rendered = query(&format!("SELECT ds FROM s.p AS p WHERE {condition}{parent}"));
        assert_eq!(rendered, format!("select ds from built.p as p where {expected}"));
    }
}

#[test]
fn so_does_one_in_a_merge_filter() {
    let project = compile(&incremental("SELECT * FROM raw.events"));
    let (model, filter) = (&project.models[&name("s.m")], "target.ds >= @start_ds");
    let rendered = with_context(&project, |it| project.render_fragment(model, filter, it));
    assert_eq!(rendered.unwrap(), "target.ds >= CAST('2024-01-01' AS date)");
}

#[test]
fn macros_write_trinos_functions() {
    assert_eq!(
        query("SELECT @GENERATE_SURROGATE_KEY(id) AS k FROM raw.events"),
        "select lower(to_hex(md5(to_utf8(coalesce(cast(id as varchar), \
         '_sqlmesh_surrogate_key_null_'))))) as k from raw.events"
    );
    let lacking = "SELECT @GENERATE_SURROGATE_KEY(1, hash_function := 'sha224') AS k";
    assert!(errors(&incremental(lacking)).ends_with("Trino has no function `sha224`"));
    let spine = compile("MODEL (name s.m); @DATE_SPINE('week', '2024-01-01', '2024-02-01')");
    assert_eq!(spine.graph.columns(&name("s.m")).unwrap(), ["date_week"]);
}

#[test]
fn so_do_those_of_dbt() {
    let project = compile(
        "select {{ dbt.dateadd('week', 2, 'ds') }} as later from raw.events
--- dbt_project.yml
name: p
--- dbt_target.yml
{schema: s, type: trino}",
    );
    let query = project.models[&name("s.m")].query.as_deref();
    assert_eq!(query, Some("select date_add('week', 2, ds) as later from raw.events"));
}

#[test]
fn partitions_are_icebergs_transforms() {
    let table = |header: &str| format!("MODEL (name s.m, {header});\nSELECT * FROM raw.events");
    let listed =
        "(\"Day\", DATE_TRUNC('MONTH', at), years(zoned), bucket(16, id), truncate(day, 4))";
    assert_eq!(
        model(&table(&format!("kind FULL, partitioned_by {listed}"))).fittings.partitioned_by,
        ["day", "month(at)", "year(zoned)", "bucket(id, 16)", "truncate(day, 4)"]
    );
    let replaced = model(&table("kind INCREMENTAL_BY_PARTITION, partitioned_by (id, day(at))"));
    let by = ["\"id\"", "date_trunc('day', \"at\")"].map(String::from).to_vec();
    assert_eq!(
        replaced.kind.strategy(),
        Some(&crate::compiler::incremental::Strategy::Partition { by })
    );
    for (header, expected) in [
        ("kind FULL, partitioned_by (id, lower(day))", "1:49: Iceberg cannot partition by this"),
        ("kind FULL, partitioned_by day(att)", "1:44: `s.m` has no column `att`"),
        (
            "kind INCREMENTAL_BY_PARTITION, partitioned_by bucket(id, 4)",
            "1:64: a batch cannot replace partitions of this kind",
        ),
    ] {
        let found = errors(&table(header));
        assert!(found.contains(expected), "{found}");
    }
}
