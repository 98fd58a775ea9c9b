//! Scenes that include other files: on the command line, and behind the window.

use std::fs;

use enginebay_lab::Document;
use enginebay_lab::live::Status;
use enginebay_tests::Sandbox;
use serde_json::json;

use crate::live::Bay;

fn tileset(collides: bool) -> String {
    format!(
        r#"<tileset name="t" tilewidth="32" tileheight="32" tilecount="2" columns="2">
             <tile id="0"><properties><property name="collides" type="bool" value="true"/></properties></tile>
             <tile id="1"><properties><property name="collides" type="bool" value="{collides}"/></properties></tile>
           </tileset>"#
    )
}

fn map(row: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="3" height="2" tilewidth="32" tileheight="32">
             <tileset firstgid="1" source="tiles.tsx"/>
             <layer name="Tiles" width="3" height="2"><data encoding="csv">0,0,0,{row}</data></layer>
           </map>"#
    )
}

fn write_level(sandbox: &Sandbox) {
    fs::create_dir(sandbox.path().join("maps")).unwrap();
    sandbox.write("maps/tiles.tsx", tileset(false));
    sandbox.write("maps/level.tmx", map("1,0,2"));
    write_game(sandbox, &["maps/level.tmx"]);
}

fn write_game(sandbox: &Sandbox, include: &[&str]) {
    let hero = json!({ "name": "hero", "position": [0.5, 2], "circle": 0.25 });
    sandbox.write("game.json", json!({ "include": include, "bodies": [hero] }));
}

#[test]
fn a_recording_plays_the_same_after_the_included_files_are_gone() {
    let sandbox = Sandbox::new();
    write_level(&sandbox);
    sandbox.run("run game.json --steps 200 --record game.replay").exits(0);
    sandbox.write("maps/level.tmx", map("0,0,1"));
    sandbox.run("replay game.replay --check").exits(0);
    fs::remove_dir_all(sandbox.path().join("maps")).unwrap();
    sandbox.run("replay game.replay --check").exits(0);
    sandbox.run("replay game.replay --save moment.json").exits(0);
    sandbox.run("run game.replay --record again.replay").exits(0);
    sandbox.run("replay again.replay --check").exits(0);
    sandbox.run("run moment.json").exits(0);
    sandbox.run("run game.json").exits(2).tells("game.json:1:").tells("level.tmx\" is not there");
}

#[test]
fn no_output_replaces_an_included_file() {
    let sandbox = Sandbox::new();
    write_level(&sandbox);
    sandbox.run("run game.json --trace maps/level.tmx").exits(2);
    assert_eq!(fs::read_to_string(sandbox.path().join("maps/level.tmx")).unwrap(), map("1,0,2"));
}

#[test]
fn the_window_reloads_when_any_of_the_files_is_edited() {
    let sandbox = Sandbox::new();
    write_level(&sandbox);
    let bay =
        Bay::showing(Document::read(sandbox.path().join("game.json"), &Default::default()).unwrap(), "", &[]);
    let reach = |status: &Status| status.scene.world.bodies().map(|it| it.bounds().max.x).fold(0.0, f32::max);
    let reaches =
        |metres: f32| bay.until("the ground", |it| reach(it) == metres && it.reload_error.is_none());
    reaches(1.0);
    sandbox.write("maps/tiles.tsx", tileset(true));
    reaches(3.0);
    sandbox.write("maps/level.tmx", map("1, 1, 0"));
    reaches(2.0);

    // A file that is included before it exists, and then has a mistake.
    write_game(&sandbox, &["maps/level.tmx", "wall.json"]);
    bay.until("the missing file", |it| {
        it.reload_error.as_ref().is_some_and(|it| it.text.contains("not there"))
    });
    sandbox.write("wall.json", "{ \"bodies\": [\n  { \"box\": [-10, 1] }\n] }");
    let line = Some((2, "  { \"box\": [-10, 1] }".to_owned()));
    bay.until("its line", |it| it.reload_error.as_ref().is_some_and(|it| it.line == line));
    sandbox.write("wall.json", json!({ "bodies": [{ "box": [10, 1] }] }));
    reaches(5.0);
}

#[test]
fn half_of_the_gravity_is_set_and_the_other_stays_as_an_included_file_gives_it() {
    let sandbox = Sandbox::new();
    sandbox
        .write("moon.json", json!({ "units": { "pixels_per_metre": 10, "y": "down" }, "gravity": [30, 20] }));
    sandbox.write("bare.json", json!({}));
    for (file, with, expected) in [
        ("moon.json", "scene.gravity.x=1", [1.0, -2.0]),
        ("moon.json", "scene.gravity[1]=5", [3.0, 5.0]),
        ("moon.json", "scene.gravity.y=0 --with scene.gravity.x=4", [4.0, 0.0]),
        ("bare.json", "scene.gravity.x=1", [1.0, -9.81]),
    ] {
        sandbox.write("game.json", json!({ "include": [file], "bodies": [{ "circle": 1 }] }));
        let report = sandbox.run(&format!("run game.json --seconds 1 --json --with {with}")).exits(0).json();
        let velocity = [0, 1].map(|axis| report["bodies"][0]["velocity"][axis].as_f64().unwrap());
        assert!((0..2).all(|axis| (velocity[axis] - expected[axis]).abs() < 1e-3), "{with}: {velocity:?}");
    }
}
