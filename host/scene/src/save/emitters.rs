//! The entries of `emitters`: each as its author wrote it or a game made it, with a `state` from which it goes on.

use enginebay_api::Vec2;
use enginebay_world::{Body, BodySpec, EmitterSpec, LiveBody, LiveSpawn, Progress, Spread, World};
use serde_json::{Map, Value, json};

use super::actions::overrides;
use super::{Numbers, bodies, counters, fields, object, unless};
use crate::{Json, SceneError, SceneText, Units, format, verbatim};

/// Those of the included files, of the source, and that have been added since, in order, as they go on from the world's time.
pub fn entries(source: &SceneText, world: &World, units: Units) -> Result<Vec<Value>, SceneError> {
    let mut written = Vec::new();
    for file in &source.included {
        let json = format::read(&file.text, &file.origin)?;
        let its_units = json.field("units").map(verbatim::read).filter(Value::is_object);
        for mut fields in written_in(&json) {
            fields.retain(|_, value| !value.is_null());
            if !fields.keys().any(|key| key.eq_ignore_ascii_case("units")) {
                fields.insert("units".into(), its_units.clone().unwrap_or(json!({})));
            }
            written.push(fields);
        }
    }
    let own = format::read(&source.text, &source.origin)?;
    written.extend(written_in(&own));
    let mut models = world.spawn_models().peekable();
    for (id, spec) in world.emitter_specs() {
        let model = std::iter::from_fn(|| models.next_if(|it| it.0 == id)).last();
        if id.index() == written.len() {
            written.extend(model.map(|(_, model)| added(spec, model, world, Numbers(units))));
        }
        written.get_mut(id.index()).into_iter().for_each(|fields| set_timing(fields, spec));
    }
    let entry = |(mut fields, (progress, live)): (Map<String, Value>, (Progress, _))| {
        fields.retain(|key, _| {
            !(key.eq_ignore_ascii_case("state") || (progress.ended && key.eq_ignore_ascii_case("on")))
        });
        fields.insert("state".into(), state(progress, live, Numbers(units)));
        Value::Object(fields)
    };
    Ok(written.into_iter().zip(world.emitter_states()).map(entry).collect())
}

fn written_in(file: &Json) -> Vec<Map<String, Value>> {
    serde_json::from_value(file.field("emitters").map(verbatim::read).unwrap_or_default()).unwrap_or_default()
}

/// One that spawns copies of one body, as all do that a game makes.
fn added(spec: &EmitterSpec, model: &Body, world: &World, numbers: Numbers) -> Map<String, Value> {
    let Spread { position, direction, speed, angle, spin } = spec.spread;
    let turn = |radians: f32| unless(radians == 0.0, numbers.angle(radians));
    let spread = object([
        ("position", unless(position == Vec2::ZERO, numbers.vector(position))),
        ("direction", turn(direction)),
        ("speed", unless(speed == 0.0, numbers.length(speed))),
        ("angle", turn(angle)),
        ("spin", turn(spin)),
    ]);
    let carrier = spec.on.and_then(|on| world.all_bodies().find(|body| body.serial() == on));
    fields([
        ("name", json!(spec.body.name)),
        ("on", json!(carrier.and_then(Body::name))),
        ("body", bodies::body(BodySpec { motion: spec.body.motion, ..model.spec() }, None, numbers)),
        ("spread", unless(spec.spread == Spread::default(), spread)),
        ("seed", unless(spec.seed == 0, json!(spec.seed))),
        ("lifetime", json!(spec.lifetime)),
        ("release_on_contact", unless(!spec.release_on_contact, json!(true))),
        ("region", json!(spec.region.map(|region| numbers.region(region)))),
        ("prewarm", unless(spec.prewarm == 0, json!(spec.prewarm))),
        ("cap", json!(spec.cap)),
    ])
}

/// A game may have changed it. What it has not stays as it is written.
fn set_timing(fields: &mut Map<String, Value>, spec: &EmitterSpec) {
    for (key, value, usual) in [
        ("rate", Some(spec.rate), Some(0.0)),
        ("start", Some(spec.start), Some(0.0)),
        ("stop", spec.stop, None),
    ] {
        let written = fields.iter().find(|(it, _)| it.eq_ignore_ascii_case(key)).and_then(|it| it.1.as_f64());
        if written.or(usual) != value {
            fields.retain(|it, _| !it.eq_ignore_ascii_case(key));
            fields.extend(value.map(|value| (key.into(), json!(value))));
        }
    }
}

fn state(progress: Progress, live: impl Iterator<Item = LiveSpawn>, numbers: Numbers) -> Value {
    let live: Vec<_> = live.map(|it| spawn(&it, numbers)).collect();
    object([
        ("time", json!(progress.time)),
        ("emissions", json!(progress.emissions)),
        ("spawned", json!(progress.spawned)),
        ("ended", unless(!progress.ended, json!(true))),
        ("live", unless(live.is_empty(), Value::Array(live))),
    ])
}

fn spawn(spawn: &LiveSpawn, numbers: Numbers) -> Value {
    let body = |body: &LiveBody| {
        let mut entry = overrides(&body.overrides, numbers);
        if body.asleep {
            entry["asleep"] = json!(true);
        }
        if !body.counters.is_empty() {
            entry["counters"] = counters(&body.counters, false);
        }
        entry
    };
    object([
        ("lifetime", json!(spawn.lifetime)),
        ("position", unless(spawn.position == Vec2::ZERO, numbers.vector(spawn.position))),
        ("angle", unless(spawn.angle == 0.0, numbers.angle(spawn.angle))),
        ("broken", unless(spawn.broken.is_empty(), json!(spawn.broken))),
        ("bodies", spawn.bodies.iter().map(body).collect()),
    ])
}
