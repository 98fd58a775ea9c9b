//! Manifolds with a circle.

use super::core::{Chain, Core};
use super::manifold::{Manifold, Pairing};
use crate::simd::{Real, Xy};

/// Two circles, each about the centre of its body.
pub struct Circles<R> {
    pub radii: [R; 2],
}

impl<R: Real> Pairing<R> for Circles<R> {
    #[inline(always)]
    fn at(&self, position: Xy<R>, _: R) -> Manifold<R> {
        Manifold::of_discs(position.like(0.0, 0.0), position, self.radii, position.like(0.0, 1.0))
    }
}

/// Any shape, and a circle.
pub struct WithDisc<R, const N: usize> {
    core: Core<R, N>,
    chain: Option<Chain<R>>,
    /// The circle's, from the centre of its body.
    center: Xy<R>,
    heights: [R; N],
    radii: [R; 2],
}

impl<R: Real, const N: usize> WithDisc<R, N> {
    #[inline(always)]
    pub fn new(core: Core<R, N>, chain: Option<Chain<R>>, center: Xy<R>, radii: [R; 2]) -> Self {
        WithDisc { heights: core.heights(&[center]), core, chain, center, radii }
    }
}

impl<R: Real, const N: usize> Pairing<R> for WithDisc<R, N> {
    /// The nearest point is on the face that the centre lies farthest beyond, or is one of that face's ends.
    #[inline(always)]
    fn at(&self, position: Xy<R>, reach: R) -> Manifold<R> {
        let (center, face) = (position + self.center, self.core.best_face(&self.heights, position));
        let edge = face.end - face.start;
        let (before, past) =
            (!(center - face.start).dot(edge).positive(), (center - face.end).dot(edge).positive());
        let end = face.start.when(before, face.end);
        let on_corner = Manifold::of_discs(end, center, self.radii, face.normal);
        let on_face =
            Manifold::single(center - face.normal * face.score, face.normal, face.score, self.radii);
        let mut manifold = on_corner.when(before | past, on_face);
        if let Some(chain) = &self.chain {
            // A circle that is about to roll through a hollow onto this link must meet its face, or it would sink in.
            let is_onward = chain.leans_onward(manifold.normal);
            let is_hollow = chain.onward(manifold.normal).dot(face.normal).positive();
            let is_near = (center - end).cross(face.normal).magnitude().below(reach.at_most(self.radii[1]))
                & on_face.separation.above(-reach * 0.1);
            manifold = on_face.when(
                is_onward & is_hollow & is_near,
                Manifold { count: manifold.count.only(!is_onward), ..manifold },
            );
        }
        manifold
    }
}
