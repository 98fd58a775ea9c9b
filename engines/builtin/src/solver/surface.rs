//! Belts and rolling resistance. Few contacts have either, so their columns are filled one lane at a time.

use bytemuck::Zeroable;

use super::row::{Both, Masses, Row};
use super::state::State;
use super::{ContactSet, Input, IterativeSolver};
use crate::pair_set::PairSet;
use crate::simd::{Column, Part, Real, Scalar, Width, each_bit};

/// The columns of a bundle that has a contact with a belt or with rolling resistance. No other bundle reads them.
#[derive(Clone, Copy, Zeroable)]
pub struct Surfaces {
    /// The rate along the tangent at which the surfaces do not slide.
    pub speed: Column,
    /// Metres: the greatest torque against rolling, for each unit of force along the normal.
    rolling: Column,
    rolling_impulse: Column,
}

#[inline(always)]
fn rolling_row<R: Real>(zero: R) -> Row<R> {
    Row { x: zero, y: zero, a: zero + 1.0, b: zero + 1.0 }
}

impl Surfaces {
    /// Stops the rolling, as far as an impulse of `load` along the normal allows.
    #[inline(always)]
    pub fn resist_rolling<W: Width>(
        &mut self,
        part: Part<W>,
        load: W::Real,
        masses: &Masses<W::Real>,
        velocities: &mut Both<W::Real>,
    ) {
        let (row, old) = (rolling_row(part.splat(0.0)), part.get(&self.rolling_impulse));
        let new = (old - velocities.along(&row) * masses.coupling(&row, &row).inverse_or_zero())
            .within(part.get(&self.rolling) * load);
        velocities.push(&row.times(new - old), masses);
        part.set(&mut self.rolling_impulse, new);
    }
}

impl<const P: usize> ContactSet<P> {
    fn load_surfaces(&mut self, input: &Input, state: &State) {
        for (bundle, number) in
            self.bundles.iter_mut().zip(self.layout.all()).filter(|(it, _)| it.surfaced != 0)
        {
            bundle.surfaces = Surfaces::zeroed();
            for lane in each_bit(bundle.surfaced) {
                let contact = &input.contacts[self.layout.members(number).which.0[lane] as usize];
                let (resistance, radius) = contact.rolling_resistance(input.shapes);
                let torque = if resistance > 0.0 { input.pairs.rolling_torque(contact.shapes) } else { 0.0 };
                let impulse = torque * state.substep.duration;
                bundle.surfaces.speed.0[lane] = contact.belt_speed(input.shapes);
                bundle.surfaces.rolling.0[lane] = resistance * radius;
                bundle.surfaces.rolling_impulse.0[lane] = impulse;
                let part = Part { width: Scalar, first_lane: lane };
                bundle.ends.push(
                    part,
                    bundle.moved,
                    &rolling_row(0.0).times(impulse),
                    state.bodies.velocities,
                );
            }
        }
    }

    pub(super) fn store_rolling(&self, contacts: &[crate::contact::Contact], pairs: &mut PairSet, rate: f32) {
        for (number, bundle) in self.each() {
            for lane in each_bit(bundle.surfaced).filter(|&lane| bundle.surfaces.rolling.0[lane] > 0.0) {
                let contact = &contacts[self.layout.members(number).which.0[lane] as usize];
                pairs.set_rolling_torque(contact.shapes, bundle.surfaces.rolling_impulse.0[lane] * rate);
            }
        }
    }
}

impl IterativeSolver {
    /// Once the bundles are filled.
    pub(super) fn load_surfaces(&mut self, input: &Input) {
        let state = &self.arrays.state(self.substep);
        self.singles.load_surfaces(input, state);
        self.doubles.load_surfaces(input, state);
    }
}
