//! Putting whole bodies and joints into the world's slots and taking them out, with the bookkeeping of both.

use std::sync::Arc;

use enginebay_api::{BodyId, JointId};

use crate::changes::Sync;
use crate::world::ShapeOwner;
use crate::{Body, Joint, World};

impl World {
    /// Gives a body, which must list no joints, and its shapes new ids.
    pub(crate) fn put_body(&mut self, mut body: Body) -> BodyId {
        self.cast = None;
        self.bodies.insert_with(|id| {
            (body.state.id, body.sync, body.dormant) = (id, Sync::default(), body.is_asleep());
            for shape in Arc::make_mut(&mut body.shapes) {
                let owner = ShapeOwner { body: id, serial: body.serial, sensor: shape.sensor.is_on() };
                shape.id = self.shapes.insert_with(|_| owner);
            }
            let is_findable = body.name.is_some() && body.emitter.is_none();
            self.named_bodies.extend(is_findable.then_some((body.serial, id)));
            self.changes.list_body(&mut body);
            body
        })
    }

    /// The caller must take the joints that the body lists as well.
    pub(crate) fn take_body(&mut self, id: BodyId) -> Option<Body> {
        let body = self.bodies.remove(id)?;
        for shape in body.shapes.iter() {
            self.shapes.remove(shape.id);
        }
        if body.name.is_some() {
            self.named_bodies.remove(&body.serial);
        }
        self.changes.removed_bodies.extend(body.sync.sent.then_some(id));
        self.hand.let_go_of(id);
        self.sever_touches();
        Some(body)
    }

    pub(crate) fn put_joint(&mut self, mut joint: Joint) -> JointId {
        self.cast = None;
        self.joints.insert_with(|id| {
            (joint.def.id, joint.sync) = (id, Sync::default());
            for end in [joint.def.a, joint.def.b] {
                if let Some(body) = self.bodies.get_mut(end) {
                    body.joints.push(id);
                }
            }
            self.named_joints.extend(joint.name.is_some().then_some((joint.serial, id)));
            self.changes.list_joint(&mut joint);
            joint
        })
    }

    pub(crate) fn take_joint(&mut self, id: JointId) -> Option<Joint> {
        let joint = self.joints.remove(id)?;
        for end in [joint.def.a, joint.def.b] {
            if let Some(body) = self.bodies.get_mut(end) {
                body.joints.retain(|&other| other != id);
            }
        }
        self.named_joints.remove(&joint.serial);
        self.changes.removed_joints.extend(joint.sync.sent.then_some(id));
        self.cast = None;
        Some(joint)
    }

    /// Takes a body's joints out of the engine. The next batch puts back those that can still hold something.
    pub(crate) fn withdraw_joints(&mut self, id: BodyId) {
        for &joint in self.bodies.get(id).iter().flat_map(|body| &body.joints) {
            if let Some(joint) = self.joints.get_mut(joint) {
                self.changes
                    .removed_joints
                    .extend(std::mem::take(&mut joint.sync.sent).then_some(joint.def.id));
                self.changes.list_joint(joint);
            }
        }
        self.cast = None;
    }

    /// A body has been removed or disabled.
    pub(crate) fn sever_touches(&mut self) {
        self.cast = None;
        if let Some(touches) = &mut self.touches {
            touches.note_departure();
        }
    }
}
