//! Registering warehouses, and doing without one.

use nix::sys::signal::Signal;

use super::*;

#[test]
fn one_is_checked_and_used_through_the_operators_settings_alone() {
    let (databases, elsewhere) = (Databases::create(), Databases::create());
    let mut settings = databases.settings();
    settings.extend(CLUSTER.logins_for("east-1", &elsewhere.warehouse));
    settings.extend(CLUSTER.logins_for("wrong", &elsewhere.warehouse));
    settings.extend(CLUSTER.logins_for("beside", &databases.warehouse));
    for login in ["publisher", "builder", "runner"] {
        let variable = |name| format!("ASSENT_WAREHOUSE_{name}_{}_URL", login.to_uppercase());
        settings.insert(variable("TWIN"), settings[&variable("EAST_1")].clone());
        settings.insert(variable("BORROWED"), CLUSTER.url(login, &elsewhere.warehouse));
    }
    for (name, owner) in [("TWIN", "assent_east_1_views"), ("BORROWED", "assent_views")] {
        settings.insert(format!("ASSENT_WAREHOUSE_{name}_VIEW_OWNER"), owner.into());
    }
    let runner = settings.get_mut("ASSENT_WAREHOUSE_WRONG_RUNNER_URL").unwrap();
    *runner = runner.replace('@', "-hunter2@");
    let mut world = World::without_project(databases, settings);

    let cli = |world: &World, arguments: &str| {
        let admin = token(SECRET, json!({"sub": "admin", "roles": ["*:admin"]}));
        let output = Repo::new()
            .assent(world)
            .env("ASSENT_TOKEN", admin)
            .args(arguments.split(' '))
            .output();
        let output = output.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    cli(&world, "warehouse add east-1 --concurrency 1");
    for (name, status, cause) in [
        ("East.1", 409, "already a warehouse"),
        ("a b", 422, "1 to 40 letters"),
        ("unset", 422, "lacks `ASSENT_WAREHOUSE_UNSET_PUBLISHER_URL`"),
        ("wrong", 422, "Check ASSENT_WAREHOUSE_WRONG_RUNNER_URL"),
        ("twin", 422, "`assent_east_1_builder` is a role of the warehouse `east_1` too"),
        ("borrowed", 422, "another database of this server gives rights to `assent_builder`"),
        ("beside", 422, "`assent_builder` has the rights of `pg_read_all_data`"),
    ] {
        assert_contains(&register(&world, name).expect(status)["detail"], cause);
    }
    for (body, cause) in [
        (
            json!({"name": "x", "engine": "trino", "url": world.api.url, "catalog": "c", "user": "u"}),
            "Trino answered 404",
        ),
        (json!({"name": "x", "engine": "trino", "url": world.api.url}), "needs this"),
        (
            json!({"name": "x", "engine": "trino", "url": "https://u:hunter2@h", "catalog": "c", "user": "u"}),
            "no user, password or parameters",
        ),
        (json!({"name": "x", "engine": "duckdb"}), "`postgres` or `trino`"),
        (
            json!({"name": "x", "engine": "postgres", "url": world.api.url}),
            "the server's own settings",
        ),
        (json!({"name": "x", "engine": "postgres", "concurrency": 0}), "from 1 to 256"),
    ] {
        assert_contains(world.ci().post("/v1/warehouses", body).expect(422), cause);
    }
    assert_eq!(world.sql("SELECT count(*) FROM pg_namespace WHERE nspname ~ 'beside'"), "0");
    let listed = world.ci().get("/v1/warehouses").expect(200);
    assert_eq!(pluck(&listed["items"], "name"), json!(["east-1", "default"]));
    let log = world.ci().get("/v1/log?action=register_warehouse").expect(200);
    assert_eq!(log["items"].as_array().unwrap().len(), 14);
    let told = [listed.to_string(), log.to_string(), world.server.log()].concat();
    assert!(!told.contains("hunter2") && !told.contains("postgresql://"), "{told}");

    // Whoever puts a project in a warehouse can read all that its logins can.
    let project = |name, warehouse| json!({"name": name, "warehouse": warehouse});
    let own_admin = world.with_claims(json!({"sub": "a", "roles": ["shop:admin"]}));
    own_admin.post("/v1/projects", project("shop", "east-1")).expect(403);
    world.ci().post("/v1/projects", project("shop", "wrong")).expect(422);
    world.ci().post("/v1/projects", project("home", "default")).expect(201);
    assert_contains(cli(&world, "project create --warehouse east-1 --scheduler false"), "`east-1`");
    world.model("s.who", "kind FULL", "SELECT session_user::text AS login");
    world.release();
    let mut east = Sql::connect(&CLUSTER.url("superuser", &elsewhere.warehouse));
    assert_eq!(east.run("TABLE s.who"), "assent_east_1_builder");

    // Two statements stand at the turnstile together only once the concurrency is raised.
    east.run(
        "CREATE VIEW public.turnstile AS SELECT pg_advisory_xact_lock_shared(1)::text AS passed;
         GRANT SELECT ON turnstile TO assent_east_1_reader; SELECT pg_advisory_lock(1)",
    );
    assert_contains(cli(&world, "warehouse set east-1 --concurrency 2"), "2");
    let released = world.files.clone();
    for name in ["s.a", "s.b", "s.c"] {
        world.model(name, "kind FULL", "SELECT passed FROM public.turnstile");
    }
    let plan = world.submit(json!({})).expect(202);
    let waiting = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'assent_east_1_builder' AND wait_event = 'advisory'";
    eventually("two at the turnstile", || (east.run(waiting) == "2").then_some(()));
    east.run("SELECT pg_advisory_unlock(1)");
    assert_eq!(world.settled(&plan)["status"], "in_review");
    world.files = released;

    // A replica starts without it, and opens it once it is back.
    let allow = |world: &World, allowed: bool| {
        world.sql(&format!("ALTER DATABASE {} ALLOW_CONNECTIONS {allowed}", elsewhere.warehouse));
    };
    allow(&world, false);
    world.restart(Signal::SIGTERM);
    assert_contains(world.submit(json!({})).expect(503), "the warehouse `east-1` cannot be used");
    let run = world.ci().post("environments/prod/runs", json!({})).expect(202);
    world.api.get("/readyz").expect(200);
    release_in(&world, "home", json!(world.files));
    assert_eq!(world.sql("TABLE s.who"), "assent_builder");
    allow(&world, true);
    let run = world.ci().get(&format!("runs/{}?wait=120", run["id"].as_str().unwrap())).expect(200);
    assert_eq!(run["status"], "succeeded");
}
