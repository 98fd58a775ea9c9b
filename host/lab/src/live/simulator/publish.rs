//! Publishing: from the driver to the status.

use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::Area;
use enginebay_physics::{Factory, Incident, Listing};
use enginebay_world::{Bounds, Key};

use super::Simulator;
use crate::live::{
    Active, EngineState, Inspection, Mark, MarkKind, RunState, RunStatus, Severity, Statistics, Status,
    Timeline,
};
use crate::{Input, Run};

/// No timeline is wider than this many pixels.
const MOST_MARKS: u64 = 1000;

/// A mean of step times.
#[derive(Default)]
pub struct Mean {
    sum: Duration,
    count: u32,
}

impl Mean {
    /// Returns the mean, and starts a new one.
    pub fn take(&mut self) -> Option<Duration> {
        let Mean { sum, count } = std::mem::take(self);
        sum.checked_div(count)
    }
}

/// A run as it was last published, and what it takes to publish it again.
pub struct Published {
    pub run: RunStatus,
    /// The engine that `run.active` describes, or that last ran.
    engine: Option<Factory>,
    /// Those that the user has had a message about since the scene or the engine came.
    pub notices: Vec<String>,
    pub since_sample: Mean,
    since_statistics: Mean,
}

impl Published {
    pub fn new(run: &Run) -> Published {
        let run = RunStatus::new(run.id, run.identity(), run.world());
        let (notices, since_sample, since_statistics) = Default::default();
        Published { run, engine: None, notices, since_sample, since_statistics }
    }

    pub fn count_step(&mut self, time: Duration) {
        for mean in [&mut self.since_sample, &mut self.since_statistics] {
            (mean.sum, mean.count) = (mean.sum + time, mean.count + 1);
        }
    }

    /// Describes the running engine, and adds the notices that the user has not had yet to an update.
    fn follow_engine(&mut self, factory: &Factory, notices: &[String], update: &mut Update) {
        if !self
            .engine
            .as_ref()
            .is_some_and(|it| it.shares_code_with(factory) && it.identity == factory.identity)
        {
            self.set_engine(factory);
        }
        let active = self.run.active.get_or_insert_with(|| Active {
            identity: Arc::clone(&factory.identity),
            description: Arc::new(factory.description().clone()),
            config: factory.config.clone(),
            notices: Vec::new(),
        });
        if active.notices != notices {
            active.notices = notices.to_vec();
            for notice in notices {
                // A setting changes an engine's label, and not what the user has been told of it.
                let unlabelled = notice.replacen(factory.label(), "", 1);
                if !self.notices.contains(&unlabelled) {
                    self.notices.push(unlabelled);
                    update.messages.push((Severity::Notice, notice.clone()));
                }
            }
        }
    }

    /// Another engine has taken over.
    pub fn set_engine(&mut self, factory: &Factory) {
        if self.engine.as_ref().is_none_or(|before| before.identity.listing != factory.identity.listing) {
            self.notices.clear();
        }
        (self.engine, self.run.active) = (Some(factory.clone()), None);
        self.since_statistics.take();
    }
}

impl Simulator {
    pub(super) fn renew_needs(&mut self) {
        let needs = Arc::new(self.driver.leader().world().needs());
        self.shared.status.edit(|status| status.needs = needs);
    }

    /// Publishes what inputs have done. Call it before a tick too, which may never end.
    pub(super) fn refresh(&mut self) {
        if self.is_stale {
            self.take_statistics();
            self.publish();
        }
    }

    pub(super) fn take_statistics(&mut self) {
        for place in 0..self.published.len() {
            let id = self.published[place].run.id;
            let own =
                if self.viewing.is_none() { self.driver.runs_mut()[place].statistics() } else { Vec::new() };
            let published = &mut self.published[place];
            let step_time = published.since_statistics.take().unwrap_or(published.run.statistics.step_time);
            let events = match &self.viewing {
                Some(checkpoint) => checkpoint.of(id).map(|it| it.events).unwrap_or_default(),
                None => self.driver.runs()[place].events,
            };
            if let Some(world) = self.shown_world(id) {
                self.published[place].run.statistics = Statistics::of(world, events, step_time, own);
            }
        }
    }

    pub(super) fn publish(&mut self) {
        self.publish_with(|_| ());
    }

    /// `edit` reaches the window together with the frames.
    pub(super) fn publish_with(&mut self, edit: impl FnOnce(&mut Status)) {
        let before = self.shared.status.read();
        let (tick, now) = (self.shown_tick(), Instant::now());
        let interpolates = !self.paused && self.fast_forward.is_none() && tick >= before.timeline.tick;
        let has_moved = tick != before.timeline.tick;
        (0..self.published.len()).for_each(|place| self.take_frame(place, interpolates, has_moved));
        let interpolation = match interpolates {
            false => (now, Duration::ZERO),
            true if !has_moved => before.interpolation,
            // An engine that cannot keep up will take about as long again.
            true => {
                let span = self.pace.span(tick - before.timeline.tick);
                (now, span.div_f64(self.real_time_factor.clamp(0.01, 1.0)))
            }
        };
        let (reached, end) = (self.driver.tick(), self.driver.end());
        let timeline = Timeline {
            tick,
            reached,
            end: end.max(reached),
            replaying: tick < end || (self.viewing.is_none() && self.driver.is_replaying()),
            inexact: self.rewind_warning(),
            seeking_to: self.fast_forward.map(|it| it.to),
            marks: self.marks(end.max(reached)),
        };
        let leader = self.driver.leader().id;
        let settings = self.shown_world(leader).map_or(before.settings, |world| *world.settings());
        drop(before);
        let update = self.gather_update();
        self.shared.status.edit(|status| {
            (status.timeline, status.settings, status.interpolation, status.paused) =
                (timeline, settings, interpolation, self.paused);
            status.real_time_factor = if self.paused { 0.0 } else { self.real_time_factor };
            (status.time_scale, status.steps) = (self.time_scale, self.driver.questions().steps);
            let document = &self.draft.now.document;
            (status.scene, status.path) = (Arc::clone(document.scene()), document.path().map(Into::into));
            status.document = self.draft.status(self.has_unsaved_drive);
            edit(status);
            update.apply(status, &self.published);
        });
        (self.published_at, self.publishing, self.is_stale) = (now, now.elapsed(), false);
    }

    fn take_frame(&mut self, place: usize, interpolates: bool, has_moved: bool) {
        let id = self.published[place].run.id;
        let cells = match (self.controls.view.filter(|_| self.controls.wants_cells), &self.viewing) {
            (Some(Bounds { min, max }), None) => {
                self.driver.runs_mut()[place].broad_phase(Area { min, max }).into()
            }
            _ => Arc::default(),
        };
        let present = self.viewing.is_none().then(|| self.driver.runs_mut()[place].world_mut().frame());
        let Some(world) = self.shown_world(id) else { return };
        let frame = Arc::new(present.unwrap_or_else(|| world.uncached_frame()));
        let contacts =
            if self.controls.wants_contacts { world.output().contacts[..].into() } else { Arc::default() };
        let chunks = world.active_chunks().collect();
        let selected = self.selected.and_then(|serial| Inspection::of(world, serial));
        let answer = self.controls.query.map(|query| Arc::new(query.put_to(world)));
        let keys_down = Key::all().filter(|&key| world.is_down(key)).collect();
        let (traces, judgements) = (self.driver.runs()[place].answers.traces.clone(), self.judge(id));
        let is_kept_or_this = |run: &Run| run.kept.is_some() != (run.id == id);
        let is_only_present = self.has_kept_run() && self.driver.runs().iter().all(is_kept_or_this);

        let run = &mut self.published[place].run;
        (run.is_only_present, run.answer) = (is_only_present, answer);
        (run.keys_down, run.traces, run.judgements) = (keys_down, traces, judgements);
        let last = std::mem::replace(&mut run.frame, frame);
        if !interpolates {
            run.earlier = Arc::clone(&run.frame);
        } else if has_moved {
            run.earlier = last;
        }
        (run.cells, run.contacts, run.chunks, run.selected) =
            (cells, contacts, chunks, selected.map(Arc::new));
    }

    fn marks(&self, end: u64) -> Arc<[Mark]> {
        let (tape, gap) = (self.driver.tape(), end / MOST_MARKS + 1);
        let (mut marks, mut rest) = (Vec::new(), tape);
        while let Some(first) = rest.first() {
            let near;
            (near, rest) = rest.split_at(rest.partition_point(|entry| entry.tick < first.tick + gap));
            // Moving the camera is recorded, but is nothing to look for. Swaps have marks of their own.
            let input =
                near.iter().take(8).find(|it| !matches!(it.input, Input::Focus { .. } | Input::Swap { .. }));
            marks.extend(input.map(|it| Mark { tick: it.tick, kind: MarkKind::Input }));
        }
        for run in self.driver.runs() {
            let failure = run.failure().map(|_| (run.world().ticks(), true));
            let kind = |has_failed| if has_failed { MarkKind::Failure } else { MarkKind::Swap };
            let swaps = run.swap_ticks(tape).into_iter().chain(failure);
            marks.extend(swaps.map(|(tick, failed)| Mark { tick, kind: kind(failed) }));
        }
        marks.sort_by_key(|mark| mark.tick);
        marks.into()
    }

    /// Shows the failures and notices that have come up, and the engines that the runs have come to. `refused` is a
    /// further failure, with its message.
    pub(super) fn publish_update(&mut self, refused: Option<(Incident, String)>) {
        let mut update = self.gather_update();
        refused.into_iter().for_each(|(incident, text)| update.add_failure(incident, text));
        self.shared.status.edit(|status| update.apply(status, &self.published));
    }

    fn gather_update(&mut self) -> Update {
        let (mut update, is_alone) = (Update::default(), self.published.len() == 1);
        for (published, run) in self.published.iter_mut().zip(self.driver.runs_mut()) {
            for incident in run.incidents.drain(..) {
                let outcome = match &incident.successor {
                    Some(engine) => format!("The scene goes on with {engine}."),
                    None if is_alone => {
                        "The scene has paused. You can save it, go back, or pick an engine.".into()
                    }
                    None => "The others go on. Pick an engine in its place, or reset the scene.".into(),
                };
                update.add_failure(incident.clone(), format!("{incident}\n{outcome}"));
            }
            let snapshot = self.viewing.as_ref().and_then(|it| it.of(run.id));
            let is_start = self.viewing.as_ref().is_some_and(|it| it.tick == 0);
            published.run.label = snapshot.map_or(run.identity(), |it| &it.engine).label.clone();
            published.run.spec = run.identity().spec.clone();
            published.run.state = match run.failure() {
                _ if run.is_waiting() => RunState::Loading,
                Some(it) if snapshot.is_none() && !(is_start && it.step > 0) => RunState::Failed(it.clone()),
                _ => RunState::Running,
            };
            match run.engine() {
                Some(factory) => published.follow_engine(factory, run.notices(), &mut update),
                None => published.run.active = None,
            }
        }
        update
    }
}

/// What the user is to be told, and the rows of engines that are to change with it.
#[derive(Default)]
struct Update {
    messages: Vec<(Severity, String)>,
    rows: Vec<(Listing, EngineState)>,
}

impl Update {
    fn add_failure(&mut self, Incident { engine, failure, was_cancelled, .. }: Incident, text: String) {
        if was_cancelled {
            self.messages.push((Severity::Notice, format!("{engine} was still busy, and has been ended.")));
            self.rows.push((engine.listing.clone(), EngineState::Idle));
        } else {
            self.messages.push((Severity::Error, text));
            self.rows.push((engine.listing.clone(), EngineState::Failed(failure)));
        }
    }

    fn apply(self, status: &mut Status, published: &[Published]) {
        let describes = |runs: &[RunStatus], active: &Active| {
            runs.iter()
                .flat_map(|run| &run.active)
                .any(|it| Arc::ptr_eq(&it.description, &active.description))
        };
        let before = std::mem::replace(&mut status.runs, published.iter().map(|it| it.run.clone()).collect());
        for active in
            published.iter().flat_map(|published| &published.run.active).filter(|it| !describes(&before, it))
        {
            let entry = status.entry(&active.identity.listing);
            (entry.state, entry.description) = (EngineState::Active, Some(Arc::clone(&active.description)));
        }
        for listing in before.iter().flat_map(|run| &run.active).map(|active| &active.identity.listing) {
            if !status.is_active(listing) && status.entry(listing).state == EngineState::Active {
                status.entry(listing).state = EngineState::Ready;
            }
        }
        // An engine that a recording names, and that is not installed, gets no row to pick.
        for (listing, state) in self.rows {
            if status.engines.iter().any(|entry| entry.listing == listing) {
                status.set_state(&listing, state);
            }
        }
        self.messages.into_iter().for_each(|(severity, text)| status.add_message(severity, text));
    }
}
