//! Behind the window: plots of quantities, expectations as the scene runs, and two tunings side by side.

use enginebay_api::Vec2;
use enginebay_lab::Input;
use enginebay_lab::live::{Change, Keep, Request, RunStatus, SaveKind, SaveOutcome, Status};
use enginebay_physics::EngineSpec;
use enginebay_scene::Existing;
use enginebay_scene::edit::EntryId;
use enginebay_world::{Key, Serial};

use crate::live::{Bay, scene};

/// The puck gains a metre a second for each second that the key is held. The bob hangs with 10 N.
const RINK: &str = r#"{ "hz": 100, "seconds": 1, "gravity": [0, -10], "sleep": false,
  "bodies": [{ "name": "bob", "position": [-9, 0], "circle": 0.5, "mass": 1 },
    { "name": "spare", "position": [9, 9], "circle": 0.5, "gravity_scale": 0 },
    { "name": "puck", "circle": 0.5, "mass": 1, "gravity_scale": 0 }],
  "joints": [{ "name": "rod", "kind": "distance", "b": "bob", "anchor_a": [-9, 2] }],
  "actions": [{ "key_held": "up", "push": { "body": "puck", "force": [1, 0] } }],
  "expect": ["vx puck > 0.3 within 1", "max vx puck < 0.4", "max y puck < 1"] }"#;

/// With the key held from the start.
fn driven(ticks: usize) -> Bay {
    let bay = Bay::showing(scene(RINK), "", &[]);
    bay.at_start(1);
    bay.send([Input::Key { key: Key::named("up").unwrap(), down: true }.into()]);
    bay.steps(ticks);
    bay
}

fn assign(path: &'static str, value: &'static str) -> Request {
    Change::new("Set", move |editor| Ok(editor.assign(path, value)?)).into()
}

fn plot(quantities: &[&str]) -> Request {
    Request::Plot(quantities.iter().map(|it| it.parse().unwrap()).collect())
}

/// In hundredths.
fn values(run: &RunStatus, plot: usize) -> Vec<i32> {
    run.traces[plot].since(0.0).map(|(_, value)| (100.0 * value).round() as i32).collect()
}

/// Of each expectation: whether it passes, and whether that is final.
fn verdicts(run: &RunStatus) -> Vec<(bool, bool)> {
    run.judgements.iter().map(|it| it.as_ref().map(|it| (it.passed, it.settled)).unwrap()).collect()
}

fn keep(bay: &Bay, what: Keep) {
    bay.send([Request::Keep(EngineSpec::builtin(), what)]);
    bay.until("the kept run", |it| it.runs.len() == 2 && it.runs[1].active.is_some());
}

fn speeds(status: &Status, plot: usize) -> Vec<i32> {
    status.runs.iter().map(|run| *values(run, plot).last().unwrap()).collect()
}

#[test]
fn a_plot_that_is_added_late_shows_the_whole_run_and_follows_a_rewind() {
    let bay = driven(50);
    let before = bay.settled();
    bay.send([plot(&["vx puck", "reaction rod"])]);
    let status = bay.settled();
    assert_eq!(values(&status.runs[0], 0), Vec::from_iter(0..=50));
    assert_eq!(values(&status.runs[0], 1)[50], 1000);
    assert!(status.paused && status.runs[0].frame.states == before.runs[0].frame.states);

    bay.send([Request::Seek(20), plot(&["vx puck", "max x puck"])]);
    let status = bay.settled();
    assert_eq!((status.timeline.tick, status.timeline.end, values(&status.runs[0], 1).len()), (20, 50, 51));
    assert_eq!(values(&bay.steps(1).runs[0], 0), Vec::from_iter(0..=21));

    bay.send([Request::Open(scene("{}"))]);
    assert!(bay.settled().runs[0].traces.is_empty());
}

#[test]
fn expectations_are_judged_as_the_scene_runs_and_stay_so_after_its_length() {
    let bay = driven(10);
    assert_eq!(verdicts(&bay.settled().runs[0]), [(false, false), (true, false), (true, false)]);
    let status = bay.steps(40);
    assert_eq!(verdicts(&status.runs[0]), [(true, true), (false, true), (true, false)]);
    let failed = status.runs[0].judgements[1].as_ref().unwrap();
    assert_eq!(((100.0 * failed.measured).round(), &*failed.expected), (50.0, "< 0.4"));

    let status = bay.steps(70);
    assert_eq!(verdicts(&status.runs[0]), [(true, true), (false, true), (true, true)]);
    assert_eq!((100.0 * status.runs[0].judgements[1].as_ref().unwrap().measured).round(), 100.0);
    bay.send([Request::Seek(35)]);
    assert_eq!(verdicts(&bay.settled().runs[0]), [(true, true), (true, false), (true, false)]);

    bay.send([Request::Seek(120), assign("scene.expect", r#"["min vx puck < 0.02"]"#)]);
    let status = bay.settled();
    assert_eq!((verdicts(&status.runs[0]), status.timeline.tick), (vec![(true, true)], 120));
}

#[test]
fn a_kept_tuning_gets_the_same_keys_and_none_of_the_edits() {
    let bay = driven(50);
    bay.send([plot(&["vx puck"])]);
    keep(&bay, Keep::Present);
    bay.until("both at the same tick again", |it| it.runs.iter().all(|run| run.frame.tick == 50));
    bay.send([assign("puck.mass", "2")]);
    let status = bay.settled();
    assert_eq!((status.timeline.tick, speeds(&status, 0)), (50, vec![25, 50]));
    assert_eq!([0, 1].map(|run| verdicts(&status.runs[run])[1].0), [true, false]);
    bay.until("the other plots to be filled in", |it| it.runs[1].history.len() > 10);
    let differences = &status.runs[1].kept.as_ref().unwrap().differences;
    assert_eq!(
        Vec::from_iter(differences.iter().map(|it| (&*it.label, it.summary()))),
        [("puck.mass", "2, was 1".into())]
    );

    bay.send([Request::TakeKept(status.runs[1].id)]);
    assert_eq!(speeds(&bay.settled(), 0), [50, 50]);
    bay.send([Request::Undo]);
    assert_eq!(speeds(&bay.settled(), 0), [25, 50]);

    bay.send([Request::Open(scene("{}"))]);
    bay.until("one run", |it| it.runs.len() == 1 && it.runs[0].kept.is_none());
}

#[test]
fn the_hand_finds_the_same_body_in_a_saved_tuning_that_has_others() {
    let bay = Bay::showing(scene(RINK), "", &[]);
    bay.at_start(1);
    let remove = Change::new("Delete", |editor| Ok(editor.remove_entries(&[EntryId::body(1)])?));
    bay.send([remove.into(), plot(&["vx puck", "vx spare"])]);
    keep(&bay, Keep::Saved);
    bay.steps(2);
    let puck = Serial(1);
    bay.send([
        Input::Throw { body: puck, velocity: Vec2::new(3.0, 0.0) }.into(),
        Request::Select(Some(puck)),
    ]);
    let status = bay.steps(5);
    assert_eq!((speeds(&status, 0), speeds(&status, 1)[1]), (vec![300, 300], 0));
    for run in &status.runs {
        assert_eq!((run.selected.as_ref().unwrap().body.name(), &run.parted), (Some("puck"), &None));
    }

    for place in [0, 1] {
        assert_eq!(
            bay.save(SaveKind::Recording, place, "run.replay", Existing::Replace),
            SaveOutcome::Written
        );
        bay.sandbox.run("replay run.replay --check").exits(0);
    }
    bay.send([Request::Remove(status.runs[0].id)]);
    let status = bay.until("one run", |it| it.runs.len() == 1);
    assert!(status.runs[0].kept.is_none() && bay.settled().runs[0].statistics.bodies == 2);
}
