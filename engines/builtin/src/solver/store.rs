//! Giving contacts and joints their forces back, for the next step to start from.

#![expect(unsafe_code, reason = "threads write to different contacts and joints")]

use std::cell::Cell;
use std::ops::Range;

use super::bundle::AHEAD;
use super::{ContactSet, IterativeSolver};
use crate::contact::Contact;
use crate::history::count_crush;
use crate::pool::{Shared, ThreadPool};
use crate::simd::{LANES, Level, dispatch, each_bit};
use crate::table::BodyIx;
use crate::world::World;

/// Bundles.
const CHUNK: usize = 32;

/// What has happened to contacts in a step, by their places in the list.
pub struct Outcomes {
    /// Those that have begun to touch, and then those that have ceased. A pair may do both within a step.
    begun: Vec<u32>,
    ended: Vec<u32>,
    /// Those that have pressed a body deep into something that does not yield.
    squeezed: Vec<u32>,
    /// Whether any is that deep in anything.
    any_deep: bool,
}

/// With room for a whole chunk, so that no later step allocates.
impl Default for Outcomes {
    fn default() -> Self {
        let [begun, ended, squeezed] = std::array::from_fn(|_| Vec::with_capacity(CHUNK * LANES));
        Outcomes { begun, ended, squeezed, any_deep: false }
    }
}

impl IterativeSolver {
    /// Also reports which contacts now touch, and lists the bodies that are `squeezed`.
    pub fn store_forces(&mut self, world: &mut World, squeezed: &mut Vec<BodyIx>, pool: &mut ThreadPool) {
        let World { pairs, joints, joint_layout, shapes, bodies, islands, .. } = world;
        let (singles, doubles, level, rate) =
            (&self.singles, &self.doubles, self.level(), 1.0 / self.substep.duration);
        let (ones, twos, shared) =
            (singles.layout.all().end, doubles.layout.all().end, Shared::new(&mut pairs.contacts));
        pool.ranges_into(ones + twos, CHUNK, &mut self.outcomes, |Range { start, end }, outcomes| {
            // SAFETY: a contact is in one lane of one bundle, and only that lane writes to it. None reads any.
            let contacts = unsafe { shared.cells() };
            let [first, last] = [start, end].map(|place| place.min(ones));
            singles.store(level, first..last, (contacts, rate), outcomes);
            doubles.store(level, start - first..end - last, (contacts, rate), outcomes);
        });
        self.any_deep = false;
        for outcomes in self.outcomes.iter_mut() {
            self.any_deep |= std::mem::take(&mut outcomes.any_deep);
            outcomes.begun.drain(..).for_each(|place| pairs.set_touching(place as usize, true, shapes));
            outcomes.ended.drain(..).for_each(|place| pairs.set_touching(place as usize, false, shapes));
            for contact in outcomes.squeezed.drain(..).map(|place| &pairs.contacts[place as usize]) {
                if let Some(body) = contact.squeezed_body(bodies) {
                    squeezed.push(body);
                    count_crush(islands, bodies, body, contact);
                }
            }
        }

        if shapes.any_supplement {
            self.store_rolling(pairs);
        }

        self.store_linkages(joints);
        let (bundles, shared) = (&self.joints, Shared::new(joints.table.all_mut()));
        pool.ranges(joint_layout.all().end, CHUNK, |range| {
            // SAFETY: a joint is in one lane of one bundle, and only that lane writes to it. None reads any.
            let joints = unsafe { shared.cells() };
            for (number, members) in range.map(|number| (number, joint_layout.members(number))) {
                joint_layout.prefetch(number + AHEAD, joints);
                dispatch!(level.narrowed(members.count), width => bundles[number].store(width, members, joints, rate));
            }
        });
    }
}

impl<const P: usize> ContactSet<P> {
    fn store(
        &self,
        level: Level,
        places: Range<usize>,
        (contacts, rate): (&[Cell<Contact>], f32),
        Outcomes { begun, ended, squeezed, any_deep }: &mut Outcomes,
    ) {
        for place in places {
            if let Some(&soon) = self.by_place.get(place + AHEAD) {
                self.layout.prefetch(soon as usize, contacts);
            }
            let number = self.by_place[place] as usize;
            let members = self.layout.members(number);
            let lanes = dispatch!(level.narrowed(members.count), width => self.bundles[number].store(width, members, contacts, rate));
            *any_deep |= lanes[3] != 0;
            for (list, lanes) in [&mut *begun, &mut *ended, &mut *squeezed].into_iter().zip(lanes) {
                each_bit(lanes).for_each(|lane| list.push(members.which.0[lane]));
            }
        }
    }
}
