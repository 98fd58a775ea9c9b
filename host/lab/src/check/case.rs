//! A case, and the bundled ones.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use enginebay_api::Feature;
use enginebay_physics::{Catalogue, EngineSpec};
use enginebay_scene::{CaseEdit, Json, Scene, SceneText, read_text};
use enginebay_world::quantity::{Expectation, Needs};
use enginebay_world::{Bounds, World};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::calls::Call;
use super::probe::Probe;
use super::{Part, file};
use crate::recording::Entry;
use crate::{Document, Driver, Input, Plan};

/// Metres that are shown around what moves.
const VIEW_MARGIN: f32 = 1.5;
/// Metres. What has gone farther has blown up, and the view then fits the scene as it starts.
const WIDEST_VIEW: f32 = 1000.0;

const FILES: &[(Part, &str)] = &[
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
    (Part::Contract, include_str!("../../cases/changes.json")),
    (Part::Contract, include_str!("../../cases/shape-kinds.json")),
    (Part::Contract, include_str!("../../cases/moving-shapes.json")),
    (Part::Contract, include_str!("../../cases/surface-kinds.json")),
    (Part::Contract, include_str!("../../cases/joint-kinds.json")),
    (Part::Contract, include_str!("../../cases/joint-tuning.json")),
    (Part::Contract, include_str!("../../cases/waking.json")),
    (Part::Contract, include_str!("../../cases/details.json")),
    (Part::Contract, include_str!("../../cases/touches.json")),
    (Part::Contract, include_str!("../../cases/calls.json")),
    (Part::Contract, include_str!("../../cases/chains.json")),
    (Part::Contract, include_str!("../../cases/slow.json")),
    (Part::Contract, include_str!("../../cases/turns.json")),
    (Part::Contract, include_str!("../../cases/snapshots.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-joints.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-machines.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-stacks.json")),
    (Part::Accuracy, include_str!("../../cases/accuracy-motion.json")),
];

/// The whole suite: the contract, and then accuracy.
pub fn cases() -> Vec<Case> {
    let read = |&(part, text)| {
        let cases = file::parse_unchecked(text, "the bundled cases").expect("the cases are well formed");
        cases.into_iter().map(move |case| Case { part, ..case })
    };
    FILES.iter().flat_map(read).collect()
}

/// A scene, what is done to it, and what must follow.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// One sentence on what is right.
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub part: Part,
    /// The features that it is about, by name. The shapes and joints that it merely uses need no mention.
    #[serde(default)]
    pub(super) features: Vec<String>,
    /// Whether it holds them to their exact meaning, which an approximation does not promise.
    #[serde(default)]
    pub(super) native: bool,
    /// It is run at each of these, in ticks a second.
    #[serde(default = "usual_rates")]
    pub(super) rates: Vec<f64>,
    /// Replaces the engine's thread count.
    pub(super) threads: Option<u32>,
    /// Whether a second run, without the `calls`, must end in exactly the same state.
    #[serde(default)]
    pub(super) twice: bool,
    #[serde(default)]
    pub(super) calls: Vec<Call>,
    pub(super) probe: Option<Probe>,
    /// Adds a static box called `floor`, with its top at y = 0.
    #[serde(default)]
    pub(super) floor: bool,
    pub(super) scene: Map<String, Value>,
    pub(super) stages: Vec<Stage>,
    /// All of the above, as the file gives it.
    #[serde(skip)]
    pub(super) written: Value,
}

fn usual_rates() -> Vec<f64> {
    vec![60.0]
}

/// Edits, then ticks, then measurements.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stage {
    #[serde(default, rename = "do")]
    pub edits: Vec<CaseEdit>,
    /// How long it runs; one tick if not given.
    pub seconds: Option<f64>,
    /// How often the edits and the ticks are repeated.
    #[serde(default = "once")]
    pub times: u32,
    #[serde(default)]
    pub expect: Vec<Expectation>,
    /// What is expected need not hold if the engine has given a notice with one of these words.
    #[serde(default)]
    pub unless_notice: Vec<String>,
}

fn once() -> u32 {
    1
}

impl Stage {
    /// Those that follow each round of its edits.
    pub fn ticks(&self, hz: f64) -> u64 {
        self.seconds.map_or(1, |seconds| (seconds * hz).round() as u64)
    }
}

impl Case {
    /// The cases of a file, which holds one or a list. Every error holds a [`SceneError`](enginebay_scene::SceneError).
    pub fn read(path: &Path) -> Result<Vec<Case>> {
        Ok(file::parse(&read_text(path)?, &path.display().to_string())?)
    }

    pub(crate) fn parse_one(text: &str, origin: &str) -> Result<Case> {
        let one = <[Case; 1]>::try_from(file::parse(text, origin)?).map_err(|cases| {
            let problem = format!(
                "holds {} cases, and only one can be opened as a scene; choose it with `enginebay check --cases FILE \
                 --only NAME` and --write, --render or --window",
                cases.len()
            );
            enginebay_scene::SceneError::of_file(origin, &problem)
        });
        Ok(one.map(|[case]| case)?)
    }

    /// The text of a file that holds these cases.
    pub fn text_of(cases: &[Case]) -> String {
        let written = |case: &Case| {
            let mut written = case.written.clone();
            written["part"] = json!(case.part);
            written
        };
        Json::text_of(&if let [case] = cases { written(case) } else { cases.iter().map(written).collect() })
    }

    /// Its scene at a rate, with its edits as inputs. It lasts as long as all its stages.
    pub fn document(&self, hz: f64) -> Result<Document> {
        self.document_with(hz, None)
    }

    /// The same, with a camera on all that moves when it runs on an engine, unless it has its own. A view of the whole
    /// scene would be mostly floor.
    pub fn framed_document(&self, hz: f64, catalogue: &Catalogue, engine: &EngineSpec) -> Result<Document> {
        let plan = Plan { engines: vec![engine.clone()], ..Plan::default() };
        let (mut driver, mut seen) = (Driver::start(self.document(hz)?, catalogue, plan), None);
        loop {
            let moving = driver.runs()[0].world().bodies().filter(|body| body.is_movable());
            seen = moving.map(|body| body.bounds()).chain(seen).reduce(Bounds::union);
            if driver.tick() >= driver.document().steps() || !driver.advance() {
                break;
            }
        }
        driver.finish();
        let seen = seen.filter(|it| (it.max - it.min).length() < WIDEST_VIEW);
        self.document_with(hz, seen.map(|it| it.grown(VIEW_MARGIN)))
    }

    fn document_with(&self, hz: f64, view: Option<Bounds>) -> Result<Document> {
        let (mut script, mut tick, mut rate) = (Vec::new(), 0, hz);
        for (place, stage) in self.stages.iter().enumerate() {
            for _ in 0..stage.times {
                for (index, edit) in stage.edits.iter().enumerate() {
                    rate = if let CaseEdit::Hz(hz) = *edit { hz } else { rate };
                    let edit = self.written["stages"][place]["do"][index].clone();
                    script.push(Entry::new(tick, Input::CaseEdit { edit }));
                }
                tick += stage.ticks(rate);
            }
        }
        let mut scene = self.scene_at(hz);
        (scene["name"], scene["description"], scene["steps"]) =
            (json!(self.name), json!(self.about), json!(tick));
        if let Some(Bounds { min, max }) = view.filter(|_| scene["camera"].is_null()) {
            let (center, size) = ((min + max) * 0.5, max - min);
            scene["camera"] = json!({ "center": [center.x, center.y], "size": [size.x, size.y] });
        }
        Ok(Document::new(SceneText::new(Json::text_of(&scene), &self.name))?.with_script(script))
    }

    pub fn first_rate(&self) -> f64 {
        self.rates[0]
    }

    /// Every feature that an engine must claim for the case to apply: those that it is about, those that give what it
    /// measures, and every structure that its world holds at any stage.
    pub fn needs(&self) -> Vec<Feature> {
        let mut world = self.world(self.first_rate());
        let mut used: BTreeSet<_> = world.needs().into_keys().collect();
        for edit in self.stages.iter().flat_map(|stage| &stage.edits) {
            // A refusal is for the run to report.
            let _ = edit.apply(&mut world);
            used.extend(world.needs().into_keys());
        }
        used.retain(|feature| feature.is_structure());
        // Sensors report whether or not solid shapes do.
        let has_sensors = used.contains(&Feature::Sensor);
        used.extend(self.measured().features().filter(|&it| !(has_sensors && it == Feature::ContactEvents)));
        used.extend(self.subjects());
        used.into_iter().collect()
    }

    /// The features that it is about.
    pub(super) fn subjects(&self) -> Vec<Feature> {
        self.features.iter().filter_map(|name| Feature::named(name)).collect()
    }

    pub(super) fn needs_native(&self) -> Vec<Feature> {
        if self.native { self.subjects() } else { Vec::new() }
    }

    fn measured(&self) -> Needs {
        self.stages.iter().flat_map(|stage| &stage.expect).fold(Needs::default(), |all, it| all | it.needs())
    }

    /// Its scene has gravity 10 and no sleep, unless it says otherwise.
    fn scene_at(&self, hz: f64) -> Value {
        let mut scene = json!({ "gravity": [0, -10], "sleep": false, "hz": hz, "bodies": [] });
        self.scene.iter().for_each(|(key, value)| scene[key.to_ascii_lowercase()] = value.clone());
        if let Some(bodies) = scene["bodies"].as_array_mut().filter(|_| self.floor) {
            bodies
                .insert(0, json!({ "name": "floor", "kind": "static", "position": [0, -1], "box": [80, 2] }));
        }
        scene
    }

    pub(super) fn parse_scene(&self, hz: f64) -> Result<Scene> {
        Scene::parse(&self.scene_at(hz).to_string(), &self.name)
    }

    /// At its first tick, and asking engines for all that the case is about or measures.
    pub(super) fn world(&self, hz: f64) -> World {
        let mut world = self.parse_scene(hz).expect("a case's scene has been checked").world;
        let subjects = self.subjects();
        let about = |feature| subjects.contains(&feature);
        world.request_details(about(Feature::ContactPoints), about(Feature::JointReactions));
        world.provide(self.measured());
        if about(Feature::ContactEvents) || about(Feature::Sensor) { world.with_events() } else { world }
    }
}
