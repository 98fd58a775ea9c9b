//! The actions by which two keys drive a car or a motor.

use enginebay_scene::edit::{EntryId, List};
use serde_json::{Value, json};

use super::edit::Edit;
use super::entry::{self, exact, keyword, number};
use super::model::Model;

pub const KEY_TRIGGERS: [&str; 3] = ["key", "key_held", "key_released"];

/// The keys for back and for forward, and what the two are called.
#[derive(Clone, Copy, PartialEq)]
pub struct DriveKeys([&'static str; 2], pub &'static str);

impl DriveKeys {
    pub const ALL: [DriveKeys; 3] = [
        DriveKeys(["left", "right"], "Left, Right"),
        DriveKeys(["a", "d"], "A, D"),
        DriveKeys(["down", "up"], "Down, Up"),
    ];

    pub fn are_free(self, model: &Model) -> bool {
        model.scene.world.keys().iter().all(|(key, _)| !self.0.contains(&key.name()))
    }

    /// Letting go brakes. The held keys come last, so that one still drives when the other is let go.
    pub fn actions(self, joint: &Value, speed: f64) -> Vec<Value> {
        let motor = |speed: f64| json!({ "joint": joint, "speed": exact(speed + 0.0) });
        let [back, forward] = self.0;
        vec![
            json!({ "key_released": back, "motor": motor(0.0) }),
            json!({ "key_released": forward, "motor": motor(0.0) }),
            json!({ "key_held": back, "label": "back", "motor": motor(-speed) }),
            json!({ "key_held": forward, "label": "forward", "motor": motor(speed) }),
        ]
    }
}

/// The degrees a second at which a wheel rolls toward +x at a speed.
pub fn spin_for(model: &Model, speed: f64, radius: f64) -> f64 {
    -model.up() * (speed / radius).to_degrees().round()
}

/// The actions of a scene in which one of a pair of keys does nothing but set a joint's motor.
pub struct Drive {
    pub keys: DriveKeys,
    /// Each with the sign of its speed: 1 for the forward key, -1 for the other, and 0 for a stop.
    actions: Vec<(EntryId, f64)>,
    /// Of the forward key.
    pub speed: f64,
}

impl Drive {
    /// `joint` is the name of a joint or a car.
    pub fn of(model: &Model, joint: &str) -> Option<Drive> {
        DriveKeys::ALL.into_iter().find_map(|keys| {
            let signed = |id: EntryId| {
                let action = model.entry(id);
                let key = keyword(&action[entry::which(action, &KEY_TRIGGERS)?])?;
                let sign = [-1.0, 1.0][keys.0.iter().position(|it| *it == key)?];
                let is_usual =
                    |key: &String| KEY_TRIGGERS.contains(&&**key) || matches!(&**key, "motor" | "label");
                let is_plain = action.as_object()?.keys().all(is_usual);
                let is_stop = number(&action["motor"]["speed"]) == 0.0;
                (is_plain && entry::names(&action["motor"]["joint"]) == [joint])
                    .then_some((id, if is_stop { 0.0 } else { sign }))
            };
            let actions: Vec<_> = model.ids(List::Actions).filter_map(signed).collect();
            let (forward, _) = actions.iter().find(|(_, sign)| *sign > 0.0)?;
            Some(Drive { keys, speed: number(&model.entry(*forward)["motor"]["speed"]), actions })
        })
    }

    pub fn set_speed(&self, speed: f64, edit: &mut Edit) {
        for &(id, sign) in self.actions.iter().filter(|(_, sign)| *sign != 0.0) {
            edit.set(id.at("motor.speed"), exact(sign * speed));
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = EntryId> {
        self.actions.iter().map(|(id, _)| *id)
    }
}
