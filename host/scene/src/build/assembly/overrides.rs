//! An entry's `parts` and `joints`: changes to some of what its generators make, by name.

use std::collections::{BTreeMap, BTreeSet};

use enginebay_world::{BodySpec, Invalid, JointSpec, SurfaceEffects};

use crate::Units;
use crate::build::fluid::drag;
use crate::build::joint::tune;
use crate::build::names::unknown;
use crate::build::quantity::amount;
use crate::build::shape::effects;
use crate::error::{Built, Fault};
use crate::format::{Named, Object, Part, Tuning};
use crate::origins::{BODY, JOINT, PartNames, part_key};

/// The key that stands for every name. A name's own entry is applied after it, and then that for one copy.
const ALL: &str = "all";
/// How many of an assembly's names are kept, to suggest one in place of a misspelt key.
const KEPT_NAMES: usize = 1000;

pub struct PartOverrides {
    parts: Changes<Part>,
    joints: Changes<Tuning>,
    /// The number of the pattern's copy that is being made.
    pub copy: Option<usize>,
    /// Those of the first copy.
    names: PartNames,
}

impl PartOverrides {
    pub fn new(
        parts: Option<Named<Object<Part>>>,
        joints: Option<Named<Object<Tuning>>>,
        units: Units,
    ) -> Built<PartOverrides> {
        let overrides = PartOverrides {
            parts: Changes::new("parts", parts),
            joints: Changes::new("joints", joints),
            copy: None,
            names: PartNames::default(),
        };
        for (name, Object(part)) in &overrides.parts.written {
            for (field, value) in
                [("density", part.density), ("friction", part.friction), ("restitution", part.restitution)]
            {
                amount(value, 0.0, field).map_err(|fault| fault.under(name).under("parts"))?;
            }
            part_effects(part, SurfaceEffects::default(), units)
                .map_err(|it| it.under(name).under("parts"))?;
        }
        Ok(overrides)
    }

    /// Whether the copy that is being made must tell the names of its parts and joints.
    pub(super) fn needs_names(&self) -> bool {
        self.is_first_copy() || !self.parts.written.is_empty() || !self.joints.written.is_empty()
    }

    pub fn into_names(self) -> PartNames {
        PartNames { has_pattern: self.copy.is_some(), ..self.names }
    }

    fn is_first_copy(&self) -> bool {
        self.copy.unwrap_or(0) == 0
    }

    fn note_name(&mut self, which: usize, name: &str) {
        if self.is_first_copy() {
            self.names.names[which].extend([name, " "]);
        }
    }

    pub(super) fn change_part(&mut self, name: &str, spec: &mut BodySpec, units: Units) -> Built {
        self.note_name(BODY, name);
        let number = |written: Option<f64>| written.map(|it| it as f32);
        for part in self.parts.take_for(self.copy, name) {
            spec.kind = part.kind.map_or(spec.kind, |kind| kind.0);
            spec.color = part.color.map(|color| color.0).or(spec.color);
            spec.mass = number(part.mass).or(spec.mass);
            spec.gravity_scale = number(part.gravity_scale).unwrap_or(spec.gravity_scale);
            spec.linear_damping = number(part.linear_damping).unwrap_or(spec.linear_damping);
            spec.angular_damping = number(part.angular_damping).unwrap_or(spec.angular_damping);
            spec.drag = part.drag.as_ref().map_or(spec.drag, |Object(written)| drag(written, units));
            spec.data = part.data.clone().map(|data| data.0).or(spec.data.take());
            for &counter in part.counters.iter().flat_map(|counters| counters.0.iter()) {
                spec.counters
                    .insert(counter)
                    .map_err(|invalid| Fault::new("parts", format!("its {invalid}")))?;
            }
            for shape in &mut spec.shapes {
                shape.effects = part_effects(part, shape.effects, units).expect("the part has been checked");
                let surface = &mut shape.def.surface;
                shape.density = number(part.density).unwrap_or(shape.density);
                surface.friction = number(part.friction).unwrap_or(surface.friction);
                surface.restitution = number(part.restitution).unwrap_or(surface.restitution);
            }
        }
        Ok(())
    }

    pub(super) fn change_joint(&mut self, name: &str, spec: &mut JointSpec, units: Units) {
        self.note_name(JOINT, name);
        self.joints.take_for(self.copy, name).for_each(|tuning| tune(spec, tuning, units));
    }

    /// The fault in its place, if an override gave the field that the world refused.
    pub(super) fn part_fault(&self, name: &str, invalid: &Invalid) -> Option<Fault> {
        self.parts.locate_fault(self.copy, name, invalid, |part, field| match field {
            "mass" => part.mass.is_some(),
            "density" => part.density.is_some(),
            "gravity_scale" => part.gravity_scale.is_some(),
            "linear_damping" => part.linear_damping.is_some(),
            "angular_damping" => part.angular_damping.is_some(),
            "drag" => part.drag.is_some(),
            _ => false,
        })
    }

    pub(super) fn joint_fault(&self, name: &str, invalid: &Invalid) -> Option<Fault> {
        self.joints.locate_fault(self.copy, name, invalid, |tuning, field| match field {
            "limits" => tuning.limits.is_some(),
            "spring" => tuning.spring.is_some(),
            "motor" => tuning.motor.is_some(),
            "break_force" => tuning.break_force.is_some(),
            "break_torque" => tuning.break_torque.is_some(),
            _ => false,
        })
    }

    /// Once every copy has been made, refuses a key that named nothing.
    pub fn require_all_used(&self, assembly: &str) -> Built {
        self.parts.require_all_used(assembly, "part").and(self.joints.require_all_used(assembly, "joint"))
    }
}

fn part_effects(part: &Part, usual: SurfaceEffects, units: Units) -> Built<SurfaceEffects> {
    effects(usual, part.one_way, part.surface_speed, part.rolling_resistance, units)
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
    fn take_for(&mut self, copy: Option<usize>, name: &str) -> impl Iterator<Item = &T> {
        let own = (copy.is_some() && !self.written.is_empty()).then(|| part_key(copy, name));
        let keys = [Some(name).filter(|_| copy.unwrap_or(0) == 0), own.as_deref()];
        for key in keys.into_iter().flatten() {
            if !self.unused.is_empty() && !self.unused.remove(key) && self.met.len() < KEPT_NAMES {
                self.met.push(key.into());
            }
        }
        let changes = [Some(ALL), Some(name), own.as_deref()].map(|key| self.written.get(key?));
        changes.into_iter().flatten().map(|Object(change)| change)
    }

    fn locate_fault(
        &self,
        copy: Option<usize>,
        name: &str,
        invalid: &Invalid,
        gives: impl Fn(&T, &str) -> bool,
    ) -> Option<Fault> {
        let own = part_key(copy, name);
        let field = invalid.field.split('.').next()?;
        let gives_field =
            |key: &&str| self.written.get(*key).is_some_and(|Object(change)| gives(change, field));
        let key = [&own, name, ALL].into_iter().find(gives_field)?;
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
