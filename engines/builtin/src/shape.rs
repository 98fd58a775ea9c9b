//! Shapes. Each is a convex core of one to eight vertices, grown by a radius.

use bytemuck::{Pod, Zeroable};
use enginebay_api::{ShapeDef, ShapeId, Surface, SurfaceSupplement, Vec2};

use crate::hull::{Hull, Hulls, Link};
use crate::simd::{Field, Real, field};
use crate::table::{BodyIx, ShapeIx, Table};

/// Most shapes have no more vertices than this, and get a kernel that is four times as quick.
pub const FEW: usize = 4;
/// Metres: two shapes are handed to the solver once their margins meet, so that it can stop them short of overlap.
pub const MARGIN: f32 = 0.01;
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
    pub hulls: Hulls,
    /// The bits of each restitution, where kernels can read them quickly.
    pub restitutions: Table<ShapeIx, u32>,
    /// Whether any shape has ever had a restitution.
    pub may_bounce: bool,
    /// Whether any has ever had a supplement.
    pub any_supplement: bool,
    supplements: Table<ShapeIx, SurfaceSupplement>,
    /// How many are sensors.
    pub sensors: usize,
    /// Whether any body has ever had several.
    pub any_compound: bool,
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
        let depths = hull.corners().iter().map(|corner| corner.normal.dot(corner.vertex - center));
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
        self.any_compound |= self.first[body].is_some();
        self.next.put(index, self.first[body].replace(index));
        self.hulls.put(index, &hull, link);
        self.set_surface(index, surface);
    }

    pub fn remove(&mut self, index: ShapeIx) {
        self.details[index].exists = false;
        self.hulls.remove(index);
        self.sensors -= usize::from(self.details[index].sensor);
    }

    pub fn set_surface(&mut self, index: ShapeIx, surface: Surface) {
        self.details[index].surface = surface;
        self.restitutions.put(index, surface.restitution.to_bits());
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

    /// The normal of each face of a shape. A circle has none.
    #[inline]
    pub fn faces(&self, index: ShapeIx) -> impl Iterator<Item = Vec2> {
        let corners = if self.table[index].is_circle() { &[] } else { self.hulls.of(index).corners() };
        let is_unused = |place: usize| place > 0 && corners[place].vertex == corners[0].vertex;
        (0..corners.len()).take_while(move |&place| !is_unused(place)).map(|place| corners[place].normal)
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

    #[inline]
    pub fn is_compound(&self, body: BodyIx) -> bool {
        self.any_compound && self.of(body).nth(1).is_some()
    }
}
