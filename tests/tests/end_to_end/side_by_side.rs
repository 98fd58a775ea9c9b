//! Several engines behind the window, what a user can do to their worlds, and the way back in time.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::{BodyState, Feature, Flag, Motor, Reason, Vec2};
use enginebay_lab::Document;
use enginebay_lab::Input;
use enginebay_lab::live::{EngineState, MarkKind, Prefab, Request, RunState, Status};
use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::Sandbox;
use enginebay_world::{Property, Serial};

use crate::live::{BALL, Bay, scene};

/// Boxes that tumble, so that any difference grows.
pub const HEAP: &str = r#"{ "bodies": [{ "kind": "static", "position": [0, -1], "box": [60, 2] },
    { "name": "crate", "box": [1, 1], "position": [0, 0.7], "angle": 20, "stack": { "count": 6, "spacing": [0.3, 1.4] } }] }"#;

pub fn spawn(prefab: Prefab, x: f32) -> Request {
    Request::Spawn {
        prefab,
        position: Vec2::new(x, 2.0),
        velocity: Vec2::new(-x, 0.0),
        size: prefab.usual_size(),
    }
}

fn labels(status: &Status) -> Vec<&str> {
    status.runs.iter().map(|run| run.label.as_str()).collect()
}

pub fn states(status: &Status) -> Vec<Vec<BodyState>> {
    status.runs.iter().map(|run| run.frame.states.clone()).collect()
}

#[test]
fn four_runs_keep_step_get_every_input_and_tell_where_they_part() {
    let bay = Bay::showing(scene(HEAP), "builtin,box2d,box2d:substeps=1,builtin", &[]);
    let start = bay.at_start(4);
    assert_eq!(labels(&start), ["builtin", "box2d", "box2d:substeps=1", "builtin"]);
    bay.send([Request::Add("rapier".parse().unwrap()), spawn(Prefab::Ragdoll, 5.0)]);
    bay.send([Input::Grab { body: Serial(6), anchor: Vec2::ZERO, target: Vec2::new(-6.0, 8.0) }.into()]);
    let end = bay.steps(150);
    assert!(end.messages.iter().any(|message| message.text.contains("At most 4")));
    assert!(end.needs.keys().any(|feature| feature.name() == "revolute.limit"));
    for run in &end.runs {
        assert_eq!((run.frame.tick, run.statistics.bodies, run.statistics.joints), (150, 17, 9));
        assert!((run.frame.states[6].position - Vec2::new(-6.0, 8.0)).length() < 0.2, "{}", run.label);
    }
    assert_eq!(
        end.runs.iter().map(|run| run.parted.is_some()).collect::<Vec<_>>(),
        [false, true, true, false]
    );
    assert!(states(&end)[0] == states(&end)[3] && states(&end)[1] != states(&end)[2]);

    bay.send([Request::TimeScale(1.0), Request::Pause(false)]);
    let plotted = bay.until("samples", |it| it.runs[1].history.last().is_some_and(|it| it.tick > 160));
    let [first, other, twin] = [0, 1, 3].map(|place| plotted.runs[place].history.last().unwrap());
    assert!(first.divergence.is_none() && other.divergence > Some(0.0) && twin.divergence == Some(0.0));
    assert!(other.energy.total() > 0.0 && other.overlap.is_some() && other.joint_gap.is_some());
    assert!(!other.phases.is_empty() && other.step_time > Duration::ZERO);
    assert!(plotted.runs[0].earlier.tick < plotted.runs[0].frame.tick);
    assert_eq!(plotted.share(Instant::now() + Duration::from_secs(60)), 1.0);
}

#[test]
fn a_run_that_fails_says_so_and_is_given_no_other_engine() {
    let crash = Stub::c().fault(Fault::Segfault, Place::Step(20));
    let bay = Bay::showing(scene(BALL), "crash,builtin,absent", &[("crash", crash)]);
    let after = bay.until("the others to go on", |it| {
        it.timeline.tick > 30
            && it.runs.iter().filter(|it| matches!(it.state, RunState::Failed(_))).count() == 2
    });
    assert_eq!(labels(&after), ["crash", "builtin", "absent"]);
    for (place, reason, tick) in [(0, Reason::Crashed, 19), (2, Reason::NotFound, 0)] {
        let run = &after.runs[place];
        assert!(matches!(&run.state, RunState::Failed(it) if it.failure.reason == reason), "{:?}", run.state);
        assert!(run.active.is_none() && run.frame.tick == tick && run.spec.name == run.label);
        let row = after.engines.iter().find(|row| row.listing.name == run.label).unwrap();
        assert!(matches!(row.state, EngineState::Failed(_)));
    }
    assert!(after.timeline.marks.iter().any(|mark| (mark.tick, mark.kind) == (19, MarkKind::Failure)));

    bay.send([
        Request::Remove(after.runs[2].id),
        Request::Replace { run: after.runs[0].id, spec: "box2d".parse().unwrap() },
    ]);
    bay.until("box2d to run beside it", |it| {
        labels(it) == ["box2d", "builtin"] && it.runs.iter().all(|run| run.frame.tick == it.timeline.tick)
    });
}

#[test]
fn a_run_that_hangs_can_be_removed() {
    let stuck = Stub::c().fault(Fault::Hang, Place::Step(9));
    let bay = Bay::showing(scene(BALL), "builtin", &[("stuck", stuck)]);
    bay.send([Request::Pause(true), Request::Add("stuck".parse().unwrap())]);
    let start = bay.at_start(2);
    bay.steps(8);
    bay.send([Request::Step, Request::Pause(false), Request::Remove(start.runs[1].id)]);
    bay.until("the other to go on", |it| it.runs.len() == 1 && it.timeline.tick > 20);
}

#[test]
fn an_added_engine_gets_the_inputs_so_far_and_a_setting_rebuilds_it() {
    let bay = Bay::showing(scene(HEAP), "", &[]);
    bay.at_start(1);
    bay.steps(10);
    bay.send([spawn(Prefab::Ball, 4.0)]);
    let alone = bay.steps(50);
    bay.send([Request::Add("box2d".parse().unwrap())]);
    let joined = bay.until("box2d", |it| it.runs.get(1).is_some_and(|it| it.active.is_some()));
    assert!(joined.timeline.tick == 0 && joined.timeline.replaying);
    let both = bay.steps(60);
    assert!(states(&both)[0] == states(&alone)[0] && both.runs[1].statistics.bodies == 8);

    bay.send([Request::Configure { run: both.runs[1].id, key: "substeps".into(), value: 7.0 }]);
    let tuned = bay.until("the setting", |it| it.runs[1].label == "box2d:substeps=7");
    assert_eq!(
        (tuned.timeline.tick, tuned.runs[1].active.as_ref().unwrap().config.get("substeps")),
        (60, 7.0)
    );
}

#[test]
fn a_selected_car_is_inspected_tuned_and_deleted_in_every_run() {
    let bay = Bay::showing(scene(BALL), "builtin,box2d", &[]);
    bay.at_start(2);
    let (car, size) = (Serial(2), 3.0);
    let parked =
        Request::Spawn { prefab: Prefab::Car, position: Vec2::new(5.0, 1.0), velocity: Vec2::ZERO, size };
    bay.send([parked, Request::Select(Some(car))]);
    let seen = bay.settled().runs[1].selected.clone().unwrap();
    assert_eq!((seen.linked_bodies, seen.joints.len(), seen.linked_joints.len()), (3, 2, 2));

    let set = |property| Input::Set { body: car, linked: true, to: property }.into();
    let (joints, motor) =
        (seen.linked_joints.clone(), Motor { enabled: Flag::ON, speed: -10.0, max_force: 99.0 });
    bay.send([set(Property::Mass(12.0)), set(Property::Friction(1.5)), set(Property::Mass(-1.0))]);
    bay.send([
        Input::motor(joints.clone(), motor).into(),
        Input::Spring { joints: joints.into_iter().collect(), hz: Some(9.0), damping: 1.0 }.into(),
    ]);
    bay.send([Input::Rate { hz: 60.0 }.into(), Input::Gravity { gravity: Vec2::new(0.0, -20.0) }.into()]);
    let driven = bay.steps(90);
    assert!(driven.messages.iter().any(|message| message.text.contains("mass")));
    assert!(driven.settings.hz == 60.0 && (driven.runs[0].frame.time - 1.5).abs() < 1e-9);
    for seen in driven.runs.iter().map(|run| run.selected.as_ref().unwrap()) {
        assert!((seen.linked_mass - 12.0).abs() < 1e-4 && seen.body.shapes()[0].surface.friction == 1.5);
        assert!((seen.body.motion().velocity.x - 4.0).abs() < 0.2, "{:?}", seen.body.motion());
        assert_eq!(seen.joints[0].def.spring.hz, 9.0);
    }
    bay.send([
        Input::Throw { body: Serial(0), velocity: Vec2::new(0.0, 9.0) }.into(),
        Input::Delete { body: car, linked: true }.into(),
    ]);
    for run in &bay.steps(10).runs {
        assert!(run.selected.is_none() && run.statistics.bodies == 2 && run.frame.states[0].position.y > 1.5);
    }
    bay.send([Request::Rerun]);
    assert_eq!((bay.settled().timeline.tick, bay.settled().settings.hz), (0, 60.0));
    bay.send([Request::Reset]);
    assert_eq!(bay.settled().settings.hz, 120.0);
}

#[test]
fn a_replayed_input_finds_its_body_in_a_run_that_has_used_up_more_serials() {
    // The ball lands, and so spawns, only on an engine that lets it fall; the stub's hit nothing.
    let text = r#"{ "bodies": [{ "name": "ball", "position": [0, 0.51], "circle": 0.5 },
            { "kind": "static", "position": [0, -1], "box": [40, 2] }],
        "emitters": [{ "name": "spark", "body": { "circle": 0.1, "position": [9, 9] } }],
        "actions": [{ "event": "contact_begin", "a": "ball", "once": true, "spawn": { "emitter": "spark" } }] }"#;
    let bay = Bay::showing(scene(text), "stub", &[("stub", Stub::c())]);
    bay.running_on("stub");
    bay.at_start(1);
    bay.steps(20);
    bay.send([
        spawn(Prefab::Box, 5.0),
        Input::Set { body: Serial(2), linked: false, to: Property::Mass(7.0) }.into(),
    ]);
    bay.send([Request::Select(Some(Serial(2))), Request::Add("builtin".parse().unwrap())]);
    bay.until("the second run", |it| it.runs.get(1).is_some_and(|run| run.active.is_some()));
    let end = bay.steps(21);
    let seen =
        [0, 1].map(|place| end.runs[place].selected.as_ref().map(|it| (it.body.serial(), it.linked_mass)));
    assert_eq!(seen, [Some((Serial(2), 7.0)), Some((Serial(3), 7.0))]);
}

#[test]
fn an_engine_that_lacks_what_is_spawned_fails_rather_than_leave_it_out() {
    let balls = scene(r#"{ "bodies": [{ "circle": 1 }] }"#);
    let bay = Bay::showing(balls, "builtin,tiny", &[]);
    bay.at_start(2);
    bay.send([spawn(Prefab::Ragdoll, 5.0)]);
    let after = bay.steps(1);
    assert!(matches!(&after.runs[1].state, RunState::Failed(it) if it.failure.reason == Reason::Unsupported));
    assert!(after.timeline.tick == 1 && after.needs.keys().any(|it: &Feature| it.name() == "revolute"));
}

#[test]
fn play_resumes_exactly_from_a_scrubbed_tick_until_an_input_takes_over() {
    let bay = Bay::showing(scene(HEAP), "builtin,box2d", &[]);
    bay.at_start(2);
    let early = bay.steps(80);
    bay.steps(20);
    bay.send([spawn(Prefab::Box, 3.0)]);
    let late = bay.steps(60);

    bay.send([Request::Seek(81), Request::StepBack]);
    let back = bay.settled();
    assert_eq!((back.timeline.tick, back.timeline.reached, back.timeline.replaying), (80, 160, true));
    assert!(states(&back) == states(&early));
    assert!(states(&bay.steps(80)) == states(&late));

    bay.send([Request::Seek(80), Input::Throw { body: Serial(6), velocity: Vec2::new(5.0, 5.0) }.into()]);
    let other = bay.steps(80);
    assert!(other.runs.iter().all(|run| run.statistics.bodies == 7) && other.timeline.end == 160);
    bay.send([Request::Seek(0)]);
    assert!(states(&bay.settled())[1][1].position == Vec2::new(0.0, 0.7));
}

#[test]
fn an_edited_file_reloads_and_a_mistake_shows_its_line_while_the_old_scene_runs_on() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("level.json", BALL);
    let bay = Bay::showing(Document::read(&path, &<_>::default()).unwrap(), "box2d", &[]);
    let first = bay.running_on("box2d");

    fs::write(&path, "{ \"bodies\": [\r\n  { \"circle\": 1 },\r\n  { \"circel\": 2 }\r\n] }").unwrap();
    let wrong = bay.until("the mistake", |it| it.reload_error.is_some());
    let mistake = wrong.reload_error.as_ref().unwrap();
    assert!(mistake.text.contains("level.json:3:") && mistake.text.contains("circle"), "{}", mistake.text);
    assert_eq!(mistake.line, Some((3, "  { \"circel\": 2 }".into())));
    assert!(Arc::ptr_eq(&bay.goes_on().scene, &first.scene));

    // As many editors save: beside the file, and then over it.
    fs::rename(sandbox.write("level.json~", HEAP), &path).unwrap();
    let mended = bay.until("the reload", |it| !Arc::ptr_eq(&it.scene, &first.scene));
    assert_eq!((&mended.reload_error, mended.opened, labels(&mended)), (&None, first.opened, vec!["box2d"]));
    assert_eq!(mended.runs[0].frame.states.len(), 7);
}
