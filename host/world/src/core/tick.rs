//! Giving the world to an engine, and advancing it by one tick.

use std::f32::consts::{PI, TAU};
use std::mem::take;
use std::time::Duration;

use enginebay_api::{BatchBuffer, BodyState, Engine, JointReaction, Result, StepRequest, Supplement};

use super::poses::Before;
use crate::{Core, MinMax, News};

impl Core {
    pub(crate) fn build(&mut self, engine: &mut dyn Engine) -> Result {
        let (mut batch, mut supplement) = (BatchBuffer::default(), Supplement::default());
        self.write_everything(&mut batch, &mut supplement);
        send(&supplement, engine)?;
        engine.apply(&batch.as_batch())?;

        let disturbed = self.has_pending_disturbance();
        self.mark_sent();
        self.bodies.values_mut().for_each(|body| body.dormant = body.is_asleep());
        self.mouse.change_engine();
        if let Some(touches) = &mut self.touches {
            touches.await_confirmation(|_| true);
        }
        if disturbed {
            // The new engine never saw what was moved or removed, so it cannot tell who rested on it.
            self.wake_where(|_| true);
        }
        Ok(())
    }

    /// Removes the joints that held with more than their strength in the last tick.
    pub(crate) fn break_joints(&mut self) {
        for place in 0..self.output.reactions.len() {
            let JointReaction { id, force, torque } = self.output.reactions[place];
            if let Some(joint) =
                self.joint(id).filter(|it| force > it.break_force || torque > it.break_torque)
            {
                let news = News::Broke { joint: joint.serial, stamp: joint.stamp };
                self.directory.iter_mut().for_each(|directory| directory.news.push(news));
                self.remove_joint(id);
            }
        }
    }

    /// Sends the pending edits, steps, and keeps the result if it is valid.
    pub(crate) fn step(&mut self, engine: &mut dyn Engine) -> Result<Duration> {
        let request = StepRequest { dt: (1.0 / self.settings.hz) as f32, ..self.details() };
        let (mut batch, mut supplement) = (take(&mut self.batch), take(&mut self.supplement));
        self.write_changes(&mut batch, &mut supplement);
        batch.forces.extend(self.mouse.pull(engine, &self.bodies, request.dt)?);

        let reply = send(&supplement, engine)
            .and_then(|()| engine.tick(&batch.as_batch(), &request, &mut self.output));
        (self.batch, self.supplement) = (batch, supplement);
        let spent = reply.and_then(|spent| self.check_reply().map(|()| spent));
        match spent {
            Ok(_) => self.commit(request.dt),
            Err(_) => self.output.clear(),
        }
        spent
    }

    fn commit(&mut self, dt: f32) {
        if let Some(touches) = &mut self.touches {
            touches.update(&self.output.touches, &self.bodies, &self.shapes);
        }
        self.measure_blows();
        self.mark_sent();
        self.changes.clear_pushes();
        let (slots, has_index) = (self.bodies.slot_count(), self.index.exists());
        for new in &self.output.bodies {
            let Some(body) = self.bodies.get_mut(new.id) else { continue };
            if !body.is_fixed() {
                let asleep = new.asleep.is_on();
                if has_index
                    && !(asleep && new.position == body.state.position && new.angle == body.state.angle)
                {
                    self.index.note(new.id);
                }
                if let Some(directory) = &mut self.directory {
                    body.before = Before::of(&body.state, self.ticks + 1);
                    if asleep && !body.is_asleep() {
                        directory.placed.note(new.id, slots);
                    }
                }
                body.state =
                    BodyState { angle: unwrapped(&body.state, new, dt), asleep: asleep.into(), ..*new };
                body.dormant &= asleep;
            }
        }
        self.ticks += 1;
        self.time += 1.0 / self.settings.hz;
        self.flashes.fade(self.time);
    }
}

fn send(supplement: &Supplement, engine: &mut dyn Engine) -> Result {
    if supplement.is_empty() { Ok(()) } else { engine.supplement(supplement) }
}

/// The reported angle, if the spins before and after the step could have taken the body there. Otherwise, that
/// plus the whole turns that bring it nearest to where their mean would have.
fn unwrapped(old: &BodyState, new: &BodyState, dt: f32) -> f32 {
    let (turn, least, most) =
        (new.angle - old.angle, old.spin.at_most(new.spin) * dt, old.spin.at_least(new.spin) * dt);
    if (least - PI..most + PI).contains(&turn) {
        return new.angle;
    }
    new.angle + (((least + most) / 2.0 - turn) / TAU).round() * TAU
}
