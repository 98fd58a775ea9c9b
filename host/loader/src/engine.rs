//! The stand-in for an engine that lives in a worker.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use enginebay_api::{Area, Batch, Engine, Grab, Output, Result, Statistic, StepRequest};

use crate::LoadOptions;
use crate::fault::Task;
use crate::protocol::{Request, reply};
use crate::session::Session;

/// A worker, shared by its plugin and by the one engine that it can hold.
pub struct Seat {
    pub session: Mutex<Session>,
    is_taken: AtomicBool,
}

impl Seat {
    pub fn new(session: Session) -> Arc<Seat> {
        Arc::new(Seat { session: Mutex::new(session), is_taken: AtomicBool::new(false) })
    }

    pub fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it begins the engine's `destroy`, and frees the seat.
pub struct RemoteEngine {
    seat: Arc<Seat>,
    timeout: Duration,
    /// A batch with no step is a whole world, and taking that in is part of loading.
    build_timeout: Duration,
    /// Until the engine declines to drag.
    may_grab: bool,
}

impl RemoteEngine {
    /// Takes the seat, if it is free. The caller has the worker create the engine.
    pub fn take(seat: &Arc<Seat>, options: &LoadOptions) -> Option<RemoteEngine> {
        let was_taken = seat.is_taken.swap(true, Ordering::Acquire);
        (!was_taken).then(|| RemoteEngine {
            seat: Arc::clone(seat),
            timeout: options.step_timeout,
            build_timeout: options.load_timeout,
            may_grab: true,
        })
    }

    fn advance(&mut self, batch: Option<Batch>, step: StepRequest, output: &mut Output) -> Result<Duration> {
        let request = Request::Step(batch, step);
        self.seat.session().call(Task::Step, self.timeout, &request, |from| reply::step(from, output))
    }
}

impl Engine for RemoteEngine {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.seat.session().call(Task::Apply, self.build_timeout, &Request::Apply(*batch), reply::nothing)
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.advance(None, *request, output).map(drop)
    }

    fn tick(&mut self, batch: &Batch, request: &StepRequest, output: &mut Output) -> Result<Duration> {
        output.clear();
        self.advance(Some(*batch), *request, output)
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        if self.may_grab {
            let request = Request::Grab(grab.copied());
            self.may_grab =
                self.seat.session().call(Task::Grab, self.timeout, &request, |from| from.flag())?;
        }
        Ok(self.may_grab)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        self.seat.session().call(Task::Statistics, self.timeout, &Request::Statistics, reply::statistics)
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        self.seat.session().call(Task::Cells, self.timeout, &Request::Cells(view), reply::cells)
    }
}

impl Drop for RemoteEngine {
    fn drop(&mut self) {
        self.seat.session().begin_destroy();
        self.seat.is_taken.store(false, Ordering::Release);
    }
}
