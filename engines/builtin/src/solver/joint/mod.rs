//! The joint constraint, on bundles of one kind.
//!
//! [`crate::joint`] gives the locks and the coordinate of each kind.

mod block;
mod pass;
mod rows;

use std::cell::Cell;
use std::mem::offset_of;

use bytemuck::Zeroable;
pub use rows::MAX_CORRECTION;

use super::bundle::{AHEAD, Bundle, Members, Pass, Run};
use super::row::{Ends, Moved};
use super::state::{State, spring};
use crate::body::{Bodies, Motion, Slot};
use crate::joint::{Joint, Kind};
use crate::math::sin_cos_of_slight;
use crate::simd::{
    Column, Frame, Indexed, Indices, Level, Part, Real, Width, Xy, dispatch, each_bit, first_lanes,
    prefetch_bytes,
};

/// How a joint lies in the world.
#[derive(Clone, Copy, Zeroable)]
struct Geometry {
    /// From each body's centre to its anchor.
    levers: [[Column; 2]; 2],
    /// From anchor to anchor.
    span: [Column; 2],
}

/// A quantity that changes as the bodies move.
#[derive(Clone, Copy, Zeroable)]
struct Following<T> {
    now: T,
    at_start: T,
}

/// The columns that fewest kinds use come last.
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
    geometry: Following<Geometry>,
    /// A rod's length, or where a spring rests.
    rest: Column,
    /// The reciprocal of the gap that it may have.
    strictness: Column,
    angles: Following<Column>,
    axes: Following<[Column; 2]>,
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

    /// Starts fetching the columns that another bundle uses. A kernel reads them out of order, which the CPU does not take
    /// for a stream.
    #[inline]
    fn prefetch_like(&self, other: &Joints) {
        let end = match other.kind {
            _ if other.driven => size_of::<Joints>(),
            Kind::Hinge | Kind::Rod => offset_of!(Joints, angles),
            _ => offset_of!(Joints, low),
        };
        prefetch_bytes(self, end);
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
        let (span, zero) = (part.get_xy(&self.geometry.now.span), part.splat(0.0));
        let angle = if self.has_angle() { part.get(&self.angles.now) } else { zero };
        let (mut gap, mut turn) = (zero, if self.kind == Kind::Hinge { zero } else { angle });
        let coordinate = match self.kind {
            Kind::Rod | Kind::Tether => span.length(),
            Kind::Hinge | Kind::Weld => angle,
            Kind::Slider | Kind::Wheel | Kind::Linkage => span.dot(part.get_xy(&self.axes.now)),
        };
        if self.driven {
            let excess = (part.get(&self.low) - coordinate).at_least(coordinate - part.get(&self.high));
            *if self.kind == Kind::Hinge { &mut turn } else { &mut gap } = excess.positive_part();
        }
        let stray = match self.kind {
            Kind::Rod => Xy::new(coordinate - part.get(&self.rest), zero),
            Kind::Tether | Kind::Linkage => Xy::new(zero, zero),
            Kind::Hinge | Kind::Weld => span,
            Kind::Slider | Kind::Wheel => Xy::new(span.cross(part.get_xy(&self.axes.now)), zero),
        };
        let (lever, strictness) = (part.get_xy(&self.geometry.now.levers[1]), part.get(&self.strictness));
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
            (displacements.angular(), displacements.linear(), &self.geometry.at_start);
        let ((sin_a, cos_a), (sin_b, cos_b)) = (sin_cos_of_slight(turn_a), sin_cos_of_slight(turn_b));
        let (old_a, old_b) = (part.get_xy(&start.levers[0]), part.get_xy(&start.levers[1]));
        let (new_a, new_b) = (old_a.turned(Xy::new(cos_a, sin_a)), old_b.turned(Xy::new(cos_b, sin_b)));
        part.set_xy(&mut self.geometry.now.levers[0], new_a);
        part.set_xy(&mut self.geometry.now.levers[1], new_b);
        part.set_xy(
            &mut self.geometry.now.span,
            part.get_xy(&start.span) + ((new_b - old_b) - (new_a - old_a)) + Xy::new(x, y),
        );
        if self.has_angle() {
            part.set(&mut self.angles.now, part.get(&self.angles.at_start) + (turn_b - turn_a));
        }
        if self.slides() {
            part.set_xy(&mut self.axes.now, part.get_xy(&self.axes.at_start).turned(Xy::new(cos_a, sin_a)));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_angle(&self) -> bool {
        matches!(self.kind, Kind::Weld | Kind::Slider) || (self.kind == Kind::Hinge && self.driven)
    }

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
            self.angles.now.0.iter_mut().zip(own).for_each(|(angle, joint)| *angle = joint.angle(bodies));
            self.angles.at_start = self.angles.now;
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
            for geometry in [&mut self.geometry.at_start, &mut self.geometry.now] {
                part.set_xy(&mut geometry.levers[0], lever_a);
                part.set_xy(&mut geometry.levers[1], lever_b);
                part.set_xy(&mut geometry.span, offset + (lever_b - lever_a));
            }
            if slides {
                let axis = Xy::pair(joints.read(Joint::AXIS))[0].turned(a.rotation);
                part.set_xy(&mut self.axes.at_start, axis);
                part.set_xy(&mut self.axes.now, axis);
            }
            part.set(&mut self.rest, rest);
            let [locks @ .., limit] = joints.read(Joint::LOADS);
            for (column, load) in self.locks.iter_mut().zip(locks) {
                part.set(column, load.flushed() * substep);
            }
            if self.driven {
                self.load_drives(part, &joints, limit, substep);
            }
        }
    }
}

impl Bundle for Joints {
    type Stored = Joint;

    /// There is a kernel for each pattern of locks. One for all would take far longer to compile than they do together.
    fn visit(mut run: Run<Joints>, pass: Pass, level: Level) {
        let Run { first, layout, stored, bodies, state, takes_turns, .. } = run;
        for place in 0..run.bundles.len() {
            if let Some(next) = run.bundles.get(place + 1) {
                next.prefetch_like(&run.bundles[place]);
            }
            let (bundle, members) = run.at(place);
            let level = level.narrowed(members.count);
            if pass == Pass::Prepare {
                layout.prefetch(first + place + AHEAD, stored);
                dispatch!(level, width => bundle.load(width, members, stored, bodies, state));
            }
            if pass == Pass::Relax {
                dispatch!(level, width => for part in Part::covering(width, members.count) {
                    bundle.follow(part, state);
                    if state.substep.is_last {
                        bundle.check(part);
                    }
                });
            }
            let visit = match bundle.kind {
                Kind::Tether => Joints::visit_lanes::<0, false>,
                Kind::Rod | Kind::Wheel => Joints::visit_lanes::<1, false>,
                Kind::Slider => Joints::visit_lanes::<2, false>,
                Kind::Hinge => Joints::visit_lanes::<2, true>,
                Kind::Weld => Joints::visit_lanes::<3, true>,
                Kind::Linkage => unreachable!("no linkage is in a bundle"),
            };
            visit(bundle, (!takes_turns).then_some(level), members.count, pass, state);
        }
    }
}
