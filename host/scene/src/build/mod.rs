//! From the format's types to a world: defaults, units and names.

mod action;
mod assembly;
mod body;
mod chunks;
mod draft;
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
mod tally;

use std::path::Path;

use enginebay_api::Vec2;
use enginebay_text::{grouped, printable, shortened};
use enginebay_world::{Settings, World};
use serde_json::value::RawValue;

use crate::error::{Built, Fault, require};
use crate::format::{self, Direction, Entries, Object};
use crate::{Json, Scene, SceneError, Summary, Units, limits};
use draft::Draft;
use emitter::Emitter;
use names::checked_name;
use plan::Plan;
use quantity::region;
use tally::Tally;

/// The texts of a scene's entries.
#[derive(Default)]
struct Lists<'e> {
    /// Whether one copy may stand for all those of a pattern that has no name, to which nothing can refer.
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
    let made = Tally::of(&world);
    let (bodies, joints) = (made.bodies + omitted.bodies, made.joints + omitted.joints);
    Ok(Summary { name, description, bodies, joints, needs: world.needs().into_keys().collect() })
}

/// The scene, and what a sample leaves out of it.
fn build(json: &Json, is_sample: bool) -> Result<(Scene, Tally), SceneError> {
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
        warnings: Vec::new(),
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

fn fill(json: &Json, scene: &mut Scene, lists: Lists) -> Result<Tally, SceneError> {
    let mut doubts = Doubts::default();
    let omitted = populate(scene, lists, &mut doubts).map_err(|fault| json.report(fault))?;

    let unshown = doubts.count - doubts.first.len();
    scene.warnings.extend(doubts.first.into_iter().map(|doubt| json.report(doubt).to_string()));
    if unshown > 0 {
        let rest = format!("{} more warnings are not shown", grouped(unshown));
        scene.warnings.push(SceneError::of_file(json.origin(), &rest).to_string());
    }
    Ok(omitted)
}

/// Gives what a sample leaves out.
fn populate(scene: &mut Scene, lists: Lists, doubts: &mut Doubts) -> Built<Tally> {
    let Scene { ref mut world, units, .. } = *scene;
    doubts.each("fluids", lists.fluids, |entry, _| {
        Ok(world.add_fluid(&fluid::spec(format::entry(entry)?, units)?)?)
    })?;

    // All that makes bodies is read, and its sum held to the limits, before any of it runs.
    let mut tally = Tally::of(world);
    tally.add(Tally { joints: lists.joints.len() as u64, ..Tally::default() }, "joints")?;
    let is_dry = lists.is_whole && lists.fluids.is_empty();
    let plans = doubts.each("bodies", lists.bodies, |entry, doubts| {
        let entry = body::parse(entry)?;
        doubts.note_if(is_dry && entry.drag.is_some(), "drag", fluid::DRY);
        let plan = Plan::new(entry, units, doubts)?;
        tally.add(plan.tally(), plan.generator()).map(|()| plan)
    })?;
    let emitters = doubts.each("emitters", lists.emitters, |entry, doubts| {
        let entry: format::Emitter = format::entry(entry)?;
        doubts.note_if(is_dry && entry.body.0.drag.is_some(), "body.drag", fluid::DRY);
        let emitter = Emitter::new(entry, units, !lists.actions.is_empty(), doubts)?;
        tally.add(emitter.tally(), "cap").map(|()| emitter)
    })?;
    let actions =
        doubts.each("actions", lists.actions, |entry, _| format::entry(entry).map(action::Written::new))?;

    let groups = (plans.iter().flat_map(Plan::groups))
        .chain(emitters.iter().flat_map(Emitter::groups))
        .chain(actions.iter().flat_map(action::Written::groups));
    let mut draft = Draft::new(world, units, groups);
    let mut omitted = Tally::default();
    doubts.each("bodies", plans, |plan, _| match lists.is_sample {
        true => omitted.add(plan.add_sample_to(&mut draft)?, ""),
        false => plan.add_to(&mut draft),
    })?;
    doubts.each("joints", lists.joints, |entry, doubts| {
        let spec = joint::spec(format::entry(entry)?, units, &draft.bodies, doubts)?;
        let id = draft.world.add_joint(&spec)?;
        joint::doubt_placing(draft.world, id, doubts);
        draft.joints.claim(spec.name.as_deref(), id)
    })?;
    doubts.each("emitters", emitters, |emitter, _| emitter.add_to(&mut draft))?;
    doubts.each("actions", actions, |action, doubts| action.add_to(&mut draft, &mut tally, doubts))?;
    Ok(omitted)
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

    /// Reads something, and gives its doubts and its fault their `place`.
    fn placed<T>(
        &mut self,
        place: impl Fn(Fault) -> Fault,
        read: impl FnOnce(&mut Doubts) -> Built<T>,
    ) -> Built<T> {
        let before = self.first.len();
        let result = read(self);
        for doubt in &mut self.first[before..] {
            *doubt = place(doubt.clone());
        }
        result.map_err(place)
    }

    /// Reads each entry of the list with this key.
    fn each<E, T>(
        &mut self,
        list: &str,
        entries: impl IntoIterator<Item = E>,
        mut read: impl FnMut(E, &mut Doubts) -> Built<T>,
    ) -> Built<Vec<T>> {
        let entries = entries.into_iter();
        let mut all = Vec::with_capacity(entries.size_hint().0);
        for (index, entry) in entries.enumerate() {
            all.push(self.placed(|fault| fault.within(list, index), |doubts| read(entry, doubts))?);
        }
        Ok(all)
    }
}
