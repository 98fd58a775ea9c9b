//! The entries of `emitters`: each as its author wrote it, with a `state` from which it goes on.

use enginebay_api::Vec2;
use enginebay_world::{LiveBody, LiveSpawn, Progress, World};
use serde_json::{Map, Value, json};

use super::actions::overrides;
use super::{Numbers, counters, object, unless};
use crate::{Json, SceneError, SceneText, Units, format, verbatim};

/// Those of the source and of the files that it includes, in order, as they go on from the world's time.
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
