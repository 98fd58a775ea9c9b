//! What Box2D can do, what it calls each thing, and what can be tuned.

use boxdd_sys::ffi;
use enginebay_adapter::{BULLETS_NOTE, claim_couplings};
use enginebay_api::{Description, Failure, Feature, Reason, Result};

const NATIVE: &[(Feature, &str)] = &[
    (Feature::Circle, "b2Circle"),
    (Feature::Polygon, "b2Polygon"),
    (Feature::RoundedPolygon, "b2Polygon.radius"),
    (Feature::Capsule, "b2Capsule"),
    (Feature::StaticSegment, "b2Segment; inside a chain, a b2ChainSegment for each side"),
    (Feature::Compound, "several shapes on a body"),
    (Feature::Kinematic, "b2_kinematicBody"),
    (Feature::Sensor, "b2ShapeDef.isSensor"),
    (Feature::FilterMask, "b2Filter.categoryBits, maskBits"),
    (Feature::FilterGroup, "a negative b2Filter.groupIndex"),
    (Feature::Distance, "b2CreateDistanceJoint"),
    (Feature::DistanceLimit, "b2DistanceJoint_SetLengthRange"),
    (Feature::DistanceSpring, "b2DistanceJoint_SetSpringHertz"),
    (Feature::DistanceMotor, "b2DistanceJoint_EnableMotor"),
    (Feature::Revolute, "b2CreateRevoluteJoint"),
    (Feature::RevoluteLimit, "b2RevoluteJoint_SetLimits"),
    (Feature::RevoluteSpring, "b2RevoluteJoint_EnableSpring"),
    (Feature::RevoluteMotor, "b2RevoluteJoint_EnableMotor"),
    (Feature::Prismatic, "b2CreatePrismaticJoint"),
    (Feature::PrismaticLimit, "b2PrismaticJoint_SetLimits"),
    (Feature::PrismaticSpring, "b2PrismaticJoint_EnableSpring"),
    (Feature::PrismaticMotor, "b2PrismaticJoint_EnableMotor"),
    (Feature::Weld, "b2CreateWeldJoint"),
    (Feature::WeldSpring, "b2WeldJoint_SetAngularHertz"),
    (Feature::Wheel, "b2CreateWheelJoint"),
    (Feature::WheelLimit, "b2WheelJoint_SetLimits"),
    (Feature::WheelSpring, "b2WheelJoint_EnableSpring"),
    (Feature::WheelMotor, "b2WheelJoint_EnableMotor"),
    (Feature::MotorJoint, "b2CreateMotorJoint, with a velocity toward the target"),
    (Feature::FrictionJoint, "b2CreateMotorJoint, with no velocity"),
    (Feature::OneWay, "b2World_SetPreSolveCallback"),
    (Feature::SurfaceSpeed, "b2SurfaceMaterial.tangentSpeed"),
    (Feature::Rotation, "b2Rot"),
    (Feature::Friction, "b2SurfaceMaterial.friction"),
    (Feature::Restitution, "b2SurfaceMaterial.restitution"),
    (Feature::BounceThreshold, "b2World_SetRestitutionThreshold"),
    (Feature::Damping, "b2BodyDef.linearDamping, angularDamping"),
    (Feature::GravityScale, "b2BodyDef.gravityScale"),
    (Feature::FixedRotation, "b2MotionLocks.angularZ"),
    (Feature::Sleep, "b2World_EnableSleeping"),
    (Feature::ContinuousStatic, "b2World_EnableContinuous"),
    (Feature::ContactEvents, "b2World_GetContactEvents"),
    (Feature::ContactPoints, "b2Body_GetContactData"),
    (Feature::JointReactions, "b2Joint_GetConstraintForce, plus the springs of hinges and sliders"),
    (Feature::Snapshots, "b2World_Snapshot, b2World_Restore"),
    (Feature::Threads, "b2WorldDef.workerCount"),
];

pub fn describe() -> Result<Description> {
    require_instructions()?;
    // SAFETY: it takes nothing and returns a plain value, and this CPU can run the library.
    let version = unsafe { ffi::b2GetVersion() };
    let version = format!("{}.{}.{}-dev", version.major, version.minor, version.revision);
    let description =
        Description::new("Box2D", &version, "Erin Catto's engine, in C: soft constraints in substeps")
            .concept("world", "b2WorldId")
            .concept("body", "b2BodyId")
            .concept("shape", "b2ShapeId")
            .concept("joint", "b2JointId")
            .concept("mass", "b2Body_SetMassData")
            .concept("force", "b2Body_ApplyForceToCenter")
            .concept("impulse", "b2Body_ApplyLinearImpulseToCenter")
            .concept("step", "b2World_Step")
            .concept("effort", "substeps, contact_hz, joint_hz")
            .concept("teardown", "b2DestroyWorld")
            .integer("substeps", 4, 1..=256, "Solver substeps in a step")
            .real(
                "contact_hz",
                30.0,
                1.0..=10_000.0,
                "Stiffness of contacts; at most an eighth of the substep rate",
            )
            .real("contact_damping", 10.0, 0.0..=1000.0, "Damping ratio of contacts")
            .real("contact_speed", 3.0, 0.0..=1000.0, "The fastest that overlap is pushed apart, in m/s")
            .real(
                "contact_recycling",
                0.05,
                0.0..=1.0,
                "Metres that a pair may move and keep its contact points",
            )
            .real(
                "joint_hz",
                60.0,
                1.0..=10_000.0,
                "Stiffness of joints; at most a quarter of the substep rate",
            )
            .real("joint_damping", 2.0, 0.0..=1000.0, "Damping ratio of joints")
            .real("sleep_speed", 0.05, 0.0..=100.0, "A body slower than this many m/s may fall asleep")
            .real("max_speed", 400.0, 1.0..=1e6, "The cap on speed, in m/s")
            .choice("spin_cap", &["on", "off"], "Whether spin is capped at an eighth of a turn a step")
            .choice("warm_start", &["on", "off"], "Whether the solver starts from the last step's impulses");
    let description = NATIVE.iter().fold(description, |all, &(feature, term)| all.native(feature, term));
    let couplings = [Feature::Gear, Feature::GearRack, Feature::GearCarried, Feature::Pulley];
    let description = claim_couplings(description, &couplings).approximated(
        Feature::RollingResistance,
        "b2SurfaceMaterial.rollingResistance",
        "takes the greater radius of a pair even if that shape's body is not dynamic",
    );
    Ok(description.approximated(Feature::ContinuousBullet, "b2BodyDef.isBullet", BULLETS_NOTE).approximated(
        Feature::Segment,
        "as on a static body, and a b2Capsule",
        "Box2D has no routine for two segments, so a dynamic one meets others as a capsule 1 cm thick",
    ))
}

/// On x86-64 the whole library is compiled for AVX2, so not one of its functions may be called without it.
pub fn require_instructions() -> Result {
    #[cfg(target_arch = "x86_64")]
    let able = std::arch::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    let able = true;
    let refusal = "this build of Box2D needs a CPU with AVX2, which this one lacks";
    if able { Ok(()) } else { Err(Failure::new(Reason::LoadFailed, refusal)) }
}
