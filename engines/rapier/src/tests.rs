//! The places where Rapier's meanings differ from the ABI's. The conformance suite covers the rest.

use enginebay_adapter::Coupled;
use enginebay_api::*;
use enginebay_rig::{assert_near, circle};

use super::Rapier;

type Rig = enginebay_rig::Rig<Coupled<Rapier>>;

enginebay_rig::shared_tests!(Coupled<Rapier>);

#[test]
fn the_settings_default_to_the_librarys() {
    let config = Config::new(&Rapier::describe().unwrap());
    assert_eq!(super::description::parameters(&config), Default::default());
}

#[test]
fn a_turned_rectangle_is_a_box_and_a_rhombus_is_not() {
    let corners = [(-2.0, -1.0), (2.0, -1.0), (2.0, 1.0), (-2.0, 1.0)].map(|(x, y)| Vec2::new(x, y));
    let (pose, half) =
        super::shapes::rectangle(&corners.map(|v| Rotation::new(0.5).apply(v) + Vec2::X)).unwrap();
    assert_near(pose.rotation.angle(), 0.5, 1e-6);
    assert_near(pose.translation.x, 1.0, 1e-6);
    assert_near((half - Vec2::new(2.0, 1.0)).length(), 0.0, 1e-6);
    assert!(super::shapes::rectangle(&corners.map(|v| v + Vec2::X * (0.01 * v.y))).is_none());
}

#[test]
fn pushes_act_on_a_new_body_and_a_force_lasts_one_step() {
    let mut rig = Rig::new(0.0);
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    rig.batch.impulses.push(Push { body, linear: Vec2::X, ..Push::default() });
    rig.batch.forces.push(Push { body, linear: Vec2::Y * 60.0, ..Push::default() });
    rig.run(10);
    assert_near((rig.states[0].velocity - Vec2::splat(1.0)).length(), 0.0, 1e-5);
}

#[test]
fn an_approach_below_the_threshold_does_not_bounce() {
    for (speed, rebound) in [(0.4, 0.0), (0.6, 0.6)] {
        let mut rig = Rig::new(0.0);
        rig.cube(BodyKind::STATIC, 0.0, -0.5);
        rig.add(BodyKind::DYNAMIC, 0.0, 0.6, &[circle(0.5)]).state.velocity.y = -speed;
        rig.batch.shapes[0].surface.restitution = 1.0;
        rig.run(25);
        assert_near(rig.states[1].velocity.y, rebound, 0.01);
    }
}

#[test]
fn a_rod_and_a_least_length_both_bear_a_weight() {
    for limited in [false, true] {
        let mut rig = Rig::new(10.0);
        let body = rig.cube(BodyKind::DYNAMIC, 0.0, if limited { 2.0 } else { 1.0 }).state.id;
        let joint = rig.join(JointKind::DISTANCE, BodyId::WORLD, body);
        (joint.length, joint.limit) = (1.0, Limit { enabled: limited.into(), low: 1.0, high: 3.0 });
        rig.batch.world.sleep = Flag::OFF;
        rig.run(60);
        assert_near(rig.states[0].position.y, 1.0, 0.005);
        assert_near(rig.output.reactions[0].force, 10.0, 0.1);
    }
}

#[test]
fn a_chain_of_rods_swings_without_gaining_energy() {
    let mut rig = Rig::new(10.0);
    let mut last = BodyId::WORLD;
    for link in 1..=20 {
        let body = rig.add(BodyKind::DYNAMIC, link as f32 * 0.5, 0.0, &[circle(0.1)]).state.id;
        rig.join(JointKind::DISTANCE, last, body).length = 0.5;
        last = body;
    }
    for _ in 0..20 {
        rig.run(15);
        let energy: f32 =
            rig.states.iter().map(|s| 10.0 * s.position.y + s.velocity.length_squared() / 2.0).sum();
        let length: f32 = rig.states.windows(2).map(|s| (s[1].position - s[0].position).length()).sum();
        assert!(energy <= 0.0, "{energy} J");
        assert_near(length, 9.5, 0.6);
    }
}

#[test]
fn a_motor_works_against_a_spring_on_the_same_axis() {
    let mut rig = Rig::new(0.0);
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.0).state.id;
    let joint = rig.join(JointKind::PRISMATIC, BodyId::WORLD, body);
    joint.spring = Spring { enabled: Flag::ON, hz: 1.0, damping: 1.0, target: 0.0 };
    joint.motor = Motor { enabled: Flag::ON, speed: 5.0, max_force: 20.0 };
    rig.batch.world.sleep = Flag::OFF;
    rig.run(180);
    assert_near(rig.states[0].position.x, 20.0 / std::f32::consts::TAU.powi(2), 0.01);
}

#[test]
fn a_new_joint_ends_a_resting_contact() {
    let mut rig = Rig::new(10.0);
    let floor = rig.cube(BodyKind::STATIC, 0.0, -0.5).state.id;
    let body = rig.cube(BodyKind::DYNAMIC, 0.0, 0.5).state.id;
    rig.run(10);
    rig.join(JointKind::PRISMATIC, floor, body).frame_a.angle = std::f32::consts::FRAC_PI_2;
    rig.batch.added_joints[0].frame_b.angle = std::f32::consts::FRAC_PI_2;
    rig.run(30);
    assert!(rig.states[1].position.y < -0.5);
}

#[test]
fn groups_hold_with_or_without_a_mask_that_takes_their_bits() {
    for mask in [u32::MAX, 1] {
        let mut rig = Rig::new(0.0);
        for (pair, groups) in [[7, 7], [7, u32::MAX], [0, 7]].into_iter().enumerate() {
            for (group, x) in groups.into_iter().zip([-1.0, 1.0]) {
                rig.add(BodyKind::DYNAMIC, x, 3.0 * pair as f32, &[circle(0.5)]).state.velocity.x = -x;
                let surface = &mut rig.batch.shapes.last_mut().unwrap().surface;
                (surface.group, surface.category) = (group, 2);
            }
        }
        rig.run(10);
        // The first ball meets this wall unless its mask leaves out their category.
        rig.add(BodyKind::STATIC, 2.0, 0.0, &[circle(0.5)]);
        rig.batch.shapes.last_mut().unwrap().surface.mask = mask;
        rig.run(230);
        let [through, other, none] = [0, 2, 4].map(|body| rig.states[body].position.x);
        assert_near(through, if mask == 1 { 3.0 } else { 1.0 }, 0.05);
        assert!(other < 0.0 && none < 0.0, "{other}, {none}");
    }
}
