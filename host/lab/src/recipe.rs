//! An engine that is loaded and configured, and can be made any number of times.

use std::sync::Arc;

use enginebay_api::{Config, Description, Engine, Result};
use enginebay_loader::Cancel;

use crate::EngineSpec;
use crate::source::Source;

/// Hears that an engine has slow work to do before its first use, and what.
pub(crate) type SetupListener = Arc<dyn Fn(&EngineSpec, &str) + Send + Sync>;

/// All that it takes to make one engine with one set of settings. A [`Catalogue`](crate::Catalogue) prepares it.
#[derive(Clone)]
pub struct Recipe {
    pub(crate) spec: EngineSpec,
    pub(crate) label: String,
    pub(crate) source: Arc<dyn Source>,
    pub(crate) config: Config,
    pub(crate) on_setup: SetupListener,
    /// Whether a structure that the engine lacks is left out, rather than refused.
    pub(crate) allow_missing: bool,
}

impl Recipe {
    /// The engine's name with its own settings, as output shows it: `box2d:substeps=8`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The label without the settings.
    pub(crate) fn name(&self) -> &str {
        self.label.strip_suffix(&self.spec.label("")).unwrap_or(&self.label)
    }

    pub fn description(&self) -> &Description {
        self.source.description()
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Makes an engine with an empty world. After any failure of a plugin, prepare it again.
    pub fn create(&self) -> Result<Box<dyn Engine + Send>> {
        self.source.create(&self.config, &|work| (self.on_setup)(&self.spec, work))
    }

    /// Waits until the engine that was last dropped has been destroyed, and reports a fault in that.
    pub fn finish_teardown(&self) -> Result {
        self.source.finish_teardown()
    }

    /// Whether both come from one load of one engine.
    pub(crate) fn shares_code_with(&self, other: &Recipe) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.source.switch().is_some_and(Cancel::is_cancelled)
    }
}
