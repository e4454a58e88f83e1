//! Forgeries that take a key: the tests of the binary have the rest.

use serde_json::{Value, json};

use super::envelope::Envelope;
use super::evidence::RecordedEvidence;
use super::key::SecretKey;
use super::statement::Record;
use super::succession::{Endorsement, Head, Outgoing};
use super::verify::FaultKind::{self, *};
use super::verify::{Known, verify};
use crate::compiler::Digest;
use crate::domain::DateTime;
use crate::domain::access::Person;
use crate::domain::packet::Packet;
use crate::domain::release::Release;
use crate::domain::review::Decision;

fn key(n: u8) -> SecretKey {
    SecretKey::from_seed([n; 32])
}

/// A first release, which `owner` has approved for `orders`.
fn release() -> Release {
    let (id, digest, time) = (uuid::Uuid::nil(), Digest::of("packet"), DateTime::UNIX_EPOCH);
    let mut evidence = json!(RecordedEvidence::of(&Packet::default()));
    evidence["requirements"] = json!([{"product": "orders", "models": [], "must_accept": ["f"]}]);
    let release: Value = json!({
        "project": {"id": id, "name": "shop"}, "number": 1, "key_id": key(1).public(),
        "plan_id": id, "environment": "prod", "protected": true, "digest": digest, "bundle": digest,
        "source": {}, "changes": [], "backfills": [], "decisions": [], "evidence": evidence,
        "approvals": [{"product": "orders", "owners": ["finance"], "needed": 1, "evidence": digest,
                       "approved_by": ["owner"], "rejected_by": [], "satisfied": true}],
        "reviews": [{"plan_id": id, "evidence": [digest], "afterwards": false,
                     "reviewer": Person::named("owner", &["finance"]), "decision": "approve",
                     "standing": {"reviewer": true, "steward": false}, "self_review": false,
                     "digest": digest, "accept": ["f"], "created_at": time}],
        "self_approval_allowed": false, "submitter": Person::named("ci", &[]),
        "execution_time": time, "released_at": time,
    });
    serde_json::from_value(release).unwrap()
}

/// One record for each of `signers`.
fn chain(signers: &[u8]) -> Vec<Record> {
    let mut records: Vec<Record> = vec![];
    for (signer, number) in signers.iter().map(|n| key(*n)).zip(1..) {
        let (previous, key_id) = (records.last().map(|last| last.digest), signer.public());
        records.push(Record::sign(Release { number, previous, key_id, ..release() }, &signer));
    }
    records
}

fn endorse(outgoing: Outgoing, successor: u8, after: &Record) -> Envelope {
    let head = Head { number: after.release.number, digest: after.digest };
    Endorsement::sign(outgoing, &key(successor), [(after.release.project.id, head)].into())
}

fn rotate(retired: u8, successor: u8, after: &Record) -> Envelope {
    endorse(Outgoing::Held(&key(retired)), successor, after)
}

fn faults(endorsements: &[Envelope], records: &[Record], pinned: &[u8]) -> Vec<(FaultKind, i32)> {
    let envelopes = endorsements.iter().chain(records.iter().map(|record| &record.envelope));
    let export = Vec::from_iter(envelopes.map(Envelope::line)).join("\n");
    let keys = Vec::from_iter(pinned.iter().map(|n| key(*n).public()));
    let verdict = verify(&export, Known { keys: &keys, ..Known::default() });
    assert_eq!(verdict.verified, verdict.faults.is_empty());
    verdict.faults.iter().map(|fault| (fault.kind, fault.release.unwrap_or(0))).collect()
}

#[test]
fn any_key_of_the_line_verifies_all_of_it() {
    // The second key signs nothing in this project.
    let records = chain(&[1, 3, 4]);
    let line = [rotate(1, 2, &records[0]), rotate(2, 3, &records[0]), rotate(3, 4, &records[1])];
    for pinned in 1..=4 {
        assert_eq!(faults(&line, &records, &[pinned]), []);
    }
    assert_eq!(faults(&line, &records, &[5]), [(Keys, 0)]);
    assert_eq!(faults(&line, &records[..1], &[1]), [(CutOff, 2)]);
}

#[test]
fn a_retired_key_signs_nothing_after_its_term() {
    let forged = chain(&[1, 1]);
    let real = [rotate(1, 2, &forged[0])];
    assert_eq!(faults(&real, &forged, &[1]), [(WrongKey, 2)]);
    assert_eq!(faults(&real, &chain(&[1, 2, 1]), &[1]), [(WrongKey, 3)]);
    assert_eq!(faults(&[], &forged, &[1, 2]), [(Keys, 0)]);

    // Nor can it name another successor, a predecessor with a longer term, or itself again.
    let forged = chain(&[1, 9]);
    assert_eq!(faults(&[real[0].clone(), rotate(1, 9, &forged[0])], &forged, &[2]), [(Keys, 0)]);
    let invented = chain(&[9, 9]);
    let line = [rotate(9, 1, &invented[1]), real[0].clone()];
    assert_eq!(faults(&line, &invented, &[2]), [(Replaced, 1)]);
    let comeback = endorse(Outgoing::Lost(key(2).public()), 1, &forged[0]);
    assert_eq!(faults(&[real[0].clone(), comeback], &chain(&[1, 1]), &[2]), [(Keys, 0)]);
}

#[test]
fn the_successor_of_a_lost_key_must_be_pinned() {
    let records = chain(&[1, 2]);
    let line = [endorse(Outgoing::Lost(key(1).public()), 2, &records[0])];
    assert_eq!(faults(&line, &records, &[1]), [(Keys, 0)]);
    assert_eq!(faults(&line, &records, &[1, 2]), []);
}

#[test]
fn a_record_that_is_signed_anew_is_disowned_by_the_next() {
    let mut records = chain(&[1, 1]);
    records[0] = Record::sign(Release { summary: Some("Other.".into()), ..release() }, &key(1));
    assert_eq!(faults(&[], &records, &[1]), [(Replaced, 1)]);
}

#[test]
fn a_signature_does_not_make_up_for_an_approval() {
    let flaws: [fn(&mut Release); 11] = [
        |it| {
            it.reviews.push(it.reviews[0].clone());
            (it.reviews[1].decision, it.reviews[1].evidence) = (Decision::Withdraw, [].into());
        },
        |it| it.reviews.clear(),
        |it| it.approvals.clear(),
        |it| it.reviews[0].evidence = [Digest::of("other evidence")].into(),
        |it| it.reviews[0].reviewer.groups.clear(),
        |it| it.reviews[0].accept.clear(),
        |it| it.source.authors.push("owner".into()),
        |it| it.approvals[0].approved_by.push("someone else".into()),
        |it| {
            it.reviews.push(it.reviews[0].clone());
            it.approvals[0].needed = 2;
        },
        |it| {
            it.reviews.push(it.reviews[0].clone());
            it.reviews[1].decision = Decision::Reject;
        },
        |it| {
            let blocker = json!({"id": "b", "check": "audit", "grade": "blocked", "effects": []});
            it.evidence.findings.push(serde_json::from_value(blocker).unwrap());
        },
    ];
    for (flaw, n) in flaws.iter().zip(1..) {
        let mut release = release();
        flaw(&mut release);
        assert_eq!(faults(&[], &[Record::sign(release, &key(1))], &[1]), [(Unapproved, 1)], "{n}");
    }
}
