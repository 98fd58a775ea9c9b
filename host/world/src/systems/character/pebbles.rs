//! Pebbles: loose bodies so small that a character walks over them.
//!
//! Its feet kick them, roll them and squeeze them out, so their motion is mostly its own doing. To go along with that
//! would add its speed to itself. So it takes them for bumps in their *bed*, the ground that they lie on, and they move
//! it only by the momentum with which they come at it. The exception is its *mount*: a small body on which it has landed
//! or come to rest, and which something else may then move.
//!
//! A light board counts as one while it skids, as when the character has kicked it, unless that is already on it.

use std::f32::consts::SQRT_2;
use std::ops::Range;

use enginebay_api::{BodyId, ShapeDef, Vec2};

use super::surroundings::{Obstacle, PARTING_SPEED, Surroundings};
use crate::core::character::CharacterState;
use crate::{Body, Core, Filter, MinMax, ShellSort};

/// In heights of the character: how far under a pebble its bed is looked for.
const DEEPEST_BED: f32 = 4.0;
/// Metres a second: a body that slips or turns under it any faster has not come to rest.
const RESTING_SPEED: f32 = 0.01;
/// Metres a second: a board that is any faster over its bed skids.
const SKIDDING_SPEED: f32 = 0.1;
/// The share of a board's reach within which the character has got on it, and no longer kicks its edge.
const ABOARD: f32 = 0.8;

/// Those around a character at the start of a step.
#[derive(Clone, Debug, Default)]
pub struct Pebbles {
    /// Where they are in the list that all characters share. They are in the order of their ids.
    pub places: Range<usize>,
    /// Metres a second: the most by which their blows can change its speed, to the left (negative) and to the right.
    pub blows: [f32; 2],
}

/// The ground under the pebbles.
#[derive(Clone, Copy, Debug)]
pub struct Bed {
    pub normal: Vec2,
    pub velocity: Vec2,
    /// Metres below the point from which it was looked for.
    depth: f32,
}

fn is_free(body: &Body) -> bool {
    body.is_movable() && body.joints.is_empty() && body.character.is_none()
}

impl Surroundings<'_> {
    /// Whether a body is loose, free of joints, and narrower than the character or than a square as high as a step.
    pub fn is_small(&self, body: &Body) -> bool {
        let size = (self.extent.max.x - self.extent.min.x).at_least(SQRT_2 * self.step_height);
        is_free(body) && 2.0 * body.reach < size
    }

    /// A square that is a step when it lies flat is still a pebble when it is tipped onto a corner.
    fn is_pebble(&self, core: &Core, body: &Body, obstacle: &Obstacle) -> bool {
        let Some(other) = core.body(obstacle.body) else { return false };
        let is_low =
            || (obstacle.farthest(self.up) - obstacle.farthest(-self.up)).dot(self.up) <= self.step_height;
        match self.is_small(other) {
            true => SQRT_2 * other.reach <= self.step_height || is_low(),
            false => is_low() && self.skids(core, body, other),
        }
    }

    /// Whether a body that is lighter than the character, and free of joints, slides along ground that it lies on.
    fn skids(&self, core: &Core, body: &Body, other: &Body) -> bool {
        let slides_on = |bed: Bed| {
            bed.depth <= self.step_height
                && (other.state.velocity - bed.velocity).dot(self.right).abs() > SKIDDING_SPEED
        };
        is_free(other)
            && other.properties.mass < body.properties.mass
            && self.bed_under(core, body, other.state.position, &[other.id()]).is_some_and(slides_on)
    }

    /// Before the step: marks the pebbles around a character with this velocity, and adds them to the list.
    pub fn find_pebbles(
        &mut self,
        core: &Core,
        body: &Body,
        mount: Option<BodyId>,
        velocity: Vec2,
        list: &mut Vec<BodyId>,
    ) -> Pebbles {
        let start = list.len();
        for obstacle in self.obstacles.iter().filter(|it| it.is_loose && Some(it.body) != mount) {
            // The shapes of one body are next to each other.
            let is_new = list[start..].last() != Some(&obstacle.body);
            if is_new && self.is_pebble(core, body, obstacle) {
                list.push(obstacle.body);
            }
        }
        list[start..].shell_sort_by_key(|&it| it);
        let mut pebbles = Pebbles { places: start..list.len(), blows: [0.0; 2] };
        let Some(bed) = self.mark_pebbles(core, body, &list[start..]) else { return pebbles };
        for pebble in list[start..].iter().filter_map(|&it| core.body(it)) {
            let side = (self.origin - pebble.state.position).dot(self.right).signum();
            let speed = |over: Vec2| (pebble.state.velocity - over).dot(self.right) * side;
            // It is no blow that the character runs into one, nor that one follows it.
            let approach = speed(bed.velocity).at_most(speed(velocity)).at_least(0.0);
            let share = pebble.properties.mass / (pebble.properties.mass + body.properties.mass);
            // A perfect bounce gives twice as much as none.
            pebbles.blows[usize::from(side > 0.0)] += 2.0 * share * approach * side;
        }
        pebbles
    }

    /// Lays them on their bed, and returns that. `None` if there are none.
    pub fn mark_pebbles(&mut self, core: &Core, body: &Body, pebbles: &[BodyId]) -> Option<Bed> {
        let feet = self.origin + self.up * self.extent.min.y;
        let places = pebbles.iter().filter_map(|&it| core.body(it)).map(|it| it.state.position);
        let nearest = places.min_by(|a, b| (*a - feet).length().total_cmp(&(*b - feet).length()))?;
        let bed = self.bed_under(core, body, nearest, pebbles).unwrap_or(Bed {
            normal: self.up,
            velocity: Vec2::ZERO,
            depth: 0.0,
        });
        self.obstacles
            .iter_mut()
            .filter(|it| pebbles.binary_search(&it.body).is_ok())
            .for_each(|it| it.lay_on(bed));
        Some(bed)
    }

    /// It is no small body, nor any of some others, which are in order.
    fn bed_under(&self, core: &Core, body: &Body, from: Vec2, others: &[BodyId]) -> Option<Bed> {
        let accept = |other: &Body, shape: &ShapeDef| {
            core.can_meet(body, other)
                && !self.is_small(other)
                && others.binary_search(&other.id()).is_err()
                && body.shapes.iter().any(|it| it.surface.meets(&shape.surface))
        };
        let down = -self.up * (DEEPEST_BED * (self.extent.max.y - self.extent.min.y));
        let hit = core.cast_ray(from, down, &Filter { accept: Some(&accept), ..Filter::default() })?;
        let (ground, _) = core.look_up(hit.found)?;
        let normal = if self.is_walkable(hit.normal) { hit.normal } else { self.up };
        let own = ground.state.velocity + (hit.point - ground.state.position).perp() * ground.state.spin;
        let belt = ground.surface_effects(hit.found.index).velocity(normal);
        Some(Bed {
            normal,
            velocity: belt + if ground.is_fixed() { Vec2::ZERO } else { own },
            depth: (from - hit.point).dot(self.up),
        })
    }

    /// The small body that it rides: from when it drops onto it or the two are at rest together, until it walks or
    /// that body rolls. A jump on the spot does not end that. It rides a larger one unless it has got on while that skids.
    pub fn mount(&self, core: &Core, body: &Body, state: &CharacterState, velocity: Vec2) -> Option<BodyId> {
        let placed_on = || {
            let footing = state.last.is_none().then(|| self.standing(Vec2::ZERO))??;
            Some(self.obstacles[footing.obstacle].body)
        };
        let id = state.ground.map(|it| it.body).or(state.mount).or_else(placed_on)?;
        let ground = core.body(id).filter(|it| is_free(it))?;
        let is_standing = state.intent.walk == 0.0 && state.gait.walking == 0.0;
        let slips = (velocity - ground.state.velocity).dot(self.right).abs() > RESTING_SPEED;
        if !self.is_small(ground) {
            let holds = state.mount == Some(id) || state.last.is_none() || (is_standing && !slips);
            let is_aboard =
                (self.origin - ground.state.position).dot(self.right).abs() < ABOARD * ground.reach;
            return (holds || (is_aboard && !self.skids(core, body, ground))).then_some(id);
        }
        let turning = ground.state.spin.abs() * ground.reach;
        let holds = if state.mount == Some(id) {
            // The rim of what rolls is as fast as its centre. What is shoved only rocks.
            turning <= PARTING_SPEED.at_least(0.5 * ground.state.velocity.length())
        } else {
            // Only what outweighs it could take it along from a landing.
            let has_landed = state.footed_ticks == 0 && ground.properties.mass > body.properties.mass;
            state.sliding == 0.0 && turning <= RESTING_SPEED && (has_landed || !slips)
        };
        (is_standing && holds).then_some(id)
    }
}
