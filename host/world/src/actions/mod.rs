//! What a scene does to itself on a time, a key or an event.

mod effects;
mod keys;
mod spec;

use std::sync::Arc;

use enginebay_api::BodyId;

use crate::invalid::{Checked, require, seconds};
use crate::{Spawn, World};
pub(crate) use effects::driven;
pub use keys::Key;
use keys::Keyboard;
pub use spec::{Action, Effect, KeyPhase, MAX_ACTIONS, Party, Target, Thrust, Trigger};

#[derive(Clone, Debug, Default)]
pub(crate) struct Actions {
    all: Vec<Armed>,
    keyboard: Keyboard,
}

#[derive(Clone, Debug)]
struct Armed {
    action: Arc<Action>,
    /// The simulated time from which it may happen again.
    ready: f64,
    /// For an action on a time, when it is next due.
    next: f64,
}

impl Actions {
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.all.iter().flat_map(|armed| &armed.action.effects)
    }
}

impl World {
    /// Add it after the bodies, joints and emitters that it names, and before any chunks or engine.
    pub fn add_action(&mut self, action: &Action) -> Checked {
        require(self.actions.all.len() < MAX_ACTIONS, "actions", "are more than the limit of 10,000")?;
        self.check_trigger(&action.when)?;
        seconds("cooldown", action.cooldown)?;
        let is_on_event = matches!(action.when, Trigger::Event { .. });
        action.effects.iter().try_for_each(|effect| self.check_effect(effect, is_on_event))?;

        if is_on_event {
            self.touches.get_or_insert_default();
        }
        for effect in &action.effects {
            // An effect could not reach what was in the chunks' store.
            if let Some(body) = self.body_behind(effect).and_then(|id| self.bodies.get_mut(id)) {
                body.resident = true;
            }
        }
        let next = if let Trigger::Time { at, .. } = action.when { at } else { 0.0 };
        self.actions.all.push(Armed { action: Arc::new(action.clone()), ready: 0.0, next });
        Ok(())
    }

    /// Tells the world that a key has gone down or up. Saying what it already knows does nothing.
    pub fn set_key(&mut self, key: Key, down: bool) {
        self.actions.keyboard.set(key, down);
    }

    pub fn has_key_down(&self) -> bool {
        self.actions.keyboard.has_key_down()
    }

    pub fn is_down(&self, key: Key) -> bool {
        self.actions.keyboard.is_down(key)
    }

    /// The keys that actions listen to, each once and in a fixed order, with the first label that it was given.
    pub fn keys(&self) -> Vec<(Key, Option<&str>)> {
        let listening = self.actions.all.iter().filter_map(|Armed { action, .. }| match action.when {
            Trigger::Key { key, .. } => Some((key, action.label.as_deref())),
            _ => None,
        });
        let mut keys: Vec<_> = listening.collect();
        keys.sort_by_key(|&(key, label)| (key, label.is_none()));
        keys.dedup_by_key(|&mut (key, _)| key);
        keys
    }

    /// The actions that can still happen, with their times counted from now. Any cooldown is taken as over.
    pub fn remaining_actions(&self) -> impl Iterator<Item = Action> {
        // To the nanosecond: the time is a sum of ticks, and its last digits are noise.
        let from_now = |time: f64| ((time - self.time) * 1e9).round().max(0.0) / 1e9;
        let armed = self.actions.all.iter().filter(|armed| armed.ready.is_finite() && armed.next.is_finite());
        armed.filter_map(move |Armed { action, next, .. }| {
            let when = match action.when {
                Trigger::Time { at, every, until } => {
                    // One that happens each tick is due at once.
                    let at = if every.is_none() && *next != at { 0.0 } else { from_now(*next) };
                    let until = until.map(from_now);
                    until.is_none_or(|until| until > at).then_some(Trigger::Time { at, every, until })?
                }
                other => other,
            };
            Some(Action { when, ..Action::clone(action) })
        })
    }

    fn check_trigger(&self, trigger: &Trigger) -> Checked {
        let check_party = |field, party| match party {
            Party::Body(serial) => require(self.find(serial).is_some(), field, "names no body"),
            Party::Emitter(emitter) => require(self.emitter(emitter).is_ok(), field, "names no emitter"),
        };
        match *trigger {
            Trigger::Time { at, every, until } => {
                seconds("at", at)?;
                let is_period = |every: f64| every.is_normal() && every > 0.0;
                require(
                    every.is_none_or(is_period),
                    "every",
                    "must be a finite number of seconds above zero",
                )?;
                require(until.is_none_or(|until| until > at), "until", "must be later than the first time")
            }
            Trigger::Key { .. } => Ok(()),
            Trigger::Event { a, b, .. } => check_party("a", a).and(b.map_or(Ok(()), |b| check_party("b", b))),
        }
    }

    /// The named body that an effect acts on, or one that its joint holds.
    fn body_behind(&self, effect: &Effect) -> Option<BodyId> {
        match *effect {
            Effect::Motor { joint, .. } | Effect::Release { joint } => {
                Some(self.named_joint(joint).ok()?.def.b)
            }
            _ => self.resolve(effect.target()?, None),
        }
    }

    pub(crate) fn run_actions(&mut self) {
        let now = self.due_time();
        for index in 0..self.actions.all.len() {
            let Armed { action, next, .. } = &mut self.actions.all[index];
            match action.when {
                Trigger::Time { at, every, until } if now >= *next => {
                    // Whatever is due before `until` happens, though its tick may start after that.
                    let (due, is_first) = (if every.is_some() { *next } else { self.time }, *next == at);
                    let is_in_time = is_first || until.is_none_or(|until| due + (now - self.time) < until);
                    *next = match every {
                        _ if !is_in_time => f64::INFINITY,
                        Some(every) => (at + (((now - at) / every).floor() + 1.0) * every).min(now + every),
                        None if until.is_some() => now.next_up(),
                        None => f64::INFINITY,
                    };
                    if is_in_time {
                        self.fire(index, None);
                    }
                }
                Trigger::Key { key, phase } if self.actions.keyboard.shows(key, phase) => {
                    self.fire(index, None)
                }
                Trigger::Event { kind, a, b } => {
                    for place in 0..self.events().len() {
                        let (happened, [first, second]) = self.event_between(place);
                        let fits = |&(one, other): &(Spawn, Spawn)| {
                            happened == kind
                                && self.is_party(a, one)
                                && b.is_none_or(|b| self.is_party(b, other))
                        };
                        if let Some((_, other)) = [(first, second), (second, first)].into_iter().find(fits) {
                            self.fire(index, Some(other));
                        }
                    }
                }
                _ => {}
            }
        }
        self.actions.keyboard.start_tick();
    }

    fn is_party(&self, party: Party, side: Spawn) -> bool {
        match party {
            Party::Body(serial) => side.serial == serial,
            Party::Emitter(emitter) => self.body(side.id).is_some_and(|body| body.emitter == Some(emitter)),
        }
    }

    fn fire(&mut self, index: usize, other: Option<Spawn>) {
        let now = self.due_time();
        let Armed { action, ready, .. } = &mut self.actions.all[index];
        if now >= *ready {
            *ready = if action.once { f64::INFINITY } else { self.time + action.cooldown };
            Arc::clone(action).effects.iter().for_each(|effect| _ = self.perform(effect, other));
        }
    }
}
