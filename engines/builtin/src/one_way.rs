//! One-way shapes, which hold only what arrives from their solid side.
//!
//! A contact that must not hold loses its points after the narrow phase, so neither solver nor the host sees it. It
//! is remembered for as long as the two overlap: a body that is half through must not be caught on its way out. The
//! same goes for its other shapes, and for the next piece of the same platform.

use enginebay_api::{ONE_WAY_COSINE, Vec2};

use crate::body::Bodies;
use crate::contact::Contact;
use crate::narrow::{Leg, Sweep, distance_to};
use crate::shape::Shapes;
use crate::simd::Real;
use crate::table::{BodyIx, ShapeIx};

/// The overlap with which a shape still counts as outside: a share of its inner radius, and at most so many metres. The
/// second is for one that appears there, as when it is placed too low or another engine has let it sink.
const SHALLOW: (f32, f32) = (0.25, 0.02);
const PLACED: (f32, f32) = (0.5, 0.25);
/// Metres a second: a shape that overlaps a platform and parts from it faster than this is on its way through.
const LEAVING: f32 = 0.1;

/// What turns a contact's normal away from each of its shapes.
const SIGNS: [f32; 2] = [1.0, -1.0];

/// A shape that a one-way shape has let pass in the last step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Passage {
    body: BodyIx,
    pub platform: ShapeIx,
    pub shape: ShapeIx,
    /// Whether they overlapped by more than a little, or it was only just out on the open side.
    pub is_inside: bool,
    /// Whether the shape began it by passing all one-way shapes.
    is_dropping: bool,
}

/// What decides whether a one-way shape holds.
#[derive(Clone, Copy)]
pub struct OneWay<'a> {
    pub bodies: &'a Bodies,
    pub shapes: &'a Shapes,
    /// Sorted.
    pub passages: &'a [Passage],
}

impl OneWay<'_> {
    /// Makes a contact idle if one of its shapes lets the other pass, and lists that passage. `blind_time` is the
    /// seconds of the last step in which nothing looked ahead.
    pub fn screen(&self, contact: &mut Contact, blind_time: f32, passages: &mut Vec<Passage>) {
        for end in (0..2).filter(|&end| self.shapes.is_one_way(contact.shapes[end])) {
            let (platform, shape) = (contact.shapes[end], contact.shapes[1 - end]);
            let (normal, gap) = match contact.is_active() {
                true if self.holds(contact, end, blind_time) => continue,
                true => (contact.normal, contact.gap()),
                // A link of a chain gives no points where its neighbour would.
                false if self.passage(platform, shape).is_some() => {
                    let legs = contact.bodies.map(|body| Leg::of(self.bodies, body, Vec2::ZERO, 0.0));
                    match (Sweep { shapes: self.shapes, pair: contact.shapes, legs }).separation(0.0) {
                        found @ (_, ..0.0) => found,
                        _ => continue,
                    }
                }
                false => continue,
            };
            let (before, is_below) =
                (self.passage(platform, shape), self.facing(platform, normal * SIGNS[end]) < 0.0);
            let is_inside =
                gap < -self.tolerance(shape, SHALLOW) || (is_below && before.is_some_and(|it| it.is_inside));
            let is_dropping = self.shapes.supplement(shape).passes_one_way.is_on()
                || (gap < 0.0 && before.is_some_and(|it| it.is_dropping));
            passages.push(Passage { body: contact.bodies[1 - end], platform, shape, is_inside, is_dropping });
            return contact.clear_points();
        }
    }

    /// Whether a sweep that takes one shape into another must stop there. `normal` gives the direction from the second
    /// to the first as they meet.
    pub fn stops(&self, [moving, obstacle]: [ShapeIx; 2], normal: impl Fn() -> Vec2) -> bool {
        [(obstacle, moving, 1.0), (moving, obstacle, -1.0)].into_iter().all(|(platform, shape, sign)| {
            let is_inside = |it: &Passage| (it.is_inside || it.is_dropping) && it.platform == platform;
            !self.shapes.is_one_way(platform)
                || !(self.shapes.supplement(shape).passes_one_way.is_on()
                    || self.of_body(shape).iter().any(is_inside)
                    || self.facing(platform, normal() * sign) < ONE_WAY_COSINE)
        })
    }

    /// Of an active contact, whose shape at `end` is one-way.
    fn holds(&self, contact: &Contact, end: usize, blind_time: f32) -> bool {
        let (platform, shape) = (contact.shapes[end], contact.shapes[1 - end]);
        let facing = self.facing(platform, contact.normal * SIGNS[end]);
        if self.shapes.supplement(shape).passes_one_way.is_on() {
            return false;
        }
        // What it holds may roll or tip over its edge.
        if contact.tag.is_touching() {
            return facing > 0.0;
        }
        let approach = contact.approach(self.bodies);
        let tolerance = match self.passage(platform, shape) {
            Some(Passage { is_dropping: true, .. }) => 0.0,
            Some(_) if approach < -LEAVING => -contact.margins,
            Some(_) => self.tolerance(shape, SHALLOW),
            None if approach < -LEAVING => self.tolerance(shape, SHALLOW),
            None => self.tolerance(shape, PLACED) + approach.at_least(0.0) * blind_time,
        };
        if facing < ONE_WAY_COSINE || contact.gap() < -tolerance {
            return false;
        }

        // Where the contact's points are, in the frame of the platform's body.
        let turn = self.bodies.motions[contact.bodies[end]].pose.rotation;
        let points = [0, 1].map(|point| turn.undo(contact.lever(point, end)));
        let reach = contact.margins + contact.gaps[0].abs();
        !self.of_body(shape).iter().filter(|it| it.is_inside).any(|it| match it.platform == platform {
            true => it.shape != shape,
            // What only slides on from the last piece of a floor may be passing under a ramp.
            false => {
                approach.abs() > LEAVING
                    && self.shapes.table[it.platform].body == contact.bodies[end]
                    && points.iter().any(|&point| distance_to(self.shapes, it.platform)(point).1 < reach)
            }
        })
    }

    /// The cosine of the angle between a platform's solid side and a direction in the world.
    fn facing(&self, platform: ShapeIx, normal: Vec2) -> f32 {
        let rotation = self.bodies.motions[self.shapes.table[platform].body].pose.rotation;
        rotation.apply(self.shapes.supplement(platform).one_way).dot(normal)
    }

    fn tolerance(&self, shape: ShapeIx, (share, most): (f32, f32)) -> f32 {
        (share * self.shapes.details[shape].inner_radius).at_most(most)
    }

    fn passage(&self, platform: ShapeIx, shape: ShapeIx) -> Option<&Passage> {
        self.of_body(shape).iter().find(|it| (it.platform, it.shape) == (platform, shape))
    }

    /// The passages of a shape's body.
    fn of_body(&self, shape: ShapeIx) -> &[Passage] {
        let body = self.shapes.table[shape].body;
        let rest = &self.passages[self.passages.partition_point(|it| it.body < body)..];
        &rest[..rest.partition_point(|it| it.body == body)]
    }
}
