//! A game's world as a scene.

use enginebay_physics::*;

use crate::recording::{seeds, start};
use crate::take_steps;

fn saved(world: &World) -> World {
    World::from_text(&world.to_scene().unwrap()).unwrap()
}

/// What each body is, with its numbers in metres, in the order of their places.
fn bodies(world: &World) -> Vec<((BodyKind, bool), [f32; 6])> {
    let describe = |body: BodyRef| {
        let [at, speed] = [body.position(), body.velocity()].map(|it| it / world.pixels_per_metre());
        ((body.kind(), body.is_enabled()), [at.x, at.y, body.angle(), speed.x, speed.y, body.spin()])
    };
    let mut all = Vec::from_iter(world.bodies().map(describe));
    let order =
        |numbers: &[f32; 6]| numbers.iter().zip([1.0, 0.71, 0.31]).map(|(it, by)| it * by).sum::<f32>();
    all.sort_by(|a, b| order(&a.1).total_cmp(&order(&b.1)));
    all
}

#[track_caller]
fn assert_alike(first: &World, second: &World, what: &str) {
    let [first, second] = [first, second].map(bodies);
    assert_eq!(first.len(), second.len(), "{what}");
    for (a, b) in first.iter().zip(&second) {
        let is_near = a.1.iter().zip(b.1).all(|(a, b)| (a - b).abs() <= 1e-4 * a.abs().max(1.0));
        assert!(a.0 == b.0 && is_near, "{what}: {a:?} has become {b:?}");
    }
}

#[test]
fn whatever_a_game_has_done_its_world_can_be_saved_and_loaded() {
    let mut whole = 0;
    for seed in seeds(12) {
        let mut player = start(seed);
        player.play(200, &[]);
        let (world, what) = (&player.world, format!("seed {seed}"));
        let text = world.to_scene().unwrap_or_else(|error| panic!("{what}: {error}"));
        let loaded = World::from_text(&text).unwrap();
        // A scene cannot hold all that is done to spawns, and then says so.
        if text.starts_with("// Saved as their emitters make them") {
            assert_eq!(loaded.bodies().count(), world.bodies().count(), "{what}");
        } else {
            assert_alike(world, &loaded, &what);
            assert_eq!(loaded.joints().count(), world.joints().count(), "{what}");
            whole += 1;
        }
        assert_eq!((loaded.hz(), loaded.gravity()), (world.hz(), world.gravity()), "{what}");
        assert_eq!(loaded.counter("score").ok(), world.counter("score").ok(), "{what}");
    }
    assert!(whole >= 4, "only {whole} worlds were compared");
}

#[test]
fn emitters_go_on_as_the_game_has_made_or_changed_them() {
    let written = r#"{ "gravity": [0, 0], "units": { "pixels_per_metre": 20, "y": "down" },
        "emitters": [{ "name": "drip", "Rate": 2, "stop": 0.1, "body": { "circle": 1, "velocity": [-90, 0] } }] }"#;
    let mut world = World::from_text(written).unwrap();
    let gun = Body::kinematic(Shape::circle(5.0).sensor()).name("gun").at([0.0, 100.0]).spin(1.0);
    let gun = world.add_body(gun).unwrap();
    take_steps(&mut world, 30);
    let shot = Body::dynamic(Shape::rectangle(2.0, 1.0).group(1))
        .name("shot")
        .at([10.0, 0.0])
        .velocity([200.0, 0.0]);
    let shots =
        Emitter::new(shot).on(gun).rate(11.0).lifetime(0.6).spread([1.0, 2.0], 0.2, 9.0).seed(u64::MAX - 5);
    world.add_emitter(shots).unwrap();
    world.set_emitter_rate(world.find_emitter("drip").unwrap(), 7.0).unwrap();
    take_steps(&mut world, 50);

    let mut loaded = saved(&saved(&world));
    assert!(loaded.find_emitter("shot").is_ok());
    [&mut world, &mut loaded].into_iter().for_each(|world| take_steps(world, 100));
    assert!(world.bodies().count() > 15);
    assert_alike(&world, &loaded, "");
}

#[test]
fn a_disabled_body_stays_disabled_and_can_be_enabled() {
    let mut world = World::new();
    let ball = world.add_body(Body::dynamic(Shape::circle(0.5)).name("ball").at([1.0, 0.0])).unwrap();
    world
        .add_joint(Joint::revolute(BodyId::WORLD, ball, [0.0, 0.0]))
        .and(world.set_enabled(ball, false))
        .unwrap();
    let mut loaded = saved(&world);
    for world in [&mut world, &mut loaded] {
        take_steps(world, 10);
        let ball = world.find_body("ball").unwrap();
        assert_eq!(world.body(ball).unwrap().position(), Vec2::X);
        world.set_enabled(ball, true).unwrap();
        take_steps(world, 30);
    }
    assert_alike(&world, &loaded, "");
}
