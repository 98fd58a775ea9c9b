//! A running scene, saved as one that starts where it was.

use std::fs;

use enginebay_api::{JointDef, Rotation, Vec2};
use enginebay_lab::Document;
use enginebay_lab::Input;
use enginebay_lab::live::{Prefab, SaveKind, SaveOutcome};
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_physics::{Catalogue, EngineOptions, EngineSpec, Fallback, Simulation};
use enginebay_scene::Existing;
use enginebay_tests::workspace;
use enginebay_world::{Body, Link, Property, Serial, World};

use crate::live::{Bay, scene};
use crate::side_by_side::{HEAP, spawn};

fn run(world: &World, ticks: u64) -> World {
    let catalogue = Catalogue::new(SearchPath::new(&[]), LoadOptions::default(), EngineOptions::default());
    let mut simulation = Simulation::new(world.clone(), &catalogue, Fallback::None);
    simulation.swap(&EngineSpec::builtin()).unwrap();
    (0..ticks).for_each(|_| _ = simulation.tick().unwrap());
    simulation.world().clone()
}

fn reopened(document: &Document, world: &World) -> World {
    scene(&document.save_state(world).unwrap().text).scene().world.clone()
}

fn bodies(world: &World) -> Vec<&Body> {
    let mut bodies: Vec<_> = world.all_bodies().filter(|body| !body.is_spawn()).collect();
    bodies.sort_by_key(|body| body.serial());
    bodies
}

fn joints(world: &World) -> Vec<JointDef> {
    let mut links: Vec<Link> = world.links().filter(|link| !link.b.is_spawn()).collect();
    links.sort_by_key(|link| link.joint.serial());
    links.iter().map(|link| *link.joint.def()).collect()
}

/// To within a few roundings.
fn is_near(a: Vec2, b: Vec2) -> bool {
    (a - b).length() <= 4e-6 * a.length().max(1.0)
}

/// Whether each corner is on the other outline. Reading drops one that lies in line with its neighbours.
fn lies_on(corners: &[Vec2], outline: &[Vec2]) -> bool {
    let edges = || outline.iter().zip(outline.iter().cycle().skip(1));
    corners.iter().all(|&corner| edges().any(|(&a, &b)| is_near(corner, corner.nearest_on_segment(a, b))))
}

#[track_caller]
fn assert_same(name: &str, saved: &World, opened: &World) {
    assert_eq!((saved.settings(), saved.body_count()), (opened.settings(), opened.body_count()), "{name}");
    assert!(
        saved.keys() == opened.keys() && saved.fluid_specs().count() == opened.fluid_specs().count(),
        "{name}"
    );
    for (a, b) in bodies(saved).into_iter().zip(bodies(opened)) {
        let what = format!("{} of {name}: {:.600}", a.label(), format!("{a:?}"));
        let (motion, other) = (a.spec().motion, b.spec().motion);
        assert!(is_near(a.state().position, b.state().position), "{what}");
        assert_eq!(
            [motion.angle, motion.velocity.x, motion.velocity.y, motion.spin].map(|it| if it.abs() < 1e-6 {
                0.0
            } else {
                it
            }),
            [other.angle, other.velocity.x, other.velocity.y, other.spin],
            "{what}"
        );
        assert!(
            a.is_asleep() == b.is_asleep()
                && a.drag() == b.drag()
                && a.name().is_none_or(|_| a.name() == b.name()),
            "{what}"
        );
        assert!(a.properties() == b.properties() || !a.is_movable(), "{what}");
        assert_eq!(a.shapes().len(), b.shapes().len(), "{what}");
        for (one, other) in a.shapes().iter().zip(b.shapes()) {
            assert_eq!(
                (one.kind, one.surface, one.sensor, one.radius),
                (other.kind, other.surface, other.sensor, other.radius),
                "{what}"
            );
            assert!(lies_on(one.core(), other.core()) && lies_on(other.core(), one.core()), "{what}");
        }
    }
    assert_eq!(joints(saved).len(), joints(opened).len(), "{name}");
    for (a, b) in joints(saved).into_iter().zip(joints(opened)) {
        let what = format!("{name}: {a:?}\nand {b:?}");
        assert_eq!(
            (a.kind, a.limit, a.spring.hz, a.spring.damping, a.collide, a.length),
            (b.kind, b.limit, b.spring.hz, b.spring.damping, b.collide, b.length),
            "{what}"
        );
        assert!((a.spring.target - b.spring.target).abs() < 1e-6, "{what}");
        assert!(
            a.motor == b.motor
                && is_near(a.frame_a.anchor, b.frame_a.anchor)
                && is_near(a.frame_b.anchor, b.frame_b.anchor),
            "{what}"
        );
        let facing = |def: JointDef| {
            [def.frame_a.angle, def.frame_b.angle].map(|angle| Rotation::new(angle).apply(Vec2::X))
        };
        let is_alike = facing(a).into_iter().zip(facing(b)).all(|(one, other)| is_near(one, other));
        assert!(is_alike || a.kind == enginebay_api::JointKind::DISTANCE, "{what}");
    }
}

#[test]
fn every_scene_of_the_gallery_reopens_to_the_state_in_which_it_was_saved() {
    let folders = fs::read_dir(workspace().join("scenes")).unwrap().map(|entry| entry.unwrap().path());
    let folders = folders.filter(|path| path.is_dir() && !path.ends_with("bench") && !path.ends_with("src"));
    let mut count = 0;
    for path in folders.flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path()) {
        let document = Document::read(&path, &<_>::default()).unwrap();
        // The largest would take most of the time, and are made of the same things.
        if document.scene().world.body_count() < 3000 {
            let world = run(&document.scene().world, 40);
            assert_same(&document.scene().name, &world, &reopened(&document, &world));
            count += 1;
        }
    }
    assert!(count > 35, "only {count} scenes");
}

#[test]
fn odd_shapes_units_and_stored_chunks_are_kept() {
    let document = scene(
        r##"{ "units": { "pixels_per_metre": 37, "y": "down" }, "chunks": { "size": 300, "focus": "hook" },
        "bodies": [
            { "kind": "static", "position": [0, 400], "chain": [[-90, 0], [0, 30], [90, 0], [0, 99]], "closed": true },
            { "name": "hook", "polygon": [[0, 0], [60, 0], [60, 20], [20, 20], [20, 70], [0, 70]], "round": 3, "spin": 500 },
            { "position": [200, 0], "color": "#0a0b0c", "center": [3, 4], "shapes": [
                { "capsule": [40, 5], "rotation": 33, "offset": [9, 9], "density": 7 },
                { "box": [30, 10], "round": 2, "friction": 0.1, "mask": 6 }, { "circle": 9, "sensor": true }] },
            { "kind": "kinematic", "segment": [[0, 0], [50, 9]], "position": [-300, 0], "spin": 40 },
            { "ragdoll": {}, "position": [90000, 0], "velocity": [5, 6] }],
        "joints": [{ "kind": "prismatic", "b": "hook", "axis": [1, 2], "anchor": [5, 5], "limits": [-9, 80], "break_force": 1e6 }] }"##,
    );
    let world = run(&document.scene().world, 25);
    assert!(world.bodies().count() == 4 && joints(&world).len() == 10);
    assert_same("the scene", &world, &reopened(&document, &world));
}

#[test]
fn a_saved_scene_goes_on_as_the_first_would_have() {
    let document = scene(
        r#"{ "gravity": [0, 0], "bodies": [{ "name": "a", "circle": 0.1 }, { "name": "gone", "circle": 0.1, "position": [0, 9] }],
        "emitters": [{ "name": "drop", "rate": 7, "lifetime": 0.6, "stop": 1.7, "spread": { "speed": 2, "position": [40, 0] },
            "body": { "circle": 0.01, "position": [0, -50] } }],
        "actions": [
            { "at": 0.2, "remove": "gone" }, { "at": 0.3, "push": { "body": "a", "impulse": [0.01, 0] } },
            { "at": 0.1, "every": 0.35, "until": 1.6, "push": { "body": ["a", "gone"], "impulse": [0, 0.01] } },
            { "at": 0.5, "until": 1.25, "push": { "body": "a", "torque": 0.001 } },
            { "at": 1.5, "gravity": [1, 0], "spawn": { "emitter": "drop", "overrides": { "spin": 9 } } },
            { "key": "a", "remove": "gone" }] }"#,
    );
    let (middle, end) = (run(&document.scene().world, 100), run(&document.scene().world, 230));
    let resumed = run(&reopened(&document, &middle), 130);
    let motions = |world: &World| {
        let mut bodies: Vec<_> = world.bodies().collect();
        bodies.sort_by_key(|body| body.serial());
        bodies.into_iter().map(Body::motion).collect::<Vec<_>>()
    };
    assert!(motions(&end).len() > 3);
    assert_eq!(motions(&resumed), motions(&end));
}

#[test]
fn the_window_saves_what_was_added_and_tuned_and_asks_before_replacing() {
    let bay = Bay::showing(scene(HEAP), "builtin,box2d", &[]);
    bay.at_start(2);
    bay.send([
        spawn(Prefab::Ragdoll, 5.0),
        Input::Delete { body: Serial(6), linked: false }.into(),
        Input::Rate { hz: 90.0 }.into(),
    ]);
    bay.send([Input::Set { body: Serial(1), linked: false, to: Property::Friction(0.05) }.into()]);
    let shown = bay.steps(60);
    let path = bay.sandbox.write("state.json", "precious");
    assert_eq!(bay.save(SaveKind::Scene, 1, "state.json", Existing::Keep), SaveOutcome::Exists);
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");
    assert_eq!(bay.save(SaveKind::Scene, 1, "no/folder.json", Existing::Keep), SaveOutcome::Failed);
    assert_eq!(bay.save(SaveKind::Scene, 1, "state.json", Existing::Replace), SaveOutcome::Written);

    let opened = Document::read(&path, &<_>::default()).unwrap();
    let (world, states) = (&opened.scene().world, &shown.runs[1].frame.states);
    assert_eq!((world.body_count(), world.joints().count(), world.settings().hz), (16, 9, 90.0));
    assert_eq!(bodies(world)[1].shapes()[0].surface.friction, 0.05);
    assert!(world.bodies().all(|body| states.iter().any(|it| is_near(it.position, body.state().position))));
}

#[test]
fn a_saved_state_holds_no_rounding_noise() {
    let document = scene(&fs::read_to_string(workspace().join("scenes/machines/car.json")).unwrap());
    for ticks in [0, 600] {
        let text = document.save_state(&run(&document.scene().world, ticks)).unwrap().text;
        let has_exponent = text.as_bytes().windows(3).any(|it| it[0].is_ascii_digit() && it[1..] == *b"e-");
        assert!(!has_exponent && text.contains(r#""axis": [0, 1]"#) == (ticks == 0), "{text}");
    }
}
