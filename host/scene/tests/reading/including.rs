//! `include`.

use std::path::PathBuf;

use enginebay_api::Vec2;
use enginebay_scene::edit::EntryId;
use enginebay_scene::{Scene, SceneError, SceneText};
use enginebay_world::World;
use serde_json::json;

use crate::{after, assert_at, assert_near, frozen, joint, named, position, refusal};

/// A floor 4 tiles wide whose top is 64 pixels down, and a crate.
const MAP: &str = r#"<map orientation="orthogonal" width="4" height="3" tilewidth="32" tileheight="32">
  <objectgroup name="Ground"><object id="1" name="floor" x="0" y="64" width="128" height="32"/></objectgroup>
  <objectgroup name="Crates"><object id="2" name="crate" x="96" y="32" width="32" height="32"/></objectgroup>
</map>"#;

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: impl ToString) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text.to_string()).unwrap();
        path
    }

    #[track_caller]
    fn text(&self, text: impl ToString) -> SceneText {
        SceneText::read(self.write("main.json", text), &Default::default()).unwrap()
    }

    #[track_caller]
    fn scene(&self, text: impl ToString) -> Scene {
        self.text(text).scene().unwrap()
    }

    /// The message, without the folder.
    #[track_caller]
    fn refusal(&self, text: impl ToString) -> String {
        let error: SceneError = Scene::read(self.write("main.json", text)).unwrap_err().downcast().unwrap();
        error
            .to_string()
            .replace('\\', "/")
            .replace(&format!("{}/", self.0.path().display()).replace('\\', "/"), "")
    }
}

fn names(scene: &Scene) -> Vec<&str> {
    scene.world.bodies().filter_map(|body| body.name()).collect()
}

fn ball(name: &str) -> serde_json::Value {
    json!({ "name": name, "circle": 0.5 })
}

#[test]
fn a_hero_lands_on_a_map_in_any_units() {
    let folder = Folder::new();
    folder.write("maps/level.tmx", MAP);
    for (units, start, radius, rest) in [
        (json!({ "pixels_per_metre": 32, "y": "down" }), [32, 0], 16.0, [1.0, 1.5]),
        (json!({ "pixels_per_metre": 100 }), [100, 0], 50.0, [1.0, -1.5]),
        (json!(null), [1, 0], 0.5, [1.0, -1.5]),
    ] {
        let hero = json!({ "name": "hero", "position": start, "circle": radius });
        let scene = folder.scene(json!({ "units": units, "include": ["maps\\level.tmx"], "bodies": [hero] }));
        let end = position(&after(scene.world, 240), "hero");
        assert!((end - Vec2::new(rest[0], rest[1])).length() < 0.01, "{units}: {end:?}");
    }
}

#[test]
fn a_rube_export_brings_its_gravity_and_takes_joints() {
    let folder = Folder::new();
    let wheel = json!({ "name": "wheel", "type": 2, "position": { "x": 1, "y": 2 },
        "fixture": [{ "density": 1, "circle": { "center": 0, "radius": 0.5 } }] });
    folder.write(
        "cart.json",
        json!({ "gravity": { "x": 0, "y": -10 }, "stepsPerSecond": 60, "body": [wheel] }),
    );
    let scene = folder.scene(json!({
        "units": { "pixels_per_metre": 50, "y": "down" }, "include": ["cart.json"],
        "joints": [{ "kind": "revolute", "b": "wheel", "anchor": [50, -100] }],
    }));
    assert_at(scene.world.settings().gravity, [0.0, 10.0]);
    assert_at(position(&after(scene.world, 60), "wheel"), [1.0, -2.0]);
}

#[test]
fn a_map_takes_options_from_its_entry() {
    let folder = Folder::new();
    folder.write("level.tmx", MAP);
    let entry =
        json!({ "file": "level.tmx", "dynamic": ["crates"], "ignore": ["floor"], "pixels_per_metre": 16 });
    let scene = folder.scene(json!({ "include": [entry] }));
    assert_eq!(names(&scene), ["crate"]);
    assert_near(named(&scene.world, "crate").properties().mass, 4.0);
    assert!(folder.refusal(json!({ "include": [entry, "level.tmx"] })).contains("with other options"));
    folder.write("a.json", "{}");
    let message = folder.refusal(json!({ "include": [{ "file": "a.json", "solid": ["x"] }] }));
    assert!(message.ends_with("include[0].solid: is only for a Tiled map"), "{message}");
}

/// The frozen scenes use every key, so none is left unmirrored.
#[test]
fn a_file_whose_y_points_the_other_way_is_its_mirror_image() {
    for path in frozen::paths() {
        let alone = Scene::read(&path).unwrap();
        let y = if alone.units.y_down { "up" } else { "down" };
        let text = json!({ "units": { "pixels_per_metre": 7, "y": y }, "include": [path] });
        let joined = Folder::new().scene(text);
        if alone.world.chunk_spec().is_some() {
            continue;
        }
        let (mut alone, mut joined) = (alone.world, joined.world);
        assert_mirrored(&alone, &joined, &format!("{path:?}"));
        assert_eq!(alone.settings().gravity.y, -joined.settings().gravity.y);
        for (a, b) in alone.joints().zip(joined.joints()) {
            let (a, b) = (a.def(), b.def());
            let turns =
                !matches!(a.kind, enginebay_api::JointKind::DISTANCE | enginebay_api::JointKind::PRISMATIC);
            assert_near(b.motor.speed, if turns { -a.motor.speed } else { a.motor.speed });
        }
        if path.ends_with("actions.json") || path.ends_with("joints.json") || path.ends_with("fluids.json") {
            for world in [&mut alone, &mut joined] {
                let keys: Vec<_> = world.keys().into_iter().map(|(key, _)| key).collect();
                keys.into_iter().for_each(|key| world.set_key(key, true));
            }
            assert_mirrored(&after(alone, 60), &after(joined, 60), &format!("{path:?}, later"));
        }
    }
}

#[track_caller]
fn assert_mirrored(alone: &World, joined: &World, what: &str) {
    assert_eq!(alone.body_count(), joined.body_count(), "{what}");
    let flipped = |it: Vec2| Vec2::new(it.x, -it.y);
    for (a, b) in alone.bodies().zip(joined.bodies()) {
        // What is random is drawn in the scene's own frame.
        if a.is_spawn()
            || a.name().is_some_and(|name| name.starts_with("strewn.") || name.starts_with("dust."))
        {
            continue;
        }
        let (one, other) = (a.motion(), b.motion());
        let differences = [
            (flipped(one.position) - other.position).length(),
            (flipped(one.velocity) - other.velocity).length(),
            (flipped(a.bounds().min).y - b.bounds().max.y).abs(),
            (one.angle + other.angle).sin().abs(),
            (one.spin + other.spin).abs(),
            (a.properties().mass - b.properties().mass).abs(),
        ];
        assert!(differences.iter().all(|&it| it < 0.02), "{what}: {}: {differences:?}", a.label());
    }
}

#[test]
fn files_name_each_others_bodies_and_a_shared_file_joins_once() {
    let folder = Folder::new();
    folder.write("parts/post.json", json!({ "bodies": [ball("post")], "expect": ["x post > 100"] }));
    folder.write("parts/a.json", json!({ "include": ["post.json"], "bodies": [ball("a")] }));
    let push = json!({ "at": 0, "push": { "body": "hero", "impulse": [1, 0] } });
    folder.write("b.json", json!({ "include": ["./parts/../parts/post.json"], "actions": [push] }));
    let link = json!({ "name": "link", "kind": "weld", "a": "post", "b": "hero" });
    let scene = folder.scene(json!({
        "INCLUDE": ["parts/a.json", "b.json", "b.json"], "bodies": [ball("hero")], "joints": [link], "expect": ["x a < 1"],
    }));
    assert_eq!(names(&scene), ["post", "a", "hero"]);
    assert_eq!(joint(&scene.world, "link").def().a, named(&scene.world, "post").id());
    let entries: Vec<_> =
        scene.world.bodies().map(|it| Some(scene.origins.body(it.serial())?.entry)).collect();
    assert_eq!(entries, [None, None, Some(EntryId::body(0))]);
    assert_eq!((scene.expect.len(), scene.world.remaining_actions().count()), (1, 1));
}

#[test]
fn settings_come_from_the_last_file_that_gives_them() {
    let folder = Folder::new();
    let units = json!({ "pixels_per_metre": 10, "y": "down" });
    folder.write(
        "a.json",
        json!({ "units": units, "gravity": [10, 20], "hz": 30, "sleep": false, "steps": 9 }),
    );
    folder.write("b.json", json!({ "hz": 60 }));
    let scene = folder.scene(json!({ "include": ["a.json", "b.json"], "sleep": true }));
    let settings = scene.world.settings();
    assert_at(settings.gravity, [1.0, -2.0]);
    assert_eq!((settings.hz, settings.sleep, scene.steps), (60.0, true, None));
}

#[test]
fn a_mistake_is_placed_in_its_own_file() {
    let folder = Folder::new();
    let main = "{\n\"include\": [\"a.json\"],\n\"bodies\": [{ \"name\": \"hero\", \"circle\": 1 }] }";
    for (text, start, words) in [
        ("{ \"bodies\": [{},\n { \"circle\": -1 }] }", "a.json:2:14: bodies[1].circle", "above zero"),
        ("{\n\n \"hz\": 0 }", "a.json:3:8: hz", ""),
        ("{\n \"bodies\": [ }", "a.json:2:", ""),
        ("{ \"version\": 2 }", "a.json:1:14: version", "newer"),
        ("", "a.json", "is empty"),
        (
            r#"{ "bodies": [{ "name": "hero", "mass": 1 }] }"#,
            "main.json:3:22: bodies[0].name",
            "\"hero\", in a.json",
        ),
        (r#"{ "include": ["gone.json"] }"#, "a.json:1:15: include[0]", "\"gone.json\" is not there"),
        (r#"{ "include": ["."] }"#, "a.json:1:15: include[0]", "is not a plain file"),
        (r#"{ "include": [3] }"#, "a.json:1:15: include[0]", "path in quotes"),
        (r#"{ "include": "b.json" }"#, "a.json:1:14: include", "list"),
        (r#"{ "include": ["a.json"] }"#, "a.json:1:15: include[0]", "cycle of includes: a.json -> a.json"),
        (r#"{ "include": ["./main.json"] }"#, "a.json:1:15", "main.json -> a.json -> main.json"),
        (r#"{ "recording": 1 }"#, "main.json:2:13: include[0]", "is a recording"),
    ] {
        folder.write("a.json", text);
        let message = folder.refusal(main);
        assert!(message.starts_with(start) && message.contains(words), "{text}: {message}");
    }
    folder.write("a.json", r#"{ "bodies": [{ "kind": "static", "spin": 1 }] }"#);
    assert!(folder.scene(main).warnings[0].contains("a.json:1:42: bodies[0].spin"));
    assert_eq!(refusal(main).field, "include");
}

#[test]
fn limits_hold_for_all_files_together() {
    let folder = Folder::new();
    for number in 0..40 {
        folder
            .write(&format!("{number}.json"), json!({ "include": vec![format!("{}.json", number + 1); 2] }));
    }
    folder.write("40.json", json!({ "bodies": [ball("deep")] }));
    assert_eq!(names(&folder.scene(json!({ "include": ["9.json"] }))), ["deep"]);
    assert!(folder.refusal(json!({ "include": ["8.json"] })).contains("deeper than the limit of 32"));

    let crowd = json!([{ "circle": 1, "grid": { "columns": 1200, "rows": 1000 } }]);
    folder.write("crowd.json", json!({ "bodies": crowd }));
    let message = folder.refusal(json!({ "include": ["crowd.json"], "bodies": crowd }));
    assert!(message.starts_with("main.json") && message.contains("2,000,000"), "{message}");
}

#[test]
fn an_edited_or_moved_text_keeps_its_files() {
    let folder = Folder::new();
    let first = folder.write("parts/a.json", json!({ "bodies": [ball("a")] }));
    folder.write("b.json", json!({ "bodies": [ball("b")] }));
    let text = folder.text("{ \"include\": [ /* mine */ \"parts/a.json\" ] }");
    let elsewhere = folder.write("copies/copy.json", "");
    assert_eq!(text.moved_to(&elsewhere).unwrap(), "{ \"include\": [ /* mine */ \"../parts/a.json\" ] }");

    std::fs::remove_file(first).unwrap();
    let edited = |text_now: serde_json::Value| text.edited(text_now.to_string()).unwrap().scene().unwrap();
    assert_eq!(names(&edited(json!({ "include": ["parts/a.json"], "bodies": [ball("c")] }))), ["a", "c"]);
    assert_eq!(names(&edited(json!({ "include": ["b.json"] }))), ["b"]);
    assert_eq!(names(&edited(json!({}))), [""; 0]);
}

#[test]
fn a_saved_moment_needs_no_other_file_and_its_emitters_go_on() {
    let folder = Folder::new();
    let body = json!({ "circle": 5, "position": [100, 50], "velocity": [0, -200] });
    let units = json!({ "pixels_per_metre": 50, "y": "down" });
    folder.write(
        "tap.json",
        json!({ "units": units, "emitters": [{ "name": "drop", "rate": 10, "body": body }] }),
    );
    let text = folder.text(json!({ "include": ["tap.json"], "gravity": [0, 0] }));
    let scene = text.scene().unwrap();
    let halfway = after(scene.world.clone(), 30);
    let saved = crate::scene(&scene.text_at(&text, &halfway).unwrap());
    let (went_on, resumed) = (after(halfway, 40), after(saved.world, 40));
    assert_eq!((went_on.body_count(), resumed.body_count()), (6, 6));
    for (a, b) in went_on.bodies().zip(resumed.bodies()) {
        assert_at(b.motion().position, [2.0, a.motion().position.y]);
        assert_at(b.motion().velocity, [0.0, 4.0]);
    }
}

const TILED: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
  <tileset firstgid="1" source="../Sets/ground.tsx"/>
  <layer name="Ground" width="2" height="1"><data encoding="csv">1,1</data></layer>
  <objectgroup><object id="1" name="crate" class="Loose" x="0" y="-16" width="16" height="16"/></objectgroup>
</map>"#;
const TILESET: &str = r#"<tileset name="ground" tilewidth="16" tileheight="16" tilecount="1" columns="1">
  <tile id="0"><objectgroup><object x="0" y="8" width="16" height="8"/></objectgroup></tile>
</tileset>"#;
const PROJECT: &str = r#"{ "folders": ["."], "propertyTypes": [ { "name": "Loose", "type": "class",
  "members": [ { "name": "dynamic", "type": "bool", "value": true } ] } ] }"#;

#[test]
fn files_in_memory_give_what_the_same_files_on_the_disk_do() {
    let marked = format!("\u{feff}{TILESET}");
    let files = [
        ("main.json", r#"{ "include": ["maps/one.tmx", "./maps/../maps/one.tmx"] }"#),
        ("maps/one.tmx", TILED),
        ("sets/ground.tsx", &marked),
        ("game.tiled-project", PROJECT),
    ];
    let folder = Folder::new();
    let paths = files.map(|(name, text)| folder.write(name, text));
    let on_disk = SceneText::read(&paths[0], &Default::default()).unwrap();
    let in_memory = SceneText::from_texts(&files, &Default::default()).unwrap();
    assert_eq!(in_memory.included.len(), 1);
    assert_eq!(in_memory.included[0].text, on_disk.included[0].text);
    assert!(named(&in_memory.scene().unwrap().world, "crate").is_movable());
}

#[test]
fn files_in_memory_never_lead_to_the_disk() {
    let path = Folder::new();
    let text = json!({ "include": [path.write("there.json", "{}")] }).to_string();
    let refusal = |files: &[_]| SceneText::from_texts(files, &Default::default()).unwrap_err().to_string();
    assert!(
        refusal(&[("main.json", &*text)]).contains("there.json\" is not among the files that were given")
    );
    assert!(refusal(&[("one.tmx", TILED)]).contains("ground.tsx\" is not among the files that were given"));
    assert!(refusal(&[("a.json", "{}"), ("./a.json", "{}")]).contains("is given twice"));
    assert!(refusal(&[]).contains("no file is given"));
}
