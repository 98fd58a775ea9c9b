//! Shapes, their materials and their filters.

use std::collections::HashMap;

use boxdd_sys::ffi::{self, b2BodyId, b2Filter, b2ShapeDef, b2ShapeId};
use enginebay_adapter::{Surfaces, is_one_way};
use enginebay_api::{
    Geometry, MAX_VERTICES, ShapeChange, ShapeDef, ShapeId, Surface, SurfaceSupplement, Vec2,
};

use crate::convert::vector;
use crate::table::Table;
use crate::world::World;

/// Box2D refuses a segment or a capsule that is no longer than its slop of 5 mm. Up to this many metres, which
/// allows for rounding, one becomes the circle around it.
const SHORTEST_EDGE: f32 = 0.0051;

/// Metres. Box2D has no routine for two segments, so a dynamic one meets others as a capsule of this radius.
const WIRE_RADIUS: f32 = 0.005;

/// What stands for one of the host's shapes. Inside a chain that is one shape for each side: Box2D's chain
/// segments let things slide over their joins without catching, but are solid from one side only.
#[derive(Clone)]
struct Shape {
    front: b2ShapeId,
    back: Option<b2ShapeId>,
    /// That capsule, for a solid segment whose body is or has been dynamic.
    wire: Option<b2ShapeId>,
    /// For a solid segment: its ends between the points before and after it, as in the ABI.
    chain: Option<[Vec2; 4]>,
}

#[derive(Clone, Default)]
pub struct Shapes {
    table: Table<Shape>,
    /// For each of Box2D's indices, its generation there and the host's id.
    owners: Table<(u16, ShapeId)>,
    /// Box2D's groups that never collide are the negative ones, so there are only half as many as the host's.
    groups: HashMap<u32, i32>,
    scratch: Vec<b2ShapeId>,
    pub surfaces: Surfaces,
}

impl Shapes {
    /// The host's id for a shape, unless it has been destroyed.
    #[inline]
    pub fn owner(&self, handle: b2ShapeId) -> Option<ShapeId> {
        let &(generation, id) = self.owners.find(handle.index1 as u32)?;
        (generation == handle.generation).then_some(id)
    }

    /// The supplement of a living shape.
    pub fn surface(&self, handle: b2ShapeId) -> SurfaceSupplement {
        self.surfaces.get(self.owners.get(handle.index1 as u32).1)
    }

    fn find(&self, handle: b2ShapeId) -> &Shape {
        self.table.get(self.owners.get(handle.index1 as u32).1.index)
    }

    /// The ends and the neighbours of a living shape, if it is a solid segment.
    pub fn chain(&self, handle: b2ShapeId) -> Option<[Vec2; 4]> {
        self.find(handle).chain
    }

    /// Whether two living shapes may meet, if either is a wire. One meets other wires, and segments that have none.
    /// In a chain it meets polygons too.
    pub fn wire_meets(&self, pair: [b2ShapeId; 2]) -> Option<bool> {
        let is_bare_segment = |it| self.find(it).chain.is_some() && self.find(it).wire.is_none();
        let meets =
            |wire, other| self.is_wire(other) || is_bare_segment(other) || self.leaves_to_wire([wire, other]);
        let [a, b] = pair;
        [(a, b), (b, a)].into_iter().find(|&(it, _)| self.is_wire(it)).map(|(wire, other)| meets(wire, other))
    }

    pub fn is_wire(&self, handle: b2ShapeId) -> bool {
        self.find(handle).wire.is_some_and(|wire| wire.index1 == handle.index1)
    }

    /// Whether the first of two living shapes is part of a chain that meets the second by its wire alone. Box2D's chain
    /// segments are made for ground, and one that lands end first on a wide polygon is pushed sideways.
    pub fn leaves_to_wire(&self, [segment, other]: [b2ShapeId; 2]) -> bool {
        let shape = self.find(segment);
        // SAFETY: the shape is alive.
        let is_polygon = || unsafe { ffi::b2Shape_GetType(other) } == ffi::b2ShapeType_b2_polygonShape;
        shape.wire.is_some() && shape.back.is_some() && is_polygon()
    }

    pub fn body(&self, id: ShapeId) -> b2BodyId {
        // SAFETY: the shape is alive.
        unsafe { ffi::b2Shape_GetBody(self.table.get(id.index).front) }
    }

    /// Whether a shape is alive, and static or asleep.
    pub fn rests(&self, id: ShapeId) -> bool {
        let is_alive = self.table.find(id.index).is_some_and(|shape| self.owner(shape.front) == Some(id));
        // SAFETY: the body of a living shape is alive.
        is_alive && !unsafe { ffi::b2Body_IsAwake(self.body(id)) }
    }

    pub fn add(&mut self, body: b2BodyId, shape: &ShapeDef, more: SurfaceSupplement, events: bool) {
        // SAFETY: it takes nothing and returns a plain value.
        let default = unsafe { ffi::b2DefaultShapeDef() };
        let def = b2ShapeDef {
            material: material(&shape.surface, &more),
            density: 0.0,
            updateBodyMass: false,
            filter: self.filter(&shape.surface),
            isSensor: shape.sensor.is_on(),
            enableCustomFiltering: shape.sensor.is_on(),
            enableSensorEvents: events,
            enableContactEvents: events,
            ..default
        };
        let mut created = create(body, &def, shape.geometry());
        let [a, b, before, after, ..] = shape.vertices;
        let is_segment = matches!(without_short_edge(shape.geometry()), Geometry::Segment { .. });
        created.chain = (is_segment && !def.isSensor).then_some([before, a, b, after]);
        for handle in created.handles() {
            assert!(handle.index1 != 0, "Box2D refused {:?}", shape.geometry());
            self.owners.insert(handle.index1 as u32, (handle.generation, shape.id));
        }
        if is_one_way(&more) || created.has_neighbour() {
            created.set_one_way(is_one_way(&more));
        }
        self.table.insert(shape.id.index, created);
        self.surfaces.set(more);
    }

    /// Gives the segments of a body that is to be dynamic their wires. Its mass must be set afterwards.
    pub fn add_wires(&mut self, body: b2BodyId, events: bool) {
        self.list_shapes(body);
        for &handle in &self.scratch {
            let id = self.owners.get(handle.index1 as u32).1;
            let shape = self.table.get_mut(id.index);
            let (Some([_, a, b, _]), None) = (shape.chain, shape.wire) else { continue };
            let capsule = ffi::b2Capsule { center1: vector(a), center2: vector(b), radius: WIRE_RADIUS };
            // SAFETY: the body and its shape are alive, and the definition starts from the library's default.
            let wire = unsafe {
                let def = b2ShapeDef {
                    material: ffi::b2Shape_GetSurfaceMaterial(handle),
                    density: 0.0,
                    updateBodyMass: false,
                    filter: ffi::b2Shape_GetFilter(handle),
                    enableCustomFiltering: true,
                    enableSensorEvents: false,
                    enableContactEvents: events,
                    ..ffi::b2DefaultShapeDef()
                };
                ffi::b2CreateCapsuleShape(body, &def, &capsule)
            };
            shape.wire = Some(wire);
            shape.set_one_way(is_one_way(&self.surfaces.get(id)));
            self.owners.insert(wire.index1 as u32, (wire.generation, id));
        }
    }

    /// Makes a living shape's new contacts call back, from now on.
    pub fn watch(&self, id: ShapeId) {
        // SAFETY: the shape is alive.
        self.table
            .get(id.index)
            .handles()
            .for_each(|it| unsafe { ffi::b2Shape_EnablePreSolveEvents(it, true) });
    }

    /// Fills `scratch`.
    fn list_shapes(&mut self, body: b2BodyId) {
        self.scratch.clear();
        // SAFETY: the body is alive. The library fills as many items as it returns, and no more than `room`.
        unsafe {
            let room = ffi::b2Body_GetShapeCount(body);
            self.scratch.reserve(room as usize);
            let count = ffi::b2Body_GetShapes(body, self.scratch.as_mut_ptr(), room);
            self.scratch.set_len(count as usize);
        }
    }

    /// Forgets the shapes of a body that is about to be destroyed.
    pub fn forget(&mut self, body: b2BodyId) {
        self.list_shapes(body);
        for handle in &self.scratch {
            let (_, id) = self.owners.take(handle.index1 as u32);
            self.table.remove(id.index);
            self.surfaces.remove(id);
        }
    }

    pub fn change(&mut self, world: &mut World, change: &ShapeChange, more: SurfaceSupplement) {
        let filter = self.filter(&change.surface);
        let shape = self.table.get(change.id.index);
        let was_one_way = is_one_way(&self.surfaces.get(change.id));
        self.surfaces.set(more);
        if is_one_way(&more) != was_one_way {
            shape.set_one_way(!was_one_way);
        }
        for handle in shape.handles() {
            // SAFETY: the shape is alive, and so is its body.
            unsafe {
                let body = ffi::b2Shape_GetBody(handle);
                ffi::b2Body_SetAwake(body, true);
                ffi::b2Body_WakeTouching(body);
                ffi::b2Shape_SetSurfaceMaterial(handle, &material(&change.surface, &more));
                if is_one_way(&more) != was_one_way {
                    // A contact notes whether to call back when it is created. Another filter destroys it.
                    ffi::b2Shape_SetFilter(handle, b2Filter { maskBits: u64::MAX, ..filter });
                }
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
        std::iter::once(self.front).chain(self.back).chain(self.wire)
    }

    fn has_neighbour(&self) -> bool {
        self.chain.is_some_and(|[before, a, b, after]| before != a || after != b)
    }

    /// For the contacts that it gets from now on. A chain's segments always call back, against ghost collisions.
    fn set_one_way(&self, on: bool) {
        for handle in self.handles() {
            // SAFETY: the shape is alive, and so is its body.
            unsafe {
                ffi::b2Shape_EnablePreSolveEvents(handle, on || self.has_neighbour());
                if on {
                    // A recycled contact does not call back, and so would keep its verdict.
                    ffi::b2Body_EnableContactRecycling(ffi::b2Shape_GetBody(handle), false);
                }
            }
        }
    }
}

fn material(surface: &Surface, more: &SurfaceSupplement) -> ffi::b2SurfaceMaterial {
    ffi::b2SurfaceMaterial {
        friction: surface.friction,
        restitution: surface.restitution,
        rollingResistance: more.rolling_resistance,
        tangentSpeed: more.surface_speed,
        userMaterialId: 0,
        customColor: 0,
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
    Shape { front, back, wire: None, chain: None }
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
