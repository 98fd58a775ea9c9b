//! One-way shapes, belts, rolling resistance and the seams of tiles, in both solvers.

use enginebay_api::*;
use enginebay_rig::assert_near;

use crate::sandbox::*;

const UP: SurfaceSupplement = SurfaceSupplement {
    id: ShapeId { index: 0, generation: 0 },
    one_way: Vec2::Y,
    surface_speed: 0.0,
    rolling_resistance: 0.0,
    passes_one_way: Flag::OFF,
};

/// One-way ledges of each kind, whose tops are at y = 0.
fn ledges() -> [Vec<ShapeDef>; 4] {
    let tile = |x: i32, height: f32| enginebay_rig::rectangle(v(x as f32, -0.5 * height), 1.0, height);
    let line: Vec<_> = (-20..=20).map(|x| v(x as f32 + 0.5, 0.0)).collect();
    let slab = enginebay_rig::rectangle(v(0.0, -0.1), 40.0, 0.2);
    [
        vec![slab],
        (-20..20).map(|x| tile(x, 0.05)).collect(),
        (-20..20).map(|x| tile(x, 1.0)).collect(),
        chain(&line),
    ]
}

/// Bodies of each kind, which reach 0.5 m below their centres.
fn riders() -> [Vec<ShapeDef>; 4] {
    let capsule = ShapeDef::new(Geometry::Capsule { a: v(0.0, -0.25), b: v(0.0, 0.25), radius: 0.25 });
    let halves = [-0.25, 0.25].map(|y| enginebay_rig::rectangle(v(0.0, y), 0.6, 0.5));
    [vec![ball(0.5)], vec![block(0.6, 1.0)], vec![capsule], halves.into()]
}

fn each_ledge_and_rider(position: Vec2, velocity: Vec2, check: impl Fn(&mut Sandbox, BodyId)) {
    for (ledge, rider, hz) in (0..32).map(|it| (it % 4, it / 4 % 4, [60.0, 120.0][it / 16])) {
        println!("ledge {ledge}, rider {rider}, {hz} Hz, at {velocity:?}");
        let mut scene = Sandbox::new(&[]);
        scene.request.dt = 1.0 / hz;
        let mut shapes = riders()[rider].clone();
        shapes.iter_mut().for_each(|shape| shape.surface.friction = 0.0);
        let body = scene.add(position, &shapes, |def| {
            (def.state.velocity, def.properties.fixed_rotation) = (velocity, Flag::ON);
        });
        scene.wall(Vec2::ZERO, &ledges()[ledge]);
        scene.supplement_last(UP);
        check(&mut scene, body);
    }
}

fn run_for(scene: &mut Sandbox, seconds: f32) {
    scene.run((seconds / scene.request.dt).round() as usize);
}

#[test]
fn a_one_way_ledge_holds_what_falls_on_it_at_any_speed_and_over_its_seams() {
    for velocity in [v(0.0, 0.0), v(5.0, -3.0), v(-3.0, -40.0), v(0.0, -300.0)] {
        each_ledge_and_rider(v(0.3, 1.0), velocity, |scene, body| {
            run_for(scene, 2.0);
            assert_near(scene.state(body).position.y, 0.5, 0.005);
            assert_near(scene.state(body).velocity.x, velocity.x, 0.01);
        });
    }
}

#[test]
fn what_comes_from_below_passes_untouched_and_lands_on_top() {
    for velocity in [v(0.0, 7.5), v(2.0, 9.0), v(0.0, 100.0)] {
        each_ledge_and_rider(v(0.5, -2.0), velocity, |scene, body| {
            let mut time = 0.0;
            while scene.state(body).velocity.y > 0.0 && time < 1.0 {
                scene.run(1);
                time += scene.request.dt;
                assert_near(scene.state(body).velocity.y, velocity.y - 10.0 * time, 0.01);
                assert!(scene.output.touches.is_empty());
            }
            run_for(scene, 1.0);
            assert!(scene.state(body).position.y > 0.49);
        });
    }
}

#[test]
fn what_gets_only_part_of_the_way_through_falls_back() {
    for (peak, along) in [(-0.2_f32, 0.0), (0.15, 0.0), (0.4, 0.0), (0.15, 6.0), (0.4, 6.0)] {
        each_ledge_and_rider(v(0.5, -2.0), v(along, (20.0 * (peak + 2.0)).sqrt()), |scene, body| {
            run_for(scene, 1.5);
            assert!(scene.state(body).position.y < -2.0);
            assert_near(scene.state(body).velocity.x, along, 1e-3);
        });
    }
}

#[test]
fn a_shape_that_passes_for_one_step_drops_through_even_from_sleep() {
    each_ledge_and_rider(v(0.5, 0.5), Vec2::ZERO, |scene, body| {
        let shapes = scene.batch.shapes[..scene.batch.added_bodies[0].shape_count as usize].to_vec();
        run_for(scene, 1.0);
        assert!(scene.state(body).asleep.is_on());
        for passes_one_way in [Flag::ON, Flag::OFF] {
            for &ShapeDef { id, surface, .. } in &shapes {
                scene.batch.changed_shapes.push(ShapeChange { id, surface });
                scene.supplement.surfaces.push(SurfaceSupplement {
                    id,
                    passes_one_way,
                    ..Default::default()
                });
            }
            scene.run(1);
        }
        run_for(scene, 1.0);
        assert!(scene.state(body).position.y < -4.0);
    });
}

/// One box is left to the iterative solver, and a heavy one on a light one is solved directly.
#[test]
fn a_belt_speeds_its_load_up_by_friction_and_never_lets_it_sleep() {
    for (speed, load) in [(3.0, 0.0), (-3.0, 0.0), (0.01, 0.0), (3.0, 200.0), (0.01, 200.0)] {
        let mut scene = floored();
        scene.supplement_last(SurfaceSupplement { surface_speed: speed, ..Default::default() });
        let body = scene.add(v(0.0, 0.25), &[block(2.0, 0.5)], |_| ());
        if load > 0.0 {
            let mut rough = block(2.0, 0.5);
            rough.surface.friction = 2.0;
            scene.add(v(0.0, 0.75), &[rough], |def| {
                (def.properties.mass, def.properties.inertia) = (load, load)
            });
        }
        scene.run(15);
        assert_near(scene.state(body).velocity.x, f32::clamp(speed, -1.5, 1.5), 0.03 * speed.abs());
        scene.run(200);
        assert_near(scene.state(body).velocity.x / speed, 1.0, 0.01);
    }
}

#[test]
fn a_tread_drives_its_own_body_along_the_ground() {
    let mut scene = floored();
    let body = scene.add(v(0.0, 0.25), &[block(2.0, 0.5)], |_| ());
    scene.supplement_last(SurfaceSupplement { surface_speed: 2.0, ..Default::default() });
    scene.run(60);
    assert_near(scene.state(body).velocity.x, 2.0, 0.01);
}

/// A free hinge makes the direct solver take the wheel.
fn wheel_on(gravity: Vec2, radius: f32, speed: f32, is_direct: bool) -> (Sandbox, BodyId) {
    let mut scene = floored();
    scene.batch.world.gravity = gravity;
    scene.batch.world.sleep = Flag::OFF;
    let rolling = |def: &mut BodyDef| (def.state.velocity.x, def.state.spin) = (speed, -speed / radius);
    let body = scene.add(v(0.0, radius), &[ball(radius)], rolling);
    scene.supplement_last(SurfaceSupplement { rolling_resistance: 0.1, ..Default::default() });
    if is_direct {
        let hub =
            scene.add(v(0.0, radius), &[], |def| (def.properties.mass, def.state.velocity.x) = (1e-3, speed));
        scene.join(JointKind::REVOLUTE, [body, hub], v(0.0, radius), |_| ());
    }
    (scene, body)
}

#[test]
fn rolling_resistance_slows_a_wheel_and_holds_it_on_a_slope_below_its_coefficient() {
    for (radius, is_direct) in [0.05, 0.5, 3.0].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (mut scene, body) = wheel_on(v(0.0, -10.0), radius, 2.0, is_direct);
        scene.run(60);
        assert_near(scene.state(body).velocity.x, 2.0 - 1.0 / 1.4, 0.01);
        for (slope, expected) in [(0.09, 0.0), (0.17, 0.5 * 0.7 / 1.4 * 25.0)] {
            let (mut scene, body) = wheel_on(v(10.0 * slope, -10.0), radius, 0.0, is_direct);
            scene.run(300);
            assert_near(scene.state(body).position.x, expected, 1e-3 + 0.01 * expected);
        }
    }
}

/// With no friction, only a slanted normal could change the speed along the floor.
#[test]
fn nothing_that_lands_on_tiles_is_kicked_aside_by_their_seams() {
    let throws = [(0.0, 0.0, 0.0), (0.0, 5.0, 0.0), (0.5, 0.0, 0.0), (0.5, 3.0, 0.3), (0.0, 0.0, 0.3)];
    for ((restitution, along, angle), rider) in throws.into_iter().flat_map(|it| [(it, 0), (it, 1), (it, 2)])
    {
        for (speed, place) in
            [3.0, 10.0, 40.0].into_iter().flat_map(|it| (0..20).map(move |place| (it, place)))
        {
            let (mut scene, mut shape) = (Sandbox::new(&[]), riders()[rider][0]);
            (shape.surface.friction, shape.surface.restitution) = (0.0, restitution);
            let body = scene.add(v(0.05 * place as f32, 0.6 + 0.007 * place as f32), &[shape], |def| {
                (def.state.velocity, def.state.angle) = (v(along, -speed), angle);
            });
            scene.wall(Vec2::ZERO, &ledges()[2]);
            scene.run(20);
            let kick = (scene.state(body).velocity.x - along).abs();
            assert!(kick < 0.01 * speed, "{kick} m/s for rider {rider} at ({along}, {speed}), place {place}");
        }
    }
}

/// The two slopes of a ridge all but carry each other on, as tiles do, but their top is no buried corner.
#[test]
fn a_box_that_lands_flat_on_a_ridge_is_stopped_by_its_top() {
    for seed in 0..400 {
        let (mut scene, mut random) = (table(), fastrand::Rng::with_seed(seed));
        let (slope, width) = (between(&mut random, 0.01, 0.3), between(&mut random, 0.1, 2.0));
        let (angle, speed) = (between(&mut random, -3.0, 3.0), between(&mut random, 0.2, 10.0));
        let (turn, outline) =
            (Rotation::new(angle), [v(-5.0, -5.0 * slope), Vec2::ZERO, v(5.0, -5.0 * slope)]);
        let half = |vertices: &[Vec2]| ShapeDef::new(Geometry::Polygon { vertices, radius: 0.0 });
        let foot = v(0.0, -3.0);
        let ridge = match random.bool() {
            true => chain(&outline),
            false => vec![half(&[outline[1], outline[0], foot]), half(&[outline[2], outline[1], foot])],
        };
        scene.add(Vec2::ZERO, &ridge, |def| {
            (def.properties.kind, def.state.angle) = (BodyKind::STATIC, angle)
        });
        let start = v(between(&mut random, -0.3, 0.3) * width, between(&mut random, 0.15, 0.3));
        let body = scene.add(turn.apply(start), &slippery(block(width, 0.2), 0.0), |def| {
            (def.state.angle, def.state.velocity) = (angle, turn.apply(v(0.0, -speed)));
            def.properties.fixed_rotation = true.into();
        });
        scene.run(90);
        let state = scene.state(body);
        let error = turn.undo(state.position) - v(start.x, 0.1);
        assert!(
            error.length() < 0.002 && state.velocity.length() < 0.01,
            "seed {seed}: {error:?}, {state:?}"
        );
    }
}

/// Ground through some points from left to right, as pillars, as planks or as segments that know no neighbours.
fn ground_through(points: &[Vec2], form: u64) -> Vec<ShapeDef> {
    let piece = |a: Vec2, b: Vec2| {
        let down = match form {
            0 => v(0.0, -3.0),
            1 => (a - b).direction().unwrap().perp() * 0.2,
            _ => return ShapeDef::new(Geometry::Segment { a, b, previous: None, next: None }),
        };
        ShapeDef::new(Geometry::Polygon { vertices: &[b, a, a + down, b + down], radius: 0.0 })
    };
    points.windows(2).map(|ends| piece(ends[0], ends[1])).collect()
}

/// In a hollow each piece stands out of the plane of the last, so only its buried side shows that it cannot be met.
#[test]
fn rolling_ground_in_pieces_stops_nothing_that_slides_along_it() {
    for seed in 0..360 {
        let (mut scene, mut random) = (Sandbox::new(&[]), fastrand::Rng::with_seed(seed));
        let hz = [30, 60, 240][random.usize(..3)];
        let (size, speed) = (between(&mut random, 0.2, 0.6), between(&mut random, 4.0, 10.0));
        let (length, slope) = (size * between(&mut random, 2.0, 6.0), between(&mut random, 0.01, 0.15));
        let height = |place: f32| 2.0 * slope * length * ((0.5 * place).cos() - 1.0);
        let points = Vec::from_iter((-2..40).map(|place| place as f32).map(|it| v(it * length, height(it))));
        let angle = between(&mut random, -3.0, 3.0);
        let turn = Rotation::new(angle);
        (scene.batch.world.gravity, scene.request.dt) = (turn.apply(v(0.0, -10.0)), 1.0 / hz as f32);
        let (kind, drift) = [
            (BodyKind::STATIC, Vec2::ZERO),
            (BodyKind::KINEMATIC, v(1.0, 0.5)),
            (BodyKind::DYNAMIC, v(1.0, 0.5)),
        ][random.usize(..3)];
        scene.add(Vec2::ZERO, &ground_through(&points, seed % 3), |def| {
            (def.properties.kind, def.state.angle, def.state.velocity) = (kind, angle, drift);
            (def.properties.mass, def.properties.inertia, def.properties.gravity_scale) = (1e4, 1e7, 0.0);
        });
        let shapes = [
            block(2.0 * size, size),
            ball(0.5 * size),
            ShapeDef { radius: 0.25 * size, ..block(size, 0.5 * size) },
        ];
        let body =
            scene.add(turn.apply(v(0.0, 0.5 * size)), &slippery(shapes[random.usize(..3)], 0.0), |def| {
                (def.state.angle, def.state.velocity) = (angle, turn.apply(v(speed, 0.0)) + drift)
            });
        scene.run(hz);
        let travel = turn.undo(scene.state(body).position - drift).x;
        assert!(travel > 0.95 * speed, "seed {seed}: {travel} m at {speed} m/s");
    }
}

/// Pieces side by side, which together make a slippery block.
fn block_in_pieces(width: f32, height: f32, pieces: usize) -> Vec<ShapeDef> {
    let edge = |place: usize| width * (place as f32 / pieces as f32 - 0.5);
    let piece = |place: usize| {
        let (left, right, top) = (edge(place), edge(place + 1), 0.5 * height);
        let vertices = &[v(left, -top), v(right, -top), v(right, top), v(left, top)];
        slippery(ShapeDef::new(Geometry::Polygon { vertices, radius: 0.0 }), 0.0)[0]
    };
    (0..pieces).map(piece).collect()
}

/// A world without gravity, in which a block lands flat on a longer one. Returns its velocity afterwards, as seen from that.
fn land(random: &mut fastrand::Rng, velocity: Vec2) -> Vec2 {
    let (mut scene, hz) = (table(), [30, 60, 120][random.usize(..3)]);
    scene.request.dt = 1.0 / hz as f32;
    let width = between(random, 0.6, 4.0);
    let (kind, mass) =
        [(BodyKind::STATIC, 1.0), (BodyKind::DYNAMIC, 3.0), (BodyKind::DYNAMIC, 1e4)][random.usize(..3)];
    let length = width * between(random, 1.5, 3.0);
    let ground = scene.add(Vec2::ZERO, &block_in_pieces(length, 0.2 * width, random.usize(1..14)), |def| {
        (def.properties.kind, def.properties.mass, def.properties.inertia) = (kind, mass, 1e7);
    });
    let gap = between(random, 0.01, 0.2);
    let start = v(between(random, -0.2, 0.2) * width + velocity.x * gap / velocity.y, 0.175 * width + gap);
    let body = scene.add(start, &block_in_pieces(width, 0.15 * width, random.usize(1..9)), |def| {
        (def.state.velocity, def.properties.mass, def.properties.inertia) =
            (velocity, 1.0, width * width / 12.0);
    });
    scene.run((gap / -velocity.y * hz as f32) as usize + 2);
    scene.state(body).velocity - scene.state(ground).velocity
}

/// One pass over many contacts that share a blow overshoots, whenever in the step the blow comes.
#[test]
fn blocks_in_pieces_land_dead_on_each_other() {
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let speed = between(&mut random, 1.5, 8.0);
        let after = land(&mut random, v(0.0, -speed));
        assert!(after.length() < 0.02 * speed, "seed {seed}: {after:?} from {speed} m/s");
    }
}

#[test]
fn blocks_in_pieces_that_land_while_they_slide_catch_on_no_seam() {
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let velocity = v(between(&mut random, 1.0, 4.0), -between(&mut random, 1.5, 6.0));
        let after = land(&mut random, velocity);
        assert!((after.x - velocity.x).abs() < 0.02 * velocity.x, "seed {seed}: {after:?} from {velocity:?}");
    }
}

/// It crosses several links in a step, and a stop by continuous collision would cost it the rest of that step.
#[test]
fn a_small_fast_ball_loses_no_time_in_a_bowl_of_chain() {
    for seed in 0..120 {
        let (mut scene, mut random) = (table(), fastrand::Rng::with_seed(seed));
        let hz = [30, 60][random.usize(..2)];
        scene.request.dt = 1.0 / hz as f32;
        let (radius, link) = (between(&mut random, 15.0, 60.0), between(&mut random, 0.08, 0.4));
        let (size, speed) = (between(&mut random, 0.02, 0.1), between(&mut random, 6.0, 15.0));
        let (side, center) = (if random.bool() { 1.0 } else { -1.0 }, v(0.0, radius));
        let point = |place: i32| center - Rotation::new(side * place as f32 * link / radius).apply(center);
        scene.wall(Vec2::ZERO, &chain(&Vec::from_iter((-2..(18.0 / link) as i32).map(point))));
        let body = scene
            .add(v(0.0, size + 0.002), &slippery(ball(size), 0.0), |def| def.state.velocity.x = side * speed);
        scene.run(hz);
        let Vec2 { x, y } = scene.state(body).position;
        let travel = radius * (side * x).atan2(radius - y);
        assert!(travel > 0.97 * speed, "seed {seed}: {travel} m at {speed} m/s");
    }
}

#[test]
fn a_kerb_among_pieces_of_ground_stops_a_box() {
    for seed in 0..300 {
        let (mut scene, mut random) = (Sandbox::new(&[]), fastrand::Rng::with_seed(seed));
        let (height, slope) = (between(&mut random, 0.012, 0.1), between(&mut random, 0.0, 0.3));
        let floor = ground_through(&[v(-4.0, 0.0), v(-0.3, 0.0), Vec2::ZERO], seed % 2);
        let kerb = ground_through(&[v(0.0, height), v(2.0, height + 2.0 * slope)], 0);
        scene.wall(Vec2::ZERO, &[floor, kerb].concat());
        let start = v(-between(&mut random, 1.0, 2.0), 0.25);
        let body = scene.add(start, &slippery(block(0.5, 0.5), 0.0), |def| {
            (def.state.velocity.x, def.properties.fixed_rotation) =
                (between(&mut random, 2.0, 20.0), true.into())
        });
        scene.run(70);
        let error = scene.state(body).position - v(-0.25, 0.25);
        assert!(error.length() < 0.003, "seed {seed}: {error:?} at a kerb of {height} m");
    }
}

/// The blow is 1.5 times 4 N s, and the torque 0.1 times the radius times that.
#[test]
fn rolling_resistance_acts_in_a_bounce() {
    let mut scene = floored();
    scene.batch.world.gravity = Vec2::ZERO;
    let surface = Surface { friction: 0.0, restitution: 0.5, ..Surface::default() };
    let body = scene.add(v(0.0, 0.6), &[ShapeDef { surface, ..ball(0.5) }], |def| {
        (def.state.velocity.y, def.state.spin, def.properties.inertia) = (-4.0, 10.0, 0.1);
    });
    scene.supplement_last(SurfaceSupplement { rolling_resistance: 0.1, ..Default::default() });
    scene.run(10);
    assert!((scene.state(body).spin - 7.0).abs() < 0.1, "{:?}", scene.state(body));
}
