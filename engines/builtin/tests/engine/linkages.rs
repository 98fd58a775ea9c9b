//! Gears, pulleys, and motor and friction joints, against mechanics.

use enginebay_api::*;
use enginebay_rig::assert_near;

use crate::sandbox::*;

const WORLD: BodyId = BodyId::WORLD;

fn weightless() -> Sandbox {
    let mut scene = Sandbox::new(&[]);
    scene.batch.world.gravity = Vec2::ZERO;
    scene
}

/// A body without shapes.
fn mass(scene: &mut Sandbox, position: Vec2, mass: f32, inertia: f32) -> BodyId {
    scene.add(position, &[], |def| (def.properties.mass, def.properties.inertia) = (mass, inertia))
}

/// A wheel, hinged at its centre.
fn wheel(scene: &mut Sandbox, carrier: BodyId, x: f32, inertia: f32) -> (BodyId, JointId) {
    let body = mass(scene, v(x, 0.0), inertia, inertia);
    (body, scene.join(JointKind::REVOLUTE, [carrier, body], v(x, 0.0), |_| ()))
}

fn gear(scene: &mut Sandbox, [(a, first), (b, second)]: [(BodyId, JointId); 2], ratio: f32) -> JointId {
    scene.link(JointKind::GEAR, [a, b], JointSupplement { first, second, ratio, ..Default::default() })
}

fn pulley(scene: &mut Sandbox, [a, b]: [BodyId; 2], [ground_a, ground_b]: [Vec2; 2], ratio: f32) -> f32 {
    let rope = rope_length(scene, [a, b], [ground_a, ground_b], ratio);
    let more = JointSupplement { ground_a, ground_b, ratio, rope, ..Default::default() };
    scene.link(JointKind::PULLEY, [a, b], more);
    rope
}

fn rope_length(scene: &Sandbox, [a, b]: [BodyId; 2], grounds: [Vec2; 2], ratio: f32) -> f32 {
    (scene.state(a).position - grounds[0]).length() + ratio * (scene.state(b).position - grounds[1]).length()
}

fn push(scene: &mut Sandbox, body: BodyId, linear: Vec2, angular: f32, steps: usize) {
    for _ in 0..steps {
        scene.batch.forces.push(Push { body, linear, angular, wake: Flag::ON });
        scene.run(1);
    }
}

#[test]
fn a_gear_shares_a_torque_by_inertia_and_keeps_its_sum_for_many_turns() {
    for (ratio, inertia) in [(2.0, 1.0), (-0.5, 1000.0), (50.0, 0.001), (0.02, 1.0), (-1.0, 2000.0)] {
        let mut scene = weightless();
        let wheels = [wheel(&mut scene, WORLD, 0.0, 1.0), wheel(&mut scene, WORLD, 3.0, inertia)];
        gear(&mut scene, wheels, ratio);
        let whole = 1.0 + inertia / (ratio * ratio);
        push(&mut scene, wheels[0].0, Vec2::ZERO, 20.0 * whole, 60);
        assert_near(
            scene.output.reactions.iter().map(|it| it.torque).fold(0.0, f32::max) / whole,
            20.0 - 20.0 / whole,
            0.02,
        );
        scene.run(1200);
        let [a, b] = wheels.map(|(body, _)| scene.state(body));
        assert_near(a.spin, 20.0, 0.01);
        assert_near(a.angle + ratio * b.angle, 0.0, 1e-3);
    }
}

#[test]
fn a_long_train_turns_its_heavy_end_at_once() {
    let mut scene = weightless();
    let wheels: Vec<_> =
        (0..200).map(|i| wheel(&mut scene, WORLD, i as f32, if i == 199 { 1000.0 } else { 1.0 })).collect();
    wheels.windows(2).for_each(|pair| _ = gear(&mut scene, [pair[0], pair[1]], 1.0));
    scene.batch.added_joints[0].motor = Motor { enabled: Flag::ON, speed: 3.0, max_force: 1199.0 };
    scene.run(60);
    assert_near(scene.state(wheels[199].0).spin, -1.0, 1e-3);
    assert_near(scene.state(wheels[199].0).angle, -scene.state(wheels[0].0).angle, 1e-4);
}

#[test]
fn a_heavy_rack_falls_as_its_pinion_lets_it() {
    for (load, inertia) in [(1.0, 0.25), (1000.0, 0.25), (1.0, 250.0)] {
        let mut scene = Sandbox::new(&[]);
        let (pinion, rack) =
            (wheel(&mut scene, WORLD, 0.0, inertia), mass(&mut scene, v(0.5, 0.0), load, load));
        let slider = scene.join(JointKind::PRISMATIC, [WORLD, rack], v(0.5, 0.0), |def| {
            (def.frame_a.angle, def.frame_b.angle) =
                (std::f32::consts::FRAC_PI_2, std::f32::consts::FRAC_PI_2);
        });
        gear(&mut scene, [(rack, slider), pinion], -0.5);
        scene.run(60);
        let fall = 5.0 * load / (load + 4.0 * inertia);
        assert_near(-scene.state(rack).position.y / fall, 1.0, 2e-3);
        assert_near(scene.state(rack).position.y, 0.5 * scene.state(pinion.0).angle, 1e-4);
    }
}

#[test]
fn gears_on_a_free_carrier_keep_their_energy_and_angular_momentum() {
    let mut scene = weightless();
    let carrier = mass(&mut scene, Vec2::ZERO, 2.0, 3.0);
    let wheels = [wheel(&mut scene, carrier, -1.0, 0.5), wheel(&mut scene, carrier, 1.5, 4.0)];
    gear(&mut scene, wheels, 3.0);
    push(&mut scene, wheels[0].0, Vec2::ZERO, 30.0, 60);
    let energy = scene.energy();
    scene.run(600);
    let momentum = |it: &BodyDef| {
        it.properties.inertia * it.state.spin
            + it.properties.mass * it.state.position.cross(it.state.velocity)
    };
    assert_near(scene.dynamic().map(momentum).sum(), 30.0, 0.05);
    assert_near(scene.energy() / energy, 1.0, 2e-3);
    let [a, b] = wheels.map(|(body, _)| scene.state(body).angle - scene.state(carrier).angle);
    assert_near(a + 3.0 * b, 0.0, 1e-3);
}

#[test]
fn a_gear_closes_the_error_that_it_is_sent_with_and_follows_a_kinematic_wheel() {
    let mut scene = weightless();
    let wheels = [wheel(&mut scene, WORLD, 0.0, 1.0), wheel(&mut scene, WORLD, 3.0, 1.0)];
    gear(&mut scene, wheels, 2.0);
    scene.supplement.joints[0].error = 0.1;
    let driver = &mut scene.batch.added_bodies[0];
    (driver.properties.kind, driver.state.spin) = (BodyKind::KINEMATIC, 0.02);
    scene.run(300);
    assert_near(scene.state(wheels[1].0).angle, -0.5 * (0.1 + 0.1), 1e-3);
}

#[test]
fn an_atwood_machine_accelerates_by_its_masses_and_ratio() {
    for (load, ratio) in [(2.0, 1.0), (2000.0, 1.0), (3.0, 2.0), (0.001, 0.5), (4.0, 4.0)] {
        let mut scene = Sandbox::new(&[]);
        let ends = [mass(&mut scene, v(0.0, -30.0), 1.0, 1.0), mass(&mut scene, v(2.0, -30.0), load, load)];
        pulley(&mut scene, ends, [Vec2::ZERO, v(2.0, 0.0)], ratio);
        scene.run(24);
        let rising = 10.0 * (load / ratio - 1.0) / (1.0 + load / (ratio * ratio));
        assert_near(scene.state(ends[0]).velocity.y, 0.4 * rising, 2e-3);
        assert_near(scene.state(ends[1]).position.y, -30.0 - 0.08 * rising / ratio, 1e-3);
        assert_near(scene.output.reactions[0].force, 10.0 + rising, 0.01);
    }
}

#[test]
fn swinging_loads_keep_their_rope_and_their_energy() {
    let (mut scene, grounds) = (Sandbox::new(&[]), [Vec2::ZERO, v(8.0, 0.0)]);
    let ends = [mass(&mut scene, v(1.0, -6.0), 1.0, 1.0), mass(&mut scene, v(9.0, -6.0), 1.0, 1.0)];
    let (rope, energy) = (pulley(&mut scene, ends, grounds, 1.0), scene.energy());
    for _ in 0..600 {
        scene.run(1);
        assert_near(rope_length(&scene, ends, grounds, 1.0), rope, 1e-3);
        assert_near(scene.energy(), energy, 0.01);
    }
}

#[test]
fn a_load_that_is_pulled_up_to_its_wheel_stops_the_other() {
    for (load, x) in [(2.0, 0.0), (100.0, 0.0), (2.0, 0.6), (1000.0, 0.6)] {
        let mut scene = Sandbox::new(&[]);
        let ends = [
            mass(&mut scene, v(x, -f32::sqrt(1.0 - x * x)), 1.0, 1.0),
            mass(&mut scene, v(2.0, -1.0), load, load),
        ];
        pulley(&mut scene, ends, [Vec2::ZERO, v(2.0, 0.0)], 1.0);
        let energy = scene.energy();
        for _ in 0..300 {
            scene.run(1);
            assert!(scene.state(ends[1]).position.y > -2.01 && scene.energy() < energy + 0.01 * load);
        }
        // One that swings has too much angular momentum to get there.
        if x == 0.0 {
            assert_near(scene.state(ends[1]).position.y, -1.99, 0.002);
            assert!(scene.state(ends[1]).asleep.is_on());
        }
    }
}

#[test]
fn a_friction_joint_stops_a_body_in_the_same_distance_in_every_direction() {
    for (degrees, anchor) in [0.0_f32, 10.0, 45.0, 200.0].into_iter().flat_map(|it| [(it, 0.0), (it, 0.3)]) {
        let (mut scene, direction) = (weightless(), Rotation::new(degrees.to_radians()).apply(Vec2::X));
        let body = scene.add(Vec2::ZERO, &[block(1.0, 1.0)], |def| def.state.velocity = direction * 6.0);
        let more = JointSupplement { max_force: 3.0, max_torque: 5.0, ..Default::default() };
        scene.link(JointKind::FRICTION, [WORLD, body], more);
        scene.batch.added_joints[0].frame_b.anchor.x = anchor;
        scene.run(200);
        assert_near((scene.state(body).position - direction * 6.0).length(), 0.0, 0.02);
        assert!(scene.state(body).asleep.is_on());
    }
}

#[test]
fn a_friction_joint_holds_on_a_turntable_until_that_takes_too_much_force() {
    for (max_force, holds) in [(8.2, true), (7.8, false)] {
        let mut scene = weightless();
        let table = scene
            .add(Vec2::ZERO, &[], |def| (def.properties.kind, def.state.spin) = (BodyKind::KINEMATIC, 2.0));
        let body = scene.add(v(2.0, 0.0), &[], |def| (def.state.velocity.y, def.state.spin) = (4.0, 2.0));
        let more = JointSupplement { max_force, max_torque: 1.0, ..Default::default() };
        scene.link(JointKind::FRICTION, [table, body], more);
        scene.run(600);
        let slip = (scene.state(body).position - Rotation::new(20.0).apply(v(2.0, 0.0))).length();
        assert!(if holds { slip < 2e-3 } else { slip > 1.0 }, "{slip} m with {max_force} N");
    }
}

#[test]
fn a_friction_joint_holds_a_light_tray_under_a_heavy_load() {
    let mut scene = Sandbox::new(&[]);
    let tray = scene.add(Vec2::ZERO, &[block(2.0, 0.2)], |_| ());
    scene.add(v(0.0, 0.6), &[block(1.0, 1.0)], |def| {
        (def.properties.mass, def.properties.inertia) = (1000.0, 167.0)
    });
    let more = JointSupplement { max_force: 11_000.0, max_torque: 1000.0, ..Default::default() };
    scene.link(JointKind::FRICTION, [WORLD, tray], more);
    scene.run(120);
    assert_near(scene.state(tray).position.y, 0.0, 2e-4);
}

#[test]
fn a_motor_joint_reaches_its_target_without_overshoot_and_holds_a_load() {
    for (load, strength) in [(1.0, 2.0), (1000.0, 3.0), (1.0, 1e6), (0.01, 30.0)] {
        let mut scene = Sandbox::new(&[]);
        let (body, target) =
            (mass(&mut scene, Vec2::ZERO, load, load), JointFrame { anchor: v(3.0, -2.0), angle: 2.0 });
        let (max_force, max_torque) = (10.0 * load * strength, load * strength);
        scene.link(
            JointKind::MOTOR,
            [WORLD, body],
            JointSupplement { target, max_force, max_torque, ..Default::default() },
        );
        for _ in 0..300 {
            scene.run(1);
            let BodyState { position, angle, .. } = scene.state(body);
            assert!(
                position.x < 3.02 && position.y > -2.02 && angle < 2.02,
                "{position:?} {angle} with {strength}"
            );
        }
        assert_near((scene.state(body).position - target.anchor).length(), 0.0, 1e-4);
        assert_near(scene.state(body).angle, 2.0, 1e-4);
    }
}

#[test]
fn a_motor_joint_that_is_too_weak_gives_all_its_force() {
    let mut scene = Sandbox::new(&[]);
    let body = mass(&mut scene, Vec2::ZERO, 1.0, 1.0);
    scene.link(JointKind::MOTOR, [WORLD, body], JointSupplement { max_force: 9.0, ..Default::default() });
    scene.run(60);
    assert_near(scene.state(body).velocity.y, -1.0, 1e-3);
    assert_near(scene.output.reactions[0].force, 9.0, 1e-3);
}

#[test]
fn a_batch_that_breaks_the_rules_of_linkages_is_refused() {
    let mut scene = weightless();
    let wheels = [wheel(&mut scene, WORLD, 0.0, 1.0), wheel(&mut scene, WORLD, 3.0, 1.0)];
    gear(&mut scene, wheels, 1.0);
    let def = scene.batch.added_joints[2];
    scene.run(1);
    let removal = Batch { removed_joints: &[wheels[1].1], ..Batch::default() };
    assert!(scene.engine.apply(&removal).unwrap_err().message.contains("is removed before its gear"));
    let change = Batch { changed_joints: &[def], ..Batch::default() };
    assert!(scene.engine.apply(&change).unwrap_err().message.contains("has no supplement"));
}
