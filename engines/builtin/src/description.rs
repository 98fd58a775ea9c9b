//! What the engine claims, what it calls things, and what may be tuned.

use enginebay_api::{Config, Description, Feature};

use crate::broad::Method;
use crate::simd::Level;

const WIDTHS: [(&str, usize); 3] = [("16", 16), ("8", 8), ("4", 4)];

pub fn describe() -> Description {
    let summary = "Engine Bay's own: soft substeps on SIMD lanes, and a direct solver where those fall short";
    let description = Description::new("Built-in", env!("CARGO_PKG_VERSION"), summary)
        .concept("world", "World")
        .concept("body", "Body")
        .concept("broad phase", "Grid, Quadtree")
        .concept("step", "substeps")
        .concept("teardown", "drop")
        .concept("effort", "substeps")
        .integer("substeps", 4, 1..=64, "Substeps a tick of the iterative solver; more make piles stiffer")
        .choice("broadphase", &["grid", "quadtree"], "What finds the shapes that are near each other")
        .real(
            "cell_size",
            0.0,
            0.0..=1e6,
            "The side of the grid's finest cells in metres, or 0 to fit them to the shapes",
        )
        .choice("lanes", &WIDTHS.map(|(name, _)| name), "The most SIMD lanes to use; results are the same");
    let claims = Feature::ALL.iter().filter_map(|&feature| Some((feature, term(feature)?)));
    claims.fold(description, |description, (feature, term)| description.native(feature, term))
}

fn term(feature: Feature) -> Option<&'static str> {
    use Feature::*;
    Some(match feature {
        Circle => "Shape",
        Polygon | RoundedPolygon | Capsule | Segment => "Hull",
        Compound | Kinematic | Rotation | Damping | GravityScale | FixedRotation => "Body",
        Sensor => "Overlap",
        FilterMask | FilterGroup | Friction | Restitution => "Surface",
        Distance => "Rod",
        DistanceLimit | DistanceSpring | DistanceMotor => "Tether",
        Revolute | RevoluteLimit | RevoluteSpring | RevoluteMotor | WeldSpring => "Hinge",
        Prismatic | PrismaticLimit | PrismaticSpring | PrismaticMotor => "Slider",
        Weld => "Weld",
        Wheel | WheelLimit | WheelSpring | WheelMotor => "Wheel",
        Gear | GearRack | GearCarried | Pulley => "Transmission",
        MotorJoint | FrictionJoint => "Motor",
        OneWay => "Passage",
        SurfaceSpeed | RollingResistance => "Surfaces",
        BounceThreshold => "Impacts",
        Sleep => "Island",
        ContinuousStatic | ContinuousBullet => "prediction, sweep",
        ContactEvents | ContactPoints => "Contact",
        JointReactions => "Joint",
        Snapshots => "World",
        Threads => "ThreadPool",
        _ => return None,
    })
}

pub fn level(config: &Config) -> Level {
    Level::of_at_most(WIDTHS[config.get("lanes") as usize].1)
}

pub fn method(config: &Config) -> Method {
    let cell_size = Some(config.get("cell_size") as f32).filter(|&size| size > 0.0);
    if config.get("broadphase") == 0.0 { Method::Grid { cell_size } } else { Method::Quadtree }
}
