//! Reading people from each provider's claims, and telling them apart at the gate.

use super::provider::Provider;
use super::{accepting, bind, me, merged, own};
use crate::support::*;

#[test]
fn okta_is_read_by_uid_and_its_addresses_need_trust() {
    let (okta, trusted) = (Provider::start(), Provider::start());
    let world = accepting(&[
        (&okta, json!({"kind": "okta"})),
        (
            &trusted,
            json!({"name": "t", "kind": "okta", "trust_email": true, "claims": {"email": "sub"}}),
        ),
    ]);
    let claims = json!({"sub": "a@example.com", "uid": "00u1", "groups": ["finance"]});
    let person = me(&world, &okta.token(claims.clone())).expect(200);
    assert_eq!(
        [&person["sub"], &person["email"], &person["groups"]],
        [&json!("corp:00u1"), &Value::Null, &json!(["corp:finance"])]
    );
    assert_eq!(me(&world, &okta.token(json!({"sub": "0oa9"}))).expect(200)["sub"], "corp:0oa9");
    let email = |claims| me(&world, &trusted.token(claims)).expect(200)["email"].clone();
    assert_eq!(email(claims.clone()), "a@example.com");
    assert_eq!(email(merged(claims, json!({"email_verified": false}))), Value::Null);
}

#[test]
fn entra_is_read_by_oid_and_an_overage_is_unknown_membership() {
    let entra = Provider::start();
    let world = accepting(&[(&entra, json!({"kind": "entra"}))]);
    bind(&world, "corp", json!({"group": "5f0c"}), "releaser");
    bind(&world, "corp", json!({"subject": "o1"}), "viewer");
    let usual = json!({"oid": "o1", "email": "a@example.com", "groups": ["5f0c"]});
    let read = |claims| me(&world, &entra.token(merged(usual.clone(), claims)));

    let person = read(json!({})).expect(200);
    assert_eq!([&person["sub"], &person["email"]], [&json!("corp:o1"), &Value::Null]);
    assert_eq!(person["roles"], json!(["shop:viewer", "shop:releaser"]));
    assert_eq!(read(json!({"xms_edov": true})).expect(200)["email"], "a@example.com");
    assert_contains(read(json!({"oid": null})).expect(401), "no `oid`");
    for overage in [json!({"_claim_names": {"groups": "src1"}}), json!({"hasgroups": true})] {
        let person = read(overage).expect(200);
        assert_eq!([&person["groups"], &person["roles"]], [&json!([]), &json!(["shop:viewer"])]);
        assert_contains(&person["notes"], "unknown");
    }
}

#[test]
fn keycloaks_paths_stay_whole() {
    let keycloak = Provider::start();
    let world = accepting(&[(&keycloak, json!({"kind": "keycloak", "plain_groups": true}))]);
    bind(&world, "corp", json!({"group": "/finance"}), "releaser");
    bind(&world, "corp", json!({"group": "eu/finance"}), "viewer");
    for (path, group, role) in
        [("/finance", "finance", "shop:releaser"), ("/eu/finance", "eu/finance", "shop:viewer")]
    {
        let person = me(&world, &keycloak.token(json!({"groups": [path]}))).expect(200);
        assert_eq!([&person["groups"], &person["roles"]], [&json!([group]), &json!([role])]);
    }
}

#[test]
fn roles_are_read_only_from_a_claim_that_the_operator_names() {
    let (plain, mapped) = (Provider::start(), Provider::start());
    let paths = json!({"subject": "user.id", "groups": "https://example.com/teams", "roles": "access.roles"});
    let world = accepting(&[(&plain, json!({})), (&mapped, json!({"name": "m", "claims": paths}))]);
    let claims = json!({
        "user": {"id": "7"}, "https://example.com/teams": "data",
        "roles": ["*:admin"], "access": {"roles": ["shop:viewer", "offline_access"]},
    });
    assert_eq!(me(&world, &plain.token(claims.clone())).expect(200)["roles"], json!([]));
    let person = me(&world, &mapped.token(claims)).expect(200);
    assert_eq!(
        [&person["sub"], &person["groups"], &person["roles"]],
        [&json!("m:7"), &json!(["m:data"]), &json!(["shop:viewer"])]
    );
}

#[test]
fn only_a_verified_address_is_the_persons_and_a_reviewer_needs_one() {
    let corp = Provider::start();
    let world = accepting(&[(&corp, json!({"email_domains": ["example.com"]}))]);
    bind(&world, "corp", json!({"email": "A@example.com"}), "releaser");
    bind(&world, "corp", json!({"subject": "u1"}), "reviewer");
    let read = |email: &str, verified: Value| {
        me(&world, &corp.token(json!({"email": email, "email_verified": verified}))).expect(200)
    };
    assert_eq!(
        read("a@EXAMPLE.com", json!(true))["roles"],
        json!(["shop:reviewer", "shop:releaser"])
    );
    for person in [
        read("a@example.com", json!(false)),
        read("a@example.com", Value::Null),
        read("a@example.org", json!(true)),
    ] {
        assert_eq!([&person["email"], &person["roles"]], [&Value::Null, &json!([])]);
        assert_contains(&person["notes"], "`shop:reviewer`");
    }
}

#[test]
fn two_issuers_names_stay_apart_and_one_person_counts_once() {
    let (corp, partner) = (Provider::start(), Provider::start());
    let settings = |name| json!({"name": name, "trust_email": true, "claims": {"roles": "roles"}});
    let mut world = accepting(&[(&corp, settings("corp")), (&partner, settings("partner"))]);
    own(&mut world, &["corp:u1", "corp:finance", "partner:audit", "u1", "finance"], 2);
    let plan = world.plan_with(json!({"source": {"authors": ["author@example.com"]}}));
    let approve = |provider: &Provider, sub: &str, email: &str, groups: &[&str]| {
        let claims =
            json!({"sub": sub, "email": email, "groups": groups, "roles": ["shop:reviewer"]});
        world.review(&world.api.bearer(&provider.token(claims)), &plan, "approve")
    };

    let namesake = approve(&partner, "u1", "other@example.org", &["finance"]).expect(201);
    assert_eq!(namesake["products"], json!([]));
    approve(&corp, "u2", "Author@example.com", &["finance"]).expect(403);
    assert_eq!(approve(&corp, "u1", "a@example.com", &[]).expect(201)["products"], json!(["a"]));
    let again = approve(&partner, "p5", "a@example.com", &["audit"]).expect(201);
    assert_eq!([&again["products"], &again["plan_status"]], [&json!(["a"]), &json!("in_review")]);
    let second = approve(&corp, "u3", "b@example.com", &["finance"]).expect(201);
    assert_eq!(second["plan_status"], "approved");
}
