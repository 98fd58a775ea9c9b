//! What a step did, read back from the library.

use std::sync::{Mutex, PoisonError};

use enginebay_adapter::capped_from;
use enginebay_api::{BodyState, Config, ContactPoint, Output, Statistic, Touch};
use rapier2d::dynamics::{SoftBodySet, SoftBodyTearEvent};
use rapier2d::prelude::{
    Collider, ColliderSet, CollisionEvent, ContactPair, EventHandler, PhysicsWorld, RigidBody,
    RigidBodyHandle, RigidBodySet,
};

use crate::convert::from_vector;
use crate::{bodies, shapes};

const SPEED_CAPPED: &str = "Rapier capped a body's speed; the setting max_speed raises the cap";
const SPIN_CAPPED: &str =
    "Rapier capped a body's spin at an eighth of a turn a step; spin_cap=off lifts the cap";

#[derive(Clone)]
pub struct Reporter {
    spin_cap: bool,
    /// The bodies that were awake after the last step. Rapier does not say which fall asleep.
    awake: Vec<RigidBodyHandle>,
}

impl Reporter {
    pub fn new(config: &Config) -> Reporter {
        Reporter { spin_cap: config.get("spin_cap") == 0.0, awake: Vec::new() }
    }

    pub fn bodies(&mut self, world: &PhysicsWorld, output: &mut Output) {
        // A body that was made static or was disabled may linger in Rapier's lists.
        let moves = |body: &&RigidBody| !body.is_fixed() && body.is_enabled();
        if !world.islands.active_bodies().eq(self.awake.iter().copied()) {
            let before = self.awake.drain(..).filter_map(|handle| world.bodies.get(handle));
            output.bodies.extend(before.filter(moves).filter(|body| body.is_sleeping()).map(state));
            self.awake.extend(world.islands.active_bodies());
        }
        let awake = self.awake.iter().map(|&handle| &world.bodies[handle]);
        output.bodies.extend(awake.filter(moves).map(state));

        let parameters = &world.integration_parameters;
        let [speed_limit, spin_limit] = capped_from(parameters.max_linear_velocity(), parameters.dt);
        if output.bodies.iter().any(|body| body.velocity.length_squared() >= speed_limit) {
            output.notify(SPEED_CAPPED);
        }
        if self.spin_cap && output.bodies.iter().any(|body| body.spin.abs() >= spin_limit) {
            output.notify(SPIN_CAPPED);
        }
    }
}

#[inline]
pub fn state(body: &RigidBody) -> BodyState {
    BodyState {
        id: bodies::id_of(body),
        position: from_vector(body.translation()),
        angle: enginebay_api::Rotation { cos: body.rotation().cos(), sin: body.rotation().sin() }.angle(),
        velocity: from_vector(body.linvel()),
        spin: body.angvel(),
        asleep: body.is_sleeping().into(),
    }
}

/// Collects the touches of a step, in the order in which they happen.
#[derive(Default)]
pub struct Touches(Mutex<Vec<Touch>>);

impl Touches {
    pub fn deliver(&mut self, touches: &mut Vec<Touch>) {
        touches.append(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
    }
}

impl EventHandler for Touches {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        // A removed collider is gone by now, and the host ends its touches itself.
        if let (Some(a), Some(b)) = (colliders.get(event.collider1()), colliders.get(event.collider2())) {
            let touch = Touch { a: shapes::id_of(a), b: shapes::id_of(b), begins: event.started().into() };
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(touch);
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

pub fn contacts(world: &PhysicsWorld, points: &mut Vec<ContactPoint>) {
    let parameters = &world.integration_parameters;
    let is_awake = |collider: &Collider| {
        collider
            .parent()
            .map(|body| &world.bodies[body])
            .is_some_and(|body| body.is_dynamic() && !body.is_sleeping())
    };
    for pair in world.narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
        let (a, b) = (&world.colliders[pair.collider1], &world.colliders[pair.collider2]);
        if !is_awake(a) && !is_awake(b) {
            continue;
        }
        for manifold in pair.solver_manifolds() {
            for contact in &manifold.data.solver_contacts {
                let (on_a, on_b) = manifold.data.solver_contact_world_points(contact, &world.bodies);
                let separation = (on_b - on_a).dot(manifold.data.normal);
                let impulse = manifold.points[contact.contact_indices()[0] as usize].data.impulse;
                // Rapier also keeps points that are still apart, in case they meet during the step.
                if separation <= parameters.allowed_linear_error() || impulse > 0.0 {
                    points.push(ContactPoint {
                        a: shapes::id_of(a),
                        b: shapes::id_of(b),
                        position: from_vector(on_a.midpoint(on_b)),
                        normal: from_vector(manifold.data.normal),
                        separation,
                        force: impulse / parameters.dt,
                    });
                }
            }
        }
    }
}

pub fn statistics(world: &PhysicsWorld) -> Vec<Statistic> {
    let counters = &world.physics_pipeline.counters;
    let (stages, detection) = (&counters.stages, &counters.cd);
    vec![
        Statistic::count("awake bodies", world.islands.num_active_bodies()),
        Statistic::count("pairs", detection.ncontact_pairs),
        Statistic::phase("changes", stages.user_changes.time()),
        Statistic::phase(
            "broad phase",
            detection.broad_phase_time.time() + detection.final_broad_phase_time.time(),
        ),
        Statistic::phase("narrow phase", detection.narrow_phase_time.time()),
        Statistic::phase(
            "islands",
            stages.island_construction_time.time() + stages.island_constraints_collection_time.time(),
        ),
        Statistic::phase("solver", stages.solver_time.time()),
        Statistic::phase("continuous", counters.ccd.toi_computation_time.time()),
        Statistic::phase("transforms", stages.update_time.time()),
    ]
}
