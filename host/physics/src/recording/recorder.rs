//! What has been done to one simulation: its inputs, its engines and their failures, and the hashes along the way.
//!
//! The past is a list that shares its older part with its clones. So a snapshot keeps all of it at no cost, and any
//! snapshot can be restored after any other.

use std::sync::Arc;

use enginebay_scene::SceneText;
use enginebay_world::{Invalid, World};

use super::{EngineRecord, Entry, Hash, Input, Recording, VERSION, host};
use crate::Factory;
use crate::simulation::Change;

/// Ticks between two of the hashes that tell where a replay begins to differ.
const CHECK_INTERVAL: u64 = 120;

#[derive(Clone, Default)]
pub(crate) struct Recorder {
    /// `None` unless it is recording.
    history: Option<Box<History>>,
    /// Whether the world has been changed or stepped, after which its scene no longer describes it.
    has_begun: bool,
    first_engine: Option<Arc<EngineRecord>>,
}

#[derive(Clone, Default)]
struct History {
    shared: Option<Arc<Stretch>>,
    /// What has come since the last [`mark`](Recorder::mark).
    recent: Notes,
    /// Why an engine has failed in the coming step, if nothing has been noted since.
    failure: Option<String>,
}

#[derive(Clone, Default)]
struct Notes {
    inputs: Vec<Entry>,
    checks: Vec<(u64, Hash)>,
}

struct Stretch {
    notes: Notes,
    earlier: Option<Arc<Stretch>>,
}

impl Drop for Stretch {
    /// One at a time, as a long list would overflow the stack.
    fn drop(&mut self) {
        let mut earlier = self.earlier.take();
        while let Some(mut stretch) = earlier.and_then(Arc::into_inner) {
            earlier = stretch.earlier.take();
        }
    }
}

impl Recorder {
    /// Returns whether it is now recording.
    pub(crate) fn start(&mut self) -> bool {
        if !self.has_begun {
            self.history.get_or_insert_default();
        }
        self.history.is_some()
    }

    /// Makes a change, and notes it unless it is refused.
    #[inline]
    pub(crate) fn change<T>(
        &mut self,
        world: &mut World,
        change: Change,
        make: impl FnOnce(&mut World) -> Result<T, Invalid>,
    ) -> Result<T, Invalid> {
        if self.history.is_none() {
            return make(world).inspect(|_| self.has_begun = true);
        }
        // First, while whatever it removes is there to be named.
        let input = Input::of(change, world);
        make(world).inspect(|_| input.into_iter().for_each(|input| self.note_input(world, || input)))
    }

    pub(crate) fn note_input(&mut self, world: &World, input: impl FnOnce() -> Input) {
        self.has_begun = true;
        let Some(History { recent: Notes { inputs, .. }, failure, .. }) = self.history.as_deref_mut() else {
            return;
        };
        let (tick, input) = (world.ticks(), input());
        if failure.is_some() {
            inputs.push(Entry::new(tick, Input::Swap { engine: None, failure: failure.take() }));
        }
        inputs.pop_if(|last| last.tick == tick && input.overwrites(&last.input));
        inputs.push(Entry::new(tick, input));
    }

    /// That engine has been built from the world.
    pub(crate) fn note_engine(&mut self, world: &World, factory: &Factory) {
        let record = EngineRecord::of(factory);
        // An engine that has not affected the world is left out.
        if !self.has_begun || self.first_engine.is_none() {
            self.first_engine = Some(Arc::new(record));
        } else if let Some(history) = &mut self.history {
            let swap = Input::Swap { engine: Some(record.into()), failure: history.failure.take() };
            history.recent.inputs.push(Entry::new(world.ticks(), swap));
        }
    }

    /// The systems have run for the coming step, but the engine has failed in it.
    pub(crate) fn note_failed_step(&mut self, reason: &str) {
        self.has_begun = true;
        self.history.iter_mut().for_each(|history| history.failure = Some(reason.into()));
    }

    #[inline]
    pub(crate) fn note_tick(&mut self, world: &World) {
        self.has_begun = true;
        if let Some(history) = self.history.as_mut().filter(|_| world.ticks().is_multiple_of(CHECK_INTERVAL))
        {
            history.recent.checks.push((world.ticks(), Hash(world.hash())));
        }
    }

    /// A clone that shares all its notes.
    pub(crate) fn mark(&mut self) -> Recorder {
        if let Some(History { shared, recent, .. }) = self.history.as_deref_mut()
            && !(recent.inputs.is_empty() && recent.checks.is_empty())
        {
            let mut notes = std::mem::take(recent);
            notes.inputs.shrink_to_fit();
            *shared = Some(Arc::new(Stretch { notes, earlier: shared.take() }));
        }
        self.clone()
    }

    /// Takes the past of a [`mark`](Self::mark). If that was made just before recording began, recording goes on.
    pub(crate) fn go_to(&mut self, mark: &Recorder) {
        if std::mem::replace(self, mark.clone()).history.is_some() {
            self.start();
        }
    }

    /// `world` is as it was when the last note was made, and has come from `text`, whose scene has that name. `None`
    /// unless it is recording and has had an engine.
    pub(crate) fn recording(&self, world: &World, text: &SceneText, name: &str) -> Option<Recording> {
        let history = self.history.as_deref()?;
        let shared = std::iter::successors(history.shared.as_deref(), |it| it.earlier.as_deref());
        let mut all = Vec::from_iter([&history.recent].into_iter().chain(shared.map(|it| &it.notes)));
        all.reverse();
        Some(Recording {
            version: VERSION,
            host: host(),
            name: name.into(),
            engine: self.first_engine.as_deref()?.clone(),
            ticks: world.ticks(),
            hash: Hash(world.hash()),
            failure: history.failure.clone(),
            inputs: all.iter().flat_map(|notes| &notes.inputs).cloned().collect(),
            checks: all.iter().flat_map(|notes| &notes.checks).copied().collect(),
            scene: text.text.lines().map(str::to_owned).collect(),
            included: text.included.iter().map(Into::into).collect(),
        })
    }
}
