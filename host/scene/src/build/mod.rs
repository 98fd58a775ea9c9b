//! From the format's types to a world: defaults, units and names.

mod body;
mod joint;
mod pattern;
mod shape;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use enginebay_api::Vec2;
use enginebay_world::{Bounds, MAX_MAGNITUDE, Settings, World};
use serde_json::value::RawValue;

use crate::error::{Built, Fault, require};
use crate::format::{self, Direction, Entries, Object, Pair};
use crate::source::{self, Source};
use crate::wording::{grouped, printable, shortened};
use crate::{Scene, SceneError, Units, limits};
use body::Plan;

pub fn scene(source: &Source) -> Result<Scene, SceneError> {
    // A newer file may have keys that this version does not know, and its version is the better complaint.
    let file: format::Scene = source.parse().map_err(|error| newer_version(source).unwrap_or(error))?;
    let mut scene = empty_scene(&file, source.origin()).map_err(|fault| source.report(fault))?;
    fill(source, &mut scene, entries(&file.bodies), entries(&file.joints))?;
    Ok(scene)
}

pub fn addition(source: &Source, scene: &mut Scene) -> Result<(), SceneError> {
    let file: format::Addition = source.parse()?;
    fill(source, scene, entries(&file.bodies), entries(&file.joints))
}

fn entries<'e, const MOST: usize>(list: &'e Entries<'e, MOST>) -> &'e [&'e RawValue] {
    list.as_ref().map_or(&[], |list| &list.0)
}

fn newer_version(source: &Source) -> Option<SceneError> {
    let known = format::VERSION;
    let version = source.peek("version").filter(|it| it.parse().is_ok_and(|it: f64| it > known as f64))?;
    let problem = format!("is {}, newer than this program's {known}; update Engine Bay", shortened(version));
    Some(source.report(Fault::new("version", problem)))
}

/// Everything but the bodies and joints.
fn empty_scene(file: &format::Scene, origin: &str) -> Built<Scene> {
    let units = file.units.as_ref().map_or(Ok(Units::default()), |Object(written)| units(written))?;
    let usual = Settings::default();
    let settings = Settings {
        gravity: match file.gravity {
            Some(gravity) => units.vector_to_si(gravity.0),
            None if units.y_down => Vec2::new(0.0, -usual.gravity.y),
            None => usual.gravity,
        },
        hz: file.hz.unwrap_or(usual.hz),
        sleep: file.sleep.unwrap_or(usual.sleep),
        continuous: file.continuous.unwrap_or(usual.continuous),
        bounce_threshold: file.bounce_threshold.map_or(usual.bounce_threshold, |it| units.length_to_si(it)),
    };
    let stem = Path::new(origin).file_stem().and_then(|stem| stem.to_str()).unwrap_or(origin);
    let name = file.name.as_deref().filter(|name| !name.trim().is_empty());
    Ok(Scene {
        name: name.map_or(Ok(printable(stem)), checked_name)?,
        description: printable(file.description.as_deref().unwrap_or_default()),
        world: World::new(settings)?,
        units,
        camera: file.camera.as_ref().map(|Object(written)| camera(written, units)).transpose()?,
        steps: steps(file, settings.hz)?,
        warnings: Vec::new(),
    })
}

fn units(written: &format::Units) -> Built<Units> {
    let pixels_per_metre = written.pixels_per_metre.unwrap_or(1.0);
    let problem = "must be above zero, from a millionth to a million";
    require((1e-6..=1e6).contains(&pixels_per_metre), "units.pixels_per_metre", problem)?;
    Ok(Units { pixels_per_metre, y_down: written.y.is_some_and(|y| y.0 == Direction::Down) })
}

fn camera(written: &format::Camera, units: Units) -> Built<Bounds> {
    let center = vector(written.center, units, "camera.center")?;
    let half = vector(written.size, units, "camera.size")? / 2.0;
    let view = Bounds { min: center - half, max: center + half };
    require(view.min.x < view.max.x && view.min.y < view.max.y, "camera.size", "must be above zero")?;
    Ok(view)
}

fn steps(file: &format::Scene, hz: f64) -> Built<Option<u64>> {
    let Some(seconds) = file.seconds else { return Ok(file.steps.map(|steps| steps.0 as u64)) };
    require(file.steps.is_none(), "seconds", "cannot be given together with `steps`")?;
    require(seconds >= 0.0, "seconds", "must be zero or more")?;
    let steps = (seconds * hz).round() as u64;
    require(
        steps <= limits::STEPS,
        "seconds",
        &format!("is above the limit of {} steps", grouped(limits::STEPS)),
    )?;
    Ok(Some(steps))
}

fn fill(
    source: &Source,
    scene: &mut Scene,
    bodies: &[&RawValue],
    joints: &[&RawValue],
) -> Result<(), SceneError> {
    let mut doubts = Doubts::default();
    let plans = plan(scene, bodies, &mut doubts).map_err(|fault| source.report(fault))?;
    populate(scene, plans, joints, &mut doubts).map_err(|fault| source.report(fault))?;

    let unshown = doubts.count - doubts.first.len();
    scene.warnings.extend(doubts.first.into_iter().map(|doubt| source.report(doubt).to_string()));
    if unshown > 0 {
        let rest = format!("{} more warnings are not shown", grouped(unshown));
        scene.warnings.push(SceneError::of_file(source.origin(), &rest).to_string());
    }
    Ok(())
}

/// Reads every entry of `bodies`, and holds their sum to the limits before any generator runs.
fn plan(scene: &Scene, entries: &[&RawValue], doubts: &mut Doubts) -> Built<Vec<Plan>> {
    let mut bodies = scene.world.body_count() as u64;
    let mut shapes = scene.world.bodies().map(|body| body.shapes().len() as u64).sum::<u64>();
    let mut plan_one = |entry: &RawValue, doubts: &mut Doubts| {
        let plan = Plan::new(source::parse(entry.get())?, scene.units, doubts)?;
        bodies = bodies.saturating_add(plan.body_count());
        shapes = shapes.saturating_add(plan.shape_count());
        for (count, limit, what) in [(bodies, limits::BODIES, "bodies"), (shapes, limits::SHAPES, "shapes")] {
            if count > limit as u64 {
                let (count, limit) = (grouped(count), grouped(limit));
                let problem = format!("brings the scene to {count} {what}, above the limit of {limit}");
                return Err(Fault::new(plan.generator(), problem));
            }
        }
        Ok(plan)
    };
    let numbered = entries.iter().enumerate();
    numbered.map(|(index, entry)| doubts.within("bodies", index, |doubts| plan_one(entry, doubts))).collect()
}

fn populate(scene: &mut Scene, plans: Vec<Plan>, joints: &[&RawValue], doubts: &mut Doubts) -> Built {
    let Scene { world, units, .. } = scene;
    let mut bodies = Names::of(world.bodies().filter_map(|body| Some((body.name()?, body.id()))));
    for (index, plan) in plans.into_iter().enumerate() {
        plan.add_to(world, &mut bodies).map_err(|fault| fault.within("bodies", index))?;
    }
    let mut names = Names::of(world.joints().filter_map(|joint| Some((joint.name()?, joint.def().id))));
    for (index, entry) in joints.iter().enumerate() {
        doubts.within("joints", index, |doubts| {
            let spec = joint::spec(source::parse(entry.get())?, *units, &bodies, doubts)?;
            let id = world.add_joint(&spec)?;
            joint::doubt_placing(world, id, doubts);
            spec.name.map_or(Ok(()), |name| names.claim(name, id))
        })?;
    }
    Ok(())
}

/// The bodies, or the joints, that have names.
struct Names<Id>(HashMap<String, Id>);

impl<Id> Names<Id> {
    fn of<'n>(present: impl Iterator<Item = (&'n str, Id)>) -> Self {
        Names(present.map(|(name, id)| (name.to_owned(), id)).collect())
    }

    fn claim(&mut self, name: String, id: Id) -> Built {
        match self.0.entry(name) {
            Entry::Occupied(taken) => Err(Fault::new(
                "name",
                format!("duplicate name: an earlier entry is called \"{}\"", taken.key()),
            )),
            Entry::Vacant(free) => {
                free.insert(id);
                Ok(())
            }
        }
    }
}

/// What is allowed but probably not meant.
#[derive(Default)]
struct Doubts {
    first: Vec<Fault>,
    count: usize,
}

impl Doubts {
    fn note_if(&mut self, doubtful: bool, field: &str, problem: &str) {
        self.count += usize::from(doubtful);
        if doubtful && self.first.len() < limits::WARNINGS {
            self.first.push(Fault::new(field, problem));
        }
    }

    /// Reads one entry of a list, and gives its place to its doubts and to its fault.
    fn within<T>(
        &mut self,
        list: &str,
        index: usize,
        read: impl FnOnce(&mut Doubts) -> Built<T>,
    ) -> Built<T> {
        let before = self.first.len();
        let result = read(self);
        for doubt in &mut self.first[before..] {
            *doubt = doubt.clone().within(list, index);
        }
        result.map_err(|fault| fault.within(list, index))
    }
}

/// A name as the world keeps it.
fn checked_name(name: &str) -> Built<String> {
    require(!name.is_empty(), "name", "is empty; leave it out instead")?;
    if name.chars().nth(limits::NAME_LENGTH).is_some() {
        return Err(Fault::new(
            "name",
            format!("is longer than the limit of {} characters", limits::NAME_LENGTH),
        ));
    }
    Ok(printable(name))
}

/// A length in metres that a world could hold.
fn length(written: f64, units: Units, field: &str) -> Built<f32> {
    let metres = units.length_to_si(written);
    require(metres.abs() <= MAX_MAGNITUDE, field, "must be at most ten million metres in size")?;
    Ok(metres)
}

fn vector(written: Pair, units: Units, field: &str) -> Built<Vec2> {
    Ok(Vec2::new(length(written.0[0], units, field)?, length(written.0[1], units, field)?))
}
