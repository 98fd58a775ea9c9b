//! The awake bodies during a step, as dense arrays of `[x, y, angle, 0]` records indexed by slot.

use std::f32::consts::TAU;

use bytemuck::{cast_slice, cast_slice_mut};
use enginebay_api::{Vec2, WorldSettings};

use crate::body::Bodies;
use crate::lanes::Record;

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
    /// Takes the awake bodies, and uses up their forces.
    pub fn load(&mut self, bodies: &mut Bodies, settings: &WorldSettings) {
        let (slots, h) = (bodies.awake.len() + 1, self.substep);
        for records in [&mut self.shifts, &mut self.supports] {
            records.clear();
            records.resize(slots, Record::default());
        }
        let written = [&mut self.velocities, &mut self.inverse_masses, &mut self.kicks, &mut self.keeps];
        for records in written.into_iter().chain([&mut self.unconstrained]) {
            records.resize(slots, Record::default());
            records[0] = Record::default();
        }
        for (&index, slot) in bodies.awake.iter().zip(1..) {
            let (body, motion) = (&mut bodies.table[index], &bodies.motions[index]);
            let (force, torque) = (std::mem::take(&mut body.force), std::mem::take(&mut body.torque));
            let (properties, feels) = (&body.properties, if body.is_dynamic() { h } else { 0.0 });
            let kick = (settings.gravity * properties.gravity_scale + force * body.inverse_mass) * feels;
            let [linear, angular] =
                [properties.linear_damping, properties.angular_damping].map(|c| decay(c * feels));
            self.velocities[slot] = record(motion.velocity, motion.spin);
            self.inverse_masses[slot] = Record([body.inverse_mass, body.inverse_inertia, 0.0, 0.0]);
            self.kicks[slot] = record(kick, torque * body.inverse_inertia * feels);
            self.keeps[slot] = record(Vec2::splat(linear), angular);
        }
    }

    /// Applies damping, gravity, forces, and the constraints' impulses of the last substep.
    #[inline(always)]
    pub fn accelerate(&mut self) {
        let outputs = flat_mut(&mut self.velocities).iter_mut().zip(flat_mut(&mut self.unconstrained));
        let inputs = flat(&self.keeps).iter().zip(flat(&self.kicks)).zip(flat(&self.supports));
        for ((velocity, unconstrained), ((keep, kick), support)) in outputs.zip(inputs) {
            *unconstrained = *velocity * keep + kick;
            *velocity = *unconstrained + support;
        }
    }

    #[inline(always)]
    pub fn drift(&mut self) {
        for (shift, velocity) in flat_mut(&mut self.shifts).iter_mut().zip(flat(&self.velocities)) {
            *shift += velocity * self.substep;
        }
    }

    #[inline(always)]
    pub fn note_supports(&mut self) {
        let velocities = flat(&self.velocities).iter().zip(flat(&self.unconstrained));
        for (support, (velocity, unconstrained)) in flat_mut(&mut self.supports).iter_mut().zip(velocities) {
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
fn flat(records: &[Record]) -> &[f32] {
    cast_slice(records)
}

#[inline(always)]
fn flat_mut(records: &mut [Record]) -> &mut [f32] {
    cast_slice_mut(records)
}
