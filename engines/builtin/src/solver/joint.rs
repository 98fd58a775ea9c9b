//! The joint constraint: one kernel for every kind, on bundles of one kind.
//!
//! [`crate::joint`] gives the locks and the coordinate of each kind.
//!
//! Impulses on the coordinate are given the matching impulses on the locks, so that they disturb none. A limit
//! or a motor on a long arm is then met in one pass, instead of fighting the hinge for many.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::bundle::{Bundle, Members, Pass};
use super::joint_rows::{Free, MAX_CORRECTION, Measured, Solve};
use super::row::{Ends, Moved, Row};
use super::state::{Softness, State, spring};
use crate::body::{Bodies, Motion, Slot};
use crate::joint::{Joint, Kind};
use crate::math::sin_cos;
use crate::simd::{Column, Frame, Indexed, Indices, Part, Real, Width, Xy, each_bit, first_lanes};

/// The most of a lever's length that its arc is taken to curvature by in a substep. Beyond it the guess is too rough.
const MAX_CURVATURE: f32 = 0.02;

/// How a joint lies in the world.
#[derive(Clone, Copy, Zeroable)]
struct Geometry {
    /// From each body's centre to its anchor.
    levers: [[Column; 2]; 2],
    /// From anchor to anchor.
    span: [Column; 2],
    angle: Column,
    axis: [Column; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct Joints {
    kind: Kind,
    /// Whether any lane has a limit, a spring or a motor. If none has, their columns are not kept up.
    driven: bool,
    moved: Moved,
    /// The lanes that are outside their tolerance.
    strained: u32,
    ends: Ends,
    locks: [Column; 3],
    /// What the joint had applied in this substep before its bodies moved, as the four numbers of a row.
    applied: [Column; 4],
    now: Geometry,
    at_start: Geometry,
    /// A rod's length, or where a spring rests.
    rest: Column,
    /// The reciprocal of the gap that it may have.
    strictness: Column,
    low: Column,
    high: Column,
    spring_bias_rate: Column,
    /// The spring's mass over its compliance, so that zero is no spring.
    spring_stiffness: Column,
    motor_speed: Column,
    motor_max: Column,
    limit: Column,
    spring: Column,
    motor: Column,
}

impl Joints {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slides(&self) -> bool {
        matches!(self.kind, Kind::Slider | Kind::Wheel)
    }

    /// Takes the limits, springs and motors, with what they bore in the last step.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load_drives<W: Width>(
        &mut self,
        part: Part<W>,
        joints: &Indexed<W, Joint>,
        limit: W::Real,
        substep: f32,
    ) {
        let ([_, _, hz, damping], [low, high, speed, most]) =
            (joints.read(Joint::AXIS), joints.read(Joint::DRIVES));
        let ([spring_force, motor_force, ..], (bias_rate, stiffness)) =
            (joints.read(Joint::DRIVE_LOADS), spring(hz * substep, damping, substep));
        part.set(&mut self.low, low);
        part.set(&mut self.high, high);
        part.set(&mut self.spring_bias_rate, bias_rate);
        part.set(&mut self.spring_stiffness, stiffness * joints.read(Joint::SPRING_MASS)[0]);
        part.set(&mut self.motor_speed, speed);
        part.set(&mut self.motor_max, most * substep);
        part.set(&mut self.limit, limit * substep);
        part.set(&mut self.spring, spring_force * substep);
        part.set(&mut self.motor, motor_force * substep);
    }

    /// `rate` is substeps a second.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store<W: Width>(&self, width: W, members: Members, joints: &[Cell<Joint>], rate: f32) {
        for part in Part::covering(width, members.count) {
            let (joints, live) = (part.index(joints, members.which), first_lanes(members.count));
            let ([limit, spring, motor], [first, second, third]) = (self.drives(part), &self.locks);
            let loads =
                [part.get(first) * rate, part.get(second) * rate, part.get(third) * rate, limit * rate];
            joints.set(Joint::LOADS, loads, live);
            let (x, y) = (part.get(&self.applied[0]), part.get(&self.applied[1]));
            joints.set(Joint::DRIVE_LOADS, [spring * rate, motor * rate, x * rate, y * rate], live);
        }
    }

    /// A dynamic body of each joint that is outside its tolerance.
    pub fn strained_slots(&self) -> impl Iterator<Item = Slot> {
        each_bit(self.strained).map(|lane| self.ends.moved_slots(self.moved, lane)).map(|[a, b]| a.max(b))
    }

    /// Notes the lanes in which a lock or the limit is too far out. An angle counts by how far it moves the lever.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check<W: Width>(&mut self, part: Part<W>) {
        let (span, zero) = (part.get_xy(&self.now.span), part.splat(0.0));
        let angle = if self.has_angle() { part.get(&self.now.angle) } else { zero };
        let (mut gap, mut turn) = (zero, if self.kind == Kind::Hinge { zero } else { angle });
        let coordinate = match self.kind {
            Kind::Rod | Kind::Tether => span.length(),
            Kind::Hinge | Kind::Weld => angle,
            Kind::Slider | Kind::Wheel | Kind::Linkage => span.dot(part.get_xy(&self.now.axis)),
        };
        if self.driven {
            let excess = (part.get(&self.low) - coordinate).at_least(coordinate - part.get(&self.high));
            *if self.kind == Kind::Hinge { &mut turn } else { &mut gap } = excess.positive_part();
        }
        let stray = match self.kind {
            Kind::Rod => Xy::new(coordinate - part.get(&self.rest), zero),
            Kind::Tether | Kind::Linkage => Xy::new(zero, zero),
            Kind::Hinge | Kind::Weld => span,
            Kind::Slider | Kind::Wheel => Xy::new(span.cross(part.get_xy(&self.now.axis)), zero),
        };
        let (lever, strictness) = (part.get_xy(&self.now.levers[1]), part.get(&self.strictness));
        let square = stray.dot(stray) + gap * gap + turn * turn * lever.dot(lever);
        let is_within = (square * strictness * strictness).below(zero + 1.0);
        self.strained |= part.bits(!is_within) & (self.moved.0[0] | self.moved.0[1]);
    }

    /// The impulses of the limit, the spring and the motor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drives<W: Width>(&self, part: Part<W>) -> [W::Real; 3] {
        match self.driven {
            true => [part.get(&self.limit), part.get(&self.spring), part.get(&self.motor)],
            false => [part.splat(0.0); 3],
        }
    }

    /// Works out the geometry from how far the bodies have moved.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow<W: Width>(&mut self, part: Part<W>, state: &State) {
        let displacements = self.ends.gather(part, state.bodies.displacements);
        let ([turn_a, turn_b], [x, y], start) =
            (displacements.angular(), displacements.linear(), &self.at_start);
        let ((sin_a, cos_a), (sin_b, cos_b)) = (sin_cos(turn_a), sin_cos(turn_b));
        let (old_a, old_b) = (part.get_xy(&start.levers[0]), part.get_xy(&start.levers[1]));
        let (new_a, new_b) = (old_a.turned(Xy::new(cos_a, sin_a)), old_b.turned(Xy::new(cos_b, sin_b)));
        part.set_xy(&mut self.now.levers[0], new_a);
        part.set_xy(&mut self.now.levers[1], new_b);
        part.set_xy(
            &mut self.now.span,
            part.get_xy(&start.span) + ((new_b - old_b) - (new_a - old_a)) + Xy::new(x, y),
        );
        if self.has_angle() {
            part.set(&mut self.now.angle, part.get(&start.angle) + (turn_b - turn_a));
        }
        if self.slides() {
            part.set_xy(&mut self.now.axis, part.get_xy(&start.axis).turned(Xy::new(cos_a, sin_a)));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_angle(&self) -> bool {
        matches!(self.kind, Kind::Weld | Kind::Slider) || (self.kind == Kind::Hinge && self.driven)
    }

    /// Runs a pass on a joint of these locks, this coordinate, and this row for its motor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_rows<W: Width, const N: usize>(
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
        let [limit, spring, motor] = self.drives(part);
        let mut total =
            coordinate.row.times(limit + spring).plus(motor_row.unwrap_or(coordinate.row).times(motor));
        for i in 0..N {
            total = total.plus(rows[i].times(impulses[i]));
        }
        match pass {
            Pass::Prepare => {
                // The gap at which it would hold the last step's force.
                let (masses, time) = (self.ends.masses(part), state.substep.joint.yield_time());
                let gap = Xy::new(total.x, total.y).length() * masses.linear() * time;
                self.strained |= part.bits((gap * part.get(&self.strictness)).above(zero + 1.0));
                return self.ends.push(part, self.moved, &total, state.bodies.velocities);
            }
            Pass::Solve => {}
            // The next substep starts from what constraints have added, which was along the rows as they were.
            Pass::Relax => {
                let [x, y, a, b] = &self.applied;
                let before = Row { x: part.get(x), y: part.get(y), a: part.get(a), b: part.get(b) };
                self.ends.push(
                    part,
                    self.moved,
                    &before.plus(total.times(zero - 1.0)),
                    state.bodies.unconstrained,
                );
            }
        }

        let (masses, velocities) = (self.ends.masses(part), self.ends.gather(part, state.bodies.velocities));
        let mut solve = Solve::new(rows, impulses, masses, velocities, total);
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
    fn drive<W: Width, const N: usize>(
        &mut self,
        part: Part<W>,
        solve: &mut Solve<W::Real, N>,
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

impl Bundle for Joints {
    type Stored = Joint;
    const IS_LOADED_AHEAD: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load<W: Width>(
        &mut self,
        width: W,
        members: Members,
        joints: &[Joint],
        bodies: &Bodies,
        state: &State,
    ) {
        let own = members.which.0[..members.count].iter().map(|&index| &joints[index as usize]);
        (self.kind, self.moved) = (joints[members.which.0[0] as usize].kind(), Moved::default());
        (self.driven, self.strained) = (own.clone().any(Joint::is_driven), 0);
        if self.has_angle() {
            self.now.angle.0.iter_mut().zip(own).for_each(|(angle, joint)| *angle = joint.angle(bodies));
            self.at_start.angle = self.now.angle;
        }
        let (substep, mut ids) = (state.substep.duration, [Indices::default(); 2]);
        for part in Part::covering(width, members.count) {
            let joints = part.index(joints, members.which);
            let [a, b, _, rest] = joints.read(Joint::IDS);
            part.set_indices(&mut ids[0], a);
            part.set_indices(&mut ids[1], b);
            let (a, b) =
                (part.index(bodies.motions.all(), &ids[0]), part.index(bodies.motions.all(), &ids[1]));
            let slots = [a.read(Motion::RATES)[3], b.read(Motion::RATES)[3]];
            let [_, strictness] =
                self.ends.load(part, slots, state, first_lanes(members.count), &mut self.moved);
            part.set(&mut self.strictness, strictness[0].magnitude().at_least(strictness[1].magnitude()));

            let (a, b) = (Frame::new(a.read(Motion::POSE)), Frame::new(b.read(Motion::POSE)));
            let ([anchor_a, anchor_b], slides) = (Xy::pair(joints.read(Joint::ANCHORS)), self.slides());
            let (lever_a, lever_b) = (anchor_a.turned(a.rotation), anchor_b.turned(b.rotation));
            let offset = bodies.offsets(part, [&ids[0], &ids[1]], [a.position, b.position]);
            for geometry in [&mut self.at_start, &mut self.now] {
                part.set_xy(&mut geometry.levers[0], lever_a);
                part.set_xy(&mut geometry.levers[1], lever_b);
                part.set_xy(&mut geometry.span, offset + (lever_b - lever_a));
                if slides {
                    part.set_xy(&mut geometry.axis, Xy::pair(joints.read(Joint::AXIS))[0].turned(a.rotation));
                }
            }
            part.set(&mut self.rest, rest);
            let [locks @ .., limit] = joints.read(Joint::LOADS);
            for (column, load) in self.locks.iter_mut().zip(locks) {
                part.set(column, load * substep);
            }
            if self.driven {
                self.load_drives(part, &joints, limit, substep);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<W: Width>(&mut self, pass: Pass, part: Part<W>, state: &State) {
        if pass == Pass::Relax {
            self.follow(part, state);
            if state.substep.is_last {
                self.check(part);
            }
        }
        let (zero, one) = (part.splat(0.0), part.splat(1.0));
        let (ra, rb, d) =
            (part.get_xy(&self.now.levers[0]), part.get_xy(&self.now.levers[1]), part.get_xy(&self.now.span));
        let value = if self.has_angle() { part.get(&self.now.angle) } else { zero };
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

        let job = (pass, part, state);
        match self.kind {
            Kind::Rod | Kind::Tether => {
                let (length, apart) = (d.length(), zero + 1e-9);
                let direction =
                    Xy::new(d.x / length, d.y / length).when(length.above(apart), d.like(1.0, 0.0));
                let mut span = along(direction, d, ra, rb);
                if let Some(velocities) = &coasting {
                    // The span itself is one more lever that turns.
                    let spin =
                        velocities.along(&along(direction.perp(), d, ra, rb).row) / length.at_least(apart);
                    span.curvature =
                        curvature.dot(direction) + length * (spin * spin * half).at_most(fastest);
                }
                if self.kind == Kind::Rod {
                    self.run_rows(
                        job,
                        [Measured { value: span.value - part.get(&self.rest), ..span }],
                        span,
                        None,
                    );
                } else {
                    self.run_rows(job, [], span, None);
                }
            }
            Kind::Hinge | Kind::Weld => {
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
                if self.kind == Kind::Hinge {
                    self.run_rows(job, [x, y], angle, None);
                } else {
                    self.run_rows(job, [x, y, angle], angle, None);
                }
            }
            Kind::Slider | Kind::Wheel => {
                // The axis turns with `a`, which is therefore pushed where `b`'s anchor is.
                let (axis, reach) = (part.get_xy(&self.now.axis), ra + d);
                let (travel, stray) = (along(axis, d, reach, rb), along(axis.perp(), d, reach, rb));
                if self.kind == Kind::Slider {
                    self.run_rows(job, [stray, angle], travel, None);
                } else {
                    self.run_rows(job, [stray], travel, Some(angle.row));
                }
            }
            // None is in a bundle.
            Kind::Linkage => {}
        }
    }
}
