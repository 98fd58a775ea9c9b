//! What belts and rolling resistance need before each step.

use enginebay_adapter::{Brakes, Roller, RollingContact, Surfaces};
use enginebay_api::{Motor, ShapeId};
use rapier2d::parry::shape::TypedShape;
use rapier2d::prelude::{
    Collider, ContactPair, GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, PhysicsWorld,
};

use crate::bodies::{self, Bodies};
use crate::joints::driven;
use crate::shapes::{self, Shapes};

/// Rapier would let a body sleep on a slow belt, or against a wall.
pub fn wake_riders(world: &mut PhysicsWorld, shapes: &Shapes, surfaces: &Surfaces) {
    let riders: Vec<_> = (touching(world, shapes, surfaces.belts()))
        .flat_map(|pair| [pair.collider1, pair.collider2])
        .filter_map(|collider| world.colliders.get(collider)?.parent())
        .filter(|&body| world.bodies[body].is_dynamic())
        .collect();
    riders.into_iter().for_each(|body| world.wake_up(body, true));
}

/// Fits the brakes to the contacts of the last step.
pub fn fit_brakes(
    brakes: &mut Brakes<ImpulseJointHandle>,
    world: &mut PhysicsWorld,
    bodies: &Bodies,
    shapes: &Shapes,
    surfaces: &Surfaces,
) {
    let roller = |handle| {
        let collider = world.colliders.get(handle)?;
        let (shape, body) = (shapes::id_of(collider), &world.bodies[collider.parent()?]);
        body.is_enabled().then(|| Roller {
            shape,
            body: bodies::id_of(body),
            resistance: surfaces.get(shape).rolling_resistance,
            radius: if body.is_dynamic() { radius(collider) } else { 0.0 },
        })
    };
    let contact = |pair: &ContactPair| {
        let force = pair.total_impulse_magnitude() / world.integration_parameters.dt;
        Some(RollingContact { rollers: [roller(pair.collider1)?, roller(pair.collider2)?], force })
    };
    let contacts: Vec<_> = touching(world, shapes, surfaces.resisting()).filter_map(contact).collect();
    let joints = &mut world.impulse_joints;
    let fit = |[a, b]: [_; 2], max_force, old: Option<ImpulseJointHandle>| {
        let motor = Motor { enabled: true.into(), speed: 0.0, max_force };
        let brake = driven(GenericJoint::new(JointAxesMask::empty()), JointAxis::AngX, motor);
        let Some(old) = old else { return joints.insert(bodies.handle(a), bodies.handle(b), brake, false) };
        joints.get_mut(old, false).expect("a living joint").data = brake;
        old
    };
    for idle in brakes.update(contacts, fit) {
        joints.remove(idle, false);
    }
}

fn touching<'a>(
    world: &'a PhysicsWorld,
    shapes: &'a Shapes,
    ids: impl Iterator<Item = ShapeId>,
) -> impl Iterator<Item = &'a ContactPair> {
    ids.flat_map(|id| world.narrow_phase.contact_pairs_with(shapes.handle(id)))
        .filter(|pair| pair.has_any_active_contact())
}

fn radius(collider: &Collider) -> f32 {
    match collider.shape().as_typed_shape() {
        TypedShape::Ball(ball) => ball.radius,
        TypedShape::Capsule(capsule) => capsule.radius,
        TypedShape::RoundCuboid(round) => round.border_radius,
        TypedShape::RoundConvexPolygon(round) => round.border_radius,
        _ => 0.0,
    }
}
