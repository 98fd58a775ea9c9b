//! Random scenes that nothing drives, with every shape, compound and joint: none gains energy, and nothing leaves.
//!
//! `SEEDS=0..20000 cargo test --release -p enginebay-builtin passive` tries more of them.

use std::f32::consts::TAU;
use std::ops::Range;

use enginebay_api::*;
use fastrand::Rng;

use crate::sandbox::*;

const USUAL_SEEDS: Range<u64> = 0..150;
/// In the first three, a struck contact that had borne a load ends a step with a force of minus zero. In the next two, rubble
/// crushes a light, thin body into a wall. In the rest, it strikes a mechanism hard, and in the last two it bounces off.
const HARD_SEEDS: [u64; 11] = [7225, 10375, 15736, 7765, 9732, 2288, 3336, 10700, 39815, 357, 6335];
/// Metres from the middle of the pen to each wall.
const HALF: f32 = 4.0;
/// Each body starts alone in a square of this side.
const CELL: f32 = 1.5;
const SECONDS: f32 = 3.0;
/// The share of the energy that a scene could turn into motion, by which it may rise.
const GAIN: f32 = 0.01;

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn middle(shape: &ShapeDef) -> Vec2 {
    shape.core().iter().fold(Vec2::ZERO, |sum, &vertex| sum + vertex) / shape.core().len() as f32
}

/// One to four shapes about their centre of mass, within about `size` of it, and their inertia for each kilogram.
fn random_shapes(random: &mut Rng, size: f32) -> (Vec<ShapeDef>, f32) {
    let count = pick(random, &[1, 1, 2, 2, 3, 4]);
    let part = |_| {
        let size = if count == 1 { size } else { 0.5 * size };
        let mut shape = match random.u8(0..4) {
            0 => block(2.0 * size, between(random, 0.1, 0.4) * size),
            _ => any_shape(random, size),
        };
        let (turn, offset) =
            (Rotation::new(TAU * random.f32()), Rotation::new(TAU * random.f32()).apply(Vec2::X));
        shape.vertices.iter_mut().for_each(|vertex| *vertex = turn.apply(*vertex) + offset * (0.5 * size));
        shape
    };
    let mut shapes: Vec<_> = (0..count).map(part).collect();
    let center = shapes.iter().fold(Vec2::ZERO, |sum, shape| sum + middle(shape)) / count as f32;
    shapes.iter_mut().flat_map(|shape| &mut shape.vertices).for_each(|vertex| *vertex -= center);
    let inertia = |shape: &ShapeDef| {
        let extent = (shape.core()[0] - middle(shape)).length() + shape.radius;
        middle(shape).length_squared() + 0.4 * extent * extent
    };
    let inertia = shapes.iter().map(inertia).sum::<f32>() / count as f32;
    (shapes, inertia)
}

/// Any kind, with any limit, spring or friction. A spring starts at rest, so that it holds no energy.
fn random_joint(random: &mut Rng, scene: &mut Sandbox, [a, b]: [BodyId; 2]) {
    use JointKind as Kind;
    let kind = pick(
        random,
        &[Kind::REVOLUTE, Kind::REVOLUTE, Kind::DISTANCE, Kind::WELD, Kind::PRISMATIC, Kind::WHEEL],
    );
    let to = scene.state(b).position;
    let from = if a.is_world() { to + v(0.3, 0.6) } else { scene.state(a).position };
    let point = from + (to - from) * random.f32();
    let end = to + v(between(random, -0.1, 0.1), 0.1);
    let anchor = Rotation::new(scene.state(b).angle).undo(end - to);
    scene.join(kind, [a, b], point, |def| {
        if kind == Kind::DISTANCE {
            (def.frame_b.anchor, def.length) = (anchor, (end - point).length());
        }
        let (axis, rest) = (TAU * random.f32(), def.length);
        (def.frame_a.angle, def.frame_b.angle) = (def.frame_a.angle + axis, def.frame_b.angle + axis);
        def.collide = random.bool().into();
        let (hz, damping) = (between(random, 0.5, 12.0), pick(random, &[0.0, 0.0, 0.1, 1.0]));
        def.spring = Spring { enabled: (random.u8(0..3) == 0).into(), hz, damping, target: rest };
        if kind != Kind::WELD {
            let (low, high) = (rest - 0.6 * random.f32(), rest + 0.6 * random.f32());
            let low = if kind == Kind::DISTANCE { low.max(0.0) } else { low };
            def.limit = Limit { enabled: random.bool().into(), low, high };
            def.motor = Motor { enabled: (random.u8(0..4) == 0).into(), speed: 0.0, max_force: random.f32() };
        }
    });
}

/// Gears between the scene's hinges and sliders, pulleys, friction joints, rolling resistance and a one-way ledge.
fn add_linkages(random: &mut Rng, scene: &mut Sandbox, ids: &[BodyId]) {
    let plain = scene.batch.added_joints.clone();
    let geared = plain.iter().filter(|def| matches!(def.kind, JointKind::REVOLUTE | JointKind::PRISMATIC));
    for pair in geared.collect::<Vec<_>>().chunks_exact(2).filter(|pair| pair[0].b != pair[1].b) {
        let ratio = pick(random, &[-1.0, 0.2, 1.0, 5.0]);
        let more = JointSupplement { first: pair[0].id, second: pair[1].id, ratio, ..Default::default() };
        if random.bool() {
            scene.link(JointKind::GEAR, [pair[0].b, pair[1].b], more);
        }
    }
    for pair in ids.chunks_exact(2) {
        let [a, b] = [pair[0], pair[1]].map(|id| scene.state(id).position);
        let [ground_a, ground_b] = [a, b].map(|point| v(point.x + between(random, -1.0, 1.0), 1.5 * HALF));
        let ratio = pick(random, &[0.5, 1.0, 3.0]);
        let rope = (a - ground_a).length() + ratio * (b - ground_b).length();
        let (max_force, max_torque) = (100.0 * random.f32().powi(4), random.f32());
        let more =
            JointSupplement { ground_a, ground_b, ratio, rope, max_force, max_torque, ..Default::default() };
        match random.u8(0..6) {
            0 | 1 => _ = scene.link(JointKind::PULLEY, [pair[0], pair[1]], more),
            2 => {
                _ = scene.link(JointKind::FRICTION, [pick(random, &[BodyId::WORLD, pair[0]]), pair[1]], more)
            }
            _ => {}
        }
    }
    for id in scene.batch.shapes.iter().map(|shape| shape.id).collect::<Vec<_>>() {
        let rolling_resistance = pick(random, &[0.0, 0.0, 0.02, 0.5]);
        scene.supplement.surfaces.push(SurfaceSupplement { id, rolling_resistance, ..Default::default() });
    }
    // Below the lowest row.
    scene.wall(v(0.0, -0.7 * HALF), &[block(pick(random, &[0.8, 2.0]) * HALF, 0.1)]);
    scene.supplement_last(SurfaceSupplement {
        one_way: pick(random, &[Vec2::Y, -Vec2::Y]),
        ..Default::default()
    });
}

/// The scene, and the shapes of each dynamic body.
fn random_scene(seed: u64) -> (Sandbox, Vec<Vec<ShapeDef>>) {
    let (random, mut scene) = (&mut Rng::with_seed(seed), Sandbox::new(&[]));
    scene.request.dt = 1.0 / pick(random, &[60.0, 120.0]);
    scene.batch.world.gravity.y = pick(random, &[0.0, -10.0, -10.0]);
    scene.batch.world.bounce_threshold = pick(random, &[0.0, 0.5, 0.5]);
    match pick(random, &[0.0, 0.05, 1.0]) {
        0.0 => scene.pen(HALF),
        thickness => {
            let (length, offset) = (2.0 * (HALF + thickness), HALF + 0.5 * thickness);
            for side in [-offset, offset] {
                scene.wall(v(0.0, side), &[block(length, thickness)]);
                scene.wall(v(side, 0.0), &[block(thickness, length)]);
            }
        }
    }

    let (speed, mass_range) =
        (pick(random, &[0.2, 5.0, 30.0, 200.0]), pick(random, &[1.0_f32, 30.0, 2000.0]));
    let (bounces, jointed) =
        (pick(random, &[[0.0; 3], [1.0; 3], [0.0, 0.5, 1.0]]), pick(random, &[0.0, 0.5, 0.9]));
    let (mut all_shapes, mut ids) = (Vec::new(), Vec::new());
    for place in 0..random.usize(1..=20) {
        let size = between(random, 0.08, 0.6);
        let (mut shapes, inertia) = random_shapes(random, size);
        let (restitution, friction) = (pick(random, &bounces), pick(random, &[0.0, 0.6, 1.0]));
        shapes
            .iter_mut()
            .for_each(|shape| shape.surface = Surface { restitution, friction, ..shape.surface });
        let (row, column) = (place / 5, if place / 5 % 2 == 0 { place % 5 } else { 4 - place % 5 });
        let id = scene.add(v(column as f32 - 2.0, 2.0 - row as f32) * CELL, &shapes, |def| {
            let mass = 0.1 * mass_range.powf(random.f32());
            (def.properties.mass, def.properties.inertia) = (mass, mass * inertia);
            def.state.angle = TAU * random.f32();
            def.state.velocity = Rotation::new(TAU * random.f32()).apply(Vec2::X) * (speed * random.f32());
            def.state.spin = between(random, -1.0, 1.0) * speed.min(30.0);
        });
        if random.f32() < jointed {
            let is_anchored = ids.is_empty() || random.u8(0..8) == 0;
            random_joint(random, &mut scene, [if is_anchored { BodyId::WORLD } else { ids[place - 1] }, id]);
        }
        // To the body above, which makes a loop.
        if row > 0 && place % 5 > 0 && random.f32() < 0.15 * jointed {
            random_joint(random, &mut scene, [ids[place - 1 - 2 * (place % 5)], id]);
        }
        ids.push(id);
        all_shapes.push(shapes);
    }
    if seed % 3 == 2 {
        add_linkages(random, &mut scene, &ids);
    }
    (scene, all_shapes)
}

/// Says what went wrong first.
fn run(seed: u64) -> std::result::Result<(), String> {
    let (mut scene, shapes) = random_scene(seed);
    let weight: f32 = scene.dynamic().map(|def| def.properties.mass * -scene.batch.world.gravity.y).sum();
    let start = scene.energy();
    let available = start + weight * HALF;
    for step in 0..(SECONDS / scene.request.dt) as usize {
        scene.run(1);
        if scene.energy() > start + GAIN * available {
            return Err(format!(
                "seed {seed} has gained {:.1}% at step {step}",
                (scene.energy() - start) / available * 100.0
            ));
        }
        for (BodyDef { state, .. }, shapes) in scene.dynamic().zip(&shapes) {
            let middles =
                shapes.iter().map(|shape| state.position + Rotation::new(state.angle).apply(middle(shape)));
            if middles.into_iter().any(|point| point.x.abs().max(point.y.abs()) > HALF) {
                return Err(format!("seed {seed} has body {} in a wall at step {step}", state.id.index));
            }
        }
    }
    Ok(())
}

#[test]
fn a_passive_scene_gains_no_energy_and_stays_in_its_pen() {
    let seeds = std::env::var("SEEDS").map_or(USUAL_SEEDS, |range| {
        let (first, end) = range.split_once("..").expect("SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let faults: Vec<_> = seeds.chain(HARD_SEEDS).filter_map(|seed| run(seed).err()).collect();
    assert!(faults.is_empty(), "{} scenes went wrong:\n{}", faults.len(), faults.join("\n"));
}
