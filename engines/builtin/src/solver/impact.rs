//! Bounces, taken one pair at a time, [in the order](super::rounds) in which they happen within a substep.
//!
//! A bouncy contact that is about to close has its approach reflected before the constraints are solved, and
//! its neighbours are then looked at again. So a blow travels down a row of balls as it does in Newton's cradle,
//! where solving all contacts at once would share it out. A pair keeps its energy however many others there are.
//! One that is braced by a third body parts too slowly, and is left to the direct solver.
//!
//! A blow late in a substep moves its bodies only for the rest of it. So the solve pass and the positions get each
//! body's mean velocity over the substep. What that lacks, its *lag*, is added before the relax pass.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::contact::Contacts;
use super::rounds::{Bounce, Bouncer, Coming, Striker, plus};
use super::state::State;
use super::strike::{Round, Strikes};
use super::{Input, IterativeSolver};
use crate::body::Slot;
use crate::simd::{LANES, Part, Record, Scalar};

/// A bounce that has this share of its parting speed is complete.
const FULL_SHARE: f32 = 0.95;
/// Seconds: about how long the lack of a bounce shows.
const BOUNCE_TIME: f32 = 0.2;

#[derive(Default)]
pub struct Impacts {
    blows: Vec<Bounce>,
    coming: Vec<Coming>,
    /// By slot.
    bouncers: Vec<Bouncer>,
    lags: Vec<Record>,
    /// The bodies that have taken a blow.
    struck: Vec<Slot>,
    looks: Vec<[u32; 2]>,
}

impl IterativeSolver {
    /// Bounces whatever strikes in the substep with this number, and leaves the bodies with their mean velocities.
    pub(super) fn bounce(&mut self, input: &Input, number: u32) {
        if !input.shapes.may_bounce {
            return;
        }
        let IterativeSolver { arrays, singles, doubles, tracked, waypoints, .. } = self;
        let Impacts { blows, coming, bouncers, lags, struck, looks } = &mut self.impacts;
        let state = &arrays.state(self.substep, &mut self.surfaces);
        lags.resize(state.bodies.velocities.len(), Record::default());
        bouncers.resize(lags.len(), Bouncer::default());
        let lags = Cell::from_mut(&mut lags[..]).as_slice_of_cells();
        let mut striker = Striker {
            round: Round { state, lags, threshold: input.bounce_threshold },
            strikes: Strikes::zeroed(),
            substep: [number, input.substeps].map(|it| it as f32),
            blows,
            coming,
            bouncers,
            tracked,
            waypoints: &mut waypoints.all,
            looks,
        };
        striker.strike_in_order(singles, doubles, input.level);

        // Only a pair whose blow has not been passed on is expected to part.
        let mut numbers = 1..;
        blows.retain(|blow| {
            let own = numbers.next();
            let is_last = |slot: Slot| {
                let last = &mut bouncers[slot.index()].last_blow;
                let is_last = Some(*last) == own;
                if is_last {
                    *last = 0;
                    struck.push(slot);
                }
                is_last || slot == Slot::STILL
            };
            blow.moved.map(is_last) == [true; 2]
        });
        for slot in struck.iter().map(|slot| slot.index()) {
            state.bodies.velocities[slot].update(|velocity| plus(velocity, lags[slot].get(), -1.0));
        }
    }

    /// Once the bodies have moved: gives them the rest of their blows.
    pub(super) fn finish_bounces(&mut self) {
        for slot in self.impacts.struck.drain(..).map(Slot::index) {
            let lag = std::mem::take(&mut self.impacts.lags[slot]);
            self.arrays.velocities[slot] = plus(self.arrays.velocities[slot], lag, 1.0);
        }
    }

    /// After the relax pass: notes the pairs that have bounced and are parting too slowly.
    pub(super) fn check_bounces(&mut self) {
        let state = &self.arrays.state(self.substep, &mut self.surfaces);
        for Bounce { place: (lane, points), parting, .. } in self.impacts.blows.drain(..) {
            match points {
                1 => check_parting(&mut self.singles.bundles[lane / LANES], lane % LANES, parting, state),
                _ => check_parting(&mut self.doubles.bundles[lane / LANES], lane % LANES, parting, state),
            }
        }
    }
}

/// The speed that is lacking counts as an error of the distance that it covers in [`BOUNCE_TIME`].
fn check_parting<const P: usize>(bundle: &mut Contacts<P>, lane: usize, parting: [f32; 2], state: &State) {
    let part = Part { width: Scalar, first_lane: lane };
    let velocities = bundle.ends.gather(part, state.bodies.velocities);
    for (row, parting) in bundle.normal_rows(part).into_iter().zip(parting).filter(|&(_, speed)| speed > 0.0)
    {
        let lack = FULL_SHARE * parting - velocities.along(&row);
        bundle.strained |= u32::from(lack * BOUNCE_TIME * bundle.strictness.0[lane] > 1.0) << lane;
    }
}
