//! How one signing key follows another, and so which key may sign which release.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::envelope::Envelope;
use super::key::{PublicKey, SecretKey};
use crate::compiler::Digest;
use crate::domain::DateTime;
use crate::domain::id::ProjectId;
use crate::domain::release::ReleaseNumber;

pub(super) const PAYLOAD_TYPE: &str = "application/vnd.assent.endorsement.v1+json";

/// A key that has signed releases, or signs them now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KeyTerm {
    pub public_key: PublicKey,
    pub since: DateTime,
    /// Signed by this key and, unless that was lost, by the one before. Null for the first.
    pub endorsement: Option<Envelope>,
}

/// The latest record of a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub number: ReleaseNumber,
    pub digest: Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Endorsement {
    retired: PublicKey,
    successor: PublicKey,
    /// Where the retired key's term ends in each project. A time would not do, since whoever holds
    /// a key can write any.
    heads: BTreeMap<ProjectId, Head>,
}

/// The key that is being replaced.
#[derive(Clone, Copy)]
pub enum Outgoing<'a> {
    Held(&'a SecretKey),
    Lost(PublicKey),
}

impl Endorsement {
    pub fn sign(
        outgoing: Outgoing,
        successor: &SecretKey,
        heads: BTreeMap<ProjectId, Head>,
    ) -> Envelope {
        let (retired, held) = match outgoing {
            Outgoing::Held(key) => (key.public(), Some(key)),
            Outgoing::Lost(key) => (key, None),
        };
        let payload = serde_json::json!(Self { retired, successor: successor.public(), heads });
        let signers = held.into_iter().chain([successor]);
        Envelope::sign(PAYLOAD_TYPE, payload.to_string().as_bytes(), signers)
    }

    /// Only the two keys that it names can vouch for it.
    fn open(envelope: &Envelope, trusted: &BTreeSet<PublicKey>) -> Option<Self> {
        trusted.iter().find_map(|key| {
            let (_, payload) = envelope.open(PAYLOAD_TYPE, [*key])?;
            let it: Self = serde_json::from_slice(&payload).ok()?;
            [it.retired, it.successor].contains(key).then_some(it)
        })
    }
}

/// One unbroken line of keys, all of which the pinned ones vouch for.
pub(super) struct Succession {
    first: PublicKey,
    /// Oldest first.
    endorsements: Vec<Endorsement>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Broken {
    #[error(
        "endorsement {0} is signed by no trusted key: it was altered, the wrong key is pinned, \
         or it replaced a lost key and its own must be pinned"
    )]
    Unsigned(usize),
    #[error("endorsement {0} does not follow from the one before it")]
    Forked(usize),
    #[error("no endorsement links the pinned key {0} to the others: one was removed")]
    Unlinked(PublicKey),
    #[error("no key is pinned")]
    Unpinned,
}

impl Succession {
    /// Trust spreads both ways: a key vouches for its successor, and for the records that its
    /// predecessor had signed when it took over.
    pub fn of(envelopes: &[Envelope], pinned: &[PublicKey]) -> Result<Self, Broken> {
        let mut trusted = BTreeSet::from_iter(pinned.iter().copied());
        let mut opened = vec![None; envelopes.len()];
        for at in (0..envelopes.len()).chain((0..envelopes.len()).rev()) {
            opened[at] = Endorsement::open(&envelopes[at], &trusted);
            trusted.extend(opened[at].iter().flat_map(|it| [it.retired, it.successor]));
        }
        let endorsements = opened.into_iter().zip(1..).map(|(it, n)| it.ok_or(Broken::Unsigned(n)));
        let endorsements = endorsements.collect::<Result<Vec<_>, _>>()?;

        let first = endorsements.first().map(|it| &it.retired).or(pinned.first());
        let first = *first.ok_or(Broken::Unpinned)?;
        let mut line = vec![first];
        for (endorsement, n) in endorsements.iter().zip(1..) {
            if line.last() != Some(&endorsement.retired) || line.contains(&endorsement.successor) {
                return Err(Broken::Forked(n));
            }
            line.push(endorsement.successor);
        }
        match pinned.iter().find(|key| !line.contains(key)) {
            Some(stray) => Err(Broken::Unlinked(*stray)),
            None => Ok(Self { first, endorsements }),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = PublicKey> {
        [self.first].into_iter().chain(self.endorsements.iter().map(|it| it.successor))
    }

    /// The one key that may sign this release. The latest endorsement is asked first, so that no
    /// earlier key can lengthen a term.
    pub fn signer(&self, project: ProjectId, number: ReleaseNumber) -> PublicKey {
        let precedes =
            |it: &&Endorsement| it.heads.get(&project).is_none_or(|head| head.number < number);
        self.endorsements.iter().rev().find(precedes).map_or(self.first, |it| it.successor)
    }

    /// The project's head at each change of key.
    pub fn heads(&self, project: ProjectId) -> impl Iterator<Item = Head> {
        self.endorsements.iter().filter_map(move |it| it.heads.get(&project).copied())
    }
}
