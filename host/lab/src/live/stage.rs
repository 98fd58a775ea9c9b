//! The thread that owns the session: it takes inputs between ticks, keeps time, and publishes frames.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use enginebay_api::{Area, Failure, Reason};
use enginebay_scene::Scene;
use enginebay_world::{Bounds, Frame, Key, Stepper, World};

use super::{Active, EngineState, EventCounts, Hub, Input, Severity, Statistics};
use crate::session::Made;
use crate::{EngineSpec, Fallback, Listing, Recipe, Session, lock};

/// No display shows frames more often than this, so faster ticks are taken in bursts.
const FRAME_INTERVAL: Duration = Duration::from_millis(4);
/// Figures that changed faster than this could not be read.
const STATISTICS_INTERVAL: Duration = Duration::from_millis(250);

pub(super) enum Order {
    Input(Input),
    /// `receipt` is dropped when the stage gets to this order.
    TakeOver {
        listing: Listing,
        made: Made,
        receipt: Sender<()>,
    },
    Quit,
}

pub(super) struct Stage {
    hub: Arc<Hub>,
    scene: Arc<Scene>,
    fallback: Fallback,
    session: Session,
    /// The engine that the snapshot shows as active.
    shown: Option<(Listing, Recipe)>,
    failures_shown: usize,
    notices_shown: usize,
    paused: bool,
    stepper: Stepper,
    /// When the stepper was last told the time.
    clock: Instant,
    ticks_due: u32,
    published: Instant,
    events: EventCounts,
    stretch: Stretch,
    /// The keys that are down, and the view with whether its cells are wanted. A reset changes neither.
    keys: BTreeSet<Key>,
    view: Option<(Bounds, bool)>,
}

/// The ticks since the statistics were last published.
struct Stretch {
    began: Instant,
    ticks: u32,
    in_engine: Duration,
}

impl Stretch {
    fn new() -> Stretch {
        Stretch { began: Instant::now(), ticks: 0, in_engine: Duration::ZERO }
    }
}

impl Stage {
    pub fn new(hub: Arc<Hub>, fallback: Fallback) -> Stage {
        let scene = Arc::clone(&hub.board.read().scene);
        let nothing = World::new(<_>::default()).expect("the default settings are valid");
        Stage {
            session: Session::new(nothing, &hub.catalogue, fallback),
            hub,
            scene,
            fallback,
            shown: None,
            failures_shown: 0,
            notices_shown: 0,
            paused: false,
            stepper: Stepper::default(),
            clock: Instant::now(),
            ticks_due: 0,
            published: Instant::now(),
            events: EventCounts::default(),
            stretch: Stretch::new(),
            keys: BTreeSet::new(),
            view: None,
        }
    }

    pub fn run(mut self, inbox: &Receiver<Order>) {
        self.open(Arc::clone(&self.scene));
        loop {
            let first = match self.time_to_spare() {
                Some(time) => inbox.recv_timeout(time),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            for order in first.ok().into_iter().chain(inbox.try_iter()) {
                match order {
                    Order::Input(input) => self.take(input),
                    Order::TakeOver { listing, made, receipt } => {
                        drop(receipt);
                        self.take_over(listing, made);
                    }
                    Order::Quit => return drop(self.session.finish()),
                }
            }
            self.keep_time();
        }
    }

    /// Until the next tick is due; `None` while paused.
    fn time_to_spare(&self) -> Option<Duration> {
        let gap =
            Duration::from_secs_f64((self.stepper.tick_ms() - self.stepper.remainder_ms()).max(0.0) / 1e3);
        let wait = gap.max(FRAME_INTERVAL).saturating_sub(self.clock.elapsed());
        (!self.paused).then_some(if self.ticks_due > 0 { Duration::ZERO } else { wait })
    }

    /// Takes at most one tick, so that inputs never wait for a backlog.
    fn keep_time(&mut self) {
        if self.paused {
            return;
        }
        if self.ticks_due == 0 {
            let last = std::mem::replace(&mut self.clock, Instant::now());
            self.ticks_due = self.stepper.advance((self.clock - last).as_secs_f64() * 1e3);
        }
        if self.ticks_due > 0 {
            self.ticks_due -= 1;
            self.tick();
            if self.ticks_due == 0 || self.published.elapsed() >= FRAME_INTERVAL {
                self.publish_frame();
            }
            if self.stretch.began.elapsed() >= STATISTICS_INTERVAL {
                self.publish_statistics();
            }
        }
    }

    fn take(&mut self, input: Input) {
        let world = self.session.world_mut();
        match input {
            Input::Pause(paused) => self.pause(paused),
            Input::Step => {
                self.paused = true;
                self.tick();
                self.pause(true);
            }
            Input::Reset => self.reset(),
            Input::Open(scene) => self.open(scene),
            Input::Pick(spec) => super::pick::pick(&self.hub, spec),
            Input::Grab { point, reach } => {
                world.body_at(point, reach).into_iter().for_each(|id| world.grab(id, point))
            }
            Input::Drag(target) => world.drag(target),
            Input::Release => world.release(),
            Input::Key { key, down } => {
                world.set_key(key, down);
                _ = if down { self.keys.insert(key) } else { self.keys.remove(&key) };
            }
            Input::Look { view, cells } => {
                self.view = Some((view, cells));
                self.tell_view();
            }
        }
        if self.paused {
            self.publish_frame();
        }
    }

    fn tell_view(&mut self) {
        if let Some((view, _)) = self.view {
            self.session.world_mut().look_at((view.min + view.max) * 0.5);
        }
    }

    fn pause(&mut self, paused: bool) {
        self.paused = paused;
        self.restart_clock();
        self.publish_statistics();
        self.publish_frame();
    }

    fn restart_clock(&mut self) {
        self.stepper = Stepper::new(self.session.world().settings().hz);
        (self.clock, self.ticks_due) = (Instant::now(), 0);
    }

    fn tick(&mut self) {
        match self.session.tick() {
            Ok(spent) => {
                self.stretch.ticks += 1;
                self.stretch.in_engine += spent;
                self.session.world().events().iter().for_each(|event| self.events.count(event.kind));
            }
            Err(_) => {
                self.paused = true;
                self.publish_frame();
            }
        }
        self.publish_news();
    }

    /// Shows another scene, and starts it. An engine that the last one refused may well suit this one.
    fn open(&mut self, scene: Arc<Scene>) {
        self.view.take_if(|_| !Arc::ptr_eq(&scene, &self.scene));
        let frame = Arc::new(self.renew_session(&scene));
        let needs = Arc::new(self.session.world().needs());
        self.hub.board.edit(|board| {
            scene.warnings.iter().for_each(|warning| board.say(Severity::Notice, warning.as_str()));
            (board.scene, board.needs, board.frame) = (Arc::clone(&scene), needs, frame);
            for entry in &mut board.engines {
                if matches!(entry.state, EngineState::Failed(Failure { reason: Reason::Unsupported, .. })) {
                    entry.state = EngineState::Ready;
                }
            }
        });
        self.scene = scene;
        self.resume_engine();
        self.pause(self.paused);
    }

    fn reset(&mut self) {
        self.renew_session(&Arc::clone(&self.scene));
        self.resume_engine();
        // The user has seen these when the scene was opened.
        self.notices_shown = self.session.notices().len();
        self.pause(self.paused);
    }

    /// Puts a session with no engine in place of the present one, and returns its first frame.
    fn renew_session(&mut self, scene: &Scene) -> Frame {
        self.session = Session::new(scene.world.clone().with_events(), &self.hub.catalogue, self.fallback);
        (self.failures_shown, self.notices_shown) = (0, 0);
        (self.events, self.stretch) = (EventCounts::default(), Stretch::new());
        self.keys.iter().for_each(|&key| self.session.world_mut().set_key(key, true));
        self.tell_view();
        self.session.world_mut().frame()
    }

    /// Gives a new session the engine that is shown as active, or else the built-in one. Every failure is on the
    /// session's record, and is published from there.
    fn resume_engine(&mut self) {
        let (session, catalogue) = (&mut self.session, &self.hub.catalogue);
        let started = match self.shown.clone() {
            Some((_, recipe)) => {
                let label = recipe.label.clone();
                let recipe =
                    if recipe.source.is_alive() { Ok(recipe) } else { catalogue.prepare(&recipe.spec) };
                let made = recipe.and_then(|recipe| session.make(recipe));
                made.and_then(|made| session.take_over(made)).map(drop).or_else(|failure| {
                    let incident = session.record(label, 0, failure);
                    session.fall_back(incident)
                })
            }
            None => session.swap(&EngineSpec::builtin()).or_else(|_| session.start_fallback()),
        };
        self.paused |= started.is_err();
    }

    fn take_over(&mut self, listing: Listing, made: Made) {
        let recipe = made.recipe.clone();
        if lock(&self.hub.wanted).1 != recipe.spec {
            return self.hub.board.edit(|board| board.settle(&listing, EngineState::Ready));
        }
        *lock(&self.hub.on_stage) = Some(recipe.clone());
        let earlier_notices = self.session.take_notices();
        match self.session.take_over(made) {
            Ok(retired) => {
                self.notices_shown = 0;
                let tick = self.session.world().ticks();
                self.show(Some((listing, recipe.clone())));
                let text = format!("{} took over at tick {tick}.", recipe.label);
                self.hub.board.edit(|board| board.say(Severity::Info, text));
                retired.into_iter().for_each(|retired| see_off(&self.hub, retired));
                self.stretch = Stretch::new();
                self.pause(self.paused);
            }
            Err(failure) => {
                earlier_notices.into_iter().for_each(|notice| self.session.notice(notice));
                *lock(&self.hub.on_stage) = self.session.engine().cloned();
                let text = format!("{} could not take over: {failure}", recipe.label);
                self.show_failure(&listing, &recipe, text, failure);
            }
        }
    }

    fn publish_frame(&mut self) {
        let frame = Arc::new(self.session.world_mut().frame());
        let mut cells = Arc::default();
        if let Some((Bounds { min, max }, true)) = self.view {
            cells = self.session.broad_phase(Area { min, max }).unwrap_or_default().into();
            self.publish_news();
        }
        self.hub.board.edit(|board| (board.frame, board.cells, board.paused) = (frame, cells, self.paused));
        self.published = Instant::now();
    }

    fn publish_statistics(&mut self) {
        let engine = self.session.statistics().unwrap_or_default();
        self.publish_news();
        let Stretch { began, ticks, in_engine } = std::mem::replace(&mut self.stretch, Stretch::new());
        let world = self.session.world();
        let simulated = f64::from(ticks) / world.settings().hz;
        let awake = world.bodies().filter(|body| body.is_movable() && !body.is_asleep()).count();
        let (bodies, joints, touches) = (world.body_count(), world.joints().count(), world.touch_count());
        let (pools, chunks) = (world.pool_counts(), world.chunk_counts());
        self.hub.board.edit(|board| {
            let earlier = &board.statistics;
            let step_time = in_engine.checked_div(ticks).unwrap_or(earlier.step_time);
            let real_time_factor = match ticks {
                _ if self.paused => 0.0,
                0 => 1.0,
                // A stretch ends at a tick, give or take one, so only a greater shortfall is one.
                _ if began.elapsed().as_secs_f64() < simulated * 1.05 => 1.0,
                _ => simulated / began.elapsed().as_secs_f64(),
            };
            let events = self.events;
            board.statistics = Statistics {
                bodies,
                awake,
                joints,
                touches,
                pools,
                chunks,
                step_time,
                real_time_factor,
                events,
                engine,
            };
        });
    }

    /// Shows the failures and notices that the session has recorded, and the engine that it has come to.
    fn publish_news(&mut self) {
        let failures = self.session.failures()[self.failures_shown..].to_vec();
        self.failures_shown += failures.len();
        let is_shown = match (self.session.engine(), &self.shown) {
            (Some(running), Some((_, shown))) => running.shares_code_with(shown),
            (running, shown) => running.is_none() && shown.is_none(),
        };
        if !failures.is_empty() || !is_shown {
            let failed = self.shown.clone();
            let engine = self.session.engine().cloned();
            let outcome = match &engine {
                Some(engine) => format!("The scene goes on with {}.", engine.label),
                None => "The scene has stopped. Pick an engine, or reset it.".to_owned(),
            };
            self.show(engine.map(|engine| (self.hub.catalogue.identify(&engine.spec), engine)));
            for incident in failures {
                let text = format!("{incident}\n{outcome}");
                match failed.as_ref().filter(|(_, recipe)| recipe.label == incident.engine) {
                    Some((listing, recipe)) => self.show_failure(listing, recipe, text, incident.failure),
                    None => self.hub.board.edit(|board| board.say(Severity::Error, text)),
                }
            }
        }
        let notices = self.session.notices();
        let is_shown = |active: &Active| active.notices == notices;
        if notices.len() > self.notices_shown || !self.hub.board.read().active.as_ref().is_none_or(is_shown) {
            self.hub.board.edit(|board| {
                notices[self.notices_shown..]
                    .iter()
                    .for_each(|text| board.say(Severity::Notice, text.as_str()));
                board.active.iter_mut().for_each(|active| active.notices = notices.to_vec());
            });
            self.notices_shown = notices.len();
        }
    }

    fn show(&mut self, engine: Option<(Listing, Recipe)>) {
        *lock(&self.hub.on_stage) = engine.as_ref().map(|(_, recipe)| recipe.clone());
        let active = engine.clone().map(|(listing, recipe)| Active {
            description: Arc::new(recipe.description().clone()),
            threads: recipe.config.threads,
            label: recipe.label,
            notices: Vec::new(),
            listing,
        });
        self.hub.board.edit(|board| {
            let former = board.engines.iter_mut().filter(|entry| entry.state == EngineState::Active);
            former.for_each(|entry| entry.state = EngineState::Ready);
            if let Some(active) = &active {
                let entry = board.entry(&active.listing);
                (entry.state, entry.description) =
                    (EngineState::Active, Some(Arc::clone(&active.description)));
            }
            board.active = active;
        });
        self.shown = engine;
    }

    fn show_failure(&self, listing: &Listing, recipe: &Recipe, text: String, failure: Failure) {
        self.hub.board.edit(|board| {
            if recipe.is_abandoned() {
                board.say(Severity::Notice, format!("{} was still busy, and has been ended.", recipe.label));
                board.settle(listing, EngineState::Idle);
            } else {
                board.say(Severity::Error, text);
                board.settle(listing, EngineState::Failed(failure));
            }
        });
    }
}

/// Waits, off the stage, for an engine that has been replaced to be destroyed.
fn see_off(hub: &Arc<Hub>, retired: Recipe) {
    hub.spawn("teardown", move |hub| {
        if let Err(failure) = retired.finish_teardown()
            && !retired.is_abandoned()
        {
            let text = format!("{} failed as it was torn down: {failure}", retired.label);
            hub.board.edit(|board| board.say(Severity::Error, text));
        }
    });
}
