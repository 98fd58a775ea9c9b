//! What the live simulation shows of itself.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::{Description, Failure, Feature};
use enginebay_physics::{EngineSpec, Listing};
use enginebay_scene::Scene;
use enginebay_world::{Need, Settings};

use super::{DocumentStatus, RunId, RunStatus, SaveKind};

/// How many messages a status keeps.
const MOST_MESSAGES: usize = 50;

/// All that a window draws, at one moment. A new status is a new `Arc`, so `Arc::ptr_eq` tells that nothing
/// has changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The scene as its text has it now. A reset keeps the same `Arc`.
    pub scene: Arc<Scene>,
    pub document: DocumentStatus,
    /// The scene's length in ticks, after which its expectations are judged.
    pub steps: u64,
    /// Counts the documents that were opened, but not their reloads.
    pub opened: u64,
    pub path: Option<PathBuf>,
    /// Why the file, since it was edited, cannot be reloaded.
    pub reload_error: Option<ReloadError>,
    /// The features that the scene uses, with what has been added to it.
    pub needs: Arc<BTreeMap<Feature, Need>>,
    /// At the tick that is shown.
    pub settings: Settings,
    pub paused: bool,
    pub time_scale: f64,
    /// The share of the speed that was asked for: 1 while the engines keep up, and 0 while paused.
    pub real_time_factor: f64,
    pub timeline: Timeline,
    /// At least one. The others are measured against the first.
    pub runs: Vec<RunStatus>,
    /// The built-in engine first, then the plugins by name.
    pub engines: Vec<EngineEntry>,
    /// What came of the latest [save](super::Request::Save).
    pub saved: Option<Saved>,
    /// The latest messages, the newest last.
    pub messages: Vec<Message>,
    /// When the earlier frames were due, and how much later the latest ones are.
    pub(super) interpolation: (Instant, Duration),
}

/// A fault in an edited file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReloadError {
    /// With the file, line and field.
    pub text: String,
    /// The number of the line at fault, and its text, which is cut if it is very long.
    pub line: Option<(usize, String)>,
}

/// Where in its run the simulation is. All are ticks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Timeline {
    /// The one that is shown.
    pub tick: u64,
    /// The one that the engines are at.
    pub reached: u64,
    /// That, or the last for which inputs are known.
    pub end: u64,
    /// Whether recorded inputs lie ahead of the one that is shown.
    pub replaying: bool,
    /// The one that the engines are being fast-forwarded to.
    pub seeking_to: Option<u64>,
    /// Why playing from the one that is shown would not repeat the run exactly, if it would not.
    pub inexact: Option<Arc<str>>,
    /// In order. Inputs that follow each other closely share one.
    pub marks: Arc<[Mark]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    pub tick: u64,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Input,
    Swap,
    Failure,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// Counts up from 1.
    pub number: u64,
    pub what: SaveKind,
    pub run: RunId,
    pub path: PathBuf,
    pub outcome: SaveOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveOutcome {
    Written,
    /// Nothing was written, and no message given: ask the user, and save again to replace it.
    Exists,
    /// A message says why.
    Failed,
}

/// A row of the list of engines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EngineEntry {
    pub listing: Listing,
    /// What to [pick](super::Request::Replace) for this row.
    pub spec: EngineSpec,
    pub state: EngineState,
    /// Known once it has been loaded.
    pub description: Option<Arc<Description>>,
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
    /// The engine of some run.
    Active,
    /// Picking it tries again. [`NoEntryPoint`](enginebay_api::Reason::NoEntryPoint) is a file that is no engine,
    /// and [`Unsupported`](enginebay_api::Reason::Unsupported) an engine that lacks what this scene needs.
    Failed(Failure),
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

impl Status {
    pub fn run(&self, id: RunId) -> Option<&RunStatus> {
        self.runs.iter().find(|run| run.id == id)
    }

    /// How far from each run's [`earlier`](RunStatus::earlier) frame to its latest a display should be by now, from 0
    /// to 1. Motion is then smooth at any rate and time scale, and a tick late.
    pub fn share(&self, now: Instant) -> f32 {
        let (since, span) = self.interpolation;
        if span.is_zero() {
            1.0
        } else {
            now.saturating_duration_since(since).div_duration_f32(span).min(1.0)
        }
    }

    pub(super) fn add_message(&mut self, severity: Severity, text: impl Into<Arc<str>>) {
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
            let entry =
                EngineEntry { listing: listing.clone(), spec, state: EngineState::Idle, description: None };
            self.engines.insert(index, entry);
            index
        });
        &mut self.engines[index]
    }

    pub(super) fn is_active(&self, listing: &Listing) -> bool {
        self.runs.iter().flat_map(|run| &run.active).any(|active| active.identity.listing == *listing)
    }

    /// Sets an engine's state, unless an earlier load of it is still running the scene.
    pub(super) fn set_state(&mut self, listing: &Listing, state: EngineState) {
        self.entry(listing).state = if self.is_active(listing) { EngineState::Active } else { state };
    }
}
