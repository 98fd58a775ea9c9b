//! A plugin that is loaded in a worker.

use enginebay_api::{Config, Description, Engine, Failure, Reason, Result};

use crate::{Cancel, LoadOptions, PluginFile};

/// A plugin that a worker has opened and validated. It is `Send` and `Sync`. The worker ends when this and
/// its engine have both been dropped, or at the first failure of either.
pub struct LoadedPlugin {
    file: PluginFile,
    description: Description,
}

impl LoadedPlugin {
    /// Checks the file, starts a worker, and has it validate and describe the plugin.
    pub fn load(file: &PluginFile, options: &LoadOptions, _cancel: &Cancel) -> Result<LoadedPlugin> {
        crate::pin::check(&file.path, &crate::library::read(&file.path)?, options.require_pins)?;
        Err(Failure::new(Reason::LoadFailed, "this build has no worker"))
    }

    /// The file that was loaded.
    pub fn file(&self) -> &PluginFile {
        &self.file
    }

    /// What the plugin says about itself, with every text safe to show.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Makes an engine with an empty world; `config.folder` is filled in here. If the plugin has slow work to
    /// do first, `on_setup` is told what. While an earlier engine lives, the new one gets a worker of its own.
    pub fn create(&self, _config: &Config, _on_setup: impl FnMut(&str)) -> Result<Box<dyn Engine + Send>> {
        Err(Failure::new(Reason::LoadFailed, "this build has no worker"))
    }

    /// Waits for the `destroy` that dropping the last engine began, and reports a fault in it.
    pub fn finish_teardown(&self) -> Result {
        Ok(())
    }

    /// Whether the worker can still create engines. If not, load the plugin again. This never blocks.
    pub fn is_alive(&self) -> bool {
        false
    }

    /// Whether another file has taken the place of the one that was loaded. A deleted file has not changed.
    pub fn file_has_changed(&self) -> bool {
        false
    }
}

/// Loads and describes the files side by side, and returns the results in their order. A support library
/// gives [`Reason::NoEntryPoint`].
pub fn probe_all(files: &[PluginFile], options: &LoadOptions, cancel: &Cancel) -> Vec<Result<Description>> {
    files.iter().map(|file| Ok(LoadedPlugin::load(file, options, cancel)?.description)).collect()
}
