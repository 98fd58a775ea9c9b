//! Engine Bay's own engine: the default, and the fallback for every other, so it has every structure.
//!
//! `step.rs` shows a whole step, with a module for each phase. Results do not depend on the SIMD width, the
//! number of threads or the machine: there is no fused multiply-add, no library trigonometry, and no order that comes from an address.
//!
//! The solver follows Erin Catto's *soft step* (soft constraints over warm-started substeps, each followed by a
//! rigid pass, on a coloured graph), and reusing a manifold while its pair has barely moved is his idea too.
//!
//! This crate knows the ABI's types and nothing of the host.

// Each module that is let off says why.
#![deny(unsafe_code)]

mod apply;
mod body;
mod broad;
mod contact;
mod continuous;
mod cover;
mod crew;
mod description;
mod effort;
mod forest;
mod joint;
mod lanes;
mod ledger;
mod math;
mod moving;
mod narrow;
mod order;
mod pairs;
mod report;
mod sensor;
mod shape;
mod sleep;
mod solver;
mod step;
mod table;

use enginebay_api::{
    Area, Batch, Config, Description, Engine, Output, Plugin, Result, Statistic, StepRequest, WorldSettings,
};

/// The built-in engine.
pub struct Builtin {
    settings: WorldSettings,
    level: fearless_simd::Level,
    crew: crew::Crew,
    bodies: body::Bodies,
    shapes: shape::Shapes,
    joints: joint::Joints,
    broad: broad::BroadPhase,
    searches: broad::Spares,
    refits: cover::Refits,
    pairs: pairs::Pairs,
    order: order::Order,
    sweeps: continuous::Sweeps,
    islands: sleep::Islands,
    effort: effort::Effort,
    solver: solver::Solver,
    timings: step::Timings,
}

impl Plugin for Builtin {
    fn describe() -> Result<Description> {
        Ok(description::describe())
    }

    fn create(config: &Config) -> Result<Self> {
        let level = description::level(config);
        Ok(Builtin {
            level,
            crew: crew::Crew::of_at_most(config.threads as usize),
            searches: Default::default(),
            refits: Default::default(),
            order: Default::default(),
            sweeps: Default::default(),
            settings: WorldSettings::default(),
            bodies: Default::default(),
            shapes: Default::default(),
            joints: Default::default(),
            broad: broad::BroadPhase::new(level, description::method(config)),
            pairs: Default::default(),
            islands: Default::default(),
            effort: Default::default(),
            solver: solver::Solver::new(level, config.get("substeps") as u32),
            timings: Default::default(),
        })
    }
}

impl Engine for Builtin {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.take_batch(batch);
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.advance(request, output);
        Ok(())
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        Ok(self.broad.cells(view))
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        let counts = [
            Statistic::count("pairs", self.pairs.contacts.len()),
            Statistic::count("contacts", self.solver.contact_count()),
            Statistic::count("SIMD lanes", lanes::lanes_of(self.level)),
            Statistic::count("threads", self.crew.threads()),
        ];
        Ok(counts.into_iter().chain(self.timings.statistics()).collect())
    }
}
