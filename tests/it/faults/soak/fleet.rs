//! The replicas, and a client that gets its answer from whichever of them can give one.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom as _;

use crate::support::*;

pub struct Fleet {
    settings: BTreeMap<String, String>,
    replicas: Mutex<Vec<(Process, String)>>,
}

impl Fleet {
    pub fn start(settings: &BTreeMap<String, String>, count: usize) -> Self {
        let replicas = Vec::from_iter((0..count).map(|_| Process::serve(settings)));
        Self { settings: settings.clone(), replicas: replicas.into() }
    }

    pub fn urls(&self) -> Vec<String> {
        self.replicas.lock().unwrap().iter().map(|(_, url)| url.clone()).collect()
    }

    pub fn ids(&self) -> Vec<u32> {
        self.replicas.lock().unwrap().iter().map(|(process, _)| process.id()).collect()
    }

    pub fn signal(&self, id: u32, signal: Signal) {
        let replicas = self.replicas.lock().unwrap();
        replicas.iter().find(|(process, _)| process.id() == id).unwrap().0.signal(signal);
    }

    /// Ends a replica, and starts another in its place.
    pub fn replace(&self, id: u32, signal: Signal) {
        let place = self.ids().iter().position(|it| *it == id).unwrap();
        let mut ended = self.replicas.lock().unwrap().remove(place).0;
        ended.end(signal);
        assert!(!ended.log().contains("panicked"), "{}", ended.log());
        let started = Process::serve(&self.settings);
        self.replicas.lock().unwrap().push(started);
    }

    /// The first answer that settles the request. Until then it is repeated, under one key.
    pub fn call(
        &self,
        who: &Api,
        random: &mut StdRng,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Reply {
        let mut api = who.header("idempotency-key", &uuid::Uuid::new_v4().to_string());
        api.timeout = Some(Duration::from_secs(5));
        eventually("an answer", || {
            api.url = self.urls().choose(random).unwrap().clone();
            let reply = api.try_send(method, path, body.to_string()).ok()?;
            let is_open =
                reply.status == 503 || reply.body.to_string().contains("is still going on");
            assert!(is_open || reply.status < 500, "{method} {path}: {reply:?}");
            (!is_open).then_some(reply)
        })
    }
}
