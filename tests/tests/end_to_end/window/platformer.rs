//! The library's platformer example, played with the keyboard.

use enginebay_tests::{Outcome, Sandbox, example, wait_for};
use serde_json::json;

use super::desktop::{Area, Desktop};
use super::{is_green, is_near, is_red};

const WINDOW: Area = [0..960, 0..540];

fn wait_for_title(desktop: &Desktop, part: &str) {
    wait_for(&format!("`{part}` in the title"), || desktop.title().contains(part).then_some(()));
}

/// Holds a key until the title says something.
fn hold(desktop: &Desktop, key: &str, until: &str) {
    desktop.act(&format!("keydown {key}"));
    wait_for_title(desktop, until);
    desktop.act(&format!("keyup {key}"));
}

#[test]
fn the_bundled_level_gives_coins_and_a_rewind_takes_them_back() {
    let sandbox = Sandbox::new();
    let mut desktop = Desktop::start(&sandbox, &mut sandbox.command_for(example("platformer")), "Coins");
    desktop.act("keydown Right");
    wait_for("a coin", || (!desktop.title().contains("Coins: 0")).then_some(()));
    desktop.act("keyup Right");
    hold(&desktop, "BackSpace", "Coins: 0");
    desktop.act("keydown Escape");
    assert!(desktop.wait_for_end().success());
}

#[test]
fn a_level_is_won_and_starts_again_from_its_saved_file() {
    let level = |coins: u32| {
        json!({
            "camera": { "follow": "hero", "size": [32, 18] }, "counters": { "coins": coins },
            "bodies": [
                { "kind": "static", "chain": [[-9, 0], [5, 0], [5, 9]] },
                { "name": "goal", "kind": "static", "position": [4, 1], "box": [1, 2], "sensor": true, "color": "#0f0" },
                { "name": "hero", "position": [0, 0.5], "circle": 0.5, "character": {}, "color": "#f00" },
            ],
            "actions": [{ "key_held": "right", "walk": { "body": "hero", "direction": 1 } }],
        })
    };
    let sandbox = Sandbox::new();
    let file = sandbox.write("level.json", level(0));
    let desktop = Desktop::start(&sandbox, sandbox.command_for(example("platformer")).arg(&file), "Coins");
    // At 30 pixels to the metre, with the hero in the middle.
    let see_the_start = || {
        desktop.wait_to_see("the start", &WINDOW, |shot| {
            let places = shot.find(is_red).zip(shot.find(is_green));
            places.is_some_and(|(hero, goal)| is_near(hero, [480, 270], 2) && is_near(goal, [600, 255], 2))
        })
    };
    assert!(see_the_start().count(is_green).abs_diff(30 * 60) < 150, "the goal is not filled");
    hold(&desktop, "Right", "You win");

    sandbox.write("level.json", level(7));
    hold(&desktop, "r", "Coins: 7 - Arrows");
    see_the_start();
}

#[test]
fn a_level_without_a_hero_is_refused() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("empty.json", "{}");
    Outcome::of(sandbox.command_for(example("platformer")).arg(file)).exits(1).tells("hero");
}
