//! The ABI's rules that Rapier lacks, as hooks: groups, what a sensor reports, and the bounce threshold.

use std::collections::HashMap;

use rapier2d::prelude::{
    ContactModificationContext, PairFilterContext, PhysicsHooks, RigidBodyHandle, SolverFlags,
};

use crate::shapes::group_of;

#[derive(Default)]
pub struct Hooks {
    /// Metres a second.
    pub bounce_threshold: f32,
    /// How many joints keep each pair of bodies from meeting. Rapier's sensors take no notice of joints.
    apart: HashMap<[RigidBodyHandle; 2], u32>,
}

impl Hooks {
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
        (!share_a_group(pair)).then(SolverFlags::default)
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
        let Some(contact) = pair.rigid_mut() else { return };
        let bounces = contact.solver_contacts.iter().any(|point| {
            let approach = a.velocity_at_point(point.anchor1) - b.velocity_at_point(point.anchor2);
            approach.dot(*contact.normal) >= self.bounce_threshold
        });
        if !bounces {
            *contact.restitution = 0.0;
        }
    }
}
