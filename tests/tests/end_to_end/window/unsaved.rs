//! No work is lost: not to an outside save, a new run, a slider, leaving, a crash or saving.

use super::files::{ask, wait_for_file};
use super::*;

const LEVEL: &str = r##"// My level
{
  "name": "Ball", "gravity": [0, 0], "hz": 60, "sleep": false, "camera": { "center": [0, 0], "size": [12, 10] },
  "bodies": [
    { "name": "ball", "circle": 0.60, "color": "#f00" }, // the hero
    { "kind": "static", "position": [4, 3], "circle": 0.3, "color": "#0f0" },
    { "pyramid": { "base": 2 }, "position": [-4, 2], "box": [1, 1], "color": "#888" },
    { "name": "wheel", "position": [3, -3], "circle": 0.8, "color": "#888" }
  ],
  "joints": [ { "name": "axle", "kind": "revolute", "b": "wheel", "anchor": [3, -3], "motor": { "max_force": 10 } } ],
  "actions": [
    { "key": "up", "move": { "body": "ball", "position": [0, 2] } },
    { "key": "d", "motor": { "joint": "axle", "speed": -900 } }
  ]
}
"##;

/// Where things are under the bar of the scene's keys.
const BALL: Point = [604, 364];
const BALL_DRIVEN: Point = [604, 276];
const WHEEL: Point = [736, 496];
const TOP_CRATE: Point = [428, 231];
const FREE_PLACE: Point = [390, 500];
const AROUND_FREE_PLACE: Area = [340..440, 450..550];
const BODY_NAME: Area = [970..1150, 86..106];
const FRICTION_FIELD: Point = [1238, 312];
/// For a body that is one of several, the choice between them comes first.
const COPY_FRICTION_FIELD: Point = [1238, 344];
const FRICTION_MARK: Point = [971, 312];
const TORQUE_FIELD: Point = [1238, 599];
const WINDOW_NAME: Area = [40..140, 10..34];

fn open_level(sandbox: &Sandbox) -> Desktop<'_> {
    sandbox.write("level.json", LEVEL);
    let desktop = Desktop::open(sandbox, &["level.json"]);
    wait_for_ball_at(&desktop, &STAGE, BALL);
    desktop
}

fn with_friction(text: &str, friction: &str) -> String {
    text.replace(r##""#f00" }"##, &format!(r##""#f00", "friction": {friction} }}"##))
}

/// The tab turns at once, but its sliders come only with the simulation's answer.
fn select(desktop: &Desktop, body: Point) {
    desktop.click(body);
    desktop.wait_to_see("the body's name", &BODY_NAME, |shot| shot.count(is_white) > 0);
}

fn tune(desktop: &Desktop, body: Point, field: Point, value: &str) {
    select(desktop, body);
    desktop.change(&[field[0] - 26..field[0] + 26, field[1] - 10..field[1] + 10], || desktop.click(field));
    desktop.enter(value);
    wait_for_star(desktop, true);
}

#[track_caller]
fn wait_for_star(desktop: &Desktop, is_unsaved: bool) {
    wait_for("the title's star", || (desktop.title().starts_with('*') == is_unsaved).then_some(()));
}

#[track_caller]
fn wait_for_box(desktop: &Desktop, is_there: bool) {
    let is_body = |pixel: [u8; 3]| pixel.iter().any(|&part| part > 100);
    desktop
        .wait_to_see("the placed box", &AROUND_FREE_PLACE, |shot| (shot.count(is_body) > 1000) == is_there);
}

fn place_box(desktop: &Desktop) {
    desktop.act("key F6");
    desktop.click(FREE_PLACE);
    wait_for_star(desktop, true);
    desktop.act("key F2");
    wait_for_box(desktop, true);
}

fn drive(desktop: &Desktop) {
    desktop.act("key Up");
    wait_for_ball_at(desktop, &STAGE, BALL_DRIVEN);
}

/// Waits until a question dims the window, or no longer does.
#[track_caller]
fn wait_for_question(desktop: &Desktop, is_asked: bool) {
    desktop.wait_to_see("the question", &WINDOW_NAME, |shot| (shot.count(is_white) == 0) == is_asked);
}

fn answer(desktop: &Desktop, keys: &str) {
    wait_for_question(desktop, true);
    desktop.act(&format!("key {keys}"));
}

fn saved(desktop: &Desktop, sandbox: &Sandbox) -> String {
    wait_for_question(desktop, false);
    desktop.act("key ctrl+s");
    wait_for_star(desktop, false);
    wait_for_file(sandbox, "level.json")
}

/// The texts that are kept for after a crash.
fn kept(sandbox: &Sandbox) -> Vec<String> {
    let files = fs::read_dir(sandbox.path().join("data/enginebay/unsaved")).into_iter().flatten().flatten();
    let files = files.map(|it| it.path()).filter(|it| it.extension().is_some_and(|it| it == "json"));
    files.filter_map(|it| fs::read_to_string(it).ok()).collect()
}

#[test]
fn a_value_from_the_command_line_is_an_unsaved_change() {
    let sandbox = Sandbox::new();
    sandbox.write("level.json", LEVEL);
    let desktop = Desktop::open(&sandbox, &["level.json", "--with", "ball.position=[0,2]"]);
    wait_for_ball_at(&desktop, &STAGE, BALL_DRIVEN);
    wait_for_star(&desktop, true);
    let moved = LEVEL.replace(r##""#f00" }"##, r##""#f00", "position": [0, 2] }"##);
    assert_eq!(saved(&desktop, &sandbox), moved);
}

#[test]
fn an_outside_save_keeps_the_tuning_the_placed_bodies_and_the_drive() {
    let sandbox = Sandbox::new();
    let desktop = open_level(&sandbox);
    tune(&desktop, BALL, FRICTION_FIELD, "0.25");
    place_box(&desktop);
    drive(&desktop);
    desktop.act("key space");
    desktop.wait_for_title("Ball on builtin (paused)");
    let theirs = LEVEL.replace("My level", "A new comment").replace("\"Ball\"", "\"Edited\"");
    sandbox.write("level.json", &theirs);
    desktop.wait_for_title("Edited on builtin (paused)");
    wait_for_ball_at(&desktop, &STAGE, BALL);
    wait_for_box(&desktop, true);
    desktop.act("key space");
    wait_for_ball_at(&desktop, &STAGE, BALL_DRIVEN);

    let text = saved(&desktop, &sandbox);
    let placed = text.lines().find(|line| line.contains(r#""name": "box""#)).unwrap();
    assert_eq!(text.replace(&format!(",\n{placed}"), ""), with_friction(&theirs, "0.25"));
}

#[test]
fn a_true_conflict_asks_and_either_side_can_win() {
    for (keys, friction) in [("Return", "0.25"), ("ctrl+d", "0.9")] {
        let sandbox = Sandbox::new();
        let desktop = open_level(&sandbox);
        tune(&desktop, BALL, FRICTION_FIELD, "0.25");
        place_box(&desktop);
        sandbox.write("level.json", with_friction(LEVEL, "0.9").replace("the hero", "theirs"));
        answer(&desktop, keys);
        let text = saved(&desktop, &sandbox);
        assert!(
            text.contains(&format!("\"friction\": {friction} }}, // theirs")) && text.contains("\"box\","),
            "{text}"
        );
    }
}

#[test]
fn running_again_as_tuned_keeps_placed_bodies_and_key_presses() {
    let sandbox = Sandbox::new();
    let desktop = open_level(&sandbox);
    rewind(&desktop, "Ball on builtin");
    place_box(&desktop);
    desktop.act("key n n n Up n n");
    wait_for_ball_at(&desktop, &STAGE, BALL_DRIVEN);
    tune(&desktop, WHEEL, TORQUE_FIELD, "40");
    desktop.act("key shift+r");
    wait_for_ball_at(&desktop, &STAGE, BALL);
    wait_for_box(&desktop, true);
    desktop.act("key space");
    wait_for_ball_at(&desktop, &STAGE, BALL_DRIVEN);
}

#[test]
fn the_torque_slider_keeps_no_speed_that_a_key_has_set() {
    let sandbox = Sandbox::new();
    let desktop = open_level(&sandbox);
    desktop.change(&[700..772, 460..532], || desktop.act("key d"));
    tune(&desktop, WHEEL, TORQUE_FIELD, "40");
    assert_eq!(saved(&desktop, &sandbox), LEVEL.replace("\"max_force\": 10", "\"max_force\": 40"));
}

#[test]
fn save_changes_one_crate_of_a_pyramid_and_nothing_else() {
    let sandbox = Sandbox::new();
    let desktop = open_level(&sandbox);
    tune(&desktop, TOP_CRATE, COPY_FRICTION_FIELD, "2");
    let part = r##""#888", "parts": { "2": { "friction": 2 } } }"##;
    assert_eq!(saved(&desktop, &sandbox), LEVEL.replacen(r##""#888" }"##, part, 1));
}

#[test]
fn every_way_of_leaving_asks_first() {
    let sandbox = Sandbox::new();
    let mut desktop = open_level(&sandbox);
    tune(&desktop, BALL, FRICTION_FIELD, "0.25");
    for keys in ["ctrl+q", "ctrl+n", "Next", "the close button"] {
        if keys.contains(' ') {
            desktop.close()
        } else {
            desktop.act(&format!("key {keys}"))
        }
        answer(&desktop, "Escape");
        wait_for_question(&desktop, false);
        assert!(desktop.title().starts_with("*Ball"), "{keys}");
    }
    desktop.close();
    answer(&desktop, "Return");
    assert!(desktop.wait_for_end().success() && kept(&sandbox).is_empty());
    assert_eq!(wait_for_file(&sandbox, "level.json"), with_friction(LEVEL, "0.25"));
}

#[test]
fn a_value_that_is_still_being_typed_is_asked_about() {
    let sandbox = Sandbox::new();
    let mut desktop = open_level(&sandbox);
    select(&desktop, BALL);
    desktop.change(&[1212..1264, 302..322], || desktop.click(FRICTION_FIELD));
    desktop.change(&[1212..1264, 302..322], || desktop.act("key ctrl+a 2"));
    desktop.act("key ctrl+q");
    answer(&desktop, "Return");
    assert!(desktop.wait_for_end().success());
    assert_eq!(wait_for_file(&sandbox, "level.json"), with_friction(LEVEL, "2"));
}

#[test]
fn a_drive_is_asked_about_and_can_be_saved_whole() {
    let sandbox = Sandbox::new();
    let mut desktop = open_level(&sandbox);
    drive(&desktop);
    desktop.act("key space shift+r");
    wait_for_ball_at(&desktop, &STAGE, BALL);
    desktop.act("key ctrl+q");
    answer(&desktop, "Return");
    desktop.wait_to_see("the dialog", &[400..880, 180..300], |shot| shot.count(is_white) > 0);
    desktop.enter("drive");
    assert!(desktop.wait_for_end().success());
    assert!(wait_for_file(&sandbox, "drive.replay").contains(r#""key":"up""#));
}

#[test]
fn a_recording_that_is_saved_in_the_editor_has_the_whole_drive() {
    let sandbox = Sandbox::new();
    let desktop = open_level(&sandbox);
    drive(&desktop);
    desktop.act("key ctrl+e");
    desktop.wait_for_title("Ball on builtin (paused)");
    ask(&desktop, "ctrl+shift+s");
    desktop.enter("drive");
    assert!(wait_for_file(&sandbox, "drive.replay").contains(r#""key":"up""#));
}

#[test]
fn what_is_discarded_is_gone_and_a_new_scene_asks_for_its_name() {
    let sandbox = Sandbox::new();
    let mut desktop = open_level(&sandbox);
    place_box(&desktop);
    desktop.act("key ctrl+n");
    answer(&desktop, "ctrl+d");
    wait_for("the new scene", || desktop.title().starts_with("Untitled").then_some(()));
    ask(&desktop, "ctrl+s");
    desktop.enter("mine");
    wait_for("its name", || desktop.title().starts_with("mine").then_some(()));
    assert!(wait_for_file(&sandbox, "mine.json").contains("ground"));
    wait_for_question(&desktop, false);
    desktop.close();
    assert!(desktop.wait_for_end().success() && kept(&sandbox).is_empty());
    assert_eq!(wait_for_file(&sandbox, "level.json"), LEVEL);
}

#[test]
fn after_a_kill_the_work_of_each_window_is_offered_back() {
    let sandbox = Sandbox::new();
    for (count, friction) in [(1, "0.25"), (2, "0.75")] {
        sandbox.write("level.json", LEVEL);
        let desktop = Desktop::open(&sandbox, &["level.json"]);
        if count == 2 {
            answer(&desktop, "Escape");
        }
        wait_for_question(&desktop, false);
        wait_for_ball_at(&desktop, &STAGE, BALL);
        tune(&desktop, BALL, FRICTION_FIELD, friction);
        drive(&desktop);
        wait_for("it to be kept", || {
            (kept(&sandbox).iter().filter(|it| it.contains("\"down\":false")).count() == count).then_some(())
        });
        desktop.kill();
    }
    let desktop = Desktop::open(&sandbox, &[]);
    answer(&desktop, "ctrl+d");
    wait_for("the later one to go", || (kept(&sandbox).len() == 1).then_some(()));
    answer(&desktop, "Return");
    desktop.wait_for_title("*Ball on builtin");
    wait_for_ball_at(&desktop, &STAGE, BALL_DRIVEN);
    assert_eq!(saved(&desktop, &sandbox), with_friction(LEVEL, "0.25"));
}

#[test]
fn steps_are_undone_and_redone_and_a_mark_puts_its_value_back() {
    let sandbox = Sandbox::new();
    let desktop = open_level(&sandbox);
    place_box(&desktop);
    for (keys, is_there) in
        [("ctrl+z", false), ("ctrl+y", true), ("ctrl+z", false), ("ctrl+shift+z", true), ("ctrl+z", false)]
    {
        desktop.act(&format!("key {keys}"));
        wait_for_box(&desktop, is_there);
        wait_for_star(&desktop, is_there);
    }
    tune(&desktop, BALL, FRICTION_FIELD, "0.25");
    let is_mark = |[red, green, blue]: [u8; 3]| red > 200 && green > 150 && blue < 110;
    desktop.wait_to_see("the mark", &[962..978, 302..322], |shot| shot.count(is_mark) > 8);
    desktop.click(FRICTION_MARK);
    wait_for_star(&desktop, false);
}
