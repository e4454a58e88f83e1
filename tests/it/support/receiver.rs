//! A subscriber: it keeps what is posted to it, and answers as it is told.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::{eventually, listen};

#[derive(Clone, Debug)]
pub struct Received {
    pub headers: HeaderMap,
    pub text: String,
    pub body: Value,
}

pub struct Receiver {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    answers: Arc<Mutex<VecDeque<u16>>>,
}

impl Receiver {
    pub fn start() -> Self {
        let (received, answers): (Arc<Mutex<Vec<_>>>, Arc<Mutex<VecDeque<u16>>>) =
            Default::default();
        let (kept, told) = (received.clone(), answers.clone());
        let take = async move |headers: HeaderMap, text: String| {
            kept.lock().unwrap().push(Received { headers, body: text.parse().unwrap(), text });
            let status = told.lock().unwrap().pop_front().unwrap_or(200);
            (StatusCode::from_u16(status).unwrap(), [("location", "/moved")])
        };
        Self { url: listen(axum::Router::new().fallback(take)), received, answers }
    }

    /// The statuses of its next answers. After those it is 200 again.
    pub fn answer(&self, statuses: &[u16]) {
        self.answers.lock().unwrap().extend(statuses);
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn wait_for(&self, count: usize) -> Vec<Received> {
        eventually("messages", || Some(self.received()).filter(|all| all.len() >= count))
    }
}
