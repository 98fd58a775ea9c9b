//! Contacts with the sides and corners of a tile that its neighbours bury, found by a search for those.

use enginebay_api::{Rotation, Vec2};

use super::plane::{Plane, support};
use super::{FLUSH, Landing};
use crate::broad::Search;
use crate::contact::Contact;
use crate::math::{Aabb, Vec2d};
use crate::narrow::Leg;
use crate::obstacles::{bounds_along, sweep_of};
use crate::simd::Real;
use crate::table::ShapeIx;
use crate::world::World;

/// The cosine of the angle within which a contact's normal is that of a face of its wall.
const ON_FACE: f32 = 0.998;
/// How far a point may be from a wall and count as buried in it, as a share of the two margins.
const BURIED: f32 = 0.25;
/// The sine of the angle by which a floor may fall away past a seam and count as level.
const LEVEL: f32 = 0.0015;
/// The sine of the angle by which a normal must lean over the near side of a ridge to be that side's concern.
const LEAN: f32 = 0.01;
/// The cosine of the greatest angle of such a ridge. Past it, the side of a tile would be taken for its top.
const SHALLOW: f32 = 0.94;

/// Whether a contact that is foreseen for two poses is at a seam, or is hidden by a wall that its other body then touches.
pub fn is_hidden_at(contact: &Contact, poses: [Leg; 2], world: &World, search: &mut Search) -> bool {
    Landing::all(contact, world).any(|Landing { end, .. }| {
        // Walls are searched for where they are now, so the meeting is taken back with its wall.
        let (now, then) = (Leg::of(&world.bodies, contact.bodies[end], Vec2::ZERO, 0.0), poses[end]);
        let back = |vector: Vec2| now.rotation.apply(then.rotation.undo(vector));
        let Leg { position, rotation, .. } = poses[1 - end];
        let Vec2 { x: cos, y: sin } = back(Vec2::new(rotation.cos, rotation.sin));
        let position = now.position + back((position - then.position).into()).into();
        let mut contact = *contact;
        contact.normal = back(contact.normal);
        let pose = Leg { position, rotation: Rotation { cos, sin }, ..now };
        Landing { contact: &contact, end }.is_hidden_in(&pose, world, search)
    })
}

impl Landing<'_> {
    fn is_hidden_in(self, pose: &Leg, world: &World, search: &mut Search) -> bool {
        let (World { bodies, shapes, .. }, shape) = (world, self.shape());
        let (own, margins) = (self.plane(), self.contact.margins);
        let is_behind_floor =
            self.other_walls(bounds_along(shapes, shape, pose), world, search).any(|wall| {
                let still = Leg::of(bodies, shapes.table[wall].body, Vec2::ZERO, 0.0);
                Plane::facing(wall, shape, pose, world)
                    .is_some_and(|face| face.hides(own, margins, world) && !own.hides(face, margins, world))
                    && sweep_of(shapes, [(wall, still), (shape, *pose)]).separation(0.0).1 <= 0.0
            });
        let mut is_at_seam =
            || self.floor(pose, world, search).is_some() || self.nears_covered_corner(world, search);
        is_behind_floor || (self.contact.is_active() && is_at_seam())
    }

    /// For one with a buried corner or side: the contact of its shape's lowest point with the floor. It is idle if that point
    /// is far behind the floor, as past a cliff's edge, or if the floor lies past a ridge.
    pub(super) fn levelled(self, world: &World, search: &mut Search) -> Option<Contact> {
        let (World { bodies, shapes, .. }, shape) = (world, self.shape());
        let [wall, body] = [self.end, 1 - self.end].map(|end| self.contact.bodies[end]);
        let pose = Leg::of(bodies, body, Vec2::ZERO, 0.0);
        let [floor, next] = self.floor(&pose, world, search)?;
        let (gap, mut contact) = (floor.gap_to(shape, &pose, world), *self.contact);
        contact.clear_points();
        if gap <= self.gap().at_most(0.0) - contact.margins || self.falls_away(floor, next) {
            return Some(contact);
        }

        let lever = pose.rotation.apply(support(shape, -floor.normal, world).0)
            - floor.normal * shapes.table[shape].radius;
        let from_wall = Vec2::from(pose.position - bodies.position(wall)) + lever;
        let (levers, normal) = if self.end == 0 {
            ([from_wall, lever], floor.normal)
        } else {
            ([lever, from_wall], -floor.normal)
        };
        (contact.point_count, contact.normal, contact.cached_normal) = (1.0, normal, normal);
        contact.gaps = [gap; 2];
        contact.arms = [levers.map(|it| it.cross(normal)); 2];
        contact.tangent_arms = levers.map(|it| it.dot(normal));
        Some(contact)
    }

    /// If it is with a buried corner or side of its wall: the face of that wall which is met instead, and the face of another
    /// that carries it on. Its shape, in a pose, must have its centre in front of both.
    fn floor(self, pose: &Leg, world: &World, search: &mut Search) -> Option<[Plane; 2]> {
        if self.contact.tag.is_one_way() {
            return None;
        }
        let center = pose.position + pose.rotation.apply(world.shapes.table[self.shape()].center).into();
        Plane::faces(self.wall(), world)
            .filter(|face| {
                face.normal.dot(self.normal()).abs() < ON_FACE && face.height_at(center, world) > 0.0
            })
            .find_map(|face| Some([face, self.burying_face(face, center, world, search)?]))
    }

    /// That of another wall which buries it, and carries a face of its own wall on from their corner, behind a centre and
    /// behind its normal.
    fn burying_face(self, face: Plane, center: Vec2d, world: &World, search: &mut Search) -> Option<Plane> {
        let (wall, margins) = (self.contact.bodies[self.end], self.contact.margins);
        let pose = world.bodies.motions[wall].pose;
        let (vertex, _) = support(self.wall(), self.normal() + face.normal, world);
        let corner = pose.rotation.apply(vertex) + face.normal * world.shapes.table[self.wall()].radius;
        if support(self.wall(), face.normal, world).1 - corner.dot(face.normal) > FLUSH * margins {
            return None;
        }
        let side = 1.0_f32.copysign(face.normal.cross(self.normal()));
        let points = self.points_on_wall(world);
        self.other_walls(Aabb::at(pose.position + corner).grown(margins), world, search).find_map(|other| {
            let carries_on = |next: &Plane| {
                let onward = next.normal.perp() * side;
                (!self.falls_away(face, *next)
                    || (onward.dot(self.normal()) > LEAN && next.normal.dot(face.normal) > SHALLOW))
                    && next.normal.dot(face.normal) > -LEVEL
                    && next.height_at(world.bodies.position(wall) + corner.into(), world) <= FLUSH * margins
                    && next.height_at(center, world) > 0.0
                    && self.distance(corner + onward * margins, other, world) < 2.0 * FLUSH * margins
            };
            let buries = |&point: &Vec2| self.distance(point, other, world) < BURIED * margins;
            (buries(&corner) && points.iter().all(buries))
                .then(|| Plane::faces(other, world).find(carries_on))?
        })
    }

    /// Whether a face that carries another on makes a ridge with it.
    fn falls_away(self, face: Plane, next: Plane) -> bool {
        face.normal.cross(next.normal) * 1.0_f32.copysign(face.normal.cross(self.normal())) >= LEVEL
    }

    /// Whether another wall covers the place where it meets its wall, and stands out there, so that it would be met first.
    pub(super) fn is_covered(self, world: &World, search: &mut Search) -> bool {
        let (points, most) = (self.points_on_wall(world), BURIED * self.contact.margins);
        let place = world.bodies.motions[self.contact.bodies[self.end]].pose.position + points[0];
        self.other_walls(Aabb::at(place).grown(self.contact.margins), world, search).any(|other| {
            self.plane().height_of(other, world).is_some_and(|height| height > most)
                && points.iter().all(|&point| self.distance(point, other, world) < most)
        })
    }

    /// Whether it is yet to reach a corner that is covered, as that of a tile is on the way up to a ridge.
    pub(super) fn nears_covered_corner(self, world: &World, search: &mut Search) -> bool {
        self.contact.gap() > 0.0 && self.is_at_corner(world) && self.is_covered(world, search)
    }

    fn is_at_corner(self, world: &World) -> bool {
        Plane::faces(self.wall(), world).all(|face| face.normal.dot(self.normal()) < ON_FACE)
    }

    /// As levers on the wall's body: its points on a face, or else the corner that it is at.
    fn points_on_wall(self, world: &World) -> [Vec2; 2] {
        let (normal, (vertex, reach)) = (self.normal(), support(self.wall(), self.normal(), world));
        if self.is_at_corner(world) {
            let turn = world.bodies.motions[self.contact.bodies[self.end]].pose.rotation;
            return [turn.apply(vertex) + normal * world.shapes.table[self.wall()].radius; 2];
        }
        let levers = [0, 1].map(|point| self.contact.lever(point, self.end));
        levers.map(|lever| lever - normal * (lever.dot(normal) - reach))
    }

    /// The shapes in an area that move with its wall, and would stop its shape too.
    fn other_walls<'a>(
        self,
        area: Aabb,
        world: &'a World,
        search: &'a mut Search,
    ) -> impl Iterator<Item = ShapeIx> + use<'a> {
        let (World { bodies, shapes, broad, .. }, shape, own) = (world, self.shape(), self.wall());
        let body = self.contact.bodies[self.end];
        let can_move = bodies.details[body].can_move();
        search.clear();
        if can_move {
            // The area may be that of a whole floor, with a crowd on it.
            let within = Aabb::at(bodies.motions[body].pose.position).grown(bodies.table[body].reach);
            let [min, max] = [area.min, area.max].map(|corner| corner.max(within.min).min(within.max));
            search.add(shape.0, Aabb { min, max });
            broad.search(search);
        } else {
            search.add(shape.0, area);
            broad.search_static(search);
        }
        search.hits().map(|(_, wall)| wall).filter(move |&wall| {
            !(wall == own || shapes.details[wall].sensor || shapes.is_one_way(wall))
                && (!can_move || shapes.table[wall].body == body)
                && world.filter().can_meet([shape, wall])
        })
    }
}
