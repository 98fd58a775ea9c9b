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
