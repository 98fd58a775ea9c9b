//! Getting an engine ready for a run while the scene goes on.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};

use enginebay_api::Result;
use enginebay_loader::Cancel;
use enginebay_physics::{
    Assignment, Catalogue, EngineSpec, Fallback, Identity, Incident, Instance, Simulation, lock,
};

use super::simulator::Task;
use super::{EngineState, HUNG_AFTER, Keep, MAX_RUNS, RunId, Severity, Shared, SharedStatus};

/// The engine that was picked last for a run.
#[derive(Clone)]
pub(super) struct Pick {
    pub run: RunId,
    pub engine: Arc<Identity>,
    /// Counts the loads, so that one that a later one has overtaken can tell.
    attempt: u64,
    pub is_loading: bool,
}

/// The runs in their order, as the user has asked for them. The simulator may be behind.
#[derive(Default)]
pub(super) struct Picks {
    pub all: Vec<Pick>,
    attempts: u64,
}

impl Picks {
    pub fn of(&self, run: RunId) -> Option<&Pick> {
        self.all.iter().find(|pick| pick.run == run)
    }

    /// Overtakes any load for that run.
    pub fn set(&mut self, run: RunId, engine: Arc<Identity>, is_loading: bool) -> Pick {
        self.attempts += 1;
        let pick = Pick { run, engine, attempt: self.attempts, is_loading };
        match self.all.iter_mut().find(|pick| pick.run == run) {
            Some(earlier) => *earlier = pick.clone(),
            None => self.all.push(pick.clone()),
        }
        pick
    }

    /// Returns whether it was the run's latest.
    pub fn end_load(&mut self, pick: &Pick) -> bool {
        self.all.iter_mut().find(|it| it.attempt == pick.attempt).map(|it| it.is_loading = false).is_some()
    }

    fn is_latest(&self, pick: &Pick) -> bool {
        self.all.iter().any(|it| it.attempt == pick.attempt)
    }
}

/// The catalogue, showing an engine's slow first use in its row.
pub(super) fn showing_setup(catalogue: Catalogue, status: SharedStatus) -> Catalogue {
    catalogue.on_setup(move |engine, work| {
        status.edit(|status| status.entry(&engine.listing).state = EngineState::SettingUp(work.into()));
    })
}

/// Makes an engine a run's wanted one, and loads it unless it is running there or on its way.
pub(super) fn pick(shared: &Arc<Shared>, run: RunId, spec: EngineSpec) {
    let Some(earlier) = lock(&shared.picks).of(run).cloned() else { return };
    let (engine, status) = (shared.catalogue.identify(&spec), shared.status.read());
    let active = status.run(run).and_then(|run| run.active.as_ref());
    if active.is_some_and(|it| it.identity.listing == engine.listing && it.identity.label == engine.label) {
        lock(&shared.picks).set(run, engine, false);
    } else if !(earlier.is_loading && earlier.engine.spec == spec) {
        load(shared, run, &spec);
    }
}

pub(super) fn add(shared: &Arc<Shared>, spec: EngineSpec, keeps: Option<Keep>) {
    let engine = shared.catalogue.identify(&spec);
    let mut picks = lock(&shared.picks);
    let Some(run) = (0..MAX_RUNS as u8).map(RunId).find(|&run| picks.of(run).is_none()) else {
        drop(picks);
        let text = format!("At most {MAX_RUNS} engines run side by side. Remove one first.");
        return shared.status.edit(|status| status.add_message(Severity::Notice, text));
    };
    shared.submit(Task::Add { run, engine: Arc::clone(&engine), keeps });
    picks.set(run, engine, true);
    drop(picks);
    load(shared, run, &spec);
}

pub(super) fn remove(shared: &Arc<Shared>, run: RunId) {
    let mut picks = lock(&shared.picks);
    if picks.all.len() > 1 && picks.of(run).is_some() {
        picks.all.retain(|pick| pick.run != run);
        let (receipt, received) = mpsc::channel();
        shared.submit(Task::Remove { run, receipt });
        shared.spawn("removal", move |shared| cancel_if_stuck(&shared, run, &received, |_| true));
    }
}

/// Picks the run's engine again, with one setting changed.
pub(super) fn configure(shared: &Arc<Shared>, run: RunId, key: &str, value: f64) {
    let (status, latest) = (shared.status.read(), lock(&shared.picks).of(run).cloned());
    let Some(active) = status.run(run).and_then(|run| run.active.as_ref()) else { return };
    let Some(setting) = active.description.settings.iter().find(|setting| setting.name == key) else {
        let text = format!("{} has no setting `{key}`.", active.identity);
        return shared.status.edit(|status| status.add_message(Severity::Error, text));
    };
    // An earlier change may still be on its way.
    let coming = latest.filter(|pick| pick.is_loading && pick.engine.listing == active.identity.listing);
    let mut spec = coming.as_ref().map_or(&active.identity, |pick| &pick.engine).spec.clone();
    spec.settings.retain(|other| other.key != key);
    let is_set_for_all = shared.catalogue.options().settings.iter().any(|it| it.key == key);
    spec.settings
        .extend((is_set_for_all || value != setting.default).then(|| Assignment::of(setting, value)));
    pick(shared, run, spec);
}

/// Loads an engine on a thread of its own, and hands it to the simulator if it is still wanted by then.
pub(super) fn load(shared: &Arc<Shared>, run: RunId, spec: &EngineSpec) {
    let engine = shared.catalogue.identify(spec);
    let pick = {
        let mut picks = lock(&shared.picks);
        let Some(_) = picks.of(run) else { return };
        picks.set(run, Arc::clone(&engine), true)
    };
    shared.status.edit(|status| {
        let entry = status.entry(&engine.listing);
        (entry.state, entry.spec) = (EngineState::Loading, spec.clone());
    });
    shared.spawn("pick", move |shared| match try_out(&shared, &engine) {
        _ if shared.is_ending() => {}
        Ok(instance) if lock(&shared.picks).is_latest(&pick) => hand_over(&shared, pick, instance),
        Ok(_) => show_unwanted(&shared, &pick, EngineState::Ready),
        Err(failure) if !lock(&shared.picks).end_load(&pick) => {
            show_unwanted(&shared, &pick, EngineState::Failed(failure))
        }
        // Told from here if the run has an engine, since that may be hung.
        Err(failure) => match shared.status.read().run(run).and_then(|run| run.active.as_ref()) {
            Some(active) => shared.status.edit(|status| {
                let incident = Incident::new(Arc::clone(&engine), 0, failure);
                status.add_message(
                    Severity::Error,
                    format!("{incident}\nThe scene stays on {}.", active.identity),
                );
                status.set_state(&engine.listing, EngineState::Failed(incident.failure));
            }),
            None => shared.submit(Task::Refused { pick, failure }),
        },
    });
}

/// Shows what came of a load that is no longer wanted, unless a later one of that engine has the row.
pub(super) fn show_unwanted(shared: &Shared, Pick { engine, .. }: &Pick, state: EngineState) {
    let is_taken =
        lock(&shared.picks).all.iter().any(|it| it.engine.listing == engine.listing && it.is_loading);
    if !is_taken {
        shared.status.edit(|status| status.set_state(&engine.listing, state));
    }
}

/// Has a plugin take the scene's first tick here, where a hang holds up nobody, and then makes a fresh engine.
fn try_out(shared: &Shared, engine: &Identity) -> Result<Instance> {
    let factory = shared.catalogue.prepare(&engine.spec)?;
    let description = Arc::new(factory.description().clone());
    shared.status.edit(|status| status.entry(&engine.listing).description = Some(description));
    if engine.listing.path.is_some() {
        let world = shared.status.read().scene.world.clone().with_events();
        let mut trial = Simulation::new(world, &shared.catalogue, Fallback::None);
        let tried = trial.swap_to(&factory).and_then(|()| trial.tick()).and_then(|_| trial.finish());
        tried.map_err(|incident| incident.failure)?;
    }
    factory.create()
}

fn hand_over(shared: &Shared, pick: Pick, instance: Instance) {
    let (own, (receipt, received)) = (instance.factory.canceller(), mpsc::channel());
    shared.submit(Task::TakeOver { pick: pick.clone(), instance, receipt });
    cancel_if_stuck(shared, pick.run, &received, |stuck| {
        own.as_ref().is_none_or(|own| !Arc::ptr_eq(stuck, own)) && lock(&shared.picks).is_latest(&pick)
    });
}

/// Dropped by the simulator when it gets to a task.
pub(super) type Receipt = Sender<()>;

/// If the simulator does not get to a task because of the very engine that the user is leaving, that is hung or too
/// slow to wait for, and is ended.
fn cancel_if_stuck(
    shared: &Shared,
    run: RunId,
    received: &Receiver<()>,
    may_end: impl Fn(&Arc<Cancel>) -> bool,
) {
    while received.recv_timeout(HUNG_AFTER) == Err(RecvTimeoutError::Timeout) {
        let stuck =
            lock(&shared.call).clone().filter(|call| call.run == run && call.began.elapsed() >= HUNG_AFTER);
        stuck.filter(|call| may_end(&call.cancel)).into_iter().for_each(|call| call.cancel.cancel());
    }
}
