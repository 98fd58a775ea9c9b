//! Keeps the list of engines in step with the folders, and reloads a wanted plugin when it is rebuilt.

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
            let wishes = lock(&hub.wishes).all.clone();
            for wish in wishes.into_iter().filter(|wish| wish.spec.name.contains(['.', '/', MAIN_SEPARATOR]))
            {
                watcher.add(&PluginFile::at(wish.listing.path.unwrap_or(wish.spec.name.into())));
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

/// What was known of a file no longer holds. Its new code takes over in each lane that wants it, also when the
/// old code has failed or was never there.
fn renew(hub: &Arc<Hub>, listing: Listing) {
    let (wishes, board) = (lock(&hub.wishes).all.clone(), hub.board.read());
    let mut is_wanted = false;
    for wish in wishes {
        // If a later pick has failed, the running engine is the one that the user is looking at.
        let active = board.lane(wish.lane).and_then(|lane| lane.active.as_ref());
        let running = active.filter(|active| active.listing == listing && !wish.is_loading);
        let wanted = Some(&wish.spec).filter(|spec| hub.catalogue.identify(spec) == listing);
        if wanted.is_some() && wish.listing != listing {
            hub.board.edit(|board| {
                if !board.is_active(&wish.listing) {
                    board.engines.retain(|entry| entry.listing != wish.listing);
                }
            });
        }
        if let Some(spec) = wanted.or(running.map(|active| &active.spec)) {
            is_wanted = true;
            pick::load(hub, wish.lane, listing.clone(), spec.clone());
        }
    }
    if !is_wanted && !board.is_active(&listing) {
        hub.board.edit(|board| {
            let entry = board.entry(&listing);
            (entry.state, entry.description) = (EngineState::Idle, None);
        });
    }
}
