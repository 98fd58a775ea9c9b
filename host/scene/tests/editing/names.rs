//! Typed paths, origins, and the references between entries.

use enginebay_scene::edit::{EntryId, List};
use enginebay_scene::{Origin, Scene};
use enginebay_world::{Body, Joint, JointSerial, Serial};
use serde_json::json;

use crate::{assigned, edited, editor, scene};

const LEVEL: &str = r#"{
  "expect": ["y ball > 0", "x buggy.chassis > 1", "y crate.* > 0"],
  "chunks": { "focus": "buggy.chassis" },
  "bodies": [
    { "name": "ball", "circle": 0.5, "position": [0, 9] },
    { "name": "buggy", "car": { "speed": 4 } },
    { "name": "crate", "pyramid": { "base": 3 }, "box": [1, 1], "position": [9, 0] },
    { "rope": { "links": 2, "to": [0, 8], "b": "ball" } },
    { "name": "post.1", "kind": "static", "box": [1, 1] },
    { "ragdoll": {}, "grid": { "columns": 2 }, "position": [-9, 0] }
  ],
  "joints": [ { "name": "tow", "kind": "distance", "a": "ball", "b": "buggy.chassis" } ],
  "emitters": [ { "name": "gun", "on": "buggy.chassis", "body": { "circle": 0.1 } } ],
  "actions": [
    { "key": "right", "motor": { "joint": "buggy", "speed": -900 } },
    { "key": "x", "spawn": { "emitter": "gun" }, "do": [ { "release": "tow" }, { "remove": ["ball", "post"] } ] },
    { "event": "contact_begin", "a": "gun", "b": "ball", "remove": "other" }
  ]
}"#;

fn body<'s>(scene: &'s Scene, name: &str) -> &'s Body {
    scene.world.all_bodies().find(|it| it.name() == Some(name)).unwrap()
}

fn joint<'s>(scene: &'s Scene, name: &str) -> &'s Joint {
    scene.world.joints().find(|it| it.name() == Some(name)).unwrap()
}

#[test]
fn a_path_reaches_omitted_keys_parts_and_single_copies() {
    let changes = [
        "buggy.car.torque=40",
        "Scene.Gravity.x=.5",
        "buggy.rear_wheel.friction=2",
        "buggy.rear_axle.spring.damping=0.25",
        "buggy.joints.front_axle.spring=false",
        "crate.4.gravity_scale=3",
        "post.1.position[1]=7",
        "ball.color=#f00",
        "scene.bodies.5.parts.1.head.mass=9",
        "tow.length=12",
    ];
    let scene = scene(&assigned(LEVEL, &changes));
    let gravity = scene.world.settings().gravity;
    assert_eq!((gravity.x, gravity.y), (0.5, -9.81));
    let friction = |name| body(&scene, name).shapes()[0].surface.friction;
    assert_eq!((friction("buggy.rear_wheel"), friction("buggy.front_wheel")), (2.0, 0.6));
    let rear = joint(&scene, "buggy.rear_axle").def();
    assert_eq!((rear.motor.max_force, rear.spring.hz, rear.spring.damping), (40.0, 5.0, 0.25));
    assert!(!joint(&scene, "buggy.front_axle").def().spring.enabled.is_on());
    let scale = |name| body(&scene, name).properties().gravity_scale;
    assert_eq!((scale("crate.3"), scale("crate.4")), (1.0, 3.0));
    assert_eq!(body(&scene, "post.1").motion().position.y, 7.0);
    assert_eq!(scene.world.all_bodies().filter(|it| it.properties().mass == 9.0).count(), 1);
    assert_eq!(joint(&scene, "tow").def().length, 12.0);
}

#[test]
fn one_value_of_a_generated_motor_leaves_the_other_in_a_scene_that_includes_files() {
    let text = r#"{ "include": ["map.tmx"], "bodies": [ { "name": "hero", "car": { "speed": 2, "wheel_radius": 1 } } ] }"#;
    let changed = assigned(text, &["hero.rear_axle.motor.max_force=9"]);
    assert!(changed.contains(r#""motor": { "speed": -114.592, "max_force": 9 }"#), "{changed}");
}

#[test]
fn a_fluid_is_reached_by_the_path_that_is_spelt_for_it() {
    let text = r#"{ "fluids": [ { "density": 1 }, { "name": "water" } ] }"#;
    let path = EntryId { list: List::Fluids, index: 1 }.at("density");
    assert_eq!(editor(text).spell(&path), "water.density");
    let world = scene(&assigned(text, &["water.density=3", "water.current.x=2"])).world;
    let fluids = Vec::from_iter(world.fluid_specs().map(|it| (it.density, it.current.x)));
    assert_eq!(fluids, [(1.0, 0.0), (3.0, 2.0)]);
}

#[test]
fn an_unknown_path_gets_a_suggestion() {
    for (path, words) in [
        ("bugy.car.torque", "did you mean \"buggy\"?"),
        ("buggy.car.torqe", "did you mean `torque`?"),
        ("buggy.cr.torque", "did you mean `car`?"),
        ("ball.radius", "did you mean `circle`?"),
        ("tow.motor.max_torque", "did you mean `max_force`?"),
        ("hz", "did you mean `scene.hz`?"),
        ("ball", "needs a key"),
        ("ball.circle.0", "has no `0` inside"),
        ("ball.position.z", "must be a number"),
        ("scene.bodies.9.mass", "past the end"),
        ("", "a path starts with"),
    ] {
        let error = editor(LEVEL).assign(path, "1").unwrap_err().to_string();
        assert!(error.contains(words), "{path}: {error}");
    }
    let error = Scene::parse(&assigned(LEVEL, &["crate.6.mass=1"]), "").unwrap_err().to_string();
    assert!(error.contains("no part of this `pyramid` is called \"6\""), "{error}");
}

#[test]
fn each_body_and_joint_knows_its_entry_and_its_part() {
    let origins = scene(LEVEL).origins;
    let origin = |entry, part: &str| Some(Origin { entry, part: (!part.is_empty()).then(|| part.into()) });
    for (serial, index, part) in
        [(0, 0, ""), (2, 1, "rear_wheel"), (9, 2, "5"), (11, 3, "1"), (12, 4, ""), (24, 5, "1.head")]
    {
        assert_eq!(origins.body(Serial(serial)), origin(EntryId::body(index), part));
    }
    assert_eq!(origins.body(Serial(33)), None);
    assert_eq!(origins.joint(JointSerial(1)), origin(EntryId::body(1), "front_axle"));
    assert_eq!(origins.joint(JointSerial(14)), origin(EntryId::body(5), "1.neck"));
    assert_eq!(origins.joint(JointSerial(23)), origin(EntryId::joint(0), ""));
    assert_eq!(origins.bodies_of(EntryId::body(2)).count(), 6);
}

#[test]
fn a_new_name_reaches_every_reference() {
    for (list, old) in
        [(List::Bodies, "ball"), (List::Bodies, "buggy"), (List::Joints, "tow"), (List::Emitters, "gun")]
    {
        let renamed = edited(LEVEL, |it| it.rename(it.find(list, old).unwrap(), "né").unwrap());
        assert_eq!(renamed, LEVEL.replace(old, "né"));
    }
    let renamed = edited(LEVEL, |it| it.rename(EntryId::body(4), "pole").unwrap());
    assert_eq!(renamed, LEVEL.replace("post.1", "pole").replace("post", "pole"));
    assert!(editor(LEVEL).rename(EntryId::body(0), "gun").unwrap_err().to_string().contains("already"));

    let mut editor = editor(LEVEL);
    assert_eq!(editor.free_name(List::Bodies, "ball"), "ball2");
    editor.rename(EntryId::body(4), "ball2").unwrap();
    assert_eq!(editor.free_name(List::Bodies, "ball2"), "ball3");
}

#[test]
fn what_needs_a_removed_entry_goes_with_it() {
    let mut editor = editor(LEVEL);
    editor.remove_entries(&[EntryId::body(1)]).unwrap();
    assert_eq!(List::ALL.map(|list| editor.count(list)), [5, 0, 0, 0, 1]);
    assert_eq!(
        editor.get(&List::Actions.path()),
        Some(json!([{ "key": "x", "do": [{ "remove": ["ball", "post"] }] }]))
    );

    for text in enginebay_scenes::all().iter().map(|it| it.text).chain([LEVEL]) {
        if enginebay_scene::Summary::parse(text, "").unwrap().bodies > 300 {
            continue;
        }
        for entry in List::ALL.into_iter().flat_map(|list| crate::editor(text).entries(list)) {
            scene(&edited(text, |it| it.remove_entries(&[entry]).unwrap()));
            if matches!(entry.list, List::Bodies | List::Joints | List::Emitters) {
                scene(&edited(text, |it| it.rename(entry, "renamed").unwrap()));
            }
        }
    }
}

#[test]
fn a_gear_follows_its_joints_names_and_goes_with_either() {
    let text = r#"{ "bodies": [ { "name": "wheel", "circle": 1 }, { "name": "car", "position": [5, 0], "car": {} } ],
        "joints": [ { "kind": "gear", "joints": ["hub", "car.rear_axle"] }, { "name": "hub", "kind": "revolute", "b": "wheel" } ] }"#;
    let renamed = edited(text, |editor| {
        editor.rename(EntryId::joint(1), "pin").unwrap();
        editor.rename(EntryId::body(1), "cart").unwrap();
    });
    assert!(renamed.contains(r#"["pin", "cart.rear_axle"]"#), "{renamed}");
    for (gone, left) in [(EntryId::joint(1), 2), (EntryId::body(0), 2), (EntryId::body(1), 1)] {
        let text = edited(text, |editor| editor.remove_entries(&[gone]).unwrap());
        assert_eq!(scene(&text).world.joints().count(), left, "{text}");
    }
}

#[test]
fn half_of_a_motor_joints_target_leaves_the_other_as_placed() {
    let text = r#"{ "bodies": [ { "name": "hand", "position": [3, 4], "circle": 1 } ],
        "joints": [ { "name": "arm", "kind": "motor", "b": "hand", "max_force": 1 } ] }"#;
    assert!(assigned(text, &["arm.target.position.y=9"]).contains("[3, 9]"));
}

#[test]
fn the_camera_and_a_characters_actions_follow_its_name_and_go_with_it() {
    let text = r#"{
      "camera": { "follow": "hero", "offset": [0, 1] },
      "bodies": [ { "name": "hero", "circle": 1, "character": {} } ],
      "actions": [ { "key_held": "d", "walk": { "body": "hero", "direction": 1 } }, { "key": "w", "jump": "hero", "drop": ["hero"] } ]
    }"#;
    let hero = EntryId { list: List::Bodies, index: 0 };
    let renamed = edited(text, |editor| editor.rename(hero, "ann").unwrap());
    assert_eq!(renamed, text.replace("hero", "ann"));
    let removed = scene(&edited(text, |editor| editor.remove_entries(&[hero]).unwrap()));
    assert!(removed.camera.is_none() && removed.world.keys().is_empty());
}
