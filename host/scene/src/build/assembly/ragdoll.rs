//! The `ragdoll` generator.

use enginebay_world::Ragdoll as Doll;

use super::{Assembly, Instance, Part};
use crate::build::body::Prototype;
use crate::build::counts::Counts;
use crate::build::quantity::{amount, scale};
use crate::error::Built;
use crate::format;

pub struct Ragdoll {
    doll: Doll,
    joint_friction: f32,
}

impl Ragdoll {
    pub fn new(written: format::Ragdoll, prototype: &Prototype) -> Built<Ragdoll> {
        prototype.require_no_shape()?;
        let size = scale(written.scale.unwrap_or(1.0) as f32, "scale")?;
        let inertia = scale(written.limb_inertia.map_or(Doll::LIMB_INERTIA, |it| it as f32), "limb_inertia")?;
        let joint_friction = amount(written.joint_friction, Doll::JOINT_FRICTION, "joint_friction")?;
        let doll = Doll::new(size, prototype.units.up(), inertia, |outline| {
            prototype.with([prototype.material.shaped(outline)])
        });
        Ok(Ragdoll { doll, joint_friction })
    }
}

impl Assembly for Ragdoll {
    fn counts(&self) -> Counts {
        let parts = self.doll.parts.len() as u64;
        Counts { joints: parts - 1, ..Counts::one(&self.doll.parts[0].0).times(parts) }
    }

    fn part(&self, index: usize) -> Part<'_> {
        let (body, position) = &self.doll.parts[index];
        Part { body, position: *position, angle: 0.0 }
    }

    fn part_name(&self, index: usize) -> String {
        Doll::part_name(index).into()
    }

    fn join(&self, instance: &mut Instance) -> Built {
        let hinges = self.doll.hinges(self.joint_friction, |it| instance.part(it), |it| instance.locate(it));
        hinges.into_iter().try_for_each(|(name, spec)| instance.joint(name, spec))
    }

    fn passes_through_itself(&self) -> bool {
        true
    }
}
