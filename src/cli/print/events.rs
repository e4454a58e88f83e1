//! Events, where they are sent, and who GitHub's users are.

use std::io::Write as _;

use super::text::*;
use crate::domain::event::{Event, Notice};
use crate::domain::pull::Mapping;
use crate::domain::subscription::{Delivery, DeliveryStatus, Subscription};
use crate::domain::words;

/// On one line, as JSON too, so that it can be piped as it comes.
pub fn event(event: &Event, as_json: bool) {
    if as_json {
        writeln!(std::io::stdout(), "{}", serde_json::json!(event)).ok();
    } else {
        let (when, what) = (words::minute(event.timestamp), Notice::of(event).subject);
        Text::of(format!("{:>4}  {when}  {what}", event.sequence)).print();
    }
}

pub fn subscriptions(subscriptions: &[Subscription]) -> Text {
    let rows = subscriptions.iter().map(|it| {
        vec![
            cell(STRONG, &it.name),
            cell(PLAIN, words::label(&it.channel)),
            cell(PLAIN, &it.address),
            cell(PLAIN, words::list(&it.owners, ", ")),
            cell(BAD, String::from_iter(it.disabled.iter().map(|why| format!("disabled: {why}")))),
        ]
    });
    Text::list(
        &["name", "channel", "address", "for", ""],
        rows.collect(),
        "No event is sent anywhere.",
    )
}

pub fn subscription(subscription: &Subscription) -> Text {
    let mut text = Text::of(format!("`{}` sends to {}.", subscription.name, subscription.address));
    if let Some(secret) = &subscription.secret {
        text.line(0, PLAIN, format!("Its secret, which is not shown again: {secret}"));
    }
    text
}

pub fn deliveries(deliveries: &[Delivery]) -> Text {
    let rows = deliveries.iter().map(|it| {
        let style = match it.status {
            DeliveryStatus::Pending => NOTABLE,
            DeliveryStatus::Delivered => GOOD,
            DeliveryStatus::Failed => BAD,
        };
        vec![
            cell(STRONG, it.sequence),
            cell(PLAIN, words::label(&it.kind)),
            cell(style, words::label(&it.status)),
            cell(PLAIN, it.attempts.len()),
            cell(FAINT, it.next_attempt_at.map(words::minute).unwrap_or_default()),
            cell(
                PLAIN,
                it.attempts.last().and_then(|last| last.error.as_deref()).unwrap_or_default(),
            ),
        ]
    });
    let header = ["event", "type", "status", "attempts", "next", "last error"];
    Text::list(&header, rows.collect(), "Nothing has been sent to it in the last 30 days.")
}

pub fn mappings(mappings: &[Mapping]) -> Text {
    let rows = mappings.iter().map(|it| {
        vec![
            cell(STRONG, &it.login),
            cell(PLAIN, &it.person.sub),
            cell(PLAIN, words::list(&it.person.groups, ", ")),
            cell(PLAIN, words::list(&it.roles, ", ")),
        ]
    });
    Text::list(&["login", "person", "groups", "roles"], rows.collect(), "No GitHub user is mapped.")
}
