//! Where a job is posted, and its chunks are claimed.
//!
//! A step has about a hundred jobs of a few microseconds each, which is less than it takes to wake a thread. So
//! threads spin between jobs, and sleep only when none has come for a while. Each starts on the same share of
//! every job, which keeps that data in its cache, and then takes what the others have left. A job therefore never
//! waits for a thread that is asleep or has lost its core, unless that thread is in the middle of a chunk.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use crossbeam_utils::CachePadded;

use super::sync::{
    AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Mutex, Thread, fence, park, spin_patiently, spin_until,
};

type Work<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Worker {
    /// The chunks that are left of its share: the first in the low half, and the end in the high half.
    share: AtomicU64,
    /// Points to a [`Work`], which lives for as long as any of the share is unfinished.
    work: AtomicPtr<()>,
    asleep: AtomicBool,
}

impl Worker {
    /// Its own thread takes from the front, and others from the back.
    fn claim(&self, is_own: bool) -> Option<usize> {
        let halves = |share: u64| (share as u32, (share >> 32) as u32);
        let shorter = |share: u64| {
            let (first, end) = halves(share);
            (first < end).then(|| if is_own { share + 1 } else { share - (1 << 32) })
        };
        let (first, end) = halves(self.share.fetch_update(AcqRel, Relaxed, shorter).ok()?);
        Some(if is_own { first } else { end - 1 } as usize)
    }

    fn has_work(&self) -> bool {
        let share = self.share.load(Relaxed);
        (share as u32) < (share >> 32) as u32
    }
}

pub struct JobQueue {
    workers: Vec<CachePadded<Worker>>,
    /// How many of the job's chunks the helpers have finished.
    finished: CachePadded<AtomicUsize>,
    closed: AtomicBool,
    has_panic: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl JobQueue {
    pub fn new(threads: usize) -> JobQueue {
        let (finished, closed, has_panic, panic) = Default::default();
        JobQueue {
            workers: (0..threads).map(|_| Default::default()).collect(),
            finished,
            closed,
            has_panic,
            panic,
        }
    }

    /// Has `work` called for each of `0..chunks`, takes part from the first worker, and returns when all is done.
    ///
    /// # Safety
    ///
    /// No other call of this may be under way.
    pub unsafe fn post(&self, chunks: usize, work: Work, helpers: &[Thread]) {
        let threads = self.workers.len().min(chunks);
        for (place, worker) in self.workers[..threads].iter().enumerate().rev() {
            let [first, end] = [place, place + 1].map(|place| (chunks * place / threads) as u64);
            worker.work.store((&raw const work).cast_mut().cast(), Relaxed);
            worker.share.store(end << 32 | first, Release);
        }
        // Either a thread that is about to park sees its share, or this sees that it sleeps.
        fence(SeqCst);
        for (worker, helper) in self.workers[1..threads].iter().zip(helpers) {
            if worker.asleep.load(Relaxed) && worker.asleep.swap(false, Relaxed) {
                helper.unpark();
            }
        }
        let left = chunks - self.run_chunks(0);
        while !spin_until(|| self.finished.load(Acquire) == left) {}
        self.finished.store(0, Relaxed);
        if self.has_panic.load(Relaxed) {
            self.has_panic.store(false, Relaxed);
            let panic = self.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
            if let Some(panic) = panic {
                resume_unwind(panic);
            }
        }
    }

    /// Works until no chunk is left to claim, and returns how many it did.
    fn run_chunks(&self, own: usize) -> usize {
        let mut done = 0;
        for place in (own..self.workers.len()).chain(0..own) {
            let worker = &self.workers[place];
            while let Some(chunk) = worker.claim(place == own) {
                // SAFETY: `post` stored the pointer before the share that this chunk was claimed from, and does
                // not return, or store another, until the chunk is counted as finished.
                let work = unsafe { *worker.work.load(Relaxed).cast::<Work>() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(chunk))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                    self.has_panic.store(true, Relaxed);
                }
                done += 1;
            }
        }
        done
    }

    /// A helper thread's loop.
    pub fn serve(&self, own: usize) {
        let worker = &self.workers[own];
        let is_wanted = || worker.has_work() || self.closed.load(Relaxed);
        while !self.closed.load(Relaxed) {
            let done = self.run_chunks(own);
            if done > 0 {
                self.finished.fetch_add(done, Release);
            }
            if !spin_patiently(is_wanted) {
                worker.asleep.store(true, Relaxed);
                fence(SeqCst);
                if !is_wanted() {
                    park();
                }
                worker.asleep.store(false, Relaxed);
            }
        }
    }

    pub fn close(&self) {
        self.closed.store(true, SeqCst);
    }
}
