//! What only a scene can bring: chunks, actions and their conditions.

use crate::allocations::warm_allocations;
use crate::*;

#[test]
fn handles_outlast_the_store_of_far_chunks() -> Outcome {
    let mut world = World::from_text(
        r#"{ "chunks": { "size": 10, "radius": 10, "focus": "camera" }, "camera": { "center": [0, 0], "size": [9, 9] },
             "fluids": [ { "name": "air", "density": 0.001 } ],
             "bodies": [ { "name": "near", "circle": 0.5 }, { "name": "far", "position": [500, 0], "circle": 0.5 },
                         { "name": "bob", "position": [902, 0], "circle": 0.5 } ],
             "joints": [ { "name": "rod", "kind": "distance", "b": "bob", "anchor_a": [900, 0] } ] }"#,
    )?;
    let (near_one, far, rod) = (world.find_body("near")?, world.find_body("far")?, world.find_joint("rod")?);
    world.set_user_data(far, 9).and(world.find_fluid("air"))?;
    assert_eq!(world.overlap_point([500.0, 0.0], Filter::ALL)?, [far]);
    assert_eq!(
        (world.joint(rod)?.coordinate(), world.joint(rod)?.bodies()[1]),
        (2.0, world.find_body("bob")?)
    );
    world.set_limits(rod, 0.0, 1.0)?;
    for (focus, moving, still) in [(0.0, near_one, far), (500.0, far, near_one), (0.0, near_one, far)] {
        world.set_focus([focus, 0.0])?;
        let y = |world: &World| [moving, still].map(|body| world.body(body).unwrap().position().y);
        let before = y(&world);
        assert_eq!(run(&mut world, 0.25), []);
        assert!(y(&world)[0] < before[0] && y(&world)[1] == before[1]);
    }
    world.set_position(far, [3.0, 0.0])?;
    run(&mut world, 0.25);
    assert!(world.body(far)?.position().y < -0.1 && world.body(far)?.user_data() == 9);
    world.set_focus([900.0, 0.0])?;
    run(&mut world, 1.0);
    near(world.joint(rod)?.coordinate(), 1.0, 0.05);
    world.remove_body(far)?;
    assert_eq!(run(&mut world, 0.1), [Event::Removed { body: far, user_data: 9 }]);
    Ok(())
}

#[test]
fn warm_actions_and_their_conditions_allocate_nothing() -> Outcome {
    let mut world = World::from_text(
        r#"{ "counters": { "low": 0, "ticks": 0 },
             "bodies": [ { "name": "floor", "kind": "static", "box": [90, 1] },
                         { "name": "hero", "position": [-9, 1], "circle": 0.5, "character": {} },
                         { "name": "bob", "position": [-20, 5], "circle": 0.5 } ],
             "joints": [ { "name": "rod", "kind": "distance", "b": "bob", "anchor_a": [-22, 5] } ],
             "emitters": [ { "name": "drop", "body": { "position": [9, 2], "velocity": [3, 0], "circle": 0.1 }, "rate": 4, "lifetime": 1 } ],
             "actions": [
               { "when_each": "y drop* < 1 and vy drop* < 0", "add": { "counter": "low", "value": 1 } },
               { "while": "grounded hero > 0 and touching hero floor > 0", "jump": "hero" },
               { "while": "reaction rod > 0 and sees hero drop* >= 0 and overlaps hero >= 0 and max speed drop* >= 0 and begins drop* floor >= 0",
                 "add": { "counter": "ticks", "value": 1 } } ] }"#,
    )?;
    let (allocations, events) = warm_allocations(&mut world, |_, _| Ok(()));
    assert!(world.counter("low")? >= 95.0 && world.counter("ticks")? > 2000.0 && events > 50);
    assert_eq!(allocations, 0);
    Ok(())
}

#[test]
fn a_ragdoll_made_in_code_is_the_one_that_scenes_make() -> Outcome {
    let scene = r#"{ "bodies": [ { "name": "bob", "position": [1, 3], "ragdoll": {} } ] }"#;
    let scene = World::from_text(scene)?;
    let mut world = World::new();
    world.add_ragdoll(Ragdoll::new(1.85).at([1.0, 3.0]).name("bob"))?;
    assert_eq!(world.hash(), scene.hash());
    for joint in scene.joints() {
        assert_eq!(world.joint(world.find_joint(joint.name().unwrap())?)?.anchors(), joint.anchors());
    }
    Ok(())
}
