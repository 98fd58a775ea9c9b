//! The last defence against tunnelling.
//!
//! Predicted contacts stop a body that keeps to its course. One that is struck or bounces within a step leaves
//! that course, so afterwards a small disc at the heart of each of its shapes is swept along the way it really
//! went. If the disc meets a wall, the body stops there with its velocity, and the next step finds the contact.
//! A body that is being crushed into a wall gets the same, however slowly it goes.

use enginebay_api::{BodyKind, Vec2};

use crate::Builtin;
use crate::body::Slot;
use crate::math::{Aabb, Pose};
use crate::narrow::manifold::with_disc;
use crate::shape::Convex;
use crate::table::BodyIx;

/// A body that moves less than this share of its thickness in a step cannot get its middle past a surface.
const FAST_SHARE: f32 = 0.5;
/// The swept disc's radius as a share of the shape's inner radius: small enough to clear what it slides along.
const HEART_SHARE: f32 = 0.5;
const MOST_ADVANCES: usize = 12;

impl Builtin {
    /// Cuts short the way of each body that would cross a wall. None may have moved yet.
    pub(crate) fn stop_at_walls(&mut self) {
        for place in 0..self.bodies.awake.len() {
            let index = self.bodies.awake[place];
            let (body, (shift, turn)) =
                (&self.bodies.table[index], self.solver.displacement(Slot(place as u32 + 1)));
            if shift.length() + turn.abs() * body.reach > FAST_SHARE * body.thickness {
                self.stop_at_wall(index);
            }
        }
        while let Some(index) = self.pairs.squeezed.pop() {
            self.stop_at_wall(index);
        }
    }

    fn stop_at_wall(&mut self, index: BodyIx) {
        let (body, motion) = (&self.bodies.table[index], self.bodies.motions[index]);
        if body.is_dynamic() && (self.settings.continuous.is_on() || body.properties.bullet.is_on()) {
            let share = self.free_share(index, &self.solver.end_pose(&motion, body.angle));
            self.solver.shorten(motion.slot, share);
        }
    }

    /// The share of the way from its present pose to `end` that a body may go.
    fn free_share(&mut self, index: BodyIx, end: &Pose) -> f32 {
        let (body, start) = (&self.bodies.table[index], self.bodies.motions[index].pose);
        let mut found = std::mem::take(&mut self.pairs.found);
        let mut share = 1.0_f32;
        for own in self.shapes.list(body.first_shape).filter(|&shape| !self.shapes.details[shape].sensor) {
            let (center, radius) =
                (self.shapes.table[own].center, HEART_SHARE * self.shapes.details[own].inner_radius);
            let (from, to) = (start.apply(center), end.apply(center));
            self.broad.search(&Aabb::at(from).swept(to - from).grown(radius), &mut found);
            for &shape in found.shapes() {
                let wall = self.shapes.convex(shape);
                let (properties, motion) =
                    (&self.bodies.table[wall.shape.body].properties, &self.bodies.motions[wall.shape.body]);
                let stops = (properties.kind == BodyKind::STATIC && self.settings.continuous.is_on())
                    || (body.properties.bullet.is_on() && !properties.bullet.is_on());
                if stops && !self.shapes.details[shape].sensor && self.can_meet([own, shape]) {
                    // Seen from the wall, which may have moved too.
                    let wall_end = self.solver.end_pose(motion, self.bodies.table[wall.shape.body].angle);
                    share = share.min(sweep(wall, motion.pose.undo(from), wall_end.undo(to), radius));
                }
            }
        }
        self.pairs.found = found;
        share
    }
}

/// The share of the way from `from` to `to` that a disc goes before it meets a shape.
fn sweep(wall: Convex, from: Vec2, to: Vec2, radius: f32) -> f32 {
    let distance = with_disc(wall, from, 0.0).separation;
    if distance <= 0.0 {
        return 1.0;
    }
    // A disc that starts in the wall shrinks, so that it can slide along. It must not shrink to nothing, or it
    // would creep across step by step.
    let radius = radius.min(0.5 * distance).max((0.25 * radius).min(0.999 * distance));
    let mut time = 0.0;
    for _ in 0..MOST_ADVANCES {
        let nearest = with_disc(wall, from + (to - from) * time, radius);
        let closing = nearest.normal.dot(from - to);
        if closing * (1.0 - time) <= nearest.separation || closing <= 0.0 {
            return 1.0;
        }
        if nearest.separation < 0.1 * radius {
            break;
        }
        time += nearest.separation / closing;
    }
    time
}
