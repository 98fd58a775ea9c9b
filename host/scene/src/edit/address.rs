//! Paths and values as people type them: `buggy.car.torque` and `40`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use enginebay_api::JointKind;
use enginebay_text::{printable, shortened};
use enginebay_world::Joint;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Edited, Editor, EntryId, List, Path, TidyUnits, tidy, value};
use crate::build::names::unknown;
use crate::{Json, Scene, SceneError, Units, format, print, verbatim};

/// Stands in a path for the scene itself.
const SCENE: &str = "scene";
/// The lists whose entries may have names.
const NAMED: [List; 4] = [List::Bodies, List::Joints, List::Emitters, List::Fluids];
/// The pairs that are [0, 0] where a scene omits them.
const ZERO_PAIRS: &[&str] = &["position", "velocity", "offset", "anchor_a", "anchor_b", "current", "from"];

static SCHEMA: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(format::schema()).expect("a schema is JSON"));

impl Editor {
    /// Reads a path: an entry's name or `scene`, then keys and indices, all joined by dots. A part or a joint of a
    /// generator may follow its entry's name directly, as in `buggy.rear_wheel.friction`.
    pub fn path(&self, typed: &str) -> Edited<Path> {
        let typed = typed.trim();
        let refuse = |problem: &str| SceneError {
            field: printable(&shortened(typed)),
            ..SceneError::of_file(&self.origin, problem)
        };
        // A name may hold dots itself, so the longest is tried first.
        let mut first_problem = None;
        for (dot, _) in typed.rmatch_indices('.') {
            let (name, keys) = (&typed[..dot], typed[dot + 1..].replace('[', ".").replace(']', ""));
            let keys: Vec<_> = keys.split('.').map(|key| key.trim().to_owned()).collect();
            let scene = name.eq_ignore_ascii_case(SCENE).then(|| (Path::scene(), &*SCHEMA));
            let entries = NAMED.into_iter().filter_map(|list| self.find(list, name));
            let entries = entries.map(|it| (it.path(), plain(&SCHEMA["properties"][it.list.key()]["items"])));
            for (start, schema) in scene.into_iter().chain(entries) {
                match descend(start, schema, &keys) {
                    Ok(path) => return Ok(path),
                    Err(problem) => _ = first_problem.get_or_insert(problem),
                }
            }
        }
        Err(refuse(&first_problem.unwrap_or_else(|| self.unknown_start(typed))))
    }

    /// Sets a typed [path](Self::path) to a typed value: JSON, or else a word such as `static` or `#e8833a`.
    pub fn assign(&mut self, path: &str, typed: &str) -> Edited {
        self.assign_at(&self.path(path)?, typed)
    }

    /// The same at a path that has been read.
    pub fn assign_at(&mut self, path: &Path, typed: &str) -> Edited {
        let typed = typed.trim();
        let read = |json: Json| {
            let text = json.parse::<&RawValue>()?.get();
            Ok(if path.split_at_verbatim().is_some() {
                verbatim::verbatim(text)
            } else {
                verbatim::read(text)
            })
        };
        let value = match Json::new(typed, "").and_then(read) {
            Ok(value) => value,
            Err(_) if typed.is_empty() => return Err(self.error(path, "needs a value; `null` removes one")),
            Err(error) if typed.starts_with(['[', '{', '"']) => return Err(self.error(path, &error.problem)),
            // JSON has no `.5` or `+5`.
            Err(_) => typed.parse().ok().filter(|it: &f64| it.is_finite()).map_or(typed.into(), Value::from),
        };
        self.set_alone(path, &value)
    }

    /// Like [`set`](Self::set), but where the path leads into a pair, a motor or a spring that the text omits, the
    /// rest of that is written as the scene has it now.
    pub fn set_alone(&mut self, path: &Path, value: &Value) -> Edited {
        if let Some(parent) =
            path.parent().filter(|it| !value.is_null() && !it.0.is_empty() && self.get(it).is_none())
            && let Some(implied) = self.implied(&parent)
        {
            self.set(&parent, &implied)?;
        }
        self.set(path, value)
    }

    /// Whether a path leads to half of a gravity that an included file may give. An editor knows no other file, so
    /// [`write_gravity`](Self::write_gravity) must come before that half is set.
    pub fn may_inherit(&self, path: &Path) -> bool {
        let [gravity, include] = ["gravity", "include"].map(|key| Path::scene().key(key));
        path.parent().as_ref() == Some(&gravity)
            && self.get(&gravity).is_none()
            && self.get(&include).is_some()
    }

    /// Writes that of the scene which its text makes.
    pub fn write_gravity(&mut self, Scene { world, units, .. }: &Scene) -> Edited {
        self.set(&Path::scene().key("gravity"), &units.vector_value(world.settings().gravity))
    }

    /// The value that a scene has at a path which its text omits.
    fn implied(&self, path: &Path) -> Option<Value> {
        // Built apart from the rest, which may include other files or be between two changes.
        let alone = |bodies: &[Value], joints: &[Value]| {
            let scene =
                json!({ "units": self.get(&Path::scene().key("units")), "bodies": bodies, "joints": joints });
            Scene::parse(&print::value(&scene, 0), "").ok()
        };
        match (path.entry(), &path.keys().collect::<Vec<_>>()[..]) {
            (None, ["gravity"]) => {
                let empty = alone(&[], &[])?;
                Some(empty.units.vector_value(empty.world.settings().gravity))
            }
            (Some(entry), ["joints", name, key @ ("motor" | "spring")]) => {
                let mut written = self.get(&entry.path())?;
                for span in ["rope", "bridge"] {
                    if let Some(Value::Object(span)) = written.get_mut(span) {
                        span.retain(|key, _| key != "a" && key != "b");
                        span.insert("pinned".into(), json!([true, true]));
                    }
                }
                let (Scene { world, units, origins, .. }, entry) =
                    (&alone(&[written], &[])?, EntryId::body(0));
                let is_meant =
                    |part: &str| *name == "all" || part == *name || part.ends_with(&format!(".{name}"));
                let serial = origins
                    .joints_of(entry)
                    .find(|&it| origins.joint(it).and_then(|it| it.part).is_some_and(|it| is_meant(&it)));
                let joint = world.joints().find(|joint| Some(joint.serial()) == serial)?;
                if *key == "motor" { motor_value(joint, *units) } else { spring_value(joint, *units) }
            }
            (Some(entry @ EntryId { list: List::Joints, .. }), ["target", "position"]) => {
                let written = self.get(&entry.path())?;
                let owners = ["a", "b"].into_iter().filter_map(|end| self.body_entry(written[end].as_str()?));
                let bodies = BTreeSet::from_iter(owners).into_iter().filter_map(|it| self.get(&it.path()));
                let Scene { world, units, .. } =
                    alone(&Vec::from_iter(bodies), std::slice::from_ref(&written))?;
                Some(units.vector_value(world.joints().find_map(Joint::supplement)?.target.anchor))
            }
            (_, [.., key]) if ZERO_PAIRS.contains(key) && path.split_at_verbatim().is_none() => {
                Some(json!([0, 0]))
            }
            _ => None,
        }
        .map(value::normal)
    }

    fn unknown_start(&self, typed: &str) -> String {
        let start = typed.split('.').next().unwrap_or_default();
        if start.eq_ignore_ascii_case(SCENE) || NAMED.iter().any(|&list| self.find(list, typed).is_some()) {
            return format!("needs a key after it, as in `{}.KEY`", shortened(typed));
        }
        let advice = match SCHEMA["properties"].get(start.to_ascii_lowercase()) {
            Some(_) => format!("; did you mean `{SCENE}.{}`?", shortened(typed)),
            None => {
                format!(
                    "; a path starts with the name of a body, a joint, an emitter or a fluid, or with `{SCENE}`"
                )
            }
        };
        let names = NAMED.iter().flat_map(|&list| self.names(list).keys().map(String::as_str));
        unknown("entry", start, [SCENE].into_iter().chain(names), &advice)
    }
}

/// A joint's `motor` as a scene would give it, if it has one.
pub fn motor_value(joint: &Joint, units: Units) -> Option<Value> {
    let (kind, motor) = (joint.def().kind, joint.def().motor);
    let turns = kind.motor_turns();
    let speed = if turns { units.angle_value(motor.speed) } else { units.length_value(motor.speed) };
    let speed = (motor.speed != 0.0).then_some(speed);
    motor.enabled.is_on().then(|| json!({ "speed": speed, "max_force": tidy(motor.max_force) }))
}

/// A joint's `spring` as a scene would give it, if it has one.
pub fn spring_value(joint: &Joint, units: Units) -> Option<Value> {
    let (kind, spring) = (joint.def().kind, joint.def().spring);
    let target = Some(spring.target + joint.middle()).filter(|&it| it != 0.0 && kind != JointKind::DISTANCE);
    let target = target
        .map(|it| if kind == JointKind::REVOLUTE { units.angle_value(it) } else { units.length_value(it) });
    spring
        .enabled
        .is_on()
        .then(|| json!({ "hz": tidy(spring.hz), "damping": tidy(spring.damping), "target": target }))
}

impl Editor {
    /// A path as [`path`](Self::path) reads it.
    pub fn spell(&self, path: &Path) -> String {
        let named = path.entry().and_then(|entry| self.name(entry));
        match (named, Path(path.inner().to_vec()).to_string()) {
            (Some(name), keys) if keys.is_empty() => name,
            (Some(name), keys) => format!("{name}.{keys}"),
            (None, _) => format!("{SCENE}.{path}"),
        }
    }

    /// Whether an entry of `bodies` makes several.
    pub(super) fn is_generator(&self, entry: EntryId) -> bool {
        const KEYS: &[&str] = &[
            "grid",
            "pyramid",
            "stack",
            "scatter",
            "ragdoll",
            "rope",
            "bridge",
            "cloth",
            "soft_body",
            "car",
        ];
        self.get(&entry.path()).is_some_and(|value| KEYS.iter().any(|key| value.get(key).is_some()))
    }
}

/// Follows keys through the schema, which knows those that the text omits.
fn descend(path: Path, schema: &'static Value, keys: &[String]) -> Result<Path, String> {
    if path.split_at_verbatim().is_some() {
        return Ok(keys.iter().fold(path, |path, key| path.key(key)));
    }
    let Some((key, rest)) = keys.split_first() else { return Ok(path) };
    let key = &key.to_ascii_lowercase();
    if let Some(fields) = schema["properties"].as_object() {
        if let Some(field) = fields.get(key) {
            return descend(path.key(key), plain(field), rest);
        }
        let mut by_name = ["parts", "joints"].into_iter().filter_map(|group| {
            let schema = fields.get(group).filter(|it| it["additionalProperties"].is_object())?;
            descend(path.clone().key(group), schema, keys)
                .ok()
                .filter(|found| found.0.len() > path.0.len() + 2)
        });
        let known: Vec<_> = fields.keys().map(String::as_str).collect();
        let unknown =
            || format!("`{}` is an unknown key; {}", shortened(key), format::key_advice(key, &known));
        return by_name.next().ok_or_else(unknown);
    }
    if schema["additionalProperties"].is_object() {
        // The name of a part may hold dots, as `3.2` does, so it reaches up to the first key.
        let change = plain(&schema["additionalProperties"]);
        let is_key = |key: &String| change["properties"].get(key.to_ascii_lowercase()).is_some();
        let length = rest.iter().position(is_key).map_or(keys.len().max(2) - 1, |it| it + 1);
        return descend(path.key(&keys[..length].join(".")), change, &keys[length..]);
    }
    let list = [schema].into_iter().chain(schema["anyOf"].as_array().into_iter().flatten());
    let Some(list) = list.into_iter().find(|it| it["items"].is_object()) else {
        return Err(format!(
            "`{}` has no `{}` inside it",
            path.keys().last().unwrap_or_default(),
            shortened(key)
        ));
    };
    let axis = ["x", "y"].iter().position(|axis| axis == key).filter(|_| list["maxItems"] == 2);
    let index = axis.or(key.parse().ok()).ok_or_else(|| {
        format!(
            "`{}` is a list, so `{}` must be a number from 0",
            path.keys().last().unwrap_or_default(),
            shortened(key)
        )
    })?;
    descend(path.index(index), plain(&list["items"]), rest)
}

/// The schema that a reference stands for.
fn plain(schema: &'static Value) -> &'static Value {
    let reference = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str());
    // An object that may be `false` instead.
    let reference = reference.or(schema["anyOf"][0]["$ref"].as_str());
    reference.and_then(|it| SCHEMA.pointer(it.trim_start_matches('#'))).unwrap_or(schema)
}
