//! Actions, and joints that break.

use std::f32::consts::FRAC_PI_2;

use enginebay_api::*;
use enginebay_world::*;

use crate::rig::*;

/// A body of unit mass whose speed counts how often the action has happened.
fn counter(when: Trigger, adjust: impl Fn(&mut Action)) -> (Rig, impl Fn(&Rig) -> f32) {
    let mut world = world(0.0);
    let (id, serial) = add_named(&mut world, BodySpec { mass: Some(1.0), ..ball(0.5, 1.0) });
    let thrust = Thrust { linear: Vec2::X, ..Thrust::default() };
    let mut action = Action::new(when, vec![Effect::Impulse { body: Target::Body(serial), thrust }]);
    adjust(&mut action);
    world.add_action(&action).unwrap();
    (Rig::new(world), move |rig: &Rig| rig.motion(id).velocity.x)
}

fn at(at: f64) -> Trigger {
    Trigger::Time { at, every: None, until: None }
}

#[test]
fn times_fire_on_their_ticks_and_once_across_a_crash() {
    for (every, until, counts) in [
        (None, None, [0.0, 1.0, 1.0, 1.0]),
        (Some(0.1), None, [0.0, 1.0, 2.0, 7.0]),
        (Some(0.1), Some(0.6), [0.0, 1.0, 2.0, 3.0]),
        (None, Some(0.6), [0.0, 1.0, 11.0, 30.0]),
        (Some(1e-300), None, [0.0, 1.0, 11.0, 70.0]),
    ] {
        let (mut rig, count) = counter(Trigger::Time { at: 0.3, every, until }, |_| ());
        let found = [30, 1, 10, 59].map(|ticks| {
            rig.crash();
            rig.ticks(ticks - 1);
            count(&rig)
        });
        assert_eq!(found, counts, "every {every:?} until {until:?}");
    }
}

#[test]
fn keys_fire_by_their_phase_and_no_tap_is_lost() {
    let key = Key::named("W").unwrap();
    for (phase, cooldown, once, counts) in [
        (KeyPhase::Pressed, 0.0, false, [1.0, 1.0, 2.0]),
        (KeyPhase::Pressed, 0.0, true, [1.0, 1.0, 1.0]),
        (KeyPhase::Released, 0.0, false, [0.0, 1.0, 2.0]),
        (KeyPhase::Held, 0.0, false, [10.0, 10.0, 11.0]),
        (KeyPhase::Held, 0.04, false, [3.0, 3.0, 4.0]),
    ] {
        let (mut rig, count) =
            counter(Trigger::Key { key, phase }, |it| (it.cooldown, it.once) = (cooldown, once));
        assert_eq!(rig.world.keys(), [(key, None)]);
        let found = [&[true][..], &[false], &[true, false]].map(|changes| {
            changes.iter().for_each(|&down| rig.world.set_key(key, down));
            rig.ticks(10);
            count(&rig)
        });
        assert_eq!(found, counts, "{phase:?}");
    }
}

#[test]
fn a_sensor_removes_whatever_enters_and_a_landing_spawns() {
    let mut world = world(10.0);
    let (_, floor) = add_named(&mut world, floor());
    let mut pit = BodySpec { kind: BodyKind::STATIC, ..block(2.0, 1.0, 1.0).at(5.0, 1.0) };
    pit.shapes[0].def.sensor = Flag::ON;
    let (_, pit) = add_named(&mut world, pit);
    let doomed = world.add_body(&ball(0.2, 1.0).at(5.0, 3.0)).unwrap();
    let (spared, lander) = add_named(&mut world, ball(0.2, 1.0).at(0.0, 3.0));
    world.add_body(&ball(0.2, 1.0).at(-5.0, 3.0)).unwrap();
    let spread = Spread { position: Vec2::X * 0.5, ..Spread::default() };
    let sparks = EmitterSpec { body: ball(0.01, 1.0).at(5.0, 3.0), spread, ..EmitterSpec::default() };
    let emitter = world.add_emitter(&sparks).unwrap();
    let entering = Trigger::event(EventKind::SensorBegin, Party::Body(pit), None);
    let landing = Trigger::event(EventKind::ContactBegin, Party::Body(lander), Some(Party::Body(floor)));
    let burst = Effect::Spawn { emitter, count: 3, overrides: Overrides::default(), at: None };
    world.add_action(&Action::new(entering, vec![Effect::Remove { body: Target::Other }])).unwrap();
    world.add_action(&Action::new(landing, vec![burst])).unwrap();

    let mut rig = Rig::new(world);
    rig.seconds(3.0);
    assert!(rig.world.body(doomed).is_none() && rig.world.body(spared).is_some());
    assert_eq!((rig.pools().spawned, rig.pools().live), (3, 0));
}

#[test]
fn effects_move_push_in_the_bodys_frame_and_change_gravity() {
    let mut world = world(0.0);
    let (id, serial) =
        add_named(&mut world, BodySpec { mass: Some(2.0), inertia: Some(4.0), ..ball(0.5, 1.0) });
    let body = Target::Body(serial);
    let to = MotionChange { position: Some(Vec2::new(7.0, 0.0)), angle: Some(FRAC_PI_2), ..<_>::default() };
    let thrust = Thrust { linear: Vec2::X * 200.0, angular: 0.0, local: true, point: Some(-Vec2::Y) };
    let effects = vec![Effect::Move { body, to, at: None }, Effect::Force { body, thrust }];
    world.add_action(&Action::new(at(0.0), effects)).unwrap();
    world.add_action(&Action::new(at(1.0), vec![Effect::Gravity(Vec2::X)])).unwrap();
    let mut rig = Rig::new(world);
    rig.seconds(3.0);
    let Motion { position, velocity, spin, .. } = rig.motion(id);
    assert_near((velocity - Vec2::new(2.0, 1.0)).length(), 0.0, 1e-3);
    assert_near(position.x, 9.0, 0.02);
    assert_near(spin, 0.5, 1e-4);
}

#[test]
fn a_joint_is_driven_and_then_released() {
    let mut world = world(10.0);
    let wheel = world.add_body(&ball(0.5, 1.0)).unwrap();
    let axle =
        JointSpec { name: Some("axle".into()), ..JointSpec::new(JointKind::REVOLUTE, BodyId::WORLD, wheel) };
    let axle = world.add_joint(&axle).unwrap();
    let joint = world.joint(axle).unwrap().serial();
    let drive = |max_force| Action::new(at(1.0), vec![Effect::Motor { joint, speed: 3.0, max_force }]);
    assert_eq!(world.add_action(&drive(None)).unwrap_err().field, "max_force");
    let nobody = Action::new(at(0.0), vec![Effect::Remove { body: Target::Other }]);
    assert_eq!(world.add_action(&nobody).unwrap_err().field, "body");
    world.add_action(&drive(Some(100.0))).unwrap();
    let each_tick = Trigger::Time { at: 2.0, every: None, until: Some(3.0) };
    world.add_action(&Action::new(each_tick, vec![Effect::Release { joint }])).unwrap();
    assert!(world.needs().contains_key(&Feature::RevoluteMotor));

    let mut rig = Rig::new(world);
    rig.seconds(3.0);
    assert_near(rig.motion(wheel).spin, 3.0, 0.01);
    assert_near(rig.motion(wheel).velocity.y, -10.0, 0.01);
}

#[test]
fn a_joint_breaks_only_above_its_strength() {
    // The weld bears 10 N and 20 N m.
    for (break_force, break_torque, holds) in
        [(Some(15.0), Some(30.0), true), (Some(9.0), None, false), (None, Some(18.0), false)]
    {
        let mut world = world(10.0);
        let beam = world.add_body(&block(4.0, 0.25, 1.0).at(2.0, 0.0)).unwrap();
        let weld = JointSpec::new(JointKind::WELD, BodyId::WORLD, beam);
        let weld = JointSpec { anchors: Anchors::Shared(Vec2::ZERO), break_force, break_torque, ..weld };
        let weld = world.add_joint(&weld).unwrap();
        assert!(world.needs().contains_key(&Feature::JointReactions));
        let mut rig = Rig::new(world);
        rig.seconds(1.0);
        assert_eq!(rig.world.joint(weld).is_some(), holds, "{break_force:?}, {break_torque:?}");
    }
}
