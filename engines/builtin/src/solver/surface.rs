//! Belts and rolling resistance. Few contacts have either, so their columns are kept apart from the bundles, and are
//! filled one lane at a time.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::contact::Contacts;
use super::row::{Both, Masses, Row};
use super::state::State;
use super::{ContactSet, Input, IterativeSolver};
use crate::pairs::Pairs;
use crate::simd::{Column, Part, Real, Record, Scalar, Width, each_bit};

/// More columns, for a bundle that has a contact with a belt or with rolling resistance.
#[derive(Clone, Copy, Zeroable)]
pub struct Surfaces {
    /// The rate along the tangent at which the surfaces do not slide.
    speed: Column,
    /// Metres: the greatest torque against rolling, for each unit of force along the normal.
    rolling: Column,
    rolling_impulse: Column,
}

#[inline(always)]
fn rolling_row<R: Real>(zero: R) -> Row<R> {
    Row { x: zero, y: zero, a: zero + 1.0, b: zero + 1.0 }
}

impl Surfaces {
    /// Applies the change from an `old` impulse against rolling, and returns the new one.
    #[inline(always)]
    fn resist<W: Width>(
        &self,
        part: Part<W>,
        old: W::Real,
        load: W::Real,
        masses: &Masses<W::Real>,
        velocities: &mut Both<W::Real>,
    ) -> W::Real {
        let row = rolling_row(part.splat(0.0));
        let new = (old - velocities.along(&row) * masses.coupling(&row, &row).inverse_or_zero())
            .within(part.get(&self.rolling) * load);
        velocities.push(&row.times(new - old), masses);
        new
    }
}

impl<const P: usize> Contacts<P> {
    /// The rate along the tangent at which the surfaces do not slide.
    #[inline(always)]
    pub fn belt_speed<W: Width>(&self, part: Part<W>, all: &[Cell<Surfaces>]) -> W::Real {
        if self.surfaced == 0 { part.splat(0.0) } else { part.get(&all[self.surfaces as usize].get().speed) }
    }

    /// Stops the rolling, as far as an impulse of `load` along the normal allows.
    #[inline(always)]
    pub fn resist_rolling<W: Width>(
        &self,
        (part, state): (Part<W>, &State),
        load: W::Real,
        masses: &Masses<W::Real>,
        velocities: &mut Both<W::Real>,
    ) {
        let mut own = state.surfaces[self.surfaces as usize].get();
        let new = own.resist(part, part.get(&own.rolling_impulse), load, masses, velocities);
        part.set(&mut own.rolling_impulse, new);
        state.surfaces[self.surfaces as usize].set(own);
    }

    /// The same in a bounce. Returns the impulse, which is not kept.
    #[inline(always)]
    pub fn resist_rolling_once<W: Width>(
        &self,
        (part, state): (Part<W>, &State),
        load: W::Real,
        velocities: &mut Both<W::Real>,
    ) -> Row<W::Real> {
        let (own, zero) = (state.surfaces[self.surfaces as usize].get(), part.splat(0.0));
        rolling_row(zero).times(own.resist(part, zero, load, &self.ends.masses(part), velocities))
    }
}

impl<const P: usize> ContactSet<P> {
    fn load_surfaces(&mut self, input: &Input, all: &mut Vec<Surfaces>, velocities: &[Cell<Record>], h: f32) {
        for (bundle, number) in
            self.bundles.iter_mut().zip(self.layout.all()).filter(|(it, _)| it.surfaced != 0)
        {
            bundle.surfaces = all.len() as u32;
            let own = all.push_mut(Surfaces::zeroed());
            for lane in each_bit(bundle.surfaced) {
                let contact = &input.contacts[self.layout.members(number).which.0[lane] as usize];
                let (resistance, radius) = contact.rolling_resistance(input.shapes);
                let impulse =
                    if resistance > 0.0 { h * input.pairs.rolling_torque(contact.shapes) } else { 0.0 };
                own.speed.0[lane] = contact.belt_speed(input.shapes);
                (own.rolling.0[lane], own.rolling_impulse.0[lane]) = (resistance * radius, impulse);
                let part = Part { width: Scalar, first_lane: lane };
                bundle.ends.push(part, bundle.moved, &rolling_row(0.0).times(impulse), velocities);
            }
        }
    }

    fn store_rolling(&self, all: &[Surfaces], Pairs { contacts, set, .. }: &mut Pairs, h: f32) {
        for (number, bundle) in self.each().filter(|(_, it)| it.surfaced != 0) {
            let own = &all[bundle.surfaces as usize];
            for lane in each_bit(bundle.surfaced).filter(|&lane| own.rolling.0[lane] > 0.0) {
                let contact = &contacts[self.layout.members(number).which.0[lane] as usize];
                set.set_rolling_torque(contact.shapes, own.rolling_impulse.0[lane] / h);
            }
        }
    }
}

impl IterativeSolver {
    /// Once the bundles are filled.
    pub(super) fn load_surfaces(&mut self, input: &Input) {
        let velocities = Cell::from_mut(&mut self.arrays.velocities[..]).as_slice_of_cells();
        self.surfaces.clear();
        self.singles.load_surfaces(input, &mut self.surfaces, velocities, self.substep.duration);
        self.doubles.load_surfaces(input, &mut self.surfaces, velocities, self.substep.duration);
    }

    pub(super) fn store_rolling(&self, pairs: &mut Pairs) {
        self.singles.store_rolling(&self.surfaces, pairs, self.substep.duration);
        self.doubles.store_rolling(&self.surfaces, pairs, self.substep.duration);
    }
}
