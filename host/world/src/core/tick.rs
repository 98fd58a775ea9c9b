//! Giving the world to an engine, and advancing it by one tick.

use std::f32::consts::{PI, TAU};
use std::hint::black_box;
use std::time::Duration;

use enginebay_api::{BatchBuffer, BodyState, Engine, Flag, JointReaction, Result, StepRequest, Supplement};

use super::poses::Before;
use crate::{Body, Core, MinMax, News};

/// A world with more bodies has lost them from the processor's cache during the engine's step.
const CACHED_BODIES: usize = 256;
/// How many bodies are fetched into the cache together.
const BLOCK: usize = 64;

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
        self.write_changes();
        self.batch.forces.extend(self.mouse.pull(engine, &self.bodies, request.dt)?);

        let reply = send(&self.supplement, engine)
            .and_then(|()| engine.tick(&self.batch.as_batch(), &request, &mut self.output));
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
        if !self.changes.is_empty() {
            self.mark_sent();
            self.changes.clear_pushes();
        }
        if self.index.exists() {
            self.note_moves();
        }
        self.store_states(dt);
        self.directory.iter_mut().for_each(|it| it.keep_reactions(&self.output.reactions));
        self.ticks += 1;
        self.time += 1.0 / self.settings.hz;
        self.flashes.fade(self.time);
    }

    /// Tells the queries' index, while the bodies are as they were.
    fn note_moves(&mut self) {
        for new in &self.output.bodies {
            let is_same = |body: &Body| (new.position, new.angle) == (body.state.position, body.state.angle);
            if !(new.asleep.is_on() && self.bodies.get(new.id).is_none_or(is_same)) {
                self.index.note(new.id);
            }
        }
    }

    fn store_states(&mut self, dt: f32) {
        let (slots, tick, reply) = (self.bodies.slot_count(), self.ticks + 1, &self.output.bodies);
        let (bodies, mut placed) =
            (self.bodies.by_index_mut(), self.directory.as_mut().map(|it| &mut it.placed));
        for block in reply.chunks(BLOCK) {
            if slots > CACHED_BODIES {
                // A loop this short waits for all the block's memory at once, and the next would wait for each body's.
                black_box(
                    block.iter().filter_map(|new| bodies[new.id.index as usize].value.as_ref()).count(),
                );
            }
            for new in block {
                let Some(body) = &mut bodies[new.id.index as usize].value else { continue };
                if body.id() != new.id || !body.follows_engine {
                    continue;
                }
                let (old, angle) = (body.state, unwrapped(&body.state, new, dt));
                (body.before, body.state) = (Before::of(&old, tick), BodyState { angle, ..*new });
                if !new.asleep.is_on() {
                    body.dormant = false;
                    continue;
                }
                body.state.asleep = Flag::ON;
                placed.iter_mut().filter(|_| !old.asleep.is_on()).for_each(|it| it.note(new.id, slots));
            }
        }
    }
}

fn send(supplement: &Supplement, engine: &mut dyn Engine) -> Result {
    if supplement.is_empty() { Ok(()) } else { engine.supplement(supplement) }
}

/// The reported angle, if the spins before and after the step could have taken the body there. Otherwise, that
/// plus the whole turns that bring it nearest to where their mean would have.
#[inline]
fn unwrapped(old: &BodyState, new: &BodyState, dt: f32) -> f32 {
    let is_near = (new.angle - old.angle - new.spin * dt).abs() < PI / 2.0;
    if is_near { new.angle } else { unwrapped_from_afar(old, new, dt) }
}

#[cold]
fn unwrapped_from_afar(old: &BodyState, new: &BodyState, dt: f32) -> f32 {
    let (turn, least, most) =
        (new.angle - old.angle, old.spin.at_most(new.spin) * dt, old.spin.at_least(new.spin) * dt);
    if (least - PI..most + PI).contains(&turn) {
        return new.angle;
    }
    new.angle + (((least + most) / 2.0 - turn) / TAU).round() * TAU
}
