//! The traps that are this adapter's own. The conformance suite covers the rest.

use enginebay_api::*;
use enginebay_rig::circle;

use crate::Chipmunk;
use crate::cp::Library;

type Rig = enginebay_rig::Rig<Chipmunk>;

enginebay_rig::shared_tests!(Chipmunk:
    a_one_way_shape_takes_over_a_body_that_has_sunk_into_it,
    a_sunken_body_slides_from_one_one_way_shape_onto_the_next,
    a_belt_carries_a_body_as_either_shape_of_the_pair,
    a_step_with_a_pulley_reports_and_pushes_as_any_other
);

/// Without gravity.
fn rig(settings: &[(&str, f64)]) -> Rig {
    Rig::with(0.0, &[settings, &[("threads", 2.0)]].concat())
}

/// Adds a ball 1 m across.
fn ball(rig: &mut Rig, x: f32) -> &mut BodyDef {
    rig.add(BodyKind::DYNAMIC, x, 0.0, &[circle(0.5)])
}

fn push(body: BodyId, x: f32, wake: Flag) -> Push {
    Push { body, linear: Vec2::X * x, angular: 0.0, wake }
}

#[test]
fn a_missing_library_says_what_to_install() {
    let failure = Library::open(&["no-such-chipmunk"]).err().unwrap();
    assert_eq!(failure.reason, Reason::LoadFailed);
    assert!(failure.message.contains("no-such-chipmunk") && failure.message.contains("Install"), "{failure}");
}

#[test]
fn joined_sleepers_stay_asleep_and_wake_as_one() {
    let mut rig = rig(&[]);
    let [a, b, c, lone, restless] = [0.0, 2.0, 4.0, 10.0, 12.0].map(|x| ball(&mut rig, x).state.id);
    rig.batch.added_bodies[..4].iter_mut().for_each(|def| def.state.asleep = Flag::ON);
    for (a, b) in [(a, b), (c, b), (lone, restless)] {
        rig.join(JointKind::DISTANCE, a, b).length = 2.0;
    }
    rig.run(2);
    let sleeping: Vec<_> = rig.states.iter().map(|state| state.asleep.is_on()).collect();
    assert_eq!(sleeping, [true, true, true, false, false]);

    rig.batch.impulses.push(push(a, 3.0, Flag::ON));
    rig.run(90);
    assert!((rig.states[2].velocity.x - 1.0).abs() < 0.01, "{:?}", rig.states[2]);
}

#[test]
fn damping_springs_and_quiet_forces_let_a_body_sleep() {
    let mut rig = rig(&[("idle_speed", 0.05)]);
    let b = ball(&mut rig, 2.0).state.id;
    rig.batch.added_bodies[0].properties.angular_damping = 1.0;
    let joint = rig.join(JointKind::DISTANCE, BodyId::WORLD, b);
    (joint.length, joint.spring) = (2.0, Spring { enabled: Flag::ON, hz: 2.0, damping: 1.0, target: 2.0 });
    for _ in 0..120 {
        rig.batch.forces.push(push(b, 1.0, Flag::OFF));
        rig.run(1);
    }
    assert!(rig.states[0].asleep.is_on());
}

#[test]
fn a_force_lasts_through_every_substep_and_no_longer() {
    let mut rig = rig(&[("substeps", 4.0)]);
    let body = ball(&mut rig, 0.0).state.id;
    rig.batch.forces.push(push(body, 60.0, Flag::ON));
    rig.run(3);
    assert!((rig.states[0].velocity.x - 1.0).abs() < 1e-5);
}

#[test]
fn a_slider_between_bodies_that_cannot_turn_is_driven_to_its_limit() {
    let mut rig = rig(&[]);
    let b = ball(&mut rig, 0.0).state.id;
    rig.batch.added_bodies[0].properties.fixed_rotation = Flag::ON;
    let slider = rig.join(JointKind::PRISMATIC, BodyId::WORLD, b);
    slider.limit = Limit { enabled: Flag::ON, low: -1.5, high: 1.0 };
    slider.motor = Motor { enabled: Flag::ON, speed: -1.0, max_force: 100.0 };
    rig.run(60);
    assert!((rig.states[0].velocity.x + 1.0).abs() < 1e-4, "{:?}", rig.states[0]);
    rig.run(120);
    assert!((rig.states[0].position.x + 1.5).abs() < 0.02, "{:?}", rig.states[0]);
}

#[test]
fn a_sleeper_that_is_hit_stays_in_its_sensor() {
    let mut rig = rig(&[]);
    rig.add(BodyKind::STATIC, 0.9, 0.0, &[ShapeDef { sensor: Flag::ON, ..circle(0.5) }]);
    ball(&mut rig, 0.0);
    ball(&mut rig, -3.0).state.velocity = Vec2::X;
    let (mut inside, mut slept) = (false, false);
    for _ in 0..140 {
        rig.run(1);
        let last = rig.output.touches.iter().rfind(|touch| touch.a.index == 0);
        inside = last.map_or(inside, |touch| touch.begins.is_on());
        slept |= rig.states[1].asleep.is_on();
        assert!(inside);
    }
    assert!(slept && rig.states[1].velocity.x > 0.4);
}

#[test]
fn the_threaded_solver_and_the_spatial_hash_pass_a_push_along() {
    let mut rig = rig(&[("space", 1.0), ("index", 1.0)]);
    // Chipmunk starts its second thread only beyond 50 contacts.
    for pair in 0..60 {
        ball(&mut rig, pair as f32 * 10.0).state.velocity = Vec2::X;
        ball(&mut rig, pair as f32 * 10.0 + 1.0);
    }
    rig.run(1);
    assert_eq!(rig.output.contacts.len(), 60);
    let carried: f32 = rig.states.iter().skip(1).step_by(2).map(|state| state.velocity.x).sum();
    assert!(carried > 15.0, "{carried}");
}
