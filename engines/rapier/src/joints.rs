//! Joints, built from Rapier's generic one, which locks, limits or drives each of three axes.
//!
//! An axis has one motor, which is either a spring or a drive, and a distance has no least value. So one of
//! the host's joints is up to three of Rapier's: see [`Part`].

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::TAU;

use enginebay_adapter::{Drive, slot};
use enginebay_api::{
    JointDef, JointId, JointKind, JointReaction, JointSupplement, Limit, Motor, Supplement, Vec2,
};
use rapier2d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, PhysicsWorld, RigidBodyHandle, Rotation,
};

use crate::convert::{from_vector, pose, vector};
use crate::hooks::Hooks;
use crate::shapes::refresh_contacts;
use crate::{bodies, drives};

/// Per second. A motor pulls toward its speed at this rate, which is so high that only its greatest force counts.
const RIGID_DAMPING: f32 = 1e9;

/// Radians a second. A strut is a spring as stiff as Rapier makes its own locked axes.
const STRUT_RATE: f32 = TAU * 1e6;

/// Metres that a rod may shorten before it gets a strut: far below the slop, and above an `f32`'s rounding.
const STRUT_SLACK: f32 = 1e-4;

/// Metres. A stop is aimed once its joint may come this near to it, beyond twice what its speed would cover.
const STOP_MARGIN: f32 = 0.1;

#[derive(Clone, Copy)]
enum Part {
    /// The locks, the limit, the spring, and the motor if its axis has no spring.
    Main,
    /// The motor, if its axis has a spring.
    Drive,
    /// A distance joint's least length, while it is needed.
    Stop,
}

#[derive(Clone)]
struct Joint {
    def: JointDef,
    bodies: [RigidBodyHandle; 2],
    parts: [Option<ImpulseJointHandle>; 3],
}

#[derive(Clone, Default)]
pub struct Joints {
    table: Vec<Option<Joint>>,
    /// The indices of the distance joints that have a least length.
    stopped: BTreeSet<u32>,
    /// The motor and friction joints, by index.
    drives: BTreeMap<u32, JointSupplement>,
}

impl Joints {
    pub fn def(&self, id: JointId) -> JointDef {
        self.table[id.index as usize].as_ref().expect("a living joint").def
    }

    /// Takes what the motor and friction joints among a batch's need, once they are added.
    pub fn supplement(&mut self, supplement: &Supplement) {
        for more in &supplement.joints {
            if Drive::handles(self.def(more.id).kind) {
                self.drives.insert(more.id.index, *more);
            }
        }
    }

    /// Sets each motor and friction joint for the coming step. The last had substeps of `substep` seconds.
    pub fn aim_drives(&mut self, world: &mut PhysicsWorld, substep: f32, dt: f32) {
        for (&index, supplement) in &self.drives {
            let joint = self.table[index as usize].as_mut().expect("a living joint");
            let [a, b] = joint.bodies.map(|body| bodies::rigid(&world.bodies[body]));
            let main = joint.parts[Part::Main as usize].and_then(|part| world.impulse_joints.get(part));
            let [x, y, _] = joint.impulse(world);
            let axes = main.expect("a living joint").data.local_frame1.rotation;
            let force = from_vector(axes * vector(Vec2::new(x, y))) / -substep;
            joint.set(world, Part::Main, Some(drives::aim(&joint.def, supplement, [&a, &b], force, dt)));
        }
    }

    pub fn add(
        &mut self,
        world: &mut PhysicsWorld,
        hooks: &mut Hooks,
        bodies: [RigidBodyHandle; 2],
        def: &JointDef,
    ) {
        if !def.collide.is_on() {
            hooks.keep_apart(bodies);
            drop_contacts(world, bodies);
        }
        *slot(&mut self.table, def.id.index) = Some(Joint { def: *def, bodies, parts: [None; 3] });
        self.tune(world, def);
    }

    pub fn change(&mut self, world: &mut PhysicsWorld, def: &JointDef) {
        self.tune(world, def);
        for body in self.table[def.id.index as usize].as_ref().expect("a living joint").bodies {
            world.bodies[body].wake_up(true);
        }
    }

    pub fn tune(&mut self, world: &mut PhysicsWorld, def: &JointDef) {
        let joint = self.table[def.id.index as usize].as_mut().expect("a living joint");
        let (main, drive) = translate(def);
        joint.def = *def;
        joint.set(world, Part::Main, Some(main));
        joint.set(world, Part::Drive, drive);
        if length_range(def).is_some_and(|[low, _]| low > 0.0) {
            self.stopped.insert(def.id.index);
        } else {
            self.stopped.remove(&def.id.index);
            joint.set(world, Part::Stop, None);
        }
    }

    pub fn remove(&mut self, world: &mut PhysicsWorld, hooks: &mut Hooks, id: JointId) {
        let joint = self.table[id.index as usize].take().expect("a living joint");
        self.stopped.remove(&id.index);
        self.drives.remove(&id.index);
        if !joint.def.collide.is_on() {
            hooks.let_meet(joint.bodies);
        }
        for part in joint.parts.into_iter().flatten() {
            world.impulse_joints.remove(part, true);
        }
    }

    /// Gives each distance joint the stop that it needs in the coming step.
    pub fn place_stops(&mut self, world: &mut PhysicsWorld, dt: f32) {
        for &index in &self.stopped {
            let joint = self.table[index as usize].as_mut().expect("a living joint");
            if joint.is_awake(world) {
                joint.set(world, Part::Stop, joint.stop(world, dt));
            }
        }
    }

    /// `wound` gives the torque on `b` that is added from outside.
    pub fn reactions(
        &self,
        world: &PhysicsWorld,
        wound: impl Fn(JointId) -> f32,
        reactions: &mut Vec<JointReaction>,
    ) {
        let parameters = &world.integration_parameters;
        // A joint keeps the impulses of its last substep.
        let rate = parameters.num_solver_iterations as f32 / parameters.dt;
        for joint in self.table.iter().flatten().filter(|joint| joint.is_awake(world)) {
            let [x, y, turn] = joint.impulse(world).map(|impulse| impulse * rate);
            reactions.push(JointReaction {
                id: joint.def.id,
                force: Vec2::new(x, y).length(),
                torque: (turn - wound(joint.def.id)).abs(),
            });
        }
    }
}

impl Joint {
    fn set(&mut self, world: &mut PhysicsWorld, part: Part, data: Option<GenericJoint>) {
        let (joints, [a, b]) = (&mut world.impulse_joints, self.bodies);
        let handle = &mut self.parts[part as usize];
        match (*handle, data) {
            (None, None) => {}
            (None, Some(data)) => *handle = Some(joints.insert(a, b, data, false)),
            (Some(old), Some(data)) => joints.get_mut(old, false).expect("a living joint").data = data,
            (Some(old), None) => {
                joints.remove(old, false);
                *handle = None;
            }
        }
    }

    /// Along each axis, in the last substep. Along a distance, a positive impulse pulls.
    fn impulse(&self, world: &PhysicsWorld) -> [f32; 3] {
        let parts = || self.parts.iter().flatten().filter_map(|&part| world.impulse_joints.get(part));
        [0, 1, 2].map(|axis| {
            parts()
                .map(|part| {
                    part.impulses[axis] + part.data.limits[axis].impulse + part.data.motors[axis].impulse
                })
                .sum()
        })
    }

    fn stop(&self, world: &PhysicsWorld, dt: f32) -> Option<GenericJoint> {
        let (def, [a, b]) = (&self.def, self.bodies.map(|body| &world.bodies[body]));
        let [low, high] = length_range(def)?;
        let (from, to) =
            (a.position() * vector(def.frame_a.anchor), b.position() * vector(def.frame_b.anchor));
        let (span, travel) = (to - from, (b.velocity_at_point(to) - a.velocity_at_point(from)) * dt);
        if low == high {
            // A strut both pushes and pulls, so it serves only while the rod is pressed. Left on, it would feed
            // energy into a swinging chain, because Rapier takes the speed of a correction out of limits alone.
            let pressed = self.impulse(world)[0] < 0.0;
            let shortens = span.length() + travel.dot(span.normalize_or_zero()).min(0.0) < low - STRUT_SLACK;
            (pressed || shortens).then(|| {
                let mut strut = along_the_distance(bare(def, JointAxesMask::empty()));
                *strut.set_motor_position(JointAxis::LinX, low, STRUT_RATE * STRUT_RATE, 2.0 * STRUT_RATE)
            })
        } else {
            // A limit along a fixed line has a lower end, so such a line is aimed from anchor to anchor.
            (span.length() < low + 2.0 * travel.length() + STOP_MARGIN).then(|| {
                let mut stop = bare(def, JointAxesMask::empty());
                let line = a.rotation().inverse() * span;
                stop.local_frame1.rotation = Rotation::new(line.y.atan2(line.x));
                *stop.set_limits(JointAxis::LinX, [low, f32::MAX])
            })
        }
    }

    fn is_awake(&self, world: &PhysicsWorld) -> bool {
        self.bodies
            .iter()
            .map(|&body| &world.bodies[body])
            .any(|body| !body.is_fixed() && !body.is_sleeping())
    }
}

/// Makes Rapier drop the contacts between two bodies that a new joint keeps from meeting.
fn drop_contacts(world: &mut PhysicsWorld, [a, b]: [RigidBodyHandle; 2]) {
    for &collider in world.bodies[b].colliders() {
        let of_a = |other| world.colliders.get(other).and_then(|other| other.parent()) == Some(a);
        let mut pairs = world.narrow_phase.contact_pairs_with(collider);
        if pairs.any(|pair| pair.has_any_active_contact() && (of_a(pair.collider1) || of_a(pair.collider2))) {
            refresh_contacts(&mut world.colliders[collider]);
        }
    }
}

/// The least and the greatest length of a rod or a rope.
fn length_range(def: &JointDef) -> Option<[f32; 2]> {
    let is_rope = def.kind == JointKind::DISTANCE && def.limit.enabled.is_on();
    if is_rope { Some([def.limit.low, def.limit.high]) } else { def.is_rod().then_some([def.length; 2]) }
}

/// A joint's main part, and its drive if it needs one.
fn translate(def: &JointDef) -> (GenericJoint, Option<GenericJoint>) {
    use JointAxis::{AngX, LinX};
    let JointDef { mut limit, spring, motor, .. } = *def;
    let (locked, axis, motor_axis) = match def.kind {
        JointKind::DISTANCE => (JointAxesMask::empty(), LinX, LinX),
        JointKind::PRISMATIC => (JointAxesMask::LOCKED_PRISMATIC_AXES, LinX, LinX),
        JointKind::WHEEL => (JointAxesMask::LIN_Y, LinX, AngX),
        JointKind::WELD if !spring.enabled.is_on() => (JointAxesMask::LOCKED_FIXED_AXES, AngX, AngX),
        JointKind::WELD | JointKind::REVOLUTE => (JointAxesMask::LOCKED_REVOLUTE_AXES, AngX, AngX),
        // This puts the bodies in one island. `aim_drives` or `Coupled` does the rest.
        _ => return (bare(def, JointAxesMask::empty()), None),
    };
    if let Some([low, high]) = length_range(def) {
        limit = Limit { enabled: true.into(), low, high };
    }

    let part = |locked| match def.kind {
        JointKind::DISTANCE => along_the_distance(bare(def, locked)),
        _ => bare(def, locked),
    };
    let mut main = part(locked);
    if limit.enabled.is_on() {
        main.set_limits(axis, [limit.low, limit.high]);
    }
    if spring.enabled.is_on() {
        // The default motor model multiplies both by the effective mass.
        let rate = TAU * spring.hz;
        main.set_motor_position(axis, spring.target, rate * rate, 2.0 * spring.damping * rate);
    }
    if !motor.enabled.is_on() {
        (main, None)
    } else if spring.enabled.is_on() && axis == motor_axis {
        (main, Some(driven(part(JointAxesMask::empty()), motor_axis, motor)))
    } else {
        (driven(main, motor_axis, motor), None)
    }
}

pub fn bare(def: &JointDef, locked: JointAxesMask) -> GenericJoint {
    GenericJoint {
        local_frame1: pose(def.frame_a.anchor, def.frame_a.angle),
        local_frame2: pose(def.frame_b.anchor, def.frame_b.angle),
        contacts_enabled: def.collide.is_on(),
        ..GenericJoint::new(locked)
    }
}

/// Makes `LinX` stand for the distance between the anchors.
fn along_the_distance(joint: GenericJoint) -> GenericJoint {
    GenericJoint { coupled_axes: JointAxesMask::LIN_AXES, ..joint }
}

pub fn driven(mut joint: GenericJoint, axis: JointAxis, motor: Motor) -> GenericJoint {
    *joint.set_motor_velocity(axis, motor.speed, RIGID_DAMPING).set_motor_max_force(axis, motor.max_force)
}
