//! Which kernel a pair of shapes needs.

use enginebay_api::{MAX_VERTICES, Vec2};

use super::core::{Chain, Core};
use super::discs::{Circles, WithDisc};
use super::hulls::HullPair;
use super::manifold::{Manifold, Pairing};
use crate::body::Bodies;
use crate::contact::{Class, Contact};
use crate::math::Pose;
use crate::shape::{FEW, Shape, Shapes};
use crate::simd::{Indices, Part, Scalar, Width, Xy};
use crate::table::ShapeIx;

// A class is a set of the bits below, or `CIRCLES`.
impl Class {
    const DISC: u8 = 1;
    const MANY: u8 = 2;
    const CHAIN: u8 = 4;
    /// Two circles, each about the centre of its body. They need neither a frame nor a memory.
    pub const CIRCLES: Class = Class(8);
    pub const COUNT: usize = 9;

    /// If only one is a circle, it must be `b`.
    #[inline]
    pub fn of(a: &Shape, b: &Shape) -> Class {
        if a.is_circle() && a.swing + b.swing == 0.0 {
            return Class::CIRCLES;
        }
        let bit = |holds: bool, bit: u8| u8::from(holds) * bit;
        let either = |flag: u32| a.has(flag) | b.has(flag);
        let has_many = either(Shape::HAS_MANY_FACES);
        Class(
            bit(b.is_circle(), Class::DISC)
                | bit(has_many, Class::MANY)
                | bit(either(Shape::IS_LINK), Class::CHAIN),
        )
    }

    pub fn all() -> impl Iterator<Item = Class> {
        (0..Class::COUNT as u8).map(Class)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn has_disc(self) -> bool {
        self.0 & Class::DISC != 0
    }

    #[inline]
    pub fn has_many_vertices(self) -> bool {
        self.0 & Class::MANY != 0
    }

    #[inline]
    fn has_chain(self) -> bool {
        self.0 & Class::CHAIN != 0
    }
}

/// A pair in the order that the kernels want: a circle second, and otherwise first the shape that swings wider,
/// from whose frame a path is predicted best.
#[inline]
pub fn ordered([a, b]: [ShapeIx; 2], shapes: &Shapes) -> [ShapeIx; 2] {
    let rank = |index: ShapeIx| (!shapes.table[index].is_circle(), shapes.table[index].swing);
    if rank(a) < rank(b) { [b, a] } else { [a, b] }
}

/// The pair must be [`ordered`].
#[inline]
pub fn new_contact(pair: [ShapeIx; 2], shapes: &Shapes, bodies: &Bodies) -> Contact {
    Contact::new(pair, Class::of(&shapes.table[pair[0]], &shapes.table[pair[1]]), shapes, bodies)
}

/// A pair of shapes of one class in each lane.
#[derive(Clone, Copy)]
pub struct ShapePairs<'a, W: Width> {
    pub part: Part<W>,
    pub class: Class,
    pub shapes: &'a Shapes,
    pub pairs: &'a [Indices; 2],
    pub radii: [W::Real; 2],
    pub margins: W::Real,
    /// Of body `b`, as seen from `a`.
    pub rotation: Xy<W::Real>,
}

impl<W: Width> ShapePairs<'_, W> {
    #[inline(always)]
    pub fn with_disc<const N: usize>(self) -> WithDisc<W::Real, N> {
        let core = Core::load(self.part, self.shapes, &self.pairs[0]);
        let [center, _] =
            Xy::pair(self.part.index(self.shapes.table.all(), &self.pairs[1]).read(Shape::ROUNDING));
        let chain = if self.class.has_chain() { Some(self.chain(0, core.normals[0])) } else { None };
        WithDisc::new(core, chain, center.turned(self.rotation), self.radii)
    }

    #[inline(always)]
    pub fn hulls<const N: usize>(self) -> HullPair<W::Real, N> {
        let a = Core::load(self.part, self.shapes, &self.pairs[0]);
        let b = Core::load(self.part, self.shapes, &self.pairs[1]).turned(self.rotation);
        let chains = if self.class.has_chain() {
            Some([self.chain(0, a.normals[0]), self.chain(1, b.normals[0])])
        } else {
            None
        };
        HullPair::new([a, b], chains, self.radii, self.margins)
    }

    #[inline(always)]
    fn chain(self, side: usize, first_normal: Xy<W::Real>) -> Chain<W::Real> {
        let rotation = if side == 0 { self.rotation.like(1.0, 0.0) } else { self.rotation };
        Chain::load(self.part, (self.shapes, &self.pairs[side]), first_normal, rotation)
    }
}

const ALONE: Part<Scalar> = Part { width: Scalar, first_lane: 0 };

fn alone(shape: ShapeIx) -> Indices {
    Indices([shape.0; _])
}

/// The manifold of one pair, where `pose` places body `b`. Shapes more than `reach` apart may get no points.
pub fn collide(shapes: &Shapes, pair: [ShapeIx; 2], pose: &Pose, reach: f32) -> Manifold<f32> {
    let [a, b] = pair.map(|shape| &shapes.table[shape]);
    let (class, radii, position) = (Class::of(a, b), a.radii(b), pose.position.into());
    let (margins, rotation) = (a.margin + b.margin, Xy::new(pose.rotation.cos, pose.rotation.sin));
    let shape_pairs =
        ShapePairs { part: ALONE, class, shapes, pairs: &pair.map(alone), radii, margins, rotation };
    match (class.has_disc(), class.has_many_vertices()) {
        _ if class == Class::CIRCLES => Circles { radii }.at(position, reach),
        (true, _) => shape_pairs.with_disc::<MAX_VERTICES>().at(position, reach),
        (false, false) => shape_pairs.hulls::<FEW>().at(position, reach),
        (false, true) => shape_pairs.hulls::<MAX_VERTICES>().at(position, reach),
    }
}

/// The normal from a shape to any point in its body's frame, and how far outside the shape that point lies.
pub fn distance_to(shapes: &Shapes, shape: ShapeIx) -> impl Fn(Vec2) -> (Vec2, f32) {
    let (core, radius) =
        (Core::<f32, MAX_VERTICES>::load(ALONE, shapes, &alone(shape)), shapes.table[shape].radius);
    let pairing = WithDisc::new(core, None, Vec2::ZERO.into(), [radius, 0.0]);
    move |point| {
        let Manifold { normal, separation, .. } = pairing.at(point.into(), 0.0);
        (Vec2::new(normal.x, normal.y), separation)
    }
}
