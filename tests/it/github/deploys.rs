//! When the bot deploys and merges, and what it says when it does not.

use super::*;

#[test]
fn a_deploy_that_is_held_back_gives_the_true_reason() {
    let mut scene =
        Scene::new("users: [{username: boss, github_username: Rita, roles: [required_approver]}]");
    let plan = scene.push_staff(2);
    scene.review("sam", "APPROVED", "");
    scene.says("held back: the config asks for an approval of this commit from rita.");
    assert_eq!(scene.check("shop"), "failure");

    let usual = scene.github.state().pull.clone();
    for (at, (pointer, value, reason)) in [
        ("/mergeable", json!(false), "the branch conflicts with `main`."),
        ("/mergeable", Value::Null, "GitHub has not yet said whether the branch can be merged."),
        ("/draft", json!(true), "the pull request is a draft."),
        ("/base/ref", json!("trial"), "the pull request is for `trial`, and not `main`."),
        ("/mergeable_state", json!("blocked"), "GitHub's branch protection blocks the merge."),
    ]
    .into_iter()
    .enumerate()
    {
        scene.change(|state| {
            state.pull = usual.clone();
            *state.pull.pointer_mut(pointer).unwrap() = value;
            if at == 0 {
                add_review(state, "rita", "APPROVED", "");
            }
        });
        scene.says(&format!("held back: {reason}"));
        assert_eq!(scene.status(&plan), "approved");
    }

    scene.world.ci().post("environments/prod/freeze", json!({"reason": "Year end."})).expect(200);
    scene.change(|state| state.pull = usual.clone());
    assert_contains(scene.says("held back: its gate is closed."), "is frozen by ci: Year end.");
    assert_eq!(scene.check("shop"), "failure");
    scene.world.ci().send("DELETE", "environments/prod/freeze", String::new()).expect(200);
    scene.change(|_| ());
    scene.says("is live in prod");
    scene.settle();
    assert!(scene.github.state().merges.is_empty());
}

#[test]
fn the_command_is_a_releasers_and_the_released_settings_apply() {
    let bot = "cicd_bot: {type: github, enable_deploy_command: true, command_namespace: '#shop', run_on_deploy_to_prod: true}";
    let mut scene = Scene::new(bot);
    scene.comment("rita", "#shop/deploy");
    let config = scene.world.files["config.yaml"]
        .replace(bot, "cicd_bot: {type: github, merge_method: merge}");
    scene.world.file("config.yaml", &config);
    let plan = scene.push_staff(2);
    scene.review("sam", "APPROVED", "");
    assert_contains(
        scene.says("A releaser deploys it by commenting `#shop/deploy`"),
        "it came before this commit's evidence",
    );
    scene.comment("sam", "#shop/deploy");
    scene.says("by `sam` does not count: that GitHub user is not mapped to a releaser");
    scene.comment("rita", "/deploy");
    scene.change(|state| {
        state.add_comment(user("rita"), "#shop/deploy", Value::Null);
        state.comments.last_mut().unwrap()["updated_at"] = state.tick().1;
    });
    scene.settle();
    assert_eq!(scene.status(&plan), "approved");

    scene.comment("rita", "#shop/deploy\r\n");
    scene.says("is live in prod");
    scene.settle();
    assert_eq!(scene.world.read(&plan)["promoter"]["sub"], "ops-lead");
    assert_eq!(scene.world.ci().get("runs").expect(200)["items"].as_array().unwrap().len(), 1);
    assert!(scene.github.state().merges.is_empty());
}

#[test]
fn a_review_of_a_plan_that_went_stale_counts_after_the_rebase() {
    let mut scene = Scene::new("");
    scene.push_staff(2);
    scene.world.model("h.staff", "kind FULL, owner people", "SELECT 1 AS id");
    scene.world.orders("total + 1");
    scene.world.release();
    scene.says("The next push or review makes the plan again");
    assert_eq!(scene.check("shop"), "failure");
    scene.review("sam", "APPROVED", "");
    scene.says("is live in prod");
    assert_eq!(
        scene.world.sql("SELECT id, (SELECT min(total) FROM s.orders) FROM h.staff"),
        "2,1001"
    );
}

#[test]
fn a_change_that_needs_nobody_passes_but_is_not_deployed_and_closing_cleans_up() {
    let scene = Scene::new("cicd_bot: {type: github, merge_method: merge}");
    let plan = scene.push();
    scene.says("It is deployed once someone approves this commit.");
    assert_eq!((scene.check("shop"), scene.status(&plan)), ("success".into(), json!("approved")));
    scene.change(|state| state.pull["state"] = json!("closed"));
    scene.says("its pull request was closed");
    eventually("the clean-up", || {
        (scene.world.ci().get("environments/data_1").status == 404).then_some(())
    });
    assert_eq!(scene.status(&plan), "withdrawn");
}

#[test]
fn a_plan_for_another_environment_does_not_pass_the_check() {
    let mut scene = Scene::new("");
    let plan = scene.push_staff(2);
    let other = scene
        .world
        .plan_with(json!({"environment": "dev", "key": plan["key"], "source": plan["source"]}));
    assert_eq!(other["status"], "approved");
    scene.says("is superseded");
    assert_eq!(scene.check("shop"), "failure");
}

#[test]
fn two_projects_each_have_their_own_check_and_comment_and_the_merge_waits_for_both() {
    let mut scene = Scene::new("cicd_bot: {type: github, merge_method: rebase}");
    scene.admin("github link acme/data --project ledger");
    scene.push_staff(2);
    let folder = scene.repo.path().join("models");
    std::fs::remove_file(scene.repo.path().join("governance.yaml")).unwrap();
    std::fs::remove_dir_all(&folder).and_then(|()| std::fs::create_dir(&folder)).unwrap();
    std::fs::write(
        folder.join("a.sql"),
        "MODEL (name l.a, kind FULL, owner finance); SELECT 1 AS id",
    )
    .unwrap();
    scene.workflow("ledger");
    let ledger = |part: &str| {
        eventually(part, || scene.own_comments("ledger").pop().filter(|it| it.contains(part)))
    };
    ledger("is in review");

    scene.review("sam", "APPROVED", "");
    scene.says("The merge waits for the deploy of `ledger`");
    assert_eq!([scene.check("shop"), scene.check("ledger")], ["success", "failure"]);
    assert!(scene.github.state().merges.is_empty());
    scene.review("fay", "APPROVED", "");
    ledger("is live in prod");
    scene.says("The pull request is merged.");
    let state = scene.github.state();
    assert_eq!((state.merges.len(), state.comments.len()), (1, 2));
}

#[test]
fn a_release_is_merged_neither_into_another_branch_nor_once_it_is_rolled_back() {
    let mut scene = Scene::new("cicd_bot: {type: github, merge_method: squash}");
    let plan = scene.push_staff(2);
    scene.change(|state| state.pull["base"]["ref"] = json!("trial"));
    scene.review("sam", "APPROVED", "");
    scene.says("held back: the pull request is for `trial`");
    let number = scene.world.promote(&plan)["release"].take();
    scene.change(|_| ());
    scene.says("should not be merged: the pull request is for `trial`");

    let undoing = scene.world.ci().post(&format!("releases/{number}/rollback"), json!({}));
    scene.world.promote(&scene.world.settled(&undoing.expect(202)));
    scene.change(|state| state.pull["base"]["ref"] = json!("main"));
    scene.says("should not be merged: its release was rolled back");
    scene.settle();
    assert_eq!(scene.check("shop"), "failure");
    assert!(scene.github.state().merges.is_empty());
}
