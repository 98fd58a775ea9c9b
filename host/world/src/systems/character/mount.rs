//! Mounts: bodies that a character rides, although they are small enough or light enough to be pebbles.
//!
//! It gets on one by standing on it. Its feet then take back what they have kicked into that body, or into pebbles that
//! run into it, so that only motion with some other cause is left to carry it. For the rest, a mount is loose ground.

use enginebay_api::{BodyId, Vec2};

use super::pebbles::{Bed, is_free};
use super::settle::LATE_TICKS;
use super::steer::Steering;
use super::surroundings::{Obstacle, PARTING_SPEED};
use crate::{Body, MinMax};

/// Metres a second: a body that slips any faster has not come to rest.
pub const RESTING_SPEED: f32 = 0.01;
/// The share of a board's reach within which the character has got on it, and no longer kicks its edge.
const ABOARD: f32 = 0.8;

impl Steering<'_> {
    /// The body under its feet if it rides that, and likewise the bed of that body. A jump changes neither.
    pub fn choose_mounts(&mut self) -> [Option<BodyId>; 2] {
        let placed_on = || {
            let footing = self.state.last.is_none().then(|| self.around.standing(Vec2::ZERO))??;
            Some(self.around.obstacles[footing.obstacle].body)
        };
        let Some(id) = self.state.ground.map(|it| it.body).or(self.state.mounts[0]).or_else(placed_on) else {
            return self.state.mounts;
        };
        let Some(ground) = self.core.body(id).filter(|it| is_free(it)) else { return [None; 2] };
        let bed = self.around.bed_of(self.core, self.body, ground);
        let under = bed.loose.and_then(|(id, _)| self.core.body(id));
        let deck = under.filter(|it| is_free(it) && self.is_aboard(it)).map(Body::id);
        let rides = match self.around.is_small(ground) {
            true => self.is_standing() && !self.rolls_out(ground, &bed) && self.tread_on(ground, &bed),
            false => self.is_aboard(ground) || (self.is_standing() && self.tread_on(ground, &bed)),
        };
        [rides.then_some(id), deck]
    }

    fn is_standing(&self) -> bool {
        self.state.intent.walk == 0.0 && self.state.gait.walking == 0.0
    }

    /// Whether it is on a board that it has not kicked: it was there already, or the board has yet to skid.
    fn is_aboard(&self, board: &Body) -> bool {
        let around = &self.around;
        let slip = (self.velocity - board.state.velocity).dot(around.right);
        let is_inside = (around.origin - board.state.position).dot(around.right).abs() < ABOARD * board.reach;
        self.state.mounts.contains(&Some(board.id()))
            || self.state.last.is_none()
            || (self.is_standing() && slip.abs() <= RESTING_SPEED)
            || (is_inside && !around.skids(self.core, self.body, board))
    }

    /// The rim of what rolls is as fast as its centre. What is shoved only rocks. Only a body that outweighs the
    /// character, and that it has not set rolling, takes it along for as long as that stays on top.
    fn rolls_out(&self, ground: &Body, bed: &Bed) -> bool {
        let is_mount = self.state.mounts[0] == Some(ground.id());
        if is_mount && self.state.footed_ticks <= LATE_TICKS {
            // A landing jolts it.
            return false;
        }
        let speed = (ground.state.velocity - bed.velocity).length();
        let rocking = if is_mount { PARTING_SPEED } else { RESTING_SPEED };
        let rolls = ground.state.spin.abs() * ground.reach > rocking.at_least(0.5 * speed);
        let momentum = self.around.speed_over(ground, bed) * ground.properties.mass;
        let is_kicked = self.kicked_part(momentum).abs() >= 0.5 * momentum.abs();
        rolls && (ground.properties.mass <= self.mass || is_kicked)
    }

    /// How much of a body's momentum its own feet may have given.
    fn kicked_part(&self, momentum: f32) -> f32 {
        momentum.at_least(self.state.kicks[0]).at_most(self.state.kicks[1])
    }

    /// Puts its feet down on a body. Returns `false` while it moves over the bed, and that body does not keep up.
    fn tread_on(&mut self, ground: &Body, bed: &Bed) -> bool {
        let (core, around, mass) = (self.core, &self.around, ground.properties.mass);
        let is_pebble = |it: &Obstacle| it.body == ground.id() && around.is_pebble(core, self.body, it);
        let is_mount = self.state.mounts[0] == Some(ground.id());
        if (is_mount && self.state.ground.is_none()) || !around.obstacles.iter().any(is_pebble) {
            return true;
        }
        let speed = around.speed_over(ground, bed);
        let kicked = self.kicked_part(speed * mass);
        if !is_mount {
            let (own, drift) = (speed - kicked / mass, (self.velocity - bed.velocity).dot(around.right));
            if drift < own.at_most(0.0) - RESTING_SPEED || drift > own.at_least(0.0) + RESTING_SPEED {
                return false;
            }
            self.state.sliding = 0.0;
        }
        self.state.kicks[usize::from(kicked > 0.0)] -= kicked;
        let impulse = self.draw_from(bed, self.around.right * -kicked, mass + self.mass);
        self.push(ground.id(), Vec2::ZERO, [Vec2::ZERO, impulse], false);
        let shapes = self.around.obstacles.iter_mut().filter(|it| it.body == ground.id());
        shapes.for_each(|it| it.velocity += impulse / mass);
        true
    }
}
