//! Subscriptions: where a project's events are sent. And deliveries: how each sending went.

use std::collections::BTreeSet;
use std::time::Duration;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;
use uuid::Uuid;

use super::DateTime;
use super::event::{Event, EventType};
use super::id::ProjectId;

/// How long a replaced secret goes on signing beside the new one.
const OVERLAP: TimeDelta = TimeDelta::hours(24);

/// The waits between attempts that Standard Webhooks recommends, in seconds: about three days in all.
const WAITS: [u64; 9] = [5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// The event itself, signed as Standard Webhooks says.
    Webhook,
    /// A message in the format of Slack's incoming webhooks.
    Slack,
    Email,
    /// OpenLineage's events, in order.
    OpenLineage,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSubscription {
    pub name: String,
    pub channel: Channel,
    /// A URL; or for `email`, a mail address.
    pub address: String,
    /// Unless given: all for a webhook, and for Slack and mail those that need a person's attention.
    #[serde(default)]
    pub events: BTreeSet<EventType>,
    /// Only what concerns one of these owners.
    #[serde(default)]
    pub owners: BTreeSet<String>,
    /// The protected ones, unless given.
    #[serde(default)]
    pub environments: BTreeSet<String>,
    /// Sent as a bearer token, and never given back.
    #[schema(write_only)]
    pub token: Option<String>,
}

impl NewSubscription {
    /// The types that it gets. None is all.
    pub fn types(&self) -> Result<BTreeSet<EventType>, &'static str> {
        let is_lineage = |kind| EventType::OF_LINEAGE.contains(kind);
        match (self.channel, self.events.is_empty()) {
            (Channel::OpenLineage, true) => Ok(EventType::OF_LINEAGE.into()),
            (Channel::OpenLineage, false) if !self.events.iter().all(is_lineage) => {
                Err("OpenLineage has events only for releases and runs")
            }
            (Channel::Slack | Channel::Email, true) => Ok(EventType::FOR_PEOPLE.into()),
            _ => Ok(self.events.clone()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Subscription {
    pub id: Uuid,
    pub name: String,
    pub channel: Channel,
    /// Without the part that may be a secret: a URL's query, and the path of Slack's.
    pub address: String,
    /// Empty is all.
    pub events: BTreeSet<EventType>,
    pub owners: BTreeSet<String>,
    pub environments: BTreeSet<String>,
    /// Why nothing is sent to it. A replay takes it up again.
    pub disabled: Option<String>,
    /// The key of a webhook's signatures. It is given once, when it is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    pub created_at: DateTime,
}

impl Subscription {
    pub fn redacted(self) -> Self {
        let Some(mut url) = Url::parse(&self.address).ok().filter(Url::has_host) else {
            return self;
        };
        url.set_query(None);
        if self.channel == Channel::Slack {
            url.set_path("");
        }
        Self { address: url.into(), ..self }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Credentials {
    pub token: Option<String>,
    pub secret: Option<String>,
    /// The one before it, and when that was replaced.
    pub replaced: Option<(String, DateTime)>,
}

impl Credentials {
    pub fn rotated(self, secret: String, now: DateTime) -> Self {
        Self { replaced: self.secret.map(|old| (old, now)), secret: Some(secret), ..self }
    }

    pub fn signing(&self, now: DateTime) -> impl Iterator<Item = &String> {
        let recent = self.replaced.iter().filter(move |(_, at)| now < *at + OVERLAP);
        self.secret.iter().chain(recent.map(|(secret, _)| secret))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    pub event_id: Uuid,
    pub sequence: i64,
    #[serde(rename = "type")]
    pub kind: EventType,
    pub status: DeliveryStatus,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    /// Null unless it is pending.
    pub next_attempt_at: Option<DateTime>,
    pub created_at: DateTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    /// It is not tried again, but for a replay.
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    pub at: DateTime,
    /// Null if it got through.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewReplay {
    /// The `sequence` of the first event. The feed's start, unless given.
    pub from: Option<i64>,
    /// That of the last. The feed's end, unless given.
    pub through: Option<i64>,
    /// Also sends again what was delivered.
    pub all: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Replay {
    /// How many deliveries are now waiting to be tried at once.
    pub queued: u64,
}

/// A delivery that a courier has taken, with all that it takes to send it.
#[derive(Deserialize)]
pub struct Parcel {
    pub position: i64,
    pub project_id: ProjectId,
    pub subscription: Subscription,
    pub credentials: Credentials,
    pub event: Event,
    /// How many of the event's messages have got through.
    pub sent: usize,
    pub attempts: usize,
}

/// Why a receiver did not take a message.
#[derive(Debug)]
pub enum Fault {
    /// It may take it later.
    Passing(String),
    /// It wants a rest from all messages.
    Overloaded(String, Duration),
    /// It will never take this one.
    Lasting(String),
    /// It wants no more.
    Gone,
}

/// What an attempt means for its delivery and its subscription.
#[derive(Debug, PartialEq)]
pub struct Sequel {
    pub status: DeliveryStatus,
    pub error: Option<String>,
    pub retry_in: Duration,
    pub rest: Duration,
    pub disables: bool,
}

impl Sequel {
    /// `earlier` attempts have failed. `jitter` is from 0 to 1.
    pub fn of(outcome: Result<(), Fault>, earlier: usize, jitter: f64) -> Self {
        let ended = |status, error| Self {
            status,
            error,
            retry_in: Duration::ZERO,
            rest: Duration::ZERO,
            disables: false,
        };
        let retried = |error| match WAITS.get(earlier) {
            Some(wait) => Self {
                retry_in: Duration::from_secs(*wait).mul_f64(0.8 + jitter * 0.4),
                ..ended(DeliveryStatus::Pending, Some(error))
            },
            None => ended(DeliveryStatus::Failed, Some(error)),
        };
        match outcome {
            Ok(()) => ended(DeliveryStatus::Delivered, None),
            Err(Fault::Passing(error)) => retried(error),
            Err(Fault::Overloaded(error, rest)) => Self { rest, ..retried(error) },
            Err(Fault::Lasting(error)) => ended(DeliveryStatus::Failed, Some(error)),
            Err(Fault::Gone) => {
                let error = Some("it answered 410 Gone".into());
                Self { disables: true, ..ended(DeliveryStatus::Failed, error) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delivery_is_tried_ten_times_over_about_three_days() {
        let after = |earlier| Sequel::of(Err(Fault::Passing("down".into())), earlier, 0.5);
        let waits = (0..).map(after).take_while(|it| it.status == DeliveryStatus::Pending);
        let waits: Vec<_> = waits.map(|it| it.retry_in).collect();
        assert_eq!((waits.len(), waits.iter().sum::<Duration>().as_secs() / 3600), (9, 75));
        assert_eq!(after(9).status, DeliveryStatus::Failed);
    }

    #[test]
    fn a_replaced_secret_signs_for_a_day() {
        let start = DateTime::UNIX_EPOCH;
        let first = Credentials { secret: Some("old".into()), ..Credentials::default() };
        let rotated = first.rotated("new".into(), start);
        let at = |hours| Vec::from_iter(rotated.signing(start + TimeDelta::hours(hours)));
        assert_eq!(at(23), ["new", "old"]);
        assert_eq!(at(24), ["new"]);
    }
}
