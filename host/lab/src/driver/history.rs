//! A run's past. Its state follows from the scene, the tape's inputs and its own swaps, so it can be run again or
//! written out.

use std::sync::Arc;

use enginebay_physics::{Identity, Simulation};
use enginebay_world::World;

use super::answers::Followers;
use super::{Answers, EventCounts, Run, RunId};
use crate::recording::{Entry, Hash, VERSION, host};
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

/// A run just after a tick.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub id: RunId,
    pub world: Arc<World>,
    /// The one that took that tick.
    pub engine: Arc<Identity>,
    pub events: EventCounts,
    pub followers: Arc<Followers>,
}

/// The inputs among these entries, with the swaps but the first in their places.
fn merge(entries: &[Entry], swaps: &[Swap], engine: impl Fn(&Swap) -> EngineChoice) -> Vec<Entry> {
    let (mut merged, mut swaps) = (Vec::new(), swaps.iter().skip(1).peekable());
    for index in 0..=entries.len() {
        while let Some(swap) = swaps.next_if(|swap| swap.after <= index) {
            let input = Input::Swap { engine: engine(swap), failure: swap.failure.clone() };
            merged.push(Entry::new(swap.tick, input));
        }
        merged.extend(entries.get(index).filter(|entry| !matches!(entry.input, Input::Swap { .. })).cloned());
    }
    merged
}

impl Run {
    pub(super) fn snapshot(&mut self) -> Snapshot {
        let world = Arc::new(self.world_mut().snapshot());
        let followers = Arc::new(self.answers.followers.clone());
        Snapshot { id: self.id, world, engine: Arc::clone(self.identity()), events: self.events, followers }
    }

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

    fn reset(&mut self, world: World) {
        self.answers = Answers::new(self.answers.questions(), &world, self.per_metre());
        self.simulation = Simulation::new(world, self.simulation.catalogue(), self.simulation.fallback);
        (self.cursor, self.swaps, self.failed_step, self.events, self.cost) = Default::default();
        self.checks.iter_mut().for_each(Vec::clear);
    }

    /// Goes back to a snapshot. Given the scene's world, it runs there from that, so that the engine remembers what
    /// it did then. Otherwise, or if that leads elsewhere, a fresh engine is built from the snapshot. Returns whether
    /// it was exact.
    pub(super) fn rewind(&mut self, snapshot: &Snapshot, tape: &[Entry], start: Option<World>) -> bool {
        let (tick, incidents) = (snapshot.world.ticks(), self.incidents.len());
        let cursor = tape.partition_point(|entry| entry.tick < tick);
        let cost = self.cost.mul_f64(tick as f64 / self.world().ticks().max(tick).max(1) as f64);
        let (latest, follows_swaps) = (self.choice.clone(), self.follows_swaps);
        let (mut swaps, mut checks) = (self.swaps.clone(), self.checks.clone());
        swaps.retain(|swap| swap.tick < tick);
        checks.iter_mut().for_each(|checks| checks.retain(|&(at, _)| at <= tick));

        let answers = self.answers.clone();
        let is_exact = start.is_some_and(|start| {
            let past = merge(&tape[..cursor], &swaps, |swap| swap.choice.clone());
            (self.choice, self.follows_swaps) = (swaps.first().map(|swap| swap.choice.clone()), true);
            self.without_fallback(|run| {
                run.restart(start);
                while run.world().ticks() < tick && run.engine().is_some() {
                    run.take_due(&past, false);
                    run.step();
                }
            });
            let world = self.world();
            self.engine().is_some() && world.ticks() == tick && world.hash() == snapshot.world.hash()
        });
        if !is_exact {
            self.reset(World::clone(&snapshot.world));
            self.answers = answers.rewound(&snapshot.followers, &snapshot.world, self.per_metre());
        }
        self.incidents.truncate(incidents);
        let then = swaps.last().map(|swap| swap.choice.clone());
        (self.cursor, self.swaps, self.checks, self.follows_swaps) = (cursor, swaps, checks, follows_swaps);
        (self.events, self.cost, self.failure) = (snapshot.events, cost, None);
        // An engine is the user's choice, and stays; the tape's swaps come again.
        let wanted = if follows_swaps { then.clone() } else { latest.or(then.clone()) };
        if let Some(choice) = wanted.filter(|wanted| !is_exact || then.as_ref() != Some(wanted)) {
            self.swap(choice);
        }
        is_exact
    }

    /// The run up to a snapshot, or else up to now. `None` if no engine has run it.
    pub(super) fn record(
        &self,
        tape: &[Entry],
        document: &Document,
        until: Option<&Snapshot>,
    ) -> Option<Recording> {
        let document = self.kept.as_ref().map_or(document, |kept| &kept.document);
        let world = until.map_or(self.world(), |snapshot| &snapshot.world);
        let ticks = world.ticks();
        let (entries, swaps) = match until {
            Some(_) => {
                (tape.partition_point(|it| it.tick < ticks), self.swaps.partition_point(|it| it.tick < ticks))
            }
            None => (self.cursor, self.swaps.len()),
        };
        Some(Recording {
            version: VERSION,
            host: host(),
            name: document.scene().name.clone(),
            engine: self.swaps.first()?.record.clone(),
            ticks,
            hash: Hash(world.hash()),
            failure: self.failed_step.clone().filter(|_| until.is_none()),
            inputs: merge(&tape[..entries], &self.swaps[..swaps], |swap| swap.record.clone().into()),
            checks: self.checks.iter().flatten().copied().filter(|&(tick, _)| tick <= ticks).collect(),
            scene: document.text().text.lines().map(str::to_owned).collect(),
            included: document.text().included.iter().map(Into::into).collect(),
        })
    }
}
