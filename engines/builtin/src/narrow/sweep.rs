//! Following two shapes along their exact paths, turning included, by conservative advancement.

use enginebay_api::{Rotation, Vec2};

use super::class::collide;
use super::manifold::Manifold;
use super::update::View;
use crate::body::Bodies;
use crate::contact::Contact;
use crate::math::{Pose, Vec2d, turned};
use crate::shape::{Shape, Shapes};
use crate::simd::Real;
use crate::table::{BodyIx, ShapeIx};

/// A pair that is still closing after this many advances counts as having met.
const MAX_ADVANCES: usize = 48;
/// Radians: a pair that turns less in a step is predicted well enough along a straight line.
const SLIGHT_TURN: f32 = 0.02;

/// Radians: a driven shape that turns farther in a step is a [bat](crate::direct).
pub const BAT_TURN: f32 = 0.1;

/// Whether a shape that is made to turn so far in a step is a bat. A wheel is not.
#[inline]
pub fn is_bat(shape: &Shape, turn: f32) -> bool {
    turn.abs() > BAT_TURN && shape.swing > 0.0
}

/// A stretch of a body's path, over which it moves and turns steadily.
#[derive(Clone, Copy)]
pub struct Leg {
    pub position: Vec2d,
    pub rotation: Rotation,
    pub travel: Vec2,
    pub turn: f32,
}

impl Leg {
    /// From where a body is now.
    #[inline]
    pub fn of(bodies: &Bodies, body: BodyIx, travel: Vec2, turn: f32) -> Leg {
        Leg { position: bodies.position(body), rotation: bodies.motions[body].pose.rotation, travel, turn }
    }

    /// `time` is a share of the leg, here and below.
    #[inline]
    pub fn at(&self, time: f32) -> (Vec2d, Rotation) {
        (self.position + (self.travel * time).into(), turned(self.rotation, self.turn * time))
    }

    /// One that stays where this is at a time.
    #[inline]
    pub fn held_at(&self, time: f32) -> Leg {
        let (position, rotation) = self.at(time);
        Leg { position, rotation, travel: Vec2::ZERO, turn: 0.0 }
    }
}

/// Two shapes, each on a leg of its body's path.
pub struct Sweep<'a> {
    pub shapes: &'a Shapes,
    /// [Ordered](super::ordered), for any method that collides them.
    pub pair: [ShapeIx; 2],
    pub legs: [Leg; 2],
}

impl Sweep<'_> {
    /// Body `b` as seen from `a`, and the rotation of `a`.
    fn relative(&self, time: f32) -> (Pose, Rotation) {
        let [(from, a), (to, b)] = self.legs.map(|leg| leg.at(time));
        let Vec2 { x: cos, y: sin } = a.undo(Vec2::new(b.cos, b.sin));
        (Pose { position: a.undo((to - from).into()), rotation: Rotation { cos, sin } }, a)
    }

    /// A normal in the world from `a` to `b`, and how far apart they are along it.
    pub fn separation(&self, time: f32) -> (Vec2, f32) {
        self.measure(time, |pose| {
            let Manifold { normal, separation, .. } = collide(self.shapes, self.pair, pose, 0.0);
            (Vec2::new(normal.x, normal.y), separation)
        })
    }

    /// The same by another measure, which works in the frame of `a`.
    pub fn measure(&self, time: f32, measure: impl Fn(&Pose) -> (Vec2, f32)) -> (Vec2, f32) {
        let (pose, turn) = self.relative(time);
        let (normal, separation) = measure(&pose);
        (turn.apply(normal), separation)
    }

    /// The first time at which a separation, which is `start` at first, comes within `tolerance` of a target below it.
    pub fn time_of_impact(
        &self,
        start: (Vec2, f32),
        separation: impl Fn(f32) -> (Vec2, f32),
        [target, tolerance]: [f32; 2],
    ) -> Option<f32> {
        let swing = |end: usize| self.legs[end].turn.abs() * self.shapes.table[self.pair[end]].swing;
        let (travel, turning) = (self.legs[1].travel - self.legs[0].travel, swing(0) + swing(1));
        let (mut time, (mut normal, mut distance)) = (0.0, start);
        for _ in 0..MAX_ADVANCES {
            // Along a fixed normal, no point closes faster than this.
            let (room, closing) = (distance - target, turning - normal.dot(travel));
            if closing <= 0.0 || closing * (1.0 - time) <= room {
                return None;
            }
            if room < tolerance {
                break;
            }
            time += room / closing;
            (normal, distance) = separation(time);
        }
        Some(time)
    }

    /// Gives a contact the manifold of some time, with gaps that close at that time if they are taken to change
    /// steadily from the start. It may have no points, as when the shapes are more than `reach` apart. Returns how
    /// far apart they are then.
    pub fn fill(&self, time: f32, reach: f32, contact: &mut Contact) -> f32 {
        let (pose, turn) = self.relative(time);
        let manifold = collide(self.shapes, self.pair, &pose, reach);
        let normal = Vec2::new(manifold.normal.x, manifold.normal.y);
        let (points, in_world) =
            (manifold.points.map(|point| Vec2::new(point.x, point.y)), turn.apply(normal));
        let [a, b] = self.legs;
        contact.clear_points();
        if manifold.count == 0.0 {
            return manifold.separation;
        }
        // The kernels tell an active contact by its cached normal, even where the cache is not reused.
        (contact.point_count, contact.normal, contact.cached_normal) = (manifold.count, in_world, normal);
        contact.arms = points.map(|point| [point.cross(normal), (point - pose.position).cross(normal)]);
        for (i, [arm_a, arm_b]) in contact.arms.into_iter().enumerate() {
            let opening = in_world.dot(b.travel - a.travel) + arm_b * b.turn - arm_a * a.turn;
            contact.gaps[i] = manifold.gaps[i] - opening * time;
        }
        let depth = 0.5 * (points[0] + points[1]).dot(normal);
        // The shapes never sink in as far as a sweep follows them.
        let dip =
            if time > 0.0 && manifold.count == 1.0 { (-0.5 * manifold.gaps[0]).positive_part() } else { 0.0 };
        contact.tangent_arms = [depth + dip, depth - dip - pose.position.dot(normal)];
        manifold.separation
    }
}

/// Predicts a contact again if turning brings its shapes together. A bat then strikes along the normal that it
/// has at that moment.
pub fn follow_turning(contact: &mut Contact, View { shapes, bodies, fat_boxes, horizon, .. }: &View) {
    let turns = |end: usize| {
        let turn = bodies.motions[contact.bodies[end]].spin.abs() * horizon;
        turn > SLIGHT_TURN && turn * shapes.table[contact.shapes[end]].swing > contact.margins
    };
    let matters = |end: usize| {
        let (body, turn) =
            (&bodies.table[contact.bodies[end]], bodies.motions[contact.bodies[end]].spin * horizon);
        !body.is_dynamic()
            || body.is_bullet
            || (body.has_joints && is_bat(&shapes.table[contact.shapes[end]], turn))
    };
    let [fat_a, fat_b] = contact.shapes.map(|shape| &fat_boxes[usize::from(shape)]);
    if !((turns(0) || turns(1)) && (matters(0) || matters(1)) && fat_a.overlaps(fat_b)) {
        return;
    }
    let legs = contact.bodies.map(|body| {
        let motion = &bodies.motions[body];
        Leg::of(bodies, body, motion.velocity * *horizon, motion.spin * horizon)
    });
    let sweep = Sweep { shapes, pair: contact.shapes, legs };
    let start = sweep.separation(0.0);
    if start.1 > contact.margins {
        let dip = 0.1 * contact.margins;
        match sweep.time_of_impact(start, |time| sweep.separation(time), [-dip, dip]) {
            Some(time) => _ = sweep.fill(time, contact.margins, contact),
            None => contact.clear_points(),
        }
    }
}
