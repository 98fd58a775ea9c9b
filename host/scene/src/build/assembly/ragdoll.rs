//! The `ragdoll` generator: ten parts on nine limited hinges, seen from the front with its arms down.
//!
//! Each part is placed from the hinge that carries it, so every joint starts closed at any scale.

use enginebay_api::{Flag, Motor, Vec2};
use enginebay_world::{BodySpec, JointSpec};

use super::{Assembly, EARTH_GRAVITY, Instance, Part};
use crate::build::body::Prototype;
use crate::build::counts::Counts;
use crate::build::quantity::{amount, scale};
use crate::error::Built;
use crate::format;

/// Metres in a unit of the table below, at scale 1. The doll is then 1.85 m tall.
const UNIT: f32 = 0.01;
const TORSO: [f32; 2] = [40.0, 70.0];
/// The torso's density, as a multiple of the other parts'.
const TORSO_DENSITY: f32 = 2.0;
/// A limb that hangs free would swing for ever without any. This stops it within a few swings.
const USUAL_JOINT_FRICTION: f32 = 0.1;
/// An engine's limit is only as firm as the limb's inertia. With its own, a thin limb folds under a large doll.
const USUAL_LIMB_INERTIA: f32 = 8.0;

/// A part other than the torso, and the hinge that carries it. Y is up.
struct Limb {
    name: &'static str,
    size: [f32; 2],
    joint: &'static str,
    /// The number of the part that carries it: the torso is 0, and the table counts from 1.
    parent: usize,
    /// From the parent's centre.
    anchor: [f32; 2],
    /// Degrees, counterclockwise in the view.
    limits: [f32; 2],
}

#[rustfmt::skip]
const LIMBS: [Limb; 9] = [
    Limb { name: "head", size: [40.0, 40.0], joint: "neck", parent: 0, anchor: [0.0, 35.0], limits: [-30.0, 30.0] },
    Limb { name: "left_upper_arm", size: [14.0, 35.0], joint: "left_shoulder", parent: 0, anchor: [-20.0, 70.0 / 3.0], limits: [-120.0, 90.0] },
    Limb { name: "left_lower_arm", size: [14.0, 30.0], joint: "left_elbow", parent: 2, anchor: [0.0, -17.5], limits: [0.0, 150.0] },
    Limb { name: "right_upper_arm", size: [14.0, 35.0], joint: "right_shoulder", parent: 0, anchor: [20.0, 70.0 / 3.0], limits: [-90.0, 120.0] },
    Limb { name: "right_lower_arm", size: [14.0, 30.0], joint: "right_elbow", parent: 4, anchor: [0.0, -17.5], limits: [-150.0, 0.0] },
    Limb { name: "left_upper_leg", size: [14.0, 40.0], joint: "left_hip", parent: 0, anchor: [-10.0, -35.0], limits: [-90.0, 45.0] },
    Limb { name: "left_lower_leg", size: [14.0, 35.0], joint: "left_knee", parent: 6, anchor: [0.0, -20.0], limits: [-150.0, 0.0] },
    Limb { name: "right_upper_leg", size: [14.0, 40.0], joint: "right_hip", parent: 0, anchor: [10.0, -35.0], limits: [-45.0, 90.0] },
    Limb { name: "right_lower_leg", size: [14.0, 35.0], joint: "right_knee", parent: 8, anchor: [0.0, -20.0], limits: [-150.0, 0.0] },
];

pub struct Ragdoll {
    /// Each body with its centre.
    parts: Vec<(BodySpec, Vec2)>,
    /// Where each limb's hinge is.
    anchors: Vec<Vec2>,
    joint_friction: f32,
    up: f32,
}

impl Ragdoll {
    pub fn new(written: format::Ragdoll, prototype: &Prototype) -> Built<Ragdoll> {
        prototype.require_no_shape()?;
        let (unit, up) = (UNIT * scale(written.scale.unwrap_or(1.0) as f32, "scale")?, prototype.units.up());
        let size = |[width, height]: [f32; 2]| Vec2::new(width, height) * unit;
        let mut torso = prototype.rectangle(Vec2::ZERO, size(TORSO));
        torso.density *= TORSO_DENSITY;
        let (mut parts, mut anchors) = (vec![(prototype.with([torso]), Vec2::ZERO)], Vec::new());
        let inertia_scale =
            scale(written.limb_inertia.map_or(USUAL_LIMB_INERTIA, |it| it as f32), "limb_inertia")?;
        for limb in &LIMBS {
            let anchor = parts[limb.parent].1 + size([limb.anchor[0], limb.anchor[1] * up]);
            let size = size(limb.size);
            // The head stands on its hinge, and the rest hang from theirs.
            let (shape, side) = match limb.name {
                "head" => (prototype.disc(size.y / 2.0), up),
                _ => (prototype.rectangle(Vec2::ZERO, size), -up),
            };
            parts.push((
                BodySpec { inertia_scale, ..prototype.with([shape]) },
                anchor + Vec2::Y * (side * size.y / 2.0),
            ));
            anchors.push(anchor);
        }
        let joint_friction = amount(written.joint_friction, USUAL_JOINT_FRICTION, "joint_friction")?;
        Ok(Ragdoll { parts, anchors, joint_friction, up })
    }

    /// The torque that holds a limb out level, with whatever hangs from it.
    fn holding_torque(&self, limb: usize, instance: &Instance) -> f32 {
        let hinge = instance.locate(self.anchors[limb]);
        let carried = (0..LIMBS.len()).filter(|&other| other == limb || LIMBS[other].parent == limb + 1);
        let bodies = carried.map(|limb| instance.part(limb + 1));
        bodies.map(|it| it.properties().mass * EARTH_GRAVITY * (it.state().position - hinge).length()).sum()
    }
}

impl Assembly for Ragdoll {
    fn counts(&self) -> Counts {
        Counts { joints: LIMBS.len() as u64, ..Counts::one(&self.parts[0].0).times(self.parts.len() as u64) }
    }

    fn part(&self, index: usize) -> Part<'_> {
        Part { body: &self.parts[index].0, position: self.parts[index].1, angle: 0.0 }
    }

    fn part_name(&self, index: usize) -> String {
        index.checked_sub(1).map_or("torso", |limb| LIMBS[limb].name).into()
    }

    fn join(&self, instance: &mut Instance) -> Built {
        for (index, limb) in LIMBS.iter().enumerate() {
            let [from, to] = limb.limits.map(|degrees| degrees.to_radians() * self.up);
            let hinge =
                Instance::hinge(instance.id(limb.parent), instance.id(index + 1), self.anchors[index]);
            let mut spec = JointSpec { limits: Some([from.min(to), from.max(to)]), ..hinge };
            if self.joint_friction > 0.0 {
                let max_force = self.joint_friction * self.holding_torque(index, instance);
                spec.motor = Motor { enabled: Flag::ON, speed: 0.0, max_force };
            }
            instance.joint(limb.joint, spec)?;
        }
        Ok(())
    }

    fn passes_through_itself(&self) -> bool {
        true
    }
}
