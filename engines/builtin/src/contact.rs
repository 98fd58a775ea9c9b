//! A pair of solid shapes that are near each other, and what the solver needs to keep them apart.

use bytemuck::{Pod, Zeroable};
use enginebay_api::Vec2;

use crate::body::Bodies;
use crate::lanes::{Field, field};
use crate::math::Pose;
use crate::narrow::Class;
use crate::shape::Shapes;
use crate::solver::Color;
use crate::table::{BodyIx, ShapeIx};

/// Two cache lines, which kernels read and write as the eight records that are named below. An *arm* is the
/// cross product of a body's lever with the direction pushed along.
#[repr(C, align(128))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Contact {
    pub shapes: [ShapeIx; 2],
    pub bodies: [BodyIx; 2],

    skins: f32,
    /// That of shape `b`.
    swing: f32,
    radii: [f32; 2],

    /// Where body `b` was, in the frame of body `a`, when the shapes were last collided.
    seen_pose: Pose,

    /// What was found then, in that frame. With no points the normal is zero, and the gaps are a lower bound on
    /// the distance.
    seen_normal: Vec2,
    seen_gaps: [f32; 2],

    /// In the world, from `a` to `b`; zero with no points.
    pub normal: Vec2,
    /// Of each point, at the start of the step and after the solver at its end; negative in an overlap.
    pub gaps: [f32; 2],

    /// Of each point, on `a` and on `b`.
    pub arms: [[f32; 2]; 2],

    /// Two points lie along one tangent, so they share one friction constraint. These are its arms.
    pub tangent_arms: [f32; 2],
    point_count: f32,
    pub tag: Tag,

    /// Along the normal and the tangent, in the last substep. The next step starts from them.
    pub forces: [f32; 2],
    pub tangent_force: f32,
    friction: f32,
}

/// What the kernels pass by.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Tag {
    pub class: Class,
    pub color: Color,
    /// What the host has been told.
    touching: u8,
    /// A bit each for whether `a` is dynamic, whether `b` is, and whether they bounce.
    traits: u8,
}

impl Tag {
    /// The flags that say so, for a kernel that reads a tag as one number.
    pub const TOUCHING: u32 = u32::from_ne_bytes([0, 0, 1, 0]);
    pub const BOUNCES: u32 = u32::from_ne_bytes([0, 0, 0, 4]);

    #[inline]
    pub fn is_touching(self) -> bool {
        self.touching != 0
    }

    #[inline]
    pub fn set_touching(&mut self, touching: bool) {
        self.touching = touching.into();
    }

    /// Which of the two bodies impulses move.
    #[inline]
    pub fn dynamic(self) -> [bool; 2] {
        [self.traits & 1 != 0, self.traits & 2 != 0]
    }
}

impl Contact {
    pub const IDS: Field<Contact> = field!(Contact, shapes);
    pub const SIZES: Field<Contact> = field!(Contact, skins);
    pub const SEEN_POSE: Field<Contact> = field!(Contact, seen_pose);
    pub const SEEN: Field<Contact> = field!(Contact, seen_normal);
    pub const GAPS: Field<Contact> = field!(Contact, normal);
    pub const ARMS: Field<Contact> = field!(Contact, arms);
    pub const TANGENT: Field<Contact> = field!(Contact, tangent_arms);
    pub const FORCES: Field<Contact> = field!(Contact, forces);

    /// Metres: a pair that was seen this far off has moved too far since for that to be of use.
    pub const NEVER_SEEN: f32 = 1e12;

    /// The shapes must be in the order that the narrow phase wants.
    #[inline]
    pub fn new(pair: [ShapeIx; 2], shapes: &Shapes, bodies: &Bodies) -> Contact {
        let ([a, b], surfaces) =
            (pair.map(|shape| &shapes.table[shape]), pair.map(|shape| &shapes.details[shape].surface));
        let [dynamic_a, dynamic_b] = [a, b].map(|shape| u8::from(bodies.table[shape.body].is_dynamic()));
        let bounces = u8::from(surfaces.iter().any(|surface| surface.restitution > 0.0));
        let traits = dynamic_a | dynamic_b << 1 | bounces << 2;
        Contact {
            shapes: pair,
            bodies: [a.body, b.body],
            skins: a.skin + b.skin,
            swing: b.swing,
            radii: [a.radius, b.radius],
            seen_pose: Pose { position: Vec2::splat(Contact::NEVER_SEEN), ..Pose::default() },
            tag: Tag { class: Class::of(a, b), color: Color::NONE, touching: 0, traits },
            friction: (surfaces[0].friction * surfaces[1].friction).sqrt(),
            ..Contact::zeroed()
        }
    }

    /// Whether the shapes touch, or may in this step, so that the solver gets the contact.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.point_count > 0.0
    }

    #[inline]
    pub fn point_count(&self) -> usize {
        usize::from(self.point_count > 0.0) + usize::from(self.point_count > 1.0)
    }

    /// The bodies, with the world in place of one that impulses do not move.
    #[inline]
    pub fn moved(&self) -> [BodyIx; 2] {
        std::array::from_fn(|end| if self.tag.dynamic()[end] { self.bodies[end] } else { BodyIx::WORLD })
    }

    pub fn restitution(&self, shapes: &Shapes) -> f32 {
        let [a, b] = self.shapes.map(|shape| shapes.details[shape].surface.restitution);
        a.max(b)
    }
}
