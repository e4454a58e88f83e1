//! Every restricted value here holds the word `secret`, in some case.

use super::*;

const RULES: &str = "
tags:
  pii: {columns: [raw.orders.email], restricted: true}
metrics:
  first: {model: s.orders, expression: MIN(email)}
  revenue: {model: s.orders, expression: SUM(total), by: [email]}
consumers:
  mailer:
    reads: [s.orders]
    evals:
      - {name: top, retrieval: SELECT email FROM s.orders ORDER BY total DESC LIMIT 3}
      - {name: last, sql: SELECT max(email) FROM s.orders}
";

#[track_caller]
fn assert_withheld(output: impl ToString) {
    let output = output.to_string().to_lowercase();
    let found = output
        .find("secret")
        .map(|at| &output[at.saturating_sub(200)..(at + 50).min(output.len())]);
    assert_eq!(found, None);
}

fn steward(world: &World) -> Api {
    world.with_claims(json!({"sub": "keeper", "roles": ["shop:steward"]}))
}

#[test]
fn only_a_steward_sees_them_in_a_packet() {
    let world = &mut open_shop(RULES);
    world.file(
        "audits/none.sql",
        "AUDIT (name none, blocking false); SELECT id, email || '!' FROM @this_model",
    );
    let query =
        "SELECT id, region, upper(email) AS email, total + 1 AS total FROM raw.orders WHERE id > 1";
    world.model(
        "s.orders",
        "kind FULL, grain id, audits (none, accepted_values(column := region, is_in := ('EU')))",
        query,
    );
    let plan = world.plan();
    let path = format!("plans/{}", plan["id"].as_str().unwrap());
    assert_withheld(&plan);
    assert_withheld(world.ci().get(&format!("{path}/packet.md")).expect(200));
    let removed = |plan: &Value| change(plan, "s.orders")["diff"]["samples"]["removed"][0].clone();
    assert_eq!(removed(&plan), json!(["1", "US", "(restricted)", "1"]));

    let seen = steward(world).get(&path).expect(200);
    assert_eq!(
        (&removed(&seen)[2], &seen["digest"]),
        (&json!("secret1@example.com"), &plan["digest"])
    );
    for part in ["audits", "metrics", "evals"] {
        assert_contains(&seen[part], "SECRET");
    }
}

#[test]
fn a_plan_cannot_see_them_by_dropping_the_tag_or_going_round_lineage() {
    let world = &mut open_shop(RULES);
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    world.file("governance.yaml", "");
    for (name, body) in [
        ("copied", "SELECT email AS a FROM raw.orders"),
        (
            "string",
            "SELECT query_to_xml('SELECT email FROM raw.' || 'orders', true, true, '')::text AS a",
        ),
        (
            "setting",
            "SELECT set_config('my.x', (SELECT min(email) FROM raw.orders), false) AS a, current_setting('my.x') AS b",
        ),
        ("later", "SELECT '' AS a; UPDATE @this_model SET a = (SELECT min(email) FROM raw.orders)"),
        ("earlier", "CREATE TEMP TABLE t AS SELECT email AS a FROM raw.orders; SELECT a FROM t"),
        ("unread", "SELECT (o).* FROM raw.orders o"),
        ("statistics", "SELECT histogram_bounds::text AS a FROM pg_stats WHERE attname = 'email'"),
    ] {
        world.model(&format!("x.{name}"), "kind FULL", body);
    }
    world.sql("ANALYZE raw.orders");
    for environment in ["prod", "dev"] {
        let plan = world.plan_with(json!({"environment": environment}));
        assert_ne!(plan["status"], "failed", "{}", plan["error"]);
        assert_withheld(&plan);
    }
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    assert_withheld(world.diff(json!({"source_environment": "prod", "target_environment": "dev"})));

    // Nor through a test's fixture, or an eval, that reads real tables.
    world.file(
        "governance.yaml",
        "consumers:\n  c:\n    evals: [{name: e, sql: SELECT a FROM x__dev.copied, expect: 1}]",
    );
    world.file("tests/test_it.yaml", "t:\n  model: x.copied\n  inputs:\n    raw.orders: {query: SELECT email FROM s.orders}\n  outputs:\n    query: [{a: x}]");
    assert_withheld(world.plan());
    let report = world.ci().post("tests", json!({"files": world.files})).expect(200);
    assert_contains(&report, "restricted values");
}

#[test]
fn errors_quote_none_of_them() {
    let world = &mut open_shop(RULES);
    for (expression, said) in [
        ("email::int", "a value is not valid for its type (SQLSTATE 22P02"),
        ("email::regclass::int", "the message is withheld"),
        ("length(to_ascii('a', email))", "the message is withheld"),
        ("total / 0", "division by zero"),
        ("total + true", "operator does not exist"),
    ] {
        let plan = plan_orders(world, &with_total(expression));
        assert_withheld(&plan);
        assert_contains(&plan["error"], said);
    }
    world.file(
        "audits/cast.sql",
        "AUDIT (name cast); SELECT 1 FROM @this_model WHERE email::int = 1",
    );
    for (header, body) in [
        ("kind VIEW", with_total("email::int")),
        ("kind FULL, audits (cast)", ORDERS.into()),
        (
            "kind FULL",
            format!("{ORDERS}, generate_series(1, 2); CREATE UNIQUE INDEX ON @this_model (email)"),
        ),
    ] {
        world.model("s.orders", header, &body);
        let plan = world.plan();
        assert!(plan["status"] != "approved" && !plan["findings"].is_null());
        assert_withheld(plan);
    }

    // A model that handles none of them has its errors in full.
    orders(world, ORDERS);
    world.model("s.other", "kind FULL", "SELECT a::int FROM (VALUES ('plain'), ('1')) v (a)");
    assert_contains(&world.plan()["error"], "plain");
    assert_withheld(world.server.log());
}

#[test]
fn runs_diffs_and_audits_withhold_them_too() {
    let world = &mut shop(RULES);
    world.model("s.orders", "kind FULL, grain id, audits (not_null(columns := (total)))", ORDERS);
    world.model("s.shown", "kind VIEW, audits (not_null_non_blocking(columns := (total)))", ORDERS);
    world.release_at("2024-01-02T00:00:00Z");
    world.sql("UPDATE raw.orders SET total = NULL WHERE id = 1");
    let run = world.run("prod", "2024-01-03T00:00:00Z");
    let diff = world.diff(json!({"source": "s.orders", "target": "raw.orders", "key": ["email"]}));
    let audit = world.ci().post("environments/prod/audits", json!({})).expect(202);
    for (list, of) in [("runs", &run), ("diffs", &diff), ("audits", &audit)] {
        let path = format!("{list}/{}?wait=120", of["id"].as_str().unwrap());
        assert_withheld(world.ci().get(&path).expect(200));
        assert_contains(steward(world).get(&path).expect(200), "secret1@");
    }
    assert_withheld(world.ci().get("runs").expect(200));

    let filtered = |filter: &str| {
        world
            .ci()
            .post("diffs", json!({"source": "s.orders", "target": "s.shown", "where": filter}))
            .status
    };
    assert_eq!(
        ["id < 5", "email < 'b'", "EXISTS (SELECT FROM raw.orders r WHERE r.email < 'b')"]
            .map(filtered),
        [202, 403, 403]
    );
}

#[test]
fn a_seeds_file_is_withheld_with_its_column() {
    let world = &mut shop("tags:\n  pay: {columns: [s.staff.salary], restricted: true}");
    world.remove("s.orders");
    world.model("s.staff", "kind SEED (path '$root/seeds/staff.csv')", "");
    world.file("seeds/staff.csv", "id,salary\n1,secret\n");
    assert_withheld(world.plan());
}

#[test]
fn a_view_in_the_warehouse_does_not_shed_a_tag() {
    let world = &mut open_shop(
        "tags:\n  pii: {columns: [raw.orders.email], restricted: true, never_in: [support.*]}",
    );
    world.sql(
        "CREATE VIEW raw.active AS SELECT id, upper(email) AS address FROM raw.orders WHERE email > '';
         CREATE MATERIALIZED VIEW raw.copy AS SELECT * FROM raw.active",
    );
    world.sql("DELETE FROM raw.orders WHERE id = 1");
    assert_withheld(world.diff(json!({"source": "raw.copy", "target": "raw.active"})));
    world.model("support.people", "kind FULL", "SELECT id FROM raw.copy");
    assert_findings(&world.plan(), "tag", &[]);
    world.model("support.people", "kind FULL", "SELECT id, address FROM raw.copy");
    let plan = world.plan();
    assert_eq!(plan["status"], "blocked");
    assert_withheld(&plan);
}
