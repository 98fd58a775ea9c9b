//! What `World::step` adds to the time that the built-in engine takes, with events on as they always are.
//!
//! Each figure is the median over the steps, so that a busy machine changes little. The last columns are what `poses` and
//! `measure_impacts` cost besides.

use std::hint::black_box;
use std::time::Instant;

use enginebay_physics::{Body, Emitter, Error, Joint, Ragdoll, Shape, World};

type Build = fn(&mut World, u16) -> Result<(), Error>;

const STEPS: usize = 300;

fn crate_(x: f32, y: f32) -> Body {
    Body::dynamic(Shape::rectangle(1.0, 1.0)).at([x, y]).never_sleep()
}

fn floor(world: &mut World) -> Result<(), Error> {
    world.add_body(Body::fixed(Shape::rectangle(2000.0, 2.0)).at([0.0, -1.0])).map(drop)
}

fn pyramid(world: &mut World, rows: u16) -> Result<(), Error> {
    let places = (0..rows).flat_map(|row| (0..rows - row).map(move |place| [place, row].map(f32::from)));
    floor(world)?;
    places
        .into_iter()
        .try_for_each(|[place, row]| world.add_body(crate_(place + row / 2.0, row + 0.5)).map(drop))
}

/// Contacts begin and end all the time.
fn drum(world: &mut World, side: u16) -> Result<(), Error> {
    let half = f32::from(side) * 0.8;
    let walls = [[-half, -half], [half, -half], [half, half], [-half, half]];
    world.add_body(Body::kinematic(Shape::closed_chain(walls)).spin(0.4))?;
    let place = |index: u16| f32::from(index) * 1.05 - 0.65 * half;
    (0..side * side).try_for_each(|it| world.add_body(crate_(place(it % side), place(it / side))).map(drop))
}

fn ragdolls(world: &mut World, count: u16) -> Result<(), Error> {
    floor(world)?;
    let place = |index: u16| [f32::from(index % 10) * 0.9, 2.0 + f32::from(index / 10) * 2.0];
    (0..count).try_for_each(|it| world.add_ragdoll(Ragdoll::new(1.8).at(place(it)).angle(0.3)).map(drop))
}

fn chain(world: &mut World, links: u16) -> Result<(), Error> {
    let mut last = enginebay_physics::BodyId::WORLD;
    for x in (0..links).map(f32::from) {
        let link = world.add_body(crate_(x + 0.5, 0.0))?;
        world.add_joint(Joint::revolute(std::mem::replace(&mut last, link), link, [x, 0.0]))?;
    }
    Ok(())
}

/// The engine has next to nothing to do for each body.
fn sparks(world: &mut World, count: u16) -> Result<(), Error> {
    let spark = Emitter::new(Body::dynamic(Shape::circle(0.01))).rate(count.into()).lifetime(1.0);
    world.add_emitter(spark.cap(2 * u32::from(count)).spread([200.0, 200.0], 0.0, 5.0)).map(drop)
}

/// Microseconds: in the engine, around it, and in `poses`. The second is less this function's own reading of the clock.
fn measure(build: Build, size: u16, impacts: bool) -> Result<(usize, [f64; 3]), Error> {
    let mut world = World::new();
    world.measure_impacts(impacts);
    build(&mut world, size)?;
    (0..150).try_for_each(|_| world.step())?;
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..STEPS {
        let (before, earlier, start) = (world.engine_time(), Instant::now(), Instant::now());
        world.step()?;
        let stepped = Instant::now();
        black_box(world.poses());
        let (poses, engine) = (stepped.elapsed(), world.engine_time() - before);
        times
            .iter_mut()
            .zip([engine, (stepped - start - engine).saturating_sub(start - earlier), poses])
            .for_each(|(all, time)| all.push(time));
    }
    Ok((
        world.bodies().count(),
        times.map(|mut all| all.select_nth_unstable(STEPS / 2).1.as_secs_f64() * 1e6),
    ))
}

fn main() -> Result<(), Error> {
    let scenes: [(&str, Build, &[u16]); 5] = [
        ("pyramid", pyramid, &[1, 4, 14, 45, 100]),
        ("drum", drum, &[3, 10, 45]),
        ("ragdolls", ragdolls, &[1, 100]),
        ("chain", chain, &[20]),
        ("sparks", sparks, &[100, 10_000]),
    ];
    println!(
        "{:10}{:>8}{:>12}{:>12}{:>8}{:>8}{:>10}",
        "scene", "bodies", "engine µs", "library µs", "adds", "poses", "impacts"
    );
    for (name, build, size) in
        scenes.iter().flat_map(|&(name, build, sizes)| sizes.iter().map(move |&it| (name, build, it)))
    {
        let ((bodies, [engine, library, poses]), (_, [_, with_impacts, _])) =
            (measure(build, size, false)?, measure(build, size, true)?);
        let [adds, poses, impacts] =
            [library, poses, (with_impacts - library).max(0.0)].map(|it| 100.0 * it / engine);
        println!("{name:10}{bodies:8}{engine:12.2}{library:12.2}{adds:7.1}%{poses:7.1}%{impacts:9.1}%");
    }
    Ok(())
}
