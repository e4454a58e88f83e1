//! Empties the outbox. A message is sent before that is recorded, so it may arrive twice but is
//! never lost.

use std::time::Duration;

use tokio::time::Instant;

use super::{Result, Service, now};
use crate::domain::subscription::{Attempt, Channel, Fault, Parcel, Sequel};
use crate::failure;
use crate::integrations::webhook::Receiver;
use crate::store::Topic;

const LEASE: Duration = Duration::from_secs(60);
/// No message is begun after this, so that the last one ends within the lease.
const TURN: Duration = Duration::from_secs(20);

impl Service {
    /// Waits for a delivery that is due, and takes a lease on its subscription.
    pub async fn next_parcel(&self) -> Result<Parcel> {
        let mut news = self.news.subscribe(Topic::Deliveries);
        loop {
            let mut db = self.store.read().await?;
            let next = db.next_delivery(LEASE).await?;
            if let Some(parcel) = db.claim_delivery(LEASE).await? {
                return Ok(parcel);
            }
            drop(db);
            news.next_or(next).await;
        }
    }

    pub async fn deliver(&self, mut parcel: Parcel) -> Result<()> {
        let at = now();
        failure::point("delivery.claimed");
        let sent = self.stopping.run_until_cancelled(self.send(&mut parcel)).await;
        failure::point("delivery.sent");
        let attempt = sent.and_then(Result::transpose).map(|outcome| {
            let sequel = Sequel::of(outcome, parcel.attempts, rand::random());
            self.meters.delivery(parcel.subscription.channel, sequel.status);
            if let Some(error) = &sequel.error {
                tracing::warn!(subscription = parcel.subscription.name, error, "not delivered");
            }
            (Attempt { at, error: sequel.error.clone() }, sequel)
        });
        Ok(self.store.read().await?.settle_delivery(&parcel, attempt).await?)
    }

    /// `None` where its turn ended with messages left to send.
    async fn send(&self, parcel: &mut Parcel) -> Result<Option<()>, Fault> {
        let Parcel { subscription, credentials, project_id, sent, .. } = parcel;
        let event = &parcel.event.clone().linked(self.links());
        let (outbound, url) = (&self.outside.outbound, &*subscription.address);
        let receiver = Receiver { outbound, url, credentials };
        match (subscription.channel, &self.outside.mailer) {
            (Channel::Webhook, _) => receiver.signed(event, now()).await.map(Some),
            (Channel::Slack, _) => receiver.slack(event).await.map(Some),
            (Channel::Email, Some(mailer)) => mailer.send(url, event).await.map(Some),
            (Channel::Email, None) => Err(Fault::Passing("ASSENT_SMTP_URL is not set".into())),
            (Channel::OpenLineage, _) => {
                let events = self.lineage_events(*project_id, event).await;
                let events = events.map_err(|error| Fault::Passing(error.to_string()))?;
                let end = Instant::now() + TURN;
                for message in events.iter().skip(*sent) {
                    if Instant::now() > end {
                        return Ok(None);
                    }
                    receiver.post(message).await?;
                    *sent += 1;
                }
                Ok(Some(()))
            }
        }
    }
}
