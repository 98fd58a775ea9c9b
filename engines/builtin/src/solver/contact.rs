//! The contact constraint, for bundles of contacts with `P` points each.
//!
//! The normal and the arms are fixed for the step, so a point's gap is its first gap plus `J · shift`. While a
//! gap is open, the bodies may close it in this substep and no more. Once it is shut, the soft pass pushes the
//! overlap out like a damped spring, and the rigid pass takes away the speed that this gave. Two points are
//! solved together and exactly, which is what keeps a stack from rocking.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::rack::{Bundle, Members, Pass};
use super::row::{Both, Ends, Masses, Moved, Row};
use super::state::State;
use crate::body::{Bodies, Motion};
use crate::contact::{Contact, Tag};
use crate::lanes::{Column, Indices, Part, Real, Width, first_lanes};

/// Metres: shapes begin to touch at a gap below the first, and cease at one above the second.
const TOUCH_GAPS: [f32; 2] = [0.002, 0.01];
/// Metres: an overlap with a wall that is deeper than this may end on its other side.
const SQUEEZED: f32 = 0.01;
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
    pub moved: Moved,
    /// The lanes whose shapes touched as the step began, and those that can bounce.
    touching: u32,
    pub bouncy: u32,
}

impl<const P: usize> Contacts<P> {
    /// Gives the contacts their forces, and their gaps as they are at the end of the step. `rate` is substeps a
    /// second. Returns the lanes that have begun to touch, those that have ceased, and those that are squeezed.
    #[inline(always)]
    pub fn unload<W: Width>(
        &self,
        width: W,
        members: Members,
        contacts: &[Cell<Contact>],
        rate: f32,
    ) -> [u32; 3] {
        let (live, [first, last]) = (first_lanes(members.count), [&self.points[0], &self.points[P - 1]]);
        let (mut met, mut close, mut deep) = (0, 0, 0);
        for part in Part::covering(width, members.count) {
            let (contacts, gaps) =
                (part.pick(contacts, members.which), [part.get(&first.gap), part.get(&last.gap)]);
            contacts.set(
                Contact::GAPS,
                [part.get(&self.normal_x), part.get(&self.normal_y), gaps[0], gaps[1]],
                live,
            );
            let second = if P == 2 { part.get(&last.impulse) * rate } else { part.splat(0.0) };
            let tangent = part.get(&self.tangent_impulse) * rate;
            contacts.set(
                Contact::FORCES,
                [part.get(&first.impulse) * rate, second, tangent, part.get(&self.friction)],
                live,
            );

            let gap = gaps[0].at_most(gaps[1]);
            met |= part.bits(part.get(&self.peak).positive() | gap.below(gap.like(TOUCH_GAPS[0])));
            close |= part.bits(gap.below(gap.like(TOUCH_GAPS[1])));
            deep |= part.bits(gap.below(gap.like(-SQUEEZED)));
        }
        let on_wall = !(self.moved.0[0] & self.moved.0[1]);
        [met & !self.touching & live, (met | self.touching) & !close & live, deep & on_wall & live]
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

    /// Applies the last step's impulses again.
    #[inline(always)]
    fn warm_start<W: Width>(&mut self, part: Part<W>, state: &State) {
        let mut impulse = self.tangent_row(part).times(part.get(&self.tangent_impulse));
        for (row, point) in self.normal_rows(part).into_iter().zip(&self.points) {
            impulse = impulse.plus(row.times(part.get(&point.impulse)));
        }
        self.ends.push(part, self.moved, &impulse, state.bodies.velocities);
    }

    #[inline(always)]
    fn solve<W: Width>(&mut self, part: Part<W>, state: &State, soft: bool) {
        let (rows, masses) = (self.normal_rows(part), self.ends.masses(part));
        let zero = rows[0].x.like(0.0);
        if !soft {
            let shifts = self.ends.gather(part, state.bodies.shifts);
            for (row, point) in rows.iter().zip(&mut self.points) {
                part.set(&mut point.gap, part.get(&point.first_gap) + shifts.along(row));
            }
        }
        let mut velocities = self.ends.gather(part, state.bodies.velocities);
        let give = masses.if_anchored(
            zero.like(state.pace.contact.give * ANCHORED_GIVE),
            zero.like(state.pace.contact.give),
        );

        let (mut old, mut errors, mut stiffness) = ([zero; P], [zero; P], [zero; P]);
        for i in 0..P {
            let point = &self.points[i];
            let (gap, k) = (part.get(&point.gap), masses.parallel_coupling(&rows[i], &rows[i]));
            let (push, give) = match soft {
                true => (
                    (gap * state.pace.contact.pull).at_least(zero.like(-MOST_PUSH)),
                    gap.if_above(zero, zero, give * k),
                ),
                false => (zero, zero),
            };
            old[i] = part.get(&point.impulse);
            // The rigid pass leaves alone what has yet to arrive, or there would be no approach left to bounce.
            let closing = gap * (1.0 / state.pace.substep);
            let closing = if soft { closing } else { old[i].if_above(zero, closing, zero.like(UNBOUNDED)) };
            let allowed = gap.if_above(zero, closing, push);
            let allowed = if self.bouncy == 0 { allowed } else { allowed.at_most(part.get(&point.rebound)) };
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
        self.ends.scatter(part, self.moved, &velocities, state.bodies.velocities);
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
    type Kept = Contact;

    #[inline(always)]
    fn load<W: Width>(
        &mut self,
        width: W,
        members: Members,
        contacts: &[Contact],
        bodies: &Bodies,
        state: &State,
    ) {
        let (live, substep, mut ids) =
            (first_lanes(members.count), state.pace.substep, [Indices::default(); 2]);
        (self.moved, self.touching, self.bouncy) = Default::default();
        self.ends.clear();
        for part in Part::covering(width, members.count) {
            let contacts = part.pick(contacts, members.which);
            let [_, _, a, b] = contacts.read(Contact::IDS);
            part.set_indices(&mut ids[0], a);
            part.set_indices(&mut ids[1], b);
            let [.., slot_a] = part.pick(bodies.motions.all(), &ids[0]).read(Motion::RATES);
            let [.., slot_b] = part.pick(bodies.motions.all(), &ids[1]).read(Motion::RATES);
            self.ends.load(part, [slot_a, slot_b], state, live, &mut self.moved);

            let ([x, y, gaps @ ..], arms) = (contacts.read(Contact::GAPS), contacts.read(Contact::ARMS));
            let [forces @ .., tangent_force, friction] = contacts.read(Contact::FORCES);
            let [tangent_a, tangent_b, _, tag] = contacts.read(Contact::TANGENT);
            part.set(&mut self.normal_x, x);
            part.set(&mut self.normal_y, y);
            part.set(&mut self.friction, friction);
            part.set(&mut self.tangent_a, tangent_a);
            part.set(&mut self.tangent_b, tangent_b);
            part.set(&mut self.tangent_impulse, tangent_force * substep);
            part.set(&mut self.peak, part.splat(0.0));
            for (i, point) in self.points.iter_mut().enumerate() {
                part.set(&mut point.arm_a, arms[2 * i]);
                part.set(&mut point.arm_b, arms[2 * i + 1]);
                part.set(&mut point.first_gap, gaps[i]);
                part.set(&mut point.gap, gaps[i]);
                part.set(&mut point.impulse, forces[i] * substep);
            }
            self.touching |= part.bits(tag.has_flags(Tag::TOUCHING));
            self.bouncy |= part.bits(tag.has_flags(Tag::BOUNCES)) & live;
        }
        if self.bouncy != 0 {
            self.points.iter_mut().for_each(|point| point.rebound = Column([UNBOUNDED; _]));
        }
    }

    #[inline(always)]
    fn run<W: Width>(&mut self, pass: Pass, part: Part<W>, state: &State) {
        match pass {
            Pass::Prepare => self.warm_start(part, state),
            Pass::Soft => self.solve(part, state, true),
            Pass::Rigid => self.solve(part, state, false),
        }
    }
}
