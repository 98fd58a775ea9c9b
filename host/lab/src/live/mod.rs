//! A session that runs in real time, for a window to steer and draw.
//!
//! No thread here waits for a plugin on behalf of another. The *stage* thread owns the session and ticks it.
//! Each pick gets a thread that loads the engine and tries it out before the stage sees it. A third thread
//! watches the folders. All of them write to one [`Snapshot`], which the window only ever reads.

mod folders;
mod pick;
mod snapshot;
mod stage;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use enginebay_api::Vec2;
use enginebay_loader::Watcher;
use enginebay_scene::Scene;
use enginebay_world::{Bounds, Key};

pub use snapshot::{Active, EngineEntry, EngineState, EventCounts, Message, Severity, Snapshot, Statistics};

use crate::{Catalogue, EngineSpec, Fallback, Listing, Recipe, lock};
use stage::{Order, Stage};

/// How long an engine may keep the user from leaving it. Past this it is given up as hung.
const PATIENCE: Duration = Duration::from_millis(250);

/// Something that the user does. Points are in the world, in metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    Pause(bool),
    /// Pauses, and advances by one tick.
    Step,
    /// Starts the scene again, on the active engine.
    Reset,
    /// Starts another scene, on the active engine if that can run it.
    Open(Arc<Scene>),
    /// Loads an engine in the background, and moves the running scene onto it.
    Pick(EngineSpec),
    /// Takes hold of the dynamic body at a point, or of the nearest within `reach`.
    Grab {
        point: Vec2,
        reach: f32,
    },
    Drag(Vec2),
    Release,
    /// One of the keys that scenes may listen to has gone down or up.
    Key {
        key: Key,
        down: bool,
    },
    /// What the window now shows, whose middle a scene's chunks may follow, and whether snapshots are to have
    /// the [`cells`](Snapshot::cells) there. It holds until another scene is opened.
    Look {
        view: Bounds,
        cells: bool,
    },
}

/// What a main thread has on Linux. Unoptimised, the built-in engine's inlined kernels overflow the usual 2 MiB.
const STACK_BYTES: usize = 8 << 20;

/// The handle on a running simulation. No call on it blocks. Dropping it ends the simulation and its plugins.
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
    /// The engine that was picked last.
    wanted: Mutex<(Listing, EngineSpec)>,
    /// The engine that the stage is calling.
    on_stage: Mutex<Option<Recipe>>,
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
    /// Starts the scene on the built-in engine at once, and picks `engine` if that is another.
    pub fn start(catalogue: Catalogue, scene: Arc<Scene>, engine: &EngineSpec, fallback: Fallback) -> Live {
        let watcher = Watcher::new(catalogue.search_path().clone());
        let mut first = Snapshot {
            frame: Arc::new(scene.world.clone().frame()),
            needs: Arc::default(),
            scene,
            cells: Arc::default(),
            paused: false,
            engines: Vec::new(),
            active: None,
            statistics: Statistics::default(),
            messages: Vec::new(),
        };
        catalogue.list().iter().for_each(|listing| _ = first.entry(listing));
        let board = Board(Arc::new(Mutex::new(Arc::new(first))));
        let catalogue = pick::showing_setup(catalogue, board.clone());

        let (orders, inbox) = mpsc::channel();
        let ((alive, all_ended), (stage_alive, stage_ended)) = (mpsc::channel(), mpsc::channel());
        let wanted = Mutex::new((catalogue.identify(&EngineSpec::builtin()), EngineSpec::builtin()));
        let (on_stage, alive) = (Mutex::new(None), Mutex::new(Some(alive)));
        let hub = Arc::new(Hub { catalogue, board, orders, wanted, on_stage, alive });
        hub.spawn("stage", move |hub| {
            Stage::new(hub, fallback).run(&inbox);
            drop(stage_alive);
        });
        folders::watch(&hub, watcher);
        if *engine != EngineSpec::builtin() {
            pick::pick(&hub, engine.clone());
        }
        Live { hub, stage_ended, all_ended }
    }

    /// Inputs act in their order, between ticks. A pick acts once its engine is ready.
    pub fn send(&self, input: Input) {
        match input {
            Input::Pick(spec) => pick::pick(&self.hub, spec),
            other => self.hub.order(Order::Input(other)),
        }
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.hub.board.read()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        lock(&self.hub.alive).take();
        self.hub.order(Order::Quit);
        let _ = self.stage_ended.recv_timeout(PATIENCE);
        self.hub.catalogue.close();
        let _ = self.all_ended.recv_timeout(PATIENCE);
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

    fn spawn(self: &Arc<Hub>, name: &str, work: impl FnOnce(Arc<Hub>) + Send + 'static) {
        let Some(alive) = lock(&self.alive).clone() else { return };
        let hub = Arc::clone(self);
        let started = thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(move || {
            work(hub);
            drop(alive);
        });
        if let Err(error) = started {
            self.board.edit(|board| board.say(Severity::Error, format!("cannot start a thread: {error}")));
        }
    }
}
