//! Drift: where an environment's views are no longer as its release left them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::release::ReleaseNumber;
use super::swap::{Swap, View, ViewChange};
use super::words;
use crate::compiler::Name;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DriftReport {
    pub environment: String,
    pub release: Option<ReleaseNumber>,
    pub drift: Vec<DriftedView>,
    /// What this call put back.
    pub restored: Vec<DriftedView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DriftedView {
    pub model: Name,
    pub view: Name,
    pub kind: DriftKind,
    /// Those whose grants are missing or extra.
    pub roles: BTreeSet<String>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DriftKind {
    Dropped,
    /// Something that is not Assent's has its name, so Assent cannot restore it.
    Replaced,
    Redefined,
    /// It has row policies, and its query or its barrier has changed.
    Policy,
    MissingGrant,
    /// Only for a model that declares its grants. On any other they are left to hand.
    ExtraGrant,
    /// A right to write through the view.
    WriteGrant,
}

impl DriftKind {
    pub fn changes_rows(self) -> bool {
        self != Self::MissingGrant && !self.is_surplus()
    }

    /// Whether mending it takes a right away from someone.
    pub fn is_surplus(self) -> bool {
        matches!(self, Self::ExtraGrant | Self::WriteGrant)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRestoration {
    /// Also revokes the extra grants.
    pub revoke: bool,
}

/// What the warehouse has under the name of a released view.
#[derive(Clone, Debug)]
pub enum Found {
    Nothing,
    Foreign,
    View { as_released: bool, grants: Grants },
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Grants {
    pub readers: BTreeSet<String>,
    /// Those who may read some of its columns.
    pub column_readers: BTreeSet<String>,
    pub writers: BTreeSet<String>,
}

impl DriftedView {
    pub fn all(change: &ViewChange, released: &View, found: &Found) -> Vec<Self> {
        let one = |kind, roles: BTreeSet<String>, what: &str| Self {
            model: change.model.clone(),
            view: change.name.clone(),
            kind,
            message: format!("`{}` {what}{}", change.name, words::names(&roles)),
            roles,
        };
        let of_view = |kind, what| one(kind, BTreeSet::new(), what);
        let (as_released, Grants { readers, column_readers, writers }) = match found {
            Found::Nothing => return vec![of_view(DriftKind::Dropped, "has been dropped")],
            Found::Foreign => {
                return vec![of_view(DriftKind::Replaced, "is no longer a view that Assent owns")];
            }
            Found::View { as_released, grants } => (as_released, grants),
        };
        let mut drift = Vec::from_iter((!as_released).then(|| match released.filters.is_empty() {
            true => of_view(DriftKind::Redefined, "has another query than the released one"),
            false => {
                of_view(DriftKind::Policy, "is no longer the view that holds its row policies")
            }
        }));
        let (missing, extra) =
            (&released.readers - readers, &(readers | column_readers) - &released.readers);
        if !missing.is_empty() {
            drift.push(one(DriftKind::MissingGrant, missing, "is no longer granted to "));
        }
        if !extra.is_empty() && !released.readers.is_empty() {
            drift.push(one(DriftKind::ExtraGrant, extra, "is also granted to "));
        }
        if !writers.is_empty() {
            drift.push(one(DriftKind::WriteGrant, writers.clone(), "can be written by "));
        }
        drift
    }

    pub fn is_restored_by(&self, restoration: &NewRestoration) -> bool {
        self.kind != DriftKind::Replaced && (restoration.revoke || !self.kind.is_surplus())
    }
}

/// The part of `released`, which makes all of an environment's views, that undoes `drift`.
pub fn restoring(mut released: Swap, drift: &[DriftedView]) -> Swap {
    released.changes.retain(|change| drift.iter().any(|it| it.view == change.name));
    for ViewChange { name, before, after, writers, .. } in &mut released.changes {
        let roles = |kind| {
            let found = drift.iter().filter(|it| it.view == *name && it.kind == kind);
            found.flat_map(|it| it.roles.iter().cloned()).collect()
        };
        *before = after.clone().map(|view| View { readers: roles(DriftKind::ExtraGrant), ..view });
        *writers = roles(DriftKind::WriteGrant);
    }
    released
}
