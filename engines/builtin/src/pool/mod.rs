//! The threads that share a step, and the ways of splitting work among them.
//!
//! Work is cut into chunks whose size does not depend on the number of threads, and what the chunks produce is
//! read in their order. So every number of threads gives the same result.

#![expect(unsafe_code, reason = "threads write to different parts of one array")]

mod queue;
mod shared;
mod sync;

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{Builder, JoinHandle, Thread, available_parallelism};
use std::time::Duration;

use crossbeam_utils::CachePadded;
use enginebay_api::Stopwatch;
use queue::JobQueue;
pub use shared::Shared;

/// By default, the calling thread alone.
#[derive(Default)]
pub struct ThreadPool {
    queue: Option<Arc<JobQueue>>,
    helpers: Vec<Thread>,
    handles: Vec<JoinHandle<()>>,
    /// How long the threads have worked together.
    time_shared: Duration,
}

impl ThreadPool {
    /// So many threads, the caller's among them, but no more than there are cores: those would only take turns.
    pub fn of_at_most(threads: usize) -> ThreadPool {
        ThreadPool::new(if threads > 1 {
            threads.min(available_parallelism().map_or(1, usize::from))
        } else {
            1
        })
    }

    pub fn new(threads: usize) -> ThreadPool {
        let queue = Arc::new(JobQueue::new(threads));
        // The others take over the share of a thread that cannot be started.
        let handles = (1..threads).map_while(|worker| {
            let queue = Arc::clone(&queue);
            Builder::new().name(format!("physics {worker}")).spawn(move || queue.serve(worker)).ok()
        });
        let handles: Vec<_> = handles.collect();
        ThreadPool {
            helpers: handles.iter().map(|handle| handle.thread().clone()).collect(),
            handles,
            queue: Some(queue),
            time_shared: Duration::ZERO,
        }
    }

    pub fn threads(&self) -> usize {
        self.helpers.len() + 1
    }

    /// If it has several threads: the percentage of the work of some time that the caller did while the others waited.
    pub fn serial_percent(&self, time: Duration) -> Option<usize> {
        let serial = time.saturating_sub(self.time_shared);
        let share = serial.div_duration_f32(serial + self.time_shared * self.threads() as u32);
        (self.threads() > 1).then_some((100.0 * share + 0.5) as usize)
    }

    /// Calls `work` once for each of the ranges, `size` long, that make up `0..count`.
    #[inline]
    pub fn ranges(&mut self, count: usize, size: usize, work: impl Fn(Range<usize>) + Sync) {
        let chunk = |number: usize| work(number * size..count.min((number + 1) * size));
        let chunks = if count <= size { count.min(1) } else { count.div_ceil(size) };
        if let Some(queue) = self.queue.as_ref().filter(|_| chunks > 1 && !self.helpers.is_empty()) {
            let stopwatch = Stopwatch::start();
            // SAFETY: only this pool posts on its queue, and it is borrowed exclusively.
            unsafe { queue.post(chunks, &chunk, &self.helpers) };
            self.time_shared += stopwatch.elapsed();
        } else {
            (0..chunks).for_each(chunk);
        }
    }

    /// Like [`ranges`](Self::ranges), and lends each range an output of its own for what it produces.
    #[inline]
    pub fn ranges_into<T: Default + Send>(
        &mut self,
        count: usize,
        size: usize,
        outputs: &mut ChunkOutputs<T>,
        work: impl Fn(Range<usize>, &mut T) + Sync,
    ) {
        let outputs = Shared::new(outputs.lay_out(count.div_ceil(size)));
        // SAFETY: each range is handed out once, and has a number of its own.
        self.ranges(count, size, |range| work(range.clone(), unsafe { outputs.item(range.start / size) }));
    }

    /// Calls `work` on each chunk of `items`, with the place of its first item.
    #[inline]
    pub fn chunks<I: Send>(&mut self, items: &mut [I], size: usize, work: impl Fn(usize, &mut [I]) + Sync) {
        let (count, items) = (items.len(), Shared::new(items));
        // SAFETY: the ranges do not overlap, and each is handed out once.
        self.ranges(count, size, |range| work(range.start, unsafe { items.part(range) }));
    }

    /// Like [`chunks`](Self::chunks), with an output for each.
    #[inline]
    pub fn chunks_into<I: Send, T: Default + Send>(
        &mut self,
        items: &mut [I],
        size: usize,
        outputs: &mut ChunkOutputs<T>,
        work: impl Fn(usize, &mut [I], &mut T) + Sync,
    ) {
        let (count, items) = (items.len(), Shared::new(items));
        self.ranges_into(count, size, outputs, |range, output| {
            // SAFETY: the ranges do not overlap, and each is handed out once.
            work(range.start, unsafe { items.part(range) }, output)
        });
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.queue.iter().for_each(|queue| queue.close());
        for helper in self.handles.drain(..) {
            helper.thread().unpark();
            // Its panics have been passed on already.
            helper.join().ok();
        }
    }
}

/// What each chunk of a job has produced. They keep their memory, and their contents, from job to job.
pub struct ChunkOutputs<T> {
    outputs: Vec<CachePadded<T>>,
    used: usize,
}

impl<T> Default for ChunkOutputs<T> {
    fn default() -> Self {
        ChunkOutputs { outputs: Vec::new(), used: 0 }
    }
}

impl<T: Default> ChunkOutputs<T> {
    fn lay_out(&mut self, count: usize) -> &mut [CachePadded<T>] {
        self.outputs.resize_with(count.max(self.outputs.len()), Default::default);
        self.used = count;
        &mut self.outputs[..count]
    }

    /// Those of the last job, in order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.outputs[..self.used].iter().map(|output| &**output)
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.outputs[..self.used].iter_mut().map(|output| &mut **output)
    }
}

/// Scratch memory that is not in use. There come to be as many items as threads, and they stay in the cache, as one
/// for each chunk of work would not. What an item holds from its last use must not change a result.
#[derive(Default)]
pub struct Spares<T>(Mutex<Vec<Box<T>>>);

impl<T: Default> Spares<T> {
    pub fn take(&self) -> Box<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    pub fn release(&self, item: Box<T>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(item);
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn every_item_is_visited_once_and_outputs_keep_their_order() {
        for threads in [1, 2, 3, 16] {
            let (mut pool, mut outputs) = (ThreadPool::new(threads), ChunkOutputs::<Vec<usize>>::default());
            for count in (0..300).step_by(7) {
                let mut visits = vec![0; count];
                pool.chunks_into(&mut visits, 5, &mut outputs, |first, chunk, output| {
                    chunk.iter_mut().for_each(|visits| *visits += 1);
                    output.extend(first..first + chunk.len());
                });
                assert_eq!(visits, vec![1; count]);
                assert!(outputs.iter_mut().flat_map(|output| output.drain(..)).eq(0..count));
            }
        }
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller() {
        let mut pool = ThreadPool::new(3);
        for bad in 0..12 {
            let job = AssertUnwindSafe(|| pool.ranges(12, 1, |range| assert_ne!(range.start, bad)));
            assert!(catch_unwind(job).is_err());
        }
        pool.ranges(12, 1, |range| assert_eq!(range.len(), 1));
    }
}
