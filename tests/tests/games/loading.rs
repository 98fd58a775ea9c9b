//! Levels in a game.

use std::fs;
use std::path::{Path, PathBuf};

use enginebay_physics::*;
use enginebay_tests::{Sandbox, list, workspace};
use serde_json::json;

use crate::player::LEVEL;
use crate::{hash, take_steps};

const MAP: &str = r#"<map orientation="orthogonal" width="4" height="1" tilewidth="16" tileheight="16">
  <tileset firstgid="1" source="ground.tsx"/>
  <layer name="Ground" width="4" height="1"><data encoding="csv">1,1,1,1</data></layer>
  <objectgroup><object id="1" name="crate" x="16" y="-64" width="16" height="16">
    <properties><property name="dynamic" type="bool" value="true"/></properties></object></objectgroup>
</map>"#;
const TILESET: &str = r#"<tileset name="ground" tilewidth="16" tileheight="16" tilecount="1" columns="1">
  <tile id="0"><objectgroup><object x="0" y="0" width="16" height="16"/></objectgroup></tile>
</tileset>"#;
const RUBE: &str = r#"{ "gravity": { "x": 0, "y": -10 }, "stepsPerSecond": 60, "body": [
  { "name": "crate", "type": 2, "position": { "x": 0, "y": 3 },
    "fixture": [{ "density": 1, "circle": { "center": 0, "radius": 0.5 } }] },
  { "name": "ghost", "type": 2, "active": false } ] }"#;

fn scenes_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "json")).collect()
}

#[track_caller]
fn assert_runs_alike(sandbox: &Sandbox, path: &Path, mut world: World, steps: u64) {
    take_steps(&mut world, steps);
    let arguments = ["--json", "--threads", "1", "--steps", &steps.to_string()];
    let run = enginebay_tests::Outcome::of(sandbox.command().arg("run").arg(path).args(arguments));
    assert_eq!(run.exits(0).json()["hash"], hash(&world), "{}", path.display());
}

/// Those for benchmarks are left out, for their size.
#[test]
fn every_bundled_and_frozen_scene_gives_the_hash_of_the_program() {
    let groups = fs::read_dir(workspace().join("scenes")).unwrap().map(|entry| entry.unwrap().path());
    let folders = groups.filter(|it| !it.ends_with("bench")).chain([workspace().join("tests/frozen/scenes")]);
    let (sandbox, paths) = (Sandbox::new(), Vec::from_iter(folders.flat_map(|it| scenes_in(&it))));
    assert!(paths.len() > 60, "{paths:?}");
    for (index, path) in paths.iter().enumerate() {
        let mut world = World::load(path).unwrap();
        // Neither may have any effect.
        world.measure_impacts(index % 2 == 0);
        (index % 3 == 0).then(|| world.start_recording().unwrap());
        let steps = if world.bodies().count() > 300 { 60 } else { 300 };
        assert_runs_alike(&sandbox, path, world, steps);
    }
}

#[test]
fn maps_and_exports_load_from_the_disk_and_from_memory_alike() {
    let sandbox = Sandbox::new();
    let scene = r#"{ "include": [{ "file": "map.tmx", "pixels_per_metre": 8 }] }"#;
    let mut files = [("scene.json", scene), ("map.tmx", MAP), ("rube.json", RUBE), ("ground.tsx", TILESET)];
    files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    for _ in 0..3 {
        let path = sandbox.path().join(files[0].0);
        for world in [World::load(&path), World::from_files(&files)].map(Result::unwrap) {
            assert_eq!(world.body(world.find_body("crate").unwrap()).unwrap().kind(), BodyKind::Dynamic);
            assert_runs_alike(&sandbox, &path, world, 120);
        }
        files.rotate_left(1);
    }
    let map = World::load(sandbox.path().join("map.tmx")).unwrap();
    assert_eq!((map.pixels_per_metre(), map.y_axis()), (16.0, YAxis::Down));
    let typed = format!("\u{feff}{}", RUBE.replace('\n', "\r\n"));
    assert!(World::from_text(&typed).unwrap().warnings()[0].contains("ghost"));
}

#[test]
fn a_recording_holds_the_files_that_its_level_includes() {
    let files = [("scene.json", r#"{ "include": ["map.tmx"] }"#), ("map.tmx", MAP), ("ground.tsx", TILESET)];
    let (sandbox, mut world) = (Sandbox::new(), World::from_files(&files).unwrap());
    world.start_recording().and(world.set_spin(world.find_body("crate").unwrap(), 2.0)).unwrap();
    take_steps(&mut world, 130);
    sandbox.write("game.replay", world.recording().unwrap());
    assert_eq!(sandbox.json("replay game.replay --check")["hash"], hash(&world));
}

#[test]
fn keys_counters_and_units_are_the_scenes() {
    let (sandbox, mut world) = (Sandbox::new(), World::from_text(LEVEL).unwrap());
    let top = world.find_body("crate.2").unwrap();
    assert_eq!(world.body(top).unwrap().position().y.round(), -120.0);
    world.start_recording().and(world.set_key("up", true)).unwrap();
    take_steps(&mut world, 120);
    assert!(world.body(top).unwrap().position().y < -200.0 && world.counter("score").unwrap() > 0.0);

    sandbox.write("level.json", LEVEL);
    sandbox.write("keys.replay", world.recording().unwrap());
    let run = sandbox.json("run level.json --inputs keys.replay --steps 120");
    assert_eq!(run["hash"], hash(&world));
    assert_eq!(list(&run["bodies"])[top.number() as usize]["name"], "crate.2");
}

#[test]
fn the_camera_follows_its_body_as_that_is_drawn() {
    let scene = json!({ "units": { "pixels_per_metre": 10 }, "gravity": [0, 0],
        "camera": { "follow": "hero", "size": [320, 180], "offset": [0, 20] },
        "bodies": [{ "name": "hero", "circle": 5, "velocity": [120, 0] }] });
    let mut world = World::from_text(&scene.to_string()).unwrap();
    world.advance(0.03).unwrap();
    let (hero, camera) = (world.find_body("hero").unwrap(), world.camera().unwrap());
    assert_eq!(camera.size, Vec2::new(320.0, 180.0));
    assert_eq!(camera.center, world.body(hero).unwrap().pose().position + Vec2::new(0.0, 20.0));
    assert!(camera.center.x > 2.0);
    world.remove_body(hero).unwrap();
    assert_eq!(world.camera().unwrap().center, Vec2::new(0.0, 20.0));
    assert_eq!(World::new().camera(), None);
}

#[test]
fn a_level_that_cannot_be_read_gives_the_place_and_the_cause() {
    let mut recorded = World::new();
    recorded.start_recording().unwrap();
    for (loaded, words) in [
        (World::load("no/such.json"), "no/such.json: cannot be read"),
        (World::from_text("{\n \"bodies\": [{ \"circel\": 1 }] }"), "level:2:"),
        (World::from_text(""), "is empty"),
        (World::from_text(MAP), "\"ground.tsx\" is not among the files that were given"),
        (World::from_text(r#"{ "include": ["a.json"] }"#), "\"a.json\" is not among the files"),
        (World::from_text(&recorded.recording().unwrap()), "is a recording"),
        (World::from_files(&[]), "no file is given"),
    ] {
        let error = loaded.unwrap_err();
        assert!(error.kind() == ErrorKind::File && error.to_string().contains(words), "{error}");
    }
    let doubtful = r#"{ "bodies": [{ "kind": "static", "circle": 1, "spin": 5 }] }"#;
    assert!(World::from_text(doubtful).unwrap().warnings()[0].contains("bodies[0].spin"));
}
