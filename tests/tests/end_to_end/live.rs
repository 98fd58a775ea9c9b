//! The simulation behind the window, with real plugins and no window.

use std::sync::Arc;
use std::time::Duration;

use enginebay_api::{Batch, Config, Description, Engine, Feature, Output, Plugin, Reason, StepRequest, Vec2};
use enginebay_lab::Document;
use enginebay_lab::Input;
use enginebay_lab::live::{EngineState, Live, Request, RunState, SaveKind, SaveOutcome, Severity, Status};
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_physics::{Catalogue, EngineOptions, EngineSpec, Fallback};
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
        let catalogue = Catalogue::new(search, options, EngineOptions::default());
        Bay { live: Live::start(catalogue, document, &engines, Fallback::Builtin), sandbox }
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Status) -> bool) -> Arc<Status> {
        wait_for(what, || Some(self.live.status()).filter(|status| holds(status)))
    }

    pub fn pick(&self, engine: &str) {
        self.live
            .send(Request::Replace { run: self.live.status().runs[0].id, spec: engine.parse().unwrap() });
    }

    #[track_caller]
    pub fn running_on(&self, engine: &str) -> Arc<Status> {
        self.until(engine, |it| {
            it.runs[0].active.as_ref().is_some_and(|active| active.identity.label == engine)
        })
    }

    #[track_caller]
    pub fn failed(&self, engine: &str, reason: Reason) -> Arc<Status> {
        self.until(
            "a failure",
            |it| matches!(state(it, engine), Some(EngineState::Failed(it)) if it.reason == reason),
        )
    }

    #[track_caller]
    pub fn goes_on(&self) -> Arc<Status> {
        let tick = self.live.status().runs[0].frame.tick;
        self.until("more ticks", |it| it.runs[0].frame.tick > tick + 5)
    }

    pub fn paused(&self) -> Arc<Status> {
        self.live.send(Request::Pause(true));
        self.until("the pause", |it| it.paused)
    }

    pub fn send(&self, inputs: impl IntoIterator<Item = Request>) {
        inputs.into_iter().for_each(|input| self.live.send(input));
    }

    /// Pauses at tick 0, once that many runs are running.
    pub fn at_start(&self, runs: usize) -> Arc<Status> {
        self.live.send(Request::Pause(true));
        self.until("the runs", |it| it.runs.iter().filter(|run| run.active.is_some()).count() == runs);
        self.live.send(Request::Reset);
        self.settled()
    }

    /// When every input so far has been taken and shown.
    pub fn settled(&self) -> Arc<Status> {
        let scale = if self.live.status().time_scale == 15.0 { 16.0 } else { 15.0 };
        self.live.send(Request::TimeScale(scale));
        self.until("the inputs to be taken", |it| it.time_scale == scale)
    }

    pub fn steps(&self, count: usize) -> Arc<Status> {
        self.send(std::iter::repeat_n(Request::Step, count));
        self.settled()
    }

    /// Saves of the run in that place to a file in the sandbox.
    pub fn save(&self, what: SaveKind, place: usize, name: &str, existing: Existing) -> SaveOutcome {
        let (before, path) = (self.live.status(), self.sandbox.path().join(name));
        let number = |status: &Status| status.saved.as_ref().map(|saved| saved.number);
        self.live.send(Request::Save { what, run: before.runs[place].id, path, existing });
        self.until("the save", |it| number(it) != number(&before)).saved.as_ref().unwrap().outcome
    }
}

fn state<'a>(status: &'a Status, engine: &str) -> Option<&'a EngineState> {
    status.engines.iter().find(|entry| entry.listing.name == engine).map(|entry| &entry.state)
}

fn statistic(status: &Status, name: &str) -> Option<f64> {
    status.runs[0]
        .statistics
        .engine
        .iter()
        .find(|statistic| statistic.name == name)
        .map(|statistic| statistic.value)
}

#[test]
fn it_pauses_steps_resets_and_counts_events() {
    let bay = Bay::with(&[]);
    let landed = bay.until("the landing", |it| it.runs[0].statistics.events.contact_begin == 1);
    assert_eq!((landed.runs[0].statistics.bodies, landed.runs[0].statistics.touches), (2, 1));
    assert!(landed.real_time_factor > 0.0);
    for input in [Request::Pause(true), Request::Reset, Request::Step, Request::Step] {
        bay.live.send(input);
    }
    let stepped = bay.until("two steps", |it| it.paused && it.runs[0].frame.tick == 2);
    assert_eq!((stepped.runs[0].statistics.events.contact_begin, stepped.real_time_factor), (0, 0.0));
    bay.live.send(Request::Pause(false));
    bay.goes_on();
}

#[test]
fn a_body_follows_the_hand_until_it_is_released() {
    let bay = Bay::with(&[]);
    bay.live.send(Input::Grab { body: Serial(0), anchor: Vec2::ZERO, target: Vec2::Y }.into());
    bay.live.send(Input::Drag { target: Vec2::new(2.0, 3.0) }.into());
    bay.until("the ball to rise", |it| {
        (it.runs[0].frame.states[0].position - Vec2::new(2.0, 3.0)).length() < 0.8
    });
    bay.live.send(Input::Release.into());
    bay.until("the ball to fall", |it| {
        it.runs[0].frame.grab.is_none() && it.runs[0].frame.states[0].position.y < 1.5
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
        (first.runs[0].frame.tick, &first.runs[0].frame.states),
        (before.runs[0].frame.tick, &before.runs[0].frame.states)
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
        let tick = bay.paused().runs[0].frame.tick;
        bay.pick("stuck");
        bay.running_on("stuck");
        [Request::Step, Request::Step, Request::Step, Request::Pause(false)]
            .into_iter()
            .for_each(|it| bay.live.send(it));
        bay.until("two steps", |it| it.runs[0].frame.tick == tick + 2)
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
    let mut tick = bay.goes_on().runs[0].frame.tick;
    bay.running_on("builtin");
    for version in [1, 2] {
        Stub::c().version(version).install(&bay.sandbox.engines(), "mine");
        let is_new = |it: &Status| {
            it.runs[0].active.as_ref().is_some_and(|it| it.description.version == version.to_string())
        };
        assert!(bay.until("the new code", is_new).runs[0].frame.tick >= tick);
        tick = bay.goes_on().runs[0].frame.tick;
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
    bay.live.send(Request::Reset);
    bay.paused();
    bay.live.send(Request::Pause(false));
    assert_eq!(state(&bay.goes_on(), "kept"), Some(&EngineState::Active));
}

#[test]
fn a_scene_that_the_active_engine_cannot_run_opens_on_the_builtin_one() {
    let bay = Bay::with(&[]);
    bay.pick("tiny");
    bay.until("its notices", |it| {
        it.runs[0].active.as_ref().is_some_and(|it| it.notices.concat().contains("friction"))
    });
    bay.live.send(Request::Open(scene(CRATE)));
    assert_eq!(bay.failed("tiny", Reason::Unsupported).runs[0].frame.states.len(), 1);
    bay.running_on("builtin");
    bay.live.send(Request::Open(scene(BALL)));
    bay.until("tiny to be offered again", |it| state(it, "tiny") == Some(&EngineState::Ready));
}

#[test]
fn with_a_slow_engine_every_tick_is_shown_and_an_input_waits_for_one_at_most() {
    let bay = Bay::with(&[("slow", Stub::c().quirk(Quirk::Slow))]);
    bay.pick("slow");
    let start = bay.running_on("slow").runs[0].frame.tick;
    // By now seven ticks are due at once.
    let seen = bay.until("a backlog", |it| it.runs[0].frame.tick >= start + 3);
    assert!(seen.real_time_factor < 0.1 && seen.runs[0].statistics.step_time >= Duration::from_millis(200));
    assert!(
        seen.runs[0].frame.tick <= start + 5
            && bay.paused().runs[0].frame.tick <= seen.runs[0].frame.tick + 3
    );
}

#[test]
fn the_view_moves_the_chunks_and_outlasts_a_reset() {
    let bay = Bay::with(&[]);
    bay.live.send(Request::Open(scene(
        r#"{ "chunks": { "size": 10, "radius": 10, "focus": "camera" }, "gravity": [0, 0],
             "bodies": [{ "circle": 1 }, { "position": [900, 0], "circle": 1 }, { "position": [903, 0], "circle": 1 }] }"#,
    )));
    let frozen = |it: &Status| it.runs[0].statistics.chunks.map(|chunks| chunks.frozen_bodies);
    bay.until("the far balls to freeze", |it| frozen(it) == Some(2) && it.runs[0].cells.is_empty());
    let view = Bounds { min: Vec2::new(890.0, -10.0), max: Vec2::new(910.0, 10.0) };
    bay.live.send(Request::Look { view, cells: true, contacts: false, blows: false });
    bay.until("them to thaw", |it| frozen(it) == Some(1) && !it.runs[0].cells.is_empty());
    bay.goes_on();
    for input in [Request::Pause(true), Request::Reset, Request::Step] {
        bay.live.send(input);
    }
    assert_eq!(frozen(&bay.until("a step", |it| it.paused && it.runs[0].frame.tick == 1)), Some(1));
}

/// Moves nothing, and fails at its fifth step.
struct Limited(u32);

impl Plugin for Limited {
    fn describe() -> enginebay_api::Result<Description> {
        Ok(Feature::ALL.iter().fold(Description::new("", "", ""), |all, &feature| all.native(feature, "")))
    }

    fn create(_: &Config) -> enginebay_api::Result<Self> {
        Ok(Limited(0))
    }
}

impl Engine for Limited {
    fn apply(&mut self, _: &Batch) -> enginebay_api::Result {
        Ok(())
    }

    fn step(&mut self, _: &StepRequest, _: &mut Output) -> enginebay_api::Result {
        self.0 += 1;
        if self.0 < 5 { Ok(()) } else { Err("too many pairs".into()) }
    }
}

#[test]
fn a_failure_of_the_builtin_engine_pauses_with_its_message_and_loses_nothing() {
    let catalogue = Catalogue::default().with_linked::<Limited>("builtin");
    let bay =
        Bay { live: Live::start(catalogue, scene(BALL), &[], Fallback::Builtin), sandbox: Sandbox::new() };
    bay.until("the first failure", |it| it.paused);
    bay.send([
        Request::Reset,
        Input::Gravity { gravity: Vec2::new(0.0, -3.0) }.into(),
        Request::Pause(false),
    ]);
    let errors = |it: &Status| {
        it.messages
            .iter()
            .filter(|it| it.text.starts_with("builtin failed at step 5: too many pairs"))
            .count()
    };
    bay.until("the second", |it| errors(it) == 2);
    bay.send([Request::Pause(false), Request::Step]);
    let still = bay.settled();
    assert_eq!((errors(&still), still.paused, still.timeline.tick), (2, true, 4));
    assert!(matches!(still.runs[0].state, RunState::Failed(_)));

    let saved = |what, name| {
        assert_eq!(bay.save(what, 0, name, Existing::Keep), SaveOutcome::Written);
        Document::read(bay.sandbox.path().join(name), &<_>::default()).unwrap()
    };
    assert_eq!(saved(SaveKind::Scene, "a.json").scene().world.settings().gravity.y, -3.0);
    let recording = saved(SaveKind::Recording, "a.replay").recording().unwrap().clone();
    assert_eq!(
        (recording.ticks, recording.inputs.len(), recording.failure.as_deref()),
        (4, 1, Some("engine_error"))
    );

    // Going back brings the engine back, with the tuning.
    bay.send([Request::Seek(1), Request::Step]);
    let back = bay.settled();
    assert_eq!(
        (&back.runs[0].state, back.timeline.tick, back.settings.gravity.y),
        (&RunState::Running, 2, -3.0)
    );
}
