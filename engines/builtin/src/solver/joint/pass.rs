//! One pass over a bundle of joints.
//!
//! Impulses on the coordinate are given the matching impulses on the locks, so that they disturb none. A limit
//! or a motor on a long arm is then met in one pass, instead of fighting the hinge for many.

use super::Joints;
use super::block::Block;
use super::rows::{Free, MAX_CORRECTION, Measured, Solve};
use crate::joint::Kind;
use crate::simd::{Level, Part, Real, Scalar, Width, Xy, dispatch};
use crate::solver::bundle::Pass;
use crate::solver::row::Row;
use crate::solver::state::{Softness, State};

/// The greatest share of a lever's length by which its arc is taken to leave its tangent in a substep. Beyond it the guess is too rough.
const MAX_CURVATURE: f32 = 0.02;

impl Joints {
    /// For a kind with `N` locks, which may [pin](Block) a point. With no level, the lanes take turns.
    pub(super) fn visit_lanes<const N: usize, const PINS: bool>(
        &mut self,
        level: Option<Level>,
        count: usize,
        pass: Pass,
        state: &State,
    ) {
        match level {
            Some(level) => dispatch!(level, width => for part in Part::covering(width, count) {
                self.run::<_, N, PINS>(pass, part, state);
            }),
            None => Part::covering(Scalar, count).for_each(|part| self.run::<_, N, PINS>(pass, part, state)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<W: Width, const N: usize, const PINS: bool>(&mut self, pass: Pass, part: Part<W>, state: &State) {
        let (zero, one) = (part.splat(0.0), part.splat(1.0));
        let (ra, rb, d) = (
            part.get_xy(&self.geometry.now.levers[0]),
            part.get_xy(&self.geometry.now.levers[1]),
            part.get_xy(&self.geometry.now.span),
        );
        let value = if self.has_angle() { part.get(&self.angles.now) } else { zero };
        let angle = Measured { row: Row { x: zero, y: zero, a: one, b: one }, value, curvature: zero };

        // A point that turns at w on a lever r falls behind its tangent at a mean rate of r w² h / 2. The warm start
        // can spin a small body wildly until its joint is solved, so it is left out of w.
        let (half, fastest) = (0.5 * state.substep.duration, zero + MAX_CURVATURE / state.substep.duration);
        let coasting =
            if pass == Pass::Solve { Some(self.ends.gather(part, state.bodies.unconstrained)) } else { None };
        let mut curvature = Xy::new(zero, zero);
        if let Some(velocities) = &coasting {
            let [spin_a, spin_b] = velocities.angular();
            curvature = ra * (spin_a * spin_a * half).at_most(fastest)
                - rb * (spin_b * spin_b * half).at_most(fastest);
        }

        let (locks, coordinate, motor_row) = if N == 0 || (N == 1 && self.kind == Kind::Rod) {
            let (length, apart) = (d.length(), zero + 1e-9);
            let direction = Xy::new(d.x / length, d.y / length).when(length.above(apart), d.like(1.0, 0.0));
            let mut span = along(direction, d, ra, rb);
            if let Some(velocities) = &coasting {
                // The span itself is one more lever that turns.
                let spin = velocities.along(&along(direction.perp(), d, ra, rb).row) / length.at_least(apart);
                span.curvature = curvature.dot(direction) + length * (spin * spin * half).at_most(fastest);
            }
            ([Measured { value: span.value - part.get(&self.rest), ..span }; 3], span, None)
        } else if PINS {
            let x = Measured {
                row: Row { x: one, y: zero, a: -ra.y, b: -rb.y },
                value: d.x,
                curvature: curvature.x,
            };
            let y = Measured {
                row: Row { x: zero, y: one, a: ra.x, b: rb.x },
                value: d.y,
                curvature: curvature.y,
            };
            ([x, y, angle], angle, None)
        } else {
            // The axis turns with `a`, which is therefore pushed where `b`'s anchor is.
            let (axis, reach) = (part.get_xy(&self.axes.now), ra + d);
            let (travel, stray) = (along(axis, d, reach, rb), along(axis.perp(), d, reach, rb));
            ([stray, angle, angle], travel, (N == 1).then_some(angle.row))
        };
        let locked = *locks.first_chunk::<N>().expect("a joint has at most three locks");
        self.run_rows::<_, N, PINS>((pass, part, state), locked, coordinate, motor_row);
    }

    /// Runs a pass on a joint of these locks, this coordinate, and this row for its motor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_rows<W: Width, const N: usize, const PINS: bool>(
        &mut self,
        (pass, part, state): (Pass, Part<W>, &State),
        locked: [Measured<W::Real>; N],
        coordinate: Measured<W::Real>,
        motor_row: Option<Row<W::Real>>,
    ) {
        let zero = part.splat(0.0);
        let (mut rows, mut impulses) = ([coordinate.row; N], [zero; N]);
        for i in 0..N {
            (rows[i], impulses[i]) = (locked[i].row, part.get(&self.locks[i]));
        }
        // All that the joint applies, along its rows as they are now.
        let ([limit, spring, motor], masses) = (self.drives(part), self.ends.masses(part));
        let locks = Block::<_, N, PINS>::new(rows, &masses);
        let mut total = locks.sum(impulses).unwrap_or(Row { x: zero, y: zero, a: zero, b: zero });
        if self.driven {
            total = total
                .plus(coordinate.row.times(limit + spring))
                .plus(motor_row.unwrap_or(coordinate.row).times(motor));
        }
        match pass {
            Pass::Prepare => {
                // The gap at which it would hold the last step's force.
                let time = state.substep.joint.yield_time();
                let gap = Xy::new(total.x, total.y).length() * masses.linear() * time;
                self.strained |= part.bits((gap * part.get(&self.strictness)).above(zero + 1.0));
                return self.ends.push(part, self.moved, &total, state.bodies.velocities);
            }
            Pass::Solve => {}
            // The next substep starts from what constraints have added, which was along the rows as they were.
            Pass::Relax => {
                let [x, y, a, b] = &self.applied;
                let before = Row { x: part.get(x), y: part.get(y), a: part.get(a), b: part.get(b) };
                self.ends.push(part, self.moved, &before.minus(total), state.bodies.unconstrained);
            }
        }

        let velocities = self.ends.gather(part, state.bodies.velocities);
        let mut solve = Solve::new(locks, impulses, masses, velocities, total);
        let softness = if pass == Pass::Solve { state.substep.joint } else { Softness::default() };
        if self.driven {
            let free = solve.free(coordinate.row);
            let turned = match motor_row {
                Some(row) => solve.free(row),
                None => free,
            };
            let mut borne = impulses;
            for (i, borne) in borne.iter_mut().enumerate() {
                *borne = free.shares[i] * (limit + spring) + turned.shares[i] * motor;
            }
            solve.hold(&locked, borne, softness);
            self.drive(
                part,
                &mut solve,
                coordinate,
                [free, turned],
                (pass, softness, state.substep.duration),
            );
        } else {
            solve.hold(&locked, [zero; N], softness);
        }
        for i in 0..N {
            part.set(&mut self.locks[i], solve.impulses[i]);
        }
        self.ends.scatter(part, self.moved, &solve.velocities, state.bodies.velocities);
        let Row { x, y, a, b } = solve.applied;
        part.set(&mut self.applied[0], x);
        part.set(&mut self.applied[1], y);
        part.set(&mut self.applied[2], a);
        part.set(&mut self.applied[3], b);
    }

    /// Solves the spring, the motor and the limit, in the order of rising importance.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drive<W: Width, const N: usize, const PINS: bool>(
        &mut self,
        part: Part<W>,
        solve: &mut Solve<W::Real, N, PINS>,
        Measured { row, value, curvature }: Measured<W::Real>,
        [free, driven]: [Free<W::Real, N>; 2],
        (pass, softness, substep): (Pass, Softness, f32),
    ) {
        let zero = value.like(0.0);

        // A spring is a real force, so there is nothing for the relax pass to take back.
        if pass == Pass::Solve {
            let (stiffness, old) = (part.get(&self.spring_stiffness), part.get(&self.spring));
            let error = solve.velocities.along(&row)
                + part.get(&self.spring_bias_rate) * (value - part.get(&self.rest));
            let change = -(stiffness * error + old) / (stiffness * free.coupling + 1.0);
            part.set(&mut self.spring, old + change);
            solve.push_freely(&free, change);
        }

        let (old, error) =
            (part.get(&self.motor), solve.velocities.along(&driven.row) - part.get(&self.motor_speed));
        let new = (old - error * driven.coupling.inverse_or_zero()).within(part.get(&self.motor_max));
        part.set(&mut self.motor, new);
        solve.push_freely(&driven, new - old);

        // Each end of the limit is a contact, and at most one of them pushes.
        let (old, rate) = (part.get(&self.limit), solve.velocities.along(&row) + curvature);
        let mut new = zero;
        for (sign, room) in [(1.0, value - part.get(&self.low)), (-1.0, part.get(&self.high) - value)] {
            let allowed = room.if_above(
                zero,
                room * (1.0 / substep),
                (room * softness.bias_rate).at_least(zero - MAX_CORRECTION),
            );
            let yielding = room.if_above(zero, zero, zero + softness.compliance) + 1.0;
            let impulse = (old * sign - (rate * sign + allowed) * free.coupling.inverse_or_zero()) / yielding;
            new = new + impulse.positive_part() * sign;
        }
        part.set(&mut self.limit, new);
        solve.push_freely(&free, new - old);
    }
}

/// The part of `span` along a unit direction, pushing at these levers.
#[inline(always)]
fn along<R: Real>(direction: Xy<R>, span: Xy<R>, lever_a: Xy<R>, lever_b: Xy<R>) -> Measured<R> {
    let row =
        Row { x: direction.x, y: direction.y, a: lever_a.cross(direction), b: lever_b.cross(direction) };
    Measured { row, value: span.dot(direction), curvature: span.x.like(0.0) }
}
