//! One engine's way along the tape.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use enginebay_api::{Area, Failure, Reason, Statistic};
use enginebay_loader::Cancel;
use enginebay_physics::{Catalogue, Factory, Fallback, Identity, Incident, Instance, Simulation, lock};
use enginebay_scene::Units;
use enginebay_world::quantity::Judgement;
use enginebay_world::{EventKind, World};

use super::history::Swap;
use super::keyframes::Keyframes;
use super::{Answers, Driver};
use crate::recording::Entry;
use crate::{Document, EngineChoice, EngineRecord, Input};

/// Names a run for as long as it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(pub(crate) u8);

impl RunId {
    pub const FIRST: RunId = RunId(0);

    /// Below the most runs that there have been at once, and no other run's.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// How many contacts and sensor overlaps have begun.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventCounts {
    pub contact_begin: u64,
    pub sensor_begin: u64,
}

/// A call on a plugin that has not returned yet, for another thread to give up on.
#[derive(Clone)]
pub(crate) struct Call {
    pub run: RunId,
    pub cancel: Arc<Cancel>,
    pub began: Instant,
}

/// An earlier text of the scene, which one run goes on with while the others are edited.
#[derive(Clone)]
pub(crate) struct Kept {
    pub document: Document,
    /// Its world, with the common serials of the driver's own document.
    pub start: Arc<World>,
}

/// A [`Simulation`], its place on the tape, and the engines that it has had.
pub struct Run {
    pub(crate) id: RunId,
    pub(super) simulation: Simulation,
    /// Whether the swaps on the tape apply to it.
    pub(crate) follows_swaps: bool,
    /// How many of the tape's entries it has taken.
    pub(super) cursor: usize,
    /// The first is the engine that it started on.
    pub(super) swaps: Vec<Swap>,
    /// The engine that it is to start again on. With none, it stays as it is.
    pub(super) choice: Option<EngineChoice>,
    /// The latest engine, which stays usable though its file is deleted.
    loaded: Option<(EngineChoice, Factory)>,
    pub(super) identity: Arc<Identity>,
    pub(super) failure: Option<Incident>,
    /// The reason for which an engine has failed in the coming step, until another takes over. The systems have run.
    pub(super) failed_step: Option<String>,
    pub(crate) incidents: Vec<Incident>,
    pub(crate) events: EventCounts,
    pub(crate) answers: Answers,
    pub(crate) kept: Option<Kept>,
    /// Whether it may be recorded.
    records: bool,
    last_step: Duration,
    /// What running it again would take.
    pub(super) cost: Duration,
    pub(super) keyframes: Keyframes,
    /// Those of the scene.
    pub(super) units: Units,
    call: Arc<Mutex<Option<Call>>>,
}

impl Run {
    /// A run that waits for the engine with this identity.
    pub(super) fn new(
        id: RunId,
        identity: Arc<Identity>,
        world: World,
        catalogue: &Catalogue,
        driver: &Driver,
    ) -> Run {
        let mut run = Run {
            id,
            answers: Answers::new(&driver.questions, &world, driver.document.scene().units.pixels_per_metre),
            kept: None,
            simulation: Simulation::new(driver.with_output(world), catalogue, Fallback::None),
            follows_swaps: false,
            cursor: 0,
            swaps: Vec::new(),
            choice: None,
            loaded: None,
            identity,
            failure: None,
            failed_step: None,
            incidents: Vec::new(),
            events: EventCounts::default(),
            records: driver.plan.records,
            last_step: Duration::ZERO,
            cost: Duration::ZERO,
            keyframes: Keyframes::default(),
            units: driver.document.scene().units,
            call: Arc::clone(&driver.call),
        };
        run.begin_recording();
        run
    }

    /// Call it whenever it has a new simulation.
    pub(super) fn begin_recording(&mut self) {
        if self.records {
            self.simulation.start_recording();
        }
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// For what changes no state, such as taking a frame.
    pub fn world_mut(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    /// That of the running engine, if there is one.
    pub fn engine(&self) -> Option<&Factory> {
        self.simulation.engine()
    }

    /// Of the engine that runs it, or that last did, or that has stopped it, or that it waits for.
    pub fn identity(&self) -> &Arc<Identity> {
        &self.identity
    }

    /// What has stopped it. Its world stays at the last good tick.
    pub fn failure(&self) -> Option<&Incident> {
        self.failure.as_ref()
    }

    /// Every failure, also those after which it went on.
    pub fn incidents(&self) -> &[Incident] {
        &self.incidents
    }

    /// What was approximated, capped or left out, and the inputs that the world refused.
    pub fn notices(&self) -> &[String] {
        self.simulation.notices()
    }

    /// The time that the last tick spent inside the engine.
    pub fn last_step(&self) -> Duration {
        self.last_step
    }

    /// The engine's own figures about the last step.
    pub fn statistics(&mut self) -> Vec<Statistic> {
        self.call(Simulation::statistics).unwrap_or_default()
    }

    /// The cells of the engine's broad phase in a view, if it tells.
    pub fn broad_phase(&mut self, view: Area) -> Vec<Area> {
        self.call(|simulation| simulation.broad_phase(view)).unwrap_or_default()
    }

    /// How many of the scene's lengths make a metre.
    pub(crate) fn per_metre(&self) -> f64 {
        self.units.pixels_per_metre
    }

    /// How each of the driver's expectations stands now.
    pub(crate) fn judge(&mut self) -> Vec<Option<Judgement>> {
        self.answers.followers.judge(self.simulation.world())
    }

    /// Whether its first engine has yet to arrive.
    pub(crate) fn is_waiting(&self) -> bool {
        self.engine().is_none() && self.failure.is_none()
    }

    pub(super) fn add_notice(&mut self, text: String) {
        self.simulation.add_notice(text);
    }

    /// Takes the entries that come before the next step, and returns an input's refusal. With `retries`, an engine
    /// that the tape says failed is given that step again.
    pub(super) fn take_due(&mut self, tape: &[Entry], retries: bool) -> Option<String> {
        let (tick, mut refusal) = (self.world().ticks(), None);
        let due =
            |cursor| tape.get(cursor).filter(|entry: &&Entry| entry.tick <= tick).map(|entry| &entry.input);
        // A check looks at the whole world, so one serves for a whole row of inputs.
        let mut may_need_more = false;
        while let Some(input) = due(self.cursor) {
            if matches!(input, Input::Swap { .. }) && std::mem::take(&mut may_need_more) {
                match self.follows_swaps && may_follow_failure(input) {
                    true => self.without_fallback(Run::check_features),
                    false => self.check_features(),
                }
            }
            self.cursor += 1;
            if self.kept.is_some() && tape[self.cursor - 1].is_edit {
                continue;
            }
            if let Input::Swap { engine, failure } = input {
                if self.follows_swaps && (self.failure.is_none() || may_follow_failure(input)) {
                    failure.iter().for_each(|reason| self.repeat_failed_step(reason, retries));
                    engine.iter().for_each(|engine| self.swap(engine.clone()));
                }
                continue;
            }
            if let Some(factory) = self.engine().filter(|_| input.is_rebuild()).cloned() {
                // It is recorded as a swap, and a failure is noted among the incidents.
                let _ = self.watched(factory.canceller(), |simulation| simulation.swap_to(&factory));
                continue;
            }
            if let Err(error) = self.simulation.take_input(input, self.units) {
                refusal = Some(format!("{error:#}"));
            }
            may_need_more |= input.may_add_needs();
        }
        if may_need_more {
            self.check_features();
        }
        // An earlier text may well lack the body that an input names.
        refusal.filter(|_| self.kept.is_none())
    }

    /// Whether an engine, or the fallback after it, has completed a step.
    pub(super) fn step(&mut self) -> bool {
        let began = Instant::now();
        self.answers.prepare(self.simulation.world_mut());
        let Some(spent) = self.call(Simulation::tick) else { return false };
        let world = self.simulation.world();
        self.answers.observe(world);
        for event in world.events() {
            self.events.contact_begin += u64::from(event.kind == EventKind::ContactBegin);
            self.events.sensor_begin += u64::from(event.kind == EventKind::SensorBegin);
        }
        (self.last_step, self.cost) = (spent, self.cost + began.elapsed());
        true
    }

    /// Loads an engine here and now, and moves the world onto it.
    pub(super) fn swap(&mut self, choice: EngineChoice) {
        let began = Instant::now();
        if self.engine().is_none() {
            self.choice = Some(choice.clone());
        }
        let kept = self.loaded.clone().filter(|(known, factory)| *known == choice && factory.is_alive());
        match kept.map_or_else(|| choice.prepare(self.simulation.catalogue()), |(_, factory)| Ok(factory)) {
            Ok(factory) => {
                if self.watched(factory.canceller(), |simulation| simulation.swap_to(&factory)).is_ok() {
                    self.note_swap(self.world().ticks(), choice, factory);
                }
            }
            Err(failure) => {
                let engine = choice.identify(self.simulation.catalogue());
                self.watched(None, |simulation| simulation.fail_to_load(engine, failure));
            }
        }
        self.cost += began.elapsed();
    }

    /// Moves the world onto an engine that was loaded elsewhere, and returns the factory of the one before. If that
    /// fails, the running engine stays in place.
    pub(crate) fn adopt(&mut self, instance: Instance) -> Result<Option<Factory>, Failure> {
        let (factory, earlier_notices) = (instance.factory.clone(), self.simulation.take_notices());
        let retired = self.watched(factory.canceller(), |simulation| simulation.adopt(instance));
        let retired =
            retired.inspect_err(|_| earlier_notices.into_iter().for_each(|it| self.add_notice(it)))?;
        self.follows_swaps = false;
        if (self.world().ticks(), self.cursor) == (0, 0) && self.failed_step.is_none() {
            // The engine before it has not affected the world, and is left out of the history.
            self.swaps.clear();
        }
        self.note_swap(self.world().ticks(), EngineChoice::Named(factory.identity.spec.clone()), factory);
        Ok(retired)
    }

    /// The engine that it waits for could not be loaded.
    pub(crate) fn refuse(&mut self, engine: Arc<Identity>, failure: Failure) {
        // Another scene may suit it, but one that hung is not tried again unasked.
        self.choice =
            (failure.reason == Reason::Unsupported).then(|| EngineChoice::Named(engine.spec.clone()));
        self.watched(None, |simulation| simulation.fail_to_load(engine, failure));
    }

    /// A fault in the teardown counts as its failure, unless there is a fallback.
    pub(super) fn finish(&mut self) {
        if let Err(incident) = self.simulation.finish() {
            self.failure = (self.simulation.fallback == Fallback::None).then(|| incident.clone());
            self.incidents.push(incident);
        }
    }

    pub(super) fn without_fallback<T>(&mut self, work: impl FnOnce(&mut Run) -> T) -> T {
        let fallback = std::mem::take(&mut self.simulation.fallback);
        let answer = work(self);
        self.simulation.fallback = fallback;
        answer
    }

    fn check_features(&mut self) {
        self.watched(self.canceller(), Simulation::check_features);
    }

    /// Leaves the world as it is after a step that has failed, and with no engine.
    fn repeat_failed_step(&mut self, reason: &str, retries: bool) {
        self.world_mut().run_systems();
        if retries {
            let before = self.simulation.snapshot_world();
            if self.without_fallback(|run| run.call(Simulation::tick)).is_some() {
                let (engine, step) = (&self.identity, self.world().ticks());
                self.add_notice(format!("{engine} did not fail at step {step}, as it had ({reason:.20})"));
                self.world_mut().restore(before.world());
                self.simulation.take_past_of(&before);
            }
        }
        self.simulation.fail_step(reason);
        self.failed_step = Some(reason.into());
    }

    fn note_swap(&mut self, tick: u64, choice: EngineChoice, factory: Factory) {
        if let Some(incident) = self.incidents.last_mut().filter(|last| self.failure.as_ref() == Some(last)) {
            incident.successor = Some(Arc::clone(&factory.identity));
        }
        let (record, failure) = (EngineRecord::of(&factory), self.failed_step.take());
        self.swaps.push(Swap { tick, after: self.cursor, choice: choice.clone(), record, failure });
        (self.identity, self.failure) = (Arc::clone(&factory.identity), None);
        (self.choice, self.loaded) = (Some(choice.clone()), Some((choice, factory)));
    }

    pub(super) fn canceller(&self) -> Option<Arc<Cancel>> {
        self.engine()?.canceller()
    }

    /// `None` if there is no engine, or it has failed and none has taken over.
    fn call<T>(&mut self, call: impl FnOnce(&mut Simulation) -> Result<T, Incident>) -> Option<T> {
        self.watched(self.engine()?.canceller(), call).ok()
    }

    /// Lets other threads see that the call has not returned, and takes note of its failures.
    pub(super) fn watched<T>(
        &mut self,
        cancel: Option<Arc<Cancel>>,
        call: impl FnOnce(&mut Simulation) -> T,
    ) -> T {
        let (tick, known) = (self.world().ticks(), self.simulation.failures().len());
        *lock(&self.call) = cancel.map(|cancel| Call { run: self.id, cancel, began: Instant::now() });
        let answer = call(&mut self.simulation);
        *lock(&self.call) = None;
        for place in known..self.simulation.failures().len() {
            let incident = self.simulation.failures()[place].clone();
            if incident.step > tick {
                self.failed_step = Some(incident.failure.reason.name().into());
            }
            if incident.successor.is_none() {
                (self.identity, self.failure) = (Arc::clone(&incident.engine), Some(incident.clone()));
            } else if incident.fell_back
                && let Ok(factory) = self.simulation.catalogue().prepare_fallback()
            {
                self.note_swap(tick, EngineChoice::Fallback, factory);
            }
            self.incidents.push(incident);
        }
        answer
    }
}

/// Whether an input is a swap that has happened before, perhaps because of a failure that now happens again.
fn may_follow_failure(input: &Input) -> bool {
    matches!(
        input,
        Input::Swap { engine: None | Some(EngineChoice::Recorded(_) | EngineChoice::Fallback), .. }
    )
}
