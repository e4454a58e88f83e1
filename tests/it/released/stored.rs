//! What a release stored opens whole, and work goes on from it.

use std::path::Path;

use base64::prelude::*;
use sha2::{Digest as _, Sha256};
use standardwebhooks::Webhook;

use super::fixture::{Fixture, fixtures};
use crate::support::*;

/// With no worker the janitor does not sweep, so all that was stored is still there.
const ONLY_READS: [(&str, &str); 1] = [("ASSENT_JOBS", "0")];

/// Each place where `today` lacks or alters something of `released`.
fn lost(released: &Value, today: &Value, at: &str) -> Vec<String> {
    match (released, today) {
        (Value::Object(fields), Value::Object(now)) => {
            // A table's size is the server's, and these sentences are worded anew at each read.
            let is_stored = |name: &str, value: &Value| {
                name != "bytes" && !(["summary", "missing"].contains(&name) && value.is_array())
            };
            let stored = fields.iter().filter(|(name, value)| is_stored(name, value));
            let lost = stored.flat_map(|(name, value)| match now.get(name) {
                Some(now) => lost(value, now, &format!("{at}/{name}")),
                None => vec![format!("{at}/{name} is gone")],
            });
            lost.collect()
        }
        (Value::Array(items), Value::Array(now)) if items.len() == now.len() => {
            let pairs = items.iter().zip(now).enumerate();
            pairs.flat_map(|(n, (item, now))| lost(item, now, &format!("{at}/{n}"))).collect()
        }
        // jq, which wrote the answers, prints 1.0 as 1.
        (Value::Number(number), Value::Number(now)) if number.as_f64() == now.as_f64() => vec![],
        _ if released == today => vec![],
        _ => vec![format!("{at} was {released}, and is {today}")],
    }
}

#[test]
fn an_answer_may_gain_fields_and_nothing_else() {
    let released = json!({"a": [{"b": 1, "c": null}], "summary": "Mine", "bytes": 1});
    let today = |a: Value, summary: &str| lost(&released, &json!({"a": a, "summary": summary}), "");
    assert_eq!(today(json!([{"b": 1.0, "c": null, "d": 2}]), "Mine"), [""; 0]);
    assert_eq!(today(json!([{"b": 2}]), "Mine"), ["/a/0/b was 1, and is 2", "/a/0/c is gone"]);
    assert_eq!(today(json!([]), "Other").len(), 2);
}

/// The releases as their records have them, oldest first.
fn signed_releases(fixture: &Fixture) -> Vec<Value> {
    let payloads = fixture.lines("record.jsonl").into_iter().map(|envelope| {
        let payload = BASE64_STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap();
        serde_json::from_slice::<Value>(&payload).unwrap()
    });
    payloads.filter_map(|payload| payload.get("predicate").cloned()).collect()
}

fn latest(fixture: &Fixture) -> Value {
    signed_releases(fixture).pop().unwrap()["number"].take()
}

/// Gives the verdict of `assent verify`, which must pass, by the first key alone.
#[track_caller]
fn verify(fixture: &Fixture, record: &Path, plans: &[Value], more: &[&str]) -> Value {
    let (mut command, folder) = (assent(), tempfile::tempdir().unwrap());
    command.args(["verify", "--json"]).arg(record).args(more);
    command.arg("--key").arg(fixture.folder.join("signing-key.pub"));
    for (n, plan) in plans.iter().enumerate() {
        let path = folder.path().join(n.to_string());
        std::fs::write(&path, plan.to_string()).unwrap();
        command.arg("--plan").arg(path);
    }
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{said}");
    said.parse().unwrap()
}

/// The service's chain must hold the released one, and each packet that it gives must be the one
/// that was signed. Gives the number of the last release.
#[track_caller]
fn verify_online(fixture: &Fixture, world: &World) -> Value {
    let released = verify(fixture, &fixture.folder.join("record.jsonl"), &[], &[]);
    let record = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&record, world.ci().get("record").expect(200).as_str().unwrap()).unwrap();
    let releases = world.ci().get("releases").expect(200);
    let releases = releases["items"].as_array().unwrap().iter();
    let plans = Vec::from_iter(releases.map(|it| world.read(&json!({"id": it["plan_id"]}))));
    let head = ["--head", released["head"]["digest"].as_str().unwrap()];
    verify(fixture, record.path(), &plans, &head)["head"]["number"].take()
}

#[track_caller]
fn assert_rows(world: &World, expected: &Value) {
    for (query, rows) in expected.as_object().unwrap() {
        assert_eq!(world.sql(query), *rows, "{query}");
    }
}

#[test]
fn every_read_gives_what_it_gave() {
    for mut fixture in fixtures() {
        let (world, _) = fixture.serve(&ONLY_READS);
        let reader = world.ci();
        let mut losses = vec![];
        for read in fixture.lines("answers.jsonl") {
            let path = read["path"].as_str().unwrap();
            losses.extend(lost(&read["answer"], &reader.get(path).expect(200), path));
        }
        for release in signed_releases(&fixture) {
            let path = format!("releases/{}", release["number"]);
            losses.extend(lost(&release, &reader.get(&path).expect(200), &path));
            let plan = format!("plans/{}", release["plan_id"].as_str().unwrap());
            for page in [format!("{path}/notes.md"), format!("{plan}/packet.md")] {
                reader.get(&page).expect(200);
            }
            for page in [path, plan] {
                reader.get(&format!("/ui/shop/{page}")).expect(200);
            }
        }
        assert!(losses.is_empty(), "{}", losses.join("\n"));

        let files = reader.get(&format!("releases/{}/files", latest(&fixture))).expect(200);
        assert_eq!(files["files"], json!(world.files));
        let status = reader.get("products/sales/status").expect(200);
        assert_contains(&status["reasons"], "Checking the correction");
        for derived in ["openlineage", "lineage", "products/revenue/contract.yaml"] {
            assert_contains(reader.get(derived).expect(200), "revenue");
        }
    }
}

#[test]
fn tokens_keep_their_standing() {
    for mut fixture in fixtures() {
        let (world, _) = fixture.serve(&ONLY_READS);
        for (name, status) in [("kept", 200), ("revoked", 401)] {
            let mut claims = fixture.json("throwaway.json")["tokens"][name].take();
            // It has long expired, so it is signed again.
            claims.as_object_mut().unwrap().remove("exp");
            world.with_claims(claims).get("releases").expect(status);
        }
    }
}

#[test]
fn the_records_verify_offline_and_from_the_service() {
    for mut fixture in fixtures() {
        let answers = fixture.lines("answers.jsonl").into_iter().map(|mut it| it["answer"].take());
        let plans = Vec::from_iter(answers.filter(|it| it["status"] == "released"));
        assert_eq!(plans.len(), signed_releases(&fixture).len());
        let verdict = verify(&fixture, &fixture.folder.join("record.jsonl"), &plans, &[]);
        assert_eq!(verdict["head"]["number"], latest(&fixture));

        let (world, _) = fixture.serve(&ONLY_READS);
        assert_eq!(world.ci().get("record").expect(200), fixture.text("record.jsonl"));
        assert_eq!(verify_online(&fixture, &world), latest(&fixture));
    }
}

#[test]
fn work_goes_on_with_no_rebuild() {
    for mut fixture in fixtures() {
        let (mut world, subscriber) = fixture.serve(&[]);
        let (next, secrets) = (fixture.json("next.json"), fixture.json("throwaway.json"));
        let open = world.read(&json!({"id": secrets["open_plan"]}));
        let then = json!({"execution_time": open["execution_time"]});

        // Whatever the janitor takes now, nothing below may miss it.
        world.ci().post("janitor", json!({})).expect(200);
        assert_eq!(world.ci().get("reconciliation").expect(200)["disagreements"], json!([]));
        assert_eq!(world.ci().get("environments/prod/drift").expect(200)["drift"], json!([]));

        let same = world.plan_with(then.clone());
        assert_eq!(same["status"], "approved", "{same:#}");
        for part in ["changes", "backfills", "findings"] {
            assert_eq!(same[part], json!([]), "{part}");
        }

        // The approval that it was stored with must count, since only the missing one is given.
        let mut awaited = open.clone();
        awaited["approvals"].as_array_mut().unwrap().retain(|it| it["satisfied"] == false);
        assert_ne!(awaited["approvals"], open["approvals"]);
        world.ship(&awaited);

        let number = latest(&fixture).as_u64().unwrap() + 1;
        let files = world.ci().get(&format!("releases/{number}/files")).expect(200)["files"].take();
        world.files = serde_json::from_value(files).unwrap();
        let [file, from, to] = ["file", "from", "to"].map(|it| next["edit"][it].as_str().unwrap());
        world.file(file, &world.files[file].replace(from, to));
        let edit = world.plan_with(then);
        let mut rebuilt = edit["changes"].clone();
        rebuilt.as_array_mut().unwrap().retain(|change| change["rebuild"] == true);
        rebuilt.as_array_mut().unwrap().sort_by_key(|change| change["model"].to_string());
        assert_eq!(pluck(&rebuilt, "model"), next["rebuilds"], "{edit:#}");
        world.ship(&edit);

        let run = world.run("prod", next["run_at"].as_str().unwrap());
        assert_eq!(run["status"], "succeeded", "{run:#}");
        assert_rows(&world, &next["rows_at_the_end"]);
        assert_eq!(verify_online(&fixture, &world), number + 1);

        let webhook = Webhook::new(secrets["webhook_secret"].as_str().unwrap()).unwrap();
        let mut told = vec![];
        for message in subscriber.wait_for(2) {
            webhook.verify(message.text.as_bytes(), &message.headers).unwrap();
            told.push(message.body["data"]["number"].as_u64().unwrap());
        }
        told.sort();
        assert_eq!(told, [number, number + 1]);
    }
}

#[test]
fn the_latest_release_can_be_undone() {
    for mut fixture in fixtures() {
        fixture.rejuvenate();
        let (world, _) = fixture.serve(&[]);
        let path = format!("releases/{}/rollback", latest(&fixture));
        let plan = world.ci().post(&path, json!({"reason": "After an upgrade"})).expect(202);
        assert_eq!(world.promote(&world.settled(&plan))["status"], "released");
        assert_rows(&world, &fixture.json("next.json")["rows_after_a_rollback"]);
    }
}

/// Those of a Trino warehouse too, which the dumps have not had.
#[test]
fn no_released_migration_is_edited() {
    for fixture in fixtures() {
        let listed = fixture.text("migrations.sha256");
        assert_contains(&listed, "0001_state.sql");
        for (digest, path) in listed.lines().map(|line| line.split_once("  ").unwrap()) {
            let today = Sha256::digest(std::fs::read(repository().join(path)).expect(path));
            assert_eq!(hex::encode(today), digest, "{path} is released: add a new migration");
        }
    }
}

#[test]
fn a_migration_other_than_the_one_that_was_applied_stops_the_service() {
    for fixture in fixtures() {
        for table in ["_sqlx_migrations", "_assent.migrations"] {
            let databases = fixture.restore();
            let database =
                if table.contains('.') { &databases.warehouse } else { &databases.state };
            Sql::connect(&CLUSTER.url("superuser", database))
                .run(&format!("UPDATE {table} SET checksum = sha384(checksum) WHERE version = 1"));
            let mut serve = assent();
            serve.args(["serve", "--listen", "127.0.0.1:0"]).envs(fixture.settings(&databases));
            let mut service = Process::spawn(&mut serve);
            eventually("it to refuse", || {
                assert!(!service.log().contains("listening"), "it started on another {table}");
                service.has_ended().then_some(())
            });
            assert_contains(
                service.log(),
                "migration 1 was previously applied but has been modified",
            );
        }
    }
}
