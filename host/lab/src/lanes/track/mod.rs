//! One lane's run: its world, its engine, and the engines that it has had.
//!
//! A track's state follows from the scene, the tape of acts that all lanes share, and its own *turns*: the
//! moments at which an engine was built from its world. So it can be run again, or written out.

mod past;
mod turns;

use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::{Area, Statistic};
use enginebay_world::World;

use super::{Call, EventCounts, LaneId, News, Setting};
use crate::recording::{EngineNote, Hash, Stamped};
use crate::source::Source;
use crate::{Incident, Recipe, Session, lock};
pub(crate) use past::Still;
use turns::{Origin, Turn};

/// Ticks between two of the hashes that tell where a replay has gone astray.
const CHECK_INTERVAL: u64 = 120;

pub(crate) struct Track {
    pub id: LaneId,
    /// It never falls back by itself: that is a turn, and must be noted.
    session: Session,
    turns: Vec<Turn>,
    turns_taken: usize,
    acts_taken: usize,
    /// Whether the turns are an opened recording's, and so outlast a restart.
    is_scripted: bool,
    /// The latest engine, which stays usable though its file is deleted.
    loaded: Option<(Origin, Recipe)>,
    label: Arc<str>,
    /// What has stopped it.
    failed: Option<Incident>,
    pub(in crate::lanes) news: Vec<News>,
    events: EventCounts,
    checks: Vec<(u64, Hash)>,
    last_step: Duration,
    /// What running it again would take.
    cost: Duration,
}

impl Track {
    /// With no engine, and none planned.
    pub(in crate::lanes) fn new(id: LaneId, label: &str, setting: &Setting) -> Track {
        Track {
            id,
            session: setting.session(setting.first_world()),
            turns: Vec::new(),
            turns_taken: 0,
            acts_taken: 0,
            is_scripted: false,
            loaded: None,
            label: label.into(),
            failed: None,
            news: Vec::new(),
            events: EventCounts::default(),
            checks: Vec::new(),
            last_step: Duration::ZERO,
            cost: Duration::ZERO,
        }
    }

    pub fn world(&self) -> &World {
        self.session.world()
    }

    /// For what changes no state, such as taking a frame.
    pub fn world_mut(&mut self) -> &mut World {
        self.session.world_mut()
    }

    pub fn engine(&self) -> Option<&Recipe> {
        self.session.engine()
    }

    /// Of the engine that runs it, or that last did, or that is awaited.
    pub fn label(&self) -> &Arc<str> {
        &self.label
    }

    pub fn failure(&self) -> Option<&Incident> {
        self.failed.as_ref()
    }

    /// Whether its first engine has yet to arrive.
    pub fn is_waiting(&self) -> bool {
        self.engine().is_none() && self.failed.is_none()
    }

    pub fn notices(&self) -> &[String] {
        self.session.notices()
    }

    pub fn events(&self) -> EventCounts {
        self.events
    }

    pub fn checks(&self) -> &[(u64, Hash)] {
        &self.checks
    }

    /// The time that the last tick spent inside the engine.
    pub fn last_step(&self) -> Duration {
        self.last_step
    }

    pub(in crate::lanes) fn cost(&self) -> Duration {
        self.cost
    }

    pub fn is_scripted(&self) -> bool {
        self.is_scripted
    }

    /// The engines that it has had.
    pub fn notes(&self) -> impl Iterator<Item = &EngineNote> {
        self.turns[..self.turns_taken].iter().filter_map(|turn| turn.note.as_ref())
    }

    /// The ticks at which it changes engine, and whether a failure is the reason.
    pub fn swaps(&self) -> impl Iterator<Item = (u64, bool)> {
        let swaps = self.turns.iter().skip(1);
        swaps.map(|turn| (turn.tick, turn.failure.is_some() || turn.origin == Origin::Fallback))
    }

    /// Goes back to the scene as it is written, and builds the first of the planned engines.
    pub(in crate::lanes) fn restart(&mut self, setting: &Setting) {
        self.clear(setting.first_world(), setting);
        if !self.turns.is_empty() {
            self.failed = None;
            self.take_turn(setting, false);
        }
    }

    fn clear(&mut self, world: World, setting: &Setting) {
        self.session = setting.session(world);
        (self.turns_taken, self.acts_taken, self.events, self.cost) = Default::default();
        self.checks.clear();
    }

    /// Takes the turns and the acts that come before the next step. Returns an act's refusal.
    pub(in crate::lanes) fn catch_up(
        &mut self,
        tape: &[Stamped],
        setting: &Setting,
        retries: bool,
    ) -> Option<String> {
        let mut refusal = None;
        loop {
            let tick = self.world().ticks();
            if self.failed.is_none() && self.has_turn_due() {
                self.take_turn(setting, retries);
            } else if let Some(Stamped { act, .. }) = tape.get(self.acts_taken).filter(|it| it.tick <= tick) {
                self.acts_taken += 1;
                if let Err(error) = act.apply(self.session.world_mut(), setting.document.scene().units) {
                    refusal = Some(format!("{error:#}"));
                }
                if act.may_add_needs()
                    && let Err(incident) = self.session.refit()
                {
                    self.fail(incident, setting);
                }
            } else {
                return refusal;
            }
        }
    }

    /// The last act on the tape has been replaced by one that overwrites it.
    pub(in crate::lanes) fn take_again(&mut self, acts: usize) {
        self.acts_taken = self.acts_taken.min(acts - 1);
    }

    pub(in crate::lanes) fn notice(&mut self, text: String) {
        self.session.notice(text);
    }

    /// Whether an engine, or the fallback after it, has completed a step.
    pub(in crate::lanes) fn step(&mut self, setting: &Setting) -> bool {
        let began = Instant::now();
        while self.engine().is_some() {
            let Some(spent) = self.call(setting, Session::tick) else { continue };
            let world = self.session.world();
            world.events().iter().for_each(|event| self.events.count(event.kind));
            if world.ticks().is_multiple_of(CHECK_INTERVAL) {
                self.checks.push((world.ticks(), Hash(world.hash())));
            }
            (self.last_step, self.cost) = (spent, self.cost + began.elapsed());
            return true;
        }
        false
    }

    pub(in crate::lanes) fn statistics(&mut self, setting: &Setting) -> Vec<Statistic> {
        self.call(setting, Session::statistics).unwrap_or_default()
    }

    pub(in crate::lanes) fn cells(&mut self, view: Area, setting: &Setting) -> Vec<Area> {
        self.call(setting, |session| session.broad_phase(view)).unwrap_or_default()
    }

    /// Destroys the engine and waits until that is done.
    pub(in crate::lanes) fn finish(&mut self) {
        let recipe = self.engine().cloned();
        if let Err(incident) = self.session.finish() {
            self.news.push(News { lane: self.id, incident, recipe, successor: None });
        }
    }

    /// `None` if there is no engine, or it has failed.
    fn call<T>(
        &mut self,
        setting: &Setting,
        call: impl FnOnce(&mut Session) -> Result<T, Incident>,
    ) -> Option<T> {
        let answer = self.watched(Arc::clone(&self.engine()?.source), setting, call);
        answer.map_err(|incident| self.fail(incident, setting)).ok()
    }

    /// Lets other threads see that the call has not returned.
    fn watched<T>(
        &mut self,
        source: Arc<dyn Source>,
        setting: &Setting,
        call: impl FnOnce(&mut Session) -> T,
    ) -> T {
        *lock(&setting.call) = Some(Call { lane: self.id, source, began: Instant::now() });
        let answer = call(&mut self.session);
        *lock(&setting.call) = None;
        answer
    }
}
