//! What a scene does to itself on a time, a key, an event or a condition.

mod effects;
mod keys;
mod party;
mod resume;
mod spec;

use std::cell::LazyCell;
use std::sync::Arc;

use enginebay_api::{Feature, JointDef};

use super::pool::Emitters;
use crate::core::needs::{Needs, body_features, joint_features};
use crate::invalid::{Checked, not_negative, require, seconds};
use crate::quantity::{Criterion, Ids, Watch};
use crate::{Core, EmitterId, EventKind, Invalid, MinMax, Overrides, Spawn, World};
pub(crate) use effects::Occasion;
use effects::{driven, named_joint};
pub use keys::Key;
use keys::Keyboard;
pub use party::Party;
pub use spec::{Action, ConditionPhase, Effect, KeyPhase, MAX_ACTIONS, Target, Thrust, Trigger};

/// The most conditions that may name a body or a joint. Each may look at every body in every tick.
const MAX_NAMING_CONDITIONS: usize = 1_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Actions {
    all: Vec<Scheduled>,
    keyboard: Keyboard,
    naming_conditions: usize,
}

#[derive(Clone, Debug)]
struct Scheduled {
    action: Arc<Action>,
    /// The simulated time from which it may happen again.
    ready: f64,
    /// For an action on a time, when it is next due.
    next: f64,
    /// Follows the condition of its trigger.
    trigger: Option<Box<Watch>>,
    guard: Option<Box<Watch>>,
    /// Whether an effect or the guard is about [`Target::Own`].
    uses_own: bool,
}

impl World {
    /// Add it after the bodies, joints, emitters and counters that it names, and before any chunks or engine.
    pub fn add_action(&mut self, action: &Action) -> Checked {
        require(
            self.systems.actions.all.len() < MAX_ACTIONS,
            "actions",
            "are more than the limit of 10,000",
        )?;
        self.check_trigger(&action.when)?;
        seconds("cooldown", action.cooldown)?;
        action
            .effects
            .iter()
            .try_for_each(|effect| effect.check(self, &self.systems.emitters, &action.when))?;
        let trigger = self.watch_trigger(&action.when)?;
        let guard =
            action.guard.as_ref().map(|it| self.watch("if", it, action.when.pronouns())).transpose()?;
        let naming = trigger.iter().chain(&guard).filter(|watch| watch.has_names).count();
        let problem = "takes the conditions that name bodies or joints past the limit of 1,000";
        require(self.systems.actions.naming_conditions + naming <= MAX_NAMING_CONDITIONS, "", problem)?;
        self.systems.actions.naming_conditions += naming;

        let condition = match &action.when {
            Trigger::Condition { criterion, .. } => Some(&**criterion),
            _ => None,
        };
        self.core.require(matches!(action.when, Trigger::Event { .. }), false, false);
        for needs in condition.into_iter().chain(&action.guard).map(|it| it.condition.needs()) {
            self.core.require(needs.events, needs.contacts, needs.reactions);
            self.core.need_blows(needs.blows);
        }
        self.core.need_blows(action.uses_impulse());
        for effect in &action.effects {
            // An effect could not reach what was in the chunks' store.
            self.core.keep_resident(effect.body(&self.core, Occasion::default()));
            if let Some(id) = effect.place().and_then(|at| Some(at.find(self, Occasion::default())?.id())) {
                self.core.keep_resident(id);
            }
        }
        let next = if let Trigger::Time { at, .. } = action.when { at } else { 0.0 };
        let uses_own = action.effects.iter().any(|it| [it.target(), it.place()].contains(&Some(Target::Own)))
            || guard.as_ref().is_some_and(|guard| guard.pronouns[0]);
        let action = Arc::new(action.clone());
        self.systems.actions.all.push(Scheduled { action, ready: 0.0, next, trigger, guard, uses_own });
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
    /// Their conditions remember the run so far, for a world to which the bodies are added in the order of their
    /// serials, and then each emitter's spawns.
    pub fn remaining_actions(&self) -> impl Iterator<Item = Action> {
        // To the nanosecond: the time is a sum of ticks, and its last digits are noise.
        let from_now = |time: f64| ((time - self.time()) * 1e9).round().at_least(0.0) / 1e9;
        let scheduled = self
            .systems
            .actions
            .all
            .iter()
            .filter(|scheduled| scheduled.ready.is_finite() && scheduled.next.is_finite());
        let ids = LazyCell::new(|| Ids::of(self));
        scheduled.filter_map(move |Scheduled { action, next, trigger, guard, .. }| {
            let resumed =
                |watch: &Option<Box<Watch>>, it: &Criterion| Some(watch.as_ref()?.resumed(it, self, &ids));
            let when = match action.when {
                Trigger::Condition { ref criterion, phase } => {
                    Trigger::Condition { criterion: resumed(trigger, criterion)?.into(), phase }
                }
                Trigger::Time { at, every, until } => {
                    // One that happens each tick is due at once.
                    let at = if every.is_none() && *next != at { 0.0 } else { from_now(*next) };
                    let until = until.map(from_now);
                    until.is_none_or(|until| until > at).then_some(Trigger::Time { at, every, until })?
                }
                ref other => other.clone(),
            };
            let guard = action.guard.as_ref().and_then(|criterion| resumed(guard, criterion));
            Some(Action { when, guard, ..Action::clone(action) })
        })
    }

    fn watch(&self, field: &'static str, criterion: &Criterion, pronouns: [bool; 2]) -> Checked<Box<Watch>> {
        Watch::new(criterion, pronouns, self).map(Box::new).map_err(|it| Invalid::new(field, it.to_string()))
    }

    fn watch_trigger(&self, trigger: &Trigger) -> Checked<Option<Box<Watch>>> {
        let Trigger::Condition { criterion, phase } = trigger else { return Ok(None) };
        let mut watch = self.watch(phase.key(), criterion, [false; 2])?;
        let problem = "must start with a quantity that each of some bodies has, such as `y crate` or \
                       `touching crate* floor`; otherwise use `when`";
        require(*phase != ConditionPhase::BeginsForEach || watch.is_of_each_body(), phase.key(), problem)?;
        Ok(Some(watch))
    }

    fn check_trigger(&self, trigger: &Trigger) -> Checked {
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
            Trigger::Key { .. } | Trigger::Condition { .. } => Ok(()),
            Trigger::Event { kind, ref a, ref b, min_impulse } => {
                not_negative("min_impulse", min_impulse)?;
                let has_blow = kind == EventKind::ContactBegin;
                require(min_impulse == 0.0 || has_blow, "min_impulse", "needs the event `contact_begin`")?;
                a.check("a", self).and(b.as_ref().map_or(Ok(()), |b| b.check("b", self)))
            }
        }
    }
}

impl Actions {
    pub fn run(&mut self, core: &mut Core, emitters: &mut Emitters) {
        let now = core.due_time();
        for scheduled in &mut self.all {
            let Scheduled { action, next, ready, .. } = &mut *scheduled;
            match action.when {
                Trigger::Time { at, every, until } if now >= *next => {
                    // Whatever is due before `until` happens, though its tick may start after that.
                    let (due, is_first) = (if every.is_some() { *next } else { core.time() }, *next == at);
                    let is_in_time = is_first || until.is_none_or(|until| due + (now - core.time()) < until);
                    *next = match every {
                        _ if !is_in_time => f64::INFINITY,
                        Some(every) => {
                            (at + (((now - at) / every).floor() + 1.0) * every).at_most(now + every)
                        }
                        None if until.is_some() => now.next_up(),
                        None => f64::INFINITY,
                    };
                    if is_in_time {
                        scheduled.fire(core, emitters, Occasion::default());
                    }
                }
                Trigger::Key { key, phase } if self.keyboard.shows(key, phase) => {
                    scheduled.fire(core, emitters, Occasion::default());
                }
                Trigger::Event { .. } => scheduled.fire_on_events(core, emitters),
                Trigger::Condition { phase, .. } if ready.is_finite() => {
                    scheduled.fire_on_condition(core, emitters, phase)
                }
                _ => {}
            }
        }
        self.keyboard.start_tick();
    }

    /// Lets the conditions see the tick that has just been taken.
    pub fn observe(&mut self, core: &Core) {
        let alive = self.all.iter_mut().filter(|it| it.ready.is_finite() && it.next.is_finite());
        alive.flat_map(Scheduled::watches).for_each(|watch| watch.observe(core));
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

    /// Adds the motors and belts that they will switch on.
    pub fn add_needs(&self, core: &Core, needs: &mut Needs) {
        for effect in self.effects() {
            if let Effect::Belt { body, .. } = *effect
                && let Some(body) = core.find(body).and_then(|id| core.body(id))
                && body_features(body).all(|had| had != Feature::SurfaceSpeed)
            {
                needs.add([Feature::SurfaceSpeed].into_iter(), || body.label());
            }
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

impl Scheduled {
    fn watches(&mut self) -> impl Iterator<Item = &mut Watch> {
        self.trigger.iter_mut().chain(&mut self.guard).map(|watch| &mut **watch)
    }

    fn fire_on_condition(&mut self, core: &mut Core, emitters: &mut Emitters, phase: ConditionPhase) {
        let Some(watch) = self.trigger.as_mut().filter(|watch| watch.is_known(core)) else { return };
        let is_due = match phase {
            ConditionPhase::Begins => watch.begins(core),
            ConditionPhase::Holds => watch.holds(core),
            ConditionPhase::BeginsForEach => {
                for &own in watch.begins_for_each(core).iter() {
                    self.fire(core, emitters, Occasion { own: Some(own), ..Occasion::default() });
                }
                false
            }
        };
        if is_due {
            self.fire(core, emitters, Occasion::default());
        }
    }

    fn fire_on_events(&mut self, core: &mut Core, emitters: &mut Emitters) {
        for place in 0..core.events().len() {
            let (event, Trigger::Event { kind, a, b, min_impulse }) =
                (&core.events()[place], &self.action.when)
            else {
                return;
            };
            let impulse = event.impulse();
            if event.kind != *kind || impulse < *min_impulse {
                continue;
            }
            let mut fits = [0, 1].map(|side| {
                let mut by_shape = [a.is_by_shape(), b.as_ref().is_some_and(Party::is_by_shape)];
                by_shape.rotate_left(side);
                a.includes(core, event, side)
                    && b.as_ref().is_none_or(|b| b.includes(core, event, 1 - side))
                    && event.concerns(by_shape)
            });
            let bodies = Spawn::both_of(event);
            for side in 0..2 {
                let occasion = Occasion { own: Some(bodies[side]), other: Some(bodies[1 - side]), impulse };
                if fits[side] && self.fire(core, emitters, occasion) && !self.uses_own {
                    fits[1] = false;
                }
            }
        }
    }

    /// Returns whether it happened. The effects have been checked, so an edit is refused only where a body has flown
    /// out of range, or a push has overflowed. It is then left undone.
    fn fire(&mut self, core: &mut Core, emitters: &mut Emitters, occasion: Occasion) -> bool {
        if core.due_time() < self.ready {
            return false;
        }
        if let Some(guard) = &mut self.guard {
            guard.bind([Target::Own, Target::Other].map(|target| target.find(core, occasion)));
            if !(guard.is_known(core) && guard.holds(core)) {
                return false;
            }
        }
        self.ready = if self.action.once { f64::INFINITY } else { core.time() + self.action.cooldown };
        for effect in &self.action.effects {
            if let Effect::Spawn { emitter, count, mut overrides, at } = *effect {
                let Some(origin) = effect.origin(core, occasion) else { continue };
                if at.is_some() {
                    let own = emitters.get(emitter).ok().and_then(|it| it.position(&overrides));
                    overrides.motion.position = Some(origin + own.unwrap_or_default());
                }
                emitters.emit(core, emitter, count.into(), &overrides);
            } else if let Some(edit) = effect.edit(core, occasion) {
                let _ = emitters.apply(core, edit);
            }
        }
        true
    }
}
