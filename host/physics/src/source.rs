//! What engines are made from: code that is linked into the program, or a loaded plugin.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use crate::loader::{Cancel, LoadedPlugin};
use enginebay_api::{
    Area, Batch, Config, Description, Engine, Failure, Grab, Output, Plugin, Reason, Result, Snapshot,
    Statistic, StepRequest, Supplement,
};

type Create = fn(&Config, &dyn Fn(&str)) -> Result<Box<dyn Engine + Send>>;

/// Makes engines of one kind.
pub(crate) enum Source {
    Linked(Description, Create),
    /// With what makes every call on it and its engines fail at once.
    Loaded(Box<LoadedPlugin>, Arc<Cancel>),
}

impl Source {
    pub fn linked<P: Plugin + Send + 'static>() -> Result<Source> {
        let create: Create = |config, on_setup| {
            if let Some(work) = P::pending_setup(config)? {
                on_setup(&work);
                P::set_up(config)?;
            }
            Ok(Box::new(Guarded(P::create(config)?)))
        };
        Ok(Source::Linked(guard(P::describe)?, create))
    }

    pub fn description(&self) -> &Description {
        match self {
            Source::Linked(description, _) => description,
            Source::Loaded(plugin, _) => plugin.description(),
        }
    }

    pub fn is_linked(&self) -> bool {
        matches!(self, Source::Linked(..))
    }

    pub fn create(&self, config: &Config, on_setup: &dyn Fn(&str)) -> Result<Box<dyn Engine + Send>> {
        match self {
            Source::Linked(_, create) => guard(|| create(config, on_setup)),
            Source::Loaded(plugin, _) => plugin.create(config, on_setup),
        }
    }

    pub fn plugin(&self) -> Option<&LoadedPlugin> {
        if let Source::Loaded(plugin, _) = self { Some(plugin) } else { None }
    }
}

/// An engine in this process whose panic is a failure like a plugin's crash.
struct Guarded<E>(E);

impl<E: Engine> Engine for Guarded<E> {
    fn apply(&mut self, batch: &Batch) -> Result {
        guard(|| self.0.apply(batch))
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        guard(|| self.0.supplement(supplement))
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

    fn save(&mut self) -> Result<Option<Snapshot>> {
        guard(|| self.0.save())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        guard(|| self.0.restore(snapshot))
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
