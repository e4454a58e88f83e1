//! Shares something scarce between holders, such as projects.
//!
//! Work that has begun cannot be interrupted, so a queue alone would let one holder keep everything.
//! Here one may have all `size` turns, but whoever has none is given one of `size` more; and a turn
//! that comes free goes to whoever has fewest.

mod rounds;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;

pub use self::rounds::Rounds;

/// Who has a turn now, once for each.
#[derive(Clone, Debug)]
pub struct Shares<K> {
    size: usize,
    pub holders: Vec<K>,
}

impl<K: PartialEq> Shares<K> {
    pub fn new(size: usize) -> Self {
        Self { size, holders: vec![] }
    }

    /// Whether only those who have no turn may have one.
    pub fn is_crowded(&self) -> bool {
        self.holders.len() >= self.size
    }

    /// With the spare turns.
    pub fn most(&self) -> usize {
        2 * self.size
    }

    pub fn give_back(&mut self, holder: &K) {
        if let Some(at) = self.holders.iter().position(|it| it == holder) {
            self.holders.swap_remove(at);
        }
    }

    fn held_by(&self, holder: &K) -> usize {
        self.holders.iter().filter(|it| *it == holder).count()
    }

    fn admits(&self, holder: &K) -> bool {
        !self.is_crowded() || self.holders.len() < self.most() && self.held_by(holder) == 0
    }
}

/// A queue for [`Shares`].
#[derive(Clone)]
pub struct Turns<K>(Arc<Mutex<Queue<K>>>);

struct Queue<K> {
    shares: Shares<K>,
    /// Oldest first.
    waiting: Vec<Waiter<K>>,
    tickets: u64,
}

struct Waiter<K> {
    ticket: u64,
    holder: K,
    call: oneshot::Sender<()>,
}

/// Given back when it is dropped.
pub struct Turn<K: Clone + PartialEq> {
    turns: Turns<K>,
    ticket: u64,
    holder: K,
}

impl<K: Clone + PartialEq> Turns<K> {
    pub fn new(size: usize) -> Self {
        Self(Arc::new(Mutex::new(Queue { shares: Shares::new(size), waiting: vec![], tickets: 0 })))
    }

    pub async fn take(&self, holder: K) -> Turn<K> {
        let (call, called) = oneshot::channel();
        // Made before the wait, so that giving up on it leaves the queue.
        let turn = {
            let mut queue = self.queue();
            queue.tickets += 1;
            let ticket = queue.tickets;
            queue.waiting.push(Waiter { ticket, holder: holder.clone(), call });
            queue.call_next();
            Turn { turns: self.clone(), ticket, holder }
        };
        called.await.ok();
        turn
    }

    pub fn waiting(&self, holder: &K) -> usize {
        self.queue().waiting.iter().filter(|it| it.holder == *holder).count()
    }

    fn queue(&self) -> MutexGuard<'_, Queue<K>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: PartialEq> Queue<K> {
    fn call_next(&mut self) {
        let Self { shares, waiting, .. } = self;
        let next = (0..waiting.len()).min_by_key(|at| shares.held_by(&waiting[*at].holder));
        if let Some(at) = next.filter(|at| shares.admits(&waiting[*at].holder)) {
            let Waiter { holder, call, .. } = waiting.remove(at);
            shares.holders.push(holder);
            call.send(()).ok();
        }
    }
}

impl<K: Clone + PartialEq> Drop for Turn<K> {
    fn drop(&mut self) {
        let mut queue = self.turns.queue();
        match queue.waiting.iter().position(|it| it.ticket == self.ticket) {
            Some(at) => drop(queue.waiting.remove(at)),
            None => queue.shares.give_back(&self.holder),
        }
        queue.call_next();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt as _;

    use super::*;

    #[test]
    fn one_holder_gets_every_turn_and_each_other_still_gets_one() {
        let turns = Turns::new(2);
        let held = Vec::from_iter("aaabbcd".chars().map(|it| turns.take(it).now_or_never()));
        let given = Vec::from_iter(held.iter().map(Option::is_some));
        assert_eq!(given, [true, true, false, true, false, true, false]);
        assert_eq!(turns.waiting(&'a'), 0);
    }

    #[test]
    fn a_free_turn_goes_to_whoever_has_fewest() {
        let turns = Turns::new(4);
        let mut held = Vec::from_iter("baaa".chars().map(|it| turns.take(it).now_or_never()));
        let [mut a, mut b, mut later] = ['a', 'b', 'b'].map(|it| turns.take(it).boxed());
        assert!([&mut a, &mut b, &mut later].iter_mut().all(|it| it.now_or_never().is_none()));
        held.pop();
        let b = b.now_or_never().unwrap();
        assert!([&mut a, &mut later].iter_mut().all(|it| it.now_or_never().is_none()));
        held.pop();
        // Its turn had come, but nobody was left to take it.
        drop(a);
        assert!(later.now_or_never().is_some());
        drop((b, held));
        assert!(turns.queue().shares.holders.is_empty());
    }
}
