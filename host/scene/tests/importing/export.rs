//! Scenes written as R.U.B.E's JSON, and read back.

use std::collections::HashMap;

use enginebay_api::{BodyId, BodyKind, Config, JointKind, Plugin, Rotation, Surface, Vec2};
use enginebay_builtin::Builtin;
use enginebay_scene::{Scene, export};
use enginebay_world::{Anchors, Body, BodySpec, JointSpec, Link, Settings, World};
use serde_json::{Value, json};

use crate::import;

struct RoundTrip {
    before: Scene,
    file: Value,
    warnings: Vec<String>,
    after: Scene,
}

#[track_caller]
fn round_trip(scene: impl ToString) -> RoundTrip {
    let (before, mut text) = (Scene::parse(&scene.to_string(), "scene").unwrap(), Vec::new());
    let exported = export::rube(&before, "scene", &mut text).unwrap();
    let (text, warnings) = (String::from_utf8(text).unwrap(), exported.warnings);
    let (file, after): (Value, _) = (serde_json::from_str(&text).unwrap(), import(&text).scene);
    // Spawns share their emitter's name.
    let has_spawns = before.world.all_bodies().any(Body::is_spawn);
    assert!(
        after.warnings.iter().all(|it| has_spawns && it.contains("repeated names")),
        "{:?}",
        after.warnings
    );
    assert_eq!((exported.bodies, exported.joints), (after.world.body_count(), after.world.joints().count()));
    assert_box2d_takes(&file);
    RoundTrip { before, file, warnings, after }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn points(shape: &Value) -> Vec<Vec2> {
    let [xs, ys] = ["x", "y"].map(|key| list(&shape["vertices"][key]));
    xs.iter().zip(ys).map(|(x, y)| Vec2::new(number(x), number(y))).collect()
}

/// What b2dJson and Box2D 2 rely on, and our importer would forgive.
fn assert_box2d_takes(file: &Value) {
    assert!(file["warmStarting"] == true && file["autoClearForces"] == true);
    for body in list(&file["body"]) {
        if body["type"] == 2 {
            let center =
                Vec2::new(number(&body["massData-center"]["x"]), number(&body["massData-center"]["y"]));
            assert!(number(&body["massData-I"]) > number(&body["massData-mass"]) * center.length_squared());
        }
        for fixture in list(&body["fixture"]) {
            let corners = points(&fixture["polygon"]);
            let side = |i: usize| corners[(i + 1) % corners.len()] - corners[i % corners.len()];
            assert!(fixture["polygon"].is_null() || (3..=8).contains(&corners.len()), "{fixture}");
            let is_sound = |i| side(i).length() >= 0.0025 && side(i).cross(side(i + 1)) > 0.0;
            assert!((0..corners.len()).all(is_sound), "{fixture}");
            assert!(points(&fixture["chain"]).windows(2).all(|it| (it[1] - it[0]).length() > 0.005));
            assert!(fixture["filter-groupIndex"].as_i64().is_none_or(|it| (-32768..0).contains(&it)));
        }
    }
    let joints = list(&file["joint"]);
    assert!(joints.is_sorted_by_key(|joint| joint["type"] == "gear"));
    for joint in joints {
        assert!(
            joint["bodyA"] != joint["bodyB"] && joint["lowerLimit"].as_f64() <= joint["upperLimit"].as_f64()
        );
        for (key, end) in
            [("joint1", "bodyA"), ("joint2", "bodyB")].iter().filter(|_| joint["type"] == "gear")
        {
            let geared = &joints[joint[key].as_u64().unwrap() as usize];
            assert!(geared["type"] == "revolute" || geared["type"] == "prismatic");
            assert!(
                geared["bodyB"] == joint[end]
                    && file["body"][joint[end].as_u64().unwrap() as usize]["type"] != 0
            );
        }
    }
}

fn in_order(world: &World) -> Vec<&Body> {
    let mut bodies: Vec<_> = world.all_bodies().collect();
    bodies.sort_by_key(|body| body.serial());
    bodies
}

/// A world's bodies and joints, without all that an export says it leaves out.
fn plain(world: &World) -> World {
    let mut plain = World::new(Settings { bounce_threshold: 1.0, ..*world.settings() }).unwrap();
    let (mut bodies, mut joints) = (HashMap::new(), HashMap::new());
    for body in in_order(world) {
        let mut spec = BodySpec { character: None, gait: <_>::default(), ..body.spec() };
        spec.shapes.iter_mut().for_each(|shape| shape.effects = <_>::default());
        bodies.insert(body.serial(), plain.add_body(&spec).unwrap());
    }
    let mut links: Vec<_> = world.links().collect();
    links.sort_by_key(|link| (link.geared.is_some(), link.joint.serial()));
    for link in links {
        let spec = JointSpec {
            a: link.a.map_or(BodyId::WORLD, |a| bodies[&a.serial()]),
            b: bodies[&link.b.serial()],
            joints: link.geared.map(|it| it.map(|it| joints[&it.joint.serial()])).unwrap_or_default(),
            break_force: None,
            break_torque: None,
            ..link.spec()
        };
        joints.insert(link.joint.serial(), plain.add_joint(&spec).unwrap());
    }
    plain
}

fn run(mut world: World, seconds: f64) -> World {
    let mut engine = Builtin::create(&Config::new(&Builtin::describe().unwrap())).unwrap();
    world.build(&mut engine).unwrap();
    while world.time() < seconds {
        world.tick(&mut engine).unwrap();
    }
    world
}

impl RoundTrip {
    fn mirrored(&self, Vec2 { x, y }: Vec2) -> Vec2 {
        Vec2::new(x, y * self.sign())
    }

    fn sign(&self) -> f32 {
        if self.before.units.y_down { -1.0 } else { 1.0 }
    }

    #[track_caller]
    fn assert_same_bodies(&self) {
        for (was, is) in in_order(&self.before.world).into_iter().zip(in_order(&self.after.world)) {
            let place = format!("{} in {}", was.label(), self.before.name);
            let (old, new) = (was.properties(), is.properties());
            assert!(
                (was.name().is_none() || was.is_spawn() || is.name() == was.name()) && old.kind == new.kind,
                "{place}"
            );
            if old.kind == BodyKind::DYNAMIC {
                assert!((new.mass / old.mass - 1.0).abs() < 2e-4, "{place}: {old:?}, {new:?}");
                assert!(
                    old.fixed_rotation.is_on() || (new.inertia / old.inertia - 1.0).abs() < 1e-3,
                    "{place}"
                );
                let masked = enginebay_api::BodyProperties { mass: old.mass, inertia: old.inertia, ..*new };
                assert_eq!((*old, was.is_asleep()), (masked, is.is_asleep()), "{place}");
            }
            assert!((self.mirrored(was.state().velocity) - is.state().velocity).length() < 1e-3, "{place}");
            let size = |body: &Body| body.bounds().max - body.bounds().min;
            let middle = |body: &Body| (body.bounds().max + body.bounds().min) / 2.0;
            assert!((size(was) - size(is)).length() < 1e-3, "{place}");
            assert!((self.mirrored(middle(was)) - middle(is)).length() < 1e-3, "{place}");
        }
    }

    /// Each joint of the scene has one in the file that holds the same bodies at the same points.
    #[track_caller]
    fn assert_same_joints(&self) {
        let anchors = |link: &Link| {
            let Anchors::Local { a, b } = link.spec().anchors else { unreachable!() };
            [(link.a, a), (Some(link.b), b)].map(|(body, anchor)| {
                let motion = body.map(Body::motion).unwrap_or_default();
                motion.position + Rotation::new(motion.angle).apply(anchor)
            })
        };
        let mut after: HashMap<_, Vec<_>> = HashMap::new();
        self.after.world.links().for_each(|link| after.entry(link.b.serial()).or_default().push(link));
        for was in self.before.world.links() {
            let (old, points) = (was.spec(), anchors(&was).map(|it| self.mirrored(it)));
            let is_same = |is: &Link| {
                let new = is.spec();
                let is_sprung_hinge = old.kind == JointKind::REVOLUTE && old.spring.is_some();
                (new.kind == old.kind || (is_sprung_hinge && new.kind == JointKind::WELD))
                    && (new.collide, new.motor.enabled) == (old.collide, old.motor.enabled)
                    && (old.name.is_none() || new.name == old.name)
                    && (old.kind == JointKind::GEAR || (anchors(is)[1] - points[1]).length() < 1e-3)
            };
            let found = after.get(&was.b.serial()).is_some_and(|links| links.iter().any(is_same));
            assert!(found, "{} in {}", was.joint.label(), self.before.name);
        }
    }

    fn difference_after(&self, seconds: f64) -> f32 {
        self.differences_after(seconds).pop().unwrap()
    }

    /// How far apart each body is in the two worlds after some time, at any of its points. In metres, the least first.
    fn differences_after(&self, seconds: f64) -> Vec<f32> {
        let [was, is] = [plain(&self.before.world), self.after.world.clone()].map(|it| run(it, seconds));
        let difference = |(was, is): (&Body, &Body)| {
            let moved = (self.mirrored(was.state().position) - is.state().position).length();
            moved + (was.state().angle * self.sign() - is.state().angle).abs() * was.reach()
        };
        let mut differences = Vec::from_iter(in_order(&was).into_iter().zip(in_order(&is)).map(difference));
        differences.sort_by(f32::total_cmp);
        differences
    }

    #[track_caller]
    fn assert_warns(&self, expected: &[&str]) {
        let found = |words: &&str| self.warnings.iter().any(|it| it.contains(*words));
        assert!(expected.iter().all(found) && self.warnings.len() == expected.len(), "{:#?}", self.warnings);
    }
}

#[test]
fn every_scene_of_the_gallery_comes_back_with_its_masses_its_joints_and_its_motion() {
    let check = |text: &str| {
        let trip = round_trip(text);
        trip.assert_same_bodies();
        trip.assert_same_joints();
        // Once a heap forms, the order of its contacts decides where single bodies go.
        let (most, later) = (trip.difference_after(0.2), trip.differences_after(0.5));
        let median = later[later.len() / 2];
        assert!(most < 0.01 && median < 0.01, "{most} m and then {median} m in {}", trip.before.name);
    };
    let gallery = enginebay_scenes::all().into_iter().filter(|it| !it.is_benchmark());
    let failed = gallery.filter(|it| std::panic::catch_unwind(|| check(it.text)).is_err());
    assert_eq!(Vec::from_iter(failed.map(|it| it.name)), [""; 0]);
}

#[test]
fn every_kind_of_joint_moves_the_same_also_in_pixels_with_y_down() {
    let (motor, spring) =
        (json!({ "speed": 2, "max_force": 30 }), json!({ "hz": 1, "damping": 0.2, "target": 0.4 }));
    let hinge =
        json!({ "name": "hinge", "kind": "revolute", "b": "a", "motor": { "speed": 50, "max_force": 900 } });
    let rail = json!({ "name": "rail", "kind": "prismatic", "b": "b", "anchor": [3, 1], "axis": [1, 2] });
    let gear = json!({ "kind": "gear", "joints": ["hinge", "rail"], "ratio": 2 });
    let backward = |mut joint: Value| {
        joint["a"] = joint["b"].take();
        joint["b"] = json!("post");
        joint
    };
    let between = [
        json!({ "kind": "revolute", "anchor": [1, 1], "limits": [-5, 20], "reference_angle": 25 }),
        json!({ "kind": "revolute", "anchor": [1, 1], "motor": { "speed": 40, "max_force": 30 } }),
        json!({ "kind": "revolute", "anchor": [1, 1], "spring": { "hz": 1, "damping": 0.2, "target": 30 } }),
        json!({ "kind": "revolute", "anchor": [1, 1], "limits": [-5, 20], "spring": { "hz": 1, "target": 15 } }),
        json!({ "kind": "prismatic", "anchor": [1, 1], "axis": [1, 2], "limits": [-0.2, 0.5], "motor": motor }),
        json!({ "kind": "prismatic", "anchor": [1, 1], "axis": [1, 2], "spring": spring }),
        json!({ "kind": "wheel", "anchor": [3, 1], "spring": spring, "motor": motor, "limits": [-0.1, 0.5] }),
        json!({ "kind": "weld", "anchor": [1, 1] }),
        json!({ "kind": "weld", "anchor": [1, 1], "spring": { "hz": 1, "target": 20 } }),
        json!({ "kind": "distance", "anchor_a": [0.2, 0.1], "anchor_b": [0.3, -0.4] }),
        json!({ "kind": "distance", "limits": [0, 3.3] }),
        json!({ "kind": "distance", "limits": [0, 3.6], "spring": { "hz": 1, "target": 3.5 } }),
        json!({ "kind": "pulley", "ground_a": [0, 9], "ground_b": [3, 9], "ratio": 2 }),
        json!({ "kind": "friction", "max_force": 2, "max_torque": 1 }),
        json!({ "kind": "motor", "max_force": 40, "max_torque": 40, "anchor_a": [1, 1],
                "target": { "position": [2, 1], "angle": 400 } }),
    ];
    let between = between.map(|mut joint| {
        (joint["a"], joint["b"]) = (json!("a"), json!("b"));
        json!([joint])
    });
    let geared = [json!([gear, hinge, rail]), json!([backward(hinge), backward(rail), gear])];
    for joints in between.into_iter().chain(geared) {
        for units in [json!({}), json!({ "pixels_per_metre": 2, "y": "down" })] {
            let trip = round_trip(json!({ "units": units, "gravity": [1, -4], "joints": joints, "bodies": [
                { "name": "a", "angle": 10, "spin": 20, "box": [1, 0.5], "offset": [0.2, 0.1] },
                { "name": "b", "position": [3, 1], "angle": 40, "velocity": [1, 0.5], "spin": -30, "shapes": [
                    { "circle": 0.4, "density": 3 }, { "box": [1, 0.2], "offset": [0.5, 0] } ] },
                { "name": "post", "kind": "static", "angle": 70 },
            ] }));
            trip.assert_same_bodies();
            let difference = trip.difference_after(1.0);
            assert!(difference < 0.005, "{difference} m with {joints} in {units}");
        }
    }
}

#[test]
fn the_file_holds_what_b2djson_reads() {
    let trip = round_trip(json!({ "units": { "pixels_per_metre": 10, "y": "down" }, "hz": 60,
        "bodies": [{ "name": "world", "position": [10, -20], "velocity": [0, 10], "spin": -1_f64.to_degrees(),
                     "box": [20, 10], "offset": [30, 0], "density": 6, "group": 3, "mask": 5 }],
        "joints": [{ "kind": "revolute", "b": "world", "anchor": [10, -30], "limits": [-1_f64.to_degrees(), 0] }] }));
    let (body, joint, at) =
        (&trip.file["body"][0], &trip.file["joint"][0], |x: f64, y: f64| json!({ "x": x, "y": y }));
    assert_eq!((&trip.file["gravity"], &body["position"]), (&at(0.0, -9.81), &at(1.0, 2.0)));
    // Both are the origin's, which is 3 m from the centre of mass.
    assert_eq!((&body["linearVelocity"], number(&body["massData-I"])), (&at(0.0, -4.0), 5.0 + 12.0 * 9.0));
    let fixture = &body["fixture"][0];
    let keys = ["density", "friction", "filter-groupIndex", "filter-maskBits"];
    assert_eq!(keys.map(|key| number(&fixture[key])), [6.0, 0.6, -3.0, 5.0]);
    assert_eq!((&joint["bodyA"], &trip.file["body"][1]["name"]), (&json!(1), &json!("world+")));
    assert_eq!((&joint["anchorA"], &joint["anchorB"]), (&at(1.0, 3.0), &at(0.0, 1.0)));
    assert_eq!(["lowerLimit", "upperLimit"].map(|key| number(&joint[key])), [0.0, 1.0]);
    trip.assert_warns(&["pixels became metres", "y and all angles changed sign"]);
}

#[test]
fn split_outlines_cover_what_they_did_and_their_densities_add_up_to_the_mass() {
    let corner =
        |of: usize, i: usize| Rotation::new(i as f32 * std::f32::consts::TAU / of as f32).apply(Vec2::X);
    let regular = |of| Vec::from_iter((0..of).map(|i| corner(of, i)).map(|it| [it.x, it.y]));
    let rounded = (3..=12).map(|corners| json!({ "polygon": regular(corners), "round": 0.2 }));
    for shape in rounded.chain([
        json!({ "capsule": [1, 0.3], "rotation": 30 }),
        json!({ "polygon": [[-1, -1], [1, -1], [1, 1], [0, 0], [-1, 1]], "mass": 7 }),
        json!({ "shapes": [{ "circle": 0.5, "density": 8 }, { "box": [2, 0.2], "density": 0 }] }),
    ]) {
        let mut trip = round_trip(json!({ "bodies": [shape] }));
        trip.assert_same_bodies();
        let covers = |world: &World, point: Vec2| {
            let body = in_order(world)[0];
            body.shapes().iter().any(|shape| {
                let (core, point) = (shape.core(), point - body.state().position);
                let mut sides = (0..core.len()).map(|i| (core[i], core[(i + 1) % core.len()]));
                (core.len() > 2 && sides.clone().all(|(a, b)| (b - a).cross(point - a) >= 0.0))
                    || sides.any(|(a, b)| (point - point.nearest_on_segment(a, b)).length() < shape.radius)
            })
        };
        let mut random = fastrand::Rng::with_seed(1);
        for point in (0..2000).map(|_| Vec2::new(random.f32(), random.f32()) * 2.2 - Vec2::splat(1.1)) {
            assert_eq!(
                covers(&trip.before.world, point),
                covers(&trip.after.world, point),
                "{point:?} {shape}"
            );
        }
        trip.file["body"][0].as_object_mut().unwrap().retain(|key, _| !key.starts_with("massData"));
        let [was, is] = [&trip.before, &import(&trip.file.to_string()).scene]
            .map(|it| *in_order(&it.world)[0].properties());
        assert!((is.mass / was.mass - 1.0).abs() < 1e-4, "{shape}");
    }
}

#[test]
fn chains_keep_their_neighbours_and_face_the_bodies() {
    let square = |half: i32| [[-half, -half], [half, -half], [half, half], [-half, half]];
    let trip = round_trip(json!({ "bodies": [
        { "kind": "static", "chain": square(9), "closed": true },
        { "kind": "static", "chain": square(1), "closed": true, "position": [4, 0] },
        { "kind": "static", "chain": [[0, -3], [0.001, -3], [1, -4], [2, -3]], "before": [-1, -3] },
        { "kind": "static", "segment": [[0, 5], [1, 5]], "after": [2, 6] },
        { "circle": 0.5 },
    ] }));
    let shape = |body: usize, key: &str| &trip.file["body"][body]["fixture"][0][key];
    let turn = |body| points(shape(body, "chain")).windows(2).map(|it| it[0].cross(it[1])).sum::<f32>();
    assert!(turn(0) < 0.0 && turn(1) > 0.0 && shape(0, "chain")["hasPrevVertex"] == true);
    assert_eq!(points(shape(2, "chain")), [Vec2::new(2.0, -3.0), Vec2::new(1.0, -4.0), Vec2::new(0.0, -3.0)]);
    let after = in_order(&trip.after.world);
    assert_eq!((after[0].shapes().len(), after[2].shapes()[1].vertices[3]), (4, Vec2::new(-1.0, -3.0)));
    assert_eq!(after[3].shapes()[0].vertices[3], Vec2::new(2.0, 6.0));
    trip.assert_warns(&[r#"too short for Box2D, under 5 mm (1), in "body 2""#]);
}

#[test]
fn the_same_pairs_collide_in_16_bits() {
    let mut random = fastrand::Rng::with_seed(2);
    for bits in [0x0000_00ff_u32, 0xf0f0_0f01, 0xffff_ffff] {
        let masks = [u32::MAX, random.u32(..), random.u32(..), random.u32(..)];
        let body = |_| {
            let group = [0, 0, 1, -1, 40_000, -32_768][random.usize(..6)];
            let (category, mask) =
                (bits & random.u32(..) & random.u32(..) & random.u32(..), masks[random.usize(..4)]);
            json!({ "circle": 1, "category": category, "mask": mask, "group": group })
        };
        let trip = round_trip(json!({ "bodies": Vec::from_iter((0..60).map(body)) }));
        let [was, is] = [&trip.before, &trip.after].map(|scene| {
            let all: Vec<Surface> = in_order(&scene.world).iter().map(|it| it.shapes()[0].surface).collect();
            Vec::from_iter(all.iter().flat_map(|a| all.iter().map(|b| a.meets(b))))
        });
        assert_eq!(was, is);
        trip.assert_warns(&["categories were renumbered"][..usize::from(bits > 0xffff)]);
    }
    let apart = (0..17).map(|bit| json!({ "circle": 1, "category": 1 << bit, "mask": 1 << bit }));
    round_trip(json!({ "bodies": Vec::from_iter(apart) }))
        .assert_warns(&[r#"more pairs collide: "65536 to 32768""#]);
}

#[test]
fn data_becomes_custom_properties() {
    let typed = r#"{ "z": 1, "f": 0.25, "s": "\u0000é\"", "b": true, "v": { "x": 1, "y": -2.5 }, "c": [1, 2, 3, 255] }"#;
    let trip = round_trip(format!(
        r#"{{ "bodies": [ {{ "data": {typed}, "shapes": [{{ "circle": 1, "data": "lava" }}] }},
            {{ "name": "odd", "circle": 1, "data": {{ "id": 4294967296, "list": ["a"] }} }} ] }}"#
    ));
    let kinds =
        list(&trip.file["body"][0]["customProperties"]).iter().flat_map(|it| it.as_object().unwrap().keys());
    assert_eq!(
        Vec::from_iter(kinds.filter(|&it| it != "name")),
        ["int", "float", "string", "bool", "vec2", "color"]
    );
    let after = in_order(&trip.after.world);
    assert_eq!(after[0].data().unwrap().json(), typed);
    assert_eq!(after[0].shape_data(0).unwrap().json(), r#"{ "data": "lava" }"#);
    assert_eq!(after[1].data().unwrap().json(), r#"{ "id": "4294967296", "list": "[\"a\"]" }"#);
    trip.assert_warns(&["one property called `data` (1)", r#"a string of JSON (2), in "odd""#]);
}

#[test]
fn a_body_far_from_its_origin_keeps_its_inertia() {
    let trip = round_trip(
        json!({ "units": {}, "bodies": [{ "name": "far", "box": [1, 1], "offset": [900, 0], "spin": 9 }],
        "joints": [{ "kind": "revolute", "b": "far", "anchor": [901, 0] }] }),
    );
    trip.assert_same_bodies();
    trip.assert_same_joints();
    trip.assert_warns(&[r#"were moved to it: "far""#]);
}

#[test]
fn what_is_not_carried_over_is_listed_by_name_and_count() {
    let trip = round_trip(json!({
        "seconds": 2, "counters": { "score": 0 }, "expect": ["y hero > 0"], "fluids": [{}],
        "actions": [{ "at": 1, "remove": "speck" }, { "at": 2, "remove": "hero" }],
        "emitters": [{ "name": "drop", "rate": 1, "lifetime": 1, "body": { "circle": 0.1 } }],
        "bodies": [
            { "name": "ledge", "kind": "static", "box": [4, 1], "one_way": true, "surface_speed": 1 },
            { "name": "hero", "capsule": [1, 0.3], "character": {} },
            { "name": "ball", "circle": 1, "rolling_resistance": 0.1, "restitution": 0.5, "color": "#f00" },
            { "name": "speck", "box": [1, 0.001] },
        ],
        "joints": [
            { "name": "strut", "kind": "distance", "b": "ball", "limits": [1, 2], "motor": { "max_force": 1 } },
            { "name": "axle", "kind": "wheel", "b": "ball", "limits": [0, 1], "break_force": 9 },
            { "name": "pin", "kind": "revolute", "b": "speck" },
            { "name": "belt", "kind": "gear", "joints": ["axle", "pin"] },
        ],
    }));
    trip.assert_warns(&[
        "left out fluids",
        "left out actions (2)",
        "the length of a run",
        "expectations",
        "bounce threshold",
        r#"emitters: "drop""#,
        r#"counters: "score""#,
        r#"motors of distance joints: "strut""#,
        r#"lower limits of distance joints: "strut""#,
        r#"unbreakable: "axle""#,
        r#"ignore them: "axle""#,
        r#"gears on wheel joints: "belt""#,
        r#"solid from every side (1), in "ledge""#,
        r#"surface speeds (1), in "ledge""#,
        r#"do not turn: "hero""#,
        r#"two circles each (1), in "hero""#,
        r#"colours: "ball""#,
        r#"rolling resistance (1), in "ball""#,
        r#"under 2.5 mm (1), in "speck""#,
    ]);
}

#[test]
fn a_disabled_body_is_inactive_and_keeps_its_joints() {
    let scene = json!({ "bodies": [{ "name": "off", "circle": 1, "enabled": false }],
        "joints": [{ "kind": "revolute", "b": "off" }] });
    let mut text = Vec::new();
    export::rube(&Scene::parse(&scene.to_string(), "scene").unwrap(), "scene", &mut text).unwrap();
    let file: Value = serde_json::from_slice(&text).unwrap();
    assert_eq!((&file["body"][0]["active"], &file["joint"][0]["bodyB"]), (&json!(false), &json!(0)));
}
