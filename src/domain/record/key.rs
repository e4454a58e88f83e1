//! Ed25519 keys. The two halves are written differently, so that neither passes for the other.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An Ed25519 public key, written `ed25519:` and 64 hexadecimal digits. That is also its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(into = "String", try_from = "String")]
#[schema(value_type = String)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    pub(super) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        let check = || {
            VerifyingKey::from_bytes(&self.0)?
                .verify_strict(message, &Signature::from_slice(signature)?)
        };
        check().is_ok()
    }
}

/// It has no `Debug`, `Display` or `Serialize`, so it cannot slip into a log or a database.
pub struct SecretKey(SigningKey);

impl SecretKey {
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub fn reveal(&self) -> String {
        hex::encode(self.0.as_bytes())
    }

    pub(super) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

/// The secret keys that one process holds: one, or two during a rotation.
pub struct Keyring {
    first: SecretKey,
    others: Vec<SecretKey>,
}

impl Keyring {
    pub fn first(&self) -> &SecretKey {
        &self.first
    }

    pub fn all(&self) -> impl Iterator<Item = &SecretKey> {
        [&self.first].into_iter().chain(&self.others)
    }

    pub fn get(&self, public: PublicKey) -> Option<&SecretKey> {
        self.all().find(|key| key.public() == public)
    }
}

/// It never quotes the text, which may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum InvalidKey {
    #[error("a public key is `ed25519:` followed by 64 hexadecimal digits")]
    Public,
    #[error("a signing key is 64 hexadecimal digits; `assent key generate` makes one")]
    Secret,
}

fn bytes(digits: &str) -> Option<[u8; 32]> {
    hex::decode(digits).ok()?.try_into().ok()
}

impl FromStr for Keyring {
    type Err = InvalidKey;

    /// Keys with commas between them.
    fn from_str(text: &str) -> Result<Self, InvalidKey> {
        let mut keys = text
            .split(',')
            .map(|key| bytes(key.trim()).map(SecretKey::from_seed).ok_or(InvalidKey::Secret));
        let first = keys.next().ok_or(InvalidKey::Secret)??;
        Ok(Self { first, others: keys.collect::<Result<_, _>>()? })
    }
}

impl FromStr for PublicKey {
    type Err = InvalidKey;

    fn from_str(text: &str) -> Result<Self, InvalidKey> {
        text.strip_prefix("ed25519:").and_then(bytes).map(Self).ok_or(InvalidKey::Public)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ed25519:{}", hex::encode(self.0))
    }
}

impl TryFrom<String> for PublicKey {
    type Error = InvalidKey;

    fn try_from(text: String) -> Result<Self, InvalidKey> {
        text.parse()
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        key.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_follow_rfc_8032_and_their_halves_are_not_confused() {
        let secret = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
        let public = "ed25519:d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
        let ring: Keyring = format!("{}, {secret}", "0".repeat(64)).parse().unwrap();
        assert_eq!(ring.get(public.parse().unwrap()).unwrap().reveal(), secret);
        assert!(secret.parse::<PublicKey>().is_err());
        assert!([public, "", &secret[2..]].iter().all(|text| text.parse::<Keyring>().is_err()));
    }
}
