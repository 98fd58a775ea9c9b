//! Running a recording again, without a window.

use std::time::Duration;

use anyhow::Context;
use enginebay_world::World;

use super::{Recording, host};
use crate::lanes::{LaneId, Lanes, Track};
use crate::{Catalogue, Document, EngineSpec, Fallback, Incident};

/// How a replay compares with its recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it has come to the recorded end with the recorded hash.
    pub matches: bool,
    /// The first of the recording's checks that it has failed.
    pub differs_by: Option<u64>,
    /// Whether the program, the platform and each engine's name, version and settings are as recorded.
    pub is_same_setup: bool,
}

impl Verdict {
    /// `end` is the track's hash at the recording's end, if it has come there.
    pub(crate) fn of(track: &Track, recording: &Recording, end: Option<u64>) -> Verdict {
        let checks = &recording.0.checks;
        let differs = |&&(tick, hash): &&(u64, _)| {
            checks.binary_search_by_key(&tick, |&(tick, _)| tick).is_ok_and(|place| checks[place].1 != hash)
        };
        let matches = end == Some(recording.hash());
        let at_end = end.filter(|_| !matches).map(|_| recording.ticks());
        Verdict {
            matches,
            differs_by: track.checks().iter().find(differs).map(|&(tick, _)| tick).or(at_end),
            is_same_setup: recording.0.host == host() && track.notes().eq(recording.notes()),
        }
    }
}

/// A recording on its way through the engines that it names, or through another.
pub struct Replay {
    lanes: Lanes,
    end: Option<u64>,
    failures: Vec<Incident>,
}

impl Replay {
    /// With an `engine`, that one runs throughout and the recorded swaps are passed over. It fails only if the
    /// document is no recording.
    pub fn new(
        document: &Document,
        catalogue: &Catalogue,
        engine: Option<&EngineSpec>,
        fallback: Fallback,
    ) -> anyhow::Result<Replay> {
        let origin = &document.text().origin;
        document.recording().with_context(|| format!("{origin}: is a scene, and no recording"))?;
        let mut lanes = Lanes::new(document.clone(), catalogue.clone(), fallback, <_>::default());
        match engine {
            Some(spec) => lanes.add_running(LaneId::FIRST, spec),
            None => lanes.add_recorded(LaneId::FIRST),
        }
        let mut replay = Replay { lanes, end: None, failures: Vec::new() };
        replay.take_stock();
        Ok(replay)
    }

    /// Takes one tick, and returns the time spent inside the engine. `None` at the end, or after a failure that
    /// nothing took over from. A recording that ends in a failure has one tick more: the one that failed.
    pub fn tick(&mut self) -> Option<Duration> {
        let has_ticked = self.lanes.tick() < self.lanes.end() && self.lanes.advance();
        self.take_stock();
        has_ticked.then(|| self.track().last_step())
    }

    /// How many ticks it takes in all.
    pub fn length(&self) -> u64 {
        self.lanes.end()
    }

    pub fn world(&self) -> &World {
        self.track().world()
    }

    /// The label of the running engine, if there is one.
    pub fn engine(&self) -> Option<&str> {
        self.track().engine().map(|recipe| recipe.label())
    }

    pub fn failures(&self) -> &[Incident] {
        &self.failures
    }

    /// What was approximated, capped or left out, and the inputs that the world refused.
    pub fn notices(&self) -> &[String] {
        self.track().notices()
    }

    /// So far.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.track(), self.lanes.recording().expect("checked at the start"), self.end)
    }

    /// Destroys the engine and waits until that is done.
    pub fn finish(&mut self) {
        self.lanes.finish();
        self.take_stock();
    }

    fn track(&self) -> &Track {
        &self.lanes.tracks()[0]
    }

    fn take_stock(&mut self) {
        self.end = self.end.or_else(|| self.lanes.settle_recorded_end());
        self.failures.extend(self.lanes.take_news().into_iter().map(|news| news.incident));
    }
}
