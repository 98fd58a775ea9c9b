//! Opening, reloading and saving from the window.

use super::*;

/// Where the button that replaces a file is.
const REPLACE_BUTTON: Point = [885, 436];
const QUESTION: Area = [400..880, 180..300];

/// Opens a dialog by its keys, and waits until it dims the window.
pub fn ask(desktop: &Desktop, keys: &str) {
    let name = [40..140, 10..34];
    desktop.wait_to_see("no dialog", &name, |shot| shot.count(is_white) > 0);
    desktop.act(&format!("key {keys}"));
    desktop.wait_to_see("the dialog", &name, |shot| shot.count(is_white) == 0);
    desktop.wait_to_see("its title", &QUESTION, |shot| shot.count(is_white) > 0);
}

pub fn wait_for_file(sandbox: &Sandbox, name: &str) -> String {
    wait_for(name, || fs::read_to_string(sandbox.path().join(name)).ok())
}

#[test]
fn an_edited_file_reloads_and_a_mistake_leaves_the_old_scene_running() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let [x, y] = find_ball(&desktop, &STAGE);
    sandbox.write("ball.json", "{\n  \"bodies\": [\n    { \"circle\": -1 }\n  ]\n}");
    let is_line = |[red, green, blue]: [u8; 3]| red > 200 && green > 150 && blue < 110;
    desktop.wait_to_see("the mistake and its line", &FOOT, |foot| {
        shows_failure(foot) && foot.count(is_line) > 20
    });
    drag_ball(&desktop, &STAGE, [x, y]);

    let mut mended = ball_scene(&json!({ "position": [0, 2] }));
    mended["name"] = json!("Mended");
    sandbox.write("ball.json", mended);
    desktop.wait_for_title("Mended on builtin");
    desktop.wait_to_see("the mistake to go", &FOOT, |foot| !shows_failure(foot));
}

#[test]
fn a_saved_scene_reopens_as_it_was_and_replaces_no_file_unasked() {
    let sandbox = Sandbox::new();
    let taken = sandbox.write("taken.json", "precious");
    let desktop = open_ball(&sandbox, &json!({ "velocity": [6, 0], "linear_damping": 0 }));
    rewind(&desktop, "Ball on builtin");
    let [x, y] = ORIGIN;
    desktop.act(&format!("key --delay 0 {}", "n ".repeat(20)));
    wait_for_ball_at(&desktop, &STAGE, [x + 2 * METRE, y]);

    ask(&desktop, "ctrl+m");
    desktop.enter("taken");
    desktop.wait_to_see("the question", &QUESTION, |shot| shot.count(is_white) == 0);
    desktop.wait_to_see("its title", &[360..920, 330..400], |shot| shot.count(is_white) > 100);
    assert_eq!(fs::read_to_string(&taken).unwrap(), "precious");
    desktop.click(REPLACE_BUTTON);
    wait_for("the new file", || fs::read_to_string(&taken).ok().filter(|text| text.contains("bodies")));

    desktop.wait_to_see("the dialog to close", &STAGE, |shot| shot.find(is_green).is_some());
    desktop.act("key r");
    wait_for_ball_at(&desktop, &STAGE, [x, y]);
    ask(&desktop, "ctrl+o");
    desktop.enter("taken.json");
    wait_for_ball_at(&desktop, &STAGE, [x + 2 * METRE, y]);
}

#[test]
fn a_recording_of_a_drag_plays_again_in_the_window_and_without() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    let [x, y] = find_ball(&desktop, &STAGE);
    drag_ball(&desktop, &STAGE, [x, y]);
    ask(&desktop, "ctrl+shift+s");
    desktop.enter("drag");
    assert!(wait_for_file(&sandbox, "drag.replay").contains("grab"));
    drop(desktop);
    sandbox.run("replay drag.replay").exits(0);

    fs::remove_file(sandbox.path().join("ball.json")).unwrap();
    let desktop = Desktop::open(&sandbox, &["drag.replay"]);
    desktop.act("key End");
    desktop.wait_to_see("the ball where it was dragged", &STAGE, |shot| {
        shot.find(is_red).is_some_and(|ball| is_near(ball, [x - 70, y + 40], 12))
    });
}
