//! Signing in to a Trino that has TLS and asks for a password or a token.

use base64::prelude::*;
use jsonwebtoken::{EncodingKey, Header};

use crate::support::*;

const URL: &str = "ASSENT_WAREHOUSE_LAKE_URL";
const CA_FILE: &str = "ASSENT_WAREHOUSE_LAKE_CA_FILE";
const PASSWORD: &str = "ASSENT_WAREHOUSE_LAKE_PASSWORD";
const TOKEN: &str = "ASSENT_WAREHOUSE_LAKE_TOKEN";

fn jwt(key: &[u8]) -> String {
    let claims = json!({"sub": TRINO.user, "exp": jsonwebtoken::get_current_timestamp() + 3600});
    jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(key).unwrap())
        .unwrap()
}

/// With the fullest log, where a secret would be likeliest to show.
fn world(settings: &[(&str, &str)]) -> World {
    World::beside_trino(&[&[(URL, &*TRINO.tls_url), ("ASSENT_LOG", "debug")], settings].concat())
}

/// Neither as it is, nor as a password travels.
#[track_caller]
fn assert_kept(secret: &str, world: &World, answers: &[Value]) {
    let basic = BASE64_STANDARD.encode(format!("{}:{secret}", TRINO.user));
    let stored = world.state().run("SELECT w::text FROM warehouses AS w");
    for text in answers.iter().map(Value::to_string).chain([world.server.log(), stored]) {
        assert!(!text.contains(secret) && !text.contains(&basic), "{text}");
    }
}

fn releases_with(variable: &str, secret: &str) {
    let mut world = world(&[(CA_FILE, &TRINO.ca_file), (variable, secret)]);
    let registered = world.register_lake(&TRINO.tls_url).expect(201);
    world.create_on_lake();
    world.model("s.answer", "kind FULL", "SELECT 42 AS answer");
    let plan = world.release();
    assert_eq!(world.sql("SELECT answer FROM s.answer"), "42");

    let paths = ["/v1/warehouses", "/v1/projects/shop", "releases/1", "openlineage"];
    let answers = paths.map(|path| world.ci().get(path).expect(200));
    assert_kept(secret, &world, &[&[registered, plan], &answers[..]].concat());
}

/// Gives the reason.
fn refused(settings: &[(&str, &str)], secret: &str) -> String {
    let world = world(settings);
    let problem = world.register_lake(&TRINO.tls_url).expect(422);
    let listed = world.ci().get("/v1/warehouses").expect(200);
    assert_eq!(pluck(&listed["items"], "name"), json!(["default"]));
    assert_kept(secret, &world, std::slice::from_ref(&problem));
    problem["detail"].as_str().unwrap().into()
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_password_releases_a_plan_and_is_never_shown() {
    releases_with(PASSWORD, &TRINO.password);
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_token_releases_a_plan_and_is_never_shown() {
    releases_with(TOKEN, &jwt(&BASE64_STANDARD.decode(&TRINO.jwt_key).unwrap()));
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn wrong_credentials_are_refused_when_the_warehouse_is_registered() {
    let forged = jwt(b"a key that this Trino has never been told about");
    for (variable, secret) in [(PASSWORD, "not the password"), (TOKEN, &forged)] {
        let reason = refused(&[(CA_FILE, &TRINO.ca_file), (variable, secret)], secret);
        assert_contains(reason, "Trino refused the login of `assent`");
    }
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_certificate_from_an_unknown_authority_is_refused() {
    assert_contains(refused(&[(PASSWORD, &TRINO.password)], &TRINO.password), "certificate");
}
