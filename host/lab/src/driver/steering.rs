//! What a user can do to a driver while it runs: give inputs, add and remove runs, and start again.

use std::sync::Arc;

use enginebay_api::Failure;
use enginebay_physics::{Factory, Identity, Instance};
use enginebay_world::{JointSerial, Serial, World};

use super::{Checkpoint, Driver, Kept, Questions, Run, RunId};
use crate::recording::Entry;
use crate::{Document, EngineChoice, Input, Recording};

impl Driver {
    pub(crate) fn run_mut(&mut self, id: RunId) -> Option<&mut Run> {
        self.runs.iter_mut().find(|run| run.id == id)
    }

    pub(crate) fn questions(&self) -> &Arc<Questions> {
        &self.questions
    }

    /// The runs follow any new ones from here on.
    pub(crate) fn ask(&mut self, questions: Arc<Questions>) {
        for run in &mut self.runs {
            run.answers = run.answers.renewed(&questions, run.world(), run.per_metre());
        }
        self.questions = questions;
    }

    /// Says what a run is to start from, the next time that it does. With `None` that is the driver's document.
    pub(crate) fn keep(&mut self, id: RunId, kept: Option<Kept>) {
        self.run_mut(id).into_iter().for_each(|run| run.kept = kept.clone());
    }

    /// The first run that has come to the present tick. One with a kept text comes last.
    pub(crate) fn leader(&self) -> &Run {
        let with = |is_kept| self.runs.iter().filter(move |run| run.kept.is_some() == is_kept);
        let mut present = with(false).chain(with(true)).filter(|run| run.world().ticks() == self.tick);
        present.clone().find(|run| run.engine().is_some()).or(present.next()).unwrap_or(&self.runs[0])
    }

    pub(crate) fn tape(&self) -> &[Entry] {
        &self.tape
    }

    /// The tick up to which it is known what will be done.
    pub(crate) fn end(&self) -> u64 {
        self.recording().map(Recording::steps).or(self.tape.last().map(|entry| entry.tick)).unwrap_or(0)
    }

    /// Whether the tape, rather than the user, says what happens next.
    pub(crate) fn is_replaying(&self) -> bool {
        self.cursor < self.tape.len() || self.tick < self.end()
    }

    /// Does something in every run, in place of whatever was to come. Returns a refusal.
    pub(crate) fn apply(&mut self, input: Input) -> Option<String> {
        self.drop_future();
        if self.tape.pop_if(|last| last.tick == self.tick && input.overwrites(&last.input)).is_some() {
            self.cursor -= 1;
            self.runs.iter_mut().for_each(|run| run.cursor = run.cursor.min(self.cursor));
        }
        self.tape.push(Entry::new(self.tick, input));
        self.take_due()
    }

    /// Does what a change of the text has done in every run, and keeps what is to come. Returns a refusal.
    pub(crate) fn apply_edits(&mut self, inputs: Vec<Input>) -> Option<String> {
        self.catch_up();
        let edits = inputs.into_iter().map(|input| Entry { is_edit: true, ..Entry::new(self.tick, input) });
        self.tape.splice(self.cursor..self.cursor, edits);
        self.replay = None;
        self.take_due()
    }

    /// The text has taken over an entry of the tape.
    pub(crate) fn mark_as_edit(&mut self, place: usize) {
        self.tape[place].is_edit = true;
    }

    /// The entries that have not been taken yet.
    pub(crate) fn future(&self) -> &[Entry] {
        &self.tape[self.cursor..]
    }

    /// Forgets what was to be done from here on. The text keeps its changes, so those are done now.
    pub(crate) fn drop_future(&mut self) {
        let future = self.tape.split_off(self.cursor).into_iter();
        self.tape.extend(future.filter(|it| it.is_edit).map(|it| Entry { tick: self.tick, ..it }));
        self.runs.iter_mut().for_each(|run| run.follows_swaps = false);
        self.replay = None;
        self.catch_up();
    }

    /// What the next spawn's first body and first joint are to be known by, in every run.
    pub(crate) fn next_serials(&self) -> (Serial, JointSerial) {
        let each = self.runs.iter().map(|run| run.world().next_serials());
        each.fold((Serial(0), JointSerial(0)), |most, next| (most.0.max(next.0), most.1.max(next.1)))
    }

    /// A run that waits for its engine.
    pub(crate) fn add_waiting(&mut self, id: RunId, engine: Arc<Identity>) {
        self.push(self.new_run(id, engine));
    }

    /// The first run, whose engine is loaded here and now. With none named, it is the document's own.
    pub(crate) fn add_first(&mut self, named: Option<EngineChoice>) {
        let choice = named.clone().unwrap_or_else(|| self.own_engine());
        self.add_waiting(RunId::FIRST, choice.identify(&self.catalogue));
        self.runs[0].follows_swaps = named.is_none() && self.document.recording().is_some();
        self.runs[0].swap(choice);
    }

    /// Returns the factory of its engine, which has been dropped. The last run stays.
    pub(crate) fn remove(&mut self, id: RunId) -> Option<Factory> {
        let place = self.runs.iter().position(|run| run.id == id).filter(|_| self.runs.len() > 1)?;
        let run = self.runs.remove(place);
        self.set_fallbacks();
        run.engine().cloned()
    }

    /// Whether a run can [adopt](Run::adopt) another engine at the present tick. One that has stayed behind must
    /// [`join`](Self::join) instead.
    pub(crate) fn is_abreast(&self, id: RunId) -> bool {
        let run = self.run(id).filter(|run| run.world().ticks() == self.tick && !run.is_waiting());
        run.is_some_and(|run| run.engine().is_some() || self.runs.len() == 1)
    }

    /// Gives a run an engine from tick 0, and takes the others back there.
    pub(crate) fn join(&mut self, id: RunId, instance: Instance) -> Result<(), Failure> {
        let Some(place) = self.runs.iter().position(|run| run.id == id) else { return Ok(()) };
        let mut run = self.new_run(id, Arc::clone(&instance.factory.identity));
        if let Some(kept) = self.runs[place].kept.clone() {
            (run.units, run.kept) = (kept.document.scene().units, Some(kept));
            run.restart(self.first_world(&run));
        }
        run.adopt(instance)?;
        if (self.tick, self.cursor) != (0, 0) {
            self.restart_where(|other| other.id != id);
        }
        self.runs[place] = run;
        self.set_fallbacks();
        Ok(())
    }

    /// Starts another document on the same engines, but with `follows_swaps` the first run takes a recording's own.
    pub(crate) fn open(&mut self, document: Document, follows_swaps: bool) {
        for (place, run) in self.runs.iter_mut().enumerate() {
            run.follows_swaps = place == 0 && follows_swaps && document.recording().is_some();
        }
        self.document = document;
        self.load_tape();
        self.restart();
    }

    /// Starts another version of the scene, with a tape that is meant for it.
    pub(crate) fn rebase(&mut self, document: Document, tape: Vec<Entry>) {
        self.runs.iter_mut().for_each(|run| run.follows_swaps = false);
        (self.document, self.tape, self.replay) = (document, tape, None);
        self.restart();
        self.catch_up();
    }

    /// Goes back to tick 0, and keeps the tape.
    pub(crate) fn restart(&mut self) {
        self.restart_where(|_| true);
    }

    /// A run up to a checkpoint, or else up to now.
    pub(crate) fn record_until(&self, id: RunId, checkpoint: Option<&Checkpoint>) -> Option<Recording> {
        self.run(id)?.record(&self.document, checkpoint.and_then(|checkpoint| checkpoint.of(id)))
    }

    /// The world that a run starts from.
    pub(crate) fn start_of<'d>(&'d self, run: &'d Run) -> &'d World {
        run.kept.as_ref().map_or(&self.document.scene().world, |kept| &kept.start)
    }

    fn restart_where(&mut self, chosen: impl Fn(&Run) -> bool) {
        self.move_to(0);
        for place in 0..self.runs.len() {
            if chosen(&self.runs[place]) {
                if self.runs[place].follows_swaps {
                    self.runs[place].choice = Some(self.own_engine());
                }
                let world = self.first_world(&self.runs[place]);
                let kept = self.runs[place].kept.as_ref();
                self.runs[place].units = kept.map_or(&self.document, |kept| &kept.document).scene().units;
                self.runs[place].restart(world);
            }
        }
    }

    /// To just after a tick that has been passed.
    pub(super) fn move_to(&mut self, tick: u64) {
        (self.tick, self.cursor) = (tick, self.tape.partition_point(|entry| entry.tick < tick));
        self.replay.iter_mut().for_each(|replay| replay.forget_after(tick));
    }

    pub(super) fn first_world(&self, run: &Run) -> World {
        self.with_output(self.start_of(run).clone())
    }

    fn new_run(&self, id: RunId, engine: Arc<Identity>) -> Run {
        Run::new(id, engine, self.document.scene().world.clone(), &self.catalogue, self)
    }
}
