//! Contacts with the sides and corners of a tile that its neighbours bury, found by a search for those.

use enginebay_api::Vec2;

use super::plane::{Plane, support};
use super::{FLUSH, Landing};
use crate::broad::Search;
use crate::contact::Contact;
use crate::math::Aabb;
use crate::narrow::Leg;
use crate::obstacles::{bounds_along, sweep_of};
use crate::simd::Real;
use crate::table::ShapeIx;
use crate::world::World;

/// The cosine of the angle between a contact's normal and every face of its wall, from which it is at a corner.
const AT_CORNER: f32 = 0.998;

/// Whether a contact that is foreseen for two poses is hidden by a static shape that its body then touches.
pub fn is_hidden_at(contact: &Contact, poses: [Leg; 2], world: &World, search: &mut Search) -> bool {
    let (World { bodies, shapes, .. }, landing) = (world, Landing::of(contact));
    let Some(own) = Plane::of(contact) else { return false };
    let (shape, pose, margins) = (landing.shape(), poses[1 - landing.end], contact.margins);
    landing.other_walls(bounds_along(shapes, shape, &pose), world, search).any(|wall| {
        let still = Leg::of(bodies, shapes.table[wall].body, Vec2::ZERO, 0.0);
        Plane::facing(wall, shape, &pose, world)
            .is_some_and(|face| face.hides(own, margins, world) && !own.hides(face, margins, world))
            && sweep_of(shapes, [(wall, still), (shape, pose)]).separation(0.0).1 <= 0.0
    })
}

impl Landing<'_> {
    /// For a face of its shape against a buried corner: the contact of the shape's lowest point with the floor.
    pub(super) fn levelled(self, world: &World, search: &mut Search) -> Option<Contact> {
        let (World { bodies, shapes, .. }, shape) = (world, self.shape());
        let [wall, body] = [self.end, 1 - self.end].map(|end| self.contact.bodies[end]);
        let (turn, corners) = (bodies.motions[wall].pose.rotation, shapes.faces(self.wall()));
        let normal = turn.undo(self.normal());
        if shapes.table[shape].radius > 0.0
            || self.contact.tag.is_one_way()
            || corners.iter().any(|it| it.normal.dot(normal) > AT_CORNER)
        {
            return None;
        }
        let faces = corners.iter().filter(|it| it.normal.dot(normal) > 0.0);
        let (floor, gap) = faces
            .map(|it| Plane { wall: self.wall(), normal: turn.apply(it.normal) })
            .map(|floor| (floor, floor.gap_to(shape, world)))
            .find(|&(floor, gap)| {
                gap > self.gap().at_most(0.0) - self.contact.margins && self.is_buried(floor, world, search)
            })?;

        let lever = bodies.motions[body].pose.rotation.apply(support(shape, -floor.normal, world).0);
        let from_wall = Vec2::from(bodies.position(body) - bodies.position(wall)) + lever;
        let (levers, normal) = if self.end == 0 {
            ([from_wall, lever], floor.normal)
        } else {
            ([lever, from_wall], -floor.normal)
        };
        let mut contact = *self.contact;
        contact.clear_points();
        (contact.point_count, contact.normal, contact.cached_normal) = (1.0, normal, normal);
        (contact.gaps, contact.arms) = ([gap; 2], [levers.map(|it| it.cross(normal)); 2]);
        contact.tangent_arms = levers.map(|it| it.dot(normal));
        Some(contact)
    }

    /// Whether another wall carries a face of its wall on past the corner that it is at. Over a ridge, none does.
    fn is_buried(self, face: Plane, world: &World, search: &mut Search) -> bool {
        let (pose, margins) =
            (world.bodies.motions[self.contact.bodies[self.end]].pose, self.contact.margins);
        let corner = pose.rotation.apply(support(self.wall(), self.normal() + face.normal, world).0);
        let beyond = corner + face.normal.perp() * margins.copysign(face.normal.cross(self.normal()));
        self.other_walls(Aabb::at(pose.position + beyond).grown(margins), world, search).any(|other| {
            face.is_parallel_to_face_of(other, world)
                && face.height_of(other, world).is_some_and(|height| height.abs() <= FLUSH * margins)
                && [corner, beyond].iter().all(|&it| self.distance(it, other, world) < 0.25 * margins)
        })
    }

    /// The static shapes in an area that would stop its shape too.
    fn other_walls<'a>(
        self,
        area: Aabb,
        world: &'a World,
        search: &'a mut Search,
    ) -> impl Iterator<Item = ShapeIx> + use<'a> {
        let (shapes, shape, own) = (&world.shapes, self.shape(), self.wall());
        search.clear();
        search.add(shape.0, area);
        world.broad.search_static(search);
        search.hits().map(|(_, wall)| wall).filter(move |&wall| {
            !(wall == own || shapes.details[wall].sensor || shapes.is_one_way(wall))
                && world.filter().can_meet([shape, wall])
        })
    }
}
