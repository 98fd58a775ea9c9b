//! Up to four engines in lockstep and in real time, for a window to steer and draw.
//!
//! No thread here waits for a plugin on behalf of the window. The *stage* thread owns the lanes and ticks them one
//! after another, so that none is timed while another competes with it. Each pick gets a thread that loads the
//! engine and tries it out before the stage sees it. Further threads watch the plugins' folders and the open file,
//! measure for the plots, and save. All of them write to one [`Snapshot`], which the window only ever reads.

mod files;
mod folders;
mod gauge;
mod input;
mod lane;
mod moments;
mod pick;
mod snapshot;
mod stage;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use enginebay_loader::Watcher;

pub use gauge::Sample;
pub use input::{Input, Keepsake, TIME_SCALES, Thing};
pub use lane::{Active, Inspection, JointReading, Lane, LaneState, PARTING_DISTANCE, Parting, Statistics};
pub use snapshot::{
    EngineEntry, EngineState, Mark, MarkKind, Message, Mistake, SaveOutcome, Saved, Severity, Snapshot,
    Timeline,
};

use crate::document::Files;
use crate::lanes::Call;
pub use crate::lanes::{EventCounts, LaneId, MAX_LANES};
use crate::{Catalogue, Document, EngineSpec, Fallback, lock};
use pick::Wishes;
use stage::{Order, Stage};

/// How long an engine may keep the user from leaving it. Past this it is given up as hung.
const PATIENCE: Duration = Duration::from_millis(250);

/// What a main thread has on Linux. Unoptimised, the built-in engine's inlined kernels overflow the usual 2 MiB.
const STACK_BYTES: usize = 8 << 20;

/// The handle on a running simulation. No call on it blocks. Dropping it ends the simulation and its plugins, and
/// waits for any file that is being saved.
pub struct Live {
    hub: Arc<Hub>,
    /// Nothing is sent on these two. They disconnect when the stage, and when every thread, has ended.
    stage_ended: Receiver<()>,
    all_ended: Receiver<()>,
}

/// What the threads share.
struct Hub {
    catalogue: Catalogue,
    board: Board,
    orders: Sender<Order>,
    wishes: Mutex<Wishes>,
    /// The engine that the stage is calling.
    call: Arc<Mutex<Option<Call>>>,
    /// Those of the open document.
    watched: Mutex<Option<Arc<Files>>>,
    saving: Arc<Mutex<Vec<JoinHandle<()>>>>,
    /// Each thread holds a clone. `None` once the simulation is ending.
    alive: Mutex<Option<Sender<()>>>,
}

/// The newest snapshot.
#[derive(Clone)]
struct Board(Arc<Mutex<Arc<Snapshot>>>);

impl Board {
    fn read(&self) -> Arc<Snapshot> {
        Arc::clone(&lock(&self.0))
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut Snapshot) -> T) -> T {
        edit(Arc::make_mut(&mut lock(&self.0)))
    }
}

impl Live {
    /// Starts a lane for each engine. With none, it is the built-in engine, or a recording's own. The first tick
    /// waits a second at most for them to load; a single lane then runs on the built-in engine until its own is ready.
    pub fn start(
        catalogue: Catalogue,
        document: Document,
        engines: &[EngineSpec],
        fallback: Fallback,
    ) -> Live {
        let watcher = Watcher::new(catalogue.search_path().clone());
        let (builtin, scene) = (EngineSpec::builtin(), Arc::clone(document.scene()));
        let first_engine = engines.first().unwrap_or(&builtin);
        let first_lane =
            Lane::new(LaneId::FIRST, catalogue.label(first_engine), Arc::new(scene.world.uncached_frame()));
        let mut first = Snapshot {
            opened: 1,
            path: document.path().map(Into::into),
            mistake: None,
            needs: Arc::default(),
            settings: *scene.world.settings(),
            scene,
            paused: false,
            time_scale: 1.0,
            real_time_factor: 0.0,
            timeline: Timeline::default(),
            lanes: vec![first_lane],
            engines: Vec::new(),
            saved: None,
            messages: Vec::new(),
            glide: (Instant::now(), Duration::ZERO),
        };
        catalogue.list().iter().for_each(|listing| _ = first.entry(listing));
        let board = Board(Arc::new(Mutex::new(Arc::new(first))));
        let catalogue = pick::showing_setup(catalogue, board.clone());

        let (orders, inbox) = mpsc::channel();
        let ((alive, all_ended), (stage_alive, stage_ended)) = (mpsc::channel(), mpsc::channel());
        let (mut wishes, alive) = (Wishes::default(), Mutex::new(Some(alive)));
        wishes.set(LaneId::FIRST, catalogue.identify(&builtin), builtin.clone(), false);
        let (wishes, (call, watched, saving)) = (Mutex::new(wishes), Default::default());
        let hub = Arc::new(Hub { catalogue, board, orders, wishes, call, watched, saving, alive });

        let opening = match engines {
            [] if document.recording().is_some() => Opening::Recorded,
            [first, _, ..] if *first != builtin => Opening::Waiting(hub.catalogue.label(first)),
            _ => Opening::Builtin,
        };
        engines.iter().skip(1).for_each(|engine| pick::add(&hub, engine.clone()));
        // The stage shows the first lane's engine before any load can fail.
        let (ready, is_ready) = mpsc::channel::<()>();
        let first_engine = Some(first_engine.clone()).filter(|engine| *engine != builtin);
        if let Some(engine) = &first_engine {
            lock(&hub.wishes).set(LaneId::FIRST, hub.catalogue.identify(engine), engine.clone(), true);
        }
        hub.spawn("stage", move |hub| {
            let stage = Stage::new(hub, document, opening, fallback);
            drop(ready);
            stage.run(&inbox);
            drop(stage_alive);
        });
        if let Some(engine) = first_engine {
            hub.spawn("first pick", move |hub| {
                let _ = is_ready.recv();
                if lock(&hub.wishes).of(LaneId::FIRST).is_some_and(|wish| wish.spec == engine) {
                    pick::load(&hub, LaneId::FIRST, hub.catalogue.identify(&engine), engine);
                }
            });
        }
        folders::watch(&hub, watcher);
        files::watch(&hub);
        Live { hub, stage_ended, all_ended }
    }

    /// Inputs act in their order, between ticks. An engine takes over once it is ready.
    pub fn send(&self, input: Input) {
        let hub = &self.hub;
        match input {
            Input::Pick(spec) => {
                let first = lock(&hub.wishes).all[0].lane;
                pick::pick(hub, first, spec);
            }
            Input::Replace { lane, spec } => pick::pick(hub, lane, spec),
            Input::Add(spec) => pick::add(hub, spec),
            Input::Remove(lane) => pick::remove(hub, lane),
            Input::Configure { lane, key, value } => pick::configure(hub, lane, &key, value),
            other => hub.order(Order::Input(other)),
        }
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.hub.board.read()
    }
}

/// What the first lane starts on.
enum Opening {
    Builtin,
    Recorded,
    /// Nothing, until the engine with this label is ready.
    Waiting(String),
}

impl Drop for Live {
    fn drop(&mut self) {
        self.hub.order(Order::Quit);
        let _ = self.stage_ended.recv_timeout(PATIENCE);
        lock(&self.hub.alive).take();
        self.hub.catalogue.close();
        let _ = self.all_ended.recv_timeout(PATIENCE);
        let saving = std::mem::take(&mut *lock(&self.hub.saving));
        saving.into_iter().for_each(|thread| _ = thread.join());
    }
}

impl Hub {
    fn order(&self, order: Order) {
        // The stage stops listening only when the simulation ends.
        let _ = self.orders.send(order);
    }

    fn is_ending(&self) -> bool {
        lock(&self.alive).is_none()
    }

    fn spawn(
        self: &Arc<Hub>,
        name: &str,
        work: impl FnOnce(Arc<Hub>) + Send + 'static,
    ) -> Option<JoinHandle<()>> {
        let (alive, hub) = (lock(&self.alive).clone()?, Arc::clone(self));
        let started = thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(move || {
            work(hub);
            drop(alive);
        });
        let tell = |error: &_| {
            self.board.edit(|it| it.say(Severity::Error, format!("cannot start a thread: {error}")))
        };
        started.inspect_err(tell).ok()
    }
}
