//! Getting an engine ready for a lane while the scene runs on.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};

use enginebay_api::Result;

use super::stage::Order;
use super::{Board, EngineState, Hub, LaneId, MAX_LANES, PATIENCE, Severity};
use crate::session::Made;
use crate::tuning::assignment;
use crate::{Catalogue, EngineSpec, Fallback, Incident, Listing, Session, lock};

/// The engine that was picked last for a lane.
#[derive(Clone)]
pub(super) struct Wish {
    pub lane: LaneId,
    pub listing: Listing,
    pub spec: EngineSpec,
    /// Counts the lane's loads, so that one that a later one has overtaken can tell.
    pub attempt: u64,
    pub is_loading: bool,
}

/// The lanes in their order, as the user has asked for them. The stage may be behind.
#[derive(Default)]
pub(super) struct Wishes {
    pub all: Vec<Wish>,
    attempts: u64,
}

impl Wishes {
    pub fn of(&self, lane: LaneId) -> Option<&Wish> {
        self.all.iter().find(|wish| wish.lane == lane)
    }

    /// Overtakes any load for that lane.
    pub fn set(&mut self, lane: LaneId, listing: Listing, spec: EngineSpec, is_loading: bool) -> Wish {
        self.attempts += 1;
        let wish = Wish { lane, listing, spec, attempt: self.attempts, is_loading };
        match self.all.iter_mut().find(|wish| wish.lane == lane) {
            Some(earlier) => *earlier = wish.clone(),
            None => self.all.push(wish.clone()),
        }
        wish
    }

    /// A load has ended. Returns whether it was the lane's latest.
    pub fn settle(&mut self, wish: &Wish) -> bool {
        self.all.iter_mut().find(|it| it.attempt == wish.attempt).map(|it| it.is_loading = false).is_some()
    }

    fn holds(&self, wish: &Wish) -> bool {
        self.all.iter().any(|it| it.attempt == wish.attempt)
    }
}

/// The catalogue, showing an engine's slow first use in its row.
pub(super) fn showing_setup(catalogue: Catalogue, board: Board) -> Catalogue {
    let names = catalogue.clone();
    catalogue.on_setup(move |spec, work| {
        let listing = names.identify(spec);
        board.edit(|board| board.entry(&listing).state = EngineState::SettingUp(work.into()));
    })
}

/// Makes an engine a lane's wanted one, and loads it unless it is running there or on its way.
pub(super) fn pick(hub: &Arc<Hub>, lane: LaneId, spec: EngineSpec) {
    let Some(earlier) = lock(&hub.wishes).of(lane).cloned() else { return };
    let (listing, board) = (hub.catalogue.identify(&spec), hub.board.read());
    let active = board.lane(lane).and_then(|lane| lane.active.as_ref());
    if active.is_some_and(|it| it.listing == listing && it.spec.settings == spec.settings) {
        lock(&hub.wishes).set(lane, listing, spec, false);
    } else if !(earlier.is_loading && earlier.spec == spec) {
        load(hub, lane, listing, spec);
    }
}

pub(super) fn add(hub: &Arc<Hub>, spec: EngineSpec) {
    let listing = hub.catalogue.identify(&spec);
    let mut wishes = lock(&hub.wishes);
    let Some(lane) = LaneId::all().find(|&lane| wishes.of(lane).is_none()) else {
        drop(wishes);
        let text = format!("At most {MAX_LANES} engines run side by side. Remove one first.");
        return hub.board.edit(|board| board.say(Severity::Notice, text));
    };
    hub.order(Order::Add { lane, label: spec.label(&listing.name) });
    wishes.set(lane, listing.clone(), spec.clone(), true);
    drop(wishes);
    load(hub, lane, listing, spec);
}

pub(super) fn remove(hub: &Arc<Hub>, lane: LaneId) {
    let mut wishes = lock(&hub.wishes);
    if wishes.all.len() > 1 && wishes.of(lane).is_some() {
        wishes.all.retain(|wish| wish.lane != lane);
        let (receipt, received) = mpsc::channel();
        hub.order(Order::Remove { lane, receipt });
        hub.spawn("removal", move |hub| insist(&hub, lane, &received, |_| true));
    }
}

/// Picks the lane's engine again, with one setting changed.
pub(super) fn configure(hub: &Arc<Hub>, lane: LaneId, key: &str, value: f64) {
    let (board, wish) = (hub.board.read(), lock(&hub.wishes).of(lane).cloned());
    let Some(active) = board.lane(lane).and_then(|lane| lane.active.as_ref()) else { return };
    let Some(setting) = active.description.settings.iter().find(|setting| setting.name == key) else {
        let text = format!("{} has no setting `{key}`.", active.label);
        return hub.board.edit(|board| board.say(Severity::Error, text));
    };
    // An earlier change may still be on its way.
    let coming = wish.filter(|wish| wish.is_loading && wish.listing == active.listing);
    let mut spec = coming.map_or_else(|| active.spec.clone(), |wish| wish.spec);
    spec.settings.retain(|other| other.key != key);
    let is_shared = hub.catalogue.tuning().settings.iter().any(|shared| shared.key == key);
    spec.settings.extend((is_shared || value != setting.default).then(|| assignment(setting, value)));
    pick(hub, lane, spec);
}

/// Loads an engine on a thread of its own, and hands it to the stage if it is still wanted by then.
pub(super) fn load(hub: &Arc<Hub>, lane: LaneId, listing: Listing, spec: EngineSpec) {
    let wish = {
        let mut wishes = lock(&hub.wishes);
        let Some(_) = wishes.of(lane) else { return };
        wishes.set(lane, listing, spec, true)
    };
    hub.board.edit(|board| {
        let entry = board.entry(&wish.listing);
        (entry.state, entry.spec) = (EngineState::Loading, wish.spec.clone());
    });
    hub.spawn("pick", move |hub| match rehearse(&hub, &wish) {
        _ if hub.is_ending() => {}
        Ok(made) if lock(&hub.wishes).holds(&wish) => hand_over(&hub, wish, made),
        Ok(_) => pass_over(&hub, &wish, EngineState::Ready),
        Err(failure) if !lock(&hub.wishes).settle(&wish) => {
            pass_over(&hub, &wish, EngineState::Failed(failure))
        }
        Err(failure) => {
            let incident = Incident { engine: wish.spec.label(&wish.listing.name), step: 0, failure };
            // Told from here if the lane has an engine, since that may be hung.
            let board = hub.board.read();
            match board.lane(lane).and_then(|lane| lane.active.as_ref()) {
                Some(active) => hub.board.edit(|board| {
                    board.say(Severity::Error, format!("{incident}\nThe scene stays on {}.", active.label));
                    board.settle(&wish.listing, EngineState::Failed(incident.failure));
                }),
                None => hub.order(Order::Refused { wish, incident }),
            }
        }
    });
}

/// Shows what came of a load that is no longer wanted, unless a later one of that engine has the row.
pub(super) fn pass_over(hub: &Hub, wish: &Wish, state: EngineState) {
    let is_taken = lock(&hub.wishes).all.iter().any(|it| it.listing == wish.listing && it.is_loading);
    if !is_taken {
        hub.board.edit(|board| board.settle(&wish.listing, state));
    }
}

/// Has a plugin take the scene's first tick here, where a hang holds up nobody, and then makes a fresh engine.
fn rehearse(hub: &Hub, Wish { listing, spec, .. }: &Wish) -> Result<Made> {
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

fn hand_over(hub: &Hub, wish: Wish, made: Made) {
    let (source, (receipt, received)) = (Arc::clone(&made.recipe.source), mpsc::channel());
    hub.order(Order::TakeOver { wish: wish.clone(), made, receipt });
    insist(hub, wish.lane, &received, |stuck| !Arc::ptr_eq(stuck, &source) && lock(&hub.wishes).holds(&wish));
}

/// Dropped by the stage when it gets to an order.
pub(super) type Receipt = Sender<()>;

/// If the stage does not get to an order because of the very engine that the user is leaving, that is hung or too
/// slow to wait for, and is ended.
fn insist(
    hub: &Hub,
    lane: LaneId,
    received: &mpsc::Receiver<()>,
    may_end: impl Fn(&Arc<dyn crate::source::Source>) -> bool,
) {
    while received.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
        let stuck =
            lock(&hub.call).clone().filter(|call| call.lane == lane && call.began.elapsed() >= PATIENCE);
        if let Some(switch) =
            stuck.as_ref().filter(|it| may_end(&it.source)).and_then(|it| it.source.switch())
        {
            switch.cancel();
        }
    }
}
