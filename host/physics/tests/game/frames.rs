//! Frames of any length: the accumulator, held inputs, events and poses.

use std::collections::HashMap;

use crate::*;

#[test]
fn forces_walks_and_events_do_not_depend_on_the_frame_rate() {
    let play = |fps: f32| {
        let (mut world, _) = with_floor();
        let rocket = world.add_body(ball(-9.0, 0.5)).unwrap();
        let hero = world.add_body(ball(0.0, 0.5).character(Character::new(5.0, 1.0))).unwrap();
        world.add_body(Body::fixed(Shape::circle(0.2).sensor()).at([2.0, 0.5])).unwrap();
        let mut events = Vec::new();
        while world.ticks() < 120 {
            world.apply_force(rocket, [0.0, 20.0]).and(world.walk(hero, 1.0)).unwrap();
            world.advance(1.0 / fps).unwrap();
            events.extend(world.events().map(|event| format!("{event:?}")));
        }
        (world.ticks(), world.hash(), events)
    };
    let usual = play(120.0);
    assert!(usual.2.iter().any(|event| event.starts_with("SensorEnd")));
    for fps in [30.0, 60.0, 144.0, 1000.0] {
        assert_eq!(play(fps), usual, "at {fps} frames a second");
    }
}

#[test]
fn a_force_in_a_frame_that_takes_no_tick_acts_for_that_frame() -> Outcome {
    let mut world = World::new();
    let puck = world.add_body(ball(0.0, 0.0).mass(2.0))?;
    world.apply_force(puck, [100.0, 0.0])?;
    assert_eq!(world.advance(0.004)?, 0);
    world.advance(0.05)?;
    assert!((world.body(puck)?.velocity().x - 0.2).abs() < 1e-5);
    Ok(())
}

#[test]
fn a_force_in_a_stalled_frame_that_takes_no_tick_acts_for_what_is_counted_of_it() -> Outcome {
    for (hz, stall) in [(10.0, 0.07), (10.0, 5.0), (15.0, 1.0)] {
        let mut world = World::new();
        world.set_hz(hz)?;
        let puck = world.add_body(ball(0.0, 0.0).mass(2.0))?;
        world.apply_force(puck, [100.0, 0.0])?;
        assert_eq!(world.advance(stall)?, 0);
        assert_eq!(world.advance(0.05)?, 1);
        assert!((world.body(puck)?.velocity().x - 3.0).abs() < 1e-4, "{hz} Hz, {stall} s");
    }
    Ok(())
}

#[test]
fn a_velocity_that_is_set_replaces_earlier_impulses_and_not_later_ones() -> Outcome {
    let mut world = World::new();
    let puck = world.add_body(ball(0.0, 0.0).mass(2.0))?;
    world.apply_impulse_at(puck, [10.0, 0.0], [0.0, 0.5])?;
    world.set_velocity(puck, [1.0, 0.0])?;
    world.apply_impulse(puck, [1.0, 0.0])?;
    world.step()?;
    assert!(world.body(puck)?.velocity().x == 1.5 && world.body(puck)?.spin() < -1.0);
    Ok(())
}

#[test]
fn a_velocity_that_is_set_replaces_an_earlier_explosion() -> Outcome {
    let mut world = World::new();
    let puck = world.add_body(ball(0.0, 0.0))?;
    world.explode([-2.0, 0.0], 5.0, 10.0)?;
    world.set_velocity(puck, [1.0, 0.0])?;
    world.step()?;
    assert_eq!(world.body(puck)?.velocity().x, 1.0);
    Ok(())
}

#[test]
fn a_slow_ball_bounces_above_the_threshold_that_is_set() -> Outcome {
    let mut world = World::in_pixels(400.0, YAxis::Down)?;
    world.set_gravity([0.0, 0.0])?;
    world.set_bounce_threshold(10.0)?;
    world.add_body(Body::fixed(Shape::segment([30.0, -99.0], [30.0, 99.0])))?;
    let ball = world.add_body(Body::dynamic(Shape::circle(11.0).restitution(1.0)).velocity([100.0, 0.0]))?;
    (0..60).try_for_each(|_| world.step())?;
    assert!((world.body(ball)?.velocity().x + 100.0).abs() < 1.0);
    Ok(())
}

/// Its motor takes it from rest to full speed within a tick, so its velocity did not foretell the blow.
#[test]
fn a_flipper_strikes_the_ball_at_any_speed() -> Outcome {
    for (speed, place) in [30.0, 50.0, 60.0, 80.0].into_iter().flat_map(|it| (0..10).map(move |n| (it, n))) {
        let mut world = World::new();
        world.set_gravity([0.0, 0.0])?;
        let flipper =
            world.add_body(Body::dynamic(Shape::capsule([0.0, 0.0], [0.75, 0.0], 0.05)).mass(1.0))?;
        world.add_joint(
            Joint::revolute(BodyId::WORLD, flipper, [0.0, 0.0]).limits(0.0, 1.0).motor(speed, 1e4),
        )?;
        let along = Vec2::new(1.0, 0.33 + 0.06 * place as f32).direction().unwrap();
        let ball =
            world.add_body(Body::dynamic(Shape::circle(0.135)).mass(0.08).at(along * 0.65).bullet())?;
        (0..12).try_for_each(|_| world.step())?;
        let share = along.cross(world.body(ball)?.velocity()) / (0.65 * speed);
        assert!(share > 0.5, "at {speed} rad/s, place {place}: {share} of the flipper's speed");
    }
    Ok(())
}

#[test]
fn poses_move_evenly_between_ticks_and_jump_with_a_teleport() -> Outcome {
    let mut world = weightless();
    world.set_hz(20.0)?;
    let top = Body::dynamic(Shape::circle(0.5).offset([1.0, 0.0])).velocity([2.0, 0.0]).spin(1.0);
    let top = world.add_body(top)?;
    for frame in 1..=100 {
        world.advance(0.007)?;
        let (time, pose) = ((0.007 * frame as f32 - 0.05).max(0.0), world.body(top)?.pose());
        near(pose.angle, time, 1e-3);
        near(pose.position.x, 1.0 + 2.0 * time - time.cos(), 1e-3);
        assert!(world.poses() == [pose] || world.ticks() == 0);
    }
    world.set_position(top, [50.0, 0.0])?;
    near(world.poses()[0].position.x, 50.0, 1e-4);
    Ok(())
}

#[test]
fn sprites_that_follow_the_poses_are_always_where_their_bodies_are() -> Outcome {
    let (mut world, floor) = with_floor();
    let mut random = fastrand::Rng::with_seed(1);
    let mut bodies = Vec::from_iter((0..12).map(|it| world.add_body(ball(2.0 * it as f32, 1.0)).unwrap()));
    bodies.push(world.add_body(ball(-9.0, 1.0).character(Character::new(5.0, 1.0)))?);
    let lift = world.add_body(Body::kinematic(Shape::circle(1.0)).at([0.0, 50.0]))?;
    world.add_emitter(Emitter::new(ball(-20.0, 1.0)).rate(1.0).lifetime(1.5))?;
    let (mut sprites, mut shortest) = (HashMap::new(), usize::MAX);
    for _ in 0..1500 {
        match random.u8(..60) {
            0 => world.apply_impulse(bodies[random.usize(..13)], [0.0, 2.0])?,
            1 => world.set_position(bodies[random.usize(..13)], [random.f32() * 80.0, 2.0])?,
            2 => world.set_velocity(lift, [f32::from(random.bool()), 0.0])?,
            3 if random.u8(..9) == 0 => world.set_position(floor, [random.f32(), -1.0])?,
            _ => {}
        }
        for _ in 0..[1, 1, 1, 0, 30][random.usize(..5)] {
            world.advance(random.f32() * random.f32() * 0.03)?;
        }
        let listed = HashMap::<_, _>::from_iter(world.poses().iter().map(|pose| (pose.body, *pose)));
        assert_eq!(listed.len(), world.poses().len());
        shortest = shortest.min(listed.len());
        sprites.extend(listed);
        world.bodies().for_each(|body| assert_eq!(sprites[&body.id()], body.pose()));
    }
    assert!(shortest <= 3, "what rests is left out, and yet there were always {shortest}");
    Ok(())
}

#[test]
fn debug_lines_trace_each_outline() -> Outcome {
    let tau = std::f32::consts::TAU;
    for (shape, length) in [
        (Shape::circle(1.0), tau + 1.0),
        (Shape::capsule([0.0, 0.0], [0.0, 3.0], 1.0), tau + 6.0),
        (Shape::rectangle(4.0, 3.0).round(1.0).rotation(0.3), tau + 6.0),
        (Shape::closed_chain([[0.0, 0.0], [3.0, 0.0], [3.0, 4.0]]), 12.0),
    ] {
        let (mut world, mut sum) = (World::new(), 0.0);
        let body = world.add_body(Body::fixed(shape).at([5.0, 5.0]).angle(1.0))?;
        world.debug_lines(|line| {
            sum += (line.to - line.from).length();
            assert_eq!(world.overlap_shape(&Shape::circle(1e-3), line.to, Filter::ALL), Ok(vec![line.body]));
            assert_eq!(line.body, body);
        });
        near(sum, length, 0.03);
    }
    Ok(())
}

#[test]
fn accumulating_and_stepping_gives_the_poses_of_advancing() -> Outcome {
    let mut worlds = [World::new(), World::new()];
    let balls = worlds.each_mut().map(|world| world.add_body(ball(0.0, 0.0)).unwrap());
    let [whole, by_tick] = &mut worlds;
    for seconds in [0.02, 0.001, 0.003, 0.03, 0.0, 1.0] {
        whole.advance(seconds)?;
        (0..by_tick.accumulate(seconds)?).try_for_each(|_| by_tick.step())?;
        assert_eq!(whole.poses()[0].position, by_tick.poses()[0].position);
    }
    by_tick.accumulate(0.001)?;
    by_tick.step()?;
    assert_eq!(by_tick.poses()[0].position, by_tick.body(balls[1])?.position());
    Ok(())
}
