//! The pages over plain HTTP: who gets in, and what guards them. `tests/browser` uses them in Chromium.

use crate::support::*;

fn text(reply: Reply, status: u16) -> String {
    reply.expect(status).as_str().unwrap().into()
}

fn link(who: &Api) -> String {
    let url = who.post("/v1/sign-in-links", json!({})).expect(201)["url"].take();
    url.as_str().unwrap().split_once("link=").unwrap().1.into()
}

/// A browser that is signed in as `who`, and the cookie that it was given.
fn sign_in(world: &World, who: &Api) -> (Api, String) {
    let reply = world.api.send("POST", "/sign-in", format!("link={}", link(who)));
    let cookie = reply.headers["set-cookie"].to_str().unwrap().to_owned();
    (world.api.header("cookie", cookie.split(';').next().unwrap()), cookie)
}

fn field(page: &str, name: &str) -> String {
    page.split(&format!("name=\"{name}\" value=\""))
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap()
        .into()
}

/// The shop, and the path of a plan that changes a restricted column and an open one.
fn changed_shop() -> (World, Value, String) {
    let mut world = World::shop(&[]);
    world.release();
    world.model(
        "s.orders",
        "kind FULL, grain id",
        "SELECT id, upper(email) AS email, total + 7 AS total FROM s.valid",
    );
    let plan = world.plan_with(json!({"source": {"url": "javascript:alert(1)"}}));
    let path = format!("/ui/shop/plans/{}", plan["id"].as_str().unwrap());
    (world, plan, path)
}

#[test]
fn the_pages_keep_to_the_roles_and_hide_what_is_restricted() {
    let (world, plan, path) = changed_shop();
    let with = |role: &str| world.with_claims(json!({"sub": role, "roles": [role]}));
    assert_contains(text(world.api.get(&path), 401), "Sign in");
    world.api.bearer("nonsense").get(&path).expect(401);
    for outsider in ["shop:catalog", "other:viewer"] {
        assert_contains(text(with(outsider).get(&path), 403), "shop:viewer");
    }
    with("shop:viewer").get("/ui/shop/plans/nonsense").expect(400);
    assert_contains(
        text(with("shop:viewer").get("/ui/shop/no/such/page"), 404),
        "There is nothing here",
    );

    let reply = with("shop:viewer").get(&path);
    assert!(!reply.headers["content-security-policy"].to_str().unwrap().contains("unsafe"));
    let page = text(reply, 200);
    assert!(
        page.contains("<ins>1007</ins>")
            && !page.to_lowercase().contains("zq1")
            && !page.contains("javascript:")
    );
    assert_contains(page, "This needs the role <code>reviewer</code>");
    assert_contains(text(with("shop:steward").get(&path), 200), "<ins>ZQ1@EXAMPLE.COM</ins>");

    world.ship(&plan);
    assert!(
        !text(with("shop:steward").get("/ui/shop/releases/2/packet"), 200)
            .to_lowercase()
            .contains("zq1")
    );
    with("shop:catalog").get("/ui/shop/releases/2/packet").expect(403);
    for page in [
        "/ui",
        "/ui/shop/products/orders",
        "/ui/shop/releases/2",
        "/ui/shop/lineage/s.orders?column=total",
    ] {
        assert_lacks_number(&text(with("shop:catalog").get(page), 200), "1007");
    }
}

#[test]
fn a_link_works_once_and_a_session_ends_with_its_subject() {
    let world = World::with(&[("ASSENT_PUBLIC_URL", "https://assent.example")]);
    let viewer = world.with_claims(json!({"sub": "vi", "iat": 1, "roles": ["shop:viewer"]}));
    let once = link(&viewer);
    // Looking at a link, as a chat's preview does, spends nothing. Nor is a link a session.
    assert_contains(
        text(world.api.get(&format!("/sign-in?link={once}")), 200),
        "<strong>vi</strong>",
    );
    world.api.header("cookie", &format!("__Host-assent_session={once}")).get("/ui").expect(401);
    let follow =
        |api: &Api| api.send("POST", "/sign-in", format!("link={once}&next=//other.example/ui/"));
    follow(&world.api.header("sec-fetch-site", "cross-site")).expect(403);
    assert_eq!(follow(&world.api).headers["location"], "/ui");
    assert_contains(text(follow(&world.api), 401), "has been used");

    let (browser, cookie) = sign_in(&world, &viewer);
    assert!(
        cookie.starts_with("__Host-") && cookie.ends_with("; HttpOnly; SameSite=Lax; Secure"),
        "{cookie}"
    );
    browser.get("plans").expect(401);
    let proof = field(&text(browser.get("/ui"), 200), "proof");
    browser.send("POST", "/sign-out", format!("proof={proof}")).expect(303);
    browser.get("/ui").expect(401);

    let (browser, _) = sign_in(&world, &viewer);
    world.state().run("UPDATE sessions SET expires_at = now()");
    browser.get("/ui").expect(401);
    let (browser, _) = sign_in(&world, &viewer);
    world.ci().post("/v1/revocations", json!({"sub": "vi"}));
    assert_contains(text(browser.get("/ui"), 401), "revoked");
}

#[test]
fn a_form_needs_its_sessions_proof_and_acts_once() {
    let (world, plan, path) = changed_shop();
    let [(browser, _), (other, _)] =
        [(); 2].map(|()| sign_in(&world, &world.reviewer("sam", &["sales"])));
    let [own, foreign] = [&browser, &other].map(|it| field(&text(it.get(&path), 200), "proof"));
    let comment = |api: &Api, proof: &str| {
        api.send("POST", &path, format!("action=comment&note=Hello&once=1&proof={proof}")).status
    };
    assert_eq!([comment(&browser, ""), comment(&browser, &foreign)], [403, 403]);
    assert_eq!(comment(&browser.header("sec-fetch-site", "same-site"), &own), 403);
    assert_eq!([comment(&browser, &own), comment(&browser, &own)], [303, 303]);
    assert_eq!(pluck(&world.read(&plan)["reviews"], "note"), json!(["Hello"]));

    let refused = text(browser.send("POST", &path, format!("action=promote&proof={own}")), 403);
    assert_contains(refused, "This needs the role");
    assert_eq!(
        world.ci().get("log?refused=true").expect(200)["items"][0]["action"],
        "promote_plan"
    );
}

#[test]
fn a_release_says_when_its_record_is_not_what_was_signed() {
    let (world, plan, _) = changed_shop();
    world.ship(&plan);
    assert_contains(text(world.ci().get("/ui/shop/releases/2"), 200), "Signature valid");
    world.state().run(
        "SET session_replication_role = replica;
         UPDATE releases SET record = jsonb_set(record, '{submitter,sub}', '\"other\"') WHERE number = 2",
    );
    assert_contains(
        text(world.ci().get("/ui/shop/releases/2"), 200),
        "differs from what was signed",
    );
}

#[test]
fn a_plan_with_many_models_shows_a_few_and_leads_to_the_rest() {
    let mut world = World::shop(&[]);
    for n in 0..40 {
        world.model(&format!("m.m{n}"), "kind VIEW", "SELECT id, total FROM s.orders");
    }
    world.release();
    world.orders("total + 1");
    let path = format!("/ui/shop/plans/{}", world.plan()["id"].as_str().unwrap());
    let page = text(world.ci().get(&path), 200);
    assert_eq!(page.matches("class=\"samples\"").count(), 6);
    assert_contains(&page, "Show all 36 models");
    assert_contains(&page, "more are left out of the picture");
    assert_contains(text(world.ci().get(&format!("{path}?all=true")), 200), "/changes/m.m9\"");
    assert_contains(
        text(world.ci().get(&format!("{path}/changes/m.m9")), 200),
        "<strong>45,009</strong>",
    );
}

#[test]
fn an_owner_of_two_products_is_asked_again_for_the_one_that_changed() {
    let mut world = World::new();
    let write = |world: &mut World, a: u8, b: u8| {
        world.model("w.a", "kind FULL, grain id", &format!("SELECT 1 AS id, {a} AS n"));
        world.model("w.b", "kind FULL, grain id", &format!("SELECT 1 AS id, {b} AS n"));
        world.model("w.c", "kind FULL", "SELECT id FROM w.b");
        let plan = world.plan_with(json!({"key": "k"}));
        (format!("/ui/shop/plans/{}", plan["id"].as_str().unwrap()), plan)
    };
    world.file(
        "governance.yaml",
        "products: {a: {models: [w.a], owners: [finance]}, b: {models: [w.b], owners: [finance]},
                    c: {models: [w.c], owners: [other]}}",
    );
    let first = write(&mut world, 1, 1).1;
    world.ship(&first);
    let owner = world.reviewer("fin", &["finance"]);
    let (path, plan) = write(&mut world, 2, 2);
    world.review(&owner, &plan, "approve").expect(201);
    assert_contains(text(owner.get(&path), 200), "You approved this");

    let (path, plan) = write(&mut world, 2, 3);
    world.review_with(&owner, &plan, json!({"decision": "comment", "note": "Why?"})).expect(201);
    world.ci().post("environments/prod/freeze", json!({"reason": "Year end."})).expect(200);
    let page = text(owner.get(&path), 200);
    for part in ["value=\"approve\"", "New since you saw it", "Year end.", "only for the freeze"] {
        assert_contains(&page, part);
    }

    let oncall = world.with_claims(json!({"sub": "oncall", "roles": ["shop:emergency"]}));
    let glass = format!("plans/{}/break-glass", plan["id"].as_str().unwrap());
    let plan = world.settled(&oncall.post(&glass, json!({"reason": "Now."})).expect(202));
    world.review(&owner, &plan, "reject").expect(201);
    assert_contains(text(owner.get(&path), 200), "was rejected afterwards by fin");
    let listed = text(world.ci().get("/ui/shop/products"), 200);
    let upstream = listed.split("<li>").filter(|row| row.contains("Upstream, release 2"));
    assert_eq!(Vec::from_iter(upstream.map(|row| row.contains("products/c\""))), [true]);
    assert_contains(world.ci().get("products/b/status").expect(200), "rejected afterwards by fin");
    assert_contains(world.ci().get("products/c/status").expect(200), "upstream, release 2 was");
}

#[test]
fn a_review_of_a_plan_that_was_submitted_again_is_not_told_that_anything_changed() {
    let mut world = World::shop(&[]);
    world.release_at("2024-01-02T00:00:00Z");
    world.orders("total + 1");
    let same = json!({"key": "k", "execution_time": "2024-01-02T00:00:00Z"});
    let [old, new] = [(); 2].map(|()| world.plan_with(same.clone()));
    let form = format!(
        "action=approve&note=Mine&opened_at=2024-01-02T00:00:00Z&digest={}",
        old["digest"].as_str().unwrap()
    );
    let path = format!("/ui/shop/plans/{}", old["id"].as_str().unwrap());
    let page = text(world.reviewer("s", &["sales"]).send("POST", &path, form), 409);
    for part in ["with the same evidence", ">Mine</textarea>", new["id"].as_str().unwrap()] {
        assert_contains(&page, part);
    }
}

#[test]
fn a_table_that_is_computed_whole_is_behind_only_if_a_source_feeds_it() {
    let world = World::shop(&[]);
    world.release_at("2024-01-02T00:00:00Z");
    let page = text(world.ci().get("/ui/shop/environments/prod"), 200);
    let row = |model: &str| page.split("<tr>").find(|row| row.contains(model)).unwrap();
    assert_contains(row("f.revenue"), "Behind");
    assert_contains(row("h.staff"), "Built");
}
