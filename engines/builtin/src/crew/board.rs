//! Where a job is posted, and its chunks are claimed.
//!
//! A step has about a hundred jobs of a few microseconds each, which is less than it takes to wake a thread. So
//! threads spin between jobs, and sleep only when none has come for a while. Each starts on the same share of
//! every job, which keeps that data in its cache, and then takes what the others have left. A job therefore never
//! waits for a thread that is asleep or has lost its core, unless that thread is in the middle of a chunk.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, fence};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;

/// How long a thread waits for the next job before it sleeps.
const PATIENCE: Duration = Duration::from_micros(300);
/// How often a waiting thread looks before it offers its core to others.
const SPINS: u32 = 200;

type Work<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Seat {
    /// The chunks that are left of its share: the first in the low half, and the end in the high half.
    share: AtomicU64,
    /// Points to a [`Work`], which lives for as long as any of the share is unfinished.
    work: AtomicPtr<()>,
    asleep: AtomicBool,
}

impl Seat {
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

pub struct Board {
    seats: Vec<CachePadded<Seat>>,
    /// How many of the job's chunks the helpers have finished.
    finished: CachePadded<AtomicUsize>,
    closed: AtomicBool,
    has_panic: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Board {
    pub fn new(threads: usize) -> Board {
        let (finished, closed, has_panic, panic) = Default::default();
        Board {
            seats: (0..threads).map(|_| Default::default()).collect(),
            finished,
            closed,
            has_panic,
            panic,
        }
    }

    /// Has `work` called for each of `0..chunks`, takes part from the first seat, and returns when all is done.
    ///
    /// # Safety
    ///
    /// No other call of this may be under way.
    pub unsafe fn post(&self, chunks: usize, work: Work, helpers: &[JoinHandle<()>]) {
        let threads = self.seats.len().min(chunks);
        for (place, seat) in self.seats[..threads].iter().enumerate().rev() {
            let [first, end] = [place, place + 1].map(|place| (chunks * place / threads) as u64);
            seat.work.store((&raw const work).cast_mut().cast(), Relaxed);
            seat.share.store(end << 32 | first, Release);
        }
        // Either a thread that is dozing off sees its share, or this sees that it sleeps.
        fence(SeqCst);
        for (seat, helper) in self.seats[1..threads].iter().zip(helpers) {
            if seat.asleep.load(Relaxed) && seat.asleep.swap(false, Relaxed) {
                helper.thread().unpark();
            }
        }
        let left = chunks - self.take_part(0);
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
    fn take_part(&self, own: usize) -> usize {
        let mut done = 0;
        for place in (own..self.seats.len()).chain(0..own) {
            let seat = &self.seats[place];
            while let Some(chunk) = seat.claim(place == own) {
                // SAFETY: `post` stored the pointer before the share that this chunk was claimed from, and does
                // not return, or store another, until the chunk is counted as finished.
                let work = unsafe { *seat.work.load(Relaxed).cast::<Work>() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(chunk))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                    self.has_panic.store(true, Relaxed);
                }
                done += 1;
            }
        }
        done
    }

    /// The life of a helper.
    pub fn serve(&self, own: usize) {
        let seat = &self.seats[own];
        let is_wanted = || seat.has_work() || self.closed.load(Relaxed);
        while !self.closed.load(Relaxed) {
            let done = self.take_part(own);
            if done > 0 {
                self.finished.fetch_add(done, Release);
            }
            let mut idle_since = None;
            while !spin_until(is_wanted) {
                if idle_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                    seat.asleep.store(true, Relaxed);
                    fence(SeqCst);
                    if !is_wanted() {
                        thread::park();
                    }
                    seat.asleep.store(false, Relaxed);
                    break;
                }
            }
        }
    }

    pub fn close(&self) {
        self.closed.store(true, SeqCst);
    }
}

/// Waits a few microseconds at most, and returns whether the wait is over.
fn spin_until(is_over: impl Fn() -> bool) -> bool {
    for _ in 0..SPINS {
        if is_over() {
            return true;
        }
        std::hint::spin_loop();
    }
    thread::yield_now();
    false
}
