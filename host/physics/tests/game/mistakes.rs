//! What a game is told when it gets something wrong.

use crate::*;

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}

#[test]
fn a_handle_never_names_another_body() -> Outcome {
    let ((mut world, _), (twin, foreign)) = (with_floor(), with_floor());
    let old = world.add_body(ball(0.0, 1.0))?;
    world.remove_body(old)?;
    let new = world.add_body(ball(0.0, 1.0))?;
    refused(world.set_spin(old, 1.0), ErrorKind::Stale, "body 1 has been removed");
    refused(world.remove_body(foreign), ErrorKind::Stale, "another world");
    refused(twin.body(new), ErrorKind::Stale, "another world");
    refused(world.body(BodyId::from_bits(0)), ErrorKind::Stale, "no such body");
    refused(
        world.add_joint(Joint::weld(old, new, [0.0, 0.0])),
        ErrorKind::Stale,
        "cannot add the joint: body 1",
    );
    assert_eq!(world.body(BodyId::from_bits(new.to_bits()))?.id().number(), 2);
    Ok(())
}

#[test]
fn a_handle_from_a_discarded_future_holds_only_if_that_future_comes_again() -> Outcome {
    let (mut world, _) = with_floor();
    let saved = world.snapshot()?;
    let first = world.add_body(ball(0.0, 1.0))?;
    world.restore(&saved)?;
    refused(world.body(first), ErrorKind::Stale, "rolled back");
    assert_ne!(world.add_body(ball(0.0, 2.0))?, first);
    refused(world.remove_body(first), ErrorKind::Stale, "rolled back");
    world.restore(&saved)?;
    assert_eq!(world.add_body(ball(0.0, 1.0))?, first);
    Ok(())
}

#[test]
fn each_bad_value_is_named() -> Outcome {
    let (mut world, floor) = with_floor();
    let body = world.add_body(ball(0.0, 1.0).name("doll.head"))?;
    let (nan, invalid) = (f32::NAN, ErrorKind::Invalid);
    let bow_tie = Shape::polygon([[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 2.0], [-1.0, 1.0]]);
    for (body, words) in [
        (Body::dynamic(Shape::circle(nan)), "`circle` must be finite, and has NaN"),
        (
            ball(0.0, 0.0).shape(bow_tie).name("tie"),
            r#"body "tie": shape 2 of 2: `polygon` crosses itself near [1, 1]"#,
        ),
        (Body::dynamic(Shape::polygon([[0.0, 0.0]; 0])), "at least three points"),
        (Body::dynamic(Shape::rectangle(-1.0, 1.0)), "`rectangle` must have a size above zero"),
        (Body::dynamic(Shape::segment([0.0, 0.0], [1.0, 0.0])), "no mass"),
        (Body::dynamic(Shape::circle(1.0).friction(-1.0)), "`friction`"),
        (ball(nan, 0.0), "`position` must be a finite number"),
        (ball(0.0, 0.0).name("floor"), "`name` is taken"),
        (ball(0.0, 0.0).character(Character::new(1.0, 1.0).max_slope(45.0)), "is in radians"),
        (Body::fixed(Shape::circle(1.0)).spin(1.0), "make it kinematic"),
    ] {
        refused(world.add_body(body), invalid, words);
    }
    refused(world.add_ragdoll(Ragdoll::new(2.0).name("doll")), invalid, "`name` is taken");
    refused(world.add_joint(Joint::weld(body, BodyId::WORLD, [0.0, 0.0])), invalid, "first body");
    refused(world.add_joint(Joint::weld(floor, body, [0.0, 0.0]).motor(1.0, 1.0)), invalid, "on a weld");
    refused(world.set_velocity(floor, [1.0, 0.0]), invalid, "make it kinematic");
    refused(world.apply_impulse(body, [1e30, 0.0]), invalid, "`impulse` is too large");
    refused(world.apply_force_at(body, [1.0, 0.0], [nan, 0.0]), invalid, "`point`");
    refused(world.jump(body), invalid, "doll.head: `body` is not a character");
    refused(world.advance(nan), invalid, "`seconds`");
    refused(world.cast_ray([0.0, 0.0], [f32::INFINITY, 0.0], Filter::ALL), invalid, "`to`");
    refused(
        world.set_friction((body, "toe"), 0.0),
        ErrorKind::NotFound,
        r#"no shape of doll.head is named "toe""#,
    );
    refused(world.set_engine("builtin:substep=2"), ErrorKind::Engine, "no setting `substep`");
    assert_eq!((world.bodies().count(), world.joints().count()), (2, 0));
    world.step()?;
    assert!(!world.events().any(|event| matches!(event, Event::EngineFailed(_))));
    Ok(())
}

#[test]
fn an_angle_that_looks_like_degrees_gives_one_notice() -> Outcome {
    let mut world = World::new();
    let door = world.add_body(ball(0.0, 0.0).angle(90f32.to_radians()))?;
    world.add_joint(Joint::prismatic(BodyId::WORLD, door, [0.0, 0.0], [1.0, 0.0]).limits(-45.0, 45.0))?;
    world.set_angle(door, 12.3)?;
    assert!(world.notices().is_empty());
    world.add_joint(Joint::revolute(BodyId::WORLD, door, [0.0, 0.0]).limits(-45.0, 45.0))?;
    world.set_angle(door, 90.0).and(world.set_angle(door, 180.0))?;
    let told = |start: &str| format!("{start}, which looks like degrees. Angles are in radians");
    assert_eq!(world.notices(), [told("a hinge's `limits` was given -45"), told("`set_angle` was given 90")]);
    Ok(())
}
