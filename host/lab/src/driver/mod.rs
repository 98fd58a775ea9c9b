//! One scene on any number of engines, tick for tick, with one tape of inputs reaching all. It keeps no time.
//!
//! Each engine has a [`Run`]. A run whose engine fails stays behind at its last good tick. Only a run that is alone
//! falls back, so no comparison shows one engine in another's place.
//!
//! This file goes forward along the tape. `steering` changes the tape and the runs, and `rewind` goes back.

mod answers;
mod history;
mod keyframes;
mod rewind;
mod run;
mod steering;
mod verdict;

use std::sync::{Arc, Mutex};

use enginebay_physics::{BadSetting, Catalogue, EngineSpec, Fallback};
use enginebay_world::World;
use enginebay_world::quantity::Needs;

use crate::recording::Entry;
use crate::{Document, EngineChoice, Input, Recording};
pub use answers::Trace;
pub(crate) use answers::{Answers, Questions};
pub(crate) use rewind::{Checkpoint, Inexact, RERUN_WITHIN};
pub(crate) use run::{Call, Kept};
pub use run::{EventCounts, Run, RunId};
pub use verdict::Verdict;

/// What a [`Driver`] is to do with a document.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// One for each run. With none, there is one run: on a recording's own engines, or else on the built-in one.
    pub engines: Vec<EngineSpec>,
    /// Each moves the runs onto an engine after so many ticks.
    pub swaps: Vec<(u64, EngineSpec)>,
    pub fallback: Fallback,
    /// Whether the worlds have events even if the scene needs none.
    pub events: bool,
    /// Whether they have events with blows, likewise.
    pub blows: bool,
    /// Whether the worlds have contact points.
    pub contacts: bool,
    /// Whether runs keep what it takes to [record](Driver::record) them.
    pub records: bool,
}

impl Plan {
    /// Checks the settings of every engine that it would run.
    pub fn check_settings(&self, document: &Document, catalogue: &Catalogue) -> Result<(), BadSetting> {
        let mut engines = match document.recording() {
            _ if !self.engines.is_empty() => self.engines.clone(),
            Some(recording) => recording.installed(catalogue),
            None => vec![EngineSpec::builtin()],
        };
        engines.extend(self.swaps.iter().map(|(_, engine)| engine.clone()));
        catalogue.check_settings(&engines)
    }
}

pub struct Driver {
    document: Document,
    catalogue: Catalogue,
    plan: Plan,
    runs: Vec<Run>,
    /// In the order of the ticks.
    tape: Vec<Entry>,
    /// How many of the tape's entries have been taken, by the runs that keep up.
    cursor: usize,
    tick: u64,
    /// `Some` while the tape holds the inputs of the document's recording, unchanged.
    replay: Option<verdict::ReplayState>,
    questions: Arc<Questions>,
    /// For another thread to watch.
    call: Arc<Mutex<Option<Call>>>,
}

impl Driver {
    /// Starts every engine of the plan. No two share a worker, so one may be named twice.
    pub fn start(document: Document, catalogue: &Catalogue, plan: Plan) -> Driver {
        let mut driver = Driver::new(document, catalogue, plan, Arc::default());
        let mut choices: Vec<_> = driver.plan.engines.iter().cloned().map(EngineChoice::Named).collect();
        if choices.is_empty() {
            choices.push(driver.own_engine());
        } else {
            driver.tape.retain(|entry| !matches!(entry.input, Input::Swap { .. }));
        }
        for (tick, engine) in std::mem::take(&mut driver.plan.swaps) {
            let input = Input::Swap { engine: Some(EngineChoice::Named(engine)), failure: None };
            driver
                .tape
                .insert(driver.tape.partition_point(|entry| entry.tick <= tick), Entry::new(tick, input));
        }
        let worlds = std::iter::repeat_n(driver.document.take_world(), choices.len());
        for (index, (choice, world)) in choices.iter().zip(worlds).enumerate() {
            let catalogue = if index == 0 { catalogue.clone() } else { catalogue.isolated() };
            let run = Run::new(RunId(index as u8), choice.identify(&catalogue), world, &catalogue, &driver);
            driver.push(run);
        }
        for (run, choice) in driver.runs.iter_mut().zip(choices) {
            run.follows_swaps = true;
            run.swap(choice);
        }
        driver.finish_replay();
        driver
    }

    /// With no runs yet. Of the plan, the engines and the swaps are not looked at.
    pub(crate) fn new(
        document: Document,
        catalogue: &Catalogue,
        plan: Plan,
        call: Arc<Mutex<Option<Call>>>,
    ) -> Driver {
        let (catalogue, (runs, tape, questions)) = (catalogue.clone(), Default::default());
        let mut driver = Driver {
            document,
            catalogue,
            plan,
            runs,
            tape,
            cursor: 0,
            tick: 0,
            replay: None,
            questions,
            call,
        };
        driver.load_tape();
        driver
    }

    /// Takes one tick in every run that has an engine, and returns whether any has completed it.
    pub fn advance(&mut self) -> bool {
        let has_moved = self.step();
        self.finish_replay();
        has_moved
    }

    /// The same, but even at a recording's end it stops just after the tick, before that tick's inputs.
    pub(crate) fn step(&mut self) -> bool {
        self.catch_up();
        // They take turns to go first, since that one finds the caches as the caller left them.
        let first = (self.tick % self.runs.len() as u64) as usize;
        let (late, early) = self.runs.split_at_mut(first);
        let has_moved = early.iter_mut().chain(late).fold(false, |any, run| run.step() | any);
        self.tick += u64::from(has_moved);
        if has_moved {
            self.compare_check();
        }
        has_moved
    }

    /// Takes the entries that are due before the next step. An input that the world refuses becomes a notice.
    pub fn catch_up(&mut self) {
        if let Some(refusal) = self.take_due() {
            self.runs[0].add_notice(format!("an input at tick {} was refused: {refusal}", self.tick));
        }
    }

    /// Destroys the engines and waits until that is done.
    pub fn finish(&mut self) {
        self.runs.iter_mut().for_each(Run::finish);
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// In the order in which the engines were named.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub fn runs_mut(&mut self) -> &mut [Run] {
        &mut self.runs
    }

    /// How many ticks any run has completed.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// A run so far. `None` if no engine has started in it.
    pub fn record(&self, id: RunId) -> Option<Recording> {
        self.run(id)?.record(&self.document, None)
    }

    pub(crate) fn run(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    /// The document's, while the tape holds its inputs.
    pub(crate) fn recording(&self) -> Option<&Recording> {
        self.replay.as_ref().and(self.document.recording())
    }

    /// Returns the first refusal.
    fn take_due(&mut self) -> Option<String> {
        self.cursor += self.tape[self.cursor..].iter().take_while(|entry| entry.tick <= self.tick).count();
        let present =
            self.runs.iter_mut().filter(|run| run.world().ticks() == self.tick && !run.is_waiting());
        present.fold(None, |first, run| first.or(run.take_due(&self.tape, true)))
    }

    fn load_tape(&mut self) {
        self.tape = self.document.recording().map_or(Vec::new(), |recording| recording.inputs.clone());
        self.tape.extend(self.document.borrowed_inputs().iter().flat_map(|it| it.entries.iter().cloned()));
        self.tape.extend(self.document.script().iter().cloned());
        self.tape.sort_by_key(|entry| entry.tick);
        self.replay = self.document.recording().map(|_| verdict::ReplayState::default());
    }

    /// The first of a recording, or else the built-in one.
    fn own_engine(&self) -> EngineChoice {
        let recorded = self.document.recording().map(|recording| recording.engine.clone().into());
        recorded.unwrap_or_else(|| EngineChoice::Named(EngineSpec::builtin()))
    }

    /// A scene's world with the output that the plan asks for. A recording is made and replayed with events.
    fn with_output(&self, mut world: World) -> World {
        world.request_details(self.plan.contacts, false);
        world.request_blows(self.plan.blows);
        let Plan { events, blows, records, .. } = self.plan;
        let events = events || blows || records || self.document.recording().is_some();
        world.provide(Needs { events, ..Needs::default() });
        world
    }

    fn push(&mut self, run: Run) {
        self.runs.push(run);
        self.set_fallbacks();
    }

    fn set_fallbacks(&mut self) {
        let fallback = if self.runs.len() == 1 { self.plan.fallback } else { Fallback::None };
        self.runs.iter_mut().for_each(|run| run.simulation.fallback = fallback);
    }
}
