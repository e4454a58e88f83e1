//! Audits as models name them, and those that belong to no model.

use super::*;
use crate::compiler::RenderedAudit;

const LIBRARY: &str = "
--- audits/limits.sql
AUDIT (name At_Most, defaults (threshold = 100));
SELECT * FROM @this_model WHERE @column > @threshold;

AUDIT (name known, blocking false);
JINJA_QUERY_BEGIN;
SELECT * FROM {{ this_model }} WHERE {{ column }} NOT IN (SELECT id FROM s.child);
JINJA_END;

AUDIT (name off, skip true);
SELECT 1
--- models/child.sql
MODEL (name s.child); SELECT id FROM s.m";

fn project(audits: &str) -> String {
    format!("MODEL (name s.m, kind FULL, audits ({audits}));\nSELECT 1 AS id, 2 AS n;{LIBRARY}")
}

#[track_caller]
fn audits(text: &str) -> Vec<RenderedAudit> {
    let project = compile(text);
    with_context(&project, |context| {
        project.render_audits(&project.models[&name("s.m")], context).unwrap()
    })
}

#[test]
fn custom_audits_take_arguments_and_defaults() {
    let text = project(
        "at_most(column := n), AT_MOST(threshold := 5, column := n, blocking := false), known(column := id), off",
    );
    let describe = |it: &RenderedAudit| format!("{} {}: {}", it.label, it.blocking, it.sql);
    insta::assert_snapshot!(audits(&text).iter().map(describe).collect::<Vec<_>>().join("\n"), @r#"
    at_most(column := n) true: SELECT * FROM staging AS "m" WHERE n > 100
    at_most(column := n, threshold := 5) false: SELECT * FROM staging AS "m" WHERE n > 5
    known(column := id) false: SELECT * FROM staging AS "m" WHERE id NOT IN (SELECT id FROM built.child AS "child")
    "#);
    let project = compile(&text);
    assert_eq!(
        Vec::from_iter(project.audit_reads(&project.models[&name("s.m")])),
        [name("s.child")]
    );
    assert!(project.graph.parents(&name("s.m")).is_empty());
}

#[test]
fn code_follows_the_meaning_and_not_the_blocking() {
    let only = |audit| audits(&project(audit)).remove(0);
    let (blocking, twin) =
        (only("not_null(columns := id)"), only("not_null_non_blocking(columns := [ID])"));
    assert_eq!((&blocking.label, blocking.code, false), (&twin.label, twin.code, twin.blocking));
    assert_ne!(blocking.code, only("not_null(columns := id, condition := n > 1)").code);
    let text = project("at_most(column := n)");
    assert_ne!(audits(&text)[0].code, audits(&text.replace("= 100", "= 101"))[0].code);
    assert_ne!(
        model(&text).metadata_properties,
        model(&text.replace("> @", ">= @")).metadata_properties
    );
}

#[test]
fn an_audit_named_twice_runs_once_and_blocks() {
    let found = audits(&project("not_null_non_blocking(columns := id), not_null(columns := (id))"));
    assert_eq!(found.iter().map(|audit| audit.blocking).collect::<Vec<_>>(), [true]);
}

#[test]
fn inline_and_default_audits_run() {
    let text = "MODEL (name s.m, audits (positive)); SELECT 1 AS id;
AUDIT (name positive); SELECT * FROM s.m WHERE id <= 0;
AUDIT (name forgotten); SELECT 1;
--- config.yaml
model_defaults:
  audits:
    - number_of_rows(threshold := 0)";
    assert_eq!(
        audits(text).iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        ["number_of_rows", "positive"]
    );
    assert!(
        lines(&compile(text).warnings)
            .starts_with("models/m.sql:3:13: the audit `forgotten` never runs")
    );
}

#[test]
fn an_audit_that_could_not_fail_is_an_error() {
    let faults = [
        "at_most",
        "not_null",
        "not_null(column := id)",
        "accepted_range(column := n)",
        "accepted_values(column := n, is_in := ())",
        "not_null(id)",
    ];
    insta::assert_snapshot!(faults.map(|audit| errors(&project(audit))).join("\n"), @r#"
    models/m.sql:1:37: `at_most` needs the argument `column` (audits/limits.sql:2 uses it)
    models/m.sql:1:37: `not_null` needs the argument `columns`
    models/m.sql:1:37: `not_null` needs the argument `columns`
    models/m.sql:1:56: `not_null` has no argument `column` (did you mean `columns`?)
    models/m.sql:1:37: `accepted_range` needs `min_v`, `max_v` or both
    models/m.sql:1:37: `accepted_values` needs at least one item in `is_in`
    models/m.sql:1:46: expected `name := value`
    "#);
}

#[test]
fn standalone_audits_and_those_of_sources_belong_to_no_model() {
    let project = compile(
        "MODEL (name s.m); SELECT id FROM raw.t
--- audits/fresh.sql
AUDIT (name fresh, standalone true, owner ops); SELECT * FROM s.m WHERE id > @execution_millis
--- external_models.yaml
- name: '\"db\".\"raw\".\"t\"'
  columns: {id: INT, kind: TEXT}
  audits:
    - name: not_null
      columns: '[id]'
    - {name: accepted_values, column: kind, is_in: [buy, view], blocking: false}",
    );
    let loose = with_context(&project, |context| project.render_loose_audits(context).unwrap());
    let describe = |it: &crate::compiler::LooseAudit| {
        format!(
            "{:?} {:?} {:?} {}: {}",
            it.owner, it.subject, it.reads, it.audit.blocking, it.audit.sql
        )
    };
    insta::assert_snapshot!(loose.iter().map(describe).collect::<Vec<_>>().join("\n"), @r#"
    Some("ops") None {s.m} false: SELECT * FROM built.m AS "m" WHERE id > 1704501000000
    None Some(raw.t) {raw.t} true: SELECT * FROM "raw"."t" WHERE (TRUE) AND ((id) IS NULL)
    None Some(raw.t) {raw.t} false: SELECT * FROM "raw"."t" WHERE (TRUE) AND ((kind) NOT IN ('buy', 'view'))
    "#);
    assert_eq!(Vec::from_iter(project.properties.keys()), ["audit fresh", "audits of raw.t"]);
}
