//! Sleepers that get new contacts, which Rapier can be made to find in a step of no length.
//!
//! It wakes both sides of every new contact, and to an engine that has just been given a resting pile, all its
//! contacts are new. So it finds them in such a step, and then the pile is put back to sleep.
//!
//! In the step in which a contact wakes an island, it leaves that island's other contacts out of the solver, and a
//! blow drives the sleeper into its support. So a sleeper that is about to be struck is woken in such a step too.

use std::collections::HashSet;

use rapier2d::parry::query;
use rapier2d::prelude::{Collider, PhysicsWorld, QueryFilter, RigidBody, RigidBodyHandle};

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

/// `moving_count` is the number of bodies that are enabled and not static.
pub fn wake_struck(world: &mut PhysicsWorld, moving_count: usize, hooks: &Hooks, touches: &Touches) {
    let awake = world.islands.num_active_bodies();
    let is_struck = match moving_count.saturating_sub(awake) {
        0 => false,
        // The search starts from the smaller of the two groups.
        asleep if asleep < awake => {
            let mut sleepers = world.bodies.iter().filter(|(_, body)| body.is_sleeping() && !body.is_fixed());
            sleepers.any(|(_, body)| meets_across_sleep(world, body))
        }
        _ => world.active_bodies().any(|(_, body)| meets_across_sleep(world, body)),
    };
    if is_struck {
        world.integration_parameters.dt = 0.0;
        world.step_with_events(hooks, touches);
    }
}

/// Whether a body is near enough for a contact with one that sleeps if it does not, or the reverse.
fn meets_across_sleep(world: &PhysicsWorld, body: &RigidBody) -> bool {
    let reach = world.integration_parameters.prediction_distance();
    let differs = |other: &Collider| {
        let parent = other.parent().map(|handle| &world.bodies[handle]);
        parent.is_some_and(|it| !it.is_fixed() && it.is_sleeping() != body.is_sleeping())
            && !other.is_sensor()
    };
    let mut solids = body.colliders().iter().map(|&it| &world.colliders[it]).filter(|it| !it.is_sensor());
    solids.any(|own| {
        let mut near =
            world.intersect_aabb_conservative(own.compute_collision_aabb(reach), QueryFilter::new());
        near.any(|(_, other)| {
            differs(other)
                && query::contact(own.position(), own.shape(), other.position(), other.shape(), reach)
                    .is_ok_and(|contact| contact.is_some())
        })
    })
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
