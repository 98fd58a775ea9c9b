//! The planes that walls lie behind.

use enginebay_api::Vec2;

use super::{FLUSH, Landing};
use crate::contact::Contact;
use crate::math::Vec2d;
use crate::narrow::Leg;
use crate::shape::Shapes;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// The cosine of the angle within which two normals are the same.
const PARALLEL: f32 = 0.999_999;
/// A compound that is this many times as heavy as what strikes it holds that as a wall does.
const WALL_MASS: f32 = 2.0;

/// One that touches a wall, and has all of it behind.
#[derive(Clone, Copy)]
pub struct Plane {
    pub wall: ShapeIx,
    /// Away from the wall.
    pub normal: Vec2,
}

impl Plane {
    /// That of the wall which a body meets in a contact, if that is much the heavier.
    pub fn met_by(body: BodyIx, contact: &Contact, world: &World) -> Option<Plane> {
        let inverse_mass = |end: usize| world.bodies.table[contact.bodies[end]].inverse_mass;
        let is_met =
            |it: &Landing| it.body() == body && WALL_MASS * inverse_mass(it.end) < inverse_mass(1 - it.end);
        Landing::all(contact, world).find(is_met).map(Landing::plane)
    }

    /// Those of a wall's faces. A disc has none.
    pub(super) fn faces(wall: ShapeIx, World { bodies, shapes, .. }: &World) -> impl Iterator<Item = Plane> {
        let turn = bodies.motions[shapes.table[wall].body].pose.rotation;
        shapes.faces(wall).map(move |normal| Plane { wall, normal: turn.apply(normal) })
    }

    /// That of the wall's face which a shape in some pose is least far behind.
    pub(super) fn facing(wall: ShapeIx, shape: ShapeIx, pose: &Leg, world: &World) -> Option<Plane> {
        let gaps = Plane::faces(wall, world).map(|face| (face, face.gap_to(shape, pose, world)));
        gaps.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(face, _)| face)
    }

    /// Whether what keeps to the front of it cannot meet the wall of another, for a pair with such margins.
    pub(super) fn hides(self, other: Plane, margins: f32, world: &World) -> bool {
        !self.is_parallel(other)
            && self.height_of(other.wall, world).is_some_and(|height| height <= FLUSH * margins)
    }

    pub(super) fn is_parallel(self, other: Plane) -> bool {
        self.normal.dot(other.normal) >= PARALLEL
    }

    /// How far another wall stands out of it, if the two move together.
    pub(super) fn height_of(self, other: ShapeIx, world: &World) -> Option<f32> {
        let [near, far] = [self.wall, other].map(|wall| world.shapes.table[wall].body);
        let move_together =
            near == far || [near, far].iter().all(|&body| !world.bodies.motions[body].is_awake());
        move_together
            .then(|| self.height_at(world.bodies.position(far), world) + support(other, self.normal, world).1)
    }

    /// How far a shape in some pose is in front of it.
    pub(super) fn gap_to(self, shape: ShapeIx, pose: &Leg, world: &World) -> f32 {
        self.height_at(pose.position, world)
            - own_support(shape, pose.rotation.undo(-self.normal), &world.shapes).1
    }

    pub(super) fn height_at(self, position: Vec2d, world: &World) -> f32 {
        let origin = world.bodies.position(world.shapes.table[self.wall].body);
        Vec2::from(position - origin).dot(self.normal) - support(self.wall, self.normal, world).1
    }
}

/// The vertex of a shape that lies farthest along a direction, and how far that is from its body's centre.
pub(super) fn support(shape: ShapeIx, direction: Vec2, World { bodies, shapes, .. }: &World) -> (Vec2, f32) {
    own_support(shape, bodies.motions[shapes.table[shape].body].pose.rotation.undo(direction), shapes)
}

/// The same for a direction in its body's frame.
fn own_support(shape: ShapeIx, direction: Vec2, shapes: &Shapes) -> (Vec2, f32) {
    let each = shapes.hulls.of(shape).corners().iter().map(|it| (it.vertex, it.vertex.dot(direction)));
    let (vertex, reach) = each.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    (vertex, reach + shapes.table[shape].radius)
}
