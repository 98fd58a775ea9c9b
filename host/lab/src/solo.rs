//! Starts an engine that shares no worker with any other, so that its memory and its faults are its own.

use std::sync::Arc;

use enginebay_api::Failure;
use enginebay_loader::{Cancel, LoadedPlugin};

use crate::source::Loaded;
use crate::{Catalogue, EngineSpec, Incident, Recipe, Session};

/// Where the built-in engine runs. A plugin always gets a fresh worker.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Builtin {
    InHost,
    InWorker,
}

/// Gives a session its first engine, with no fallback, and returns that engine's worker if it has one.
pub(crate) fn start(
    session: &mut Session,
    spec: &EngineSpec,
    catalogue: &Catalogue,
    builtin: Builtin,
) -> Result<Option<Arc<Loaded>>, Incident> {
    let started = catalogue.prepare(spec).and_then(|mut recipe: Recipe| {
        let worker = load(spec, catalogue, builtin)?;
        if let Some(worker) = &worker {
            recipe.source = Arc::clone(worker) as _;
        }
        let made = session.make(recipe)?;
        session.take_over(made).map(|_| worker)
    });
    started.map_err(|failure| session.record(catalogue.label(spec), 0, failure))
}

fn load(spec: &EngineSpec, catalogue: &Catalogue, builtin: Builtin) -> Result<Option<Arc<Loaded>>, Failure> {
    let (options, switch) = (catalogue.load_options(), Arc::new(Cancel::new()));
    let plugin = if catalogue.identify(spec).path.is_some() {
        LoadedPlugin::load(&catalogue.file(&spec.name)?, options, &switch)?
    } else if builtin == Builtin::InWorker && spec.name == EngineSpec::builtin().name {
        LoadedPlugin::load_linked(&spec.name, options, &switch)?
    } else {
        return Ok(None);
    };
    Ok(Some(Arc::new(Loaded { plugin, switch })))
}
