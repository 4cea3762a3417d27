//! Work shared among threads.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MOST: usize = 16;

/// As many as are wanted and the machine can run, and at least one.
pub fn threads_for(wanted: usize) -> usize {
    // Asking the machine reads several files.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    match wanted {
        0 | 1 => 1,
        _ => wanted.min(*CORES).min(MOST),
    }
}

/// The result for each item, in order. There is one thread for each of `states`, this one included;
/// where no other can be started, this one does it all.
pub fn share_out<T: Sync, S: Send, R: Send>(
    items: &[T],
    mut states: Vec<S>,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let run = &|mut state: S| {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns
            .map_while(|at| Some((at, work(&mut state, items.get(at)?))))
            .collect::<Vec<_>>()
    };
    let own = states.pop();
    let mut results = thread::scope(|scope| {
        let start = |state| {
            thread::Builder::new()
                .spawn_scoped(scope, move || run(state))
                .ok()
        };
        let others: Vec<_> = states.into_iter().filter_map(start).collect();
        let mut results = own.map(run).unwrap_or_default();
        for other in others {
            results.extend(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
