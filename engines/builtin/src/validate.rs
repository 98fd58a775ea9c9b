//! Checking the ids in a batch. Threads rely on each body, shape and joint being listed once, so an id that is in
//! use, or one that is not, is refused before it changes anything.

use enginebay_api::{
    Batch, BodyChange, BodyDef, BodyId, JointDef, JointId, JointKind, JointSupplement, MAX_VERTICES,
    ShapeDef, ShapeId,
};

use crate::body::Bodies;
use crate::joint::{Joints, Kind};
use crate::shape::Shapes;
use crate::table::{BodyIx, JointIx, ShapeIx};

/// Ids index arrays, so one far beyond the others would take memory for all before it.
const MAX_INDEX: u32 = 1 << 24;

/// The error says what is wrong with which id.
pub type Checked<T = ()> = Result<T, String>;

pub struct Ids<'a> {
    pub bodies: &'a Bodies,
    pub shapes: &'a Shapes,
    pub joints: &'a Joints,
}

/// An id of any kind.
#[derive(Clone, Copy)]
struct Id {
    kind: &'static str,
    index: u32,
    generation: u32,
}

macro_rules! id {
    ($kind:literal, $id:expr) => {
        Id { kind: $kind, index: $id.index, generation: $id.generation }
    };
}

impl Id {
    fn require(self, holds: bool, otherwise: &str) -> Checked {
        let Id { kind, index, generation } = self;
        if holds { Ok(()) } else { Err(format!("{kind} {index} (generation {generation}) {otherwise}")) }
    }

    fn is_possible(self) -> Checked {
        self.require(self.generation > 0, "has no generation: they start at 1")?;
        self.require(self.index < MAX_INDEX, "has an index past the limit of 16,777,215")
    }

    /// `present` is the generation that has the index now. That of a free index is zero.
    fn is_alive(self, present: Option<u32>) -> Checked {
        self.require(present == Some(self.generation), "does not exist")
    }

    fn is_free(self, present: Option<u32>) -> Checked {
        self.require(present.unwrap_or(0) == 0, "is added while its index is in use")
    }
}

impl Ids<'_> {
    /// The index of an id, and the generation that has it now.
    fn find_body(&self, id: BodyId) -> Checked<(BodyIx, Option<u32>)> {
        id!("body", id).is_possible()?;
        Ok((id.into(), self.bodies.table.get(id.into()).map(|body| body.id.generation)))
    }

    fn find_shape(&self, id: ShapeId) -> Checked<(ShapeIx, Option<u32>)> {
        id!("shape", id).is_possible()?;
        let details = self.shapes.details.get(id.into());
        Ok((id.into(), details.filter(|shape| shape.exists).map(|shape| shape.id.generation)))
    }

    fn find_joint(&self, id: JointId) -> Checked<(JointIx, Option<u32>)> {
        id!("joint", id).is_possible()?;
        Ok((id.into(), self.joints.defs.get(id.into()).map(|def| def.id.generation)))
    }

    pub fn body(&self, id: BodyId) -> Checked<BodyIx> {
        let (index, present) = self.find_body(id)?;
        id!("body", id).is_alive(present).map(|()| index)
    }

    pub fn body_without_joints(&self, id: BodyId) -> Checked<BodyIx> {
        let index = self.body(id)?;
        let has_joints = self.bodies.table[index].has_joints;
        id!("body", id).require(!has_joints, "is removed before its joints").map(|()| index)
    }

    pub fn changed_body(&self, BodyChange { state, properties, .. }: &BodyChange) -> Checked {
        let is_free = !self.bodies.table[self.body(state.id)?].has_joints;
        id!("body", state.id)
            .require(is_free || properties.enabled.is_on(), "is disabled before its joints are removed")
    }

    pub fn new_body(&self, id: BodyId) -> Checked<BodyIx> {
        let (index, present) = self.find_body(id)?;
        id!("body", id).is_free(present).map(|()| index)
    }

    pub fn shape(&self, id: ShapeId) -> Checked<ShapeIx> {
        let (index, present) = self.find_shape(id)?;
        id!("shape", id).is_alive(present).map(|()| index)
    }

    pub fn new_shape(&self, def: &ShapeDef) -> Checked<ShapeIx> {
        let ((index, present), id) = (self.find_shape(def.id)?, id!("shape", def.id));
        id.require((1..=MAX_VERTICES as u32).contains(&def.vertex_count), "must have 1 to 8 vertices")?;
        id.is_free(present).map(|()| index)
    }

    pub fn joint(&self, id: JointId) -> Checked<JointIx> {
        let (index, present) = self.find_joint(id)?;
        id!("joint", id).is_alive(present).map(|()| index)
    }

    pub fn joint_without_gears(&self, id: JointId) -> Checked<JointIx> {
        let index = self.joint(id)?;
        let is_free = self.joints.gears_on(index, self.bodies).next().is_none();
        id!("joint", id).require(is_free, "is removed before its gear").map(|()| index)
    }

    fn supplement(&self, def: &JointDef, supplement: Option<&JointSupplement>) -> Checked {
        let id = id!("joint", def.id);
        id.require(supplement.is_some() || Kind::of(def) != Kind::Linkage, "has no supplement")?;
        for own in supplement
            .filter(|_| def.kind == JointKind::GEAR)
            .into_iter()
            .flat_map(|it| [it.first, it.second])
        {
            let kind = self.joints.defs[self.joint(own)?].kind;
            id.require(
                matches!(kind, JointKind::REVOLUTE | JointKind::PRISMATIC | JointKind::WHEEL),
                "gears a joint that is no hinge, slider or wheel",
            )?;
        }
        Ok(())
    }

    pub fn new_joint(&self, def: &JointDef, supplement: Option<&JointSupplement>) -> Checked<JointIx> {
        let ((index, present), id) = (self.find_joint(def.id)?, id!("joint", def.id));
        let a = if def.a.is_world() { BodyIx::WORLD } else { self.body(def.a)? };
        let b = self.body(def.b)?;
        self.supplement(def, supplement)?;
        id.require(a != b, "joins a body to itself")?;
        let is_enabled = |body: BodyIx| self.bodies.details[body].properties.enabled.is_on();
        id.require(is_enabled(a) && is_enabled(b), "joins a disabled body")?;
        id.is_free(present).map(|()| index)
    }

    pub fn changed_joint(&self, def: &JointDef, supplement: Option<&JointSupplement>) -> Checked<JointIx> {
        let index = self.joint(def.id)?;
        let old = &self.joints.defs[index];
        self.supplement(def, supplement)?;

        id!("joint", def.id).require((old.a, old.b) == (def.a, def.b), "changes its bodies")?;
        id!("joint", def.id).require(old.kind == def.kind, "changes its kind").map(|()| index)
    }
}

pub fn shapes_of<'a>(def: &BodyDef, batch: &Batch<'a>) -> Checked<&'a [ShapeDef]> {
    let end = u64::from(def.first_shape) + u64::from(def.shape_count);
    id!("body", def.state.id)
        .require(end <= batch.shapes.len() as u64, "has shapes that are not in the batch")?;
    Ok(batch.shapes_of(def))
}
