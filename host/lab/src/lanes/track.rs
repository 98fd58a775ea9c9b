//! One lane's run: its world, its engine, and the engines that it has had.
//!
//! A track's state follows from the scene, the tape of acts that all lanes share, and its own *turns*: the
//! moments at which an engine was built from its world. So it can be run again, or written out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::{Area, Failure, Statistic};
use enginebay_world::World;

use super::{Call, EventCounts, LaneId, News, Setting};
use crate::recording::{Act, Contents, EngineNote, Hash, Stamped};
use crate::session::Made;
use crate::{EngineSpec, Fallback, Incident, Recipe, Recording, Session, lock};

/// Ticks between two of the hashes that tell where a replay has gone astray.
const CHECK_INTERVAL: u64 = 120;

/// How to come by an engine again.
#[derive(Clone, Debug, PartialEq)]
enum Origin {
    Picked(EngineSpec),
    Fallback,
    Recorded(EngineNote),
}

#[derive(Clone, Debug)]
struct Turn {
    tick: u64,
    /// How many of the tape's acts come before it.
    after: usize,
    origin: Origin,
    /// The engine as it turned out, once it has been built.
    note: Option<EngineNote>,
    /// Why the engine before it failed in the coming step, whose behaviours had then run.
    failure: Option<String>,
}

/// A track just after a tick.
#[derive(Clone)]
pub(crate) struct Still {
    pub id: LaneId,
    pub world: Arc<World>,
    /// Of the engine that took that tick.
    pub label: Arc<str>,
    pub events: EventCounts,
}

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
    pub(super) news: Vec<News>,
    events: EventCounts,
    checks: Vec<(u64, Hash)>,
    last_step: Duration,
    /// What running it again would take.
    cost: Duration,
}

impl Track {
    /// With no engine, and none planned.
    pub(super) fn new(id: LaneId, label: &str, setting: &Setting) -> Track {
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

    pub(super) fn cost(&self) -> Duration {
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

    pub(super) fn still(&mut self) -> Still {
        let world = Arc::new(self.session.world_mut().keep());
        Still { id: self.id, world, label: Arc::clone(&self.label), events: self.events }
    }

    /// Plans one engine throughout.
    pub(super) fn plan(&mut self, spec: &EngineSpec) {
        self.plan_only(Origin::Picked(spec.clone()));
    }

    /// Plans a recording's engines.
    pub(super) fn plan_recorded(&mut self, Recording(contents): &Recording) {
        self.plan_only(Origin::Recorded(contents.engine.clone()));
        let mut after = 0;
        for Stamped { tick, act } in &contents.inputs {
            let Act::Swap { engine, failure } = act.clone() else {
                after += 1;
                continue;
            };
            self.turns.push(Turn {
                tick: *tick,
                after,
                origin: Origin::Recorded(engine),
                note: None,
                failure,
            });
        }
        self.is_scripted = true;
    }

    /// Plans the latest engine throughout.
    pub(super) fn plan_latest(&mut self) {
        if let Some(turn) = self.turns[..self.turns_taken].last() {
            self.plan_only(turn.origin.clone());
        }
    }

    fn plan_only(&mut self, origin: Origin) {
        self.turns = vec![Turn { tick: 0, after: 0, origin, note: None, failure: None }];
        (self.turns_taken, self.is_scripted) = (0, false);
    }

    pub(super) fn drop_future(&mut self) {
        self.turns.truncate(self.turns_taken);
        self.is_scripted = false;
    }

    /// Goes back to the scene as it is written, and builds the first of the planned engines.
    pub(super) fn restart(&mut self, setting: &Setting) {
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
    pub(super) fn catch_up(&mut self, tape: &[Stamped], setting: &Setting, retries: bool) -> Option<String> {
        let mut refusal = None;
        loop {
            let tick = self.world().ticks();
            if self.failed.is_none() && self.has_turn_due() {
                self.take_turn(setting, retries);
            } else if let Some(Stamped { act, .. }) = tape.get(self.acts_taken).filter(|it| it.tick <= tick) {
                self.acts_taken += 1;
                if let Err(error) = act.apply(self.session.world_mut(), &setting.blank) {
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
    pub(super) fn take_again(&mut self, acts: usize) {
        self.acts_taken = self.acts_taken.min(acts - 1);
    }

    pub(super) fn notice(&mut self, text: String) {
        self.session.notice(text);
    }

    /// Whether an engine, or the fallback after it, has completed a step.
    pub(super) fn step(&mut self, setting: &Setting) -> bool {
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

    pub(super) fn statistics(&mut self, setting: &Setting) -> Vec<Statistic> {
        self.call(setting, Session::statistics).unwrap_or_default()
    }

    pub(super) fn cells(&mut self, view: Area, setting: &Setting) -> Vec<Area> {
        self.call(setting, |session| session.broad_phase(view)).unwrap_or_default()
    }

    /// Moves the world onto an engine that the user has picked, and returns the one before. If that fails, the
    /// running engine stays in place.
    pub(super) fn take_over(&mut self, made: Made, setting: &Setting) -> Result<Option<Recipe>, Failure> {
        let (recipe, earlier_notices) = (made.recipe.clone(), self.session.take_notices());
        let retired = self.watched(&recipe, setting, |session| session.take_over(made));
        let retired =
            retired.inspect_err(|_| earlier_notices.into_iter().for_each(|it| self.session.notice(it)))?;
        self.drop_future();
        if (self.world().ticks(), self.acts_taken) == (0, 0) && self.failed.is_none() {
            // The engine before has left no trace.
            (self.turns, self.turns_taken) = Default::default();
        }
        let has_behaved = self.failed.take().filter(|incident| incident.step > self.world().ticks());
        self.insert_turn(Origin::Picked(recipe.spec.clone()), has_behaved.as_ref());
        self.turns_taken += 1;
        self.note_engine(recipe);
        Ok(retired)
    }

    /// Goes back to a still. If `is_exact`, it runs there from the start, so that the engine remembers what it
    /// did then. Otherwise, or if that leads elsewhere, a fresh engine is built from the still. Returns whether it
    /// was exact.
    pub(super) fn rewind(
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

    /// Destroys the engine and waits until that is done.
    pub(super) fn finish(&mut self) {
        let recipe = self.engine().cloned();
        if let Err(incident) = self.session.finish() {
            self.news.push(News { lane: self.id, incident, recipe, successor: None });
        }
    }

    /// An engine has failed, or could not start. The next one is a recording's, or else the fallback, if any.
    pub(super) fn fail(&mut self, incident: Incident, setting: &Setting) {
        let recipe = self.loaded.as_ref().map(|(_, it)| it.clone()).filter(|it| it.label == incident.engine);
        let place = self.news.len();
        self.news.push(News { lane: self.id, incident: incident.clone(), recipe, successor: None });
        let was_the_fallback = incident.engine == EngineSpec::builtin().name;
        if !self.has_turn_due() {
            if !setting.may_fall_back || setting.fallback == Fallback::None || was_the_fallback {
                self.label = incident.engine.as_str().into();
                return self.failed = Some(incident);
            }
            self.insert_turn(Origin::Fallback, Some(&incident).filter(|it| it.step > self.world().ticks()));
        }
        self.take_turn(setting, false);
        self.news[place].successor = self.engine().map(|recipe| recipe.label.clone());
    }

    /// The run up to a still, or else up to now. `None` if no engine has run it.
    pub(super) fn record(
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

    fn has_turn_due(&self) -> bool {
        let is_due = |turn: &Turn| turn.tick <= self.world().ticks() && turn.after <= self.acts_taken;
        self.turns.get(self.turns_taken).is_some_and(is_due)
    }

    /// Plans an engine for this very moment.
    fn insert_turn(&mut self, origin: Origin, failed_step: Option<&Incident>) {
        let failure = failed_step.map(|incident| incident.failure.reason.name().into());
        let turn = Turn { tick: self.world().ticks(), after: self.acts_taken, origin, note: None, failure };
        self.turns.insert(self.turns_taken, turn);
    }

    /// Builds the next planned engine. With `retries`, one that failed here before is first given that step again.
    fn take_turn(&mut self, setting: &Setting, retries: bool) {
        let (Turn { origin, failure, .. }, began) = (self.turns[self.turns_taken].clone(), Instant::now());
        if let Some(reason) = failure {
            self.session.world_mut().behave();
            if let Some(recipe) = self.engine().cloned().filter(|_| retries) {
                let before = self.world().clone();
                if self.call(setting, Session::tick).is_none() {
                    // Its failure has brought on this very turn.
                    return;
                }
                *self.session.world_mut() = before;
                let (label, step) = (recipe.label, self.world().ticks() + 1);
                self.session.notice(format!("{label} did not fail at step {step}, as it had ({reason:.20})"));
            }
        }
        self.turns_taken += 1;
        // First, so that its worker is free for the next.
        self.session.stop();
        let catalogue = &setting.catalogue;
        let kept = self.loaded.clone().filter(|(known, recipe)| *known == origin && recipe.source.is_alive());
        let recipe = match (kept, &origin) {
            (Some((_, recipe)), _) => Ok(recipe),
            (None, Origin::Picked(spec)) => catalogue.prepare(spec),
            (None, Origin::Fallback) => catalogue.prepare_fallback(),
            (None, Origin::Recorded(note)) => note.prepare(catalogue),
        };
        let built = recipe.and_then(|recipe| {
            self.loaded = Some((origin.clone(), recipe.clone()));
            self.watched(&recipe, setting, |session| session.take_over(session.make(recipe.clone())?))?;
            Ok(recipe)
        });
        self.cost += began.elapsed();
        match built {
            Ok(recipe) => self.note_engine(recipe),
            Err(failure) => {
                let engine = match &origin {
                    Origin::Picked(spec) => catalogue.label(spec),
                    Origin::Fallback => EngineSpec::builtin().name,
                    Origin::Recorded(note) => note.label(),
                };
                self.fail(Incident { engine, step: self.world().ticks(), failure }, setting);
            }
        }
    }

    /// The last turn that was taken has brought this engine.
    fn note_engine(&mut self, recipe: Recipe) {
        let turn = &mut self.turns[self.turns_taken - 1];
        turn.note = Some(EngineNote::of(&recipe));
        self.label = recipe.label.as_str().into();
        self.loaded = Some((turn.origin.clone(), recipe));
    }

    /// `None` if there is no engine, or it has failed.
    fn call<T>(
        &mut self,
        setting: &Setting,
        call: impl FnOnce(&mut Session) -> Result<T, Incident>,
    ) -> Option<T> {
        let source = Arc::clone(&self.engine()?.source);
        *lock(&setting.call) = Some(Call { lane: self.id, source, began: Instant::now() });
        let answer = call(&mut self.session);
        *lock(&setting.call) = None;
        answer.map_err(|incident| self.fail(incident, setting)).ok()
    }

    fn watched<T>(&mut self, recipe: &Recipe, setting: &Setting, call: impl FnOnce(&mut Session) -> T) -> T {
        let source = Arc::clone(&recipe.source);
        *lock(&setting.call) = Some(Call { lane: self.id, source, began: Instant::now() });
        let answer = call(&mut self.session);
        *lock(&setting.call) = None;
        answer
    }
}
