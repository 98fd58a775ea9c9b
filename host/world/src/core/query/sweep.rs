//! A box that moves along a line: all that the search for candidates knows of a query.

use enginebay_api::Vec2;

use super::convex::Convex;
use crate::{Bounds, MinMax};

/// How many boxes are tested at once.
pub(super) const LANES: usize = 4;
/// Of the numbers involved: more than the few `f32` operations on a box or a fraction can be off by. Boxes and
/// fractions are widened by this, so that the search never drops a shape that the exact test would take.
pub(super) const ROUNDING: f32 = 8.0 * f32::EPSILON;
/// Stands for the reciprocal of zero, and gives no NaN when multiplied by zero.
const HUGE: f32 = 1e30;

/// Boxes side by side, as `[min, max][axis][lane]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Boxes([[[f32; LANES]; 2]; 2]);

impl Boxes {
    pub const EMPTY: Boxes = Boxes([[[f32::INFINITY; LANES]; 2], [[f32::NEG_INFINITY; LANES]; 2]]);

    #[inline]
    pub fn get(&self, lane: usize) -> Bounds {
        let [min, max] = &self.0;
        Bounds { min: Vec2::new(min[0][lane], min[1][lane]), max: Vec2::new(max[0][lane], max[1][lane]) }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, bounds: Bounds) {
        let [min, max] = &mut self.0;
        (min[0][lane], min[1][lane]) = (bounds.min.x, bounds.min.y);
        (max[0][lane], max[1][lane]) = (bounds.max.x, bounds.max.y);
    }

    #[inline]
    pub fn union(&self) -> Bounds {
        self.get(0).union(self.get(1)).union(self.get(2).union(self.get(3)))
    }
}

/// Bounds that were computed from numbers up to `scale` in size, widened to hold the exact ones.
#[inline]
pub(super) fn widened(bounds: Bounds, scale: f32) -> Bounds {
    let farthest = bounds.max.max(-bounds.min);
    let margin = (farthest + Vec2::splat(scale)) * ROUNDING + Vec2::splat(f32::MIN_POSITIVE.sqrt());
    Bounds { min: bounds.min - margin, max: bounds.max + margin }
}

pub(crate) struct Sweep {
    /// By axis: whether it moves toward lower numbers, its leading and trailing sides, and 1 / translation.
    backward: [bool; 2],
    leading: [f32; 2],
    trailing: [f32; 2],
    inverse: [f32; 2],
    start: Bounds,
    translation: Vec2,
}

impl Sweep {
    /// `None` unless all numbers are finite.
    pub(super) fn new(shape: &Convex, translation: Vec2) -> Option<Sweep> {
        let start @ Bounds { min, max } = widened(shape.bounds(), shape.radius());
        let axis = |min: f32, max: f32, step: f32| {
            let inverse = (1.0 / step).clamp(-HUGE, HUGE);
            if inverse < 0.0 { (true, min, max, inverse) } else { (false, max, min, inverse) }
        };
        let (x, y) = (axis(min.x, max.x, translation.x), axis(min.y, max.y, translation.y));
        (shape.is_finite() && translation.is_finite()).then_some(Sweep {
            backward: [x.0, y.0],
            leading: [x.1, y.1],
            trailing: [x.2, y.2],
            inverse: [x.3, y.3],
            start,
            translation,
        })
    }

    /// Around its way, up to a fraction.
    pub fn bounds(&self, fraction: f32) -> Bounds {
        let (Bounds { min, max }, way) = (self.start, self.translation * fraction);
        widened(
            self.start.union(Bounds { min: min + way, max: max + way }),
            way.x.abs().at_least(way.y.abs()),
        )
    }

    /// For each box, a fraction of the translation before which it is not touched; infinity if it never is.
    #[inline(always)]
    pub(super) fn entries(&self, boxes: &Boxes) -> [f32; LANES] {
        let (mut entry, mut exit) = ([0.0; LANES], [1.0; LANES]);
        for axis in 0..2 {
            let near = &boxes.0[usize::from(self.backward[axis])][axis];
            let far = &boxes.0[usize::from(!self.backward[axis])][axis];
            for lane in 0..LANES {
                let enters = (near[lane] - self.leading[axis]) * self.inverse[axis];
                let exits = (far[lane] - self.trailing[axis]) * self.inverse[axis];
                entry[lane] = if enters > entry[lane] { enters } else { entry[lane] };
                exit[lane] = if exits < exit[lane] { exits } else { exit[lane] };
            }
        }
        for lane in 0..LANES {
            let early = entry[lane] * (1.0 - ROUNDING);
            entry[lane] = if early <= exit[lane] { early } else { f32::INFINITY };
        }
        entry
    }

    pub(super) fn is_still(&self) -> bool {
        self.translation == Vec2::ZERO
    }

    /// A bit for each box that it overlaps where it starts.
    #[inline]
    pub(super) fn overlapped(&self, Boxes([min, max]): &Boxes) -> u32 {
        let Bounds { min: low, max: high } = self.start;
        (0..LANES).fold(0, |bits, lane| {
            let overlaps = (min[0][lane] <= high.x)
                & (min[1][lane] <= high.y)
                & (max[0][lane] >= low.x)
                & (max[1][lane] >= low.y);
            bits | u32::from(overlaps) << lane
        })
    }

    /// The same as [`entries`](Self::entries) for one box, which need not have been widened.
    pub fn entry(&self, bounds: Bounds) -> f32 {
        let mut boxes = Boxes::EMPTY;
        boxes.set(0, widened(bounds, bounds.half_perimeter()));
        self.entries(&boxes)[0]
    }
}
