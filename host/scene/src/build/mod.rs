//! From the format's types to a world: defaults, units and names.

mod action;
mod assembly;
mod body;
mod builder;
mod chunks;
mod counts;
mod effect;
mod emitter;
mod fluid;
mod joint;
pub mod names;
mod pattern;
mod pixels;
mod plan;
mod quantity;
mod shape;

use std::path::Path;

use enginebay_api::Vec2;
use enginebay_text::{grouped, printable, shortened};
use enginebay_world::quantity::Mistake;
use enginebay_world::{Settings, World};
use serde_json::value::RawValue;

use crate::error::{Built, Fault, require};
use crate::format::{self, Direction, Entries, Object};
use crate::{Json, Origins, Scene, SceneError, Summary, Units, limits};
use builder::Builder;
use counts::Counts;
use emitter::Emitter;
use names::checked_name;
use plan::Plan;
use quantity::region;

/// The entries of a scene's lists, as text that is still to be parsed.
#[derive(Default)]
struct Lists<'e> {
    /// Whether to make only one copy of each unnamed pattern, and count the rest. Nothing can refer to those.
    is_sample: bool,
    /// Whether they are all of the scene, rather than an addition to it.
    is_whole: bool,
    bodies: &'e [&'e RawValue],
    joints: &'e [&'e RawValue],
    fluids: &'e [&'e RawValue],
    emitters: &'e [&'e RawValue],
    actions: &'e [&'e RawValue],
}

pub fn scene(json: &Json) -> Result<Scene, SceneError> {
    build(json, false).map(|(scene, _)| scene)
}

pub fn summary(json: &Json) -> Result<Summary, SceneError> {
    let (Scene { name, description, world, .. }, omitted) = build(json, true)?;
    let made = Counts::of(&world);
    let (bodies, joints) = (made.bodies + omitted.bodies, made.joints + omitted.joints);
    Ok(Summary { name, description, bodies, joints, needs: world.needs().into_keys().collect() })
}

/// The scene, and what a sample leaves out of it.
fn build(json: &Json, is_sample: bool) -> Result<(Scene, Counts), SceneError> {
    // A newer file may have keys that this version does not know, and its version is the better complaint.
    let Object::<format::Scene>(file) = json.parse().map_err(|error| newer_version(json).unwrap_or(error))?;
    let mut scene = empty_scene(&file, json.origin()).map_err(|fault| json.report(fault))?;
    let lists = Lists {
        is_sample,
        is_whole: true,
        bodies: entries(&file.bodies),
        joints: entries(&file.joints),
        fluids: entries(&file.fluids),
        emitters: entries(&file.emitters),
        actions: entries(&file.actions),
    };
    let omitted = fill(json, &mut scene, lists)?;
    for (index, line) in file.expect.iter().flat_map(|list| &list.0).enumerate() {
        let place =
            |mistake: Mistake| json.report(Fault::new("", mistake.to_string()).within("expect", index));
        scene.expect.push(scene.expectation(line).map_err(place)?);
    }
    if file.units.is_none()
        && let Some(hint) = pixels::hint(&scene.world)
    {
        scene.warnings.push(SceneError::of_file(json.origin(), &hint).to_string());
    }
    // Last, since it changes every id.
    if let (Some(Object(written)), false) = (&file.chunks, is_sample) {
        scene = chunks::cut(scene, written).map_err(|fault| json.report(fault.under("chunks")))?;
    }
    Ok((scene, omitted))
}

pub fn addition(json: &Json, scene: &mut Scene) -> Result<(), SceneError> {
    let Object::<format::Addition>(file) = json.parse()?;
    fill(
        json,
        scene,
        Lists { bodies: entries(&file.bodies), joints: entries(&file.joints), ..Lists::default() },
    )
    .map(drop)
}

fn entries<'e, const MOST: usize>(list: &'e Entries<'e, MOST>) -> &'e [&'e RawValue] {
    list.as_ref().map_or(&[], |list| &list.0)
}

fn newer_version(json: &Json) -> Option<SceneError> {
    let known = format::VERSION;
    let version = json.field("version").filter(|it| it.parse().is_ok_and(|it: f64| it > known as f64))?;
    let problem = format!("is {}, newer than this program's {known}; update Engine Bay", shortened(version));
    Some(json.error("version", &problem))
}

/// Everything but the lists and the chunks.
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
        camera: region(&file.camera, units, "camera")?,
        steps: steps(file, settings.hz)?,
        expect: Vec::new(),
        warnings: Vec::new(),
        origins: Origins::default(),
    })
}

fn units(written: &format::Units) -> Built<Units> {
    let pixels_per_metre = written.pixels_per_metre.unwrap_or(1.0);
    let problem = "must be above zero, from a millionth to a million";
    require((1e-6..=1e6).contains(&pixels_per_metre), "units.pixels_per_metre", problem)?;
    Ok(Units { pixels_per_metre, y_down: written.y.is_some_and(|y| y.0 == Direction::Down) })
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

fn fill(json: &Json, scene: &mut Scene, lists: Lists) -> Result<Counts, SceneError> {
    let mut warnings = Warnings::default();
    let omitted = populate(scene, lists, &mut warnings).map_err(|fault| json.report(fault))?;

    let unshown = warnings.count - warnings.first.len();
    scene.warnings.extend(warnings.first.into_iter().map(|warning| json.report(warning).to_string()));
    if unshown > 0 {
        let rest = format!("{} more warnings are not shown", grouped(unshown));
        scene.warnings.push(SceneError::of_file(json.origin(), &rest).to_string());
    }
    Ok(omitted)
}

/// Gives what a sample leaves out.
fn populate(scene: &mut Scene, lists: Lists, warnings: &mut Warnings) -> Built<Counts> {
    let Scene { ref mut world, units, .. } = *scene;
    warnings.each("fluids", lists.fluids, |entry, _| {
        Ok(world.add_fluid(&fluid::spec(format::entry(entry)?, units)?)?)
    })?;

    // All that makes bodies is read, and its sum held to the limits, before any of it runs.
    let mut counts = Counts::of(world);
    counts.add(Counts { joints: lists.joints.len() as u64, ..Counts::default() }, "joints")?;
    let has_no_fluid = lists.is_whole && lists.fluids.is_empty();
    let plans = warnings.each("bodies", lists.bodies, |entry, warnings| {
        let entry = body::parse(entry)?;
        warnings.warn_if(has_no_fluid && entry.drag.is_some(), "drag", fluid::NO_FLUID);
        let plan = Plan::new(entry, units, warnings)?;
        counts.add(plan.counts(), plan.generator()).map(|()| plan)
    })?;
    let emitters = warnings.each("emitters", lists.emitters, |entry, warnings| {
        let entry: format::Emitter = format::entry(entry)?;
        warnings.warn_if(has_no_fluid && entry.body.0.drag.is_some(), "body.drag", fluid::NO_FLUID);
        let emitter = Emitter::new(entry, units, !lists.actions.is_empty(), warnings)?;
        counts.add(emitter.counts(), "cap").map(|()| emitter)
    })?;
    let actions = warnings
        .each("actions", lists.actions, |entry, _| format::entry(entry).map(action::ParsedAction::new))?;

    let groups = (plans.iter().flat_map(Plan::groups))
        .chain(emitters.iter().flat_map(Emitter::groups))
        .chain(actions.iter().flat_map(action::ParsedAction::groups));
    let mut builder = Builder::new(world, units, groups);
    let mut omitted = Counts::default();
    let mut origins = Origins::default();
    origins.note(builder.world.next_serials(), None);
    warnings.each("bodies", plans, |plan, _| match lists.is_sample {
        true => omitted.add(plan.add_sample_to(&mut builder)?, ""),
        false => plan.add_to(&mut builder).map(|parts| origins.note(builder.world.next_serials(), parts)),
    })?;
    origins.note_joints(lists.joints.len());
    warnings.each("joints", lists.joints, |entry, warnings| {
        let spec = joint::spec(format::entry(entry)?, units, &builder.bodies, warnings)?;
        let id = builder.world.add_joint(&spec)?;
        joint::warn_if_open(builder.world, id, warnings);
        builder.joints.claim(spec.name.as_deref(), id)
    })?;
    warnings.each("emitters", emitters, |emitter, _| emitter.add_to(&mut builder))?;
    warnings
        .each("actions", actions, |action, warnings| action.add_to(&mut builder, &mut counts, warnings))?;
    if lists.is_whole {
        scene.origins = origins;
    }
    Ok(omitted)
}

/// What is allowed but probably not meant: the first few warnings, and how many there are in all.
#[derive(Default)]
struct Warnings {
    first: Vec<Fault>,
    count: usize,
}

impl Warnings {
    fn warn_if(&mut self, condition: bool, field: &str, problem: &str) {
        self.count += usize::from(condition);
        if condition && self.first.len() < limits::WARNINGS {
            self.first.push(Fault::new(field, problem));
        }
    }

    /// Reads something, and gives its warnings and its fault their `place`.
    fn placed<T>(
        &mut self,
        place: impl Fn(Fault) -> Fault,
        read: impl FnOnce(&mut Warnings) -> Built<T>,
    ) -> Built<T> {
        let before = self.first.len();
        let result = read(self);
        for warning in &mut self.first[before..] {
            *warning = place(warning.clone());
        }
        result.map_err(place)
    }

    /// Reads each entry of the list with this key.
    fn each<E, T>(
        &mut self,
        list: &str,
        entries: impl IntoIterator<Item = E>,
        mut read: impl FnMut(E, &mut Warnings) -> Built<T>,
    ) -> Built<Vec<T>> {
        let entries = entries.into_iter();
        let mut all = Vec::with_capacity(entries.size_hint().0);
        for (index, entry) in entries.enumerate() {
            all.push(self.placed(|fault| fault.within(list, index), |warnings| read(entry, warnings))?);
        }
        Ok(all)
    }
}
