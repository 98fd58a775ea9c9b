//! The contact constraint, for bundles of contacts with `P` points each.
//!
//! The normal and the arms are fixed for the step, so a point's gap is its first gap plus `J · shift`. While a
//! gap is open, the bodies may close it in this substep and no more. Once it is shut, the soft pass pushes the
//! overlap out like a damped spring, and the rigid pass takes away the speed that this gave. Two points are
//! solved together and exactly, which is what keeps a stack from rocking.

use bytemuck::Zeroable;

use super::Pass;
use super::colors::Bundle;
use super::row::{Both, Ends, Masses, Row};
use super::state::State;
use crate::body::Slot;
use crate::contact::Contact;
use crate::lanes::{Column, Part, Real, Width};

/// Metres a second: an overlap is never pushed out faster than this.
const MOST_PUSH: f32 = 3.0;
/// A contact with something immovable gives this much less, as the whole of a pile bears on it.
const ANCHORED_GIVE: f32 = 0.25;
/// Two points whose determinant is below this share of its greatest are one point for all purposes.
const DISTINCT: f32 = 1e-4;
/// Stands for no limit, and stays finite when multiplied.
pub const UNBOUNDED: f32 = 1e12;

#[derive(Clone, Copy, Zeroable)]
pub struct Points {
    arm_a: Column,
    arm_b: Column,
    first_gap: Column,
    pub gap: Column,
    impulse: Column,
    /// Minus the speed at which the point must part in this substep, after a bounce; otherwise [`UNBOUNDED`].
    pub rebound: Column,
}

#[derive(Clone, Copy, Zeroable)]
pub struct Contacts<const P: usize> {
    pub ends: Ends,
    normal_x: Column,
    normal_y: Column,
    pub friction: Column,
    tangent_a: Column,
    tangent_b: Column,
    tangent_impulse: Column,
    /// The greatest impulse along the normal in any substep.
    pub peak: Column,
    pub points: [Points; P],
}

impl<const P: usize> Contacts<P> {
    #[inline]
    pub fn load(&mut self, lane: usize, slots: [Slot; 2], contact: &Contact, substep: f32) {
        self.ends.set(lane, slots);
        (self.normal_x.0[lane], self.normal_y.0[lane]) = (contact.normal.x, contact.normal.y);
        [self.tangent_a.0[lane], self.tangent_b.0[lane]] = contact.tangent_arms;
        (self.friction.0[lane], self.tangent_impulse.0[lane]) =
            (contact.friction, contact.tangent_force * substep);
        for (columns, point) in self.points.iter_mut().zip(&contact.points) {
            (columns.arm_a.0[lane], columns.arm_b.0[lane]) = (point.arm_a, point.arm_b);
            (columns.first_gap.0[lane], columns.impulse.0[lane]) = (point.gap, point.force * substep);
        }
    }

    /// Gives a contact its forces, and its gaps as they are at the end of the step. `rate` is substeps a second.
    /// Returns whether it pushed at any time in the step.
    #[inline]
    pub fn unload(&self, lane: usize, contact: &mut Contact, rate: f32) -> bool {
        contact.tangent_force = self.tangent_impulse.0[lane] * rate;
        for (columns, point) in self.points.iter().zip(&mut contact.points) {
            (point.gap, point.force) = (columns.gap.0[lane], columns.impulse.0[lane] * rate);
        }
        self.peak.0[lane] > 0.0
    }

    #[inline(always)]
    pub fn normal_rows<W: Width>(&self, part: Part<W>) -> [Row<W::Real>; P] {
        let (x, y) = (part.get(&self.normal_x), part.get(&self.normal_y));
        let mut rows = [Row { x, y, a: x, b: x }; P];
        for (row, point) in rows.iter_mut().zip(&self.points) {
            (row.a, row.b) = (part.get(&point.arm_a), part.get(&point.arm_b));
        }
        rows
    }

    #[inline(always)]
    pub fn tangent_row<W: Width>(&self, part: Part<W>) -> Row<W::Real> {
        let (x, y) = (-part.get(&self.normal_y), part.get(&self.normal_x));
        Row { x, y, a: part.get(&self.tangent_a), b: part.get(&self.tangent_b) }
    }

    /// Fetches the masses, and adds the last step's impulses to the bodies' supports.
    #[inline(always)]
    fn prepare<W: Width>(&mut self, part: Part<W>, state: &mut State) {
        self.ends.fetch_masses(part, &state.inverse_masses);
        let mut impulse = self.tangent_row(part).times(part.get(&self.tangent_impulse));
        for (row, point) in self.normal_rows(part).into_iter().zip(&mut self.points) {
            impulse = impulse.plus(row.times(part.get(&point.impulse)));
            part.set(&mut point.gap, part.get(&point.first_gap));
            part.set(&mut point.rebound, row.x.like(UNBOUNDED));
        }
        part.set(&mut self.peak, impulse.x.like(0.0));
        self.ends.push(part, &impulse, &mut state.supports);
    }

    #[inline(always)]
    fn solve<W: Width>(&mut self, part: Part<W>, state: &mut State, soft: bool) {
        let (rows, masses) = (self.normal_rows(part), self.ends.masses(part));
        let zero = rows[0].x.like(0.0);
        if !soft {
            let shifts = self.ends.gather(part, &state.shifts);
            for (row, point) in rows.iter().zip(&mut self.points) {
                part.set(&mut point.gap, part.get(&point.first_gap) + shifts.along(row));
            }
        }
        let mut velocities = self.ends.gather(part, &state.velocities);
        let give =
            masses.if_anchored(zero.like(state.contact.give * ANCHORED_GIVE), zero.like(state.contact.give));

        let (mut old, mut errors, mut stiffness) = ([zero; P], [zero; P], [zero; P]);
        for i in 0..P {
            let point = &self.points[i];
            let (gap, k) = (part.get(&point.gap), masses.parallel_coupling(&rows[i], &rows[i]));
            let (push, give) = match soft {
                true => (
                    (gap * state.contact.pull).at_least(zero.like(-MOST_PUSH)),
                    gap.if_above(zero, zero, give * k),
                ),
                false => (zero, zero),
            };
            old[i] = part.get(&point.impulse);
            // The rigid pass leaves alone what has yet to arrive, or there would be no approach left to bounce.
            let closing = gap * (1.0 / state.substep);
            let closing = if soft { closing } else { old[i].if_above(zero, closing, zero.like(UNBOUNDED)) };
            let allowed = gap.if_above(zero, closing, push).at_most(part.get(&point.rebound));
            errors[i] = velocities.along(&rows[i]) + allowed + give * old[i];
            stiffness[i] = k + give;
        }
        let new = press(&rows, &masses, old, errors, stiffness, &mut velocities);
        let mut load = zero;
        for (point, impulse) in self.points.iter_mut().zip(new) {
            part.set(&mut point.impulse, impulse);
            load = load + impulse;
        }

        // Friction waits for the rigid pass, so that it does not resist the push out of an overlap.
        if soft {
            let peak = load.at_least(part.get(&self.peak));
            part.set(&mut self.peak, peak);
        } else {
            let (old, grip) = (part.get(&self.tangent_impulse), part.get(&self.friction) * load);
            let new = rub(&self.tangent_row(part), &masses, old, grip, &mut velocities);
            part.set(&mut self.tangent_impulse, new);
        }
        self.ends.scatter(part, &velocities, &mut state.velocities);
    }
}

/// Applies and returns the impulses `λ ≥ 0` for which `errors + K (λ - old) ≥ 0`, with equality wherever `λ > 0`.
/// `K` has `stiffness` on its diagonal.
///
/// For two points: solve for both as if they could pull, clamp the first, solve the second given the first,
/// and then the first given the second. That is exact in each of the four cases of the complementarity problem.
#[inline(always)]
pub fn press<R: Real, const P: usize>(
    rows: &[Row<R>; P],
    masses: &Masses<R>,
    old: [R; P],
    errors: [R; P],
    stiffness: [R; P],
    velocities: &mut Both<R>,
) -> [R; P] {
    let (mut new, last) = (old, P - 1);
    let mut first_error = errors[0];
    let mut second = None;
    if P == 2 {
        let (coupling, diagonal) =
            (masses.parallel_coupling(&rows[0], &rows[last]), stiffness[0] * stiffness[last]);
        let determinant = (diagonal - coupling * coupling).at_least(diagonal * DISTINCT);
        let unclamped =
            (coupling * errors[last] - stiffness[last] * errors[0]) * determinant.inverse_or_zero();
        let guess = unclamped.at_least(-old[0]);
        new[last] = (old[last] - (errors[last] + coupling * guess) * stiffness[last].inverse_or_zero())
            .positive_part();
        first_error = first_error + coupling * (new[last] - old[last]);
        second = Some(rows[last].times(new[last] - old[last]));
    }
    new[0] = (old[0] - first_error * stiffness[0].inverse_or_zero()).positive_part();
    let first = rows[0].times(new[0] - old[0]);
    match second {
        Some(second) => velocities.push(&first.plus(second), masses),
        None => velocities.push(&first, masses),
    }
    new
}

/// Applies and returns the impulse that stops the sliding, as far as `grip` allows.
#[inline(always)]
pub fn rub<R: Real>(row: &Row<R>, masses: &Masses<R>, old: R, grip: R, velocities: &mut Both<R>) -> R {
    let new =
        (old - velocities.along(row) * masses.parallel_coupling(row, row).inverse_or_zero()).within(grip);
    velocities.push(&row.times(new - old), masses);
    new
}

impl<const P: usize> Bundle for Contacts<P> {
    fn blank(&mut self, lane: usize) {
        // The rest is an older contact's, and harmless between two bodies that cannot move.
        self.ends.set(lane, [Slot::STILL; 2]);
        self.tangent_impulse.0[lane] = 0.0;
        self.points.iter_mut().for_each(|point| point.impulse.0[lane] = 0.0);
    }

    #[inline(always)]
    fn run<W: Width>(&mut self, pass: Pass, part: Part<W>, state: &mut State) {
        match pass {
            Pass::Prepare => self.prepare(part, state),
            Pass::Realign => {}
            Pass::Soft => self.solve(part, state, true),
            Pass::Rigid => self.solve(part, state, false),
        }
    }
}
