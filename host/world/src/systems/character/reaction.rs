//! How a character and loose ground share momentum.
//!
//! What its feet give to pebbles comes from that ground too. The character keeps its speed through the tick in which it
//! kicks one, and notes what that has cost as its *recoil*. In its next tick on the ground it shares that, as their masses
//! say.

use enginebay_api::Vec2;

use super::footing::Footing;
use super::mount::RESTING_SPEED;
use super::pebbles::{Bed, is_free};
use super::settle::Settling;
use super::steer::Steering;
use super::surroundings::ENGINE_MARGIN;
use crate::{Body, MinMax};

/// The least share of a change in loose ground's velocity that it follows in a tick, however light that ground is, if
/// a joint or its bed may hold that ground. A small body just rolls out from under it.
const LEAST_FOLLOWING: f32 = 0.5;

impl<'a> Steering<'a> {
    pub fn is_on_small_body(&self, footing: &Footing) -> bool {
        self.loose_ground(footing).is_some_and(|(ground, _)| self.around.is_small(ground))
    }

    /// The impulse that changes its speed over the ground in some direction by one, if nothing holds that ground.
    pub fn pair_mass(&self, footing: &Footing, way: Vec2) -> f32 {
        let Some((ground, arm)) = self.loose_ground(footing) else { return self.mass };
        let (properties, lever) = (ground.as_sent().1, arm.cross(way));
        let turning =
            if properties.fixed_rotation.is_on() { 0.0 } else { lever * lever / properties.inertia };
        1.0 / (1.0 / self.mass + 1.0 / properties.mass + turning)
    }

    /// Keeps up with the ground, behind which it lags by a speed along the tangent. Returns by how much that changes its
    /// own speed, and the impulse that the ground gives for it.
    pub fn follow(&mut self, footing: &Footing, lag: f32, pair_mass: f32) -> [f32; 2] {
        let (recoil, share) = (std::mem::take(&mut self.state.recoil), pair_mass / self.mass);
        let is_small = self.is_on_small_body(footing);
        // A small body would only be shot away by the recoil, so that is left to its bed.
        let (shared, lost) = if is_small { (lag, recoil) } else { (lag + recoil, recoil * (1.0 - share)) };
        let mut change = lag * share - lost;
        // The rest of what it needs comes from whatever holds that ground.
        let rest = if is_small { recoil } else { shared * (LEAST_FOLLOWING - share).at_least(0.0) };
        if let Some((ground, _)) = self.loose_ground(footing).filter(|_| rest != 0.0) {
            let bed = self.around.bed_of(self.core, self.body, ground);
            if !is_free(ground) {
                change += rest;
            } else if is_small || self.may_stick(ground, &bed) {
                let impulse = self.draw_from(&bed, footing.tangent * (rest * self.mass), self.mass);
                change += impulse.dot(footing.tangent) / self.mass;
            }
        }
        [change, shared * pair_mass]
    }

    /// Whether friction may be what keeps a body at rest on its bed.
    fn may_stick(&self, ground: &Body, bed: &Bed) -> bool {
        let is_rough = !bed.is_smooth && ground.shapes.iter().any(|it| it.surface.friction > 0.0);
        is_rough && self.around.speed_over(ground, bed).abs() <= RESTING_SPEED
    }

    /// How far it goes where its ground goes, from 0 to 1.
    pub fn carrying(&self, footing: &Footing, pair_mass: f32) -> f32 {
        match self.around.obstacles[footing.obstacle].is_pebble() {
            true => 0.0,
            false if self.is_on_small_body(footing) => (pair_mass / self.mass / LEAST_FOLLOWING).at_most(1.0),
            false => 1.0,
        }
    }

    /// Takes an impulse for some mass from a bed, and returns it. A loose bed gives way, so less has the same effect.
    pub fn draw_from(&mut self, bed: &Bed, impulse: Vec2, mass: f32) -> Vec2 {
        let Some(ground) = bed.loose.and_then(|(id, _)| self.core.body(id)) else { return impulse };
        let drawn = impulse * (ground.properties.mass / (ground.properties.mass + mass));
        self.push(ground.id(), Vec2::ZERO, [Vec2::ZERO, -drawn], false);
        drawn
    }

    pub fn push_ground(&mut self, footing: &Footing, pushes: [Vec2; 2], wakes: bool) {
        if let Some((ground, arm)) = self.loose_ground(footing) {
            self.push(ground.id(), arm, pushes, wakes);
        }
    }

    /// With the way from its centre to the contact. For a pebble it is the bed, of which that counts as a part.
    fn loose_ground(&self, footing: &Footing) -> Option<(&'a Body, Vec2)> {
        let obstacle = &self.around.obstacles[footing.obstacle];
        let (id, from, arm) = match obstacle.is_pebble() {
            true => self.pebbles.bed?.loose.map(|(id, point)| (id, point, Vec2::ZERO))?,
            false => (obstacle.body, self.around.origin, footing.point),
        };
        let ground = self.core.body(id).filter(|it| it.is_movable())?;
        Some((ground, from - ground.state.position + arm))
    }
}

impl Settling<'_> {
    /// Adds up the momentum that it has passed on in the step, unless it only stands on a mount.
    pub fn note_kick(&mut self) {
        let support = self.plan.support;
        if self.pace() != 0.0 || support.is_none_or(|it| self.state.mounts[0] != Some(it.body)) {
            let loss = (self.plan.velocity - self.engine.velocity).dot(self.around.right);
            let kick = (loss + support.map_or(0.0, |it| it.thrust)) * self.body.properties.mass;
            self.state.kicks[usize::from(kick > 0.0)] += kick;
        }
    }

    /// Among free bodies, the correction of its velocity must come from its ground. Among pebbles, so must what it has
    /// lost of its `walking` before the step, since it gets that back with no more than a start's push.
    pub fn note_recoil(&mut self, correction: Vec2, walking: f32) {
        let (around, support) = (&self.around, self.plan.support);
        let is_among_them = match support {
            Some(support) => around.obstacles.iter().any(|it| {
                it.is_pebble() || (it.body != support.body && self.core.body(it.body).is_some_and(is_free))
            }),
            None => self.loose_contacts().any(|(place, _)| around.obstacles[place].is_pebble()),
        };
        // What scenery has taken from it is no kick.
        let meets_wall = || {
            let mut near = around.contacts(Vec2::ZERO, ENGINE_MARGIN + self.plan.path.length());
            near.any(|(place, it)| !around.obstacles[place].is_loose && !around.is_walkable(it.normal))
        };
        if is_among_them && !meets_wall() {
            let (way, thrust) = support.map_or((around.right, 0.0), |it| (it.footing.tangent, it.thrust));
            let lost =
                if self.plan.pebbles.places.is_empty() { 0.0 } else { walking - self.state.gait.walking };
            self.state.recoil += thrust + correction.dot(way) + lost;
        }
    }
}
