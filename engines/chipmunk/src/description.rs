//! What Chipmunk can do, what it calls each thing, and what can be tuned.

use enginebay_adapter::ROLLING_NOTE;
use enginebay_api::{Description, Feature};

use crate::cp::Library;

const NATIVE: &[(Feature, &str)] = &[
    (Feature::Circle, "cpCircleShape"),
    (Feature::Polygon, "cpPolyShape"),
    (Feature::RoundedPolygon, "cpPolyShape with a radius"),
    (Feature::Capsule, "cpSegmentShape with a radius"),
    (Feature::Segment, "cpSegmentShape, cpSegmentShapeSetNeighbors"),
    (Feature::Compound, "several shapes on a body"),
    (Feature::Kinematic, "cpBodyNewKinematic"),
    (Feature::Sensor, "cpShapeSetSensor"),
    (Feature::FilterMask, "cpShapeFilter.categories, mask"),
    (Feature::FilterGroup, "cpShapeFilter.group"),
    (Feature::Distance, "cpPinJoint"),
    (Feature::DistanceLimit, "cpSlideJoint"),
    (Feature::DistanceSpring, "cpDampedSpring"),
    (Feature::DistanceMotor, "cpPinJoint with maxBias and maxForce"),
    (Feature::Revolute, "cpPivotJoint"),
    (Feature::RevoluteLimit, "cpRotaryLimitJoint"),
    (Feature::RevoluteSpring, "cpDampedRotarySpring"),
    (Feature::RevoluteMotor, "cpSimpleMotor"),
    (Feature::Prismatic, "a cpPinJoint across the axis, and cpGearJoint"),
    (Feature::PrismaticLimit, "cpSlideJoint along the axis"),
    (Feature::PrismaticSpring, "cpDampedSpring along the axis"),
    (Feature::PrismaticMotor, "cpPinJoint along the axis, with maxBias and maxForce"),
    (Feature::Weld, "cpPivotJoint and cpGearJoint"),
    (Feature::WeldSpring, "cpPivotJoint and cpDampedRotarySpring"),
    (Feature::Wheel, "a cpPinJoint across the axis"),
    (Feature::WheelLimit, "cpSlideJoint along the axis"),
    (Feature::WheelSpring, "cpDampedSpring along the axis"),
    (Feature::WheelMotor, "cpSimpleMotor"),
    (Feature::Pulley, CUSTOM),
    (Feature::MotorJoint, "cpPivotJoint and cpGearJoint, with maxBias and maxForce"),
    (Feature::FrictionJoint, "cpPivotJoint and cpGearJoint, with maxForce and no bias"),
    (Feature::OneWay, "cpCollisionHandler.preSolveFunc"),
    (Feature::SurfaceSpeed, "cpArbiterSetSurfaceVelocity"),
    (Feature::Rotation, "cpBodySetMoment"),
    (Feature::Friction, "cpShapeSetFriction, given the square root"),
    (Feature::Restitution, "cpArbiterSetRestitution"),
    (Feature::BounceThreshold, "cpArbiterSetRestitution"),
    (Feature::Damping, "cpBodySetVelocityUpdateFunc"),
    (Feature::GravityScale, "cpBodySetVelocityUpdateFunc"),
    (Feature::FixedRotation, "an infinite moment"),
    (Feature::Sleep, "cpSpaceSetSleepTimeThreshold"),
    (Feature::ContactEvents, "cpCollisionHandler.preSolveFunc, separateFunc"),
    (Feature::ContactPoints, "cpArbiterGetContactPointSet"),
];

const CUSTOM: &str = "a cpConstraintClass of the adapter's";

const TRAINS: &str =
    "a train whose wheels differ a thousandfold in inertia diverges unless `iterations` is raised";

const DISCRETE: &str = "collisions are tested once a step; more substeps narrow the gaps";

pub fn describe(library: &Library) -> Description {
    let summary = "Scott Lembcke's engine, in C: sequential impulses in double precision";
    let description = Description::new("Chipmunk2D", &library.version, summary)
        .concept("world", "cpSpace")
        .concept("body", "cpBody")
        .concept("shape", "cpShape")
        .concept("joint", "one to four cpConstraints")
        .concept("mass", "cpBodySetMass, cpBodySetMoment")
        .concept("force", "cpBody.f, t")
        .concept("impulse", "cpBody.v, w")
        .concept("step", "cpSpaceStep")
        .concept("effort", "substeps")
        .concept("teardown", "cpSpaceFree")
        .integer("iterations", 10, 1..=10_000, "Solver passes in a substep")
        .integer("substeps", 1, 1..=256, "Calls of cpSpaceStep in a step")
        .real(
            "slop",
            0.005,
            0.0..=1.0,
            "Metres of overlap left uncorrected; the library's 0.1 is meant for pixels",
        )
        .real("contact_correction", 0.1, 0.001..=1.0, "The share of an overlap corrected in 1/60 s")
        .real("joint_correction", 0.1, 0.001..=1.0, "The share of a joint's error corrected in 1/60 s")
        .integer("persistence", 3, 1..=100, "Substeps for which a lost contact keeps its warm start")
        .real("sleep_time", 0.5, 0.05..=3600.0, "Seconds of rest before an island sleeps")
        .real("idle_speed", 0.0, 0.0..=100.0, "Metres a second that count as rest; 0 derives it from gravity")
        .choice("index", &["tree", "hash"], "The broad phase: a tree of bounding boxes, or a spatial hash")
        .real("hash_cell", 1.0, 0.01..=1000.0, "With index=hash: metres across a cell, about a shape's size")
        .integer("hash_count", 100_000, 1..=10_000_000, "With index=hash: cells, about ten for each shape")
        .choice(
            "space",
            &["plain", "hasty"],
            "hasty may use two threads, and then runs do not repeat exactly",
        )
        .approximated(
            Feature::JointReactions,
            "cpConstraintGetImpulse",
            "each constraint tells only a size, so those of one joint are combined as if at right angles",
        )
        .approximated(Feature::Gear, "cpGearJoint", TRAINS)
        .approximated(Feature::GearRack, CUSTOM, TRAINS)
        .approximated(Feature::GearCarried, CUSTOM, TRAINS)
        .approximated(Feature::RollingResistance, "a cpSimpleMotor for each contact", ROLLING_NOTE)
        .absent(Feature::Snapshots, "the library cannot copy a space with its cached contacts")
        .absent(Feature::ContinuousStatic, DISCRETE)
        .absent(Feature::ContinuousBullet, DISCRETE);
    let description = match library.has_threads() {
        true => description.approximated(
            Feature::Threads,
            "cpHastySpace",
            "only with space=hasty, and two at most: they solve without locks, so runs do not repeat exactly",
        ),
        false => description.absent(Feature::Threads, "this build of the library has no cpHastySpace"),
    };
    NATIVE.iter().fold(description, |description, &(feature, term)| description.native(feature, term))
}
