//! A conformance case that is opened as a scene has its edits, also in the window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use enginebay_lab::live::{Live, Request, Status};
use enginebay_lab::{Clock, Document, Driver, Plan, RunId};
use enginebay_physics::{Catalogue, Fallback};
use enginebay_scene::SceneText;
use enginebay_world::Serial;
use serde_json::{Value, json};

/// A ball of 1 kg with no gravity gets an edit after 0.1 s, and runs for another second.
fn case(edit: Value) -> String {
    json!({ "name": "case", "scene": { "gravity": [0, 0], "bodies": [{ "name": "ball", "circle": 0.5, "mass": 1 }] },
        "stages": [{ "seconds": 0.1 }, { "do": edit, "seconds": 1, "expect": ["vx ball > 0"] }] })
    .to_string()
}

fn kick(speed: f32) -> String {
    case(json!([{ "impulse": { "body": "ball", "linear": [speed, 0] } }]))
}

fn opened(text: String) -> Document {
    Document::new(SceneText::new(text, "test")).unwrap()
}

fn start(document: Document) -> Live {
    let live = Live::start(Catalogue::default(), document, &[], Fallback::Builtin);
    live.send(Request::Select(Some(Serial(0))));
    live
}

fn until(live: &Live, holds: impl Fn(&Status) -> bool) -> Arc<Status> {
    let began = Instant::now();
    loop {
        let status = live.status();
        if holds(&status) {
            return status;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "{:?}", status.messages);
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Plays on, and returns the ball when the case has come to its end for the `nth` time.
fn ball_at_end(live: &Live, nth: usize) -> enginebay_api::BodyState {
    live.send(Request::Pause(false));
    let ends = |it: &Status| it.messages.iter().filter(|it| it.text.starts_with("The case ends")).count();
    let status = until(live, |it| ends(it) == nth && it.paused && it.timeline.tick == 66);
    *status.runs[0].selected.as_ref().unwrap().body.state()
}

#[test]
fn its_edits_come_again_after_a_reset_and_follow_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.json");
    std::fs::write(&path, kick(2.0)).unwrap();
    let live = start(Document::read(&path, &Default::default()).unwrap());
    assert_eq!(ball_at_end(&live, 1).velocity.x, 2.0);

    live.send(Request::Reset);
    until(&live, |it| it.timeline.tick == 0);
    assert_eq!(ball_at_end(&live, 2).velocity.x, 2.0);

    std::fs::write(&path, kick(12.0)).unwrap();
    until(&live, |it| it.timeline.tick == 0);
    assert_eq!(ball_at_end(&live, 3).velocity.x, 12.0);
}

#[test]
fn its_grab_lasts_past_its_last_edit() {
    let document = opened(case(json!([{ "grab": { "body": "ball", "target": [3, 0] } }])));
    let mut driver = Driver::start(document.clone(), &Catalogue::default(), Plan::default());
    (0..66).for_each(|_| _ = driver.advance());
    let expected = driver.runs()[0].world().bodies().next().unwrap().state().position;
    assert!((expected.x - 3.0).abs() < 0.1, "{expected:?}");
    assert_eq!(ball_at_end(&start(document), 1).position, expected);
}

#[test]
fn seconds_are_counted_at_the_rate_that_it_sets_also_in_its_recording() {
    let (document, plan) = (opened(case(json!([{ "hz": 240 }]))), Plan { records: true, ..Plan::default() });
    let mut driver = Driver::start(document.clone(), &Catalogue::default(), plan);
    (0..10).for_each(|_| _ = driver.advance());
    for document in [document, opened(driver.record(RunId::FIRST).unwrap().to_text())] {
        assert_eq!(Clock::of(&document).tick_at(1.1).round(), 246.0);
    }
}

#[test]
fn its_values_can_be_changed_but_not_its_rate() {
    let with = |value: &str| opened(kick(2.0)).with_values(&[value.parse().unwrap()]);
    assert_eq!(with("ball.mass=2").unwrap().steps(), 66);
    let error = with("scene.hz=120").err().unwrap().to_string();
    assert_eq!(error, "with scene.hz=120: a case has its rate from its `rates`. Change it there");
}
