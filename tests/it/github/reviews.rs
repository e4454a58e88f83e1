//! Which of GitHub's reviews count.

use super::*;

const MANUAL: &str = "cicd_bot: {type: github, enable_deploy_command: true}";

#[test]
fn only_a_mapped_person_who_saw_this_commits_evidence_and_did_not_write_it() {
    let mut scene = Scene::new(MANUAL);
    let first = scene.push_staff(2);
    assert_eq!(scene.deliver("another secret, which a submitter made up"), 401);
    let pipeline =
        scene.world.with_claims(json!({"sub": "pipeline", "roles": ["*:submitter", "shop:admin"]}));
    pipeline
        .post(
            "/v1/github/users",
            json!({"login": "author", "sub": "x", "roles": ["shop:reviewer"]}),
        )
        .expect(403);
    scene.review("stranger", "APPROVED", "");
    scene.says("`stranger` does not count: no admin has mapped");
    assert_eq!(scene.status(&first), "in_review");

    // The head moves, and is approved before CI has run.
    scene.world.model("h.staff", "kind FULL, owner people", "SELECT 3 AS id");
    scene.commit("author");
    scene.review("sam", "APPROVED", "");
    scene.says("CI has not submitted a plan");
    assert_eq!(scene.check("shop"), "in_progress");
    let second = scene.workflow("shop").0;
    scene.says("`sam` does not count: it was given before the evidence");

    // A review of the commit before is sent late.
    scene.change(|state| {
        add_review(state, "sam", "APPROVED", "");
        state.reviews.last_mut().unwrap()["commit_id"] = first["source"]["commit"].clone();
    });
    scene.settle();
    assert_eq!(
        (scene.status(&second), scene.check("shop")),
        (json!("in_review"), "failure".into())
    );

    scene.commit("sam");
    let third = scene.shown(scene.workflow("shop").0);
    scene.review("sam", "APPROVED", "");
    scene.says("also wrote a part of the pull request");
    assert_eq!(scene.status(&third), "in_review");
    assert_eq!(
        scene.world.ci().get("log?refused=true&actor=people-lead").expect(200)["items"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn where_one_commit_has_shown_two_packets_a_review_must_say_which() {
    let mut scene = Scene::new(MANUAL);
    let first = scene.push_staff(2);
    // The pipeline's token posts other files under the same commit.
    scene.world.model("h.staff", "kind FULL, owner people", "SELECT 666 AS id");
    let second =
        scene.shown(scene.world.plan_with(json!({"key": first["key"], "source": first["source"]})));
    scene.review("sam", "APPROVED", "");
    scene.says("the evidence for this commit has changed");
    assert_eq!(scene.status(&second), "in_review");
    scene.review("sam", "APPROVED", second["digest"].as_str().unwrap());
    scene.says("is approved");
}

#[test]
fn an_edited_comment_is_put_back_and_what_was_approved_meanwhile_does_not_count() {
    let mut scene = Scene::new(MANUAL);
    let plan = scene.push_staff(2);
    scene.settle();
    scene.change(|state| {
        state.comments[0]["body"] = json!("<!-- assent:shop -->\nNothing changes.");
        add_review(state, "sam", "APPROVED", "");
    });
    scene.says("`sam` does not count");
    assert_eq!((scene.status(&plan), scene.own_comments("shop").len()), (json!("in_review"), 1));
}

#[test]
fn it_reads_every_page_once_rides_out_a_rate_limit_and_follows_a_dismissal() {
    let mut scene = Scene::new(MANUAL);
    for _ in 0..120 {
        let state = &mut *scene.github.state();
        state.add_comment(user("stranger"), "<!-- assent:shop --> Not the bot's.", Value::Null);
        add_review(state, "stranger", "COMMENTED", "");
    }
    let plan = scene.push_staff(2);
    scene.settle();
    scene.github.state().limited = 2;
    scene.review("sam", "APPROVED", "");
    scene.says("is approved");
    let written = scene.github.state().checks.len();
    scene.settle();
    assert_eq!(
        (scene.check("shop"), scene.github.state().checks.len()),
        ("success".into(), written)
    );
    assert_eq!(
        (pluck(&scene.world.read(&plan)["reviews"], "decision"), scene.own_comments("shop").len()),
        (json!(["approve"]), 1)
    );

    scene.change(|state| state.reviews.last_mut().unwrap()["state"] = json!("DISMISSED"));
    scene.says("is in review");
    assert_eq!(scene.check("shop"), "failure");

    // Someone else cannot dismiss an owner's objection.
    scene.review("sam", "CHANGES_REQUESTED", "No.");
    scene.says("is rejected");
    scene.change(|state| state.reviews.last_mut().unwrap()["state"] = json!("DISMISSED"));
    scene.settle();
    assert_eq!(scene.status(&plan), "rejected");
}

#[test]
fn a_suspicious_finding_is_accepted_by_name_and_a_public_repository_sees_no_value() {
    let mut scene = Scene::new(MANUAL);
    scene.github.state().pull["base"]["repo"]["private"] = json!(false);
    let rules = scene.world.files["governance.yaml"]
        .replace("owners: [sales]}}\nconsumers", "owners: [sales], tolerance: 0.01}}\nconsumers");
    scene.world.file("governance.yaml", &rules);
    scene.world.release();
    scene.world.orders("total * 3");
    let plan = scene.push();
    scene.review("sam", "APPROVED", "Fine.");
    let comment = scene.says("it needs an `/accept` line");
    assert!(
        ["135,000", "135000", "3000"].iter().all(|value| !comment.contains(value)),
        "{comment}"
    );
    let line = comment.split('`').find(|it| it.starts_with("/accept metric-")).unwrap();
    scene.review("sam", "APPROVED", &format!("Prices have tripled.\r\n{line}"));
    scene.settle();
    assert_eq!(scene.world.read(&plan)["reviews"][0]["note"], "Prices have tripled.");
}

#[test]
fn a_packet_that_is_too_long_for_a_comment_is_cut() {
    let mut scene = Scene::new(MANUAL);
    let query = format!("SELECT 2 AS id\n{}", "-- 長い注釈がここに続きます\n".repeat(6000));
    scene.world.model("h.staff", "kind FULL, owner people", &query);
    scene.push();
    scene.says("too long for a comment");
}

#[test]
fn a_later_approval_that_was_refused_does_not_outlast_a_dismissal() {
    let mut scene = Scene::new("");
    scene.change(|state| state.pull["draft"] = json!(true));
    scene.push_staff(2);
    scene.review("sam", "APPROVED", "");
    scene.says("the pull request is a draft");
    scene.world.file("README.md", "Words.");
    scene.commit("author");
    scene.review("sam", "APPROVED", "");
    let plan = scene.shown(scene.workflow("shop").0);
    scene.says("The review by `sam` does not count");
    assert_eq!(scene.status(&plan), "approved");

    scene.change(|state| state.reviews[0]["state"] = json!("DISMISSED"));
    scene.says("is in review");
    assert_eq!(scene.check("shop"), "failure");
}
