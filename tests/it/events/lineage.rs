//! OpenLineage, pulled and pushed. `clients` checks the same events against the schemas.

use super::*;

/// Oldest first.
fn pulled(world: &World, query: &str) -> Vec<Value> {
    let page = catalog(world).get(&format!("openlineage{query}")).expect(200);
    page["items"].as_array().unwrap().iter().rev().cloned().collect()
}

fn endings(events: &[Value]) -> Vec<String> {
    let ends = events.iter().filter(|event| event["eventType"] != "START");
    ends.map(|it| format!("{} {}", it["job"]["name"], it["eventType"]).replace('"', "")).collect()
}

fn end_of<'a>(events: &'a [Value], job: &str) -> &'a Value {
    events.iter().rfind(|event| event["job"]["name"] == job).unwrap()
}

#[test]
fn a_release_describes_each_dataset_and_names_its_approvers() {
    let world = World::shop(&[]);
    world.release();
    let (events, database) = (pulled(&world, ""), &world.databases.warehouse);
    let orders = end_of(&events, "prod.s.orders");
    assert_eq!(pluck(&orders["inputs"], "name"), json!([format!("{database}.raw.orders")]));
    assert_eq!(
        orders["run"]["facets"]["parent"]["run"]["runId"],
        end_of(&events, "prod.release")["run"]["runId"]
    );
    assert_eq!(orders["outputs"][0]["name"], format!("{database}.s.orders"));
    let facets = &orders["outputs"][0]["facets"];
    assert_eq!(pluck(&facets["schema"]["fields"], "type"), json!(["integer", "text", "integer"]));
    assert_eq!(facets["ownership"]["owners"], json!([{"name": "sales"}]));
    assert_eq!(
        (&facets["tags"]["tags"][0]["key"], &facets["tags"]["tags"][0]["field"]),
        (&json!("pii"), &json!("email"))
    );
    assert_eq!(facets["documentation"]["description"], "One row for each order");
    assert_eq!(facets["assent_product"]["version"], "1.0.0");
    assert_contains(pluck(&facets["assent_release"]["approvers"], "products"), r#""orders""#);

    // The embedded model between them is no dataset, but its filter counts.
    let uses = |field: &Value| {
        format!("{} {}", field["field"], field["transformations"][0]["subtype"]).replace('"', "")
    };
    assert_eq!(
        uses(&facets["columnLineage"]["fields"]["total"]["inputFields"][0]),
        "total IDENTITY"
    );
    assert_eq!(uses(&facets["columnLineage"]["dataset"][0]), "id FILTER");
    let revenue = &end_of(&events, "prod.f.revenue")["outputs"][0]["facets"]["columnLineage"];
    assert_eq!(uses(&revenue["fields"]["revenue"]["inputFields"][0]), "total AGGREGATION");

    let audited = &end_of(&events, "prod.s.orders.audits")["inputs"][0]["inputFacets"];
    assert_eq!(
        audited["dataQualityAssertions"]["assertions"],
        json!([{"assertion": "not_null", "success": true, "severity": "error"}])
    );
    assert_eq!(audited["dataQualityMetrics"]["rowCount"], 9);
}

#[test]
fn a_later_release_has_only_what_a_catalog_would_describe_otherwise() {
    let mut world = World::shop(&[]);
    world.release();
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    world.remove("h.staff");
    let rules = world.files["governance.yaml"].replace("1.0.0", "1.1.0");
    world.file("governance.yaml", &rules);
    world.release();
    let events = pulled(&world, "?limit=1");
    assert_eq!(
        endings(&events),
        ["prod.s.orders COMPLETE", "prod.h.staff COMPLETE", "prod.release COMPLETE"]
    );
    let facets = &end_of(&events, "prod.h.staff")["outputs"][0]["facets"];
    assert_eq!(facets["lifecycleStateChange"]["lifecycleStateChange"], "DROP");
    assert!(endings(&pulled(&world, "")).iter().all(|it| it.starts_with("prod.")));
    assert_eq!(
        endings(&pulled(&world, "?environment=dev")).last().unwrap(),
        "dev.release COMPLETE"
    );
}

#[test]
fn a_catalog_is_sent_the_same_events_in_order_from_where_it_failed() {
    let (mut world, receiver) = (World::shop(&[]), Receiver::start());
    world.subscribe(
        "marquez",
        "openlineage",
        &format!("{}/api/v1/lineage", receiver.url),
        json!({"token": "key"}),
    );
    receiver.answer(&[201, 201, 500]);
    release_and_fail(&mut world);
    let events = pulled(&world, "");
    let run = endings(&events).split_off(5);
    for ending in
        ["prod.s.orders FAIL", "prod.f.revenue ABORT", "prod.h.staff COMPLETE", "prod.run FAIL"]
    {
        assert!(run.contains(&ending.into()), "{ending} is not in {run:?}");
    }
    assert!(!json!(events).to_string().contains("zq"));

    let mut pushed = receiver.wait_for(events.len() + 1);
    assert_eq!(pushed.remove(2).headers["authorization"], "Bearer key");
    assert_eq!(Vec::from_iter(pushed.into_iter().map(|it| it.body)), events);
}
