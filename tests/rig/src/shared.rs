//! Tests of what more than one adapter must make up for, because its library differs from the ABI in the same way.

use enginebay_api::*;

use crate::{Rig, assert_near};

/// Declares each function of [`shared`](crate::shared) as a test of an engine.
#[macro_export]
macro_rules! shared_tests {
    ($Engine:ty) => {
        $crate::shared_tests!($Engine:
            strong_damping_decays_exponentially,
            a_limit_that_is_too_wide_is_narrowed_with_a_notice,
            a_jointed_stack_that_arrives_asleep_stays_so_until_its_support_goes,
            a_resting_contact_bears_the_weight_and_takes_a_new_friction,
            a_static_sensor_reports_only_solid_shapes_that_are_dynamic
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

pub fn a_limit_that_is_too_wide_is_narrowed_with_a_notice<E: Plugin>() {
    let mut rig = Rig::<E>::new(0.0);
    let bar = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    let hinge = rig.join(JointKind::REVOLUTE, BodyId::WORLD, bar);
    hinge.limit = Limit { enabled: Flag::ON, low: -4.0, high: 4.0 };
    hinge.motor = Motor { enabled: Flag::ON, speed: 1.0, max_force: 10.0 };
    rig.run(300);
    assert_near(rig.states[0].angle, 3.11, 0.01);
    assert!(rig.notices.contains("narrowed"));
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
