//! Puts one copy of an assembly into the world.

use std::fmt::Display;

use enginebay_api::{BodyId, JointKind, Rotation, Vec2};
use enginebay_world::{Anchors, Body, BodySpec, Invalid, JointSpec, Motion};

use super::{Assembly, Part, PartOverrides};
use crate::build::builder::Builder;
use crate::build::pattern::Place;
use crate::error::{Built, Fault};

pub struct Instance<'s, 'w> {
    builder: &'s mut Builder<'w>,
    /// The assembly's key, for faults; empty for a single body.
    key: &'static str,
    name: Option<String>,
    place: Place,
    rotation: Rotation,
    /// The collision group for shapes that have none.
    group: Option<u32>,
    overrides: &'s mut PartOverrides,
    parts: Vec<BodyId>,
}

impl<'s, 'w> Instance<'s, 'w> {
    pub fn new(
        builder: &'s mut Builder<'w>,
        key: &'static str,
        name: Option<String>,
        place: Place,
        group: Option<u32>,
        overrides: &'s mut PartOverrides,
    ) -> Self {
        let rotation = Rotation::new(place.motion.angle);
        Instance { builder, key, name, place, rotation, group, overrides, parts: Vec::new() }
    }

    pub fn build(mut self, assembly: &dyn Assembly) -> Built {
        for index in 0..assembly.counts().bodies as usize {
            let name = if self.needs_names() { assembly.part_name(index) } else { String::new() };
            let mut spec = self.placed(assembly.part(index));
            spec.name = self.full_name(&name);
            self.overrides.change_part(&name, &mut spec, self.builder.units)?;
            let id = self.builder.world.add_body(&spec).map_err(|invalid| self.part_fault(&name, invalid))?;
            self.builder.bodies.claim(spec.name.as_deref(), id)?;
            self.parts.push(id);
        }
        assembly.join(&mut self)
    }

    /// The id of one of this copy's parts.
    pub(super) fn id(&self, part: usize) -> BodyId {
        self.parts[part]
    }

    /// One of this copy's parts as it came out, with its scale and overrides.
    pub(super) fn part(&self, part: usize) -> &Body {
        self.builder.world.body(self.id(part)).expect("the part was just added")
    }

    /// A body of an earlier entry, which the assembly's `field` names.
    pub(super) fn body(&self, name: &str, field: &str) -> Built<BodyId> {
        self.builder.bodies.find(name, field, "").map_err(|mut fault| {
            fault.problem = fault.problem.replacen("no body", "no body above this entry", 1);
            fault.under(self.key)
        })
    }

    pub(super) fn scale(&self) -> f32 {
        self.place.scale
    }

    /// Where a point of the assembly's frame is in the world.
    pub(super) fn locate(&self, point: Vec2) -> Vec2 {
        self.place.motion.position + self.rotation.apply(point * self.place.scale)
    }

    /// A hinge at a point of the assembly's frame.
    pub(super) fn hinge(a: BodyId, b: BodyId, anchor: Vec2) -> JointSpec {
        JointSpec { anchors: Anchors::Shared(anchor), ..JointSpec::new(JointKind::REVOLUTE, a, b) }
    }

    /// Adds a joint whose shared anchor and axis are in the assembly's frame.
    pub(super) fn joint(&mut self, name: impl Display, mut spec: JointSpec) -> Built {
        if let Anchors::Shared(point) = spec.anchors {
            spec.anchors = Anchors::Shared(self.locate(point));
        }
        spec.axis = self.rotation.apply(self.builder.units.direction(spec.axis));
        let name = if self.needs_names() { name.to_string() } else { String::new() };
        spec.name = self.full_name(&name);
        self.overrides.change_joint(&name, &mut spec, self.builder.units);
        let id = self.builder.world.add_joint(&spec).map_err(|invalid| {
            self.overrides
                .joint_fault(&name, &invalid)
                .unwrap_or_else(|| self.generator_fault("joint", &invalid))
        })?;
        self.builder.joints.claim(spec.name.as_deref(), id)
    }

    /// The copy moves as one rigid thing, spinning about its position.
    fn placed(&self, part: Part) -> BodySpec {
        let (Place { motion, scale }, mut spec) = (self.place, part.body.clone());
        let arm = self.rotation.apply(part.position * scale);
        spec.motion = Motion {
            position: motion.position + arm,
            angle: motion.angle + part.angle,
            velocity: motion.velocity + arm.perp() * motion.spin,
            spin: motion.spin,
        };
        spec.center = spec.center.map(|center| center * scale);
        spec.drag.point = spec.drag.point.map(|point| point * scale);
        if let Some(fill) = spec.fill.as_mut().filter(|_| scale != 1.0) {
            std::sync::Arc::make_mut(fill).loops.iter_mut().flatten().for_each(|point| *point *= scale);
        }
        let area = scale * scale;
        spec.mass = spec.mass.map(|mass| mass * area);
        spec.inertia = spec.inertia.map(|inertia| inertia * (area * area));
        for shape in spec.shapes.iter_mut().map(|shape| &mut shape.def) {
            shape.vertices = shape.vertices.map(|vertex| vertex * scale);
            shape.radius *= scale;
            shape.surface.group =
                self.group.filter(|_| shape.surface.group == 0).unwrap_or(shape.surface.group);
        }
        spec
    }

    fn needs_names(&self) -> bool {
        self.name.is_some() || self.overrides.needs_names()
    }

    fn full_name(&self, own: &str) -> Option<String> {
        self.name.as_ref().map(|stem| if own.is_empty() { stem.clone() } else { [stem, ".", own].concat() })
    }

    fn part_fault(&self, name: &str, invalid: Invalid) -> Fault {
        match self.overrides.part_fault(name, &invalid) {
            Some(fault) => fault,
            None if invalid.shape.is_some() && !self.key.is_empty() => self.generator_fault("part", &invalid),
            None => invalid.into(),
        }
    }

    /// For a fault in something that the assembly worked out, which no field of the file gives.
    fn generator_fault(&self, what: &str, invalid: &Invalid) -> Fault {
        Fault::new(self.key, format!("makes a {what} too large or too small to simulate: its {invalid}"))
    }
}
