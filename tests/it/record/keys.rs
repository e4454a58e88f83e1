//! Rotating the signing key, and losing it.

use nix::sys::signal::Signal;

use super::*;

/// A signing key and its public key.
fn generate() -> [String; 2] {
    let output = assent().args(["key", "generate", "--json"]).output().unwrap();
    let key: Value = serde_json::from_slice(&output.stdout).unwrap();
    ["signing_key", "public_key"].map(|half| key[half].as_str().unwrap().into())
}

fn set(world: &mut World, name: &str, value: &str) {
    world.settings.insert(name.into(), value.into());
}

fn refusal_to_start(world: &World) -> String {
    let mut serve = assent();
    let output = serve.args(["serve", "--listen", "127.0.0.1:0"]).envs(&world.settings).output();
    String::from_utf8(output.unwrap().stderr).unwrap()
}

#[test]
fn the_first_key_verifies_what_is_signed_after_a_rotation() {
    let [[old, old_public], [new, new_public]] = [generate(), generate()];
    let mut world = World::with(&[("ASSENT_SIGNING_KEY", &old)]);
    release_version(&mut world, 1);
    world.ci().post("/v1/keys/rotate", json!({})).expect(409);

    // Holding the new key changes nothing yet, so replicas can restart one by one.
    set(&mut world, "ASSENT_SIGNING_KEY", &format!("{new},{old}"));
    world.restart(Signal::SIGTERM);
    release_version(&mut world, 2);
    catalog(&world).post("/v1/keys/rotate", json!({})).expect(403);
    let admin = token(SECRET, json!({"sub": "admin", "roles": ["*:admin"]}));
    let rotate = ["key", "rotate", "--url", &world.api.url, "--token", &admin, "--project", "shop"];
    assert_contains(
        String::from_utf8_lossy(&assent().args(rotate).output().unwrap().stdout),
        &new_public,
    );
    world.ci().post("/v1/keys/rotate", json!({})).expect(409);
    release_version(&mut world, 3);

    let releases = catalog(&world).get("releases").expect(200);
    assert_eq!(pluck(&releases["items"], "key_id"), json!([new_public, old_public, old_public]));
    let lines = export(&world, "shop");
    assert_eq!(outcome(&lines, &["--key", &old_public]), "verified");
    assert_eq!(outcome(&lines, &["--key", &new_public]), "verified");
    assert_eq!(outcome(&lines, &["--key", &generate()[1]]), "keys null");
    assert_eq!(outcome(&lines[1..], &["--key", &old_public]), "altered 3");
    assert_eq!(outcome(&lines[..2], &["--key", &old_public]), "cut_off 2");
    assert_contains(command(&world, "shop", &["key", "list"]), "retired");

    let stored = world.state().run(
        "SELECT string_agg(query_to_xml('TABLE ' || tablename, true, false, '')::text, '')
         FROM pg_tables WHERE schemaname = 'public'",
    );
    assert_contains(&stored, &new_public);
    let written = stored + &world.server.log();
    assert!(!written.contains(&old) && !written.contains(&new));

    set(&mut world, "ASSENT_SIGNING_KEY", &old);
    assert_contains(refusal_to_start(&world), &format!("releases are signed by {new_public}"));
}

#[test]
fn a_replica_that_missed_the_rotation_leaves_the_record_to_another() {
    let [[old, old_public], [new, _]] = [generate(), generate()];
    let mut world = World::with(&[("ASSENT_SIGNING_KEY", &old)]);
    set(&mut world, "ASSENT_SIGNING_KEY", &format!("{old},{new}"));
    set(&mut world, "ASSENT_JOBS", "0");
    let (_idle, url) = Process::serve(&world.settings);
    let admin = token(SECRET, json!({"sub": "admin", "roles": ["*:admin"]}));
    Api::new(&url).bearer(&admin).post("/v1/keys/rotate", json!({})).expect(201);

    let plan = plan_version(&mut world, 1);
    world.approve(&plan);
    world.start_promotion(&plan).expect(202);
    eventually("the replica to give the job back", || {
        world.server.log().contains("lacks the key that signs").then_some(())
    });
    assert_eq!(world.read(&plan)["status"], "promoting");

    set(&mut world, "ASSENT_JOBS", "1");
    set(&mut world, "ASSENT_SIGNING_KEY", &new);
    world.restart(Signal::SIGTERM);
    assert_eq!(world.settled(&plan)["status"], "released");
    assert_eq!(outcome(&export(&world, "shop"), &["--key", &old_public]), "verified");
}

#[test]
fn a_lost_key_is_replaced_only_by_name_and_its_successor_must_be_pinned() {
    let mut world = World::new();
    release_version(&mut world, 1);
    let (lost, [new, new_public]) = (current_key(&world), generate());
    set(&mut world, "ASSENT_SIGNING_KEY", &new);
    assert_contains(refusal_to_start(&world), "ASSENT_LOST_KEY");

    set(&mut world, "ASSENT_LOST_KEY", &lost);
    world.restart(Signal::SIGTERM);
    release_version(&mut world, 2);
    let lines = export(&world, "shop");
    assert_eq!(outcome(&lines, &["--key", &lost]), "keys null");
    assert_eq!(outcome(&lines, &["--key", &lost, "--key", &new_public]), "verified");
    let logged = world.ci().get("/v1/log?action=replace_lost_key").expect(200);
    assert_eq!(pluck(&logged["items"], "subject"), json!([lost]));
}
