//! One entry of `joints`.

use enginebay_api::{BodyId, Flag, JointId, JointKind, Motor, Vec2};
use enginebay_world::{Anchors, JointSpec, SpringSpec, World};

use super::{Doubts, Names, checked_name};
use crate::Units;
use crate::error::{Built, Fault, require};
use crate::format::{self, Object, Pair};
use crate::wording::{nearest, printable, shortened};

/// Metres: anchors that must coincide and start farther apart than this make their bodies jump visibly.
const OPEN_JOINT: f32 = 0.05;
/// The most names that a misspelt one is compared with, which keeps the refusal of a huge scene quick.
const COMPARED_NAMES: usize = 200_000;

pub fn spec(
    joint: format::Joint,
    units: Units,
    bodies: &Names<BodyId>,
    doubts: &mut Doubts,
) -> Built<JointSpec> {
    let kind = joint.kind.0;
    let a = joint.a.as_deref().map_or(Ok(BodyId::WORLD), |name| body(name, "a", bodies))?;
    let usual = JointSpec::new(kind, a, body(&joint.b, "b", bodies)?);

    let (is_distance, slides) =
        (kind == JointKind::DISTANCE, matches!(kind, JointKind::PRISMATIC | JointKind::WHEEL));
    doubts.note_if(
        joint.axis.is_some() && !slides,
        "axis",
        "has no effect but on a prismatic or wheel joint",
    );
    doubts.note_if(joint.length.is_some() && !is_distance, "length", "has no effect but on a distance joint");
    let idle_angle = joint.reference_angle.is_some() && is_distance;
    doubts.note_if(idle_angle, "reference_angle", "has no effect on a distance joint");

    let measure =
        |is_angle, value| if is_angle { units.angle_to_si(value) } else { units.length_to_si(value) };
    let coordinate = |value| measure(matches!(kind, JointKind::REVOLUTE | JointKind::WELD), value);
    let motor_turns = matches!(kind, JointKind::REVOLUTE | JointKind::WHEEL);
    Ok(JointSpec {
        name: joint.name.as_deref().map(checked_name).transpose()?,
        anchors: anchors(&joint, units)?,
        axis: joint
            .axis
            .filter(|_| slides)
            .map_or(usual.axis, |it| Vec2::new(it.0[0] as f32, it.0[1] as f32)),
        length: joint.length.filter(|_| is_distance).map(|length| units.length_to_si(length)),
        reference_angle: joint.reference_angle.map(|angle| units.angle_to_si(angle)),
        limits: joint.limits.map(|limits| limits.0.map(coordinate)),
        spring: joint.spring.map(|Object(spring)| SpringSpec {
            hz: spring.hz as f32,
            damping: spring.damping.unwrap_or(0.0) as f32,
            target: spring.target.map(coordinate),
        }),
        motor: joint.motor.map_or(usual.motor, |Object(motor)| Motor {
            enabled: Flag::ON,
            speed: measure(motor_turns, motor.speed.unwrap_or(0.0)),
            max_force: motor.max_force as f32,
        }),
        collide: joint.collide.unwrap_or(usual.collide),
        ..usual
    })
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

fn body(name: &str, field: &str, bodies: &Names<BodyId>) -> Built<BodyId> {
    let name = printable(name);
    bodies.0.get(&name).copied().ok_or_else(|| {
        let advice = match nearest(&name, bodies.0.keys().take(COMPARED_NAMES).map(String::as_str)) {
            Some(meant) => format!("; did you mean \"{meant}\"?"),
            None if field == "a" => "; leave `a` out for the fixed world".into(),
            None => String::new(),
        };
        Fault::new(field, format!("no body is called \"{}\"{advice}", shortened(&name)))
    })
}

/// Notes a hinge or a weld that starts open, which is most often a forgotten `anchor`.
pub fn doubt_placing(world: &World, id: JointId, doubts: &mut Doubts) {
    let Some(joint) = world.joint(id) else { return };
    let [a, b] = world.anchors(joint);
    let open =
        matches!(joint.def().kind, JointKind::REVOLUTE | JointKind::WELD) && (b - a).length() > OPEN_JOINT;
    doubts.note_if(
        open,
        "",
        "its anchors start apart, so its bodies will jump; `anchor` gives both one point",
    );
}
