//! Several engines in the window at once.

use super::*;

pub const LEFT: Area = [252..603, 96..602];
pub const RIGHT: Area = [607..958, 96..602];
const ENGINE_TAB: Point = [1071, 65];
const DETAILS: Area = [962..1280, 80..800];

/// The plus at the right of an engine's row.
fn add_button(row: usize) -> Point {
    [187, engine_row(row)[1]]
}

/// The colours of the first two engines, at any brightness.
pub fn is_blue([red, green, blue]: [u8; 3]) -> bool {
    blue > 150 && blue > green.saturating_add(25) && green > red.saturating_add(55)
}

pub fn is_orange([red, green, blue]: [u8; 3]) -> bool {
    is_blue([blue, green, red])
}

#[test]
fn two_tiles_share_one_drag_and_one_camera_and_can_be_overlaid() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    desktop.click(add_button(1));
    desktop.wait_for_title("Ball on builtin, box2d");
    let ([x, y], right) = (find_ball(&desktop, &LEFT), find_ball(&desktop, &RIGHT));
    desktop.wait_to_see("both curves", &[270..570, 695..790], |it| {
        it.count(is_blue).min(it.count(is_orange)) > 5
    });

    drag_ball(&desktop, &RIGHT, right);
    wait_for_ball_at(&desktop, &LEFT, [x - 70, y + 40]);
    rewind(&desktop, "Ball on builtin, box2d");
    desktop.act("mousemove 300 500 mousedown 3 mousemove 320 530 mouseup 3");
    wait_for_ball_at(&desktop, &RIGHT, [right[0] + 20, right[1] + 30]);

    desktop.act("key f ctrl+l");
    let is_blue_under_orange = |[red, _, blue]: [u8; 3]| blue > 120 && blue > red;
    let middle = [550..660, 300..400];
    desktop.wait_to_see("the ball in both colours", &middle, |it| {
        it.count(is_orange).min(it.count(is_blue_under_orange)) > 20
    });
    desktop.wait_to_see("a stage without red", &STAGE, |it| it.count(is_red) == 0);

    // The cross on the first engine's name.
    desktop.click([335, 113]);
    desktop.wait_for_title("Ball on box2d (paused)");
}

#[test]
fn one_engine_runs_twice_with_different_settings() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    rewind(&desktop, "Ball on builtin");
    desktop.act("key ctrl+1");
    desktop.wait_for_title("Ball on builtin, builtin (paused)");
    desktop.change(&DETAILS, || desktop.click(ENGINE_TAB));
    desktop.click([1238, 187]);
    desktop.enter("12");
    desktop.wait_for_title("Ball on builtin, builtin:substeps=12 (paused)");
}

#[test]
fn a_failed_tile_says_so_and_the_other_goes_on() {
    let sandbox = Sandbox::new();
    Stub::c().fault(Fault::Segfault, Place::Step(5)).install(&sandbox.engines(), "a_crash");
    sandbox.write("ball.json", ball_scene(&json!({})));
    let desktop = Desktop::open(&sandbox, &["ball.json", "--engines", "a_crash,builtin"]);
    desktop.wait_for_title("Ball on a_crash (failed), builtin");
    let failed = desktop.wait_to_see("the failure", &LEFT, shows_failure);
    assert!(!shows_failure(&desktop.look(&RIGHT)));
    drag_ball(&desktop, &RIGHT, find_ball(&desktop, &RIGHT));
    assert!(desktop.look(&LEFT) == failed, "something runs under the failed engine's name");

    // The list puts another engine in its place.
    desktop.act("key 3");
    desktop.wait_for_title("Ball on box2d, builtin");
}

#[test]
fn more_than_four_engines_and_a_wild_scale_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("--engines tiny,tiny,tiny,tiny,tiny").exits(2).tells("at most 4");
    sandbox.run("--ui-scale 40").exits(2).tells("from 0.5 to 4");
    sandbox.run("--ui-scale 2 scenes").exits(2).tells("for the window");
}
