//! A run's past. Its state follows from the scene, the tape's inputs and its own swaps, so it can be run again.

use enginebay_physics::Simulation;
use enginebay_world::World;

use super::rewind::Snapshot;
use super::{Answers, Run};
use crate::recording::Entry;
use crate::{Document, EngineChoice, EngineRecord, Input, Recording};

/// A moment at which an engine was built from a run's world.
#[derive(Clone, Debug)]
pub(super) struct Swap {
    pub tick: u64,
    /// How many of the tape's entries came before it.
    pub after: usize,
    pub choice: EngineChoice,
    /// The engine as it turned out.
    pub record: EngineRecord,
    /// Why the engine before it failed in the coming step, if it did.
    pub failure: Option<String>,
}

/// The inputs among these entries, with the swaps but the first in their places.
pub(super) fn merge(entries: &[Entry], swaps: &[Swap]) -> Vec<Entry> {
    let (mut merged, mut swaps) = (Vec::new(), swaps.iter().skip(1).peekable());
    for index in 0..=entries.len() {
        while let Some(swap) = swaps.next_if(|swap| swap.after <= index) {
            let input = Input::Swap { engine: Some(swap.choice.clone()), failure: swap.failure.clone() };
            merged.push(Entry::new(swap.tick, input));
        }
        merged.extend(entries.get(index).filter(|entry| !matches!(entry.input, Input::Swap { .. })).cloned());
    }
    merged
}

impl Run {
    /// The ticks at which it has changed engine or is to, and whether a failure is the reason.
    pub(crate) fn swap_ticks(&self, tape: &[Entry]) -> Vec<(u64, bool)> {
        let past = self.swaps.iter().skip(1);
        let past =
            past.map(|swap| (swap.tick, swap.failure.is_some() || swap.choice == EngineChoice::Fallback));
        let ahead = if self.follows_swaps { &tape[self.cursor..] } else { &[] };
        let ahead = ahead.iter().filter_map(|entry| match &entry.input {
            Input::Swap { failure, .. } => Some((entry.tick, failure.is_some())),
            _ => None,
        });
        past.chain(ahead).collect()
    }

    /// Starts again from the scene's world, on its chosen engine.
    pub(super) fn restart(&mut self, world: World) {
        self.reset(world);
        if let Some(choice) = self.choice.clone() {
            self.failure = None;
            self.swap(choice);
        }
    }

    pub(super) fn reset(&mut self, world: World) {
        self.answers = Answers::new(self.answers.questions(), &world, self.per_metre());
        self.simulation = Simulation::new(world, self.simulation.catalogue(), self.simulation.fallback);
        (self.cursor, self.swaps, self.failed_step, self.events, self.cost, self.keyframes) =
            Default::default();
        self.begin_recording();
    }

    /// The run up to a snapshot, or else up to now. `None` if no engine has run it.
    pub(super) fn record(&self, document: &Document, until: Option<&Snapshot>) -> Option<Recording> {
        let document = self.kept.as_ref().map_or(document, |kept| &kept.document);
        self.simulation.recording(until.map(|it| &*it.moment), document.text(), &document.scene().name)
    }
}
