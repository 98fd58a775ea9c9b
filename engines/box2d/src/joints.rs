//! Joints. Each is created bare and then tuned, by the same code that applies later changes.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use boxdd_sys::ffi::{self, b2JointId, b2Transform};
use enginebay_adapter::{Drive, Rigid, Windings};
use enginebay_api::{
    Config, JointDef, JointFrame, JointId, JointKind, JointReaction, JointSupplement, Result, Rotation,
    Supplement, Vec2, wrap_angle,
};

use crate::bodies::Bodies;
use crate::convert::{from_vector, rotation, vector};
use crate::table::Table;
use crate::world::World;

#[derive(Clone)]
struct Joint {
    handle: b2JointId,
    def: JointDef,
}

#[derive(Clone)]
pub struct Joints {
    table: Table<Joint>,
    /// The motor and friction joints.
    drives: BTreeMap<JointId, JointSupplement>,
    hz: f32,
    damping: f32,
}

impl Joints {
    pub fn new(config: &Config) -> Joints {
        let (hz, damping) = (config.get("joint_hz") as f32, config.get("joint_damping") as f32);
        Joints { table: Table::default(), drives: BTreeMap::new(), hz, damping }
    }

    pub fn def(&self, id: JointId) -> JointDef {
        self.table.get(id.index).def
    }

    pub fn add(&mut self, world: &World, bodies: &Bodies, def: &JointDef, supplement: &Supplement) -> Result {
        macro_rules! create {
            ($create:ident, $default:ident) => {{
                let mut joint = ffi::$default();
                joint.base = ffi::b2JointDef {
                    bodyIdA: bodies.handle(def.a),
                    bodyIdB: bodies.handle(def.b),
                    localFrameA: frame(def.frame_a),
                    localFrameB: frame(def.frame_b),
                    constraintHertz: self.hz,
                    constraintDampingRatio: self.damping,
                    collideConnected: def.collide.is_on(),
                    ..joint.base
                };
                ffi::$create(world.id(), &joint)
            }};
        }
        // SAFETY: the world and both bodies are alive, and each definition starts from the library's default.
        let handle = unsafe {
            match def.kind {
                JointKind::DISTANCE => create!(b2CreateDistanceJoint, b2DefaultDistanceJointDef),
                JointKind::REVOLUTE => create!(b2CreateRevoluteJoint, b2DefaultRevoluteJointDef),
                JointKind::PRISMATIC => create!(b2CreatePrismaticJoint, b2DefaultPrismaticJointDef),
                JointKind::WELD => create!(b2CreateWeldJoint, b2DefaultWeldJointDef),
                JointKind::WHEEL => create!(b2CreateWheelJoint, b2DefaultWheelJointDef),
                JointKind::MOTOR | JointKind::FRICTION => create!(b2CreateMotorJoint, b2DefaultMotorJointDef),
                // This only puts the bodies in one island. `Coupled` does the rest.
                JointKind::GEAR | JointKind::PULLEY => create!(b2CreateFilterJoint, b2DefaultFilterJointDef),
                JointKind(kind) => return Err(format!("there is no joint of kind {kind}").into()),
            }
        };
        let joint = Joint { handle, def: *def };
        joint.tune(None);
        self.table.insert(def.id.index, joint);
        self.note_drive(def, supplement);
        Ok(())
    }

    fn note_drive(&mut self, def: &JointDef, supplement: &Supplement) {
        if let Some(drive) = supplement.joint(def.id).filter(|_| Drive::handles(def.kind)) {
            self.drives.insert(def.id, *drive);
        }
    }

    /// Box2D's motor joint aims at a velocity, at two anchors that need not coincide. This sets both for a step.
    pub fn aim_drives(&self, bodies: &Bodies, dt: f32) {
        for (id, supplement) in &self.drives {
            let Joint { handle, ref def } = *self.table.get(id.index);
            let drive = Drive::new(def, supplement, [&bodies.rigid(def.a), &bodies.rigid(def.b)], dt);
            // SAFETY: the joint is alive, and is a motor joint.
            unsafe {
                ffi::b2Joint_SetLocalFrameA(
                    handle,
                    frame(JointFrame { anchor: drive.anchor_on_a, angle: 0.0 }),
                );
                ffi::b2MotorJoint_SetLinearVelocity(handle, vector(drive.velocity));
                ffi::b2MotorJoint_SetAngularVelocity(handle, drive.spin);
                // At zero, Box2D would skip the motor and go on applying its last impulse.
                ffi::b2MotorJoint_SetMaxVelocityForce(handle, supplement.max_force.max(f32::MIN_POSITIVE));
                ffi::b2MotorJoint_SetMaxVelocityTorque(handle, supplement.max_torque.max(f32::MIN_POSITIVE));
            }
        }
    }

    pub fn change(&mut self, def: &JointDef, supplement: &Supplement) {
        self.note_drive(def, supplement);
        self.retune(def);
        // SAFETY: the joint is alive.
        unsafe { ffi::b2Joint_WakeBodies(self.table.get(def.id.index).handle) }
    }

    pub fn retune(&mut self, def: &JointDef) {
        let joint = self.table.get_mut(def.id.index);
        assert_eq!(joint.def.kind, def.kind, "a joint cannot change its kind");
        let old = std::mem::replace(&mut joint.def, *def);
        if def.frame_a != old.frame_a {
            // SAFETY: the joint is alive.
            unsafe { ffi::b2Joint_SetLocalFrameA(joint.handle, frame(def.frame_a)) }
        }
        joint.tune(Some(&old));
    }

    pub fn remove(&mut self, id: JointId) {
        let Joint { handle, def } = self.table.take(id.index);
        self.drives.remove(&id);
        // SAFETY: the joint was alive until it left the table.
        unsafe {
            if !def.collide.is_on() && !def.a.is_world() {
                // Only this makes Box2D look again for the pairs that the joint kept apart.
                ffi::b2Joint_SetCollideConnected(handle, true);
            }
            ffi::b2DestroyJoint(handle, true);
        }
    }

    pub fn reactions(&self, bodies: &Bodies, windings: &Windings, reactions: &mut Vec<JointReaction>) {
        for &Joint { handle, ref def } in self.table.iter() {
            // SAFETY: the joint is alive, and so are its bodies.
            let (force, torque) = unsafe {
                let ends = [ffi::b2Joint_GetBodyB(handle), ffi::b2Joint_GetBodyA(handle)];
                if !ends.into_iter().any(|body| ffi::b2Body_IsAwake(body)) {
                    continue;
                }
                (ffi::b2Joint_GetConstraintForce(handle), ffi::b2Joint_GetConstraintTorque(handle))
            };
            let (spring_force, spring_torque) = unreported_spring(def, bodies);
            let wound = windings.torque(def.id, |id| bodies.rigid(id));
            reactions.push(JointReaction {
                id: def.id,
                force: (from_vector(force) + spring_force).length(),
                torque: (torque + spring_torque + wound).abs(),
            });
        }
    }
}

/// The force and the torque on `b` of a hinge's or a slider's spring, which Box2D leaves out of a reaction.
fn unreported_spring(def: &JointDef, bodies: &Bodies) -> (Vec2, f32) {
    if !def.spring.enabled.is_on() || ![JointKind::REVOLUTE, JointKind::PRISMATIC].contains(&def.kind) {
        return (Vec2::ZERO, 0.0);
    }
    let ([a, b], rate) = ([def.a, def.b].map(|id| bodies.rigid(id)), TAU * def.spring.hz);
    let pull = |stretch: f32, speed: f32, mobility: f32| match mobility > 0.0 {
        true => -rate * (rate * stretch + 2.0 * def.spring.damping * speed) / mobility,
        false => 0.0,
    };
    if def.kind == JointKind::REVOLUTE {
        let angle = (b.state.angle + def.frame_b.angle) - (a.state.angle + def.frame_a.angle);
        let (stretch, spin) = (wrap_angle(angle - def.spring.target), b.state.spin - a.state.spin);
        return (Vec2::ZERO, pull(stretch, spin, a.inverse_inertia + b.inverse_inertia));
    }
    let axis = Rotation::new(a.state.angle + def.frame_a.angle).apply(Vec2::X);
    let arm_b = b.arm(def.frame_b.anchor);
    let arm_a = b.state.position - a.state.position + arm_b;
    let way = (arm_a - a.arm(def.frame_a.anchor)).dot(axis);
    let speed = (b.velocity_at(arm_b) - a.velocity_at(arm_a)).dot(axis);
    let mobility =
        |body: Rigid, arm: Vec2| body.inverse_mass + body.inverse_inertia * arm.cross(axis).powi(2);
    (axis * pull(way - def.spring.target, speed, mobility(a, arm_a) + mobility(b, arm_b)), 0.0)
}

impl Joint {
    /// Gives the library the joint's length, limit, spring and motor.
    fn tune(&self, old: Option<&JointDef>) {
        let (joint, def) = (self.handle, &self.def);
        let JointDef { limit, spring, motor, .. } = *def;
        let (limited, sprung, driven) =
            (limit.enabled.is_on(), spring.enabled.is_on(), motor.enabled.is_on());
        let hz = if sprung { spring.hz } else { 0.0 };
        // SAFETY: the joint is alive, and of the kind that its definition says.
        unsafe {
            match def.kind {
                JointKind::DISTANCE => {
                    // These two forget the joint's impulses, which a mere change of motor speed should not.
                    if old.is_none_or(|old| {
                        (old.length, old.limit, old.spring, old.is_rod())
                            != (def.length, limit, spring, def.is_rod())
                    }) {
                        // Equal limits make a rod, which Box2D holds at the length and not at the limits.
                        let pinned = limited && limit.low == limit.high;
                        ffi::b2DistanceJoint_SetLength(joint, if pinned { limit.low } else { def.length });
                        ffi::b2DistanceJoint_SetLengthRange(joint, limit.low, limit.high);
                    }
                    // A free length is a spring of no stiffness.
                    ffi::b2DistanceJoint_EnableSpring(joint, !def.is_rod());
                    ffi::b2DistanceJoint_SetSpringHertz(joint, hz);
                    ffi::b2DistanceJoint_SetSpringDampingRatio(joint, spring.damping);
                    ffi::b2DistanceJoint_EnableLimit(joint, limited);
                    ffi::b2DistanceJoint_EnableMotor(joint, driven);
                    ffi::b2DistanceJoint_SetMotorSpeed(joint, motor.speed);
                    ffi::b2DistanceJoint_SetMaxMotorForce(joint, motor.max_force);
                }
                JointKind::REVOLUTE => {
                    ffi::b2RevoluteJoint_EnableLimit(joint, limited);
                    ffi::b2RevoluteJoint_SetLimits(joint, limit.low, limit.high);
                    ffi::b2RevoluteJoint_EnableSpring(joint, sprung);
                    ffi::b2RevoluteJoint_SetSpringHertz(joint, hz);
                    ffi::b2RevoluteJoint_SetSpringDampingRatio(joint, spring.damping);
                    ffi::b2RevoluteJoint_SetTargetAngle(joint, spring.target);
                    ffi::b2RevoluteJoint_EnableMotor(joint, driven);
                    ffi::b2RevoluteJoint_SetMotorSpeed(joint, motor.speed);
                    ffi::b2RevoluteJoint_SetMaxMotorTorque(joint, motor.max_force);
                }
                JointKind::PRISMATIC => {
                    ffi::b2PrismaticJoint_EnableLimit(joint, limited);
                    ffi::b2PrismaticJoint_SetLimits(joint, limit.low, limit.high);
                    ffi::b2PrismaticJoint_EnableSpring(joint, sprung);
                    ffi::b2PrismaticJoint_SetSpringHertz(joint, hz);
                    ffi::b2PrismaticJoint_SetSpringDampingRatio(joint, spring.damping);
                    ffi::b2PrismaticJoint_SetTargetTranslation(joint, spring.target);
                    ffi::b2PrismaticJoint_EnableMotor(joint, driven);
                    ffi::b2PrismaticJoint_SetMotorSpeed(joint, motor.speed);
                    ffi::b2PrismaticJoint_SetMaxMotorForce(joint, motor.max_force);
                }
                JointKind::WHEEL => {
                    // The spring always rests at zero, so the frame moves along the axis to the target.
                    let JointFrame { anchor, angle } = def.frame_a;
                    let anchor = anchor + Rotation::new(angle).apply(Vec2::X) * spring.target;
                    ffi::b2Joint_SetLocalFrameA(joint, frame(JointFrame { anchor, angle }));
                    ffi::b2WheelJoint_EnableLimit(joint, limited);
                    ffi::b2WheelJoint_SetLimits(joint, limit.low - spring.target, limit.high - spring.target);
                    ffi::b2WheelJoint_EnableSpring(joint, sprung);
                    ffi::b2WheelJoint_SetSpringHertz(joint, hz);
                    ffi::b2WheelJoint_SetSpringDampingRatio(joint, spring.damping);
                    ffi::b2WheelJoint_EnableMotor(joint, driven);
                    ffi::b2WheelJoint_SetMotorSpeed(joint, motor.speed);
                    ffi::b2WheelJoint_SetMaxMotorTorque(joint, motor.max_force);
                }
                JointKind::WELD => {
                    ffi::b2WeldJoint_SetAngularHertz(joint, hz);
                    ffi::b2WeldJoint_SetAngularDampingRatio(joint, spring.damping);
                }
                _ => {}
            }
        }
    }
}

fn frame(frame: JointFrame) -> b2Transform {
    b2Transform { p: vector(frame.anchor), q: rotation(frame.angle) }
}
