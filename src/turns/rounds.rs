//! Lets callers who ask the same thing at once share the work, with no answer older than its question.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

pub struct Rounds<K, V>(Mutex<BTreeMap<K, Weak<Question<V>>>>);

struct Question<V> {
    /// How many rounds have begun.
    begun: AtomicU64,
    /// The last answer, with its round. It is locked for as long as a round takes.
    last: tokio::sync::Mutex<Option<(u64, V)>>,
}

impl<K, V> Default for Rounds<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Ord, V: Clone> Rounds<K, V> {
    /// Gives what `answer` gives, or what another caller's gave that began after this call did.
    pub async fn ask(&self, key: K, answer: impl Future<Output = V>) -> V {
        let question = self.question(key);
        let missed = question.begun.load(Ordering::SeqCst);
        let mut last = question.last.lock().await;
        if let Some((_, value)) = last.as_ref().filter(|(round, _)| *round > missed) {
            return value.clone();
        }
        let round = question.begun.fetch_add(1, Ordering::SeqCst) + 1;
        last.insert((round, answer.await)).1.clone()
    }

    fn question(&self, key: K) -> Arc<Question<V>> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(question) = open.get(&key).and_then(Weak::upgrade) {
            return question;
        }
        let question = Arc::new(Question { begun: 0.into(), last: None.into() });
        open.retain(|_, other| other.strong_count() > 0);
        open.insert(key, Arc::downgrade(&question));
        question
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt as _;
    use tokio::sync::oneshot;

    use super::*;

    #[test]
    fn those_who_wait_share_the_next_answer_and_never_get_the_one_under_way() {
        let (rounds, (finish, finished)) = (Rounds::default(), oneshot::channel());
        let mut first = rounds.ask('a', finished.map(Result::unwrap)).boxed();
        let [mut second, mut third] =
            [2, 3].map(|n| rounds.ask('a', std::future::ready(n)).boxed());
        for asking in [&mut first, &mut second, &mut third] {
            assert_eq!(asking.now_or_never(), None);
        }
        assert_eq!(rounds.ask('b', async { 9 }).now_or_never(), Some(9));
        finish.send(1).unwrap();
        assert_eq!([first, second, third].map(|it| it.now_or_never().unwrap()), [1, 2, 2]);
        assert_eq!(rounds.ask('a', async { 4 }).now_or_never(), Some(4));
    }
}
