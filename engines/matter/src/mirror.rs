//! A copy of the bodies and joints that Node holds, for the joints that are solved on this side of the pipe.

use std::collections::HashMap;

use enginebay_adapter::Rigid;
use enginebay_api::{Batch, BodyId, BodyKind, BodyProperties, BodyState, Flag, JointDef, JointId};

pub struct Mirror {
    bodies: HashMap<BodyId, Rigid>,
    joints: HashMap<JointId, JointDef>,
    inertia_scale: f32,
}

impl Mirror {
    pub fn new(inertia_scale: f32) -> Mirror {
        Mirror { bodies: HashMap::new(), joints: HashMap::new(), inertia_scale }
    }

    pub fn body(&self, id: BodyId) -> Rigid {
        Rigid::of(id, |id| self.bodies[&id])
    }

    pub fn joint(&self, id: JointId) -> JointDef {
        self.joints[&id]
    }

    pub fn apply(&mut self, batch: &Batch) {
        batch.removed_joints.iter().for_each(|id| _ = self.joints.remove(id));
        batch.removed_bodies.iter().for_each(|id| _ = self.bodies.remove(id));
        batch.added_bodies.iter().for_each(|def| self.set(def.state, &def.properties));
        batch.changed_bodies.iter().for_each(|change| self.set(change.state, &change.properties));
        self.joints.extend(batch.added_joints.iter().chain(batch.changed_joints).map(|def| (def.id, *def)));
        for def in batch.changed_joints {
            [def.a, def.b]
                .iter()
                .for_each(|id| _ = self.bodies.get_mut(id).map(|it| it.state.asleep = Flag::OFF));
        }
        for push in batch.impulses {
            let body = self.bodies.get_mut(&push.body);
            if let Some(body) = body.filter(|body| push.wake.is_on() || !body.state.asleep.is_on()) {
                body.state.asleep = Flag::OFF;
                body.push(push.linear, push.angular);
            }
        }
    }

    pub fn update(&mut self, states: &[BodyState]) {
        for state in states {
            self.bodies.entry(state.id).and_modify(|body| body.state = *state);
        }
    }

    fn set(&mut self, state: BodyState, properties: &BodyProperties) {
        let inertia =
            if properties.fixed_rotation.is_on() { 0.0 } else { properties.inertia * self.inertia_scale };
        let is_dynamic = properties.kind == BodyKind::DYNAMIC;
        self.bodies.insert(state.id, Rigid::new(state, is_dynamic, properties.mass, inertia));
    }
}
