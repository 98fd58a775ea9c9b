//! Box2D as an Engine Bay plugin.
//!
//! This crate translates: it gives the library the host's problem in the ABI's meanings, at the library's own
//! default settings, and reports what the library made of it. It knows no host crate and no other engine.
//!
//! Box2D's functions take ids and trust them. Every `unsafe` block here rests on one rule: a [`World`] and its
//! tables hold only ids that are alive, and a lookup of anything else panics before the library is called.

mod belts;
mod bodies;
mod convert;
mod description;
mod joints;
mod one_way;
mod report;
mod shapes;
mod snapshot;
mod table;
#[cfg(test)]
mod tests;
mod world;

use enginebay_adapter::{Coupled, Library, OneWay, Rigid};
use enginebay_api::{
    Batch, BodyId, Config, Description, Engine, JointDef, JointId, Output, Plugin, Result, Snapshot,
    Statistic, StepRequest, Supplement,
};

use belts::Belts;
use bodies::Bodies;
use joints::Joints;
use report::Reporter;
use shapes::Shapes;
use world::World;

enginebay_api::export_plugin!(Coupled<Box2d>);

struct Box2d {
    world: World,
    bodies: Bodies,
    shapes: Shapes,
    joints: Joints,
    reporter: Reporter,
    supplement: Supplement,
    one_way: OneWay,
    belts: Belts,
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
            supplement: Supplement::default(),
            one_way: OneWay::default(),
            belts: Belts::default(),
            world,
        })
    }
}

impl Engine for Box2d {
    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.clone_from(supplement);
        Ok(())
    }

    fn apply(&mut self, batch: &Batch) -> Result {
        let Box2d { world, bodies, shapes, joints, reporter, supplement, .. } = self;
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
                    shapes.add(body, shape, supplement.surface(shape.id), batch.world.touches.is_on());
                }
            });
        }
        for change in batch.changed_bodies {
            bodies.change(change);
        }
        for change in batch.changed_shapes {
            shapes.change(world, change, supplement.surface(change.id));
        }
        for def in batch.added_joints {
            joints.add(world, bodies, def, supplement)?;
        }
        for def in batch.changed_joints {
            joints.change(def, supplement);
        }
        supplement.clear();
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
        self.advance(request, self.world.substeps(), output);
        Ok(())
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        Ok(self.world.statistics())
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        snapshot::save(self).map(Some)
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        snapshot::restore(self, snapshot)
    }
}

impl Library for Box2d {
    fn body(&self, id: BodyId) -> Rigid {
        self.bodies.rigid(id)
    }

    fn joint(&self, id: JointId) -> JointDef {
        self.joints.def(id)
    }

    fn substeps(&self) -> u32 {
        self.world.substeps()
    }

    fn substep(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.advance(request, 1, output);
        Ok(())
    }
}

impl Box2d {
    fn advance(&mut self, request: &StepRequest, substeps: u32, output: &mut Output) {
        let Box2d { world, bodies, shapes, joints, reporter, one_way, belts, .. } = self;
        bodies.fit_damping(request.dt / substeps as f32);
        joints.aim_drives(bodies, request.dt);
        one_way.begin_step(request.dt);
        let context = one_way::Context { shapes, one_way };
        belts.keep_awake(shapes, bodies, || world.step(request.dt, substeps, &context));
        one_way.end_step(|id| shapes.rests(id));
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
    }
}
