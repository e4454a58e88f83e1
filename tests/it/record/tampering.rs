//! What can be done to an export without a key, and what is only another way to save it.

use super::*;

/// The one record of another project, which the same key signs.
fn foreign_record(world: &World) -> String {
    world.ci().post("/v1/projects", json!({"name": "other"})).expect(201);
    let files = json!({"models/b.sql": "MODEL (name o.b, kind FULL); SELECT 1 AS id"});
    let plans = "/v1/projects/other/plans";
    let plan = world.ci().post(plans, json!({"environment": "dev", "files": files})).expect(202);
    let plan = format!("{plans}/{}", plan["id"].as_str().unwrap());
    world.ci().get(&format!("{plan}?wait=120")).expect(200);
    world.ci().post(&format!("{plan}/promote"), json!({})).expect(202);
    world.ci().get(&format!("{plan}?wait=120")).expect(200);
    export(world, "other").remove(0)
}

fn with_field(line: &str, pointer: &str, change: impl Fn(&str) -> String) -> String {
    let mut envelope: Value = serde_json::from_str(line).unwrap();
    let field = envelope.pointer_mut(pointer).unwrap();
    *field = change(field.as_str().unwrap()).into();
    envelope.to_string()
}

#[test]
fn the_first_record_that_was_tampered_with_is_named() {
    let mut world = World::new();
    (1..=3).for_each(|version| release_version(&mut world, version));
    let (key, foreign) = (current_key(&world), foreign_record(&world));
    let [one, two, three] = &export(&world, "shop")[..] else { panic!("not three records") };
    let altered = STANDARD.encode(payload(two).replace("Fine.", "Good."));
    let altered = with_field(two, "/payload", |_| altered.clone());
    let retyped = with_field(two, "/payloadType", |_| "application/json".into());
    let torn = three[..three.len() / 2].to_owned();
    let releases = catalog(&world).get("releases").expect(200)["items"].clone();
    let digest = |at: usize| releases[at]["record_digest"].as_str().unwrap();
    assert_eq!(pluck(&releases, "previous"), json!([digest(1), digest(2), null]));
    assert_eq!(releases[0]["key_id"], key);

    let cases: &[(&[&String], &[&str], &str)] = &[
        (&[one, two, three], &["--head", digest(0), "--project", "shop"], "verified"),
        (&[one, two, three], &["--head", digest(1)], "verified"),
        (&[one, &altered, three], &[], "altered 2"),
        (&[one, &retyped, three], &[], "altered 2"),
        (&[one, two, &torn], &[], "altered 3"),
        (&[one, three], &[], "removed 2"),
        (&[two, three], &[], "removed 1"),
        (&[one, three, two], &[], "reordered 2"),
        (&[one, two, two, three], &[], "duplicated 2"),
        (&[&foreign, two, three], &[], "foreign 1"),
        (&[one, &foreign], &[], "foreign 2"),
        (&[&foreign], &["--project", "shop"], "foreign 1"),
        (&[one, two], &[], "verified"),
        (&[one, two], &["--head", digest(0)], "cut_off 3"),
        (&[], &[], "empty null"),
    ];
    for (lines, arguments, expected) in cases {
        let lines: Vec<_> = lines.iter().copied().cloned().collect();
        assert_eq!(outcome(&lines, &[&["--key", &key], *arguments].concat()), *expected);
    }

    let file = saved(format!("{one}\n{three}\n"));
    let said = assent().arg("verify").arg(file.path()).args(["--key", &key]).output().unwrap();
    assert_contains(String::from_utf8_lossy(&said.stdout), "release 2 was removed");
}

#[test]
fn an_export_reads_the_same_however_it_was_saved() {
    let mut world = World::new();
    (1..=2).for_each(|version| release_version(&mut world, version));
    let (lines, key) = (export(&world, "shop"), current_key(&world));
    let plain = verify(lines.join("\n"), &["--key", &key]);
    let head = &catalog(&world).get("releases/2").expect(200)["record_digest"];
    assert_eq!((&plain["verified"], &plain["head"]["digest"]), (&json!(true), head));

    let url_safe = |text: &str| text.replace('+', "-").replace('/', "_").replace('=', "");
    let recoded = lines.iter().map(|line| {
        with_field(&with_field(line, "/payload", url_safe), "/signatures/0/sig", url_safe) + "\n"
    });
    let windows = format!("\u{feff}{}\r\n\r\n", lines.join("\r\n"));
    for bytes in [
        recoded.collect::<String>().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
    ] {
        assert_eq!(verify(bytes, &["--key", &key]), plain);
    }
}
