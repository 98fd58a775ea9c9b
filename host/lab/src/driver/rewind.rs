//! Checkpoints, and the three ways back to one. Each run takes the first that is open to it:
//!
//! 1. It restores a keyframe, which has the engine's own state, and runs the few ticks from there.
//! 2. It runs from the start, if that is quick.
//! 3. A fresh engine is built from the checkpoint's world, as in a swap, and so recorded. This alone is not exact.

use std::sync::Arc;
use std::time::Duration;

use enginebay_physics::{Identity, Moment, Restored};
use enginebay_world::World;

use super::answers::Followers;
use super::history::merge;
use super::{Answers, Driver, EventCounts, Run, RunId};
use crate::recording::Entry;

/// The longest that the user is kept waiting for runs from the start.
pub(crate) const RERUN_WITHIN: Duration = Duration::from_secs(1);

/// A run just after a tick.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub id: RunId,
    pub(super) moment: Arc<Moment>,
    /// The last moment up to this one that has the state of the same engine.
    pub keyframe: Option<Arc<Moment>>,
    has_snapshots: bool,
    /// The one that took that tick.
    pub engine: Arc<Identity>,
    pub events: EventCounts,
    pub followers: Arc<Followers>,
    /// What running up to it took.
    cost: Duration,
}

impl Snapshot {
    pub fn world(&self) -> &Arc<World> {
        self.moment.world()
    }

    /// Whether its own moment is its keyframe.
    pub fn is_keyframe(&self) -> bool {
        self.moment.engine_bytes().is_some()
    }
}

/// All runs just after one tick.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub tick: u64,
    /// Of those that had come so far.
    pub snapshots: Vec<Snapshot>,
}

impl Checkpoint {
    /// Simulated seconds.
    pub fn time(&self) -> f64 {
        self.snapshots.first().map_or(0.0, |snapshot| snapshot.world().time())
    }

    pub fn of(&self, id: RunId) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| snapshot.id == id)
    }
}

/// Why a run does not go on from a checkpoint as it did before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inexact {
    /// The run has been given another engine since, which stays.
    Replaced,
    NoSnapshots,
    /// The engine's state was too large to keep.
    NoRoom,
    /// It was in a plugin's engine that has been destroyed.
    Ended,
    /// The engine came to another state on the way, or failed.
    Diverged,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Keyframe,
    FromStart,
    Fresh(Inexact),
}

impl Driver {
    /// Call it just after a tick. The engines' states in it take at most `room` bytes.
    pub(crate) fn checkpoint(&mut self, room: usize) -> Checkpoint {
        let room = room / self.runs.len();
        let present =
            self.runs.iter_mut().filter(|run| run.world().ticks() == self.tick && run.engine().is_some());
        Checkpoint { tick: self.tick, snapshots: present.map(|run| run.snapshot(room)).collect() }
    }

    /// About how long it would take to run all engines from the start to the present tick.
    pub(crate) fn cost(&self) -> Duration {
        self.runs.iter().map(|run| run.cost).sum()
    }

    /// The runs that would not go on from a checkpoint as they did, each with the engine that it would be on.
    pub(crate) fn predict_inexact(&self, checkpoint: &Checkpoint) -> Vec<(Arc<Identity>, Inexact)> {
        let reasons = self.ways_to(checkpoint).into_iter().filter_map(|(place, way)| match way {
            Way::Fresh(reason) => Some((Arc::clone(self.runs[place].identity()), reason)),
            _ => None,
        });
        reasons.collect()
    }

    /// Goes back, and keeps the tape. Returns the engine of each run that is not exact, with the reason.
    pub(crate) fn rewind(&mut self, checkpoint: &Checkpoint) -> Vec<(Arc<Identity>, Inexact)> {
        if checkpoint.tick == 0 {
            self.restart();
            return Vec::new();
        }
        let ways = self.ways_to(checkpoint);
        self.move_to(checkpoint.tick);
        let reasons = ways.into_iter().filter_map(|(place, way)| {
            let start = (way == Way::FromStart).then(|| self.first_world(&self.runs[place]));
            let run = &mut self.runs[place];
            let reason = run.rewind(checkpoint.of(run.id)?, &self.tape, way, start)?;
            Some((Arc::clone(run.identity()), reason))
        });
        reasons.collect()
    }

    /// By the places of the runs that the checkpoint has.
    fn ways_to(&self, checkpoint: &Checkpoint) -> Vec<(usize, Way)> {
        let runs = self.runs.iter().enumerate();
        let runs: Vec<_> =
            runs.filter_map(|(place, run)| Some((place, run, checkpoint.of(run.id)?))).collect();
        // What has been asked since can only be answered by going over the past again.
        let gains = |run: &Run, then: &Snapshot| {
            run.way_without_rerun(then) != Way::Keyframe || then.followers.lack_any_of(&self.questions)
        };
        let reruns = runs.iter().filter(|(_, run, then)| gains(run, then));
        let is_quick = reruns.map(|(.., then)| then.cost).sum::<Duration>() <= RERUN_WITHIN;
        let way = |run: &Run, then: &Snapshot| match run.way_without_rerun(then) {
            Way::Fresh(Inexact::Replaced) => Way::Fresh(Inexact::Replaced),
            _ if is_quick && gains(run, then) => Way::FromStart,
            way => way,
        };
        runs.into_iter().map(|(place, run, then)| (place, way(run, then))).collect()
    }
}

impl Run {
    fn snapshot(&mut self, room: usize) -> Snapshot {
        let (engine, has_snapshots) = (Arc::clone(self.identity()), self.simulation.has_snapshots());
        Snapshot {
            id: self.id,
            moment: self.take_moment(room),
            keyframe: self.keyframes.latest.clone(),
            has_snapshots,
            engine,
            events: self.events,
            followers: Arc::new(self.answers.followers.clone()),
            cost: self.cost,
        }
    }

    fn way_without_rerun(&self, snapshot: &Snapshot) -> Way {
        let then = self.swaps.iter().rfind(|swap| swap.tick < snapshot.world().ticks());
        let is_replaced = then.zip(self.choice.as_ref()).is_some_and(|(then, now)| then.choice != *now);
        let is_restorable = snapshot.keyframe.as_ref().is_some_and(|it| self.simulation.can_restore(it));
        match &snapshot.keyframe {
            _ if is_restorable && self.engine().is_some_and(|it| it.label() == snapshot.engine.label) => {
                Way::Keyframe
            }
            // An engine is the user's choice, and stays; the tape's swaps come again.
            _ if is_replaced && !self.follows_swaps => Way::Fresh(Inexact::Replaced),
            _ if is_restorable => Way::Keyframe,
            Some(_) => Way::Fresh(Inexact::Ended),
            None if snapshot.has_snapshots => Way::Fresh(Inexact::NoRoom),
            None => Way::Fresh(Inexact::NoSnapshots),
        }
    }

    /// `start` is the scene's world, if the way leads from there. Returns why it is not exact.
    fn rewind(
        &mut self,
        snapshot: &Snapshot,
        tape: &[Entry],
        way: Way,
        start: Option<World>,
    ) -> Option<Inexact> {
        let (world, incidents) = (snapshot.world(), self.incidents.len());
        let (tick, answers) = (world.ticks(), self.answers.clone());
        let cursor = tape.partition_point(|entry| entry.tick < tick);
        let (latest, follows_swaps) = (self.choice.clone(), self.follows_swaps);
        let mut swaps = self.swaps.clone();
        swaps.retain(|swap| swap.tick < tick);
        let then = swaps.last().map(|swap| swap.choice.clone());

        let has_arrived = self.without_fallback(|run| match (start, &snapshot.keyframe) {
            (Some(start), _) => {
                (run.choice, run.follows_swaps) = (swaps.first().map(|swap| swap.choice.clone()), true);
                run.restart(start);
                let has_arrived = run.run_to(world, &merge(&tape[..cursor], &swaps));
                run.incidents.truncate(incidents);
                has_arrived
            }
            (None, Some(keyframe)) if way == Way::Keyframe => {
                (run.choice, run.follows_swaps, run.answers) = (then.clone(), false, Answers::default());
                run.cursor = tape.partition_point(|entry| entry.tick < keyframe.world().ticks());
                let restored = run.watched(run.canceller(), |simulation| simulation.restore(keyframe));
                restored == Ok(Restored::Exact) && run.run_to(world, tape)
            }
            _ => false,
        });
        if !has_arrived {
            self.reset(World::clone(world));
        }
        if !has_arrived || way == Way::Keyframe {
            self.answers = answers.rewound(&snapshot.followers, world, self.per_metre());
        }
        (self.cursor, self.swaps, self.follows_swaps) = (cursor, swaps, follows_swaps);
        self.simulation.take_past_of(&snapshot.moment);
        (self.events, self.cost, self.failure, self.failed_step) =
            (snapshot.events, snapshot.cost, None, None);
        self.keyframes.renew();
        if has_arrived {
            self.identity = Arc::clone(&snapshot.engine);
            return None;
        }
        if let Some(choice) = if follows_swaps { then } else { latest.or(then) } {
            self.swap(choice);
        }
        Some(if let Way::Fresh(reason) = way { reason } else { Inexact::Diverged })
    }

    /// Runs along a tape to the tick of a world, and returns whether it has then come to that world's state.
    fn run_to(&mut self, goal: &World, tape: &[Entry]) -> bool {
        while self.world().ticks() < goal.ticks() && self.engine().is_some() {
            self.take_due(tape, false);
            self.step();
        }
        self.engine().is_some() && self.world().ticks() == goal.ticks() && self.world().hash() == goal.hash()
    }
}
