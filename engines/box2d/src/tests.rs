//! The places where Box2D's meanings differ from the ABI's. The conformance suite covers the rest.

use enginebay_adapter::Coupled;
use enginebay_api::*;
use enginebay_rig::assert_near;

use super::Box2d;

type Rig = enginebay_rig::Rig<Coupled<Box2d>>;

enginebay_rig::shared_tests!(Coupled<Box2d>);

#[test]
fn the_build_is_at_full_speed_and_the_settings_default_to_the_librarys() {
    let mut rig = Rig::new(0.0);
    rig.run(1);
    assert_eq!(rig.notices, "");
    let config = Config::new(&Box2d::describe().unwrap());
    // SAFETY: they take nothing and return plain values.
    let (world, body, joint) = unsafe {
        use boxdd_sys::ffi::*;
        (b2DefaultWorldDef(), b2DefaultBodyDef(), b2DefaultRevoluteJointDef().base)
    };
    for (name, default) in [
        ("contact_hz", world.contactHertz),
        ("contact_damping", world.contactDampingRatio),
        ("contact_speed", world.contactSpeed),
        ("max_speed", world.maximumLinearSpeed),
        ("sleep_speed", body.sleepThreshold),
        ("joint_hz", joint.constraintHertz),
        ("joint_damping", joint.constraintDampingRatio),
    ] {
        assert_eq!(config.get(name) as f32, default, "{name}");
    }
}

#[test]
fn a_capped_speed_gives_a_notice() {
    let mut rig = Rig::new(0.0);
    rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.velocity.x = 1000.0;
    rig.run(3);
    assert!(rig.notices.contains("max_speed"));
}

#[test]
fn bodies_collide_again_once_their_joint_is_gone() {
    let mut rig = Rig::new(0.0);
    let [a, b] = [0.0, 0.5].map(|x| rig.cube(BodyKind::DYNAMIC, x, 0.0).state.id);
    let rod = rig.join(JointKind::DISTANCE, a, b);
    rod.length = 0.5;
    let rod = rod.id;
    rig.run(5);
    rig.batch.removed_joints.push(rod);
    rig.run(60);
    assert!(rig.states[1].position.x - rig.states[0].position.x > 0.98);
}

#[test]
fn a_chain_is_smooth_and_solid_from_both_sides() {
    for up in [1.0, -1.0] {
        let mut rig = Rig::new(10.0 * up);
        let slider = rig.cube(BodyKind::DYNAMIC, 0.0, 0.5 * up);
        (slider.state.velocity.x, slider.properties.fixed_rotation) = (5.0, Flag::ON);
        rig.batch.shapes[0].surface.friction = 0.0;
        for x in -2..15 {
            let [previous, a, b, next] = [-1, 0, 1, 2].map(|offset| Vec2::new((x + offset) as f32, 0.0));
            let link = Geometry::Segment { a, b, previous: Some(previous), next: Some(next) };
            rig.add(BodyKind::STATIC, 0.0, 0.0, &[ShapeDef::new(link)]);
        }
        rig.run(120);
        assert_near(rig.states[0].position.x, 10.0, 0.01);
        assert_near(rig.states[0].position.y, 0.5 * up, 0.01);
    }
}

#[test]
fn a_wheels_spring_rests_at_its_target() {
    let mut rig = Rig::new(0.0);
    let wheel = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    let joint = rig.join(JointKind::WHEEL, BodyId::WORLD, wheel);
    joint.frame_a.angle = std::f32::consts::FRAC_PI_2;
    joint.spring = Spring { enabled: Flag::ON, hz: 3.0, damping: 1.0, target: 0.7 };
    joint.limit = Limit { enabled: Flag::ON, low: -0.1, high: 0.8 };
    rig.run(90);
    assert_near(rig.states[0].position.y, 0.7, 0.005);
}
