//! Whether memory stays flat through ten simulated minutes of 10,000 spawns a second.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use enginebay_api::{Config, Geometry, Plugin, ShapeDef, Vec2};
use enginebay_builtin::Builtin;
use enginebay_world::{BodySpec, EmitterSpec, Motion, Settings, ShapeSpec, Spread, World};

static CALLS: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged, and the counters allocate nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.fetch_add(1, Relaxed);
        BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller makes the same promises to us.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the pointer came from `alloc` above, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn main() {
    let def = ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius: 0.03 });
    let motion = Motion { velocity: Vec2::Y * 10.0, ..Motion::default() };
    let spray = EmitterSpec {
        body: BodySpec { motion, shapes: vec![ShapeSpec::new(def, 1.0)], ..BodySpec::default() },
        rate: 10_000.0,
        spread: Spread { position: Vec2::new(20.0, 5.0), direction: 1.0, ..Spread::default() },
        lifetime: Some(0.2),
        release_on_contact: true,
        cap: 3000,
        ..EmitterSpec::default()
    };
    let mut world = World::new(Settings::default()).unwrap();
    world.add_emitter(&spray).unwrap();
    let mut engine = Builtin::create(&Config::new(&Builtin::describe().unwrap())).unwrap();
    world.build(&mut engine).unwrap();

    println!("minute    spawned  pool  heap, bytes  allocations  ms a tick");
    let ticks = 60 * world.settings().hz as u32;
    for minute in 1..=10 {
        let (began, calls) = (Instant::now(), CALLS.load(Relaxed));
        (0..ticks).for_each(|_| _ = world.tick(&mut engine).unwrap());
        let (calls, bytes) = (CALLS.load(Relaxed) - calls, BYTES.load(Relaxed));
        let (counts, ms) =
            (world.pool_counts().unwrap(), began.elapsed().as_secs_f64() * 1e3 / f64::from(ticks));
        let (spawned, size) = (counts.spawned, counts.live + counts.idle);
        println!("{minute:6} {spawned:10} {size:5} {bytes:12} {calls:12} {ms:10.3}");
    }
}
