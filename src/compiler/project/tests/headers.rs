//! Headers, and the errors in them.

use super::*;
use crate::compiler::Kind;
use crate::compiler::incremental::{Detection, OnChange, Strategy};

#[test]
fn headers_are_read_as_people_write_them() {
    let text = r#"/* Purchases, one row each. */
model (
  name S.M, -- unlike the file name
  kind full,
  owner "Käufe; Team",
  tags ['core', daily],
  grain (id, "Day"),
  cron @hourly,
  start '2024-01-01',
  audits [NOT_NULL(columns = [id, "Day"]), unique_values_non_blocking(columns := id)],
);
SELECT
  id::INT, -- the purchase
  -- when it was made
  ds AS "Day",
FROM RAW.Events WHERE 'a;b@c' <> '@start_ds';"#;
    let project = compile(text);
    let model = &project.models[&name("s.m")];
    assert_eq!(model.owner.as_deref(), Some("Käufe; Team"));
    assert_eq!(Vec::from_iter(&model.tags), ["core", "daily"]);
    assert_eq!(model.grains, [["id", "Day"]]);
    assert_eq!(model.fittings.description.as_deref(), Some("Purchases, one row each."));
    assert_eq!(model.fittings.column_descriptions["id"], "the purchase");
    assert_eq!(model.fittings.column_descriptions["Day"], "when it was made");
    let audits = with_context(&project, |context| project.render_audits(model, context).unwrap());
    let audits: Vec<_> =
        audits.iter().map(|audit| (audit.label.as_str(), audit.blocking)).collect();
    assert_eq!(
        audits,
        [("not_null(columns := (id, \"Day\"))", true), ("unique_values(columns := (id))", false)]
    );
    assert_eq!(
        query(text),
        "select id::int, ds as \"Day\" from raw.events where 'a;b@c' <> '@start_ds'"
    );
}

#[test]
fn every_fault_is_reported_at_once() {
    let text = "MODEL (
  name s.m,
  onwer x,
  kind FULL,
  cron 'hourly',
  tags (a b),
  audits (not_nul(columns := a), unique_values(columns := idd)),
  columns (id int name text)
);
SELECT 1 AS id
--- models/a.sql
MODEL (name s.a, kind FUL); SELECT 1
--- models/b.sql
MODEL (name s.b owner x); SELECT 1
--- models/c.sql
SELECT 1
--- models/d.sql
MODEL (name s.d, grain idd); SELECT id FROM s.a WHERE (1
--- models/f.sql
MODEL (name _assent.f); SELECT 1
--- models/g.py
@model('s.g')
--- models/__init__.py
--- models/off.sql
MODEL (name s.off, enabled false, owner @undefined); SELECT @undefined";
    insta::assert_snapshot!(errors(text), @r#"
    models/a.sql:1:23: unknown kind `FUL` (did you mean `FULL`?)
    models/b.sql:1:13: expected a name like `schema.table` (is a comma missing?)
    models/c.sql:1:1: a model's file starts with `MODEL (name schema.table);`
    models/d.sql:1:55: this `(` is never closed
    models/f.sql:1:13: schemas that start with `_assent` are Assent's own
    models/g.py:1:1: this file needs Python, which is off (set ASSENT_PYTHON to an interpreter that has sqlglot and pandas, for the service and for `assent check`)
    models/m.sql:3:3: MODEL has no property `onwer` (did you mean `owner`?)
    models/m.sql:5:8: `hourly` is not a cron expression: Invalid pattern: Pattern must have 5 fields when seconds are disallowed.
    models/m.sql:6:9: expected text such as 'abc' (is a comma missing?)
    models/m.sql:7:11: unknown audit `not_nul` (did you mean `not_null`?)
    models/m.sql:7:59: `s.m` has no column `idd` (did you mean `id`?)
    models/m.sql:8:15: `int name text` is not a type
    "#);
}

#[test]
fn a_name_is_defined_once() {
    let text =
        "MODEL (name s.m); SELECT 1 AS a\n--- models/n.sql\nMODEL (name db.S.M); SELECT 1 AS a";
    assert_eq!(errors(text), "models/n.sql:1:13: `s.m` is already defined in models/m.sql");
}

#[test]
fn spelling_changes_no_property() {
    let first = model(
        "MODEL (name s.m, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key (id)), tags (a, b), cron '@daily',
           columns (id INT), audits (not_null(columns := (id)), forall(criteria := (id > 0))));
         CREATE TEMP TABLE t AS SELECT 1 AS id; SELECT id FROM t; CREATE INDEX i ON s.m (id)",
    );
    let second = model(
        "model (KIND incremental_by_unique_key (UNIQUE_KEY ID), name S.M, tags ['b', 'a'], -- why
           columns (ID int), audits [FORALL(criteria = [ID>0]), NOT_NULL(columns = id)],);
         create temp table T as /* why */ select 1 as ID; select ID from T; create index J on @this_model(ID);",
    );
    assert_eq!(first.data_properties, second.data_properties);
    assert_eq!(first.metadata_properties, second.metadata_properties);
}

#[test]
fn each_property_counts_as_data_or_as_metadata() {
    let with = |property: &str| {
        model(&format!(
            "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column a), {property}); SELECT 1 AS a, 2 AS b"
        ))
    };
    let plain = with("");
    for property in [
        "stamp 'v2'",
        "columns (a date, b int)",
        "interval_unit hour",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column b)",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column a, lookback 1)",
    ] {
        assert_ne!(with(property).data_properties, plain.data_properties, "{property}");
    }
    for property in [
        "owner x",
        "description 'x'",
        "column_descriptions (a = 'x')",
        "tags x",
        "grain a",
        "references b",
        "cron '0 5 * * *'",
        "cron_tz 'Europe/Berlin'",
        "start '2024-01-01'",
        "grants ('select' = ['x'])",
        "audits not_null(columns := a)",
        "physical_properties (x = 1)",
        "ignored_rules 'ALL'",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column a, batch_size 3)",
    ] {
        assert_eq!(with(property).data_properties, plain.data_properties, "{property}");
        assert_ne!(with(property).metadata_properties, plain.metadata_properties, "{property}");
    }
}

#[test]
fn a_new_time_column_expression_changes_which_rows_exist() {
    let rows = |day: &str| {
        let text = format!(
            "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column ds)); SELECT {day} AS ds, id FROM raw.t"
        );
        compile(&text).graph.row_set_fingerprint(&name("s.m"))
    };
    assert_ne!(rows("ordered"), rows("shipped"));
}

#[test]
fn kinds_take_their_options() {
    let kind = |kind: &str| {
        let text = format!(
            "MODEL (name s.m, kind {kind}, partitioned_by a); SELECT 1 AS a, 2 AS b
--- config.yaml
model_defaults: {{on_destructive_change: warn}}"
        );
        let Kind::Incremental(incremental) = model(&text).kind else { panic!("{kind}") };
        *incremental
    };
    let range = kind("INCREMENTAL_BY_TIME_RANGE (time_column (A, 'YYYYMMDD'), lookback 2)");
    assert_eq!(
        range.strategy,
        Strategy::TimeRange { column: "a".into(), format: "YYYYMMDD".into() }
    );
    assert_eq!(
        (range.lookback, range.forward_only, range.on_destructive_change),
        (2, false, OnChange::Warn)
    );
    let merge = kind(
        "INCREMENTAL_BY_UNIQUE_KEY (unique_key [a, COALESCE(b, 0)], merge_filter target.b > @start_ds,
           when_matched (WHEN MATCHED THEN UPDATE SET target.a = 1, target.b = 2))",
    );
    let expected = Strategy::UniqueKey {
        kept: Vec::new(),
        key: vec!["a".into(), "coalesce(b, 0)".into()],
        when_matched: Some("when matched then update set target.a = 1, target.b = 2".into()),
        merge_filter: Some("target.b > @start_ds".into()),
    };
    assert_eq!(merge.strategy, expected);
    assert!(kind("INCREMENTAL_BY_PARTITION").forward_only);
    let scd = kind("SCD_TYPE_2_BY_COLUMN (unique_key a, columns *)");
    assert!(scd.disable_restatement);
    assert!(
        matches!(scd.strategy, Strategy::Scd(it) if matches!(it.detection, Detection::ByColumn { columns: None, .. }))
    );
}

#[test]
fn kinds_and_times_are_checked() {
    let faults = [
        "kind INCREMENTAL_BY_TIME_RANGE",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column dss, batch_size 0)",
        "kind INCREMENTAL_BY_PARTITION",
        "kind SCD_TYPE_2 (unique_key ds, lookbak 1)",
        "kind FULL (batch_size 1)",
        "kind CUSTOM",
        "cron '@hourly', interval_unit day",
        "cron_tz 'Europe/Berln'",
        "end '2024-01-01'",
        "start '2024-02-30'",
        "signals (ready())",
        "grants ('insert' = ['x'])",
    ];
    let fault = |fault| errors(&format!("MODEL (name s.m, {fault}); SELECT 1 AS ds"));
    insta::assert_snapshot!(faults.map(fault).join("\n"), @r#"
    models/m.sql:1:23: INCREMENTAL_BY_TIME_RANGE needs `time_column`
    models/m.sql:1:23: `s.m` has no column `dss` (did you mean `ds`?)
    models/m.sql:1:78: expected a whole number above 0
    models/m.sql:1:1: MODEL needs `partitioned_by`
    models/m.sql:1:23: `s.m` has no column `updated_at`
    models/m.sql:1:50: SCD_TYPE_2 has no property `lookbak` (did you mean `lookback`?)
    models/m.sql:1:29: FULL has no property `batch_size`
    models/m.sql:1:23: a CUSTOM kind is a Python plug-in, which Assent cannot run
    models/m.sql:1:48: an interval is longer than the time between the cron's ticks (use a shorter unit, or set `allow_partials true`)
    models/m.sql:1:26: unknown time zone `Europe/Berln` (did you mean `Europe/Berlin`?)
    models/m.sql:1:22: `end` needs a `start`
    models/m.sql:1:24: `2024-02-30` is not a time like '2024-01-31', '2024-01-31 12:00' or '2 weeks ago'
    models/m.sql:1:27: unknown signal `ready` (declare it in `signals/`, with `@signal()`)
    models/m.sql:1:26: only `select` can be granted on a model (a model's rows come from its query alone)
    "#);
}

#[test]
fn blueprints_make_a_model_each() {
    let project = compile(
        "MODEL (name @{shop}.m, owner @shop, enabled @IF(@shop = 'off', FALSE, TRUE),
           blueprints ((shop := a, rate := 1), (shop := 'b'), (shop := off)));
         SELECT @BLUEPRINT_VAR('rate', 0) AS rate FROM raw.@{shop}_orders
--- models/each.sql
MODEL (name s.@{n}, blueprints @EACH([x, y], n -> (n := n))); SELECT 1 AS @n",
    );
    let describe = |model: &Model| format!("{} {}", model.name, model.query.as_deref().unwrap());
    let expected = [
        "a.m SELECT 1 AS rate FROM raw.a_orders",
        "b.m SELECT 0 AS rate FROM raw.b_orders",
        "s.x SELECT 1 AS x",
        "s.y SELECT 1 AS y",
    ];
    assert_eq!(project.models.values().map(describe).collect::<Vec<_>>(), expected);
    assert_eq!(project.models[&name("b.m")].owner.as_deref(), Some("b"));
}

#[test]
fn embedded_models_are_inlined() {
    let text = "MODEL (name s.m, kind FULL); SELECT s.e.a FROM s.e -- the end
--- models/e.sql
MODEL (name s.e, kind EMBEDDED); SELECT a FROM s.t; -- the end
--- models/t.sql
MODEL (name s.t, kind FULL); SELECT 1 AS a";
    assert_eq!(
        render(text).query.unwrap(),
        "SELECT \"e\".a FROM (\nSELECT a FROM built.t AS \"t\"\n) AS \"e\""
    );
}

#[test]
fn long_chains_of_models_need_no_deep_stack() {
    let link = |n| {
        format!(
            "\n--- models/{n}.sql\nMODEL (name s.m{n}, kind EMBEDDED); SELECT @STAR(s.m{0}) FROM s.m{0}",
            n + 1
        )
    };
    let chain: String = (0..600).map(link).collect();
    let text = format!(
        "MODEL (name s.m); SELECT a FROM s.m0{chain}\n--- models/end.sql\nMODEL (name s.m600); SELECT 1 AS a"
    );
    assert!(query(&text).contains("built.m600"));
}

#[test]
fn what_sqlmesh_takes_without_a_word_is_a_warning() {
    let project = compile(
        "MODEL (name m, columns (id INT NOT NULL PRIMARY KEY), column_descriptions (idd = 'x')); SELECT 1 AS id",
    );
    assert_eq!(project.models[&name("public.m")].declared_columns[0].data_type, "int");
    insta::assert_snapshot!(lines(&project.warnings), @r#"
    models/m.sql:1:13: `public.m` has no column `idd`, so its description is left out (did you mean `id`?)
    models/m.sql:1:13: the name has no schema, so it means `public.m`
    models/m.sql:1:32: `columns` gives only types, so this has no effect (use an audit, or ALTER TABLE after the query)
    "#);
}

#[test]
fn errors_are_bounded_in_number_and_in_length() {
    let long = errors(&format!("MODEL (name s.m, {} 1); SELECT 1 AS a", "x".repeat(100_000)));
    assert!(long.len() < 2100 && long.contains("has no property `xx") && long.ends_with("xx`"));
    let faults = errors(&format!("MODEL (name s.m, {}); SELECT 1 AS a", "x 1, ".repeat(5000)));
    assert_eq!(faults.lines().count(), 2000);
}

#[test]
fn no_break_spaces_are_spaces_outside_quotes() {
    let text = " MODEL (name s.m, kind FULL); @DEF(x, 1); SELECT @x AS a, 'b c' AS \"d e\"; ";
    let pasted = text.replace(' ', "\u{a0}");
    assert_eq!(model(&pasted).kind.name(), "FULL");
    assert_eq!(render(&pasted).query.unwrap(), "SELECT 1 AS a, 'b\u{a0}c' AS \"d\u{a0}e\"");
}

#[test]
fn a_grain_that_is_no_column_is_a_warning() {
    assert_eq!(
        lines(&compile("MODEL (name s.m, grain idd); SELECT 1 AS id").warnings),
        "models/m.sql:1:24: the grain names `idd`, which is not a column of `s.m` (did you mean `id`?)"
    );
}
