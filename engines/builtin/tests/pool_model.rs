//! Runs the thread pool's job queue through every interleaving that loom finds, with its weak memory orderings.

#[path = "../src/pool/queue.rs"]
mod queue;

/// Stands in for `src/pool/sync.rs`. A thread looks once, and then yields or parks.
mod sync {
    pub use loom::sync::Mutex;
    pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, fence};
    pub use loom::thread::{Thread, park};

    pub fn spin_until(is_over: impl Fn() -> bool) -> bool {
        is_over() || {
            loom::thread::yield_now();
            false
        }
    }

    pub fn spin_patiently(is_over: impl Fn() -> bool) -> bool {
        spin_until(is_over)
    }
}

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::sync::atomic::{AtomicBool, Ordering::Relaxed};
use queue::JobQueue;

/// Loom fails the test if two threads reach one of these without an order between them.
struct Counter(UnsafeCell<usize>);

// SAFETY: that is what the model checks.
unsafe impl Sync for Counter {}

impl Counter {
    fn add_one(&self) -> usize {
        // SAFETY: as above.
        self.0.with_mut(|count| unsafe { std::mem::replace(&mut *count, *count + 1) })
    }
}

/// Models some helpers, and a thread that posts jobs for them and then closes the queue.
fn model(
    helpers: usize,
    preemptions: usize,
    jobs: impl Fn(&dyn Fn(usize, &(dyn Fn(usize) + Sync))) + Send + Sync + 'static,
) {
    let mut builder = loom::model::Builder::new();
    (builder.preemption_bound, builder.max_branches) = (Some(preemptions), 10_000);
    builder.check(move || {
        let queue = Arc::new(JobQueue::new(helpers + 1));
        let serve = |own| {
            let queue = Arc::clone(&queue);
            loom::thread::spawn(move || queue.serve(own))
        };
        let handles: Vec<_> = (1..=helpers).map(serve).collect();
        let threads: Vec<_> = handles.iter().map(|handle| handle.thread().clone()).collect();
        // SAFETY: only this thread posts.
        jobs(&|chunks, work| unsafe { queue.post(chunks, work, &threads) });
        queue.close();
        threads.iter().for_each(loom::thread::Thread::unpark);
        handles.into_iter().for_each(|handle| handle.join().unwrap());
    });
}

#[test]
fn each_chunk_runs_once_and_sees_all_of_the_job_before() {
    for (helpers, chunks, preemptions) in [(1, 2, 2), (1, 3, 1), (2, 3, 0)] {
        model(helpers, preemptions, move |post| {
            let counters: Vec<_> = (0..chunks).map(|_| Counter(UnsafeCell::new(0))).collect();
            post(chunks, &|chunk| assert_eq!(counters[chunk].add_one(), 0));
            post(chunks, &|chunk| assert_eq!(counters[chunks - 1 - chunk].add_one(), 1));
            counters.iter().for_each(|counter| assert_eq!(counter.add_one(), 2));
        });
    }
}

/// The poster's own chunk waits for the helper's, so a lost wake-up would never end.
#[test]
fn a_parked_helper_is_woken_for_its_share() {
    model(1, 3, |post| {
        let is_done = AtomicBool::new(false);
        post(2, &|chunk| match chunk {
            0 => while !sync::spin_until(|| is_done.load(Relaxed)) {},
            _ => is_done.store(true, Relaxed),
        });
        assert!(is_done.load(Relaxed));
    });
}
