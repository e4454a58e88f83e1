//! A plan: an immutable proposal of a bundle and options, against one release of one environment.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::access::Person;
use super::break_glass::BreakGlass;
use super::gate::Approval;
use super::id::PlanId;
use super::options::Options;
use super::packet::Packet;
use super::progress::Progress;
use super::reason::Reason;
use super::release::ReleaseNumber;
use super::review::Review;
use super::upload::Base;
use super::{DateTime, words};
use crate::compiler::{Digest, Name};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Plan {
    pub id: PlanId,
    pub project: String,
    pub environment: String,
    pub status: Status,
    /// The packet's digest, which a review must name. Null while it builds.
    pub digest: Option<Digest>,
    /// Why the build or the last promotion failed, or why it was withdrawn.
    pub error: Option<String>,
    /// Null unless work is going on.
    pub progress: Option<Progress>,
    /// The release that it is compared with. A new environment starts from production's.
    pub base_release: Option<ReleaseNumber>,
    /// The release that it became.
    pub release: Option<ReleaseNumber>,
    /// The release that it undoes, if it is a rollback.
    pub rollback_of: Option<ReleaseNumber>,
    /// The stale plan that it was made from.
    pub rebase_of: Option<PlanId>,
    /// The digest of its files.
    pub bundle: Digest,
    pub options: Options,
    pub intent: Intent,
    pub key: Option<String>,
    pub source: Source,
    pub execution_time: DateTime,
    pub submitter: Person,
    /// Who last asked for it to be promoted.
    pub promoter: Option<Person>,
    /// Whether it will be promoted as soon as its gate opens.
    pub auto_promote: bool,
    /// Set where it goes, or went, past a closed gate.
    pub break_glass: Option<BreakGlass>,
    pub created_at: DateTime,
}

impl Plan {
    pub fn short_id(&self) -> String {
        format!("{:.8}", self.id.to_string())
    }

    /// Whether `person` submitted it or is one of its authors.
    pub fn is_by(&self, person: &Person) -> bool {
        person.is(&self.submitter) || self.source.is_by(person)
    }

    /// Whether `person` is one of those, or broke glass for it.
    pub fn is_insider(&self, person: &Person) -> bool {
        self.is_by(person) || self.break_glass.iter().any(|glass| glass.declared.by.is(person))
    }
}

/// A plan with its packet, its reviews and the state of its gate.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlanReport {
    #[serde(flatten)]
    pub plan: Plan,
    /// The packet in a few plain sentences.
    pub summary: Vec<String>,
    #[serde(flatten)]
    pub packet: Packet,
    pub approvals: Vec<Approval>,
    /// Oldest first, with those that are carried over from earlier plans.
    pub reviews: Vec<Review>,
    /// What keeps the gate closed; or, after a break-glass, the reviews that are owed.
    pub missing: Vec<String>,
}

/// Reads the text once for each part. `flatten` would first make a tree of it, many times its size.
impl<'de> Deserialize<'de> for PlanReport {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Own {
            summary: Vec<String>,
            approvals: Vec<Approval>,
            reviews: Vec<Review>,
            missing: Vec<String>,
        }
        let read = |text: &str| {
            let Own { summary, approvals, reviews, missing } = serde_json::from_str(text)?;
            let (plan, packet) = (serde_json::from_str(text)?, serde_json::from_str(text)?);
            serde_json::Result::Ok(Self { plan, summary, packet, approvals, reviews, missing })
        };
        read(Box::<RawValue>::deserialize(deserializer)?.get()).map_err(de::Error::custom)
    }
}

impl PlanReport {
    pub fn unexamined(plan: Plan) -> Self {
        Self {
            plan,
            summary: vec![],
            packet: Packet::default(),
            approvals: vec![],
            reviews: vec![],
            missing: vec![],
        }
    }

    /// For output that others than its reader will see.
    pub fn redacted(self) -> Self {
        Self { packet: self.packet.redacted(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PlanStatus)]
pub enum Status {
    Building,
    Failed,
    Blocked,
    InReview,
    /// The gate is open.
    Approved,
    Rejected,
    Promoting,
    Released,
    /// Its environment has a newer release.
    Stale,
    /// A newer plan has its key.
    Superseded,
    Withdrawn,
}

impl Status {
    /// Plans that a newer plan or release makes obsolete. One that is being promoted is past that.
    pub const OPEN: [Self; 5] =
        [Self::Building, Self::Blocked, Self::InReview, Self::Approved, Self::Rejected];

    /// Plans whose status is the gate's verdict, and so follows their reviews.
    pub const AT_THE_GATE: [Self; 4] =
        [Self::Blocked, Self::InReview, Self::Approved, Self::Rejected];

    pub fn is_working(self) -> bool {
        matches!(self, Self::Building | Self::Promoting)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&words::label(self))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPlan {
    /// An unknown one is created from `prod`, unprotected.
    pub environment: String,
    /// The project's files: path to text. A restatement needs none.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// With it, `files` are only those that are new or differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<Base>,
    #[serde(default)]
    pub options: Options,
    #[serde(default)]
    pub intent: Intent,
    /// Names one line of work, such as a pull request. It supersedes older plans with this key.
    pub key: Option<String>,
    #[serde(default)]
    pub source: Source,
    /// Stands in for the clock. Now, unless given.
    #[serde(default, deserialize_with = "super::era::optional")]
    pub execution_time: Option<DateTime>,
    /// Promotes it as soon as its gate opens. This takes the role that promoting does.
    #[serde(default)]
    pub auto_promote: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewPromotion {
    /// Where the plan is building, in review or held up by a freeze, promotes it as soon as it can be.
    pub when_open: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRebase {
    /// Stands in for the clock. The later of the stale plan's and the environment's, unless given.
    #[serde(default, deserialize_with = "super::era::optional")]
    pub execution_time: Option<DateTime>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewWithdrawal {
    pub reason: Option<Reason>,
}

/// What the submitter says the change will do.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Intent {
    /// The expected business effect.
    pub summary: Option<String>,
    pub expect: Vec<Expectation>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    /// Every model, unless given.
    pub model: Option<Name>,
    /// The columns that will change. Empty means any.
    pub columns: Vec<String>,
    /// At most this share of the rows will be changed or removed.
    pub max_changed: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    pub repository: Option<String>,
    pub commit: Option<String>,
    pub url: Option<String>,
    /// Each a token's `sub` or an email address. Their approvals do not count.
    pub authors: Vec<String>,
}

impl Source {
    pub fn is_by(&self, person: &Person) -> bool {
        self.authors.iter().any(|name| person.may_be_called(name))
    }
}
