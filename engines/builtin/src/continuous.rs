//! The last defence against tunnelling.
//!
//! Predicted contacts stop a body that keeps to its course. One that is struck or bounces within a step leaves
//! that course, so afterwards a small disc at the heart of each of its shapes is swept along the way it really
//! went. If the disc meets a wall, the body stops there with its velocity, and the next step finds the contact.
//! A body that is being crushed into a wall gets the same, however slowly it goes.

use enginebay_api::{BodyKind, Vec2};

use crate::Builtin;
use crate::body::Slot;
use crate::broad::Search;
use crate::crew::Trays;
use crate::math::Aabb;
use crate::narrow::distance_to;
use crate::table::{BodyIx, ShapeIx};

/// A body that moves less than this share of its thickness in a step cannot get its middle past a surface.
const FAST_SHARE: f32 = 0.5;
/// The swept disc's radius as a share of the shape's inner radius: small enough to clear what it slides along.
const HEART_SHARE: f32 = 0.5;
const MOST_ADVANCES: usize = 12;
/// Bodies.
const CHUNK: usize = 512;

/// The way that the heart of a shape goes in this step.
struct Way {
    shape: ShapeIx,
    ends: [Vec2; 2],
    radius: f32,
    /// The share of it that is free.
    share: f32,
}

/// Some bodies that are swept together.
#[derive(Default)]
struct Sweep {
    /// Those of one body are neighbours.
    ways: Vec<Way>,
    /// Fast bullets, which other bodies stop too, and so must wait until those have been stopped.
    bullets: Vec<BodyIx>,
}

#[derive(Default)]
pub struct Sweeps {
    trays: Trays<Sweep>,
    single: Sweep,
}

impl Builtin {
    /// Cuts short the way of each body that would cross a wall. None may have moved yet.
    pub(crate) fn stop_at_walls(&mut self) {
        let (mut sweeps, mut crew) = (std::mem::take(&mut self.sweeps), self.crew.take());
        crew.ranges_into(self.bodies.awake.len(), CHUNK, &mut sweeps.trays, |range, sweep| {
            for (&index, slot) in
                self.bodies.awake[range.clone()].iter().zip((range.start as u32 + 1..).map(Slot))
            {
                let (body, (shift, turn)) = (&self.bodies.table[index], self.solver.displacement(slot));
                if shift.length() + turn.abs() * body.reach > FAST_SHARE * body.thickness {
                    match body.is_bullet {
                        true => sweep.bullets.push(index),
                        false => self.add_ways(index, sweep),
                    }
                }
            }
            self.follow_ways(&mut sweep.ways, false);
        });
        for sweep in sweeps.trays.iter_mut() {
            self.shorten(sweep);
            self.pairs.squeezed.append(&mut sweep.bullets);
        }
        self.pairs.squeezed.sort_unstable();
        self.pairs.squeezed.dedup();
        for bullets in [false, true] {
            let chosen =
                self.pairs.squeezed.iter().filter(|&&index| self.bodies.table[index].is_bullet == bullets);
            chosen.for_each(|&index| self.add_ways(index, &mut sweeps.single));
            self.follow_ways(&mut sweeps.single.ways, bullets);
            self.shorten(&mut sweeps.single);
        }
        self.pairs.squeezed.clear();
        (self.sweeps, self.crew) = (sweeps, crew);
    }

    #[inline]
    fn add_ways(&self, index: BodyIx, sweep: &mut Sweep) {
        let (body, motion) = (&self.bodies.table[index], &self.bodies.motions[index]);
        let is_bullet = body.is_bullet;
        if !(body.is_dynamic() && (is_bullet || (self.settings.continuous.is_on() && self.broad.has_walls())))
        {
            return;
        }
        for shape in self.shapes.of(index).filter(|&shape| !self.shapes.details[shape].sensor) {
            let (center, radius) =
                (self.shapes.table[shape].center, HEART_SHARE * self.shapes.details[shape].inner_radius);
            // A heart that is all but at its body's centre need not be turned.
            let to = match center.length_squared() < 1e-4 * radius * radius {
                true => motion.pose.apply(center) + self.solver.displacement(motion.slot).0,
                false => self.solver.end_pose(motion, body.angle).apply(center),
            };
            let from = motion.pose.apply(center);
            sweep.ways.push(Way { shape, ends: [from, to], radius, share: 1.0 });
        }
    }

    /// Finds how much of each way is free, and keeps those that are not wholly so.
    fn follow_ways(&self, ways: &mut Vec<Way>, are_bullets: bool) {
        if !ways.is_empty() {
            let mut search = self.searches.take();
            self.measure_ways(ways, are_bullets, &mut search);
            self.searches.give_back(search);
            ways.retain(|way| way.share < 1.0);
        }
    }

    fn measure_ways(&self, ways: &mut [Way], are_bullets: bool, search: &mut Search) {
        for (&Way { ends: [from, to], radius, .. }, number) in ways.iter().zip(0..) {
            search.ask(number, Aabb::at(from).swept(to - from).grown(radius));
        }
        if are_bullets {
            self.broad.search(search)
        } else {
            self.broad.search_walls(search)
        }
        for (way, shape) in search.hits() {
            let (way, index) = (&mut ways[way as usize], self.shapes.table[shape].body);
            let (wall, motion) = (&self.bodies.table[index], &self.bodies.motions[index]);
            let stops = (self.bodies.details[index].properties.kind == BodyKind::STATIC
                && self.settings.continuous.is_on())
                || (are_bullets && !wall.is_bullet);
            if stops && !self.shapes.details[shape].sensor && self.can_meet([way.shape, shape]) {
                // Seen from the wall, which may have moved too.
                let wall_end =
                    if motion.is_awake() { self.solver.end_pose(motion, wall.angle) } else { motion.pose };
                let ends = [motion.pose.undo(way.ends[0]), wall_end.undo(way.ends[1])];
                way.share = way.share.min(sweep(distance_to(&self.shapes, shape), ends, way.radius));
            }
        }
    }

    fn shorten(&mut self, sweep: &mut Sweep) {
        let body_of = |way: &Way| self.shapes.table[way.shape].body;
        for ways in sweep.ways.chunk_by(|a, b| body_of(a) == body_of(b)) {
            let share = ways.iter().map(|way| way.share).fold(1.0, f32::min);
            self.solver.shorten(self.bodies.motions[body_of(&ways[0])].slot, share);
        }
        sweep.ways.clear();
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
