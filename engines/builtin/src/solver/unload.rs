//! Giving contacts and joints their forces back, for the next step to start from.

#![expect(unsafe_code, reason = "threads write to different contacts and joints")]

use std::cell::Cell;
use std::ops::Range;

use super::Solver;
use super::contact::Contacts;
use super::rack::Rack;
use crate::contact::Contact;
use crate::crew::{Crew, Shared};
use crate::joint::Rig;
use crate::lanes::{Width, each_bit, widely};

/// Bundles.
const CHUNK: usize = 32;

/// What has happened to contacts in a step, by their places in the list.
#[derive(Default)]
pub struct Outcomes {
    /// Those that have begun to touch, and then those that have ceased. A pair may do both within a step.
    pub begun: Vec<u32>,
    pub ended: Vec<u32>,
    /// Those that have pressed a body deep into something that does not yield.
    pub squeezed: Vec<u32>,
}

impl Solver {
    /// Passes all that has happened to `take`, a part at a time.
    pub fn unload_contacts(
        &mut self,
        crew: &mut Crew,
        contacts: &mut [Contact],
        mut take: impl FnMut(&mut [Contact], &mut Outcomes),
    ) {
        for tier in self.tiers.iter().filter(|tier| !tier.slots.is_empty()) {
            let (singles, doubles, level, rate) =
                (&self.singles, &self.doubles, self.level, 1.0 / tier.pace.substep);
            let (ones, twos) = (singles.plan.bundles(tier.shelves()), doubles.plan.bundles(tier.shelves()));
            let shared = Shared::new(contacts);
            crew.ranges_into(ones.len() + twos.len(), CHUNK, &mut self.outcomes, |range, outcomes| {
                // SAFETY: a contact is in one lane of one bundle, and only that lane writes to it. None reads any.
                let contacts = unsafe { shared.cells() };
                let [first, last] = [range.start, range.end].map(|place| place.min(ones.len()));
                let (ones, twos) = (
                    ones.start + first..ones.start + last,
                    twos.start + range.start - first..twos.start + range.end - last,
                );
                widely!(level, width => {
                    unload(width, singles, ones, (contacts, rate), outcomes);
                    unload(width, doubles, twos, (contacts, rate), outcomes);
                });
            });
            self.outcomes.iter_mut().for_each(|outcomes| take(contacts, outcomes));
        }
    }

    pub fn unload_joints(&self, crew: &mut Crew, rigs: &mut [Rig]) {
        let (rack, level, shared) = (&self.joints, self.level, Shared::new(rigs));
        for tier in &self.tiers {
            let (bundles, rate) = (rack.plan.bundles(tier.shelves()), 1.0 / tier.pace.substep);
            crew.ranges(bundles.len(), CHUNK, |range| {
                // SAFETY: a joint is in one lane of one bundle, and only that lane writes to it. None reads any.
                let rigs = unsafe { shared.cells() };
                widely!(level, width => for number in bundles.start + range.start..bundles.start + range.end {
                    rack.bundles[number].unload(width, rack.plan.members(number), rigs, rate);
                });
            });
        }
    }
}

#[inline(always)]
fn unload<W: Width, const P: usize>(
    width: W,
    rack: &Rack<Contacts<P>>,
    bundles: Range<usize>,
    (contacts, rate): (&[Cell<Contact>], f32),
    outcomes: &mut Outcomes,
) {
    for number in bundles {
        rack.plan.foresee(number, contacts);
        let members = rack.plan.members(number);
        let lanes = rack.bundles[number].unload(width, members, contacts, rate);
        for (list, lanes) in
            [&mut outcomes.begun, &mut outcomes.ended, &mut outcomes.squeezed].into_iter().zip(lanes)
        {
            each_bit(lanes).for_each(|lane| list.push(members.which.0[lane]));
        }
    }
}
