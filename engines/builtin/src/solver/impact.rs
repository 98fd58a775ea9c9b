//! Bounces, taken one pair at a time in the substep in which they happen.
//!
//! A bouncy contact that is about to close has its approach reflected before the constraints are solved, and
//! its neighbours are then looked at again. So a blow travels down a row of balls as it does in Newton's cradle,
//! where solving all contacts at once would share it out. A pair keeps its energy however many others there are.
//! One that is braced by a third body parts too slowly, and is left to the direct solver.

use super::contact::{Contacts, solve_friction, solve_normals};
use super::handover::{ContactImpulse, Place, Tracked};
use super::state::State;
use super::{ContactSet, Input, IterativeSolver};
use crate::body::Slot;
use crate::math::UNBOUNDED;
use crate::simd::{LANES, Part, Real, Scalar, Width, dispatch, each_bit};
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
struct Blow {
    place: Place,
    /// [`Slot::STILL`] for a body that impulses do not move.
    moved: [Slot; 2],
    /// The speed at which each point parts.
    parting: [f32; 2],
}

#[derive(Default)]
pub struct Impacts {
    blows: Vec<Blow>,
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
        for number in 0..MAX_ROUNDS {
            let (round, before) = (Round { input, state, is_first: number == 0 }, impacts.blows.len());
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
        for Blow { place: (lane, points), parting, .. } in self.impacts.blows.drain(..) {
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
    is_first: bool,
}

impl Impacts {
    fn strike_all<const P: usize>(
        &mut self,
        set: &mut ContactSet<P>,
        round: &Round,
        tracked: &mut Vec<Tracked>,
    ) {
        let (&Round { input, state, .. }, threshold) = (round, round.input.bounce_threshold);
        for number in set.layout.all() {
            let (bundle, members) = (&mut set.bundles[number], set.layout.members(number));
            if bundle.bouncy == 0 {
                continue;
            }
            let lanes = dispatch!(input.level, width => {
                let mut lanes = 0;
                for part in Part::covering(width, members.count) {
                    lanes |= closing(bundle, part, threshold, state).lanes;
                }
                lanes
            });
            for lane in each_bit(lanes & bundle.bouncy) {
                let (place, moved) =
                    ((number * LANES + lane, P), bundle.ends.moved_slots(bundle.moved, lane));
                let was_hit = |slot: &Slot| self.last_blows[slot.index()].is_some();
                if !round.is_first && !moved.iter().any(was_hit) {
                    continue;
                }
                let contact = members.which.0[lane];
                let restitution = input.contacts[contact as usize].restitution(input.shapes);
                let Some(Strike { parting, normals, tangent }) =
                    strike(bundle, lane, restitution, threshold, state)
                else {
                    continue;
                };
                moved.iter().for_each(|slot| self.last_blows[slot.index()] = Some(self.blows.len() as u32));
                self.last_blows[Slot::STILL.index()] = None;
                self.blows.push(Blow { place, moved, parting });
                if bundle.tracked >> lane & 1 != 0 {
                    tracked
                        .push(Tracked { place: None, impulse: ContactImpulse { contact, normals, tangent } });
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

/// How the points of some contacts are coming together.
struct Closing<R, const P: usize> {
    rates: [R; P],
    /// The rates, less what would just close the gaps in this substep.
    slack: [R; P],
    /// Those with a point that will close faster than the threshold.
    lanes: u32,
}

#[inline(always)]
fn closing<W: Width, const P: usize>(
    bundle: &Contacts<P>,
    part: Part<W>,
    threshold: f32,
    state: &State,
) -> Closing<W::Real, P> {
    let (velocities, zero) = (bundle.ends.gather(part, state.bodies.velocities), part.splat(0.0));
    let mut closing = Closing { rates: [zero; P], slack: [zero; P], lanes: 0 };
    for (i, row) in bundle.normal_rows(part).iter().enumerate() {
        let (rate, gap) =
            (velocities.along(row), (part.get(&bundle.points[i].gap) - ROUNDING).positive_part());
        (closing.rates[i], closing.slack[i]) = (rate, rate + gap * (1.0 / state.substep.duration));
        closing.lanes |= part.bits(!closing.slack[i].positive() & rate.below(zero - threshold));
    }
    closing
}

/// A bounce: the speed at which each point parts, and the impulses.
struct Strike {
    parting: [f32; 2],
    normals: [f32; 2],
    tangent: f32,
}

/// Bounces one contact, if it is closing.
fn strike<const P: usize>(
    bundle: &mut Contacts<P>,
    lane: usize,
    restitution: f32,
    threshold: f32,
    state: &State,
) -> Option<Strike> {
    let part = Part { width: Scalar, first_lane: lane };
    let Closing { rates, slack, lanes: 1.. } = closing(bundle, part, threshold, state) else { return None };
    let (rows, mut velocities) =
        (bundle.normal_rows(part), bundle.ends.gather(part, state.bodies.velocities));

    // The velocities are those of the middle of the substep. Reflecting them as they were at its start, half a
    // substep ago, is what lets a perfect ball return to its height for ever.
    let (velocity_gains, coasting) = (
        bundle.ends.gather(part, state.bodies.velocity_gains),
        bundle.ends.gather(part, state.bodies.unconstrained),
    );
    // A point that is not closing takes no part. If this blow closes it, it bounces in the next round.
    let (mut errors, mut parting) = ([UNBOUNDED; P], [0.0; 2]);
    for i in (0..P).filter(|&i| slack[i] <= 0.0) {
        let half_gain = 0.5 * (velocity_gains.along(&rows[i]) + rates[i] - coasting.along(&rows[i]));
        parting[i] = (half_gain - restitution * (rates[i] - half_gain)).at_least(0.0);
        errors[i] = rates[i] - parting[i];
    }
    let masses = bundle.ends.masses(part);
    let stiffness = rows.map(|row| masses.parallel_coupling(&row, &row));
    let impulses = solve_normals(&rows, &masses, [0.0; P], errors, stiffness, &mut velocities);
    let load = impulses.iter().sum::<f32>();
    bundle.peak.0[lane] = load.at_least(bundle.peak.0[lane]);
    let rolling = bundle.resist_rolling_once((part, state), load, &mut velocities);
    let (tangent, grip) = (bundle.tangent_row(part), bundle.friction.0[lane] * load);
    let friction = solve_friction(
        &tangent,
        &masses,
        0.0,
        [grip, bundle.belt_speed(part, state.surfaces)],
        &mut velocities,
    );
    bundle.ends.scatter(part, bundle.moved, &velocities, state.bodies.velocities);

    // A blow is over at once: it must not count as support, to be applied again in the next substep.
    let blow =
        (0..P).fold(tangent.times(friction).plus(rolling), |sum, i| sum.plus(rows[i].times(impulses[i])));
    bundle.ends.push(part, bundle.moved, &blow, state.bodies.unconstrained);
    let normals = std::array::from_fn(|i| impulses.get(i).copied().unwrap_or(0.0));
    Some(Strike { parting, normals, tangent: friction })
}
