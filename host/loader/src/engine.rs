//! The proxy of an engine that runs in a worker.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use enginebay_api::{
    Area, Batch, Engine, Grab, Output, Result, Snapshot, Statistic, StepRequest, Supplement,
};

use crate::protocol::{Changes, Request, reply};
use crate::session::Session;
use crate::snapshots::Snapshots;

/// A worker, shared by its plugin and by the one engine that it can hold.
pub struct SharedWorker {
    pub session: Mutex<Session>,
    is_taken: AtomicBool,
    has_one_aside: AtomicBool,
}

impl SharedWorker {
    pub fn new(session: Session) -> Arc<SharedWorker> {
        let (is_taken, has_one_aside) = Default::default();
        Arc::new(SharedWorker { session: Mutex::new(session), is_taken, has_one_aside })
    }

    pub fn switch_engines(&self) -> Result {
        let mut session = self.session();
        let was_taken = self.is_taken.swap(self.has_one_aside.load(Ordering::Acquire), Ordering::AcqRel);
        self.has_one_aside.store(was_taken, Ordering::Release);
        session.call(&Request::Switch, reply::nothing)
    }

    pub fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it begins the engine's `destroy`, and frees the worker for another.
pub struct RemoteEngine {
    worker: Arc<SharedWorker>,
    /// Until the engine declines to drag.
    may_grab: bool,
    /// Of the next batch, with which it is sent.
    supplement: Supplement,
    snapshots: Snapshots,
}

impl RemoteEngine {
    /// Takes the worker, if it has no engine. The caller has the worker create the engine.
    pub fn take(worker: &Arc<SharedWorker>) -> Option<RemoteEngine> {
        let was_taken = worker.is_taken.swap(true, Ordering::Acquire);
        (!was_taken).then(|| RemoteEngine {
            worker: Arc::clone(worker),
            may_grab: true,
            supplement: Supplement::default(),
            snapshots: Snapshots::new(),
        })
    }

    fn advance(&self, changes: Option<Changes>, step: StepRequest, output: &mut Output) -> Result<Duration> {
        let request = Request::Step(changes, step);
        self.worker.session().call(&request, |from| reply::step(from, output))
    }

    fn changes<'a>(&'a self, batch: &Batch<'a>) -> Changes<'a> {
        Changes { batch: *batch, surfaces: &self.supplement.surfaces, joints: &self.supplement.joints }
    }
}

impl Engine for RemoteEngine {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.worker.session().call(&Request::Apply(self.changes(batch)), reply::nothing)?;
        self.supplement.clear();
        Ok(())
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.fill(&supplement.surfaces, &supplement.joints);
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.snapshots.release_dropped(&mut self.worker.session())?;
        self.advance(None, *request, output).map(drop)
    }

    fn tick(&mut self, batch: &Batch, request: &StepRequest, output: &mut Output) -> Result<Duration> {
        output.clear();
        self.snapshots.release_dropped(&mut self.worker.session())?;
        let time = self.advance(Some(self.changes(batch)), *request, output)?;
        self.supplement.clear();
        Ok(time)
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        if self.may_grab {
            let request = Request::Grab(grab.copied());
            self.may_grab = self.worker.session().call(&request, |from| from.flag())?;
        }
        Ok(self.may_grab)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        self.worker.session().call(&Request::Statistics, reply::statistics)
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        self.worker.session().call(&Request::Cells(view), reply::cells)
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        self.snapshots.save(&mut self.worker.session())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        self.snapshots.restore(&mut self.worker.session(), snapshot)
    }
}

impl Drop for RemoteEngine {
    fn drop(&mut self) {
        self.worker.session().begin_destroy();
        self.worker.is_taken.store(false, Ordering::Release);
    }
}
