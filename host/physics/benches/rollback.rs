//! What a snapshot and a restore cost beside a step, for 1,000 awake bodies.
//!
//! As in a networked game, the last eight snapshots are kept, one is taken before each step, and the world often goes
//! back a few steps. A snapshot's time includes dropping the oldest. Each figure is a median.
//! Tables that snapshots share are copied by the first step that changes them, so the steps between are timed too.

use std::collections::VecDeque;
use std::time::Instant;

use enginebay_physics::{Body, BodyId, Joint, Shape, World};

const KEPT: usize = 8;
const WARM_UP: usize = 240;
const FRAMES: usize = 400;

/// Adds the bodies of one scene.
type Fill = fn(&mut World);

const SCENES: [(&str, Fill); 5] = [
    ("pyramid", pyramid),
    ("box pile", |world| _ = grid(world, |_| Body::dynamic(Shape::rectangle(0.7, 0.7)))),
    ("ball pile", |world| _ = grid(world, |_| Body::dynamic(Shape::circle(0.4)))),
    ("cloth", cloth),
    ("gas", gas),
];

fn add(world: &mut World, body: Body, x: f32, y: f32) -> BodyId {
    world.add_body(body.at([x, y]).never_sleep()).unwrap()
}

fn pyramid(world: &mut World) {
    for (row, place) in
        (0..45).flat_map(|row| (row..45).map(move |place| (row as f32, place as f32))).take(1000)
    {
        add(
            world,
            Body::dynamic(Shape::rectangle(0.8, 0.8)),
            0.8 * (place - row / 2.0 - 22.0),
            0.8 * row + 0.4,
        );
    }
}

/// 40 columns of 25, a little out of line.
fn grid(world: &mut World, body: fn(&mut fastrand::Rng) -> Body) -> Vec<BodyId> {
    let mut rng = fastrand::Rng::with_seed(1);
    let each = (0..1000).map(|place| {
        let (x, y) = ((place % 40) as f32 - 19.5 + 0.2 * rng.f32(), (place / 40) as f32 * 1.5 + 10.0);
        add(world, body(&mut rng), x, y)
    });
    each.collect()
}

fn cloth(world: &mut World) {
    let knots = grid(world, |_| Body::dynamic(Shape::circle(0.2)));
    for (place, &knot) in knots.iter().enumerate() {
        let above = knots.get(place + 40).copied().or((place % 13 == 11).then_some(BodyId::WORLD));
        let at = world.body(knot).unwrap().position();
        for other in above.into_iter().chain((place % 40 > 0).then(|| knots[place - 1])) {
            world.add_joint(Joint::revolute(other, knot, at)).unwrap();
        }
    }
}

fn gas(world: &mut World) {
    grid(world, |rng| {
        let body = Body::dynamic(Shape::circle(0.2).restitution(1.0).friction(0.0));
        body.gravity_scale(0.0).velocity([8.0 * rng.f32() - 4.0, 8.0 * rng.f32() - 4.0])
    });
}

fn timed<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let answer = work();
    times.push(began.elapsed().as_secs_f64() * 1e6);
    answer
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    println!(
        "scene       step, us  snapshot, us  of a step  restore, us  of a step  step between, us      kB"
    );
    for (name, fill) in SCENES {
        let mut world = World::new();
        world.set_hz(60.0).unwrap();
        for (size, at) in [
            ([44.0, 2.0], [0.0, -1.0]),
            ([44.0, 2.0], [0.0, 61.0]),
            ([2.0, 60.0], [-21.5, 30.0]),
            ([2.0, 60.0], [21.5, 30.0]),
        ] {
            world.add_body(Body::fixed(Shape::rectangle(size[0], size[1])).at(at)).unwrap();
        }
        fill(&mut world);
        let [mut steps, mut snapshots, mut restores, mut between] = [const { Vec::new() }; 4];
        (0..WARM_UP).for_each(|_| world.step().unwrap());
        // Timed apart, since steps are slower among copies that fill the caches.
        (0..FRAMES).for_each(|_| timed(&mut steps, || world.step().unwrap()));

        let mut kept = VecDeque::new();
        for frame in 1..=FRAMES {
            timed(&mut snapshots, || {
                kept.truncate(KEPT - 1);
                kept.push_front(world.snapshot().unwrap());
            });
            timed(&mut between, || world.step().unwrap());
            if frame % KEPT == 0 {
                timed(&mut restores, || world.restore(&kept[2]).unwrap());
            }
        }
        let [step, snapshot, restore, between] = [steps, snapshots, restores, between].map(median);
        let ([saving, restoring], size) =
            ([snapshot, restore].map(|time| time / step), kept[0].bytes() / 1000);
        println!(
            "{name:10} {step:9.0} {snapshot:13.0} {saving:10.2} {restore:12.0} {restoring:10.2} {between:17.0} {size:7}"
        );
    }
}
