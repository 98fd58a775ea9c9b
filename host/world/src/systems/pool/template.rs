//! What every spawn of an emitter starts from: one body, or several with their joints.

use enginebay_api::{BodyId, BodyKind, BodyProperties, JointId, JointKind, Rotation, ShapeDef, Surface};

use super::{EmitterSpec, Overrides, UNSPAWNED};
use crate::invalid::{Checked, require};
use crate::{Body, Joint, Link, Motion, ShellSort, World};

/// Jointed bodies that are spawned and released together.
#[derive(Clone, Debug)]
pub struct Parts {
    /// They are in no slot.
    bodies: Vec<Body>,
    /// In place of its bodies' ids, each holds their places in `bodies` as the ids' indices. A gear holds its
    /// joints' places in this list likewise, and comes after them.
    joints: Vec<Joint>,
    own_group: Option<u32>,
    /// Of all the bodies together.
    mass: f32,
    /// The places of the bodies with the least and the most mass and inertia. A mass that suits those suits all.
    outliers: Vec<usize>,
}

impl Parts {
    /// All the bodies and joints of a world, whose frame stands for that of a spawn.
    ///
    /// Shapes of `own_group` get that group in the pool's first member, the next group in the second, and so on.
    /// A spawn then passes through itself, and meets the others.
    pub fn of(model: &World, own_group: Option<u32>) -> Parts {
        let mut bodies: Vec<_> = model.bodies().cloned().collect();
        bodies.iter_mut().for_each(|body| body.joints = Default::default());
        let place = |id: BodyId| match bodies.binary_search_by_key(&id.index, |body| body.id().index) {
            Ok(index) if !id.is_world() => BodyId { index: index as u32, ..id },
            _ => BodyId::WORLD,
        };
        let mut ordered: Vec<_> = model.joints().collect();
        let order = |joint: &Joint| (joint.def.kind == JointKind::GEAR, joint.def.id.index);
        ordered.shell_sort_by_key(|joint| order(joint));
        let nameless = |&joint: &&Joint| {
            let mut joint = Joint { name: None, ..joint.clone() };
            joint.renew_geared_joints(|id| JointId {
                index: ordered.partition_point(|it| order(it) < (false, id.index)) as u32,
                ..id
            });
            (joint.def.a, joint.def.b) = (place(joint.def.a), place(joint.def.b));
            joint
        };
        let joints = ordered.iter().map(nameless).collect();
        Parts::new(bodies, joints, own_group)
    }

    fn new(bodies: Vec<Body>, joints: Vec<Joint>, own_group: Option<u32>) -> Parts {
        let measures = |place: usize| {
            let BodyProperties { mass, inertia, .. } = bodies[place].properties;
            [mass, -mass, inertia, -inertia]
        };
        let most = |which: usize| {
            (0..bodies.len()).max_by(|&a, &b| measures(a)[which].total_cmp(&measures(b)[which]))
        };
        let outliers = (0..4).filter_map(most).collect();
        let mass = bodies.iter().map(|body| body.properties.mass).sum();
        Parts { bodies, joints, own_group, mass, outliers }
    }

    /// What an emitter spawns.
    pub(super) fn of_emitter(spec: &EmitterSpec) -> Checked<Parts> {
        let mut parts = match &spec.parts {
            Some(parts) => spec.body.motion.check().map(|()| parts.clone())?,
            None => {
                let mut body = Body::new(&spec.body, UNSPAWNED)?;
                body.take_motion(Motion::default());
                Parts::new(vec![body], Vec::new(), None)
            }
        };
        let moves = parts.bodies.iter().any(|body| body.properties.kind != BodyKind::STATIC);
        require(moves, "kind", "must not be static in an emitter")?;
        let is_enabled = parts.bodies.iter().all(|body| body.properties.enabled.is_on());
        require(is_enabled, "enabled", "must not be false in an emitter")?;
        parts.bodies.iter_mut().for_each(|body| body.serial = UNSPAWNED);
        Ok(parts)
    }

    pub(super) fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    pub(super) fn joints(&self) -> &[Joint] {
        &self.joints
    }

    pub(super) fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let body = |id: BodyId| self.bodies.get(id.index as usize).filter(|_| !id.is_world());
        self.joints.iter().filter_map(move |it| Link::new(it, body, |id| self.joints.get(id.index as usize)))
    }

    /// Whether any joint holds on to the fixed world, where its spawn was made.
    pub(super) fn is_pinned(&self) -> bool {
        self.joints.iter().any(|joint| joint.def.a.is_world() || joint.def.kind == JointKind::PULLEY)
    }

    /// One of the joints, for a spawn with these bodies and this motion.
    pub(super) fn placed_joint(&self, index: usize, bodies: &[BodyId], motion: Motion) -> Joint {
        let mut joint = self.joints[index].clone();
        let (def, placed) =
            (&mut joint.def, |point| motion.position + Rotation::new(motion.angle).apply(point));
        if let (JointKind::PULLEY, Some(pulley)) = (def.kind, &mut joint.supplemented) {
            (pulley.def.ground_a, pulley.def.ground_b) =
                (placed(pulley.def.ground_a), placed(pulley.def.ground_b));
        }
        def.b = bodies[def.b.index as usize];
        if def.a.is_world() {
            def.frame_a.anchor = placed(def.frame_a.anchor);
            def.frame_a.angle += motion.angle;
        } else {
            def.a = bodies[def.a.index as usize];
        }
        joint
    }

    /// A spawn's overrides as they apply to one of its bodies.
    pub(super) fn share(&self, overrides: &Overrides, part: usize) -> Overrides {
        let share = self.bodies[part].properties.mass / self.mass;
        Overrides { mass: overrides.mass.map(|mass| mass * share), ..*overrides }
    }

    /// The surface that one of the shapes has in a spawn that uses this member of the pool.
    pub(super) fn surface(&self, shape: &ShapeDef, member: u32, overrides: &Overrides) -> Surface {
        let mut surface = shape.surface;
        if self.own_group == Some(surface.group) {
            surface.group = surface.group.wrapping_add(member);
        }
        overrides.surface(surface)
    }

    pub(super) fn check_overrides(&self, overrides: &Overrides) -> Checked {
        overrides.check()?;
        self.outliers.iter().try_for_each(|&part| self.share(overrides, part).check_for(&self.bodies[part]))
    }
}
