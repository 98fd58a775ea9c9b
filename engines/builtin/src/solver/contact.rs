//! The contact constraint, for bundles of contacts with `P` points each.
//!
//! The normal and the arms are fixed for the step, so a point's gap is its first gap plus `J · displacement`. While a
//! gap is open, the bodies may close it in this substep and no more. Once it is shut, the solve pass pushes the
//! overlap out like a damped spring, and the relax pass takes away the speed that this gave. Two points are
//! solved together and exactly, which is what keeps a stack from rocking.

use std::cell::Cell;
use std::mem::offset_of;

use bytemuck::{Zeroable, cast_ref};

use super::Input;
use super::bundle::{Bundle, Members, Pass, Run};
use super::row::{Both, Ends, Masses, Moved, Row};
use super::state::State;
use crate::body::{Motion, Slot};
use crate::contact::{Contact, SQUEEZED, STRIKING, TOUCH_GAPS, Tag};
use crate::math::UNBOUNDED;
use crate::simd::{Column, Indices, Level, Part, Real, Scalar, Width, dispatch, first_lanes, prefetch_bytes};
use crate::tolerance::LEAST_OVERLAP;

/// Metres a second: an overlap is never pushed out faster than this.
const MAX_PUSH: f32 = 3.0;
/// Metres: past this overlap, a contact is twice as stiff. Too few are that deep for a pile to gain energy by it.
const SOFT_OVERLAP: f32 = 0.02;
/// A contact with something immovable gives this much less, as the whole of a pile bears on it.
const ANCHORED_COMPLIANCE: f32 = 0.25;
/// A blow on such a contact counts this many times, as all of it can come back.
const ANCHORED_BLOW: f32 = 4.0;
/// Seconds: such a blow counts for no less time at a high rate, where a hop is as high.
const LEAST_BLOW_TIME: f32 = 1.0 / 120.0;
/// Metres: no body is taken to be [squeezed](Contact::squeezed_body) by a lesser overlap.
const SUNK: f32 = 0.001;
/// Metres: a point that begins a step with a wider gap bears no load yet.
const SHUT: f32 = 1e-4;
/// Metres a second: a contact that would close in the step if it were this much faster may, as its bodies speed up.
const NEARLY_CLOSING: f32 = 0.2;
/// Two points whose determinant is below this share of its greatest are one point for all purposes.
const DISTINCT: f32 = 1e-4;

const SIGN: u32 = 1 << 31;

#[derive(Clone, Copy, Zeroable)]
pub struct Points {
    arm_a: Column,
    arm_b: Column,
    first_gap: Column,
    pub gap: Column,
    impulse: Column,
}

/// The columns that most passes leave out come last.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct Contacts<const P: usize> {
    pub moved: Moved,
    /// The lanes whose shapes touched as the step began, and those that can bounce.
    touching: u32,
    pub bouncy: u32,
    /// Those that cannot and are closing fast: in an island that takes [shocks](super::shock), and fast enough to bounce.
    pub struck: u32,
    pub thudding: u32,
    /// Those that are outside their tolerance, those whose impulses are summed, and those that the direct solver has
    /// taken.
    pub strained: u32,
    pub tracked: u32,
    pub taken: u32,
    /// Those with a belt or rolling resistance, and the place of their [columns](super::surface).
    pub surfaced: u32,
    pub surfaces: u32,
    pub ends: Ends,
    normal_x: Column,
    normal_y: Column,
    pub points: [Points; P],
    /// The greatest impulse along the normal in any substep.
    pub peak: Column,
    pub friction: Column,
    tangent_a: Column,
    tangent_b: Column,
    tangent_impulse: Column,
    /// The reciprocal of the overlap that it may have.
    pub strictness: Column,
    /// It is set only in lanes that can bounce.
    pub restitution: Column,
}

impl<const P: usize> Contacts<P> {
    /// Gives the contacts their forces, and their gaps as they are at the end of the step. `rate` is substeps a
    /// second. Returns the lanes that have begun to touch, those that have ceased, those that may be squeezed, and those
    /// that are deeper than [`SQUEEZED`] against anything.
    #[inline(always)]
    pub fn store<W: Width>(
        &self,
        width: W,
        members: Members,
        contacts: &[Cell<Contact>],
        rate: f32,
    ) -> [u32; 4] {
        let (live, [first, last]) =
            (first_lanes(members.count) & !self.taken, [&self.points[0], &self.points[P - 1]]);
        let (mut met, mut close, mut sunk, mut deep) = (0, 0, 0, 0);
        for part in Part::covering(width, members.count) {
            let (contacts, gaps) =
                (part.index(contacts, members.which), [part.get(&first.gap), part.get(&last.gap)]);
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
            sunk |= part.bits(gap.below(gap.like(-SUNK)));
            deep |= part.bits(gap.below(gap.like(-SQUEEZED)));
        }
        let on_wall = !(self.moved.0[0] & self.moved.0[1]);
        [
            met & !self.touching & live,
            (met | self.touching) & !close & live,
            sunk & on_wall & live,
            deep & live,
        ]
    }

    /// Takes the geometry and the friction of another bundle's lane, with its ends as [`Ends::copy_lane`] takes them.
    #[inline]
    pub fn copy_lane(&mut self, lane: usize, from: &Self, own: usize, ends: [(u32, bool); 2]) {
        self.ends.copy_lane(lane, (&from.ends, own), ends, &mut self.moved);
        let copy = |to: &mut Column, from: &Column| to.0[lane] = from.0[own];
        copy(&mut self.normal_x, &from.normal_x);
        copy(&mut self.normal_y, &from.normal_y);
        copy(&mut self.friction, &from.friction);
        copy(&mut self.tangent_a, &from.tangent_a);
        copy(&mut self.tangent_b, &from.tangent_b);
        for (to, from) in self.points.iter_mut().zip(&from.points) {
            copy(&mut to.arm_a, &from.arm_a);
            copy(&mut to.arm_b, &from.arm_b);
            copy(&mut to.gap, &from.gap);
        }
    }

    #[inline]
    pub fn moved_slots(&self, lane: usize) -> [Slot; 2] {
        self.ends.moved_slots(self.moved, lane)
    }

    /// Along the normal at each point, and along the tangent, in the last substep.
    pub fn impulses(&self, lane: usize) -> [f32; 3] {
        let normal = |point: usize| self.points.get(point).map_or(0.0, |point| point.impulse.0[lane]);
        [normal(0), normal(1), self.tangent_impulse.0[lane]]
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

    /// Applies the last step's impulses again, and notes the lanes that would sink too far under them.
    #[inline(always)]
    fn warm_start<W: Width>(&mut self, part: Part<W>, state: &State) {
        let mut impulse = self.tangent_row(part).times(part.get(&self.tangent_impulse));
        let (masses, mut load) = (self.ends.masses(part), part.splat(0.0));
        for (row, point) in self.normal_rows(part).into_iter().zip(&self.points) {
            impulse = impulse.plus(row.times(part.get(&point.impulse)));
            load = load.at_least(part.get(&point.impulse) * masses.parallel_coupling(&row, &row));
        }
        let time = state.substep.contact.yield_time();
        let overlap = load * masses.if_anchored(load.like(time * ANCHORED_COMPLIANCE), load.like(time));
        self.check(part, overlap);
        self.ends.push(part, self.moved, &impulse, state.bodies.velocities);
    }

    #[inline(always)]
    fn check<W: Width>(&mut self, part: Part<W>, overlap: W::Real) {
        let is_within = (overlap * part.get(&self.strictness)).below(part.splat(1.0));
        self.strained |= part.bits(!is_within) & (self.moved.0[0] | self.moved.0[1]);
    }

    /// Notes the lanes that overlap too far at the end of the step, or have been compressed too far in it.
    #[inline(always)]
    fn check_step<W: Width>(&mut self, part: Part<W>, state: &State) {
        let (mut overlap, mut compression, mut spent) =
            (part.splat(0.0), part.splat(0.0), part.get(&self.peak));
        for point in &self.points {
            let depth = -part.get(&point.gap);
            overlap = depth.at_least(overlap);
            compression = (depth - (-part.get(&point.first_gap)).positive_part()).at_least(compression);
            // What a new contact bears in the last substep may be a blow as well.
            let was_shut = part.mask(self.touching) & part.get(&point.first_gap).below(part.splat(SHUT));
            spent = spent - part.get(&point.impulse).only(was_shut);
        }
        // A blow that has come and gone within the step has left no compression. Its impulse shows what there was.
        let (masses, time) = (self.ends.masses(part), part.splat(state.substep.duration));
        let speed = spent * masses.linear();
        compression = (speed
            * masses.if_anchored((time * ANCHORED_BLOW).at_least(time.like(LEAST_BLOW_TIME)), time))
        .at_least(compression);
        self.check(part, overlap);
        if W::Real::any(compression.above(part.splat(LEAST_OVERLAP))) {
            let strictness = self.ends.gather(part, state.bodies.damping_factors).greater_last();
            self.strained |= part.bits((compression * strictness).above(part.splat(1.0)));
        }
    }

    #[inline(always)]
    fn solve<W: Width>(&mut self, part: Part<W>, state: &State, biased: bool) {
        let (rows, masses) = (self.normal_rows(part), self.ends.masses(part));
        let zero = rows[0].x.like(0.0);
        if !biased {
            let displacements = self.ends.gather(part, state.bodies.displacements);
            for (row, point) in rows.iter().zip(&mut self.points) {
                part.set(&mut point.gap, part.get(&point.first_gap) + displacements.along(row));
            }
        }
        let mut velocities = self.ends.gather(part, state.bodies.velocities);
        let compliance = masses.if_anchored(
            zero.like(state.substep.contact.compliance * ANCHORED_COMPLIANCE),
            zero.like(state.substep.contact.compliance),
        );

        let (mut old, mut errors, mut stiffness) = ([zero; P], [zero; P], [zero; P]);
        for i in 0..P {
            let point = &self.points[i];
            let (gap, k) = (part.get(&point.gap), masses.parallel_coupling(&rows[i], &rows[i]));
            let (push, compliance) = match biased {
                true => (
                    (gap.at_most(gap + gap + SOFT_OVERLAP) * state.substep.contact.bias_rate)
                        .at_least(zero.like(-MAX_PUSH)),
                    gap.if_above(zero, zero, compliance * k),
                ),
                false => (zero, zero),
            };
            old[i] = part.get(&point.impulse);
            // The relax pass leaves alone what has yet to arrive, or there would be no approach left to bounce.
            let closing = gap * (1.0 / state.substep.duration);
            let closing = if biased { closing } else { old[i].if_above(zero, closing, zero.like(UNBOUNDED)) };
            let allowed = gap.if_above(zero, closing, push);
            let rate = velocities.along(&rows[i]);
            (errors[i], stiffness[i]) = if biased {
                (rate + (allowed + compliance * old[i]), k + compliance)
            } else {
                (rate + allowed, k)
            };
        }
        let new = solve_normals(&rows, &masses, old, errors, stiffness, &mut velocities);
        let mut load = zero;
        for (point, impulse) in self.points.iter_mut().zip(new) {
            part.set(&mut point.impulse, impulse);
            load = load + impulse;
        }
        // One that closes at the end of a substep takes all of its blow in the relax pass.
        let peak = load.at_least(part.get(&self.peak));
        part.set(&mut self.peak, peak);

        // Friction waits for the relax pass, so that it does not resist the push out of an overlap.
        if !biased {
            let (old, grip) = (part.get(&self.tangent_impulse), part.get(&self.friction) * load);
            if self.surfaced != 0 {
                self.resist_rolling((part, state), load, &masses, &mut velocities);
            }
            let new = solve_friction(
                &self.tangent_row(part),
                &masses,
                old,
                [grip, self.belt_speed(part, state.surfaces)],
                &mut velocities,
            );
            part.set(&mut self.tangent_impulse, new);
        }
        self.ends.scatter(part, self.moved, &velocities, state.bodies.velocities);
        if !biased && state.substep.is_last {
            self.check_step(part, state);
        }
    }
}

/// Applies and returns the impulses `λ ≥ 0` for which `errors + K (λ - old) ≥ 0`, with equality wherever `λ > 0`.
/// `K` has `stiffness` on its diagonal.
///
/// For two points: solve for both as if they could pull, clamp the first, solve the second given the first,
/// and then the first given the second. That is exact in each of the four cases of the complementarity problem.
#[inline(always)]
pub fn solve_normals<R: Real, const P: usize>(
    rows: &[Row<R>; P],
    masses: &Masses<R>,
    old: [R; P],
    errors: [R; P],
    stiffness: [R; P],
    velocities: &mut Both<R>,
) -> [R; P] {
    // Each change waits for the one before, so all that does not depend on that is worked out beside it.
    let (mut new, last, first_mass) = (old, P - 1, stiffness[0].inverse_or_zero());
    let alone = -errors[0] * first_mass;
    if P == 1 {
        let change = alone.at_least(-old[0]);
        velocities.push(&rows[0].times(change), masses);
        return [old[0] + change; P];
    }
    let (coupling, diagonal) =
        (masses.parallel_coupling(&rows[0], &rows[last]), stiffness[0] * stiffness[last]);
    let (last_mass, determinant) =
        (stiffness[last].inverse_or_zero(), (diagonal - coupling * coupling).at_least(diagonal * DISTINCT));
    let unclamped = (coupling * errors[last] - stiffness[last] * errors[0]) * determinant.inverse_or_zero();
    let second =
        (-errors[last] * last_mass - coupling * last_mass * unclamped.at_least(-old[0])).at_least(-old[last]);
    let first = (alone - coupling * first_mass * second).at_least(-old[0]);
    let arms = rows[0].times(first).plus(rows[last].times(second));
    velocities.push(&Row { a: arms.a, b: arms.b, ..rows[0].times(first + second) }, masses);
    (new[0], new[last]) = (old[0] + first, old[last] + second);
    new
}

/// Applies and returns the impulse that brings the sliding to `speed`, as far as `grip` allows.
#[inline(always)]
pub fn solve_friction<R: Real>(
    row: &Row<R>,
    masses: &Masses<R>,
    old: R,
    [grip, speed]: [R; 2],
    velocities: &mut Both<R>,
) -> R {
    let needed = (speed - velocities.along(row)) * masses.parallel_coupling(row, row).inverse_or_zero();
    let change = needed.at_least(-grip - old).at_most(grip - old);
    velocities.push(&row.times(change), masses);
    old + change
}

impl<const P: usize> Contacts<P> {
    #[inline(always)]
    pub fn load<W: Width>(
        &mut self,
        width: W,
        members: Members,
        &Input { contacts, bodies, shapes, bounce_threshold, .. }: &Input,
        state: &State,
    ) {
        let (live, substep, mut ids) =
            (first_lanes(members.count), state.substep.duration, [Indices::default(); 2]);
        (self.moved, self.touching, self.bouncy, self.struck, self.strained, self.tracked, self.taken) =
            Default::default();
        (self.surfaced, self.thudding) = (0, 0);
        self.ends.clear();
        for part in Part::covering(width, members.count) {
            let contacts = part.index(contacts, members.which);
            let [own_shapes @ .., a, b] = contacts.read(Contact::IDS);
            part.set_indices(&mut ids[0], a);
            part.set_indices(&mut ids[1], b);
            let rates_a = part.index(bodies.motions.all(), &ids[0]).read(Motion::RATES);
            let rates_b = part.index(bodies.motions.all(), &ids[1]).read(Motion::RATES);
            let [[a, b], [of_a, of_b]] =
                self.ends.load(part, [rates_a[3], rates_b[3]], state, live, &mut self.moved);

            part.set(&mut self.strictness, a.magnitude().at_least(b.magnitude()));
            // The sign is a flag, also on a strictness of zero.
            self.tracked |=
                part.bits(a.has_flags(SIGN) | b.has_flags(SIGN)) & self.moved.0[0] & self.moved.0[1];

            let ([x, y, gaps @ ..], arms) = (contacts.read(Contact::GAPS), contacts.read(Contact::ARMS));
            let [forces @ .., tangent_force, friction] = contacts.read(Contact::FORCES);
            let [tangent_a, tangent_b, _, tag] = contacts.read(Contact::TANGENT);
            part.set(&mut self.normal_x, x);
            part.set(&mut self.normal_y, y);
            part.set(&mut self.friction, friction);
            part.set(&mut self.tangent_a, tangent_a);
            part.set(&mut self.tangent_b, tangent_b);
            part.set(&mut self.tangent_impulse, tangent_force.flushed() * substep);
            part.set(&mut self.peak, part.splat(0.0));
            for (i, point) in self.points.iter_mut().enumerate() {
                part.set(&mut point.arm_a, arms[2 * i]);
                part.set(&mut point.arm_b, arms[2 * i + 1]);
                part.set(&mut point.first_gap, gaps[i]);
                part.set(&mut point.gap, gaps[i]);
                part.set(&mut point.impulse, forces[i].flushed() * substep);
            }
            self.touching |= part.bits(tag.has_flags(Tag::TOUCHING));
            self.bouncy |= part.bits(tag.has_flags(Tag::BOUNCES)) & live;
            if self.bouncy != 0 {
                let mut bits = [Indices::default(); 2];
                for end in 0..2 {
                    part.set_indices(&mut ids[end], own_shapes[end]);
                    part.index(shapes.restitutions.all(), &ids[end]).copy_to(&mut bits[end]);
                }
                part.set(
                    &mut self.restitution,
                    part.get(cast_ref(&bits[0])).at_least(part.get(cast_ref(&bits[1]))),
                );
            }
            self.surfaced |= part.bits(tag.has_flags(Tag::SURFACED)) & live;

            let takes_shocks = part.bits(of_a.has_flags(SIGN) | of_b.has_flags(SIGN)) & !self.bouncy;
            if takes_shocks != 0 || shapes.may_bounce {
                let velocities = Both { a: rates_a, b: rates_b };
                for (row, gap) in self.normal_rows(part).iter().zip(gaps) {
                    let (rate, room) =
                        (velocities.along(row), gap * state.substep.step_rate - NEARLY_CLOSING);
                    let closes = part.bits((rate + room).negative()) & live & !self.bouncy;
                    self.struck |= part.bits(rate.below(part.splat(-STRIKING))) & closes & takes_shocks;
                    self.thudding |= part.bits(rate.below(part.splat(-bounce_threshold))) & closes;
                }
            }
        }
    }

    #[inline(always)]
    fn visit_with<W: Width>(run: &mut Run<Self>, width: W, pass: Pass) {
        let state = run.state;
        let used =
            if pass == Pass::Solve { offset_of!(Self, friction) } else { offset_of!(Self, strictness) };
        for place in 0..run.bundles.len() {
            // A kernel reads its columns out of order, which the CPU does not take for a stream.
            prefetch_bytes(run.bundles.as_ptr().wrapping_add(place + 1), used);
            let (bundle, members) = run.at(place);
            for part in Part::covering(width, members.count) {
                match pass {
                    Pass::Prepare => bundle.warm_start(part, state),
                    _ => bundle.solve(part, state, pass == Pass::Solve),
                }
            }
        }
    }
}

impl<const P: usize> Bundle for Contacts<P> {
    type Stored = Contact;

    fn visit(mut run: Run<Self>, pass: Pass, level: Level) {
        let level = level.narrowed(run.layout.members(run.first).count);
        // A loop for each pass, so that none carries the others' code.
        match pass {
            _ if run.takes_turns => Self::visit_with(&mut run, Scalar, pass),
            Pass::Prepare => dispatch!(level, width => Self::visit_with(&mut run, width, Pass::Prepare)),
            Pass::Solve => dispatch!(level, width => Self::visit_with(&mut run, width, Pass::Solve)),
            Pass::Relax => dispatch!(level, width => Self::visit_with(&mut run, width, Pass::Relax)),
        }
    }
}
