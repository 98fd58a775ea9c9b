//! A scene as R.U.B.E's JSON, which describes a world of Box2D 2: metres, y up, radians.
//!
//! It is written for b2dJson, the format's own loader, and for Box2D 2.3, which that loader was made for. Where the two
//! would assert, or read a value in another sense than a scene gives it, the value is converted or left out.

mod body;
mod filter;
mod fixture;
mod joint;
mod json;
mod outline;
mod properties;

use std::io::{self, Write};

use enginebay_api::{BodyKind, Vec2};
use enginebay_world::Body;

use crate::Scene;
use crate::import::rube::BOUNCE_THRESHOLD;
use crate::import::warnings::Warnings;
use body::Places;
use filter::Filters;
use fixture::Fixtures;
use json::{Object, write_list};

/// Metres: Box2D 2's `b2_linearSlop`.
const SLOP: f32 = 0.005;
/// How many dynamic bodies are looked at to tell which side of a closed chain is in use.
const WITNESSES: usize = 100;

/// What an export holds, and what it does not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The scene's own, and one for the fixed world if a joint needs it.
    pub bodies: usize,
    /// A scene's joint may become two, or none.
    pub joints: usize,
    /// One for each kind of thing that was left out or changed, with the names and the count.
    pub warnings: Vec<String>,
}

/// Takes a scene's numbers to a world whose y points up. Holds -1 if the scene's points down, and otherwise 1.
#[derive(Clone, Copy)]
struct Mirror(f32);

impl Mirror {
    fn vector(self, Vec2 { x, y }: Vec2) -> Vec2 {
        Vec2::new(x, y * self.0)
    }

    fn angle(self, radians: f32) -> f32 {
        radians * self.0
    }
}

/// Writes a scene as it starts. Warnings call it `origin`.
pub fn rube(scene: &Scene, origin: &str, out: &mut impl Write) -> io::Result<Exported> {
    let (world, mirror) = (&scene.world, Mirror(scene.units.up()));
    let (settings, mut warnings) = (world.settings(), Warnings::default());
    let mut bodies: Vec<_> = world.all_bodies().collect();
    bodies.sort_by_key(|body| body.serial());
    warn_of_the_scene(scene, &bodies, &mut warnings);

    let gravity = mirror.vector(settings.gravity);
    // b2dJson takes each flag that is missing here for false.
    let head = Object::new()
        .vector("gravity", gravity)
        .with("allowSleep", settings.sleep)
        .with("autoClearForces", true)
        .with("continuousPhysics", settings.continuous)
        .with("subStepping", false)
        .with("warmStarting", true)
        .with("stepsPerSecond", settings.hz)
        .with("velocityIterations", 8)
        .with("positionIterations", 3);
    head.write_unclosed(out)?;

    let dynamic = bodies.iter().filter(|body| body.properties().kind == BodyKind::DYNAMIC);
    let witnesses = dynamic.take(WITNESSES).map(|body| mirror.vector(body.state().position)).collect();
    let fixtures = Fixtures { mirror, gravity, witnesses, filters: Filters::new(&bodies, &mut warnings) };
    let places = Places::new(&bodies);
    let joints = joint::entries(world, &places, mirror, &mut warnings);
    let ground = joints.uses_fixed_world.then(|| body::fixed_world(&bodies));
    let entries = bodies.iter().map(|body| body::entry(body, &fixtures, &mut warnings)).chain(ground);
    let (bodies, joints) = (write_list(out, "body", entries)?, write_list(out, "joint", joints.entries)?);
    out.write_all(b"\n}\n")?;
    out.flush()?;
    Ok(Exported { bodies, joints, warnings: warnings.into_lines(origin) })
}

/// Of all that belongs to no body and no joint.
fn warn_of_the_scene(scene: &Scene, bodies: &[&Body], warnings: &mut Warnings) {
    let world = &scene.world;
    let mut count = |what, count: usize| warnings.add_many(what, count as u64, "");
    count("lengths in pixels became metres", usize::from(scene.units.pixels_per_metre != 1.0));
    count("y and all angles changed sign, since R.U.B.E's y points up", usize::from(scene.units.y_down));
    count("left out fluids", world.fluid_specs().count());
    count("left out actions", world.remaining_actions().count());
    count("left out chunks, so every body is always simulated", world.chunk_spec().iter().count());
    count("left out the camera", scene.camera.iter().count());
    count("left out the length of a run", scene.steps.iter().count());
    count("left out expectations", scene.expect.len());
    let bounces = || bodies.iter().flat_map(|body| body.shapes()).any(|it| it.surface.restitution > 0.0);
    count(
        "left out the bounce threshold: in Box2D 2, nothing bounces below 1 m/s",
        usize::from(f64::from(world.settings().bounce_threshold) != BOUNCE_THRESHOLD && bounces()),
    );

    let mut models: Vec<_> = world.spawn_models().collect();
    models.dedup_by_key(|(emitter, _)| *emitter);
    for (_, model) in models {
        warnings.add("left out emitters", model.name().unwrap_or_default());
    }
    for counter in world.counters().iter() {
        warnings.add("left out the scene's counters", counter.name.as_str());
    }
}
