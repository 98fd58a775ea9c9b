//! The fake engine, and the bodies that the tests use.

use std::collections::{BTreeMap, BTreeSet};

use enginebay_api::*;
use enginebay_world::*;

/// Panics at any batch that breaks the ABI's promises to engines.
#[derive(Default)]
pub struct Fake {
    pub bodies: BTreeMap<BodyId, (BodyState, BodyProperties, Vec<ShapeDef>)>,
    pub joints: BTreeMap<JointId, JointDef>,
    /// Of the shapes and joints that have one.
    pub surfaces: BTreeMap<ShapeId, SurfaceSupplement>,
    pub joint_supplements: BTreeMap<JointId, JointSupplement>,
    /// For the next batch.
    pub supplement: Supplement,
    pub pushes: Vec<Push>,
    /// The answer to the next step.
    pub reply: Output,
    pub refuses: bool,
}

impl Fake {
    fn is_geared(&self, id: JointId) -> bool {
        self.joint_supplements.values().any(|it| it.first == id || it.second == id)
    }

    /// A gear's two, or else the joint itself.
    fn acting_joints(&self, joint: &JointDef) -> [JointId; 2] {
        let gear = self.joint_supplements.get(&joint.id).filter(|_| joint.kind == JointKind::GEAR);
        gear.map_or([joint.id; 2], |it| [it.first, it.second])
    }
}

impl Engine for Fake {
    fn supplement(&mut self, supplement: &Supplement) -> Result {
        assert!(!supplement.is_empty() && self.supplement.is_empty());
        assert!(supplement.surfaces.is_sorted_by(|a, b| a.id < b.id));
        assert!(supplement.joints.is_sorted_by(|a, b| a.id < b.id));
        self.supplement = supplement.clone();
        Ok(())
    }

    fn apply(&mut self, batch: &Batch) -> Result {
        if self.refuses {
            return Err("refused".into());
        }
        for id in batch.removed_joints {
            assert!(self.joints.remove(id).is_some() && !self.is_geared(*id));
            self.joint_supplements.remove(id);
        }
        for id in batch.removed_bodies {
            self.bodies.remove(id).unwrap().2.iter().for_each(|shape| _ = self.surfaces.remove(&shape.id));
            assert!(self.joints.values().all(|joint| joint.a != *id && joint.b != *id));
        }
        let earlier: BTreeSet<_> = self.bodies.keys().copied().collect();
        for def in batch.added_bodies {
            assert!(self.bodies.keys().all(|id| id.index != def.state.id.index));
            self.bodies.insert(def.state.id, (def.state, def.properties, batch.shapes_of(def).to_vec()));
        }
        for change in batch.changed_bodies {
            assert!(earlier.contains(&change.state.id));
            let (state, properties, _) = self.bodies.get_mut(&change.state.id).unwrap();
            *state = if change.state_changed.is_on() { change.state } else { *state };
            *properties = if change.properties_changed.is_on() { change.properties } else { *properties };
        }
        for change in batch.changed_shapes {
            let mut shapes = self.bodies.values_mut().flat_map(|body| &mut body.2);
            shapes.find(|shape| shape.id == change.id).unwrap().surface = change.surface;
        }
        let supplement = std::mem::take(&mut self.supplement);
        let shapes = batch.shapes.iter().map(|it| it.id).chain(batch.changed_shapes.iter().map(|it| it.id));
        let shapes: BTreeSet<_> = shapes.collect();
        self.surfaces.retain(|id, _| !shapes.contains(id));
        self.surfaces.extend(supplement.surfaces.iter().map(|it| (*shapes.get(&it.id).unwrap(), *it)));
        for (joints, is_new) in [(batch.added_joints, true), (batch.changed_joints, false)] {
            for def in joints {
                assert_eq!(self.joints.insert(def.id, *def).is_none(), is_new);
                assert_eq!(supplement.joint(def.id).is_some(), has_supplement(def.kind));
                self.joint_supplements.extend(supplement.joint(def.id).map(|it| (def.id, *it)));
                assert!(self.acting_joints(def).iter().all(|id| self.joints.contains_key(id)));
            }
        }
        for joint in self.joints.values() {
            let ends = self.acting_joints(joint).map(|id| [self.joints[&id].a, self.joints[&id].b]);
            let ends: Vec<_> =
                ends.iter().flatten().filter(|id| !id.is_world()).map(|id| self.bodies[id].1).collect();
            assert!(ends.iter().all(|end| end.enabled.is_on()));
            assert!(ends.iter().any(|end| end.kind == BodyKind::DYNAMIC) || self.is_geared(joint.id));
        }
        for push in batch.impulses.iter().chain(batch.forces) {
            let (_, properties, _) = self.bodies[&push.body];
            assert!(properties.enabled.is_on() && properties.kind == BodyKind::DYNAMIC);
            self.pushes.push(*push);
        }
        Ok(())
    }

    fn step(&mut self, _: &StepRequest, output: &mut Output) -> Result {
        *output = std::mem::take(&mut self.reply);
        Ok(())
    }
}

pub fn world() -> World {
    World::new(Settings::default()).unwrap().with_events()
}

/// A body of unit circles, centred this far along x from its origin.
pub fn circles(offsets: &[f32]) -> BodySpec {
    let circle = |&x: &f32| ShapeDef::new(Geometry::Circle { center: Vec2::new(x, 0.0), radius: 1.0 });
    let shapes = offsets.iter().map(circle).map(|def| ShapeSpec::new(def, 1.0));
    BodySpec { shapes: shapes.collect(), ..BodySpec::default() }
}

pub fn kick(body: BodyId) -> Push {
    Push { body, linear: Vec2::X, angular: 0.0, wake: Flag::ON }
}
