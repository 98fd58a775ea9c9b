//! Layouts and modifiers. Keys are pressed by their codes, which stand for places on the keyboard.

use super::*;

/// X11's codes for keys, by their labels on a US keyboard.
const TWO: u8 = 11;
const Q: u8 = 24;
const A: u8 = 38;
const CTRL: u8 = 37;
const ALT: u8 = 64;
const ALT_GR: u8 = 108;
const CAPS_LOCK: u8 = 66;
const BRACKET: u8 = 34;
const E: u8 = 26;

const KEY_BAR: Area = [210..958, 90..130];

fn chord(desktop: &Desktop, modifier: u8, key: u8) {
    desktop.act(&format!("keydown {modifier} key {key} keyup {modifier}"));
}

/// Shows that the window has had all keys so far, and is still there.
fn pause(desktop: &Desktop, title: &str) {
    desktop.act("key space");
    desktop.wait_for_title(&format!("{title} (paused)"));
}

#[test]
fn shortcuts_follow_a_french_layout_even_when_it_is_the_second() {
    for layouts in ["fr", "us,fr -option grp:caps_switch"] {
        let sandbox = Sandbox::new();
        let mut desktop = open_ball(&sandbox, &json!({}));
        desktop.set_layout(layouts);
        if layouts != "fr" {
            // It is held, since xdotool undoes a locked layout at each key.
            desktop.act(&format!("keydown {CAPS_LOCK}"));
        }
        // This is Ctrl+A, and the next Ctrl+2.
        chord(&desktop, CTRL, Q);
        chord(&desktop, CTRL, TWO);
        desktop.wait_for_title("Ball on builtin, box2d");
        chord(&desktop, CTRL, A);
        assert!(desktop.wait_for_end().success());
    }
}

#[test]
fn shortcuts_work_in_another_script() {
    let sandbox = Sandbox::new();
    let mut desktop = open_ball(&sandbox, &json!({}));
    desktop.set_layout("ru");
    chord(&desktop, CTRL, Q);
    assert!(desktop.wait_for_end().success());
}

#[test]
fn alt_gr_and_dead_keys_type_and_alt_is_left_to_the_desktop() {
    let sandbox = Sandbox::new();
    let desktop = open_ball(&sandbox, &json!({}));
    desktop.set_layout("de");
    chord(&desktop, ALT_GR, Q);
    chord(&desktop, ALT, TWO);
    pause(&desktop, "Ball on builtin");

    // On a French layout these are `^`, `e` and AltGr+2, with no time between them and Enter.
    desktop.set_layout("fr");
    desktop.act("key ctrl+shift+s");
    desktop.wait_to_see("the dialog", &[40..140, 10..34], |shot| shot.count(is_white) == 0);
    chord(&desktop, CTRL, Q);
    desktop.act(&format!("key --delay 0 {BRACKET} {E} {ALT_GR}+{TWO} {Q} Return"));
    wait_for("the recording", || sandbox.path().join("ê~a.replay").exists().then_some(()));
}

#[test]
fn a_held_key_is_let_go_when_the_window_loses_the_focus() {
    let (sandbox, mut scene) = (Sandbox::new(), ball_scene(&json!({ "name": "ball" })));
    scene["actions"] = json!([
        { "key": "up", "move": { "body": "ball", "position": [0, 2] } },
        { "key_released": "up", "move": { "body": "ball", "position": [0, -2] } },
    ]);
    sandbox.write("ball.json", scene);
    let desktop = Desktop::open(&sandbox, &["ball.json"]);
    let [_, y] = find_ball(&desktop, &STAGE);
    desktop.act("search --name Engine.Bay windowfocus --sync %1");
    desktop.act("keydown Up");
    desktop.wait_to_see("the ball above", &STAGE, |shot| shot.find(is_red).is_some_and(|at| at[1] < y - 70));
    // The root window is the only one at depth 0.
    desktop.act("search --maxdepth 0 --name .* windowfocus %1");
    desktop.wait_to_see("the ball below", &STAGE, |shot| shot.find(is_red).is_some_and(|at| at[1] > y + 70));
}

#[test]
fn a_key_is_lit_in_a_replay() {
    let (sandbox, mut scene) = (Sandbox::new(), ball_scene(&json!({ "name": "ball" })));
    scene["actions"] = json!([{ "key_held": "x", "move": { "body": "ball", "position": [0, 2] } }]);
    sandbox.write("ball.json", scene);
    let desktop = Desktop::open(&sandbox, &["ball.json"]);
    let is_lit = |shot: &Shot| shot.count(|pixel| pixel == [0x1f, 0x4a, 0x7d]) > 100;
    let [_, y] = find_ball(&desktop, &STAGE);
    desktop.act("keydown x");
    desktop.wait_to_see("the ball above", &STAGE, |shot| shot.find(is_red).is_some_and(|at| at[1] < y - 70));
    pause(&desktop, "Ball on builtin");
    desktop.act("key n keyup x key n n");
    desktop.wait_to_see("a dark key", &KEY_BAR, |shot| !is_lit(shot));
    desktop.act("key comma comma comma");
    desktop.wait_to_see("the key lit by the tape", &KEY_BAR, is_lit);
}
