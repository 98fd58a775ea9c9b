//! The entries of `joints`.

use enginebay_api::{BodyId, Flag, JointId, JointKind, Motor, Vec2};
use enginebay_world::{Anchors, Body, JointSpec, SpringSpec, World, has_supplement};
use serde_json::value::RawValue;

use super::Warnings;
use super::builder::Builder;
use super::names::{checked_name, normalized};
use crate::Units;
use crate::error::{Built, Fault, require};
use crate::format::{self, Object, OrOff, Pair, Tuning};

/// Metres: anchors that must coincide and start farther apart than this make their bodies jump visibly.
const OPEN_JOINT: f32 = 0.05;

/// Gears are added last, so that they may name any other joint, and are still numbered as they are listed.
pub fn add_all<'e>(
    entries: impl Iterator<Item = (&'e RawValue, Units)>,
    builder: &mut Builder,
    warnings: &mut Warnings,
) -> Built {
    let mut gears = Vec::new();
    warnings.each("joints", entries.enumerate(), |(index, (entry, units)), warnings| {
        let joint: format::Joint = format::entry(entry)?;
        check_keys(&joint)?;
        if joint.kind.0 == JointKind::GEAR {
            gears.push((index, builder.world.reserve_joint(), entry, units, joint.name));
            return Ok(());
        }
        let spec = spec(joint, units, builder, warnings)?;
        let id = builder.world.add_joint(&spec)?;
        warn_if_open(builder.world, id, warnings);
        builder.joints.claim(spec.name.as_deref(), id)
    })?;
    let names: Vec<_> = gears.iter_mut().filter_map(|(.., name)| name.take()).collect();
    for (index, reserved, entry, units, _) in gears {
        let add = || {
            let spec = gear(format::entry(entry)?, units, builder, &names)?;
            let id = builder.world.add_reserved_joint(reserved, &spec)?;
            builder.joints.claim(spec.name.as_deref(), id)
        };
        add().map_err(|fault: Fault| fault.within("joints", index))?;
    }
    Ok(())
}

/// Refuses the keys that belong to other kinds of joint.
fn check_keys(joint: &format::Joint) -> Built {
    use JointKind as K;
    let kind = joint.kind.0;
    let (is_gear, is_pulley, is_limited) =
        (kind == K::GEAR, kind == K::PULLEY, matches!(kind, K::MOTOR | K::FRICTION));
    let of_gear = (is_gear, "belongs to a gear");
    let of_pulley = (is_pulley, "belongs to a pulley");
    let of_limited =
        (is_limited, "belongs to a motor or friction joint; a `motor` has a `max_force` inside it");
    let of_bodies = (!is_gear, "does not belong to a gear, which acts on the bodies of its two `joints`");
    let of_others = (!has_supplement(kind), "does not belong to a gear, pulley, motor or friction joint");
    for (key, is_given, (fits, problem)) in [
        ("joints", joint.joints.is_some(), of_gear),
        ("sum", joint.sum.is_some(), of_gear),
        ("ratio", joint.ratio.is_some(), (is_gear || is_pulley, "belongs to a gear or a pulley")),
        ("ground_a", joint.ground_a.is_some(), of_pulley),
        ("ground_b", joint.ground_b.is_some(), of_pulley),
        ("max_force", joint.max_force.is_some(), of_limited),
        ("max_torque", joint.max_torque.is_some(), of_limited),
        (
            "target",
            joint.target.is_some(),
            (kind == K::MOTOR, "belongs to a motor joint, or inside a `spring`"),
        ),
        ("a", joint.a.is_some(), of_bodies),
        ("b", joint.b.is_some(), of_bodies),
        ("anchor", joint.anchor.is_some(), of_bodies),
        ("anchor_a", joint.anchor_a.is_some(), of_bodies),
        ("anchor_b", joint.anchor_b.is_some(), of_bodies),
        ("axis", joint.axis.is_some(), of_others),
        ("reference_angle", joint.reference_angle.is_some(), of_others),
        (
            "length",
            joint.length.is_some(),
            (of_others.0 || is_pulley, "belongs to a distance joint or a pulley"),
        ),
    ] {
        require(fits || !is_given, key, problem)?;
    }
    let has_limit = joint.max_force.is_some() || joint.max_torque.is_some();
    require(has_limit || !is_limited, "", "needs a `max_force` in N, a `max_torque` in N m, or both")
}

fn needed<T>(written: Option<T>, key: &str) -> Built<T> {
    written.ok_or_else(|| Fault::new("", format!("missing field `{key}`")))
}

/// `gears` are the names of all the gears that are being added.
fn gear(mut joint: format::Joint, units: Units, builder: &Builder, gears: &[String]) -> Built<JointSpec> {
    let names = needed(joint.joints.take(), "joints")?.0;
    let [first, second] = [0, 1].map(|place| {
        let name = normalized(&names[place]);
        let found = builder.joints.find(&name, "", "").map_err(|unknown| {
            let problem = match joint.name.as_deref().is_some_and(|own| normalized(own) == name) {
                true => "is this gear itself; name two revolute, prismatic or wheel joints",
                false if gears.iter().any(|gear| normalized(gear) == name) => {
                    "is not a revolute, prismatic or wheel joint"
                }
                false => return unknown,
            };
            Fault::new("", format!("\"{name}\" {problem}"))
        });
        found.map_err(|fault| fault.within("joints", place))
    });
    let ids = [first?, second?];
    // A mirror turns angles over, and leaves a slider's travel as it is.
    let [first, second] = ids.map(|id| match builder.world.joint(id).map(|it| it.def().kind) {
        Some(JointKind::PRISMATIC) => 1.0,
        _ => units.oriented(1.0),
    });
    let mut spec = JointSpec {
        name: joint.name.as_deref().map(checked_name).transpose()?,
        sum: joint.sum.map(|sum| sum * f64::from(first)),
        ..JointSpec::gear(ids[0], ids[1], joint.ratio.unwrap_or(1.0) as f32 * first * second)
    };
    tune(&mut spec, &joint.take_tuning(), units);
    Ok(spec)
}

fn spec(
    mut joint: format::Joint,
    units: Units,
    builder: &Builder,
    warnings: &mut Warnings,
) -> Built<JointSpec> {
    let (kind, bodies) = (joint.kind.0, &builder.bodies);
    let a = joint
        .a
        .as_deref()
        .map_or(Ok(BodyId::WORLD), |name| bodies.find(name, "a", "; leave `a` out for the fixed world"))?;
    let usual = JointSpec::new(kind, a, bodies.find(needed(joint.b.as_deref(), "b")?, "b", "")?);

    let (is_distance, slides) =
        (kind == JointKind::DISTANCE, matches!(kind, JointKind::PRISMATIC | JointKind::WHEEL));
    warnings.warn_if(
        joint.axis.is_some() && !slides,
        "axis",
        "has no effect but on a prismatic or wheel joint",
    );
    let has_length = is_distance || kind == JointKind::PULLEY;
    warnings.warn_if(
        joint.length.is_some() && !has_length,
        "length",
        "has no effect but on a distance joint",
    );
    let unused_angle = joint.reference_angle.is_some() && is_distance;
    warnings.warn_if(unused_angle, "reference_angle", "has no effect on a distance joint");

    let axis = joint.axis.filter(|_| slides);
    let target = joint.target.take().map(|Object(pose)| pose).unwrap_or_default();
    // A table's friction acts all over a body, and so in sum at its centre of mass.
    let center =
        builder.world.body(usual.b).filter(|_| kind == JointKind::FRICTION).map(Body::center_of_mass);
    let mut spec = JointSpec {
        name: joint.name.as_deref().map(checked_name).transpose()?,
        anchors: anchors(&joint, center.unwrap_or_default(), units)?,
        ratio: joint.ratio.map_or(usual.ratio, |ratio| ratio as f32),
        max_force: joint.max_force.unwrap_or(0.0) as f32,
        max_torque: joint.max_torque.unwrap_or(0.0) as f32,
        target_position: target.position.map(|position| units.vector_to_si(position.0)),
        target_angle: target.angle.map(|angle| units.angle_to_si(angle)),
        axis: units.direction(axis.map_or(usual.axis, |it| Vec2::new(it.0[0] as f32, it.0[1] as f32))),
        length: joint.length.filter(|_| has_length).map(|length| units.length_to_si(length)),
        reference_angle: joint.reference_angle.map(|angle| units.angle_to_si(angle)),
        ..usual
    };
    if kind == JointKind::PULLEY {
        needed(joint.a.as_ref(), "a")?;
        let grounds = [needed(joint.ground_a, "ground_a")?, needed(joint.ground_b, "ground_b")?];
        spec.grounds = grounds.map(|ground| units.vector_to_si(ground.0));
    }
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
    let turns = kind.motor_turns();
    if turns { units.angle_to_si(written) } else { units.length_to_si(written) }
}

fn anchors(joint: &format::Joint, usual_b: Vec2, units: Units) -> Built<Anchors> {
    let local = |anchor: Option<Pair>, usual| anchor.map_or(usual, |it| units.vector_to_si(it.0));
    let Some(shared) = joint.anchor else {
        return Ok(Anchors::Local {
            a: local(joint.anchor_a, Vec2::ZERO),
            b: local(joint.anchor_b, usual_b),
        });
    };
    let alone = joint.anchor_a.is_none() && joint.anchor_b.is_none();
    require(alone, "anchor", "cannot be given together with `anchor_a` or `anchor_b`")?;
    Ok(Anchors::Shared(units.vector_to_si(shared.0)))
}

/// Warns of a hinge or a weld that starts open, which is most often a forgotten `anchor`.
fn warn_if_open(world: &World, id: JointId, warnings: &mut Warnings) {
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
