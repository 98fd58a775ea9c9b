//! Constraints of one type, in bundles of 16, shelved by tier and then by colour.

use std::ops::Range;

use bytemuck::Zeroable;

use super::colors::Color;
use super::state::State;
use crate::body::Bodies;
use crate::effort::TIERS;
use crate::lanes::{Indices, LANES, Part, Scalar, Width, foresee};

/// A tier and a colour as one number.
pub type Shelf = usize;
pub const SHELVES: usize = TIERS * Color::COUNT;

#[inline]
pub fn shelf(tier: usize, color: usize) -> Shelf {
    tier * Color::COUNT + color
}

/// One visit to every constraint.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// In the first substep: fill the bundles, and apply the last step's impulses again.
    Prepare,
    /// Before the bodies move: hold them, and pull errors in.
    Soft,
    /// After they move: hold them, and take away the speed of that pull, which would otherwise be a bounce.
    Rigid,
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
    type Kept: Sync;

    fn load<W: Width>(
        &mut self,
        width: W,
        members: Members,
        kept: &[Self::Kept],
        bodies: &Bodies,
        state: &State,
    );
    fn run<W: Width>(&mut self, pass: Pass, part: Part<W>, state: &State);
}

/// Where each constraint of a rack is.
pub struct Plan {
    pub members: Vec<Indices>,
    counts: Vec<u8>,
    /// The first bundle of each shelf that has been opened.
    starts: Vec<usize>,
}

impl Plan {
    /// Takes every constraint off the shelves.
    pub fn clear(&mut self) {
        self.counts.clear();
        self.starts.clear();
    }

    /// Makes room for constraints that may share bundles, and returns the place of the first among the lanes of
    /// `members`. Shelves must be taken in order.
    #[inline]
    pub fn reserve(&mut self, shelf: Shelf, count: usize) -> usize {
        let first = self.counts.len();
        if count > 0 {
            self.starts.resize(shelf + 1, first);
            self.counts.resize(first + count / LANES, LANES as u8);
            self.counts.extend(Some((count % LANES) as u8).filter(|&rest| rest > 0));
            self.members.resize(self.counts.len().max(self.members.len()), Indices::default());
            self.members[self.counts.len() - 1] = Indices::default();
        }
        first * LANES
    }

    /// The bundles on some shelves.
    #[inline]
    pub fn bundles(&self, shelves: Range<Shelf>) -> Range<usize> {
        let start = |shelf| self.starts.get(shelf).copied().unwrap_or(self.counts.len());
        start(shelves.start)..start(shelves.end)
    }

    /// Starts fetching the constraints of the bundle that comes soon after this one.
    #[inline(always)]
    pub fn foresee<T>(&self, bundle: usize, kept: &[T]) {
        if let Some(which) = self.members.get(bundle + 2) {
            foresee(kept, which);
        }
    }

    #[inline(always)]
    pub fn members(&self, bundle: usize) -> Members<'_> {
        Members { which: &self.members[bundle], count: self.counts[bundle].into() }
    }
}

pub struct Rack<B> {
    pub plan: Plan,
    pub bundles: Vec<B>,
}

impl<B> Default for Rack<B> {
    fn default() -> Self {
        Rack {
            plan: Plan { members: Vec::new(), counts: Vec::new(), starts: Vec::new() },
            bundles: Vec::new(),
        }
    }
}

impl<B: Bundle> Rack<B> {
    /// Once the plan is complete.
    pub fn fit(&mut self) {
        self.bundles.resize(self.plan.counts.len().max(self.bundles.len()), B::zeroed());
    }
}

/// Neighbouring bundles of one shelf, with all that a pass over them reads.
pub struct Run<'a, B: Bundle> {
    pub first: usize,
    pub bundles: &'a mut [B],
    pub plan: &'a Plan,
    pub kept: &'a [B::Kept],
    pub bodies: &'a Bodies,
    pub state: &'a State<'a>,
}

impl<B: Bundle> Run<'_, B> {
    #[inline(always)]
    pub fn visit<W: Width>(&mut self, width: W, pass: Pass) {
        for (bundle, number) in self.bundles.iter_mut().zip(self.first..) {
            let members = self.plan.members(number);
            if pass == Pass::Prepare {
                self.plan.foresee(number, self.kept);
                bundle.load(width, members, self.kept, self.bodies, self.state);
            }
            for part in Part::covering(width, members.count) {
                bundle.run(pass, part, self.state);
            }
        }
    }

    /// For constraints that may share a body.
    #[inline(never)]
    pub fn visit_in_turn(&mut self, pass: Pass) {
        self.visit(Scalar, pass);
    }
}
