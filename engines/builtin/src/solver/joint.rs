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

use bytemuck::Zeroable;
use enginebay_api::{JointDef, JointKind, Vec2};

use super::Pass;
use super::colors::Bundle;
use super::contact::UNBOUNDED;
use super::hold::{Free, MOST_PULL, Measured, Solve};
use super::row::{Ends, Row};
use super::state::{Softness, State};
use crate::body::{Bodies, Slot};
use crate::joint::{Joint, Loads};
use crate::lanes::{Column, Part, Real, Width};
use crate::math::{Pose, rotation, sin_cos};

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
    pub const COUNT: usize = 6;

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

#[derive(Clone, Copy, Zeroable)]
pub struct Joints {
    kind: Kind,
    /// Whether any lane has a limit, a spring or a motor.
    driven: bool,
    ends: Ends,
    // As they are in the world at the start of the step.
    lever_a: [Column; 2],
    lever_b: [Column; 2],
    offset: [Column; 2],
    axis: [Column; 2],
    angle: Column,
    /// A rod's length, or where a spring rests.
    rest: Column,
    low: Column,
    high: Column,
    spring_pull: Column,
    /// The reciprocal of the spring's give, so that zero is no spring.
    spring_hold: Column,
    motor_speed: Column,
    motor_most: Column,
    locks: [Column; 3],
    limit: Column,
    spring: Column,
    motor: Column,
    /// All that the joint has applied in this substep, as the four numbers of a row.
    applied: [Column; 4],
}

impl Joints {
    pub fn load(&mut self, lane: usize, joint: &Joint, bodies: &Bodies, substep: f32) {
        let JointDef { frame_a, frame_b, limit, spring, motor, length, .. } = joint.def;
        let [(slot_a, pose_a, angle_a), (slot_b, pose_b, angle_b)] =
            [joint.a(), Some(joint.b())].map(|end| {
                end.map_or((Slot::STILL, Pose::default(), 0.0), |index| {
                    (bodies.motions[index].slot, bodies.motions[index].pose, bodies.table[index].angle)
                })
            });
        self.kind = Kind::of(&joint.def);
        let driven = limit.enabled.is_on() || spring.enabled.is_on() || motor.enabled.is_on();
        self.driven = driven || (self.driven && lane > 0);
        self.ends.set(lane, [slot_a, slot_b]);

        let slides = matches!(self.kind, Kind::Slider | Kind::Wheel);
        let axis = if slides {
            pose_a.rotation.apply(rotation(frame_a.angle.into()).apply(Vec2::X))
        } else {
            Vec2::X
        };
        for (columns, vector) in [
            (&mut self.lever_a, pose_a.rotation.apply(frame_a.anchor)),
            (&mut self.lever_b, pose_b.rotation.apply(frame_b.anchor)),
            (&mut self.offset, pose_b.position - pose_a.position),
            (&mut self.axis, axis),
        ] {
            (columns[0].0[lane], columns[1].0[lane]) = (vector.x, vector.y);
        }
        self.angle.0[lane] = (angle_b - angle_a + f64::from(frame_b.angle - frame_a.angle)) as f32;
        self.rest.0[lane] = if joint.def.kind == JointKind::DISTANCE { length } else { spring.target };
        (self.low.0[lane], self.high.0[lane]) =
            if limit.enabled.is_on() { (limit.low, limit.high) } else { (-UNBOUNDED, UNBOUNDED) };
        let softness =
            spring.enabled.is_on().then(|| Softness::new(spring.hz * substep, spring.damping, substep));
        (self.spring_pull.0[lane], self.spring_hold.0[lane]) =
            softness.map_or((0.0, 0.0), |s| (s.pull, 1.0 / s.give));
        self.motor_speed.0[lane] = motor.speed;
        self.motor_most.0[lane] = if motor.enabled.is_on() { motor.max_force * substep } else { 0.0 };
        self.set_loads(lane, joint.loads, substep);
    }

    fn set_loads(&mut self, lane: usize, Loads { locks, limit, spring, motor }: Loads, substep: f32) {
        self.locks.iter_mut().zip(locks).for_each(|(column, load)| column.0[lane] = load * substep);
        [self.limit.0[lane], self.spring.0[lane], self.motor.0[lane]] =
            [limit, spring, motor].map(|load| load * substep);
    }

    /// `rate` is substeps a second.
    pub fn unload(&self, lane: usize, joint: &mut Joint, rate: f32) {
        let load = |column: &Column| column.0[lane] * rate;
        let (locks, [limit, spring, motor]) =
            (self.locks.each_ref().map(load), [&self.limit, &self.spring, &self.motor].map(load));
        joint.loads = Loads { locks, limit, spring, motor };
        joint.force = Vec2::new(load(&self.applied[0]), load(&self.applied[1]));
        joint.torque = match self.kind {
            Kind::Rod | Kind::Tether => 0.0,
            Kind::Hinge => limit + spring + motor,
            Kind::Weld => locks[2],
            Kind::Slider => locks[1],
            Kind::Wheel => motor,
        };
    }

    /// Runs a pass on a joint of these locks, this coordinate, and this row for its motor.
    #[inline(always)]
    fn run_rows<W: Width, const N: usize>(
        &mut self,
        (pass, part, state): (Pass, Part<W>, &mut State),
        locked: [Measured<W::Real>; N],
        coordinate: Measured<W::Real>,
        motor_row: Option<Row<W::Real>>,
    ) {
        let [x, y, a, b] = &self.applied;
        let before = Row { x: part.get(x), y: part.get(y), a: part.get(a), b: part.get(b) };
        let zero = before.x.like(0.0);
        let (mut rows, mut impulses) = ([coordinate.row; N], [zero; N]);
        for i in 0..N {
            (rows[i], impulses[i]) = (locked[i].row, part.get(&self.locks[i]));
        }

        let applied = if matches!(pass, Pass::Prepare | Pass::Realign) {
            // The supports hold what was applied along the rows as they were. The rows have turned since.
            let mut total = coordinate.row.times(part.get(&self.limit) + part.get(&self.spring));
            total = total.plus(motor_row.unwrap_or(coordinate.row).times(part.get(&self.motor)));
            for i in 0..N {
                total = total.plus(rows[i].times(impulses[i]));
            }
            let change = if pass == Pass::Prepare { total } else { total.plus(before.times(zero - 1.0)) };
            self.ends.push(part, &change, &mut state.supports);
            total
        } else {
            let (masses, velocities) = (self.ends.masses(part), self.ends.gather(part, &state.velocities));
            let mut solve = Solve::new(rows, impulses, masses, velocities, before);
            let softness = if pass == Pass::Soft { state.joint } else { Softness::default() };
            if self.driven {
                let free = solve.free(coordinate.row);
                let turned = match motor_row {
                    Some(row) => solve.free(row),
                    None => free,
                };
                let (held, motor) = (part.get(&self.limit) + part.get(&self.spring), part.get(&self.motor));
                let mut borne = impulses;
                for (i, borne) in borne.iter_mut().enumerate() {
                    *borne = free.shares[i] * held + turned.shares[i] * motor;
                }
                solve.hold(&locked, borne, softness);
                self.drive(part, &mut solve, coordinate, [free, turned], (pass, softness, state.substep));
            } else {
                solve.hold(&locked, [zero; N], softness);
            }
            for i in 0..N {
                part.set(&mut self.locks[i], solve.impulses[i]);
            }
            self.ends.scatter(part, &solve.velocities, &mut state.velocities);
            solve.applied
        };
        for (column, value) in self.applied.iter_mut().zip([applied.x, applied.y, applied.a, applied.b]) {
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

/// A vector of the start of the step, turned as its body has turned since.
#[inline(always)]
fn turned<W: Width>(part: Part<W>, [x, y]: &[Column; 2], (sin, cos): (W::Real, W::Real)) -> [W::Real; 2] {
    let (x, y) = (part.get(x), part.get(y));
    [cos * x - sin * y, sin * x + cos * y]
}

/// The part of `d` along a unit direction, pushing at these levers.
#[inline(always)]
fn along<R: Real>([x, y]: [R; 2], d: [R; 2], lever_a: [R; 2], lever_b: [R; 2]) -> Measured<R> {
    let row = Row { x, y, a: lever_a[0] * y - lever_a[1] * x, b: lever_b[0] * y - lever_b[1] * x };
    Measured { row, value: d[0] * x + d[1] * y, bend: x.like(0.0) }
}

impl Bundle for Joints {
    fn blank(&mut self, lane: usize) {
        // The rest is an older joint's, and harmless between two bodies that cannot move.
        self.ends.set(lane, [Slot::STILL; 2]);
        self.set_loads(lane, Loads::default(), 0.0);
    }

    #[inline(always)]
    fn run<W: Width>(&mut self, pass: Pass, part: Part<W>, state: &mut State) {
        if pass == Pass::Prepare {
            self.ends.fetch_masses(part, &state.inverse_masses);
        }
        let shifts = self.ends.gather(part, &state.shifts);
        let ([turn_a, turn_b], moved) = (shifts.angular(), shifts.linear());
        let (zero, one, rotation_a) = (turn_a.like(0.0), turn_a.like(1.0), sin_cos(turn_a));
        let (ra, rb) =
            (turned(part, &self.lever_a, rotation_a), turned(part, &self.lever_b, sin_cos(turn_b)));
        let d = [
            (part.get(&self.offset[0]) + (rb[0] - ra[0])) + moved[0],
            (part.get(&self.offset[1]) + (rb[1] - ra[1])) + moved[1],
        ];
        let angle = part.get(&self.angle) + (turn_b - turn_a);
        let angle = Measured { row: Row { x: zero, y: zero, a: one, b: one }, value: angle, bend: zero };

        // A point that turns at w on a lever r falls behind its tangent at a mean rate of r w² h / 2.
        let half = if pass == Pass::Soft { 0.5 * state.substep } else { 0.0 };
        // The warm start can spin a small body wildly until its joint is solved, so it is left out here.
        let velocities = self.ends.gather(part, &state.unconstrained);
        let ([spin_a, spin_b], fastest) = (velocities.angular(), zero + MOST_BEND / state.substep);
        let (curl_a, curl_b) =
            ((spin_a * spin_a * half).at_most(fastest), (spin_b * spin_b * half).at_most(fastest));
        let bend = [ra[0] * curl_a - rb[0] * curl_b, ra[1] * curl_a - rb[1] * curl_b];

        let job = (pass, part, state);
        match self.kind {
            Kind::Rod | Kind::Tether => {
                let length = (d[0] * d[0] + d[1] * d[1]).root();
                let apart = zero + 1e-9;
                let direction =
                    [length.if_above(apart, d[0] / length, one), length.if_above(apart, d[1] / length, zero)];
                // The span itself is one more lever that turns.
                let spin = velocities.along(&along([-direction[1], direction[0]], d, ra, rb).row)
                    / length.at_least(apart);
                let bend = bend[0] * direction[0]
                    + bend[1] * direction[1]
                    + length * (spin * spin * half).at_most(fastest);
                let span = Measured { bend, ..along(direction, d, ra, rb) };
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
                let x = Measured { bend: bend[0], ..along([one, zero], d, ra, rb) };
                let y = Measured { bend: bend[1], ..along([zero, one], d, ra, rb) };
                if self.kind == Kind::Hinge {
                    self.run_rows(job, [x, y], angle, None);
                } else {
                    self.run_rows(job, [x, y, angle], angle, None);
                }
            }
            Kind::Slider | Kind::Wheel => {
                // The axis turns with `a`, which is therefore pushed where `b`'s anchor is.
                let (axis, reach) = (turned(part, &self.axis, rotation_a), [ra[0] + d[0], ra[1] + d[1]]);
                let (travel, stray) = (along(axis, d, reach, rb), along([-axis[1], axis[0]], d, reach, rb));
                if self.kind == Kind::Slider {
                    self.run_rows(job, [stray, angle], travel, None);
                } else {
                    self.run_rows(job, [stray], travel, Some(angle.row));
                }
            }
        }
    }
}
