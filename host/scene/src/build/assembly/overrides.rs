//! An entry's `parts` and `joints`: changes to some of what its assembly makes, by name.

use std::collections::{BTreeMap, BTreeSet};

use enginebay_world::{BodySpec, Invalid, JointSpec};

use crate::Units;
use crate::build::joint::tune;
use crate::build::names::unknown;
use crate::build::quantity::amount;
use crate::error::{Built, Fault};
use crate::format::{Named, Object, Part, Tuning};

/// The key that stands for every name. A name's own entry is applied after it.
const ALL: &str = "all";
/// How many of an assembly's names are kept, to suggest one in place of a misspelt key.
const KEPT_NAMES: usize = 1000;

pub struct PartOverrides {
    parts: Changes<Part>,
    joints: Changes<Tuning>,
}

impl PartOverrides {
    pub fn new(
        parts: Option<Named<Object<Part>>>,
        joints: Option<Named<Object<Tuning>>>,
    ) -> Built<PartOverrides> {
        let overrides =
            PartOverrides { parts: Changes::new("parts", parts), joints: Changes::new("joints", joints) };
        for (name, Object(part)) in &overrides.parts.written {
            for (field, value) in
                [("density", part.density), ("friction", part.friction), ("restitution", part.restitution)]
            {
                amount(value, 0.0, field).map_err(|fault| fault.under(name).under("parts"))?;
            }
        }
        Ok(overrides)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.written.is_empty() && self.joints.written.is_empty()
    }

    pub(super) fn change_part(&mut self, name: &str, spec: &mut BodySpec) {
        let number = |written: Option<f64>| written.map(|it| it as f32);
        for part in self.parts.take_for(name) {
            spec.kind = part.kind.map_or(spec.kind, |kind| kind.0);
            spec.color = part.color.map(|color| color.0).or(spec.color);
            spec.mass = number(part.mass).or(spec.mass);
            for shape in &mut spec.shapes {
                let surface = &mut shape.def.surface;
                shape.density = number(part.density).unwrap_or(shape.density);
                surface.friction = number(part.friction).unwrap_or(surface.friction);
                surface.restitution = number(part.restitution).unwrap_or(surface.restitution);
            }
        }
    }

    pub(super) fn change_joint(&mut self, name: &str, spec: &mut JointSpec, units: Units) {
        self.joints.take_for(name).for_each(|tuning| tune(spec, tuning, units));
    }

    /// The fault in its place, if an override gave the field that the world refused.
    pub(super) fn part_fault(&self, name: &str, invalid: &Invalid) -> Option<Fault> {
        self.parts.locate_fault(name, invalid, |part, field| match field {
            "mass" => part.mass.is_some(),
            "density" => part.density.is_some(),
            _ => false,
        })
    }

    pub(super) fn joint_fault(&self, name: &str, invalid: &Invalid) -> Option<Fault> {
        self.joints.locate_fault(name, invalid, |tuning, field| match field {
            "limits" => tuning.limits.is_some(),
            "spring" => tuning.spring.is_some(),
            "motor" => tuning.motor.is_some(),
            "break_force" => tuning.break_force.is_some(),
            "break_torque" => tuning.break_torque.is_some(),
            _ => false,
        })
    }

    /// Once a whole copy has been made, refuses a key that named nothing in it.
    pub(super) fn require_all_used(&self, assembly: &str) -> Built {
        self.parts.require_all_used(assembly, "part").and(self.joints.require_all_used(assembly, "joint"))
    }
}

struct Changes<T> {
    key: &'static str,
    written: BTreeMap<String, Object<T>>,
    unused: BTreeSet<String>,
    /// The first names that were asked about.
    met: Vec<String>,
}

impl<T> Changes<T> {
    fn new(key: &'static str, written: Option<Named<Object<T>>>) -> Self {
        let written = written.map(|named| named.0).unwrap_or_default();
        Changes {
            key,
            unused: written.keys().filter(|name| *name != ALL).cloned().collect(),
            written,
            met: Vec::new(),
        }
    }

    /// In the order in which they apply.
    fn take_for(&mut self, name: &str) -> impl Iterator<Item = &T> {
        if !self.unused.is_empty() && !self.unused.remove(name) && self.met.len() < KEPT_NAMES {
            self.met.push(name.into());
        }
        [self.written.get(ALL), self.written.get(name)].into_iter().flatten().map(|Object(change)| change)
    }

    fn locate_fault(&self, name: &str, invalid: &Invalid, gives: impl Fn(&T, &str) -> bool) -> Option<Fault> {
        let field = invalid.field.split('.').next()?;
        let gives_field =
            |key: &&str| self.written.get(*key).is_some_and(|Object(change)| gives(change, field));
        let key = [name, ALL].into_iter().find(gives_field)?;
        Some(Fault::from(invalid.clone()).under(key).under(self.key))
    }

    fn require_all_used(&self, assembly: &str, noun: &str) -> Built {
        let Some(name) = self.unused.first() else { return Ok(()) };
        let advice = match self.met.iter().find(|name| !name.is_empty()) {
            Some(first) => format!("; write \"{ALL}\", or a name such as \"{first}\""),
            None => String::new(),
        };
        let known = self.met.iter().map(String::as_str).chain([ALL]);
        let problem = unknown(&format!("{noun} of this `{assembly}`"), name, known, &advice);
        Err(Fault::new("", problem).under(name).under(self.key))
    }
}
