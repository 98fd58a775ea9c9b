//! One scene on several engines, tick for tick, with one tape of acts reaching all. It keeps no time.
//!
//! Each engine has a *lane*, and a [`Track`] runs it. A lane whose engine fails stays behind at its last good
//! tick. Only a lane that is alone falls back, so no comparison ever shows one engine in another's place.

mod track;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use enginebay_api::{Area, Failure, Statistic};
use enginebay_world::{EventKind, JointSerial, Serial, World};

pub(crate) use track::{Still, Track};

use crate::recording::{Act, Stamped};
use crate::session::Made;
use crate::source::Source;
use crate::{Catalogue, Document, EngineSpec, Fallback, Incident, Recipe, Recording, Session};

/// The most engines that run side by side.
pub const MAX_LANES: usize = 4;

/// Names a lane for as long as it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneId(u8);

impl LaneId {
    pub(crate) const FIRST: LaneId = LaneId(0);

    pub(crate) fn all() -> impl Iterator<Item = LaneId> {
        (0..MAX_LANES as u8).map(LaneId)
    }

    /// Below [`MAX_LANES`], and no other lane's.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventCounts {
    pub contact_begin: u64,
    pub contact_end: u64,
    pub sensor_begin: u64,
    pub sensor_end: u64,
}

impl EventCounts {
    fn count(&mut self, kind: EventKind) {
        *match kind {
            EventKind::ContactBegin => &mut self.contact_begin,
            EventKind::ContactEnd => &mut self.contact_end,
            EventKind::SensorBegin => &mut self.sensor_begin,
            EventKind::SensorEnd => &mut self.sensor_end,
        } += 1;
    }
}

/// A call on an engine that has not returned yet, for another thread to give up on.
#[derive(Clone)]
pub(crate) struct Call {
    pub lane: LaneId,
    pub source: Arc<dyn Source>,
    pub began: Instant,
}

/// A failure that nobody has been told of.
pub(crate) struct News {
    pub lane: LaneId,
    pub incident: Incident,
    /// `None` if it never loaded.
    pub recipe: Option<Recipe>,
    /// The label of the engine that has taken its place.
    pub successor: Option<String>,
}

/// What all tracks have in common.
#[derive(Clone)]
struct Setting {
    document: Document,
    catalogue: Catalogue,
    fallback: Fallback,
    may_fall_back: bool,
    call: Arc<Mutex<Option<Call>>>,
}

impl Setting {
    fn first_world(&self) -> World {
        self.document.scene().world.clone().with_events()
    }

    fn session(&self, world: World) -> Session {
        Session::new(world, &self.catalogue, Fallback::None)
    }
}

/// All lanes just after one tick.
#[derive(Clone)]
pub(crate) struct Moment {
    pub tick: u64,
    /// Of those that had come so far.
    pub stills: Vec<Still>,
}

impl Moment {
    pub fn still(&self, id: LaneId) -> Option<&Still> {
        self.stills.iter().find(|still| still.id == id)
    }
}

pub(crate) struct Lanes {
    setting: Setting,
    tracks: Vec<Track>,
    tape: Vec<Stamped>,
    /// How many of the tape's acts the lanes that keep up have taken.
    acts_taken: usize,
    tick: u64,
    /// Whether the tape is an opened recording's, unchanged.
    is_recorded: bool,
}

impl Lanes {
    /// With no lanes yet.
    pub fn new(
        document: Document,
        catalogue: Catalogue,
        fallback: Fallback,
        call: Arc<Mutex<Option<Call>>>,
    ) -> Lanes {
        let setting = Setting { document, catalogue, fallback, may_fall_back: true, call };
        let (tracks, tape) = Default::default();
        let mut lanes = Lanes { setting, tracks, tape, acts_taken: 0, tick: 0, is_recorded: false };
        lanes.load_tape();
        lanes
    }

    pub fn document(&self) -> &Document {
        &self.setting.document
    }

    /// The one that is being followed.
    pub fn recording(&self) -> Option<&Recording> {
        self.document().recording().filter(|_| self.is_recorded)
    }

    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub fn tracks_mut(&mut self) -> &mut [Track] {
        &mut self.tracks
    }

    pub fn track(&self, id: LaneId) -> Option<&Track> {
        self.tracks.iter().find(|track| track.id == id)
    }

    /// The first lane that has come to the present tick.
    pub fn leader(&self) -> &Track {
        let mut present = self.tracks.iter().filter(|track| track.world().ticks() == self.tick);
        present.clone().find(|track| track.engine().is_some()).or(present.next()).unwrap_or(&self.tracks[0])
    }

    pub fn tape(&self) -> &[Stamped] {
        &self.tape
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The tick up to which it is known what will be done.
    pub fn end(&self) -> u64 {
        let recorded = self.recording().map(|it| it.ticks() + u64::from(it.0.failure.is_some()));
        recorded.or(self.tape.last().map(|act| act.tick)).unwrap_or(0)
    }

    /// Whether the tape, rather than the user, says what happens next.
    pub fn is_replaying(&self) -> bool {
        self.acts_taken < self.tape.len() || self.tick < self.end()
    }

    /// A lane that waits for its engine.
    pub fn add_waiting(&mut self, id: LaneId, label: &str) {
        self.tracks.push(Track::new(id, label, &self.setting));
        self.setting.may_fall_back = self.tracks.len() == 1;
    }

    /// Before the first tick, a lane whose engine is loaded here and now.
    pub fn add_running(&mut self, id: LaneId, spec: &EngineSpec) {
        self.add_waiting(id, &spec.to_string());
        self.with_track(id, |track, setting| {
            track.plan(spec);
            track.restart(setting);
        });
    }

    /// The same with the recording's own engines.
    pub fn add_recorded(&mut self, id: LaneId) {
        self.add_waiting(id, "");
        self.with_track(id, |track, setting| {
            setting.document.recording().into_iter().for_each(|recording| track.plan_recorded(recording));
            track.restart(setting);
        });
    }

    /// Returns its engine, which has been dropped. The last lane stays.
    pub fn remove(&mut self, id: LaneId) -> Option<Recipe> {
        let place = self.tracks.iter().position(|track| track.id == id).filter(|_| self.tracks.len() > 1)?;
        let track = self.tracks.remove(place);
        self.setting.may_fall_back = self.tracks.len() == 1;
        track.engine().cloned()
    }

    /// Whether some lane has come to the present tick.
    pub fn has_present(&self) -> bool {
        self.leader().world().ticks() == self.tick
    }

    /// The engine that a lane waits for could not be loaded.
    pub fn refuse(&mut self, id: LaneId, spec: &EngineSpec, incident: Incident) {
        self.with_track(id, |track, setting| {
            // It stays planned, and another scene may suit it; but one that hung is not tried again unasked.
            if incident.failure.reason == enginebay_api::Reason::Unsupported && !setting.may_fall_back {
                track.plan(spec);
            }
            track.fail(incident, setting);
        });
    }

    /// Moves a lane onto an engine, and returns the one before. A lane that has stayed behind cannot join the
    /// others where they are: see [`join`](Self::join).
    pub fn take_over(&mut self, id: LaneId, made: Made) -> Result<Option<Recipe>, Failure> {
        self.with_track(id, |track, setting| track.take_over(made, setting)).unwrap_or(Ok(None))
    }

    /// Whether a lane can take another engine at the present tick.
    pub fn is_abreast(&self, id: LaneId) -> bool {
        self.track(id).is_some_and(|track| track.world().ticks() == self.tick && !track.is_waiting())
            && self.track(id).is_some_and(|track| track.engine().is_some() || self.tracks.len() == 1)
    }

    /// Gives a lane an engine from tick 0, and takes the others back there.
    pub fn join(&mut self, id: LaneId, made: Made) -> Result<(), Failure> {
        let Some(place) = self.tracks.iter().position(|track| track.id == id) else { return Ok(()) };
        let mut track = Track::new(id, &made.recipe.label, &self.setting);
        track.take_over(made, &self.setting)?;
        if (self.tick, self.acts_taken) != (0, 0) {
            self.restart_where(|other| other.id != id);
        }
        self.tracks[place] = track;
        Ok(())
    }

    /// Starts another scene on the same engines, but the first lane follows a recording's if `is_scripted`.
    pub fn open(&mut self, document: Document, is_scripted: bool) {
        self.setting.document = document;
        self.tracks.iter_mut().for_each(Track::plan_latest);
        if let Some(recording) = self.setting.document.recording().filter(|_| is_scripted) {
            self.tracks[0].plan_recorded(recording);
        }
        self.reset();
    }

    /// Starts again as the document has it.
    pub fn reset(&mut self) {
        self.load_tape();
        self.restart();
    }

    /// Starts again, with the tuning so far done at once and all other acts forgotten.
    pub fn rerun(&mut self) {
        self.drop_future();
        self.tape.retain(|stamped| stamped.act.is_tuning());
        self.tape.iter_mut().for_each(|stamped| stamped.tick = 0);
        self.restart();
        self.catch_up();
    }

    /// Goes back to tick 0, and keeps the tape.
    pub fn restart(&mut self) {
        self.restart_where(|_| true);
    }

    fn restart_where(&mut self, chosen: impl Fn(&Track) -> bool) {
        (self.tick, self.acts_taken) = (0, 0);
        for track in self.tracks.iter_mut().filter(|track| chosen(track)) {
            if !track.is_scripted() {
                track.plan_latest();
            }
            track.restart(&self.setting);
        }
    }

    fn load_tape(&mut self) {
        let inputs = self.setting.document.recording().into_iter().flat_map(|recording| &recording.0.inputs);
        self.tape = inputs.filter(|input| !matches!(input.act, Act::Swap { .. })).cloned().collect();
        self.is_recorded = self.setting.document.recording().is_some();
    }

    /// Forgets what was to be done from here on.
    pub fn drop_future(&mut self) {
        self.tape.truncate(self.acts_taken);
        self.tracks.iter_mut().for_each(Track::drop_future);
        self.is_recorded = false;
    }

    /// What the next spawn's first body and first joint are to be known by, in every lane.
    pub fn next_serials(&self) -> (Serial, JointSerial) {
        let each = self.tracks.iter().map(|track| track.world().next_serials());
        each.fold((Serial(0), JointSerial(0)), |most, next| (most.0.max(next.0), most.1.max(next.1)))
    }

    /// Does something in every lane, in place of whatever was to come. Returns a refusal.
    pub fn act(&mut self, act: Act) -> Option<String> {
        self.drop_future();
        let is_outdone = |last: &mut Stamped| last.tick == self.tick && act.overwrites(&last.act);
        let length = self.tape.len();
        if self.tape.pop_if(is_outdone).is_some() {
            self.tracks.iter_mut().for_each(|track| track.take_again(length));
        }
        self.tape.push(Stamped { tick: self.tick, act });
        self.take_acts()
    }

    /// Takes what is due before the next step.
    fn catch_up(&mut self) {
        if let Some(refusal) = self.take_acts() {
            let text = format!("an input at tick {} was refused: {refusal}", self.tick);
            self.tracks[0].notice(text);
        }
    }

    fn take_acts(&mut self) -> Option<String> {
        self.acts_taken += self.tape[self.acts_taken..].partition_point(|act| act.tick <= self.tick);
        let present = self.tracks.iter_mut().filter(|it| it.world().ticks() == self.tick && !it.is_waiting());
        present.fold(None, |first, track| first.or(track.catch_up(&self.tape, &self.setting, true)))
    }

    /// Takes one tick in every lane that runs, and returns whether any has.
    pub fn advance(&mut self) -> bool {
        self.catch_up();
        let has_moved = self.tracks.iter_mut().fold(false, |any, track| track.step(&self.setting) | any);
        self.tick += u64::from(has_moved);
        has_moved
    }

    /// At a recording's last tick, takes its last inputs and returns the first lane's hash.
    pub fn settle_recorded_end(&mut self) -> Option<u64> {
        let recording = self.recording().filter(|recording| recording.ticks() == self.tick)?;
        let has_behaved = recording.0.failure.is_some();
        self.catch_up();
        let world = Some(self.tracks[0].world()).filter(|world| world.ticks() == self.tick)?;
        if !has_behaved {
            return Some(world.hash());
        }
        let mut world = world.clone();
        world.run_systems();
        Some(world.hash())
    }

    /// Call it just after a tick or a restart.
    pub fn moment(&mut self) -> Moment {
        let present =
            self.tracks.iter_mut().filter(|it| it.world().ticks() == self.tick && it.engine().is_some());
        Moment { tick: self.tick, stills: present.map(Track::still).collect() }
    }

    /// About how long it would take to run all lanes from the start to a tick.
    pub fn cost_of_reaching(&self, tick: u64) -> Duration {
        self.tracks.iter().map(Track::cost).sum::<Duration>().mul_f64(tick as f64 / self.tick.max(1) as f64)
    }

    /// Goes back, and keeps the tape. Returns whether every lane was exact: see [`Track::rewind`].
    pub fn rewind(&mut self, moment: &Moment, is_exact: bool) -> bool {
        if moment.tick == 0 {
            self.restart();
            return true;
        }
        (self.tick, self.acts_taken) = (moment.tick, self.tape.partition_point(|act| act.tick < moment.tick));
        self.tracks.iter_mut().fold(true, |all, track| match moment.still(track.id) {
            Some(still) => track.rewind(still, &self.tape, &self.setting, is_exact) && all,
            None => all,
        })
    }

    /// A lane's run, up to a moment or else up to now.
    pub fn record(&self, id: LaneId, moment: Option<&Moment>) -> Option<Recording> {
        self.track(id)?.record(&self.tape, &self.setting, moment.and_then(|moment| moment.still(id)))
    }

    /// The engine's own figures about the last step.
    pub fn statistics(&mut self, id: LaneId) -> Vec<Statistic> {
        self.with_track(id, Track::statistics).unwrap_or_default()
    }

    pub fn cells(&mut self, id: LaneId, view: Area) -> Vec<Area> {
        self.with_track(id, |track, setting| track.cells(view, setting)).unwrap_or_default()
    }

    pub fn take_news(&mut self) -> Vec<News> {
        self.tracks.iter_mut().flat_map(|track| track.news.drain(..)).collect()
    }

    /// Destroys the engines and waits until that is done.
    pub fn finish(&mut self) {
        self.tracks.iter_mut().for_each(Track::finish);
    }

    fn with_track<T>(&mut self, id: LaneId, work: impl FnOnce(&mut Track, &Setting) -> T) -> Option<T> {
        Some(work(self.tracks.iter_mut().find(|track| track.id == id)?, &self.setting))
    }
}
