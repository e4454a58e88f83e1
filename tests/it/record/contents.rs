//! What a record holds, and what it must not.

use super::*;

const GOVERNANCE: &str = "
products:
  orders: {models: [s.orders], owners: [finance], version: 1.2.0}
  places: {models: [s.places], owners: [finance]}
metrics:
  revenue: {model: s.orders, expression: SUM(total), by: [region], owners: [finance]}
consumers:
  bot:
    type: agent
    owners: [support]
    reads: [s.orders.total]
    evals:
      - {name: first, sql: 'SELECT min(region) FROM s.orders WHERE total > 0'}
";

/// Every value in the data holds one of these, which no digest, id or time can.
const MARKS: [&str; 2] = ["zq", ".4375"];

/// Two releases, the second of which moves a metric, an eval and a seed, and fails an audit.
fn shop() -> (World, Value) {
    let mut world = World::new();
    world.sql(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.orders AS
         SELECT n AS id, 'zq' || n % 2 AS region, n + 0.4375 AS total FROM generate_series(1, 17) n",
    );
    world.file("governance.yaml", GOVERNANCE);
    world.model("s.places", "kind SEED (path '../seeds/places.csv')", "");
    let mut release = |seed: &str, total: &str| {
        world.file("seeds/places.csv", &format!("name\n{seed}\n"));
        world.model(
            "s.orders",
            "kind FULL, grain id,
             audits (accepted_values(column := region, is_in := ('zq0'), blocking := false))",
            &format!("SELECT id, region, {total} AS total FROM raw.orders"),
        );
        world.ship(&world.plan_with(json!({"source": {"commit": "c0ffee"}})))
    };
    release("zq-north", "total");
    let plan = release("zq-south", "total + 100");
    (world, plan)
}

#[test]
fn a_catalog_reads_the_evidence_and_no_value_from_the_data() {
    let (world, plan) = shop();
    for part in ["changes", "files", "audits", "metrics", "evals"] {
        assert_contains(&plan[part], MARKS[0]);
    }
    assert_contains(&plan["findings"], MARKS[1]);

    let mut release = catalog(&world).get("releases/2").expect(200);
    let evidence = &release["evidence"];
    for field in ["id", "grade", "model"] {
        assert_eq!(pluck(&evidence["findings"], field), pluck(&plan["findings"], field));
    }
    let audit = json!({"name": "accepted_values", "model": "s.orders", "blocking": false, "failing_rows": 9});
    assert_eq!(evidence["audits"], json!([audit]));
    assert_eq!(evidence["metrics"], json!([{"name": "revenue", "moved": true}]));
    assert_eq!(pluck(&evidence["evals"], "name"), json!(["bot/first"]));
    assert_eq!(evidence["files"], json!(["seeds/places.csv"]));
    assert_eq!(change(&release, "s.orders")["moved"], json!({"total": 17}));
    assert_eq!(release["products"], json!({"orders": "1.2.0", "places": null}));
    assert_eq!(release["source"]["commit"], "c0ffee");
    assert_eq!(release["reviews"], plan["reviews"]);

    let lines = export(&world, "shop");
    let statement: Value = serde_json::from_str(&payload(&lines[1])).unwrap();
    release.as_object_mut().unwrap().remove("record_digest");
    assert_eq!(statement["predicate"], release);
    let packet = statement["subject"][1]["digest"]["sha256"].as_str().unwrap();
    assert_eq!(plan["digest"], format!("sha256:{packet}"));

    let answers = ["releases", "keys", "provenance/s.places", "provenance/s.orders/total"]
        .map(|path| catalog(&world).get(path).expect(200).to_string());
    let times = regex::Regex::new(r"T[\d:.]+").unwrap();
    for seen in lines.iter().map(|line| payload(line)).chain(answers) {
        let seen = times.replace_all(&seen, "");
        assert!(MARKS.iter().all(|mark| !seen.contains(mark)), "{seen}");
    }
}

#[test]
fn a_viewer_shows_that_a_packet_is_the_one_that_was_released() {
    let (world, plan) = shop();
    let viewer = world.with_claims(json!({"sub": "viewer", "roles": ["shop:viewer"]}));
    let copy = viewer.get(&format!("plans/{}", plan["id"].as_str().unwrap())).expect(200);
    let (lines, key) = (export(&world, "shop"), current_key(&world));
    let with = |lines: &[String], copy: String| {
        outcome(lines, &["--key", &key, "--plan", saved(copy).path().to_str().unwrap()])
    };
    assert_eq!(with(&lines, copy.to_string()), "verified");
    assert_eq!(with(&lines, copy.to_string().replace("zq-south", "zq-east")), "other_packet 2");
    for pointer in
        ["/submitter/sub", "/source/commit", "/reviews/0/reviewer/sub", "/approvals/0/product"]
    {
        let mut altered = copy.clone();
        *altered.pointer_mut(pointer).unwrap() = json!("other");
        assert_eq!(with(&lines, altered.to_string()), "other_packet 2", "{pointer}");
    }
    assert_eq!(with(&lines[..1], copy.to_string()), "other_packet null");
}
