//! Emitters and their pools.

use enginebay_api::*;
use enginebay_world::*;

use crate::rig::*;

fn gun() -> EmitterSpec {
    EmitterSpec { body: ball(0.1, 1.0).at(0.0, 1.0).moving(10.0, 0.0), ..EmitterSpec::default() }
}

fn armed(mut world: World, spec: &EmitterSpec) -> (Rig, EmitterId) {
    let emitter = world.add_emitter(spec).unwrap();
    (Rig::new(world), emitter)
}

fn shoot(rig: &mut Rig, emitter: EmitterId) -> Spawn {
    rig.world.spawn(emitter, &Overrides::default()).unwrap().unwrap()
}

#[test]
fn a_rate_holds_between_its_times_and_the_cap_skips_the_rest() {
    let spec = EmitterSpec { rate: 30.0, start: 1.0, stop: Some(3.0), ..gun() };
    let (mut rig, _) = armed(world(0.0), &spec);
    for (ticks, spawned) in [(100, 0), (1, 1), (100, 31), (300, 60)] {
        rig.ticks(ticks);
        assert_eq!(rig.pools().spawned, spawned);
    }
    let (mut rig, _) = armed(world(0.0), &EmitterSpec { cap: 25, prewarm: 5, ..spec });
    assert_eq!(rig.pools(), PoolCounts { idle: 5, cap: 25, ..PoolCounts::default() });
    rig.seconds(4.0);
    assert_eq!(rig.pools(), PoolCounts { live: 25, idle: 0, cap: 25, spawned: 25, skipped: 35 });
}

#[test]
fn idle_members_are_unseen_and_take_no_serial() {
    let mut world = world(0.0);
    let emitter = world.add_emitter(&EmitterSpec { prewarm: 10, ..gun() }).unwrap();
    assert_eq!(add_named(&mut world, floor()).1, Serial(0));
    let figures = world.frame().draw_list.bodies.iter().flatten().count();
    assert_eq!([world.all_bodies().count(), world.body_count(), figures], [1; 3]);
    assert_eq!(shoot(&mut Rig::new(world), emitter).serial, Serial(1));
}

#[test]
fn a_timer_and_a_collision_release_a_bullet_once() {
    // Some lifetime in this range ends in the very tick of the hit.
    for ticks in 5..15 {
        let mut world = world(0.0);
        world.add_body(&floor()).unwrap();
        let (body, lifetime) = (gun().body.moving(0.0, -10.0), Some(f64::from(ticks) / 100.0));
        let (mut rig, gun) = armed(world, &EmitterSpec { body, lifetime, release_on_contact: true, ..gun() });
        let first = shoot(&mut rig, gun);
        rig.ticks(13);
        assert_eq!(rig.pools().live, 0);
        rig.world.apply(Edit::RemoveBody(first.id)).unwrap();
        rig.ticks(5);
        assert_eq!(rig.pools().idle, 1);
        assert_ne!(shoot(&mut rig, gun).id, shoot(&mut rig, gun).id);
    }
}

#[test]
fn a_stale_timer_does_not_kill_a_reused_bullet() {
    let (mut rig, gun) = armed(world(0.0), &EmitterSpec { lifetime: Some(1.0), cap: 1, ..gun() });
    let first = shoot(&mut rig, gun);
    rig.ticks(50);
    rig.world.apply(Edit::RemoveBody(first.id)).unwrap();
    rig.ticks(1);
    let second = shoot(&mut rig, gun);
    assert!(second.id == first.id && second.serial > first.serial);
    rig.ticks(100);
    assert_eq!(rig.pools().live, 1);
    rig.ticks(1);
    assert_eq!(rig.pools().live, 0);
}

#[test]
fn nothing_of_one_use_reaches_the_next() {
    let mut world = world(10.0);
    world.add_body(&floor()).unwrap();
    let (mut fresh, gun) = armed(world, &EmitterSpec { prewarm: 1, cap: 1, ..gun() });
    let mut used = Rig::new(fresh.world.clone());
    let overrides = Overrides {
        motion: MotionChange { spin: Some(9.0), angle: Some(2.0), ..MotionChange::default() },
        color: Some(Color([1, 2, 3])),
        mass: Some(50.0),
        gravity_scale: Some(3.0),
        restitution: Some(0.9),
        mask: Some(0),
        ..Overrides::default()
    };
    let ghost = used.world.spawn(gun, &overrides).unwrap().unwrap();
    used.seconds(1.0);
    assert!(used.motion(ghost.id).position.y < -10.0, "it has no mask, and thrice the gravity");
    used.world.add_joint(&JointSpec::new(JointKind::REVOLUTE, BodyId::WORLD, ghost.id)).unwrap();
    used.world
        .apply(Edit::Impulse(Push { body: ghost.id, linear: Vec2::Y, angular: 1.0, wake: Flag::ON }))
        .unwrap();
    used.world.apply(Edit::Kind(ghost.id, BodyKind::KINEMATIC)).unwrap();
    used.world.apply(Edit::RemoveBody(ghost.id)).unwrap();
    used.ticks(1);

    let [one, other] = [&mut fresh, &mut used].map(|rig| {
        let id = shoot(rig, gun).id;
        rig.seconds(1.0);
        let color = rig.world.frame().draw_list.bodies[id.index as usize].as_ref().unwrap().color;
        (rig.motion(id), *rig.body(id).properties(), rig.body(id).shapes().to_vec(), color)
    });
    assert_eq!(one, other);
}

#[test]
fn each_use_begins_and_ends_its_own_touches() {
    let mut world = world(10.0).with_events();
    world.add_body(&floor()).unwrap();
    let body = ball(0.1, 1.0).at(0.0, 0.1);
    let spec = EmitterSpec { body, rate: 100.0, stop: Some(0.15), lifetime: Some(0.05), cap: 1, ..gun() };
    let (mut rig, _) = armed(world, &spec);
    let mut events = Vec::new();
    for _ in 0..30 {
        rig.ticks(1);
        events.extend(rig.world.events().iter().map(|event| (event.b.0, event.kind)));
    }
    let both = |serial| [(serial, EventKind::ContactBegin), (serial, EventKind::ContactEnd)];
    assert_eq!(events, [1, 2, 3].map(both).concat());
}

#[test]
fn a_seed_decides_the_spread_and_a_crash_repeats_no_spawn() {
    let run = |seed, crashes: bool| {
        let spread = Spread { position: Vec2::Y * 50.0, direction: 0.1, speed: 2.0, ..Spread::default() };
        let region = area([-1.0, -60.0], [3.0, 60.0]);
        let mut spec = EmitterSpec { rate: 100.0, spread, seed, region, ..gun() };
        // A crash loses the solver's caches, so balls that were colliding would part differently.
        spec.body.shapes[0].def.surface.group = 1;
        let (mut rig, _) = armed(world(0.0), &spec);
        (0..100).for_each(|tick| if crashes && tick % 7 == 0 { rig.crash() } else { rig.ticks(1) });
        assert_eq!(rig.pools().spawned, 100);
        assert!((20..45).contains(&rig.pools().live), "{:?}", rig.pools());
        rig.world.hash()
    };
    assert_eq!(run(1, false), run(1, true));
    assert_ne!(run(1, false), run(2, false));
}

#[test]
fn a_carried_emitter_moves_and_ends_with_its_carrier() {
    let mut world = world(0.0);
    let mut ship = ball(0.5, 1.0).at(5.0, 0.0).moving(1.0, 0.0);
    ship.motion.angle = std::f32::consts::FRAC_PI_2;
    let (ship, on) = add_named(&mut world, ship);
    let (mut rig, gun) = armed(world, &EmitterSpec { on: Some(on), ..gun() });
    let shot = shoot(&mut rig, gun).id;
    assert_near((rig.motion(shot).position - Vec2::new(4.0, 0.0)).length(), 0.0, 1e-5);
    assert_near((rig.motion(shot).velocity - Vec2::new(1.0, 10.0)).length(), 0.0, 1e-5);
    rig.world.apply(Edit::RemoveBody(ship)).unwrap();
    assert_eq!(rig.world.spawn(gun, &Overrides::default()), Ok(None));
}

#[test]
fn a_pool_outlives_the_new_ids_that_chunks_give() {
    let mut world = world(0.0);
    world.add_body(&ball(0.5, 1.0).at(900.0, 0.0)).unwrap();
    world
        .add_emitter(&EmitterSpec { rate: 10.0, lifetime: Some(3.0), prewarm: 31, cap: 31, ..gun() })
        .unwrap();
    let chunks = ChunkSpec { size: 5.0, radius: 5.0, margin: 1.0, focus: Focus::Camera(Vec2::ZERO) };
    let mut rig = Rig::new(world.with_chunks(chunks).unwrap());
    for x in [0.0, 900.0, 0.0] {
        rig.world.apply(Edit::Focus(Vec2::new(x, 0.0))).unwrap();
        rig.seconds(4.0);
    }
    assert_eq!(rig.pools(), PoolCounts { live: 30, idle: 1, cap: 31, spawned: 120, skipped: 0 });
    assert!(rig.world.bodies().any(|body| body.is_movable() && body.motion().position.x < 2.0));
}

#[test]
fn emitters_state_their_needs_and_are_refused_past_the_limits() {
    let mut world = world(0.0);
    let overrides = vec![Overrides::default(), Overrides { group: Some(3), ..Overrides::default() }];
    let spec = EmitterSpec { overrides, release_on_contact: true, cap: 600_000, ..gun() };
    world.add_emitter(&spec).unwrap();
    let needs = world.needs();
    assert!(
        [Feature::Circle, Feature::FilterGroup, Feature::ContactEvents]
            .iter()
            .all(|it| needs.contains_key(it))
    );

    for (field, spec) in [
        ("cap", EmitterSpec { prewarm: 600_000, ..spec }),
        ("cap", EmitterSpec { prewarm: u32::MAX, cap: u32::MAX, ..gun() }),
        ("prewarm", EmitterSpec { prewarm: u32::MAX, ..gun() }),
        ("rate", EmitterSpec { rate: f64::NAN, ..gun() }),
        ("lifetime", EmitterSpec { lifetime: Some(0.0), ..gun() }),
        ("on", EmitterSpec { on: Some(Serial(4)), ..gun() }),
    ] {
        assert_eq!(world.add_emitter(&spec).unwrap_err().field, field);
    }
    assert_eq!(world.pool_counts().unwrap().idle, 0);
}
