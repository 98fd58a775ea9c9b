//! A case as its file gives it. The files are part of the program, so a mistake in one is a panic.

use std::collections::BTreeSet;

use enginebay_api::Feature;
use enginebay_scene::Scene;
use enginebay_world::quantity::Expectation;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Part;
use super::change::{Change, Subject};

const FILES: [(Part, &str); 18] = [
    (Part::Contract, include_str!("../../cases/motion.json")),
    (Part::Contract, include_str!("../../cases/lifecycle.json")),
    (Part::Contract, include_str!("../../cases/shapes.json")),
    (Part::Contract, include_str!("../../cases/materials.json")),
    (Part::Contract, include_str!("../../cases/one-way.json")),
    (Part::Contract, include_str!("../../cases/surfaces.json")),
    (Part::Contract, include_str!("../../cases/joints.json")),
    (Part::Contract, include_str!("../../cases/gears.json")),
    (Part::Contract, include_str!("../../cases/pulleys.json")),
    (Part::Contract, include_str!("../../cases/drives.json")),
    (Part::Contract, include_str!("../../cases/sleep.json")),
    (Part::Contract, include_str!("../../cases/events.json")),
    (Part::Contract, include_str!("../../cases/characters.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-joints.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-machines.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-stacks.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-motion.json")),
];

/// The whole suite: the contract, and then accuracy.
pub fn cases() -> Vec<Case> {
    let read = |(part, text)| {
        let cases: Vec<Case> = enginebay_scene::Json::new(text, "cases")
            .and_then(|json| json.parse())
            .expect("the cases are well formed");
        cases.into_iter().map(move |case| Case { part, ..case })
    };
    FILES.into_iter().flat_map(read).collect()
}

/// A scene, what is done to it, and what must follow.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// One sentence on what is right.
    pub about: String,
    #[serde(skip)]
    pub part: Part,
    /// The features that it is about, by name. The shapes and joints that it merely uses need no mention.
    #[serde(default)]
    features: Vec<String>,
    /// Whether it holds them to their exact meaning, which an approximation does not promise.
    #[serde(default)]
    pub(super) native: bool,
    /// It is run at each of these, in ticks a second.
    #[serde(default = "usual_rates")]
    pub(super) rates: Vec<f64>,
    /// Replaces the engine's thread count.
    pub(super) threads: Option<u32>,
    /// Whether a second run must end in exactly the same state.
    #[serde(default)]
    pub(super) twice: bool,
    /// Adds a static box called `floor`, with its top at y = 0.
    #[serde(default)]
    floor: bool,
    scene: Map<String, Value>,
    pub(super) stages: Vec<Stage>,
}

fn usual_rates() -> Vec<f64> {
    vec![60.0]
}

/// Edits, then ticks, then measurements.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stage {
    #[serde(default, rename = "do")]
    pub changes: Vec<Change>,
    /// How long it runs; one tick if not given.
    pub seconds: Option<f64>,
    /// How often the edits and the ticks are repeated; once if not given.
    pub times: Option<u32>,
    #[serde(default)]
    pub expect: Vec<Expectation>,
}

impl Case {
    /// Every feature that an engine must claim for the case to apply: those that it is about, and every
    /// structure that its world holds at any stage.
    pub fn needs(&self) -> Vec<Feature> {
        let mut subject = Subject::new(self.scene(self.rates[0]));
        let mut used: BTreeSet<_> = subject.world().needs().into_keys().collect();
        for change in self.stages.iter().flat_map(|stage| &stage.changes) {
            subject.change(change);
            used.extend(subject.world().needs().into_keys());
        }
        used.retain(|feature| feature.is_structure());
        used.extend(self.subjects());
        used.into_iter().collect()
    }

    /// The features that it is about.
    pub(super) fn subjects(&self) -> Vec<Feature> {
        let known = |name: &String| Feature::named(name).unwrap_or_else(|| panic!("{name} is not a feature"));
        self.features.iter().map(known).collect()
    }

    pub(super) fn needs_native(&self) -> Vec<Feature> {
        if self.native { self.subjects() } else { Vec::new() }
    }

    /// Its scene, which has gravity 10 and no sleep unless it says otherwise.
    pub(super) fn scene(&self, hz: f64) -> Scene {
        let mut text = json!({ "gravity": [0, -10], "sleep": false, "hz": hz, "bodies": [] });
        self.scene.iter().for_each(|(key, value)| text[key] = value.clone());
        if let Some(bodies) = text["bodies"].as_array_mut().filter(|_| self.floor) {
            bodies
                .insert(0, json!({ "name": "floor", "kind": "static", "position": [0, -1], "box": [80, 2] }));
        }
        let mut scene = Scene::parse(&text.to_string(), &self.name).expect("a case's scene is valid");

        let subjects = self.subjects();
        let about = |feature| subjects.contains(&feature);
        scene.world.request_details(about(Feature::ContactPoints), about(Feature::JointReactions));
        if about(Feature::ContactEvents) || about(Feature::Sensor) {
            scene.world = scene.world.with_events();
        }
        scene
    }
}
