//! The awake bodies during a step, as dense arrays of `[x, y, angle, 0]` records indexed by slot.

#![expect(unsafe_code, reason = "threads write to different bodies of the same arrays")]

use std::cell::Cell;
use std::f32::consts::TAU;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::Input;
use super::surface::Surfaces;
use crate::body::{Body, Motion};
use crate::math::decay;
use crate::pool::Shared;
use crate::simd::{Indices, LANES, Part, Real, Record, Width, each_bit, first_lanes, prefetch};
use crate::table::BodyIx;

/// Metres or radians a second, along each axis. No scene means this; the cap only keeps one that gains energy
/// without end, by a restitution above 1 for example, from overflowing.
const MAX_SPEED: f32 = 1e5;
/// A contact's frequency, in cycles a substep, and its damping ratio. Much stiffer, and deep piles gain energy.
const CONTACT_SPRING: (f32, f32) = (0.16, 10.0);
/// The same for a joint. Much stiffer, and a heavily loaded chain thrashes.
const JOINT_SPRING: (f32, f32) = (0.32, 3.0);

/// How a constraint yields, as a damped spring whose stiffness goes with the mass that it holds.
///
/// Taken implicitly over a substep h, a spring of frequency w and damping ratio z on an error C gives
/// `K dλ = -(rate of C + b C + c K (λ + dλ))`, with a bias rate `b = w / (2z + hw)` and a compliance
/// `c = 1 / (hw (2z + hw))`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Softness {
    /// Per second.
    pub bias_rate: f32,
    pub compliance: f32,
}

impl Softness {
    /// Seconds: the error at which it holds an impulse `λ` in each substep is this times `K λ`.
    #[inline(always)]
    pub fn yield_time(self) -> f32 {
        self.compliance / self.bias_rate
    }
}

/// The bias rate, and the reciprocal of the compliance, of a spring that makes `cycles` cycles a substep.
#[inline(always)]
pub fn spring<R: Real>(cycles: R, damping_ratio: R, substep: f32) -> (R, R) {
    let phase = cycles * TAU;
    // Being implicit adds damping. A slow spring is stable without that, so it keeps only what it needs.
    let drag = damping_ratio * 2.0 + phase * phase.at_most(phase.like(1.0));
    (phase * (drag * substep).inverse_or_zero(), phase * drag)
}

/// What follows from the length of a substep.
#[derive(Clone, Copy, Default)]
pub struct Substep {
    /// Seconds.
    pub duration: f32,
    /// Steps a second.
    pub step_rate: f32,
    pub is_last: bool,
    pub contact: Softness,
    pub joint: Softness,
}

impl Substep {
    pub fn new(dt: f32, count: u32) -> Substep {
        let substep = dt / count as f32;
        let [contact, joint] = [CONTACT_SPRING, JOINT_SPRING].map(|(cycles, ratio)| {
            let (bias_rate, stiffness) = spring(cycles, ratio, substep);
            Softness { bias_rate, compliance: 1.0 / stiffness }
        });
        Substep { duration: substep, step_rate: 1.0 / dt, is_last: false, contact, joint }
    }
}

/// One of something for each quantity of the bodies.
#[derive(Clone, Copy, Default)]
pub struct Arrays<A> {
    pub velocities: A,
    /// How far each body has moved since the start of the step.
    pub displacements: A,
    /// What the velocity would be in this substep if there were no constraints. The difference is what they have
    /// added; adding that again is the same as applying each impulse again, so warm starting needs no pass.
    pub unconstrained: A,
    /// The inverse mass and inertia, and the [strictness](crate::tolerance::Strictness) for contacts and for joints.
    /// That for contacts is negated if the body is embedded, and that for joints if its island can take shocks.
    pub inverse_masses: A,
    /// What gravity and forces add to the velocity in a substep.
    pub velocity_gains: A,
    /// The share of the velocity that damping leaves in a substep, and last the strictness for blows.
    pub damping_factors: A,
}

macro_rules! each_array {
    ($arrays:expr, $array:ident => $value:expr) => {
        each_array!($arrays, $array => $value, velocities displacements unconstrained inverse_masses velocity_gains damping_factors)
    };
    ($arrays:expr, $array:ident => $value:expr, $($field:ident)*) => {{
        let Arrays { $($field),* } = $arrays;
        Arrays { $($field: { let $array = $field; $value }),* }
    }};
}

/// What a pass over constraints sees beside them.
pub struct State<'a> {
    pub substep: Substep,
    pub bodies: Arrays<&'a [Cell<Record>]>,
    pub surfaces: &'a [Cell<Surfaces>],
}

impl Arrays<Vec<Record>> {
    /// The first slot's records stay zero: no constraint writes to a body that it cannot move.
    pub fn resize(&mut self, slots: usize) {
        each_array!(self, records => records.resize(slots, Record::default()));
    }

    pub fn shared(&mut self) -> Arrays<Shared<'_, Record>> {
        each_array!(self, records => Shared::new(records))
    }

    pub fn state<'a>(&'a mut self, substep: Substep, surfaces: &'a mut [Surfaces]) -> State<'a> {
        State {
            substep,
            surfaces: Cell::from_mut(surfaces).as_slice_of_cells(),
            bodies: each_array!(self, records => Cell::from_mut(&mut records[..]).as_slice_of_cells()),
        }
    }
}

impl<'a> Arrays<Shared<'a, Record>> {
    /// # Safety
    ///
    /// No other thread may read or write a body or a surface that is written through the result, nor the other way round.
    #[inline(always)]
    pub unsafe fn state(self, substep: Substep, surfaces: Shared<'a, Surfaces>) -> State<'a> {
        // SAFETY: by the caller's promise.
        unsafe {
            State {
                substep,
                bodies: each_array!(self, records => records.cells()),
                surfaces: surfaces.cells(),
            }
        }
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
    #[inline(always)]
    pub fn load<W: Width>(self, width: W, input: &Input, first: usize, h: f32) {
        let &Input { bodies, gravity, tolerances, .. } = input;
        let awake: &[u32] = cast_slice(&bodies.awake[first..first + self.velocities.len()]);
        self.displacements.fill(Record::default());
        let records = each_array!(self, records => Cell::from_mut(records).as_slice_of_cells());
        for (own, first) in awake.chunks(LANES).zip((0..).step_by(LANES)) {
            for &soon in awake.iter().skip(first + LANES).take(LANES) {
                prefetch(bodies.table.all(), soon as usize);
                prefetch(bodies.motions.all(), soon as usize);
            }
            let (which, places, mut jointed) = (Indices::padded(own), Indices::counting(own.len()), 0);
            for part in Part::covering(width, own.len()) {
                let (table, zero) = (part.index(bodies.table.all(), &which), part.splat(0.0));
                let [inverse_mass, inverse_inertia, gravity_scale, linear_damping] = table.read(Body::MASSES);
                let ([angular_damping, x, y, torque], sizes) =
                    (table.read(Body::FORCES), table.read(Body::SIZES));
                let gain = [
                    (gravity_scale * gravity.x + x * inverse_mass) * h,
                    (gravity_scale * gravity.y + y * inverse_mass) * h,
                    torque * inverse_inertia * h,
                    zero,
                ];
                let (linear, angular) = (decay(linear_damping * h), decay(angular_damping * h));
                let [x, y, spin, _] = part.index(bodies.motions.all(), &which).read(Motion::RATES);
                let velocity = [
                    coast(x, linear, gain[0]),
                    coast(y, linear, gain[1]),
                    coast(spin, angular, gain[2]),
                    zero,
                ];
                let (strictness, is_dynamic) = (tolerances.of(part, sizes), inverse_mass.positive());
                let [contacts, blows, shocks] = [
                    strictness.contacts.only(is_dynamic),
                    strictness.blows.only(is_dynamic),
                    (strictness.shocks * 0.0).only(is_dynamic),
                ];
                for (array, values) in [
                    (records.velocities, velocity),
                    (records.velocity_gains, gain),
                    (records.damping_factors, [linear, linear, angular, blows]),
                    (records.inverse_masses, [inverse_mass, inverse_inertia, contacts, shocks]),
                ] {
                    part.index(&array[first..], &places).set(Record::WHOLE, values, u32::MAX);
                }
                jointed |= part.bits(is_dynamic & sizes[3].has_flags(Body::HAS_JOINTS));
            }
            for (place, index) in
                each_bit(jointed & first_lanes(own.len())).map(|lane| (first + lane, own[lane]))
            {
                load_mechanism(
                    BodyIx(index),
                    input,
                    [&records.inverse_masses[place], &records.damping_factors[place]],
                    h,
                );
            }
        }
        records.unconstrained.iter().zip(records.velocities).for_each(|(to, from)| to.set(from.get()));
    }

    /// Starts a later substep: applies damping, gravity, forces, and the constraints' impulses of the last.
    #[inline(always)]
    pub fn integrate_velocities(self) {
        let outputs = flat(self.velocities).iter_mut().zip(flat(self.unconstrained));
        for ((velocity, unconstrained), (damping, gain)) in
            outputs.zip(flat(self.damping_factors).iter().zip(flat(self.velocity_gains)))
        {
            let support = (*velocity - *unconstrained).flushed();
            *unconstrained = coast(*velocity, *damping, *gain);
            *velocity = (*unconstrained + support).within(2.0 * MAX_SPEED);
        }
    }

    #[inline(always)]
    pub fn integrate_positions(self, substep: f32) {
        for (displacement, velocity) in flat(self.displacements).iter_mut().zip(flat(self.velocities)) {
            *displacement += velocity.within(MAX_SPEED) * substep;
        }
    }

    /// After a step: caps the speeds, and stops what has overflowed. Returns whether anything needed that.
    #[inline(always)]
    pub fn clamp_speeds(self) -> bool {
        let is_runaway = |speed: &f32| speed.is_nan() | (speed.abs() >= MAX_SPEED);
        if !cast_slice(self.velocities).iter().fold(false, |any, speed| any | is_runaway(speed)) {
            return false;
        }
        for (velocity, displacement) in self.velocities.iter_mut().zip(self.displacements) {
            if velocity.0.iter().any(|speed| !speed.is_finite()) {
                (*velocity, *displacement) = Default::default();
            }
            velocity.0 = velocity.0.map(|speed| speed.within(MAX_SPEED));
        }
        true
    }
}

#[inline(always)]
fn coast<R: Real>(velocity: R, damping: R, gain: R) -> R {
    (velocity * damping + gain).flushed().within(gain.like(MAX_SPEED))
}

/// Corrects the records of inverse masses and of damping factors for a dynamic body that has joints.
#[inline]
fn load_mechanism(
    index: BodyIx,
    &Input { bodies, joints, mechanisms, tolerances, .. }: &Input,
    [masses, dampings]: [&Cell<Record>; 2],
    h: f32,
) {
    let Some(tolerance) = mechanisms.of(index).map(|place| tolerances.of_mechanism(place)) else { return };
    let (body, [linear, turning, contacts, shocks]) = (&bodies.table[index], masses.get().0);
    let (contacts, for_joints) = (tolerance.share * contacts, tolerance.joints(body).copysign(shocks));
    dampings.update(|Record([x, y, angle, blows])| Record([x, y, angle, tolerance.share * blows]));
    if !tolerance.is_embedded {
        return masses.set(Record([linear, turning, contacts, for_joints]));
    }
    // What this solver makes of an embedded mechanism's contacts is kept, so it must stay stable here. Tension resists
    // a link's turning like a spring, and this much more inertia slows that spring to what a substep can follow.
    let tensions = bodies.details[index].joints.iter().map(|&joint| &joints.table[joint]).map(|joint| {
        joint.loads.force.length() * joint.anchors[usize::from(joint.bodies[1] == index)].length()
    });
    let turning = turning / (1.0 + turning * h * h * tensions.sum::<f32>());
    masses.set(Record([linear, turning, -contacts, for_joints]));
}

#[inline(always)]
fn flat(records: &mut [Record]) -> &mut [f32] {
    cast_slice_mut(records)
}
