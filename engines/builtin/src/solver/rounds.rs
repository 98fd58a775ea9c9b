//! The order of the bounces within a substep.
//!
//! The first round looks at every contact that can bounce, and each later one at those with a body that has been struck since. Those that a blow reaches at once bounce as they are found, a bundle
//! at a time. Those with a gap to cross then bounce one by one, the earliest first.

use super::ContactSet;
use super::handover::{ContactImpulse, Place, Tracked};
use super::strike::{Round, Strikes, strike};
use crate::body::Slot;
use crate::graph::Color;
use crate::simd::{Column, LANES, Level, Part, Record, Scalar, dispatch, each_bit};
use crate::solution::Waypoint;
use crate::sort;

/// How often a blow is passed on in a substep. What is left of it after that is absorbed.
const MAX_ROUNDS: usize = 16;

/// A bounce of this substep.
pub struct Bounce {
    pub place: Place,
    /// [`Slot::STILL`] for a body that impulses do not move.
    pub moved: [Slot; 2],
    /// A share of the substep.
    time: f32,
    /// The speed at which each point parts.
    pub parting: [f32; 2],
}

/// A bounce that a round has found for later in the substep, as two numbers that sort by its time.
pub type Coming = [u32; 2];

fn pack(time: f32, (lane, points): Place) -> Coming {
    [time.to_bits(), (2 * lane + points - 1) as u32]
}

fn unpack([time, place]: Coming) -> (f32, Place) {
    (f32::from_bits(time), (place as usize / 2, place as usize % 2 + 1))
}

/// What the bounces know of a body. It is blank between substeps.
#[derive(Clone, Copy, Default)]
pub struct Bouncer {
    /// How many blows there were after its last, or 0 if it has had none.
    pub last_blow: u32,
    will_bounce: bool,
}

/// Deals the blows of a substep, and keeps a record of them.
pub struct Striker<'a> {
    pub round: Round<'a>,
    pub strikes: Strikes,
    /// Its number, and how many the step has.
    pub substep: [f32; 2],
    pub blows: &'a mut Vec<Bounce>,
    pub coming: &'a mut Vec<Coming>,
    pub bouncers: &'a mut [Bouncer],
    pub tracked: &'a mut Vec<Tracked>,
    pub waypoints: &'a mut Vec<Waypoint>,
    /// By bundle, for those with one point and with two: how many blows there were when a round last looked at it.
    pub looks: &'a mut Vec<[u32; 2]>,
}

impl Striker<'_> {
    pub fn strike_in_order(
        &mut self,
        singles: &mut ContactSet<1>,
        doubles: &mut ContactSet<2>,
        level: Level,
    ) {
        self.looks.resize(singles.layout.all().end.max(doubles.layout.all().end), [0; 2]);
        for round in 0..MAX_ROUNDS {
            let before = self.blows.len();
            self.strike_all(singles, round, level);
            self.strike_all(doubles, round, level);
            if round == 0 && !self.coming.is_empty() {
                self.foretell(singles, doubles, true);
                self.enlist_thuds(singles);
                self.enlist_thuds(doubles);
                self.foretell(singles, doubles, false);
            }
            sort::pairs(self.coming);
            for number in 0..self.coming.len() {
                match unpack(self.coming[number]) {
                    (time, (lane, 1)) => self.strike_lane(singles, lane, time),
                    (time, (lane, _)) => self.strike_lane(doubles, lane, time),
                }
            }
            // One that an earlier blow has put off is found again in the next round.
            self.coming.clear();
            self.strikes.coming = 0;
            if self.blows.len() == before {
                break;
            }
        }
    }

    /// Bounces the contacts that a blow reaches at once, and lists those that close later.
    fn strike_all<const P: usize>(&mut self, set: &mut ContactSet<P>, round: usize, level: Level) {
        let overflow = set.layout.bundles(Color::OVERFLOW.index());
        for number in set.layout.all() {
            let (mut lanes, takes_turns) = (set.bundles[number].bouncy, overflow.contains(&number));
            let known = std::mem::replace(&mut self.looks[number][P - 1], self.blows.len() as u32);
            if round > 0 && lanes != 0 && !takes_turns {
                let [a, b] = set.bundles[number]
                    .ends
                    .lanes_where(|slot| self.bouncers[slot.index()].last_blow > known);
                lanes &= a | b;
            }
            let count = set.layout.members(number).count;
            if lanes & lanes.wrapping_sub(1) == 0 || takes_turns {
                each_bit(lanes).for_each(|lane| self.strike_lane(set, number * LANES + lane, 0.0));
            } else {
                let Striker { round, strikes, .. } = self;
                dispatch!(level.narrowed(count), width => for part in Part::covering(width, count) {
                    if part.has_any(lanes) {
                        strike(&mut set.bundles[number], part, 0.0, round, strikes);
                    }
                });
                self.record(set, number);
            }
            self.list_coming::<P>(number);
        }
    }

    /// Sets whether the bodies of the coming bounces will bounce.
    fn foretell(&mut self, singles: &ContactSet<1>, doubles: &ContactSet<2>, will_bounce: bool) {
        for (_, (lane, points)) in self.coming.iter().copied().map(unpack) {
            let slots = match points {
                1 => singles.bundles[lane / LANES].moved_slots(lane % LANES),
                _ => doubles.bundles[lane / LANES].moved_slots(lane % LANES),
            };
            slots.iter().for_each(|slot| self.bouncers[slot.index()].will_bounce = will_bounce);
        }
        self.bouncers[Slot::STILL.index()].will_bounce = false;
    }

    /// Has each fast contact that cannot bounce take its turn among those that can, if one of those is coming to its
    /// body. A bumper behind a thin wall would otherwise be reached through it.
    fn enlist_thuds<const P: usize>(&mut self, set: &mut ContactSet<P>) {
        for number in set.layout.all() {
            for lane in each_bit(set.bundles[number].thudding & !set.bundles[number].bouncy) {
                let bundle = &mut set.bundles[number];
                let slots = bundle.moved_slots(lane).map(Slot::index);
                if slots.iter().any(|&slot| self.bouncers[slot].will_bounce) {
                    (bundle.bouncy, bundle.restitution.0[lane]) = (bundle.bouncy | 1 << lane, 0.0);
                    self.strike_lane(set, number * LANES + lane, 0.0);
                    self.list_coming::<P>(number);
                }
            }
        }
    }

    fn strike_lane<const P: usize>(&mut self, set: &mut ContactSet<P>, lane: usize, until: f32) {
        let part = Part { width: Scalar, first_lane: lane % LANES };
        strike(&mut set.bundles[lane / LANES], part, until, &self.round, &mut self.strikes);
        self.record(set, lane / LANES);
    }

    /// Takes the bounces that have just been found for later in a bundle.
    #[inline]
    fn list_coming<const P: usize>(&mut self, number: usize) {
        for lane in each_bit(std::mem::take(&mut self.strikes.coming)) {
            self.coming.push(pack(self.strikes.time.0[lane], (number * LANES + lane, P)));
        }
    }

    /// Takes the blows that have just been dealt in a bundle.
    #[inline]
    fn record<const P: usize>(&mut self, set: &ContactSet<P>, number: usize) {
        for lane in each_bit(std::mem::take(&mut self.strikes.struck)) {
            let (bundle, time) = (&set.bundles[number], self.strikes.time.0[lane]);
            let moved = bundle.moved_slots(lane);
            for slot in moved.into_iter().filter(|&slot| slot != Slot::STILL) {
                let last = std::mem::replace(
                    &mut self.bouncers[slot.index()].last_blow,
                    self.blows.len() as u32 + 1,
                );
                if last == 0 || self.blows[last as usize - 1].time < time {
                    self.bend_path(slot, time);
                }
            }
            let of_lane =
                |[first, second]: &[Column; 2]| [first.0[lane], if P == 2 { second.0[lane] } else { 0.0 }];
            let (place, parting) = ((number * LANES + lane, P), of_lane(&self.strikes.parting));
            self.blows.push(Bounce { place, moved, time, parting });
            if bundle.tracked >> lane & 1 != 0 {
                let (contact, normals) =
                    (set.layout.members(number).which.0[lane], of_lane(&self.strikes.normals));
                let impulse = ContactImpulse { contact, normals, tangent: self.strikes.tangent.0[lane] };
                self.tracked.push(Tracked { place: None, impulse });
            }
        }
    }

    /// Notes where a body is at the time of its latest blow.
    fn bend_path(&mut self, slot: Slot, share: f32) {
        let (Round { state, lags, .. }, [number, count]) = (&self.round, self.substep);
        let (time, h) = ((number + share) / count, state.substep.duration);
        if time > 0.0 && time < 1.0 {
            let [start, velocity, lag] = [state.bodies.displacements, state.bodies.velocities, lags]
                .map(|all| all[slot.index()].get());
            let displacement = plus(plus(start, velocity, share * h), lag, -h);
            self.waypoints.push(Waypoint { slot, time, displacement });
        }
    }
}

/// `a`, plus the `x`, `y` and angle of `b` times a factor.
#[inline]
pub fn plus(Record([x, y, angle, last]): Record, Record(b): Record, factor: f32) -> Record {
    Record([x + b[0] * factor, y + b[1] * factor, angle + b[2] * factor, last])
}
