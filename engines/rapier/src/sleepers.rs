//! Keeping asleep the bodies that arrive asleep.
//!
//! Rapier wakes both sides of every new contact, and to an engine that has just been given a resting pile,
//! all its contacts are new. So it finds them in a step of no length, and then the pile is put back to sleep.

use std::collections::HashSet;

use rapier2d::prelude::{PhysicsWorld, RigidBodyHandle};

use crate::hooks::Hooks;
use crate::report::Touches;

/// Returns the bodies that it put back to sleep. Rapier sleeps by whole islands, so a sleeper that touches or
/// is joined to a moving body wakes instead.
pub fn settle(
    world: &mut PhysicsWorld,
    mut sleepers: Vec<RigidBodyHandle>,
    hooks: &Hooks,
    touches: &Touches,
) -> Vec<RigidBodyHandle> {
    sleepers.retain(|&handle| {
        world
            .bodies
            .get(handle)
            .is_some_and(|body| body.is_sleeping() && body.is_enabled() && !body.is_fixed())
    });
    if sleepers.is_empty() {
        return sleepers;
    }
    world.integration_parameters.dt = 0.0;
    world.step_with_events(hooks, touches);

    let mut resting: HashSet<RigidBodyHandle> = sleepers.iter().copied().collect();
    let moves = |handle: RigidBodyHandle| !resting.contains(&handle) && !world.bodies[handle].is_fixed();
    let mut disturbed: Vec<_> =
        sleepers.iter().copied().filter(|&handle| neighbours(world, handle).any(moves)).collect();
    while let Some(handle) = disturbed.pop() {
        if resting.remove(&handle) {
            world.wake_up(handle, true);
            disturbed.extend(neighbours(world, handle));
        }
    }
    sleepers.retain(|handle| resting.contains(handle));
    for &handle in &sleepers {
        world.bodies[handle].sleep();
    }
    sleepers
}

/// A settled body whose island was kept awake after all would move while it is marked as sleeping.
pub fn wake_unsettled(world: &mut PhysicsWorld, settled: &[RigidBodyHandle]) {
    if !settled.is_empty() {
        let stragglers: Vec<_> =
            world.islands.active_bodies().filter(|&handle| world.bodies[handle].is_sleeping()).collect();
        for handle in stragglers {
            world.wake_up(handle, true);
        }
    }
}

/// The bodies that touch a body or are joined to it, with the body itself among them.
fn neighbours(world: &PhysicsWorld, body: RigidBodyHandle) -> impl Iterator<Item = RigidBodyHandle> {
    let touching = (world.bodies[body].colliders().iter())
        .flat_map(|&collider| world.narrow_phase.contact_pairs_with(collider))
        .filter(|pair| pair.has_any_active_contact())
        .flat_map(|pair| [pair.collider1, pair.collider2])
        .filter_map(|collider| world.colliders[collider].parent());
    touching.chain(world.impulse_joints.attached_joints(body).flat_map(|(a, b, ..)| [a, b]))
}
