//! What a window can ask of the live simulation.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use enginebay_api::Vec2;
use enginebay_physics::EngineSpec;
use enginebay_scene::{Existing, Units};
use enginebay_world::{Bounds, Serial};
use serde_json::{Value, json};

use super::RunId;
use crate::{Document, Input};

/// Simulated seconds a second. A scale beyond these is taken as the nearer.
pub const TIME_SCALES: RangeInclusive<f64> = 0.01..=16.0;

/// Metres: the height of a ragdoll at a scale of 1.
const RAGDOLL_HEIGHT: f32 = 1.85;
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
    /// Starts the scene again as it is written, or a recording from its start.
    Reset,
    /// Starts the scene again with the gravity, rate, bodies and joints as they have been tuned.
    Rerun,
    /// Forgets the inputs that lie ahead.
    DropFuture,
    /// Starts another scene on the same engines, or a recording on its own in the first run.
    Open(Document),

    /// Loads an engine in the background, and moves a run onto it. If that run is behind, all start again.
    Replace {
        run: RunId,
        spec: EngineSpec,
    },
    /// Opens a further run. When its engine is ready, all start again and get the inputs so far.
    Add(EngineSpec),
    /// The last run stays.
    Remove(RunId),
    /// Replaces a run's engine with one that has another value for a setting; a choice goes by its index.
    Configure {
        run: RunId,
        key: String,
        value: f64,
    },

    /// It reaches every run, is recorded, and takes the place of any recorded inputs that lay ahead. A swap is
    /// ignored: see [`Replace`](Self::Replace).
    Input(Input),
    /// Becomes an input. `size` is its width, or a ragdoll's height.
    Spawn {
        prefab: Prefab,
        position: Vec2,
        velocity: Vec2,
        size: f32,
    },

    /// The body that each run is to [tell of](super::RunStatus::selected).
    Select(Option<Serial>),
    /// What the window now shows, whose middle a scene's chunks may follow, and whether runs are to have their
    /// cells and contacts. The view holds until another scene is opened.
    Look {
        view: Bounds,
        cells: bool,
        contacts: bool,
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

/// What can be saved of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveKind {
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
            Prefab::Ragdoll => RAGDOLL_HEIGHT,
            Prefab::Car => 3.0,
        }
    }

    /// As an entry of a scene's `bodies`. `id` makes the names of its parts unlike any others.
    pub(super) fn entry(self, id: Serial, position: Vec2, velocity: Vec2, size: f32, units: Units) -> Value {
        // Few digits, which any reader of JSON takes exactly.
        let number = |number: f32| format!("{number:.5e}").parse::<f64>().unwrap_or(f64::NAN);
        let length = |share: f32| number(units.length_from_si(size * share));
        let (key, value) = match self {
            Prefab::Ball => ("circle", json!(length(0.5))),
            Prefab::Box => ("box", json!([length(1.0), length(1.0)])),
            Prefab::Capsule => ("capsule", json!([length(0.6), length(0.2)])),
            Prefab::Ragdoll => ("ragdoll", json!({ "scale": number(size / RAGDOLL_HEIGHT) })),
            Prefab::Car => ("car", json!({ "wheelbase": length(WHEELBASE) })),
        };
        let [position, velocity] = [position, velocity].map(|it| units.vector_from_si(it).map(number));
        json!({ "name": format!("{} #{id}", self.name()), key: value, "position": position, "velocity": velocity })
    }
}
