//! Each kind of joint holds what its docs say.

use crate::*;

#[test]
fn a_hinge_is_driven_to_limits_that_can_be_changed_and_drives_a_gear() -> Outcome {
    let mut world = weightless();
    let [small, large] = [0.0, 3.0].map(|x| world.add_body(ball(x, 0.0).angle(1.0)).unwrap());
    let first = Joint::revolute(BodyId::WORLD, small, [0.0, 0.0]).limits(-0.5, 1.0).motor(2.0, 10.0);
    let first = world.add_joint(first.name("drive"))?;
    let second = world.add_joint(Joint::revolute(BodyId::WORLD, large, [3.0, 0.0]))?;
    let gear = world.add_joint(Joint::gear(first, second, 2.0))?;
    for high in [1.0, 2.5, 0.25] {
        world.set_limits(world.find_joint("drive")?, -0.5, high)?;
        run(&mut world, 3.0);
        near(world.joint(first)?.coordinate(), high, 0.01);
        near(world.body(small)?.angle(), 1.0 + high, 0.01);
        near(world.joint(second)?.coordinate(), -high / 2.0, 0.01);
    }
    world.remove_body(large)?;
    assert!(world.joint(second).is_err() && world.joint(gear).is_err());
    assert_eq!(Vec::from_iter(world.joints().map(JointRef::bodies)), [[BodyId::WORLD, small]]);
    Ok(())
}

#[test]
fn a_rope_winds_in_a_spring_sags_and_a_pulley_lifts() -> Outcome {
    let mut world = World::new();
    let [hook, wheel, light, heavy, welded] =
        [0.0, 5.0, 10.0, 15.0, 20.0].map(|x| world.add_body(ball(x, 0.0)).unwrap());
    let rope =
        world.add_joint(Joint::distance(BodyId::WORLD, hook, [0.0, 2.0], [0.0, 0.5]).limits(0.0, 3.0))?;
    world.add_joint(
        Joint::wheel(BodyId::WORLD, wheel, [5.0, 0.0], [0.0, 1.0]).spring(1.0, 1.0).motor(3.0, 9.0),
    )?;
    world.add_joint(Joint::pulley(
        light,
        heavy,
        [[10.0, 0.0], [15.0, 0.0]],
        [[10.0, 90.0], [15.0, 90.0]],
        1.0,
    ))?;
    world.add_joint(Joint::weld(BodyId::WORLD, welded, [21.0, 0.0]))?;
    world.set_mass(heavy, 3.0 * world.body(light)?.mass())?;
    run(&mut world, 2.0);
    let y = |world: &World, body| world.body(body).unwrap().position().y;
    near(y(&world, hook), -1.5, 0.01);
    near(y(&world, wheel), -9.81 / std::f32::consts::TAU.powi(2), 0.01);
    near(world.body(wheel)?.spin(), 3.0, 0.01);
    near(y(&world, light), 9.81, 0.1);
    near(y(&world, welded), 0.0, 0.01);
    for step in 0..120 {
        world.set_limits(rope, 0.0, 3.0 - step as f32 / 119.0)?;
        world.step()?;
    }
    run(&mut world, 1.0);
    near(y(&world, hook), -0.5, 0.01);
    Ok(())
}

#[test]
fn a_drive_reaches_its_target_and_friction_stops_a_puck() -> Outcome {
    let mut world = weightless();
    let hand = world.add_body(ball(0.0, 5.0))?;
    let puck = world.add_body(ball(0.0, 0.0).mass(1.0).velocity([2.0, 0.0]))?;
    let drive = world.add_joint(Joint::drive(BodyId::WORLD, hand, 100.0, 100.0))?;
    world.add_joint(Joint::friction(BodyId::WORLD, puck, 1.0, 1.0))?;
    world.set_target(drive, [2.0, 6.0], 1.0)?;
    run(&mut world, 4.0);
    near((world.body(hand)?.position() - Vec2::new(2.0, 6.0)).length(), 0.0, 0.01);
    near(world.body(hand)?.angle(), 1.0, 0.01);
    near(world.body(puck)?.position().x, 2.0, 0.02);
    Ok(())
}

#[test]
fn speeds_and_limits_read_back_in_pixels() -> Outcome {
    let mut world = World::in_pixels(50.0, YAxis::Down)?;
    let at = [0.0, 0.0];
    let joints: [fn(BodyId, BodyId) -> Joint; 4] = [
        |a, b| Joint::revolute(a, b, [0.0, 0.0]),
        |a, b| Joint::wheel(a, b, [0.0, 0.0], [0.0, 1.0]),
        |a, b| Joint::prismatic(a, b, [30.0, 0.0], [1.0, 2.0]),
        |a, b| Joint::distance(a, b, [-30.0, 9.0], [5.0, 5.0]),
    ];
    for joint in joints {
        let disc = || Shape::circle(25.0).mask(0);
        let a = world.add_body(Body::kinematic(disc()).at(at).velocity([20.0, 0.0]).spin(0.5))?;
        let b = world.add_body(Body::dynamic(disc()).at(at))?;
        let joint = world.add_joint(joint(a, b).motor(3.0, 1e4))?;
        run(&mut world, 0.5);
        near(world.joint(joint)?.speed(), 3.0, 0.1);
        assert_eq!(world.joint(joint)?.limits(), None);
        world.set_limits(joint, 0.0, 100.0)?;
        assert_eq!(world.joint(joint)?.limits(), Some([0.0, 100.0]));
    }
    Ok(())
}

#[test]
fn a_joint_keeps_its_load_asleep_and_through_rollback_and_passes_it_to_no_other() -> Outcome {
    let mut world = World::new();
    let sign = world.add_body(ball(2.0, 0.0).mass(3.0))?;
    let bracket = Joint::weld(BodyId::WORLD, sign, [0.0, 0.0]);
    let first = world.add_joint(bracket.clone())?;
    assert!(world.joint(first)?.force().unwrap_err().to_string().contains("measure_joints"));
    world.measure_joints(true);
    run(&mut world, 3.0);
    let asleep = world.snapshot()?;
    world.set_enabled(sign, false)?;
    assert_eq!(world.joint(first)?.force()?, 0.0);
    world.remove_joint(first).and(world.set_enabled(sign, true))?;
    let second = world.add_joint(bracket)?;
    assert_eq!(world.joint(second)?.force()?, 0.0);
    world.restore(&asleep)?;
    assert!(world.body(sign)?.is_asleep());
    near(world.joint(first)?.force()?, 3.0 * 9.81, 0.1);
    near(world.joint(first)?.torque()?, 6.0 * 9.81, 0.2);
    Ok(())
}
