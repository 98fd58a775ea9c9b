//! The threads that a step runs on. Rapier would otherwise use a global pool, with a thread for every core.

use std::thread::{self, JoinHandle};

use enginebay_api::Result;
use rapier2d::rayon::{ThreadPool, ThreadPoolBuilder};

pub struct Threads {
    // Fields drop in order: the pool tells its threads to end, and then they are waited for.
    pool: ThreadPool,
    _workers: Workers,
}

/// A pool does not wait for its threads, but none may outlive the engine.
#[derive(Default)]
struct Workers(Vec<JoinHandle<()>>);

impl Threads {
    pub fn start(count: u32) -> Result<Threads> {
        let mut workers = Workers::default();
        let pool = ThreadPoolBuilder::new()
            .num_threads(count as usize)
            .spawn_handler(|worker| {
                workers.0.push(thread::Builder::new().name("rapier".into()).spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|error| format!("could not start {count} threads for Rapier: {error}"))?;
        Ok(Threads { pool, _workers: workers })
    }

    /// Runs `work` in the pool, while the calling thread sleeps.
    pub fn run(&self, work: impl FnOnce() + Send) {
        self.pool.install(work);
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
