//! A pair of solid shapes that are near each other, and what the solver needs to keep them apart.

use bytemuck::{Pod, Zeroable};
use enginebay_api::Vec2;

use crate::body::Bodies;
use crate::graph::Color;
use crate::math::Pose;
use crate::shape::Shapes;
use crate::simd::{Field, Real, field};
use crate::table::{BodyIx, ShapeIx};

/// Metres: shapes begin to touch at a gap below the first, and cease at one above the second.
pub const TOUCH_GAPS: [f32; 2] = [0.002, 0.01];

/// Metres: an overlap with a wall that is deeper than this may end on its other side.
pub const SQUEEZED: f32 = 0.01;

/// Metres a second: a contact that closes faster than this has been struck.
pub const STRIKING: f32 = 0.5;

/// Which kernel of the narrow phase a pair needs.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Class(pub u8);

/// Two cache lines, which kernels read and write as the eight records that are named below. An *arm* is the
/// cross product of a body's lever with the direction pushed along.
#[repr(C, align(128))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Contact {
    pub shapes: [ShapeIx; 2],
    pub bodies: [BodyIx; 2],

    pub margins: f32,
    /// That of shape `b`.
    swing: f32,
    radii: [f32; 2],

    /// Where body `b` was, in the frame of body `a`, when the shapes were last collided.
    pub cached_pose: Pose,

    /// What was found then, in that frame. With no points the normal is zero, and the gaps are a lower bound on
    /// the distance.
    pub cached_normal: Vec2,
    cached_gaps: [f32; 2],

    /// In the world, from `a` to `b`; zero with no points.
    pub normal: Vec2,
    /// Of each point, at the start of the step and after the solver at its end; negative in an overlap.
    pub gaps: [f32; 2],

    /// Of each point, on `a` and on `b`.
    pub arms: [[f32; 2]; 2],

    /// Two points lie along one tangent, so they share one friction constraint. These are its arms.
    pub tangent_arms: [f32; 2],
    pub point_count: f32,
    pub tag: Tag,

    /// Along the normal and the tangent, in the last substep. The next step starts from them.
    pub forces: [f32; 2],
    pub tangent_force: f32,
    pub friction: f32,
}

/// What the kernels pass by.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Tag {
    pub class: Class,
    pub color: Color,
    /// What the host has been told.
    touching: u8,
    /// A bit each for whether `a` is dynamic, whether `b` is, whether they bounce, whether they are swept, whether they
    /// have a belt or rolling resistance, whether either is one-way, whether a blow is expected, and whether two dynamic bodies include a compound.
    traits: u8,
}

impl Tag {
    /// The flags that say so, for a kernel that reads a tag as one number.
    pub const TOUCHING: u32 = u32::from_ne_bytes([0, 0, 1, 0]);
    pub const BOUNCES: u32 = u32::from_ne_bytes([0, 0, 0, 4]);
    pub const SURFACED: u32 = u32::from_ne_bytes([0, 0, 0, 16]);

    #[inline]
    pub fn is_touching(self) -> bool {
        self.touching != 0
    }

    #[inline]
    pub fn set_touching(&mut self, touching: bool) {
        self.touching = touching.into();
    }

    /// Whether the narrow phase follows the pair's turning exactly: one body is kinematic, or both are dynamic
    /// and one is a bullet or may be a [bat](crate::direct).
    #[inline]
    pub fn is_swept(self) -> bool {
        self.traits & 8 != 0
    }

    /// Whether either shape is a belt or resists rolling.
    #[inline]
    pub fn is_surfaced(self) -> bool {
        self.traits & 16 != 0
    }

    #[inline]
    pub fn is_one_way(self) -> bool {
        self.traits & 32 != 0
    }

    /// Whether the contact became active in the last step for a blow that may not have come yet.
    #[inline]
    pub fn expects_blow(self) -> bool {
        self.traits & 64 != 0
    }

    #[inline]
    pub fn set_expects_blow(&mut self, expects: bool) {
        self.traits = self.traits & !64 | u8::from(expects) << 6;
    }

    /// Whether either shape is ground to the other, and may have [seams](crate::seams): its body is not dynamic, or is a compound.
    #[inline]
    pub fn has_ground(self) -> bool {
        self.traits & (1 | 2 | 128) != 1 | 2
    }

    /// For two dynamic bodies, and for as long as the contact lasts.
    #[inline]
    pub fn ignore_seams(&mut self) {
        self.traits &= !128;
    }

    /// Which of the two bodies impulses move.
    #[inline]
    pub fn dynamic(self) -> [bool; 2] {
        [self.traits & 1 != 0, self.traits & 2 != 0]
    }
}

impl Contact {
    pub const IDS: Field<Contact> = field!(Contact, shapes);
    pub const SIZES: Field<Contact> = field!(Contact, margins);
    pub const CACHED_POSE: Field<Contact> = field!(Contact, cached_pose);
    pub const CACHED: Field<Contact> = field!(Contact, cached_normal);
    pub const GAPS: Field<Contact> = field!(Contact, normal);
    pub const ARMS: Field<Contact> = field!(Contact, arms);
    pub const TANGENT: Field<Contact> = field!(Contact, tangent_arms);
    pub const FORCES: Field<Contact> = field!(Contact, forces);

    /// Metres: a cached pose this far off is never reused.
    pub const NOT_CACHED: f32 = 1e12;

    /// The shapes must be in the order that the narrow phase wants.
    #[inline]
    pub fn new(pair: [ShapeIx; 2], class: Class, shapes: &Shapes, bodies: &Bodies) -> Contact {
        let ([a, b], surfaces) =
            (pair.map(|shape| &shapes.table[shape]), pair.map(|shape| &shapes.details[shape].surface));
        let [dynamic_a, dynamic_b] = [a, b].map(|shape| u8::from(bodies.table[shape.body].is_dynamic()));
        let bounces = u8::from(surfaces.iter().any(|surface| surface.restitution > 0.0));
        let is_swept = match dynamic_a & dynamic_b {
            0 => [a, b].iter().all(|shape| bodies.details[shape.body].can_move()),
            _ => [a, b].iter().any(|shape| {
                bodies.table[shape.body].is_bullet
                    || (bodies.table[shape.body].has_joints && shape.swing > 0.0)
            }),
        };
        let mut traits = dynamic_a | dynamic_b << 1 | bounces << 2 | u8::from(is_swept) << 3;
        if dynamic_a & dynamic_b != 0 {
            traits |= u8::from(shapes.is_compound(a.body) || shapes.is_compound(b.body)) << 7;
        }
        if shapes.any_supplement {
            for more in pair.map(|shape| shapes.supplement(shape)) {
                traits |= u8::from(more.surface_speed != 0.0 || more.rolling_resistance > 0.0) << 4;
                traits |= u8::from(more.one_way != Vec2::ZERO) << 5;
            }
        }
        Contact {
            shapes: pair,
            bodies: [a.body, b.body],
            margins: a.margin + b.margin,
            swing: b.swing,
            radii: a.radii(b),
            cached_pose: Pose { position: Vec2::splat(Contact::NOT_CACHED), ..Pose::default() },
            tag: Tag { class, color: Color::NONE, touching: 0, traits },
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
        // The top bits of 0, 1 and 2 as reals are those numbers.
        (self.point_count.to_bits() >> 29 & 3) as usize
    }

    /// Metres, at the nearer point.
    #[inline]
    pub fn gap(&self) -> f32 {
        self.gaps[0].at_most(self.gaps[1])
    }

    /// Whether it has no ground, is neither swept nor expecting a blow, and has a colour if and only if it
    /// is active.
    #[inline]
    pub fn is_routine(&self) -> bool {
        let Tag { color, traits, .. } = self.tag;
        (traits & (1 | 2 | 8 | 64 | 128) == 1 | 2)
            & (color.is_shared() == (self.point_count() > 0))
            & (color != Color::OVERFLOW)
    }

    /// The bodies, with the world in place of one that impulses do not move.
    #[inline]
    pub fn moved(&self) -> [BodyIx; 2] {
        std::array::from_fn(|end| if self.tag.dynamic()[end] { self.bodies[end] } else { BodyIx::WORLD })
    }

    /// The body that is awake, if the other is not.
    pub fn body_against_wall(&self, bodies: &Bodies) -> Option<BodyIx> {
        let [a, b] = self.bodies.map(|body| bodies.motions[body].is_awake());
        (a != b).then_some(self.bodies[usize::from(b)])
    }

    /// That body, if it is so deep in the wall that it may end on the other side.
    pub fn squeezed_body(&self, bodies: &Bodies) -> Option<BodyIx> {
        let depth = -self.gap();
        self.body_against_wall(bodies)
            .filter(|&body| depth > SQUEEZED.at_most(bodies.table[body].crushing_depth()))
    }

    /// From the centre of the body at one end to a point. The two arms are its parts along the normal and across it.
    #[inline]
    pub fn lever(&self, point: usize, end: usize) -> Vec2 {
        self.normal * self.tangent_arms[end] - self.normal.perp() * self.arms[point][end]
    }

    /// Metres a second, at the point that closes faster.
    #[inline]
    pub fn approach(&self, bodies: &Bodies) -> f32 {
        let [a, b] = self.bodies.map(|body| &bodies.motions[body]);
        let [first, second] = self.arms.map(|[arm_a, arm_b]| arm_a * a.spin - arm_b * b.spin);
        (a.velocity - b.velocity).dot(self.normal) + first.at_least(second)
    }

    /// Makes it idle, with nothing cached.
    pub fn clear_points(&mut self) {
        (self.point_count, self.normal, self.forces, self.tangent_force) = Default::default();
        (self.cached_pose.position, self.cached_normal) = (Vec2::splat(Contact::NOT_CACHED), Vec2::ZERO);
    }

    /// The rate along the tangent at which the two surfaces move together.
    pub fn belt_speed(&self, shapes: &Shapes) -> f32 {
        -self.shapes.iter().map(|&shape| shapes.supplement(shape).surface_speed).sum::<f32>()
    }

    /// The coefficient, which is zero if nothing round can roll, and the radius of what rolls.
    pub fn rolling_resistance(&self, shapes: &Shapes) -> (f32, f32) {
        let [a, b] = self.shapes.map(|shape| shapes.supplement(shape).rolling_resistance);
        let radius =
            (0..2).filter(|&end| self.tag.dynamic()[end]).map(|end| self.radii[end]).fold(0.0, f32::at_least);
        (if radius > 0.0 { a.at_least(b) } else { 0.0 }, radius)
    }

    pub fn restitution(&self, shapes: &Shapes) -> f32 {
        let [a, b] = self.shapes.map(|shape| f32::from_bits(shapes.restitutions[shape]));
        a.at_least(b)
    }
}
