//! Pebbles: loose bodies so small that a character walks over them.
//!
//! Its feet kick them, roll them and squeeze them out, so their motion is mostly its own doing. To go along with that
//! would add its speed to itself. So it takes them for bumps in their *bed*, the ground that they lie on, and they move
//! it only by the momentum with which they come at it. The exception is one that it stands on, and so rides.
//!
//! A light board counts as one while it skids, as when the character has kicked it, unless that is already on it.

use std::f32::consts::SQRT_2;
use std::ops::Range;

use enginebay_api::{BodyId, ShapeDef, Vec2};

use super::surroundings::{Obstacle, Surroundings};
use crate::{Body, Core, Filter, MinMax, ShellSort};

/// In heights of the character: how far under a pebble its bed is looked for.
const DEEPEST_BED: f32 = 4.0;
/// Metres a second: a board that is any faster over its bed skids.
const SKIDDING_SPEED: f32 = 0.1;

/// Those around a character at the start of a step.
#[derive(Clone, Debug, Default)]
pub struct Pebbles {
    /// Where they are in the list that all characters share. They are in the order of their ids.
    pub places: Range<usize>,
    /// Metres a second: the most by which their blows can change its speed, to the left (negative) and to the right.
    pub blows: [f32; 2],
    /// Newton seconds: their momentum over their bed, likewise.
    pub momenta: [f32; 2],
    /// `None` if there are no pebbles.
    pub bed: Option<Bed>,
}

impl Pebbles {
    /// As much of a character's kicks as they still have. The rest has gone into their bed, or out of its reach.
    pub fn remains_of(&self, [left, right]: [f32; 2]) -> [f32; 2] {
        [left.at_least(self.momenta[0]), right.at_most(self.momenta[1])]
    }
}

/// The ground under the pebbles.
#[derive(Clone, Copy, Debug)]
pub struct Bed {
    /// Its body if that is loose, with the point on it in the world.
    pub loose: Option<(BodyId, Vec2)>,
    pub normal: Vec2,
    /// Whether it has no friction.
    pub is_smooth: bool,
    pub velocity: Vec2,
    /// Metres below the point from which it was looked for.
    depth: f32,
}

pub fn is_free(body: &Body) -> bool {
    body.is_movable() && body.joints.is_empty() && body.character.is_none()
}

impl Surroundings<'_> {
    /// Whether a body is loose, free of joints, and narrower than the character or than a square as high as a step.
    pub fn is_small(&self, body: &Body) -> bool {
        let size = (self.extent.max.x - self.extent.min.x).at_least(SQRT_2 * self.step_height);
        is_free(body) && 2.0 * body.reach < size
    }

    /// A square that is a step when it lies flat is still a pebble when it is tipped onto a corner.
    pub fn is_pebble(&self, core: &Core, body: &Body, obstacle: &Obstacle) -> bool {
        let Some(other) = core.body(obstacle.body) else { return false };
        let is_low =
            || (obstacle.farthest(self.up) - obstacle.farthest(-self.up)).dot(self.up) <= self.step_height;
        match self.is_small(other) {
            true => SQRT_2 * other.reach <= self.step_height || is_low(),
            false => is_low() && self.skids(core, body, other),
        }
    }

    /// Whether a body that is lighter than the character, and free of joints, slides along ground that it lies on.
    pub fn skids(&self, core: &Core, body: &Body, other: &Body) -> bool {
        let slides_on =
            |bed: Bed| bed.depth <= self.step_height && self.speed_over(other, &bed).abs() > SKIDDING_SPEED;
        is_free(other)
            && other.properties.mass < body.properties.mass
            && slides_on(self.bed_of(core, body, other))
    }

    /// How fast a body goes to the right over a bed.
    pub fn speed_over(&self, other: &Body, bed: &Bed) -> f32 {
        (other.state.velocity - bed.velocity).dot(self.right)
    }

    /// Before the step: marks the pebbles around a character with this velocity, and adds them to the list.
    pub fn find_pebbles(
        &mut self,
        core: &Core,
        body: &Body,
        mounts: [Option<BodyId>; 2],
        velocity: Vec2,
        list: &mut Vec<BodyId>,
    ) -> Pebbles {
        let start = list.len();
        for obstacle in self.obstacles.iter().filter(|it| it.is_loose && !mounts.contains(&Some(it.body))) {
            // The shapes of one body are next to each other.
            let is_new = list[start..].last() != Some(&obstacle.body);
            if is_new && self.is_pebble(core, body, obstacle) {
                list.push(obstacle.body);
            }
        }
        list[start..].shell_sort_by_key(|&it| it);
        let bed = self.mark_pebbles(core, body, &list[start..]);
        let mut pebbles = Pebbles { places: start..list.len(), bed, ..Pebbles::default() };
        let Some(bed) = bed else { return pebbles };
        for pebble in list[start..].iter().filter_map(|&it| core.body(it)) {
            let side = (self.origin - pebble.state.position).dot(self.right).signum();
            let speed = |over: Vec2| (pebble.state.velocity - over).dot(self.right) * side;
            // It is no blow that the character runs into one, nor that one follows it.
            let approach = speed(bed.velocity).at_most(speed(velocity)).at_least(0.0);
            let share = pebble.properties.mass / (pebble.properties.mass + body.properties.mass);
            // A perfect bounce gives twice as much as none.
            pebbles.blows[usize::from(side > 0.0)] += 2.0 * share * approach * side;
            let momentum = pebble.properties.mass * self.speed_over(pebble, &bed);
            pebbles.momenta[usize::from(momentum > 0.0)] += momentum;
        }
        pebbles
    }

    /// Lays them on their bed, and returns that. `None` if there are none.
    pub fn mark_pebbles(&mut self, core: &Core, body: &Body, pebbles: &[BodyId]) -> Option<Bed> {
        let feet = self.origin + self.up * self.extent.min.y;
        let places = pebbles.iter().filter_map(|&it| core.body(it)).map(|it| it.state.position);
        let nearest = places.min_by(|a, b| (*a - feet).length().total_cmp(&(*b - feet).length()))?;
        let bed = self.bed_under(core, body, nearest, pebbles);
        self.obstacles
            .iter_mut()
            .filter(|it| pebbles.binary_search(&it.body).is_ok())
            .for_each(|it| it.lay_on(bed));
        Some(bed)
    }

    /// The ground under another body.
    pub fn bed_of(&self, core: &Core, body: &Body, other: &Body) -> Bed {
        self.bed_under(core, body, other.state.position, &[other.id()])
    }

    /// It is no small body, nor any of some others, which are in order.
    fn bed_under(&self, core: &Core, body: &Body, from: Vec2, others: &[BodyId]) -> Bed {
        let accept = |other: &Body, shape: &ShapeDef| {
            core.can_meet(body, other)
                && !self.is_small(other)
                && others.binary_search(&other.id()).is_err()
                && body.shapes.iter().any(|it| it.surface.meets(&shape.surface))
        };
        let down = -self.up * (DEEPEST_BED * (self.extent.max.y - self.extent.min.y));
        let hit = core.cast_ray(from, down, &Filter { accept: Some(&accept), ..Filter::default() });
        let Some((hit, (ground, shape))) = hit.and_then(|it| Some((it, core.look_up(it.found)?))) else {
            return Bed {
                loose: None,
                normal: self.up,
                is_smooth: false,
                velocity: Vec2::ZERO,
                depth: f32::INFINITY,
            };
        };
        let normal = if self.is_walkable(hit.normal) { hit.normal } else { self.up };
        let own = ground.state.velocity + (hit.point - ground.state.position).perp() * ground.state.spin;
        let belt = ground.surface_effects(hit.found.index).velocity(normal);
        Bed {
            loose: ground.is_movable().then_some((ground.id(), hit.point)),
            normal,
            is_smooth: shape.surface.friction == 0.0,
            velocity: belt + if ground.is_fixed() { Vec2::ZERO } else { own },
            depth: (from - hit.point).dot(self.up),
        }
    }
}
