//! What a window can ask of the live simulation.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use enginebay_api::{Motor, Vec2};
use enginebay_scene::{Existing, Units};
use enginebay_world::{Bounds, JointSerial, Key, Property, Serial};
use serde_json::{Value, json};

use super::LaneId;
use crate::{Document, EngineSpec};

/// Simulated seconds a second. A scale beyond these is taken as the nearer.
pub const TIME_SCALES: RangeInclusive<f64> = 0.01..=16.0;

/// Metres: the height of a ragdoll at a scale of 1.
const RAGDOLL_HEIGHT: f32 = 1.85;
/// A car's wheelbase, as a share of its length.
const WHEELBASE: f32 = 2.0 / 3.0;

/// Something that the user does, in metres, kilograms, seconds and radians. Whatever changes the world reaches
/// every lane, is recorded, and takes the place of any recorded inputs that lay ahead.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    Pause(bool),
    /// Pauses, and advances by one tick.
    Step,
    /// Pauses, and shows the last tick that was kept before this one.
    StepBack,
    /// Pauses, and shows the nearest tick that was kept. Play resumes from there. A tick that has not been
    /// reached yet is hurried to.
    Seek(u64),
    /// See [`TIME_SCALES`].
    TimeScale(f64),
    /// Starts the scene again as it is written, or a recording from its start.
    Reset,
    /// Starts the scene again with the gravity, rate, bodies and joints as they have been tuned.
    Rerun,
    /// Forgets the inputs that lie ahead.
    DropFuture,
    /// Starts another scene on the same engines, or a recording on its own in the first lane.
    Open(Document),

    /// Loads an engine in the background, and moves the first lane onto it.
    Pick(EngineSpec),
    /// The same for any lane. If that has failed, all lanes start again.
    Replace {
        lane: LaneId,
        spec: EngineSpec,
    },
    /// Opens a further lane. When its engine is ready, all start again and get the inputs so far.
    Add(EngineSpec),
    /// The last lane stays.
    Remove(LaneId),
    /// Replaces a lane's engine with one that has another value for a setting; a choice goes by its index.
    Configure {
        lane: LaneId,
        key: String,
        value: f64,
    },

    /// Takes hold of a body by a point in its own frame, from its centre.
    Grab {
        body: Serial,
        anchor: Vec2,
        target: Vec2,
    },
    Drag(Vec2),
    Release,
    /// Sets the velocity of a body, and of all that joints link it to.
    Throw {
        body: Serial,
        velocity: Vec2,
    },
    /// `size` is its width, or a ragdoll's height.
    Spawn {
        thing: Thing,
        position: Vec2,
        velocity: Vec2,
        size: f32,
    },
    /// With `linked`, all the dynamic bodies that joints link it to as well.
    Delete {
        body: Serial,
        linked: bool,
    },
    /// One of the keys that scenes may listen to has gone down or up.
    Key {
        key: Key,
        down: bool,
    },
    Gravity(Vec2),
    /// Ticks a simulated second.
    Rate(f64),
    /// With `linked`, a mass is that of all the bodies together.
    Set {
        body: Serial,
        linked: bool,
        property: Property,
    },
    Motor {
        joints: Vec<JointSerial>,
        motor: Motor,
    },
    /// No `hz` takes the springs away.
    Spring {
        joints: Vec<JointSerial>,
        hz: Option<f32>,
        damping: f32,
    },

    /// The body that each lane is to [tell of](super::Lane::selected).
    Select(Option<Serial>),
    /// What the window now shows, whose middle a scene's chunks may follow, and whether lanes are to have their
    /// cells and contacts. The view holds until another scene is opened.
    Look {
        view: Bounds,
        cells: bool,
        contacts: bool,
    },
    /// Writes a file of the tick that a lane shows. The outcome is [`Snapshot::saved`](super::Snapshot::saved).
    Save {
        what: Keepsake,
        lane: LaneId,
        path: PathBuf,
        existing: Existing,
    },
}

/// What can be saved of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keepsake {
    /// Its state, as a scene that starts there.
    Scene,
    /// Its run so far.
    Recording,
}

/// What can be spawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Thing {
    Ball,
    Box,
    Capsule,
    Ragdoll,
    Car,
}

impl Thing {
    pub const ALL: &[Thing] = &[Thing::Ball, Thing::Box, Thing::Capsule, Thing::Ragdoll, Thing::Car];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Thing::Ball => "ball",
            Thing::Box => "box",
            Thing::Capsule => "capsule",
            Thing::Ragdoll => "ragdoll",
            Thing::Car => "car",
        }
    }

    /// In metres.
    pub fn usual_size(self) -> f32 {
        match self {
            Thing::Ball | Thing::Box => 1.0,
            Thing::Capsule => 1.5,
            Thing::Ragdoll => RAGDOLL_HEIGHT,
            Thing::Car => 3.0,
        }
    }

    /// As an entry of a scene's `bodies`. `id` makes the names of its parts unlike any others.
    pub(super) fn entry(self, id: Serial, position: Vec2, velocity: Vec2, size: f32, units: Units) -> Value {
        // Few digits, which any reader of JSON takes exactly.
        let number = |number: f32| format!("{number:.5e}").parse::<f64>().unwrap_or(f64::NAN);
        let length = |share: f32| number(units.length_from_si(size * share));
        let (key, value) = match self {
            Thing::Ball => ("circle", json!(length(0.5))),
            Thing::Box => ("box", json!([length(1.0), length(1.0)])),
            Thing::Capsule => ("capsule", json!([length(0.6), length(0.2)])),
            Thing::Ragdoll => ("ragdoll", json!({ "scale": number(size / RAGDOLL_HEIGHT) })),
            Thing::Car => ("car", json!({ "wheelbase": length(WHEELBASE) })),
        };
        let [position, velocity] = [position, velocity].map(|it| units.vector_from_si(it).map(number));
        json!({ "name": format!("{} #{id}", self.name()), key: value, "position": position, "velocity": velocity })
    }
}
