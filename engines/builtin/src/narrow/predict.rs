//! Looking ahead along the path of a fast pair.
//!
//! `b` is moved along its path to where it would strike, and the manifold found there is measured back to the
//! present. The solver then lets the gap close and no more. So nothing sinks in before it is noticed, the normal
//! is that of the real impact, and a near miss is left alone.

use super::manifold::{Manifold, Pairing};
use crate::simd::{Mask, Real, Xy};

/// A path is followed until it dips in by this share of the two margins. One that never does is a miss.
const DIP_SHARE: f32 = 0.1;
/// Each advance along the path is a step of Newton's method, so few are ever needed.
const MAX_ADVANCES: usize = 6;

/// How `b` moves in this step, as seen from `a`.
#[derive(Clone, Copy)]
pub struct Path<R> {
    pub start: Xy<R>,
    pub travel: Xy<R>,
    /// The most that turning moves its surface.
    pub swing: R,
}

/// The manifold that matters on a path, and the share of the way at which it was found. It has no points if the
/// margins will not meet.
#[inline(always)]
pub fn predict<R: Real>(pairing: &impl Pairing<R>, path: Path<R>, margins: R) -> (Manifold<R>, R) {
    let (Path { start, travel, swing }, one) = (path, margins.like(1.0));
    let (near, dip) = (margins + swing, margins * DIP_SHARE);
    let distance = travel.x.magnitude() + travel.y.magnitude();
    let (mut time, mut first, mut advances) = (margins.like(0.0), None, 0);
    let (mut manifold, present) = loop {
        // A straight path sinks into a hollow on the way, and the farther the deeper.
        let manifold = pairing.at(start + travel * time, near + distance * time);
        let present = *first.get_or_insert(manifold);
        let is_fast = travel.dot(travel).above(margins * margins) & present.separation.positive();
        // One that all but arrives may do so after all, and must not strike along the normal of far away.
        let slack = margins.only(present.separation.above(margins) & !time.positive());
        let goes_on = is_fast
            & strikes(&manifold, travel, time, slack)
            & manifold.separation.above(dip * -0.5)
            & time.below(one);
        if advances == MAX_ADVANCES || !R::any(goes_on) {
            break (manifold, present);
        }
        let later = time - (manifold.separation + dip) / manifold.normal.dot(travel);
        (time, advances) = (later.at_most(one).when(goes_on, time), advances + 1);
    };
    if advances > 0 {
        // It seemed bound to strike, but the surfaces curve away from each other. Only its spin can hit now.
        let misses = time.positive() & !strikes(&manifold, travel, time, margins.only(!time.below(one)));
        manifold =
            Manifold { count: present.count.only(swing.above(margins)), ..present }.when(misses, manifold);
        time = time.only(!misses);
    }
    let reach = near + (-manifold.normal.dot(travel)).positive_part() * (one - time);
    manifold.count = manifold.count.only(manifold.separation.below(reach));
    (manifold.trimmed(reach + margins), time)
}

/// Whether the rest of the path closes the separation, but for some slack.
#[inline(always)]
fn strikes<R: Real>(manifold: &Manifold<R>, travel: Xy<R>, time: R, slack: R) -> Mask<R> {
    let closing = -manifold.normal.dot(travel);
    closing.positive() & (closing * (time.like(1.0) - time) + slack).above(manifold.separation)
}
