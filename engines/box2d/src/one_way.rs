//! One-way shapes and the corners of chains, through the pre-solve callback.
//!
//! Box2D calls it for contacts and for the hits of continuous collision alike, with a point and a normal but no
//! depth. In the second case the fast body is at the end of its sweep, so one rule serves both.

use std::ffi::c_void;

use boxdd_sys::ffi::{self, b2ShapeId, b2Vec2};
use enginebay_adapter::{Meeting, OneWay, Party, is_ghost, is_one_way};
use enginebay_api::{MAX_VERTICES, Rotation, Vec2};

use crate::convert::{from_vector, vector};
use crate::shapes::Shapes;

/// What the callback reads during a step.
pub struct Context<'a> {
    pub shapes: &'a Shapes,
    pub one_way: &'a OneWay,
}

/// # Safety
/// Both shapes must be alive, and `context` must point at a [`Context`].
pub unsafe extern "C" fn pre_solve(
    a: b2ShapeId,
    b: b2ShapeId,
    point: b2Vec2,
    normal: b2Vec2,
    context: *mut c_void,
) -> bool {
    let normal = from_vector(normal);
    // SAFETY: the caller vouches for it.
    let Context { shapes, one_way } = unsafe { &*context.cast::<Context>() };
    if [[a, b], [b, a]].into_iter().any(|pair| shapes.leaves_to_wire(pair) && !shapes.is_wire(pair[0])) {
        return false;
    }
    // SAFETY: the caller vouches for both shapes.
    if unsafe { is_ghost_of(shapes, [a, b], point, normal) || is_ghost_of(shapes, [b, a], point, -normal) } {
        return false;
    }
    if !is_one_way(&shapes.surface(a)) && !is_one_way(&shapes.surface(b)) {
        let is_seam = |rider, ground, normal| {
            // SAFETY: likewise.
            let reach = |shape, toward| unsafe { Side::read(shapes, shape, point, toward) }.reach;
            one_way.is_seam(shapes.surface(rider).id, normal, |up| reach(ground, up) + reach(rider, -up))
        };
        return !is_seam(b, a, normal) && !is_seam(a, b, -normal);
    }
    // SAFETY: likewise.
    let (a, b) = unsafe { (Side::read(shapes, a, point, normal), Side::read(shapes, b, point, -normal)) };
    one_way.holds(&Meeting {
        parties: [a.party, b.party],
        normal,
        depth: a.reach + b.reach,
        approach: a.speed + b.speed,
        turning: a.turning + b.turning,
    })
}

/// Box2D smooths a chain's own side. But the segment for the inner side of a cliff would trip what slides over its
/// edge, and so would the plain segment at each end of a chain.
///
/// # Safety
/// Both shapes must be alive.
unsafe fn is_ghost_of(
    shapes: &Shapes,
    [segment, other]: [b2ShapeId; 2],
    point: b2Vec2,
    normal: Vec2,
) -> bool {
    let Some(chain) = shapes.chain(segment) else { return false };
    // SAFETY: the caller vouches for the shapes. When Box2D calls back, no other thread writes to either body.
    let ((vertices, count, radius), [own, others]) = unsafe {
        let bodies = [segment, other].map(|shape| ffi::b2Shape_GetBody(shape));
        let motions =
            bodies.map(|it| (ffi::b2Body_GetTransform(it), ffi::b2Body_GetWorldPointVelocity(it, point)));
        (core(other), motions)
    };
    let place = |pose: ffi::b2Transform, local| {
        from_vector(pose.p) + Rotation { cos: pose.q.c, sin: pose.q.s }.apply(from_vector(local))
    };
    let chain = chain.map(|it| place(own.0, vector(it)));
    let others_chain = shapes.chain(other).map(|chain| chain.map(vector));
    let outline = others_chain.as_ref().map_or(&vertices[..count], |chain| chain);
    is_ghost(chain, normal, from_vector(others.1) - from_vector(own.1), |from, way| {
        outline.iter().map(|&it| (place(others.0, it) - from).dot(way)).fold(f32::MIN, f32::max) + radius
    })
}

/// One shape, measured from a point toward the other shape.
struct Side {
    party: Party,
    /// How far its outline goes past the point.
    reach: f32,
    /// Of its body at the point.
    speed: f32,
    /// The speed that turning gives its farthest vertex.
    turning: f32,
}

impl Side {
    /// # Safety
    /// The shape must be alive.
    unsafe fn read(shapes: &Shapes, shape: b2ShapeId, point: b2Vec2, toward: Vec2) -> Side {
        // SAFETY: the caller vouches for the shape. When Box2D calls back, no other thread writes to either body.
        let (body, (vertices, count, radius), transform, velocity, spin) = unsafe {
            let body = ffi::b2Shape_GetBody(shape);
            let velocity = ffi::b2Body_GetWorldPointVelocity(body, point);
            let spin = ffi::b2Body_GetAngularVelocity(body);
            (body.index1 as u32, core(shape), ffi::b2Body_GetTransform(body), velocity, spin)
        };
        let rotation = Rotation { cos: transform.q.c, sin: transform.q.s };
        let most = |of: &dyn Fn(Vec2) -> f32| {
            vertices[..count].iter().map(|&vertex| of(from_vector(vertex))).fold(f32::MIN, f32::max)
        };
        let origin = (from_vector(transform.p) - from_vector(point)).dot(toward);
        Side {
            party: Party { surface: shapes.surface(shape), body, rotation },
            reach: origin + most(&|vertex| rotation.apply(vertex).dot(toward)) + radius,
            speed: from_vector(velocity).dot(toward),
            turning: spin.abs() * most(&Vec2::length),
        }
    }
}

/// A shape's vertices, how many they are, and the radius around them.
///
/// # Safety
/// The shape must be alive.
unsafe fn core(shape: b2ShapeId) -> ([b2Vec2; MAX_VERTICES], usize, f32) {
    let line = |a, b, radius| (std::array::from_fn(|place| if place == 0 { a } else { b }), 2, radius);
    let thin = |segment: ffi::b2Segment| line(segment.point1, segment.point2, 0.0);
    // SAFETY: the caller vouches for the shape, which is read as its own type.
    unsafe {
        match ffi::b2Shape_GetType(shape) {
            ffi::b2ShapeType_b2_circleShape => {
                let circle = ffi::b2Shape_GetCircle(shape);
                line(circle.center, circle.center, circle.radius)
            }
            ffi::b2ShapeType_b2_capsuleShape => {
                let capsule = ffi::b2Shape_GetCapsule(shape);
                line(capsule.center1, capsule.center2, capsule.radius)
            }
            ffi::b2ShapeType_b2_segmentShape => thin(ffi::b2Shape_GetSegment(shape)),
            ffi::b2ShapeType_b2_chainSegmentShape => thin(ffi::b2Shape_GetChainSegment(shape).segment),
            _ => {
                let polygon = ffi::b2Shape_GetPolygon(shape);
                (polygon.vertices, polygon.count as usize, polygon.radius)
            }
        }
    }
}
