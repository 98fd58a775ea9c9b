//! From a slider to the text: where a value of a running body or joint is written.
//!
//! A value goes as high in its entry as it can. For all the parts of a car it is the entry's own, and for one wheel it
//! is in the entry's `parts`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use enginebay_api::{BodyKind, JointDef, JointKind};
use enginebay_scene::edit::{Difference, Editor, EntryId, List, TidyUnits, motor_value, spring_value, tidy};
use enginebay_scene::{Origin, Scene};
use enginebay_world::{Body, Joint, JointSerial, Serial};
use serde_json::{Value, json};

/// The key of `parts` and `joints` that stands for every one.
const ALL: &str = "all";
/// What a ragdoll has unless its entry says otherwise.
const JOINT_FRICTION: f64 = 0.1;

/// A new value, in the scene's units. Serials are those of the running world.
#[derive(Clone, Debug)]
pub enum Tuning {
    Body {
        body: Serial,
        scope: Scope,
        key: BodyKey,
        value: f64,
    },
    /// The first joint gets the value. The others' motors keep their share of its strength.
    Joints {
        joints: Vec<JointSerial>,
        key: JointKey,
        value: f64,
    },
    /// Gives joints a motor of this strength, or takes theirs away.
    Motor {
        joints: Vec<JointSerial>,
        max_force: Option<f64>,
    },
    /// Gives joints a spring of this frequency and damping ratio, or takes theirs away.
    Spring {
        joints: Vec<JointSerial>,
        spring: Option<[f64; 2]>,
    },
}

/// Which bodies a value is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Body,
    /// All the dynamic bodies that joints link it to. A mass is that of them together.
    Linked,
    /// All that its entry makes. A mass is its own, and the others keep their proportion to it.
    Entry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKey {
    Friction,
    Restitution,
    Mass,
    GravityScale,
    LinearDamping,
    AngularDamping,
    DragCd,
    DragK,
    SurfaceSpeed,
    RollingResistance,
    Speed,
    JumpHeight,
    MaxSlope,
    StepHeight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKey {
    Speed,
    MaxForce,
    Frequency,
    Damping,
}

impl BodyKey {
    /// As a scene spells it.
    pub fn name(self) -> &'static str {
        [
            "friction",
            "restitution",
            "mass",
            "gravity_scale",
            "linear_damping",
            "angular_damping",
            "drag.cd",
            "drag.k",
            "surface_speed",
            "rolling_resistance",
            "character.speed",
            "character.jump_height",
            "character.max_slope",
            "character.step_height",
        ][self as usize]
    }

    /// Whether a change of the text has changed this value of a body.
    pub fn is_changed_by(self, difference: &Difference, body: &Origin) -> bool {
        let keys = own_keys(difference, body, "parts");
        let keys = keys.as_deref().map(|keys| keys.trim_start_matches("shapes.").trim_start_matches("body."));
        keys.is_some_and(|keys| {
            holds(keys, self.name()) || self == BodyKey::Mass && matches!(keys, "density" | "inertia")
        })
    }
}

impl JointKey {
    /// As a scene spells it.
    pub fn name(self) -> &'static str {
        ["motor.speed", "motor.max_force", "spring.hz", "spring.damping"][self as usize]
    }

    /// In SI units.
    pub fn of(self, JointDef { motor, spring, .. }: &JointDef) -> f32 {
        [motor.speed, motor.max_force, spring.hz, spring.damping][self as usize]
    }

    /// Whether a change of the text has changed this value of a joint.
    pub fn is_changed_by(self, difference: &Difference, joint: &Origin) -> bool {
        let generated = ["car.speed", "car.torque", "ragdoll.joint_friction"];
        let generated = [&generated[..1], &generated[1..], &[], &[]][self as usize];
        let (name, field) = (self.name(), self.name().split_once('.').map_or("", |it| it.1));
        own_keys(difference, joint, "joints").is_some_and(|keys| {
            match (&difference.before, &difference.after) {
                // Of a whole motor or spring, only what differs counts. A generator's own is not known here.
                (Some(Value::Object(before)), Some(after)) => {
                    holds(&keys, name) && before.get(field) != after.get(field)
                }
                _ => holds(&keys, name) || generated.contains(&&*keys),
            }
        })
    }
}

/// The keys of a difference, without those that choose this part. `None` if it is another entry's or part's.
fn own_keys(difference: &Difference, origin: &Origin, group: &str) -> Option<String> {
    let keys: Vec<_> =
        difference.path.entry().filter(|&it| it == origin.entry).map(|_| difference.path.keys())?.collect();
    match keys[..] {
        [first, key, ref rest @ ..] if first == group => {
            let is_own = |part: &str| key == part || part.split_once('.').is_some_and(|it| it.1 == key);
            (key == ALL || origin.part.as_deref().is_some_and(is_own)).then(|| rest.join("."))
        }
        _ => Some(keys.join(".")),
    }
}

fn holds(keys: &str, name: &str) -> bool {
    name.strip_prefix(keys).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Tuning {
    pub(super) fn label(&self) -> &'static str {
        match self {
            Tuning::Body { key, .. } => key.name(),
            Tuning::Joints { key, .. } => key.name(),
            Tuning::Motor { .. } => "motor",
            Tuning::Spring { .. } => "spring",
        }
    }
}

/// Each entry with those of its bodies or joints that are to change, by their keys in it.
type ByEntry<'s, T> = BTreeMap<EntryId, Vec<(Option<String>, &'s T)>>;

fn by_entry<'s, T>(all: &[&'s T], origin: impl Fn(&T) -> Option<Origin>) -> Result<ByEntry<'s, T>> {
    let mut entries = ByEntry::new();
    for (Origin { entry, part }, it) in all.iter().filter_map(|&it| Some((origin(it)?, it))) {
        entries.entry(entry).or_default().push((part, it));
    }
    ensure!(!entries.is_empty(), "it is not written in this scene's own text");
    Ok(entries)
}

fn change_entry(editor: &mut Editor, entry: EntryId, change: impl FnOnce(&mut Value)) -> Result<()> {
    let mut value = editor.get(&entry.path()).unwrap_or_default();
    change(&mut value);
    Ok(editor.set(&entry.path(), &value)?)
}

/// Gives some bodies of a scene a value. A mass is that of `weighed` together, and all change in proportion.
pub(in crate::live) fn tune_bodies(
    editor: &mut Editor,
    scene: &Scene,
    (bodies, weighed): (&[&Body], &[&Body]),
    key: BodyKey,
    value: f64,
) -> Result<()> {
    let is_dynamic = |body: &Body| body.properties().kind == BodyKind::DYNAMIC;
    let mass = |body: &Body| f64::from(body.properties().mass);
    let factor = value / weighed.iter().map(|body| mass(body)).sum::<f64>();
    for (entry, chosen) in by_entry(bodies, |body| scene.origins.body(body.serial()))? {
        let [serials, _] = scene.origins.serials(entry);
        let movable =
            scene.world.all_bodies().filter(|it| serials.contains(&it.serial().0) && is_dynamic(it));
        let is_whole = chosen.len() > 1 && chosen.len() >= movable.count();
        change_entry(editor, entry, |written| {
            if is_whole && key == BodyKey::Mass {
                written["density"] = written.get("density").cloned().unwrap_or(json!(1));
                return with_members(written, |it| {
                    ["density", "mass", "inertia"].iter().for_each(|key| scale(it, key, factor))
                });
            } else if is_whole || key.name().starts_with("character") {
                return set_for_entry(written, key, value);
            }
            for (part, body) in chosen.iter().filter(|(_, body)| key != BodyKey::Mass || is_dynamic(body)) {
                let value = if key == BodyKey::Mass { factor * mass(body) } else { value };
                match part {
                    Some(part) => {
                        let inherited = written["parts"][ALL].get("drag").or(written.get("drag")).cloned();
                        set_own(&mut written["parts"][part], key, value, inherited)
                    }
                    None if key == BodyKey::Mass => {
                        scale(written, "inertia", factor);
                        set_own(written, key, value, None)
                    }
                    None => set_for_entry(written, key, value),
                }
            }
        })?;
    }
    Ok(())
}

/// Gives a value to all that an emitter spawns.
pub(in crate::live) fn tune_emitter(
    editor: &mut Editor,
    entry: EntryId,
    key: BodyKey,
    value: f64,
) -> Result<()> {
    change_entry(editor, entry, |written| set_for_entry(&mut written["body"], key, value))
}

/// Sets an entry's own value, and that of each shape or part that has one of its own.
fn set_for_entry(entry: &mut Value, key: BodyKey, value: f64) {
    // A body of which only some shapes are belts stays so.
    let mut has_belts = false;
    with_members(entry, |it| has_belts |= key == BodyKey::SurfaceSpeed && it.get(key.name()).is_some());
    if !has_belts {
        set_own(entry, key, value, None);
    }
    with_members(entry, |it| {
        if key.name().split('.').next().is_some_and(|key| it.get(key).is_some()) {
            set_own(it, key, value, None);
        }
    });
}

fn set_own(owner: &mut Value, key: BodyKey, value: f64, inherited_drag: Option<Value>) {
    let Some((group, field)) = key.name().split_once('.') else { return owner[key.name()] = tidy(value) };
    if group == "character" {
        return owner.get_mut(group).into_iter().for_each(|character| character[field] = tidy(value));
    }
    let drag = &mut owner["drag"];
    if drag.is_null() {
        *drag = inherited_drag.unwrap_or(json!({}));
    }
    // The first coefficient of its own would take the default `cd` away.
    if ["cd", "k", "forward", "lateral"].iter().all(|key| drag.get(key).is_none()) {
        drag["cd"] = json!(1);
    }
    drag[field] = tidy(value);
}

/// Calls `change` for an entry, and for each of its `shapes` and `parts`.
fn with_members(entry: &mut Value, mut change: impl FnMut(&mut Value)) {
    change(entry);
    entry.get_mut("shapes").and_then(Value::as_array_mut).into_iter().flatten().for_each(&mut change);
    entry
        .get_mut("parts")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|it| it.values_mut())
        .for_each(change);
}

fn scale(owner: &mut Value, key: &str, factor: f64) {
    if let Some(number) = owner.get(key).and_then(Value::as_f64) {
        owner[key] = tidy(number * factor);
    }
}

/// Applies a tuning of joints to these of a scene, of which the first is the one that the user sees.
pub(in crate::live) fn tune_joints(
    editor: &mut Editor,
    scene: &Scene,
    joints: &[&Joint],
    tuning: &Tuning,
) -> Result<()> {
    let group = if tuning.label().starts_with("motor") { "motor" } else { "spring" };
    let first = joints.first().map(|it| *it.def()).unwrap_or_default();
    let own = |joint: &Joint| {
        if group == "motor" { motor_value(joint, scene.units) } else { spring_value(joint, scene.units) }
    };
    // The joint's motor or spring after the change, given what it is before. `None` leaves it alone.
    let changed = |joint: &Joint, before: Option<Value>| match *tuning {
        _ if joint.supplement().is_some() => None,
        Tuning::Motor { .. } if joint.def().kind == JointKind::WELD => None,
        Tuning::Motor { max_force: Some(force), .. } => {
            before.is_none().then(|| json!({ "max_force": tidy(force) }))
        }
        Tuning::Spring { spring: Some([hz, damping]), .. } => {
            before.is_none().then(|| json!({ "hz": tidy(hz), "damping": tidy(damping) }))
        }
        Tuning::Joints { key: JointKey::Speed, .. }
            if joint.def().kind.motor_turns() != first.kind.motor_turns() =>
        {
            None
        }
        Tuning::Joints { key, value, .. } => before.map(|mut after| {
            let forces = [joint.def().motor.max_force, first.motor.max_force].map(f64::from);
            let is_shared = key == JointKey::MaxForce && forces.iter().all(|&it| it > 0.0);
            after[&key.name()[group.len() + 1..]] =
                tidy(if is_shared { value * forces[0] / forces[1] } else { value });
            after
        }),
        _ => before.map(|_| json!(false)),
    };
    for (entry, chosen) in by_entry(joints, |joint| scene.origins.joint(joint.serial()))? {
        let is_whole = chosen.len() == scene.origins.joints_of(entry).count();
        change_entry(editor, entry, |written| {
            if entry.list == List::Joints {
                let before = written.get(group).filter(|it| it.is_object()).cloned();
                let after = changed(chosen[0].1, before);
                return after
                    .into_iter()
                    .for_each(|it| written[group] = if it == false { Value::Null } else { it });
            }
            let overrides = written["joints"].as_object().into_iter().flatten();
            let overridden: Vec<_> =
                overrides.filter(|it| it.1.get(group).is_some()).map(|it| it.0.clone()).collect();
            if let &Tuning::Joints { key, value, .. } = tuning
                && is_whole
                && overridden.is_empty()
                && set_in_generator(written, scene, (chosen[0].1, &first), key, value)
            {
                return;
            }
            let after = |(part, joint): &(Option<String>, &Joint)| {
                let before = written["joints"].get(part.as_deref()?).and_then(|it| it.get(group));
                changed(joint, before.filter(|it| it.is_object()).cloned().or_else(|| own(joint)))
            };
            let all: Vec<_> = chosen.iter().map(after).collect();
            if is_whole
                && overridden.iter().all(|key| key == ALL)
                && all.iter().all(|it| it.is_some() && *it == all[0])
            {
                return written["joints"][ALL][group] = all[0].clone().unwrap_or_default();
            }
            for (part, after) in
                chosen.iter().zip(all).filter_map(|((part, _), after)| part.as_ref().zip(after))
            {
                written["joints"][part][group] = after;
            }
        })?;
    }
    Ok(())
}

/// Sets the one value from which a generator works out that of all its motors, and returns whether it has one.
/// `joint` is one of its own, and `first` the one that the value is meant for.
fn set_in_generator(
    entry: &mut Value,
    scene: &Scene,
    (joint, first): (&Joint, &JointDef),
    key: JointKey,
    value: f64,
) -> bool {
    let (own, before) = (joint.def().motor, f64::from(first.motor.max_force));
    let factor = (before > 0.0).then(|| value / before);
    let generator =
        ["car", "ragdoll"].into_iter().find(|key| entry.get(key).is_some() && own.enabled.is_on());
    match (generator, key, factor) {
        (Some("car"), JointKey::MaxForce, _) => {
            entry["car"]["torque"] = tidy(factor.map_or(value, |it| it * f64::from(own.max_force)))
        }
        (Some("car"), JointKey::Speed, _) if first.kind == JointKind::WHEEL => {
            let radius = scene
                .world
                .body(joint.def().b)
                .and_then(|wheel| wheel.shapes().first())
                .map_or(0.0, |it| it.radius);
            let forward = if scene.units.y_down { 1.0 } else { -1.0 };
            entry["car"]["speed"] =
                scene.units.length_value(forward * scene.units.angle_to_si(value) * radius);
        }
        (Some("ragdoll"), JointKey::MaxForce, Some(factor @ 1e-3..)) => {
            let friction = &mut entry["ragdoll"]["joint_friction"];
            *friction = tidy(factor * friction.as_f64().unwrap_or(JOINT_FRICTION));
        }
        _ => return false,
    }
    true
}
