//! Which release, code and approvers stood behind a column on a date.

use super::*;

/// The release being served, and the last change, as `served changed cause`.
#[track_caller]
fn behind(world: &World, path: &str) -> String {
    let it = catalog(world).get(&format!("provenance/{path}")).expect(200);
    let cause = it["cause"].as_str().unwrap();
    format!("{} {} {cause}", it["served"]["release"], it["changed"]["release"])
}

fn released_at(world: &World, number: u32) -> String {
    let release = catalog(world).get(&format!("releases/{number}")).expect(200);
    release["released_at"].as_str().unwrap().into()
}

#[test]
fn a_column_is_traced_to_the_release_that_last_changed_it() {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT generate_series(1, 5) AS n");
    world.model("s.child", "kind VIEW", "SELECT id, total FROM s.parent");
    let release = |world: &mut World, commit: &str, query: &str| {
        world.model("s.parent", "kind FULL, grain id", query);
        world.ship(&world.plan_with(json!({"source": {"commit": commit}})));
    };
    release(&mut world, "first", "SELECT n AS id, n AS total FROM raw.t");
    release(&mut world, "second", "SELECT n AS id, n * 2 AS total FROM raw.t");
    release(&mut world, "third", "SELECT n AS id, n * 2 AS total, 1 AS extra FROM raw.t");
    assert_eq!(behind(&world, "s.child/id"), "3 1 added");
    assert_eq!(behind(&world, "s.child/total"), "3 2 definition");
    assert_eq!(behind(&world, "s.child"), "3 2 definition");
    assert_eq!(behind(&world, "s.parent/extra"), "3 3 definition");

    release(&mut world, "fourth", "SELECT n AS id, n * 2 AS total FROM raw.t WHERE n > 1");
    assert_eq!(behind(&world, "s.child/id"), "4 4 row_set");
    world.ship(&world.plan_with(json!({"files": {}, "options": {"restate": ["s.parent"]}})));
    assert_eq!(behind(&world, "s.child/id"), "5 5 restated");

    // A new environment has production's past, and gives production nothing.
    world.model("s.child", "kind VIEW", "SELECT id, -total AS total FROM s.parent");
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    assert_eq!(behind(&world, "s.child/total?environment=dev"), "6 6 definition");
    assert_eq!(behind(&world, "s.child/id?environment=dev"), "6 5 restated");
    assert_eq!(behind(&world, "s.child/total"), "5 5 restated");

    let then = released_at(&world, 3);
    assert_eq!(behind(&world, &format!("s.parent/extra?at={then}")), "3 3 definition");
    let answer = catalog(&world).get(&format!("provenance/s.child/total?at={then}")).expect(200);
    let (changed, second) = (&answer["changed"], catalog(&world).get("releases/2").expect(200));
    assert_eq!(changed["bundle"], second["bundle"]);
    assert_eq!(changed["file"], "models/s.child.sql");
    assert_eq!(changed["approvers"][0]["person"], second["reviews"][0]["reviewer"]);
    let said = command(&world, "shop", &["provenance", "s.child", "total", "--at", &then]);
    for part in ["Last redefined by release 2", "commit: second", ": Fine.", "Served by release 3"]
    {
        assert_contains(&said, part);
    }
}

#[test]
fn what_did_not_exist_is_refused_with_the_reason() {
    let mut world = World::new();
    release_version(&mut world, 1);
    let then = released_at(&world, 1);
    world.model("s.later", "kind FULL", "SELECT 1 AS id");
    world.release();
    let day = &released_at(&world, 2)[..10];
    assert_eq!(behind(&world, &format!("s.a/version?at={day}")), "2 1 added");
    for (path, status, cause) in [
        (&*format!("s.later?at={then}"), 404, "served release 1, where there is no model"),
        ("s.a/verson", 404, "no column `verson`; did you mean `version`?"),
        ("s.a?at=2001-01-01", 404, "`prod` had no release yet at 2001-01-01 23:59"),
        ("s.a?at=2999-01-01", 422, "in the future"),
        ("s.a?at=soon", 422, "soon"),
        ("s.a?environment=absent", 404, "no environment"),
    ] {
        let problem = catalog(&world).get(&format!("provenance/{path}")).expect(status);
        assert_contains(&problem["detail"], cause);
    }
}
