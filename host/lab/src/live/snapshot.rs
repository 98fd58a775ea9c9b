//! What the live simulation shows of itself.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::{Area, Description, Failure, Feature, Statistic};
use enginebay_scene::Scene;
use enginebay_world::{ChunkCounts, EventKind, Frame, Need, PoolCounts};

use crate::{EngineSpec, Listing};

/// How many messages a snapshot keeps.
const MOST_MESSAGES: usize = 50;

/// All that a window draws, at one moment. A new snapshot is a new `Arc`, so `Arc::ptr_eq` tells that nothing
/// has changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// The scene as it was opened. A reset keeps the same `Arc`.
    pub scene: Arc<Scene>,
    /// The features that the scene uses.
    pub needs: Arc<BTreeMap<Feature, Need>>,
    pub frame: Arc<Frame>,
    /// Those of the engine's broad phase, if they are asked for and it tells.
    pub cells: Arc<[Area]>,
    pub paused: bool,
    /// The built-in engine first, then the plugins by name.
    pub engines: Vec<EngineEntry>,
    /// `None` for a moment at the start, and after a failure that nothing could take over from.
    pub active: Option<Active>,
    pub statistics: Statistics,
    /// The latest messages, the newest last.
    pub messages: Vec<Message>,
}

/// The engine that runs the scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Active {
    /// Its name with its own settings: `box2d:substeps=8`.
    pub label: String,
    pub description: Arc<Description>,
    pub threads: u32,
    /// What it approximates, caps or leaves out of this scene.
    pub notices: Vec<String>,
    pub(super) listing: Listing,
}

/// A row of the list of engines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EngineEntry {
    pub listing: Listing,
    /// What to [pick](super::Input::Pick) for this row.
    pub spec: EngineSpec,
    pub state: EngineState,
    /// Known once it has been loaded.
    pub description: Option<Arc<Description>>,
    /// Counts its loads, so that one that a later load has overtaken can tell.
    pub(super) attempt: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EngineState {
    /// Listed, and not loaded.
    Idle,
    Loading,
    /// At slow work before its first use, which the text names.
    SettingUp(String),
    /// Loaded, and not running the scene.
    Ready,
    Active,
    /// Picking it tries again. [`NoEntryPoint`](enginebay_api::Reason::NoEntryPoint) is a file that is no engine,
    /// and [`Unsupported`](enginebay_api::Reason::Unsupported) an engine that lacks what this scene needs.
    Failed(Failure),
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    pub bodies: usize,
    /// The dynamic bodies that are not asleep.
    pub awake: usize,
    pub joints: usize,
    /// The pairs of shapes that touch or overlap.
    pub touches: usize,
    pub pools: Option<PoolCounts>,
    pub chunks: Option<ChunkCounts>,
    /// The recent mean of the time that a tick spends inside the engine.
    pub step_time: Duration,
    /// Simulated seconds a second: 1 while the engine keeps up, and 0 while paused.
    pub real_time_factor: f64,
    /// Since the scene was opened or reset.
    pub events: EventCounts,
    /// The engine's own counters and phase timings.
    pub engine: Vec<Statistic>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventCounts {
    pub contact_begin: u64,
    pub contact_end: u64,
    pub sensor_begin: u64,
    pub sensor_end: u64,
}

impl EventCounts {
    pub(super) fn count(&mut self, kind: EventKind) {
        *match kind {
            EventKind::ContactBegin => &mut self.contact_begin,
            EventKind::ContactEnd => &mut self.contact_end,
            EventKind::SensorBegin => &mut self.sensor_begin,
            EventKind::SensorEnd => &mut self.sensor_end,
        } += 1;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Something has gone as asked.
    Info,
    /// Something is approximated, capped or left out.
    Notice,
    Error,
}

/// Something to tell the user. It may have several lines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    /// Counts up from 1.
    pub number: u64,
    pub at: Instant,
    pub severity: Severity,
    pub text: Arc<str>,
}

impl Snapshot {
    pub(super) fn say(&mut self, severity: Severity, text: impl Into<Arc<str>>) {
        let number = self.messages.last().map_or(1, |last| last.number + 1);
        if self.messages.len() == MOST_MESSAGES {
            self.messages.remove(0);
        }
        self.messages.push(Message { number, at: Instant::now(), severity, text: text.into() });
    }

    /// The row of an engine, which is added if there is none.
    pub(super) fn entry(&mut self, listing: &Listing) -> &mut EngineEntry {
        let found = self.engines.iter().position(|entry| entry.listing == *listing);
        let index = found.unwrap_or_else(|| {
            let is_later = |entry: &EngineEntry| entry.listing.name > listing.name;
            let later = self.engines.iter().skip(1).position(is_later);
            let index = later.map_or(self.engines.len(), |later| later + 1);
            let spec = EngineSpec::named(&listing.name);
            let entry = EngineEntry {
                listing: listing.clone(),
                spec,
                state: EngineState::Idle,
                description: None,
                attempt: 0,
            };
            self.engines.insert(index, entry);
            index
        });
        &mut self.engines[index]
    }

    pub(super) fn is_active(&self, listing: &Listing) -> bool {
        self.active.as_ref().is_some_and(|active| active.listing == *listing)
    }

    /// Sets an engine's state, unless an earlier load of it is still running the scene.
    pub(super) fn settle(&mut self, listing: &Listing, state: EngineState) {
        self.entry(listing).state = if self.is_active(listing) { EngineState::Active } else { state };
    }
}
