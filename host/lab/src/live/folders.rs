//! Keeps the list of engines in step with the folders, and reloads a wanted plugin when it is rebuilt.

use std::path::MAIN_SEPARATOR;
use std::sync::Arc;
use std::thread;

use enginebay_loader::{Change, PluginFile, Watcher};
use enginebay_physics::{EngineSpec, Listing, lock};

use super::pick::{self, Pick};
use super::{EngineState, Shared};

/// The wait between two looks at the folders is cut into this many, so that the thread ends promptly.
const SLEEPS: u32 = 4;

pub(super) fn watch(shared: &Arc<Shared>, mut watcher: Watcher) {
    shared.spawn("folders", move |shared| {
        loop {
            // An engine that was named by its path may lie outside the folders.
            let picks = lock(&shared.picks).all.clone();
            for Pick { engine, .. } in picks {
                if engine.spec.name.contains(['.', '/', MAIN_SEPARATOR]) {
                    watcher.add(&PluginFile::at(
                        engine.listing.path.clone().unwrap_or((&engine.spec.name).into()),
                    ));
                }
            }
            watcher.poll().into_iter().for_each(|change| follow(&shared, change));
            for _ in 0..SLEEPS {
                if shared.is_ending() {
                    return;
                }
                thread::sleep(Watcher::INTERVAL / SLEEPS);
            }
        }
    });
}

fn follow(shared: &Arc<Shared>, change: Change) {
    match change {
        Change::Vanished(file) => {
            let listing = Listing::from(file);
            shared.status.edit(|status| {
                if !status.is_active(&listing) {
                    status.engines.retain(|entry| entry.listing != listing);
                }
            });
        }
        Change::Appeared(file) | Change::Rebuilt(file) if file.name == EngineSpec::builtin().name => {}
        Change::Appeared(file) | Change::Rebuilt(file) => renew(shared, file.into()),
    }
}

/// What was known of a file no longer holds. Its new code takes over in each run that wants it, also when the
/// old code has failed or was never there.
fn renew(shared: &Arc<Shared>, listing: Listing) {
    let (picks, status) = (lock(&shared.picks).all.clone(), shared.status.read());
    let mut is_wanted = false;
    for pick in picks {
        // If a later pick has failed, the running engine is the one that the user is looking at.
        let active = status.run(pick.run).and_then(|run| run.active.as_ref());
        let running = active.filter(|active| active.identity.listing == listing && !pick.is_loading);
        let wanted =
            Some(&pick.engine.spec).filter(|spec| shared.catalogue.identify(spec).listing == listing);
        if wanted.is_some() && pick.engine.listing != listing {
            shared.status.edit(|status| {
                if !status.is_active(&pick.engine.listing) {
                    status.engines.retain(|entry| entry.listing != pick.engine.listing);
                }
            });
        }
        if let Some(spec) = wanted.or(running.map(|active| &active.identity.spec)) {
            is_wanted = true;
            pick::load(shared, pick.run, spec);
        }
    }
    if !is_wanted && !status.is_active(&listing) {
        shared.status.edit(|status| {
            let entry = status.entry(&listing);
            (entry.state, entry.description) = (EngineState::Idle, None);
        });
    }
}
