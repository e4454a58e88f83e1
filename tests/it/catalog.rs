//! Products, contracts, consumers and release notes, as a catalog and a person read them.

use crate::cli::run;
use crate::support::*;

fn catalog(world: &World) -> Api {
    world.with_claims(json!({"sub": "catalog", "roles": ["shop:catalog"]}))
}

fn two_releases() -> World {
    let mut world = World::shop(&[]);
    world.release();
    world.orders("total + 7");
    let rules = world.files["governance.yaml"].replace("1.0.0", "1.1.0");
    world.file("governance.yaml", &rules);
    world.ship(&world.plan_with(json!({"intent": {"summary": "Add the <b>fee</b>"}})));
    world
}

#[test]
fn a_product_has_its_owners_versions_columns_and_consumers() {
    let world = two_releases();
    let get = |path: &str| catalog(&world).get(path).expect(200);
    assert_eq!(pluck(&get("products")["items"], "name"), json!(["finance", "orders", "people"]));
    let orders = get("products/orders");
    assert_eq!(
        (&orders["owners"], &orders["consumers"], &orders["metrics"]),
        (&json!(["sales"]), &json!(["helper"]), &json!(["sales"]))
    );
    assert_eq!(pluck(&orders["versions"], "version"), json!(["1.1.0", "1.0.0"]));
    assert_eq!(pluck(&orders["views"], "view"), json!(["s.orders"]));
    assert_eq!(pluck(&orders["views"][0]["columns"], "tags"), json!([[], ["pii"], []]));
    assert_eq!(pluck(&get("products/people/releases")["items"], "number"), json!([1]));
    assert_eq!(get("consumers")["items"][0]["reads"], json!(["s.orders.total"]));
    assert_contains(
        &catalog(&world).get("products/order").expect(404)["detail"],
        "did you mean `orders`",
    );

    let repo = Repo::new();
    assert_contains(run(repo.assent(&world), "products orders", 0), "1.1.0");
    let contract: Value =
        serde_saphyr::from_str(&run(repo.assent(&world), "contract orders", 0)).unwrap();
    assert_eq!(
        (&contract["version"], &contract["servers"][0]["schema"]),
        (&json!("1.1.0"), &json!("s"))
    );
    assert_eq!(contract["schema"][0]["properties"][1]["classification"], "restricted");
}

#[test]
fn notes_show_the_evidence_to_those_who_may_see_it() {
    let world = two_releases();
    let steward = world.with_claims(json!({"sub": "steward", "roles": ["shop:steward"]}));
    let notes = |who: &Api, path: &str| {
        who.get(&format!("{path}/notes.md")).expect(200).as_str().unwrap().to_owned()
    };
    let full = notes(&steward, "releases/2");
    for part in [
        r"Add the \<b\>fee",
        "`orders` 1.0.0 → 1.1.0",
        "| 45,000 | 45,063 |",
        "## Retrieval table s.orders",
        "1000 → 1007",
    ] {
        assert_contains(&full, part);
    }
    let bare = notes(&catalog(&world), "releases/2");
    assert_contains(&bare, "`sales` moved.");
    assert!(!full.contains("zq") && !bare.contains("45,063"));
    assert_lacks_number(&bare, "1007");

    let of_finance = notes(&steward, "products/finance");
    assert_eq!(
        Vec::from_iter(of_finance.lines().filter(|it| it.starts_with("# "))),
        ["# finance: release 2", "# finance: release 1"]
    );
    assert!(of_finance.contains("f.revenue") && !of_finance.contains("s.orders"));
}

#[test]
fn undeclared_readers_are_suggested_until_they_are_declared() {
    let mut world = World::shop(&[]);
    world.model("s.recent", "kind VIEW", "SELECT id FROM s.orders");
    world.release();
    let role = format!("bi_{}", world.databases.warehouse);
    world.sql(&format!(
        "CREATE ROLE {role}; GRANT SELECT, SELECT (revenue) ON f.revenue TO {role}; GRANT SELECT (id) ON s.orders TO {role};
         CREATE SCHEMA board; CREATE MATERIALIZED VIEW board.top AS SELECT max(total) FROM s.orders;
         CREATE VIEW board.whole AS SELECT id, to_jsonb(o) FROM s.orders o"
    ));
    let suggested =
        |world: &World| world.ci().get("consumers/suggested").expect(200)["items"].take();
    assert_eq!(pluck(&suggested(&world), "name"), json!(["board_top", "board_whole", role]));
    assert_eq!(
        pluck(&suggested(&world), "reads"),
        json!([["s.orders.total"], ["s.orders"], ["f.revenue", "s.orders.id"]])
    );

    let yaml = run(Repo::new().assent(&world), "consumers --suggest", 0);
    let rules = world.files["governance.yaml"].split("consumers:").next().unwrap().to_owned();
    world.file("governance.yaml", &format!("{rules}{yaml}"));
    world.release();
    assert_eq!(suggested(&world), json!([]));
}
