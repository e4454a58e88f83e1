//! Each check of the packet: where it fires, and where it rightly stays quiet.

mod contracts;
mod evals;
pub mod example;
mod freshness;
mod grading;
mod metrics;
mod packet;
mod policies;
mod restricted;
mod schema;
mod tags;
mod unseen;

use crate::support::*;

const ORDERS: &str = "SELECT id, region, email, total FROM raw.orders";

/// A hundred orders, whose totals are their ids, in `s.orders`. It is not released yet.
fn shop(governance: &str) -> World {
    let mut world = World::with(&[("ASSENT_PRIVATE_NETWORKS", "127.0.0.0/8")]);
    world.sql(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.orders AS
         SELECT n AS id, CASE WHEN n % 4 = 0 THEN 'EU' ELSE 'US' END AS region,
                'secret' || n || '@example.com' AS email, n AS total, DATE '2024-01-01' + n % 5 AS day
         FROM generate_series(1, 100) AS n",
    );
    orders(&mut world, ORDERS);
    world.file("governance.yaml", governance);
    world
}

/// The same, released.
fn open_shop(governance: &str) -> World {
    let world = shop(governance);
    world.release();
    world
}

fn orders(world: &mut World, query: &str) {
    world.model("s.orders", "kind FULL, grain id, owner sales", query);
}

/// The plan for another query in `s.orders`.
fn plan_orders(world: &mut World, query: &str) -> Value {
    orders(world, query);
    world.plan()
}

fn with_total(expression: &str) -> String {
    format!("SELECT id, region, email, {expression} AS total FROM raw.orders")
}

/// The owners who must approve, in order.
fn asked(plan: &Value) -> String {
    let waiting =
        plan["approvals"].as_array().unwrap().iter().filter(|it| it["satisfied"] == false);
    let mut owners: Vec<_> = waiting
        .flat_map(|it| it["owners"].as_array().unwrap())
        .map(|it| it.as_str().unwrap())
        .collect();
    owners.sort();
    owners.dedup();
    owners.join(" ")
}

/// One check's findings, which must each start as given.
#[track_caller]
fn assert_findings(plan: &Value, check: &str, starts: &[&str]) {
    assert_ne!(plan["status"], "failed", "{}", plan["error"]);
    let found = findings(plan, check);
    let fits = found.len() == starts.len()
        && found.iter().zip(starts).all(|(it, start)| it.starts_with(start));
    assert!(
        fits,
        "expected {starts:#?}\nfound {found:#?}\namong {:#}",
        pluck(&plan["findings"], "message")
    );
}

/// A login of this test's own, as roles are shared by the whole server.
fn role(world: &World, name: &str) -> (String, String) {
    let role = format!("{name}_{}", world.databases.warehouse);
    world.sql(&format!("CREATE ROLE {role} LOGIN PASSWORD 'pw'"));
    let mut url = url::Url::parse(&CLUSTER.url("superuser", &world.databases.warehouse)).unwrap();
    url.set_username(&role).unwrap();
    url.set_password(Some("pw")).unwrap();
    (role, url.into())
}
