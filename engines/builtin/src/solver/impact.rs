//! Bounces, taken one pair at a time in the substep in which they happen.
//!
//! A bouncy contact that is about to close has its approach reflected before the constraints are solved, and
//! its neighbours are then looked at again. So a blow travels down a row of balls as it does in Newton's cradle,
//! where solving all contacts at once would share it out.

use fearless_simd::Level;

use super::contact::{Contacts, UNBOUNDED, press, rub};
use super::rack::Rack;
use super::state::{Pace, State};
use super::{Solver, Tier, World};
use crate::body::Slot;
use crate::lanes::{LANES, Part, Real, Scalar, Width, each_bit, widely};

/// How often a blow is passed on in a substep. What is left of it after that is absorbed.
const MOST_ROUNDS: usize = 12;
/// A bounce that has this share of its parting speed is complete.
const FULL_SHARE: f32 = 0.95;
/// Metres: a gap that will all but close counts as closing, lest rounding turn its bounce into a thud.
const ROUNDING: f32 = 1e-4;

/// Which contact: its lane among all of its rack's, and its number of points.
type Place = (usize, usize);

/// A bounce of this substep.
struct Blow {
    place: Place,
    /// [`Slot::STILL`] for a body that impulses do not move.
    moved: [Slot; 2],
    /// For each point: minus the speed at which it must part, or [`UNBOUNDED`].
    rebounds: [f32; 2],
}

#[derive(Default)]
pub struct Impacts {
    /// Metres a second: nothing slower bounces.
    pub threshold: f32,
    blows: Vec<Blow>,
    /// By slot: the last of the blows that a body has taken. It is all `None` between substeps.
    last_blows: Vec<Option<u32>>,
}

/// Calls a function on the bundle and the lane of a place.
macro_rules! on {
    ($solver:expr, $place:expr, $function:ident($($argument:expr),*)) => {{
        let (bundle, lane) = ($place.0 / LANES, $place.0 % LANES);
        match $place.1 {
            1 => $function(&mut $solver.singles.bundles[bundle], lane, $($argument),*),
            _ => $function(&mut $solver.doubles.bundles[bundle], lane, $($argument),*),
        }
    }};
}

impl Solver {
    /// Bounces whatever is about to strike in this substep.
    pub(super) fn bounce(&mut self, tier: &Tier, world: World, is_first_substep: bool) {
        for blow in self.impacts.blows.drain(..).filter(|_| !is_first_substep) {
            on!(self, blow.place, hold_to([UNBOUNDED; 2]));
        }
        if !world.shapes.may_bounce {
            return;
        }
        let (state, impacts) = (&self.arrays.state(tier.pace), &mut self.impacts);
        impacts.last_blows.resize(state.bodies.velocities.len(), None);
        for number in 0..MOST_ROUNDS {
            let (round, before) =
                (Round { level: self.level, tier, world, state, is_first: number == 0 }, impacts.blows.len());
            impacts.strike_all(&mut self.singles, &round);
            impacts.strike_all(&mut self.doubles, &round);
            if impacts.blows.len() == before {
                break;
            }
        }

        // The solver holds each pair to its parting speed, so that a ball also bounces off a crate that the
        // floor holds up. A pair whose blow has been passed on is not held to it: that would add energy.
        let (Impacts { blows, last_blows, .. }, mut numbers) = (impacts, 0..);
        blows.retain(|blow| {
            let own = numbers.next();
            let is_last = |slot: Slot| {
                slot == Slot::STILL || last_blows[slot.index()].take_if(|last| Some(*last) == own).is_some()
            };
            blow.moved.map(is_last) == [true; 2]
        });
        for blow in blows {
            on!(self, blow.place, hold_to(blow.rebounds));
        }
    }

    /// Whether a pair that has bounced in this substep is parting too slowly, because something has braced it.
    pub(super) fn bounce_falls_short(&mut self, pace: Pace) -> bool {
        let state = &self.arrays.state(pace);
        self.impacts.blows.iter().any(|blow| on!(self, blow.place, is_slow(state)))
    }
}

/// One look at all of a tier's contacts.
struct Round<'a> {
    level: Level,
    tier: &'a Tier,
    world: World<'a>,
    state: &'a State<'a>,
    is_first: bool,
}

impl Impacts {
    fn strike_all<const P: usize>(&mut self, rack: &mut Rack<Contacts<P>>, round: &Round) {
        for number in rack.plan.bundles(round.tier.shelves()) {
            let (bundle, members) = (&mut rack.bundles[number], rack.plan.members(number));
            if bundle.bouncy == 0 {
                continue;
            }
            let lanes = widely!(round.level, width => {
                let mut lanes = 0;
                for part in Part::covering(width, members.count) {
                    lanes |= closing(bundle, part, self.threshold, round.state).lanes;
                }
                lanes
            });
            for lane in each_bit(lanes & bundle.bouncy) {
                let (place, slots) = ((number * LANES + lane, P), bundle.ends.slots(lane));
                let moved = [0, 1]
                    .map(|end| if bundle.moved.0[end] >> lane & 1 != 0 { slots[end] } else { Slot::STILL });
                let was_hit = |slot: &Slot| {
                    self.last_blows[slot.index()].is_some_and(|last| self.blows[last as usize].place != place)
                };
                if !round.is_first && !moved.iter().any(was_hit) {
                    continue;
                }
                let restitution =
                    round.world.contacts[members.which.0[lane] as usize].restitution(round.world.shapes);
                if let Some(rebounds) = strike(bundle, lane, restitution, self.threshold, round.state) {
                    moved
                        .iter()
                        .for_each(|slot| self.last_blows[slot.index()] = Some(self.blows.len() as u32));
                    self.last_blows[Slot::STILL.index()] = None;
                    self.blows.push(Blow { place, moved, rebounds });
                }
            }
        }
    }
}

fn hold_to<const P: usize>(bundle: &mut Contacts<P>, lane: usize, rebounds: [f32; 2]) {
    bundle.points.iter_mut().zip(rebounds).for_each(|(point, rebound)| point.rebound.0[lane] = rebound);
}

fn is_slow<const P: usize>(bundle: &Contacts<P>, lane: usize, state: &State) -> bool {
    let part = Part { width: Scalar, first_lane: lane };
    let velocities = bundle.ends.gather(part, state.bodies.velocities);
    let mut points = bundle.normal_rows(part).into_iter().zip(&bundle.points);
    points.any(|(row, point)| velocities.along(&row) < -FULL_SHARE * point.rebound.0[lane])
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
        (closing.rates[i], closing.slack[i]) = (rate, rate + gap * (1.0 / state.pace.substep));
        closing.lanes |= part.bits(!closing.slack[i].positive() & rate.below(zero - threshold));
    }
    closing
}

/// Bounces one contact, if it is closing, and returns its points' rebounds.
fn strike<const P: usize>(
    bundle: &mut Contacts<P>,
    lane: usize,
    restitution: f32,
    threshold: f32,
    state: &State,
) -> Option<[f32; 2]> {
    let part = Part { width: Scalar, first_lane: lane };
    let Closing { rates, slack, lanes: 1.. } = closing(bundle, part, threshold, state) else { return None };
    let (rows, mut velocities) =
        (bundle.normal_rows(part), bundle.ends.gather(part, state.bodies.velocities));

    // The velocities are those of the middle of the substep. Reflecting them as they were at its start, half a
    // kick ago, is what lets a perfect ball return to its height for ever.
    let (kicks, coasting) =
        (bundle.ends.gather(part, state.bodies.kicks), bundle.ends.gather(part, state.bodies.unconstrained));
    let (mut errors, mut rebounds) = (slack, [UNBOUNDED; 2]);
    for i in (0..P).filter(|&i| slack[i] <= 0.0) {
        let half_kick = 0.5 * (kicks.along(&rows[i]) + rates[i] - coasting.along(&rows[i]));
        let parting = (half_kick - restitution * (rates[i] - half_kick)).max(0.0);
        errors[i] = rates[i] - parting;
        rebounds[i] = -parting;
    }
    let masses = bundle.ends.masses(part);
    let stiffness = rows.map(|row| masses.parallel_coupling(&row, &row));
    let impulses = press(&rows, &masses, [0.0; P], errors, stiffness, &mut velocities);
    let load = impulses.iter().sum::<f32>();
    bundle.peak.0[lane] = load.max(bundle.peak.0[lane]);
    let (tangent, grip) = (bundle.tangent_row(part), bundle.friction.0[lane] * load);
    let friction = rub(&tangent, &masses, 0.0, grip, &mut velocities);
    bundle.ends.scatter(part, bundle.moved, &velocities, state.bodies.velocities);

    // A blow is over at once: it must not count as support, to be applied again in the next substep.
    let blow = (0..P).fold(tangent.times(friction), |sum, i| sum.plus(rows[i].times(impulses[i])));
    bundle.ends.push(part, bundle.moved, &blow, state.bodies.unconstrained);
    Some(rebounds)
}
