//! Engine Bay's own engine: the default, and the fallback for every other, so it has every structure.
//!
//! `world.rs` holds the state, and `step.rs` shows a whole step, with a module for each phase. Results do not depend
//! on the SIMD width, the number of threads or the machine: there is no fused multiply-add, no library trigonometry,
//! and no order that comes from an address.
//!
//! There are two solvers. The iterative one in `solver` follows Erin Catto's *soft step*, and runs on everything.
//! The one in `direct` solves again, by a sparse factorisation, each island that this leaves outside its tolerance.
//!
//! This crate knows the ABI's types and nothing of the host.

// Each module that is let off says why.
#![deny(unsafe_code)]

mod anticipate;
mod apply;
mod body;
mod broad;
mod collide;
mod contact;
mod continuous;
mod description;
mod direct;
mod graph;
mod history;
mod hull;
mod integrate;
mod islands;
mod joint;
mod knock_on;
mod linkage;
mod math;
mod mechanisms;
mod narrow;
mod obstacles;
mod one_way;
mod order;
mod pair_set;
mod pairs;
mod pool;
mod refit;
mod report;
mod seams;
mod sensor;
mod shape;
mod simd;
mod sleep;
mod solution;
mod solver;
mod sort;
mod step;
mod table;
mod tolerance;
mod validate;
mod world;

use enginebay_api::{
    Area, Batch, Config, Description, Engine, Output, Plugin, Result, Snapshot, Statistic, StepRequest,
    Supplement,
};

use crate::pool::ThreadPool;
use crate::world::World;

/// The built-in engine. A clone goes on exactly as the original does, on threads of its own.
pub struct Builtin {
    world: World,
    pool: ThreadPool,
    editing: apply::Scratch,
    stepping: step::Scratch,
}

impl Builtin {
    /// Goes on with exactly so many threads, the caller's among them. [`Plugin::create`] starts no more than there
    /// are cores, as those would only take turns.
    pub fn set_threads(&mut self, threads: usize) {
        (self.pool, self.stepping.timings) = (ThreadPool::new(threads.max(1)), Default::default());
    }

    fn new(world: World, pool: ThreadPool) -> Builtin {
        Builtin { world, pool, editing: Default::default(), stepping: Default::default() }
    }
}

impl Clone for Builtin {
    fn clone(&self) -> Builtin {
        Builtin::new(self.world.clone(), ThreadPool::new(self.pool.threads()))
    }
}

impl Plugin for Builtin {
    fn describe() -> Result<Description> {
        Ok(description::describe())
    }

    fn create(config: &Config) -> Result<Self> {
        let broad = broad::BroadPhase::new(description::level(config), description::method(config));
        let world = World::new(broad, config.get("substeps") as u32);
        Ok(Builtin::new(world, ThreadPool::of_at_most(config.threads as usize)))
    }
}

impl Engine for Builtin {
    fn apply(&mut self, batch: &Batch) -> Result {
        apply::apply(&mut self.world, batch, &mut self.editing)
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.editing.supplement.fill(&supplement.surfaces, &supplement.joints);
        self.editing.supplement.sort();
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        step::step(&mut self.world, request, &mut self.pool, &mut self.stepping, output)
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        Ok(Some(Snapshot::new(self.world.clone(), self.world.bytes())))
    }

    /// A snapshot of any built-in engine will do.
    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        self.world.clone_from(snapshot.state()?);
        self.editing.supplement.clear();
        Ok(())
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        Ok(self.world.broad.cells(view))
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        let counts = [
            Statistic::count("pairs", self.world.pairs.contacts.len()),
            Statistic::count("contacts", self.stepping.iterative.contact_count()),
            Statistic::count("direct bodies", self.stepping.direct.body_count()),
            Statistic::count("direct factorisations", self.stepping.direct.factorisations()),
            Statistic::count("SIMD lanes", self.world.broad.level().lanes()),
            Statistic::count("threads", self.pool.threads()),
        ];
        let serial = self
            .pool
            .serial_percent(self.stepping.timings.total)
            .map(|it| Statistic::count("serial percent", it));
        Ok(counts.into_iter().chain(serial).chain(self.stepping.timings.statistics()).collect())
    }
}
