//! Box2D as an Engine Bay plugin.
//!
//! This crate translates: it gives the library the host's problem in the ABI's meanings, at the library's own
//! default settings, and reports what the library made of it. It knows no host crate and no other engine.
//!
//! Box2D's functions take ids and trust them. Every `unsafe` block here rests on one rule: a [`World`] and its
//! tables hold only ids that are alive, and a lookup of anything else panics before the library is called.

mod bodies;
mod convert;
mod description;
mod joints;
mod report;
mod shapes;
mod table;
#[cfg(test)]
mod tests;
mod world;

use enginebay_api::{Batch, Config, Description, Engine, Output, Plugin, Result, Statistic, StepRequest};

use bodies::Bodies;
use joints::Joints;
use report::Reporter;
use shapes::Shapes;
use world::World;

enginebay_api::export_plugin!(Box2d);

struct Box2d {
    world: World,
    bodies: Bodies,
    shapes: Shapes,
    joints: Joints,
    reporter: Reporter,
}

impl Plugin for Box2d {
    fn describe() -> Result<Description> {
        description::describe()
    }

    fn create(config: &Config) -> Result<Self> {
        let world = World::new(config)?;
        Ok(Box2d {
            bodies: Bodies::new(&world, config),
            shapes: Shapes::default(),
            joints: Joints::new(config),
            reporter: Reporter::new(config),
            world,
        })
    }
}

impl Engine for Box2d {
    fn apply(&mut self, batch: &Batch) -> Result {
        let Box2d { world, bodies, shapes, joints, reporter } = self;
        world.configure(&batch.world);
        for &id in batch.removed_joints {
            joints.remove(id);
        }
        for &id in batch.removed_bodies {
            shapes.forget(bodies.handle(id));
            bodies.remove(id);
        }
        for def in batch.added_bodies {
            bodies.add(world, def, |body| {
                for shape in batch.shapes_of(def) {
                    shapes.add(body, shape, batch.world.touches.is_on());
                }
            });
        }
        for change in batch.changed_bodies {
            bodies.change(change);
        }
        for change in batch.changed_shapes {
            shapes.change(world, change);
        }
        for def in batch.added_joints {
            joints.add(world, bodies, def)?;
        }
        for def in batch.changed_joints {
            joints.change(def);
        }
        if batch.added_joints.iter().chain(batch.changed_joints).any(joints::limit_is_too_wide) {
            reporter.notices.push(joints::NARROWED_LIMIT);
        }
        for impulse in batch.impulses {
            bodies.apply_impulse(impulse);
        }
        for force in batch.forces {
            bodies.apply_force(force);
        }
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        let Box2d { world, bodies, shapes, joints, reporter } = self;
        bodies.fit_damping(world.substep(request.dt));
        world.step(request.dt);
        reporter.bodies(world, bodies, request.dt, output);
        if world.settings().touches.is_on() {
            report::touches(world, shapes, &mut output.touches);
        }
        if request.contacts.is_on() {
            reporter.contacts(world, shapes, request.dt, &mut output.contacts);
        }
        if request.reactions.is_on() {
            joints.reactions(&mut output.reactions);
        }
        reporter.notices.drain(..).for_each(|notice| output.notify(notice));
        Ok(())
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        Ok(self.world.statistics())
    }
}
