//! A rollback brings back the very rows, whatever the sources hold by then.

use super::*;
use crate::kinds::{day, events, succeed};

const WINDOW: &str = "WHERE ds BETWEEN @start_date AND @end_date";

/// Each model, its kind, and the end of its query.
const KINDS: [(&str, &str, &str); 10] = [
    ("whole", "FULL", ""),
    ("managed", "MANAGED", ""),
    ("timed", "INCREMENTAL_BY_TIME_RANGE (time_column ds)", WINDOW),
    ("keyed", "INCREMENTAL_BY_UNIQUE_KEY (unique_key id, disable_restatement false)", WINDOW),
    ("parted", "INCREMENTAL_BY_PARTITION (disable_restatement false), partitioned_by ds", WINDOW),
    ("appended", "INCREMENTAL_UNMANAGED (disable_restatement false)", WINDOW),
    (
        "by_time",
        "SCD_TYPE_2_BY_TIME (unique_key id, updated_at_name at, disable_restatement false)",
        "",
    ),
    (
        "by_column",
        "SCD_TYPE_2_BY_COLUMN (unique_key id, columns [amount], disable_restatement false)",
        "",
    ),
    ("shown", "VIEW", ""),
    ("inlined", "EMBEDDED", ""),
];

fn write(world: &mut World, amount: &str) {
    for (name, kind, rest) in KINDS {
        let from = if ["VIEW", "EMBEDDED"].contains(&kind) { "s.whole" } else { "raw.events" };
        let query = format!("SELECT id, ds, ds::timestamp AS at, {amount} FROM {from} {rest}");
        world.model(&format!("s.{name}"), &format!("kind {kind}"), &query);
    }
    world.model("s.reader", "kind FULL", "SELECT * FROM s.inlined");
    world.model("s.seed", "kind SEED (path '../seeds/seed.csv')", "");
    world.file("seeds/seed.csv", &format!("id,text\n1,{}\n", amount.len()));
}

/// With history that could not be computed again.
fn every_kind() -> World {
    let mut world = events();
    write(&mut world, "amount");
    world.release_at(&day(3));
    world.sql("UPDATE raw.events SET amount = amount + 100, ds = ds + 1 WHERE id <= 3");
    succeed(&world, "prod", &day(5));
    world
}

fn rows(world: &World) -> Vec<String> {
    let models =
        KINDS.iter().map(|it| it.0).filter(|it| *it != "inlined").chain(["reader", "seed"]);
    let of = |model| world.sql(&format!("SELECT '{model}', t::text FROM s.{model} t ORDER BY 2"));
    models.map(of).collect()
}

fn roll_back(world: &World, number: u32) -> Value {
    world.settled(&world.ci().post(&format!("releases/{number}/rollback"), json!({})).expect(202))
}

/// `unmoved` are the models whose rows the release leaves as they are.
fn undo(amount: &str, options: Value, unmoved: &str) {
    let mut world = every_kind();
    let before = rows(&world);
    world.sql("UPDATE raw.events SET amount = -amount");
    write(&mut world, amount);
    let plan = world.plan_with(json!({"execution_time": day(5), "options": options}));
    assert_eq!(plan["rollback"]["restores"], 1);
    assert_contains(&plan["rollback"]["limits"][0], "not its old rows: `s.managed`");
    world.ship(&plan);
    let after = rows(&world);
    let kept = before.iter().zip(&after).filter(|(before, after)| before == after);
    let kept: Vec<_> = kept.filter_map(|(rows, _)| rows.split(',').next()).collect();
    assert_eq!(kept.join(" "), unmoved);

    world.sql("DELETE FROM raw.events");
    world.ship(&roll_back(&world, 2));
    assert_eq!(rows(&world), before);
    world.ship(&roll_back(&world, 3));
    assert_eq!(rows(&world), after);
}

#[test]
fn of_an_edit() {
    undo(
        "amount * 2 AS amount",
        json!({"allow_destructive": ["s.*"]}),
        "parted appended by_time by_column",
    );
}

#[test]
fn of_a_restatement() {
    undo("amount", json!({"restate": ["s.*"]}), "seed");
}

#[test]
fn of_a_forward_only_change_of_columns() {
    let options =
        json!({"forward_only": true, "effective_from": "2024-01-03", "allow_destructive": ["s.*"]});
    undo("amount::bigint * 2 AS amount, 1 AS more", options, "");
}

#[test]
fn of_an_earlier_release_is_reviewed_and_leaves_later_ones_alone() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    world.release();
    edit(&mut world, "b", 1);
    world.release();
    world.sql("DELETE FROM raw.t");

    let plan = roll_back(&world, 2);
    assert_eq!(
        (&plan["status"], pluck(&plan["approvals"], "product")),
        (&json!("in_review"), json!(["a"]))
    );
    world.ship(&plan);
    assert_eq!(versions(&world), "0,1");
    assert_contains(
        world.ci().post("releases/2/rollback", json!({})).expect(409),
        "rolled back already",
    );

    edit(&mut world, "a", 0);
    edit(&mut world, "b", 2);
    world.release();
    assert_contains(
        world.ci().post("releases/3/rollback", json!({})).expect(409),
        "changed `models/s.b.sql` again",
    );
    world.promote(&roll_back(&world, 5));
    world.ship(&roll_back(&world, 3));
    assert_eq!(versions(&world), "0,0");
}

#[test]
fn of_a_restatement_is_refused_once_a_later_release_has_built_on_its_rows() {
    let mut world = two_teams();
    world.sql("INSERT INTO raw.t VALUES (6)");
    world.ship(&world.plan_with(json!({"options": {"restate": ["s.a"]}})));
    edit(&mut world, "b", 1);
    world.release();
    let possible = roll_back(&world, 2);
    assert_eq!(counts(change(&possible, "s.a")), [0, 1, 0, 5]);

    world.model("s.count", "kind FULL", "SELECT COUNT(*) AS n FROM s.a");
    world.release();
    assert_contains(
        world.act(&possible, "rebase", json!({})).expect(409),
        "have changed `s.count`",
    );
    world.promote(&roll_back(&world, 4));
    world.ship(&world.settled(&world.act(&possible, "rebase", json!({})).expect(202)));
    assert_eq!(
        world.sql("SELECT (SELECT count(*) FROM s.a), (SELECT max(version) FROM s.b)"),
        "5,1"
    );
}
