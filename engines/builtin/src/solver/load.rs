//! Filling the contacts' bundles, in the order in which the contacts lie in memory.

#![expect(unsafe_code, reason = "threads fill different bundles")]

use super::bundle::AHEAD;
use super::state::{Arrays, Substep};
use super::surface::Surfaces;
use super::{ContactSet, Input, IterativeSolver};
use crate::contact::Contact;
use crate::pool::{Shared, ThreadPool};
use crate::simd::{Record, dispatch};

/// Bundles.
const CHUNK: usize = 32;

type Lent<'a> = (Arrays<Shared<'a, Record>>, Substep, Shared<'a, Surfaces>);

impl IterativeSolver {
    /// The bodies' records must have been loaded.
    pub(super) fn load_contacts(&mut self, input: &Input, pool: &mut ThreadPool) {
        let lent = (self.arrays.shared(), self.substep, Shared::new(&mut self.surfaces));
        self.singles.load(lent, input, pool);
        self.doubles.load(lent, input, pool);
    }
}

impl<const P: usize> ContactSet<P> {
    fn load(&mut self, (arrays, substep, surfaces): Lent, input: &Input, pool: &mut ThreadPool) {
        let ContactSet { layout, bundles, by_place } = self;
        let (bundles, contacts): (_, &[Contact]) = (Shared::new(bundles), input.contacts);
        pool.ranges(by_place.len(), CHUNK, |places| {
            // SAFETY: loading writes to no body and no surface.
            let state = unsafe { arrays.state(substep, surfaces) };
            for place in places {
                if let Some(&soon) = by_place.get(place + AHEAD) {
                    layout.prefetch(soon as usize, contacts);
                    bundles.prefetch(soon as usize);
                }
                let number = by_place[place] as usize;
                // SAFETY: each bundle is listed once.
                let bundle = unsafe { bundles.item(number) };
                let members = layout.members(number);
                dispatch!(input.level.narrowed(members.count), width => bundle.load(width, members, input, &state));
            }
        });
    }
}
