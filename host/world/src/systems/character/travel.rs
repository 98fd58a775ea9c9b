//! Moving a character's shapes through its surroundings, along the ground or through the air.

use enginebay_api::Vec2;

use super::footing::Footing;
use super::surroundings::{Hit, MOST_GRADE, Obstacle, Surroundings};
use crate::MinMax;

/// How many surfaces one tick's path may meet.
const MOST_TURNS: usize = 12;

/// Where a walk ends.
pub struct Walk {
    pub end: Vec2,
    /// `None` if it has gone over an edge.
    pub footing: Option<Footing>,
    /// The scenery that has stopped it.
    pub wall: Option<Hit>,
}

/// Where a flight ends.
pub struct Flight {
    pub end: Vec2,
    pub velocity: Vec2,
    /// The first thing that it met.
    pub first: Option<Hit>,
    pub landing: Option<Footing>,
}

impl Surroundings<'_> {
    /// Follows the ground for a distance, which is negative to the left.
    pub fn walk(&mut self, from: Vec2, footing: &Footing, distance: f32) -> Walk {
        let (sign, mut at, mut left) = (distance.signum(), from, distance.abs());
        let (mut way, mut lifted, mut wall) = (footing.tangent * sign, 0.0, None);
        for _ in 0..if left > 0.0 { MOST_TURNS } else { 0 } {
            let Some(hit) = self.cast(at, way, left, |_| true) else {
                at += way * left;
                break;
            };
            (at, left) = (at + way * hit.distance, left - hit.distance);
            let step = || self.step(at, &hit, Some(footing.point));
            // A round foot meets a low corner at a gentle angle, but that is a step all the same.
            if self.is_walkable(hit.normal) && (!self.is_corner(&hit) || step().is_some()) {
                way = self.tangent(hit.normal) * sign;
                continue;
            }
            let rise = step().map_or(0.0, |top| top + self.skin - at.dot(self.up) - self.extent.min.y);
            let rise = self.cast(at, self.up, rise, |_| true).map_or(rise, |ceiling| ceiling.distance);
            let obstacle = &mut self.obstacles[hit.obstacle];
            if rise > 0.5 * self.skin {
                // It must get far enough over the edge to be held by it. A pebble that is under its foot holds it
                // already, and may slip ahead to be met again in every tick.
                let is_held = obstacle.is_pebble() && hit.normal.dot(self.up) > 0.1;
                let overhang = if is_held { 0.0 } else { 4.0 * self.skin };
                (at, lifted) = (at + self.up * rise, lifted + rise);
                (way, left) = (self.right * sign, left.at_least(overhang));
            } else if !obstacle.is_loose || std::mem::replace(&mut obstacle.gives, true) {
                wall = (!obstacle.is_loose).then_some(hit);
                break;
            }
        }

        // Down by a step, and by as much as the slopes on either side of a crest have fallen away.
        let grade = |normal: Vec2| (normal.dot(self.right) / normal.dot(self.up)).abs().at_most(MOST_GRADE);
        let depth = |grades: f32| lifted + self.step_height + self.touch() + distance.abs() * grades;
        let below = self.ground_below(at, depth(2.0 * MOST_GRADE.at_most(self.grade())));
        let below = below.filter(|(drop, next)| *drop <= depth(grade(footing.normal) + grade(next.normal)));
        let unlift = || self.cast(at, -self.up, lifted, |_| true).map_or(lifted, |hit| hit.distance);
        let end = at - self.up * below.map_or_else(unlift, |(drop, _)| drop);
        Walk { end, footing: below.map(|(_, footing)| footing), wall }
    }

    /// Goes as far as it can, sliding along the chosen obstacles.
    pub fn slide(&self, from: Vec2, path: Vec2, chosen: impl Fn(&Obstacle) -> bool) -> Vec2 {
        let (mut at, mut path) = (from, path);
        for _ in 0..MOST_TURNS / 3 {
            let Some(way) = path.direction() else { break };
            let Some(hit) = self.cast(at, way, path.length(), &chosen) else { return at + path };
            (at, path) = (at + way * hit.distance, path - way * hit.distance);
            path -= hit.normal * path.dot(hit.normal);
        }
        at
    }

    /// Goes through the air until it lands, sliding along scenery. `velocity` is what it would end with if it met none.
    pub fn fly(&mut self, from: Vec2, mut path: Vec2, velocity: Vec2) -> Flight {
        let mut flight = Flight { end: from, velocity, first: None, landing: None };
        for _ in 0..MOST_TURNS / 3 {
            let Some(way) = path.direction() else { break };
            let Some(hit) = self.cast(flight.end, way, path.length(), |it| !it.is_loose) else {
                flight.end += path;
                break;
            };
            (flight.end, path) = (flight.end + way * hit.distance, path - way * hit.distance);
            flight.first = flight.first.or(Some(hit));
            let footing = self.footing(flight.end, &hit).filter(|_| self.gravity > 0.0);
            if let Some(footing) = footing.filter(|it| !it.is_left_at(flight.velocity)) {
                let walk = self.walk(flight.end, &footing, path.dot(self.right));
                (flight.end, flight.landing) = (walk.end, walk.footing);
                break;
            }
            path = self.deflected(path, hit.normal);
            flight.velocity = self.velocity_after(flight.velocity, hit.obstacle, [hit.point, hit.normal]);
        }
        flight
    }

    /// A velocity that no longer leads into an obstacle.
    pub fn velocity_after(&self, velocity: Vec2, obstacle: usize, [point, normal]: [Vec2; 2]) -> Vec2 {
        let own = self.obstacles[obstacle].velocity_at(point);
        own + self.deflected(velocity - own, normal)
    }

    /// A surface that faces upward takes the sideways part first, so that it is no ramp to fly up.
    fn deflected(&self, mut motion: Vec2, normal: Vec2) -> Vec2 {
        let (sideways, lean) = (motion.dot(self.right), normal.dot(self.right));
        if normal.dot(self.up) > 0.0 && sideways * lean < 0.0 && motion.dot(normal) < 0.0 {
            motion += self.right * (sideways.abs().at_most(-motion.dot(normal) / lean.abs()) * lean.signum());
        }
        motion - normal * motion.dot(normal).at_most(0.0)
    }
}
