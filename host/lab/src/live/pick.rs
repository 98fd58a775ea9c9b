//! Getting an engine ready while the scene runs on another.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

use enginebay_api::Result;

use super::stage::Order;
use super::{Board, EngineState, Hub, PATIENCE, Severity, Snapshot};
use crate::session::Made;
use crate::{Catalogue, EngineSpec, Fallback, Incident, Listing, Session, lock};

/// The catalogue, showing an engine's slow first use in its row.
pub(super) fn showing_setup(catalogue: Catalogue, board: Board) -> Catalogue {
    let names = catalogue.clone();
    catalogue.on_setup(move |spec, work| {
        let listing = names.identify(spec);
        board.edit(|board| board.entry(&listing).state = EngineState::SettingUp(work.into()));
    })
}

/// Makes an engine the wanted one, and loads it unless it is running or on its way.
pub(super) fn pick(hub: &Arc<Hub>, spec: EngineSpec) {
    let listing = hub.catalogue.identify(&spec);
    *lock(&hub.wanted) = (listing.clone(), spec.clone());
    let is_needless = hub.board.edit(|board| {
        let label = spec.label(&listing.name);
        let is_running =
            board.is_active(&listing) && board.active.as_ref().is_some_and(|it| it.label == label);
        let entry = board.entry(&listing);
        is_running
            || (entry.spec == spec && matches!(entry.state, EngineState::Loading | EngineState::SettingUp(_)))
    });
    if !is_needless {
        load(hub, listing, spec);
    }
}

/// Loads an engine on a thread of its own, and hands it to the stage if it is still wanted by then.
pub(super) fn load(hub: &Arc<Hub>, listing: Listing, spec: EngineSpec) {
    let attempt = hub.board.edit(|board| {
        let entry = board.entry(&listing);
        (entry.state, entry.spec) = (EngineState::Loading, spec.clone());
        entry.attempt += 1;
        entry.attempt
    });
    hub.spawn("pick", move |hub| {
        let made = rehearse(&hub, &listing, &spec);
        let is_latest = |board: &Snapshot| {
            board.engines.iter().any(|entry| entry.listing == listing && entry.attempt == attempt)
        };
        match made {
            _ if hub.is_ending() || !is_latest(&hub.board.read()) => {}
            Ok(made) => hand_over(&hub, listing, made),
            Err(failure) => hub.board.edit(|board| {
                let running =
                    board.active.as_ref().map(|active| format!("\nThe scene stays on {}.", active.label));
                let incident = Incident { engine: spec.label(&listing.name), step: 0, failure };
                board.say(Severity::Error, format!("{incident}{}", running.unwrap_or_default()));
                board.settle(&listing, EngineState::Failed(incident.failure));
            }),
        }
    });
}

/// Has a plugin take the scene's first tick here, where a hang holds up nobody, and then makes a fresh engine.
fn rehearse(hub: &Hub, listing: &Listing, spec: &EngineSpec) -> Result<Made> {
    let recipe = hub.catalogue.prepare(spec)?;
    let description = Arc::new(recipe.description().clone());
    hub.board.edit(|board| board.entry(listing).description = Some(description));
    if listing.path.is_some() {
        let world = hub.board.read().scene.world.clone().with_events();
        let mut trial = Session::new(world, &hub.catalogue, Fallback::None);
        trial.take_over(trial.make(recipe.clone())?)?;
        trial.tick().and_then(|_| trial.finish()).map_err(|incident| incident.failure)?;
    }
    Made::new(recipe)
}

/// If the stage does not get to the order, its engine is hung or too slow to wait for, and is ended.
fn hand_over(hub: &Hub, listing: Listing, made: Made) {
    let recipe = made.recipe.clone();
    let (receipt, received) = mpsc::channel::<()>();
    hub.order(Order::TakeOver { listing, made, receipt });
    while received.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
        let stuck = lock(&hub.on_stage).clone().filter(|stuck| !stuck.shares_code_with(&recipe));
        if let Some(stuck) = stuck.filter(|_| lock(&hub.wanted).1 == recipe.spec) {
            stuck.abandon();
        }
    }
}
