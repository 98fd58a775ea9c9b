//! From the format's types to a world: defaults, units and names.

mod assembly;
mod body;
mod chunks;
mod draft;
mod joint;
mod names;
mod pattern;
mod plan;
mod quantity;
mod shape;
mod tally;

use std::path::Path;

use enginebay_api::Vec2;
use enginebay_world::{Bounds, Settings, World};
use serde_json::value::RawValue;

use crate::error::{Built, Fault, require};
use crate::format::{self, Direction, Entries, Object};
use crate::source::{self, Source};
use crate::wording::{grouped, printable, shortened};
use crate::{Scene, SceneError, Units, limits};
use draft::Draft;
use names::checked_name;
use plan::Plan;
use quantity::vector;
use tally::Tally;

pub fn scene(source: &Source) -> Result<Scene, SceneError> {
    // A newer file may have keys that this version does not know, and its version is the better complaint.
    let file: format::Scene = source.parse().map_err(|error| newer_version(source).unwrap_or(error))?;
    let mut scene = empty_scene(&file, source.origin()).map_err(|fault| source.report(fault))?;
    fill(source, &mut scene, entries(&file.bodies), entries(&file.joints))?;
    // Last, since it changes every id.
    match &file.chunks {
        Some(Object(written)) => {
            chunks::cut(scene, written).map_err(|fault| source.report(fault.under("chunks")))
        }
        None => Ok(scene),
    }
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
    populate(scene, bodies, joints, &mut doubts).map_err(|fault| source.report(fault))?;

    let unshown = doubts.count - doubts.first.len();
    scene.warnings.extend(doubts.first.into_iter().map(|doubt| source.report(doubt).to_string()));
    if unshown > 0 {
        let rest = format!("{} more warnings are not shown", grouped(unshown));
        scene.warnings.push(SceneError::of_file(source.origin(), &rest).to_string());
    }
    Ok(())
}

fn populate(scene: &mut Scene, bodies: &[&RawValue], joints: &[&RawValue], doubts: &mut Doubts) -> Built {
    let units = scene.units;
    // Everything is read, and its sum held to the limits, before any generator runs.
    let mut tally = Tally::of(&scene.world);
    tally.add(Tally { joints: joints.len() as u64, ..Tally::default() }, "joints")?;
    let plans = doubts.each("bodies", bodies, |entry, doubts| {
        let plan = Plan::new(body::parse(entry)?, units, doubts)?;
        tally.add(plan.tally(), plan.generator())?;
        Ok(plan)
    })?;

    let mut draft = Draft::new(&mut scene.world, units, plans.iter().flat_map(Plan::groups));
    for (index, plan) in plans.into_iter().enumerate() {
        plan.add_to(&mut draft).map_err(|fault| fault.within("bodies", index))?;
    }
    doubts.each("joints", joints, |entry, doubts| {
        let spec = joint::spec(source::parse(entry)?, units, &draft.bodies, doubts)?;
        let id = draft.world.add_joint(&spec)?;
        joint::doubt_placing(draft.world, id, doubts);
        draft.joints.claim(spec.name, id)
    })?;
    Ok(())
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

    /// Reads every entry of a list from its text.
    fn each<T>(
        &mut self,
        list: &str,
        entries: &[&RawValue],
        mut read: impl FnMut(&str, &mut Doubts) -> Built<T>,
    ) -> Built<Vec<T>> {
        let numbered = entries.iter().enumerate();
        numbered.map(|(index, entry)| self.within(list, index, |doubts| read(entry.get(), doubts))).collect()
    }
}
