//! Events, and the handles in them.

use crate::*;

#[test]
fn a_removed_body_ends_its_contacts_and_is_still_described() -> Outcome {
    let (mut world, floor) = with_floor();
    world.measure_impacts(true);
    let vase = Body::dynamic(Shape::circle(0.5).name("foot")).at([2.0, 1.5]).mass(2.0);
    let vase = world.add_body(vase.name("vase").user_data(7))?;
    let events = run(&mut world, 2.0);
    let [Event::ContactBegin(landing)] = &events[..] else { panic!("{events:?}") };
    let (impact, speed) = (landing.impact()?, (2.0 * 9.81f32).sqrt());
    near(impact.speed, speed, 0.05);
    near(impact.impulse, 2.0 * speed, 0.1);
    near(impact.point.x, 2.0, 0.01);

    world.remove_body(vase)?;
    let events = run(&mut world, 0.1);
    let [Event::ContactEnd(end), removal] = &events[..] else { panic!("{events:?}") };
    let side = end.other(floor).unwrap();
    assert_eq!(
        (side.body, side.user_data, side.name(), side.shape_name()),
        (vase, 7, Some("vase"), Some("foot"))
    );
    assert_eq!(*removal, Event::Removed { body: vase, user_data: 7 });
    assert!(end.impact().is_err() && end.other(BodyId::WORLD).is_none());
    world.add_body(ball(0.0, 9.0).name("vase")).map(drop)
}

#[test]
fn a_pool_gives_each_spawn_a_handle_of_its_own() -> Outcome {
    let (mut world, _) = with_floor();
    run(&mut world, 5.0);
    let drop = Body::dynamic(Shape::circle(0.05)).at([0.0, 0.5]).velocity([0.0, -9.0]).user_data(3);
    let rain = world.add_emitter(Emitter::new(drop.name("rain")).rate(10.0).cap(1).remove_on_contact())?;
    assert_eq!(world.find_emitter("rain")?, rain);
    let events = run(&mut world, 0.98);
    assert_eq!(events.len(), 40);
    let mut seen = Vec::new();
    for life in events.chunks(4) {
        let &[
            Event::Spawned { body, emitter },
            Event::ContactBegin(ref begin),
            Event::ContactEnd(ref end),
            ref last,
        ] = life
        else {
            panic!("{life:?}")
        };
        assert_eq!((emitter, begin.b.body, end.b.body), (rain, body, body));
        assert_eq!(*last, Event::Removed { body, user_data: 3 });
        assert!(!seen.contains(&body));
        seen.push(body);
    }
    world.set_emitter_rate(rain, 0.0)?;
    assert_eq!(run(&mut world, 1.0), []);
    let last = world.spawn(rain, [0.0, 50.0], [0.0, 0.0])?.unwrap();
    assert!(seen.iter().all(|&old| world.remove_body(old).is_err()) && world.body(last).is_ok());
    assert_eq!(world.spawn(rain, [0.0, 50.0], [0.0, 0.0])?, None);
    Ok(())
}

#[test]
fn a_rate_that_is_set_in_every_tick_keeps_its_pace() -> Outcome {
    let mut world = weightless();
    let exhaust = world.add_emitter(Emitter::new(ball(0.0, 0.0)).lifetime(0.01))?;
    let mut count = 0;
    for tick in 0..1200 {
        world.set_emitter_rate(exhaust, [4.0, 6.0][tick % 2])?;
        world.step()?;
        count += world.events().filter(|event| matches!(event, Event::Spawned { .. })).count();
    }
    assert!(count.abs_diff(50) <= 1, "{count}");
    Ok(())
}

#[test]
fn a_joint_that_breaks_says_so() -> Outcome {
    let mut world = World::new();
    let lamp = world.add_body(ball(0.0, 0.0).mass(1.0))?;
    let joint = world.add_joint(Joint::revolute(BodyId::WORLD, lamp, [0.0, 1.0]).break_force(15.0))?;
    assert_eq!(run(&mut world, 0.2), []);
    world.set_mass(lamp, 2.0)?;
    assert_eq!(run(&mut world, 0.2), [Event::JointBroke { joint }]);
    assert!(world.joint(joint).is_err());
    Ok(())
}
