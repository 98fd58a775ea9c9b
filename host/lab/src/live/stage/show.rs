//! Publishing: from the lanes to the snapshot.

use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::{Area, Failure};
use enginebay_world::Bounds;

use super::Stage;
use crate::lanes::{News, Track};
use crate::live::{
    Active, EngineState, Inspection, Lane, LaneState, Mark, MarkKind, Severity, Snapshot, Statistics,
    Timeline,
};
use crate::recording::Act;
use crate::{Listing, Recipe, lock};

/// No timeline is wider than this many pixels.
const MOST_MARKS: u64 = 1000;

/// A mean of step times.
#[derive(Default)]
pub struct Mean {
    sum: Duration,
    count: u32,
}

impl Mean {
    /// And starts again.
    pub fn take(&mut self) -> Option<Duration> {
        let Mean { sum, count } = std::mem::take(self);
        sum.checked_div(count)
    }
}

/// A lane as it was last published, and what it takes to publish it again.
pub struct Shown {
    pub lane: Lane,
    /// The engine that `lane.active` describes, or that last ran.
    engine: Option<(Listing, Recipe)>,
    /// Those that the user has had a message about since the scene or the engine came.
    notices: Vec<String>,
    pub since_sample: Mean,
    since_statistics: Mean,
}

impl Shown {
    pub fn new(track: &Track) -> Shown {
        let lane = Lane::new(track.id, track.label().to_string(), Arc::new(track.world().uncached_frame()));
        let (notices, since_sample, since_statistics) = Default::default();
        Shown { lane, engine: None, notices, since_sample, since_statistics }
    }

    pub fn count_step(&mut self, time: Duration) {
        for mean in [&mut self.since_sample, &mut self.since_statistics] {
            (mean.sum, mean.count) = (mean.sum + time, mean.count + 1);
        }
    }

    /// A picked engine has taken over.
    pub fn expect(&mut self, listing: &Listing, recipe: &Recipe) {
        if self.engine.as_ref().is_none_or(|(before, _)| before != listing) {
            self.notices.clear();
        }
        (self.engine, self.lane.active) = (Some((listing.clone(), recipe.clone())), None);
        self.lane.spec = recipe.spec.clone();
        self.since_statistics.take();
    }
}

impl Stage {
    /// The lanes have started another document.
    pub(super) fn show_document(&mut self, is_reload: bool) {
        let document = self.lanes.document().clone();
        *lock(&self.hub.watched) = document.files().cloned();
        self.shown.iter_mut().for_each(|shown| shown.notices.clear());
        self.begin_again();
        self.take_statistics();
        self.publish_with(|board| {
            (board.scene, board.path) = (Arc::clone(document.scene()), document.path().map(Into::into));
            board.mistake = None;
            if let Some(name) = document.path().and_then(|path| path.file_name()).filter(|_| is_reload) {
                board.say(Severity::Info, format!("Reloaded {}.", name.display()));
            }
            document
                .scene()
                .warnings
                .iter()
                .for_each(|warning| board.say(Severity::Notice, warning.as_str()));
        });
    }

    pub(super) fn renew_needs(&mut self) {
        let needs = Arc::new(self.lanes.leader().world().needs());
        self.hub.board.edit(|board| board.needs = needs);
    }

    /// Publishes what inputs have done. Call it before a tick too, which may never end.
    pub(super) fn refresh(&mut self) {
        if self.is_stale {
            self.take_statistics();
            self.publish();
        }
    }

    pub(super) fn take_statistics(&mut self) {
        for place in 0..self.shown.len() {
            let id = self.shown[place].lane.id;
            let own = if self.viewing.is_none() { self.lanes.statistics(id) } else { Vec::new() };
            let shown = &mut self.shown[place];
            let step_time = shown.since_statistics.take().unwrap_or(shown.lane.statistics.step_time);
            let events = match &self.viewing {
                Some(moment) => moment.still(id).map(|still| still.events).unwrap_or_default(),
                None => self.lanes.tracks()[place].events(),
            };
            if let Some(world) = self.shown_world(id) {
                self.shown[place].lane.statistics = Statistics::of(world, events, step_time, own);
            }
        }
    }

    pub(super) fn publish(&mut self) {
        self.publish_with(|_| ());
    }

    /// `edit` reaches the window together with the frames.
    fn publish_with(&mut self, edit: impl FnOnce(&mut Snapshot)) {
        let before = self.hub.board.read();
        let (tick, now) = (self.shown_tick(), Instant::now());
        let glides = !self.paused && self.hurry.is_none() && tick >= before.timeline.tick;
        let has_moved = tick != before.timeline.tick;
        (0..self.shown.len()).for_each(|place| self.take_frame(place, glides, has_moved));
        let glide = match glides {
            false => (now, Duration::ZERO),
            true if !has_moved => before.glide,
            // An engine that cannot keep up will take about as long again.
            true => {
                let span = self.pace.span(tick - before.timeline.tick);
                (now, span.div_f64(self.real_time_factor.clamp(0.01, 1.0)))
            }
        };
        let (reached, end) = (self.lanes.tick(), self.lanes.end());
        let timeline = Timeline {
            tick,
            reached,
            end: end.max(reached),
            replaying: tick < end || (self.viewing.is_none() && self.lanes.is_replaying()),
            hurrying_to: self.hurry.map(|hurry| hurry.to),
            marks: self.marks(end.max(reached)),
        };
        let leader = self.lanes.leader().id;
        let settings = self.shown_world(leader).map_or(before.settings, |world| *world.settings());
        drop(before);
        let news = self.gather_news();
        self.hub.board.edit(|board| {
            (board.timeline, board.settings, board.glide, board.paused) =
                (timeline, settings, glide, self.paused);
            board.real_time_factor = if self.paused { 0.0 } else { self.real_time_factor };
            board.time_scale = self.time_scale;
            edit(board);
            news.tell(board, &self.shown);
        });
        (self.published, self.publishing, self.is_stale) = (now, now.elapsed(), false);
    }

    fn take_frame(&mut self, place: usize, glides: bool, has_moved: bool) {
        let id = self.shown[place].lane.id;
        let cells = match (self.hand.cells_in(), &self.viewing) {
            (Some(Bounds { min, max }), None) => self.lanes.cells(id, Area { min, max }).into(),
            _ => Arc::default(),
        };
        let present = self.viewing.is_none().then(|| self.lanes.tracks_mut()[place].world_mut().frame());
        let Some(world) = self.shown_world(id) else { return };
        let frame = Arc::new(present.unwrap_or_else(|| world.uncached_frame()));
        let contacts =
            if self.hand.wants_contacts { world.output().contacts[..].into() } else { Arc::default() };
        let chunks = world.active_chunks().collect();
        let selected = self.selected.and_then(|serial| Inspection::of(world, serial));

        let lane = &mut self.shown[place].lane;
        let last = std::mem::replace(&mut lane.frame, frame);
        if !glides {
            lane.earlier = Arc::clone(&lane.frame);
        } else if has_moved {
            lane.earlier = last;
        }
        (lane.cells, lane.contacts, lane.chunks, lane.selected) =
            (cells, contacts, chunks, selected.map(Arc::new));
    }

    fn marks(&self, end: u64) -> Arc<[Mark]> {
        let (tape, gap) = (self.lanes.tape(), end / MOST_MARKS + 1);
        let (mut marks, mut rest) = (Vec::new(), tape);
        while let Some(first) = rest.first() {
            let near;
            (near, rest) = rest.split_at(rest.partition_point(|act| act.tick < first.tick + gap));
            // Moving the camera is recorded, but is nothing to look for.
            let input = near.iter().take(8).find(|it| !matches!(it.act, Act::Focus { .. }));
            marks.extend(input.map(|it| Mark { tick: it.tick, kind: MarkKind::Input }));
        }
        for track in self.lanes.tracks() {
            let failure = track.failure().map(|_| (track.world().ticks(), true));
            let kind = |has_failed| if has_failed { MarkKind::Failure } else { MarkKind::Swap };
            marks
                .extend(track.swaps().chain(failure).map(|(tick, failed)| Mark { tick, kind: kind(failed) }));
        }
        marks.sort_by_key(|mark| mark.tick);
        marks.into()
    }

    /// Shows the failures and notices that have come up, and the engines that the lanes have come to.
    pub(super) fn publish_news(&mut self) {
        let news = self.gather_news();
        self.hub.board.edit(|board| news.tell(board, &self.shown));
    }

    fn gather_news(&mut self) -> Bulletin {
        let mut bulletin = Bulletin::default();
        let is_alone = self.shown.len() == 1;
        for News { lane, incident, recipe, successor } in self.lanes.take_news() {
            let outcome = match successor {
                Some(engine) => format!("The scene goes on with {engine}."),
                None if is_alone => "The scene has stopped. Pick an engine, or reset it.".into(),
                None => "Its lane has stopped. Pick an engine for it, or reset the scene.".into(),
            };
            let known =
                self.shown.iter().find(|shown| shown.lane.id == lane).and_then(|it| it.engine.as_ref());
            let known = known.filter(|(_, known)| known.label == incident.engine).map(|(it, _)| it.clone());
            let wished = lock(&self.hub.wishes).of(lane).cloned();
            let wished =
                wished.filter(|it| it.spec.label(&it.listing.name) == incident.engine).map(|it| it.listing);
            let listing =
                known.or(wished).or(recipe.as_ref().map(|it| self.hub.catalogue.identify(&it.spec)));
            bulletin.add_failure(
                listing,
                recipe.as_ref(),
                format!("{incident}\n{outcome}"),
                incident.failure,
            );
        }
        for (shown, track) in self.shown.iter_mut().zip(self.lanes.tracks()) {
            let still = self.viewing.as_ref().and_then(|moment| moment.still(track.id));
            let is_start = self.viewing.as_ref().is_some_and(|moment| moment.tick == 0);
            shown.lane.label = still.map_or(track.label(), |still| &still.label).to_string();
            shown.lane.state = match track.failure() {
                _ if track.is_waiting() => LaneState::Loading,
                Some(it) if still.is_none() && !(is_start && it.step > 0) => LaneState::Failed(it.clone()),
                _ => LaneState::Running,
            };
            let Some(recipe) = track.engine() else {
                let last = shown.engine.as_ref().map(|(_, it)| it).filter(|it| it.label == **track.label());
                let wished = lock(&self.hub.wishes).of(track.id).cloned();
                let wished = wished.filter(|it| it.spec.label(&it.listing.name) == **track.label());
                let spec = last.map(|it| it.spec.clone()).or(wished.map(|it| it.spec));
                (shown.lane.active, shown.lane.spec) =
                    (None, spec.unwrap_or_else(|| shown.lane.spec.clone()));
                continue;
            };
            let is_known =
                |(_, known): &(Listing, Recipe)| known.shares_code_with(recipe) && known.spec == recipe.spec;
            if !shown.engine.as_ref().is_some_and(is_known) {
                shown.expect(&self.hub.catalogue.identify(&recipe.spec), recipe);
            }
            let Some((listing, _)) = &shown.engine else { continue };
            let active = shown.lane.active.get_or_insert_with(|| Active {
                label: recipe.label.clone(),
                spec: recipe.spec.clone(),
                description: Arc::new(recipe.description().clone()),
                config: recipe.config.clone(),
                threads: recipe.config.threads,
                notices: Vec::new(),
                listing: listing.clone(),
            });
            if active.notices != track.notices() {
                active.notices = track.notices().to_vec();
                // A setting changes an engine's label, and not what the user has been told of it.
                let gist = |notice: &String| notice.replacen(&recipe.label, "", 1);
                for notice in track.notices() {
                    if !shown.notices.contains(&gist(notice)) {
                        shown.notices.push(gist(notice));
                        bulletin.messages.push((Severity::Notice, notice.clone()));
                    }
                }
            }
        }
        bulletin
    }

    pub(super) fn show_failure(
        &mut self,
        listing: &Listing,
        recipe: Option<&Recipe>,
        text: String,
        failure: Failure,
    ) {
        let mut bulletin = self.gather_news();
        bulletin.add_failure(Some(listing.clone()), recipe, text, failure);
        self.hub.board.edit(|board| bulletin.tell(board, &self.shown));
    }
}

/// What the user is to be told, and the rows of engines that are to change with it.
#[derive(Default)]
struct Bulletin {
    messages: Vec<(Severity, String)>,
    rows: Vec<(Listing, EngineState)>,
}

impl Bulletin {
    fn add_failure(
        &mut self,
        listing: Option<Listing>,
        recipe: Option<&Recipe>,
        text: String,
        failure: Failure,
    ) {
        let (message, state) = match recipe.filter(|recipe| recipe.is_abandoned()) {
            Some(it) => (
                (Severity::Notice, format!("{} was still busy, and has been ended.", it.label)),
                EngineState::Idle,
            ),
            None => ((Severity::Error, text), EngineState::Failed(failure)),
        };
        self.messages.push(message);
        self.rows.extend(listing.map(|listing| (listing, state)));
    }

    fn tell(self, board: &mut Snapshot, shown: &[Shown]) {
        let describes = |lanes: &[Lane], active: &Active| {
            lanes
                .iter()
                .flat_map(|lane| &lane.active)
                .any(|it| Arc::ptr_eq(&it.description, &active.description))
        };
        let before =
            std::mem::replace(&mut board.lanes, shown.iter().map(|shown| shown.lane.clone()).collect());
        for active in shown.iter().flat_map(|shown| &shown.lane.active).filter(|it| !describes(&before, it)) {
            let entry = board.entry(&active.listing);
            (entry.state, entry.description) = (EngineState::Active, Some(Arc::clone(&active.description)));
        }
        for listing in before.iter().flat_map(|lane| &lane.active).map(|active| &active.listing) {
            if !board.is_active(listing) && board.entry(listing).state == EngineState::Active {
                board.entry(listing).state = EngineState::Ready;
            }
        }
        self.rows.into_iter().for_each(|(listing, state)| board.settle(&listing, state));
        self.messages.into_iter().for_each(|(severity, text)| board.say(severity, text));
    }
}
