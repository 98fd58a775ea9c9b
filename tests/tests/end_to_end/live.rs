//! The simulation behind the window, with real plugins and no window.

use std::sync::Arc;
use std::time::Duration;

use enginebay_api::{Reason, Vec2};
use enginebay_lab::live::{EngineState, Input, Keepsake, Live, SaveOutcome, Severity, Snapshot};
use enginebay_lab::{Catalogue, Document, EngineSpec, Fallback, Tuning};
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_scene::{Existing, SceneText};
use enginebay_stubs::{Damage, Fault, Place, Quirk, Stub};
use enginebay_tests::{Sandbox, program, wait_for};
use enginebay_world::{Bounds, Serial};

pub const BALL: &str = r#"{ "bodies": [{ "position": [0, 1], "circle": 0.5 },
    { "kind": "static", "position": [0, -1], "box": [40, 2] }] }"#;
const CRATE: &str = r#"{ "bodies": [{ "box": [1, 1] }] }"#;

pub fn scene(text: &str) -> Document {
    Document::new(SceneText::new(text, "test")).unwrap()
}

/// No timeout comes before the test's own deadline, so whatever waits for a hung plugin fails the test.
pub struct Bay {
    pub live: Live,
    pub sandbox: Sandbox,
}

impl Bay {
    pub fn with(stubs: &[(&str, Stub)]) -> Bay {
        Bay::showing(scene(BALL), "", stubs)
    }

    /// `engines` is a list as on the command line.
    pub fn showing(document: Document, engines: &str, stubs: &[(&str, Stub)]) -> Bay {
        let (sandbox, never) = (Sandbox::new(), Duration::from_secs(600));
        stubs.iter().for_each(|(name, stub)| _ = stub.install(&sandbox.engines(), name));
        let worker_program = Some(program().to_owned());
        let mut options = LoadOptions::default();
        (options.load_timeout, options.step_timeout, options.worker_program) = (never, never, worker_program);
        let search = SearchPath::new(&[sandbox.engines(), program().with_file_name("")]);
        let engines = EngineSpec::parse_list(engines).unwrap_or_default();
        let catalogue = Catalogue::new(search, options, Tuning::default());
        Bay { live: Live::start(catalogue, document, &engines, Fallback::Builtin), sandbox }
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Snapshot) -> bool) -> Arc<Snapshot> {
        wait_for(what, || Some(self.live.snapshot()).filter(|snapshot| holds(snapshot)))
    }

    pub fn pick(&self, engine: &str) {
        self.live.send(Input::Pick(engine.parse().unwrap()));
    }

    #[track_caller]
    pub fn running_on(&self, engine: &str) -> Arc<Snapshot> {
        self.until(engine, |it| it.lanes[0].active.as_ref().is_some_and(|active| active.label == engine))
    }

    #[track_caller]
    pub fn failed(&self, engine: &str, reason: Reason) -> Arc<Snapshot> {
        self.until(
            "a failure",
            |it| matches!(state(it, engine), Some(EngineState::Failed(it)) if it.reason == reason),
        )
    }

    #[track_caller]
    pub fn goes_on(&self) -> Arc<Snapshot> {
        let tick = self.live.snapshot().lanes[0].frame.tick;
        self.until("more ticks", |it| it.lanes[0].frame.tick > tick + 5)
    }

    pub fn paused(&self) -> Arc<Snapshot> {
        self.live.send(Input::Pause(true));
        self.until("the pause", |it| it.paused)
    }

    pub fn send(&self, inputs: impl IntoIterator<Item = Input>) {
        inputs.into_iter().for_each(|input| self.live.send(input));
    }

    /// Pauses at tick 0, once that many lanes are running.
    pub fn at_start(&self, lanes: usize) -> Arc<Snapshot> {
        self.live.send(Input::Pause(true));
        self.until("the lanes", |it| it.lanes.iter().filter(|lane| lane.active.is_some()).count() == lanes);
        self.live.send(Input::Reset);
        self.settled()
    }

    /// When every input so far has been taken and shown.
    pub fn settled(&self) -> Arc<Snapshot> {
        let scale = if self.live.snapshot().time_scale == 15.0 { 16.0 } else { 15.0 };
        self.live.send(Input::TimeScale(scale));
        self.until("the inputs to be taken", |it| it.time_scale == scale)
    }

    pub fn steps(&self, count: usize) -> Arc<Snapshot> {
        self.send(std::iter::repeat_n(Input::Step, count));
        self.settled()
    }

    /// Saves of the lane in that place to a file in the sandbox.
    pub fn save(&self, what: Keepsake, place: usize, name: &str, existing: Existing) -> SaveOutcome {
        let (before, path) = (self.live.snapshot(), self.sandbox.path().join(name));
        let number = |snapshot: &Snapshot| snapshot.saved.as_ref().map(|saved| saved.number);
        self.live.send(Input::Save { what, lane: before.lanes[place].id, path, existing });
        self.until("the save", |it| number(it) != number(&before)).saved.as_ref().unwrap().outcome
    }
}

fn state<'a>(snapshot: &'a Snapshot, engine: &str) -> Option<&'a EngineState> {
    snapshot.engines.iter().find(|entry| entry.listing.name == engine).map(|entry| &entry.state)
}

fn statistic(snapshot: &Snapshot, name: &str) -> Option<f64> {
    snapshot.lanes[0]
        .statistics
        .engine
        .iter()
        .find(|statistic| statistic.name == name)
        .map(|statistic| statistic.value)
}

#[test]
fn it_pauses_steps_resets_and_counts_events() {
    let bay = Bay::with(&[]);
    let landed = bay.until("the landing", |it| it.lanes[0].statistics.events.contact_begin == 1);
    assert_eq!((landed.lanes[0].statistics.bodies, landed.lanes[0].statistics.touches), (2, 1));
    assert!(landed.real_time_factor > 0.0);
    for input in [Input::Pause(true), Input::Reset, Input::Step, Input::Step] {
        bay.live.send(input);
    }
    let stepped = bay.until("two steps", |it| it.paused && it.lanes[0].frame.tick == 2);
    assert_eq!((stepped.lanes[0].statistics.events.contact_begin, stepped.real_time_factor), (0, 0.0));
    bay.live.send(Input::Pause(false));
    bay.goes_on();
}

#[test]
fn a_body_follows_the_hand_until_it_is_released() {
    let bay = Bay::with(&[]);
    bay.live.send(Input::Grab { body: Serial(0), anchor: Vec2::ZERO, target: Vec2::Y });
    bay.live.send(Input::Drag(Vec2::new(2.0, 3.0)));
    bay.until("the ball to rise", |it| {
        (it.lanes[0].frame.states[0].position - Vec2::new(2.0, 3.0)).length() < 0.8
    });
    bay.live.send(Input::Release);
    bay.until("the ball to fall", |it| {
        it.lanes[0].frame.grab.is_none() && it.lanes[0].frame.states[0].position.y < 1.5
    });
}

#[test]
fn a_pick_takes_over_while_paused_and_its_plugin_loads_once() {
    let bay = Bay::with(&[("stub", Stub::c().quirk(Quirk::NeedsSetup))]);
    bay.goes_on();
    let before = bay.paused();
    assert_eq!(state(&before, "stub"), Some(&EngineState::Idle));
    bay.pick("stub:knob=7");
    bay.until("the set-up", |it| {
        state(it, "stub") == Some(&EngineState::SettingUp("fetching nothing".into()))
    });
    let first = bay.until("its statistics", |it| statistic(it, "knob") == Some(7.0));
    assert_eq!(
        (first.lanes[0].frame.tick, &first.lanes[0].frame.states),
        (before.lanes[0].frame.tick, &before.lanes[0].frame.states)
    );
    assert_eq!(
        ["stub", "builtin"].map(|it| state(&first, it)),
        [Some(&EngineState::Active), Some(&EngineState::Ready)]
    );

    bay.pick("builtin");
    bay.running_on("builtin");
    bay.pick("stub");
    let second = bay.until("its statistics", |it| statistic(it, "knob") == Some(3.0));
    assert_eq!(statistic(&second, "process"), statistic(&first, "process"));
}

#[test]
fn a_plugin_that_hangs_or_breaks_as_it_starts_never_reaches_the_stage() {
    let hung = |place| Stub::c().fault(Fault::Hang, place);
    let crash = Stub::c().fault(Fault::Segfault, Place::Step(1));
    let bay = Bay::with(&[("a", hung(Place::Loading)), ("b", hung(Place::Apply(1))), ("crash", crash)]);
    for engine in ["a", "b"] {
        bay.pick(engine);
        assert_eq!(state(&bay.goes_on(), engine), Some(&EngineState::Loading));
    }
    bay.pick("box2d");
    bay.running_on("box2d");
    for (engine, reason) in [("crash", Reason::Crashed), ("absent", Reason::NotFound)] {
        bay.pick(engine);
        let message = bay.failed(engine, reason).messages.last().unwrap().clone();
        assert!(
            message.severity == Severity::Error && message.text.contains("stays on box2d"),
            "{message:?}"
        );
    }
    assert_eq!(state(&bay.goes_on(), "box2d"), Some(&EngineState::Active));
}

#[test]
fn an_engine_that_hangs_on_the_stage_holds_up_neither_a_pick_nor_the_end() {
    let bay = Bay::with(&[("stuck", Stub::c().fault(Fault::Hang, Place::Step(3)))]);
    let hang = || {
        let tick = bay.paused().lanes[0].frame.tick;
        bay.pick("stuck");
        bay.running_on("stuck");
        [Input::Step, Input::Step, Input::Step, Input::Pause(false)]
            .into_iter()
            .for_each(|it| bay.live.send(it));
        bay.until("two steps", |it| it.lanes[0].frame.tick == tick + 2)
    };
    hang();
    bay.pick("box2d");
    bay.running_on("box2d");
    let after = bay.goes_on();
    assert!(after.messages.iter().all(|message| message.severity != Severity::Error), "{:?}", after.messages);

    let worker = statistic(&hang(), "process").unwrap();
    let ending = std::thread::spawn(move || drop(bay));
    let is_gone = || ending.is_finished() && !std::path::Path::new(&format!("/proc/{worker}")).exists();
    wait_for("the worker to end", || is_gone().then_some(()));
}

#[test]
fn after_a_crash_the_scene_goes_on_and_a_rebuilt_plugin_takes_over_again() {
    let bay = Bay::with(&[("mine", Stub::c().fault(Fault::Segfault, Place::Step(3)))]);
    bay.pick("mine");
    bay.failed("mine", Reason::Crashed);
    let mut tick = bay.goes_on().lanes[0].frame.tick;
    bay.running_on("builtin");
    for version in [1, 2] {
        Stub::c().version(version).install(&bay.sandbox.engines(), "mine");
        let is_new = |it: &Snapshot| {
            it.lanes[0].active.as_ref().is_some_and(|it| it.description.version == version.to_string())
        };
        assert!(bay.until("the new code", is_new).lanes[0].frame.tick >= tick);
        tick = bay.goes_on().lanes[0].frame.tick;
    }
    Damage::CutOff(50).install(&bay.sandbox.engines(), "mine");
    bay.until("the refusal", |it| it.messages.last().is_some_and(|last| last.text.contains("stays on mine")));
    assert_eq!(state(&bay.goes_on(), "mine"), Some(&EngineState::Active));
}

#[test]
fn files_come_and_go_in_the_list_and_a_deleted_plugin_runs_on() {
    let bay = Bay::with(&[]);
    let paths = ["kept", "other"].map(|name| Stub::c().install(&bay.sandbox.engines(), name));
    bay.until("both files", |it| {
        ["kept", "other"].map(|name| state(it, name)) == [Some(&EngineState::Idle); 2]
    });
    bay.pick("kept");
    bay.running_on("kept");
    paths.iter().for_each(|path| std::fs::remove_file(path).unwrap());
    bay.until("the file to go", |it| state(it, "other").is_none());
    bay.live.send(Input::Reset);
    bay.paused();
    bay.live.send(Input::Pause(false));
    assert_eq!(state(&bay.goes_on(), "kept"), Some(&EngineState::Active));
}

#[test]
fn a_scene_that_the_active_engine_cannot_run_opens_on_the_builtin_one() {
    let bay = Bay::with(&[]);
    bay.pick("tiny");
    bay.until("its notices", |it| {
        it.lanes[0].active.as_ref().is_some_and(|it| it.notices.concat().contains("friction"))
    });
    bay.live.send(Input::Open(scene(CRATE)));
    assert_eq!(bay.failed("tiny", Reason::Unsupported).lanes[0].frame.states.len(), 1);
    bay.running_on("builtin");
    bay.live.send(Input::Open(scene(BALL)));
    bay.until("tiny to be offered again", |it| state(it, "tiny") == Some(&EngineState::Ready));
}

#[test]
fn with_a_slow_engine_every_tick_is_shown_and_an_input_waits_for_one_at_most() {
    let bay = Bay::with(&[("slow", Stub::c().quirk(Quirk::Slow))]);
    bay.pick("slow");
    let start = bay.running_on("slow").lanes[0].frame.tick;
    // By now seven ticks are due at once.
    let seen = bay.until("a backlog", |it| it.lanes[0].frame.tick >= start + 3);
    assert!(seen.real_time_factor < 0.1 && seen.lanes[0].statistics.step_time >= Duration::from_millis(200));
    assert!(
        seen.lanes[0].frame.tick <= start + 5
            && bay.paused().lanes[0].frame.tick <= seen.lanes[0].frame.tick + 3
    );
}

#[test]
fn the_view_moves_the_chunks_and_outlasts_a_reset() {
    let bay = Bay::with(&[]);
    bay.live.send(Input::Open(scene(
        r#"{ "chunks": { "size": 10, "radius": 10, "focus": "camera" }, "gravity": [0, 0],
             "bodies": [{ "circle": 1 }, { "position": [900, 0], "circle": 1 }, { "position": [903, 0], "circle": 1 }] }"#,
    )));
    let frozen = |it: &Snapshot| it.lanes[0].statistics.chunks.map(|chunks| chunks.frozen_bodies);
    bay.until("the far balls to freeze", |it| frozen(it) == Some(2) && it.lanes[0].cells.is_empty());
    let view = Bounds { min: Vec2::new(890.0, -10.0), max: Vec2::new(910.0, 10.0) };
    bay.live.send(Input::Look { view, cells: true, contacts: false });
    bay.until("them to thaw", |it| frozen(it) == Some(1) && !it.lanes[0].cells.is_empty());
    bay.goes_on();
    for input in [Input::Pause(true), Input::Reset, Input::Step] {
        bay.live.send(input);
    }
    assert_eq!(frozen(&bay.until("a step", |it| it.paused && it.lanes[0].frame.tick == 1)), Some(1));
}
