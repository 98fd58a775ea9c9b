//! The entries of `emitters`.

use enginebay_world::World;
use serde_json::{Value, json};

use crate::source::Source;
use crate::{SceneError, Units};

/// The source's own, in order, as they go on from the world's time.
pub fn entries(source: &Source, world: &World, _units: Units) -> Result<Vec<Value>, SceneError> {
    let mut entries: Vec<Value> =
        source.peek("emitters").and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    for entry in &mut entries {
        for key in ["start", "stop"] {
            if let Some(time) = entry[key].as_f64() {
                entry[key] = json!((time - world.time()).max(0.0));
            }
        }
    }
    Ok(entries)
}
