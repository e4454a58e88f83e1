//! A release as an in-toto Statement about its files and its packet.

use serde::Deserialize;
use serde_json::json;

use super::envelope::Envelope;
use super::key::{PublicKey, SecretKey};
use crate::compiler::Digest;
use crate::domain::release::Release;

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:assent:release:v1";

/// A release with the envelope that says it.
pub struct Record {
    pub release: Release,
    /// Of the envelope's payload. The next record names it.
    pub digest: Digest,
    pub signer: PublicKey,
    pub envelope: Envelope,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement {
    predicate_type: String,
    predicate: serde_json::Value,
}

#[derive(Debug)]
pub(super) enum Unopened {
    Unsigned,
    /// A trusted key signed it, but it is no release that this version knows.
    Unreadable(String),
}

impl Record {
    pub fn sign(release: Release, key: &SecretKey) -> Self {
        let subjects = [("bundle", Some(release.bundle)), ("packet", release.digest)];
        let subjects = subjects.into_iter().filter_map(|(name, digest)| {
            Some(json!({"name": name, "digest": {"sha256": hex::encode(digest?)}}))
        });
        let statement = json!({
            "_type": STATEMENT_TYPE,
            "subject": Vec::from_iter(subjects),
            "predicateType": PREDICATE_TYPE,
            "predicate": release,
        });
        let payload = statement.to_string().into_bytes();
        Self::new(release, &payload, key.public(), Envelope::sign(PAYLOAD_TYPE, &payload, [key]))
    }

    /// What is wrong, if `envelope` is not `shown` under one of `keys`, following `previous`.
    pub fn check(
        envelope: &str,
        keys: impl IntoIterator<Item = PublicKey>,
        shown: &Release,
        previous: Option<&Release>,
    ) -> Result<(), &'static str> {
        let opened = serde_json::from_str(envelope).ok().and_then(|it| Self::open(it, keys).ok());
        let signed = opened.ok_or("no key of this service has signed it")?.release;
        if json!(signed) != json!(shown) {
            return Err("what is stored differs from what was signed");
        }
        match signed.previous == previous.and_then(|it| it.record_digest) {
            true => Ok(()),
            false => Err("it does not follow the release before it"),
        }
    }

    pub(super) fn open(
        envelope: Envelope,
        keys: impl IntoIterator<Item = PublicKey>,
    ) -> Result<Self, Unopened> {
        let (signer, payload) = envelope.open(PAYLOAD_TYPE, keys).ok_or(Unopened::Unsigned)?;
        let unreadable = |error: serde_json::Error| Unopened::Unreadable(error.to_string());
        let Statement { predicate_type, predicate } =
            serde_json::from_slice(&payload).map_err(unreadable)?;
        if predicate_type != PREDICATE_TYPE {
            return Err(Unopened::Unreadable(format!("its type is `{predicate_type}`")));
        }
        let release = serde_json::from_value(predicate).map_err(unreadable)?;
        Ok(Self::new(release, &payload, signer, envelope))
    }

    fn new(release: Release, payload: &[u8], signer: PublicKey, envelope: Envelope) -> Self {
        let digest = Digest::of(payload);
        let release = Release { record_digest: Some(digest), ..release };
        Self { release, digest, signer, envelope }
    }
}
