//! The threads that share a step, and the ways of splitting work among them.
//!
//! Work is cut into chunks whose size does not depend on the number of threads, and what the chunks produce is
//! read in their order. So every number of threads gives the same result.

#![expect(unsafe_code, reason = "threads write to different parts of one array")]

mod board;
mod shared;

use std::ops::Range;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle, available_parallelism};

use board::Board;
use crossbeam_utils::CachePadded;
pub use shared::Shared;

/// By default, the calling thread alone.
#[derive(Default)]
pub struct Crew {
    board: Option<Arc<Board>>,
    helpers: Vec<JoinHandle<()>>,
}

impl Crew {
    /// So many threads, the caller's among them, but no more than there are cores: those would only take turns.
    pub fn of_at_most(threads: usize) -> Crew {
        Crew::new(if threads > 1 { threads.min(available_parallelism().map_or(1, usize::from)) } else { 1 })
    }

    fn new(threads: usize) -> Crew {
        let board = Arc::new(Board::new(threads));
        // The others take over the share of a thread that cannot be started.
        let helpers = (1..threads).filter_map(|seat| {
            let board = Arc::clone(&board);
            Builder::new().name(format!("physics {seat}")).spawn(move || board.serve(seat)).ok()
        });
        Crew { helpers: helpers.collect(), board: Some(board) }
    }

    /// Takes the crew out of its owner, so that the work may read all of that.
    pub fn take(&mut self) -> Crew {
        std::mem::take(self)
    }

    pub fn threads(&self) -> usize {
        self.helpers.len() + 1
    }

    /// Calls `work` once for each of the ranges, `size` long, that make up `0..count`.
    #[inline]
    pub fn ranges(&mut self, count: usize, size: usize, work: impl Fn(Range<usize>) + Sync) {
        let chunk = |number: usize| work(number * size..count.min((number + 1) * size));
        let chunks = count.div_ceil(size);
        if let Some(board) = self.board.as_ref().filter(|_| chunks > 1 && !self.helpers.is_empty()) {
            // SAFETY: only this crew posts on its board, and it is borrowed exclusively.
            unsafe { board.post(chunks, &chunk, &self.helpers) };
        } else {
            (0..chunks).for_each(chunk);
        }
    }

    /// Like [`ranges`](Self::ranges), and lends each range a tray of its own for what it produces.
    #[inline]
    pub fn ranges_into<T: Default + Send>(
        &mut self,
        count: usize,
        size: usize,
        trays: &mut Trays<T>,
        work: impl Fn(Range<usize>, &mut T) + Sync,
    ) {
        let trays = Shared::new(trays.lay_out(count.div_ceil(size)));
        // SAFETY: each range is handed out once, and has a number of its own.
        self.ranges(count, size, |range| work(range.clone(), unsafe { trays.item(range.start / size) }));
    }

    /// Calls `work` on each chunk of `items`, with the place of its first item.
    #[inline]
    pub fn chunks<I: Send>(&mut self, items: &mut [I], size: usize, work: impl Fn(usize, &mut [I]) + Sync) {
        let (count, items) = (items.len(), Shared::new(items));
        // SAFETY: the ranges do not overlap, and each is handed out once.
        self.ranges(count, size, |range| work(range.start, unsafe { items.part(range) }));
    }

    /// Like [`chunks`](Self::chunks), with a tray for each.
    #[inline]
    pub fn chunks_into<I: Send, T: Default + Send>(
        &mut self,
        items: &mut [I],
        size: usize,
        trays: &mut Trays<T>,
        work: impl Fn(usize, &mut [I], &mut T) + Sync,
    ) {
        let (count, items) = (items.len(), Shared::new(items));
        self.ranges_into(count, size, trays, |range, tray| {
            // SAFETY: the ranges do not overlap, and each is handed out once.
            work(range.start, unsafe { items.part(range) }, tray)
        });
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.board.iter().for_each(|board| board.close());
        for helper in self.helpers.drain(..) {
            helper.thread().unpark();
            // Its panics have been passed on already.
            helper.join().ok();
        }
    }
}

/// What each chunk of a job has produced. Trays keep their memory, and their contents, from job to job.
pub struct Trays<T> {
    trays: Vec<CachePadded<T>>,
    used: usize,
}

impl<T> Default for Trays<T> {
    fn default() -> Self {
        Trays { trays: Vec::new(), used: 0 }
    }
}

impl<T: Default> Trays<T> {
    fn lay_out(&mut self, count: usize) -> &mut [CachePadded<T>] {
        self.trays.resize_with(count.max(self.trays.len()), Default::default);
        self.used = count;
        &mut self.trays[..count]
    }

    /// Those of the last job, in order.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.trays[..self.used].iter_mut().map(|tray| &mut **tray)
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn every_item_is_visited_once_and_trays_keep_their_order() {
        for threads in [1, 2, 3, 16] {
            let (mut crew, mut trays) = (Crew::new(threads), Trays::<Vec<usize>>::default());
            for count in (0..300).step_by(7) {
                let mut visits = vec![0; count];
                crew.chunks_into(&mut visits, 5, &mut trays, |first, chunk, tray| {
                    chunk.iter_mut().for_each(|visits| *visits += 1);
                    tray.extend(first..first + chunk.len());
                });
                assert_eq!(visits, vec![1; count]);
                assert!(trays.iter_mut().flat_map(|tray| tray.drain(..)).eq(0..count));
            }
        }
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller() {
        let mut crew = Crew::new(3);
        for bad in 0..12 {
            let job = AssertUnwindSafe(|| crew.ranges(12, 1, |range| assert_ne!(range.start, bad)));
            assert!(catch_unwind(job).is_err());
        }
        crew.ranges(12, 1, |range| assert_eq!(range.len(), 1));
    }
}
