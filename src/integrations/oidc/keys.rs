//! One issuer's keys, kept between fetches.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::{Algorithm, DecodingKey};
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use super::Error;
use super::fetch::{self, Key};
use crate::domain::identity::issuer::Issuer;

/// With no keys to go on, every caller is shut out, so the next try comes sooner.
const RETRY: Duration = Duration::from_secs(5);

pub struct Keys {
    issuer: Issuer,
    /// Read without waiting, so that a slow fetch holds up no token whose key is known.
    fetched: watch::Sender<Option<Fetched>>,
    /// Locked for the length of a fetch.
    last_attempt: Arc<Mutex<Option<Attempt>>>,
}

struct Fetched {
    keys: Vec<Key>,
    expires: Instant,
}

#[derive(Clone, Copy)]
struct Attempt {
    succeeded: bool,
    /// Whoever asks before this gets its outcome, and no new fetch.
    stands_until: Instant,
}

impl Keys {
    pub fn new(issuer: Issuer) -> Self {
        Self { issuer, fetched: watch::Sender::new(None), last_attempt: Arc::default() }
    }

    pub async fn find(
        self: &Arc<Self>,
        kid: &str,
        alg: Algorithm,
    ) -> Result<Arc<DecodingKey>, Error> {
        let asked = Instant::now();
        let known = || {
            let fetched = self.fetched.borrow();
            let keys = &fetched.as_ref().filter(|fetched| asked < fetched.expires)?.keys;
            keys.iter().find(|key| key.id == kid && key.algorithm == alg).map(|key| key.key.clone())
        };
        if let Some(key) = known() {
            return Ok(key);
        }
        let mut last = self.last_attempt.clone().lock_owned().await;
        let attempt = match *last {
            Some(attempt) if asked < attempt.stands_until => attempt,
            // In a task of its own, or a caller who hangs up could have it begin again and again.
            _ => {
                let keys = self.clone();
                let fetch = tokio::spawn(async move { *last.insert(keys.fetch().await) });
                fetch.await.map_err(|_| Error::Unavailable)?
            }
        };
        known().ok_or_else(|| match attempt.succeeded {
            true => Error::Refused("the token's `kid` is none of its issuer's keys".into()),
            false => Error::Unavailable,
        })
    }

    async fn fetch(&self) -> Attempt {
        let outcome = fetch::keys(&self.issuer).await;
        let now = Instant::now();
        let after = |seconds: u32| now + Duration::from_secs(seconds.into());
        let next = after(self.issuer.refetch_seconds);
        match outcome {
            Ok(keys) => {
                let expires = after(self.issuer.keys_expire_seconds);
                self.fetched.send_replace(Some(Fetched { keys, expires }));
                Attempt { succeeded: true, stands_until: next }
            }
            Err(cause) => {
                tracing::warn!(
                    issuer = self.issuer.name,
                    cause,
                    "an issuer's keys cannot be fetched"
                );
                let covered_until = self.fetched.borrow().as_ref().map_or(now, |old| old.expires);
                Attempt { succeeded: false, stands_until: next.min(covered_until.max(now + RETRY)) }
            }
        }
    }
}
