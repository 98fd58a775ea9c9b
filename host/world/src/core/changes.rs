//! The changes that the engine has not received yet, and the batch that sends them.
//!
//! Edits set dirty flags and fill lists; a batch is written from the flags and the world's present contents. So any
//! run of edits to one thing, adding and removing it included, comes out as at most one entry in each list.

use std::mem::take;

use enginebay_api::{
    BatchBuffer, BodyChange, BodyDef, BodyId, JointId, JointKind, Push, ShapeChange, ShapeId, Supplement,
    WorldSettings,
};

use rustc_hash::FxHashSet;

use crate::MotionChange;
use crate::in_place::clone_in_place;
use crate::{Body, Core, Joint};

/// How the engine's copy of a body or joint differs from the world's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sync {
    /// The engine has it.
    pub sent: bool,
    /// These two are kept only for a body. A listed joint is sent whole.
    pub state_changed: bool,
    pub properties_changed: bool,
    listed: bool,
}

impl Sync {
    fn clean(sent: bool) -> Sync {
        Sync { sent, ..Sync::default() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub removed_joints: Vec<JointId>,
    pub removed_bodies: Vec<BodyId>,
    pub bodies: Vec<BodyId>,
    joints: Vec<JointId>,
    pub surfaces: Vec<ShapeId>,
    pub impulses: Vec<Push>,
    /// The bodies of those.
    pushed: FxHashSet<BodyId>,
    pub forces: Vec<Push>,
}

clone_in_place! { Changes {
    removed_joints, removed_bodies, bodies, joints, surfaces, impulses, pushed, forces
}}

impl Changes {
    pub fn is_empty(&self) -> bool {
        let Changes { removed_joints, removed_bodies, bodies, joints, surfaces, impulses, pushed: _, forces } =
            self;
        let things =
            removed_joints.len() | removed_bodies.len() | bodies.len() | joints.len() | surfaces.len();
        things | impulses.len() | forces.len() == 0
    }

    pub fn add_impulse(&mut self, push: Push) {
        self.pushed.insert(push.body);
        self.impulses.push(push);
    }

    pub fn clear_pushes(&mut self) {
        self.impulses.clear();
        self.pushed.clear();
        self.forces.clear();
    }

    /// A velocity or a spin that is set replaces what earlier impulses would have added to it.
    pub fn overrule_impulses(&mut self, id: BodyId, change: &MotionChange) {
        if (change.velocity.is_some() || change.spin.is_some()) && self.pushed.contains(&id) {
            for push in self.impulses.iter_mut().filter(|push| push.body == id) {
                push.linear = change.velocity.map_or(push.linear, |_| Default::default());
                push.angular = change.spin.map_or(push.angular, |_| 0.0);
            }
        }
    }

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

impl Core {
    /// Whether the bodies of these joints are all enabled, and some can move.
    pub(super) fn holds(&self, joints: &[&Joint]) -> bool {
        let ends = || joints.iter().flat_map(|it| [it.def.a, it.def.b]).filter_map(|id| self.body(id));
        ends().all(|body| body.properties.enabled.is_on()) && ends().any(Body::is_movable)
    }

    /// Whether engines get a joint: it can hold something, or a gear that can needs it.
    pub(super) fn is_active(&self, joint: &Joint) -> bool {
        let gear_holds = |gear: &Joint| self.joints_geared_by(gear).is_some_and(|joints| self.holds(&joints));
        match joint.def.kind {
            JointKind::GEAR => gear_holds(joint),
            _ if self.holds(&[joint]) => true,
            _ => self.gears_of(joint.def.id).iter().filter_map(|&gear| self.joint(gear)).any(gear_holds),
        }
    }

    /// The joints that engines get.
    pub(crate) fn active_joints(&self) -> impl Iterator<Item = &Joint> {
        self.joints().filter(|joint| self.is_active(joint))
    }

    /// Fills an empty batch, to give a fresh engine the whole world. Pending pushes wait for the next tick.
    pub(super) fn write_everything(&self, batch: &mut BatchBuffer, supplement: &mut Supplement) {
        batch.world = self.world_settings();
        self.bodies.values().for_each(|body| write_new_body(body, batch, supplement));
        self.write_new_joints(|| self.joints(), batch, supplement);
        supplement.sort();
    }

    /// Writes the batch that brings the present engine up to date.
    #[inline]
    pub(super) fn write_changes(&mut self) {
        let settings = self.world_settings();
        self.batch.clear();
        self.supplement.clear();
        self.batch.world = settings;
        if !self.changes.is_empty() {
            let (mut batch, mut supplement) = (take(&mut self.batch), take(&mut self.supplement));
            self.write_listed(&mut batch, &mut supplement);
            (self.batch, self.supplement) = (batch, supplement);
        }
    }

    fn write_listed(&self, batch: &mut BatchBuffer, supplement: &mut Supplement) {
        let changes = &self.changes;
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
                write_new_body(body, batch, supplement);
            }
        }
        for &id in &changes.surfaces {
            if let Some((body, place)) = self.shape(id).filter(|(body, _)| body.sync.sent) {
                let surface = body.shape_as_sent(&body.shapes[place]).surface;
                batch.changed_shapes.push(ShapeChange { id, surface });
                supplement.surfaces.extend(body.surface_supplement(place));
            }
        }
        let joints = || changes.joints.iter().filter_map(|&id| self.joint(id));
        for joint in joints().filter(|joint| joint.sync.sent) {
            if self.is_active(joint) {
                batch.changed_joints.push(joint.def);
                supplement.joints.extend(self.joint_supplement(joint));
            } else {
                batch.removed_joints.push(joint.def.id);
            }
        }
        self.write_new_joints(|| joints().filter(|joint| !joint.sync.sent), batch, supplement);
        supplement.sort();
        supplement.surfaces.dedup_by_key(|it| it.id);
        let acts = |push: &&Push| self.body(push.body).is_some_and(Body::is_movable);
        batch.impulses.extend(changes.impulses.iter().filter(acts));
        batch.forces.extend(changes.forces.iter().filter(acts));
    }

    /// Writes those that are active, with the gears last.
    fn write_new_joints<'w, I: Iterator<Item = &'w Joint>>(
        &self,
        joints: impl Fn() -> I,
        batch: &mut BatchBuffer,
        supplement: &mut Supplement,
    ) {
        let is_gear = |joint: &&Joint| joint.def.kind == JointKind::GEAR;
        let gears = (!self.gears.is_empty()).then(|| joints().filter(is_gear)).into_iter().flatten();
        for joint in joints().filter(|it| !is_gear(it)).chain(gears).filter(|it| self.is_active(it)) {
            batch.added_joints.push(joint.def);
            supplement.joints.extend(self.joint_supplement(joint));
        }
    }

    fn world_settings(&self) -> WorldSettings {
        WorldSettings {
            gravity: self.settings.gravity,
            bounce_threshold: self.settings.bounce_threshold,
            sleep: self.settings.sleep.into(),
            continuous: self.settings.continuous.into(),
            touches: self.touches.is_some().into(),
        }
    }

    /// Notes that the engine has every listed body and joint as it is now.
    pub(super) fn mark_sent(&mut self) {
        for id in self.changes.bodies.drain(..) {
            self.directory.iter_mut().for_each(|it| it.placed.note(id, self.bodies.slot_count()));
            if let Some(body) = self.bodies.get_mut(id) {
                (body.sync, body.follows_engine) = (Sync::clean(true), !body.is_fixed());
            }
        }
        while let Some(id) = self.changes.joints.pop() {
            let is_sent = self.joint(id).is_some_and(|joint| self.is_active(joint));
            self.joints.get_mut(id).into_iter().for_each(|joint| joint.sync = Sync::clean(is_sent));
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

fn write_new_body(body: &Body, batch: &mut BatchBuffer, supplement: &mut Supplement) {
    let (state, properties) = body.as_sent();
    batch.added_bodies.push(BodyDef {
        state,
        properties,
        first_shape: batch.shapes.len() as u32,
        shape_count: body.shapes.len() as u32,
    });
    batch.shapes.extend(body.shapes.iter().map(|shape| body.shape_as_sent(shape)));
    supplement.surfaces.extend(body.surface_supplements());
}
