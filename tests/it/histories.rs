//! Random sequences of plans, runs, restatements and restarts end equal to a clean build.

use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::{RngExt as _, SeedableRng as _};

use crate::kinds::{day, events_with};
use crate::support::*;

/// Each model and its query, with `{}` for a factor that edits change.
const MODELS: [(&str, &str); 4] = [
    (
        "s.a",
        "SELECT ds, SUM(amount * {})::int AS total FROM raw.events WHERE ds BETWEEN @start_date AND @end_date GROUP BY ds",
    ),
    ("s.view", "SELECT ds, total + {} AS total FROM s.a"),
    (
        "s.b",
        "SELECT ds, total * {} AS total FROM s.view WHERE ds BETWEEN @start_date AND @end_date",
    ),
    ("s.sum", "SELECT DATE '2024-01-01' AS ds, (SUM(total) + {})::int AS total FROM s.b"),
];

#[test]
fn any_history_ends_equal_to_a_clean_build() {
    let seeds = std::env::var("ASSENT_TEST_HISTORIES").map_or(2, |count| count.parse().unwrap());
    (0..seeds).for_each(play);
}

fn play(seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let mut world = events_with(&[("ASSENT_LEASE_SECONDS", "1")]);
    let mut options = || {
        format!("batch_size {}, lookback {}", random.random_range(1..4), random.random_range(0..2))
    };
    let kinds = [
        format!("kind INCREMENTAL_BY_TIME_RANGE (time_column ds, {})", options()),
        "kind VIEW".into(),
        format!("kind INCREMENTAL_BY_TIME_RANGE (time_column ds, {})", options()),
        "kind FULL".into(),
    ];
    let (mut factors, mut today) = ([1; 4], 3);
    let write = |world: &mut World, factors: [u32; 4]| {
        for (((name, query), kind), factor) in MODELS.iter().zip(&kinds).zip(factors) {
            world.model(name, kind, &query.replace("{}", &factor.to_string()));
        }
    };
    write(&mut world, factors);
    world.release_at(&day(today));

    for step in 0..8 {
        let mut fields = json!({"execution_time": day(today)});
        let action = random.random_range(0..5);
        println!("seed {seed}, step {step}: action {action} on day {today}");
        if action == 0 {
            let changed = random.random_range(1..today);
            world.sql(&format!("UPDATE raw.events SET amount = amount + 100 WHERE id = {changed}"));
            let date = &day(changed)[..10];
            fields["options"] = json!({"restate": ["s.a"], "start": date, "end": date});
        } else if action < 4 {
            factors[random.random_range(0..4)] += 1;
            write(&mut world, factors);
            match action {
                1 => {
                    fields["options"] =
                        json!({"forward_only": true, "effective_from": "2024-01-01"})
                }
                2 => drop(world.ship(
                    &world.plan_with(json!({"environment": "dev", "execution_time": day(today)})),
                )),
                _ => {}
            }
        }
        let plan = (action < 4).then(|| world.submit(fields).expect(202));
        today += random.random_range(0..3);
        let run = world
            .ci()
            .post("environments/prod/runs", json!({"execution_time": day(today)}))
            .expect(202);
        if random.random_bool(0.3) {
            std::thread::sleep(std::time::Duration::from_millis(random.random_range(0..150)));
            world.restart(Signal::SIGKILL);
        }
        let run =
            world.ci().get(&format!("runs/{}?wait=120", run["id"].as_str().unwrap())).expect(200);
        assert_eq!(run["status"], "succeeded", "{}", run["error"]);
        plan.iter().for_each(|plan| drop(world.ship(&world.settled(plan))));

        let end = format!("DATE '2023-12-31' + {}", today - 1);
        let clean = MODELS.iter().zip(factors).map(|((name, query), factor)| {
            let query = query
                .replace("{}", &factor.to_string())
                .replace("@start_date", "'2024-01-01'")
                .replace("@end_date", &end);
            format!(
                "{} AS ({})",
                name.replace("s.", "clean_"),
                query.replace("FROM s.", "FROM clean_")
            )
        });
        let clean = clean.collect::<Vec<_>>().join(", ");
        for (name, _) in MODELS {
            let expected = world
                .sql(&format!("WITH {clean} TABLE {} ORDER BY ds", name.replace("s.", "clean_")));
            assert_eq!(world.sql(&format!("TABLE {name} ORDER BY ds")), expected, "{name}");
        }
    }
}
