//! How far joints have come apart.

use enginebay_api::{JointKind, Limit, Rotation};

use crate::{Core, Joint, MinMax};

/// The farthest that any joint's anchors are from where it should hold them, in metres; `None` without joints.
pub fn joint_gap(world: &Core) -> Option<f64> {
    let is_present = |id| world.body(id).is_none_or(|body| body.properties().enabled.is_on());
    let has_bodies = |joint: &Joint| is_present(joint.def().a) && is_present(joint.def().b);
    let holding = world.joints().filter(|joint| {
        world.joints_geared_by(joint).map_or(has_bodies(joint), |joints| joints.into_iter().all(has_bodies))
    });
    holding.map(|joint| gap(world, joint)).reduce(f32::at_least).map(f64::from)
}

/// From anchor `b` to the nearest place that the joint allows it.
fn gap(world: &Core, joint: &Joint) -> f32 {
    let def = joint.def();
    let [a, b] = world.anchors(joint);
    match def.kind {
        JointKind::DISTANCE if def.is_rod() => ((b - a).length() - def.length).abs(),
        JointKind::DISTANCE => beyond(def.limit, (b - a).length()),
        JointKind::PRISMATIC | JointKind::WHEEL => {
            let angle = world.body(def.a).map_or(0.0, |body| body.state().angle) + def.frame_a.angle;
            let offset = Rotation::new(angle).undo(b - a);
            enginebay_api::Vec2::new(beyond(def.limit, offset.x), offset.y).length()
        }
        JointKind::GEAR => slip(world, joint).unwrap_or(0.0),
        JointKind::PULLEY => {
            joint.supplement().map_or(0.0, |it| (world.coordinate(joint) - it.rope).at_least(0.0))
        }
        // These are meant to give way.
        JointKind::MOTOR | JointKind::FRICTION => 0.0,
        _ => (b - a).length(),
    }
}

/// How far a gear's teeth have slipped: along its slider, or else along pitch circles that touch between its hinges.
fn slip(world: &Core, gear: &Joint) -> Option<f32> {
    let (error, ratio) = (world.gear_error(gear)?.abs() as f32, gear.supplement()?.ratio.abs());
    let [first, second] = world.joints_geared_by(gear)?;
    Some(match [first, second].map(|joint| joint.def().kind) {
        [JointKind::PRISMATIC, _] => error,
        [_, JointKind::PRISMATIC] => error / ratio,
        _ => error * (world.anchors(second)[1] - world.anchors(first)[1]).length() / (1.0 + ratio),
    })
}

fn beyond(limit: Limit, value: f32) -> f32 {
    if limit.enabled.is_on() { (limit.low - value).at_least(value - limit.high).at_least(0.0) } else { 0.0 }
}
