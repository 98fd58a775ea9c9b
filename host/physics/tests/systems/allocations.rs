//! A warm pool allocates nothing, and a world that is dropped keeps nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use enginebay_api::{BodyId, JointKind, Vec2};
use enginebay_world::*;

use crate::rig::*;

thread_local! {
    /// By thread, as other tests run beside these.
    static CALLS: Cell<u64> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged, and the counters allocate nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        BYTES.set(BYTES.get() + layout.size() as isize);
        // SAFETY: the caller makes the same promises to us.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size() as isize);
        // SAFETY: the pointer came from `alloc` above, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Bullets that are released in all three ways, and balls that pile up in water.
fn range() -> Rig {
    let mut world = world(10.0);
    let (_, floor) = add_named(&mut world, floor());
    world.add_fluid(&FluidSpec { region: area([20.0, 0.0], [40.0, 1.0]), ..FluidSpec::default() }).unwrap();
    let bullets = EmitterSpec {
        body: BodySpec { name: Some("bullet".into()), ..ball(0.03, 1.0).at(0.0, 5.0).moving(0.0, -10.0) },
        rate: 1000.0,
        spread: Spread { position: Vec2::new(10.0, 1.0), direction: 3.0, ..Spread::default() },
        overrides: [0.1, 0.5, 0.9].map(|it| Overrides { friction: Some(it), ..Overrides::default() }).into(),
        lifetime: Some(0.5),
        release_on_contact: true,
        region: area([-10.0, -1.0], [10.0, 8.0]),
        prewarm: 520,
        ..EmitterSpec::default()
    };
    let balls = EmitterSpec {
        body: ball(0.2, 3.0).at(30.0, 2.0),
        rate: 50.0,
        spread: Spread { position: Vec2::X * 3.0, ..Spread::default() },
        lifetime: Some(2.0),
        ..EmitterSpec::default()
    };
    world.add_emitter(&bullets).unwrap();
    let balls = Party::Emitter(world.add_emitter(&balls).unwrap());
    let landing = Trigger::event(EventKind::ContactBegin, Party::Body(floor), Some(balls));
    let thrust = Thrust { linear: Vec2::X * 0.1, ..Thrust::default() };
    world.add_action(&Action::new(landing, vec![Effect::Impulse { body: Target::Other, thrust }])).unwrap();
    Rig::new(world)
}

#[test]
fn a_warm_tick_allocates_nothing_and_creates_and_destroys_no_body() {
    let mut rig = range();
    rig.seconds(20.0);
    let figures = |rig: &Rig| (CALLS.get(), rig.engine.churn);
    let (warm, spawned) = (figures(&rig), rig.pools().spawned);
    rig.seconds(10.0);
    assert_eq!(figures(&rig), warm);
    assert_eq!(rig.pools().spawned - spawned, 10_500);
}

#[test]
fn teardown_frees_everything() {
    let before = BYTES.get();
    let mut rig = range();
    rig.seconds(1.0);
    assert!(BYTES.get() > before);
    drop(rig);
    assert_eq!(BYTES.get(), before);
}

#[test]
fn following_quantities_takes_no_more_memory_in_a_longer_run() {
    let line =
        "max speed bullet < 99 and begins named bullet* < 9 and max moved * > 0 and mean count bullet > 0";
    let mut rig = range();
    let mut monitor = quantity::Monitor::new(&line.parse().unwrap(), &rig.world, 1.0);
    let [early, late] = [100, 900].map(|ticks| {
        for _ in 0..ticks {
            rig.ticks(1);
            monitor.observe(&rig.world);
        }
        let before = BYTES.get();
        let copy = monitor.clone();
        (BYTES.get() - before, copy).0
    });
    assert!(rig.pools().spawned > 10_000 && late < 2 * early, "{early} bytes, and then {late}");
}

#[test]
fn steering_a_belt_a_target_and_a_passage_allocates_nothing() {
    let mut world = world(10.0);
    let belt = world.add_body(&floor()).unwrap();
    let hand = world.add_body(&ball(0.5, 1.0).at(0.0, 0.5)).unwrap();
    let motor = JointSpec { max_force: 1.0, ..JointSpec::new(JointKind::MOTOR, BodyId::WORLD, hand) };
    let motor = world.add_joint(&motor).unwrap();
    let mut rig = Rig::new(world);
    let [warm, later] = [(); 2].map(|()| {
        for tick in 0..200 {
            let speed = if tick % 2 == 0 { 1.0 } else { -1.0 };
            let edits = [
                Edit::Set(belt, Property::SurfaceSpeed(speed)),
                Edit::PassOneWay(hand, speed > 0.0),
                Edit::MoveTarget(motor, MotionChange { spin: Some(speed), ..MotionChange::default() }),
            ];
            edits.into_iter().for_each(|edit| rig.world.apply(edit).unwrap());
            rig.ticks(1);
        }
        CALLS.get()
    });
    assert_eq!(warm, later);
}
