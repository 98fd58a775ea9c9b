//! Making, reading and changing bodies, and queries about them.

use crate::*;

/// Uses every call that takes a length, in a world with so many of those to the metre. Returns metres.
fn tour(scale: f32) -> Result<Vec<f32>, Error> {
    let at = |x: f32, y: f32| [x * scale, y * scale];
    let mut world = World::in_pixels(scale, YAxis::Up)?;
    world.measure_impacts(true);
    let belt = Shape::rectangle(60.0 * scale, 2.0 * scale).round(0.25 * scale).surface_speed(scale);
    let floor = world.add_body(Body::fixed(belt.offset(at(0.0, -1.0))))?;
    let cup = Shape::polygon([at(-1.0, 1.0), at(-1.0, 0.0), at(1.0, 0.0), at(1.0, 1.0), at(0.0, 0.5)]);
    let cup = Body::dynamic(cup).at(at(0.0, 1.0)).velocity(at(1.0, 0.0)).center_of_mass(at(0.0, 0.25));
    let cup = world.add_body(cup.name("cup"))?;
    let figure = Shape::capsule(at(0.0, 0.5), at(0.0, 1.5), 0.5 * scale);
    let gait = Character::new(2.0 * scale, scale).step_height(0.25 * scale);
    let hero = world.add_body(Body::dynamic(figure).at(at(10.0, 0.0)).character(gait))?;
    let disc = |x, y| Body::dynamic(Shape::circle(0.5 * scale)).at(at(x, y));
    let [bob, lift, left, right, hand] =
        [1, 2, 3, 4, 5].map(|x| world.add_body(disc(-4.0 * x as f32, 8.0)).unwrap());
    let rope = Joint::distance(BodyId::WORLD, bob, at(-3.0, 10.0), at(-4.0, 8.0)).length(scale);
    let rope = world.add_joint(rope.spring(2.0, 0.5).limits(0.0, 4.0 * scale))?;
    let rail = Joint::prismatic(floor, lift, at(-8.0, 8.0), [0.0, 1.0]).motor(scale, 100.0);
    let rail = world.add_joint(rail)?;
    world.add_joint(Joint::pulley(
        left,
        right,
        [at(-12.0, 8.0), at(-16.0, 8.0)],
        [at(-12.0, 12.0), at(-16.0, 12.0)],
        2.0,
    ))?;
    let drive = world.add_joint(Joint::drive(BodyId::WORLD, hand, 100.0, 100.0))?;
    world.add_ragdoll(Ragdoll::new(2.0 * scale).at(at(20.0, 2.0)).velocity(at(1.0, 0.0)))?;
    world.add_fluid(Fluid::rectangle(at(18.0, 0.0), at(28.0, 3.0)).current(at(0.5, 0.0)))?;
    let gun = world.add_emitter(Emitter::new(disc(0.0, 30.0)).rate(2.0).spread(at(1.0, 1.0), 0.5, scale))?;
    world.spawn(gun, at(5.0, 30.0), at(1.0, 2.0))?;
    world.set_limits(rail, 0.0, 0.5 * scale)?;
    world.set_motor(rail, 2.0 * scale, 100.0)?;
    world.set_target(drive, at(-21.0, 9.0), 1.0)?;
    world.set_surface_speed(floor, 0.5 * scale)?;
    world.set_gravity(at(0.0, -8.0))?;
    world.apply_impulse_at(cup, [0.1, 0.0], at(0.0, 2.0))?;
    world.explode(at(-5.0, 8.0), 2.0 * scale, 1.0)?;
    world.grab(left, at(-12.0, 8.25))?;
    world.drag(at(-12.0, 9.0))?;
    let mut lengths = Vec::new();
    for tick in 0..120 {
        world.walk(hero, 1.0)?;
        if tick == 60 {
            world.jump(hero)?;
        }
        world.step()?;
        for event in world.events() {
            if let Event::ContactBegin(contact) = event {
                lengths.extend([contact.impact()?.point.x, contact.impact()?.speed]);
            }
        }
    }
    let hit = world.cast_shape(&Shape::circle(scale), at(-28.0, 5.0), at(-28.0, -5.0), Filter::ALL)?.unwrap();
    lengths.extend([
        hit.distance,
        hit.point.x,
        world.joint(rope)?.coordinate(),
        world.joint(rail)?.anchors()[1].y,
    ]);
    lengths.extend(world.bodies().flat_map(|it| [it.velocity().x, it.bounds()[1].y, it.center_of_mass().x]));
    lengths.extend(world.poses().iter().flat_map(|pose| [pose.position.x, pose.position.y]));
    world.debug_lines(|line| lengths.push(line.to.x));
    Ok(lengths.into_iter().map(|length| length / scale).collect())
}

#[test]
fn a_world_in_pixels_does_exactly_what_one_in_metres_does() -> Outcome {
    assert_eq!(tour(1.0)?, tour(64.0)?);
    Ok(())
}

#[test]
fn with_y_down_things_fall_stand_and_are_carried_as_the_screen_shows() -> Outcome {
    let mut world = World::in_pixels(50.0, YAxis::Down)?;
    world.add_body(Body::fixed(Shape::rectangle(2000.0, 20.0).surface_speed(100.0)).at([0.0, 410.0]))?;
    let parcel = world.add_body(Body::dynamic(Shape::rectangle(40.0, 40.0)).at([0.0, 300.0]))?;
    let [torso, head, ..] = world.add_ragdoll(Ragdoll::new(90.0).at([-500.0, 300.0]))?;
    assert!(world.body(head)?.position().y < world.body(torso)?.position().y);
    run(&mut world, 2.0);
    near(world.body(parcel)?.position().y, 380.0, 0.5);
    near(world.body(parcel)?.velocity().x, 100.0, 0.5);
    Ok(())
}

#[test]
fn a_concave_polygon_holds_a_ball_in_its_hollow() -> Outcome {
    let mut world = World::new();
    let bowl = [[-3.0, 3.0], [0.0, 0.0], [3.0, 3.0], [3.0, -1.0], [-3.0, -1.0]];
    let bowl = world.add_body(Body::fixed(Shape::polygon(bowl)))?;
    let ball = world.add_body(ball(0.0, 4.0))?;
    run(&mut world, 3.0);
    near(world.body(ball)?.position().y, 0.5 * 2f32.sqrt(), 0.01);
    assert_eq!(world.touching(ball)?, [bowl]);
    assert!(world.overlap_point([0.0, 2.0], Filter::ALL)?.is_empty());
    assert_eq!(world.cast_ray_all([-9.0, 2.0], [9.0, 2.0], Filter::ALL)?.len(), 1);
    Ok(())
}

#[test]
fn pushes_change_momentum_as_their_units_say() -> Outcome {
    let mut world = weightless();
    let body = world.add_body(ball(3.0, 0.0).mass(2.0))?;
    world.apply_impulse_at(body, [0.0, 4.0], [3.5, 0.0])?;
    world.apply_force(body, [240.0, 0.0])?;
    world.apply_torque(body, 30.0)?;
    run(&mut world, 0.5);
    let (body, inertia) = (world.body(body)?, 0.25);
    near(body.velocity().x, 1.0, 1e-4);
    near(body.velocity().y, 2.0, 1e-4);
    near(body.spin(), (2.0 + 0.25) / inertia, 1e-3);
    near((body.to_local(body.to_world([1.0, 2.0])) - Vec2::new(1.0, 2.0)).length(), 0.0, 1e-5);
    Ok(())
}

#[test]
fn filters_kinds_and_enabling_decide_what_holds_and_what_is_found() -> Outcome {
    let (mut world, floor) = with_floor();
    let halves = Body::fixed(Shape::rectangle(2.0, 1.0).name("left"))
        .shape(Shape::rectangle(2.0, 1.0).offset([2.0, 0.0]));
    let shelf = world.add_body(halves.at([0.0, 4.5]))?;
    let [left, right] = [0.0, 2.0].map(|x| world.add_body(ball(x, 5.5)).unwrap());
    run(&mut world, 2.0);
    assert!(world.body(left)?.is_asleep());
    let below = |world: &World, filter| world.cast_ray([0.0, 9.0], [0.0, -9.0], filter).unwrap().unwrap();
    assert_eq!(below(&world, Filter::ALL).body, left);
    assert_eq!(below(&world, Filter::ALL.only(BodyKind::Fixed)).shape_name(), Some("left"));

    world.set_filter((shelf, "left"), 2, 0, 0)?;
    run(&mut world, 2.0);
    near(world.body(left)?.position().y, 0.5, 0.01);
    near(world.body(right)?.position().y, 5.5, 0.01);
    assert_eq!(below(&world, Filter::ALL.mask(1).except(left)).body, floor);

    world.set_kind(left, BodyKind::Kinematic)?;
    world.set_velocity(left, [-1.0, 1.0])?;
    world.set_enabled(shelf, false)?;
    run(&mut world, 2.0);
    near(world.body(left)?.position().y, 2.5, 0.01);
    near(world.body(right)?.position().y, 0.5, 0.01);
    assert_eq!(world.overlap_shape(&Shape::circle(20.0), [0.0, 0.0], Filter::ALL)?, [floor, left, right]);
    Ok(())
}

#[test]
fn a_fluid_can_rise_and_be_removed() -> Outcome {
    let (mut world, _) = with_floor();
    let water = |level| Fluid::rectangle([-9.0, level], [9.0, 0.0]);
    world.add_fluid(water(2.0).name("tide"))?;
    let (tide, buoy) = (world.find_fluid("tide")?, world.add_body(ball(0.0, 2.0))?);
    for level in [2.0, 4.0] {
        world.set_fluid(tide, water(level))?;
        run(&mut world, 20.0);
        near(world.body(buoy)?.position().y, level, 0.05);
    }
    world.remove_fluid(tide)?;
    run(&mut world, 3.0);
    near(world.body(buoy)?.position().y, 0.5, 0.01);
    assert_eq!(world.remove_fluid(tide).unwrap_err().to_string(), "fluid 0 has been removed");
    Ok(())
}

#[test]
fn worlds_move_between_threads_and_do_not_affect_each_other() {
    let hash = |(mut world, threads): (World, u32)| {
        world.set_threads(threads).unwrap();
        run(&mut world, 1.0);
        world.hash()
    };
    let worlds = [1, 1, 2, 1].map(|threads| {
        let (mut world, _) = with_floor();
        (0..30).for_each(|it| _ = world.add_body(ball(0.01 * it as f32, it as f32)).unwrap());
        (world, threads)
    });
    let hashes = worlds.map(|world| std::thread::spawn(move || hash(world))).map(|it| it.join().unwrap());
    assert_eq!(hashes, [hashes[0]; 4]);
}

#[test]
fn inertia_decides_the_spin_and_a_hit_has_the_user_data() -> Outcome {
    let mut world = weightless();
    let disc = world.add_body(ball(0.0, 0.0).mass(2.0))?;
    let flywheel = world.add_body(ball(3.0, 0.0).mass(2.0).inertia(4.0).user_data(9))?;
    near(world.body(disc)?.inertia(), 0.25, 1e-6);
    world.apply_angular_impulse(flywheel, 2.0).and(world.step())?;
    near(world.body(flywheel)?.spin(), 0.5, 1e-6);
    assert_eq!(world.cast_ray([9.0, 0.0], [0.0, 0.0], Filter::ALL)?.map(|hit| hit.user_data), Some(9));
    Ok(())
}
