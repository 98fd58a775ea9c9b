//! How the first run compares with the recording that it replays.

use super::Driver;
use crate::EngineChoice;
use crate::recording::{Hash, host};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the state at the recording's end has the recorded hash. `None` before that, and after a fallback.
    pub matches: Option<bool>,
    /// The first of the recording's checks that it has failed.
    pub differs_by: Option<u64>,
    /// Whether the fallback has taken any of the recording's ticks. Nothing is compared from there on.
    pub fell_back: bool,
    /// Whether the program, the platform and each engine's name, version and settings are as recorded.
    pub is_same_setup: bool,
}

/// What has been found so far.
#[derive(Default)]
pub(super) struct ReplayState {
    matches: Option<bool>,
    differs_by: Option<u64>,
}

impl ReplayState {
    pub fn forget_after(&mut self, tick: u64) {
        *self = ReplayState { matches: None, differs_by: self.differs_by.filter(|&at| at <= tick) };
    }
}

impl Driver {
    /// So far. `None` unless the tape is a recording's.
    pub fn verdict(&self) -> Option<Verdict> {
        let (recording, &ReplayState { matches, differs_by }) = (self.recording()?, self.replay.as_ref()?);
        let engines = self.runs[0].swaps.iter().map(|swap| &swap.record);
        let is_same_setup = recording.host == host() && engines.eq(recording.engine_records());
        Some(Verdict { matches, differs_by, fell_back: self.has_fallen_back(), is_same_setup })
    }

    /// Call it just after each tick.
    pub(super) fn compare_check(&mut self) {
        let Some(checks) = self.recording().map(|recording| &recording.checks) else { return };
        if let Ok(place) = checks.binary_search_by_key(&self.tick, |&(tick, _)| tick) {
            self.compare(checks[place].1, false);
        }
    }

    /// At a recording's last tick, takes its last inputs and compares the state. Returns whether it is there.
    pub(crate) fn finish_replay(&mut self) -> bool {
        let Some(recording) = self.recording().filter(|it| it.ticks == self.tick) else { return false };
        let (hash, ends_in_failure) = (recording.hash, recording.failure.is_some());
        if self.replay.as_ref().is_some_and(|replay| replay.matches.is_none()) {
            self.catch_up();
            let matches = self.compare(hash, ends_in_failure);
            self.replay.iter_mut().for_each(|replay| replay.matches = matches);
        }
        true
    }

    /// The hash of a recording that ends in a failure was taken after the systems of the step that failed.
    fn compare(&mut self, recorded: Hash, after_systems: bool) -> Option<bool> {
        let is_comparable = !self.runs[0].swaps.is_empty() && !self.has_fallen_back();
        let world = Some(self.runs[0].world()).filter(|world| is_comparable && world.ticks() == self.tick)?;
        let ahead = after_systems.then(|| world.clone()).map(|mut world| {
            world.run_systems();
            world.hash()
        });
        let matches = ahead.unwrap_or_else(|| world.hash()) == recorded.0;
        let replay = self.replay.as_mut()?;
        replay.differs_by = replay.differs_by.or((!matches).then_some(self.tick));
        Some(matches)
    }

    fn has_fallen_back(&self) -> bool {
        let end = self.recording().map_or(0, |recording| recording.ticks.max(1));
        self.runs[0].swaps.iter().any(|swap| swap.choice == EngineChoice::Fallback && swap.tick < end)
    }
}
