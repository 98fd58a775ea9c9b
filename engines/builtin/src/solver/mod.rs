//! The solver: advances the awake bodies through one step, in substeps, under their contacts and joints.
//!
//! It works on copies that are laid out for SIMD: bodies in dense records, and constraints in bundles of one
//! kind and one colour. Nothing in a colour depends on anything else in it.

mod colors;
mod contact;
mod hold;
mod impact;
mod joint;
mod locks;
mod rack;
mod row;
mod shelve;
mod state;
mod substeps;
mod unload;

use std::ops::Range;

pub use colors::{Color, Palette};
use contact::Contacts;
pub use contact::UNBOUNDED;
use enginebay_api::{Vec2, WorldSettings};
use fearless_simd::Level;
use impact::Impacts;
use joint::Joints;
pub use joint::Kind;
use rack::{Rack, SHELVES, Shelf, shelf};
pub use shelve::Label;
use shelve::Tally;
use state::{Arrays, Pace};
use substeps::Substeps;
use unload::Outcomes;

use crate::body::{Bodies, Motion, Slot};
use crate::contact::Contact;
use crate::crew::{Crew, Trays};
use crate::effort::TIERS;
use crate::joint::Rig;
use crate::lanes::{LANES, Record};
use crate::math::{Pose, rotation};
use crate::shape::Shapes;
use crate::table::JointIx;

/// In bundles of one-point contacts. With less, the threads would spend longer on meeting after each colour than
/// they save.
const LEAST_SHARED_WORK: usize = 1200;

/// The bodies that share one number of substeps.
#[derive(Clone)]
struct Tier {
    number: usize,
    slots: Range<usize>,
    substeps: u32,
    pace: Pace,
}

impl Tier {
    fn shelves(&self) -> Range<Shelf> {
        shelf(self.number, 0)..shelf(self.number + 1, 0)
    }
}

pub struct Solver {
    level: Level,
    tiers: [Tier; TIERS],
    arrays: Arrays<Vec<Record>>,
    singles: Rack<Contacts<1>>,
    doubles: Rack<Contacts<2>>,
    joints: Rack<Joints>,
    impacts: Impacts,
    tallies: Trays<Tally>,
    outcomes: Trays<Outcomes>,
    joint_palette: Palette,
    joint_labels: Vec<(JointIx, u16)>,
}

impl Solver {
    /// `substeps` are those of the lowest tier.
    pub fn new(level: Level, substeps: u32) -> Solver {
        let tier = |number| Tier { number, slots: 0..0, substeps: substeps << number, pace: Pace::new(1.0) };
        let (arrays, singles, doubles, joints, impacts, tallies, outcomes, joint_palette, joint_labels) =
            Default::default();
        let tiers = std::array::from_fn(tier);
        Solver {
            level,
            tiers,
            arrays,
            singles,
            doubles,
            joints,
            impacts,
            tallies,
            outcomes,
            joint_palette,
            joint_labels,
        }
    }

    /// Starts a step, for awake bodies that are sorted into tiers of these sizes.
    pub fn begin(&mut self, dt: f32, counts: [usize; TIERS]) {
        let mut first = 1;
        for (tier, count) in self.tiers.iter_mut().zip(counts) {
            (tier.slots, tier.pace) = (first..first + count, Pace::new(dt / tier.substeps as f32));
            first += count;
        }
        self.arrays.resize(first);
    }

    /// Returns whether any speed ran away and had to be capped.
    pub fn solve(&mut self, crew: &mut Crew, settings: &WorldSettings, world: World) -> bool {
        self.impacts.threshold = settings.bounce_threshold;
        let (mut alone, mut ran_away) = (Crew::default(), false);
        for tier in self.tiers.clone().into_iter().filter(|tier| !tier.slots.is_empty()) {
            let bundles = [&self.singles.plan, &self.doubles.plan, &self.joints.plan]
                .map(|plan| plan.bundles(tier.shelves()).len());
            let work = tier.slots.len() / LANES + bundles[0] + 2 * bundles[1] + 3 * bundles[2];
            let crew = if work < LEAST_SHARED_WORK { &mut alone } else { &mut *crew };
            ran_away |= Substeps { solver: self, crew, tier, world }.run(settings.gravity);
        }
        ran_away
    }

    /// How far a body has moved and turned in this step.
    #[inline]
    pub fn displacement(&self, slot: Slot) -> (Vec2, f32) {
        let [x, y, angle, _] = self.arrays.shifts[slot.index()].0;
        (Vec2::new(x, y), angle)
    }

    /// Lets a body go only a share of its way. One that can go none of it is wedged, and must not gather speed.
    pub fn shorten(&mut self, slot: Slot, share: f32) {
        self.arrays.shifts[slot.index()].0.iter_mut().for_each(|part| *part *= share);
        if share == 0.0 {
            self.arrays.velocities[slot.index()].0.iter_mut().for_each(|part| *part *= 0.5);
        }
    }

    /// Where a body that started the step at `angle` ends it.
    #[inline]
    pub fn end_pose(&self, motion: &Motion, angle: f64) -> Pose {
        let (shift, turn) = self.displacement(motion.slot);
        Pose { position: motion.pose.position + shift, rotation: rotation(angle + f64::from(turn)) }
    }

    #[inline]
    pub fn velocity(&self, slot: Slot) -> (Vec2, f32) {
        let [x, y, spin, _] = self.arrays.velocities[slot.index()].0;
        (Vec2::new(x, y), spin)
    }

    /// The joints that were solved in this step.
    pub fn joints(&self) -> impl Iterator<Item = JointIx> {
        self.joint_labels.iter().map(|&(index, _)| index)
    }

    /// How many contacts were solved in this step.
    pub fn contact_count(&self) -> usize {
        let plans = [&self.singles.plan, &self.doubles.plan];
        plans.iter().flat_map(|plan| plan.bundles(0..SHELVES).map(|number| plan.members(number).count)).sum()
    }
}

/// What the solver reads.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub bodies: &'a Bodies,
    pub shapes: &'a Shapes,
    pub contacts: &'a [Contact],
    pub rigs: &'a [Rig],
}
