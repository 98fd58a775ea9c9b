//! The thread that owns the driver: it takes tasks between ticks, and keeps time.

mod asking;
mod controls;
mod editing;
mod engines;
mod keeping;
mod pace;
mod placing;
mod publish;
mod rewind;
mod sampling;
mod storing;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use enginebay_api::Failure;
use enginebay_physics::{EngineSpec, Fallback, Identity, Instance, lock};
use enginebay_world::Serial;
use enginebay_world::quantity::Quantity;

use super::checkpoints::Checkpoints;
use super::draft::Draft;
use super::pick::{Pick, Receipt};
use super::sampler::{self, Job, Sample};
use super::{
    Keep, PARTING_DISTANCE, ReloadError, Request, RunId, SaveKind, Severity, Shared, Start, TIME_SCALES,
};
use crate::document::Files;
use crate::driver::{Checkpoint, Driver};
use crate::measure::{Parting, divergence};
use crate::{Document, EngineChoice, Input, Plan};
use controls::Controls;
use pace::{FRAME_INTERVAL, Pace};
use publish::Published;
use rewind::FastForward;

/// How long the first tick waits for the engines that were asked for at the start.
const START_WAIT: Duration = Duration::from_secs(1);
/// A large scene's frames lie this many times as far apart as they take to make, ...
const FRAME_SHARE: u32 = 6;
/// ... but no farther than this. The window fills in between them.
const LONGEST_FRAME: Duration = Duration::from_millis(30);

pub(super) enum Task {
    Request(Request),
    Add {
        run: RunId,
        engine: Arc<Identity>,
        keeps: Option<Keep>,
    },
    Remove {
        run: RunId,
        receipt: Receipt,
    },
    TakeOver {
        pick: Pick,
        instance: Instance,
        receipt: Receipt,
    },
    /// An engine could not be loaded for a run that has none.
    Refused {
        pick: Pick,
        failure: Failure,
    },
    Reload {
        of: Arc<Files>,
        document: Result<Document, ReloadError>,
    },
    Saved {
        file: (SaveKind, RunId, PathBuf),
        written: anyhow::Result<Option<String>>,
    },
    Measured {
        epoch: u64,
        samples: Vec<(RunId, Sample)>,
    },
    /// The sampler can take another job.
    SamplerFree,
    Quit,
}

pub(super) struct Simulator {
    shared: Arc<Shared>,
    /// It runs the text as it was at the last start.
    driver: Driver,
    draft: Draft,
    has_unsaved_drive: bool,
    /// The recording that is being saved, and the length of the tape, if it holds all of that.
    recorded: Option<(PathBuf, usize)>,
    /// By run.
    published: Vec<Published>,
    checkpoints: Checkpoints,
    /// The past that is shown in place of the runs' present.
    viewing: Option<Checkpoint>,
    fast_forward: Option<FastForward>,
    controls: Controls,
    selected: Option<Serial>,
    plots: Vec<Quantity>,
    paused: bool,
    time_scale: f64,
    pace: Pace,
    real_time_factor: f64,
    /// Until when the first tick may be put off.
    start_deadline: Option<Instant>,
    published_at: Instant,
    /// What that took.
    publishing: Duration,
    /// Whether the status lacks something that an input has done.
    is_stale: bool,
    sampler: Sender<Job>,
    is_sampler_free: bool,
    /// Counts the rewinds and restarts, so that a sample from before one is dropped.
    epoch: u64,
    /// The simulated time of the last sample that was asked for.
    sampled_until: f64,
}

impl Simulator {
    pub fn new(shared: Arc<Shared>, draft: Draft, start: Start, fallback: Fallback) -> Simulator {
        let plan = Plan { fallback, records: true, ..Plan::default() };
        let mut driver =
            Driver::new(draft.now.document.clone(), &shared.catalogue, plan, Arc::clone(&shared.call));
        match start {
            Start::Builtin => driver.add_first(Some(EngineChoice::Named(EngineSpec::builtin()))),
            Start::OwnEngine => driver.add_first(None),
            Start::Waiting(engine) => driver.add_waiting(RunId::FIRST, engine),
        }
        let mut simulator = Simulator {
            published: vec![Published::new(&driver.runs()[0])],
            driver,
            draft,
            has_unsaved_drive: false,
            recorded: None,
            checkpoints: Checkpoints::new(),
            viewing: None,
            fast_forward: None,
            controls: Controls::default(),
            selected: None,
            plots: Vec::new(),
            paused: false,
            time_scale: 1.0,
            pace: Pace::new(1.0),
            real_time_factor: 1.0,
            start_deadline: Some(Instant::now() + START_WAIT),
            published_at: Instant::now(),
            publishing: Duration::ZERO,
            is_stale: true,
            sampler: sampler::start(&shared),
            is_sampler_free: true,
            epoch: 0,
            sampled_until: f64::MIN,
            shared,
        };
        simulator.begin_again();
        simulator.show_document(false);
        simulator
    }

    pub fn run(mut self, inbox: &Receiver<Task>) {
        loop {
            let first = match self.time_to_spare() {
                Some(time) => inbox.recv_timeout(time),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            let mut tasks: Vec<_> = first.ok().into_iter().chain(inbox.try_iter()).collect();
            editing::drop_replaced_changes(&mut tasks);
            for task in tasks {
                if matches!(task, Task::Quit) {
                    return self.driver.finish();
                }
                self.perform(task);
            }
            self.refresh();
            self.keep_time();
            self.refresh();
        }
    }

    /// Until the next tick is due; `None` while paused.
    fn time_to_spare(&self) -> Option<Duration> {
        match self.fast_forward {
            Some(_) => Some(Duration::ZERO),
            None if self.paused => None,
            None if self.start_deadline.is_some() => Some(FRAME_INTERVAL),
            None => Some(self.pace.time_to_spare()),
        }
    }

    /// Takes at most one tick, so that inputs never wait for a backlog.
    fn keep_time(&mut self) {
        if self.fast_forward.is_some() {
            return self.step_forward();
        }
        if let Some(until) = self.start_deadline {
            if Instant::now() < until && lock(&self.shared.picks).all.iter().any(|pick| pick.is_loading) {
                return;
            }
            self.start_deadline = None;
            self.restart_clock();
        }
        self.pace.set_rate(self.rate());
        if !self.paused && self.pace.take_tick() {
            self.tick();
            if let Some(factor) = self.pace.end_stretch() {
                self.real_time_factor = factor;
                self.take_statistics();
            }
            let least = if self.pace.has_backlog() { FRAME_INTERVAL } else { Duration::ZERO };
            let interval = least.max((self.publishing * FRAME_SHARE).min(LONGEST_FRAME));
            // A tick that has paused the scene is published by `refresh`, with its statistics.
            if !self.is_stale && self.published_at.elapsed() >= interval {
                self.publish();
            }
        }
    }

    /// Ticks a second of the wall clock.
    fn rate(&self) -> f64 {
        self.driver.leader().world().settings().hz * self.time_scale
    }

    fn restart_clock(&mut self) {
        self.pace = Pace::new(self.rate());
    }

    fn pause(&mut self, paused: bool) {
        (self.paused, self.fast_forward, self.is_stale) = (paused, None, true);
        self.restart_clock();
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::Request(request) => self.handle(request),
            Task::Add { run, engine, keeps } => {
                self.driver.add_waiting(run, engine);
                self.published.extend(self.driver.run(run).map(Published::new));
                keeps.into_iter().for_each(|what| self.keep(run, what));
                self.is_stale = true;
            }
            Task::Remove { run, receipt } => {
                drop(receipt);
                self.remove(run);
            }
            Task::TakeOver { pick, instance, receipt } => {
                drop(receipt);
                self.take_over(&pick, instance);
            }
            Task::Refused { pick, failure } => self.refuse(&pick, failure),
            Task::Reload { of, document }
                if self.draft.now.document.files().is_some_and(|it| Arc::ptr_eq(it, &of)) =>
            {
                match document {
                    Ok(document) => self.reload(document),
                    Err(error) => self.shared.status.edit(|status| status.reload_error = Some(error)),
                }
            }
            Task::Measured { epoch, samples } if epoch == self.epoch => {
                for (run, sample) in samples {
                    if let Some(published) = self.published.iter_mut().find(|it| it.run.id == run) {
                        sampler::append(Arc::make_mut(&mut published.run.history), sample);
                    }
                }
                self.is_stale |= self.paused && self.fast_forward.is_none();
            }
            Task::Saved { file, written } => self.end_save(file, written),
            Task::SamplerFree => {
                self.is_sampler_free = true;
                self.sample();
            }
            Task::Reload { .. } | Task::Measured { .. } | Task::Quit => {}
        }
    }

    fn handle(&mut self, request: Request) {
        match request {
            Request::Pause(true) => self.pause(true),
            Request::Pause(false) => self.play(),
            Request::Step => self.step(),
            Request::StepBack => self.view(self.checkpoints.before(self.shown_tick()).clone()),
            Request::Seek(tick) => self.seek(tick),
            Request::TimeScale(scale) if !scale.is_nan() => {
                self.time_scale = scale.clamp(*TIME_SCALES.start(), *TIME_SCALES.end());
                self.is_stale = true;
            }
            Request::Reset => self.reset(),
            Request::Rerun => self.rerun(),
            Request::DropFuture => {
                self.resume();
                self.note_lost_inputs();
                self.driver.drop_future();
                self.show_draft();
            }
            Request::Open(document) => self.open(document, false),
            Request::Edit(change) => self.change(&change),
            Request::Undo => self.undo(false),
            Request::Redo => self.undo(true),
            Request::Resolve(winner) => self.resolve(winner),
            Request::Restore(unsaved) => self.restore(&unsaved),
            Request::TakeKept(run) => self.take_kept(run),
            Request::Plot(plots) => {
                self.plots = plots;
                self.renew_questions();
            }
            Request::Select(selected) => (self.selected, self.is_stale) = (selected, true),
            Request::Save { what, run, path, existing } => self.save(what, run, path, existing),
            Request::Query(query) => (self.controls.query, self.is_stale) = (query, true),
            Request::Look { view, cells, contacts, blows } => {
                let controls = &mut self.controls;
                controls.wants_blows = blows;
                self.is_stale |=
                    self.paused && (cells || controls.wants_cells || contacts != controls.wants_contacts);
                (controls.view, controls.wants_cells, controls.wants_contacts) =
                    (Some(view), cells, contacts);
            }
            Request::Spawn { prefab, position, velocity, size } => {
                self.spawn(prefab, position, velocity, size)
            }
            Request::KeepInScene(body) => self.keep_in_scene(body),
            Request::Input(Input::Delete { body, linked }) if self.delete_entries(body, linked) => {}
            Request::Input(input) => self.take_input(input),
            // `Live::send` has taken those about engines.
            _ => {}
        }
    }

    fn tick(&mut self) {
        if !self.driver.is_replaying() {
            self.follow_controls();
        }
        let (contacts, was_replaying) = (self.controls.wants_contacts, self.driver.is_replaying());
        for run in self.driver.runs_mut() {
            run.world_mut().request_details(contacts, false);
            run.world_mut().request_blows(self.controls.wants_blows);
        }
        if !self.driver.step() {
            // A run that still waits for its engine will start by itself.
            let paused = self.paused || self.driver.runs().iter().all(|run| !run.is_waiting());
            return self.pause(paused);
        }
        for (published, run) in self.published.iter_mut().zip(self.driver.runs()) {
            if run.engine().is_some() {
                published.count_step(run.last_step());
            }
        }
        self.find_partings();
        if self.checkpoints.offer(&mut self.driver).is_some() {
            self.sample();
        }
        if was_replaying {
            self.end_recording();
        }
        // Most cases are over within a second, and what follows is not what they measure.
        let document = self.driver.document();
        if document.is_case() && self.driver.tick() == document.steps() {
            self.pause(true);
            self.tell(Severity::Info, "The case ends here. Drag the timeline, or reset, to see it again");
        }
    }

    fn find_partings(&mut self) {
        let (runs, tick) = (self.driver.runs(), self.driver.tick());
        let first = runs[0].world();
        for (published, world) in self.published.iter_mut().zip(runs.iter().map(|run| run.world())).skip(1) {
            if published.run.parted.is_none() && [first.ticks(), world.ticks()] == [tick; 2] {
                let apart = divergence(first, world);
                published.run.parted = apart.and_then(|apart| Parting::at(apart, PARTING_DISTANCE, world));
            }
        }
    }

    fn tell(&self, severity: Severity, text: impl Into<Arc<str>>) {
        self.shared.status.edit(|status| status.add_message(severity, text));
    }

    /// The runs are at tick 0 again.
    fn begin_again(&mut self) {
        self.controls.is_grabbing = false;
        self.forget_after(0);
        self.published.iter_mut().for_each(|it| it.run.parted = None);
        self.pause(self.paused);
        self.renew_needs();
        self.renew_questions();
    }
}
