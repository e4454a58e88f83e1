//! Lineage, rendered SQL and sources, by route and by command.

use crate::cli::{run, within};
use crate::plans::shop;
use crate::support::*;

#[test]
fn the_routes_follow_released_models_and_columns() {
    let world = shop();
    let get = |path: &str| world.ci().get(path).expect(200);
    assert_eq!(
        pluck(&get("lineage/s.revenue")["nodes"], "name"),
        json!(["raw.orders", "s.orders", "s.revenue"])
    );
    assert_eq!(
        pluck(&get("lineage/s.orders?direction=downstream")["edges"], "to"),
        json!(["s.count", "s.revenue"])
    );
    assert_eq!(
        pluck(&get("lineage?select=+s.count")["nodes"], "name"),
        json!(["raw.orders", "s.orders", "s.count"])
    );
    assert_contains(get("lineage?format=mermaid"), "flowchart LR");
    assert_contains(get("lineage?format=dot"), "digraph");

    let edges = get("lineage/raw.orders/total?direction=downstream")["edges"].clone();
    assert_eq!(pluck(&edges, "to_column"), json!(["total", "revenue"]));
    assert_eq!(pluck(&edges, "transformation"), json!(["identity", "aggregation"]));
    assert_contains(
        &world.ci().get("lineage/s.orders/totl").expect(404)["detail"],
        "did you mean `total`?",
    );
    assert_eq!(get("render/s.count")["query"], "SELECT COUNT(*) AS n FROM s.orders");
}

#[test]
fn the_commands_work_on_the_files() {
    let shop = repository().join("examples/shop");
    let assent = |line: &str| run(within(&shop), line, 0);
    assert_contains(assent("lineage finance.monthly_revenue revenue"), "raw.orders.total_cents");
    assert_contains(assent("lineage staging.regions --downstream"), "support.customer_history");
    assert!(!assent("graph +staging.customers --dot").contains("finance"));
    assert_contains(assent("render finance.monthly_revenue"), "SUM(total) AS revenue");
    assert_contains(run(within(&shop), "render sales.order", 1), "did you mean `sales.orders`?");
}

#[test]
fn external_models_let_check_find_a_misspelt_column() {
    let world = shop();
    let folder = tempfile::tempdir().unwrap();
    let model = |column: &str| {
        std::fs::create_dir_all(folder.path().join("models")).unwrap();
        std::fs::write(
            folder.path().join("models/a.sql"),
            format!("MODEL (name s.a); SELECT {column} FROM raw.orders"),
        )
        .unwrap();
    };
    let token = token(SECRET, json!({"sub": "ci", "roles": ["shop:submitter"]}));
    let online = |line: &str| {
        run(
            within(folder.path()),
            &format!("{line} --project shop --url {} --token {token}", world.api.url),
            0,
        )
    };
    model("total");
    assert_contains(online("external-models"), "Wrote 1 source to external_models.yaml");
    assert_contains(online("test"), "0 of 0 passed");
    model("totl");
    assert_contains(run(within(folder.path()), "check", 1), "did you mean `total`?");
}
