//! With no restitution nothing rebounds, whatever the size of the pile and wherever in a step the blow falls.

use enginebay_api::*;

use crate::sandbox::*;

#[test]
fn a_short_stack_lands_dead_at_any_moment_of_a_step() {
    for (count, speed, eighths) in
        (0..4 * 4 * 8).map(|it| (2 + it % 4, [2.0, 5.0, 9.0, 14.0][it / 4 % 4], it / 16))
    {
        let mut scene = floored();
        scene.request.dt = 1.0 / 120.0;
        let foot = 0.25 + speed * scene.request.dt * (1.0 + eighths as f32 / 8.0);
        let mut top = BodyId::WORLD;
        for level in 0..count {
            top = scene.add(v(0.0, foot + 0.5 * level as f32), &[block(0.5, 0.5)], |def| {
                def.state.velocity.y = -speed
            });
        }
        scene.run(2);
        for _ in 0..30 {
            scene.run(1);
            let rise = scene.state(top).position.y - (0.5 * count as f32 - 0.25);
            assert!(rise < 0.02, "{count} boxes at {speed} m/s, {eighths} eighths into a step: {rise} m");
        }
    }
}

#[test]
fn a_box_that_lands_sliding_does_not_hop() {
    for (hz, speed, eighths) in
        (0..2 * 3 * 8).map(|it| ([60.0, 120.0][it % 2], [3.0, 6.0, 12.0][it / 2 % 3], it / 6))
    {
        let mut scene = floored();
        scene.request.dt = 1.0 / hz;
        let height = 0.4 + speed / hz * (1.0 + eighths as f32 / 8.0);
        let id =
            scene.add(v(0.0, height), &[block(1.0, 0.8)], |def| def.state.velocity = v(0.6, -1.0) * speed);
        scene.run(2);
        for _ in 0..30 {
            scene.run(1);
            let BodyState { position, angle, .. } = scene.state(id);
            let is_level = position.y < 0.402 && angle.abs() < 0.004;
            assert!(is_level, "{speed} m/s at {hz} Hz, {eighths} eighths into a step: {position:?}, {angle}");
        }
    }
}

/// From those that the direct solver takes to those that take shocks, whole or row by row.
#[test]
fn a_pyramid_of_any_base_lands_dead() {
    let whole = [6, 15, 21, 22, 23, 35, 50, 70].map(|base| (base, 0.0));
    let loose = [
        (8, 0.05),
        (15, 0.02),
        (20, 0.05),
        (25, 0.02),
        (30, 0.1),
        (40, 0.05),
        (44, 0.02),
        (54, 0.1),
        (70, 0.05),
    ];
    for ((base, gap), hz) in whole.into_iter().chain(loose).flat_map(|size| [(size, 60), (size, 120)]) {
        let mut scene = floored();
        scene.request.dt = 1.0 / hz as f32;
        let top = *loose_pyramid(&mut scene, v(0.0, 0.3), base, gap).last().unwrap();
        scene.batch.added_bodies[1..].iter_mut().for_each(|def| def.state.velocity.y = -8.0);
        let (rest, mut has_landed) = (base as f32 - 0.5, false);
        for step in 0..5 * hz / 4 {
            scene.run(1);
            let BodyState { position: Vec2 { y, .. }, velocity, .. } = scene.state(top);
            has_landed |= velocity.y > -1.0;
            // The top of a loose one still hops a little, as the overlaps that its rows have left are pushed out.
            let is_dead = y < rest + if gap > 0.0 { 0.06 } else { 0.01 } && y > 0.99 * rest;
            assert!(is_dead || !has_landed, "base {base} with gaps of {gap} at {hz} Hz, step {step}: {y} m");
        }
        assert!(has_landed);
    }
}

/// The tip is a whip: what the rows below leave of their speed comes out there many times over.
#[test]
fn a_loose_pyramid_keeps_its_tip_at_any_speed() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..24 {
        let (base, gap) = (random.usize(18..46), 0.02 + 0.14 * random.f32());
        let (speed, hz) = ([8.0, 12.0, 16.0][case % 3], [60, 120][case % 2]);
        let mut scene = floored();
        scene.request.dt = 1.0 / hz as f32;
        let top = *loose_pyramid(&mut scene, v(0.0, 0.1 + 0.4 * random.f32()), base, gap).last().unwrap();
        scene.batch.added_bodies[1..].iter_mut().for_each(|def| def.state.velocity.y = -speed);
        let (rest, mut has_landed) = (v(scene.state(top).position.x, base as f32 - 0.5), false);
        for _ in 0..3 * hz / 2 {
            scene.run(1);
            has_landed |= scene.state(top).velocity.y > -1.0;
            let moved = scene.state(top).position - rest;
            let is_dead = moved.x.abs() < 0.25 && moved.y < 0.1;
            assert!(is_dead || !has_landed, "{base}, {gap}, {speed} m/s, {hz} Hz: {moved:?}");
        }
        assert!(has_landed);
    }
}

/// A heavy ball ploughs through pebbles that lie on a raft, which lies on ice.
#[test]
fn blows_on_a_raft_keep_its_momentum() {
    for seed in 0..48 {
        let (mut scene, mut random) = (Sandbox::new(&[]), fastrand::Rng::with_seed(seed));
        scene.request.dt = 1.0 / [30.0, 60.0, 120.0, 240.0][seed as usize % 4];
        scene.batch.world.sleep = false.into();
        scene.wall(v(0.0, -1.0), &slippery(block(400.0, 2.0), 0.0));
        let mut bodies = Vec::new();
        let mut add = |place: Vec2, shape: ShapeDef, mass: f32, speed: f32| {
            let id = scene.add(place, &[shape], |def| {
                (def.properties.mass, def.state.velocity.x) = (mass, speed);
                def.properties.inertia *= mass;
            });
            bodies.push((id, mass));
        };
        let (side, speed) = (if random.bool() { 1.0 } else { -1.0 }, between(&mut random, 2.0, 6.0));
        add(v(0.0, 0.25), block(120.0, 0.5), [0.3, 2.0, 20.0][random.usize(..3)], 0.0);
        add(v(0.0, 0.9), slippery(ball(0.4), 0.0)[0], 1.0, side * speed);
        let (radius, mass) = (between(&mut random, 0.04, 0.1), [0.005, 0.03, 0.3][random.usize(..3)]);
        for place in 0..[12, 20, 150][random.usize(..3)] {
            let shape = if random.bool() { ball(radius) } else { block(2.0 * radius, 2.0 * radius) };
            add(v(side * (1.0 + place as f32 * (2.0 * radius + 0.02)), 0.5 + radius), shape, mass, 0.0);
        }
        scene.run((1.5 / scene.request.dt) as _);
        let momentum: f32 = bodies.iter().map(|&(id, mass)| mass * scene.state(id).velocity.x).sum();
        assert!((momentum / (side * speed) - 1.0).abs() < 0.005, "seed {seed}: {momentum} for {speed}");
    }
}

/// Balls in a bin, in rows that land one after another. Returns how far their centre of mass rose from its lowest.
fn rebound_of_heap(scene: &mut Sandbox, [columns, rows]: [usize; 2], friction: f32, stagger: f32) -> f32 {
    let (mut random, width, height) = (fastrand::Rng::with_seed(1), 0.52 * columns as f32 + 0.3, rows as f32);
    [-1.0, width + 1.0].into_iter().for_each(|x| _ = scene.wall(v(x, 0.0), &[block(2.0, 2.0 * height)]));
    for (column, row) in (0..columns * rows).map(|place| (place % columns, place / columns)) {
        let x = 0.27 + 0.52 * column as f32 + stagger * (row % 2) as f32 + 0.01 * random.f32();
        let mut shape = ball(0.25);
        shape.surface.friction = friction;
        scene.add(v(x, 0.75 + 0.52 * row as f32), &[shape], |_| ());
    }
    let (mut lowest, mut rise) = (f32::INFINITY, 0.0_f32);
    for _ in 0..(2.0 / scene.request.dt) as usize {
        scene.run(1);
        let middle = scene.dynamic().map(|def| def.state.position.y).sum::<f32>() / (columns * rows) as f32;
        (lowest, rise) = (lowest.min(middle), rise.max(middle - lowest));
    }
    rise
}

/// The deeper ones sink by 7 to 29 cm under their own weight, and must say so.
#[test]
fn a_heap_of_balls_lands_dead() {
    let heaps = [([20, 20], [false, false]), ([40, 40], [true, false]), ([25, 70], [true, true])];
    for (size, hz, sinks) in
        heaps.into_iter().flat_map(|(it, sinks)| [(it, 60.0, sinks[0]), (it, 120.0, sinks[1])])
    {
        let mut scene = floored();
        scene.request.dt = 1.0 / hz;
        let rise = rebound_of_heap(&mut scene, size, 0.6, 0.26);
        assert!(rise < 0.05, "{size:?} at {hz} Hz: {rise} m");
        assert_eq!(scene.notices.contains("has sunk"), sinks, "{size:?} at {hz} Hz");
    }
}

/// Slippery columns buckle, so the heap flows and none of it becomes firm.
#[test]
fn a_heap_that_springs_back_gives_a_notice() {
    let mut scene = floored();
    scene.batch.world.gravity.y = -40.0;
    assert!(rebound_of_heap(&mut scene, [60, 70], 0.0, 0.0) > 0.1);
    assert!(scene.notices.contains("may spring back"));
}

/// Left to the substeps, the ram would go on for metres before the far end moved.
#[test]
fn a_ram_and_a_wide_block_go_on_together_with_their_momentum() {
    let mut scene = Sandbox::new(&[]);
    scene.batch.world.gravity = Vec2::ZERO;
    let ram = scene.add(v(-5.1, 14.5), &[block(9.0, 30.0)], |def| {
        (def.properties.mass, def.properties.inertia, def.state.velocity.x) = (900.0, 7e4, 20.0);
    });
    let boxes: Vec<_> = (0..900)
        .map(|place| {
            scene.add(v((place % 30) as f32, (place / 30) as f32), &[block(1.0, 1.0)], |def| {
                def.properties.mass = 1.0
            })
        })
        .collect();
    scene.run(3);
    for id in boxes.into_iter().chain([ram]) {
        assert!((scene.state(id).velocity - v(10.0, 0.0)).length() < 0.2, "{:?}", scene.state(id));
    }
}
