//! Plots of quantities, the scene's expectations, and two tunings side by side.

use super::comparing::{LEFT, RIGHT, is_blue, is_orange};
use super::*;

const EXPECT_TAB: Point = [1173, 65];
const EXPECT_FIELD: Point = [1100, 124];
/// Under the tab's field and slider.
const VERDICTS: Area = [962..1280, 165..400];
const MENU_BUTTON: Point = [252, 654];
const FIRST_PLOT: Area = [270..572, 695..780];

fn is_good(pixel: [u8; 3]) -> bool {
    pixel[1] > 150 && pixel[0] < 100 && pixel[2] < pixel[1]
}

fn is_bad(pixel: [u8; 3]) -> bool {
    pixel[0] > 180 && pixel[1] < 135 && pixel[1].abs_diff(pixel[2]) < 10
}

fn type_line(desktop: &Desktop, line: &str) {
    for word in line.split(' ') {
        desktop.act(&format!("type --delay 0 -- {word}"));
        desktop.act("key space");
    }
    desktop.act("key Return");
}

/// Paused after a second, in which the ball has gone a metre to the right.
fn rolled(sandbox: &Sandbox) -> Desktop<'_> {
    let mut scene = ball_scene(&json!({ "name": "ball", "velocity": [1, 0], "linear_damping": 0 }));
    scene["seconds"] = json!(1);
    sandbox.write("ball.json", scene);
    let desktop = Desktop::open(sandbox, &["ball.json"]);
    rewind(&desktop, "Ball on builtin");
    desktop.act(&format!("key --delay 0 {}", "n ".repeat(60)));
    wait_for_ball_at(&desktop, &STAGE, [ORIGIN[0] + METRE, ORIGIN[1]]);
    desktop
}

#[test]
fn expectations_are_typed_judged_removed_and_saved() {
    let sandbox = Sandbox::new();
    let desktop = rolled(&sandbox);
    desktop.change(&VERDICTS, || desktop.click(EXPECT_TAB));
    desktop.click(EXPECT_FIELD);
    type_line(&desktop, "x ball > 2");
    desktop.wait_to_see("a failure", &VERDICTS, |it| it.count(is_bad) > 20 && it.count(is_good) == 0);
    desktop.click(EXPECT_FIELD);
    type_line(&desktop, "x ball > 0.9");
    desktop.wait_to_see("a pass", &VERDICTS, |it| it.count(is_bad).min(it.count(is_good)) > 20);
    // The cross beside the first.
    desktop.click([1256, 180]);
    desktop.wait_to_see("no failure", &VERDICTS, |it| it.count(is_bad) == 0 && it.count(is_good) > 20);

    desktop.act("key ctrl+s");
    let saved =
        || fs::read_to_string(sandbox.path().join("ball.json")).ok().filter(|it| it.contains("expect"));
    assert_eq!(
        serde_json::from_str::<Value>(&wait_for("the save", saved)).unwrap()["expect"],
        json!(["x ball > 0.9"])
    );
    sandbox.run("test ball.json").exits(0);
}

#[test]
fn a_quantity_is_plotted_for_two_tunings() {
    let sandbox = Sandbox::new();
    let desktop = rolled(&sandbox);
    desktop.click([ORIGIN[0] + METRE, ORIGIN[1]]);
    desktop.wait_to_see("its halo", &STAGE, |shot| shot.count(is_white) > 100);
    desktop.click(MENU_BUTTON);
    let is_button = |pixel| pixel == [0x23, 0x29, 0x36];
    desktop.wait_to_see("the menu", &[260..285, 544..565], |it| it.count(is_button) > 200);
    // The body's `y`, which stays at zero.
    desktop.click([272, 554]);
    let is_flat = |it: &Shot| it.count(is_blue) > 40 && it.find(is_blue).is_some_and(|at| at[1] > 770);
    desktop.wait_to_see("a flat line", &FIRST_PLOT, is_flat);

    desktop.act("key Escape ctrl+k");
    desktop.wait_for_title("Ball on builtin, kept 1 (paused)");
    let kept = find_ball(&desktop, &RIGHT);
    desktop.click([1238, 145]);
    desktop.enter("4");
    desktop.wait_to_see("the tuned ball, higher", &LEFT, |it| {
        it.find(is_red).is_some_and(|at| at[1] < kept[1] - 40)
    });
    assert_eq!(find_ball(&desktop, &RIGHT)[1], kept[1]);
    desktop.wait_to_see("one curve above the other", &FIRST_PLOT, |it| {
        it.find(is_blue).zip(it.find(is_orange)).is_some_and(|(now, kept)| now[1] + 10 < kept[1])
    });
}
