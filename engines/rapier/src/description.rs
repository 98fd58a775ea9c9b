//! What Rapier can do, what it calls each thing, and what can be tuned.

use enginebay_adapter::{BULLETS_NOTE, ROLLING_NOTE, claim_couplings};
use enginebay_api::{Config, Description, Feature};
use rapier2d::dynamics::{IntegrationParameters, RigidBodyActivation, SpringCoefficients};

const NATIVE: &[(Feature, &str)] = &[
    (Feature::Circle, "Ball"),
    (Feature::Polygon, "Cuboid, ConvexPolygon"),
    (Feature::RoundedPolygon, "RoundCuboid, RoundConvexPolygon"),
    (Feature::Capsule, "Capsule"),
    (Feature::Segment, "Segment, with a contact skin on a dynamic body"),
    (Feature::Compound, "several colliders on a body"),
    (Feature::Kinematic, "RigidBodyType::KinematicVelocityBased"),
    (Feature::Sensor, "ColliderBuilder::sensor"),
    (Feature::FilterMask, "InteractionGroups"),
    (Feature::FilterGroup, "InteractionGroups, or PhysicsHooks::filter_contact_pair beside masks"),
    (Feature::DistanceSpring, "a position motor on coupled axes"),
    (Feature::DistanceMotor, "a velocity motor on coupled axes"),
    (Feature::Revolute, "LOCKED_REVOLUTE_AXES"),
    (Feature::RevoluteLimit, "limits on AngX"),
    (Feature::RevoluteSpring, "a position motor on AngX"),
    (Feature::RevoluteMotor, "a velocity motor on AngX"),
    (Feature::Prismatic, "LOCKED_PRISMATIC_AXES"),
    (Feature::PrismaticLimit, "limits on LinX"),
    (Feature::PrismaticSpring, "a position motor on LinX"),
    (Feature::PrismaticMotor, "a velocity motor on LinX"),
    (Feature::Weld, "LOCKED_FIXED_AXES"),
    (Feature::WeldSpring, "a hinge with a position motor"),
    (Feature::Wheel, "a GenericJoint that locks LinY"),
    (Feature::WheelLimit, "limits on LinX"),
    (Feature::WheelSpring, "a position motor on LinX"),
    (Feature::WheelMotor, "a velocity motor on AngX"),
    (Feature::OneWay, "PhysicsHooks::filter_contact_pair"),
    (Feature::SurfaceSpeed, "SolverContact::tangent_velocity"),
    (Feature::Rotation, "Pose::rotation"),
    (Feature::Friction, "CoefficientCombineRule::GeometricMean"),
    (Feature::Restitution, "CoefficientCombineRule::Max"),
    (Feature::BounceThreshold, "PhysicsHooks::modify_solver_contacts"),
    (Feature::Damping, "RigidBody::set_linear_damping, set_angular_damping"),
    (Feature::GravityScale, "RigidBody::set_gravity_scale"),
    (Feature::FixedRotation, "RigidBody::lock_rotations"),
    (Feature::Sleep, "RigidBodyActivation"),
    (Feature::ContinuousStatic, "CCDSolver"),
    (Feature::ContactEvents, "CollisionEvent"),
    (Feature::ContactPoints, "NarrowPhase::contact_pairs"),
    (Feature::Snapshots, "a clone of the sets of a PhysicsWorld"),
    (Feature::Threads, "a rayon pool"),
];

const AIMED: &str =
    "the force is limited along two axes that are aimed once a step, so a sudden load can exceed it";

pub fn describe() -> Description {
    let default = IntegrationParameters::default();
    let contact = default.contact_softness;
    let description = Description::new(
        "Rapier",
        rapier2d::VERSION,
        "Dimforge's engine, in Rust: soft contacts in substeps",
    )
    .concept("world", "PhysicsWorld")
    .concept("body", "RigidBody")
    .concept("shape", "Collider")
    .concept("joint", "ImpulseJoint")
    .concept("mass", "RigidBody::set_additional_mass_properties")
    .concept("force", "RigidBody::add_force, reset_forces")
    .concept("impulse", "RigidBody::apply_impulse")
    .concept("step", "PhysicsWorld::step_with_events")
    .concept("effort", "substeps, contact_hz")
    .concept("teardown", "drop")
    .integer("substeps", default.num_solver_iterations as i32, 1..=256, "Solver substeps in a step")
    .integer("iterations", default.num_internal_pgs_iterations as i32, 1..=256, "Solver passes in a substep")
    .integer(
        "relax_iterations",
        default.num_internal_stabilization_iterations as i32,
        0..=256,
        "Passes in a substep that take out the speed of corrections",
    )
    .integer(
        "ccd_substeps",
        default.max_ccd_substeps as i32,
        1..=64,
        "The most parts that impacts cut a step into",
    )
    .real(
        "contact_hz",
        decimal(contact.natural_frequency),
        1.0..=10_000.0,
        "Stiffness of contacts; twice that against static bodies",
    )
    .real("contact_damping", decimal(contact.damping_ratio), 0.0..=1000.0, "Damping ratio of contacts")
    .real(
        "contact_speed",
        decimal(default.normalized_max_corrective_velocity),
        0.0..=1000.0,
        "The fastest that overlap is pushed apart, in m/s",
    )
    .real(
        "contact_recycling",
        decimal(default.normalized_contact_recycle_distance),
        0.0..=1.0,
        "Metres that a pair may move and keep its contact points",
    )
    .real(
        "prediction",
        decimal(default.normalized_prediction_distance),
        0.0..=1.0,
        "Metres apart at which shapes get a contact",
    )
    .real(
        "sleep_speed",
        decimal(RigidBodyActivation::default_normalized_linear_threshold()),
        0.0..=100.0,
        "A body slower than this many m/s may fall asleep",
    )
    .real("max_speed", decimal(default.normalized_max_linear_velocity), 1.0..=1e6, "The cap on speed, in m/s")
    .choice("spin_cap", &["on", "off"], "Whether spin is capped at an eighth of a turn a step")
    .choice("warm_start", &["on", "off"], "Whether contacts start from the last step's impulses")
    .choice("warm_start_joints", &["off", "on"], "Whether joints do");
    let couplings = [Feature::Gear, Feature::GearRack, Feature::GearCarried, Feature::Pulley];
    let description = claim_couplings(description, &couplings);
    NATIVE
        .iter()
        .fold(description, |all, &(feature, term)| all.native(feature, term))
        .approximated(Feature::ContinuousBullet, "RigidBody::enable_ccd", BULLETS_NOTE)
        .approximated(Feature::MotorJoint, "a velocity motor on each axis", AIMED)
        .approximated(Feature::FrictionJoint, "a motor of no speed on each axis", AIMED)
        .approximated(
            Feature::RollingResistance,
            "a motor of no speed on AngX, for each contact",
            ROLLING_NOTE,
        )
        .approximated(
            Feature::Distance,
            "limits and a position motor on coupled axes",
            "Rapier has no rod: this is a rope, with a stiff spring from the step after it is pressed",
        )
        .approximated(
            Feature::DistanceLimit,
            "limits on coupled axes",
            "a least length above zero is held along a line that is aimed once a step",
        )
        .approximated(
            Feature::JointReactions,
            "ImpulseJoint::impulses",
            "rough where an anchor is off its body's centre, as Rapier mixes the joint's axes",
        )
}

pub fn parameters(config: &Config) -> IntegrationParameters {
    let real = |name| config.get(name) as f32;
    let count = |name| config.get(name) as usize;
    IntegrationParameters {
        num_solver_iterations: count("substeps"),
        num_internal_pgs_iterations: count("iterations"),
        num_internal_stabilization_iterations: count("relax_iterations"),
        max_ccd_substeps: count("ccd_substeps"),
        contact_softness: SpringCoefficients::new(real("contact_hz"), real("contact_damping")),
        static_contact_softness: SpringCoefficients::new(2.0 * real("contact_hz"), real("contact_damping")),
        normalized_max_corrective_velocity: real("contact_speed"),
        normalized_contact_recycle_distance: real("contact_recycling"),
        normalized_prediction_distance: real("prediction"),
        normalized_max_linear_velocity: real("max_speed"),
        warmstart_coefficient: if count("warm_start") == 0 { 1.0 } else { 0.0 },
        warmstart_joints: count("warm_start_joints") == 1,
        ..IntegrationParameters::default()
    }
}

/// Widens a default so that it still prints as it was written: 0.05, not 0.05000000074505806.
fn decimal(value: f32) -> f64 {
    (f64::from(value) * 1e6).round() / 1e6
}
