//! Bounces, taken one pair at a time in the substep in which they happen.
//!
//! A bouncy contact that is about to close has its approach reflected before the constraints are solved, and
//! its neighbours are then looked at again. So a blow travels down a row of balls as it does in Newton's cradle,
//! where solving all contacts at once would share it out.

use super::colors::{Colored, Place};
use super::contact::{Contacts, UNBOUNDED, press, rub};
use super::state::State;
use crate::body::Slot;
use crate::lanes::{Part, Scalar};

/// How often a blow is passed on in a substep. What is left of it after that is absorbed.
const MOST_ROUNDS: usize = 12;
/// A bounce that has this share of its parting speed is complete.
const FULL_SHARE: f32 = 0.95;
/// Metres: a gap that will all but close counts as closing, lest rounding turn its bounce into a thud.
const ROUNDING: f32 = 1e-4;

/// A contact that can bounce.
struct Bouncy {
    place: Place,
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
    bouncy: Vec<Bouncy>,
    threshold: f32,
    /// The number of the last blow that each slot took.
    last_blows: Vec<u32>,
    blows: u32,
}

impl Impacts {
    pub fn reset(&mut self, threshold: f32) {
        self.bouncy.clear();
        self.last_blows.clear();
        (self.threshold, self.blows) = (threshold, 0);
    }

    /// Whether a pair that has bounced in this substep is parting too slowly, because something has braced it.
    pub fn falls_short(
        &self,
        singles: &mut Colored<Contacts<1>>,
        doubles: &mut Colored<Contacts<2>>,
        state: &State,
    ) -> bool {
        self.bouncy.iter().filter(|entry| entry.struck_at.is_some()).any(|entry| match entry.two_points {
            true => is_slow(doubles.at(entry.place), state),
            false => is_slow(singles.at(entry.place), state),
        })
    }

    pub fn add(&mut self, place: Place, two_points: bool, moved: [Slot; 2], restitution: f32) {
        self.bouncy.push(Bouncy { place, two_points, moved, restitution, seen_at: 0, struck_at: None });
    }

    /// Bounces whatever is about to strike in this substep.
    pub fn resolve(
        &mut self,
        singles: &mut Colored<Contacts<1>>,
        doubles: &mut Colored<Contacts<2>>,
        state: &mut State,
    ) {
        let Impacts { bouncy, threshold, last_blows, blows } = self;
        if bouncy.is_empty() {
            return;
        }
        last_blows.resize(state.velocities.len(), 0);
        let last_blow = |last_blows: &[u32], entry: &Bouncy| {
            last_blows[entry.moved[0].index()].max(last_blows[entry.moved[1].index()])
        };
        let call_off =
            |entry: &mut Bouncy, singles: &mut Colored<Contacts<1>>, doubles: &mut Colored<Contacts<2>>| {
                entry.struck_at = None;
                if entry.two_points { calm(doubles.at(entry.place)) } else { calm(singles.at(entry.place)) }
            };
        let first_blow = *blows;
        for round in 0..MOST_ROUNDS {
            let blows_before = *blows;
            for entry in bouncy.iter_mut() {
                if round > 0 && last_blow(last_blows, entry) <= entry.seen_at {
                    continue;
                }
                if entry.struck_at.is_some() {
                    call_off(entry, singles, doubles);
                }
                let struck = match entry.two_points {
                    true => strike(doubles.at(entry.place), entry.restitution, *threshold, state),
                    false => strike(singles.at(entry.place), entry.restitution, *threshold, state),
                };
                if struck {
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
                    call_off(entry, singles, doubles);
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
    let velocities = bundle.ends.gather(part, &state.velocities);
    let mut points = bundle.normal_rows(part).into_iter().zip(&bundle.points);
    points.any(|(row, point)| velocities.along(&row) < -FULL_SHARE * point.rebound.0[lane])
}

/// Bounces one contact, if any of its points will close in this substep faster than `threshold`.
fn strike<const P: usize>(
    (bundle, lane): (&mut Contacts<P>, usize),
    restitution: f32,
    threshold: f32,
    state: &mut State,
) -> bool {
    let part = Part { width: Scalar, first_lane: lane };
    let (rows, mut velocities) = (bundle.normal_rows(part), bundle.ends.gather(part, &state.velocities));
    let rates = rows.map(|row| velocities.along(&row));
    let slack: [f32; P] = std::array::from_fn(|i| {
        rates[i] + (bundle.points[i].gap.0[lane] - ROUNDING).max(0.0) / state.substep
    });
    if !(0..P).any(|i| slack[i] <= 0.0 && rates[i] < -threshold) {
        return false;
    }

    // The velocities are those of the middle of the substep. Reflecting them as they were at its start, half a
    // kick ago, is what lets a perfect ball return to its height for ever.
    let (kicks, supports) =
        (bundle.ends.gather(part, &state.kicks), bundle.ends.gather(part, &state.supports));
    let mut errors = slack;
    for i in (0..P).filter(|&i| slack[i] <= 0.0) {
        let half_kick = 0.5 * (kicks.along(&rows[i]) + supports.along(&rows[i]));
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
    bundle.ends.scatter(part, &velocities, &mut state.velocities);

    // A blow is over at once: it must not count as support, to be applied again in the next substep.
    let blow = (0..P).fold(tangent.times(friction), |sum, i| sum.plus(rows[i].times(impulses[i])));
    bundle.ends.push(part, &blow, &mut state.unconstrained);
    true
}
