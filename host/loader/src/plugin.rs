//! A plugin that is loaded in a worker.

use std::sync::{Arc, TryLockError};
use std::{fmt, panic, thread};

use enginebay_api::{Config, Description, Engine, Reason, Result};

use crate::engine::{RemoteEngine, SharedWorker};
use crate::fault::{Fault, about};
use crate::private::PrivateCopy;
use crate::protocol::{Options, Request, reply};
use crate::session::Session;
use crate::watch::Stamp;
use crate::{Cancel, LoadOptions, PluginFile};

/// Each probe holds about five descriptors, and macOS allows a process 256 unless told otherwise.
const PROBES_AT_ONCE: usize = 32;

/// A plugin that a worker has opened and validated. It is `Send` and `Sync`. The worker ends when this and
/// its engine have both been dropped, or at the first failure of either.
///
/// Dropping an engine begins its `destroy` and returns. Dropping the last reference to the worker gives that
/// `destroy` 0.2 s to finish.
pub struct LoadedPlugin {
    file: PluginFile,
    stamp: Stamp,
    options: LoadOptions,
    cancel: Cancel,
    description: Description,
    worker: Arc<SharedWorker>,
}

impl LoadedPlugin {
    /// Checks the file, starts a worker, and has it validate and describe the plugin.
    pub fn load(file: &PluginFile, options: &LoadOptions, cancel: &Cancel) -> Result<LoadedPlugin> {
        // Taken first, so that a write during the load counts as a change.
        let stamp = Stamp::of(&file.path);
        LoadedPlugin::start(
            file,
            stamp,
            PrivateCopy::make(&file.path, options.require_pins)?,
            options,
            cancel,
        )
    }

    /// Has a worker serve the engine that is linked into the program, so that it can be measured as a plugin is.
    /// `main` must call [`run_linked_worker_if_asked`](crate::run_linked_worker_if_asked). It makes one engine at
    /// a time.
    pub fn load_linked(name: &str, options: &LoadOptions, cancel: &Cancel) -> Result<LoadedPlugin> {
        let copy = PrivateCopy::for_linked(name.as_ref())?;
        LoadedPlugin::start(&PluginFile::at(&copy.plugin), Stamp::of(&copy.plugin), copy, options, cancel)
    }

    fn start(
        file: &PluginFile,
        stamp: Stamp,
        copy: PrivateCopy,
        options: &LoadOptions,
        cancel: &Cancel,
    ) -> Result<LoadedPlugin> {
        let mut session = Session::start(&file.path, copy, options, cancel)?;
        session.call(&Request::Open, reply::nothing)?;
        session.call(&Request::Validate, reply::nothing)?;
        let description = session.call(&Request::Describe, reply::description)?;
        if let Some(flaw) = reply::flaw(&description) {
            return Err(session.fail(&Request::Describe, Fault::BadOutput(flaw)));
        }
        let (file, options, cancel) = (file.clone(), options.clone(), cancel.clone());
        Ok(LoadedPlugin { file, stamp, options, cancel, description, worker: SharedWorker::new(session) })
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
    /// do first, `on_setup` is told what. While an earlier engine lives, the new one gets a worker of its own,
    /// by a second load of the file.
    pub fn create(&self, config: &Config, mut on_setup: impl FnMut(&str)) -> Result<Box<dyn Engine + Send>> {
        let Some(engine) = RemoteEngine::take(&self.worker) else {
            return self.load_again()?.create(config, on_setup);
        };
        let options = self.options_for(config);
        let pending = Request::PendingSetup(options.clone());
        let work = self.worker.session().call(&pending, |from| from.line())?;
        if !work.is_empty() {
            on_setup(&work);
            let set_up = Request::SetUp(options.clone());
            self.worker.session().call(&set_up, reply::nothing)?;
        }
        self.worker.session().call(&Request::Create(options), reply::nothing)?;
        Ok(Box::new(engine))
    }

    /// Has the worker set its engine aside, and take up the one that it set aside before, if any. So two engines can
    /// live in one load of the library. One that is aside must be neither called nor dropped.
    pub fn switch_engines(&self) -> Result {
        self.worker.switch_engines()
    }

    /// Waits for the `destroy` that dropping the last engine began, and reports a fault in it, or the earlier
    /// failure that ended the worker.
    pub fn finish_teardown(&self) -> Result {
        self.worker.session().finish_destroy()
    }

    /// Whether the worker can still create engines. If not, load the plugin again. This never blocks.
    pub fn is_alive(&self) -> bool {
        !self.cancel.is_cancelled()
            && match self.worker.session.try_lock() {
                Ok(mut session) => session.is_alive(),
                Err(error) => matches!(error, TryLockError::WouldBlock),
            }
    }

    /// The most bytes that the worker has held since it started, with the processes that it has started and that
    /// still run. `None` if there is no worker process, or the system will not say.
    pub fn peak_memory(&self) -> Option<u64> {
        self.worker.session().peak_memory()
    }

    /// Whether the file or its pin has been written to since the load. A deleted file has not changed.
    pub fn file_has_changed(&self) -> bool {
        let now = Stamp::of(&self.file.path);
        now.exists() && now != self.stamp
    }

    fn load_again(&self) -> Result<LoadedPlugin> {
        let second = LoadedPlugin::load(&self.file, &self.options, &self.cancel)?;
        if second.description != self.description {
            let cause = "has been replaced by another engine since it was loaded. Load it again.";
            return Err(about(&self.file.path, Reason::LoadFailed, cause));
        }
        Ok(second)
    }

    /// Settings are matched by name, so the plugin gets one value for each that it declared, whatever build
    /// the configuration was made for.
    fn options_for(&self, config: &Config) -> Options {
        let given = |name: &str| config.settings.iter().find(|(key, _)| key == name).map(|&(_, value)| value);
        let folder = self.file.path.parent().unwrap_or(&self.file.path);
        Options {
            folder: folder.as_os_str().as_encoded_bytes().to_vec(),
            threads: config.threads.max(1),
            settings: self.description.settings.iter().map(|s| given(&s.name).unwrap_or(s.default)).collect(),
        }
    }
}

impl fmt::Debug for LoadedPlugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("LoadedPlugin").field("file", &self.file).finish_non_exhaustive()
    }
}

/// Loads and describes the files side by side, and returns the results in their order. A support library
/// gives [`Reason::NoEntryPoint`].
pub fn probe_all(files: &[PluginFile], options: &LoadOptions, cancel: &Cancel) -> Vec<Result<Description>> {
    let probe =
        |file: &PluginFile| LoadedPlugin::load(file, options, cancel).map(|plugin| plugin.description);
    let probe_together = |files: &[PluginFile]| {
        thread::scope(|scope| {
            let probes: Vec<_> = files.iter().map(|file| scope.spawn(move || probe(file))).collect();
            let results =
                probes.into_iter().map(|probe| probe.join().unwrap_or_else(|p| panic::resume_unwind(p)));
            results.collect::<Vec<_>>()
        })
    };
    files.chunks(PROBES_AT_ONCE).flat_map(probe_together).collect()
}
