//! Shapes, their materials and their filters.

use std::collections::HashMap;

use boxdd_sys::ffi::{self, b2BodyId, b2Filter, b2ShapeDef, b2ShapeId};
use enginebay_api::{Geometry, MAX_VERTICES, ShapeChange, ShapeDef, ShapeId, Surface, Vec2};

use crate::convert::vector;
use crate::table::Table;
use crate::world::World;

/// Box2D refuses a segment or a capsule that is no longer than its slop of 5 mm. Up to this many metres, which
/// allows for rounding, one becomes the circle around it.
const SHORTEST_EDGE: f32 = 0.0051;

/// What stands for one of the host's shapes. Inside a chain that is one shape for each side: Box2D's chain
/// segments let things slide over their joins without catching, but are solid from one side only.
struct Shape {
    front: b2ShapeId,
    back: Option<b2ShapeId>,
}

#[derive(Default)]
pub struct Shapes {
    table: Table<Shape>,
    /// For each of Box2D's indices, its generation there and the host's id.
    owners: Table<(u16, ShapeId)>,
    /// Box2D's groups that never collide are the negative ones, so there are only half as many as the host's.
    groups: HashMap<u32, i32>,
    scratch: Vec<b2ShapeId>,
}

impl Shapes {
    /// The host's id for a shape, unless it has been destroyed.
    #[inline]
    pub fn owner(&self, handle: b2ShapeId) -> Option<ShapeId> {
        let &(generation, id) = self.owners.find(handle.index1 as u32)?;
        (generation == handle.generation).then_some(id)
    }

    pub fn add(&mut self, body: b2BodyId, shape: &ShapeDef, events: bool) {
        // SAFETY: it takes nothing and returns a plain value.
        let default = unsafe { ffi::b2DefaultShapeDef() };
        let Surface { friction, restitution, .. } = shape.surface;
        let def = b2ShapeDef {
            material: ffi::b2SurfaceMaterial { friction, restitution, ..default.material },
            density: 0.0,
            updateBodyMass: false,
            filter: self.filter(&shape.surface),
            isSensor: shape.sensor.is_on(),
            enableCustomFiltering: shape.sensor.is_on(),
            enableSensorEvents: events,
            enableContactEvents: events,
            ..default
        };
        let created = create(body, &def, shape.geometry());
        for handle in created.handles() {
            assert!(handle.index1 != 0, "Box2D refused {:?}", shape.geometry());
            self.owners.insert(handle.index1 as u32, (handle.generation, shape.id));
        }
        self.table.insert(shape.id.index, created);
    }

    /// Forgets the shapes of a body that is about to be destroyed.
    pub fn forget(&mut self, body: b2BodyId) {
        self.scratch.clear();
        // SAFETY: the body is alive. The library fills as many items as it returns, and no more than `room`.
        unsafe {
            let room = ffi::b2Body_GetShapeCount(body);
            self.scratch.reserve(room as usize);
            let count = ffi::b2Body_GetShapes(body, self.scratch.as_mut_ptr(), room);
            self.scratch.set_len(count as usize);
        }
        for handle in &self.scratch {
            let (_, id) = self.owners.take(handle.index1 as u32);
            self.table.remove(id.index);
        }
    }

    pub fn change(&mut self, world: &mut World, change: &ShapeChange) {
        let filter = self.filter(&change.surface);
        for handle in self.table.get(change.id.index).handles() {
            // SAFETY: the shape is alive, and so is its body.
            unsafe {
                let body = ffi::b2Shape_GetBody(handle);
                ffi::b2Body_SetAwake(body, true);
                ffi::b2Body_WakeTouching(body);
                ffi::b2Shape_SetFriction(handle, change.surface.friction);
                ffi::b2Shape_SetRestitution(handle, change.surface.restitution);
                ffi::b2Shape_SetFilter(handle, filter);
            }
        }
        world.refresh_contacts();
    }

    fn filter(&mut self, surface: &Surface) -> b2Filter {
        let unused = -1 - self.groups.len() as i32;
        b2Filter {
            categoryBits: surface.category.into(),
            maskBits: surface.mask.into(),
            groupIndex: if surface.group == 0 {
                0
            } else {
                *self.groups.entry(surface.group).or_insert(unused)
            },
        }
    }
}

impl Shape {
    fn handles(&self) -> impl Iterator<Item = b2ShapeId> {
        std::iter::once(self.front).chain(self.back)
    }
}

fn create(body: b2BodyId, def: &b2ShapeDef, geometry: Geometry) -> Shape {
    let segment = |a, b| ffi::b2Segment { point1: vector(a), point2: vector(b) };
    let side = |[before, a, b, after]: [Vec2; 4]| ffi::b2ChainSegment {
        ghost1: vector(before),
        segment: segment(a, b),
        ghost2: vector(after),
        chainId: -1,
    };
    let mut back = None;
    // SAFETY: the body is alive, the definition started from the library's default, the library copies what it
    // is given, and a hull's count is within its array.
    let front = unsafe {
        match without_short_edge(geometry) {
            Geometry::Circle { center, radius } => {
                ffi::b2CreateCircleShape(body, def, &ffi::b2Circle { center: vector(center), radius })
            }
            Geometry::Capsule { a, b, radius } => {
                let capsule = ffi::b2Capsule { center1: vector(a), center2: vector(b), radius };
                ffi::b2CreateCapsuleShape(body, def, &capsule)
            }
            // A chain's first and last segments stay plain ones, since nothing can hit a chain segment's end.
            Geometry::Segment { a, b, previous: Some(previous), next: Some(next) } if !def.isSensor => {
                let unsensed = b2ShapeDef { enableSensorEvents: false, ..*def };
                back = Some(ffi::b2CreateChainSegmentShape(body, &unsensed, &side([next, b, a, previous])));
                ffi::b2CreateChainSegmentShape(body, def, &side([previous, a, b, next]))
            }
            Geometry::Segment { a, b, .. } => ffi::b2CreateSegmentShape(body, def, &segment(a, b)),
            // The vertices are a hull already. `b2ComputeHull` would weld those of a small polygon together.
            Geometry::Polygon { vertices, radius } => {
                let mut points = [vector(Vec2::ZERO); MAX_VERTICES];
                points.iter_mut().zip(vertices).for_each(|(point, &vertex)| *point = vector(vertex));
                let hull = ffi::b2Hull { points, count: vertices.len() as i32 };
                ffi::b2CreatePolygonShape(body, def, &ffi::b2MakePolygon(&hull, radius))
            }
        }
    };
    Shape { front, back }
}

fn without_short_edge(geometry: Geometry) -> Geometry {
    let (a, b, radius) = match geometry {
        Geometry::Capsule { a, b, radius } => (a, b, radius),
        Geometry::Segment { a, b, .. } => (a, b, 0.0),
        _ => return geometry,
    };
    match (b - a).length() {
        length if length > SHORTEST_EDGE => geometry,
        length => Geometry::Circle { center: (a + b) * 0.5, radius: radius + length / 2.0 },
    }
}
