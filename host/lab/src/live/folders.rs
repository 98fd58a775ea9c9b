//! Keeps the list of engines in step with the folders, and reloads the wanted plugin when it is rebuilt.

use std::path::MAIN_SEPARATOR;
use std::sync::Arc;
use std::thread;

use enginebay_loader::{Change, PluginFile, Watcher};

use super::{EngineState, Hub, pick};
use crate::{EngineSpec, Listing, lock};

/// The wait between two looks at the folders is cut into this many, so that the thread ends promptly.
const NAPS: u32 = 4;

pub(super) fn watch(hub: &Arc<Hub>, mut watcher: Watcher) {
    hub.spawn("folders", move |hub| {
        loop {
            // An engine that was named by its path may lie outside the folders.
            let (wanted, spec) = lock(&hub.wanted).clone();
            if spec.name.contains(['.', '/', MAIN_SEPARATOR]) {
                watcher.add(&PluginFile::at(wanted.path.unwrap_or(spec.name.into())));
            }
            watcher.poll().into_iter().for_each(|change| follow(&hub, change));
            for _ in 0..NAPS {
                if hub.is_ending() {
                    return;
                }
                thread::sleep(Watcher::INTERVAL / NAPS);
            }
        }
    });
}

fn follow(hub: &Arc<Hub>, change: Change) {
    match change {
        Change::Vanished(file) => {
            let listing = Listing::from(file);
            hub.board.edit(|board| {
                if !board.is_active(&listing) {
                    board.engines.retain(|entry| entry.listing != listing);
                }
            });
        }
        Change::Appeared(file) | Change::Rebuilt(file) if file.name == EngineSpec::builtin().name => {}
        Change::Appeared(file) | Change::Rebuilt(file) => renew(hub, file.into()),
    }
}

/// What was known of a file no longer holds. If it is the wanted engine, its new code takes over, also when the
/// old code has failed or was never there.
fn renew(hub: &Arc<Hub>, listing: Listing) {
    let (before, spec) = lock(&hub.wanted).clone();
    if hub.catalogue.identify(&spec) == listing {
        lock(&hub.wanted).0 = listing.clone();
        hub.board.edit(|board| {
            if before != listing && !board.is_active(&before) {
                board.engines.retain(|entry| entry.listing != before);
            }
        });
        return pick::load(hub, listing, spec);
    }
    let board = hub.board.read();
    let entry = board.engines.iter().find(|entry| entry.listing == listing);
    if let Some(entry) = entry.filter(|_| board.is_active(&listing)) {
        // A later pick has failed or is still loading, so this is the engine that the user is looking at.
        let is_loading =
            |state: &EngineState| matches!(state, EngineState::Loading | EngineState::SettingUp(_));
        if !board.engines.iter().any(|other| other.listing == before && is_loading(&other.state)) {
            *lock(&hub.wanted) = (listing.clone(), entry.spec.clone());
            pick::load(hub, listing, entry.spec.clone());
        }
        return;
    }
    hub.board.edit(|board| {
        let entry = board.entry(&listing);
        (entry.state, entry.description) = (EngineState::Idle, None);
        entry.attempt += 1;
    });
}
