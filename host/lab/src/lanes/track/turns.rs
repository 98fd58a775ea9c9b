//! A track's changes of engine: planning them, and taking them when they are due or an engine fails.

use std::sync::Arc;
use std::time::Instant;

use enginebay_api::Failure;

use super::Track;
use crate::lanes::{News, Setting};
use crate::recording::{Act, EngineNote, Stamped};
use crate::session::Made;
use crate::{EngineSpec, Fallback, Incident, Recipe, Recording, Session};

/// How to come by an engine again.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin {
    Picked(EngineSpec),
    Fallback,
    Recorded(EngineNote),
}

#[derive(Clone, Debug)]
pub(super) struct Turn {
    pub tick: u64,
    /// How many of the tape's acts come before it.
    pub after: usize,
    pub origin: Origin,
    /// The engine as it turned out, once it has been built.
    pub note: Option<EngineNote>,
    /// Why the engine before it failed in the coming step, whose behaviours had then run.
    pub failure: Option<String>,
}

impl Track {
    /// Plans one engine throughout.
    pub(in crate::lanes) fn plan(&mut self, spec: &EngineSpec) {
        self.plan_only(Origin::Picked(spec.clone()));
    }

    /// Plans a recording's engines.
    pub(in crate::lanes) fn plan_recorded(&mut self, Recording(contents): &Recording) {
        self.plan_only(Origin::Recorded(contents.engine.clone()));
        for (index, Stamped { tick, act }) in contents.inputs.iter().enumerate() {
            let Act::Swap { engine, failure } = act.clone() else { continue };
            // The tape holds no swaps.
            let after = index - (self.turns.len() - 1);
            self.turns.push(Turn {
                tick: *tick,
                after,
                origin: Origin::Recorded(engine),
                note: None,
                failure,
            });
        }
        self.is_scripted = true;
    }

    /// Plans the latest engine throughout.
    pub(in crate::lanes) fn plan_latest(&mut self) {
        if let Some(turn) = self.turns[..self.turns_taken].last() {
            self.plan_only(turn.origin.clone());
        }
    }

    fn plan_only(&mut self, origin: Origin) {
        self.turns = vec![Turn { tick: 0, after: 0, origin, note: None, failure: None }];
        (self.turns_taken, self.is_scripted) = (0, false);
    }

    pub(in crate::lanes) fn drop_future(&mut self) {
        self.turns.truncate(self.turns_taken);
        self.is_scripted = false;
    }

    /// Moves the world onto an engine that the user has picked, and returns the one before. If that fails, the
    /// running engine stays in place.
    pub(in crate::lanes) fn take_over(
        &mut self,
        made: Made,
        setting: &Setting,
    ) -> Result<Option<Recipe>, Failure> {
        let (recipe, earlier_notices) = (made.recipe.clone(), self.session.take_notices());
        let retired = self.watched(Arc::clone(&recipe.source), setting, |session| session.take_over(made));
        let retired =
            retired.inspect_err(|_| earlier_notices.into_iter().for_each(|it| self.session.notice(it)))?;
        self.drop_future();
        if (self.world().ticks(), self.acts_taken) == (0, 0) && self.failed.is_none() {
            // The engine before has left no trace.
            (self.turns, self.turns_taken) = Default::default();
        }
        let has_behaved = self.failed.take().filter(|incident| incident.step > self.world().ticks());
        self.insert_turn(Origin::Picked(recipe.spec.clone()), has_behaved.as_ref());
        self.turns_taken += 1;
        self.note_engine(recipe);
        Ok(retired)
    }

    /// An engine has failed, or could not start. The next one is a recording's, or else the fallback, if any.
    pub(in crate::lanes) fn fail(&mut self, incident: Incident, setting: &Setting) {
        let recipe = self.loaded.as_ref().map(|(_, it)| it.clone()).filter(|it| it.label == incident.engine);
        let place = self.news.len();
        self.news.push(News { lane: self.id, incident: incident.clone(), recipe, successor: None });
        let was_the_fallback = incident.engine == EngineSpec::builtin().name;
        if !self.has_turn_due() {
            if !setting.may_fall_back || setting.fallback == Fallback::None || was_the_fallback {
                self.label = incident.engine.as_str().into();
                return self.failed = Some(incident);
            }
            self.insert_turn(Origin::Fallback, Some(&incident).filter(|it| it.step > self.world().ticks()));
        }
        self.take_turn(setting, false);
        self.news[place].successor = self.engine().map(|recipe| recipe.label.clone());
    }

    pub(super) fn has_turn_due(&self) -> bool {
        let is_due = |turn: &Turn| turn.tick <= self.world().ticks() && turn.after <= self.acts_taken;
        self.turns.get(self.turns_taken).is_some_and(is_due)
    }

    /// Plans an engine for this very moment.
    pub(super) fn insert_turn(&mut self, origin: Origin, failed_step: Option<&Incident>) {
        let failure = failed_step.map(|incident| incident.failure.reason.name().into());
        let turn = Turn { tick: self.world().ticks(), after: self.acts_taken, origin, note: None, failure };
        self.turns.insert(self.turns_taken, turn);
    }

    /// Builds the next planned engine. With `retries`, one that failed here before is first given that step again.
    pub(super) fn take_turn(&mut self, setting: &Setting, retries: bool) {
        let (Turn { origin, failure, .. }, began) = (self.turns[self.turns_taken].clone(), Instant::now());
        if let Some(reason) = failure {
            self.session.world_mut().run_systems();
            if let Some(recipe) = self.engine().cloned().filter(|_| retries) {
                let before = self.world().clone();
                if self.call(setting, Session::tick).is_none() {
                    // Its failure has brought on this very turn.
                    return;
                }
                *self.session.world_mut() = before;
                let (label, step) = (recipe.label, self.world().ticks() + 1);
                self.session.notice(format!("{label} did not fail at step {step}, as it had ({reason:.20})"));
            }
        }
        self.turns_taken += 1;
        // First, so that its worker is free for the next.
        self.session.stop();
        let catalogue = &setting.catalogue;
        let kept = self.loaded.clone().filter(|(known, recipe)| *known == origin && recipe.source.is_alive());
        let recipe = match (kept, &origin) {
            (Some((_, recipe)), _) => Ok(recipe),
            (None, Origin::Picked(spec)) => catalogue.prepare(spec),
            (None, Origin::Fallback) => catalogue.prepare_fallback(),
            (None, Origin::Recorded(note)) => note.prepare(catalogue),
        };
        let built = recipe.and_then(|recipe| {
            self.loaded = Some((origin.clone(), recipe.clone()));
            self.watched(Arc::clone(&recipe.source), setting, |session| {
                session.take_over(session.make(recipe.clone())?)
            })?;
            Ok(recipe)
        });
        self.cost += began.elapsed();
        match built {
            Ok(recipe) => self.note_engine(recipe),
            Err(failure) => {
                let engine = match &origin {
                    Origin::Picked(spec) => catalogue.label(spec),
                    Origin::Fallback => EngineSpec::builtin().name,
                    Origin::Recorded(note) => note.label(),
                };
                self.fail(Incident { engine, step: self.world().ticks(), failure }, setting);
            }
        }
    }

    /// The last turn that was taken has brought this engine.
    fn note_engine(&mut self, recipe: Recipe) {
        let turn = &mut self.turns[self.turns_taken - 1];
        turn.note = Some(EngineNote::of(&recipe));
        self.label = recipe.label.as_str().into();
        self.loaded = Some((turn.origin.clone(), recipe));
    }
}
