//! One entry of `bodies`, read and counted but not yet made.
//!
//! An entry is a body. An *assembly* turns it into jointed parts, and a *pattern* makes copies of the body or of
//! the assembly. Neither knows of the other.

use enginebay_api::Vec2;
use enginebay_world::{BodySpec, EmitterSpec, Motion, Parts, World};

use super::assembly::{self, Assembly, Overrides, Single, Site};
use super::draft::Draft;
use super::pattern::{Pattern, Place};
use super::quantity::bounded;
use super::tally::Tally;
use super::{Doubts, body};
use crate::error::{Built, require};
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
    overrides: Overrides,
    /// The entry's own collision group, which an assembly then keeps.
    group: Option<u32>,
    pattern: Option<Pattern>,
}

impl Plan {
    pub fn new(mut entry: format::Body, units: Units, doubts: &mut Doubts) -> Built<Plan> {
        let stock = body::stock(&mut entry, units, doubts)?;
        let pattern = Pattern::of(&mut entry, units)?;
        let assembly = assembly::of(&mut entry, &stock)?;
        for (field, given) in [("parts", entry.parts.is_some()), ("joints", entry.joints.is_some())] {
            let problem = "belongs to an entry that has parts, such as a `ragdoll` or a `rope`";
            require(!given || assembly.is_some(), field, problem)?;
        }
        if pattern.is_none() && assembly.is_none() {
            return Ok(Plan { body: stock.spec, generators: None });
        }
        // Places are worked out from these, which would hide whose fault a bad one is.
        let Motion { position, angle, spin, .. } = stock.spec.motion;
        for (value, field) in
            [(position.x, "position"), (position.y, "position"), (angle, "angle"), (spin, "spin")]
        {
            bounded(value, field)?;
        }
        let (key, assembly) = assembly.unwrap_or_else(|| ("", Box::new(Single(stock.spec.clone()))));
        let overrides = Overrides::new(entry.parts, entry.joints)?;
        let generators = Generators { key, assembly, overrides, group: stock.group, pattern };
        Ok(Plan { body: stock.spec, generators: Some(Box::new(generators)) })
    }

    /// How many copies the entry makes, and the tally of each.
    pub fn copies(&self) -> (u64, Tally) {
        let Some(Generators { assembly, pattern, .. }) = self.generators.as_deref() else {
            return (1, Tally::one(&self.body));
        };
        (pattern.as_ref().map_or(1, Pattern::count), assembly.tally())
    }

    /// Makes the entry what an emitter spawns, with the emitter's name.
    pub fn into_emitter(self, spec: EmitterSpec, draft: &mut Draft) -> Built<EmitterSpec> {
        let body = BodySpec { name: spec.body.name.clone(), ..self.body };
        let Some(generators) = self.generators else { return Ok(EmitterSpec { body, ..spec }) };
        let Generators { key, assembly, mut overrides, group, pattern } = *generators;
        let home = Place { motion: Motion::default(), scale: 1.0 };
        let mut model = World::new(*draft.world.settings())?;
        let formation = match pattern {
            None => vec![Vec2::ZERO],
            Some(pattern) => {
                let places = pattern.places(home, assembly::extent(&*assembly, body.motion.angle), &model)?;
                places.map(|place| place.motion.position).collect()
            }
        };
        let grouped = group.is_none() && assembly.passes_through_itself();
        let own_group = grouped.then(|| draft.new_pool_groups(spec.cap));
        let apart = &mut Draft::new(&mut model, draft.units, std::iter::empty());
        Site::new(apart, key, body.name.clone(), home, own_group, &mut overrides).build(&*assembly)?;
        Ok(EmitterSpec { body, parts: Some(Parts::of(&model, own_group)), formation, ..spec })
    }

    /// The collision groups that are written in it.
    pub fn groups(&self) -> impl Iterator<Item = u32> {
        let of_shapes = self.body.shapes.iter().map(|shape| shape.def.surface.group);
        of_shapes.chain(self.generators.as_ref().and_then(|it| it.group))
    }

    pub fn tally(&self) -> Tally {
        match self.generators.as_deref() {
            None => Tally::one(&self.body),
            Some(Generators { assembly, pattern: None, .. }) => assembly.tally(),
            Some(Generators { assembly, pattern: Some(pattern), .. }) => pattern.tally(assembly.tally()),
        }
    }

    /// The field that decides how many bodies there are; empty for a single one.
    pub fn generator(&self) -> &'static str {
        self.generators.as_ref().map_or("", |it| it.pattern.as_ref().map_or(it.key, Pattern::key))
    }

    /// Adds just one copy of a pattern that has no name, and counts the bodies and joints of the others.
    pub fn add_sample_to(mut self, draft: &mut Draft) -> Built<Tally> {
        let nameless = self.generators.as_mut().filter(|_| self.body.name.is_none());
        let Some(pattern) = nameless.and_then(|it| it.pattern.take()) else {
            return self.add_to(draft).map(|()| Tally::default());
        };
        // An assembly's own tally of joints is only an upper bound.
        let (bodies, joints_before) = (self.tally().bodies, draft.joints.claimed());
        self.add_to(draft)?;
        let joints = (draft.joints.claimed() - joints_before) as u64;
        let all = pattern.tally(Tally { bodies, joints, ..Tally::default() });
        Ok(Tally { bodies: all.bodies - bodies, joints: all.joints - joints, ..Tally::default() })
    }

    pub fn add_to(self, draft: &mut Draft) -> Built {
        let Plan { body, generators } = self;
        let Some(generators) = generators else {
            let id = draft.world.add_body(&body)?;
            return draft.bodies.claim(body.name.as_deref(), id);
        };
        let Generators { key, assembly, mut overrides, group, pattern } = *generators;
        let grouped = group.is_none() && assembly.passes_through_itself();
        let mut add = |draft: &mut Draft, name: Option<String>, place: Place| {
            let group = grouped.then(|| draft.new_group());
            Site::new(draft, key, name, place, group, &mut overrides).build(&*assembly)
        };
        let home = Place { motion: body.motion, scale: 1.0 };
        let Some(pattern) = pattern else { return add(draft, body.name, home) };
        let extent = assembly::extent(&*assembly, home.motion.angle);
        for (index, place) in pattern.places(home, extent, draft.world)?.enumerate() {
            add(draft, body.name.as_ref().map(|stem| format!("{stem}.{index}")), place)?;
        }
        Ok(())
    }
}
