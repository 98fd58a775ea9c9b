//! Where two convex shapes are nearest, or deepest in each other. Everything is in the frame of body `a`.

use crate::simd::{Mask, Real, Xy};

/// Two shapes whose rotations are fixed, so that they can be collided at several positions.
pub trait Pairing<R: Real> {
    /// The manifold with body `b` at `position`. Shapes that are more than `reach` apart may get no points.
    fn at(&self, position: Xy<R>, reach: R) -> Manifold<R>;
}

#[derive(Clone, Copy, Debug)]
pub struct Manifold<R> {
    /// From `a` to `b`.
    pub normal: Xy<R>,
    /// How far apart the shapes are along the normal: a lower bound on their distance, or minus their overlap.
    pub separation: R,
    /// Midway between the surfaces, in order along the normal's perpendicular. A single point fills both places.
    pub points: [Xy<R>; 2],
    pub gaps: [R; 2],
    pub count: R,
    /// Negative if the normal is that of a face of `a`, positive if of one of `b`, and zero between two round ends.
    pub face: R,
}

impl<R: Real> Manifold<R> {
    /// Between a point on a face of the core of `a`, which has `normal`, and a point of the other core `distance` along that.
    #[inline(always)]
    pub fn single(on_a: Xy<R>, normal: Xy<R>, distance: R, [radius_a, radius_b]: [R; 2]) -> Self {
        let gap = distance - radius_a - radius_b;
        let point = on_a + normal * (radius_a + gap * 0.5);
        Manifold {
            normal,
            separation: gap,
            points: [point; 2],
            gaps: [gap; 2],
            count: gap.like(1.0),
            face: gap.like(-1.0),
        }
    }

    /// Between two round ends. `otherwise` is the normal if their centres coincide.
    #[inline(always)]
    pub fn of_discs(a: Xy<R>, b: Xy<R>, radii: [R; 2], otherwise: Xy<R>) -> Self {
        let distance = (b - a).length();
        let normal = (b - a) * (distance.like(1.0) / distance);
        let normal = normal.when(distance.above(distance.like(1e-9)), otherwise);
        Manifold { face: distance.like(0.0), ..Manifold::single(a, normal, distance, radii) }
    }

    #[inline(always)]
    pub fn when(self, mask: Mask<R>, other: Self) -> Self {
        Manifold {
            normal: self.normal.when(mask, other.normal),
            separation: self.separation.when(mask, other.separation),
            points: [self.points[0].when(mask, other.points[0]), self.points[1].when(mask, other.points[1])],
            gaps: [self.gaps[0].when(mask, other.gaps[0]), self.gaps[1].when(mask, other.gaps[1])],
            count: self.count.when(mask, other.count),
            face: self.face.when(mask, other.face),
        }
    }

    #[inline(always)]
    pub fn flipped(self) -> Self {
        let ([p, q], [g, h]) = (self.points, self.gaps);
        Manifold { normal: -self.normal, points: [q, p], gaps: [h, g], face: -self.face, ..self }
    }

    #[inline(always)]
    pub fn has_two_points(&self) -> Mask<R> {
        self.count.above(self.count.like(1.0))
    }

    /// Drops the farther of two points if its gap is above `reach`.
    #[inline(always)]
    pub fn trimmed(self, reach: R) -> Self {
        let second = self.gaps[1].below(self.gaps[0]);
        let (point, gap) =
            (self.points[1].when(second, self.points[0]), self.gaps[1].when(second, self.gaps[0]));
        let single = Manifold { points: [point; 2], gaps: [gap; 2], count: gap.like(1.0), ..self };
        single.when(self.has_two_points() & self.gaps[0].when(second, self.gaps[1]).above(reach), self)
    }
}
