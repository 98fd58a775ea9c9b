//! The real window, known only by its pixels and its title.

mod asking;
mod comparing;
mod desktop;
mod editing;
mod files;
mod keyboard;
mod platformer;
mod playing;
mod unsaved;

use std::fs;

use enginebay_stubs::{Fault, Place, Quirk, Stub, library_path};
use enginebay_tests::{Sandbox, plugin, wait_for};
use serde_json::{Value, json};

use desktop::{Area, Desktop, Point, Shot};

/// Where things are in a window of the first size.
const STAGE: Area = [252..958, 96..602];
const FOOT: Area = [210..958, 638..800];
/// The origin of the ball's scene, and the pixels in one of its metres.
const ORIGIN: Point = [604, 348];
const METRE: usize = 47;
const PAUSE_BUTTON: Point = [250, 22];
const STEP_BUTTON: Point = [364, 22];
const WHOLE_SCREEN: Area = [0..1920, 0..800];

/// The built-in engine is in row 0, and the plugins follow by name. The stubs here are named to come first.
fn engine_row(row: usize) -> Point {
    [100, 88 + 26 * row]
}

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 130 && green < 20 && blue < 20
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    is_red([green, red, blue])
}

fn is_near(a: Point, b: Point, pixels: usize) -> bool {
    a[0].abs_diff(b[0]) <= pixels && a[1].abs_diff(b[1]) <= pixels
}

fn is_white(pixel: [u8; 3]) -> bool {
    pixel.iter().all(|&part| part > 200)
}

/// A reddish card with white words on it.
fn shows_failure(foot: &Shot) -> bool {
    let is_card = |[red, green, blue]: [u8; 3]| red > green.saturating_add(15) && red > blue;
    foot.count(is_card) > 20_000 && foot.count(is_white) > 200
}

/// A red ball that floats where it is left, and a green mark four metres to its right and three above.
fn ball_scene(ball: &Value) -> Value {
    let mut body = json!({ "circle": 0.6, "color": "#f00", "linear_damping": 5 });
    body.as_object_mut().unwrap().extend(ball.as_object().unwrap().clone());
    json!({
        "name": "Ball", "gravity": [0, 0], "hz": 60, "sleep": false, "camera": { "center": [0, 0], "size": [12, 10] },
        "bodies": [body, { "kind": "static", "position": [4, 3], "circle": 0.3, "color": "#0f0" }],
    })
}

fn open_ball<'s>(sandbox: &'s Sandbox, ball: &Value) -> Desktop<'s> {
    sandbox.write("ball.json", ball_scene(ball));
    let desktop = Desktop::open(sandbox, &["ball.json"]);
    desktop.wait_for_title("Ball on builtin");
    desktop
}

/// Pauses at the scene's start. A paused window takes no time from the other tests.
fn rewind(desktop: &Desktop, title: &str) {
    desktop.act("key space r");
    desktop.wait_for_title(&format!("{title} (paused)"));
}

/// Where the ball is, once the mark is in sight too.
fn find_ball(desktop: &Desktop, area: &Area) -> Point {
    let shot =
        desktop.wait_to_see("the ball", area, |shot| shot.find(is_red).and(shot.find(is_green)).is_some());
    shot.find(is_red).unwrap()
}

#[track_caller]
fn wait_for_ball_at(desktop: &Desktop, area: &Area, place: Point) {
    let is_there = |shot: &Shot| shot.find(is_red).is_some_and(|ball| is_near(ball, place, 3));
    desktop.wait_to_see(&format!("the ball at {place:?}"), area, is_there);
}

/// Drags the ball a little to the left and down. A pan would take the mark along with it.
#[track_caller]
fn drag_ball(desktop: &Desktop, area: &Area, [x, y]: Point) {
    wait_for_ball_at(desktop, area, [x, y]);
    let mark = wait_for("the mark", || desktop.look(area).find(is_green));
    desktop.act(&format!("mousemove {x} {y} mousedown 1 mousemove {} {}", x - 70, y + 40));
    let is_held = |shot: &Shot| shot.find(is_red).is_some_and(|ball| is_near(ball, [x - 70, y + 40], 3));
    let shot = desktop.wait_to_see("the ball to follow", area, is_held);
    assert_eq!(shot.find(is_green), Some(mark));
    desktop.act("mouseup 1");
}

fn wait_for_motion(desktop: &Desktop) {
    let mut last = desktop.look(&STAGE);
    for _ in 0..3 {
        last = desktop.wait_to_see("the scene to move", &STAGE, |shot| *shot != last);
    }
}

#[test]
fn a_click_moves_the_running_scene_onto_box2d_with_no_jump() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(&sandbox, &[]);
    desktop.wait_for_title("on builtin");
    wait_for_motion(&desktop);
    desktop.click(PAUSE_BUTTON);
    desktop.wait_for_title("on builtin (paused)");
    let before = desktop.look(&STAGE);
    assert!(desktop.children().is_empty(), "a plugin was loaded before it was picked");

    desktop.click(engine_row(1));
    desktop.wait_for_title("on box2d (paused)");
    assert!(desktop.look(&STAGE) == before, "the swap changed the picture");
    assert!(!desktop.children().is_empty());

    desktop.act("key space");
    desktop.wait_for_title("on box2d");
    wait_for_motion(&desktop);
}

#[test]
fn a_body_follows_the_mouse_on_either_engine() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let [x, y] = find_ball(&desktop, &STAGE);
    drag_ball(&desktop, &STAGE, [x, y]);

    desktop.act("key 2");
    desktop.wait_for_title("Ball on box2d");
    desktop.act("key r");
    drag_ball(&desktop, &STAGE, [x, y]);
}

#[test]
fn the_scene_hears_its_keys_and_the_broad_phase_can_be_shown() {
    let (sandbox, mut scene) = (Sandbox::new(), ball_scene(&json!({ "name": "ball" })));
    scene["actions"] = json!([
        { "key": "up", "move": { "body": "ball", "position": [0, 2] } },
        { "key_released": "up", "move": { "body": "ball", "position": [0, -2] } },
        { "key_held": "x", "move": { "body": "ball", "position": [0, 0] } },
    ]);
    sandbox.write("ball.json", scene);
    let desktop = Desktop::open(&sandbox, &["ball.json"]);
    let [x, y] = find_ball(&desktop, &STAGE);
    desktop.act("keydown Up");
    desktop.wait_to_see("the ball above", &STAGE, |shot| shot.find(is_red).is_some_and(|at| at[1] < y - 70));
    desktop.act("keyup Up");
    desktop.wait_to_see("the ball below", &STAGE, |shot| shot.find(is_red).is_some_and(|at| at[1] > y + 70));
    desktop.act("key --delay 0 x");
    wait_for_ball_at(&desktop, &STAGE, [x, y]);

    let is_pink = |[red, green, blue]: [u8; 3]| red > blue && blue > green.saturating_add(15) && green > 50;
    assert_eq!(desktop.look(&STAGE).count(is_pink), 0);
    desktop.act("key numbersign");
    desktop.wait_to_see("the cells", &STAGE, |shot| shot.count(is_pink) > 200);
}

#[test]
fn the_view_pans_zooms_about_the_pointer_and_fits_again() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let [x, y] = find_ball(&desktop, &STAGE);
    let first = desktop.look(&STAGE);

    desktop.act("mousemove 300 500 mousedown 1 mousemove 250 560 mouseup 1");
    wait_for_ball_at(&desktop, &STAGE, [x - 50, y + 60]);

    desktop.act(&format!("mousemove {} {} click --repeat 3 --delay 0 4", x - 50, y + 60));
    desktop.wait_to_see("a larger ball", &STAGE, |shot| shot.count(is_red) > 2 * first.count(is_red));
    wait_for_ball_at(&desktop, &STAGE, [x - 50, y + 60]);

    desktop.act("key f");
    desktop.wait_to_see("the first view", &STAGE, |shot| *shot == first);
}

#[test]
fn a_click_hits_the_body_under_it_at_any_size() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let mut place = find_ball(&desktop, &STAGE);
    for (odd, size) in [([1, 1], [1916, 525]), ([3, 700], [700, 500]), ([1900, 2], [400, 300])] {
        // Each pause shows that the window has drawn at that size.
        for (size, title) in [(odd, "Ball on builtin (paused)"), (size, "Ball on builtin")] {
            desktop.resize(size);
            desktop.rest_pointer();
            desktop.act("key r space");
            desktop.wait_for_title(title);
        }
        let before = std::mem::replace(&mut place, find_ball(&desktop, &WHOLE_SCREEN));
        assert!(place != before && place[0] < size[0] && place[1] < size[1]);
        drag_ball(&desktop, &WHOLE_SCREEN, place);
    }
}

#[test]
fn no_quick_click_or_key_is_lost() {
    // It passes under the mark at tick 40, and moves five pixels a tick.
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({ "velocity": [6, 0], "linear_damping": 0 }));
    desktop.act("key space r");
    desktop.wait_for_title("Ball on builtin (paused)");
    let [x, y] = STEP_BUTTON;
    desktop.act(&format!("mousemove {x} {y} {} mousemove 0 0", "mousedown 1 mouseup 1 ".repeat(20)));
    desktop.act(&format!("key --delay 0 {}", "n ".repeat(20)));
    desktop.wait_to_see("forty steps", &STAGE, |shot| {
        shot.find(is_red).zip(shot.find(is_green)).is_some_and(|(ball, mark)| ball[0].abs_diff(mark[0]) <= 1)
    });
}

#[test]
fn a_broken_plugin_says_why_leaves_the_stage_alone_and_can_be_tried_again() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Segfault, Place::Loading).install(&sandbox.engines(), "a_crash");
    let desktop = Desktop::open(&sandbox, &[]);
    desktop.click(PAUSE_BUTTON);
    desktop.wait_for_title("on builtin (paused)");
    let before = desktop.look(&STAGE);
    assert!(!shows_failure(&desktop.look(&FOOT)));

    for _ in 0..2 {
        desktop.click(engine_row(1));
        desktop.wait_to_see("the message", &FOOT, |foot| {
            assert!(desktop.look(&STAGE) == before, "the stage changed");
            shows_failure(foot)
        });
        desktop.wait_for_title("on builtin (paused)");
        desktop.act("key Escape");
        desktop.wait_to_see("the message to close", &FOOT, |foot| !shows_failure(foot));
    }
}

#[test]
fn after_a_crash_in_mid_run_the_scene_goes_on() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Segfault, Place::Step(5)).install(&sandbox.engines(), "a_crash");
    let desktop = open_ball(&sandbox, &json!({}));
    let ball = find_ball(&desktop, &STAGE);
    desktop.click(engine_row(1));
    desktop.wait_to_see("the message", &FOOT, shows_failure);
    desktop.wait_for_title("Ball on builtin");
    drag_ball(&desktop, &STAGE, ball);
}

#[test]
fn a_hung_engine_holds_up_neither_the_view_nor_closing() {
    let sandbox = Sandbox::new();
    let stub = Stub::c().quirk(Quirk::Frozen).fault(Fault::Hang, Place::Step(2));
    stub.install(&sandbox.engines(), "a_hang");
    sandbox.write("ball.json", ball_scene(&json!({})));
    let mut desktop = Desktop::open(&sandbox, &["ball.json", "--engine", "a_hang", "--step-timeout", "600"]);
    desktop.wait_for_title("Ball on a_hang");
    let [x, y] = find_ball(&desktop, &STAGE);
    desktop.act("mousemove 300 500 mousedown 3 mousemove 350 500 mouseup 3");
    wait_for_ball_at(&desktop, &STAGE, [x + 50, y]);

    let workers = desktop.children();
    assert!(!workers.is_empty());
    assert!(desktop.quit().success());
    let is_alive = |id: &String| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty());
    wait_for("the workers to end", || (!workers.iter().any(is_alive)).then_some(()));
    wait_for("its files to go", || fs::read_dir(sandbox.temporary()).unwrap().next().is_none().then_some(()));
}

#[test]
fn a_plugin_dropped_into_the_folder_appears() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let [x, y] = engine_row(1);
    let row = [20..x + 50, y - 10..y + 10];
    let before = desktop.look(&row);
    fs::copy(plugin("tiny"), library_path(&sandbox.engines(), "a_newcomer")).unwrap();
    desktop.wait_to_see("a new row", &row, |shot| *shot != before);
    desktop.click(engine_row(1));
    desktop.wait_for_title("Ball on a_newcomer");
}

#[test]
fn scenes_open_from_the_filter_and_a_file_is_read_afresh() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let open = |filter: &str| {
        desktop.act("key Escape");
        desktop.act(&format!("type --delay 0 /{filter}"));
        desktop.act("key Return");
    };
    open("hammer");
    desktop.wait_for_title("Hammer on builtin");

    sandbox.write("ball.json", r#"{ "bodies": [ { "circle": -1 } ] }"#);
    open("ball.json");
    desktop.wait_to_see("the mistake", &FOOT, shows_failure);
    desktop.wait_for_title("Hammer on builtin");

    sandbox.write("ball.json", r#"{ "name": "Mended" }"#);
    open("ball.json");
    desktop.wait_for_title("Mended on builtin");
}

#[test]
fn with_no_display_it_points_to_run() {
    Sandbox::new().run("").exits(1).tells("no display").tells("enginebay run");
}
