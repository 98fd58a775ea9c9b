//! Giving the world to an engine, and advancing it by one tick.

use std::f32::consts::{PI, TAU};
use std::time::Duration;

use enginebay_api::{BatchBuffer, BodyState, Engine, Result, StepRequest};

use crate::World;
use crate::pool::Emitter;

impl World {
    /// Gives a fresh engine the whole world; later ticks must use that engine. If it fails, the world is as it
    /// was, and the engine before it can carry on.
    pub fn build(&mut self, engine: &mut dyn Engine) -> Result {
        let mut batch = BatchBuffer::default();
        self.write_everything(&mut batch);
        engine.apply(&batch.as_batch())?;

        let disturbed = self.has_pending_disturbance();
        self.settle_changes();
        self.bodies.values_mut().for_each(|body| body.dormant = body.is_asleep());
        self.hand.change_engine();
        if let Some(touches) = &mut self.touches {
            touches.doubt(|_| true);
        }
        if disturbed {
            // The new engine never saw what was moved or removed, so it cannot tell who rested on it.
            self.wake_where(|_| true);
        }
        Ok(())
    }

    /// Sends the pending edits, steps, and keeps the result. Returns the time spent inside the engine.
    ///
    /// If it fails, the world stays at the last good tick with its pushes pending: [`build`](Self::build)
    /// another engine and tick again.
    pub fn tick(&mut self, engine: &mut dyn Engine) -> Result<Duration> {
        self.behave();
        let request = StepRequest { dt: (1.0 / self.settings.hz) as f32, ..self.details() };
        let mut batch = std::mem::take(&mut self.batch);
        self.write_changes(&mut batch);
        batch.forces.extend(self.hand.pull(engine, &self.bodies, request.dt)?);

        let reply = engine.tick(&batch.as_batch(), &request, &mut self.output);
        self.batch = batch;
        let spent = reply.and_then(|spent| self.check_reply().map(|()| spent));
        match spent {
            Ok(_) => self.commit(request.dt),
            Err(_) => self.output.clear(),
        }
        spent
    }

    fn commit(&mut self, dt: f32) {
        self.settle_changes();
        self.changes.impulses.clear();
        self.changes.forces.clear();
        if let Some(touches) = &mut self.touches {
            touches.update(&self.output.touches, &self.bodies, &self.shapes);
        }
        for new in &self.output.bodies {
            let Some(body) = self.bodies.get_mut(new.id) else { continue };
            if !body.is_fixed() {
                let asleep = new.asleep.is_on();
                body.state =
                    BodyState { angle: unwrapped(&body.state, new, dt), asleep: asleep.into(), ..*new };
                body.dormant &= asleep;
            }
        }
        self.emitters.iter_mut().for_each(Emitter::finish_cooling);
        self.has_behaved = false;
        self.ticks += 1;
        self.time += 1.0 / self.settings.hz;
    }
}

/// The reported angle, if the spins before and after the step could have taken the body there. Otherwise, that
/// plus the whole turns that bring it nearest to where their mean would have.
fn unwrapped(old: &BodyState, new: &BodyState, dt: f32) -> f32 {
    let (turn, least, most) =
        (new.angle - old.angle, old.spin.min(new.spin) * dt, old.spin.max(new.spin) * dt);
    if (least - PI..most + PI).contains(&turn) {
        return new.angle;
    }
    new.angle + (((least + most) / 2.0 - turn) / TAU).round() * TAU
}
