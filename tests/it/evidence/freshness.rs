use super::*;

fn daily(world: &mut World, header: &str, filter: &str) {
    let query = format!(
        "SELECT id, day FROM raw.orders WHERE day BETWEEN @start_date AND @end_date {filter}"
    );
    world.model(
        "s.daily",
        &format!("kind INCREMENTAL_BY_TIME_RANGE (time_column day), grain id{header}"),
        &query,
    );
}

#[test]
fn the_candidate_is_held_to_the_promise() {
    let world = &mut shop("products:\n  daily: {models: [s.daily, s.shown], freshness: 26h}");
    world.model("s.shown", "kind VIEW", "SELECT * FROM s.daily");
    daily(world, "", "");
    assert_findings(&world.release_at("2024-01-06T01:00:00Z"), "freshness", &[]);
    let plan = |world: &mut World, header: &str, filter: &str, time: &str| {
        daily(world, header, filter);
        world.plan_with(json!({"execution_time": format!("2024-01-{time}:00:00Z")}))
    };

    let kept = plan(world, "", "AND id > 1", "06T02");
    assert_eq!(
        (pluck(&kept["freshness"], "kept"), findings(&kept, "freshness")),
        (json!([true, true]), vec![])
    );
    let slower = "suspicious s.daily: on its schedule its data gets 7 days old, and its product promises 26 hours";
    assert_findings(&plan(world, ", cron '@weekly'", "", "06T02"), "freshness", &[slower]);
    assert_findings(
        &plan(world, "", "AND day < '2024-01-03'", "06T02"),
        "freshness",
        &["suspicious s.daily: its data is 3 days old"],
    );

    // No run has come since. A rebuild catches up; an edit of metadata leaves it as it is.
    assert_findings(&plan(world, "", "AND id > 1", "20T02"), "freshness", &[]);
    assert_findings(
        &plan(world, ", description 'Late'", "", "20T02"),
        "freshness",
        &["expected s.daily: its data is 14 days old, as it is today"],
    );
}
