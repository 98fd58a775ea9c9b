//! Bounces, taken one pair at a time in the substep in which they happen.
//!
//! A bouncy contact that is about to close has its approach reflected before the constraints are solved, and
//! its neighbours are then looked at again. So a blow travels down a row of balls as it does in Newton's cradle,
//! where solving all contacts at once would share it out.

use super::contact::{Contacts, UNBOUNDED, press, rub};
use super::rack::Rack;
use super::state::{Pace, State};
use super::{Solver, Tier, World};
use crate::body::Slot;
use crate::lanes::{LANES, Part, Scalar, each_bit};

/// How often a blow is passed on in a substep. What is left of it after that is absorbed.
const MOST_ROUNDS: usize = 12;
/// A bounce that has this share of its parting speed is complete.
const FULL_SHARE: f32 = 0.95;
/// Metres: a gap that will all but close counts as closing, lest rounding turn its bounce into a thud.
const ROUNDING: f32 = 1e-4;

/// A contact that can bounce.
struct Bouncy {
    /// Among all the lanes of its rack.
    lane: usize,
    two_points: bool,
    /// [`Slot::STILL`] for a body that impulses do not move.
    moved: [Slot; 2],
    restitution: f32,
    /// The number of the last blow before it was last looked at, and of its own last blow in this substep.
    seen_at: u32,
    struck_at: Option<u32>,
}

#[derive(Default)]
pub struct Impacts {
    /// Metres a second: nothing slower bounces.
    pub threshold: f32,
    bouncy: Vec<Bouncy>,
    /// The number of the last blow that each slot took.
    last_blows: Vec<u32>,
    blows: u32,
}

/// Calls a function on a bouncy contact's bundle and lane.
macro_rules! on {
    ($solver:expr, $entry:expr, $function:ident($($argument:expr),*)) => {{
        let (bundle, lane) = ($entry.lane / LANES, $entry.lane % LANES);
        match $entry.two_points {
            true => $function((&mut $solver.doubles.bundles[bundle], lane), $($argument),*),
            false => $function((&mut $solver.singles.bundles[bundle], lane), $($argument),*),
        }
    }};
}

impl Impacts {
    fn add_all<const P: usize>(&mut self, rack: &Rack<Contacts<P>>, tier: &Tier, world: World) {
        for number in rack.plan.bundles(tier.shelves()) {
            let bundle = &rack.bundles[number];
            self.bouncy.extend(each_bit(bundle.bouncy).map(|lane| {
                let (slots, contact) = (bundle.ends.slots(lane), rack.plan.members(number).which.0[lane]);
                let moved = [0, 1]
                    .map(|end| if bundle.moved.0[end] >> lane & 1 != 0 { slots[end] } else { Slot::STILL });
                let restitution = world.contacts[contact as usize].restitution(world.shapes);
                Bouncy {
                    lane: number * LANES + lane,
                    two_points: P == 2,
                    moved,
                    restitution,
                    seen_at: 0,
                    struck_at: None,
                }
            }));
        }
    }
}

impl Solver {
    /// Turns to a tier whose bundles have been filled.
    pub(super) fn find_bouncy(&mut self, tier: &Tier, world: World) {
        self.impacts.bouncy.clear();
        self.impacts.last_blows.clear();
        self.impacts.blows = 0;
        if world.shapes.may_bounce {
            self.impacts.add_all(&self.singles, tier, world);
            self.impacts.add_all(&self.doubles, tier, world);
        }
    }

    /// Whether a pair that has bounced in this substep is parting too slowly, because something has braced it.
    pub(super) fn bounce_falls_short(&mut self, pace: Pace) -> bool {
        let state = &self.arrays.state(pace);
        self.impacts.bouncy.iter().any(|entry| entry.struck_at.is_some() && on!(self, entry, is_slow(state)))
    }

    /// Bounces whatever is about to strike in this substep.
    pub(super) fn bounce(&mut self, pace: Pace) {
        let Impacts { bouncy, threshold, last_blows, blows } = &mut self.impacts;
        if bouncy.is_empty() {
            return;
        }
        let state = &self.arrays.state(pace);
        last_blows.resize(state.bodies.velocities.len(), 0);
        let last_blow = |last_blows: &[u32], entry: &Bouncy| {
            last_blows[entry.moved[0].index()].max(last_blows[entry.moved[1].index()])
        };
        let first_blow = *blows;
        for round in 0..MOST_ROUNDS {
            let blows_before = *blows;
            for entry in bouncy.iter_mut() {
                if round > 0 && last_blow(last_blows, entry) <= entry.seen_at {
                    continue;
                }
                if entry.struck_at.take().is_some() {
                    on!(self, entry, calm());
                }
                if on!(self, entry, strike(entry.restitution, *threshold, state)) {
                    *blows += 1;
                    entry.struck_at = Some(*blows);
                    entry.moved.iter().for_each(|slot| last_blows[slot.index()] = *blows);
                    last_blows[Slot::STILL.index()] = 0;
                }
                entry.seen_at = *blows;
            }
            if *blows == blows_before {
                break;
            }
        }
        // The solver holds each pair to its parting speed, so that a ball also bounces off a crate that the
        // floor holds up. A pair whose blow has been passed on is not held to it: that would add energy.
        if *blows > first_blow {
            for entry in bouncy.iter_mut() {
                if entry.struck_at.is_some_and(|own| last_blow(last_blows, entry) > own) {
                    entry.struck_at = None;
                    on!(self, entry, calm());
                }
            }
        }
    }
}

fn calm<const P: usize>((bundle, lane): (&mut Contacts<P>, usize)) {
    bundle.points.iter_mut().for_each(|point| point.rebound.0[lane] = UNBOUNDED);
}

fn is_slow<const P: usize>((bundle, lane): (&mut Contacts<P>, usize), state: &State) -> bool {
    let part = Part { width: Scalar, first_lane: lane };
    let velocities = bundle.ends.gather(part, state.bodies.velocities);
    let mut points = bundle.normal_rows(part).into_iter().zip(&bundle.points);
    points.any(|(row, point)| velocities.along(&row) < -FULL_SHARE * point.rebound.0[lane])
}

/// Bounces one contact, if any of its points will close in this substep faster than `threshold`.
fn strike<const P: usize>(
    (bundle, lane): (&mut Contacts<P>, usize),
    restitution: f32,
    threshold: f32,
    state: &State,
) -> bool {
    let part = Part { width: Scalar, first_lane: lane };
    let (rows, mut velocities) =
        (bundle.normal_rows(part), bundle.ends.gather(part, state.bodies.velocities));
    let rates = rows.map(|row| velocities.along(&row));
    let slack: [f32; P] = std::array::from_fn(|i| {
        rates[i] + (bundle.points[i].gap.0[lane] - ROUNDING).max(0.0) / state.pace.substep
    });
    if !(0..P).any(|i| slack[i] <= 0.0 && rates[i] < -threshold) {
        return false;
    }

    // The velocities are those of the middle of the substep. Reflecting them as they were at its start, half a
    // kick ago, is what lets a perfect ball return to its height for ever.
    let (kicks, coasting) =
        (bundle.ends.gather(part, state.bodies.kicks), bundle.ends.gather(part, state.bodies.unconstrained));
    let mut errors = slack;
    for i in (0..P).filter(|&i| slack[i] <= 0.0) {
        let half_kick = 0.5 * (kicks.along(&rows[i]) + rates[i] - coasting.along(&rows[i]));
        let parting = (half_kick - restitution * (rates[i] - half_kick)).max(0.0);
        errors[i] = rates[i] - parting;
        bundle.points[i].rebound.0[lane] = -parting;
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
    true
}
