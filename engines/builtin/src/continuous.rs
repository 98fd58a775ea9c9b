//! The last defence against tunnelling.
//!
//! Predicted contacts stop a body that keeps to its course. One that is struck or bounces within a step leaves
//! that course, so afterwards a small disc at the heart of each of its shapes is swept along the way it really
//! went. If the disc meets a wall, the body stops there with its velocity, and the next step finds the contact.
//! A body that is being crushed into a wall gets the same, however slowly it goes.

use enginebay_api::{BodyKind, Vec2};

use crate::Builtin;
use crate::body::Slot;
use crate::broad::Found;
use crate::crew::Trays;
use crate::math::Aabb;
use crate::narrow::distance_to;
use crate::table::BodyIx;

/// A body that moves less than this share of its thickness in a step cannot get its middle past a surface.
const FAST_SHARE: f32 = 0.5;
/// The swept disc's radius as a share of the shape's inner radius: small enough to clear what it slides along.
const HEART_SHARE: f32 = 0.5;
const MOST_ADVANCES: usize = 12;
/// Bodies.
const CHUNK: usize = 256;

/// What became of a chunk of bodies.
#[derive(Default)]
pub struct Sweep {
    found: Found,
    /// Those that may go only a share of their way.
    stopped: Vec<(Slot, f32)>,
    /// Fast bullets, which other bodies stop too, and so must wait until those have been stopped.
    bullets: Vec<BodyIx>,
}

#[derive(Default)]
pub struct Sweeps {
    trays: Trays<Sweep>,
    pub found: Found,
}

impl Builtin {
    /// Cuts short the way of each body that would cross a wall. None may have moved yet.
    pub(crate) fn stop_at_walls(&mut self) {
        let (mut sweeps, mut crew) = (std::mem::take(&mut self.sweeps), self.crew.take());
        crew.ranges_into(self.bodies.awake.len(), CHUNK, &mut sweeps.trays, |range, sweep| {
            range.for_each(|place| {
                self.sweep_if_fast(self.bodies.awake[place], Slot(place as u32 + 1), sweep)
            });
        });
        for sweep in sweeps.trays.iter_mut() {
            sweep.stopped.drain(..).for_each(|(slot, share)| self.solver.shorten(slot, share));
            self.pairs.squeezed.append(&mut sweep.bullets);
        }
        while let Some(index) = self.pairs.squeezed.pop() {
            let share = self.free_share(index, &mut sweeps.found);
            self.solver.shorten(self.bodies.motions[index].slot, share);
        }
        (self.sweeps, self.crew) = (sweeps, crew);
    }

    #[inline]
    fn sweep_if_fast(&self, index: BodyIx, slot: Slot, sweep: &mut Sweep) {
        let (body, (shift, turn)) = (&self.bodies.table[index], self.solver.displacement(slot));
        if shift.length() + turn.abs() * body.reach <= FAST_SHARE * body.thickness {
            return;
        }
        if body.properties.bullet.is_on() {
            return sweep.bullets.push(index);
        }
        // Most are nowhere near a wall.
        let around = Aabb::at(self.bodies.motions[index].pose.position)
            .swept(shift)
            .grown(body.reach + body.thickness);
        self.broad.search_walls(&around, &mut sweep.found);
        if !sweep.found.shapes().is_empty() {
            let share = self.free_share(index, &mut sweep.found);
            sweep.stopped.extend((share < 1.0).then_some((slot, share)));
        }
    }

    /// The share of the way that the solver has found for it that a body may go.
    fn free_share(&self, index: BodyIx, found: &mut Found) -> f32 {
        let (body, motion) = (&self.bodies.table[index], &self.bodies.motions[index]);
        let is_bullet = body.properties.bullet.is_on();
        if !(body.is_dynamic() && (self.settings.continuous.is_on() || is_bullet)) {
            return 1.0;
        }
        let (start, end) = (motion.pose, self.solver.end_pose(motion, body.angle));
        let mut share = 1.0_f32;
        for own in self.shapes.list(body.first_shape).filter(|&shape| !self.shapes.details[shape].sensor) {
            let (center, radius) =
                (self.shapes.table[own].center, HEART_SHARE * self.shapes.details[own].inner_radius);
            let (from, to) = (start.apply(center), end.apply(center));
            let area = Aabb::at(from).swept(to - from).grown(radius);
            if is_bullet {
                self.broad.search(&area, found)
            } else {
                self.broad.search_walls(&area, found)
            }
            for &shape in found.shapes() {
                let wall = self.shapes.table[shape].body;
                let (wall, motion) = (&self.bodies.table[wall], &self.bodies.motions[wall]);
                let stops = (wall.properties.kind == BodyKind::STATIC && self.settings.continuous.is_on())
                    || (is_bullet && !wall.properties.bullet.is_on());
                if stops && !self.shapes.details[shape].sensor && self.can_meet([own, shape]) {
                    // Seen from the wall, which may have moved too.
                    let wall_end = if motion.is_awake() {
                        self.solver.end_pose(motion, wall.angle)
                    } else {
                        motion.pose
                    };
                    let way = [motion.pose.undo(from), wall_end.undo(to)];
                    share = share.min(sweep(distance_to(&self.shapes, shape), way, radius));
                }
            }
        }
        share
    }
}

/// The share of the way from `from` to `to` that a disc goes before it meets a shape, given the normal from that
/// shape to any point and the distance.
fn sweep(distance_to: impl Fn(Vec2) -> (Vec2, f32), [from, to]: [Vec2; 2], radius: f32) -> f32 {
    let (mut normal, mut distance) = distance_to(from);
    if distance <= 0.0 {
        return 1.0;
    }
    // A disc that starts in the wall shrinks, so that it can slide along. It must not shrink to nothing, or it
    // would creep across step by step.
    let radius = radius.min(0.5 * distance).max((0.25 * radius).min(0.999 * distance));
    let mut time = 0.0;
    for _ in 0..MOST_ADVANCES {
        let (separation, closing) = (distance - radius, normal.dot(from - to));
        if closing * (1.0 - time) <= separation || closing <= 0.0 {
            return 1.0;
        }
        if separation < 0.1 * radius {
            break;
        }
        time += separation / closing;
        (normal, distance) = distance_to(from + (to - from) * time);
    }
    time
}
