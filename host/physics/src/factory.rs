//! An engine that is loaded and configured, and can be made any number of times.

use std::sync::Arc;

use crate::loader::{Cancel, LoadedPlugin};
use enginebay_api::{Config, Description, Engine, Result};

use crate::Identity;
use crate::source::Source;

/// Hears that an engine has slow work to do before its first use, and what.
pub(crate) type SetupListener = Arc<dyn Fn(&Identity, &str) + Send + Sync>;

/// Makes one engine with one set of settings. A [`Catalogue`](crate::Catalogue) prepares it.
#[derive(Clone)]
pub struct Factory {
    pub identity: Arc<Identity>,
    pub config: Config,
    /// Whether a structure that the engine lacks is left out, rather than refused.
    pub allow_missing: bool,
    pub(crate) source: Arc<Source>,
    pub(crate) on_setup: SetupListener,
}

/// An engine with an empty world, and what made it.
pub struct Instance {
    pub engine: Box<dyn Engine + Send>,
    pub factory: Factory,
}

impl Factory {
    pub fn label(&self) -> &str {
        &self.identity.label
    }

    pub fn description(&self) -> &Description {
        self.source.description()
    }

    /// After any failure of a plugin, prepare it again.
    pub fn create(&self) -> Result<Instance> {
        let engine = self.source.create(&self.config, &|work| (self.on_setup)(&self.identity, work))?;
        Ok(Instance { engine, factory: self.clone() })
    }

    /// Waits until the engine that was last dropped has been destroyed, and reports a fault in that.
    pub fn finish_teardown(&self) -> Result {
        self.source.plugin().map_or(Ok(()), LoadedPlugin::finish_teardown)
    }

    /// As [`LoadedPlugin::switch_engines`]. Engines that are linked into the program need no switching.
    pub fn switch_engines(&self) -> Result {
        self.source.plugin().map_or(Ok(()), LoadedPlugin::switch_engines)
    }

    /// Whether it can still make engines.
    pub fn is_alive(&self) -> bool {
        self.source.plugin().is_none_or(LoadedPlugin::is_alive)
    }

    /// Whether both come from one load of one engine.
    pub fn shares_code_with(&self, other: &Factory) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }

    /// With this, another thread can make every call on a plugin and its engines fail at once.
    pub fn canceller(&self) -> Option<Arc<Cancel>> {
        if let Source::Loaded(_, cancel) = &*self.source { Some(Arc::clone(cancel)) } else { None }
    }

    pub fn is_cancelled(&self) -> bool {
        self.canceller().is_some_and(|cancel| cancel.is_cancelled())
    }

    /// The most bytes that the engine's worker has held; `None` without one.
    pub fn peak_memory(&self) -> Option<u64> {
        self.source.plugin()?.peak_memory()
    }
}
