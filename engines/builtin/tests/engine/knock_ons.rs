//! Small bodies that are struck so hard that they reach others within the same step, as pool balls do at 60 Hz.

use enginebay_api::*;
use fastrand::Rng;

use crate::sandbox::{Sandbox, ball, between, block, floored, slippery, table, v};

/// Metres: that of a pool ball.
const RADIUS: f32 = 0.0286;
const SEEDS: u64 = 300;

/// A striker and two to five bodies in a row, up to two widths apart. Returns their ids, and the striker's speed.
fn row(scene: &mut Sandbox, seed: u64, restitution: f32, striker_mass: f32) -> (Vec<BodyId>, f32) {
    let mut random = Rng::with_seed(seed);
    let shape = if random.bool() { ball(RADIUS) } else { block(2.0 * RADIUS, 2.0 * RADIUS) };
    let (shapes, speed, are_asleep) =
        (slippery(shape, restitution), between(&mut random, 3.0, 20.0), random.bool());
    let run_up = if random.bool() { 0.0 } else { between(&mut random, 0.1, 0.6) };
    let mut ids = vec![scene.add(v(-2.0 * RADIUS - run_up, 0.0), &shapes, |def| {
        (def.state.velocity, def.properties.mass) = (v(speed, 0.0), striker_mass)
    })];
    let mut x = 0.0;
    for _ in 0..random.u32(2..=5) {
        ids.push(scene.add(v(x, 0.0), &shapes, |def| {
            (def.state.asleep, def.properties.mass) = (are_asleep.into(), 1.0)
        }));
        x += 2.0 * RADIUS + between(&mut random, 0.003, 0.12);
    }
    (ids, speed)
}

#[test]
fn the_last_of_a_row_with_gaps_leaves_with_all_of_the_speed() {
    for seed in 0..SEEDS {
        let mut scene = table();
        let (ids, speed) = row(&mut scene, seed, 1.0, 1.0);
        scene.run(40);
        let shares = Vec::from_iter(ids.iter().map(|&id| scene.state(id).velocity.x / speed));
        let (last, others) = shares.split_last().unwrap();
        assert!(
            (last - 1.0).abs() < 0.01 && others.iter().all(|it| it.abs() < 0.01),
            "seed {seed}: {shares:?}"
        );
    }
}

#[test]
fn a_blow_goes_down_a_row_of_pendulums_with_gaps() {
    for seed in 0..SEEDS {
        let mut scene = table();
        let (ids, speed) = row(&mut scene, seed, 1.0, 1.0);
        for &id in &ids[1..] {
            let place = scene.state(id).position;
            scene.join(JointKind::DISTANCE, [BodyId::WORLD, id], place, |def| {
                (def.frame_a.anchor, def.length) = (place + v(0.0, 200.0), 200.0)
            });
        }
        scene.run(40);
        let share = scene.state(ids[ids.len() - 1]).velocity.length() / speed;
        assert!((share - 1.0).abs() < 0.01, "seed {seed}: {share}");
    }
}

/// Were it loose, the blow would throw it at the ball.
#[test]
fn a_struck_spinner_leaves_a_ball_beyond_its_reach_alone() {
    for seed in 0..SEEDS {
        let (mut scene, mut random, shapes) = (table(), Rng::with_seed(seed), slippery(ball(RADIUS), 1.0));
        let (start, speed) = (v(-between(&mut random, 0.1, 0.3), -0.1), between(&mut random, 4.0, 12.0));
        scene.add(start, &shapes, |def| def.state.velocity = v(speed, 0.0));
        let spinner = scene.add(Vec2::ZERO, &slippery(block(0.02, 0.3), 0.0), |_| ());
        scene.join(JointKind::REVOLUTE, [BodyId::WORLD, spinner], Vec2::ZERO, |_| ());
        let place = Rotation::new(-between(&mut random, 0.0, 0.9)).apply(v(0.16 + RADIUS, 0.0));
        let bystander = scene.add(place, &shapes, |_| ());
        // Later, the other blade may send the striker there.
        let is_struck = (0..6).any(|_| {
            scene.run(1);
            scene.state(spinner).spin > 10.0
        });
        assert!(is_struck, "seed {seed}");
        assert_eq!(scene.state(bystander).velocity, Vec2::ZERO, "seed {seed}");
    }
}

/// The striker follows through, so there are dozens of bounces in a step.
#[test]
fn no_ball_of_a_long_row_passes_another() {
    for seed in 0..SEEDS {
        let (mut scene, mut random, shapes) = (table(), Rng::with_seed(seed), slippery(ball(RADIUS), 1.0));
        let speed = between(&mut random, 10.0, 17.0);
        let mut ids = vec![scene.add(v(-between(&mut random, 0.1, 0.6), 0.0), &shapes, |def| {
            (def.state.velocity, def.properties.mass) = (v(speed, 0.0), 5.0)
        })];
        let mut x = 0.0;
        for _ in 0..16 {
            ids.push(scene.add(v(x, 0.0), &shapes, |_| ()));
            x += RADIUS * between(&mut random, 2.1, 6.0);
        }
        scene.run(12);
        assert!(ids.iter().map(|&id| scene.state(id).position.x).is_sorted(), "seed {seed}");
    }
}

#[test]
fn no_body_of_a_row_passes_another() {
    let mut misses = Vec::new();
    for (restitution, striker_mass) in [(0.95, 1.0), (0.5, 1.0), (0.0, 1.0), (0.95, 20.0), (0.0, 20.0)] {
        for seed in 0..SEEDS {
            let mut scene = table();
            let (ids, _) = row(&mut scene, seed, restitution, striker_mass);
            let stays_in_order = (0..30).all(|_| {
                scene.run(1);
                ids.iter().map(|&id| scene.state(id).position.x).is_sorted()
            });
            misses.extend((!stays_in_order).then_some((restitution, striker_mass, seed)));
        }
    }
    assert!(misses.is_empty(), "{misses:?}");
}

/// Each of two cuts sends the next ball along the line of centres, with the part of the speed that lies along it.
#[test]
fn a_combination_shot_sends_the_third_ball_where_it_was_aimed() {
    for seed in 0..SEEDS {
        let (mut scene, mut random, shapes) = (table(), Rng::with_seed(seed), slippery(ball(RADIUS), 1.0));
        let (speed, way) = (between(&mut random, 3.0, 14.0), between(&mut random, 0.01, 0.15));
        let cuts = [(); 2].map(|()| between(&mut random, -0.7, 0.7));
        let [first, second] =
            [cuts[0], cuts[0] + cuts[1]].map(|angle| Rotation::new(angle).apply(v(1.0, 0.0)));
        let start = first * (-2.0 * RADIUS) - v(between(&mut random, 0.1, 0.6), 0.0);
        scene.add(start, &shapes, |def| def.state.velocity = v(speed, 0.0));
        scene.add(Vec2::ZERO, &shapes, |_| ());
        let third = scene.add(first * way + second * (2.0 * RADIUS), &shapes, |_| ());
        scene.run(30);
        let expected = second * (speed * cuts[0].cos() * cuts[1].cos());
        let error = (scene.state(third).velocity - expected).length() / speed;
        assert!(error < 0.05, "seed {seed}: {error}");
    }
}

#[test]
fn no_blow_goes_through_a_thin_wall() {
    for seed in 0..SEEDS {
        let (mut scene, mut random, shapes) = (table(), Rng::with_seed(seed), slippery(ball(RADIUS), 0.9));
        let wall = RADIUS + between(&mut random, 0.01, 0.05);
        scene.add(v(-between(&mut random, 0.1, 0.4), 0.0), &shapes, |def| def.state.velocity = v(20.0, 0.0));
        let struck = scene.add(Vec2::ZERO, &shapes, |_| ());
        scene.wall(v(wall, 0.0), &[block(0.004, 1.0)]);
        let beyond = scene.add(v(wall + RADIUS + 0.01, 0.0), &shapes, |_| ());
        scene.run(10);
        assert!(scene.state(struck).position.x < wall, "seed {seed}");
        assert!(scene.state(beyond).velocity.length() < 1e-3, "seed {seed}");
    }
}

/// The mechanism is a straight row of balls, which together have the striker's mass. So it passes on all of the speed.
#[test]
fn a_blow_goes_through_a_mechanism_to_what_lies_beyond() {
    for kind in [JointKind::WELD, JointKind::REVOLUTE, JointKind::DISTANCE] {
        for seed in 0..SEEDS {
            let (mut scene, mut random, shapes) =
                (table(), Rng::with_seed(seed), slippery(ball(RADIUS), 1.0));
            let count = random.u32(if seed % 8 == 0 { 60..=400 } else { 2..=6 });
            let (speed, asleep) = (between(&mut random, 3.0, 20.0), random.bool());
            scene.add(v(-between(&mut random, 0.1, 0.6), 0.0), &shapes, |def| {
                def.state.velocity = v(speed, 0.0)
            });
            let (pitch, mut last) = (3.0 * RADIUS, None);
            for place in (0..count).map(|link| v(link as f32 * pitch, 0.0)) {
                let id = scene.add(place, &shapes, |def| {
                    (def.state.asleep, def.properties.mass) = (asleep.into(), 1.0 / count as f32)
                });
                let Some(last) = last.replace(id) else { continue };
                scene.join(kind, [last, id], place, |def| {
                    if kind == JointKind::DISTANCE {
                        (def.frame_a.anchor, def.length) = (Vec2::ZERO, pitch);
                    }
                });
            }
            let mut x = (count - 1) as f32 * pitch;
            let [_, farthest] = [(); 2].map(|()| {
                x += 2.0 * RADIUS + between(&mut random, 0.003, 0.12);
                scene.add(v(x, 0.0), &shapes, |def| def.state.asleep = asleep.into())
            });
            scene.run(30);
            let share = scene.state(farthest).velocity.x / speed;
            assert!((share - 1.0).abs() < 0.01, "{kind:?}, seed {seed}, {count} links: {share}");
        }
    }
}

/// The row lies on a slab on a pyramid, and so is part of its island.
#[test]
fn a_blow_goes_down_a_row_that_lies_on_a_heap() {
    for seed in 0..SEEDS / 3 {
        let (mut scene, mut random, shapes) = (floored(), Rng::with_seed(seed), slippery(ball(RADIUS), 1.0));
        for (row, column) in
            (0..5).flat_map(|row| (0..16 - row).map(move |column| (row as f32, column as f32)))
        {
            scene.add(v(column + 0.5 * row - 3.0, row + 0.5), &[block(1.0, 1.0)], |def| {
                def.properties.mass = 100.0
            });
        }
        scene.add(v(4.5, 5.25), &[block(12.0, 0.5)], |def| def.properties.mass = 100.0);
        let mut x = 0.0;
        let [first, .., last] = [(); 4].map(|()| {
            x += 2.0 * RADIUS + between(&mut random, 0.003, 0.12);
            scene.add(v(x, 5.5 + RADIUS), &shapes, |_| ())
        });
        scene.run(10);
        let (speed, y) = (between(&mut random, 2.0, 20.0), scene.state(first).position.y);
        scene.add(v(-between(&mut random, 0.0, 0.1), y), &shapes, |def| def.state.velocity = v(speed, 0.0));
        scene.run(15);
        let share = scene.state(last).velocity.x / speed;
        assert!((share - 1.0).abs() < 0.05, "seed {seed}: {share}");
    }
}

/// A floor of slippery tiles, which are narrower than a step's travel. Returns a place above it, and a slippery ball or box.
fn tiles(scene: &mut Sandbox, random: &mut Rng) -> (Vec2, [ShapeDef; 1]) {
    for tile in -10..60 {
        scene.wall(v(0.1 * tile as f32, -0.05), &slippery(block(0.1, 0.1), 0.0));
    }
    let shape = if random.bool() { ball(RADIUS) } else { block(2.0 * RADIUS, 2.0 * RADIUS) };
    (v(between(random, 0.0, 0.1), RADIUS + between(random, 0.01, 0.1)), slippery(shape, 0.0))
}

#[test]
fn a_fast_body_that_lands_on_tiles_keeps_its_speed_along_them() {
    for seed in 0..SEEDS {
        let (mut scene, mut random) = (table(), Rng::with_seed(seed));
        let (place, shapes) = tiles(&mut scene, &mut random);
        let velocity = v(between(&mut random, 2.0, 20.0), -between(&mut random, 0.2, 10.0));
        let id = scene.add(place, &shapes, |def| def.state.velocity = velocity);
        scene.run(12);
        let share = scene.state(id).velocity.x / velocity.x;
        assert!((share - 1.0).abs() < 0.02, "seed {seed}: {share}");
    }
}

/// All move along the floor together, and the blow is straight down.
#[test]
fn bodies_that_are_knocked_onto_tiles_keep_their_speed_along_them() {
    for seed in 0..SEEDS {
        let (mut scene, mut random) = (table(), Rng::with_seed(seed));
        let (place, shapes) = tiles(&mut scene, &mut random);
        let (along, down) = (between(&mut random, 2.0, 20.0), between(&mut random, 2.0, 20.0));
        let struck = scene.add(place, &shapes, |def| def.state.velocity = v(along, 0.0));
        if random.bool() {
            let other =
                scene.add(place + v(3.0 * RADIUS, 0.0), &shapes, |def| def.state.velocity = v(along, 0.0));
            scene.join(JointKind::REVOLUTE, [struck, other], place + v(1.5 * RADIUS, 0.0), |_| ());
        }
        let above = place + v(0.0, 2.0 * RADIUS + between(&mut random, 0.01, 0.3));
        let hammer = slippery(block(2.0 * RADIUS, 2.0 * RADIUS), 0.0);
        scene.add(above, &hammer, |def| def.state.velocity = v(along, -down));
        scene.run(12);
        let shares = Vec::from_iter(scene.dynamic().map(|def| def.state.velocity.x / along));
        let mean = shares.iter().sum::<f32>() / shares.len() as f32;
        assert!((mean - 1.0).abs() < 0.02, "seed {seed}: {shares:?}");
    }
}

#[test]
fn a_chain_that_crashes_wakes_nothing_far_away() {
    for seed in 0..SEEDS {
        let (mut scene, mut random) = (floored(), Rng::with_seed(seed));
        let sleepers = [-150.0, 150.0].map(|x| {
            scene.add(v(x, 0.0), &[block(2.0, 1000.0)], |def| {
                (def.state.position.y, def.state.asleep) = (500.0, true.into())
            })
        });
        let velocity = v(between(&mut random, -10.0, 10.0), -between(&mut random, 5.0, 20.0));
        let (mut place, mut last) = (v(0.0, 0.5), None);
        for _ in 0..6 {
            let angle = between(&mut random, 0.0, 3.0);
            let half = Rotation::new(angle).apply(v(0.15, 0.0));
            let link = scene.add(place + half, &[block(0.3, 0.06)], |def| {
                (def.state.angle, def.state.velocity) = (angle, velocity)
            });
            last.replace(link).map(|last| scene.join(JointKind::REVOLUTE, [last, link], place, |_| ()));
            place += half * 2.0;
        }
        scene.run(20);
        assert!(sleepers.iter().all(|&id| scene.state(id).asleep.is_on()), "seed {seed}");
    }
}

/// A disc has no face that could hide the post, as the top of a tile hides the side of the next.
#[test]
fn a_ball_on_a_round_hill_bounces_off_a_post_in_the_step_in_which_it_is_struck() {
    for seed in 0..SEEDS {
        let (mut scene, mut random) = (table(), Rng::with_seed(seed));
        let (size, angle) = (between(&mut random, 0.03, 0.3), between(&mut random, -3.0, 3.0));
        let (turn, speed) = (Rotation::new(angle), size * between(&mut random, 200.0, 400.0));
        let mut fix = |place: Vec2, shape: ShapeDef, angle: f32| {
            scene.add(turn.apply(place * size), &slippery(shape, 0.0), |def| {
                (def.properties.kind, def.state.angle) = (BodyKind::STATIC, angle)
            })
        };
        fix(v(0.0, -200.0), ball(200.0 * size), between(&mut random, -3.0, 3.0));
        fix(v(between(&mut random, 1.8, 2.5), 4.0), block(size, 10.0 * size), angle);
        let shapes = slippery(ball(size), 1.0);
        let struck = scene.add(turn.apply(v(0.0, 0.99 * size)), &shapes, |_| ());
        let striker = scene.add(turn.apply(v(-2.5 * size, 0.99 * size)), &shapes, |def| {
            def.state.velocity = turn.apply(v(speed, 0.0))
        });
        scene.run(1);
        let momentum = turn.undo(scene.state(struck).velocity + scene.state(striker).velocity).x;
        assert!((momentum / speed + 1.0).abs() < 0.02, "seed {seed}: {momentum} of {speed}");
    }
}
