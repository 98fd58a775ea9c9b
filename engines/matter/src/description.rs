//! What Matter.js can do, what it calls each thing, and what can be tuned.

use enginebay_adapter::claim_couplings;
use enginebay_api::{Description, Feature};

use crate::VERSION;

const NATIVE: &[(Feature, &str)] = &[
    (Feature::Polygon, "Body.create with vertices"),
    (Feature::Compound, "body.parts"),
    (Feature::Sensor, "body.isSensor"),
    (Feature::FilterMask, "collisionFilter.category, mask"),
    (Feature::FilterGroup, "a negative collisionFilter.group"),
    (Feature::Distance, "Constraint"),
    (Feature::Revolute, "Constraint of length 0"),
    (Feature::OneWay, "collisions dropped before Pairs.update"),
    (Feature::Rotation, "Body.setInertia"),
    (Feature::Restitution, "pair.restitution"),
    (Feature::Damping, "Body.setVelocity, setAngularVelocity before each update"),
    (Feature::GravityScale, "body.force"),
    (Feature::FixedRotation, "an infinite inertia"),
    (Feature::ContactEvents, "engine.pairs"),
];

const FACETED: &str = "curves are cut into straight sides, 10 to 26 for a whole turn";

const EXPECTED: &str = "held from outside the solver, against the loads of the step before";

const APPROXIMATED: &[(Feature, &str, &str)] = &[
    (Feature::Circle, "Bodies.circle", FACETED),
    (Feature::RoundedPolygon, "a polygon with more vertices", FACETED),
    (Feature::Capsule, "a polygon", FACETED),
    (Feature::Segment, "a thin rectangle", "one pixel thick, and a chain's corners can catch"),
    (Feature::Kinematic, "Body.translate on a static body", "a static body that is moved before each update"),
    (Feature::DistanceLimit, "Constraint", "a rod whose length is clamped to the limits at each update"),
    (Feature::DistanceSpring, "Constraint.stiffness, damping", "damped even when its ratio is zero"),
    (Feature::RevoluteLimit, "Body.rotate in afterUpdate", "the angle is clamped after each update"),
    (Feature::Weld, "two Constraints of length 0", "two hinges side by side, which give under load"),
    (Feature::MotorJoint, "Body.setVelocity before each step", EXPECTED),
    (Feature::FrictionJoint, "Body.setVelocity before each step", EXPECTED),
    (Feature::SurfaceSpeed, "positionPrev, during Resolver.solveVelocity", "grips by Matter's own friction"),
    (Feature::Friction, "pair.friction", "not Coulomb's law: it brakes far harder, yet lets bodies creep"),
    (
        Feature::BounceThreshold,
        "pair.restitution",
        "whatever the threshold, little bounce is left below 2 pixels a frame (1.2 m/s by default)",
    ),
    (Feature::Sleep, "engine.enableSleeping", "bodies sleep one by one, and joints keep theirs awake"),
    (Feature::ContactPoints, "pair.contacts", "the points are vertices, and an impact reports no force"),
];

const ABSENT: &[(&[Feature], &str)] = &[
    (
        &[
            Feature::DistanceMotor,
            Feature::RevoluteSpring,
            Feature::RevoluteMotor,
            Feature::Prismatic,
            Feature::WeldSpring,
            Feature::Wheel,
            Feature::GearRack,
        ],
        "the only constraint is a distance between two points",
    ),
    (&[Feature::ContinuousStatic, Feature::ContinuousBullet], "collisions are tested once an update"),
    (&[Feature::RollingResistance], "a circle is a polygon, whose own drag and hops swamp any such torque"),
    (&[Feature::JointReactions], "constraints move bodies directly, and compute no force"),
    (&[Feature::Snapshots], "the library cannot copy an engine with its cached pairs"),
    (&[Feature::Threads], "it runs on one JavaScript thread"),
];

pub fn describe() -> Description {
    let summary = "Liam Brummitt's engine, in JavaScript: Verlet integration, run by Node";
    let mut description = Description::new("Matter.js", VERSION, summary)
        .concept("world", "Engine, engine.world")
        .concept("body", "Body")
        .concept("shape", "a Body, or one of its parts")
        .concept("joint", "one or two Constraints")
        .concept("mass", "Body.setMass, Body.setInertia")
        .concept("force", "Body.applyForce")
        .concept("impulse", "Body.setVelocity")
        .concept("drag", "MouseConstraint")
        .concept("step", "Engine.update")
        .concept("effort", "substeps")
        .concept("teardown", "Events.off, Composite.clear, Engine.clear")
        .integer("position_iterations", 6, 1..=1000, "Passes that push overlapping bodies apart")
        .integer("velocity_iterations", 4, 1..=1000, "Passes that solve the velocities at contacts")
        .integer("constraint_iterations", 2, 1..=1000, "Passes over the constraints, made twice in an update")
        .integer("substeps", 1, 1..=256, "Calls of Engine.update in a step")
        .real("pixels_per_metre", 100.0, 1.0..=10_000.0, "The scale; at 100, Matter's own gravity is 10 m/s²")
        .real("inertia_scale", 1.0, 1.0..=100.0, "Multiplies every inertia; left to itself, Matter uses 4")
        .real("slop_pixels", 0.05, 0.0..=100.0, "Pixels of overlap left uncorrected")
        .real(
            "friction_static",
            0.5,
            0.0..=1000.0,
            "Every body's frictionStatic: more makes resting bodies grip",
        )
        .real(
            "sleep_speed",
            0.14,
            0.0..=100.0,
            "A body slower than this many m/s, on average, may fall asleep",
        )
        .integer("sleep_frames", 60, 1..=100_000, "Sixtieths of a second of rest before a body sleeps");
    description = claim_couplings(description, &[Feature::Gear, Feature::GearCarried, Feature::Pulley]);
    for &(feature, term) in NATIVE {
        description = description.native(feature, term);
    }
    for &(feature, term, note) in APPROXIMATED {
        description = description.approximated(feature, term, note);
    }
    for &(features, note) in ABSENT {
        description =
            features.iter().fold(description, |description, &feature| description.absent(feature, note));
    }
    description
}
