//! What engines get of a world with chunks.

use enginebay_api::*;
use enginebay_world::*;

use crate::fake::*;

/// Chunks of 10 m. From the origin, those that span x from -20 to 20 are active.
const SPEC: ChunkSpec =
    ChunkSpec { size: 10.0, radius: 15.0, margin: 10.0, focus: Focus::Camera(Vec2::ZERO) };

fn at(x: f32) -> BodySpec {
    let motion = Motion { position: Vec2::new(x, 5.0), velocity: Vec2::new(0.0, 3.0), ..Motion::default() };
    BodySpec { name: Some(x.to_string()), motion, ..circles(&[0.0]) }
}

/// The kind that the engine has for each body, by its place along x.
fn kinds(engine: &Fake) -> Vec<(i32, BodyKind)> {
    let mut kinds: Vec<_> =
        engine.bodies.values().map(|body| (body.0.position.x as i32, body.1.kind)).collect();
    kinds.sort_by_key(|&(x, _)| x);
    kinds
}

fn look(world: &mut World, engine: &mut Fake, x: f32) -> Vec<(i32, BodyKind)> {
    world.apply(Edit::Focus(Vec2::new(x, 0.0))).unwrap();
    world.tick(engine).unwrap();
    kinds(engine)
}

const LIVE: BodyKind = BodyKind::DYNAMIC;
const FROZEN: BodyKind = BodyKind::STATIC;

#[test]
fn bodies_are_live_frozen_or_stored_by_distance_and_keep_their_velocity() {
    let (mut world, mut engine) = (world(), Fake::default());
    [5.0, 25.0, 505.0].iter().for_each(|&x| _ = world.add_body(&at(x)).unwrap());
    let mut world = world.with_chunks(SPEC).unwrap();
    let hash = world.hash();
    assert_eq!(look(&mut world, &mut engine, 0.0), [(5, LIVE), (25, FROZEN)]);
    assert_eq!(world.chunk_counts().unwrap().frozen_bodies, 2);
    assert_eq!((world.body_count(), world.frame().states.len(), world.hash()), (3, 2, hash));

    assert_eq!(look(&mut world, &mut engine, 500.0), [(505, LIVE)]);
    assert_eq!(look(&mut world, &mut engine, 20.0), [(5, LIVE), (25, LIVE)]);
    assert!(engine.bodies.values().all(|body| body.0.velocity.y == 3.0 && body.0.id.index < 3));
    assert!(world.all_bodies().all(|body| body.motion().velocity.y == 3.0));
}

#[test]
fn a_focus_that_dithers_changes_nothing() {
    let (mut world, mut engine) = (world(), Fake::default());
    world.add_body(&at(25.0)).unwrap();
    let mut world = world.with_chunks(SPEC).unwrap();
    let seen = [4.0, 6.0, 4.0, 6.0, -4.0, -6.0, 4.0].map(|x| look(&mut world, &mut engine, x)[0].1);
    assert_eq!(seen, [FROZEN, LIVE, LIVE, LIVE, LIVE, FROZEN, FROZEN]);
}

#[test]
fn a_jointed_group_freezes_whole_and_brings_its_floor() {
    let (mut world, mut engine) = (world(), Fake::default());
    let [near, far] = [5.0, 205.0].map(|x| world.add_body(&at(x)).unwrap());
    world.add_body(&BodySpec { kind: BodyKind::STATIC, ..at(206.0) }).unwrap();
    world.add_joint(&JointSpec::new(JointKind::DISTANCE, near, far)).unwrap();
    let mut world = world.with_chunks(SPEC).unwrap();
    for _ in 0..2 {
        assert_eq!(look(&mut world, &mut engine, 0.0), [(5, LIVE), (205, LIVE), (206, BodyKind::STATIC)]);
        assert_eq!(engine.joints.values().map(|joint| joint.length).collect::<Vec<_>>(), [200.0]);
        assert_eq!(look(&mut world, &mut engine, 100.0), [(5, FROZEN), (205, FROZEN)]);
        assert!(engine.joints.is_empty());
        assert_eq!(look(&mut world, &mut engine, -900.0), []);
    }
}

#[test]
fn a_body_that_leaves_freezes_and_a_followed_one_takes_the_chunks_along() {
    for (focus, expected) in
        [(SPEC.focus, vec![(305, FROZEN)]), (Focus::Body(Serial(0)), vec![(305, LIVE), (308, LIVE)])]
    {
        let (mut world, mut engine) = (world(), Fake::default());
        [5.0, 308.0].iter().for_each(|&x| _ = world.add_body(&at(x)).unwrap());
        let mut world = world.with_chunks(ChunkSpec { focus, ..SPEC }).unwrap();
        world.build(&mut engine).unwrap();
        let state = &mut engine.bodies.values_mut().next().unwrap().0;
        state.position.x = 305.0;
        engine.reply.bodies.push(*state);
        (0..2).for_each(|_| _ = world.tick(&mut engine).unwrap());
        assert_eq!(kinds(&engine), expected);
    }
}

#[test]
fn a_wandering_focus_loses_nothing_and_keeps_the_engine_in_step() {
    for seed in 0..10 {
        let (mut random, mut world, mut engine) = (fastrand::Rng::with_seed(seed), world(), Fake::default());
        let mut last = BodyId::WORLD;
        for place in 0..120 {
            let spec = BodySpec { kind: BodyKind(random.u32(0..3)), ..at(place as f32 * 4.0 + 1.0) };
            let id = world.add_body(&spec).unwrap();
            if random.u8(0..3) == 0 {
                world.add_joint(&JointSpec::new(JointKind::WELD, last, id)).unwrap();
            }
            last = id;
        }
        let needs =
            world.needs().into_iter().map(|(feature, need)| (feature, need.count)).collect::<Vec<_>>();
        let mut world = world.with_chunks(SPEC).unwrap();
        let mut x = 200.0;
        for _ in 0..100 {
            x += (random.f32() - 0.5) * 60.0;
            look(&mut world, &mut engine, x);
            let mut fresh = Fake::default();
            world.clone().build(&mut fresh).unwrap();
            assert_eq!((&engine.bodies, &engine.joints), (&fresh.bodies, &fresh.joints), "seed {seed}");
            assert!(
                world
                    .all_bodies()
                    .all(|body| (body.state().position.x - x).abs() > 14.0 || !body.is_frozen())
            );
        }
        assert!(world.needs().into_iter().map(|(feature, need)| (feature, need.count)).eq(needs));
        assert_eq!(world.all_bodies().count(), 120);
    }
}
