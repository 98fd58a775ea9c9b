//! Going back: clones of Rapier's sets and of the adapter's tables.
//!
//! Rapier's pipelines cannot be cloned. They hold only buffers and what can be worked out from the sets, but that
//! would be stale after a restore, so they are made anew.

use enginebay_adapter::{Brakes, RunningMotors, Windings};
use enginebay_api::{Result, Snapshot};
use rapier2d::prelude::{
    Collider, ContactManifold, ContactPair, ImpulseJoint, ImpulseJointHandle, PhysicsWorld, RigidBody,
};

use crate::Rapier;
use crate::bodies::Bodies;
use crate::hooks::Hooks;
use crate::joints::Joints;
use crate::report::Reporter;
use crate::shapes::Shapes;

/// What a body, a shape, a joint or a pair takes in lists, graphs and trees, besides its own struct.
const LISTED_BYTES: usize = 192;

struct State {
    world: PhysicsWorld,
    bodies: Bodies,
    shapes: Shapes,
    joints: Joints,
    hooks: Hooks,
    reporter: Reporter,
    brakes: Brakes<ImpulseJointHandle>,
    motors: RunningMotors,
    windings: Windings,
}

pub fn save(engine: &Rapier) -> Snapshot {
    let Rapier {
        world,
        bodies,
        shapes,
        joints,
        hooks,
        reporter,
        brakes,
        motors,
        windings,
        // These hold nothing from one call to the next, ...
        touches: _,
        supplement: _,
        // ... and these never change.
        substeps: _,
        ccd_substeps: _,
        threads: _,
    } = engine;
    let state = State {
        world: copy(world),
        bodies: bodies.clone(),
        shapes: shapes.clone(),
        joints: joints.clone(),
        hooks: hooks.clone(),
        reporter: reporter.clone(),
        brakes: brakes.clone(),
        motors: motors.clone(),
        windings: windings.clone(),
    };
    Snapshot::new(state, bytes(world))
}

pub fn restore(engine: &mut Rapier, snapshot: &Snapshot) -> Result {
    let State { world, bodies, shapes, joints, hooks, reporter, brakes, motors, windings } =
        snapshot.state()?;
    engine.world = copy(world);
    engine.bodies.clone_from(bodies);
    engine.shapes.clone_from(shapes);
    engine.joints.clone_from(joints);
    engine.hooks.clone_from(hooks);
    engine.reporter.clone_from(reporter);
    engine.brakes.clone_from(brakes);
    engine.motors.clone_from(motors);
    engine.windings.clone_from(windings);
    Ok(())
}

fn copy(world: &PhysicsWorld) -> PhysicsWorld {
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

fn bytes(world: &PhysicsWorld) -> usize {
    let counts = [
        (world.bodies.len(), size_of::<RigidBody>()),
        (world.colliders.len(), size_of::<Collider>()),
        (world.impulse_joints.len(), size_of::<ImpulseJoint>()),
        (world.narrow_phase.contact_pairs().count(), size_of::<(ContactPair, ContactManifold)>()),
    ];
    size_of::<State>() + counts.iter().map(|(count, each)| count * (each + LISTED_BYTES)).sum::<usize>()
}
