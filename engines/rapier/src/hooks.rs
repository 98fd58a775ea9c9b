//! The ABI's rules that Rapier lacks, as hooks: groups beside masks, what a sensor reports, the bounce threshold, one-way
//! shapes, belts, and the neighbours of a chain's segments.

use std::collections::HashMap;

use enginebay_adapter::{OneWay, Party, Surfaces, is_ghost, is_one_way};
use enginebay_api::{ShapeDef, ShapeKind, Vec2};
use rapier2d::prelude::{
    Collider, ContactModificationContext, PairFilterContext, PhysicsHooks, RigidBodyHandle, SolverFlags,
    Vector,
};

use crate::convert::{from_vector, vector};
use crate::filters::group_of;
use crate::one_way;
use crate::shapes::id_of;

#[derive(Clone, Default)]
pub struct Hooks {
    /// Metres a second.
    pub bounce_threshold: f32,
    pub surfaces: Surfaces,
    pub one_way: OneWay,
    /// How many joints keep each pair of bodies from meeting. Rapier's sensors take no notice of joints.
    apart: HashMap<[RigidBodyHandle; 2], u32>,
    /// By the index of a segment's id: its ends between the points before and after it.
    chains: HashMap<u32, [Vec2; 4]>,
}

impl Hooks {
    pub fn note_outline(&mut self, shape: &ShapeDef) {
        if let (ShapeKind::SEGMENT, [a, b, before, after, ..]) = (shape.kind, shape.vertices) {
            self.chains.insert(shape.id.index, [before, a, b, after]);
        }
    }

    /// They meet `at` that point, and `normal` points from the first toward the second.
    fn is_ghost(
        &self,
        [(segment, own), (other, others)]: [one_way::Side; 2],
        at: Vector,
        normal: Vec2,
    ) -> bool {
        let chain_of = |it: &Collider| {
            let chain = it.shape().as_segment().and_then(|_| self.chains.get(&id_of(it).index))?;
            Some(chain.map(|point| from_vector(it.position().transform_point(vector(point)))))
        };
        let (Some(chain), Some(outline)) = (chain_of(segment), other.shape().as_support_map()) else {
            return false;
        };
        let others_chain = chain_of(other);
        let velocity = from_vector(others.velocity_at_point(at) - own.velocity_at_point(at));
        is_ghost(chain, normal, velocity, |from, way| {
            let farthest = from_vector(outline.support_point(other.position(), vector(way)));
            let points = others_chain.into_iter().flatten().chain([farthest]);
            points.map(|point| (point - from).dot(way)).fold(f32::MIN, f32::max) + other.contact_skin()
        })
    }

    /// `normal` points from the first, which is not one-way, toward the second.
    fn is_seam(&self, [(ground, _), (rider, _)]: [one_way::Side; 2], normal: Vec2) -> bool {
        let farthest =
            |it: &Collider, way| Some(it.shape().as_support_map()?.support_point(it.position(), vector(way)));
        self.one_way.is_seam(id_of(rider), normal, |up| {
            let ends = farthest(ground, up).zip(farthest(rider, -up));
            ends.map_or(f32::MAX, |(top, bottom)| from_vector(top - bottom).dot(up))
        })
    }

    pub fn keep_apart(&mut self, bodies: [RigidBodyHandle; 2]) {
        *self.apart.entry(bodies).or_default() += 1;
    }

    pub fn let_meet(&mut self, bodies: [RigidBodyHandle; 2]) {
        if let Some(joints @ 2..) = self.apart.remove(&bodies) {
            self.apart.insert(bodies, joints - 1);
        }
    }
}

fn share_a_group(pair: &PairFilterContext) -> bool {
    let group = group_of(&pair.colliders[pair.collider1]);
    group != 0 && group == group_of(&pair.colliders[pair.collider2])
}

impl PhysicsHooks for Hooks {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        if share_a_group(pair) {
            return None;
        }
        let (a, b) = (&pair.colliders[pair.collider1], &pair.colliders[pair.collider2]);
        // Continuous collision asks about sensors too.
        if self.surfaces.is_empty() || a.is_sensor() || b.is_sensor() {
            return Some(SolverFlags::default());
        }
        let sides = [(a, &pair.bodies[pair.rigid_body1?]), (b, &pair.bodies[pair.rigid_body2?])];
        let parties = one_way::parties(&self.surfaces, sides);
        let is_plain = !parties.iter().any(|party| is_one_way(&party.surface));
        (is_plain || one_way::collides(&self.one_way, parties, sides)).then(SolverFlags::default)
    }

    fn filter_intersection_pair(&self, pair: &PairFilterContext) -> bool {
        let Some((a, b)) = pair.rigid_body1.zip(pair.rigid_body2) else { return false };
        pair.colliders[pair.collider1].is_sensor() != pair.colliders[pair.collider2].is_sensor()
            && !share_a_group(pair)
            && !self.apart.contains_key(&[a, b])
            && !self.apart.contains_key(&[b, a])
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let Some((a, b)) = pair.rigid_body1.zip(pair.rigid_body2) else { return };
        let (a, b) = (&pair.bodies[a], &pair.bodies[b]);
        let sides = [(&pair.colliders[pair.collider1], a), (&pair.colliders[pair.collider2], b)];
        let Some(contact) = pair.rigid_mut() else { return };
        let normal = from_vector(*contact.normal);
        let Some(at) = contact.solver_contacts.first().map(|point| point.anchor1) else { return };
        if self.is_ghost(sides, at, normal) || self.is_ghost([sides[1], sides[0]], at, -normal) {
            contact.solver_contacts.clear();
        }
        if !self.surfaces.is_empty() {
            let parties = one_way::parties(&self.surfaces, sides);
            let is_plain = !parties.iter().any(|party| is_one_way(&party.surface));
            let is_seam =
                is_plain && (self.is_seam(sides, normal) || self.is_seam([sides[1], sides[0]], -normal));
            if is_seam || !Party::admit(&parties, normal) {
                contact.solver_contacts.clear();
            }
            // Rapier takes the first surface's velocity relative to the second's.
            let speed: f32 = parties.iter().map(|party| party.surface.surface_speed).sum();
            for point in contact.solver_contacts.iter_mut() {
                point.tangent_velocity = vector(normal.perp() * -speed);
            }
        }
        let bounces = contact.solver_contacts.iter().any(|point| {
            let approach = a.velocity_at_point(point.anchor1) - b.velocity_at_point(point.anchor2);
            approach.dot(*contact.normal) >= self.bounce_threshold
        });
        if !bounces {
            *contact.restitution = 0.0;
        }
    }
}
