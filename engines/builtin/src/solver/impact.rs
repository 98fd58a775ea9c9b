//! Bounces, taken one pair at a time in the substep in which they happen.
//!
//! A bouncy contact that is about to close has its approach reflected before the constraints are solved, and
//! its neighbours are then looked at again. So a blow travels down a row of balls as it does in Newton's cradle,
//! where solving all contacts at once would share it out. A pair keeps its energy however many others there are.
//! One that is braced by a third body parts too slowly, and is left to the direct solver.

use bytemuck::Zeroable;

use super::contact::{Contacts, solve_friction, solve_normals};
use super::handover::{ContactImpulse, Place, Tracked};
use super::row::Moved;
use super::state::State;
use super::{ContactSet, Input, IterativeSolver};
use crate::body::Slot;
use crate::graph::Color;
use crate::math::UNBOUNDED;
use crate::simd::{Column, LANES, Part, Real, Scalar, Width, dispatch, each_bit};
use crate::solution::Waypoint;

/// How often a blow is passed on in a substep. What is left of it after that is absorbed.
const MAX_ROUNDS: usize = 12;
/// A bounce that has this share of its parting speed is complete.
const FULL_SHARE: f32 = 0.95;
/// Seconds: about how long the lack of a bounce shows.
const BOUNCE_TIME: f32 = 0.2;
/// Metres: a gap that will all but close counts as closing, lest rounding turn its bounce into a thud.
const ROUNDING: f32 = 1e-4;

/// A bounce of this substep.
struct Bounce {
    place: Place,
    /// [`Slot::STILL`] for a body that impulses do not move.
    moved: [Slot; 2],
    /// The speed at which each point parts.
    parting: [f32; 2],
}

#[derive(Default)]
pub struct Impacts {
    blows: Vec<Bounce>,
    /// By slot: the last of the blows that a body has taken. It is all `None` between substeps.
    last_blows: Vec<Option<u32>>,
}

impl IterativeSolver {
    /// Bounces whatever is about to strike in the substep that starts at this share of the step.
    pub(super) fn bounce(&mut self, input: &Input, time: f32) {
        if !input.shapes.may_bounce {
            return;
        }
        let (state, impacts) = (&self.arrays.state(self.substep, &mut self.surfaces), &mut self.impacts);
        impacts.last_blows.resize(state.bodies.velocities.len(), None);
        let round = Round { input, state };
        for _ in 0..MAX_ROUNDS {
            let before = impacts.blows.len();
            impacts.strike_all(&mut self.singles, &round, &mut self.tracked);
            impacts.strike_all(&mut self.doubles, &round, &mut self.tracked);
            if impacts.blows.len() == before {
                break;
            }
        }

        // Only a pair whose blow has not been passed on is expected to part.
        let (Impacts { blows, last_blows }, mut numbers) = (impacts, 0..);
        blows.retain(|blow| {
            let own = numbers.next();
            let is_last = |slot: Slot| {
                let is_last = last_blows[slot.index()].take_if(|last| Some(*last) == own).is_some();
                if is_last && time > 0.0 {
                    let displacement = state.bodies.displacements[slot.index()].get();
                    self.waypoints.push(Waypoint { slot, time, displacement });
                }
                is_last || slot == Slot::STILL
            };
            blow.moved.map(is_last) == [true; 2]
        });
    }

    /// After the solve pass: notes the pairs that have bounced and are parting too slowly.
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

/// One look at all the contacts.
struct Round<'a> {
    input: &'a Input<'a>,
    state: &'a State<'a>,
}

impl Impacts {
    fn strike_all<const P: usize>(
        &mut self,
        set: &mut ContactSet<P>,
        round: &Round,
        tracked: &mut Vec<Tracked>,
    ) {
        let (&Round { input, state }, threshold) = (round, round.input.bounce_threshold);
        let (overflow, mut strikes) = (set.layout.bundles(Color::OVERFLOW.index()), Strikes::zeroed());
        for number in set.layout.all() {
            let (bundle, members, mut lanes) = (&mut set.bundles[number], set.layout.members(number), 0);
            if bundle.bouncy & bundle.bouncy.wrapping_sub(1) == 0 || overflow.contains(&number) {
                for first_lane in each_bit(bundle.bouncy) {
                    lanes |=
                        strike(bundle, Part { width: Scalar, first_lane }, threshold, state, &mut strikes);
                }
            } else {
                dispatch!(input.level.narrowed(members.count), width => for part in Part::covering(width, members.count) {
                    lanes |= strike(bundle, part, threshold, state, &mut strikes);
                });
            }
            for lane in each_bit(lanes) {
                let (place, moved) =
                    ((number * LANES + lane, P), bundle.ends.moved_slots(bundle.moved, lane));
                let of_lane = |[first, second]: &[Column; 2]| [first.0[lane], second.0[lane]];
                moved.iter().for_each(|slot| self.last_blows[slot.index()] = Some(self.blows.len() as u32));
                self.last_blows[Slot::STILL.index()] = None;
                self.blows.push(Bounce { place, moved, parting: of_lane(&strikes.parting) });
                if bundle.tracked >> lane & 1 != 0 {
                    let (contact, normals) = (members.which.0[lane], of_lane(&strikes.normals));
                    let impulse = ContactImpulse { contact, normals, tangent: strikes.tangent.0[lane] };
                    tracked.push(Tracked { place: None, impulse });
                }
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

/// The bounces of a bundle: the speed at which each point parts, and the impulses.
#[derive(Zeroable)]
struct Strikes {
    parting: [Column; 2],
    normals: [Column; 2],
    tangent: Column,
}

/// Bounces the contacts with a point that will close faster than the threshold, and returns their lanes.
#[inline(always)]
fn strike<W: Width, const P: usize>(
    bundle: &mut Contacts<P>,
    part: Part<W>,
    threshold: f32,
    state: &State,
    strikes: &mut Strikes,
) -> u32 {
    let (rows, zero) = (bundle.normal_rows(part), part.splat(0.0));
    let mut velocities = bundle.ends.gather(part, state.bodies.velocities);
    // The rates, less what would just close the gaps in this substep.
    let (mut rates, mut slack, mut lanes) = ([zero; P], [zero; P], 0);
    for i in 0..P {
        let gap = (part.get(&bundle.points[i].gap) - ROUNDING).positive_part();
        rates[i] = velocities.along(&rows[i]);
        slack[i] = rates[i] + gap * (1.0 / state.substep.duration);
        lanes |= part.bits(!slack[i].positive() & rates[i].below(zero - threshold)) & bundle.bouncy;
    }
    if lanes == 0 {
        return 0;
    }

    // The velocities are those of the middle of the substep. Reflecting them as they were at its start, half a
    // substep ago, is what lets a perfect ball return to its height for ever.
    let velocity_gains = bundle.ends.gather(part, state.bodies.velocity_gains);
    let mut coasting = bundle.ends.gather(part, state.bodies.unconstrained);
    let (masses, mut errors, mut stiffness) = (bundle.ends.masses(part), [zero; P], [zero; P]);
    for i in 0..P {
        // A point that is not closing takes no part. If this blow closes it, it bounces in the next round.
        let closes = !slack[i].positive() & part.mask(lanes);
        let half_gain = (velocity_gains.along(&rows[i]) + rates[i] - coasting.along(&rows[i])) * 0.5;
        let parting = (half_gain - part.get(&bundle.restitution) * (rates[i] - half_gain)).positive_part();
        part.set(&mut strikes.parting[i], parting.only(closes));
        errors[i] = (rates[i] - parting).when(closes, zero + UNBOUNDED);
        stiffness[i] = masses.parallel_coupling(&rows[i], &rows[i]);
    }
    let impulses = solve_normals(&rows, &masses, [zero; P], errors, stiffness, &mut velocities);
    let (mut blow, mut load) = (rows[0].times(zero), zero);
    for i in 0..P {
        (blow, load) = (blow.plus(rows[i].times(impulses[i])), load + impulses[i]);
        part.set(&mut strikes.normals[i], impulses[i]);
    }
    let peak = part.get(&bundle.peak);
    part.set(&mut bundle.peak, load.at_least(peak).when(part.mask(lanes), peak));
    if bundle.surfaced != 0 {
        blow = blow.plus(bundle.resist_rolling_once((part, state), load, &mut velocities));
    }
    let (tangent, grip) = (bundle.tangent_row(part), part.get(&bundle.friction) * load);
    let friction = solve_friction(
        &tangent,
        &masses,
        zero,
        [grip, bundle.belt_speed(part, state.surfaces)],
        &mut velocities,
    );
    part.set(&mut strikes.tangent, friction);
    let moved = Moved([bundle.moved.0[0] & lanes, bundle.moved.0[1] & lanes]);
    bundle.ends.scatter(part, moved, &velocities, state.bodies.velocities);

    // A blow is over at once: it must not count as support, to be applied again in the next substep.
    coasting.push(&blow.plus(tangent.times(friction)), &masses);
    bundle.ends.scatter(part, moved, &coasting, state.bodies.unconstrained);
    lanes
}
