//! The joint constraint: one kernel for every kind, on bundles of one kind.
//!
//! A joint is up to three *locks*, rows held at zero and solved together, and a *coordinate*, the row on which
//! its limit, spring and motor act. With `d` from anchor to anchor, `u` the axis and `t` the joint's angle:
//!
//! | Kind | Locks | Coordinate |
//! |---|---|---|
//! | Rod | the length of `d`, less the rest length | |
//! | Tether | | the length of `d` |
//! | Hinge | `d.x`, `d.y` | `t` |
//! | Weld | `d.x`, `d.y`, `t` | |
//! | Slider | `d × u`, `t` | `d · u` |
//! | Wheel | `d × u` | `d · u`; the motor acts on `t` |
//!
//! Impulses on the coordinate are given the matching impulses on the locks, so that they disturb none. A limit
//! or a motor on a long arm is then met in one pass, instead of fighting the hinge for many.

use std::cell::Cell;

use bytemuck::Zeroable;
use enginebay_api::{JointDef, JointKind};

use super::hold::{Free, MOST_PULL, Measured, Solve};
use super::rack::{Bundle, Members, Pass};
use super::row::{Ends, Moved, Row};
use super::state::{Softness, State, spring};
use crate::body::{Bodies, Motion};
use crate::joint::Rig;
use crate::lanes::{Column, Frame, Indices, Part, Picked, Real, Width, Xy, first_lanes};
use crate::math::sin_cos;

/// The most of a lever's length that its arc is taken to bend by in a substep. Beyond it the guess is too rough.
const MOST_BEND: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
pub enum Kind {
    Rod = 0,
    Tether,
    Hinge,
    Weld,
    Slider,
    Wheel,
}

impl Kind {
    pub const ALL: [Kind; 6] = [Kind::Rod, Kind::Tether, Kind::Hinge, Kind::Weld, Kind::Slider, Kind::Wheel];
    pub const COUNT: usize = Kind::ALL.len();

    pub fn of(def: &JointDef) -> Kind {
        match def.kind {
            JointKind::DISTANCE if def.is_rod() => Kind::Rod,
            JointKind::DISTANCE => Kind::Tether,
            JointKind::PRISMATIC => Kind::Slider,
            JointKind::WHEEL => Kind::Wheel,
            JointKind::WELD if !def.spring.enabled.is_on() => Kind::Weld,
            _ => Kind::Hinge,
        }
    }
}

/// How a joint lies in the world.
#[derive(Clone, Copy, Zeroable)]
struct Posture {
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
    ends: Ends,
    locks: [Column; 3],
    /// What the joint had applied in this substep before its bodies moved, as the four numbers of a row.
    applied: [Column; 4],
    now: Posture,
    at_start: Posture,
    /// A rod's length, or where a spring rests.
    rest: Column,
    low: Column,
    high: Column,
    spring_pull: Column,
    /// The reciprocal of the spring's give, so that zero is no spring.
    spring_hold: Column,
    motor_speed: Column,
    motor_most: Column,
    limit: Column,
    spring: Column,
    motor: Column,
}

impl Joints {
    #[inline(always)]
    fn slides(&self) -> bool {
        matches!(self.kind, Kind::Slider | Kind::Wheel)
    }

    /// Takes the limits, springs and motors, with what they bore in the last step.
    #[inline(always)]
    fn load_drives<W: Width>(&mut self, part: Part<W>, rigs: &Picked<W, Rig>, limit: W::Real, substep: f32) {
        let ([_, _, hz, damping], [low, high, speed, most]) = (rigs.read(Rig::AXIS), rigs.read(Rig::DRIVES));
        let ([spring_force, motor_force, ..], (pull, hold)) =
            (rigs.read(Rig::EFFORTS), spring(hz * substep, damping, substep));
        part.set(&mut self.low, low);
        part.set(&mut self.high, high);
        part.set(&mut self.spring_pull, pull);
        part.set(&mut self.spring_hold, hold);
        part.set(&mut self.motor_speed, speed);
        part.set(&mut self.motor_most, most * substep);
        part.set(&mut self.limit, limit * substep);
        part.set(&mut self.spring, spring_force * substep);
        part.set(&mut self.motor, motor_force * substep);
    }

    /// `rate` is substeps a second.
    #[inline(always)]
    pub fn unload<W: Width>(&self, width: W, members: Members, rigs: &[Cell<Rig>], rate: f32) {
        for part in Part::covering(width, members.count) {
            let (rigs, live) = (part.pick(rigs, members.which), first_lanes(members.count));
            let ([limit, spring, motor], [first, second, third]) = (self.drives(part), &self.locks);
            let loads =
                [part.get(first) * rate, part.get(second) * rate, part.get(third) * rate, limit * rate];
            rigs.set(Rig::LOADS, loads, live);
            let (x, y) = (part.get(&self.applied[0]), part.get(&self.applied[1]));
            rigs.set(Rig::EFFORTS, [spring * rate, motor * rate, x * rate, y * rate], live);
        }
    }

    /// The impulses of the limit, the spring and the motor.
    #[inline(always)]
    fn drives<W: Width>(&self, part: Part<W>) -> [W::Real; 3] {
        match self.driven {
            true => [part.get(&self.limit), part.get(&self.spring), part.get(&self.motor)],
            false => [part.splat(0.0); 3],
        }
    }

    /// Works out the posture from how far the bodies have moved.
    #[inline(always)]
    fn follow<W: Width>(&mut self, part: Part<W>, state: &State) {
        let shifts = self.ends.gather(part, state.bodies.shifts);
        let ([turn_a, turn_b], [x, y], start) = (shifts.angular(), shifts.linear(), &self.at_start);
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

    #[inline(always)]
    fn has_angle(&self) -> bool {
        matches!(self.kind, Kind::Weld | Kind::Slider) || (self.kind == Kind::Hinge && self.driven)
    }

    /// Runs a pass on a joint of these locks, this coordinate, and this row for its motor.
    #[inline(always)]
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
            Pass::Prepare => return self.ends.push(part, self.moved, &total, state.bodies.velocities),
            Pass::Soft => {}
            // The next substep starts from what constraints have added, which was along the rows as they were.
            Pass::Rigid => {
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
        let softness = if pass == Pass::Soft { state.pace.joint } else { Softness::default() };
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
            self.drive(part, &mut solve, coordinate, [free, turned], (pass, softness, state.pace.substep));
        } else {
            solve.hold(&locked, [zero; N], softness);
        }
        for i in 0..N {
            part.set(&mut self.locks[i], solve.impulses[i]);
        }
        self.ends.scatter(part, self.moved, &solve.velocities, state.bodies.velocities);
        let Row { x, y, a, b } = solve.applied;
        for (column, value) in self.applied.iter_mut().zip([x, y, a, b]) {
            part.set(column, value);
        }
    }

    /// Solves the spring, the motor and the limit, in the order of rising importance.
    #[inline(always)]
    fn drive<W: Width, const N: usize>(
        &mut self,
        part: Part<W>,
        solve: &mut Solve<W::Real, N>,
        Measured { row, value, bend }: Measured<W::Real>,
        [free, driven]: [Free<W::Real, N>; 2],
        (pass, softness, substep): (Pass, Softness, f32),
    ) {
        let zero = value.like(0.0);

        // A spring is a real force, so there is nothing for the rigid pass to take back.
        if pass == Pass::Soft {
            let (hold, k, old) =
                (part.get(&self.spring_hold), solve.masses.coupling(&row, &row), part.get(&self.spring));
            let error =
                solve.velocities.along(&row) + part.get(&self.spring_pull) * (value - part.get(&self.rest));
            let change = -(hold * error + k * old) * (hold * free.coupling + k).inverse_or_zero();
            part.set(&mut self.spring, old + change);
            solve.push_freely(&free, change);
        }

        let (old, error) =
            (part.get(&self.motor), solve.velocities.along(&driven.row) - part.get(&self.motor_speed));
        let new = (old - error * driven.coupling.inverse_or_zero()).within(part.get(&self.motor_most));
        part.set(&mut self.motor, new);
        solve.push_freely(&driven, new - old);

        // Each end of the limit is a contact, and at most one of them pushes.
        let (old, rate) = (part.get(&self.limit), solve.velocities.along(&row) + bend);
        let mut new = zero;
        for (sign, room) in [(1.0, value - part.get(&self.low)), (-1.0, part.get(&self.high) - value)] {
            let allowed = room.if_above(
                zero,
                room * (1.0 / substep),
                (room * softness.pull).at_least(zero - MOST_PULL),
            );
            let yielding = room.if_above(zero, zero, zero + softness.give) + 1.0;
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
    Measured { row, value: span.dot(direction), bend: span.x.like(0.0) }
}

impl Bundle for Joints {
    type Kept = Rig;

    #[inline(always)]
    fn load<W: Width>(&mut self, width: W, members: Members, rigs: &[Rig], bodies: &Bodies, state: &State) {
        let own = members.which.0[..members.count].iter().map(|&index| &rigs[index as usize]);
        (self.kind, self.moved) = (rigs[members.which.0[0] as usize].kind(), Moved::default());
        self.driven = own.clone().any(Rig::is_driven);
        if self.has_angle() {
            self.now.angle.0.iter_mut().zip(own).for_each(|(angle, rig)| *angle = rig.angle(bodies));
            self.at_start.angle = self.now.angle;
        }
        let (substep, mut ids) = (state.pace.substep, [Indices::default(); 2]);
        for part in Part::covering(width, members.count) {
            let rigs = part.pick(rigs, members.which);
            let [a, b, _, rest] = rigs.read(Rig::IDS);
            part.set_indices(&mut ids[0], a);
            part.set_indices(&mut ids[1], b);
            let (a, b) = (part.pick(bodies.motions.all(), &ids[0]), part.pick(bodies.motions.all(), &ids[1]));
            let slots = [a.read(Motion::RATES)[3], b.read(Motion::RATES)[3]];
            self.ends.load(part, slots, state, first_lanes(members.count), &mut self.moved);

            let (a, b) = (Frame::new(a.read(Motion::POSE)), Frame::new(b.read(Motion::POSE)));
            let ([anchor_a, anchor_b], slides) = (Xy::pair(rigs.read(Rig::ANCHORS)), self.slides());
            let (lever_a, lever_b) = (anchor_a.turned(a.rotation), anchor_b.turned(b.rotation));
            for posture in [&mut self.at_start, &mut self.now] {
                part.set_xy(&mut posture.levers[0], lever_a);
                part.set_xy(&mut posture.levers[1], lever_b);
                part.set_xy(&mut posture.span, (b.position - a.position) + (lever_b - lever_a));
                if slides {
                    part.set_xy(&mut posture.axis, Xy::pair(rigs.read(Rig::AXIS))[0].turned(a.rotation));
                }
            }
            part.set(&mut self.rest, rest);
            let [locks @ .., limit] = rigs.read(Rig::LOADS);
            for (column, load) in self.locks.iter_mut().zip(locks) {
                part.set(column, load * substep);
            }
            if self.driven {
                self.load_drives(part, &rigs, limit, substep);
            }
        }
    }

    #[inline(always)]
    fn run<W: Width>(&mut self, pass: Pass, part: Part<W>, state: &State) {
        if pass == Pass::Rigid {
            self.follow(part, state);
        }
        let (zero, one) = (part.splat(0.0), part.splat(1.0));
        let (ra, rb, d) =
            (part.get_xy(&self.now.levers[0]), part.get_xy(&self.now.levers[1]), part.get_xy(&self.now.span));
        let value = if self.has_angle() { part.get(&self.now.angle) } else { zero };
        let angle = Measured { row: Row { x: zero, y: zero, a: one, b: one }, value, bend: zero };

        // A point that turns at w on a lever r falls behind its tangent at a mean rate of r w² h / 2. The warm start
        // can spin a small body wildly until its joint is solved, so it is left out of w.
        let (half, fastest) = (0.5 * state.pace.substep, zero + MOST_BEND / state.pace.substep);
        let coasting =
            if pass == Pass::Soft { Some(self.ends.gather(part, state.bodies.unconstrained)) } else { None };
        let mut bend = Xy::new(zero, zero);
        if let Some(velocities) = &coasting {
            let [spin_a, spin_b] = velocities.angular();
            bend = ra * (spin_a * spin_a * half).at_most(fastest)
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
                    span.bend = bend.dot(direction) + length * (spin * spin * half).at_most(fastest);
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
                let x =
                    Measured { row: Row { x: one, y: zero, a: -ra.y, b: -rb.y }, value: d.x, bend: bend.x };
                let y = Measured { row: Row { x: zero, y: one, a: ra.x, b: rb.x }, value: d.y, bend: bend.y };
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
        }
    }
}
