//! The inputs that do to a running world what a change has done to its text, so that it need not start again.

use std::collections::{BTreeMap, BTreeSet};

use enginebay_api::{BodyKind, JointDef};
use enginebay_scene::Scene;
use enginebay_scene::edit::{Comparison, Difference, EntryId, List};
use enginebay_world::{Body, Joint, JointProperty, JointSerial, Property, Serial, World};

use super::Roster;
use crate::Input;

/// The keys of a body or a joint whose values a running world can take.
const TUNABLE: &[&str] = &[
    "friction",
    "restitution",
    "mass",
    "density",
    "inertia",
    "gravity_scale",
    "linear_damping",
    "angular_damping",
    "drag",
    "character",
    "motor",
    "spring",
    "surface_speed",
    "rolling_resistance",
    "ratio",
    "max_force",
    "max_torque",
    "target",
];
/// The same for the keys of generators.
const TUNABLE_GENERATED: &[[&str; 2]] = &[["car", "speed"], ["car", "torque"], ["ragdoll", "joint_friction"]];
/// The keys of a scene that no engine hears of.
const UNSIMULATED: &[&str] =
    &["name", "description", "camera", "steps", "seconds", "expect", "$schema", "version"];
/// How far a body's inertia may be from staying in proportion to its mass, since both are rounded in the text.
const ROUNDING: f32 = 1e-4;

/// `None` if there are no such inputs. The roster is that of the old scene.
pub(in crate::live) fn for_change(
    (old, new): (&Scene, &Scene),
    comparison: &Comparison,
    roster: &Roster,
    running: &World,
) -> Option<Vec<Input>> {
    let (mut inputs, mut tuned) = (Vec::new(), BTreeSet::new());
    for difference @ Difference { path, after, .. } in &comparison.differences {
        let keys: Vec<_> = path.keys().collect();
        let settings = new.world.settings();
        match (path.entry(), &keys[..]) {
            (None, ["gravity"]) => inputs.push(Input::Gravity { gravity: settings.gravity }),
            (None, ["hz"]) => inputs.push(Input::Rate { hz: settings.hz as f32 }),
            (None, [key, ..]) if UNSIMULATED.contains(key) => {}
            (Some(entry @ EntryId { list: List::Bodies, .. }), [])
                if difference.is_entry() && after.is_none() =>
            {
                let bodies = old.origins.bodies_of(entry).filter_map(|it| roster.running_body(it));
                inputs.extend(bodies.map(|body| Input::Delete { body, linked: false }));
            }
            (Some(entry @ EntryId { list: List::Bodies | List::Joints, .. }), keys) if is_tunable(keys) => {
                tuned.insert((comparison.matching.earlier(entry)?, entry));
            }
            _ => return None,
        }
    }
    if tuned.is_empty() {
        return Some(inputs);
    }
    // By the serial in the old scene, that in the new.
    let mut pairs = [BTreeMap::new(), BTreeMap::new()];
    for (before, after) in tuned {
        for (which, (from, to)) in
            old.origins.serials(before).into_iter().zip(new.origins.serials(after)).enumerate()
        {
            pairs[which].extend(from.zip(to));
        }
    }
    let wanted = pairs.each_ref().map(|pairs| BTreeSet::from_iter(pairs.values().copied()));

    let later = new.world.all_bodies().filter(|it| wanted[0].contains(&it.serial().0));
    let later: BTreeMap<_, _> = later.map(|it| (it.serial().0, it)).collect();
    let mut changes = Vec::new();
    for before in old.world.all_bodies() {
        if let Some(after) = pairs[0].get(&before.serial().0).and_then(|it| later.get(it)) {
            let body = roster.running_body(before.serial())?;
            changes.extend(properties(before, after)?.into_iter().map(|to| (body, to)));
        }
    }
    inputs.extend(grouped(changes, running));

    let later = new.world.joints().filter(|it| wanted[1].contains(&it.serial().0));
    let later: BTreeMap<_, _> = later.map(|it| (it.serial().0, it)).collect();
    for before in old.world.joints() {
        if let Some(after) = pairs[1].get(&before.serial().0).and_then(|it| later.get(it)) {
            let set = joint_properties([(&old.world, before), (&new.world, after)])?;
            let set = set.into_iter().map(|to| Input::SetJoint { joints: BTreeSet::new(), to });
            for input in joint_inputs(before.def(), after.def())?.into_iter().chain(set) {
                add_for_joint(&mut inputs, input, roster.running_joint(before.serial())?);
            }
        }
    }
    Some(inputs)
}

fn is_tunable(keys: &[&str]) -> bool {
    match keys {
        ["parts" | "joints", _, key, ..] | ["shapes", key] => TUNABLE.contains(key),
        &[generator, key] if TUNABLE_GENERATED.contains(&[generator, key]) => true,
        [key, ..] => TUNABLE.contains(key),
        [] => false,
    }
}

/// `None` if the body has changed in a way that no property says, as when one shape of several gets another friction.
fn properties(before: &Body, after: &Body) -> Option<Vec<Property>> {
    let mut changed = Vec::new();
    let of_shapes: [fn(&Body, usize) -> Property; 3] = [
        |body, place| Property::Friction(body.shapes()[place].surface.friction),
        |body, place| Property::Restitution(body.shapes()[place].surface.restitution),
        |body, place| Property::RollingResistance(body.surface_effects(place).rolling_resistance),
    ];
    for property in of_shapes {
        let [old, new] =
            [before, after].map(|body| Vec::from_iter((0..body.shapes().len()).map(|it| property(body, it))));
        if old != new {
            changed.push(*new.first().filter(|&first| new.iter().all(|it| it == first))?);
        }
    }
    let [old, new] = [before, after]
        .map(|body| Vec::from_iter((0..body.shapes().len()).map(|it| body.surface_effects(it).speed)));
    if old != new {
        let (speed, had_belts) =
            (new.iter().find_map(|it| *it).unwrap_or(0.0), old.iter().any(Option::is_some));
        let given = old.iter().map(|old| if old.is_some() || !had_belts { speed } else { 0.0 });
        changed
            .push(given.eq(new.iter().map(|it| it.unwrap_or(0.0))).then_some(Property::SurfaceSpeed(speed))?);
    }
    match (before.character(), after.character()) {
        (old, new) if old == new => {}
        (Some(_), Some(new)) => changed.push(Property::Character(new)),
        _ => return None,
    }
    let (old, new) = (before.properties(), after.properties());
    if new.kind == BodyKind::DYNAMIC {
        let inertia = old.inertia * new.mass / old.mass;
        ((inertia - new.inertia).abs() <= ROUNDING * inertia).then_some(())?;
        changed.extend((old.mass != new.mass).then_some(Property::Mass(new.mass)));
    }
    let own = |body: &Body| {
        let it = body.properties();
        let damping =
            [Property::LinearDamping(it.linear_damping), Property::AngularDamping(it.angular_damping)];
        [Property::GravityScale(it.gravity_scale), Property::Drag(body.drag())].into_iter().chain(damping)
    };
    changed.extend(own(before).zip(own(after)).filter(|(old, new)| old != new).map(|(_, new)| new));
    Some(changed)
}

/// One input if all the parts of a cloth or a ragdoll get the same value, so that a slider does not flood the tape.
fn grouped(changes: Vec<(Serial, Property)>, running: &World) -> Vec<Input> {
    if let [(body, to), _, ..] = changes[..]
        && !matches!(to, Property::Mass(_))
        && changes.iter().all(|it| it.1 == to)
        && let Some(id) = running.locate(body)
    {
        let linked = running.linked(id).into_iter().filter_map(|id| running.body(id));
        let linked: BTreeSet<_> = linked.map(|it| running.common_serial(it.serial())).collect();
        if linked == changes.iter().map(|it| it.0).collect() {
            return vec![Input::Set { body, linked: true, to }];
        }
    }
    changes.into_iter().map(|(body, to)| Input::Set { body, linked: false, to }).collect()
}

/// They name no joints yet. A motor's other values stay as they are running, since an action may have set them.
fn joint_inputs(old: &JointDef, new: &JointDef) -> Option<Vec<Input>> {
    let rests = |it: &JointDef| (it.spring.target, it.length, it.frame_a.angle);
    (rests(old) == rests(new)).then_some(())?;
    let (joints, mut inputs) = (BTreeSet::new(), Vec::new());
    if old.motor != new.motor {
        let is_switched = old.motor.enabled != new.motor.enabled;
        let changed = |old: f32, new: f32| (is_switched || old != new).then_some(new);
        inputs.push(Input::Motor {
            joints: joints.clone(),
            enabled: is_switched.then_some(new.motor.enabled.is_on()),
            speed: changed(old.motor.speed, new.motor.speed),
            max_force: changed(old.motor.max_force, new.motor.max_force),
        });
    }
    if old.spring != new.spring {
        let hz = new.spring.enabled.is_on().then_some(new.spring.hz);
        inputs.push(Input::Spring { joints, hz, damping: new.spring.damping });
    }
    Some(inputs)
}

/// What has changed of a gear, a pulley, a motor joint or a friction joint. `None` if a new ratio would also move its
/// bodies, as it does where the text gives the sum.
fn joint_properties(joints: [(&World, &Joint); 2]) -> Option<Vec<JointProperty>> {
    let [Some(old), Some(new)] = joints.map(|(_, joint)| joint.supplement()) else { return Some(Vec::new()) };
    let [was_off, is_off] = joints.map(|(world, joint)| match joint.supplement() {
        Some(pulley) if pulley.rope > 0.0 => world.coordinate(joint) - pulley.rope,
        _ => world.gear_error(joint).unwrap_or(0.0) as f32,
    });
    ((was_off - is_off).abs() <= ROUNDING).then_some(())?;
    let [old, new] = [old, new].map(|it| {
        use JointProperty::*;
        let limits = [MaxForce(it.max_force), MaxTorque(it.max_torque)];
        [Ratio(it.ratio), TargetPosition(it.target.anchor), TargetAngle(it.target.angle)]
            .into_iter()
            .chain(limits)
    });
    Some(old.zip(new).filter(|(old, new)| old != new).map(|(_, new)| new).collect())
}

/// Adds the joint to the last input if that does the same, and else the input with it.
fn add_for_joint(inputs: &mut Vec<Input>, mut input: Input, joint: JointSerial) {
    fn joints(input: &mut Input) -> Option<&mut BTreeSet<JointSerial>> {
        if let Input::Motor { joints, .. } | Input::Spring { joints, .. } | Input::SetJoint { joints, .. } =
            input
        {
            Some(joints)
        } else {
            None
        }
    }
    if let Some(last) = inputs.last_mut()
        && let Some(mut named) = joints(last).map(std::mem::take)
    {
        let is_same = *last == input;
        named.extend(is_same.then_some(joint));
        joints(last).into_iter().for_each(|it| *it = std::mem::take(&mut named));
        if is_same {
            return;
        }
    }
    joints(&mut input).into_iter().for_each(|it| _ = it.insert(joint));
    inputs.push(input);
}
