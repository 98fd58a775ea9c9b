//! The thread that owns the lanes: it takes orders between ticks, and keeps time.

mod engines;
mod hand;
mod pace;
mod rewind;
mod show;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use enginebay_api::{Failure, Reason, StatisticUnit};
use enginebay_world::Serial;

use super::gauge::{self, Job, Sample, Subject};
use super::moments::Moments;
use super::pick::{Receipt, Wish};
use super::{
    EngineState, Hub, Input, Keepsake, LaneId, Mistake, Opening, PARTING_DISTANCE, Parting, TIME_SCALES,
    files,
};
use crate::document::Files;
use crate::lanes::{Lanes, Moment};
use crate::measure::divergence;
use crate::session::Made;
use crate::{Document, EngineSpec, Fallback, Incident, lock};
use hand::Hand;
use pace::{FRAME_INTERVAL, Pace};
use rewind::Hurry;
use show::Shown;

/// How long the first tick waits for the engines that were asked for at the start.
const CURTAIN: Duration = Duration::from_secs(1);
/// A large scene's frames lie this many times as far apart as they take to make, ...
const FRAME_SHARE: u32 = 6;
/// ... but no farther than this. The window fills in between them.
const LONGEST_FRAME: Duration = Duration::from_millis(30);
/// Samples a simulated second, at most.
const SAMPLE_HZ: f64 = 30.0;

pub(super) enum Order {
    Input(Input),
    Add {
        lane: LaneId,
        label: String,
    },
    Remove {
        lane: LaneId,
        receipt: Receipt,
    },
    TakeOver {
        wish: Wish,
        made: Made,
        receipt: Receipt,
    },
    /// An engine could not be loaded for a lane that has none.
    Refused {
        wish: Wish,
        incident: Incident,
    },
    Reload {
        of: Arc<Files>,
        document: Result<Document, Mistake>,
    },
    Measured {
        run: u64,
        samples: Vec<(LaneId, Sample)>,
    },
    /// The gauge can take another job.
    Rested,
    Quit,
}

pub(super) struct Stage {
    hub: Arc<Hub>,
    lanes: Lanes,
    /// By track.
    shown: Vec<Shown>,
    moments: Moments,
    /// The past that is shown in place of the lanes' present.
    viewing: Option<Moment>,
    hurry: Option<Hurry>,
    hand: Hand,
    selected: Option<Serial>,
    paused: bool,
    time_scale: f64,
    pace: Pace,
    real_time_factor: f64,
    /// Until when the first tick may be put off.
    curtain: Option<Instant>,
    published: Instant,
    /// What that took.
    publishing: Duration,
    /// Whether the snapshot lacks something that an input has done.
    is_stale: bool,
    gauge: Sender<Job>,
    is_gauge_free: bool,
    /// Counts the times that the past has been cut off.
    run: u64,
    /// The simulated time from which another sample is wanted.
    sample_due: f64,
}

impl Stage {
    pub fn new(hub: Arc<Hub>, document: Document, opening: Opening, fallback: Fallback) -> Stage {
        let mut lanes = Lanes::new(document, hub.catalogue.clone(), fallback, Arc::clone(&hub.call));
        match opening {
            Opening::Builtin => lanes.add_running(LaneId::FIRST, &EngineSpec::builtin()),
            Opening::Recorded => lanes.add_recorded(LaneId::FIRST),
            Opening::Waiting(label) => lanes.add_waiting(LaneId::FIRST, &label),
        }
        let mut stage = Stage {
            shown: vec![Shown::new(&lanes.tracks()[0])],
            lanes,
            moments: Moments::new(),
            viewing: None,
            hurry: None,
            hand: Hand::default(),
            selected: None,
            paused: false,
            time_scale: 1.0,
            pace: Pace::new(1.0),
            real_time_factor: 1.0,
            curtain: Some(Instant::now() + CURTAIN),
            published: Instant::now(),
            publishing: Duration::ZERO,
            is_stale: true,
            gauge: gauge::start(&hub),
            is_gauge_free: true,
            run: 0,
            sample_due: 0.0,
            hub,
        };
        stage.show_document(false);
        stage
    }

    pub fn run(mut self, inbox: &Receiver<Order>) {
        loop {
            let first = match self.time_to_spare() {
                Some(time) => inbox.recv_timeout(time),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            for order in first.ok().into_iter().chain(inbox.try_iter()) {
                if matches!(order, Order::Quit) {
                    return self.lanes.finish();
                }
                self.obey(order);
            }
            self.refresh();
            self.keep_time();
            self.refresh();
        }
    }

    /// Until the next tick is due; `None` while paused.
    fn time_to_spare(&self) -> Option<Duration> {
        match self.hurry {
            Some(_) => Some(Duration::ZERO),
            None if self.paused => None,
            None if self.curtain.is_some() => Some(FRAME_INTERVAL),
            None => Some(self.pace.time_to_spare()),
        }
    }

    /// Takes at most one tick, so that inputs never wait for a backlog.
    fn keep_time(&mut self) {
        if self.hurry.is_some() {
            return self.hurry_on();
        }
        if let Some(until) = self.curtain {
            if Instant::now() < until && lock(&self.hub.wishes).all.iter().any(|wish| wish.is_loading) {
                return;
            }
            self.curtain = None;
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
            if self.published.elapsed() >= least.max((self.publishing * FRAME_SHARE).min(LONGEST_FRAME)) {
                self.publish();
            }
        }
    }

    /// Ticks a second of the wall clock.
    fn rate(&self) -> f64 {
        self.lanes.leader().world().settings().hz * self.time_scale
    }

    fn restart_clock(&mut self) {
        self.pace = Pace::new(self.rate());
    }

    fn pause(&mut self, paused: bool) {
        (self.paused, self.hurry, self.is_stale) = (paused, None, true);
        self.restart_clock();
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Input(input) => self.take(input),
            Order::Add { lane, label } => {
                self.lanes.add_waiting(lane, &label);
                self.shown.extend(self.lanes.track(lane).map(Shown::new));
                self.is_stale = true;
            }
            Order::Remove { lane, receipt } => {
                drop(receipt);
                self.remove(lane);
            }
            Order::TakeOver { wish, made, receipt } => {
                drop(receipt);
                self.take_over(&wish, made);
            }
            Order::Refused { wish, incident } => self.refuse(&wish, incident),
            Order::Reload { of, document }
                if self.lanes.document().files().is_some_and(|it| Arc::ptr_eq(it, &of)) =>
            {
                match document {
                    Ok(document) => self.open(document, true),
                    Err(mistake) => self.hub.board.edit(|board| board.mistake = Some(mistake)),
                }
            }
            Order::Measured { run, samples } if run == self.run => {
                for (lane, sample) in samples {
                    if let Some(shown) = self.shown.iter_mut().find(|shown| shown.lane.id == lane) {
                        gauge::append(Arc::make_mut(&mut shown.lane.history), sample);
                    }
                }
                self.is_stale |= self.paused && self.hurry.is_none();
            }
            Order::Rested => self.is_gauge_free = true,
            Order::Reload { .. } | Order::Measured { .. } | Order::Quit => {}
        }
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Pause(true) => self.pause(true),
            Input::Pause(false) => self.play(),
            Input::Step => self.step(),
            Input::StepBack => self.view(self.moments.before(self.shown_tick()).clone()),
            Input::Seek(tick) => self.seek(tick),
            Input::TimeScale(scale) if !scale.is_nan() => {
                self.time_scale = scale.clamp(*TIME_SCALES.start(), *TIME_SCALES.end());
                self.is_stale = true;
            }
            Input::Reset => {
                self.lanes.reset();
                self.begin_again();
            }
            Input::Rerun => {
                self.lanes.rerun();
                self.begin_again();
            }
            Input::DropFuture => {
                self.resume();
                self.lanes.drop_future();
                self.is_stale = true;
            }
            Input::Open(document) => self.open(document, false),
            Input::Select(selected) => (self.selected, self.is_stale) = (selected, true),
            Input::Save { what, lane, path, existing } => {
                let file = (what, lane, path, existing);
                let unrun = || anyhow::anyhow!("No engine has run in that lane.");
                if what == Keepsake::Scene {
                    let (document, world) = (self.lanes.document().clone(), self.shown_world(lane).cloned());
                    files::save(&self.hub, file, move || document.text_at(&world.ok_or_else(unrun)?));
                } else {
                    let recording = self.lanes.record(lane, self.viewing.as_ref());
                    files::save(&self.hub, file, move || Ok(recording.ok_or_else(unrun)?.to_text()));
                }
            }
            other => self.handle(other),
        }
    }

    fn tick(&mut self) {
        if !self.lanes.is_replaying() {
            self.follow_hand();
        }
        let (contacts, was_replaying) = (self.hand.wants_contacts, self.lanes.is_replaying());
        self.lanes.tracks_mut().iter_mut().for_each(|it| it.world_mut().request_details(contacts, false));
        if !self.lanes.advance() {
            // A lane that still waits for its engine will start by itself.
            let paused = self.paused || self.lanes.tracks().iter().all(|track| !track.is_waiting());
            return self.pause(paused);
        }
        for (shown, track) in self.shown.iter_mut().zip(self.lanes.tracks()) {
            track.engine().into_iter().for_each(|_| shown.count_step(track.last_step()));
        }
        self.find_partings();
        if let Some(moment) = self.moments.offer(&mut self.lanes).cloned() {
            self.sample(&moment);
        }
        if was_replaying {
            self.end_recording();
        }
    }

    fn find_partings(&mut self) {
        let (tracks, tick) = (self.lanes.tracks(), self.lanes.tick());
        let first = tracks[0].world();
        for (shown, world) in self.shown.iter_mut().zip(tracks.iter().map(|track| track.world())).skip(1) {
            if shown.lane.parted.is_none() && [first.ticks(), world.ticks()] == [tick; 2] {
                let apart = divergence(first, world).filter(|apart| apart.distance > PARTING_DISTANCE);
                shown.lane.parted = apart.map(|apart| {
                    let body = world.locate(apart.body).and_then(|id| world.body(id));
                    Parting { tick, body: apart.body, label: body.map(|it| it.label()).unwrap_or_default() }
                });
            }
        }
    }

    fn sample(&mut self, moment: &Moment) {
        let Some(time) = moment.stills.first().map(|still| still.world.time()) else { return };
        if !self.is_gauge_free || time < self.sample_due {
            return;
        }
        let mut subjects = Vec::new();
        for shown in &mut self.shown {
            let Some(still) = moment.still(shown.lane.id) else { continue };
            let figures = self.lanes.statistics(still.id).into_iter();
            let phases = figures.filter(|figure| figure.unit == StatisticUnit::Seconds).collect();
            let (world, step_time) =
                (Arc::clone(&still.world), shown.since_sample.take().unwrap_or_default());
            subjects.push(Subject { lane: still.id, world, step_time, phases });
        }
        let reference = self.shown.first().map(|shown| shown.lane.id);
        // A little early, or rounding would make it miss the tick that it is due at.
        (self.is_gauge_free, self.sample_due) = (false, time + 0.999 / SAMPLE_HZ);
        let _ = self.gauge.send(Job { run: self.run, reference, subjects });
    }

    /// Shows another scene, and starts it. An engine that the last one refused may well suit this one.
    fn open(&mut self, document: Document, is_reload: bool) {
        if !is_reload {
            self.hand.forget_view();
            self.selected = None;
        }
        self.lanes.open(document, !is_reload || self.lanes.tracks()[0].is_scripted());
        self.hub.board.edit(|board| {
            board.opened += u64::from(!is_reload);
            for entry in &mut board.engines {
                if matches!(entry.state, EngineState::Failed(Failure { reason: Reason::Unsupported, .. })) {
                    entry.state = EngineState::Ready;
                }
            }
        });
        self.show_document(is_reload);
    }

    /// The lanes are at tick 0 again.
    fn begin_again(&mut self) {
        self.hand.let_go();
        self.forget_after(0);
        self.shown.iter_mut().for_each(|shown| shown.lane.parted = None);
        self.pause(self.paused);
        self.renew_needs();
    }
}
