//! How long work keeps trying for the locks that readers hold.

use std::time::Duration;

use tokio::time::Instant;

pub struct Patience {
    deadline: Instant,
    backoff: Duration,
}

impl Patience {
    pub fn new(limit: Duration) -> Self {
        Self { deadline: Instant::now() + limit, backoff: Duration::from_millis(20) }
    }

    pub fn lasts(&self) -> bool {
        Instant::now() < self.deadline
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.backoff.mul_f64(rand::random_range(0.5..1.5))).await;
        self.backoff = (self.backoff * 2).min(Duration::from_secs(1));
    }
}
