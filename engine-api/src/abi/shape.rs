//! Convex shapes and their surfaces. The host splits anything else into these.

use bytemuck::{Pod, Zeroable};

use super::value::{Flag, Vec2};

/// The most vertices that a polygon has.
pub const MAX_VERTICES: usize = 8;

/// Names a shape, as a body's id names a body. Shapes have indices of their own.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct ShapeId {
    /// The slot.
    pub index: u32,
    /// Which use of the slot this is, from 1.
    pub generation: u32,
}

/// How to read a shape's vertices.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct ShapeKind(pub u32);

impl ShapeKind {
    /// One vertex, the centre, and a radius.
    pub const CIRCLE: ShapeKind = ShapeKind(0);
    /// Two vertices, the centres of its ends, and a radius.
    pub const CAPSULE: ShapeKind = ShapeKind(1);
    /// Two vertices and no radius; solid from both sides. In a chain, `vertices[2]` is the point before the
    /// first vertex and `vertices[3]` the point after the second; a free end repeats its own vertex there.
    /// What slides from one segment of a chain onto the next does not catch on their corner.
    /// Two segments collide as any two shapes do. An engine in which they do not claims `segment` as approximated.
    pub const SEGMENT: ShapeKind = ShapeKind(2);
    /// Three or more vertices, strictly convex, in the order of rising angle. A radius rounds it outward.
    pub const POLYGON: ShapeKind = ShapeKind(3);
}

/// How a shape meets others. Two shapes meet if each one's category is in the other's mask, they share no
/// non-zero group, and no joint between their bodies forbids it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct Surface {
    /// Coulomb coefficient. A pair uses the geometric mean of its two.
    pub friction: f32,
    /// The share of the approach speed given back. A pair uses the greater of its two.
    pub restitution: f32,
    /// The bits that this shape is.
    pub category: u32,
    /// The bits that it meets.
    pub mask: u32,
    /// Shapes that share a non-zero group never meet.
    pub group: u32,
}

/// A new shape, in its body's frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct ShapeDef {
    /// Its id.
    pub id: ShapeId,
    /// How to read the vertices.
    pub kind: ShapeKind,
    /// How many of the vertices outline it.
    pub vertex_count: u32,
    /// Metres from the body's origin.
    pub vertices: [Vec2; MAX_VERTICES],
    /// Metres: the shape is everything within this distance of the vertices' hull.
    pub radius: f32,
    /// Its material and filter.
    pub surface: Surface,
    /// A sensor pushes nothing. It reports the solid shapes that overlap it, if either body is dynamic.
    pub sensor: Flag,
}

/// A new surface for a living shape. It wakes the shape's body and the sleepers that touch it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "plugin", derive(abi_stable::StableAbi))]
pub struct ShapeChange {
    /// Which shape.
    pub id: ShapeId,
    /// Its material and filter from now on, for present contacts too.
    pub surface: Surface,
}

impl Surface {
    /// Whether the two filters let their shapes meet.
    #[inline]
    pub fn meets(&self, other: &Surface) -> bool {
        self.category & other.mask != 0
            && other.category & self.mask != 0
            && (self.group == 0 || self.group != other.group)
    }
}

impl Default for Surface {
    /// Friction 0.6, no bounce, and a filter that meets everything.
    fn default() -> Self {
        Surface { friction: 0.6, restitution: 0.0, category: 1, mask: u32::MAX, group: 0 }
    }
}
