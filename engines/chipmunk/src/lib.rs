//! Chipmunk2D as an Engine Bay plugin. The system's library is opened at run time, so this builds without it.
//!
//! This crate translates: it gives the library the host's problem in the ABI's meanings, at the library's own
//! default settings, and reports what the library made of it. It knows no host crate and no other engine.
//! Only [`cp`] calls the library.

mod bodies;
#[cfg(test)]
mod churn_tests;
mod cp;
mod description;
mod joints;
mod plan;
mod rolling;
mod sleepers;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use enginebay_adapter::RunningMotors;
use enginebay_api::{
    Batch, Config, Description, Engine, Output, Plugin, Result, Statistic, StepRequest, Supplement,
};

use bodies::Bodies;
use cp::{Body, Space};
use joints::Joints;
use rolling::Rolling;

enginebay_api::export_plugin!(Chipmunk);

struct Chipmunk {
    /// First, to be dropped first: a space visits its bodies and constraints as it is freed.
    space: Space,
    joints: Joints,
    rolling: Rolling,
    bodies: Bodies,
    motors: RunningMotors,
    supplement: Supplement,
    substeps: u32,
    stepping: Duration,
}

impl Plugin for Chipmunk {
    fn describe() -> Result<Description> {
        Ok(description::describe(cp::library()?))
    }

    fn create(config: &Config) -> Result<Self> {
        Ok(Chipmunk {
            space: Space::new(cp::library()?, config)?,
            joints: Joints::new(config),
            rolling: Rolling::default(),
            bodies: Bodies::default(),
            motors: RunningMotors::default(),
            supplement: Supplement::default(),
            substeps: config.get("substeps") as u32,
            stepping: Duration::ZERO,
        })
    }
}

impl Engine for Chipmunk {
    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.clone_from(supplement);
        Ok(())
    }

    fn apply(&mut self, batch: &Batch) -> Result {
        let Chipmunk { space, joints, rolling, bodies, motors, supplement, .. } = self;
        motors.apply(batch);
        space.configure(&batch.world);
        rolling.prepare_for(space, batch, supplement);
        for &id in batch.removed_joints {
            joints.remove(space, bodies, id);
        }
        for &id in batch.removed_bodies {
            bodies.remove(space, id);
        }
        for def in batch.added_bodies {
            bodies.add(space, def, batch.shapes_of(def), supplement);
        }
        for change in batch.changed_bodies {
            bodies.change(space, change);
        }
        joints.refresh(space, bodies, batch.changed_bodies);
        for change in batch.changed_shapes {
            bodies.set_surface(space, change, supplement.surface(change.id));
        }
        for def in batch.added_joints.iter().chain(batch.changed_joints) {
            joints.set(space, bodies, def, supplement.joint(def.id));
        }
        supplement.clear();
        sleepers::put_to_sleep(batch, bodies, joints);
        for impulse in batch.impulses {
            bodies.apply_impulse(impulse);
        }
        for force in batch.forces {
            bodies.apply_force(force);
        }
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        let Chipmunk { space, joints, rolling, bodies, motors, substeps, stepping, .. } = self;
        let substep = f64::from(request.dt) / f64::from(*substeps);
        *stepping = Duration::ZERO;
        for _ in 0..*substeps {
            joints.tune_springs(bodies);
            joints.aim_drives(bodies, substep);
            rolling.fit_brakes(space, bodies, substep);
            bodies.with_forces(|| {
                let start = Instant::now();
                space.step(substep);
                *stepping += start.elapsed();
            });
            space.end_step(|id| bodies.shape(id).is_some_and(|(body, ..)| !body.is_moving()));
        }
        // Chipmunk judges rest by speed alone.
        motors.bodies().filter_map(|id| bodies.get(id)).filter(|body| body.is_moving()).for_each(Body::wake);
        bodies.finish_step(&mut output.bodies);
        space.take_touches(&mut output.touches);
        if request.contacts.is_on() {
            bodies.present().for_each(|body| body.contacts(substep, |point| output.contacts.push(point)));
        }
        if request.reactions.is_on() {
            output.reactions.extend(joints.reactions(bodies, substep));
        }
        Ok(())
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        let mut points = 0;
        self.bodies.present().for_each(|body| body.contacts(1.0, |_| points += 1));
        Ok(vec![
            Statistic::count("awake bodies", self.bodies.present().filter(|body| body.is_moving()).count()),
            Statistic::count("contact points", points),
            Statistic::count("constraints", self.joints.constraint_count()),
            Statistic::phase("cpSpaceStep", self.stepping),
        ])
    }
}
