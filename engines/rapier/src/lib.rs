//! Rapier as an Engine Bay plugin.
//!
//! This crate translates: it gives the library the host's problem in the ABI's meanings, at the library's own
//! default settings, and reports what the library made of it. It knows no host crate and no other engine.

#![forbid(unsafe_code)]

mod bodies;
mod convert;
mod description;
mod drives;
mod filters;
mod hooks;
mod joints;
mod one_way;
mod report;
mod shapes;
mod sleepers;
mod snapshot;
mod surfaces;
#[cfg(test)]
mod tests;
mod threads;

use enginebay_adapter::{Brakes, Coupled, Library, Rigid, RunningMotors, Windings};
use enginebay_api::{
    Batch, BodyId, Config, Description, Engine, JointDef, JointId, Output, Plugin, Result, Snapshot,
    Statistic, StepRequest, Supplement,
};
use rapier2d::prelude::{ImpulseJointHandle, PhysicsWorld};

use bodies::Bodies;
use hooks::Hooks;
use joints::Joints;
use report::{Reporter, Touches};
use shapes::Shapes;
use threads::Threads;

enginebay_api::export_plugin!(Coupled<Rapier>);

struct Rapier {
    world: PhysicsWorld,
    tables: Tables,
    /// Empty from one call to the next.
    touches: Touches,
    substeps: u32,
    /// How many parts continuous collision may cut a step into, when the world has it on.
    ccd_substeps: usize,
    threads: Threads,
}

/// All else that the adapter keeps and that changes. A snapshot is a copy of the world and a clone of this.
#[derive(Clone)]
struct Tables {
    bodies: Bodies,
    shapes: Shapes,
    joints: Joints,
    hooks: Hooks,
    reporter: Reporter,
    supplement: Supplement,
    brakes: Brakes<ImpulseJointHandle>,
    motors: RunningMotors,
    windings: Windings,
}

impl Plugin for Rapier {
    fn describe() -> Result<Description> {
        Ok(description::describe())
    }

    fn create(config: &Config) -> Result<Self> {
        let integration_parameters = description::parameters(config);
        let mut world = PhysicsWorld { integration_parameters, ..PhysicsWorld::default() };
        let threads = Threads::start(config.threads)?;
        // Nothing can sleep in a world's first step, so that one is taken while it is empty.
        threads.run(|| world.step());
        let tables = Tables {
            bodies: Bodies::new(&mut world, config),
            shapes: Shapes::default(),
            joints: Joints::default(),
            hooks: Hooks::default(),
            reporter: Reporter::new(config),
            supplement: Supplement::default(),
            brakes: Brakes::default(),
            motors: RunningMotors::default(),
            windings: Windings::default(),
        };
        Ok(Rapier {
            tables,
            touches: Touches::default(),
            substeps: config.get("substeps") as u32,
            ccd_substeps: integration_parameters.max_ccd_substeps,
            threads,
            world,
        })
    }
}

impl Engine for Rapier {
    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.tables.supplement.clone_from(supplement);
        Ok(())
    }

    fn apply(&mut self, batch: &Batch) -> Result {
        let Rapier { world, tables, .. } = self;
        let Tables { bodies, shapes, joints, hooks, supplement, brakes, motors, windings, .. } = tables;
        motors.apply(batch);
        windings.apply(batch);
        let settings = &batch.world;
        let gravity = convert::vector(settings.gravity);
        if std::mem::replace(&mut world.gravity, gravity) != gravity {
            world.wake_up_all(true);
        }
        world.integration_parameters.max_ccd_substeps =
            if settings.continuous.is_on() { self.ccd_substeps } else { 0 };
        hooks.bounce_threshold = settings.bounce_threshold;
        bodies.allow_sleep(world, settings.sleep.is_on());

        for &id in batch.removed_joints {
            joints.remove(world, hooks, id);
        }
        for brake in brakes.release(batch) {
            world.impulse_joints.remove(brake, false);
        }
        for &id in batch.removed_bodies {
            for &collider in world.bodies[bodies.handle(id)].colliders() {
                hooks.surfaces.remove(shapes::id_of(&world.colliders[collider]));
            }
            bodies.remove(world, id);
        }
        for def in batch.added_bodies {
            let body = bodies.add(world, def);
            for shape in batch.shapes_of(def) {
                let more = supplement.surface(shape.id);
                hooks.surfaces.set(more);
                hooks.note_outline(shape);
                shapes.add(world, body, shape, &more, settings.touches.is_on())?;
            }
            shapes::fit_skins(world, body);
        }
        for change in batch.changed_bodies {
            bodies.change(world, change);
            if change.properties_changed.is_on() {
                shapes::fit_skins(world, bodies.handle(change.state.id));
            }
        }
        for change in batch.changed_shapes {
            let more = supplement.surface(change.id);
            hooks.surfaces.set(more);
            shapes.change(world, change, &more);
        }
        for def in batch.added_joints {
            joints.add(world, hooks, [bodies.handle(def.a), bodies.handle(def.b)], &windings.centred(def));
        }
        for def in batch.changed_joints {
            joints.change(world, &windings.centred(def));
        }
        joints.supplement(supplement);
        supplement.clear();
        for impulse in batch.impulses {
            bodies.apply_impulse(world, impulse);
        }
        for force in batch.forces {
            bodies.apply_force(world, force);
        }
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.advance(request, self.substeps, output)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        Ok(report::statistics(&self.world))
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        let state = (snapshot::copy(&self.world), self.tables.clone());
        Ok(Some(Snapshot::new(state, snapshot::bytes(&self.world) + size_of::<Tables>())))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        let (world, tables): &(PhysicsWorld, Tables) = snapshot.state()?;
        self.world = snapshot::copy(world);
        self.tables.clone_from(tables);
        Ok(())
    }
}

impl Library for Rapier {
    fn body(&self, id: BodyId) -> Rigid {
        self.tables.bodies.rigid(&self.world, id)
    }

    fn joint(&self, id: JointId) -> JointDef {
        self.tables.joints.def(id)
    }

    fn substeps(&self) -> u32 {
        self.substeps
    }

    fn substep(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.advance(request, 1, output)
    }
}

impl Rapier {
    fn advance(&mut self, request: &StepRequest, substeps: u32, output: &mut Output) -> Result {
        let Rapier { world, tables, touches, threads, .. } = self;
        let Tables { bodies, shapes, joints, hooks, reporter, brakes, motors, windings, .. } = tables;
        // The results are read on the thread that made them, while they are still in its cache.
        threads.run(|| {
            let before = &world.integration_parameters;
            let substep = before.dt / before.num_solver_iterations as f32;
            joints.aim_drives(world, substep, request.dt);
            surfaces::fit_brakes(brakes, world, bodies, shapes, &hooks.surfaces);
            surfaces::wake_riders(world, shapes, &hooks.surfaces);
            motors.bodies().for_each(|id| bodies.keep_awake(world, id));
            hooks.one_way.begin_step(request.dt);
            let settled = sleepers::settle(world, bodies.take_new_sleepers(), hooks, touches);
            sleepers::wake_struck(world, bodies.moving_count(), hooks, touches);
            windings.begin_step(|def| joints.tune(world, def));
            for torque in windings.pushes(|id| bodies.rigid(world, id)) {
                bodies.apply_force(world, &torque);
            }
            bodies.fit_damping(world, request.dt);
            joints.place_stops(world, request.dt);
            world.integration_parameters.dt = request.dt;
            world.integration_parameters.num_solver_iterations = substeps as usize;
            world.step_with_events(hooks, touches);
            hooks.one_way.end_step(|id| shapes.rests(world, id));
            shapes.watch(world, hooks.one_way.riders());
            bodies.end_forces(world);
            sleepers::wake_unsettled(world, &settled);

            reporter.bodies(world, output);
            windings.end_step(&output.bodies, request.dt);
            touches.deliver(&mut output.touches);
            if request.contacts.is_on() {
                report::contacts(world, &mut output.contacts);
            }
            if request.reactions.is_on() {
                joints.reactions(
                    world,
                    |id| windings.torque(id, |id| bodies.rigid(world, id)),
                    &mut output.reactions,
                );
            }
        });
        // Rapier takes such a body out of the world and carries on, which would be another scene.
        if !world.quarantine().is_empty() {
            return Err("Rapier's solver diverged: a body's state is no longer finite".into());
        }
        Ok(())
    }
}
