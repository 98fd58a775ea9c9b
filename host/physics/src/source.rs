//! What engines are made from: code that is linked into the program, or a loaded plugin.

use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use enginebay_api::{
    Area, Batch, Config, Description, Engine, Failure, Grab, Output, Plugin, Reason, Result, Statistic,
    StepRequest,
};
use enginebay_loader::{Cancel, LoadedPlugin};

/// Makes engines of one kind.
pub(crate) trait Source: Send + Sync {
    fn description(&self) -> &Description;

    fn create(&self, config: &Config, on_setup: &dyn Fn(&str)) -> Result<Box<dyn Engine + Send>>;

    /// Waits until the engines that were dropped have been destroyed.
    fn finish_teardown(&self) -> Result {
        Ok(())
    }

    /// Whether it can still make engines.
    fn is_alive(&self) -> bool {
        true
    }

    /// Whether loading it again would give other code.
    fn is_outdated(&self) -> bool {
        false
    }

    /// What makes every call on it and its engines fail at once, if anything can.
    fn canceller(&self) -> Option<&Arc<Cancel>> {
        None
    }

    /// The most bytes that its worker has held, if it has one.
    fn peak_memory(&self) -> Option<u64> {
        None
    }
}

pub(crate) struct Loaded {
    pub plugin: LoadedPlugin,
    pub cancel: Arc<Cancel>,
}

impl Source for Loaded {
    fn description(&self) -> &Description {
        self.plugin.description()
    }

    fn create(&self, config: &Config, on_setup: &dyn Fn(&str)) -> Result<Box<dyn Engine + Send>> {
        self.plugin.create(config, on_setup)
    }

    fn finish_teardown(&self) -> Result {
        self.plugin.finish_teardown()
    }

    fn is_alive(&self) -> bool {
        !self.cancel.is_cancelled() && self.plugin.is_alive()
    }

    fn is_outdated(&self) -> bool {
        self.plugin.file_has_changed()
    }

    fn canceller(&self) -> Option<&Arc<Cancel>> {
        Some(&self.cancel)
    }

    fn peak_memory(&self) -> Option<u64> {
        self.plugin.peak_memory()
    }
}

pub(crate) struct Linked<P> {
    description: Description,
    kind: PhantomData<fn() -> P>,
}

impl<P: Plugin> Linked<P> {
    pub fn new() -> Result<Self> {
        Ok(Linked { description: guard(P::describe)?, kind: PhantomData })
    }
}

impl<P: Plugin + Send + 'static> Source for Linked<P> {
    fn description(&self) -> &Description {
        &self.description
    }

    fn create(&self, config: &Config, on_setup: &dyn Fn(&str)) -> Result<Box<dyn Engine + Send>> {
        guard(|| {
            if let Some(work) = P::pending_setup(config)? {
                on_setup(&work);
                P::set_up(config)?;
            }
            Ok(Box::new(Guarded(P::create(config)?)) as _)
        })
    }
}

/// An engine in this process whose panic is a failure like a plugin's crash.
struct Guarded<E>(E);

impl<E: Engine> Engine for Guarded<E> {
    fn apply(&mut self, batch: &Batch) -> Result {
        guard(|| self.0.apply(batch))
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        guard(|| self.0.step(request, output))
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        guard(|| self.0.grab(grab))
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        guard(|| self.0.statistics())
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        guard(|| self.0.broad_phase(view))
    }
}

/// An engine is dropped after its first failure, so nobody sees what a panic left half done.
fn guard<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new(Reason::Crashed, format!("panicked: {}", text.unwrap_or("no message"))))
    })
}
