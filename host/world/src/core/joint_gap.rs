//! How far joints have come apart.

use enginebay_api::{JointKind, Limit, Rotation};

use crate::{Core, Joint};

/// The farthest that any joint's anchors are from where it should hold them, in metres; `None` without joints.
pub fn joint_gap(world: &Core) -> Option<f64> {
    let is_present = |id| world.body(id).is_none_or(|body| body.properties().enabled.is_on());
    let holding = world.joints().filter(|joint| is_present(joint.def().a) && is_present(joint.def().b));
    holding.map(|joint| gap(world, joint)).reduce(f32::max).map(f64::from)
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
            offset.y.hypot(beyond(def.limit, offset.x))
        }
        _ => (b - a).length(),
    }
}

fn beyond(limit: Limit, value: f32) -> f32 {
    if limit.enabled.is_on() { (limit.low - value).max(value - limit.high).max(0.0) } else { 0.0 }
}
