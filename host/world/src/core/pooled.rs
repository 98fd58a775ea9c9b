//! Edits for bodies that are used many times over, so that engines need not create and destroy them.
//!
//! Between two uses such a body is *parked*: engines keep it disabled, and to the user it does not exist.

use std::sync::Arc;

use enginebay_api::{BodyId, BodyKind, BodyProperties, Flag, JointId, Surface};

use super::Core;
use super::character::{CharacterState, Gait};
use super::poses::Before;
use crate::{Body, Color, Joint, JointSerial, Motion, Serial};

/// Which pool a body belongs to, and its place in that. Only the pool's owner gives the numbers a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(2))]
pub(crate) struct PoolPlace {
    pub pool: u16,
    pub place: u32,
}

/// All that may differ between two uses of a body, but for its surfaces.
pub(crate) struct Reuse<'a> {
    /// It takes this one's drag, character, surface effects and user data, whatever edits its last use had.
    pub model: &'a Body,
    pub motion: Motion,
    pub properties: BodyProperties,
    pub color: Option<Color>,
    pub asleep: bool,
}

impl Core {
    /// Adds a parked copy of a body that lists no joints.
    pub(crate) fn add_parked(&mut self, model: &Body, pool: PoolPlace) -> BodyId {
        let properties = BodyProperties { enabled: Flag::OFF, ..model.properties };
        self.parked += 1;
        self.put_body(Body { properties, parked: true, resident: true, pool: Some(pool), ..model.clone() })
    }

    /// Makes a parked body a new one, with the next serial and a surface for each of its shapes.
    pub(crate) fn unpark(&mut self, id: BodyId, reuse: Reuse, surfaces: impl Iterator<Item = Surface>) {
        let Some(body) = self.bodies.get_mut(id).filter(|body| body.parked) else { return };
        (body.serial, body.properties, body.color) =
            (Serial(self.bodies_made), reuse.properties, reuse.color);
        (body.parked, body.frozen, body.dormant, body.state.asleep) = (false, false, false, Flag::OFF);
        body.take_motion(reuse.motion);
        (body.stamp, body.user_data, body.before) =
            (body.new_stamp(self.ticks), reuse.model.user_data, Before::NONE);
        body.drag.clone_from(&reuse.model.drag);
        self.directory.iter_mut().for_each(|directory| directory.add_spawn(body));
        if let Some((state, character)) = body.character.as_deref_mut().zip(reuse.model.character()) {
            *state = CharacterState::new(character, Gait::default());
        }
        if reuse.asleep && self.settings.sleep {
            body.start_asleep();
        }
        if std::mem::take(&mut body.passes_one_way) || body.effects != reuse.model.effects {
            body.effects.clone_from(&reuse.model.effects);
            self.changes.surfaces.extend(body.shapes.iter().map(|shape| shape.id));
        }
        for (place, surface) in surfaces.enumerate() {
            let shape = body.shapes[place].id;
            self.shapes.get_mut(shape).into_iter().for_each(|owner| owner.serial = body.serial);
            if body.shapes[place].surface != surface {
                Arc::make_mut(&mut body.shapes)[place].surface = surface;
                self.changes.surfaces.push(shape);
            }
        }
        (body.sync.state_changed, body.sync.properties_changed) = (true, true);
        self.changes.list_body(body);
        self.index.note_renewal(id);
        self.bodies_made += 1;
        self.parked -= 1;
        self.revision += 1;
    }

    /// Removes a body's joints, gives it back the kind that it was made with, and parks it.
    pub(crate) fn park(&mut self, id: BodyId, kind: BodyKind) {
        while let Some(&joint) = self.body(id).and_then(|body| body.joints.last()) {
            self.remove_joint(joint);
        }
        // It has had that kind, so it has the mass for it.
        let _ = self.set_kind(id, kind);
        self.set_enabled(id, false);
        if let Some(body) = self.bodies.get_mut(id).filter(|body| !body.parked) {
            (body.parked, body.frozen) = (true, false);
            self.parked += 1;
            self.revision += 1;
            self.directory.iter_mut().for_each(|directory| directory.remove_body(body));
        }
    }

    /// Adds a copy of a joint that has been checked, with the next serial. It wakes nothing.
    pub(crate) fn add_joint_copy(&mut self, joint: Joint) -> JointId {
        self.joints_made += 1;
        let stamp = self.new_joint_stamp(&joint.def);
        self.put_joint(Joint { serial: JointSerial(self.joints_made - 1), stamp, ..joint })
    }
}
