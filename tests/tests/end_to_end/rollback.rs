//! After a restore a run repeats bit for bit: on each engine that has snapshots, under seeded edits.

use std::hash::{DefaultHasher, Hash, Hasher};

use enginebay_api::{BodyKind, Geometry, Grab, Push, ShapeDef, Vec2};
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_physics::{Catalogue, EngineOptions, Fallback, Moment, Restored, Simulation};
use enginebay_scene::Scene;
use enginebay_stubs::{Fault, Place, Quirk, Stub};
use enginebay_tests::{Sandbox, program, workspace};
use enginebay_world::{BodySpec, Edit, Filter, MotionChange, Property, ShapeSpec, World};
use fastrand::Rng;

use crate::side_by_side::HEAP;

/// Between them they have sleep, sensors, pools, fluids, characters, belts, gears, one-way shapes and joints that break.
const SCENES: [&str; 10] = [
    "actions/sensors",
    "basics/sleeping",
    "emitters/conveyor",
    "emitters/turret",
    "fluids/boat",
    "games/platformer",
    "joints/breakable",
    "machines/car",
    "machines/parcel-mill",
    "ragdolls/stairs",
];
const CHUNKED: &str = r#"{ "chunks": { "size": 4, "radius": 6 }, "bodies": [
    { "kind": "static", "position": [0, -1], "box": [200, 2] },
    { "grid": { "columns": 40, "rows": 3, "spacing": [2.5, 1.1] }, "position": [0, 0.6], "box": [1, 1] }] }"#;
const TICKS: u64 = 240;

fn catalogue(sandbox: &Sandbox, allow_missing: bool) -> Catalogue {
    let (mut load, mut options) = (LoadOptions::default(), EngineOptions::default());
    (load.worker_program, options.allow_missing) = (Some(program().to_owned()), allow_missing);
    Catalogue::new(SearchPath::new(&[sandbox.engines(), program().with_file_name("")]), load, options)
}

fn start(text: &str, engine: &str, catalogue: &Catalogue) -> Simulation {
    let mut world = Scene::parse(text, "test").unwrap().world.with_events();
    world.request_details(true, true);
    let mut simulation = Simulation::new(world, catalogue, Fallback::Builtin);
    simulation.swap(&engine.parse().unwrap()).unwrap();
    simulation
}

/// Some may be refused, which must repeat as well.
fn meddle(world: &mut World, rng: &mut Rng) {
    let Some(body) = rng.choice(world.bodies().collect::<Vec<_>>()) else { return };
    let (id, here) = (body.id(), body.motion().position);
    let step = Vec2::new(rng.f32() - 0.5, rng.f32()) * 2.0;
    let edit = match rng.u8(..90) {
        0 if body.is_movable() => Edit::RemoveBody(id),
        1 => Edit::Move(id, MotionChange { position: Some(here + step * 0.1), ..MotionChange::default() }),
        2 => Edit::Impulse(Push {
            body: id,
            linear: step * body.properties().mass,
            angular: 0.0,
            wake: true.into(),
        }),
        3 => Edit::Set(id, Property::Friction(rng.f32())),
        4 => Edit::Grab(Grab { body: id, anchor: Vec2::ZERO, target: here + step }),
        5 | 6 => Edit::Release,
        7 if body.is_movable() => Edit::Kind(id, BodyKind::STATIC),
        8 => Edit::Enable(id, !body.is_movable()),
        9..12 => Edit::Focus(Vec2::X * step.x * 40.0),
        12 => match world.joints_of(id).next() {
            Some(joint) => Edit::RemoveJoint(joint.def().id),
            None => return,
        },
        13 | 14 => {
            let mut spec = BodySpec::default();
            let circle = Geometry::Circle { center: Vec2::ZERO, radius: 0.2 };
            spec.shapes.push(ShapeSpec::new(ShapeDef::new(circle), 1.0));
            spec.motion.position = here + step;
            world.add_body(&spec).ok();
            return;
        }
        15..22 => {
            return rng
                .choice(world.keys())
                .map(|(key, _)| key)
                .into_iter()
                .for_each(|key| world.set_key(key, rng.bool()));
        }
        _ => return,
    };
    let _ = world.apply(edit);
}

/// Ticks, and leaves edits pending that follow from the seed. Returns a hash of all that a caller can see.
fn advance(simulation: &mut Simulation, seed: u64) -> u64 {
    simulation.tick().unwrap();
    let (world, mut hasher) = (simulation.world_mut(), DefaultHasher::new());
    let mut hits = Vec::new();
    world.cast_ray_all(Vec2::new(-30.0, 0.4), Vec2::new(60.0, 1.0), &Filter::default(), &mut hits);
    (world.hash(), format!("{:?}", (world.events(), world.output(), hits))).hash(&mut hasher);
    meddle(world, &mut Rng::with_seed(seed << 32 | world.ticks()));
    hasher.finish()
}

fn assert_repeats(name: &str, text: &str, engine: &str, catalogue: &Catalogue, seed: u64) {
    let (mut simulation, mut rng) = (start(text, engine, catalogue), Rng::with_seed(seed));
    // No snapshot is taken of this run, so it shows that taking them changes nothing.
    let seen: Vec<_> = (0..TICKS).map(|_| advance(&mut simulation, seed)).collect();
    simulation.finish().unwrap();

    let mut simulation = start(text, engine, catalogue);
    let mut saved = vec![simulation.snapshot()];
    let run = |simulation: &mut Simulation, saved: &mut Vec<Moment>, rng: &mut Rng, ticks| {
        let from = simulation.world().ticks();
        for tick in from..TICKS.min(from + ticks) {
            assert!(
                advance(simulation, seed) == seen[tick as usize],
                "{name} on {engine}, seed {seed}: {from} to {tick}"
            );
            saved.extend((rng.u8(..20) == 0).then(|| simulation.snapshot()));
        }
    };
    run(&mut simulation, &mut saved, &mut rng, TICKS);
    for _ in 0..8 {
        (0..rng.u8(..8)).for_each(|_| _ = advance(&mut simulation, seed + 1));
        assert_eq!(simulation.restore(&saved[rng.usize(..saved.len())]), Ok(Restored::Exact));
        run(&mut simulation, &mut saved, &mut rng, 25);
    }
    assert_eq!(simulation.failures(), [], "{name} on {engine}");
}

fn assert_all_repeat(engine: &str) {
    let sandbox = Sandbox::new();
    let read =
        |name| (name, std::fs::read_to_string(workspace().join(format!("scenes/{name}.json"))).unwrap());
    let catalogue = catalogue(&sandbox, false);
    for ((name, text), seed) in SCENES.map(read).into_iter().chain([("chunks", CHUNKED.into())]).zip(1..) {
        assert_repeats(name, &text, engine, &catalogue, seed);
    }
}

#[test]
fn the_builtin_engine_repeats() {
    assert_all_repeat("builtin");
}

#[test]
fn box2d_repeats() {
    assert_all_repeat("box2d");
}

#[test]
fn rapier_repeats() {
    assert_all_repeat("rapier");
}

#[test]
fn an_engine_from_which_structures_are_kept_repeats() {
    let sandbox = Sandbox::new();
    Stub::c().quirk(Quirk::Snapshots).quirk(Quirk::NoGears).install(&sandbox.engines(), "stub");
    let text = std::fs::read_to_string(workspace().join("scenes/machines/parcel-mill.json")).unwrap();
    let catalogue = catalogue(&sandbox, true);
    assert!(start(&text, "stub", &catalogue).notices().iter().any(|it| it.contains("left out")));
    assert_repeats("mill", &text, "stub", &catalogue, 1);
}

#[test]
fn the_builtin_engines_snapshots_outlast_a_swap_and_a_plugins_do_not() {
    let sandbox = Sandbox::new();
    let mut simulation = start(HEAP, "builtin:substeps=2", &catalogue(&sandbox, false));
    let run = |simulation: &mut Simulation| (0..60).fold(0, |_, _| advance(simulation, 1));
    run(&mut simulation);
    let (builtin, end) = (simulation.snapshot(), run(&mut simulation));
    simulation.swap(&"rapier".parse().unwrap()).unwrap();
    run(&mut simulation);
    let rapier = simulation.snapshot();

    for simulation in [&mut simulation, &mut start("{}", "builtin", &Catalogue::default())] {
        assert_eq!(simulation.restore(&builtin), Ok(Restored::Exact));
        assert_eq!((run(simulation), simulation.engine().unwrap().label()), (end, "builtin:substeps=2"));
        assert_eq!(simulation.restore(&rapier), Ok(Restored::Rebuilt));
        assert_eq!(simulation.world().hash(), rapier.world().hash());
        run(simulation);
        assert_eq!(simulation.failures(), []);
    }
}

#[test]
fn a_failure_in_a_snapshot_or_a_restore_falls_back_with_the_right_world() {
    for place in [Place::Save, Place::Restore] {
        let sandbox = Sandbox::new();
        Stub::c().fault(Fault::Segfault, place).install(&sandbox.engines(), "stub");
        let mut simulation = start(HEAP, "stub", &catalogue(&sandbox, false));
        simulation.tick().unwrap();
        let saved = simulation.snapshot();
        simulation.tick().unwrap();
        assert_eq!(simulation.restore(&saved), Ok(Restored::Rebuilt));
        assert_eq!((simulation.world().hash(), simulation.failures().len()), (saved.world().hash(), 1));
        assert_eq!(simulation.engine().unwrap().label(), "builtin");
        simulation.tick().unwrap();
    }
}
