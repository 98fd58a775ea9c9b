//! Bats, flippers and plungers, which must launch a ball at their own speed even if they stop later in the same step.

use enginebay_api::*;

use crate::sandbox::{Sandbox, ball, block, v};

fn weightless(hz: f32) -> Sandbox {
    let mut scene = Sandbox::new(&[]);
    (scene.batch.world.gravity, scene.request.dt) = (Vec2::ZERO, 1.0 / hz);
    scene
}

fn add_ball(scene: &mut Sandbox, position: Vec2, radius: f32) -> BodyId {
    let mut shape = ball(radius);
    shape.surface.friction = 0.0;
    scene.add(position, &[shape], |def| def.properties.mass = 0.05)
}

fn drive(def: &mut JointDef, speed: f32, reach: f32) {
    (def.motor.enabled, def.motor.speed, def.motor.max_force) = (true.into(), speed, 1e7);
    (def.limit.enabled, def.limit.low, def.limit.high) = (true.into(), -reach, reach);
}

/// Each of two rates, with each of three sizes.
fn rates_and_sizes() -> impl Iterator<Item = (f32, f32)> {
    [60.0, 120.0].into_iter().flat_map(|hz| [0.3, 1.0, 3.0].map(|size| (hz, size)))
}

#[test]
fn a_flipper_launches_a_ball_from_anywhere_in_its_stroke() {
    let mut misses = Vec::new();
    for (hz, size) in rates_and_sizes() {
        for (turn, angle) in
            [0.2, -0.35, 0.5].into_iter().flat_map(|it| [0.3, 0.6, 0.8, 0.9].map(|at| (it, at)))
        {
            let (mut scene, side) = (weightless(hz), f32::signum(turn));
            let flipper = scene.add(v(0.5 * size, 0.0), &[block(size, 0.1 * size)], |_| ());
            scene.join(JointKind::REVOLUTE, [BodyId::WORLD, flipper], Vec2::ZERO, |def| {
                drive(def, turn * hz, 1.0)
            });
            let place = Rotation::new(side * angle).apply(v(0.8, side * 0.15) * size);
            let ball = add_ball(&mut scene, place, 0.1 * size);
            scene.run(10);
            let share = scene.state(ball).velocity.length() / (turn.abs() * hz * 0.8 * size);
            // A ball that stays on the flipper slides out along it, and so gains speed.
            if !(0.9..1.5).contains(&share) {
                misses.push(format!("{hz} Hz, {size} m, {turn} rad a step, at {angle} rad: {share}"));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

/// Along a slippery bat, a ball's place `x` has `x'' = w² x`. That gives the speed at which it leaves the tip.
#[test]
fn a_bat_carries_a_dead_ball_out_to_its_tip() {
    let mut misses = Vec::new();
    for ((hz, size), is_kinematic) in rates_and_sizes().flat_map(|it| [(it, true), (it, false)]) {
        for (spin, start) in [(12.0, 0.3), (-25.0, 0.5), (40.0, 0.3), (40.0, 0.8)] {
            let (mut scene, side) = (weightless(hz), f32::signum(spin));
            let blade = enginebay_rig::rectangle(v(0.5 * size, 0.0), size, 0.04 * size);
            let bat = scene.add(Vec2::ZERO, &[blade], |def| {
                def.properties.kind = if is_kinematic { BodyKind::KINEMATIC } else { BodyKind::DYNAMIC };
                def.state.spin = spin;
            });
            if !is_kinematic {
                scene.join(JointKind::REVOLUTE, [BodyId::WORLD, bat], Vec2::ZERO, |def| {
                    drive(def, spin, 100.0)
                });
            }
            let ball = add_ball(
                &mut scene,
                Rotation::new(0.3 * side).apply(v(start, side * 0.05) * size),
                0.03 * size,
            );
            scene.run((4.0 * hz / spin.abs()) as usize);
            let along = (1.0 - start * start + 0.05 * 0.05).sqrt() - 0.05;
            let share = scene.state(ball).velocity.length() / (spin.abs() * size * along.hypot(1.0));
            if (share - 1.0).abs() > 0.1 {
                misses.push(format!(
                    "{hz} Hz, {size} m, {spin} rad/s from {start}, kinematic: {is_kinematic}: {share}"
                ));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn a_plunger_launches_a_ball_however_soon_it_is_stopped() {
    let mut misses = Vec::new();
    for (hz, size) in rates_and_sizes() {
        // In steps of the plunger's travel.
        for (gap, stroke) in [(0.0, 0.3), (0.0, 0.8), (0.0, 1.4), (0.3, 0.7), (1.2, 1.5), (2.5, 2.9)] {
            let (mut scene, travel) = (weightless(hz), 0.2 * size);
            let plunger = scene.add(v(-0.5 * size, 0.0), &[block(size, 0.3 * size)], |_| ());
            scene.join(JointKind::PRISMATIC, [BodyId::WORLD, plunger], v(-0.5 * size, 0.0), |def| {
                drive(def, travel * hz, stroke * travel)
            });
            let ball = add_ball(&mut scene, v(0.1 * size + gap * travel, 0.0), 0.1 * size);
            scene.run(10);
            let share = scene.state(ball).velocity.x / (travel * hz);
            if (share - 1.0).abs() > 0.05 {
                misses.push(format!("{hz} Hz, {size} m, gap {gap}, stroke {stroke}: {share}"));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn a_spring_launches_a_ball_at_the_speed_that_it_has_at_its_stop() {
    let mut misses = Vec::new();
    for (hz, size) in rates_and_sizes() {
        for (frequency, gap) in [(2.0, 0.0), (4.0, 0.0), (5.0, 0.3), (7.0, 0.0), (7.0, 0.2)] {
            let (mut scene, stroke) = (weightless(hz), 0.4 * size);
            let plunger =
                scene.add(v(-0.5 * size, 0.0), &[block(size, 0.3 * size)], |def| def.properties.mass = 10.0);
            scene.join(JointKind::PRISMATIC, [BodyId::WORLD, plunger], v(-0.5 * size, 0.0), |def| {
                (def.limit.enabled, def.limit.high) = (true.into(), stroke);
                def.spring =
                    Spring { enabled: true.into(), hz: frequency, damping: 0.0, target: 2.0 * stroke };
            });
            let ball = add_ball(&mut scene, v(0.1 * size + gap * stroke, 0.0), 0.1 * size);
            scene.run(30);
            let share =
                scene.state(ball).velocity.x / (std::f32::consts::TAU * frequency * stroke * 3.0_f32.sqrt());
            if (share - 1.0).abs() > 0.05 {
                misses.push(format!("{hz} Hz, {size} m, a spring of {frequency} Hz, gap {gap}: {share}"));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn a_hammer_launches_a_ball_just_before_it_strikes_two_posts() {
    let mut misses = Vec::new();
    for (hz, size) in rates_and_sizes() {
        for (gap, stroke) in [(0.1, 0.5), (0.5, 0.9), (1.2, 1.5), (2.5, 2.9)] {
            let (mut scene, travel) = (weightless(hz), 0.2 * size);
            scene.add(v(-0.5 * size, 0.0), &[block(size, size)], |def| {
                (def.properties.mass, def.properties.inertia) = (50.0, 10.0 * size * size);
                def.state.velocity.x = travel * hz;
            });
            for side in [-1.0, 1.0] {
                scene.wall(v(0.5 * size + stroke * travel, side * 0.8 * size), &[block(size, size)]);
            }
            let ball = add_ball(&mut scene, v(0.1 * size + gap * travel, 0.0), 0.1 * size);
            scene.run(10);
            let share = scene.state(ball).velocity.x / (travel * hz);
            if (share - 1.0).abs() > 0.05 {
                misses.push(format!("{hz} Hz, {size} m, gap {gap}, stroke {stroke}: {share}"));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
