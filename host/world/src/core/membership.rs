//! Putting whole bodies and joints into the world's slots and taking them out, with the bookkeeping of both.

use std::sync::Arc;

use enginebay_api::{BodyId, JointId};

use crate::core::ShapeOwner;
use crate::core::changes::Sync;
use crate::core::poses::Before;
use crate::{Body, Core, Joint};

impl Core {
    /// Gives a body, which must list no joints, and its shapes new ids.
    pub(super) fn put_body(&mut self, mut body: Body) -> BodyId {
        self.revision += 1;
        self.bodies.insert_with(|id| {
            (body.state.id, body.sync, body.dormant) = (id, Sync::default(), body.is_asleep());
            body.before = Before::NONE;
            let (annotations, is_alone) = (body.annotations.as_deref(), body.shapes.len() == 1);
            for (place, shape) in (0..).zip(Arc::make_mut(&mut body.shapes)) {
                let label = annotations.and_then(|it| it.label(place as usize));
                let owner = ShapeOwner {
                    body: id,
                    serial: body.serial,
                    place,
                    sensor: shape.sensor.is_on(),
                    is_alone,
                    label,
                };
                shape.id = self.shapes.insert_with(|_| owner);
            }
            if body.character.is_some() {
                self.characters.insert(self.characters.partition_point(|&other| other < id), id);
            }
            let is_findable = body.name.is_some() && body.pool.is_none();
            self.named_bodies.extend(is_findable.then_some((body.serial, id)));
            self.directory.iter_mut().for_each(|directory| directory.add_body(&body));
            self.changes.list_body(&mut body);
            self.index.note(id);
            body
        })
    }

    /// The caller must take the joints that the body lists as well.
    pub(super) fn take_body(&mut self, id: BodyId) -> Option<Body> {
        let body = self.bodies.remove(id)?;
        for shape in body.shapes.iter() {
            self.shapes.remove(shape.id);
        }
        if let Ok(place) = self.characters.binary_search(&id) {
            self.characters.remove(place);
        }
        if body.name.is_some() {
            self.named_bodies.remove(&body.serial);
        }
        self.touches.iter_mut().for_each(|touches| touches.keep_name(&body));
        self.changes.removed_bodies.extend(body.sync.sent.then_some(id));
        self.mouse.let_go_of(id);
        self.index.note(id);
        self.note_departure();
        Some(body)
    }

    /// A gear's joints must be there already.
    pub(super) fn put_joint(&mut self, mut joint: Joint) -> JointId {
        self.revision += 1;
        let geared = joint.geared_joints();
        let id = self.joints.insert_with(|id| {
            (joint.def.id, joint.sync) = (id, Sync::default());
            for end in [joint.def.a, joint.def.b] {
                if let Some(body) = self.bodies.get_mut(end) {
                    body.joints.edit().push(id);
                }
            }
            self.named_joints.extend(joint.name.is_some().then_some((joint.serial, id)));
            self.directory.iter_mut().for_each(|directory| directory.add_joint(&joint));
            self.changes.list_joint(&mut joint);
            joint
        });
        geared.into_iter().for_each(|joints| self.engage_gear(id, joints));
        id
    }

    /// The caller must have taken its gears.
    pub(super) fn take_joint(&mut self, id: JointId) -> Option<Joint> {
        let joint = self.joints.remove(id)?;
        for end in [joint.def.a, joint.def.b] {
            if let Some(body) = self.bodies.get_mut(end) {
                body.joints.edit().retain(|&other| other != id);
            }
        }
        self.named_joints.remove(&joint.serial);
        joint.geared_joints().into_iter().for_each(|joints| self.disengage_gear(id, joints));
        self.changes.removed_joints.extend(joint.sync.sent.then_some(id));
        self.revision += 1;
        Some(joint)
    }

    /// Takes a body's joints out of the engine. The next batch puts back those that can still hold something.
    pub(super) fn withdraw_joints(&mut self, id: BodyId) {
        let mut place = 0;
        while let Some(&joint) = self.body(id).and_then(|body| body.joints.get(place)) {
            self.withdraw_with_gears(joint);
            place += 1;
        }
        self.revision += 1;
    }

    pub(super) fn withdraw_with_gears(&mut self, joint: JointId) {
        (0..self.gears_of(joint).len()).for_each(|it| self.withdraw_joint(self.gears_of(joint)[it]));
        self.withdraw_joint(joint);
    }

    fn withdraw_joint(&mut self, id: JointId) {
        let Some(joint) = self.joints.get_mut(id) else { return };
        self.changes.removed_joints.extend(std::mem::take(&mut joint.sync.sent).then_some(id));
        self.changes.list_joint(joint);
        joint.geared_joints().into_iter().for_each(|joints| self.review_geared_joints(joints));
    }

    /// A body has been removed or disabled.
    pub(super) fn note_departure(&mut self) {
        self.revision += 1;
        if let Some(touches) = &mut self.touches {
            touches.note_departure();
        }
    }
}
