//! The two traits that an engine implements.

use std::borrow::Cow;
use std::time::Duration;

use crate::{
    Area, Batch, Config, Description, Failure, Grab, Output, Reason, Result, Snapshot, StepRequest,
    Stopwatch, Supplement,
};

/// A running engine: a copy of the host's world that can be advanced in time. Dropping it is its teardown.
///
/// The built-in engine and a plugin in a worker process both stand behind this trait, and nothing that uses
/// it can tell which it has. After a failure, the engine is dropped without another call.
pub trait Engine {
    /// Applies the host's changes. It is called at least once before each step.
    fn apply(&mut self, batch: &Batch) -> Result;

    /// Takes more about the shapes and joints of the batch that comes next. It is not called for a batch that has
    /// none. See [`SupplementTable`](crate::abi::SupplementTable) for the features that need it.
    fn supplement(&mut self, _supplement: &Supplement) -> Result {
        Ok(())
    }

    /// Advances the world, and adds what happened to `output`, which starts empty.
    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result;

    /// Holds a body with the engine's own mouse constraint, or lets go, and returns true. The default returns
    /// false, and the host then drags the body with pushes. See [`GrabTable`](crate::abi::GrabTable).
    fn grab(&mut self, _grab: Option<&Grab>) -> Result<bool> {
        Ok(false)
    }

    /// The engine's own counters and phase timings for the last step.
    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        Ok(Vec::new())
    }

    /// The cells or nodes of the engine's broad phase that overlap `view`, for drawing; at most
    /// [`MAX_CELLS`](crate::MAX_CELLS).
    fn broad_phase(&mut self, _view: Area) -> Result<Vec<Area>> {
        Ok(Vec::new())
    }

    /// Copies all that decides the engine's future, and changes nothing of it. The default returns `None`: the
    /// engine cannot go back. See [`SnapshotTable`](crate::abi::SnapshotTable).
    fn save(&mut self) -> Result<Option<Snapshot>> {
        Ok(None)
    }

    /// Goes back to a snapshot that this engine saved. The same calls then give the same results, bit for bit.
    fn restore(&mut self, _snapshot: &Snapshot) -> Result {
        Err(Failure::new(Reason::Unsupported, "the engine has no snapshots"))
    }

    /// Applies a batch and steps, replacing `output`, and returns the time spent inside the engine. Only a
    /// stand-in for an engine elsewhere overrides this, to make one round trip and leave it out of the time.
    fn tick(&mut self, batch: &Batch, request: &StepRequest, output: &mut Output) -> Result<Duration> {
        output.clear();
        let start = Stopwatch::start();
        self.apply(batch)?;
        self.step(request, output)?;
        Ok(start.elapsed())
    }
}

/// An engine that can describe and create itself. [`export_plugin!`](crate::export_plugin) makes a shared
/// library of it.
pub trait Plugin: Engine + Sized {
    /// Says who the engine is and what it can do. It is called when engines are merely listed, so it must be
    /// quick and must start and fetch nothing. Fail with [`LoadFailed`](crate::Reason::LoadFailed) if the
    /// engine cannot run on this machine.
    fn describe() -> Result<Description>;

    /// Makes an engine with an empty world.
    fn create(config: &Config) -> Result<Self>;

    /// A few words on any slow work that must come before [`create`](Self::create), such as a download.
    fn pending_setup(_config: &Config) -> Result<Option<String>> {
        Ok(None)
    }

    /// Does that work, under a deadline of its own.
    fn set_up(_config: &Config) -> Result {
        Ok(())
    }
}

/// What a [`Statistic`] measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatisticUnit {
    /// A number of things.
    Count,
    /// The time that one phase of the last step took. Phases do not overlap.
    Seconds,
}

/// One figure about the last step.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistic {
    /// A word or two, such as "contacts" or "narrow phase".
    pub name: Cow<'static, str>,
    /// What it measures.
    pub unit: StatisticUnit,
    /// The figure.
    pub value: f64,
}

impl Statistic {
    /// A number of things.
    pub fn count(name: &'static str, count: usize) -> Statistic {
        Statistic { name: name.into(), unit: StatisticUnit::Count, value: count as f64 }
    }

    /// The time that a phase took.
    pub fn phase(name: &'static str, time: Duration) -> Statistic {
        Statistic { name: name.into(), unit: StatisticUnit::Seconds, value: time.as_secs_f64() }
    }
}
