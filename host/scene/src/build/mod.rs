//! From the format's types to a world: defaults, units and names.

mod action;
mod assembly;
mod body;
mod builder;
pub mod camera;
mod character;
mod chunks;
mod counts;
mod effect;
mod emitter;
pub mod fill;
mod fluid;
mod joined;
mod joint;
pub mod names;
mod party;
mod pattern;
mod pixels;
mod plan;
mod quantity;
mod settings;
mod shape;

use enginebay_text::{grouped, shortened};
use serde_json::value::RawValue;

use crate::edit::List;
use crate::error::{Built, Fault};
use crate::format::{self, Entries, Object};
use crate::{Json, Origins, Scene, SceneError, Summary, Units, limits};
use builder::Builder;
use counts::Counts;
use emitter::Emitter;
use joined::{File, Joined};
use plan::Plan;
pub use shape::sin_cos;

/// What is to be added to a scene.
struct Lists<'e> {
    /// Whether to make only one copy of each unnamed pattern, and count the rest. Nothing can refer to those.
    is_sample: bool,
    /// Whether they are all of the scene, rather than an addition to it.
    is_whole: bool,
    joined: Joined<'e>,
}

/// `included` is all that its `include` leads to, in the order in which they join.
pub fn scene(json: &Json, included: &[Json]) -> Result<Scene, SceneError> {
    build(json, included, false).map(|(scene, _)| scene)
}

pub fn summary(json: &Json) -> Result<Summary, SceneError> {
    let (Scene { name, description, world, .. }, omitted) = build(json, &[], true)?;
    let made = Counts::of(&world);
    let (bodies, joints) = (made.bodies + omitted.bodies, made.joints + omitted.joints);
    Ok(Summary { name, description, bodies, joints, needs: world.needs().into_keys().collect() })
}

/// The scene, and what a sample leaves out of it.
fn build(json: &Json, included: &[Json], is_sample: bool) -> Result<(Scene, Counts), SceneError> {
    let (file, units) = parse(json)?;
    if included.is_empty() && !entries(&file.include).is_empty() {
        return Err(
            json.error("include", "is relative to the scene's file, and this scene has none; save it first")
        );
    }
    let others = included.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    let others = included.iter().zip(&others).map(|(json, (file, own))| (json, file, own.inside(units)));
    let (mut settings, mut files, mut counters) = (settings::usual(units), Vec::new(), Vec::new());
    for (json, file, units) in others.chain([(json, &file, units)]) {
        settings = settings::overridden(settings, file, units).map_err(|fault| json.report(fault))?;
        counters.extend(file.counters.iter().flat_map(|it| it.0.iter()).map(|&counter| (counter, json)));
        let format::Scene { bodies, joints, fluids, emitters, actions, .. } = file;
        let lists = [entries(bodies), entries(joints), entries(fluids), entries(emitters), entries(actions)];
        files.push(File { json, units, lists });
    }
    let scene = settings::empty_scene(&file, json.origin(), units, settings);
    let mut scene = scene.map_err(|fault| json.report(fault))?;
    for (counter, json) in counters {
        scene.world.add_counter(counter).map_err(|invalid| json.report(invalid.into()))?;
    }
    let omitted = fill(&mut scene, &Lists { is_sample, is_whole: true, joined: Joined::new(files) })?;
    if let Some(Object(written)) = &file.camera {
        camera::aim(&mut scene, written).map_err(|fault| json.report(fault.under("camera")))?;
    }
    let touching = file.touching.iter().flat_map(|list| &list.0);
    scene.world.resume_touches(&Vec::from_iter(
        touching.map(|pair| pair.0.map(|id| enginebay_world::Serial(id.0 as u64))),
    ));
    expect(&mut scene, &file, json)?;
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

/// Reads the file's `expect`, once the world has all that it may name.
fn expect(scene: &mut Scene, file: &format::Scene, json: &Json) -> Result<(), SceneError> {
    let (mut warnings, lines) = (Warnings::default(), file.expect.iter().flat_map(|list| &list.0));
    let expect = warnings.each("expect", lines, |line, warnings| {
        let expectation = scene.expectation(line).map_err(|mistake| Fault::new("", mistake.to_string()))?;
        expectation.warning(&scene.world).iter().for_each(|problem| warnings.warn_if(true, "", problem));
        Ok(expectation)
    });
    scene.expect = expect.map_err(|fault| json.report(fault))?;
    scene.warnings.extend(warnings.first.into_iter().map(|warning| json.report(warning).to_string()));
    Ok(())
}

pub fn addition(json: &Json, scene: &mut Scene) -> Result<(), SceneError> {
    let Object::<format::Addition>(file) = json.parse()?;
    let lists = [entries(&file.bodies), entries(&file.joints), &[], &[], &[]];
    let joined = Joined::new(vec![File { json, units: scene.units, lists }]);
    fill(scene, &Lists { is_sample: false, is_whole: false, joined }).map(drop)
}

fn parse<'j>(json: &'j Json) -> Result<(format::Scene<'j>, Units), SceneError> {
    // A newer file may have keys that this version does not know, and its version is the better complaint.
    let Object(file) = json.parse().map_err(|error| newer_version(json).unwrap_or(error))?;
    let units = settings::units_of(&file).map_err(|fault| json.report(fault))?;
    Ok((file, units))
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

fn fill(scene: &mut Scene, lists: &Lists) -> Result<Counts, SceneError> {
    let (joined, mut warnings) = (&lists.joined, Warnings::default());
    let omitted = populate(scene, lists, &mut warnings).map_err(|fault| joined.report(fault))?;

    let unshown = warnings.count - warnings.first.len();
    scene.warnings.extend(warnings.first.into_iter().map(|warning| joined.report(warning).to_string()));
    if unshown > 0 {
        let rest = format!("{} more warnings are not shown", grouped(unshown));
        scene.warnings.push(SceneError::of_file(joined.own().json.origin(), &rest).to_string());
    }
    Ok(omitted)
}

/// Gives what a sample leaves out.
fn populate(scene: &mut Scene, lists: &Lists, warnings: &mut Warnings) -> Built<Counts> {
    let (world, joined) = (&mut scene.world, &lists.joined);
    let units_in = |list| joined.entries(list).map(|(_, units)| units);
    warnings.each("fluids", joined.entries(List::Fluids), |(entry, units), _| {
        fluid::add(format::entry(entry)?, units, world)
    })?;

    // All that makes bodies is read, and its sum held to the limits, before any of it runs.
    let mut counts = Counts::of(world);
    counts.add(Counts { joints: joined.len(List::Joints) as u64, ..Counts::default() }, "joints")?;
    let has_no_fluid = lists.is_whole && joined.len(List::Fluids) == 0;
    let mut plans = warnings.each("bodies", joined.entries(List::Bodies), |(entry, units), warnings| {
        let entry = body::parse(entry)?;
        warnings.warn_if(has_no_fluid && entry.drag.is_some(), "drag", fluid::NO_FLUID);
        let plan = Plan::new(entry, units, warnings)?;
        counts.add(plan.counts(), plan.generator()).map(|()| plan)
    })?;
    plan::rename_markers(&mut plans, joined.own_range(List::Bodies).start);
    let emitters =
        warnings.each("emitters", joined.entries(List::Emitters), |(entry, units), warnings| {
            let entry: format::Emitter = format::entry(entry)?;
            warnings.warn_if(has_no_fluid && entry.body.0.drag.is_some(), "body.drag", fluid::NO_FLUID);
            let emitter = Emitter::new(entry, units, joined.len(List::Actions) > 0, warnings)?;
            counts.add(emitter.counts(), "cap").map(|()| emitter)
        })?;
    let actions = warnings.each("actions", joined.entries(List::Actions), |(entry, _), _| {
        format::entry(entry).map(action::ParsedAction::new)
    })?;

    let groups = (plans.iter().flat_map(Plan::groups))
        .chain(emitters.iter().flat_map(Emitter::groups))
        .chain(actions.iter().flat_map(action::ParsedAction::groups));
    let mut builder = Builder::new(world, scene.units, groups);
    let mut omitted = Counts::default();
    let mut origins = Origins::default();
    origins.note(builder.world.next_serials(), None);
    warnings.each("bodies", plans.into_iter().zip(units_in(List::Bodies)), |(plan, units), _| {
        builder.units = units;
        match lists.is_sample {
            true => omitted.add(plan.add_sample_to(&mut builder)?, ""),
            false => plan.add_to(&mut builder).map(|parts| origins.note(builder.world.next_serials(), parts)),
        }
    })?;
    origins.note_rest(joined.len(List::Joints), joined.own_range(List::Emitters));
    joint::add_all(joined.entries(List::Joints), &mut builder, warnings)?;
    warnings.each("emitters", emitters, |emitter, _| emitter.add_to(&mut builder))?;
    warnings.each(
        "actions",
        actions.into_iter().zip(units_in(List::Actions)),
        |(action, units), warnings| {
            builder.units = units;
            action.add_to(&mut builder, &mut counts, warnings)
        },
    )?;
    if lists.is_whole {
        origins.keep_only(List::Bodies, joined.own_range(List::Bodies));
        origins.keep_only(List::Joints, joined.own_range(List::Joints));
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
