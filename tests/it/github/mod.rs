//! The GitHub bot, with `assent ci` as the pull request's workflow, against a stand-in for GitHub.

mod deploys;
mod reviews;
mod stand_in;

use aws_lc_rs::hmac;

use self::stand_in::{APP, GitHub, REPOSITORY, State, TOKEN, user};
use crate::cli::run;
use crate::support::*;

const WEBHOOK_SECRET: &str = "the secret of the webhook";

/// The shop, released and linked, with a pull request that has no commit yet. `sam` speaks for
/// sales, `fay` for finance and `sue` for support; `rita` is a releaser.
struct Scene {
    world: World,
    github: GitHub,
    repo: Repo,
}

impl Scene {
    /// `config` is added to the released config.
    fn new(config: &str) -> Self {
        let (github, repo) = (GitHub::start(), Repo::new());
        let mut world = World::shop(&[
            ("ASSENT_LOG", "debug"),
            ("ASSENT_GITHUB_APP_ID", APP),
            ("ASSENT_GITHUB_KEY_FILE", github.key_file.path().to_str().unwrap()),
            ("ASSENT_GITHUB_WEBHOOK_SECRET", WEBHOOK_SECRET),
            ("ASSENT_GITHUB_API_URL", &github.url),
        ]);
        world.file("config.yaml", &format!("{}{config}", world.files["config.yaml"]));
        world.release();
        github.state().pull["base"]["sha"] =
            json!(repo.commit(&world, "earlier@example.com", "Start"));
        let scene = Self { world, github, repo };
        scene.admin("github link acme/data");
        for (login, group) in [("sam", "sales"), ("fay", "finance"), ("sue", "support")] {
            scene.admin(&format!(
                "github map {login} {group}-lead --group {group} --role *:reviewer"
            ));
        }
        scene.admin("github map rita ops-lead --role shop:releaser");
        scene
    }

    fn admin(&self, line: &str) -> String {
        let mut command = self.repo.assent(&self.world);
        command.env("ASSENT_TOKEN", token(SECRET, json!({"sub": "admin", "roles": ["*:admin"]})));
        run(command, line, 0)
    }

    /// Moves the head, and no more.
    fn commit(&self, login: &str) {
        let head = self.repo.commit(&self.world, &format!("{login}@example.com"), "Edit");
        self.change(|state| {
            state.pull["head"]["sha"] = json!(head);
            state.commits.push(json!({"author": user(login), "committer": {}}));
        });
    }

    /// The workflow's job. Gives the plan, and the job's summary.
    fn workflow(&self, project: &str) -> (Value, String) {
        let [event, summary] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&event, json!({"pull_request": self.github.state().pull}).to_string())
            .unwrap();
        let mut command = self.repo.assent(&self.world);
        command.envs([
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_REPOSITORY", "Acme/data"),
            ("ASSENT_PROJECT", project),
        ]);
        command.env("GITHUB_EVENT_PATH", event.path()).env("GITHUB_STEP_SUMMARY", summary.path());
        let plan = run(command, "ci --allow-waiting --json", 0).parse().unwrap();
        (plan, std::fs::read_to_string(summary).unwrap())
    }

    /// Commits the files, runs the workflow, and waits until its evidence is shown.
    fn push(&self) -> Value {
        self.commit("author");
        self.shown(self.workflow("shop").0)
    }

    /// A change that only `people` must approve, and `sam` is mapped to speak for them.
    fn push_staff(&mut self, id: u32) -> Value {
        self.admin("github map sam people-lead --group people --role *:reviewer");
        self.world.model("h.staff", "kind FULL, owner people", &format!("SELECT {id} AS id"));
        self.push()
    }

    fn shown(&self, plan: Value) -> Value {
        self.says(&plan["digest"].as_str().unwrap()["sha256:".len()..][..8]);
        plan
    }

    /// Changes something on GitHub, which then sends its event.
    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.github.state());
        assert_eq!(self.deliver(WEBHOOK_SECRET), 202);
    }

    fn deliver(&self, secret: &str) -> u16 {
        let body = json!({"repository": {"id": REPOSITORY}, "pull_request": {"number": 1}});
        let tag = hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()),
            body.to_string().as_bytes(),
        );
        let api =
            self.world.api.header("x-hub-signature-256", &format!("sha256={}", hex::encode(tag)));
        api.header("x-github-delivery", "always the same").post("/v1/github/events", body).status
    }

    fn review(&self, login: &str, verdict: &str, body: &str) {
        self.change(|state| add_review(state, login, verdict, body));
    }

    fn comment(&self, login: &str, body: &str) {
        self.change(|state| drop(state.add_comment(user(login), body, Value::Null)));
    }

    /// Returns once a whole look has begun and ended after this call.
    fn settle(&self) {
        for _ in 0..3 {
            let looks = self.github.state().looks;
            self.deliver(WEBHOOK_SECRET);
            eventually("the bot to look", || (self.github.state().looks > looks).then_some(()));
        }
    }

    fn own_comments(&self, project: &str) -> Vec<String> {
        let marker = format!("<!-- assent:{project} -->");
        let state = self.github.state();
        let own = state.comments.iter().filter(|it| it["user"]["login"] == "assent[bot]");
        own.map(|it| it["body"].as_str().unwrap().to_owned())
            .filter(|it| it.starts_with(&marker))
            .collect()
    }

    /// The shop's comment, once it has this in it.
    #[track_caller]
    fn says(&self, part: &str) -> String {
        eventually(part, || self.own_comments("shop").into_iter().find(|body| body.contains(part)))
    }

    /// The conclusion of the head's check, or else its status.
    fn check(&self, project: &str) -> String {
        let state = self.github.state();
        let check = state.check_on_head(&format!("Assent / {project}")).unwrap();
        check.get("conclusion").unwrap_or(&check["status"]).as_str().unwrap().into()
    }

    fn status(&self, plan: &Value) -> Value {
        self.world.settled(plan)["status"].take()
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return eprintln!("{:.1500}", self.own_comments("shop").concat());
        }
        let log = self.world.server.log();
        for secret in [WEBHOOK_SECRET, TOKEN, "Bearer eyJ", "PRIVATE KEY"] {
            assert_eq!(log.lines().find(|line| line.contains(secret)), None);
        }
    }
}

fn add_review(state: &mut State, login: &str, verdict: &str, body: &str) {
    let ((id, now), head) = (state.tick(), &state.pull["head"]["sha"]);
    let review = json!({"id": id, "user": user(login), "state": verdict, "body": body, "commit_id": head, "submitted_at": now});
    state.reviews.push(review);
}

#[test]
fn a_pull_request_goes_from_opening_to_a_merged_release_that_every_tool_hears_of() {
    let (mut scene, receiver) =
        (Scene::new("cicd_bot: {type: github, merge_method: squash}"), Receiver::start());
    scene.world.subscribe(
        "hook",
        "webhook",
        &receiver.url,
        json!({"events": ["release.published"]}),
    );
    scene.github.state().requires_check = true;
    scene.world.orders("total + 7");
    scene.commit("author");
    let (plan, summary) = scene.workflow("shop");
    assert_contains(summary, "`sales` rises by");
    assert_eq!(scene.world.sql("SELECT min(total) FROM s__data_1.orders"), "1007");
    let comment = scene.says("1000 → 1007");
    assert!(comment.contains("`data_1`") && !comment.contains("zq"), "{comment}");
    assert_eq!(scene.check("shop"), "failure");

    scene.review("sam", "APPROVED", "");
    scene.review("sue", "APPROVED", "");
    scene.says("sales-lead");
    scene.says("support-lead");
    assert_eq!((scene.check("shop"), scene.status(&plan)), ("failure".into(), json!("in_review")));
    scene.review("fay", "APPROVED", "The fee is right.");
    scene.says("The pull request is merged.");
    let head = plan["source"]["commit"].clone();
    assert_eq!(scene.github.state().merges, [json!({"sha": head, "merge_method": "squash"})]);
    assert_eq!((scene.check("shop"), scene.own_comments("shop").len()), ("success".into(), 1));
    let world = &scene.world;
    assert_eq!(world.sql("SELECT min(total) FROM s.orders"), "1007");
    eventually("the clean-up", || {
        (world.sql("SELECT to_regclass('s__data_1.orders') IS NULL") == "t").then_some(())
    });

    let number = world.read(&plan)["release"].take();
    let lineage = world.ci().get("openlineage?limit=1").expect(200)["items"][0]["run"]["facets"]["assent_release"].take();
    assert_eq!((&lineage["number"], &lineage["commit"]), (&number, &head));
    assert_eq!(
        pluck(&lineage["approvers"], "name"),
        json!(["sales-lead", "support-lead", "finance-lead"])
    );
    let hooked = receiver.wait_for(1).remove(0).body;
    assert_eq!(hooked["data"]["number"], number);
    assert!(world.ci().get("feed").expect(200)["items"].as_array().unwrap().contains(&hooked));
    let notes = crate::mcp::call(&world.ci(), "release_notes", json!({}));
    assert_contains(notes, "on GitHub), for `finance`: The fee is right.");
}
