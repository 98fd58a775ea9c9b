//! An engine as a case calls it: with the case's [`Call`]s, and under an [`Audit`].

use std::sync::{Arc, Mutex};
use std::time::Duration;

use enginebay_api::{
    Area, Batch, BatchBuffer, Engine, Flag, Grab, Output, Result, Snapshot, Statistic, StepRequest,
    Supplement,
};
use enginebay_physics::lock;

use super::audit::Audit;
use super::calls::{self, Call};

pub struct Examined {
    engine: Box<dyn Engine + Send>,
    calls: Vec<Call>,
    audit: Arc<Mutex<Audit>>,
    /// Of the next batch.
    supplement: Supplement,
}

impl Examined {
    pub fn new(engine: Box<dyn Engine + Send>, calls: &[Call], audit: Arc<Mutex<Audit>>) -> Examined {
        Examined { engine, calls: calls.into(), audit, supplement: Supplement::default() }
    }

    /// The batch as the engine is to get it. Its supplement has been sent.
    fn restate(&mut self, batch: &Batch) -> Result<BatchBuffer> {
        let (mut batch, mut supplement) = (copy_of(batch), std::mem::take(&mut self.supplement));
        let mut audit = lock(&self.audit);
        for call in &self.calls {
            match call {
                Call::OddFlags => calls::make_flags_odd(&mut batch, &mut supplement),
                Call::TurnedFrames => calls::turn_frames(&mut batch, &mut supplement),
                Call::ReversedBodies => batch.added_bodies.reverse(),
                Call::NoExtraWakes => calls::drop_extra_wakes(&mut batch, |id| audit.body(id)),
                Call::TwoBatches | Call::SecondEngine | Call::Inspection | Call::Details | Call::Rollback => {
                }
            }
        }
        audit.note_batch(&batch.as_batch());
        if !supplement.is_empty() {
            self.engine.supplement(&supplement)?;
        }
        Ok(batch)
    }
}

impl Engine for Examined {
    fn apply(&mut self, batch: &Batch) -> Result {
        let batch = self.restate(batch)?;
        self.engine.apply(&batch.as_batch())
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.clone_from(supplement);
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.engine.step(request, output).map(|()| lock(&self.audit).note_step(request, output))
    }

    fn tick(&mut self, batch: &Batch, request: &StepRequest, output: &mut Output) -> Result<Duration> {
        let (mut batch, mut request) = (self.restate(batch)?, *request);
        if self.calls.contains(&Call::TwoBatches) {
            let second = calls::split_forces(&mut batch);
            self.engine.apply(&std::mem::replace(&mut batch, second).as_batch())?;
        }
        if self.calls.contains(&Call::Details) {
            (request.contacts, request.reactions) = (Flag::ON, Flag::ON);
        }
        if self.calls.contains(&Call::OddFlags) {
            [&mut request.contacts, &mut request.reactions].into_iter().for_each(calls::odd);
        }
        let spent = self.engine.tick(&batch.as_batch(), &request, output)?;
        lock(&self.audit).note_step(&request, output);
        Ok(spent)
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        self.engine.grab(grab)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        self.engine.statistics()
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        self.engine.broad_phase(view)
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        self.engine.save()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        self.engine.restore(snapshot)
    }
}

pub fn copy_of(batch: &Batch) -> BatchBuffer {
    BatchBuffer {
        world: batch.world,
        removed_joints: batch.removed_joints.into(),
        removed_bodies: batch.removed_bodies.into(),
        added_bodies: batch.added_bodies.into(),
        shapes: batch.shapes.into(),
        changed_bodies: batch.changed_bodies.into(),
        changed_shapes: batch.changed_shapes.into(),
        added_joints: batch.added_joints.into(),
        changed_joints: batch.changed_joints.into(),
        impulses: batch.impulses.into(),
        forces: batch.forces.into(),
    }
}
