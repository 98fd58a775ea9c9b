//! Constraints of one type, in bundles of 16, sorted by colour.

use std::ops::Range;

use bytemuck::Zeroable;

use super::state::State;
use crate::body::Bodies;
use crate::graph::Color;
use crate::simd::{Indices, LANES, Level, prefetch};

/// How many bundles ahead their constraints are prefetched.
pub const AHEAD: usize = 2;

/// One visit to every constraint.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// In the first substep: fill the joints' bundles, and apply the last step's impulses again.
    Prepare,
    /// Before the bodies move: hold them, with a bias that corrects errors.
    Solve,
    /// After they move: hold them, and take away the speed of that bias, which would otherwise be a bounce.
    Relax,
}

/// Which constraints a bundle holds.
#[derive(Clone, Copy)]
pub struct Members<'a> {
    /// Lanes that are left over name some constraint too, but must not act.
    pub which: &'a Indices,
    pub count: usize,
}

/// Sixteen constraints of one kind, a column for each quantity.
pub trait Bundle: Zeroable + Copy + Send {
    /// How such a constraint is kept between steps.
    type Stored: Sync;

    /// Visits each constraint of a run.
    fn visit(run: Run<Self>, pass: Pass, level: Level);
}

/// Which constraint is in each lane of each bundle.
#[derive(Clone, Default)]
pub struct Layout {
    pub members: Vec<Indices>,
    counts: Vec<u8>,
    /// The first bundle of each colour, and the end of them.
    spans: [[u32; 2]; Color::COUNT],
    /// A bit for each colour that has any.
    pub colors: u32,
}

impl Layout {
    pub fn clear(&mut self) {
        self.counts.clear();
        (self.spans, self.colors) = Default::default();
    }

    /// Makes room for constraints that may share bundles, and returns the place of the first among the lanes of
    /// `members`. Colours must come in order.
    #[inline]
    pub fn reserve(&mut self, color: usize, count: usize) -> usize {
        let first = self.counts.len();
        if count > 0 {
            self.counts.resize(first + count / LANES, LANES as u8);
            self.counts.extend(Some((count % LANES) as u8).filter(|&rest| rest > 0));
            self.members.resize(self.counts.len().max(self.members.len()), Indices::default());
            self.members[self.counts.len() - 1] = Indices::default();
            let start = if self.colors >> color & 1 == 0 { first as u32 } else { self.spans[color][0] };
            (self.spans[color], self.colors) = ([start, self.counts.len() as u32], self.colors | 1 << color);
        }
        first * LANES
    }

    /// The bundles of a colour.
    #[inline]
    pub fn bundles(&self, color: usize) -> Range<usize> {
        self.spans[color][0] as usize..self.spans[color][1] as usize
    }

    #[inline]
    pub fn all(&self) -> Range<usize> {
        0..self.counts.len()
    }

    /// How many constraints it has.
    pub fn count(&self) -> usize {
        self.counts.iter().map(|&count| usize::from(count)).sum()
    }

    /// Makes room for its bundles, which are filled anew in each step.
    pub fn fit<B: Zeroable + Clone>(&self, bundles: &mut Vec<B>) {
        if self.counts.len() > bundles.capacity() {
            // The old ones go first, so that the two are never held at once.
            *bundles = Vec::new();
            bundles.reserve(2 * self.counts.len());
        }
        bundles.resize(self.counts.len().max(bundles.len()), B::zeroed());
    }

    /// Starts fetching the constraints of a bundle, if there is one of that number.
    #[inline(always)]
    pub fn prefetch<T>(&self, bundle: usize, stored: &[T]) {
        if let Some(which) = self.members.get(bundle) {
            which.0.iter().for_each(|&index| prefetch(stored, index as usize));
        }
    }

    #[inline(always)]
    pub fn members(&self, bundle: usize) -> Members<'_> {
        Members { which: &self.members[bundle], count: self.counts[bundle].into() }
    }
}

/// Neighbouring bundles of one colour, with all that a pass over them reads.
pub struct Run<'a, B: Bundle> {
    pub first: usize,
    pub bundles: &'a mut [B],
    pub layout: &'a Layout,
    pub stored: &'a [B::Stored],
    pub bodies: &'a Bodies,
    pub state: &'a State<'a>,
    /// Whether its constraints may share a body, and so must be visited one at a time.
    pub takes_turns: bool,
}

impl<'a, B: Bundle> Run<'a, B> {
    /// The bundle at a place in the run.
    #[inline(always)]
    pub fn at(&mut self, place: usize) -> (&mut B, Members<'a>) {
        (&mut self.bundles[place], self.layout.members(self.first + place))
    }
}
