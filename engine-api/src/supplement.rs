//! A batch's supplements as safe Rust.

use crate::abi::{RawSupplement, Slice};
use crate::{JointId, JointSupplement, ShapeId, SurfaceSupplement};

/// More about the shapes and joints of the next batch. An engine copies it in
/// [`supplement`](crate::Engine::supplement), looks entries up while it applies that batch, and then clears it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Supplement {
    /// In the order of their ids, at most one for each shape.
    pub surfaces: Vec<SurfaceSupplement>,
    /// In the order of their ids, at most one for each joint.
    pub joints: Vec<JointSupplement>,
}

impl Supplement {
    /// That of a shape which the batch adds or changes: all zero, if it has none.
    pub fn surface(&self, id: ShapeId) -> SurfaceSupplement {
        let found = self.surfaces.binary_search_by_key(&id, |it| it.id);
        found.map_or(SurfaceSupplement { id, ..Default::default() }, |place| self.surfaces[place])
    }

    /// That of a gear, pulley, motor or friction joint which the batch adds or changes.
    pub fn joint(&self, id: JointId) -> Option<&JointSupplement> {
        self.joints.binary_search_by_key(&id, |it| it.id).ok().map(|place| &self.joints[place])
    }

    /// Puts the lists in the order of their ids.
    pub fn sort(&mut self) {
        self.surfaces.sort_unstable_by_key(|it| it.id);
        self.joints.sort_unstable_by_key(|it| it.id);
    }

    /// Whether there is nothing to send.
    pub fn is_empty(&self) -> bool {
        self.surfaces.is_empty() && self.joints.is_empty()
    }

    /// Empties the lists and keeps their memory.
    pub fn clear(&mut self) {
        self.surfaces.clear();
        self.joints.clear();
    }

    /// Replaces the lists with copies of these, and keeps their memory.
    pub fn fill(&mut self, surfaces: &[SurfaceSupplement], joints: &[JointSupplement]) {
        self.clear();
        self.surfaces.extend_from_slice(surfaces);
        self.joints.extend_from_slice(joints);
    }

    /// The form that crosses the ABI, valid for as long as this is unchanged.
    pub fn to_raw(&self) -> RawSupplement {
        RawSupplement { surfaces: Slice::of(&self.surfaces), joints: Slice::of(&self.joints) }
    }
}
