//! The changes that the engine has not received yet, and the batch that sends them.
//!
//! Edits set dirty flags and fill lists; a batch is written from the flags and the world's present contents. So any
//! run of edits to one thing, adding and removing it included, comes out as at most one entry in each list.

use enginebay_api::{
    BatchBuffer, BodyChange, BodyDef, BodyId, JointDef, JointId, Push, ShapeChange, ShapeId, WorldSettings,
};

use crate::core::slots::Slots;
use crate::{Body, Core, Joint};

/// How the engine's copy of a body or joint differs from the world's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sync {
    /// The engine has it.
    pub sent: bool,
    pub state_changed: bool,
    pub properties_changed: bool,
    listed: bool,
}

impl Sync {
    fn clean(sent: bool) -> Sync {
        Sync { sent, ..Sync::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    pub removed_joints: Vec<JointId>,
    pub removed_bodies: Vec<BodyId>,
    pub bodies: Vec<BodyId>,
    joints: Vec<JointId>,
    pub surfaces: Vec<ShapeId>,
    pub impulses: Vec<Push>,
    pub forces: Vec<Push>,
}

impl Changes {
    pub fn list_body(&mut self, body: &mut Body) {
        if !std::mem::replace(&mut body.sync.listed, true) {
            self.bodies.push(body.id());
        }
    }

    pub fn list_joint(&mut self, joint: &mut Joint) {
        if !std::mem::replace(&mut joint.sync.listed, true) {
            self.joints.push(joint.def.id);
        }
    }
}

fn is_active(joint: &JointDef, bodies: &Slots<BodyId, Body>) -> bool {
    let ends = [joint.a, joint.b].map(|id| bodies.get(id));
    ends.iter().flatten().all(|body| body.properties.enabled.is_on())
        && ends.iter().flatten().any(|body| body.is_movable())
}

impl Core {
    /// The joints that can hold anything, which are those that engines get.
    pub(crate) fn active_joints(&self) -> impl Iterator<Item = JointDef> {
        self.joints().map(|joint| joint.def).filter(|def| is_active(def, &self.bodies))
    }

    /// Writes the batch that gives a fresh engine the whole world. Pending pushes wait for the next tick.
    pub(super) fn write_everything(&self, batch: &mut BatchBuffer) {
        self.start(batch);
        self.bodies.values().for_each(|body| write_new_body(body, batch));
        batch.added_joints.extend(self.active_joints());
    }

    /// Writes the batch that brings the present engine up to date.
    pub(super) fn write_changes(&self, batch: &mut BatchBuffer) {
        let changes = &self.changes;
        self.start(batch);
        batch.removed_joints.extend(&changes.removed_joints);
        batch.removed_bodies.extend(&changes.removed_bodies);
        for body in changes.bodies.iter().filter_map(|&id| self.body(id)) {
            if body.sync.sent {
                let (state, properties) = body.as_sent();
                batch.changed_bodies.push(BodyChange {
                    state,
                    properties,
                    state_changed: body.sync.state_changed.into(),
                    properties_changed: body.sync.properties_changed.into(),
                });
            } else {
                write_new_body(body, batch);
            }
        }
        batch.changed_shapes.extend(changes.surfaces.iter().filter_map(|&id| {
            let body = self.body_of(id).filter(|body| body.sync.sent)?;
            Some(ShapeChange { id, surface: body.shapes.iter().find(|shape| shape.id == id)?.surface })
        }));
        for joint in changes.joints.iter().filter_map(|&id| self.joint(id)) {
            if joint.sync.sent {
                batch.changed_joints.push(joint.def);
            } else if is_active(&joint.def, &self.bodies) {
                batch.added_joints.push(joint.def);
            }
        }
        let acts = |push: &&Push| self.body(push.body).is_some_and(Body::is_movable);
        batch.impulses.extend(changes.impulses.iter().filter(acts));
        batch.forces.extend(changes.forces.iter().filter(acts));
    }

    fn start(&self, batch: &mut BatchBuffer) {
        batch.clear();
        batch.world = WorldSettings {
            gravity: self.settings.gravity,
            bounce_threshold: self.settings.bounce_threshold,
            sleep: self.settings.sleep.into(),
            continuous: self.settings.continuous.into(),
            touches: self.touches.is_some().into(),
        };
    }

    /// Notes that the engine has every listed body and joint as it is now.
    pub(super) fn mark_sent(&mut self) {
        for id in self.changes.bodies.drain(..) {
            if let Some(body) = self.bodies.get_mut(id) {
                body.sync = Sync::clean(true);
            }
        }
        for id in self.changes.joints.drain(..) {
            if let Some(joint) = self.joints.get_mut(id) {
                joint.sync = Sync::clean(is_active(&joint.def, &self.bodies));
            }
        }
        self.changes.removed_joints.clear();
        self.changes.removed_bodies.clear();
        self.changes.surfaces.clear();
    }

    /// Whether an edit that would wake sleepers in the present engine has yet to reach it.
    pub(super) fn has_pending_disturbance(&self) -> bool {
        let changed = |&id: &BodyId| self.body(id).is_some_and(|body| body.sync.sent);
        !self.changes.removed_bodies.is_empty()
            || !self.changes.surfaces.is_empty()
            || self.changes.bodies.iter().any(changed)
    }
}

fn write_new_body(body: &Body, batch: &mut BatchBuffer) {
    let (state, properties) = body.as_sent();
    batch.added_bodies.push(BodyDef {
        state,
        properties,
        first_shape: batch.shapes.len() as u32,
        shape_count: body.shapes.len() as u32,
    });
    batch.shapes.extend_from_slice(&body.shapes);
}
