//! How a case calls an engine: with the case's [`Call`]s, and under an [`Audit`].

use std::sync::{Arc, Mutex};
use std::time::Duration;

use enginebay_api::{Batch, BatchBuffer, Engine, Flag, Output, Result, StepRequest, Supplement};
use enginebay_physics::{Layer, lock};

use super::audit::Audit;
use super::calls::{self, Call};

#[derive(Clone)]
pub struct Examined {
    pub calls: Vec<Call>,
    pub audit: Arc<Mutex<Audit>>,
}

impl Layer for Examined {
    fn restate(&mut self, batch: &Batch, supplement: &mut Supplement, sent: &mut BatchBuffer) {
        *sent = copy_of(batch);
        let mut audit = lock(&self.audit);
        for call in &self.calls {
            match call {
                Call::OddFlags => calls::make_flags_odd(sent, supplement),
                Call::TurnedFrames => calls::turn_frames(sent, supplement),
                Call::ReversedBodies => sent.added_bodies.reverse(),
                Call::NoExtraWakes => calls::drop_extra_wakes(sent, |id| audit.body(id)),
                _ => {}
            }
        }
        audit.note_batch(&sent.as_batch());
    }

    fn tick(
        &mut self,
        engine: &mut dyn Engine,
        sent: &mut BatchBuffer,
        request: &StepRequest,
        output: &mut Output,
    ) -> Result<Duration> {
        let mut request = *request;
        if self.calls.contains(&Call::TwoBatches) {
            let second = calls::split_forces(sent);
            engine.apply(&std::mem::replace(sent, second).as_batch())?;
        }
        if self.calls.contains(&Call::Details) {
            (request.contacts, request.reactions) = (Flag::ON, Flag::ON);
        }
        if self.calls.contains(&Call::OddFlags) {
            [&mut request.contacts, &mut request.reactions].into_iter().for_each(calls::odd);
        }
        let spent = engine.tick(&sent.as_batch(), &request, output)?;
        lock(&self.audit).note_step(&request, output);
        Ok(spent)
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
