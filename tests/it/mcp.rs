//! MCP on the wire. `clients` has the official client use it, over HTTP and stdio.

use crate::support::*;

pub fn rpc(api: &Api, method: &str, params: Value) -> Reply {
    let api = api
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", "2025-11-25");
    api.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

/// The result of a tool, in the project `shop`.
pub fn call(api: &Api, tool: &str, mut arguments: Value) -> Value {
    arguments["project"] = json!("shop");
    rpc(api, "tools/call", json!({"name": tool, "arguments": arguments})).expect(200)["result"]
        .take()
}

#[test]
fn it_asks_for_a_token_and_says_where_to_get_one() {
    let world = World::new();
    let refused = rpc(&world.api, "tools/list", json!({}));
    let challenge = refused.headers["www-authenticate"].to_str().unwrap().to_owned();
    refused.expect(401);
    let metadata = challenge.split('"').nth(1).unwrap().strip_prefix(&world.api.url).unwrap();
    assert_eq!(world.api.get(metadata).expect(200)["resource"], format!("{}/mcp", world.api.url));
    rpc(&world.ci().header("origin", "https://other.example"), "tools/list", json!({})).expect(403);
}

#[test]
fn its_tools_keep_to_the_roles_and_none_approves() {
    let mut world = World::shop(&[]);
    world.release();
    let with =
        |world: &World, roles: &[&str]| world.with_claims(json!({"sub": "agent", "roles": roles}));
    let tools = rpc(&world.ci(), "tools/list", json!({})).expect(200)["result"]["tools"].take();
    let writing =
        tools.as_array().unwrap().iter().filter(|it| it["annotations"]["readOnlyHint"] != true);
    assert_eq!(Vec::from_iter(writing.map(|it| &it["name"])), ["submit_plan"]);
    let approve = rpc(&world.ci(), "tools/call", json!({"name": "approve_plan", "arguments": {}}));
    assert_contains(&approve.body["error"]["message"], "there is no tool");

    let catalog = with(&world, &["shop:catalog"]);
    assert_eq!(
        call(&catalog, "product_status", json!({"product": "orders"}))["structuredContent"]["safe_to_use"],
        true
    );
    assert_contains(
        call(&catalog, "lineage", json!({"model": "f.revenue", "column": "revenue"})),
        "raw.orders",
    );
    assert_contains(
        call(&catalog, "lineage", json!({"model": "f.revenue", "colum": "revenue"})),
        "takes no `colum`",
    );
    let notes =
        |product| call(&catalog, "release_notes", json!({"release": 1, "product": product}));
    assert!(!notes("finance").to_string().contains("s.orders"));
    assert_contains(notes("finance"), "f.revenue");
    assert_contains(notes("nope"), "has no product `nope`");

    world.orders("total + 1");
    let proposal = json!({"files": world.files, "summary": "Add one"});
    let refused = call(&catalog, "submit_plan", proposal.clone());
    assert_eq!(
        (&refused["isError"], &refused["content"][0]["text"]),
        (&json!(true), &json!("this needs the role `shop:submitter`"))
    );
    assert_eq!(world.ci().get("log?refused=true").expect(200)["items"][0]["action"], "submit_plan");

    let submitted = call(&with(&world, &["shop:submitter"]), "submit_plan", proposal);
    assert_eq!(submitted["structuredContent"]["status"], "in_review");
    let plan = json!({"plan": submitted["structuredContent"]["id"]});
    assert_eq!(call(&catalog, "read_packet", plan.clone())["isError"], true);
    let packet = call(&with(&world, &["shop:steward"]), "read_packet", plan).to_string();
    assert!(packet.contains("1000 → 1001") && !packet.contains("zq"), "{packet}");
}
