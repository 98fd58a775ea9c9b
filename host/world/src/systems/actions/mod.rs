//! What a scene does to itself on a time, a key or an event.

mod effects;
mod keys;
mod spec;

use std::sync::Arc;

use enginebay_api::{Feature, JointDef};

use super::pool::Emitters;
use crate::core::needs::{Needs, joint_features};
use crate::invalid::{Checked, require, seconds};
use crate::{Core, EmitterId, Event, Overrides, Spawn, World};
use effects::{driven, named_joint};
pub use keys::Key;
use keys::Keyboard;
pub use spec::{Action, Effect, KeyPhase, MAX_ACTIONS, Party, Target, Thrust, Trigger};

#[derive(Clone, Debug, Default)]
pub(crate) struct Actions {
    all: Vec<Scheduled>,
    keyboard: Keyboard,
}

#[derive(Clone, Debug)]
struct Scheduled {
    action: Arc<Action>,
    /// The simulated time from which it may happen again.
    ready: f64,
    /// For an action on a time, when it is next due.
    next: f64,
}

impl World {
    /// Add it after the bodies, joints and emitters that it names, and before any chunks or engine.
    pub fn add_action(&mut self, action: &Action) -> Checked {
        require(
            self.systems.actions.all.len() < MAX_ACTIONS,
            "actions",
            "are more than the limit of 10,000",
        )?;
        self.check_trigger(&action.when)?;
        seconds("cooldown", action.cooldown)?;
        let is_on_event = matches!(action.when, Trigger::Event { .. });
        action
            .effects
            .iter()
            .try_for_each(|effect| effect.check(self, &self.systems.emitters, is_on_event))?;

        if is_on_event {
            self.core.track_events();
        }
        for effect in &action.effects {
            // An effect could not reach what was in the chunks' store.
            self.core.keep_resident(effect.body(&self.core, None));
        }
        let next = if let Trigger::Time { at, .. } = action.when { at } else { 0.0 };
        self.systems.actions.all.push(Scheduled { action: Arc::new(action.clone()), ready: 0.0, next });
        Ok(())
    }

    /// Tells the world that a key has gone down or up. Saying what it already knows does nothing.
    pub fn set_key(&mut self, key: Key, down: bool) {
        self.systems.actions.keyboard.set(key, down);
    }

    pub fn has_key_down(&self) -> bool {
        self.systems.actions.keyboard.has_key_down()
    }

    pub fn is_down(&self, key: Key) -> bool {
        self.systems.actions.keyboard.is_down(key)
    }

    /// The keys that actions listen to, each once and in a fixed order, with the first label that it was given.
    pub fn keys(&self) -> Vec<(Key, Option<&str>)> {
        let listening =
            self.systems.actions.all.iter().filter_map(|Scheduled { action, .. }| match action.when {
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
        let from_now = |time: f64| ((time - self.time()) * 1e9).round().max(0.0) / 1e9;
        let scheduled = self
            .systems
            .actions
            .all
            .iter()
            .filter(|scheduled| scheduled.ready.is_finite() && scheduled.next.is_finite());
        scheduled.filter_map(move |Scheduled { action, next, .. }| {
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
            Party::Emitter(emitter) => {
                require(self.systems.emitters.get(emitter).is_ok(), field, "names no emitter")
            }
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
}

impl Actions {
    pub fn run(&mut self, core: &mut Core, emitters: &mut Emitters) {
        let now = core.due_time();
        for scheduled in &mut self.all {
            let Scheduled { action, next, .. } = &mut *scheduled;
            match action.when {
                Trigger::Time { at, every, until } if now >= *next => {
                    // Whatever is due before `until` happens, though its tick may start after that.
                    let (due, is_first) = (if every.is_some() { *next } else { core.time() }, *next == at);
                    let is_in_time = is_first || until.is_none_or(|until| due + (now - core.time()) < until);
                    *next = match every {
                        _ if !is_in_time => f64::INFINITY,
                        Some(every) => (at + (((now - at) / every).floor() + 1.0) * every).min(now + every),
                        None if until.is_some() => now.next_up(),
                        None => f64::INFINITY,
                    };
                    if is_in_time {
                        scheduled.fire(core, emitters, None);
                    }
                }
                Trigger::Key { key, phase } if self.keyboard.shows(key, phase) => {
                    scheduled.fire(core, emitters, None)
                }
                Trigger::Event { kind, a, b } => {
                    for place in 0..core.events().len() {
                        let event @ &Event { kind: happened, .. } = &core.events()[place];
                        let [first, second] = Spawn::both_of(event);
                        let fits = |&(one, other): &(Spawn, Spawn)| {
                            happened == kind
                                && a.includes(core, one)
                                && b.is_none_or(|b| b.includes(core, other))
                        };
                        if let Some((_, other)) = [(first, second), (second, first)].into_iter().find(fits) {
                            scheduled.fire(core, emitters, Some(other));
                        }
                    }
                }
                _ => {}
            }
        }
        self.keyboard.start_tick();
    }

    fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.all.iter().flat_map(|scheduled| &scheduled.action.effects)
    }

    /// What they may ask of emitters.
    pub fn spawns(&self) -> impl Iterator<Item = (EmitterId, Overrides)> {
        self.effects().filter_map(|effect| match *effect {
            Effect::Spawn { emitter, overrides, .. } => Some((emitter, overrides)),
            _ => None,
        })
    }

    /// Adds the motors that they will switch on.
    pub fn add_needs(&self, core: &Core, needs: &mut Needs) {
        for effect in self.effects() {
            if let Effect::Motor { joint, speed, max_force } = *effect
                && let Ok(joint) = named_joint(core, joint)
            {
                let is_new = |feature: &Feature| joint_features(&joint.def).all(|had| had != *feature);
                let def = JointDef { motor: driven(&joint.def, speed, max_force), ..joint.def };
                needs.add(joint_features(&def).filter(is_new), || joint.label());
            }
        }
    }
}

impl Party {
    fn includes(self, core: &Core, side: Spawn) -> bool {
        match self {
            Party::Body(serial) => side.serial == serial,
            Party::Emitter(emitter) => core.body(side.id).is_some_and(|body| body.emitter() == Some(emitter)),
        }
    }
}

impl Scheduled {
    /// The effects have been checked, so an edit is refused only where a body has flown out of range, or a push
    /// has overflowed. It is then left undone.
    fn fire(&mut self, core: &mut Core, emitters: &mut Emitters, other: Option<Spawn>) {
        if core.due_time() < self.ready {
            return;
        }
        self.ready = if self.action.once { f64::INFINITY } else { core.time() + self.action.cooldown };
        for effect in &self.action.effects {
            if let Effect::Spawn { emitter, count, overrides } = effect {
                emitters.emit(core, *emitter, (*count).into(), overrides);
            } else if let Some(edit) = effect.edit(core, other) {
                let _ = emitters.apply(core, edit);
            }
        }
    }
}
