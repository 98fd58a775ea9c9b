//! Box2D as an Engine Bay plugin.
//!
//! This crate translates: it gives the library the host's problem in the ABI's meanings, at the library's own
//! default settings, and reports what the library made of it. It knows no host crate and no other engine.
//!
//! Box2D's functions take ids and trust them. Every `unsafe` block here rests on one rule: a [`World`] and its
//! tables hold only ids that are alive, and a lookup of anything else panics before the library is called.

mod awake;
mod bodies;
mod convert;
mod description;
mod joints;
mod one_way;
mod report;
mod shapes;
mod table;
#[cfg(test)]
mod tests;
mod world;

use enginebay_adapter::{Coupled, Library, OneWay, Rigid, RunningMotors, Windings};
use enginebay_api::{
    Batch, BodyId, BodyKind, Config, Description, Engine, JointDef, JointId, Output, Plugin, Result,
    ShapeKind, Snapshot, Statistic, StepRequest, Supplement,
};

use awake::Awake;
use bodies::Bodies;
use joints::Joints;
use report::Reporter;
use shapes::Shapes;
use world::{Image, World};

enginebay_api::export_plugin!(Coupled<Box2d>);

/// The plugin, for a test that links it.
pub struct Box2d {
    world: World,
    tables: Tables,
}

/// The tables take less than one part in this many of what the world's image does.
const TABLES_SHARE: usize = 8;

/// All that the adapter keeps beside the library's world. A snapshot is the world's image and a clone of this. An image
/// goes back into the world that it came from, so the ids in here are those that are then alive.
#[derive(Clone)]
struct Tables {
    bodies: Bodies,
    shapes: Shapes,
    joints: Joints,
    reporter: Reporter,
    supplement: Supplement,
    one_way: OneWay,
    awake: Awake,
    motors: RunningMotors,
    windings: Windings,
}

impl Plugin for Box2d {
    fn describe() -> Result<Description> {
        description::describe()
    }

    fn create(config: &Config) -> Result<Self> {
        let world = World::new(config)?;
        let tables = Tables {
            bodies: Bodies::new(&world, config),
            shapes: Shapes::default(),
            joints: Joints::new(config),
            reporter: Reporter::new(config),
            supplement: Supplement::default(),
            one_way: OneWay::default(),
            awake: Awake::default(),
            motors: RunningMotors::default(),
            windings: Windings::default(),
        };
        Ok(Box2d { world, tables })
    }
}

impl Engine for Box2d {
    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.tables.supplement.clone_from(supplement);
        Ok(())
    }

    fn apply(&mut self, batch: &Batch) -> Result {
        let Box2d { world, tables } = self;
        let Tables { bodies, shapes, joints, supplement, awake, motors, windings, .. } = tables;
        motors.apply(batch);
        windings.apply(batch);
        if batch.world.gravity != world.settings().gravity {
            bodies.wake_all();
        }
        world.configure(&batch.world);
        let events = batch.world.touches.is_on();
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
                    shapes.add(body, shape, supplement.surface(shape.id), events);
                }
                let has_segment = batch.shapes_of(def).iter().any(|shape| shape.kind == ShapeKind::SEGMENT);
                if has_segment && def.properties.kind == BodyKind::DYNAMIC {
                    shapes.add_wires(body, events);
                }
            });
        }
        for change in batch.changed_bodies {
            if change.properties.kind == BodyKind::DYNAMIC && !bodies.is_dynamic(change.state.id) {
                shapes.add_wires(bodies.handle(change.state.id), events);
            }
            bodies.change(change);
        }
        for change in batch.changed_shapes {
            shapes.change(world, change, supplement.surface(change.id));
        }
        for def in batch.added_joints {
            joints.add(world, bodies, &windings.centred(def), supplement)?;
        }
        for def in batch.changed_joints {
            joints.change(&windings.centred(def), supplement);
        }
        supplement.clear();
        for impulse in batch.impulses {
            bodies.apply_impulse(impulse);
        }
        for force in batch.forces {
            bodies.apply_force(force);
        }
        awake.note_pushes(batch, bodies);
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
        let image = self.world.save()?;
        let bytes = image.bytes();
        Ok(Some(Snapshot::new((image, self.tables.clone()), bytes + bytes / TABLES_SHARE)))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        let (image, tables): &(Image, Tables) = snapshot.state()?;
        self.world.restore(image)?;
        self.tables.clone_from(tables);
        Ok(())
    }
}

impl Library for Box2d {
    fn body(&self, id: BodyId) -> Rigid {
        self.tables.bodies.rigid(id)
    }

    fn joint(&self, id: JointId) -> JointDef {
        self.tables.joints.def(id)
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
        let Box2d { world, tables } = self;
        let Tables { bodies, shapes, joints, reporter, one_way, awake, motors, windings, .. } = tables;
        bodies.fit_damping(request.dt / substeps as f32);
        joints.aim_drives(bodies, request.dt);
        windings.begin_step(|def| joints.retune(def));
        windings.pushes(|id| bodies.rigid(id)).iter().for_each(|torque| bodies.apply_force(torque));
        one_way.begin_step(request.dt);
        let context = one_way::Context { shapes, one_way };
        awake.during(shapes, bodies, motors, || world.step(request.dt, substeps, &context));
        one_way.end_step(|id| shapes.rests(id));
        one_way.riders().for_each(|id| shapes.watch(id));
        reporter.bodies(world, bodies, request.dt, output);
        windings.end_step(&output.bodies, request.dt);
        if world.settings().touches.is_on() {
            report::touches(world, shapes, &mut output.touches);
        }
        if request.contacts.is_on() {
            reporter.contacts(world, shapes, request.dt, &mut output.contacts);
        }
        if request.reactions.is_on() {
            joints.reactions(bodies, windings, &mut output.reactions);
        }
        reporter.notices.drain(..).for_each(|notice| output.notify(notice));
    }
}
