//! The text as the live simulation's document: tuning, undo, the drive, saving and merging.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use enginebay_api::Vec2;
use enginebay_lab::live::{
    BodyKey, Change, Gesture, JointKey, Prefab, Request, SaveKind, SaveOutcome, Scope, Status, Tuning,
    Unsaved,
};
use enginebay_lab::{Document, Input};
use enginebay_scene::Existing;
use enginebay_scene::edit::{Editor, EntryId, List, Side};
use enginebay_tests::{Sandbox, wait_for, workspace};
use enginebay_world::{JointSerial, Key, Serial};
use serde_json::json;

use crate::live::{Bay, scene};

/// Bodies 0 and 1, the car's 2 to 4, the crates' 5 to 7, and the ragdoll's from 8 on.
const LEVEL: &str = r#"// My level
{
  "bodies": [
    { "name": "ground", "kind": "static", "position": [0, -1], "box": [400, 2] },
    { "name": "ball", "position": [-9, 0.5], "circle": 0.50 }, // small
    { "name": "buggy", "car": { "torque": 20 }, "position": [0, 0.8] },
    { "pyramid": { "base": 2 }, "position": [-5, 0.5], "box": [1, 1] },
    { "name": "doll", "ragdoll": {}, "position": [-15, 1.2] }
  ],
  "actions": [ { "key": "d", "motor": { "joint": "buggy", "speed": -900 } } ]
}
"#;
const CHASSIS: Serial = Serial(2);

fn text(status: &Status) -> &str {
    status.document.source.written()
}

fn started(document: Document) -> Bay {
    let bay = Bay::showing(document, "", &[]);
    bay.at_start(1);
    bay
}

fn on_file(sandbox: &Sandbox, contents: impl AsRef<[u8]>) -> (Bay, PathBuf) {
    let path = sandbox.path().join("level.json");
    fs::write(&path, contents).unwrap();
    (started(Document::read(&path, &<_>::default()).unwrap()), path)
}

fn set(path: &'static str, value: &'static str) -> Request {
    Change::new(path, move |editor| Ok(editor.assign(path, value)?)).into()
}

fn tune(body: u64, scope: Scope, key: BodyKey, value: f64) -> Request {
    Change::tune(Tuning::Body { body: Serial(body), scope, key, value }).into()
}

fn tune_joints(joints: impl IntoIterator<Item = u64>, key: JointKey, value: f64) -> Request {
    Change::tune(Tuning::Joints { joints: joints.into_iter().map(JointSerial).collect(), key, value }).into()
}

fn key(down: bool) -> Request {
    Input::Key { key: Key::named("d").unwrap(), down }.into()
}

fn place(x: f32) -> Request {
    Request::Spawn { prefab: Prefab::Box, position: Vec2::new(x, 3.0), velocity: Vec2::ZERO, size: 1.0 }
}

fn selected_x(status: &Status) -> f32 {
    status.runs[0].selected.as_ref().unwrap().body.motion().position.x
}

fn save(bay: &Bay, path: &std::path::Path, existing: Existing) -> SaveOutcome {
    bay.save(SaveKind::Document, 0, path.to_str().unwrap(), existing)
}

#[test]
fn each_value_is_written_as_high_in_its_entry_as_it_can_be_and_acts_at_once() {
    let cases = [
        (tune(1, Scope::Body, BodyKey::Friction, 0.25), r#"0.50, "friction": 0.25 }"#),
        (tune(1, Scope::Body, BodyKey::DragK, 2.0), r#""drag": { "cd": 1, "k": 2 } }"#),
        (tune(3, Scope::Body, BodyKey::Mass, 3.0), r#""parts": { "rear_wheel": { "mass": 3 } } }"#),
        (tune(3, Scope::Linked, BodyKey::Restitution, 0.5), r#"[0, 0.8], "restitution": 0.5 }"#),
        (tune(6, Scope::Body, BodyKey::GravityScale, 2.0), r#""parts": { "1": { "gravity_scale": 2 } } }"#),
        (tune(6, Scope::Entry, BodyKey::Mass, 4.0), r#""box": [1, 1], "density": 4 }"#),
        (tune_joints(0..2, JointKey::MaxForce, 40.0), r#""car": { "torque": 40 }"#),
        (tune_joints(0..2, JointKey::Speed, -180.0), r#""car": { "torque": 20, "speed": 1.25664 }"#),
        (
            tune_joints([1], JointKey::MaxForce, 40.0),
            r#""joints": { "front_axle": { "motor": { "max_force": 40 } } }"#,
        ),
        (tune_joints(0..2, JointKey::Frequency, 3.0), r#""all": { "spring": { "hz": 3, "damping": 0.7 } }"#),
        (
            Change::tune(Tuning::Spring { joints: vec![JointSerial(0)], spring: None }).into(),
            r#""spring": false"#,
        ),
        (
            Change::tune(Tuning::Motor { joints: (2..11).map(JointSerial).collect(), max_force: None })
                .into(),
            r#""all": { "motor": false }"#,
        ),
    ];
    let bay = started(scene(LEVEL));
    let before = bay.steps(5).runs[0].frame.states.clone();
    for (tuning, written) in cases {
        bay.send([tuning]);
        let tuned = bay.settled();
        assert!(text(&tuned).contains(written), "{written} in {}", text(&tuned));
        assert!(
            tuned.timeline.tick == 5 && tuned.runs[0].frame.states == before && tuned.document.is_unsaved
        );
        for serial in (1..9).map(Serial) {
            bay.send([Request::Select(Some(serial))]);
            let (running, world) = (bay.settled().runs[0].selected.clone().unwrap(), &tuned.scene.world);
            let body = world.body(world.locate(serial).unwrap()).unwrap();
            let values = |it: &enginebay_world::Body| {
                (it.shapes()[0].surface, it.properties().mass, it.properties().gravity_scale, it.drag())
            };
            assert_eq!(values(&running.body), values(body), "{written}");
            for joint in &running.joints {
                let def = tuned.document.written_joint(joint.serial).unwrap().def();
                assert_eq!((joint.def.motor, joint.def.spring), (def.motor, def.spring), "{written}");
            }
        }
        bay.send([Change::revert_where(|_| true).into(), Request::Undo, Request::Undo]);
        assert_eq!(text(&bay.settled()), LEVEL);
    }
}

#[test]
fn a_torque_tuned_while_a_key_drives_leaves_the_speed_alone_and_the_run_replays() {
    let bay = started(scene(LEVEL));
    bay.send([key(true), Request::Select(Some(CHASSIS))]);
    bay.steps(30);
    bay.send([tune_joints(0..2, JointKey::MaxForce, 5.0)]);
    let tuned = bay.steps(30);
    let motor = tuned.runs[0].selected.as_ref().unwrap().joints[0].def.motor;
    assert_eq!((motor.speed, motor.max_force), (-900_f32.to_radians(), 5.0));
    assert_eq!(text(&tuned), LEVEL.replace("20", "5"));
    assert_eq!(bay.save(SaveKind::Recording, 0, "run.replay", Existing::Keep), SaveOutcome::Written);
    bay.sandbox.run("replay run.replay --check").exits(0);

    bay.send([key(false), Request::Reset]);
    assert!(selected_x(&bay.steps(60)).abs() < 0.05);
}

#[test]
fn a_belt_a_ratio_and_a_target_are_tuned_in_the_running_world_and_the_run_replays() {
    let bay = started(
        Document::read(workspace().join("tests/frozen/scenes/mechanisms.json"), &<_>::default()).unwrap(),
    );
    let before = bay.steps(30).runs[0].frame.states.clone();
    bay.send([
        tune(2, Scope::Body, BodyKey::SurfaceSpeed, 7.0),
        tune(3, Scope::Body, BodyKey::RollingResistance, 0.3),
        set("mesh.ratio", "-1"),
        set("arm.max_force", "50"),
        set("arm.target.position.x", "28"),
    ]);
    let tuned = bay.settled();
    assert!(tuned.timeline.tick == 30 && tuned.runs[0].frame.states == before);
    assert!(text(&tuned).contains(r#""surface_speed": 7, "rolling_resistance": 0.2"#), "{}", text(&tuned));
    let frame = bay.steps(200).runs[0].frame.clone();
    let speeds =
        frame.draw_list.bodies[2].as_ref().unwrap().effects.as_ref().unwrap().iter().map(|it| it.speed);
    assert!(speeds.eq([None, Some(7.0)]));
    let [pinion, wheel, hand] = [6, 7, 12].map(|index| frame.states[index]);
    assert!(
        (pinion.spin - wheel.spin).abs() < 1e-3 && (hand.position.x - 28.0).abs() < 1e-2,
        "{wheel:?} {hand:?}"
    );
    assert_eq!(bay.save(SaveKind::Recording, 0, "run.replay", Existing::Keep), SaveOutcome::Written);
    bay.sandbox.run("replay run.replay --check").exits(0);
}

#[test]
fn the_drive_finds_its_bodies_after_entries_come_and_go() {
    let bay = started(scene(LEVEL));
    bay.steps(5);
    let (placed, thrown) = (Serial(18), Serial(19));
    let ball =
        Request::Spawn { prefab: Prefab::Ball, position: Vec2::new(40.0, 3.0), velocity: Vec2::Y, size: 1.0 };
    let throw = |body| Input::Throw { body, velocity: Vec2::new(4.0, 0.0) }.into();
    bay.send([place(20.0), ball, throw(placed), throw(thrown), throw(Serial(1)), key(true)]);
    bay.steps(55);
    let edit = Change::new("Edit", |editor| {
        editor.assign("scene.bodies.3.pyramid.base", "3")?;
        Ok(editor.remove_entries(&[EntryId::body(1)])?)
    });
    bay.send([Request::Select(Some(placed)), edit.into()]);
    let after = bay.settled();
    assert_eq!((after.timeline.tick, after.document.reselected.1), (60, Some(Serial(20))));
    for (serial, least) in [(20, 21.0), (21, 41.0), (1, 0.3)] {
        bay.send([Request::Select(Some(Serial(serial)))]);
        assert!(selected_x(&bay.settled()) > least, "body {serial}");
    }
    bay.send([Request::KeepInScene(Serial(21)), tune(21, Scope::Body, BodyKey::Mass, 2.0), Request::Rerun]);
    let kept = bay.steps(10);
    assert!(text(&kept).contains(r#""velocity": [0, 1], "circle": 0.5, "mass": 2 }"#), "{}", text(&kept));
    assert_eq!(kept.runs[0].statistics.bodies, 22);
}

#[test]
fn a_drag_is_one_step_and_a_lost_drive_comes_back_too() {
    let (bay, gesture) = (started(scene(LEVEL)), Gesture::new());
    for value in [0.1, 0.2, 0.3] {
        let tuning = Tuning::Body { body: Serial(1), scope: Scope::Body, key: BodyKey::Friction, value };
        bay.send([Change::tune(tuning).during(gesture).into()]);
        bay.settled();
    }
    bay.send([set("ball.circle", "-1"), key(true), Request::Select(Some(CHASSIS))]);
    let driven = bay.steps(60);
    assert!(driven.messages.iter().any(|it| it.text.contains("bodies[1].circle")));
    bay.send([Request::Reset, Request::Undo]);
    assert_eq!(selected_x(&bay.settled()), selected_x(&driven));

    bay.send([Request::Undo]);
    let undone = bay.settled();
    assert!(text(&undone) == LEVEL && undone.document.undo.is_none() && !undone.document.is_unsaved);
    bay.send([Request::Redo]);
    assert_eq!(text(&bay.settled()), text(&driven));
}

#[test]
fn tuning_outlasts_going_back_and_taking_over_before_it() {
    let bay = started(scene(LEVEL));
    bay.steps(20);
    bay.send([
        set("scene.gravity.y", "-3"),
        place(20.0),
        place(20.0),
        Input::Delete { body: Serial(1), linked: true }.into(),
    ]);
    bay.steps(20);
    bay.send([Request::Seek(10), key(true)]);
    let after = bay.steps(1);
    assert_eq!((after.settings.gravity.y, after.runs[0].statistics.bodies), (-3.0, 19));
    // Two that were dropped from one point do not start inside each other.
    assert!(
        text(&after).contains(r#""box2", "position": [20, 4.01]"#) && !text(&after).contains("ball"),
        "{}",
        text(&after)
    );
}

#[test]
fn the_drive_keeps_its_times_at_another_rate() {
    let bay = started(scene(LEVEL));
    bay.steps(31);
    bay.send([key(true), set("scene.hz", "240"), Request::Rerun]);
    assert_eq!(bay.settled().timeline.end, 62);
    bay.send([set("scene.hz", "7"), set("scene.hz", "120")]);
    assert_eq!(bay.settled().timeline.end, 31);
}

#[test]
fn a_spawn_is_tuned_in_its_emitter() {
    let bay = started(scene(r#"{ "emitters": [ { "rate": 10, "body": { "circle": 0.1 } } ] }"#));
    bay.steps(30);
    bay.send([Request::Select(Some(Serial(0))), tune(0, Scope::Body, BodyKey::Friction, 2.0)]);
    let after = bay.settled();
    assert!(text(&after).contains(r#"0.1, "friction": 2 }"#) && after.timeline.tick == 30);
    assert_eq!(after.runs[0].selected.as_ref().unwrap().body.shapes()[0].surface.friction, 2.0);
}

#[test]
fn a_save_keeps_the_encoding_and_the_line_endings() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| ["\u{feff}", text].concat().into(),
        |text| ["\u{feff}", text].concat().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| ["\u{feff}", text].concat().encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let (sandbox, level) = (Sandbox::new(), LEVEL.replace('\n', "\r\n").replace("small", "très"));
        let (bay, path) = on_file(&sandbox, encode(&level));
        bay.send([set("buggy.car.torque", "35"), set("scene.hz", "60")]);
        assert_eq!(save(&bay, &path, Existing::Keep), SaveOutcome::Written);
        assert!(
            fs::read(&path).unwrap()
                == encode(&level.replace("20", "35").replacen("{\r\n", "{\r\n  \"hz\": 60,\r\n", 1))
        );
        assert!(!bay.settled().document.is_unsaved);
    }
}

#[test]
fn a_save_replaces_neither_a_map_nor_what_another_program_has_written() {
    let sandbox = Sandbox::new();
    let (bay, path) = on_file(&sandbox, LEVEL);
    fs::write(&path, "{ half typed").unwrap();
    bay.send([set("ball.mass", "2")]);
    assert_eq!(save(&bay, &path, Existing::Keep), SaveOutcome::Exists);
    assert_eq!(fs::read_to_string(&path).unwrap(), "{ half typed");

    let body = json!({ "name": "stone", "type": 2, "fixture": [{ "density": 1, "circle": { "center": 0, "radius": 1 } }] });
    let export = json!({ "gravity": { "x": 0, "y": -10 }, "stepsPerSecond": 60, "body": [body] }).to_string();
    let path = sandbox.write("export.json", &export);
    bay.send([Request::Open(Document::read(&path, &<_>::default()).unwrap()), set("stone.mass", "2")]);
    assert!(!bay.settled().document.has_own_file);
    assert_eq!(save(&bay, &path, Existing::Replace), SaveOutcome::Failed);
    assert_eq!(bay.save(SaveKind::Scene, 0, path.to_str().unwrap(), Existing::Replace), SaveOutcome::Failed);
    assert_eq!(fs::read_to_string(&path).unwrap(), export);
    assert_eq!(save(&bay, &sandbox.path().join("mine.json"), Existing::Keep), SaveOutcome::Written);
    assert!(bay.settled().document.has_own_file);
}

#[test]
fn an_included_file_reloads_under_unsaved_changes_and_is_found_from_another_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("map.json", r#"{ "bodies": [ { "name": "rock", "circle": 1 } ] }"#);
    let (bay, _) = on_file(
        &sandbox,
        r#"{ "include": ["map.json"], "bodies": [ { "name": "hero", "circle": 1, "position": [5, 0] } ] }"#,
    );
    bay.send([Request::Select(Some(Serial(1))), tune(1, Scope::Body, BodyKey::Mass, 2.0)]);
    assert!(bay.settled().document.origin(Serial(0)).is_none());
    sandbox.write(
        "map.json",
        r#"{ "bodies": [ { "circle": 1, "position": [9, 9] }, { "name": "rock", "circle": 1 } ] }"#,
    );
    let after = bay.until("the reload", |it| it.scene.world.body_count() == 3);
    assert!(text(&after).contains(r#""mass": 2"#) && selected_x(&after) == 5.0);

    fs::create_dir(sandbox.path().join("copy")).unwrap();
    assert_eq!(save(&bay, &sandbox.path().join("copy/level.json"), Existing::Keep), SaveOutcome::Written);
    sandbox.run("run copy/level.json --steps 1").exits(0);
}

#[test]
fn a_step_that_cannot_be_undone_now_is_kept_for_later() {
    let (sandbox, map) = (Sandbox::new(), r#"{ "bodies": [ { "name": "rock", "circle": 1 } ] }"#);
    let level = r#"{ "include": ["map.json"], "bodies": [ { "circle": 1, "position": [5, 0] } ] }"#;
    sandbox.write("map.json", map);
    let (bay, _) = on_file(&sandbox, level);
    let alone = level.replace(r#""include": ["map.json"], "#, "");
    let leave_out = move |editor: &mut Editor| {
        *editor = Editor::new(&alone, "level.json")?;
        Ok(())
    };
    bay.send([Change::new("Leave the map out", leave_out).into()]);
    assert_eq!(bay.settled().scene.world.body_count(), 1);

    fs::remove_file(sandbox.path().join("map.json")).unwrap();
    bay.send([Request::Undo]);
    assert_eq!(bay.settled().scene.world.body_count(), 1);
    sandbox.write("map.json", map);
    bay.send([Request::Undo]);
    assert_eq!(text(&bay.settled()), level);
}

#[test]
fn undo_leaves_what_another_program_has_saved() {
    let sandbox = Sandbox::new();
    let (bay, path) = on_file(&sandbox, LEVEL);
    bay.send([set("ball.mass", "2")]);
    let mut theirs = LEVEL.to_owned();
    for (old, new) in [("small", "tiny"), ("400", "3000")] {
        theirs = theirs.replace(old, new);
        fs::write(&path, &theirs).unwrap();
        bay.until("the reload", |it| text(it).contains(new) && text(it).contains("mass"));
    }
    bay.send([Request::Undo]);
    assert!(text(&bay.settled()) == theirs && !bay.settled().document.is_unsaved);
}

#[test]
fn changes_that_make_no_scene_together_are_a_conflict() {
    let sandbox = Sandbox::new();
    let (bay, path) = on_file(&sandbox, LEVEL);
    let weld = json!({ "kind": "weld", "b": "ball", "anchor": [-9, 0.5] });
    bay.send([Change::new("Weld", move |editor| Ok(editor.add(List::Joints, &weld).map(drop)?)).into()]);
    let ours = bay.settled();
    let theirs = LEVEL.replace("\"ball\", \"position\": [-9, 0.5], \"circle\"", "\"rock\", \"circle\"");
    fs::write(&path, theirs.replace("0.50", "3")).unwrap();
    let asked = bay.until("the conflict", |it| it.document.conflicts.is_some());
    assert!(asked.document.conflicts.as_ref().unwrap()[0].theirs.contains("ball"));
    bay.send([Request::Resolve(Side::Theirs)]);
    assert!(text(&bay.settled()).contains("rock") && !bay.settled().document.is_unsaved);
    bay.send([Request::Undo]);
    assert_eq!(text(&bay.settled()), text(&ours));
}

#[test]
fn unsaved_work_is_offered_once_its_window_is_gone_and_merges_with_the_file_as_it_is_then() {
    let sandbox = Sandbox::new();
    let folder = sandbox.path().join("unsaved");
    let files = || fs::read_dir(&folder).into_iter().flatten().count();
    let [(first, path), (second, _)] = [(); 2].map(|()| on_file(&sandbox, LEVEL));
    for (bay, mass) in [(&first, "7"), (&second, "8")] {
        bay.live.keep_unsaved_in(folder.clone());
        bay.send([set("ball.mass", mass)]);
    }
    wait_for("both to be kept", || (files() == 4).then_some(()));
    assert!(Unsaved::find(&folder, None).is_none());
    drop(first);
    fs::write(&path, LEVEL.replace("400", "300")).unwrap();

    let unsaved = Arc::new(wait_for("the offer", || Unsaved::find(&folder, None)));
    assert!(Unsaved::find(&folder, None).is_none());
    let third = started(scene("{}"));
    third.live.keep_unsaved_in(folder.clone());
    third.send([Request::Restore(unsaved)]);
    assert_eq!(text(&third.settled()), LEVEL.replace("400", "300").replace("0.50", "0.50, \"mass\": 7"));
    second.live.discard_unsaved();
    assert_eq!(save(&third, &path, Existing::Keep), SaveOutcome::Written);
    wait_for("nothing to be left", || (files() == 0).then_some(()));
}
