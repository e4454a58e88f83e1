//! Spreads independent work over the machine's cores, with the same result however many it has.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Room for any ordinary query. Setting it aside once spares a new stack for each.
pub(super) const AMPLE_STACK: usize = 64 * 1024 * 1024;
/// Each thread holds one query's tree, which can be large.
const MAX_THREADS: usize = 4;
/// Fewer are not worth starting a thread for.
const MIN_ITEMS_PER_THREAD: usize = 8;

/// `work` of each item, in the items' order.
pub(super) fn map<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let threads = (items.len() / MIN_ITEMS_PER_THREAD).min(MAX_THREADS).min(*CORES);
    let next = AtomicUsize::new(0);
    let share = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        // Where a thread cannot start, the others take its share.
        let start = |_| thread::Builder::new().stack_size(AMPLE_STACK).spawn_scoped(scope, share);
        let others: Vec<_> = (1..threads).flat_map(start).collect();
        let mut done = share();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        let items: Vec<_> = (0..500).collect();
        let work = |item: &i32| {
            std::thread::yield_now();
            *item
        };
        assert_eq!(super::map(&items, work), items);
    }
}
