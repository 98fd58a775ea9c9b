//! What rocks on a contact must lose a little of its swing, and never gain any.

use enginebay_api::*;

use crate::sandbox::{Sandbox, ball, block, chain, floored, v};

/// Sets a body rocking at each of some sizes and rates, and compares its fastest spin at first with that later.
fn check_swing(name: &str, build: impl Fn(&mut Sandbox, f32) -> BodyId) {
    for (size, hz) in [0.2, 0.5, 2.0].into_iter().flat_map(|size| [(size, 60), (size, 120)]) {
        let mut scene = floored();
        scene.request.dt = 1.0 / hz as f32;
        let body = build(&mut scene, size);
        let mut fastest_spin = || {
            let spins = (0..5 * hz).map(|_| {
                scene.run(1);
                scene.state(body).spin.abs()
            });
            spins.fold(0.0, f32::max)
        };
        let [first, _, last] = [(); 3].map(|()| fastest_spin());
        assert!((0.4 * first..first).contains(&last), "{name} of {size} m at {hz} Hz: {first}, then {last}");
    }
}

/// A ball whose centre lies above its centre of mass.
fn roly_poly(scene: &mut Sandbox, foot: f32, radius: f32, friction: f32) -> BodyId {
    let mut shape = ShapeDef::new(Geometry::Circle { center: v(0.0, 0.7 * radius), radius });
    shape.surface.friction = friction;
    scene.add(v(0.0, foot + 0.3 * radius), &[shape], |def| def.state.spin = 0.2 / radius.sqrt())
}

#[test]
fn a_round_foot_on_a_floor() {
    check_swing("a rolling toy", |scene, size| roly_poly(scene, 0.0, size, 0.6));
    check_swing("a slippery toy", |scene, size| roly_poly(scene, 0.0, size, 0.0));
}

#[test]
fn a_round_foot_on_a_log() {
    check_swing("a toy", |scene, size| {
        scene.wall(v(0.0, 3.0 * size), &[ball(3.0 * size)]);
        roly_poly(scene, 6.0 * size, size, 0.6)
    });
}

#[test]
fn a_plank_on_a_log() {
    check_swing("a plank", |scene, size| {
        scene.wall(v(0.0, size), &[ball(size)]);
        scene.add(v(0.08 * size, 2.3 * size), &[block(3.0 * size, 0.6 * size)], |_| ())
    });
}

#[test]
fn a_knife_edge_above_its_centre_of_mass() {
    check_swing("a balance", |scene, size| {
        let vertices = [v(0.0, 1.0), v(0.2, 2.0), v(-0.2, 2.0)].map(|corner| corner * size);
        let edge = ShapeDef::new(Geometry::Polygon { vertices: &vertices, radius: 0.0 });
        scene.add(v(0.0, -size), &[edge], |def| def.state.spin = 0.15 / size.sqrt())
    });
}

/// Its upper end is near enough to the floor to be a second point of the contact.
#[test]
fn a_small_capsule_on_end() {
    check_swing("a toy", |scene, size| {
        let radius = 0.5 * size;
        let shape =
            ShapeDef::new(Geometry::Capsule { a: v(0.0, 0.7 * radius), b: v(0.0, 0.9 * radius), radius });
        scene.add(v(0.0, 0.3 * radius), &[shape], |def| def.state.spin = 0.3 / radius.sqrt())
    });
}

/// It crosses about one link in a step.
#[test]
fn a_marble_in_a_finely_faceted_bowl() {
    for radius in [0.03, 0.1] {
        let mut scene = Sandbox::new(&[]);
        let on_rim = |angle: f32| Rotation::new(angle).apply(v(0.0, -5.0 * radius));
        let points: Vec<_> = (-40..=40).map(|place| on_rim(0.025 * place as f32)).collect();
        scene.wall(Vec2::ZERO, &chain(&points));
        scene.add(on_rim(0.4) * 0.799, &[ball(radius)], |def| def.properties.inertia = 0.5 * radius * radius);
        let (start, swing) = (scene.energy(), 40.0 * radius * (1.0 - 0.4_f32.cos()));
        for _ in 0..1200 {
            scene.run(1);
            assert!(
                scene.energy() - start < 0.01 * swing,
                "{radius} m: {} of {swing} J",
                scene.energy() - start
            );
        }
    }
}
