//! Tests of what more than one adapter must make up for, because its library differs from the ABI in the same way.

use enginebay_api::*;

use crate::{Rig, assert_near, rectangle};

/// Declares each function of [`shared`](crate::shared) as a test of an engine.
#[macro_export]
macro_rules! shared_tests {
    ($Engine:ty) => {
        $crate::shared_tests!($Engine:
            strong_damping_decays_exponentially,
            a_jointed_stack_that_arrives_asleep_stays_so_until_its_support_goes,
            a_resting_contact_bears_the_weight_and_takes_a_new_friction,
            a_static_sensor_reports_only_solid_shapes_that_are_dynamic,
            a_restore_brings_back_no_touch_from_the_run_that_it_leaves,
            a_one_way_shape_takes_over_a_body_that_has_sunk_into_it,
            a_fast_body_rises_through_a_one_way_shape_and_lands_on_it,
            a_sunken_body_slides_from_one_one_way_shape_onto_the_next,
            a_belt_carries_a_body_as_either_shape_of_the_pair,
            a_step_with_a_pulley_reports_and_pushes_as_any_other
        );
    };
    ($Engine:ty: $($test:ident),*) => {
        $(#[test]
        fn $test() {
            $crate::shared::$test::<$Engine>();
        })*
    };
}

pub fn strong_damping_decays_exponentially<E: Plugin>() {
    let mut rig = Rig::<E>::new(0.0);
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0);
    (body.state.velocity.x, body.properties.linear_damping) = (100.0, 30.0);
    rig.run(6);
    assert_near(rig.states[0].velocity.x, 100.0 * (-3.0f32).exp(), 1e-3);
}

pub fn a_jointed_stack_that_arrives_asleep_stays_so_until_its_support_goes<E: Plugin>() {
    let mut rig = Rig::<E>::new(10.0);
    let floor = rig.cube(BodyKind::STATIC, 0.0, -0.5).state.id;
    let ids = [0.5, 1.5, 2.5].map(|y| {
        let body = rig.cube(BodyKind::DYNAMIC, 0.0, y);
        body.state.asleep = Flag::ON;
        body.state.id
    });
    rig.join(JointKind::DISTANCE, ids[0], ids[1]).length = 1.0;
    rig.run(1);
    assert_eq!(rig.output.bodies, []);
    rig.batch.removed_bodies.push(floor);
    rig.run(60);
    assert!(rig.states[3].position.y < -1.0, "{:?}", rig.states[3]);
}

pub fn a_resting_contact_bears_the_weight_and_takes_a_new_friction<E: Plugin>() {
    let mut rig = Rig::<E>::new(10.0);
    rig.batch.world.gravity.x = 1.0;
    rig.cube(BodyKind::STATIC, 0.0, -0.5);
    rig.cube(BodyKind::DYNAMIC, 0.0, 0.5);
    rig.run(20);
    assert_near(rig.output.contacts.iter().map(|point| point.force).sum(), 10.0, 0.1);
    let surface = Surface { friction: 0.0, ..Surface::default() };
    rig.batch.changed_shapes.push(ShapeChange { id: ShapeId { index: 0, generation: 1 }, surface });
    rig.run(30);
    assert_near(rig.states[1].velocity.x, 0.5, 0.02);
    assert_eq!(rig.touches.len(), 1);
}

pub fn a_static_sensor_reports_only_solid_shapes_that_are_dynamic<E: Plugin>() {
    let mut rig = Rig::<E>::new(0.0);
    for (kind, sensor) in [
        (BodyKind::STATIC, true),
        (BodyKind::STATIC, false),
        (BodyKind::DYNAMIC, true),
        (BodyKind::DYNAMIC, false),
    ] {
        rig.cube(kind, 0.0, 0.0);
        rig.batch.shapes.last_mut().unwrap().sensor = sensor.into();
    }
    rig.run(1);
    let seen: Vec<_> =
        rig.touches.iter().filter(|touch| touch.a.index == 0).map(|touch| touch.b.index).collect();
    assert_eq!(seen, [3]);
}

/// For the engines that have snapshots.
pub fn a_restore_brings_back_no_touch_from_the_run_that_it_leaves<E: Plugin>() {
    for steps in 1..=2 {
        let mut rig = Rig::<E>::new(10.0);
        rig.cube(BodyKind::STATIC, 0.0, -0.5);
        let cube = rig.cube(BodyKind::DYNAMIC, 0.0, 0.5).state.id;
        rig.run(5);
        let snapshot = rig.engine.save().unwrap().expect("a snapshot");
        rig.run(1);
        let first = rig.output.clone();
        rig.run(steps);
        rig.batch.removed_bodies.push(cube);
        rig.run(1);
        rig.engine.restore(&snapshot).unwrap();
        rig.run(1);
        assert_eq!(rig.output, first);
    }
}

/// Adds a one-way platform, 4 m long, with its top at y = 0.
fn platform<E: Plugin>(rig: &mut Rig<E>, x: f32) {
    rig.add(BodyKind::STATIC, x, -0.25, &[rectangle(Vec2::ZERO, 4.0, 0.5)]);
    rig.surface().one_way = Vec2::Y;
}

pub fn a_one_way_shape_takes_over_a_body_that_has_sunk_into_it<E: Plugin>() {
    let mut rig = Rig::<E>::new(10.0);
    rig.batch.world.sleep = Flag::OFF;
    platform(&mut rig, 0.0);
    rig.cube(BodyKind::DYNAMIC, -1.0, 0.35);
    rig.cube(BodyKind::DYNAMIC, 1.0, 0.35).state.velocity.y = -2.0;
    rig.run(60);
    assert_near(rig.states[1].position.y, 0.5, 0.01);
    assert!(rig.states[2].position.y < -5.0, "{:?}", rig.states[2]);
}

pub fn a_fast_body_rises_through_a_one_way_shape_and_lands_on_it<E: Plugin>() {
    let mut rig = Rig::<E>::new(100.0);
    platform(&mut rig, 0.0);
    rig.cube(BodyKind::DYNAMIC, 0.0, -2.0).state.velocity.y = 30.0;
    assert_near(rig.run(18)[1].position.y, 2.5, 0.3);
    assert_eq!(rig.touches, []);
    assert_near(rig.run(90)[1].position.y, 0.5, 0.02);
}

pub fn a_sunken_body_slides_from_one_one_way_shape_onto_the_next<E: Plugin>() {
    let mut rig = Rig::<E>::new(10.0);
    [-2.0, 2.0].into_iter().for_each(|x| platform(&mut rig, x));
    let slider = rig.cube(BodyKind::DYNAMIC, -0.9, 0.3);
    (slider.state.velocity.x, slider.properties.fixed_rotation) = (12.0, Flag::ON);
    rig.batch.shapes[2].surface.friction = 0.0;
    rig.run(20);
    assert_near(rig.states[2].position.x, 3.1, 0.05);
    assert_near(rig.states[2].position.y, 0.5, 0.05);
}

pub fn a_belt_carries_a_body_as_either_shape_of_the_pair<E: Plugin>() {
    let mut rig = Rig::<E>::new(10.0);
    rig.cube(BodyKind::DYNAMIC, 0.0, 0.5);
    rig.add(BodyKind::STATIC, 0.0, -0.5, &[rectangle(Vec2::ZERO, 20.0, 1.0)]);
    rig.surface().surface_speed = 2.0;
    rig.cube(BodyKind::DYNAMIC, 3.0, 0.5);
    rig.run(60);
    [0, 2].into_iter().for_each(|rider| assert_near(rig.states[rider].velocity.x, 2.0, 0.01));
}

pub fn a_step_with_a_pulley_reports_and_pushes_as_any_other<E: Plugin>() {
    let mut rig = Rig::<E>::new(10.0);
    rig.batch.world.sleep = Flag::OFF;
    rig.cube(BodyKind::STATIC, 0.0, -0.5);
    rig.cube(BodyKind::DYNAMIC, 0.0, 0.5);
    let [a, b, free] = [5.0, 10.0, 15.0].map(|x| rig.cube(BodyKind::DYNAMIC, x, 0.0).state.id);
    let id = rig.join(JointKind::PULLEY, a, b).id;
    let [ground_a, ground_b] = [5.0, 10.0].map(|x| Vec2::new(x, 3.0));
    let pulley = JointSupplement { id, ratio: 1.0, rope: 6.0, ground_a, ground_b, ..Default::default() };
    rig.supplement.joints.push(pulley);
    rig.batch.forces.push(Push { body: free, linear: Vec2::X * 60.0, angular: 0.0, wake: Flag::ON });
    rig.run(30);
    assert_near(rig.states[4].velocity.x, 1.0, 1e-4);
    assert_eq!((rig.output.bodies.len(), rig.output.contacts.len(), rig.output.reactions.len()), (4, 2, 1));
    assert_near(rig.output.contacts.iter().map(|point| point.force).sum(), 10.0, 0.1);
    assert_near(rig.output.reactions[0].force, 10.0, 0.1);
}
