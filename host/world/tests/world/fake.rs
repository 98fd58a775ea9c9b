//! The fake engine, and the bodies that the tests use.

use std::collections::{BTreeMap, BTreeSet};

use enginebay_api::*;
use enginebay_world::*;

/// Panics at any batch that breaks the ABI's promises to engines.
#[derive(Default)]
pub struct Fake {
    pub bodies: BTreeMap<BodyId, (BodyState, BodyProperties, Vec<ShapeDef>)>,
    pub joints: BTreeMap<JointId, JointDef>,
    pub pushes: Vec<Push>,
    /// The answer to the next step.
    pub reply: Output,
    pub refuses: bool,
}

impl Engine for Fake {
    fn apply(&mut self, batch: &Batch) -> Result {
        if self.refuses {
            return Err("refused".into());
        }
        batch.removed_joints.iter().for_each(|id| assert!(self.joints.remove(id).is_some()));
        for id in batch.removed_bodies {
            assert!(self.bodies.remove(id).is_some());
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
        batch.added_joints.iter().for_each(|def| assert!(self.joints.insert(def.id, *def).is_none()));
        batch.changed_joints.iter().for_each(|def| assert!(self.joints.insert(def.id, *def).is_some()));
        for joint in self.joints.values() {
            let ends: Vec<_> =
                [joint.a, joint.b].iter().filter(|id| !id.is_world()).map(|id| self.bodies[id].1).collect();
            assert!(
                ends.iter().all(|end| end.enabled.is_on())
                    && ends.iter().any(|end| end.kind == BodyKind::DYNAMIC)
            );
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
    let shapes = offsets.iter().map(circle).map(|def| ShapeSpec { def, density: 1.0 });
    BodySpec { shapes: shapes.collect(), ..BodySpec::default() }
}

pub fn kick(body: BodyId) -> Push {
    Push { body, linear: Vec2::X, angular: 0.0, wake: Flag::ON }
}
