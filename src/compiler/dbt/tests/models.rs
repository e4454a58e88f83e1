//! What models, seeds and tests become.

use super::*;
use crate::compiler::Kind;

#[test]
fn the_nearest_setting_wins_and_tags_add_up() {
    let project = compile(
        "select 1 as a
--- models/a/folder.sql\nselect 1 as a
--- models/a/yaml.sql\nselect 1 as a
--- models/a/Inline.sql\n{{ config(materialized='view', tags='inline', alias='Own') }} select 1 as a
--- models/a/off.sql\n{{ config(enabled=false) }} select {{ var('absent') }} from {{ ref('gone') }}
--- models/a/_a.yml
models:
  - {name: yaml, config: {materialized: ephemeral, schema: null}}
  - {name: Inline, config: {materialized: ephemeral, tags: [yaml], meta: {owner: sales}}}
--- dbt_project.yml\nname: p\nmodels: {+tags: all, p: {a: {+materialized: table, schema: x}}}",
    );
    let models = project.models.values();
    let models =
        models.map(|it| format!("{} {} {:?} {:?}", it.name, it.kind.name(), it.tags, it.owner));
    insta::assert_snapshot!(models.collect::<Vec<_>>().join("\n"), @r#"
    s.m VIEW {"all"} None
    s.yaml EMBEDDED {"all"} None
    s_x."Own" VIEW {"all", "inline", "yaml"} Some("sales")
    s_x.folder FULL {"all"} None
    "#);
}

#[test]
fn both_forms_of_an_incremental_model_are_fingerprinted_and_their_reads_known() {
    let project = |later: &str| {
        compile(&format!(
            "{{{{ config(materialized='incremental') }}}} select a from raw.t
             {{% if is_incremental() %}} where a > {later} {{% endif %}}\n--- models/n.sql\nselect 1 as a"
        ))
    };
    let (model, reading) = (name("s.m"), project("(select max(a) from {{ ref('n') }})"));
    assert_eq!(reading.graph.parents(&model), [&name("s.n")]);
    assert_ne!(project("1").graph.fingerprint(&model), project("2").graph.fingerprint(&model));
    let project = project("1");
    let [first, later] = [Project::render, Project::render_later].map(|render| {
        let rendered =
            with_context(&project, |context| render(&project, &project.models[&model], context));
        tokens::normalise(&rendered.unwrap().query.unwrap())
    });
    assert_eq!([first, later], ["select a from raw.t", "select a from raw.t where a > 1"]);
}

#[test]
fn a_model_by_time_sees_its_batch() {
    let source =
        "\n--- models/s.yml\nsources: [{name: raw, tables: [{name: t, config: {event_time: at}}]}]";
    let by_column = "{{ config(materialized='incremental', time_column='at', start='2024-01-01') }}
        select at from {{ source('raw', 't') }} where at <= '{{ end_ds }}'";
    assert_eq!(
        query(&format!("{by_column}{source}")),
        "select at from \"raw\".\"t\" where at <= '2024-01-02'"
    );
    let microbatch =
        "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at',
        begin='2024-01-01', batch_size='day') }} select at from {{ source('raw', 't') }}";
    let sql = query(&format!("{microbatch}{source}"));
    assert!(
        sql.contains("at >= '2024-01-01 00:00:00+00:00' and at < '2024-01-03 00:00:00+00:00'"),
        "{sql}"
    );
}

#[test]
fn a_test_goes_to_the_last_model_that_it_reads() {
    let project = compile(
        "select 1 as a
--- models/child.sql\nselect a from {{ ref('m') }}
--- models/inlined.sql\n{{ config(materialized='ephemeral') }} select 1 as a
--- models/above.sql\nselect a from {{ ref('inlined') }}
--- models/off.sql\n{{ config(enabled=false) }}
--- tests/alone.sql\nselect 1 where false
--- tests/single.sql\n{{ config(severity='warn') }} select * from {{ ref('m') }} where a < 0;
--- models/s.yml
sources: [{name: raw, tables: [{name: t, columns: [{name: a, tests: [not_null]}]}]}]
models:
  - {name: inlined, columns: [{name: a, tests: [unique]}]}
  - name: m
    columns:
      - name: a
        tests:
          - unique: {error_if: '> 9'}
          - not_null: {config: {enabled: false}}
          - relationships: {to: ref('child'), field: a}
          - relationships: {to: ref('off'), field: a}",
    );
    let audits = with_context(&project, |context| {
        let of_models = project.models.values().flat_map(|model| {
            let audits = project.render_audits(model, context).unwrap();
            audits.into_iter().map(|audit| (Some(model.name.clone()), audit))
        });
        let loose = project.render_loose_audits(context).unwrap().into_iter();
        let all = of_models.chain(loose.map(|loose| (loose.subject, loose.audit)));
        all.map(|(on, it)| format!("{on:?} {} {}", it.name, it.blocking)).collect::<Vec<_>>()
    });
    insta::assert_snapshot!(format!("{}\n{}", audits.join("\n"), lines(&project.warnings)), @r#"
    Some(s.above) unique_inlined_a true
    Some(s.child) relationships_m_a__a__ref_child_ true
    Some(s.m) unique_m_a true
    Some(s.m) unique_m_a_warn false
    Some(s.m) single false
    None alone false
    Some(raw.t) source_not_null_raw_t_a true
    tests/alone.sql:1:1: `alone` reads no table or view of its own, so it can warn but not block
    "#);
}

#[test]
fn a_seed_is_read_the_same_however_it_was_saved() {
    let seed = |text: &str| {
        let project = compile(&format!("select 1 as a\n--- seeds/s.csv\n{text}"));
        let Kind::Seed(seed) = project.models[&name("s.s")].kind.clone() else { panic!("no seed") };
        (seed.columns, seed.rows.into_iter().map(|row| row.values).collect::<Vec<_>>())
    };
    let clean = seed("Id,big,day\n1,3000000000,2024-01-31\n2,,NULL\n");
    let types: Vec<_> = clean.0.iter().map(|it| format!("{} {}", it.name, it.data_type)).collect();
    assert_eq!(types, ["Id integer", "big bigint", "day date"]);
    assert_eq!(seed("\u{feff}Id,big,day\r\n\"1\",3000000000,2024-01-31\r\n2,,NULL\r\n\r\n"), clean);
    assert_eq!(seed("n\n\"$1,200\"").1, [[Some("1200".into())]]);
    assert_eq!(
        errors("select 1 as a\n--- seeds/s.csv\nn\n\"1,5\""),
        "seeds/s.csv:2:1: in `n`, dbt reads `1,5` as 15 (give it a type in `column_types`, or use a decimal point)"
    );
}

#[test]
fn what_would_give_other_rows_is_an_error() {
    let contract = "{{ config(contract={'enforced': true}) }}\nselect 1 as a, 2 as b
--- models/s.yml\nmodels: [{name: m, columns: [{name: a, data_type: int}]}]";
    let found = [
        "{{ config(materialized='lambda_view') }} select 1",
        "{{ config(materialized='incremental',\n incremental_strategy='upsert') }} select 1",
        "{{ config(materialized='incremental', incremental_strategy='microbatch') }} select 1",
        "{{ config(materialized='incremental', pre_hook='delete from {{ this }}') }} select 1",
        "{{ config(materialized='table', post_hook='insert into audit.log values (1)') }} select 1",
        "{{ config(grants={'insert': 'loader'}) }} select 1",
        "select 1\n--- models/py.py\ndef model(dbt, session): pass",
        "select 1\n--- models/more/m.sql\nselect 2",
        "select 1\n--- snapshots/s.sql\n{% snapshot s %}{{ config(strategy='check', unique_key='a') }}{% endsnapshot %}",
        "select 1\n--- models/s.yml\nmodels:\n  - name: m\n    tests: [uniqe, dbt_utils.recency]",
        "select 1\n--- macros/a.sql\n\n{% macro a() %}",
        "select 1\n--- dbt_project.yml\nversion: 1",
        contract,
    ];
    insta::assert_snapshot!(found.map(errors).join("\n"), @r#"
    models/m.sql:1:11: Assent cannot run the materialization `lambda_view` (it has ephemeral, incremental, materialized_view, table, view)
    models/m.sql:2:2: Assent has no strategy `upsert` (it has append, delete+insert, insert_overwrite, merge and microbatch)
    models/m.sql:1:11: the config needs `event_time`
    models/m.sql:1:39: a hook cannot change the rows of an incremental model (`delete+insert` replaces the rows whose keys a batch has)
    models/m.sql:1:33: a statement may write only the model itself and temporary tables (rows that should last belong in a model of their own)
    models/m.sql:1:11: only `select` can be granted on a model (a model's rows come from its query alone)
    models/py.py:1:1: Assent cannot run a dbt model that is written in Python (write it in SQL, or set `enabled: false` for it)
    models/more/m.sql:1:1: `s.m` is already defined in models/m.sql
    snapshots/s.sql:1:13: the config needs `check_cols`
    models/s.yml:3:13: there is no test `uniqe` (did you mean `unique`?)
    models/s.yml:3:20: there is no test `dbt_utils.recency` (install `dbt_utils` with `dbt deps`)
    macros/a.sql:2:1: this block has no `{% endmacro %}`
    dbt_project.yml:1:1: it needs a `name`
    models/m.sql:2:1: the query gives `b`, which its contract does not have
    "#);
}

#[test]
fn what_is_left_out_is_a_warning() {
    let found = warnings(
        "{{ config(cluster_by='a', database='other') }} select 1 as a
--- models/s.yml
semantic_models: []
sources: [{name: raw, freshness: {warn_after: {count: 1}}, tables: [{name: t}]}]
models:
  - name: n
  - name: m
    description: one
    description: \"{{ doc('gone') }}\"
    tests: [{relationships: {column_name: a, to: ref('gone'), field: a}}]
--- packages.yml\npackages: [{package: a/b}]
--- dbt_project.yml\nname: p\non-run-end: ['create table log (a int)']
--- dbt_target.yml\nname: dev",
    );
    insta::assert_snapshot!(found, @r#"
    dbt_project.yml:1:1: no profile names a schema, so it is `p` (put `schema: NAME` in dbt_target.yml)
    dbt_project.yml:2:15: this hook is not run: Assent does not run this CREATE statement (a hook may read, SET and use temporary tables; give models `grants`, and make anything lasting outside the project)
    models/m.sql:1:11: `cluster_by` has no effect
    models/m.sql:1:27: a warehouse is one database, so this has no effect
    models/s.yml:1:1: `semantic_models` of the semantic layer are not measured (declare `metrics` in governance.yaml)
    models/s.yml:2:34: the freshness of `raw` is not checked (in governance.yaml, a product can promise `freshness` and a source say when it is `ready`)
    models/s.yml:4:11: there is no model `n`, so this is not used (did you mean `m`?)
    models/s.yml:7:5: `description` is given twice (only this one counts)
    models/s.yml:7:22: cannot render the Jinja: there is no docs block `gone`
    models/s.yml:8:14: the test `relationships_m_a__a__ref_gone_` does not run: there is no model `gone`
    packages.yml:1:11: dbt_packages/ has fewer packages than are listed here (run `dbt deps`, or their models are left out)
    "#);
}
