//! `assent doctor` names what will not work, and its SQL mends it.

use std::process::Command;

use super::*;

/// Whether it passed, and all that it printed.
fn outcome(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn its_sql_takes_new_logins_as_far_as_an_adoption_without_a_service() {
    let production = Production::of_dbt();
    let (world, repo) = (&production.world, Repo::new());
    repo.commit(world, "a@example.com", "Start");
    // Roles belong to the whole server, so these are the usual ones under names of their own.
    let prefix = format!("t{}_", uuid::Uuid::new_v4().simple());
    let own = |text: &str| text.replace("assent_", &prefix);
    let warehouse = CLUSTER.url("superuser", &world.databases.warehouse);
    let mut logins = assent();
    logins.current_dir(repo.path()).args([
        "logins",
        "--save",
        "logins.env",
        "--warehouse",
        &warehouse,
    ]);
    let create = own(&outcome(&mut logins).1);
    assert_contains(outcome(&mut logins).1, "logins.env exists");
    let variables = own(&std::fs::read_to_string(repo.path().join("logins.env")).unwrap());
    let doctor = |flags: &[&str]| {
        let mut doctor = assent();
        doctor.envs(dotenvy::from_read_iter(variables.as_bytes()).map(Result::unwrap));
        outcome(
            doctor
                .current_dir(repo.path())
                .env("ASSENT_VIEW_OWNER", own("assent_views"))
                .arg("doctor")
                .args(flags),
        )
    };

    let (passed, said) = doctor(&[]);
    assert!(!passed);
    assert_contains(&said, "the publisher cannot connect");
    assert_contains(&said, "the runner cannot connect");

    world.sql(&format!(
        "DROP SCHEMA _assent CASCADE; {create} GRANT {prefix}runner TO {prefix}builder"
    ));
    let said = doctor(&[]).1;
    assert_contains(&said, &own("`assent_builder` must not be a member of `assent_runner`"));
    assert_contains(&said, "may not read `raw.customers`, `raw.events`");
    assert_contains(&said, "Another tool holds");
    world.sql(&doctor(&["--sql"]).1);
    assert!(doctor(&[]).0, "{}", doctor(&[]).1);

    // A shadow is given no right over production. Only an adoption needs those.
    let (passed, sql) = doctor(&["--adopt", "--sql"]);
    assert!(!passed);
    assert_contains(&sql, &format!(r#"GRANT "{}" TO"#, production.analyst));
    world.sql(&sql);
    assert_eq!(doctor(&["--adopt", "--sql"]), (true, String::new()));
    assert_eq!(world.sql("SELECT to_regnamespace('_assent')"), "\\N");
}

#[test]
fn it_lists_every_fault_of_the_project() {
    let (mut world, repo) = (World::new(), Repo::new());
    let said = |world: &World| {
        repo.commit(world, "a@example.com", "Edit");
        let (passed, said) = outcome(repo.assent(world).arg("doctor"));
        assert!(!passed, "{said}");
        said
    };
    world.model("s.a", "kind FUL", "SELECT 1 AS id");
    world.model("s.b", "kind FULL", "SELECT @absent AS id");
    assert_contains(said(&world), "The project has 2 errors");
    let alone = outcome(assent().current_dir(repo.path()).arg("doctor")).1;
    assert_contains(&alone, "models/s.b.sql");
    assert_contains(&alone, "there is no service");

    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t (id int); GRANT INSERT ON raw.t TO PUBLIC");
    world.model(
        "s.a",
        "kind FULL, grants ('select' = ['absent'])",
        "SELECT iff(true, id, 2) AS id FROM raw.t",
    );
    world.model("s.b", "kind FULL", "SELECT id FROM s.a");
    let found = said(&world);
    assert_contains(&found, "the warehouse refuses `s.a`: function iff");
    assert!(!found.contains("refuses `s.b`"), "{found}");
    assert_contains(&found, "the role `absent`");
    assert_contains(&found, "submitted SQL could write `raw.t`");

    world.sql("ALTER TABLE raw.t ENABLE ROW LEVEL SECURITY");
    world.model("s.b", "kind FULL", "SELECT id FROM raw.absent");
    let found = said(&world);
    assert_contains(&found, "row security hides rows of `raw.t`");
    assert_contains(&found, "`raw.absent`, which the warehouse does not have");
}
