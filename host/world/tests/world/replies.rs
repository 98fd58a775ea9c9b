//! What the world makes of engines' answers.

use enginebay_api::*;
use enginebay_world::Edit;

use crate::fake::*;

#[test]
fn a_bad_reply_changes_nothing_and_the_next_engine_gets_the_push_once() {
    let (mut world, mut engine) = (world(), Fake::default());
    let id = world.add_body(&circles(&[0.0])).unwrap();
    let good = BodyState { id, position: Vec2::X, ..BodyState::default() };
    world.apply(Edit::Impulse(kick(id))).unwrap();
    let before = world.hash();
    for (bad, words) in [
        (BodyState { spin: f32::NAN, ..good }, "body 0"),
        (BodyState { position: Vec2::splat(1e30), ..good }, "absurdly large"),
        (BodyState { id: BodyId { index: 7, generation: 1 }, ..good }, "never given"),
        (BodyState { id: BodyId { generation: 2, ..id }, ..good }, "never given"),
    ] {
        world.build(&mut engine).unwrap();
        engine.reply.bodies = vec![good, bad];
        let failure = world.tick(&mut engine).unwrap_err();
        assert!(failure.reason == Reason::BadOutput && failure.message.contains(words), "{failure}");
        assert_eq!((world.hash(), world.ticks()), (before, 0));
        engine = Fake::default();
    }
    world.build(&mut engine).unwrap();
    (0..2).for_each(|_| _ = world.tick(&mut engine).unwrap());
    assert_eq!(engine.pushes, [kick(id)]);
}

#[test]
fn a_failed_build_leaves_the_running_engine_in_step() {
    let (mut world, mut engine) = (world(), Fake::default());
    let old = world.add_body(&circles(&[0.0])).unwrap();
    world.tick(&mut engine).unwrap();
    world.apply(Edit::RemoveBody(old)).unwrap();
    let new = world.add_body(&circles(&[0.0])).unwrap();
    assert!(world.build(&mut Fake { refuses: true, ..Fake::default() }).is_err());

    // A late word about the removed body must not reach the one that has its index now.
    engine.reply.bodies.push(BodyState { id: old, position: Vec2::X, ..BodyState::default() });
    world.tick(&mut engine).unwrap();
    assert!(engine.bodies.keys().eq([&new]) && old.index == new.index);
    assert_eq!(world.body(new).unwrap().state().position, Vec2::ZERO);
}

#[test]
fn wrapped_angles_are_unwrapped_even_past_half_a_turn_a_tick() {
    let (mut world, mut engine) = (world(), Fake::default());
    let (mut spec, spin) = (circles(&[0.0]), 600.0);
    spec.motion.spin = spin;
    let id = world.add_body(&spec).unwrap();
    for tick in 1..=24 {
        let angle = wrap_angle(spin * tick as f32 / 120.0);
        engine.reply.bodies.push(BodyState { id, angle, spin, ..BodyState::default() });
        world.tick(&mut engine).unwrap();
    }
    assert!((world.body(id).unwrap().state().angle - 120.0).abs() < 1e-3);
}
