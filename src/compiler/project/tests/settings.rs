//! The config, external models, metrics and the linter.

use super::*;
use crate::compiler::{Column, Lint, SuffixTarget, external_models_yaml};

#[test]
fn the_gateway_adds_to_the_config() {
    let project = compile(
        "MODEL (name s.m); SELECT @a AS a, @b AS b, @gateway AS gateway
--- models/Shop/Orders.sql
SELECT 1 AS id
--- config.yaml
project: shop
environment_suffix_target: TABLE
model_naming: {infer_names: true}
model_defaults: {dialect: postgres, owner: all, cron: '@hourly'}
variables: {a: 1, b: 1}
default_gateway: Second
gateways:
  first: {variables: {a: 3}}
  second:
    variables: {B: 2}
    model_defaults: {owner: second}
snapshot_ttl: in 1 week
varaibles: {}",
    );
    assert_eq!(
        (project.name.as_deref(), project.environment_suffix),
        (Some("shop"), SuffixTarget::Table)
    );
    assert_eq!(
        project.models[&name("s.m")].query.as_deref(),
        Some("SELECT 1 AS a, 2 AS b, 'second' AS gateway")
    );
    let orders = &project.models[&name("shop.orders")];
    assert_eq!(
        (orders.owner.as_deref(), orders.schedule.cron.as_str()),
        (Some("second"), "0 * * * *")
    );
    assert_eq!(
        lines(&project.warnings),
        "config.yaml:13:1: unknown key `varaibles` (did you mean `variables`?)"
    );
}

#[test]
fn a_setting_that_would_have_kept_rows_is_not_passed_over() {
    let with =
        |setting: &str| format!("MODEL (name s.m); SELECT 1 AS a\n--- config.yaml\n{setting}");
    let pinned = lines(&compile(&with("pinned_environments: [uat]")).warnings);
    assert!(pinned.contains("`pinned_environments` has no effect (pin each"), "{pinned}");
    assert!(errors(&with("plan: {forward_only: true}")).contains("`--forward-only`"));
}

#[test]
fn a_fault_in_a_default_is_reported_once() {
    let text = "MODEL (name s.m); SELECT 1 AS a
--- models/n.sql
MODEL (name s.n); SELECT 1 AS a
--- config.yaml
model_defaults:
  dialect: duckdb
environment_suffix_target: catalog";
    insta::assert_snapshot!(errors(text), @r#"
    config.yaml:2:12: translating `duckdb` needs Python, which is off (set ASSENT_PYTHON to an interpreter that has sqlglot and pandas, for the service and for `assent check`)
    config.yaml:3:28: an environment cannot have a catalog of its own (use `schema` or `table`)
    "#);
}

#[test]
fn the_catalog_overrules_external_models() {
    let text = "MODEL (name s.m); SELECT @STAR(raw.t) FROM raw.t JOIN raw.u ON f()
--- external_models/raw.yaml
- {name: raw.t, columns: {'\"ID\"': int, Id: int}}
- {name: raw.t, gateway: other, columns: {x: int}}";
    let draft = || Draft::load(&Bundle::new(files(text)).unwrap());
    assert_eq!(
        Vec::from_iter(draft().wants(Default::default()).relations),
        [name("raw.t"), name("raw.u")]
    );
    assert!(draft().wants(Default::default()).functions.contains("f"));
    assert_eq!(compile(text).graph.columns(&name("s.m")).unwrap(), ["ID", "id"]);
    let columns = vec![Column { name: "live".into(), data_type: "text".into() }];
    let catalog = Catalog { relations: [(name("raw.t"), columns)].into(), ..Catalog::default() };
    assert_eq!(draft().compile(&catalog).unwrap().graph.columns(&name("s.m")).unwrap(), ["live"]);
}

#[test]
fn external_models_are_written_so_that_they_read_back() {
    let column = |name: &str| Column { name: name.into(), data_type: "numeric(10,2)".into() };
    let relations = [(name("raw.\"T\""), ["ID", "id", "a: b", "null"].map(column).to_vec())].into();
    let existing = "- name: db.raw.\"T\"\n  description: 'Orders: all'\n  columns: {old: int}\n  audits:\n  - {name: not_null, columns: [id]}\n- name: raw.gone\n- {name: raw.kept, gateway: other}";
    let written = external_models_yaml(&relations, Some(existing));
    insta::assert_snapshot!(written, @r#"
    - name: "raw.\"T\""
      description: "Orders: all"
      audits:
        - name: not_null
          columns:
            - id
      columns:
        "\"ID\"": numeric(10,2)
        id: numeric(10,2)
        "\"a: b\"": numeric(10,2)
        "null": numeric(10,2)
    - name: raw.kept
      gateway: other
    "#);
    assert_eq!(external_models_yaml(&relations, Some(&written)), written);
    let project = compile(&format!(
        "MODEL (name s.m); SELECT * FROM raw.\"T\"\n--- external_models.yaml\n{written}"
    ));
    assert_eq!(project.graph.columns(&name("s.m")).unwrap(), ["ID", "id", "a: b", "null"]);
}

#[test]
fn metrics_know_the_models_they_read() {
    let text = "MODEL (name s.m); SELECT 1 AS total
--- metrics/m.sql
METRIC (name Revenue, expression SUM(s.m.total), owner finance);
METRIC (name orders, expression 'COUNT(DISTINCT raw.t.id)');
METRIC (name average, expression CAST(revenue AS numeric) / NULLIF(orders, 0));";
    let project = compile(text);
    let average = &project.metrics[0];
    assert_eq!(Vec::from_iter(&average.models), [&name("raw.t"), &name("s.m")]);
    assert_eq!(Vec::from_iter(&average.metrics), ["orders", "revenue"]);
    assert_eq!(
        average.query(&project, &Default::default()).unwrap(),
        "SELECT CAST((SELECT SUM(s.m.total) FROM s.m) AS numeric) \
         / NULLIF((SELECT COUNT(DISTINCT raw.t.id) FROM raw.t), 0)"
    );
    assert!(
        lines(&compile(&text.replace("m.total", "m.totl")).warnings)
            .ends_with("(did you mean `total`?)")
    );
    assert_eq!(
        errors(&text.replace("(orders,", "(order,")),
        "metrics/m.sql:3:68: unknown metric `order` (did you mean `orders`?)"
    );
    assert!(
        errors(&text.replace("SUM(s.m.total)", "average")).contains("is defined by way of itself")
    );
}

#[test]
fn lints_follow_the_config_and_fail_no_compile() {
    let text = "MODEL (name s.m);
SELECT t.*, a + 1, b::int, f(c) d FROM raw.t
--- models/quiet.sql
MODEL (name s.quiet, ignored_rules ALL); SELECT * FROM raw.t
--- config.yaml
linter: {enabled: true, rules: ALL, warn_rules: [NoSelectStar], ignored_rules: [nomissingunittest]}";
    let describe =
        |lint: &Lint| format!("{} {:?} {}", lint.rule, lint.diagnostic.severity, lint.diagnostic);
    insta::assert_snapshot!(compile(text).lints.iter().map(describe).collect::<Vec<_>>().join("\n"), @r#"
    invalidselectstarexpansion Error models/m.sql:2:8: `s.m` selects `*` from columns that are not known (list the source in external_models.yaml)
    noambiguousprojections Error models/m.sql:2:13: this column has no name of its own (give it one with `AS`)
    nomissingaudits Error models/m.sql:1:13: `s.m` has no audits
    nomissingexternalmodels Error models/m.sql:1:13: `s.m` reads `raw.t`, which is not in external_models.yaml
    noselectstar Warning models/m.sql:2:8: `s.m` selects `*` (list its columns)
    "#);
    assert_eq!(compile(&text.replace("enabled: true", "enabled: false")).lints, []);
}

#[test]
fn a_metric_cannot_be_called_in_a_query() {
    let text = "MODEL (name s.m); SELECT metric(other) AS a, METRIC(N) AS n FROM __semantic.__table
--- metrics/n.sql
METRIC (name n, expression SUM(raw.t.a));";
    assert_eq!(
        errors(text),
        "models/m.sql:1:46: Assent does not rewrite `METRIC(…)` in a query (write out what it stands for: SUM(raw.t.a))"
    );
}
