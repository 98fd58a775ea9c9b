//! A warm frame allocates nothing. A world is warm once it has had a tick as busy.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::*;

thread_local! {
    /// By thread, as other tests run beside these.
    static CALLS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged, and the counter allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller makes the same promises to us.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `alloc` above, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Of the last 300 of 1,500 frames, with how many events those had.
pub fn warm_allocations(
    world: &mut World,
    mut input: impl FnMut(&mut World, u32) -> Outcome,
) -> (u64, usize) {
    let (mut warm, mut events) = (0, 0);
    for frame in 0..1500 {
        if frame == 1200 {
            (warm, events) = (CALLS.get(), 0);
        }
        input(world, frame).and(world.advance(1.0 / 60.0)).unwrap();
        events += world.events().count();
        std::hint::black_box(world.poses());
        world.debug_lines(|line| _ = std::hint::black_box(line));
    }
    (CALLS.get() - warm, events)
}

#[test]
fn a_warm_frame_of_a_game_allocates_nothing() -> Outcome {
    let (mut world, floor) = with_floor();
    world.measure_impacts(true);
    let hero = world.add_body(ball(-20.0, 0.5).character(Character::new(4.0, 1.0)).name("hero"))?;
    world.add_body(Body::fixed(Shape::circle(0.5).sensor().name("coin")).at([-18.0, 0.5]))?;
    world.add_fluid(Fluid::rectangle([10.0, 0.0], [30.0, 1.0]))?;
    let drop = Body::dynamic(Shape::circle(0.1)).at([20.0, 2.0]).name("drop");
    let rain = world.add_emitter(Emitter::new(drop).lifetime(2.0).spread([5.0, 0.0], 0.0, 0.0))?;
    let gun =
        world.add_emitter(Emitter::new(Body::dynamic(Shape::circle(0.05)).bullet()).remove_on_contact())?;
    let wheel = world.add_body(ball(0.0, 5.0))?;
    let axle = world.add_joint(Joint::revolute(floor, wheel, [0.0, 5.0]))?;
    let (allocations, events) = warm_allocations(&mut world, |world, frame| {
        let direction = if frame % 120 < 60 { 1.0 } else { -1.0 };
        world.set_emitter_rate(rain, if frame < 60 { 120.0 } else { 20.0 })?;
        if frame % 60 == 30 {
            world.jump(hero)?;
            world.spawn(gun, [-5.0, 3.0], [0.0, -50.0])?;
        }
        world.cast_ray([0.0, 9.0], [20.0, -1.0], Filter::ALL)?;
        std::hint::black_box(world.body(world.find_body("hero")?)?.ground());
        world
            .walk(hero, direction)
            .and(world.apply_torque(wheel, 0.1))
            .and(world.set_motor(axle, direction, 9.0))
    });
    assert!(allocations == 0 && events > 200, "{allocations} allocations, {events} events");
    Ok(())
}
