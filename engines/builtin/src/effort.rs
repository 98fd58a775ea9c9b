//! How many substeps each island gets.
//!
//! A constraint is as stiff as the lighter of its bodies allows, so a heavy body sinks into a light one, or
//! stretches a light chain, by their ratio of masses. Stiffness grows with the square of the number of substeps.
//! An island of very unequal bodies therefore gets more of them, if it is small enough for that to be cheap.

use crate::Builtin;
use crate::body::Slot;
use crate::forest::Forest;
use crate::solver::Kind;
use crate::table::{BodyIx, JointIx};

/// Tier `t` has `2^t` times the usual substeps.
pub const TIERS: usize = 4;
/// The usual substeps hold this ratio of masses well, and each tier holds four times the one before.
const EASY_RATIO: f32 = 16.0;
/// While no island needs more, looks are a step further apart for each so many awake bodies, up to a limit.
const RESPITE: (usize, usize) = (1000, 10);
/// An island costs no more than this many bodies would in the lowest tier, unless it has more than that.
pub const BUDGET: u32 = 600;

#[derive(Clone, Copy)]
struct Census {
    bodies: u32,
    lightest: f32,
    heaviest: f32,
}

impl Census {
    const EMPTY: Census = Census { bodies: 0, lightest: f32::INFINITY, heaviest: 0.0 };

    /// Counts a body of this mass, which can lay this `load` on others.
    fn with(self, (mass, load): (f32, f32)) -> Census {
        Census {
            bodies: self.bodies + 1,
            lightest: self.lightest.min(mass),
            heaviest: self.heaviest.max(load),
        }
    }

    /// Whether a tier is too coarse for these bodies.
    fn outgrows(self, tier: usize) -> bool {
        self.heaviest > self.lightest * EASY_RATIO * (1 << (2 * tier)) as f32
    }

    fn tier(self) -> usize {
        (0..TIERS - 1).take_while(|&tier| self.outgrows(tier) && self.bodies <= BUDGET >> (tier + 1)).count()
    }
}

#[derive(Default)]
pub struct Effort {
    forest: Forest,
    /// By the slot of each island's root.
    censuses: Vec<Census>,
    members: [Vec<BodyIx>; TIERS],
    /// Whether any island was above the lowest tier in the last step.
    has_raised: bool,
    /// Steps.
    since_look: usize,
}

impl Builtin {
    /// A dynamic body's mass, and how much of it others may have to bear: none, if it is hinged or welded to
    /// something fixed, as a drum or a mill wheel is.
    #[inline]
    fn weigh(&self, index: BodyIx) -> Option<(f32, f32)> {
        let body = Some(&self.bodies.table[index]).filter(|body| body.is_dynamic())?;
        let is_mount = |&joint: &JointIx| {
            let rig = &self.joints.rigs[joint];
            matches!(rig.kind(), Kind::Hinge | Kind::Weld)
                && !self.bodies.table[rig.other(index)].is_dynamic()
        };
        let (mass, is_mounted) = (
            1.0 / body.inverse_mass,
            body.has_joints && self.bodies.details[index].joints.iter().any(is_mount),
        );
        Some((mass, if is_mounted { 0.0 } else { mass }))
    }

    /// Sorts the awake bodies by tier, and returns how many each tier has.
    pub(crate) fn share_effort(&mut self) -> [usize; TIERS] {
        let (count, was_raised) = (self.bodies.awake.len(), self.effort.has_raised);
        let is_due = was_raised || self.effort.since_look >= (count / RESPITE.0).min(RESPITE.1);
        self.effort.since_look = if is_due { 0 } else { self.effort.since_look + 1 };
        let everyone = self.bodies.awake.iter().filter_map(|&index| self.weigh(index));
        let counts = match is_due && everyone.fold(Census::EMPTY, Census::with).outgrows(0) {
            true => self.sort_by_tier(),
            false => std::array::from_fn(|tier| if tier == 0 { count } else { 0 }),
        };
        self.effort.has_raised = counts[0] < count;
        self.bodies.joints_changed |= was_raised || self.effort.has_raised;
        counts
    }

    fn sort_by_tier(&mut self) -> [usize; TIERS] {
        // Tiers are solved one after another, so even a kinematic body must belong to just one.
        let mut effort = std::mem::take(&mut self.effort);
        self.find_islands(&mut effort.forest, |_| true);
        effort.censuses.clear();
        effort.censuses.resize(self.bodies.awake.len() + 1, Census::EMPTY);
        for (&index, slot) in self.bodies.awake.iter().zip((1..).map(Slot)) {
            let census = &mut effort.censuses[effort.forest.root(slot).index()];
            *census = self.weigh(index).map_or(*census, |masses| census.with(masses));
        }
        for (index, slot) in self.bodies.awake.drain(..).zip((1..).map(Slot)) {
            effort.members[effort.censuses[effort.forest.root(slot).index()].tier()].push(index);
        }
        let counts = effort.members.each_ref().map(Vec::len);
        effort.members.iter_mut().for_each(|members| self.bodies.awake.append(members));
        for (&index, slot) in self.bodies.awake.iter().zip((1..).map(Slot)) {
            self.bodies.motions[index].slot = slot;
        }
        self.effort = effort;
        counts
    }
}
