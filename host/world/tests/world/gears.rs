//! What engines are told of gears, as their bodies turn, leave and return.

use std::f64::consts::TAU;

use enginebay_api::*;
use enginebay_world::*;

use crate::fake::*;

/// Two wheels on hinges, of which the first turns twice as fast as the second, the other way.
struct Train {
    world: World,
    engine: Fake,
    wheels: [BodyId; 2],
    hinges: [JointId; 2],
    gear: JointId,
}

fn train() -> Train {
    let mut world = world();
    let wheels = [0.0, 3.0].map(|x| {
        let motion = Motion { position: Vec2::new(x, 0.0), angle: x, ..Motion::default() };
        world.add_body(&BodySpec { motion, ..circles(&[0.0]) }).unwrap()
    });
    let hinges = wheels.map(|wheel| {
        let anchors = Anchors::Shared(world.body(wheel).unwrap().state().position);
        world
            .add_joint(&JointSpec { anchors, ..JointSpec::new(JointKind::REVOLUTE, BodyId::WORLD, wheel) })
            .unwrap()
    });
    let gear = world.add_joint(&JointSpec::gear(hinges[0], hinges[1], 2.0)).unwrap();
    Train { world, engine: Fake::default(), wheels, hinges, gear }
}

impl Train {
    /// Returns the joints that the engine then has.
    fn edit(&mut self, edit: Edit) -> Vec<JointId> {
        self.world.apply(edit).unwrap();
        self.world.tick(&mut self.engine).unwrap();
        self.engine.joints.keys().copied().collect()
    }

    fn error_in_a_fresh_engine(&self) -> f32 {
        let mut fresh = Fake::default();
        self.world.clone().build(&mut fresh).unwrap();
        fresh.joint_supplements.values().next().unwrap().error
    }
}

#[test]
fn whole_turns_are_counted_for_an_engine_that_wraps_angles() {
    let mut train = train();
    for tick in 1..=1000 {
        let turned =
            [(0.0, 1.0), (3.0, -0.5)].map(|(start, rate)| (start + rate * f64::from(tick), rate * 120.0));
        for (id, (angle, spin)) in train.wheels.into_iter().zip(turned) {
            let state = *train.world.body(id).unwrap().state();
            let angle = (angle - TAU * (angle / TAU).round()) as f32;
            train.engine.reply.bodies.push(BodyState { angle, spin: spin as f32, ..state });
        }
        train.world.tick(&mut train.engine).unwrap();
    }
    assert!((train.world.body(train.wheels[0]).unwrap().state().angle - 1000.0).abs() < 1e-3);
    assert!(train.error_in_a_fresh_engine().abs() < 2e-4);
}

#[test]
fn a_teleport_sends_the_error_and_a_new_ratio_holds_from_where_the_wheels_are() {
    let mut train = train();
    train.edit(Edit::Release);
    let turn =
        |wheel, angle| Edit::Move(wheel, MotionChange { angle: Some(angle), ..MotionChange::default() });
    train.edit(turn(train.wheels[1], 13.0));
    assert_eq!(train.engine.joint_supplements[&train.gear].error, 20.0);
    assert_eq!(joint_gap(&train.world), Some(20.0));
    train.edit(turn(train.wheels[0], -20.0));
    train.edit(Edit::SetJoint(train.gear, JointProperty::Ratio(-7.0)));
    let JointSupplement { ratio, error, .. } = train.engine.joint_supplements[&train.gear];
    assert_eq!((ratio, error, train.error_in_a_fresh_engine()), (-7.0, 0.0, 0.0));
}

#[test]
fn a_gear_leaves_with_either_joint_and_returns_with_it() {
    let mut train = train();
    let ([first, second], gear, wheels) = (train.hinges, train.gear, train.wheels);
    assert_eq!(train.edit(Edit::Enable(wheels[0], false)), [second]);
    assert_eq!(train.edit(Edit::Enable(wheels[0], true)), [first, second, gear]);
    assert_eq!(train.edit(Edit::Kind(wheels[0], BodyKind::KINEMATIC)), [first, second, gear]);
    assert_eq!(train.edit(Edit::Kind(wheels[1], BodyKind::STATIC)), []);
    assert_eq!(train.edit(Edit::Kind(wheels[1], BodyKind::DYNAMIC)), [first, second, gear]);
    assert_eq!(train.edit(Edit::RemoveJoint(second)), []);
    assert!(train.world.joint(gear).is_none() && train.world.gears_of(first).is_empty());
}

#[test]
fn a_gear_in_a_stored_chunk_keeps_its_sum() {
    let mut train = train();
    train.edit(Edit::Move(train.wheels[0], MotionChange { angle: Some(0.25), ..MotionChange::default() }));
    let spec = ChunkSpec { size: 10.0, radius: 15.0, margin: 0.0, focus: Focus::Camera(Vec2::ZERO) };
    (train.world, train.engine) = (train.world.with_chunks(spec).unwrap(), Fake::default());
    for (x, count) in [(0.0, 3), (27.0, 0), (500.0, 0), (0.0, 3)] {
        assert_eq!(train.edit(Edit::Focus(Vec2::new(x, 0.0))).len(), count, "at {x}");
        assert!(train.world.needs().contains_key(&Feature::Gear));
    }
    assert_eq!(train.engine.joint_supplements.values().next().unwrap().error, 0.25);
}

#[test]
fn each_spawn_gets_a_gear_between_its_own_hinges() {
    let (mut world, mut engine) = (world(), Fake::default());
    let parts = Some(Parts::of(&train().world, None));
    let emitter = world.add_emitter(&EmitterSpec { parts, ..EmitterSpec::default() }).unwrap();
    assert!(world.needs().contains_key(&Feature::Gear));
    let spawns = [(); 2].map(|()| world.spawn(emitter, &Overrides::default()).unwrap().unwrap());
    world.tick(&mut engine).unwrap();
    let driven = engine.joint_supplements.values().map(|gear| engine.joints[&gear.first].b);
    assert!(driven.eq(spawns.map(|spawn| spawn.id)));
}
