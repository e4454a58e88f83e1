//! Signatures, and the keys that they are checked against.

use jsonwebtoken::get_current_timestamp;

use super::provider::{Fault, Key, Provider, encode};
use super::{AUDIENCE, accepting, me, merged};
use crate::support::*;

#[test]
fn a_token_needs_its_issuers_signature_and_every_claim() {
    let (corp, partner, rsa, stray) = (Provider::start(), Provider::start(), Key::rsa(), Key::ec());
    let for_encryption = Key::ec();
    corp.scene().published.extend([
        json!({"kty": "of a later day"}),
        json!({"kty": "oct", "kid": "shared", "k": encode(SECRET)}),
        merged(for_encryption.jwk(), json!({"use": "enc"})),
        rsa.jwk(),
    ]);
    let only_rsa = json!({"name": "partner", "algorithms": ["RS256"]});
    let world = accepting(&[(&corp, json!({})), (&partner, only_rsa)]);
    let (valid, now) = (corp.claims(json!({})), get_current_timestamp());

    for token in [rsa.sign(json!({}), &valid), corp.token(json!({"aud": ["other", AUDIENCE]}))] {
        assert_eq!(me(&world, &token).expect(200)["sub"], "corp:u1");
    }
    let with_header = |header| corp.key.sign(header, &valid);
    let unsigned = format!("{}.{}.", encode(r#"{"alg":"none"}"#), encode(valid.to_string()));
    for (token, why) in [
        (corp.token(json!({"aud": null})), "no `aud`"),
        (corp.token(json!({"aud": "other"})), "`aud` must be"),
        (corp.token(json!({"exp": null})), "no `exp`"),
        (corp.token(json!({"exp": now - 120})), "expired"),
        (corp.token(json!({"nbf": now + 600})), "not valid yet"),
        (corp.token(json!({"sub": null})), "no `sub`"),
        (corp.token(json!({"sub": "a\0"})), "no `sub`"),
        (corp.token(json!({"iss": null})), "nor from an issuer"),
        (corp.token(json!({"iss": [corp.url]})), "nor from an issuer"),
        (corp.token(json!({"iss": format!("{}/", corp.url)})), "nor from an issuer"),
        (corp.token(json!({"iss": "assent", "aud": "assent"})), "nor from an issuer"),
        (unsigned, "algorithm"),
        (token(SECRET, valid.clone()), "algorithm"),
        (partner.token(json!({})), "algorithm"),
        (partner.key.sign(json!({}), &valid), "none of its issuer's keys"),
        (for_encryption.sign(json!({}), &valid), "none of its issuer's keys"),
        (with_header(json!({"kid": rsa.id})), "none of its issuer's keys"),
        (with_header(json!({"kid": null})), "no `kid`"),
        (stray.sign(json!({"kid": corp.key.id}), &valid), "not signed with"),
        (stray.sign(json!({"jwk": stray.jwk()}), &valid), "of its own"),
        (with_header(json!({"jku": format!("{}/keys", partner.url)})), "of its own"),
        (with_header(json!({"x5u": format!("{}/keys", partner.url)})), "of its own"),
        (with_header(json!({"crit": ["b64"]})), "of its own"),
    ] {
        let problem = me(&world, &token).expect(401);
        assert_contains(&problem["detail"], why);
        assert!(!problem.to_string().contains(&token));
    }
    assert_eq!(partner.scene().fetches, 0);
}

#[test]
fn requests_share_one_fetch_and_unknown_keys_cause_no_more() {
    let corp = Provider::start();
    let world = accepting(&[(&corp, json!({"refetch_seconds": 900}))]);
    let (api, stray) = (world.api.bearer(&corp.token(json!({}))), Key::ec());
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| api.get("/v1/me").expect(200));
        }
    });
    for kid in ["a", "b", "c"] {
        me(&world, &stray.sign(json!({"kid": kid}), &corp.claims(json!({})))).expect(401);
    }
    assert_eq!(corp.scene().fetches, 1);
}

#[test]
fn a_new_key_is_fetched_and_a_withdrawn_one_expires() {
    let (rotating, expiring, next) = (Provider::start(), Provider::start(), Key::ec());
    let world = accepting(&[
        (&rotating, json!({"refetch_seconds": 0})),
        (&expiring, json!({"name": "brief", "refetch_seconds": 1, "keys_expire_seconds": 1})),
    ]);
    let [old, withdrawn] = [&rotating, &expiring].map(|provider| provider.token(json!({})));
    me(&world, &old).expect(200);
    rotating.scene().published = vec![next.jwk()];
    me(&world, &next.sign(json!({}), &rotating.claims(json!({})))).expect(200);
    me(&world, &old).expect(401);

    me(&world, &withdrawn).expect(200);
    expiring.scene().published.clear();
    eventually("the key to expire", || (me(&world, &withdrawn).status == 401).then_some(()));
}

#[test]
fn an_outage_is_not_the_callers_fault() {
    let (corp, direct) = (Provider::start(), Provider::start());
    let keys = json!({"name": "direct", "jwks_uri": format!("{}/keys", direct.url)});
    let world = accepting(&[(&corp, json!({"refetch_seconds": 0})), (&direct, keys)]);
    let token = corp.token(json!({}));
    for fault in
        [Fault::Down, Fault::Silent, Fault::Oversized, Fault::Redirecting, Fault::AnotherIssuer]
    {
        corp.scene().fault = Some(fault);
        assert_eq!(me(&world, &token).status, 503, "{fault:?}");
    }
    assert_contains(world.server.log(), "describes another issuer");
    corp.scene().fault = None;
    me(&world, &token).expect(200);

    // Known keys outlast an outage, but nobody can say that an unknown one is wrong.
    corp.scene().fault = Some(Fault::Down);
    me(&world, &corp.key.sign(json!({"kid": "new"}), &corp.claims(json!({})))).expect(503);
    me(&world, &token).expect(200);

    // With `jwks_uri`, discovery is not asked.
    direct.scene().fault = Some(Fault::AnotherIssuer);
    me(&world, &direct.token(json!({}))).expect(200);
}
