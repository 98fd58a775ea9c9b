//! The world's queries against Box2D's own, called directly, on the same bodies in the same places.
//!
//! Box2D moves 2,000 bodies about a closed room, and the world takes their states as it would from any engine. Each
//! then answers the same 900 queries a tick. Box2D updates its tree within its step, which is not timed. The world's
//! time for that is.

use std::ffi::c_void;
use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use boxdd_sys::ffi::*;
use enginebay_api::*;
use enginebay_world::*;
use fastrand::Rng;

const BODIES: usize = 2000;
const TICKS: usize = 600;
const RUNS: usize = 3;
/// Of each kind, in a tick.
const QUERIES: usize = 150;
const KINDS: [&str; 6] = [
    "ray, first hit",
    "ray, all hits",
    "shape cast",
    "overlap of a point",
    "overlap of a box",
    "overlap of a shape",
];
/// Metres from the middle of the room to its walls.
const ROOM: f32 = 40.0;

fn b2(v: Vec2) -> b2Vec2 {
    b2Vec2 { x: v.x, y: v.y }
}

fn proxy(shape: &ShapeDef) -> b2ShapeProxy {
    b2ShapeProxy { points: shape.vertices.map(b2), count: shape.vertex_count as i32, radius: shape.radius }
}

fn block(half: Vec2) -> ShapeDef {
    let vertices = &[-half, Vec2::new(half.x, -half.y), half, Vec2::new(-half.x, half.y)];
    ShapeDef::new(Geometry::Polygon { vertices, radius: 0.0 })
}

/// A circle, a box or a capsule.
fn shape(number: usize, size: f32) -> ShapeDef {
    match number % 3 {
        0 => ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius: size }),
        1 => block(Vec2::splat(size)),
        _ => ShapeDef::new(Geometry::Capsule { a: Vec2::X * -size, b: Vec2::X * size, radius: size / 2.0 }),
    }
}

fn body(def: ShapeDef, kind: BodyKind, position: Vec2, velocity: Vec2) -> BodySpec {
    let motion = Motion { position, velocity, ..Motion::default() };
    BodySpec { kind, motion, shapes: vec![ShapeSpec::new(def, 1.0)], ..BodySpec::default() }
}

fn within(rng: &mut Rng, most: f32) -> Vec2 {
    Vec2::new(2.0 * rng.f32() - 1.0, 2.0 * rng.f32() - 1.0) * most
}

/// As much of an engine as this scene needs.
struct Box2d {
    world: b2WorldId,
    bodies: Vec<(BodyId, b2BodyId)>,
}

impl Engine for Box2d {
    fn apply(&mut self, batch: &Batch) -> Result {
        for added in batch.added_bodies {
            let (state, def) = (added.state, batch.shapes_of(added)[0]);
            let ([a, b, ..], radius) = (def.vertices.map(b2), def.radius);
            // SAFETY: the world is alive, and every definition starts from the library's default.
            unsafe {
                let (type_, position, velocity) =
                    (added.properties.kind.0 as _, b2(state.position), b2(state.velocity));
                let body = b2BodyDef {
                    type_,
                    position,
                    linearVelocity: velocity,
                    enableSleep: false,
                    ..b2DefaultBodyDef()
                };
                let (body, mut shape) = (b2CreateBody(self.world, &body), b2DefaultShapeDef());
                (shape.material.restitution, shape.material.friction) = (1.0, 0.0);
                match def.kind {
                    ShapeKind::CIRCLE => b2CreateCircleShape(body, &shape, &b2Circle { center: a, radius }),
                    ShapeKind::CAPSULE => {
                        b2CreateCapsuleShape(body, &shape, &b2Capsule { center1: a, center2: b, radius })
                    }
                    _ => b2CreatePolygonShape(body, &shape, &b2MakeBox(-a.x, -a.y)),
                };
                self.bodies.push((state.id, body));
            }
        }
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        // SAFETY: the world and its bodies are alive.
        unsafe { b2World_Step(self.world, request.dt, 4) };
        output.bodies.extend(self.bodies.iter().map(|&(id, body)| {
            // SAFETY: as above.
            let (p, q) = unsafe { (b2Body_GetPosition(body), b2Body_GetRotation(body)) };
            BodyState { id, position: Vec2::new(p.x, p.y), angle: q.s.atan2(q.c), ..BodyState::default() }
        }));
        Ok(())
    }
}

struct Query {
    at: Vec2,
    way: Vec2,
    shape: ShapeDef,
    proxy: b2ShapeProxy,
}

fn query(rng: &mut Rng, kind: usize, number: usize) -> Query {
    let (at, direction) =
        (within(rng, ROOM - 3.0), Rotation::new(rng.f32() * std::f32::consts::TAU).apply(Vec2::X));
    let (shape, length) = match kind {
        0 | 1 | 3 => (shape(0, 0.0), 20.0),
        2 => (shape(number, 0.25), 10.0),
        4 => (block(Vec2::splat(1.5)), 0.0),
        _ => (shape(number, 1.0), 0.0),
    };
    Query { at, way: direction * length, shape, proxy: proxy(&shape) }
}

/// Returns how many shapes it found.
fn ask_world(
    world: &World,
    kind: usize,
    query: &Query,
    hits: &mut Vec<Hit>,
    found: &mut Vec<Found>,
) -> usize {
    let (&Query { at, way, ref shape, .. }, filter) = (query, Filter::default());
    match kind {
        0 => return world.cast_ray(at, way, &filter).map(black_box).iter().len(),
        1 => world.cast_ray_all(at, way, &filter, hits),
        2 => {
            return world
                .cast_shape(&Convex::new(shape, at, Rotation::IDENTITY), way, &filter)
                .map(black_box)
                .iter()
                .len();
        }
        3 => world.overlap_point(at, &filter, found),
        4 => world.overlap_shape(&Convex::rectangle(Bounds::of_point(at).grown(1.5)), &filter, found),
        _ => world.overlap_shape(&Convex::new(shape, at, Rotation::IDENTITY), &filter, found),
    }
    if kind == 1 { hits.len() } else { found.len() }
}

/// The same. Its lists are only counted, and neither kept nor sorted.
fn ask_box2d(world: b2WorldId, filter: b2QueryFilter, kind: usize, query: &Query) -> usize {
    unsafe extern "C" fn overlap(_: b2ShapeId, count: *mut c_void) -> bool {
        // SAFETY: the context is the count below.
        unsafe { *count.cast::<usize>() += 1 };
        true
    }
    unsafe extern "C" fn each(shape: b2ShapeId, _: b2Pos, _: b2Vec2, _: f32, count: *mut c_void) -> f32 {
        // SAFETY: the context is passed on as it came.
        unsafe { overlap(shape, count) };
        1.0
    }
    unsafe extern "C" fn first(_: b2ShapeId, _: b2Pos, _: b2Vec2, fraction: f32, count: *mut c_void) -> f32 {
        // SAFETY: the context is the count below.
        unsafe { *count.cast::<usize>() = 1 };
        fraction
    }
    let (mut count, at, way) = (0usize, b2(query.at), b2(query.way));
    let context = (&raw mut count).cast();
    // SAFETY: the world is alive, and the proxy and the count outlive the call.
    unsafe {
        match kind {
            0 => b2World_CastRay(world, at, way, filter, Some(first), context),
            1 => b2World_CastRay(world, at, way, filter, Some(each), context),
            2 => b2World_CastShape(world, at, &query.proxy, way, filter, Some(first), context),
            _ => b2World_OverlapShape(world, at, &query.proxy, filter, Some(overlap), context),
        }
    };
    count
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    *total += began.elapsed();
    result
}

/// By kind of query and then for the update of the tree; for the world and then for Box2D.
#[derive(Clone, Default)]
struct Tick {
    times: [[Duration; 2]; 7],
    counts: [[usize; 2]; 7],
}

fn run() -> Vec<Tick> {
    let (mut rng, mut world) =
        (Rng::with_seed(1), World::new(Settings { hz: 60.0, ..Settings::default() }).unwrap());
    for side in [Vec2::X, -Vec2::X, Vec2::Y, -Vec2::Y] {
        let half = Vec2::splat(1.0) + Vec2::new(side.y.abs(), side.x.abs()) * ROOM;
        world.add_body(&body(block(half), BodyKind::STATIC, side * (ROOM + 1.0), Vec2::ZERO)).unwrap();
    }
    for number in 0..BODIES {
        let position = Vec2::new((number % 45) as f32 - 22.0, (number / 45) as f32 - 22.0) * 1.7;
        let shape = shape(number, 0.25 + 0.25 * rng.f32());
        world.add_body(&body(shape, BodyKind::DYNAMIC, position, within(&mut rng, 8.0))).unwrap();
    }
    // SAFETY: the definition starts from the library's default.
    let (id, filter) = unsafe {
        let def =
            b2WorldDef { gravity: b2(Vec2::Y * -10.0), restitutionThreshold: 0.0, ..b2DefaultWorldDef() };
        (b2CreateWorld(&def), b2DefaultQueryFilter())
    };
    let mut engine = Box2d { world: id, bodies: Vec::new() };
    world.build(&mut engine).unwrap();

    let (mut ticks, mut hits, mut found) = (vec![Tick::default(); TICKS], Vec::new(), Vec::new());
    for (number, Tick { times, counts }) in ticks.iter_mut().enumerate() {
        world.tick(&mut engine).unwrap();
        let queries: [Vec<_>; 6] =
            std::array::from_fn(|kind| (0..QUERIES).map(|it| query(&mut rng, kind, it)).collect());
        for side in [number % 2, 1 - number % 2] {
            if side == 0 {
                timed(&mut times[KINDS.len()][0], || {
                    world.overlap_point(Vec2::ZERO, &Filter::default(), &mut found)
                });
            }
            for (kind, queries) in queries.iter().enumerate() {
                let ask = |query| match side {
                    0 => ask_world(&world, kind, query, &mut hits, &mut found),
                    _ => ask_box2d(id, filter, kind, query),
                };
                counts[kind][side] = timed(&mut times[kind][side], || queries.iter().map(ask).sum());
            }
        }
    }
    // SAFETY: the world is alive, and is not used again.
    unsafe { b2DestroyWorld(id) };
    ticks
}

/// The runs are all the same, so each part of each tick counts with its least time.
fn against_box2d() {
    let runs: [_; RUNS] = std::array::from_fn(|_| run());
    let row = |name: &str, parts: Range<usize>| {
        let cells = || (0..TICKS).flat_map(|tick| parts.clone().map(move |part| (tick, part)));
        let [world, box2d] = [0, 1].map(|side| {
            let least =
                cells().filter_map(|(tick, part)| runs.iter().map(|run| run[tick].times[part][side]).min());
            least.sum::<Duration>().as_secs_f64() * 1e6 / TICKS as f64
        });
        let [ours, theirs] =
            [0, 1].map(|side| cells().map(|(tick, part)| runs[0][tick].counts[part][side]).sum::<usize>());
        println!("{name:24} {world:8.1} {box2d:8.1} {:6.2} {ours:10} {theirs:10}", box2d / world);
    };
    println!("{:24}    world    Box2D  ratio      found   by Box2D", "microseconds a tick");
    KINDS.iter().chain(&["updating the tree"]).enumerate().for_each(|(part, name)| row(name, part..part + 1));
    row("all", 0..KINDS.len() + 1);
}

/// What the first query costs, and then the median of one after a few of the bodies have moved.
fn after_changes() {
    println!("\n   bodies  first query, ms  after 1 move, µs  after 100 moves, µs");
    for count in [1000, 10_000, 100_000, 1_000_000] {
        let (mut rng, mut world, room) = (Rng::with_seed(2), World::default(), (count as f32).sqrt());
        let mut add =
            |it| world.add_body(&body(shape(it, 0.4), BodyKind::DYNAMIC, within(&mut rng, room), Vec2::ZERO));
        let ids: Vec<_> = (0..count).map(|it| add(it).unwrap()).collect();
        let ask = |world: &World| black_box(world.cast_ray(Vec2::ZERO, Vec2::X * 20.0, &Filter::default()));
        let mut first = Duration::ZERO;
        timed(&mut first, || ask(&world));
        let [one, hundred] = [1, 100].map(|moves| {
            let mut times = [Duration::ZERO; 1001];
            for time in &mut times {
                for _ in 0..moves {
                    let change = MotionChange { position: Some(within(&mut rng, room)), ..<_>::default() };
                    world.apply(Edit::Move(ids[rng.usize(..count)], change)).unwrap();
                }
                timed(time, || ask(&world));
            }
            times.sort_unstable();
            times[times.len() / 2].as_secs_f64() * 1e6
        });
        let first = first.as_secs_f64() * 1e3;
        println!("{count:9} {first:16.2} {one:17.2} {hundred:20.1}");
    }
}

fn main() {
    against_box2d();
    after_changes();
}
