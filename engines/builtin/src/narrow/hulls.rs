//! Manifolds of two shapes that have faces: the separating axis test, and then clipping.

use super::core::{CHAIN_LEAN, Chain, Core, Face};
use super::manifold::{Manifold, Pairing};
use crate::simd::{Real, Xy};

/// Metres: a face of `b` must be better than the best of `a` by this much, so that ties do not flicker.
const FACE_BIAS: f32 = 1e-4;
/// Sharp corners that overlap sideways by less than this share of the two margins slip past each other. That is
/// what lets a box, sunk a hair into one tile, slide onto the next.
const GRAZE_SHARE: f32 = 0.25;

pub struct HullPair<R, const N: usize> {
    /// That of `b` is turned but not shifted.
    cores: [Core<R, N>; 2],
    chains: Option<[Chain<R>; 2]>,
    /// How far each core lies beyond each face of the other, while the bodies' centres coincide.
    heights: [[R; N]; 2],
    radii: [R; 2],
    graze: R,
}

impl<R: Real, const N: usize> HullPair<R, N> {
    #[inline(always)]
    pub fn new([a, b]: [Core<R, N>; 2], chains: Option<[Chain<R>; 2]>, radii: [R; 2], margins: R) -> Self {
        let heights = [a.heights(&b.vertices), b.heights(&a.vertices)];
        HullPair { cores: [a, b], chains, heights, radii, graze: margins * GRAZE_SHARE }
    }
}

impl<R: Real, const N: usize> Pairing<R> for HullPair<R, N> {
    #[inline(always)]
    fn at(&self, position: Xy<R>, reach: R) -> Manifold<R> {
        let ([a, b], [radius_a, radius_b]) = (&self.cores, self.radii);
        let (face_a, face_b) =
            (a.best_face(&self.heights[0], position), b.best_face(&self.heights[1], -position));
        let mut flip = face_b.score.above(face_a.score + FACE_BIAS);
        if let Some([chain, _]) = &self.chains {
            // A shape pressed into a hollow of a chain would be disowned by both links, so each holds it by its
            // own face.
            let is_hollow = chain.onward(-face_b.normal).dot(face_a.normal).above(reach.like(-CHAIN_LEAN));
            flip = flip & !(face_b.score.negative() & chain.leans_onward(-face_b.normal) & is_hollow);
        }
        let face = face_b.shifted(position).when(flip, face_a);
        let radii = [radius_b.when(flip, radius_a), radius_a.when(flip, radius_b)];
        let mut manifold = Manifold::single(face.start, face.normal, face.score, radii);
        manifold.count = reach.like(0.0);

        let near = !manifold.separation.above(reach);
        if R::any(near) {
            let (incident, shift) = (a.when(flip, b), position.like(0.0, 0.0).when(flip, position));
            manifold = against_face(face, &incident, shift, radii, self.graze).when(near, manifold);
        }
        manifold = manifold.flipped().when(flip, manifold);
        if let Some([a, b]) = &self.chains {
            manifold.count =
                manifold.count.only(!(a.leans_onward(manifold.normal) | b.leans_onward(-manifold.normal)));
        }
        manifold
    }
}

/// Clips the most opposed edge of the `incident` core, moved by `shift`, to the width of a face. The face's score
/// is how far beyond it that core lies.
#[inline(always)]
fn against_face<R: Real, const N: usize>(
    Face { score: height, normal, start, end }: Face<R>,
    incident: &Core<R, N>,
    shift: Xy<R>,
    radii: [R; 2],
    graze: R,
) -> Manifold<R> {
    // From here on, x runs along the face and y out of it. The opposed edge runs the other way: its end is low.
    let (zero, axes) = (height.like(0.0), Axes { origin: start, normal });
    let (width, edge) = (normal.cross(end - start), incident.best_face(&[zero; N], -normal).shifted(shift));
    let (low, high) = (axes.onto(edge.end), axes.onto(edge.start));
    let deepest = low.when(low.y.below(high.y), high);
    let beside = high.x.negative() | low.x.above(width);

    let slope = (high.y - low.y) / (high.x - low.x);
    let mut clipped = Manifold::single(axes.out_of(Xy::new(deepest.x, zero)), normal, deepest.y, radii);
    let single = clipped;
    for (i, end) in [low, high].into_iter().enumerate() {
        let x = end.x.positive_part().at_most(width);
        clipped.gaps[i] = end.y + (x - end.x) * slope - radii[0] - radii[1];
        clipped.points[i] = axes.out_of(Xy::new(x, radii[0] + clipped.gaps[i] * 0.5));
    }
    (clipped.separation, clipped.count) = (height - radii[0] - radii[1], zero + 2.0);
    let mut manifold = single.when(beside | (high.x - low.x).below(zero + 1e-5), clipped);

    let rounded = (radii[0] + radii[1]).positive();
    if R::any(!rounded) {
        let (mut left, mut right) = (low.x, high.x);
        for &vertex in &incident.vertices {
            let x = axes.onto(vertex + shift).x;
            (left, right) = (left.at_most(x), right.at_least(x));
        }
        let grazes = right.at_most(width - left).below(graze.at_most((right - left).at_most(width) * 0.1));
        let misses = !rounded & (grazes | (beside & height.positive()));
        manifold.separation = clipped.separation.when(misses, manifold.separation);
        manifold.count = manifold.count.only(!misses);
    }

    // Past the face's end, two rounded corners may be nearest, and then no face gives the normal.
    let overhangs = rounded & (height.positive() | beside) & (deepest.x.negative() | deepest.x.above(width));
    if R::any(overhangs) {
        let (corner, span) = (Xy::new(deepest.x.positive_part().at_most(width), zero), high - low);
        let share = (corner - low).dot(span) * span.dot(span).inverse_or_zero();
        let nearest = low + span * share.positive_part().at_most(zero + 1.0);
        let is_tip = !(share.positive() & share.below(zero + 1.0));
        let on_corners = beside | (is_tip & (nearest.x.negative() | nearest.x.above(width)));
        let discs = Manifold::of_discs(axes.out_of(corner), axes.out_of(nearest), radii, normal);
        manifold = discs.when(overhangs & on_corners, manifold);
    }
    manifold
}

/// Coordinates along a face from its start, and out of it.
struct Axes<R> {
    origin: Xy<R>,
    normal: Xy<R>,
}

impl<R: Real> Axes<R> {
    #[inline(always)]
    fn onto(&self, point: Xy<R>) -> Xy<R> {
        Xy::new(self.normal.cross(point - self.origin), self.normal.dot(point - self.origin))
    }

    #[inline(always)]
    fn out_of(&self, point: Xy<R>) -> Xy<R> {
        self.origin + self.normal.perp() * point.x + self.normal * point.y
    }
}
