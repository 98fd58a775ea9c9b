//! The engines that there are, and the plugins that have been loaded so far.

use std::collections::HashMap;
use std::path::{self, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use crate::loader::{Cancel, LoadOptions, LoadedPlugin, PluginFile, SearchPath, probe_all};
use enginebay_api::{Description, Failure, Plugin, Reason, Result};
use enginebay_builtin::Builtin;
use enginebay_text::nearest;

use crate::factory::SetupListener;
use crate::options::offer;
use crate::source::Source;
use crate::spec::BUILTIN;
use crate::{BadSetting, EngineOptions, EngineSpec, Factory, Identity, Listing, lock};

/// Finds engines by name. A plugin is loaded when it is first asked for, and kept until it fails or its file is
/// replaced. Clones share what is loaded, and no thread waits for another's load.
#[derive(Clone)]
pub struct Catalogue {
    search: SearchPath,
    load_options: LoadOptions,
    options: EngineOptions,
    linked: Vec<(String, Result<Arc<Source>>)>,
    /// Whether the built-in engine is run as a plugin is.
    is_builtin_in_worker: bool,
    on_setup: SetupListener,
    loaded: Arc<Mutex<HashMap<PathBuf, Arc<Source>>>>,
    loads: Arc<Mutex<Loads>>,
}

/// What even [isolated](Catalogue::isolated) catalogues share.
#[derive(Default)]
struct Loads {
    /// Failures met while checking settings, kept for the first real use so that a hang costs one timeout.
    unreported: HashMap<String, Failure>,
    /// Of every plugin that is loading or still in use.
    cancels: Vec<Weak<Cancel>>,
    closed: bool,
}

impl Default for Catalogue {
    /// The usual folders, limits and settings.
    fn default() -> Catalogue {
        Catalogue::new(SearchPath::new(&[]), LoadOptions::default(), EngineOptions::default())
    }
}

impl Catalogue {
    /// The built-in engine, and the plugins on a search path.
    pub fn new(search: SearchPath, load_options: LoadOptions, options: EngineOptions) -> Catalogue {
        let (linked, is_builtin_in_worker, loaded, loads) = Default::default();
        let on_setup = Arc::new(|_: &Identity, _: &str| ());
        let empty = Catalogue {
            search,
            load_options,
            options,
            linked,
            is_builtin_in_worker,
            on_setup,
            loaded,
            loads,
        };
        empty.with_linked::<Builtin>(BUILTIN)
    }

    /// A clone that loads each plugin anew, so that the memory and the faults of its workers are their own.
    #[must_use]
    pub fn isolated(&self) -> Catalogue {
        Catalogue { loaded: Arc::default(), ..self.clone() }
    }

    /// Gives the built-in engine a worker too. `main` must call [`run_worker_if_asked`].
    #[must_use]
    pub fn with_builtin_in_worker(self) -> Catalogue {
        Catalogue { is_builtin_in_worker: true, ..self }
    }

    /// Also offers an engine that is part of the program, in place of any other of that name.
    #[must_use]
    pub fn with_linked<P: Plugin + Send + 'static>(mut self, name: &str) -> Catalogue {
        self.linked.retain(|(other, _)| other != name);
        self.linked.push((name.to_owned(), Source::linked::<P>().map(Arc::new)));
        self
    }

    /// Tells `listener` when an engine begins slow work before its first use, such as a download.
    #[must_use]
    pub fn on_setup(mut self, listener: impl Fn(&Identity, &str) + Send + Sync + 'static) -> Catalogue {
        self.on_setup = Arc::new(listener);
        self
    }

    pub fn search_path(&self) -> &SearchPath {
        &self.search
    }

    pub fn options(&self) -> &EngineOptions {
        &self.options
    }

    pub(crate) fn options_mut(&mut self) -> &mut EngineOptions {
        &mut self.options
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
        let probed = probe_all(&files, &self.load_options, &Cancel::new());
        linked.chain(files.into_iter().map(Listing::from).zip(probed)).collect()
    }

    /// The engine that a name or a path means. A name's letter case counts only between two that differ in no other
    /// way.
    pub fn find(&self, name_or_path: &str) -> Result<Listing> {
        if self.find_linked(name_or_path).is_some() {
            return Ok(Listing { name: name_or_path.to_owned(), path: None });
        }
        self.search.resolve(name_or_path).map(Listing::from).or_else(|mut failure| {
            // Cargo turns the dashes in a package's name into underscores.
            let folded = |name: &str| name.to_lowercase().replace('-', "_");
            let listed = self.list();
            if let Some(listing) = listed.iter().find(|listing| folded(&listing.name) == folded(name_or_path))
            {
                return Ok(listing.clone());
            }
            let near = nearest(name_or_path, listed.iter().map(|listing| listing.name.as_str()));
            if let Some(near) = near.filter(|_| !name_or_path.contains(path::is_separator)) {
                failure.message += &format!("\nOr did you mean `{near}`?");
            }
            Err(failure)
        })
    }

    /// What a spec stands for, whether or not that exists or loads.
    pub fn identify(&self, spec: &EngineSpec) -> Arc<Identity> {
        let unknown = |_| Listing { name: spec.name.clone(), path: None };
        Identity::new(self.find(&spec.name).unwrap_or_else(unknown), spec)
    }

    /// Checks the settings of all the engines that a command names, loading those that any may apply to. An
    /// engine that fails to load gets the benefit of the doubt.
    pub fn check_settings(&self, specs: &[EngineSpec]) -> std::result::Result<(), BadSetting> {
        let mut unclaimed: Vec<_> = self.options.settings.iter().map(|shared| &shared.key).collect();
        let mut offers = Vec::new();
        for spec in specs.iter().filter(|spec| spec.settings.len() + self.options.settings.len() > 0) {
            match self.source(&spec.name) {
                Ok((Listing { name, .. }, source)) => {
                    self.options.config(&name, source.description(), &spec.settings)?;
                    unclaimed.retain(|key| source.description().settings.iter().all(|it| it.name != **key));
                    offers.push(offer(&name, source.description()));
                }
                Err(failure) => {
                    lock(&self.loads).unreported.insert(spec.name.clone(), failure);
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
    pub fn prepare(&self, spec: &EngineSpec) -> Result<Factory> {
        self.prepare_with(spec, &self.options)
    }

    /// The built-in engine at its defaults: settings that were meant for other engines must not break it.
    pub fn prepare_fallback(&self) -> Result<Factory> {
        self.prepare_with(
            &EngineSpec::builtin(),
            &EngineOptions { settings: Vec::new(), ..self.options.clone() },
        )
    }

    /// Gives up on every plugin, loaded or loading, for good.
    pub fn close(&self) {
        let mut loads = lock(&self.loads);
        loads.closed = true;
        loads.cancels.iter().filter_map(Weak::upgrade).for_each(|cancel| cancel.cancel());
        lock(&self.loaded).clear();
    }

    fn prepare_with(&self, spec: &EngineSpec, options: &EngineOptions) -> Result<Factory> {
        let (listing, source) = self.source(&spec.name)?;
        let config = options.config(&listing.name, source.description(), &spec.settings);
        let config = config.map_err(|bad| Failure::new(Reason::Unsupported, bad.0))?;
        let (on_setup, allow_missing) = (Arc::clone(&self.on_setup), options.allow_missing);
        Ok(Factory { identity: Identity::new(listing, spec), config, allow_missing, source, on_setup })
    }

    fn files(&self) -> Vec<PluginFile> {
        let mut files = self.search.discover();
        files.retain(|file| self.find_linked(&file.name).is_none());
        files
    }

    fn find_linked(&self, name: &str) -> Option<&Result<Arc<Source>>> {
        self.linked.iter().find(|(other, _)| other == name).map(|(_, source)| source)
    }

    fn source(&self, name_or_path: &str) -> Result<(Listing, Arc<Source>)> {
        if let Some(failure) = lock(&self.loads).unreported.remove(name_or_path) {
            return Err(failure);
        }
        let listing = self.find(name_or_path)?;
        let source = match (&listing.path, self.find_linked(&listing.name)) {
            (None, Some(linked)) if !(self.is_builtin_in_worker && listing.name == BUILTIN) => {
                linked.clone()?
            }
            (None, _) => {
                self.load(|cancel| LoadedPlugin::load_linked(BUILTIN, &self.load_options, cancel))?
            }
            (Some(path), _) => self.plugin(PluginFile { name: listing.name.clone(), path: path.clone() })?,
        };
        Ok((listing, source))
    }

    fn plugin(&self, file: PluginFile) -> Result<Arc<Source>> {
        let kept = lock(&self.loaded).get(&file.path).cloned();
        if let Some(source) =
            kept.filter(|it| it.plugin().is_some_and(|it| it.is_alive() && !it.file_has_changed()))
        {
            return Ok(source);
        }
        // Dropping a plugin may wait for its worker, so no lock is held for that.
        let replaced = lock(&self.loaded).remove(&file.path);
        drop(replaced);
        let source = self.load(|cancel| LoadedPlugin::load(&file, &self.load_options, cancel))?;
        let _loaded_meanwhile = lock(&self.loaded).insert(file.path, Arc::clone(&source));
        Ok(source)
    }

    fn load(&self, load: impl FnOnce(&Cancel) -> Result<LoadedPlugin>) -> Result<Arc<Source>> {
        let (cancel, mut loads) = (Arc::new(Cancel::new()), lock(&self.loads));
        if loads.closed {
            cancel.cancel();
        }
        loads.cancels.retain(|cancel| cancel.strong_count() > 0);
        loads.cancels.push(Arc::downgrade(&cancel));
        drop(loads);
        Ok(Arc::new(Source::Loaded(Box::new(load(&cancel)?), cancel)))
    }
}

/// Serves an engine as a worker and exits, if this process was started for that. Call it at the start of `main`.
#[cfg(feature = "plugins")]
pub fn run_worker_if_asked() {
    enginebay_loader::run_worker_if_asked();
    enginebay_loader::run_linked_worker_if_asked::<Builtin>();
}
