//! How much memory a copy of a world takes.

use enginebay_api::{BodyId, BodyState, ContactPoint, JointId, JointReaction, ShapeId, Touch};

use crate::core::ShapeOwner;
use crate::core::character::CharacterState;
use crate::{Body, Core, Counter, Joint};

/// The allocator's own share of a small allocation.
const SMALL_BLOCK: usize = 16;

impl Core {
    /// About how many bytes a clone takes, once its tables have changed. Clones share the shapes, names and lists of joints, and the bodies in the chunks' store.
    pub(crate) fn bytes(&self) -> usize {
        let named = table::<(u64, BodyId)>(self.named_bodies.capacity() + self.named_joints.capacity());
        let blocks = self.bodies.values().filter(|body| !body.counters.is_empty()).count();
        let output = &self.output;
        size_of::<Core>()
            + self.bodies.slot_count() * size_of::<(BodyId, Option<Body>)>()
            + self.shapes.slot_count() * size_of::<(ShapeId, Option<ShapeOwner>)>()
            + self.joints.slot_count() * size_of::<(JointId, Option<Joint>)>()
            + self.characters.len() * size_of::<(BodyId, CharacterState)>()
            + named
            + self.bodies.values().map(|body| body.counters.iter().len()).sum::<usize>()
                * size_of::<Counter>()
            + blocks * SMALL_BLOCK
            + self.store.bytes()
            + self.directory.as_ref().map_or(0, |directory| directory.bytes())
            + self.blows.bytes()
            + self.touches.as_ref().map_or(0, |touches| touches.bytes())
            + output.bodies.len() * size_of::<BodyState>()
            + output.touches.len() * size_of::<Touch>()
            + output.contacts.len() * size_of::<ContactPoint>()
            + output.reactions.len() * size_of::<JointReaction>()
    }
}

/// The bytes of a hash table with room for so many entries: it is at most seven eighths full.
pub(crate) fn table<Entry>(capacity: usize) -> usize {
    capacity * 8 / 7 * (size_of::<Entry>() + 1)
}
