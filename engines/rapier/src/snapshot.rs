//! A copy of Rapier's world, for a snapshot.
//!
//! Rapier's pipelines cannot be cloned. They hold only buffers and what can be worked out from the sets, but that
//! would be stale after a restore, so they are made anew.

use rapier2d::prelude::{Collider, ContactManifold, ContactPair, ImpulseJoint, PhysicsWorld, RigidBody};

/// What a body, a shape, a joint or a pair takes in lists, graphs and trees, besides its own struct.
const LISTED_BYTES: usize = 192;

pub fn copy(world: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: world.gravity,
        integration_parameters: world.integration_parameters,
        physics_pipeline: Default::default(),
        collision_pipeline: Default::default(),
        islands: world.islands.clone(),
        broad_phase: world.broad_phase.clone(),
        narrow_phase: world.narrow_phase.clone(),
        bodies: world.bodies.clone(),
        colliders: world.colliders.clone(),
        impulse_joints: world.impulse_joints.clone(),
        multibody_joints: world.multibody_joints.clone(),
        soft_bodies: world.soft_bodies.clone(),
        ccd_solver: world.ccd_solver.clone(),
    }
}

pub fn bytes(world: &PhysicsWorld) -> usize {
    let counts = [
        (world.bodies.len(), size_of::<RigidBody>()),
        (world.colliders.len(), size_of::<Collider>()),
        (world.impulse_joints.len(), size_of::<ImpulseJoint>()),
        (world.narrow_phase.contact_pairs().count(), size_of::<(ContactPair, ContactManifold)>()),
    ];
    size_of_val(world) + counts.iter().map(|(count, each)| count * (each + LISTED_BYTES)).sum::<usize>()
}
