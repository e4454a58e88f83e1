//! DSSE envelopes. A payload can be had only by showing a key that signed it.

use base64::Engine as _;
use base64::engine::general_purpose::{
    STANDARD, STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::key::{PublicKey, SecretKey};

/// A DSSE envelope.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    /// In base64.
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
struct Signature {
    /// A hint, which nothing signs.
    keyid: Option<String>,
    /// In base64.
    sig: String,
}

impl Envelope {
    pub(super) fn sign<'a>(
        payload_type: &str,
        payload: &[u8],
        keys: impl IntoIterator<Item = &'a SecretKey>,
    ) -> Self {
        let message = pae(payload_type, payload);
        let signatures = keys.into_iter().map(|key| Signature {
            keyid: Some(key.public().into()),
            sig: STANDARD.encode(key.sign(&message)),
        });
        Self {
            payload_type: payload_type.into(),
            payload: STANDARD.encode(payload),
            signatures: signatures.collect(),
        }
    }

    /// What it claims to be. [`open`](Self::open) checks that too.
    pub(super) fn is(&self, payload_type: &str) -> bool {
        self.payload_type == payload_type
    }

    /// The first of `keys` that signed it as this type, and the payload.
    pub(super) fn open(
        &self,
        payload_type: &str,
        keys: impl IntoIterator<Item = PublicKey>,
    ) -> Option<(PublicKey, Vec<u8>)> {
        let payload = decode(&self.payload).filter(|_| self.is(payload_type))?;
        let message = pae(payload_type, &payload);
        let signatures: Vec<_> = self.signatures.iter().filter_map(|it| decode(&it.sig)).collect();
        let has_signed = |key: &PublicKey| signatures.iter().any(|it| key.signed(&message, it));
        Some((keys.into_iter().find(has_signed)?, payload))
    }

    /// One line of an export, without its end.
    pub fn line(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

/// The pre-authentication encoding: what is signed, so that a signature covers the type as well.
fn pae(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    let head = format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len());
    [head.as_bytes(), payload].concat()
}

fn decode(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text).or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(text)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encoding_is_that_of_the_specification() {
        assert_eq!(
            pae("http://example.com/HelloWorld", b"hello world"),
            b"DSSEv1 29 http://example.com/HelloWorld 11 hello world"
        );
    }

    #[test]
    fn it_opens_only_for_its_key_and_type_in_either_alphabet() {
        let [key, other] = [1, 2].map(|n| SecretKey::from_seed([n; 32]));
        let opened = Some((key.public(), vec![0xfb, 0xff]));
        let mut envelope = Envelope::sign("a", &[0xfb, 0xff], [&key]);
        for payload in ["+/8=", "-_8"] {
            envelope.payload = payload.into();
            assert_eq!(envelope.open("a", [other.public(), key.public()]), opened);
        }
        assert_eq!(envelope.open("a", [other.public()]), None);
        envelope.payload_type = "b".into();
        assert_eq!(["a", "b"].map(|it| envelope.open(it, [key.public()])), [None, None]);
    }
}
