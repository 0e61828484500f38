//! Ways to share work among the cores that plain rayon lacks.

use rayon::prelude::*;
use std::sync::Mutex;

/// Maps `items`, starting them in their order, with at most one under way for each job.
///
/// With a task for each item, a thread that waits inside one would start another, and memory would grow with
/// their number.
pub fn map_by_job<I: Send, T: Send>(items: Vec<I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let jobs = rayon::current_num_threads().min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let drain = |_| {
        let items = std::iter::from_fn(|| queue.lock().unwrap().next());
        items.map(|(index, item)| (index, work(item))).collect::<Vec<_>>()
    };
    let mut done: Vec<_> = (0..jobs).into_par_iter().flat_map_iter(drain).collect();
    done.sort_unstable_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, value)| value).collect()
}

/// Maps `keys` in parallel, doing equal ones once.
pub fn map_distinct<K: PartialEq + Sync, T: Clone + Send>(
    keys: &[K],
    work: impl Fn(&K) -> T + Sync,
) -> Vec<T> {
    let first = |i: usize| keys[..i].iter().position(|key| *key == keys[i]);
    let fresh: Vec<_> =
        (0..keys.len()).into_par_iter().map(|i| first(i).is_none().then(|| work(&keys[i]))).collect();
    let mut values: Vec<T> = Vec::new();
    for (i, value) in fresh.into_iter().enumerate() {
        values.extend(value.or_else(|| first(i).map(|first| values[first].clone())));
    }
    values
}

/// Runs `work` on a pool of its own, as whatever is done under a lock must be: a worker that waited for rayon
/// there could steal a task that waits for the same lock.
pub(crate) fn apart<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread can be started");
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
