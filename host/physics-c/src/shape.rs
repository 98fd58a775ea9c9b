//! Describing a shape.

use enginebay_physics::Shape;

use crate::pointer::{Text, array};
use crate::status::{Result, unknown_tag};
use crate::value::{EbpVec2, Optional};

/// An outline: an EBP_SHAPE_ value. The function of the same name says which fields it uses.
pub type EbpShapeKind = u32;
pub const EBP_SHAPE_CIRCLE: EbpShapeKind = 1;
pub const EBP_SHAPE_RECTANGLE: EbpShapeKind = 2;
pub const EBP_SHAPE_CAPSULE: EbpShapeKind = 3;
pub const EBP_SHAPE_POLYGON: EbpShapeKind = 4;
pub const EBP_SHAPE_SEGMENT: EbpShapeKind = 5;
pub const EBP_SHAPE_CHAIN: EbpShapeKind = 6;
pub const EBP_SHAPE_CLOSED_CHAIN: EbpShapeKind = 7;

/// An outline with its material, measured from the origin of its body. Start from `ebp_circle` or the like.
#[repr(C)]
pub struct EbpShape {
    kind: EbpShapeKind,
    /// Of a circle or a capsule. On a rectangle or a polygon, it rounds the corners, inside the outline.
    radius: f32,
    /// A rectangle's whole width and height.
    size: EbpVec2,
    /// The ends of a capsule or a segment.
    ends: [EbpVec2; 2],
    /// Those of a polygon or a chain.
    points: *const EbpVec2,
    point_count: usize,
    /// Moves it from the origin, after the rotation.
    offset: EbpVec2,
    /// Turns it about the origin.
    rotation: f32,
    /// In kg/m^2, also in a world in pixels. The default is 1.
    density: f32,
    /// The default is 0.6. Two shapes that touch use the geometric mean of theirs.
    friction: f32,
    /// The share of its speed that a bounce gives back. Two shapes use the greater of theirs.
    restitution: f32,
    /// Rolling meets a torque of up to this times the normal force times the radius.
    rolling_resistance: f32,
    /// Makes it a conveyor belt. A positive speed carries what lies on top toward +x.
    surface_speed: f32,
    /// Unless it is zero, the shape is solid only for what comes from this side, in the body's frame.
    one_way: EbpVec2,
    /// The bits that it is. The default is 1. Two shapes meet if each one's category is in the other's mask.
    category: u32,
    /// The categories that it meets. The default is all.
    mask: u32,
    /// Shapes that share a group other than 0 never meet.
    group: u32,
    /// It reports what overlaps it, and pushes nothing. One of the two bodies must be dynamic. It keeps its mass.
    sensor: bool,
    /// Tells it from its body's other shapes, in events, hits and `ebp_set_friction`. It may be null, or shared.
    name: Text,
}

impl EbpShape {
    fn new(kind: EbpShapeKind) -> EbpShape {
        EbpShape {
            kind,
            radius: 0.0,
            size: EbpVec2::default(),
            ends: <_>::default(),
            points: std::ptr::null(),
            point_count: 0,
            offset: EbpVec2::default(),
            rotation: 0.0,
            density: 1.0,
            friction: 0.6,
            restitution: 0.0,
            rolling_resistance: 0.0,
            surface_speed: 0.0,
            one_way: EbpVec2::default(),
            category: 1,
            mask: u32::MAX,
            group: 0,
            sensor: false,
            name: Text::NULL,
        }
    }

    pub(crate) fn get(&self) -> Result<Shape> {
        // SAFETY: the header asks for that many points.
        let points =
            || unsafe { array(self.points, self.point_count, "points") }.map(|it| it.iter().copied());
        let ([a, b], size) = (self.ends, enginebay_physics::Vec2::from(self.size));
        let outline = match self.kind {
            EBP_SHAPE_CIRCLE => Shape::circle(self.radius),
            EBP_SHAPE_RECTANGLE => Shape::rectangle(size.x, size.y),
            EBP_SHAPE_CAPSULE => Shape::capsule(a, b, self.radius),
            EBP_SHAPE_POLYGON => Shape::polygon(points()?),
            EBP_SHAPE_SEGMENT => Shape::segment(a, b),
            EBP_SHAPE_CHAIN => Shape::chain(points()?),
            EBP_SHAPE_CLOSED_CHAIN => Shape::closed_chain(points()?),
            kind => return Err(unknown_tag("kind", kind, "EBP_SHAPE_")),
        };
        Ok(outline
            .when(!matches!(self.kind, EBP_SHAPE_CIRCLE | EBP_SHAPE_CAPSULE), |it| it.round(self.radius))
            .offset(self.offset)
            .rotation(self.rotation)
            .density(self.density)
            .friction(self.friction)
            .restitution(self.restitution)
            .rolling_resistance(self.rolling_resistance)
            .unless_zero(self.surface_speed, Shape::surface_speed)
            .unless_zero(self.one_way, Shape::one_way)
            .category(self.category)
            .mask(self.mask)
            .group(self.group)
            .when(self.sensor, Shape::sensor)
            .with(self.name.name()?, Shape::name))
    }
}

/// A disc around the origin.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_circle(radius: f32) -> EbpShape {
    EbpShape { radius, ..EbpShape::new(EBP_SHAPE_CIRCLE) }
}

/// A box around the origin, by its whole width and height.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_rectangle(width: f32, height: f32) -> EbpShape {
    EbpShape { size: crate::value::ebp_vec2(width, height), ..EbpShape::new(EBP_SHAPE_RECTANGLE) }
}

/// All that lies within `radius` of the line from `a` to `b`.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_capsule(a: EbpVec2, b: EbpVec2, radius: f32) -> EbpShape {
    EbpShape { ends: [a, b], radius, ..EbpShape::new(EBP_SHAPE_CAPSULE) }
}

/// Up to 10,000 corners, in order around it either way. It may be concave, but must not cross itself. The shape keeps the
/// pointer, so the points must last until it has been added.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_polygon(points: *const EbpVec2, point_count: usize) -> EbpShape {
    EbpShape { points, point_count, ..EbpShape::new(EBP_SHAPE_POLYGON) }
}

/// A line that is solid from both sides. It has no mass.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_segment(a: EbpVec2, b: EbpVec2) -> EbpShape {
    EbpShape { ends: [a, b], ..EbpShape::new(EBP_SHAPE_SEGMENT) }
}

/// Segments through up to 100,000 points, for terrain. Nothing catches on their seams. The points must last as a
/// polygon's must.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_chain(points: *const EbpVec2, point_count: usize) -> EbpShape {
    EbpShape { points, point_count, ..EbpShape::new(EBP_SHAPE_CHAIN) }
}

/// A chain that returns to its first point. It is hollow, so it can wall in a level.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_closed_chain(points: *const EbpVec2, point_count: usize) -> EbpShape {
    EbpShape { points, point_count, ..EbpShape::new(EBP_SHAPE_CLOSED_CHAIN) }
}
