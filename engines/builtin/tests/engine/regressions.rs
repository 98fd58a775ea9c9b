//! Single scenes, each about one way in which engines go wrong.

use enginebay_api::*;

use crate::sandbox::*;

fn slippery(shape: ShapeDef) -> ShapeDef {
    ShapeDef { surface: Surface { friction: 0.0, ..shape.surface }, ..shape }
}

/// A contact that looks ahead along a fixed normal acts as an endless wall, and stops what would have missed.
#[test]
fn a_near_miss_is_left_alone() {
    for (shape, speed) in
        [(ball(0.25), 5.0), (ball(0.25), 80.0), (block(0.5, 0.5), 5.0), (block(0.5, 0.5), 80.0)]
    {
        for obstacle in [ball(0.5), block(1.0, 1.0)] {
            let mut scene = Sandbox::new(&[]);
            scene.batch.world.gravity = Vec2::ZERO;
            scene.wall(Vec2::ZERO, &[obstacle]);
            let passer = scene.add(v(-3.1, 0.76), &[shape], |def| def.state.velocity = v(speed, 0.0));
            scene.run(60);
            assert_eq!(scene.state(passer).velocity, v(speed, 0.0), "{shape:?} past {obstacle:?}");
        }
    }
}

/// The normal must be that of the moment of impact, not that of the start of the step.
#[test]
fn a_fast_glancing_ball_leaves_at_the_right_angle() {
    let mut scene = Sandbox::new(&[]);
    scene.batch.world.gravity = Vec2::ZERO;
    let lively =
        ShapeDef { surface: Surface { restitution: 1.0, ..slippery(ball(0.5)).surface }, ..ball(0.5) };
    scene.add(v(-3.3, 0.5), &[lively], |def| def.state.velocity = v(40.0, 0.0));
    let struck = scene.add(Vec2::ZERO, &[lively], |_| ());
    scene.run(10);
    let expected = v(0.75_f32.sqrt(), -0.5) * (40.0 * 0.75_f32.sqrt());
    assert!((scene.state(struck).velocity - expected).length() < 0.1, "{:?}", scene.state(struck));
}

#[test]
fn nothing_trips_on_the_seams_of_a_floor() {
    let points: Vec<_> = (-2..60).map(|x| v(x as f32 * 0.5, 0.0)).collect();
    for shape in [ball(0.5), block(1.0, 1.0), ShapeDef { radius: 0.1, ..block(0.8, 0.8) }] {
        for tiled in [false, true] {
            let mut scene = Sandbox::new(&[]);
            if tiled {
                points.iter().for_each(|&point| _ = scene.wall(point - v(0.0, 0.25), &[block(0.5, 0.5)]));
            } else {
                scene.wall(Vec2::ZERO, &chain(&points));
            }
            let slider = scene.add(v(0.0, 0.5), &[slippery(shape)], |def| def.state.velocity = v(5.3, 0.0));
            for _ in 0..240 {
                scene.run(1);
                assert!((scene.state(slider).position.y - 0.5).abs() < 0.005, "{shape:?}, tiled {tiled}");
            }
            assert!((scene.state(slider).velocity.x - 5.3).abs() < 0.05, "{shape:?}, tiled {tiled}");
        }
    }
}

/// Taken as a lone pair, the ball would hand all its speed to the crate, and the floor would swallow it.
#[test]
fn a_ball_bounces_off_a_crate_on_the_floor() {
    let mut scene = Sandbox::new(&[]);
    scene.wall(v(0.0, -0.5), &[block(10.0, 1.0)]);
    scene.add(v(0.0, 0.5), &[block(1.0, 1.0)], |_| ());
    let lively = ShapeDef { surface: Surface { restitution: 0.8, ..Surface::default() }, ..ball(0.25) };
    let dropped = scene.add(v(0.0, 6.25), &[lively], |_| ());
    scene.run(63);
    assert!((6.5..8.0).contains(&scene.state(dropped).velocity.y), "{:?}", scene.state(dropped));
}

/// Projecting the velocity onto each new tangent wears a pendulum down, by a fifth in these ten seconds.
#[test]
fn a_pendulum_keeps_its_swing() {
    for (kind, rope) in
        [(JointKind::REVOLUTE, false), (JointKind::DISTANCE, false), (JointKind::DISTANCE, true)]
    {
        let mut scene = Sandbox::new(&[]);
        let bob = scene.add(v(2.0, 0.0), &[ball(0.2)], |_| ());
        scene.join(kind, [BodyId::WORLD, bob], Vec2::ZERO, |def| {
            if kind == JointKind::DISTANCE {
                (def.frame_b.anchor, def.length) = (Vec2::ZERO, 2.0);
                def.limit = Limit { enabled: rope.into(), low: 0.0, high: 2.0 };
            }
        });
        scene.run(600);
        // It started level with its pivot, 20 J above its lowest point.
        assert!(scene.energy().abs() < 0.04, "{kind:?}, rope {rope}: {} J", scene.energy());
        assert!((scene.state(bob).position.length() - 2.0).abs() < 0.002);
    }
}

#[test]
fn sleepers_are_not_reported_and_wake_as_they_stood() {
    let mut scene = Sandbox::new(&[]);
    scene.wall(v(0.0, -0.5), &[block(10.0, 1.0)]);
    let stack: Vec<_> =
        (0..8).map(|level| scene.add(v(0.0, 0.5 + level as f32), &[block(1.0, 1.0)], |_| ())).collect();
    scene.run(180);
    assert!(scene.output.bodies.is_empty());
    let top = scene.state(stack[7]).position;

    scene.batch.impulses.push(Push { body: stack[0], wake: Flag::ON, ..Push::default() });
    scene.run(5);
    assert_eq!((scene.output.bodies.len(), scene.output.touches.len()), (8, 0));
    assert!((scene.state(stack[7]).position - top).length() < 1e-3);
}

/// Its inertia is next to nothing beside its arm, so any error in the warm start spins it.
#[test]
fn a_tiny_bob_on_a_long_arm_gains_no_energy() {
    for (radius, arm) in [(0.01, 1.0), (0.02, 5.0), (0.002, 5.0)] {
        let mut scene = Sandbox::new(&[]);
        let bob =
            scene.add(v(arm, 0.0), &[ball(radius)], |def| def.properties.inertia = 0.5 * radius * radius);
        scene.join(JointKind::REVOLUTE, [BodyId::WORLD, bob], Vec2::ZERO, |_| ());
        for _ in 0..600 {
            scene.run(1);
            assert!(scene.energy() < 0.02 * 10.0 * arm, "radius {radius}, arm {arm}: {} J", scene.energy());
        }
    }
}

#[test]
fn a_ball_that_gains_energy_for_ever_is_capped_with_a_notice() {
    let mut scene = Sandbox::new(&[]);
    scene.pen(2.0);
    let lively = ShapeDef { surface: Surface { restitution: 1.5, ..Surface::default() }, ..ball(0.5) };
    let bouncer = scene.add(Vec2::ZERO, &[lively], |_| ());
    let mut told = false;
    for _ in 0..900 {
        scene.run(1);
        told |= scene.output.notice.contains("capped");
    }
    assert!(told && scene.state(bouncer).position.length() < 3.0, "{:?}", scene.state(bouncer));
}

/// A corner can strike and swing clear again between two ticks.
#[test]
fn every_blow_is_reported_as_a_touch() {
    for turn in 0..100 {
        let mut scene = Sandbox::new(&[]);
        scene.batch.world.gravity = Vec2::ZERO;
        scene.wall(v(5.0, 0.0), &[block(1.0, 40.0)]);
        let plank = scene.add(Vec2::ZERO, &[block(2.0, 0.1)], |def| {
            (def.state.angle, def.state.velocity, def.state.spin) = (turn as f32 * 0.031, v(30.0, 0.0), 9.0);
        });
        while scene.state(plank).velocity.x == 30.0 {
            scene.run(1);
        }
        assert!(scene.output.touches.iter().any(|touch| touch.begins.is_on()), "at turn {turn}");
    }
}

#[test]
fn a_sensor_sees_where_a_step_ends_without_continuous_collision() {
    let mut scene = Sandbox::new(&[]);
    scene.batch.world = WorldSettings { gravity: Vec2::ZERO, continuous: Flag::OFF, ..scene.batch.world };
    scene.wall(v(10.0, 0.0), &[ShapeDef { sensor: Flag::ON, ..ball(0.1) }]);
    scene.add(Vec2::ZERO, &[ball(0.1)], |def| def.state.velocity = v(60.0, 0.0));
    scene.run(10);
    assert!(matches!(scene.output.touches[..], [Touch { begins: Flag::ON, .. }]));
}

#[test]
fn nothing_is_crushed_through_a_chain() {
    let bowl: Vec<_> = (-40..=40).map(|i| i as f32 * 0.3).map(|x| v(x, 0.002 * x * x)).collect();
    let (mut random, mut scene) = (fastrand::Rng::with_seed(3), Sandbox::new(&[]));
    scene.wall(Vec2::ZERO, &chain(&bowl));
    for place in -5..=5 {
        scene.add(v(place as f32 * 0.63, 0.35), &[any_shape(&mut random, 0.25)], |_| ());
    }
    scene.add(v(0.0, 1.7), &[block(30.0, 2.0)], |def| {
        (def.properties.kind, def.state.velocity) = (BodyKind::KINEMATIC, v(0.0, -1.0));
    });
    for _ in 0..50 {
        scene.run(1);
        assert!(scene.dynamic().all(|def| def.state.position.y > 0.0));
    }
}

/// Runs a scene with no gravity, and returns whether each event of a sensor's shape was a beginning.
fn sensed(scene: &mut Sandbox, sensor: u32, steps: usize) -> Vec<bool> {
    scene.batch.world.gravity = Vec2::ZERO;
    let mut events = Vec::new();
    for _ in 0..steps {
        scene.run(1);
        let own =
            scene.output.touches.iter().filter(|touch| touch.a.index == sensor || touch.b.index == sensor);
        events.extend(own.map(|touch| touch.begins.is_on()));
    }
    events
}

#[test]
fn a_fast_sensor_reports_what_it_passes_over() {
    for (kind, asleep) in [(BodyKind::DYNAMIC, false), (BodyKind::DYNAMIC, true), (BodyKind::KINEMATIC, true)]
    {
        for speed in [13.0, 77.0, 1234.0] {
            let mut scene = Sandbox::new(&[]);
            scene.add(Vec2::ZERO, &[ShapeDef { sensor: Flag::ON, ..block(0.05, 0.5) }], |def| {
                (def.properties.kind, def.properties.bullet, def.state.velocity) =
                    (kind, Flag::ON, v(speed, 0.0));
            });
            scene.add(v(5.1, 0.0), &[ball(0.03)], |def| def.state.asleep = asleep.into());
            assert_eq!(sensed(&mut scene, 0, 40), [true, false], "{kind:?} at {speed} m/s");
        }
    }
}

/// Neither end of the step is near the sensor, nor is the straight way between them.
#[test]
fn a_sensor_on_the_way_of_a_bounce_is_reported() {
    for start in 0..20 {
        let mut scene = Sandbox::new(&[]);
        scene.wall(v(3.0, 2.0), &[ShapeDef { sensor: Flag::ON, ..block(0.05, 4.0) }]);
        scene.wall(v(1.0, -0.5), &[block(2.0, 1.0)]);
        let lively =
            ShapeDef { surface: Surface { restitution: 1.0, ..slippery(ball(0.05)).surface }, ..ball(0.05) };
        let back = 2.0 + 0.17 * start as f32;
        scene.add(v(1.0 - back, 0.05 + back), &[lively], |def| def.state.velocity = v(200.0, -200.0));
        assert_eq!(sensed(&mut scene, 0, 5), [true, false], "from {back} m");
    }
}

#[test]
fn slow_motion_is_the_same_far_from_the_origin() {
    let [near, far] = [Vec2::ZERO, v(100_000.0, -80_000.0)].map(|origin| {
        let mut scene = Sandbox::new(&[]);
        scene.add(origin, &[block(40.0, 1.0)], |def| {
            (def.properties.kind, def.state.angle) = (BodyKind::STATIC, -0.002)
        });
        let roller = scene.add(origin + v(0.0, 1.0), &[ball(0.5)], |_| ());
        let bob = scene.add(origin + v(0.125, 5.0), &[ball(0.1)], |_| ());
        scene.join(JointKind::REVOLUTE, [BodyId::WORLD, bob], origin + v(0.0, 9.0), |_| ());
        scene.run(300);
        [roller, bob].map(|id| (scene.state(id).position - origin, scene.state(id).velocity))
    });
    for ((position, velocity), (far_position, far_velocity)) in near.into_iter().zip(far) {
        assert!((position - far_position).length() < 0.008, "{near:?} but {far:?}");
        assert!(
            velocity.length() > 0.05 && (velocity - far_velocity).length() < 1e-3,
            "{near:?} but {far:?}"
        );
    }
}

/// Which substep it lands in depends on its height.
#[test]
fn a_capsule_that_lands_while_sliding_does_not_hop_at_any_rate() {
    for (hz, place) in [60.0, 120.0, 480.0, 2000.0].into_iter().flat_map(|hz| (0..8).map(move |it| (hz, it)))
    {
        let mut scene = floored();
        scene.request.dt = 1.0 / hz;
        let shape = ShapeDef::new(Geometry::Capsule { a: v(-0.33, 0.0), b: v(0.33, 0.0), radius: 0.37 });
        let body = scene.add(v(0.0, 0.37 + 2.2 * (1.0 + place as f32 / 8.0) / hz), &[shape], |def| {
            (def.state.velocity, def.properties.inertia) = (v(2.1, -2.2), 0.14);
        });
        for _ in 0..6 {
            scene.run(1);
            assert!(scene.state(body).velocity.y < 0.2, "{hz} Hz, {place}: {:?}", scene.state(body));
        }
    }
}

#[test]
fn a_loop_of_segments_stays_on_the_ridge_of_a_chain() {
    for (hz, place) in [60, 120, 480].into_iter().flat_map(|hz| (0..8).map(move |it| (hz, it as f32))) {
        let mut scene = Sandbox::new(&[]);
        scene.request.dt = 1.0 / hz as f32;
        scene.wall(Vec2::ZERO, &chain(&[v(-12.0, -1.44), v(0.0, 0.0), v(12.0, -1.44)]));
        let corners = [v(-0.5, -0.3), v(0.5, -0.3), v(0.3, 0.3), v(-0.4, 0.3), v(-0.5, -0.3)];
        let body = scene.add(v(0.02 * place, 0.5 + 0.1 * place), &chain(&corners), |_| ());
        scene.run(hz);
        assert!(scene.state(body).position.y > 0.25, "{hz} Hz, {place}: {:?}", scene.state(body));
    }
}
