//! Where the built-in engine's grid and quadtree each win, and what chunks cost.

use std::time::Instant;

use enginebay_api::{BodyKind, Config, Engine, Geometry, Plugin, ShapeDef, Vec2};
use enginebay_builtin::Builtin;
use enginebay_world::{BodySpec, ChunkSpec, Focus, Motion, Settings, ShapeSpec, World};

const ROUNDS: usize = 5;

fn main() {
    broad_phases();
    chunks();
}

fn ball(position: Vec2, velocity: Vec2, radius: f32) -> BodySpec {
    let def = ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius });
    let motion = Motion { position, velocity, ..Motion::default() };
    BodySpec { motion, shapes: vec![ShapeSpec::new(def, 1.0)], ..BodySpec::default() }
}

fn weightless(balls: impl Iterator<Item = BodySpec>) -> World {
    let mut world =
        World::new(Settings { gravity: Vec2::ZERO, hz: 60.0, sleep: false, ..Settings::default() }).unwrap();
    balls.for_each(|ball| _ = world.add_body(&ball).unwrap());
    world
}

fn engine(world: &mut World, broad_phase: f64) -> Builtin {
    let mut config = Config::new(&Builtin::describe().unwrap());
    config.set("broadphase", broad_phase);
    let mut engine = Builtin::create(&config).unwrap();
    world.build(&mut engine).unwrap();
    world.tick(&mut engine).unwrap();
    engine
}

/// The least of several rounds of each of two measurements, which take turns.
fn least_of_rounds(mut measure: impl FnMut(usize) -> f64) -> [f64; 2] {
    (0..ROUNDS).fold([f64::INFINITY; 2], |least, _| [0, 1].map(|which| least[which].min(measure(which))))
}

fn broad_phases() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut spread = move |width: f32| Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * width;
    let lattice = |i: u32, gap: f32| Vec2::new((i % 100) as f32, (i / 100) as f32) * gap;
    let crowd = weightless((0..10_000).map(|i| ball(lattice(i, 0.7), spread(8.0), 0.25)));
    let sparse = weightless((0..10_000).map(|_| ball(spread(20_000.0), spread(8.0), 0.25)));
    let giants = weightless((0..10_000).map(|i| match i % 20 {
        0 => ball(spread(20_000.0), spread(1000.0), 60.0),
        _ => ball(spread(20_000.0), spread(1.0), 0.25),
    }));

    println!("Broad phase, ms a tick            grid  quadtree");
    for (name, world) in [
        ("10,000 alike, crowded", crowd),
        ("10,000 alike, over 20 km", sparse),
        ("the same, 500 of them huge", giants),
    ] {
        let [grid, quadtree] = least_of_rounds(|method| {
            let mut world = world.clone();
            let mut engine = engine(&mut world, method as f64);
            let seconds = (0..100).map(|_| {
                world.tick(&mut engine).unwrap();
                engine.statistics().unwrap().iter().find(|figure| figure.name == "broad phase").unwrap().value
            });
            seconds.sum::<f64>() * 10.0
        });
        println!("  {name:<28}{grid:8.3}{quadtree:10.3}");
    }
}

fn chunks() {
    // Heaps of 99 balls, each in a bowl of its own, 10 m apart.
    let corners = [(-2.6, 8.0), (-2.6, 0.0), (2.6, 0.0), (2.6, 8.0)].map(|(x, y)| Vec2::new(x, y));
    let sides = corners.windows(2).map(|ends| Geometry::Segment {
        a: ends[0],
        b: ends[1],
        previous: None,
        next: None,
    });
    let sides: Vec<_> = sides.map(|side| ShapeSpec::new(ShapeDef::new(side), 0.0)).collect();
    let heaps = |chosen: &dyn Fn(Vec2) -> bool| {
        let mut world = World::new(Settings { hz: 60.0, sleep: false, ..Settings::default() }).unwrap();
        let origins = (0..10_000).map(|i| Vec2::new((i % 100) as f32 - 49.5, (i / 100) as f32 - 49.9) * 10.0);
        for position in origins.filter(|&origin| chosen(origin)) {
            let motion = Motion { position, ..Motion::default() };
            world
                .add_body(&BodySpec {
                    kind: BodyKind::STATIC,
                    motion,
                    shapes: sides.clone(),
                    ..BodySpec::default()
                })
                .unwrap();
            for i in 0..99 {
                let place =
                    Vec2::new((i % 9) as f32 - 4.2 + 0.4 * (i / 9 % 2) as f32, (i / 9) as f32 + 1.0) * 0.52;
                world.add_body(&ball(position + place, Vec2::ZERO, 0.25)).unwrap();
            }
        }
        world
    };

    let start = Instant::now();
    let spec = ChunkSpec { size: 10.0, radius: 35.0, margin: 5.0, focus: Focus::Point(Vec2::ZERO) };
    let huge = heaps(&|_| true).with_chunks(spec).unwrap();
    let loading = start.elapsed();
    let live: Vec<_> =
        huge.bodies().filter(|body| body.is_movable()).map(|body| body.state().position).collect();
    let alone = heaps(&|origin| live.iter().any(|&ball| (ball - origin).length() < 1.0));

    let [with, without] = least_of_rounds(|which| {
        let mut world = [&huge, &alone][which].clone();
        let (mut engine, start) = (engine(&mut world, 0.0), Instant::now());
        (0..200).for_each(|_| _ = world.tick(&mut engine).unwrap());
        start.elapsed().as_secs_f64() * 5.0
    });
    let moving = alone.bodies().filter(|body| body.is_movable()).count();
    println!("Chunks: {} bodies built in {loading:.2?}, with {} live", huge.body_count(), live.len());
    println!(
        "  a whole tick takes {with:.3} ms, and {without:.3} ms for {moving} alone: {:.2} times",
        with / without
    );
}
