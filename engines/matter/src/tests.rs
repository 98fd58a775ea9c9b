//! The traps that are this adapter's own, on the real Matter.js. The conformance suite covers the rest.

use enginebay_api::*;
use enginebay_rig::rectangle;

use crate::Matter;

type Rig = enginebay_rig::Rig<Matter>;

/// A level bar, 2 m long, that is hinged to the origin by its left end.
fn hinged_bar(limit: Limit) -> Rig {
    let mut rig = Rig::new(9.81);
    let bar = rig.add(BodyKind::DYNAMIC, 1.0, 0.0, &[rectangle(Vec2::ZERO, 2.0, 0.1)]);
    bar.properties.inertia = Vec2::new(2.0, 0.1).length_squared() / 12.0;
    let bar = bar.state.id;
    let hinge = rig.join(JointKind::REVOLUTE, BodyId::WORLD, bar);
    (hinge.frame_b.anchor, hinge.limit) = (-Vec2::X, limit);
    rig
}

fn hinge_gap(bar: &BodyState) -> f32 {
    (bar.position - Rotation::new(bar.angle).apply(Vec2::X)).length()
}

#[test]
fn a_hinge_holds_a_bar_that_has_its_true_inertia() {
    let mut rig = hinged_bar(Limit::default());
    let widest = (0..300).map(|_| hinge_gap(&rig.run(1)[0])).fold(0.0, f32::max);
    assert!(widest < 0.02, "{widest}");
}

#[test]
fn a_bar_comes_to_rest_on_its_limit_with_the_hinge_closed() {
    let mut rig = hinged_bar(Limit { enabled: Flag::ON, low: -0.5, high: 0.5 });
    let bar = rig.run(180)[0];
    assert!((bar.angle + 0.5).abs() < 1e-3 && bar.spin.abs() < 0.01 && hinge_gap(&bar) < 0.01, "{bar:?}");
}

#[test]
fn each_part_of_a_compound_has_its_own_filter() {
    let mut rig = Rig::new(9.81);
    rig.add(BodyKind::STATIC, 0.0, 0.0, &[0.0, 4.0].map(|x| rectangle(Vec2::X * x, 2.0, 1.0)));
    rig.batch.shapes[1].surface.mask = 2;
    rig.cube(BodyKind::DYNAMIC, 0.0, 1.0);
    rig.cube(BodyKind::DYNAMIC, 4.0, 1.0);
    let states = rig.run(60);
    assert!((states[1].position.y - 1.0).abs() < 0.01 && states[2].position.y < -3.0, "{states:?}");
}

#[test]
fn a_stack_that_arrives_asleep_does_not_float_when_its_foot_is_knocked_away() {
    let mut rig = Rig::new(9.81);
    let [foot, ..] = [0.0, 1.0, 2.0, 3.0].map(|y| rig.cube(BodyKind::DYNAMIC, 0.0, y).state.id);
    rig.batch.added_bodies.iter_mut().for_each(|def| def.state.asleep = Flag::ON);
    assert!(rig.run(10).iter().all(|state| state.asleep.is_on()));
    rig.batch.impulses.push(Push { body: foot, linear: -Vec2::Y, angular: 0.0, wake: Flag::ON });
    assert!(rig.run(60)[3].position.y < 0.0);
}

#[test]
fn the_mouse_constraint_carries_a_body_and_lets_it_go() {
    let mut rig = Rig::new(9.81);
    let (body, target) = (rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id, Vec2::new(3.0, 2.0));
    rig.run(1);
    assert!(rig.engine.grab(Some(&Grab { body, anchor: Vec2::ZERO, target })).unwrap());
    assert!((rig.run(120)[0].position - target).length() < 0.05);
    rig.engine.grab(None).unwrap();
    assert!(rig.run(60)[0].position.y < -2.0);
}
