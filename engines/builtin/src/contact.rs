//! A pair of solid shapes that are near each other, and what the solver needs to keep them apart.

use enginebay_api::{Surface, Vec2};

use crate::math::Pose;
use crate::solver::Place;
use crate::table::{BodyIx, ShapeIx};

/// One point of a contact. An *arm* is the cross product of a body's lever with the direction pushed along.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub arm_a: f32,
    pub arm_b: f32,
    /// At the start of the step; negative in an overlap.
    pub gap: f32,
    /// Along the normal, in the last substep. The next step starts from it.
    pub force: f32,
}

/// What the narrow phase last found, in the frame of body `a`.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// Where body `b` was.
    pub pose: Pose,
    pub normal: Vec2,
    /// The points' gaps; with no points, the first is a lower bound on the distance.
    pub gaps: [f32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub shapes: [ShapeIx; 2],
    pub bodies: [BodyIx; 2],
    pub friction: f32,
    pub restitution: f32,
    /// In the world, from `a` to `b`.
    pub normal: Vec2,
    /// Two points lie along one tangent, so they share one friction constraint. These are its arms.
    pub tangent_arms: [f32; 2],
    pub tangent_force: f32,
    pub points: [Point; 2],
    pub point_count: u8,
    /// What the host has been told.
    pub touching: bool,
    /// Whether `memory` holds anything.
    pub remembers: bool,
    /// Where the solver has it in this step, and had it in the last.
    pub place: Place,
    pub tier: u8,
    pub memory: Memory,
}

impl Contact {
    pub fn new(shapes: [ShapeIx; 2], bodies: [BodyIx; 2], [a, b]: [&Surface; 2]) -> Contact {
        Contact {
            shapes,
            bodies,
            friction: (a.friction * b.friction).sqrt(),
            restitution: a.restitution.max(b.restitution),
            normal: Vec2::ZERO,
            tangent_arms: [0.0; 2],
            tangent_force: 0.0,
            points: [Point::default(); 2],
            point_count: 0,
            touching: false,
            remembers: false,
            place: Place::NONE,
            tier: 0,
            memory: Memory { pose: Pose::default(), normal: Vec2::ZERO, gaps: [0.0; 2] },
        }
    }

    /// Whether the shapes touch, or may in this step, so that the solver gets the contact.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.point_count > 0
    }

    #[inline]
    pub fn points(&self) -> &[Point] {
        &self.points[..self.point_count.into()]
    }
}
