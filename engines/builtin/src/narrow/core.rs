//! The cores of shapes, one to a lane, and the rule for a core that is a link of a chain.

use crate::hull::{Hull, Link};
use crate::shape::Shapes;
use crate::simd::{Indices, Mask, Part, Real, Width, Xy};

/// The sine of the angle by which a normal may lean over a chain's next link before that link takes over.
pub const CHAIN_LEAN: f32 = 0.01;

/// The first `N` corners of a [`Hull`].
#[derive(Clone, Copy)]
pub struct Core<R, const N: usize> {
    pub vertices: [Xy<R>; N],
    pub normals: [Xy<R>; N],
}

/// A face, with the score by which it was chosen.
#[derive(Clone, Copy)]
pub struct Face<R> {
    pub score: R,
    pub normal: Xy<R>,
    pub start: Xy<R>,
    pub end: Xy<R>,
}

impl<R: Real> Face<R> {
    #[inline(always)]
    pub fn when(self, mask: Mask<R>, other: Self) -> Self {
        Face {
            score: self.score.when(mask, other.score),
            normal: self.normal.when(mask, other.normal),
            start: self.start.when(mask, other.start),
            end: self.end.when(mask, other.end),
        }
    }

    #[inline(always)]
    pub fn shifted(self, by: Xy<R>) -> Self {
        Face { start: self.start + by, end: self.end + by, ..self }
    }
}

impl<R: Real, const N: usize> Core<R, N> {
    #[inline(always)]
    pub fn load<W: Width<Real = R>>(part: Part<W>, shapes: &Shapes, which: &Indices) -> Self {
        let places = shapes.hulls.places(part, which);
        let (hulls, zero) =
            (part.index(&shapes.hulls.all, &places), Xy::new(part.splat(0.0), part.splat(0.0)));
        let mut core = Core { vertices: [zero; N], normals: [zero; N] };
        for i in 0..N {
            [core.vertices[i], core.normals[i]] = Xy::pair(hulls.read(Hull::corner(i)));
        }
        core
    }

    #[inline(always)]
    pub fn turned(mut self, rotation: Xy<R>) -> Self {
        for i in 0..N {
            (self.vertices[i], self.normals[i]) =
                (self.vertices[i].turned(rotation), self.normals[i].turned(rotation));
        }
        self
    }

    #[inline(always)]
    pub fn when(mut self, mask: Mask<R>, other: &Self) -> Self {
        for i in 0..N {
            self.vertices[i] = self.vertices[i].when(mask, other.vertices[i]);
            self.normals[i] = self.normals[i].when(mask, other.normals[i]);
        }
        self
    }

    /// The first of the faces whose `base + normal · toward` is greatest.
    #[inline(always)]
    pub fn best_face(&self, bases: &[R; N], toward: Xy<R>) -> Face<R> {
        let mut best = self.face(0, bases[0], toward);
        for (i, &base) in bases.iter().enumerate().skip(1) {
            let face = self.face(i, base, toward);
            best = face.when(face.score.above(best.score), best);
        }
        best
    }

    #[inline(always)]
    fn face(&self, i: usize, base: R, toward: Xy<R>) -> Face<R> {
        let normal = self.normals[i];
        Face {
            score: base + normal.dot(toward),
            normal,
            start: self.vertices[i],
            end: self.vertices[(i + 1) % N],
        }
    }

    /// How far beyond each face the lowest of some points lies.
    #[inline(always)]
    pub fn heights<const M: usize>(&self, points: &[Xy<R>; M]) -> [R; N] {
        let mut heights = [points[0].x; N];
        for (i, height) in heights.iter_mut().enumerate() {
            let mut lowest = self.normals[i].dot(points[0]);
            for &point in &points[1..] {
                lowest = lowest.at_most(self.normals[i].dot(point));
            }
            *height = lowest - self.normals[i].dot(self.vertices[i]);
        }
        heights
    }
}

/// A [`Link`] in each lane. Other shapes go on nowhere, so that no normal leans over them.
#[derive(Clone, Copy)]
pub struct Chain<R> {
    along: Xy<R>,
    onward: [Xy<R>; 2],
}

impl<R: Real> Chain<R> {
    /// `first_normal` is the core's, turned by `rotation` already.
    #[inline(always)]
    pub fn load<W: Width<Real = R>>(
        part: Part<W>,
        (shapes, which): (&Shapes, &Indices),
        first_normal: Xy<R>,
        rotation: Xy<R>,
    ) -> Self {
        let places = shapes.hulls.places(part, which);
        let [back, forth] = Xy::pair(part.index(&shapes.hulls.links, &places).read(Link::ONWARD));
        Chain { along: first_normal.perp(), onward: [back.turned(rotation), forth.turned(rotation)] }
    }

    /// The way that the chain goes on from the end that a normal points to.
    #[inline(always)]
    pub fn onward(&self, normal: Xy<R>) -> Xy<R> {
        self.onward[1].when(normal.dot(self.along).positive(), self.onward[0])
    }

    /// Whether a normal leaves the end of the link toward the next link, which is then the nearer of the two.
    /// Heeding it would trip whatever slides across the seam.
    #[inline(always)]
    pub fn leans_onward(&self, normal: Xy<R>) -> Mask<R> {
        let lean = normal.x.like(CHAIN_LEAN);
        normal.dot(self.along).magnitude().above(lean) & normal.dot(self.onward(normal)).above(lean)
    }
}
