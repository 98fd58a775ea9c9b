//! The actions that set motors. While a key drives a car, its speed is the action's and not the joint's own.

use enginebay_scene::edit::{Editor, List, Path};
use serde_json::Value;

/// The keys of an action that say when it happens, with words for each.
const TRIGGERS: [(&str, &str); 6] = [
    ("key", "Key"),
    ("key_held", "Holding"),
    ("key_released", "Letting go of"),
    ("event", "On"),
    ("at", "At"),
    ("every", "Every"),
];

/// A `motor` effect as it is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MotorEffect {
    /// Of its `motor`.
    pub path: Path,
    /// When it happens, in a few words.
    pub label: String,
    pub speed: f64,
    /// `None` if the joint keeps its own.
    pub max_force: Option<f64>,
    joints: Vec<String>,
}

impl MotorEffect {
    /// Whether it sets the motor of the joint with this name.
    pub fn drives(&self, joint: &str) -> bool {
        self.joints
            .iter()
            .any(|name| joint.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    pub(super) fn all(editor: &Editor) -> Vec<MotorEffect> {
        let mut all = Vec::new();
        for entry in editor.entries(List::Actions) {
            let action = editor.get(&entry.path()).unwrap_or_default();
            let label = TRIGGERS.iter().find_map(|(key, words)| match action.get(key)? {
                Value::String(name) => Some(format!("{words} {name}")),
                seconds => Some(format!("{words} {seconds} s")),
            });
            let listed = action["do"].as_array().into_iter().flatten().enumerate();
            let listed = listed.map(|(index, effects)| (entry.at("do").index(index), effects));
            for (path, effects) in [(entry.path(), &action)].into_iter().chain(listed) {
                let Some(motor) = effects.get("motor") else { continue };
                let joints =
                    motor["joint"].as_array().map_or(std::slice::from_ref(&motor["joint"]), Vec::as_slice);
                all.push(MotorEffect {
                    path: path.key("motor"),
                    label: enginebay_text::printable(label.as_deref().unwrap_or_default()),
                    speed: motor["speed"].as_f64().unwrap_or(0.0),
                    max_force: motor["max_force"].as_f64(),
                    joints: joints.iter().filter_map(Value::as_str).map(Into::into).collect(),
                });
            }
        }
        all
    }
}
