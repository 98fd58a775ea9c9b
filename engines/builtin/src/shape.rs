//! Shapes. Each is a convex core of one to eight vertices, grown by a radius.

use bytemuck::{Pod, Zeroable};
use enginebay_api::{Geometry, MAX_VERTICES, ShapeDef, ShapeId, Surface, SurfaceSupplement, Vec2};

use crate::simd::{Field, Real, field};

use crate::table::{BodyIx, ShapeIx, Table};

/// Most shapes have no more vertices than this, and get a kernel that is four times as quick.
pub const FEW: usize = 4;
/// Metres: two shapes are handed to the solver once their margins meet, so that it can stop them short of overlap.
const MARGIN: f32 = 0.01;
/// Metres: the radius of a segment against another. With none, the least overlap would put it on the other side.
pub const LINE_SKIN: f32 = 0.001;
/// A small shape's margin is at most this share of its size, lest a heap of grains touch everything near it.
const MARGIN_SHARE: f32 = 0.1;

#[repr(C, align(32))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Shape {
    /// The mean of the vertices, in the body's frame.
    pub center: Vec2,
    pub radius: f32,
    pub margin: f32,
    /// No vertex is farther than this from the body's centre: turning moves the surface by at most this a radian.
    pub swing: f32,
    /// The radius of a circle about `center` that holds the shape.
    pub size: f32,
    pub body: BodyIx,
    /// The flags below.
    form: u32,
}

impl Shape {
    pub const ROUNDING: Field<Shape> = field!(Shape, center);
    pub const EXTENT: Field<Shape> = field!(Shape, swing);

    /// It is no circle.
    pub const HAS_FACES: u32 = 1;
    /// More than [`FEW`].
    pub const HAS_MANY_FACES: u32 = 2;
    /// A chain goes on from either end of it.
    pub const IS_LINK: u32 = 4;
    /// It has no thickness.
    const IS_LINE: u32 = 8;

    /// The radii with which it and another are collided.
    #[inline]
    pub fn radii(&self, other: &Shape) -> [f32; 2] {
        if self.has(Shape::IS_LINE) && other.has(Shape::IS_LINE) {
            [LINE_SKIN; 2]
        } else {
            [self.radius, other.radius]
        }
    }

    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.form & flag != 0
    }

    #[inline]
    pub fn is_circle(&self) -> bool {
        !self.has(Shape::HAS_FACES)
    }
}

/// A vertex, and the normal of the face that runs from it to the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Corner {
    pub vertex: Vec2,
    pub normal: Vec2,
}

/// A core in the body's frame; one of two vertices has a face on each side. Unused places repeat the first
/// corner, which closes the outline and lets loops run past its end.
#[repr(C, align(64))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Hull([Corner; MAX_VERTICES]);

impl Hull {
    pub const FIRST: Field<Hull> = field!(Hull, 0);

    pub fn corners(&self) -> &[Corner] {
        &self.0
    }

    fn new(core: &[Vec2]) -> Hull {
        Hull(std::array::from_fn(|place| {
            let i = if place < core.len() { place } else { 0 };
            let along = (core[(i + 1) % core.len()] - core[i]).direction().unwrap_or(Vec2::X);
            Corner { vertex: core[i], normal: -along.perp() }
        }))
    }
}

/// For a link of a chain: the direction in which the chain goes on from each end, or zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Link([Vec2; 2]);

impl Link {
    pub const ONWARD: Field<Link> = field!(Link, 0);

    fn new(def: &ShapeDef) -> Link {
        let Geometry::Segment { a, b, previous, next } = def.geometry() else { return Link::default() };
        let onward = |end: Vec2, beyond: Option<Vec2>| beyond.and_then(|point| (point - end).direction());
        Link([onward(a, previous), onward(b, next)].map(Option::unwrap_or_default))
    }
}

/// What is read of a shape only now and then.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub id: ShapeId,
    pub surface: Surface,
    pub sensor: bool,
    /// Off once it has been removed.
    pub exists: bool,
    /// Its pairs no longer hold, and are about to be dropped.
    pub outdated: bool,
    /// Whether anything in its supplement is not zero.
    pub has_supplement: bool,
    /// The radius of a circle about the centre that fits inside the shape; at least the margin.
    pub inner_radius: f32,
}

#[derive(Clone, Default)]
pub struct Shapes {
    pub table: Table<ShapeIx, Shape>,
    pub details: Table<ShapeIx, Details>,
    pub hulls: Table<ShapeIx, Hull>,
    pub links: Table<ShapeIx, Link>,
    /// Whether any shape has ever had a restitution.
    pub may_bounce: bool,
    /// Whether any has ever had a supplement.
    pub any_supplement: bool,
    supplements: Table<ShapeIx, SurfaceSupplement>,
    /// How many are sensors.
    pub sensors: usize,
    /// A list runs through the shapes of each body.
    first: Table<BodyIx, Option<ShapeIx>>,
    next: Table<ShapeIx, Option<ShapeIx>>,
}

impl Shapes {
    /// Adds a shape to the front of its body's list.
    pub fn put(&mut self, def: &ShapeDef, body: BodyIx) {
        let (index, core, link) = (def.id.into(), def.core(), Link::new(def));
        let hull = Hull::new(core);
        let center = core.iter().fold(Vec2::ZERO, |sum, &vertex| sum + vertex) / core.len() as f32;
        let farthest_from = |point: Vec2| core.iter().map(|&v| (v - point).length()).fold(0.0, f32::at_least);
        let depths = hull.0.iter().map(|corner| corner.normal.dot(corner.vertex - center));
        let size = farthest_from(center) + def.radius;
        let margin = MARGIN.at_most(MARGIN_SHARE * size);
        let inner_radius = (depths.fold(f32::INFINITY, f32::at_most) + def.radius).at_least(margin);

        let (radius, swing) = (def.radius, farthest_from(Vec2::ZERO));
        let flags = [
            (core.len() > 1, Shape::HAS_FACES),
            (core.len() > FEW, Shape::HAS_MANY_FACES),
            (link != Link::default(), Shape::IS_LINK),
            (core.len() == 2 && radius == 0.0, Shape::IS_LINE),
        ];
        let form = flags.into_iter().filter_map(|(holds, flag)| holds.then_some(flag)).sum();
        self.table.put(index, Shape { center, radius, margin, swing, size, body, form });
        let (id, surface, sensor) = (def.id, def.surface, def.sensor.is_on());
        self.details
            .put(index, Details { id, surface, sensor, exists: true, inner_radius, ..Details::default() });
        self.sensors += usize::from(sensor);
        self.next.put(index, self.first[body].replace(index));
        self.hulls.put(index, hull);
        self.links.put(index, link);
        self.set_surface(index, surface);
    }

    pub fn remove(&mut self, index: ShapeIx) {
        self.details[index].exists = false;
        self.sensors -= usize::from(self.details[index].sensor);
    }

    pub fn set_surface(&mut self, index: ShapeIx, surface: Surface) {
        self.details[index].surface = surface;
        self.may_bounce |= surface.restitution > 0.0;
    }

    pub fn set_supplement(&mut self, supplement: SurfaceSupplement) {
        let (index, none) =
            (supplement.id.into(), SurfaceSupplement { id: supplement.id, ..Default::default() });
        self.details[index].has_supplement = supplement != none;
        if supplement != none {
            self.any_supplement = true;
            self.supplements.put(index, supplement);
        }
    }

    /// All zero, for a shape that has none.
    #[inline]
    pub fn supplement(&self, index: ShapeIx) -> SurfaceSupplement {
        if self.details[index].has_supplement { self.supplements[index] } else { Default::default() }
    }

    #[inline]
    pub fn is_one_way(&self, index: ShapeIx) -> bool {
        self.any_supplement && self.supplement(index).one_way != Vec2::ZERO
    }

    /// Starts the list of a new body's shapes.
    pub fn reserve(&mut self, body: BodyIx) {
        self.first.put(body, None);
    }

    #[inline]
    pub fn first(&self, body: BodyIx) -> Option<ShapeIx> {
        self.first[body]
    }

    #[inline]
    pub fn next(&self, shape: ShapeIx) -> Option<ShapeIx> {
        self.next[shape]
    }

    #[inline]
    pub fn of(&self, body: BodyIx) -> impl Iterator<Item = ShapeIx> {
        std::iter::successors(self.first(body), |&shape| self.next(shape))
    }
}
