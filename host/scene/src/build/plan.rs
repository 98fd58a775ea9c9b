//! One entry of `bodies`, read and counted but not yet made.
//!
//! An entry is a body. An *assembly* turns it into jointed parts, and a *pattern* makes copies of the body or of
//! the assembly. Neither knows of the other.

use enginebay_api::{BodyKind, Vec2};
use enginebay_world::{BodySpec, EmitterSpec, Motion, Parts, World};
use rustc_hash::FxHashSet;

use super::assembly::{self, Assembly, Instance, PartOverrides, Single};
use super::builder::Builder;
use super::counts::Counts;
use super::pattern::{Pattern, Place};
use super::quantity::bounded;
use super::{Warnings, body};
use crate::error::{Built, require};
use crate::origins::PartNames;
use crate::{Units, format};

pub struct Plan {
    body: BodySpec,
    /// Boxed, since most entries of a large file have none.
    generators: Option<Box<Generators>>,
}

struct Generators {
    /// The assembly's key; empty for a single body.
    key: &'static str,
    assembly: Box<dyn Assembly>,
    overrides: PartOverrides,
    /// The entry's own collision group, which an assembly then keeps.
    group: Option<u32>,
    pattern: Option<Pattern>,
}

/// A map's point is often called after the hero who starts there. Of the first `included` entries, each such point gives
/// its name up to the scene's own body, and is called "hero point".
pub fn rename_markers(plans: &mut [Plan], included: usize) {
    let (included, own) = plans.split_at_mut(included);
    let is_marker = |it: &&mut Plan| {
        it.body.kind == BodyKind::STATIC && it.body.shapes.is_empty() && it.generators.is_none()
    };
    let taken = std::cell::LazyCell::new(|| {
        FxHashSet::from_iter(own.iter().filter_map(|it| it.body.name.as_deref()))
    });
    let names = included.iter_mut().filter(is_marker).filter_map(|it| it.body.name.as_mut());
    names.filter(|name| taken.contains(name.as_str())).for_each(|name| name.push_str(" point"));
}

impl Plan {
    pub fn new(mut entry: format::Body, units: Units, warnings: &mut Warnings) -> Built<Plan> {
        let prototype = body::prototype(&mut entry, units, warnings)?;
        let pattern = Pattern::of(&mut entry, units)?;
        let assembly = assembly::of(&mut entry, &prototype)?;
        let problem = "belongs to an entry that has parts, such as a `ragdoll` or a `rope`";
        require(entry.parts.is_none() || assembly.is_some() || pattern.is_some(), "parts", problem)?;
        require(entry.joints.is_none() || assembly.is_some(), "joints", problem)?;
        if pattern.is_none() && assembly.is_none() {
            return Ok(Plan { body: prototype.spec, generators: None });
        }
        // Checked now, since a bad value would otherwise be reported at a copy whose place was computed from it.
        let Motion { position, angle, spin, .. } = prototype.spec.motion;
        for (value, field) in
            [(position.x, "position"), (position.y, "position"), (angle, "angle"), (spin, "spin")]
        {
            bounded(value, field)?;
        }
        let (key, assembly) = assembly.unwrap_or_else(|| ("", Box::new(Single(prototype.spec.clone()))));
        let overrides = PartOverrides::new(entry.parts, entry.joints, units)?;
        let generators = Generators { key, assembly, overrides, group: prototype.group, pattern };
        Ok(Plan { body: prototype.spec, generators: Some(Box::new(generators)) })
    }

    /// How many copies the entry makes, and the counts of each.
    pub fn copies(&self) -> (u64, Counts) {
        let Some(Generators { assembly, pattern, .. }) = self.generators.as_deref() else {
            return (1, Counts::one(&self.body));
        };
        (pattern.as_ref().map_or(1, Pattern::count), assembly.counts())
    }

    /// Makes the entry what an emitter spawns, with the emitter's name.
    pub fn into_emitter(self, spec: EmitterSpec, builder: &mut Builder) -> Built<EmitterSpec> {
        let body = BodySpec { name: spec.body.name.clone(), ..self.body };
        let Some(generators) = self.generators else { return Ok(EmitterSpec { body, ..spec }) };
        let Generators { key, assembly, mut overrides, group, pattern } = *generators;
        let base = Place { motion: Motion::default(), scale: 1.0 };
        let mut model = World::new(*builder.world.settings())?;
        let formation = match pattern {
            None => vec![Vec2::ZERO],
            Some(pattern) => {
                let places = pattern.places(base, assembly::extent(&*assembly, body.motion.angle), &model)?;
                places.map(|place| place.motion.position).collect()
            }
        };
        let grouped = group.is_none() && assembly.passes_through_itself();
        let own_group = grouped.then(|| builder.new_pool_groups(spec.cap));
        let apart = &mut Builder::new(&mut model, builder.units, std::iter::empty());
        Instance::new(apart, key, body.name.clone(), base, own_group, &mut overrides).build(&*assembly)?;
        overrides.require_all_used(key)?;
        Ok(EmitterSpec { body, parts: Some(Parts::of(&model, own_group)), formation, ..spec })
    }

    /// The collision groups that are written in it.
    pub fn groups(&self) -> impl Iterator<Item = u32> {
        let of_shapes = self.body.shapes.iter().map(|shape| shape.def.surface.group);
        of_shapes.chain(self.generators.as_ref().and_then(|it| it.group))
    }

    pub fn counts(&self) -> Counts {
        match self.generators.as_deref() {
            None => Counts::one(&self.body),
            Some(Generators { assembly, pattern: None, .. }) => assembly.counts(),
            Some(Generators { assembly, pattern: Some(pattern), .. }) => pattern.counts(assembly.counts()),
        }
    }

    /// The field that decides how many bodies there are; empty for a single one.
    pub fn generator(&self) -> &'static str {
        self.generators.as_ref().map_or("", |it| it.pattern.as_ref().map_or(it.key, Pattern::key))
    }

    /// Adds just one copy of a pattern that has no name, and counts the bodies and joints of the others.
    pub fn add_sample_to(mut self, builder: &mut Builder) -> Built<Counts> {
        let nameless = self.generators.as_mut().filter(|_| self.body.name.is_none());
        let Some(pattern) = nameless.and_then(|it| it.pattern.take()) else {
            return self.add_to(builder).map(|_| Counts::default());
        };
        // An assembly's own count of joints is only an upper bound.
        let (bodies, joints_before) = (self.counts().bodies, builder.joints.claimed());
        self.make(builder)?;
        let joints = (builder.joints.claimed() - joints_before) as u64;
        let all = pattern.counts(Counts { bodies, joints, ..Counts::default() });
        Ok(Counts { bodies: all.bodies - bodies, joints: all.joints - joints, ..Counts::default() })
    }

    /// Returns what its generators call their parts.
    pub fn add_to(self, builder: &mut Builder) -> Built<Option<PartNames>> {
        let key = self
            .generators
            .as_ref()
            .map(|it| it.key)
            .filter(|key| !key.is_empty())
            .unwrap_or(self.generator());
        let Some(overrides) = self.make(builder)? else { return Ok(None) };
        overrides.require_all_used(key).map(|()| Some(overrides.into_names()))
    }

    fn make(self, builder: &mut Builder) -> Built<Option<PartOverrides>> {
        let Plan { body, generators } = self;
        let Some(generators) = generators else {
            let id = builder.world.add_body(&body)?;
            return builder.bodies.claim(body.name.as_deref(), id).map(|()| None);
        };
        let Generators { key, assembly, mut overrides, group, pattern } = *generators;
        let grouped = group.is_none() && assembly.passes_through_itself();
        let mut add = |builder: &mut Builder, copy: Option<usize>, name: Option<String>, place: Place| {
            let group = grouped.then(|| builder.new_group());
            overrides.copy = copy;
            Instance::new(builder, key, name, place, group, &mut overrides).build(&*assembly)
        };
        let base = Place { motion: body.motion, scale: 1.0 };
        let Some(pattern) = pattern else {
            return add(builder, None, body.name, base).map(|()| Some(overrides));
        };
        let extent = assembly::extent(&*assembly, base.motion.angle);
        for (index, place) in pattern.places(base, extent, builder.world)?.enumerate() {
            add(builder, Some(index), body.name.as_ref().map(|stem| format!("{stem}.{index}")), place)?;
        }
        Ok(Some(overrides))
    }
}
