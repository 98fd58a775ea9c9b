//! Going back behind the window, in runs that are too slow to repeat from the start.

use enginebay_api::Vec2;
use enginebay_lab::Input;
use enginebay_lab::live::{Prefab, Request, Status};
use enginebay_stubs::{Fault, Place, Quirk, Stub};
use enginebay_world::{Property, Serial};
use serde_json::json;

use crate::live::{Bay, scene};
use crate::recordings::{kinds, record};
use crate::side_by_side::{HEAP, spawn, states};

fn slow() -> Stub {
    Stub::c().quirk(Quirk::Slow)
}

fn told(status: &Status) -> Vec<&str> {
    status.messages.iter().map(|it| &*it.text).filter(|text| text.contains("fresh engine")).collect()
}

#[test]
fn an_engine_with_snapshots_goes_back_without_running_from_the_start() {
    let stub = slow().quirk(Quirk::Snapshots).quirk(Quirk::Journal);
    let bay = Bay::showing(scene(HEAP), "slow", &[("slow", stub)]);
    bay.running_on("slow");
    bay.at_start(1);
    let late = bay.steps(9);
    let created =
        || std::fs::read_to_string(bay.sandbox.engines().join("journal")).unwrap().matches("create").count();
    let before = created();
    for tick in [7, 2] {
        bay.send([Request::Seek(tick)]);
        assert_eq!(bay.settled().timeline.inexact, None);
        let again = bay.steps(9 - tick as usize);
        assert!(states(&again) == states(&late) && told(&again).is_empty());
    }
    assert_eq!((created(), kinds(&record(&bay, 0)).len()), (before, 0));
}

#[test]
fn an_engine_without_them_is_named_and_the_others_stay_exact() {
    let bay = Bay::showing(scene(HEAP), "box2d,slow", &[("slow", slow())]);
    bay.at_start(2);
    bay.steps(7);
    bay.send([Request::Seek(6)]);
    assert_eq!(bay.settled().timeline.inexact.as_deref(), Some("slow has no snapshots"));
    let resumed = bay.steps(2);
    assert!(
        matches!(told(&resumed)[..], [text] if text.contains("tick 6") && text.contains("slow has no snapshots"))
    );
    assert_eq!((&resumed.timeline.inexact, kinds(&record(&bay, 0)).len()), (&None, 0));
    let recording = record(&bay, 1);
    assert_eq!((kinds(&recording), &recording["inputs"][0]["tick"]), (vec!["swap"], &json!(6)));
    assert_eq!(bay.sandbox.json("replay run.replay --check")["steps"], 8);
}

#[test]
fn side_by_side_runs_repeat_after_a_swap_inputs_and_a_grab() {
    let bay = Bay::showing(scene(HEAP), "chipmunk,box2d,rapier,builtin", &[]);
    bay.at_start(4);
    bay.steps(40);
    bay.pick("rapier:substeps=2");
    bay.running_on("rapier:substeps=2");
    bay.steps(30);
    bay.send([spawn(Prefab::Car, 3.0)]);
    bay.steps(30);
    bay.send([Input::Set { body: Serial(2), linked: false, to: Property::Friction(0.1) }.into()]);
    bay.send([Input::Grab { body: Serial(3), anchor: Vec2::ZERO, target: Vec2::new(-2.0, 3.0) }.into()]);
    bay.steps(30);
    bay.send([Input::Release.into(), Input::Delete { body: Serial(1), linked: false }.into()]);
    let late = bay.steps(70);
    for tick in [170, 115, 85, 41] {
        bay.send([Request::Seek(tick)]);
        let again = bay.steps(200 - tick as usize);
        assert!(states(&again) == states(&late) && told(&again).is_empty(), "from {tick}");
        assert!(again.runs.iter().zip(&late.runs).all(|(a, b)| a.statistics.events == b.statistics.events));
    }
    for place in 0..4 {
        record(&bay, place);
        assert_eq!(bay.sandbox.json("replay run.replay --check")["steps"], 200);
    }
    bay.send([Request::Seek(20)]);
    assert_eq!(
        bay.settled().timeline.inexact.as_deref(),
        Some("rapier:substeps=2 took over later, and stays")
    );
}

#[test]
fn a_plugin_that_crashes_in_a_snapshot_or_a_restore_loses_nothing() {
    for place in [Place::Save, Place::Restore] {
        let bay = Bay::showing(scene(HEAP), "", &[("mine", Stub::c().fault(Fault::Segfault, place))]);
        bay.at_start(1);
        bay.steps(5);
        bay.pick("mine");
        bay.running_on("mine");
        bay.steps(10);
        bay.send([Request::Seek(10)]);
        let end = bay.steps(10);
        assert!(end.messages.iter().any(|it| it.text.contains("a snapshot")), "{place:?}");
        assert_eq!((end.timeline.tick, end.runs[0].frame.tick), (20, 20));
        record(&bay, 0);
        assert_eq!(bay.sandbox.run("replay run.replay --json").json()["matches"], true, "{place:?}");
    }
}
