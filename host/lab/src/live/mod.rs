//! Up to four engines in lockstep and in real time, for a window to steer and draw.
//!
//! No thread here waits for a plugin on behalf of the window. The *simulator* thread owns the [`Driver`](crate::Driver)
//! and ticks its engines one after another, so that none is timed while another competes with it. Each engine that
//! the user picks gets a thread that loads it and tries it out before the simulator sees it. Further threads watch
//! the plugins' folders and the open file, measure for the plots, save, and keep what is unsaved. The window sends [`Request`]s, and
//! reads the one [`Status`] that all these threads write.

mod checkpoints;
mod draft;
mod files;
mod folders;
mod pick;
mod query;
mod recovery;
mod request;
mod run;
mod sampler;
mod simulator;
mod status;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use enginebay_loader::Watcher;
use enginebay_physics::{Catalogue, EngineSpec, Fallback, Identity, lock};

pub use draft::{BodyKey, Change, DocumentStatus, Gesture, JointKey, MotorEffect, Scope, Tuning};
pub use query::{Answer, Finding, Query, QueryKind};
pub use recovery::Unsaved;
pub use request::{Keep, Prefab, Request, SaveKind, TIME_SCALES, scene_of_entry};
pub use run::{
    Active, Inspection, JointReading, KeptStatus, PARTING_DISTANCE, RunState, RunStatus, Statistics,
};
pub use sampler::Sample;
pub use status::{
    EngineEntry, EngineState, Mark, MarkKind, Message, ReloadError, SaveOutcome, Saved, Severity, Status,
    Timeline,
};

use crate::Document;
use crate::document::Files;
use crate::driver::Call;
pub use crate::driver::Trace;
pub use crate::{EventCounts, RunId};
use draft::{Draft, Roster};
use pick::Picks;
use recovery::Recovery;
use simulator::{Simulator, Task};

/// The most engines that run side by side.
pub const MAX_RUNS: usize = 4;

/// How long an engine may keep the user from leaving it. Past this it is given up as hung.
const HUNG_AFTER: Duration = Duration::from_millis(250);

/// What a main thread has on Linux. Unoptimised, the built-in engine's inlined kernels overflow the usual 2 MiB.
const STACK_BYTES: usize = 8 << 20;

/// The handle on a running simulation. No call on it blocks. Dropping it ends the simulation and its plugins, and
/// waits for any file that is being saved.
pub struct Live {
    shared: Arc<Shared>,
    /// Nothing is sent on these two. They disconnect when the simulator, and when every thread, has ended.
    simulator_ended: Receiver<()>,
    all_ended: Receiver<()>,
}

/// What the threads share.
struct Shared {
    catalogue: Catalogue,
    status: SharedStatus,
    tasks: Sender<Task>,
    picks: Mutex<Picks>,
    /// The engine that the simulator is calling.
    call: Arc<Mutex<Option<Call>>>,
    /// Those of the open document.
    watched: Mutex<Option<Arc<Files>>>,
    saving: Arc<Mutex<Vec<JoinHandle<()>>>>,
    recovery: Recovery,
    /// Each thread holds a clone. `None` once the simulation is ending.
    alive: Mutex<Option<Sender<()>>>,
}

/// The newest status.
#[derive(Clone)]
struct SharedStatus(Arc<Mutex<Arc<Status>>>);

impl SharedStatus {
    fn read(&self) -> Arc<Status> {
        Arc::clone(&lock(&self.0))
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut Status) -> T) -> T {
        edit(Arc::make_mut(&mut lock(&self.0)))
    }
}

impl Live {
    /// Starts a run for each engine. With none, it is the built-in engine, or a recording's own. The first tick
    /// waits a second at most for them to load; a single run then uses the built-in engine until its own is ready.
    pub fn start(
        catalogue: Catalogue,
        document: Document,
        engines: &[EngineSpec],
        fallback: Fallback,
    ) -> Live {
        let watcher = Watcher::new(catalogue.search_path().clone());
        let (builtin, scene) = (catalogue.identify(&EngineSpec::builtin()), Arc::clone(document.scene()));
        let first_engine = engines.first().map_or(Arc::clone(&builtin), |spec| catalogue.identify(spec));
        let first_run = RunStatus::new(RunId::FIRST, &first_engine, &scene.world);
        let draft = Draft::new(document);
        let mut first = Status {
            document: draft.status(false),
            opened: 1,
            steps: 0,
            path: draft.now.document.path().map(Into::into),
            reload_error: None,
            needs: Arc::default(),
            settings: *scene.world.settings(),
            scene,
            paused: false,
            time_scale: 1.0,
            real_time_factor: 0.0,
            timeline: Timeline::default(),
            runs: vec![first_run],
            engines: Vec::new(),
            saved: None,
            messages: Vec::new(),
            interpolation: (Instant::now(), Duration::ZERO),
        };
        catalogue.list().iter().for_each(|listing| _ = first.entry(listing));
        let status = SharedStatus(Arc::new(Mutex::new(Arc::new(first))));
        let catalogue = pick::showing_setup(catalogue, status.clone());

        let (tasks, inbox) = mpsc::channel();
        let ((alive, all_ended), (simulator_alive, simulator_ended)) = (mpsc::channel(), mpsc::channel());
        let (mut picks, alive) = (Picks::default(), Mutex::new(Some(alive)));
        picks.set(RunId::FIRST, builtin, false);
        let (picks, (call, watched, saving, recovery)) = (Mutex::new(picks), Default::default());
        let shared =
            Arc::new(Shared { catalogue, status, tasks, picks, call, watched, saving, recovery, alive });

        let start = match engines {
            [] => Start::OwnEngine,
            [_, _, ..] if !first_engine.is_default() => Start::Waiting(Arc::clone(&first_engine)),
            _ => Start::Builtin,
        };
        engines.iter().skip(1).for_each(|engine| pick::add(&shared, engine.clone(), None));
        // The simulator shows the first run's engine before any load can fail.
        let (ready, is_ready) = mpsc::channel::<()>();
        let first_engine = Some(first_engine).filter(|engine| !engine.is_default());
        if let Some(engine) = &first_engine {
            lock(&shared.picks).set(RunId::FIRST, Arc::clone(engine), true);
        }
        shared.spawn("simulator", move |shared| {
            let simulator = Simulator::new(shared, draft, start, fallback);
            drop(ready);
            simulator.run(&inbox);
            drop(simulator_alive);
        });
        if let Some(engine) = first_engine {
            shared.spawn("first pick", move |shared| {
                let _ = is_ready.recv();
                if lock(&shared.picks).of(RunId::FIRST).is_some_and(|pick| pick.engine == engine) {
                    pick::load(&shared, RunId::FIRST, &engine.spec);
                }
            });
        }
        folders::watch(&shared, watcher);
        files::watch(&shared);
        Live { shared, simulator_ended, all_ended }
    }

    /// Requests act in their order, between ticks. An engine takes over once it is ready.
    pub fn send(&self, request: Request) {
        let shared = &self.shared;
        match request {
            Request::Replace { run, spec } => pick::pick(shared, run, spec),
            Request::Add(spec) => pick::add(shared, spec, None),
            Request::Keep(spec, what) => pick::add(shared, spec, Some(what)),
            Request::Remove(run) => pick::remove(shared, run),
            Request::Configure { run, key, value } => pick::configure(shared, run, &key, value),
            other => shared.submit(Task::Request(other)),
        }
    }

    /// From now on, keeps what is unsaved in this folder, where [`Unsaved::find`] finds it after a crash.
    pub fn keep_unsaved_in(&self, folder: PathBuf) {
        Recovery::start(&self.shared, folder);
    }

    /// The user is leaving, and does not want what is unsaved back.
    pub fn discard_unsaved(&self) {
        self.shared.recovery.discard();
    }

    pub fn status(&self) -> Arc<Status> {
        self.shared.status.read()
    }
}

/// What the first run starts on.
enum Start {
    Builtin,
    /// A recording's, or else the built-in one.
    OwnEngine,
    /// Nothing, until this engine is ready.
    Waiting(Arc<Identity>),
}

impl Drop for Live {
    fn drop(&mut self) {
        self.shared.submit(Task::Quit);
        let _ = self.simulator_ended.recv_timeout(HUNG_AFTER);
        lock(&self.shared.alive).take();
        self.shared.catalogue.close();
        let _ = self.all_ended.recv_timeout(HUNG_AFTER);
        let saving = std::mem::take(&mut *lock(&self.shared.saving));
        saving.into_iter().for_each(|thread| _ = thread.join());
        // Nobody is left to tell of a failure.
        let _ = self.shared.recovery.write();
    }
}

impl Shared {
    fn submit(&self, task: Task) {
        // The simulator stops listening only when the simulation ends.
        let _ = self.tasks.send(task);
    }

    fn is_ending(&self) -> bool {
        lock(&self.alive).is_none()
    }

    fn spawn(
        self: &Arc<Shared>,
        name: &str,
        work: impl FnOnce(Arc<Shared>) + Send + 'static,
    ) -> Option<JoinHandle<()>> {
        let (alive, shared) = (lock(&self.alive).clone()?, Arc::clone(self));
        let started = thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(move || {
            work(shared);
            drop(alive);
        });
        let tell = |error: &_| {
            self.status.edit(|it| it.add_message(Severity::Error, format!("cannot start a thread: {error}")))
        };
        started.inspect_err(tell).ok()
    }
}
