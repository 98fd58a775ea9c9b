//! One entry of `joints`.

use enginebay_api::{BodyId, Flag, JointId, JointKind, Motor, Vec2};
use enginebay_world::{Anchors, JointSpec, SpringSpec, World};

use super::Warnings;
use super::names::{Names, checked_name};
use crate::Units;
use crate::error::{Built, require};
use crate::format::{self, Object, OrOff, Pair, Tuning};

/// Metres: anchors that must coincide and start farther apart than this make their bodies jump visibly.
const OPEN_JOINT: f32 = 0.05;

pub fn spec(
    mut joint: format::Joint,
    units: Units,
    bodies: &Names<BodyId>,
    warnings: &mut Warnings,
) -> Built<JointSpec> {
    let kind = joint.kind.0;
    let a = joint
        .a
        .as_deref()
        .map_or(Ok(BodyId::WORLD), |name| bodies.find(name, "a", "; leave `a` out for the fixed world"))?;
    let usual = JointSpec::new(kind, a, bodies.find(&joint.b, "b", "")?);

    let (is_distance, slides) =
        (kind == JointKind::DISTANCE, matches!(kind, JointKind::PRISMATIC | JointKind::WHEEL));
    warnings.warn_if(
        joint.axis.is_some() && !slides,
        "axis",
        "has no effect but on a prismatic or wheel joint",
    );
    warnings.warn_if(
        joint.length.is_some() && !is_distance,
        "length",
        "has no effect but on a distance joint",
    );
    let unused_angle = joint.reference_angle.is_some() && is_distance;
    warnings.warn_if(unused_angle, "reference_angle", "has no effect on a distance joint");

    let axis = joint.axis.filter(|_| slides);
    let mut spec = JointSpec {
        name: joint.name.as_deref().map(checked_name).transpose()?,
        anchors: anchors(&joint, units)?,
        axis: units.direction(axis.map_or(usual.axis, |it| Vec2::new(it.0[0] as f32, it.0[1] as f32))),
        length: joint.length.filter(|_| is_distance).map(|length| units.length_to_si(length)),
        reference_angle: joint.reference_angle.map(|angle| units.angle_to_si(angle)),
        ..usual
    };
    tune(&mut spec, &joint.take_tuning(), units);
    Ok(spec)
}

/// Replaces whatever the tuning gives.
pub fn tune(spec: &mut JointSpec, tuning: &Tuning, units: Units) {
    let is_angle = matches!(spec.kind, JointKind::REVOLUTE | JointKind::WELD);
    let coordinate = |value| if is_angle { units.angle_to_si(value) } else { units.length_to_si(value) };
    let limits = tuning.limits.map(|limits| limits.0.map(coordinate));
    spec.limits = limits.map(|ends| if is_angle { units.ordered(ends) } else { ends }).or(spec.limits);
    if let Some(OrOff(spring)) = &tuning.spring {
        spec.spring = spring.as_ref().map(|Object(spring)| {
            let (hz, damping) = (spring.hz as f32, spring.damping.unwrap_or(0.0) as f32);
            SpringSpec { hz, damping, target: spring.target.map(coordinate) }
        });
    }
    if let Some(OrOff(motor)) = &tuning.motor {
        spec.motor = motor.as_ref().map_or(Motor::default(), |Object(motor)| {
            let speed = motor_speed(spec.kind, motor.speed.unwrap_or(0.0), units);
            Motor { enabled: Flag::ON, speed, max_force: motor.max_force as f32 }
        });
    }
    spec.collide = tuning.collide.unwrap_or(spec.collide);
    spec.break_force = tuning.break_force.map(|force| force as f32).or(spec.break_force);
    spec.break_torque = tuning.break_torque.map(|torque| torque as f32).or(spec.break_torque);
}

/// In radians or metres a second, as the kind of joint has it.
pub fn motor_speed(kind: JointKind, written: f64, units: Units) -> f32 {
    let turns = matches!(kind, JointKind::REVOLUTE | JointKind::WHEEL);
    if turns { units.angle_to_si(written) } else { units.length_to_si(written) }
}

fn anchors(joint: &format::Joint, units: Units) -> Built<Anchors> {
    let local = |anchor: Option<Pair>| units.vector_to_si(anchor.unwrap_or_default().0);
    let Some(shared) = joint.anchor else {
        return Ok(Anchors::Local { a: local(joint.anchor_a), b: local(joint.anchor_b) });
    };
    let alone = joint.anchor_a.is_none() && joint.anchor_b.is_none();
    require(alone, "anchor", "cannot be given together with `anchor_a` or `anchor_b`")?;
    Ok(Anchors::Shared(units.vector_to_si(shared.0)))
}

/// Warns of a hinge or a weld that starts open, which is most often a forgotten `anchor`.
pub fn warn_if_open(world: &World, id: JointId, warnings: &mut Warnings) {
    let Some(joint) = world.joint(id) else { return };
    let [a, b] = world.anchors(joint);
    let open =
        matches!(joint.def().kind, JointKind::REVOLUTE | JointKind::WELD) && (b - a).length() > OPEN_JOINT;
    warnings.warn_if(
        open,
        "",
        "its anchors start apart, so its bodies will jump; `anchor` gives both one point",
    );
}
