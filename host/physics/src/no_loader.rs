//! What stands for `enginebay_loader` without the feature `plugins`: it finds no plugin, and none can be loaded.

use std::path::PathBuf;

use enginebay_api::{Config, Description, Engine, Failure, Reason, Result};
use enginebay_text::{printable, shortened};

fn unavailable<T>(name: &str) -> Result<T> {
    let name = printable(&shortened(name));
    let message = format!(
        "`{name}` is not the built-in engine. Plugins need the feature `plugins` of enginebay-physics."
    );
    Err(Failure::new(Reason::NotFound, message))
}

pub struct PluginFile {
    pub name: String,
    pub path: PathBuf,
}

#[derive(Clone)]
pub struct SearchPath;

impl SearchPath {
    pub fn new(_: &[PathBuf]) -> SearchPath {
        SearchPath
    }

    pub fn discover(&self) -> Vec<PluginFile> {
        Vec::new()
    }

    pub fn resolve(&self, name: &str) -> Result<PluginFile> {
        unavailable(name)
    }
}

#[derive(Clone, Default)]
pub struct LoadOptions {}

impl LoadOptions {
    pub fn for_library() -> LoadOptions {
        LoadOptions {}
    }
}

#[derive(Default)]
pub struct Cancel {}

impl Cancel {
    pub fn new() -> Cancel {
        Cancel {}
    }

    pub fn cancel(&self) {}

    pub fn is_cancelled(&self) -> bool {
        false
    }
}

pub enum LoadedPlugin {}

impl LoadedPlugin {
    pub fn load(file: &PluginFile, _: &LoadOptions, _: &Cancel) -> Result<LoadedPlugin> {
        unavailable(&file.name)
    }

    pub fn load_linked(name: &str, _: &LoadOptions, _: &Cancel) -> Result<LoadedPlugin> {
        unavailable(name)
    }

    pub fn description(&self) -> &Description {
        match *self {}
    }

    pub fn create(&self, _: &Config, _: impl FnMut(&str)) -> Result<Box<dyn Engine + Send>> {
        match *self {}
    }

    pub fn finish_teardown(&self) -> Result {
        match *self {}
    }

    pub fn switch_engines(&self) -> Result {
        match *self {}
    }

    pub fn is_alive(&self) -> bool {
        match *self {}
    }

    pub fn file_has_changed(&self) -> bool {
        match *self {}
    }

    pub fn peak_memory(&self) -> Option<u64> {
        match *self {}
    }
}

pub fn probe_all(_: &[PluginFile], _: &LoadOptions, _: &Cancel) -> Vec<Result<Description>> {
    Vec::new()
}
