//! The engines that there are, and the plugins that have been loaded so far.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use enginebay_api::{Description, Failure, Plugin, Reason, Result};
use enginebay_builtin::Builtin;
use enginebay_loader::{Cancel, LoadOptions, LoadedPlugin, PluginFile, SearchPath, probe_all};

use crate::recipe::SetupListener;
use crate::source::{Linked, Loaded, Source};
use crate::tuning::{knows, offer};
use crate::{BadSetting, EngineSpec, Recipe, Tuning, lock};

/// An engine that can be asked for. Nothing of it has to have run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub name: String,
    /// `None` for an engine that is part of the program, or that was not found.
    pub path: Option<PathBuf>,
}

impl From<PluginFile> for Listing {
    fn from(file: PluginFile) -> Listing {
        Listing { name: file.name, path: Some(file.path) }
    }
}

/// Finds engines by name. A plugin is loaded when it is first asked for, and kept until it fails or its file is
/// replaced. Clones share what is loaded, and no thread waits for another's load.
#[derive(Clone)]
pub struct Catalogue {
    search: SearchPath,
    options: LoadOptions,
    tuning: Tuning,
    linked: Vec<(String, Result<Arc<dyn Source>>)>,
    on_setup: SetupListener,
    shelf: Arc<Mutex<Shelf>>,
}

#[derive(Default)]
struct Shelf {
    loaded: HashMap<PathBuf, Arc<dyn Source>>,
    /// Failures met while checking settings, kept for the first real use so that a hang costs one timeout.
    unreported: HashMap<String, Failure>,
    /// Of every plugin that is loading or still in use.
    switches: Vec<Weak<Cancel>>,
    closed: bool,
}

impl Catalogue {
    /// The built-in engine, and the plugins on a search path.
    pub fn new(search: SearchPath, options: LoadOptions, tuning: Tuning) -> Catalogue {
        let (linked, on_setup) = (Vec::new(), Arc::new(|_: &EngineSpec, _: &str| ()));
        let empty = Catalogue { search, options, tuning, linked, on_setup, shelf: Arc::default() };
        empty.with_linked::<Builtin>(&EngineSpec::builtin().name)
    }

    /// Also offers an engine that is part of the program, in place of any other of that name.
    #[must_use]
    pub fn with_linked<P: Plugin + Send + 'static>(mut self, name: &str) -> Catalogue {
        self.linked.retain(|(other, _)| other != name);
        self.linked.push((name.to_owned(), Linked::<P>::new().map(|linked| Arc::new(linked) as _)));
        self
    }

    /// Tells `listener` when an engine begins slow work before its first use, such as a download.
    #[must_use]
    pub fn on_setup(mut self, listener: impl Fn(&EngineSpec, &str) + Send + Sync + 'static) -> Catalogue {
        self.on_setup = Arc::new(listener);
        self
    }

    pub fn search_path(&self) -> &SearchPath {
        &self.search
    }

    pub(crate) fn load_options(&self) -> &LoadOptions {
        &self.options
    }

    pub(crate) fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The built-in engine, then the files that look like plugins. None is opened.
    pub fn list(&self) -> Vec<Listing> {
        let linked = self.linked.iter().map(|(name, _)| Listing { name: name.clone(), path: None });
        linked.chain(self.files().into_iter().map(Listing::from)).collect()
    }

    /// Every engine with what it says of itself. The plugins are loaded side by side, and not kept.
    pub fn probe(&self) -> Vec<(Listing, Result<Description>)> {
        let linked = self.linked.iter().map(|(name, source)| {
            let description = source.clone().map(|source| source.description().clone());
            (Listing { name: name.clone(), path: None }, description)
        });
        let files = self.files();
        let probed = probe_all(&files, &self.options, &Cancel::new());
        linked.chain(files.into_iter().map(Listing::from).zip(probed)).collect()
    }

    /// The plugin's file that a name or a path means. Cargo writes `my-engine` as `my_engine`, so that counts too.
    pub fn file(&self, name_or_path: &str) -> Result<PluginFile> {
        self.search.resolve(name_or_path).or_else(|failure| {
            let as_cargo_writes_it = name_or_path.replace('-', "_");
            self.files().into_iter().find(|file| file.name == as_cargo_writes_it).ok_or(failure)
        })
    }

    /// What a name or a path stands for.
    pub fn identify(&self, spec: &EngineSpec) -> Listing {
        let file = self.file(&spec.name).ok().filter(|_| self.find_linked(&spec.name).is_none());
        file.map_or_else(|| Listing { name: spec.name.clone(), path: None }, Listing::from)
    }

    /// What output calls an engine, whether or not it loads.
    pub fn label(&self, spec: &EngineSpec) -> String {
        spec.label(&self.identify(spec).name)
    }

    /// Checks the settings of all the engines that a command names, loading those that any may apply to. An
    /// engine that fails to load gets the benefit of the doubt.
    pub fn check_settings(&self, specs: &[EngineSpec]) -> std::result::Result<(), BadSetting> {
        let mut unclaimed: Vec<_> = self.tuning.settings.iter().map(|shared| &shared.key).collect();
        let mut offers = Vec::new();
        for spec in specs.iter().filter(|spec| spec.settings.len() + self.tuning.settings.len() > 0) {
            match self.source(&spec.name) {
                Ok((name, source)) => {
                    self.tuning.config(&name, source.description(), &spec.settings)?;
                    unclaimed.retain(|key| !knows(source.description(), key));
                    offers.push(offer(&name, source.description()));
                }
                Err(failure) => {
                    lock(&self.shelf).unreported.insert(spec.name.clone(), failure);
                    unclaimed.clear();
                }
            }
        }
        offers.dedup();
        unclaimed.first().map_or(Ok(()), |key| {
            Err(BadSetting(format!("no engine here has a setting `{key}`; {}", offers.join("; "))))
        })
    }

    /// Loads an engine, unless it is loaded already, and configures it. After a failure, this tries again.
    pub fn prepare(&self, spec: &EngineSpec) -> Result<Recipe> {
        self.prepare_with(spec, &self.tuning)
    }

    /// The built-in engine at its defaults: settings that were meant for other engines must not break it.
    pub(crate) fn prepare_fallback(&self) -> Result<Recipe> {
        self.prepare_with(&EngineSpec::builtin(), &Tuning { settings: Vec::new(), ..self.tuning.clone() })
    }

    /// Gives up on every plugin, loaded or loading, for good.
    pub(crate) fn close(&self) {
        let mut shelf = lock(&self.shelf);
        shelf.closed = true;
        shelf.switches.iter().filter_map(Weak::upgrade).for_each(|switch| switch.cancel());
        shelf.loaded.clear();
    }

    fn prepare_with(&self, spec: &EngineSpec, tuning: &Tuning) -> Result<Recipe> {
        let (name, source) = self.source(&spec.name)?;
        let config = tuning.config(&name, source.description(), &spec.settings);
        let config = config.map_err(|bad| Failure::new(Reason::Unsupported, bad.0))?;
        let (on_setup, allow_missing) = (Arc::clone(&self.on_setup), tuning.allow_missing);
        Ok(Recipe { spec: spec.clone(), label: spec.label(&name), source, config, on_setup, allow_missing })
    }

    fn files(&self) -> Vec<PluginFile> {
        let mut files = self.search.discover();
        files.retain(|file| self.find_linked(&file.name).is_none());
        files
    }

    fn find_linked(&self, name: &str) -> Option<&Result<Arc<dyn Source>>> {
        self.linked.iter().find(|(other, _)| other == name).map(|(_, source)| source)
    }

    fn source(&self, name_or_path: &str) -> Result<(String, Arc<dyn Source>)> {
        if let Some(source) = self.find_linked(name_or_path) {
            return Ok((name_or_path.to_owned(), source.clone()?));
        }
        if let Some(failure) = lock(&self.shelf).unreported.remove(name_or_path) {
            return Err(failure);
        }
        let file = self.file(name_or_path)?;
        let kept = lock(&self.shelf).loaded.get(&file.path).cloned();
        let source = match kept.filter(|source| source.is_alive() && !source.is_outdated()) {
            Some(source) => source,
            None => self.load(&file)?,
        };
        Ok((file.name, source))
    }

    fn load(&self, file: &PluginFile) -> Result<Arc<dyn Source>> {
        let switch = Arc::new(Cancel::new());
        let replaced = {
            let mut shelf = lock(&self.shelf);
            if shelf.closed {
                switch.cancel();
            }
            shelf.switches.retain(|switch| switch.strong_count() > 0);
            shelf.switches.push(Arc::downgrade(&switch));
            shelf.loaded.remove(&file.path)
        };
        drop(replaced);
        let plugin = LoadedPlugin::load(file, &self.options, &switch)?;
        let source: Arc<dyn Source> = Arc::new(Loaded { plugin, switch });
        let _loaded_meanwhile = lock(&self.shelf).loaded.insert(file.path.clone(), Arc::clone(&source));
        Ok(source)
    }
}
