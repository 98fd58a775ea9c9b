//! Bodies that tumble are left to the iterative solver, and what stands or is struck among them is not.

use enginebay_api::*;

use crate::sandbox::*;

/// Drops bodies of every shape, turning, into a bin 4 m wide whose middle is at `x`.
fn pour(scene: &mut Sandbox, x: f32, count: usize, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for side in [-2.1, 2.1] {
        scene.wall(v(x + side, 10.0), &[block(0.2, 20.0)]);
    }
    for place in 0..count {
        let position =
            v(x - 1.6 + 0.8 * (place % 5) as f32 + 0.05 * random.f32(), 1.0 + 0.8 * (place / 5) as f32);
        scene.add(position, &[any_shape(&mut random, 0.3)], |def| def.state.spin = 6.0 * random.f32() - 3.0);
    }
}

#[test]
fn a_heap_of_debris_takes_few_factorisations_and_comes_to_rest() {
    for (count, seed) in [(15, 1), (40, 2), (100, 3)] {
        let (mut scene, mut factorisations) = (floored(), 0.0);
        pour(&mut scene, 0.0, count, seed);
        for _ in 0..600 {
            scene.run(1);
            factorisations += scene.count("direct factorisations");
        }
        assert!(factorisations < 600.0, "{count} bodies: {factorisations}");
        assert!(scene.dynamic().all(|def| def.state.velocity.length() < 0.2), "{count} bodies");
    }
}

#[test]
fn a_heap_of_debris_stays_cheap_however_long_it_has_lain() {
    for sleep in [Flag::OFF, Flag::ON] {
        let (mut scene, mut factorisations) = (floored(), 0.0);
        scene.batch.world.sleep = sleep;
        pour(&mut scene, 0.0, 60, 4);
        scene.run(2400);
        scene.add(v(0.0, 8.0), &[block(0.5, 0.5)], |_| ());
        for _ in 0..200 {
            scene.run(1);
            factorisations += scene.count("direct factorisations");
        }
        assert!(factorisations < 50.0, "with sleep {sleep:?}: {factorisations}");
    }
}

#[test]
fn a_heavy_slab_does_not_sink_into_debris() {
    for (mass, seed) in [(100.0, 1), (1000.0, 2), (10_000.0, 3)] {
        let mut scene = floored();
        for place in 0..5 {
            let (x, spin) = (1.5 * place as f32 - 3.0, 2.0 + seed as f32 + place as f32);
            scene.add(v(x, 0.6), &[block(0.5, 0.5)], |def| def.state.spin = spin * 0.4);
        }
        let slab = scene.add(v(0.0, 4.0), &[block(12.0, 1.0)], |def| {
            (def.properties.mass, def.properties.inertia) = (mass, 12.0 * mass);
        });
        for step in 0..180 {
            scene.run(1);
            // It rests on boxes that lie flat, or on one that is wedged on its corner.
            let y = scene.state(slab).position.y;
            assert!(y > 0.98 && (step < 120 || y < 1.21), "{mass} kg, step {step}: {y} m");
        }
    }
}

#[test]
fn a_tower_stands_with_debris_at_its_foot() {
    for (size, debris) in [(0.25, 1), (0.25, 4), (0.25, 8), (1.0, 8)] {
        let mut scene = floored();
        scene.batch.world.sleep = Flag::OFF;
        let mut top = BodyId::WORLD;
        for level in 0..30 {
            let position = v(0.02 * (level % 2) as f32, 0.5 + level as f32) * size;
            top = scene.add(position, &[block(size, size)], |_| ());
        }
        // Light balls are blown along the floor, and line up against it.
        let balls: Vec<_> = (0..debris)
            .map(|place| {
                scene.add(v(1.5 + place as f32, 0.3) * size, &[ball(0.3 * size)], |def| {
                    def.properties.mass *= 0.2;
                    def.properties.inertia *= 0.2;
                })
            })
            .collect();
        for _ in 0..900 {
            scene.batch.forces.extend(balls.iter().map(|&body| Push {
                body,
                linear: v(-0.2, 0.0),
                ..Push::default()
            }));
            scene.run(1);
        }
        let position = scene.state(top).position / size;
        assert!(position.x.abs() < 0.2 && position.y > 29.45, "{size} m, {debris} balls: {position:?}");
    }
}
