//! What a window can ask of the live simulation.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use enginebay_api::Vec2;
use enginebay_physics::EngineSpec;
use enginebay_scene::edit::{Side, TidyUnits, tidy};
use enginebay_scene::{Existing, Scene, Units};
use enginebay_world::quantity::Quantity;
use enginebay_world::{Bounds, Ragdoll, Serial};
use serde_json::{Value, json};

use super::{Change, Query, RunId, Unsaved};
use crate::{Document, Input};

/// Simulated seconds a second. A scale beyond these is taken as the nearer.
pub const TIME_SCALES: RangeInclusive<f64> = 0.01..=16.0;

/// A car's wheelbase, as a share of its length.
const WHEELBASE: f32 = 2.0 / 3.0;

/// Lengths are in metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Request {
    Pause(bool),
    /// Pauses, and advances by one tick.
    Step,
    /// Pauses, and shows the last tick that was kept before this one.
    StepBack,
    /// Pauses, and shows the nearest tick that was kept. Play resumes from there. A tick that has not been
    /// reached yet is fast-forwarded to.
    Seek(u64),
    /// See [`TIME_SCALES`].
    TimeScale(f64),
    /// Starts the scene's present text with no inputs, or a recording or a case from its start.
    Reset,
    /// Starts the scene again from its present text, and plays the drive: the keys and the hand.
    Rerun,
    /// Forgets the inputs that lie ahead.
    DropFuture,
    /// Starts another scene on the same engines, or a recording on its own in the first run.
    Open(Document),
    /// Changes the scene's text. The runs follow, and keep the drive.
    Edit(Change),
    Undo,
    Redo,
    /// Says whose values win where the file and the unsaved changes [disagree](super::DocumentStatus::conflicts).
    Resolve(Side),
    /// Opens the work that another window has left.
    Restore(Arc<Unsaved>),

    /// Loads an engine in the background, and moves a run onto it. If that run is behind, all start again.
    Replace {
        run: RunId,
        spec: EngineSpec,
    },
    /// Opens a further run. When its engine is ready, all start again and get the inputs so far.
    Add(EngineSpec),
    /// Opens a further run on an engine, which keeps one text of the scene while the others follow its edits. All
    /// run again with the drive, up to the tick that is shown.
    Keep(EngineSpec, Keep),
    /// Makes the text that a run has kept the scene's.
    TakeKept(RunId),
    /// The last run stays.
    Remove(RunId),
    /// Replaces a run's engine with one that has another value for a setting; a choice goes by its index.
    Configure {
        run: RunId,
        key: String,
        value: f64,
    },

    /// It reaches every run, is recorded, and takes the place of any recorded inputs that lay ahead. A swap is
    /// ignored: see [`Replace`](Self::Replace). Deleting all that some entries make removes those from the text.
    Input(Input),
    /// Adds an entry to the text, or becomes an input if it is thrown into a running scene. `size` is its width, or a ragdoll's height.
    Spawn {
        prefab: Prefab,
        position: Vec2,
        velocity: Vec2,
        size: f32,
    },

    /// Makes a body that was thrown into the run an entry of the text.
    KeepInScene(Serial),

    /// The quantities that each run is to have [traces](super::RunStatus::traces) of, until another scene is opened.
    Plot(Vec<Quantity>),
    /// The body that each run is to [tell of](super::RunStatus::selected).
    Select(Option<Serial>),
    /// The query that each run is to [answer](super::RunStatus::answer) at every tick that it shows.
    Query(Option<Query>),
    /// What the window now shows, whose middle a scene's chunks may follow, and whether runs are to have their
    /// cells, contacts and blows. The view holds until another scene is opened.
    Look {
        view: Bounds,
        cells: bool,
        contacts: bool,
        blows: bool,
    },
    /// Writes a file of the tick that a run shows. The outcome is [`Status::saved`](super::Status::saved).
    Save {
        what: SaveKind,
        run: RunId,
        path: PathBuf,
        existing: Existing,
    },
}

impl From<Input> for Request {
    fn from(input: Input) -> Request {
        Request::Input(input)
    }
}

/// Which text of the scene a run keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Present,
    /// As it was opened or last saved.
    Saved,
}

/// What can be saved of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveKind {
    /// The scene's text with its changes. The file is then the open one.
    Document,
    /// Its state, as a scene that starts there.
    Scene,
    /// All that has been done in it so far.
    Recording,
}

/// What can be spawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prefab {
    Ball,
    Box,
    Capsule,
    Ragdoll,
    Car,
}

impl Prefab {
    pub const ALL: &[Prefab] = &[Prefab::Ball, Prefab::Box, Prefab::Capsule, Prefab::Ragdoll, Prefab::Car];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Prefab::Ball => "ball",
            Prefab::Box => "box",
            Prefab::Capsule => "capsule",
            Prefab::Ragdoll => "ragdoll",
            Prefab::Car => "car",
        }
    }

    /// In metres.
    pub fn usual_size(self) -> f32 {
        match self {
            Prefab::Ball | Prefab::Box => 1.0,
            Prefab::Capsule => 1.5,
            Prefab::Ragdoll => Ragdoll::HEIGHT,
            Prefab::Car => 3.0,
        }
    }

    /// As an entry of a scene's `bodies`, with no name.
    pub fn entry(self, position: Vec2, velocity: Vec2, size: f32, units: Units) -> Value {
        let length = |share: f32| units.length_value(size * share);
        let (key, value) = match self {
            Prefab::Ball => ("circle", json!(length(0.5))),
            Prefab::Box => ("box", json!([length(1.0), length(1.0)])),
            Prefab::Capsule => ("capsule", json!([length(0.6), length(0.2)])),
            Prefab::Ragdoll => ("ragdoll", json!({ "scale": tidy(size / Ragdoll::HEIGHT) })),
            Prefab::Car => ("car", json!({ "wheelbase": length(WHEELBASE) })),
        };
        let mut entry = json!({ key: value, "position": aimed(position, units) });
        if velocity != Vec2::ZERO {
            entry["velocity"] = aimed(velocity, units);
        }
        entry
    }
}

/// A scene with nothing but one entry of `bodies`.
pub fn scene_of_entry(entry: &Value, units: Units) -> anyhow::Result<Scene> {
    let units =
        json!({ "pixels_per_metre": units.pixels_per_metre, "y": if units.y_down { "down" } else { "up" } });
    Scene::parse(&json!({ "units": units, "bodies": [entry] }).to_string(), "")
}

/// A point or a velocity in a scene's units. No pointer aims better than a millimetre, or a tenth of a pixel.
pub(super) fn aimed(vector: Vec2, units: Units) -> Value {
    let steps = if units.pixels_per_metre < 10.0 { 1e3 } else { 10.0 };
    json!(units.vector_from_si(vector).map(|it| tidy((f64::from(it) * steps).round() / steps)))
}

impl From<Change> for Request {
    fn from(change: Change) -> Request {
        Request::Edit(change)
    }
}
