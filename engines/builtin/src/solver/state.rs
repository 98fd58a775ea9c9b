//! The awake bodies during a step, as dense arrays of `[x, y, angle, 0]` records indexed by slot.

use std::f32::consts::TAU;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use enginebay_api::Vec2;

use crate::body::{Bodies, Slot};
use crate::lanes::{Real, Record};

/// Metres or radians a second, along each axis. No scene means this; the cap only keeps one that gains energy
/// without end, by a restitution above 1 for example, from overflowing.
const MOST_SPEED: f32 = 1e5;
/// A contact's frequency, in cycles a substep, and its damping ratio. Much stiffer, and deep piles gain energy.
const CONTACT_SPRING: (f32, f32) = (0.15, 10.0);
/// The same for a joint. Much stiffer, and a heavily loaded chain thrashes.
const JOINT_SPRING: (f32, f32) = (0.25, 2.0);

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

impl Softness {
    /// For a spring that makes `cycles` cycles a substep.
    pub fn new(cycles: f32, damping_ratio: f32, substep: f32) -> Softness {
        let phase = TAU * cycles;
        // Being implicit adds damping. A slow spring is stable without that, so it keeps only what it needs.
        let drag = 2.0 * damping_ratio + phase * phase.min(1.0);
        Softness { pull: phase / (substep * drag), give: 1.0 / (phase * drag) }
    }
}

#[derive(Default)]
pub struct State {
    /// The tier that is being solved.
    slots: Range<usize>,
    /// Seconds.
    pub substep: f32,
    pub contact: Softness,
    pub joint: Softness,

    pub velocities: Vec<Record>,
    /// How far each body has moved since the start of the step.
    pub shifts: Vec<Record>,
    /// `[inverse mass, inverse inertia, 0, 0]`.
    pub inverse_masses: Vec<Record>,
    /// What gravity and forces add to the velocity in a substep.
    pub kicks: Vec<Record>,
    /// The share of the velocity that damping leaves in a substep.
    keeps: Vec<Record>,
    /// What the velocity would be in this substep if there were no constraints.
    pub unconstrained: Vec<Record>,
    /// What all constraints together added to the velocity in the last substep. Adding it again is the same as
    /// applying each constraint's impulse again, so warm starting needs no pass over the contacts.
    pub supports: Vec<Record>,
}

impl State {
    pub fn reset(&mut self, slots: usize) {
        self.shifts.clear();
        self.supports.clear();
        let State { velocities, shifts, inverse_masses, kicks, keeps, unconstrained, supports, .. } = self;
        for records in [velocities, shifts, inverse_masses, kicks, keeps, unconstrained, supports] {
            records.resize(slots, Record::default());
            records[Slot::STILL.index()] = Record::default();
        }
    }

    /// Takes the awake bodies of some slots, for substeps of `h` seconds, and uses up their forces.
    pub fn load(&mut self, slots: Range<usize>, h: f32, bodies: &mut Bodies, gravity: Vec2) {
        for slot in slots {
            let index = bodies.awake[slot - 1];
            let (body, motion) = (&mut bodies.table[index], &bodies.motions[index]);
            let (force, torque) = (std::mem::take(&mut body.force), std::mem::take(&mut body.torque));
            let (properties, feels) = (&body.properties, if body.is_dynamic() { h } else { 0.0 });
            let kick = (gravity * properties.gravity_scale + force * body.inverse_mass) * feels;
            let [linear, angular] =
                [properties.linear_damping, properties.angular_damping].map(|c| decay(c * feels));
            self.velocities[slot] = record(motion.velocity, motion.spin);
            self.inverse_masses[slot] = Record([body.inverse_mass, body.inverse_inertia, 0.0, 0.0]);
            self.kicks[slot] = record(kick, torque * body.inverse_inertia * feels);
            self.keeps[slot] = record(Vec2::splat(linear), angular);
        }
    }

    /// After a step: caps the speeds, and stops what has overflowed. Returns whether anything needed that.
    pub fn tame(&mut self) -> bool {
        let is_wild = |speed: &f32| speed.is_nan() | (speed.abs() >= MOST_SPEED);
        if !cast_slice(&self.velocities).iter().fold(false, |any, speed| any | is_wild(speed)) {
            return false;
        }
        for (velocity, shift) in self.velocities.iter_mut().zip(&mut self.shifts) {
            if velocity.0.iter().any(|speed| !speed.is_finite()) {
                (*velocity, *shift) = Default::default();
            }
            velocity.0 = velocity.0.map(|speed| speed.within(MOST_SPEED));
        }
        true
    }

    /// Turns to one tier.
    pub fn focus(&mut self, slots: Range<usize>, substep: f32) {
        (self.slots, self.substep) = (slots, substep);
        [self.contact, self.joint] =
            [CONTACT_SPRING, JOINT_SPRING].map(|(cycles, ratio)| Softness::new(cycles, ratio, substep));
    }

    /// Applies damping, gravity, forces, and the constraints' impulses of the last substep.
    #[inline(always)]
    pub fn accelerate(&mut self) {
        let outputs = flat_mut(&mut self.velocities, &self.slots)
            .iter_mut()
            .zip(flat_mut(&mut self.unconstrained, &self.slots));
        let inputs = flat(&self.keeps, &self.slots)
            .iter()
            .zip(flat(&self.kicks, &self.slots))
            .zip(flat(&self.supports, &self.slots));
        for ((velocity, unconstrained), ((keep, kick), support)) in outputs.zip(inputs) {
            *unconstrained = (*velocity * keep + kick).within(MOST_SPEED);
            *velocity = (*unconstrained + support).within(2.0 * MOST_SPEED);
        }
    }

    #[inline(always)]
    pub fn drift(&mut self) {
        let substep = self.substep;
        for (shift, velocity) in
            flat_mut(&mut self.shifts, &self.slots).iter_mut().zip(flat(&self.velocities, &self.slots))
        {
            *shift += velocity.within(MOST_SPEED) * substep;
        }
    }

    #[inline(always)]
    pub fn note_supports(&mut self) {
        let velocities =
            flat(&self.velocities, &self.slots).iter().zip(flat(&self.unconstrained, &self.slots));
        for (support, (velocity, unconstrained)) in
            flat_mut(&mut self.supports, &self.slots).iter_mut().zip(velocities)
        {
            *support = velocity - unconstrained;
        }
    }
}

fn record(linear: Vec2, angular: f32) -> Record {
    Record([linear.x, linear.y, angular, 0.0])
}

/// Close to exp(-x), and between 0 and 1 however large x is.
#[inline]
fn decay(x: f32) -> f32 {
    if x == 0.0 { 1.0 } else { 1.0 / (1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0)))) }
}

#[inline(always)]
fn flat<'a>(records: &'a [Record], slots: &Range<usize>) -> &'a [f32] {
    cast_slice(&records[slots.clone()])
}

#[inline(always)]
fn flat_mut<'a>(records: &'a mut [Record], slots: &Range<usize>) -> &'a mut [f32] {
    cast_slice_mut(&mut records[slots.clone()])
}
