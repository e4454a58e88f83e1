//! Hears the state database's notifications, so that nobody has to poll it.

use std::time::Duration;

use sqlx::postgres::PgListener;
use tokio::sync::broadcast;
use tokio::time::timeout;
use uuid::Uuid;

use super::{Error, Result, Store};

/// Nobody relies on notifications alone for longer than this.
const SILENCE: Duration = Duration::from_mins(5);
/// A connection can die without a word, and firewalls drop those that say none.
const KEEP_ALIVE: Duration = Duration::from_mins(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A job may have become free.
    Jobs,
    /// The status of this plan, run or inquiry has changed.
    Status(Uuid),
    /// Some project's feed has a new event.
    Events,
    /// There is something new to deliver.
    Deliveries,
    /// A pull request may be due for a look.
    Pulls,
    /// A run, a sweep or a promotion may come due at another time.
    Clock,
}

impl Topic {
    fn named(payload: &str) -> Option<Self> {
        match payload {
            "jobs" => Some(Self::Jobs),
            "events" => Some(Self::Events),
            "deliveries" => Some(Self::Deliveries),
            "pulls" => Some(Self::Pulls),
            "clock" => Some(Self::Clock),
            id => id.parse().ok().map(Self::Status),
        }
    }
}

/// `None` on the channel means that notifications may have been missed, which concerns everyone.
#[derive(Clone)]
pub struct News(broadcast::Sender<Option<Topic>>);

impl Default for News {
    fn default() -> Self {
        Self(broadcast::Sender::new(1024))
    }
}

impl News {
    /// Subscribe before reading the state, so that no change can fall between the two.
    pub fn subscribe(&self, topic: Topic) -> Listener {
        Listener { topic, receiver: self.0.subscribe() }
    }

    /// Passes notifications on until it is dropped, through any outage of the database.
    pub async fn relay(&self, store: &Store) {
        loop {
            if let Err(error) = self.listen(store).await {
                tracing::warn!(%error, "cannot listen for notifications");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }

    async fn listen(&self, store: &Store) -> Result<()> {
        let mut listener = PgListener::connect_with(&store.pool).await?;
        listener.listen("assent").await?;
        // Sending fails only while nobody is subscribed.
        self.0.send(None).ok();
        loop {
            match timeout(KEEP_ALIVE, listener.try_recv()).await.ok().transpose()? {
                Some(Some(heard)) => drop(self.0.send(Topic::named(heard.payload()))),
                Some(None) => return Ok(()),
                None => {
                    let ping = timeout(KEEP_ALIVE / 6, sqlx::raw_sql("").execute(&mut listener));
                    ping.await.map_err(|_| Error::Unusable("it does not answer".into()))??;
                }
            }
        }
    }
}

pub struct Listener {
    topic: Topic,
    receiver: broadcast::Receiver<Option<Topic>>,
}

impl Listener {
    /// Returns when it is worth looking again.
    pub async fn next(&mut self) {
        while matches!(self.receiver.recv().await, Ok(Some(topic)) if topic != self.topic) {}
    }

    /// The same, or once something is `due`.
    pub async fn next_or(&mut self, due: Option<Duration>) {
        timeout(due.unwrap_or(SILENCE).min(SILENCE), self.next()).await.ok();
    }
}
