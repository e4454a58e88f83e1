//! What leaves the service: the feed, webhooks, Slack messages and OpenLineage.

mod feed;
mod lineage;
mod webhooks;

use crate::support::*;

fn catalog(world: &World) -> Api {
    world.with_claims(json!({"sub": "catalog", "roles": ["shop:catalog"]}))
}

/// The shop is released, and then a run fails on a value that its error could quote.
fn release_and_fail(world: &mut World) {
    world.orders("CASE WHEN id < 10 THEN total ELSE email::int END");
    world.release_at("2024-01-02T00:30:00Z");
    world.sql("INSERT INTO raw.orders VALUES (10, 'zq10@example.com', 1)");
    assert_eq!(world.run("prod", "2024-01-03T00:30:00Z")["status"], "failed");
}
