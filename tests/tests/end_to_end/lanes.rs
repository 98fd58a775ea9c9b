//! Several engines behind the window, what a user can do to their worlds, and the way back in time.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_api::{BodyState, Feature, Flag, Motor, Reason, Vec2};
use enginebay_lab::Document;
use enginebay_lab::live::{EngineState, Input, LaneState, MarkKind, Snapshot, Thing};
use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::Sandbox;
use enginebay_world::{Property, Serial};

use crate::live::{BALL, Bay, scene};

/// Boxes that tumble, so that any difference grows.
pub const HEAP: &str = r#"{ "bodies": [{ "kind": "static", "position": [0, -1], "box": [60, 2] },
    { "name": "crate", "box": [1, 1], "position": [0, 0.7], "angle": 20, "stack": { "count": 6, "spacing": [0.3, 1.4] } }] }"#;

pub fn spawn(thing: Thing, x: f32) -> Input {
    Input::Spawn {
        thing,
        position: Vec2::new(x, 2.0),
        velocity: Vec2::new(-x, 0.0),
        size: thing.usual_size(),
    }
}

fn labels(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.lanes.iter().map(|lane| lane.label.as_str()).collect()
}

fn states(snapshot: &Snapshot) -> Vec<Vec<BodyState>> {
    snapshot.lanes.iter().map(|lane| lane.frame.states.clone()).collect()
}

#[test]
fn four_lanes_keep_step_get_every_input_and_tell_where_they_part() {
    let bay = Bay::showing(scene(HEAP), "builtin,box2d,box2d:substeps=1,builtin", &[]);
    let start = bay.at_start(4);
    assert_eq!(labels(&start), ["builtin", "box2d", "box2d:substeps=1", "builtin"]);
    bay.send([Input::Add("rapier".parse().unwrap()), spawn(Thing::Ragdoll, 5.0)]);
    bay.send([Input::Grab { body: Serial(6), anchor: Vec2::ZERO, target: Vec2::new(-6.0, 8.0) }]);
    let end = bay.steps(150);
    assert!(end.messages.iter().any(|message| message.text.contains("At most 4")));
    assert!(end.needs.keys().any(|feature| feature.name() == "revolute.limit"));
    for lane in &end.lanes {
        assert_eq!((lane.frame.tick, lane.statistics.bodies, lane.statistics.joints), (150, 17, 9));
        assert!((lane.frame.states[6].position - Vec2::new(-6.0, 8.0)).length() < 0.2, "{}", lane.label);
    }
    assert_eq!(
        end.lanes.iter().map(|lane| lane.parted.is_some()).collect::<Vec<_>>(),
        [false, true, true, false]
    );
    assert!(states(&end)[0] == states(&end)[3] && states(&end)[1] != states(&end)[2]);

    bay.send([Input::TimeScale(1.0), Input::Pause(false)]);
    let plotted = bay.until("samples", |it| it.lanes[1].history.last().is_some_and(|it| it.tick > 160));
    let [first, other, twin] = [0, 1, 3].map(|place| plotted.lanes[place].history.last().unwrap());
    assert!(first.divergence.is_none() && other.divergence > Some(0.0) && twin.divergence == Some(0.0));
    assert!(other.energy.total() > 0.0 && other.overlap.is_some() && other.joint_gap.is_some());
    assert!(!other.phases.is_empty() && other.step_time > Duration::ZERO);
    assert!(plotted.lanes[0].earlier.tick < plotted.lanes[0].frame.tick);
    assert_eq!(plotted.share(Instant::now() + Duration::from_secs(60)), 1.0);
}

#[test]
fn a_lane_that_fails_says_so_and_is_given_no_other_engine() {
    let crash = Stub::c().fault(Fault::Segfault, Place::Step(20));
    let bay = Bay::showing(scene(BALL), "crash,builtin,absent", &[("crash", crash)]);
    let after = bay.until("the others to go on", |it| {
        it.timeline.tick > 30
            && it.lanes.iter().filter(|it| matches!(it.state, LaneState::Failed(_))).count() == 2
    });
    assert_eq!(labels(&after), ["crash", "builtin", "absent"]);
    for (place, reason, tick) in [(0, Reason::Crashed, 19), (2, Reason::NotFound, 0)] {
        let lane = &after.lanes[place];
        assert!(
            matches!(&lane.state, LaneState::Failed(it) if it.failure.reason == reason),
            "{:?}",
            lane.state
        );
        assert!(lane.active.is_none() && lane.frame.tick == tick && lane.spec.name == lane.label);
        let row = after.engines.iter().find(|row| row.listing.name == lane.label).unwrap();
        assert!(matches!(row.state, EngineState::Failed(_)));
    }
    assert!(after.timeline.marks.iter().any(|mark| (mark.tick, mark.kind) == (19, MarkKind::Failure)));

    bay.send([
        Input::Remove(after.lanes[2].id),
        Input::Replace { lane: after.lanes[0].id, spec: "box2d".parse().unwrap() },
    ]);
    bay.until("box2d to run beside it", |it| {
        labels(it) == ["box2d", "builtin"] && it.lanes.iter().all(|lane| lane.frame.tick == it.timeline.tick)
    });
}

#[test]
fn a_lane_that_hangs_can_be_removed() {
    let stuck = Stub::c().fault(Fault::Hang, Place::Step(9));
    let bay = Bay::showing(scene(BALL), "builtin", &[("stuck", stuck)]);
    bay.send([Input::Pause(true), Input::Add("stuck".parse().unwrap())]);
    let start = bay.at_start(2);
    bay.steps(8);
    bay.send([Input::Step, Input::Pause(false), Input::Remove(start.lanes[1].id)]);
    bay.until("the other to go on", |it| it.lanes.len() == 1 && it.timeline.tick > 20);
}

#[test]
fn an_added_engine_gets_the_inputs_so_far_and_a_setting_rebuilds_it() {
    let bay = Bay::showing(scene(HEAP), "", &[]);
    bay.at_start(1);
    bay.steps(10);
    bay.send([spawn(Thing::Ball, 4.0)]);
    let alone = bay.steps(50);
    bay.send([Input::Add("box2d".parse().unwrap())]);
    let joined = bay.until("box2d", |it| it.lanes.get(1).is_some_and(|it| it.active.is_some()));
    assert!(joined.timeline.tick == 0 && joined.timeline.replaying);
    let both = bay.steps(60);
    assert!(states(&both)[0] == states(&alone)[0] && both.lanes[1].statistics.bodies == 8);

    bay.send([Input::Configure { lane: both.lanes[1].id, key: "substeps".into(), value: 7.0 }]);
    let tuned = bay.until("the setting", |it| it.lanes[1].label == "box2d:substeps=7");
    assert_eq!(
        (tuned.timeline.tick, tuned.lanes[1].active.as_ref().unwrap().config.get("substeps")),
        (60, 7.0)
    );
}

#[test]
fn a_selected_car_is_inspected_tuned_and_deleted_in_every_lane() {
    let bay = Bay::showing(scene(BALL), "builtin,box2d", &[]);
    bay.at_start(2);
    let (car, size) = (Serial(2), 3.0);
    let parked =
        Input::Spawn { thing: Thing::Car, position: Vec2::new(5.0, 1.0), velocity: Vec2::ZERO, size };
    bay.send([parked, Input::Select(Some(car))]);
    let seen = bay.settled().lanes[1].selected.clone().unwrap();
    assert_eq!((seen.linked_bodies, seen.joints.len(), seen.linked_joints.len()), (3, 2, 2));

    let set = |property| Input::Set { body: car, linked: true, property };
    let (joints, motor) =
        (seen.linked_joints.clone(), Motor { enabled: Flag::ON, speed: -10.0, max_force: 99.0 });
    bay.send([set(Property::Mass(12.0)), set(Property::Friction(1.5)), set(Property::Mass(-1.0))]);
    bay.send([
        Input::Motor { joints: joints.clone(), motor },
        Input::Spring { joints, hz: Some(9.0), damping: 1.0 },
    ]);
    bay.send([Input::Rate(60.0), Input::Gravity(Vec2::new(0.0, -20.0))]);
    let driven = bay.steps(90);
    assert!(driven.messages.iter().any(|message| message.text.contains("mass")));
    assert!(driven.settings.hz == 60.0 && (driven.lanes[0].frame.time - 1.5).abs() < 1e-9);
    for seen in driven.lanes.iter().map(|lane| lane.selected.as_ref().unwrap()) {
        assert!((seen.linked_mass - 12.0).abs() < 1e-4 && seen.body.shapes()[0].surface.friction == 1.5);
        assert!((seen.body.motion().velocity.x - 4.0).abs() < 0.2, "{:?}", seen.body.motion());
        assert_eq!(seen.joints[0].def.spring.hz, 9.0);
    }
    bay.send([
        Input::Throw { body: Serial(0), velocity: Vec2::new(0.0, 9.0) },
        Input::Delete { body: car, linked: true },
    ]);
    for lane in &bay.steps(10).lanes {
        assert!(
            lane.selected.is_none() && lane.statistics.bodies == 2 && lane.frame.states[0].position.y > 1.5
        );
    }
    bay.send([Input::Rerun]);
    assert_eq!((bay.settled().timeline.tick, bay.settled().settings.hz), (0, 60.0));
    bay.send([Input::Reset]);
    assert_eq!(bay.settled().settings.hz, 120.0);
}

#[test]
fn a_replayed_input_finds_its_body_in_a_lane_that_has_used_up_more_serials() {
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
        spawn(Thing::Box, 5.0),
        Input::Set { body: Serial(2), linked: false, property: Property::Mass(7.0) },
    ]);
    bay.send([Input::Select(Some(Serial(2))), Input::Add("builtin".parse().unwrap())]);
    bay.until("the second lane", |it| it.lanes.get(1).is_some_and(|lane| lane.active.is_some()));
    let end = bay.steps(21);
    let seen =
        [0, 1].map(|place| end.lanes[place].selected.as_ref().map(|it| (it.body.serial(), it.linked_mass)));
    assert_eq!(seen, [Some((Serial(2), 7.0)), Some((Serial(3), 7.0))]);
}

#[test]
fn an_engine_that_lacks_what_is_spawned_fails_rather_than_leave_it_out() {
    let balls = scene(r#"{ "bodies": [{ "circle": 1 }] }"#);
    let bay = Bay::showing(balls, "builtin,tiny", &[]);
    bay.at_start(2);
    bay.send([spawn(Thing::Ragdoll, 5.0)]);
    let after = bay.steps(1);
    assert!(
        matches!(&after.lanes[1].state, LaneState::Failed(it) if it.failure.reason == Reason::Unsupported)
    );
    assert!(after.timeline.tick == 1 && after.needs.keys().any(|it: &Feature| it.name() == "revolute"));
}

#[test]
fn play_resumes_exactly_from_a_scrubbed_tick_until_an_input_takes_over() {
    let bay = Bay::showing(scene(HEAP), "builtin,box2d", &[]);
    bay.at_start(2);
    let early = bay.steps(80);
    bay.steps(20);
    bay.send([spawn(Thing::Box, 3.0)]);
    let late = bay.steps(60);

    bay.send([Input::Seek(81), Input::StepBack]);
    let back = bay.settled();
    assert_eq!((back.timeline.tick, back.timeline.reached, back.timeline.replaying), (80, 160, true));
    assert!(states(&back) == states(&early));
    assert!(states(&bay.steps(80)) == states(&late));

    bay.send([Input::Seek(80), Input::Throw { body: Serial(6), velocity: Vec2::new(5.0, 5.0) }]);
    let other = bay.steps(80);
    assert!(other.lanes.iter().all(|lane| lane.statistics.bodies == 7) && other.timeline.end == 160);
    bay.send([Input::Seek(0)]);
    assert!(states(&bay.settled())[1][1].position == Vec2::new(0.0, 0.7));
}

#[test]
fn an_edited_file_reloads_and_a_mistake_shows_its_line_while_the_old_scene_runs_on() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("level.json", BALL);
    let bay = Bay::showing(Document::read(&path, &<_>::default()).unwrap(), "box2d", &[]);
    let first = bay.running_on("box2d");

    fs::write(&path, "{ \"bodies\": [\r\n  { \"circle\": 1 },\r\n  { \"circel\": 2 }\r\n] }").unwrap();
    let wrong = bay.until("the mistake", |it| it.mistake.is_some());
    let mistake = wrong.mistake.as_ref().unwrap();
    assert!(mistake.text.contains("level.json:3:") && mistake.text.contains("circle"), "{}", mistake.text);
    assert_eq!(mistake.line, Some((3, "  { \"circel\": 2 }".into())));
    assert!(Arc::ptr_eq(&bay.goes_on().scene, &first.scene));

    // As many editors save: beside the file, and then over it.
    fs::rename(sandbox.write("level.json~", HEAP), &path).unwrap();
    let mended = bay.until("the reload", |it| !Arc::ptr_eq(&it.scene, &first.scene));
    assert_eq!((&mended.mistake, mended.opened, labels(&mended)), (&None, first.opened, vec!["box2d"]));
    assert_eq!(mended.lanes[0].frame.states.len(), 7);
}
