//! The awake bodies during a step, as dense arrays of `[x, y, angle, 0]` records indexed by slot.

#![expect(unsafe_code, reason = "threads write to different bodies of the same arrays")]

use std::cell::Cell;
use std::f32::consts::TAU;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use enginebay_api::Vec2;

use crate::body::Bodies;
use crate::crew::Shared;
use crate::lanes::{Real, Record};

/// Metres or radians a second, along each axis. No scene means this; the cap only keeps one that gains energy
/// without end, by a restitution above 1 for example, from overflowing.
const MOST_SPEED: f32 = 1e5;
/// A contact's frequency, in cycles a substep, and its damping ratio. Much stiffer, and deep piles gain energy.
const CONTACT_SPRING: (f32, f32) = (0.15, 10.0);
/// The same for a joint. Much stiffer, and a heavily loaded chain thrashes.
const JOINT_SPRING: (f32, f32) = (0.3, 3.0);

/// How a constraint yields, as a damped spring whose stiffness goes with the mass that it holds.
///
/// Taken implicitly over a substep h, a spring of frequency w and damping ratio z on an error C gives
/// `K dλ = -(rate of C + pull C + give K (λ + dλ))`, with `pull = w / (2z + hw)` and `give = 1 / (hw (2z + hw))`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Softness {
    /// Per second.
    pub pull: f32,
    pub give: f32,
}

/// The pull, and the reciprocal of the give, of a spring that makes `cycles` cycles a substep.
#[inline(always)]
pub fn spring<R: Real>(cycles: R, damping_ratio: R, substep: f32) -> (R, R) {
    let phase = cycles * TAU;
    // Being implicit adds damping. A slow spring is stable without that, so it keeps only what it needs.
    let drag = damping_ratio * 2.0 + phase * phase.at_most(phase.like(1.0));
    (phase * (drag * substep).inverse_or_zero(), phase * drag)
}

/// What follows from the length of a substep.
#[derive(Clone, Copy)]
pub struct Pace {
    /// Seconds.
    pub substep: f32,
    pub contact: Softness,
    pub joint: Softness,
}

impl Pace {
    pub fn new(substep: f32) -> Pace {
        let [contact, joint] = [CONTACT_SPRING, JOINT_SPRING].map(|(cycles, ratio)| {
            let (pull, hold) = spring(cycles, ratio, substep);
            Softness { pull, give: 1.0 / hold }
        });
        Pace { substep, contact, joint }
    }
}

/// One of something for each quantity of the bodies.
#[derive(Clone, Copy, Default)]
pub struct Arrays<A> {
    pub velocities: A,
    /// How far each body has moved since the start of the step.
    pub shifts: A,
    /// What the velocity would be in this substep if there were no constraints. The difference is what they have
    /// added; adding that again is the same as applying each impulse again, so warm starting needs no pass.
    pub unconstrained: A,
    /// `[inverse mass, inverse inertia, 0, 0]`.
    pub inverse_masses: A,
    /// What gravity and forces add to the velocity in a substep.
    pub kicks: A,
    /// The share of the velocity that damping leaves in a substep.
    keeps: A,
}

macro_rules! each_array {
    ($arrays:expr, $array:ident => $value:expr) => {
        each_array!($arrays, $array => $value, velocities shifts unconstrained inverse_masses kicks keeps)
    };
    ($arrays:expr, $array:ident => $value:expr, $($field:ident)*) => {{
        let Arrays { $($field),* } = $arrays;
        Arrays { $($field: { let $array = $field; $value }),* }
    }};
}

/// What a pass over constraints sees of the bodies.
pub struct State<'a> {
    pub pace: Pace,
    pub bodies: Arrays<&'a [Cell<Record>]>,
}

impl Arrays<Vec<Record>> {
    /// The first slot's records stay zero: no constraint writes to a body that it cannot move.
    pub fn resize(&mut self, slots: usize) {
        each_array!(self, records => records.resize(slots, Record::default()));
    }

    pub fn shared(&mut self) -> Arrays<Shared<'_, Record>> {
        each_array!(self, records => Shared::new(records))
    }

    pub fn state(&mut self, pace: Pace) -> State<'_> {
        State {
            pace,
            bodies: each_array!(self, records => Cell::from_mut(&mut records[..]).as_slice_of_cells()),
        }
    }
}

impl<'a> Arrays<Shared<'a, Record>> {
    /// # Safety
    ///
    /// No other thread may read or write a body that is written through the result, nor the other way round.
    #[inline(always)]
    pub unsafe fn state(self, pace: Pace) -> State<'a> {
        // SAFETY: by the caller's promise.
        State { pace, bodies: each_array!(self, records => unsafe { records.cells() }) }
    }

    /// # Safety
    ///
    /// Nothing else may read or write these slots while the result lives.
    #[inline(always)]
    pub unsafe fn part(self, slots: Range<usize>) -> Arrays<&'a mut [Record]> {
        // SAFETY: by the caller's promise.
        each_array!(self, records => unsafe { records.part(slots.clone()) })
    }
}

impl Arrays<&mut [Record]> {
    /// Takes the awake bodies from a place in their list on, and starts their first substep of `h` seconds.
    pub fn load(self, bodies: &Bodies, first: usize, h: f32, gravity: Vec2) {
        for (i, &index) in bodies.awake[first..first + self.velocities.len()].iter().enumerate() {
            let (body, motion) = (&bodies.table[index], &bodies.motions[index]);
            let kick = (gravity * body.gravity_scale + body.force * body.inverse_mass) * h;
            let kick = record(kick, body.torque * body.inverse_inertia * h);
            let keep = record(Vec2::splat(decay(body.linear_damping * h)), decay(body.angular_damping * h));
            let before = record(motion.velocity, motion.spin).0;
            let velocity =
                Record(std::array::from_fn(|axis| coast(before[axis], keep.0[axis], kick.0[axis])));
            (self.velocities[i], self.unconstrained[i], self.shifts[i]) =
                (velocity, velocity, Record::default());
            (self.kicks[i], self.keeps[i]) = (kick, keep);
            self.inverse_masses[i] = Record([body.inverse_mass, body.inverse_inertia, 0.0, 0.0]);
        }
    }

    /// Starts a later substep: applies damping, gravity, forces, and the constraints' impulses of the last.
    #[inline(always)]
    pub fn accelerate(self) {
        let outputs = flat(self.velocities).iter_mut().zip(flat(self.unconstrained));
        for ((velocity, unconstrained), (keep, kick)) in
            outputs.zip(flat(self.keeps).iter().zip(flat(self.kicks)))
        {
            let support = *velocity - *unconstrained;
            *unconstrained = coast(*velocity, *keep, *kick);
            *velocity = (*unconstrained + support).within(2.0 * MOST_SPEED);
        }
    }

    #[inline(always)]
    pub fn drift(self, substep: f32) {
        for (shift, velocity) in flat(self.shifts).iter_mut().zip(flat(self.velocities)) {
            *shift += velocity.within(MOST_SPEED) * substep;
        }
    }

    /// After a step: caps the speeds, and stops what has overflowed. Returns whether anything needed that.
    #[inline(always)]
    pub fn tame(self) -> bool {
        let is_wild = |speed: &f32| speed.is_nan() | (speed.abs() >= MOST_SPEED);
        if !cast_slice(self.velocities).iter().fold(false, |any, speed| any | is_wild(speed)) {
            return false;
        }
        for (velocity, shift) in self.velocities.iter_mut().zip(self.shifts) {
            if velocity.0.iter().any(|speed| !speed.is_finite()) {
                (*velocity, *shift) = Default::default();
            }
            velocity.0 = velocity.0.map(|speed| speed.within(MOST_SPEED));
        }
        true
    }
}

#[inline(always)]
fn coast(velocity: f32, keep: f32, kick: f32) -> f32 {
    (velocity * keep + kick).within(MOST_SPEED)
}

#[inline]
fn record(linear: Vec2, angular: f32) -> Record {
    Record([linear.x, linear.y, angular, 0.0])
}

/// Close to exp(-x), and between 0 and 1 however large x is.
#[inline]
fn decay(x: f32) -> f32 {
    if x == 0.0 { 1.0 } else { 1.0 / (1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0)))) }
}

#[inline(always)]
fn flat(records: &mut [Record]) -> &mut [f32] {
    cast_slice_mut(records)
}
