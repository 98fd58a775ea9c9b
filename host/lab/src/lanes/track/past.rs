//! A track's past: keeping a tick, going back to one, and writing the run out.

use std::sync::Arc;

use enginebay_world::World;

use super::{Track, Turn};
use crate::Recording;
use crate::lanes::{EventCounts, LaneId, Setting};
use crate::recording::{Act, Contents, Hash, Stamped};

/// A track just after a tick.
#[derive(Clone)]
pub(crate) struct Still {
    pub id: LaneId,
    pub world: Arc<World>,
    /// Of the engine that took that tick.
    pub label: Arc<str>,
    pub events: EventCounts,
}

impl Track {
    pub(in crate::lanes) fn still(&mut self) -> Still {
        let world = Arc::new(self.session.world_mut().snapshot());
        Still { id: self.id, world, label: Arc::clone(&self.label), events: self.events }
    }

    /// Goes back to a still. If `is_exact`, it runs there from the start, so that the engine remembers what it
    /// did then. Otherwise, or if that leads elsewhere, a fresh engine is built from the still. Returns whether it
    /// was exact.
    pub(in crate::lanes) fn rewind(
        &mut self,
        still: &Still,
        tape: &[Stamped],
        setting: &Setting,
        is_exact: bool,
    ) -> bool {
        let tick = still.world.ticks();
        let (turns, checks, news) = (self.turns.clone(), self.checks.clone(), self.news.len());
        let (earlier, cost) = (turns.partition_point(|turn| turn.tick < tick), self.cost);
        let latest = self.turns[..self.turns_taken].last().map(|turn| turn.origin.clone());
        let share = tick as f64 / self.world().ticks().max(tick).max(1) as f64;

        let is_exact = is_exact && {
            let alone = Setting { may_fall_back: false, ..setting.clone() };
            self.restart(&alone);
            while self.world().ticks() < tick && self.engine().is_some() {
                self.catch_up(tape, &alone, false);
                self.step(&alone);
            }
            self.engine().is_some()
                && self.world().ticks() == tick
                && self.world().hash() == still.world.hash()
        };
        self.news.truncate(news);
        if !is_exact {
            self.clear(World::clone(&still.world), setting);
            (self.turns, self.turns_taken, self.failed) = (turns, earlier, None);
            self.acts_taken = tape.partition_point(|act| act.tick < tick);
            self.checks = checks.into_iter().filter(|&(at, _)| at <= tick).collect();
            (self.events, self.cost) = (still.events, cost.mul_f64(share));
        }
        // An engine is the user's choice, and stays; a recording's swaps come again.
        let then = self.turns[..self.turns_taken].last().map(|turn| turn.origin.clone());
        let wanted = if self.is_scripted { then.clone().or(latest) } else { latest };
        if !self.is_scripted {
            self.drop_future();
        }
        if let Some(origin) = wanted.filter(|wanted| !is_exact || then.as_ref() != Some(wanted)) {
            self.insert_turn(origin, None);
            self.take_turn(setting, false);
        }
        is_exact
    }

    /// The run up to a still, or else up to now. `None` if no engine has run it.
    pub(in crate::lanes) fn record(
        &self,
        tape: &[Stamped],
        setting: &Setting,
        still: Option<&Still>,
    ) -> Option<Recording> {
        let world = still.map_or(self.world(), |still| &still.world);
        let ticks = world.ticks();
        let acts = still.map_or(self.acts_taken, |_| tape.partition_point(|act| act.tick < ticks));
        let turns = self.turns[..self.turns_taken].iter().filter_map(|turn| Some((turn, turn.note.clone()?)));
        let mut turns = turns.peekable();
        let (name, text) = (&setting.document.scene().name, setting.document.text());
        let mut contents = Contents::new(name, text, turns.next()?.1, ticks, Hash(world.hash()));
        for index in 0..=acts {
            let is_due =
                |(turn, _): &(&Turn, _)| turn.after <= index && (still.is_none() || turn.tick < ticks);
            while let Some((turn, engine)) = turns.next_if(is_due) {
                let act = Act::Swap { engine, failure: turn.failure.clone() };
                contents.inputs.push(Stamped { tick: turn.tick, act });
            }
            contents.inputs.extend(tape[..acts].get(index).cloned());
        }
        contents.checks = self.checks.iter().copied().filter(|&(tick, _)| tick <= ticks).collect();
        let failed = self.failed.as_ref().filter(|incident| still.is_none() && incident.step > ticks);
        contents.failure = failed.map(|incident| incident.failure.reason.name().into());
        Some(Recording(contents))
    }
}
