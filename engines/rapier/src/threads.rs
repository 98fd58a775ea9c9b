//! The threads that a step runs on. Rapier would otherwise use a global pool, with a thread for every core.

use std::thread::{self, JoinHandle};

use enginebay_api::Result;
use rapier2d::rayon::{ThreadPool, ThreadPoolBuilder, current_thread_index};

pub struct Threads {
    // Fields drop in order: the pool tells its threads to end, and then they are waited for.
    /// None if the calling thread is to do it all, which spares each step two hand-overs between threads.
    pool: Option<ThreadPool>,
    _workers: Workers,
}

/// A pool does not wait for its threads, but none may outlive the engine.
#[derive(Default)]
struct Workers(Vec<JoinHandle<()>>);

impl Threads {
    pub fn start(count: u32) -> Result<Threads> {
        let mut workers = Workers::default();
        if count <= 1 {
            return Ok(Threads { pool: None, _workers: workers });
        }
        let pool = ThreadPoolBuilder::new()
            .num_threads(count as usize)
            .spawn_handler(|worker| {
                workers.0.push(thread::Builder::new().name("rapier".into()).spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|error| format!("could not start {count} threads for Rapier: {error}"))?;
        Ok(Threads { pool: Some(pool), _workers: workers })
    }

    /// Runs `work` in the pool while the calling thread sleeps, or else on that thread.
    pub fn run(&self, work: impl FnOnce() + Send) {
        if let Some(pool) = &self.pool {
            return pool.install(work);
        }
        // A thread that is the only worker of a pool runs parallel loops by itself. It stays one for life, so its
        // pool is never dropped. Only this library's copy of rayon knows of it.
        if current_thread_index().is_none() {
            std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
        }
        work();
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        for worker in self.0.drain(..) {
            // A panic in a step has already reached the caller of `run`.
            let _ = worker.join();
        }
    }
}
