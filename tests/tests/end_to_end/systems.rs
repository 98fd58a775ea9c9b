//! Fluids, pools and breakable joints give the same figures on every full engine.

use enginebay_api::{BodyId, BodyKind, Feature, Geometry, JointKind, ShapeDef, Support, Vec2};
use enginebay_loader::{LoadOptions, SearchPath};
use enginebay_physics::{Catalogue, EngineOptions, Fallback, Simulation};
use enginebay_tests::program;
use enginebay_world::*;

const ENGINES: &[&str] = &[
    "builtin",
    "box2d",
    "box2d2",
    "rapier",
    "chipmunk",
    #[cfg(unix)]
    "matter",
];

fn start(world: &World, engine: &str) -> Simulation {
    let mut options = LoadOptions::default();
    options.worker_program = Some(program().to_owned());
    let catalogue =
        Catalogue::new(SearchPath::new(&[program().with_file_name("")]), options, EngineOptions::default());
    let mut simulation = Simulation::new(world.clone(), &catalogue, Fallback::None);
    simulation.swap(&engine.parse().unwrap()).unwrap();
    simulation
}

fn run(simulation: &mut Simulation, seconds: u32) {
    (0..120 * seconds).for_each(|_| _ = simulation.tick().unwrap());
}

/// A box a metre square.
fn block(x: f32, y: f32, density: f32) -> BodySpec {
    let vertices = &[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, y)| Vec2::new(x, y));
    let def = ShapeDef::new(Geometry::Polygon { vertices, radius: 0.0 });
    let motion = Motion { position: Vec2::new(x, y), ..Motion::default() };
    BodySpec { motion, shapes: vec![ShapeSpec::new(def, density)], ..BodySpec::default() }
}

#[test]
fn bodies_coast_sink_and_float_within_two_percent() {
    let (mut world, g, k) = (World::new(Settings::default()).unwrap(), 9.81, 0.8);
    let region = Some(Bounds { min: Vec2::splat(-500.0), max: Vec2::new(500.0, 0.0) });
    world.add_fluid(&FluidSpec { region, density: 2.0, ..FluidSpec::default() }).unwrap();
    let drag = Drag { k, ..Drag::default() };
    let launched = |y, speed, k| {
        let mut body = BodySpec { drag: Drag { k, ..drag }, ..block(10.0, y, 2.0) };
        body.motion.velocity.x = speed;
        body
    };
    let bodies = [
        launched(-10.0, 20.0, k),
        launched(-20.0, 5000.0, 1e9),
        BodySpec { drag, ..block(-10.0, -10.0, 5.0) },
        block(0.0, 1.0, 1.0),
        BodySpec { fixed_rotation: true, ..block(-5.0, -2.0, 0.002) },
    ];
    let [coaster, bullet, sinker, float, foam] = bodies.map(|body| world.add_body(&body).unwrap());

    for engine in ENGINES {
        let mut simulation = start(&world, engine);
        let motion = |simulation: &Simulation, id| simulation.world().body(id).unwrap().motion();
        let check = |what, found: f32, wanted: f32| {
            assert!((found / wanted - 1.0).abs() < 0.02, "{what} on {engine}: {found}, not {wanted}");
        };
        for second in 1..=12 {
            run(&mut simulation, 1);
            check(
                "coasting",
                motion(&simulation, coaster).velocity.x,
                20.0 / (1.0 + k * 20.0 * second as f32 / 2.0),
            );
            assert!((0.0..0.01).contains(&motion(&simulation, bullet).velocity.x), "the bullet on {engine}");
        }
        check("sinking", -motion(&simulation, sinker).velocity.y, ((5.0 - 2.0) * g / k).sqrt());
        check("the draught", 0.5 - motion(&simulation, float).position.y, 0.5);
        check("the foam's height", motion(&simulation, foam).position.y, 0.499);
        assert!(simulation.world().body(float).unwrap().is_asleep(), "the float is awake on {engine}");
    }
}

#[test]
fn a_pool_and_a_breaking_joint_work_on_every_engine_and_across_a_swap() {
    let mut world = World::new(Settings::default()).unwrap();
    world.add_body(&BodySpec { kind: BodyKind::STATIC, ..block(0.0, 0.0, 1.0) }).unwrap();
    let [weak, strong] = [(5.0, 5.0), (10.0, 50.0)].map(|(x, strength)| {
        let load = world.add_body(&block(x, 0.0, 1.0)).unwrap();
        let anchors = Anchors::Shared(Vec2::new(x, 1.0));
        let hinge = JointSpec::new(JointKind::REVOLUTE, BodyId::WORLD, load);
        world.add_joint(&JointSpec { anchors, break_force: Some(strength), ..hinge }).unwrap()
    });
    // Each lands within half a second, and only that frees the one body for the next. Every other one is a ghost,
    // which falls on out of the region.
    let drops = EmitterSpec {
        body: block(0.0, 1.3, 1.0),
        rate: 1.0,
        overrides: vec![Overrides::default(), Overrides { mask: Some(0), ..Overrides::default() }],
        release_on_contact: true,
        region: Some(Bounds { min: Vec2::splat(-2.0), max: Vec2::splat(2.0) }),
        cap: 1,
        ..EmitterSpec::default()
    };
    world.add_emitter(&drops).unwrap();

    for engine in ENGINES {
        let (mut simulation, mut landed) = (start(&world, engine), Vec::new());
        for tick in 0..960 {
            if tick == 600 {
                let joints = [weak, strong].map(|id| simulation.world().joint(id).is_some());
                let reports = simulation.engine().unwrap().description().support(Feature::JointReactions);
                assert_eq!(joints, [reports == Support::Absent, true], "on {engine}");
                simulation.swap(&"builtin".parse().unwrap()).unwrap();
            }
            simulation.tick().unwrap();
            let begun = simulation.world().events().iter().filter(|it| it.kind == EventKind::ContactBegin);
            landed.extend(begun.map(|event| event.b.0));
        }
        let counts = PoolCounts { live: 0, idle: 1, cap: 1, spawned: 8, skipped: 0 };
        assert_eq!(
            (simulation.world().pool_counts(), landed),
            (Some(counts), vec![3, 5, 7, 9]),
            "on {engine}"
        );
    }
}
