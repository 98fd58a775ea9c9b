//! `explode` pushes straight away, less with distance, and wakes what it reaches.

use enginebay_api::Vec2;
use enginebay_scene::Scene;
use enginebay_world::*;

use crate::rig::*;

const BLAST: Explosion = Explosion { position: Vec2::new(1.0, 1.0), radius: 5.0, impulse: 10.0 };

#[test]
fn the_impulse_falls_evenly_with_the_distance_to_the_nearest_part() {
    let mut world = world(0.0);
    let places = [(2.5, 1.0), (-2.0, 5.0), (1.0, -4.6), (1.0, 1.0)];
    let ids = places.map(|(x, y)| {
        world.add_body(&BodySpec { mass: Some(2.0), asleep: true, ..ball(0.5, 1.0).at(x, y) }).unwrap()
    });
    let mut rig = Rig::new(world);
    rig.world.apply(Edit::Explode(BLAST)).unwrap();
    rig.crash();
    for (id, wanted) in ids.into_iter().zip([Vec2::X * 4.0, Vec2::new(-0.3, 0.4), Vec2::ZERO, Vec2::ZERO]) {
        assert_near((rig.motion(id).velocity - wanted).length(), 0.0, 1e-5);
        assert_near(rig.motion(id).spin, 0.0, 1e-5);
    }
    assert_eq!(rig.world.frame().flashes, [Flash { time: 0.0, kind: FlashKind::Explosion(BLAST) }]);
    rig.seconds(1.0);
    assert_eq!(rig.world.frame().flashes, []);
}

#[test]
fn a_long_plank_is_lifted_by_its_near_end_and_a_compound_is_pushed_once() {
    let mut world = world(0.0);
    let plank = world.add_body(&block(20.0, 0.2, 1.0).at(10.0, 2.1)).unwrap();
    let mut compound = BodySpec { mass: Some(1.0), ..ball(0.5, 1.0).at(1.0, -2.0) };
    compound.shapes.extend(ball(0.4, 1.0).shapes);
    let compound = world.add_body(&compound).unwrap();
    let mut rig = Rig::new(world);
    rig.world.apply(Edit::Explode(BLAST)).unwrap();
    rig.ticks(1);
    assert_near((rig.motion(plank).velocity - Vec2::Y * 2.0).length(), 0.0, 1e-4);
    assert!(rig.motion(plank).spin < -0.1);
    assert_near(rig.motion(compound).velocity.y, -5.0, 1e-5);
}

#[test]
fn a_scene_explodes_at_a_body_in_its_own_units() {
    let text = r#"{ "units": { "pixels_per_metre": 50, "y": "down" }, "gravity": [0, 0],
        "bodies": [ { "name": "barrel", "position": [100, 100], "circle": 10 },
                    { "name": "ball", "position": [100, 210], "circle": 10, "mass": 1 } ],
        "actions": [ { "at": 0, "explode": { "at": "barrel", "radius": 200, "impulse": 6 }, "remove": "barrel" } ] }"#;
    let mut rig = Rig::new(Scene::parse(text, "test").unwrap().world);
    rig.ticks(2);
    let velocities = Vec::from_iter(rig.world.bodies().map(|body| body.motion().velocity));
    assert!(matches!(velocities[..], [only] if (only - Vec2::Y * 3.0).length() < 1e-5), "{velocities:?}");

    for (old, new, message) in [
        ("\"radius\": 200", "\"radius\": 0", "explode.radius"),
        ("\"impulse\": 6", "\"impulse\": 1e60", "explode.impulse"),
        ("\"at\": \"barrel\",", "", "needs a `position`"),
        ("\"at\": \"barrel\"", "\"at\": \"barel\"", "explode.at"),
    ] {
        let error = Scene::parse(&text.replace(old, new), "test").unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
