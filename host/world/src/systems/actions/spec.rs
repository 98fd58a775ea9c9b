//! An action as it is asked for: when it happens, and what it does.

use enginebay_api::Vec2;

use crate::quantity::Criterion;
use crate::{
    CounterChange, CounterName, EmitterId, EventKind, Explosion, JointSerial, Key, MotionChange, Overrides,
    Party, Serial,
};

/// The most actions that a world may have.
pub const MAX_ACTIONS: usize = 10_000;

/// Something that a scene does to itself, just before a tick. Actions take their turns in the order of adding.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub when: Trigger,
    /// It happens only if this holds at that moment.
    pub guard: Option<Criterion>,
    /// Done in order. One whose body or joint is gone does nothing.
    pub effects: Vec<Effect>,
    /// Whether it happens only the first time.
    pub once: bool,
    /// Simulated seconds for which it does not happen again, such as a gun's time to reload.
    pub cooldown: f64,
    /// A word or two on what a key does, for the window to show.
    pub label: Option<String>,
}

impl Action {
    /// One that happens every time.
    pub fn new(when: Trigger, effects: Vec<Effect>) -> Action {
        Action { when, guard: None, effects, once: false, cooldown: 0.0, label: None }
    }

    pub(super) fn uses_impulse(&self) -> bool {
        matches!(self.when, Trigger::Event { min_impulse, .. } if min_impulse > 0.0)
            || self
                .effects
                .iter()
                .any(|it| matches!(it, Effect::Counter { per_impulse, .. } if *per_impulse != 0.0))
    }
}

/// When an action happens.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    /// Before the first tick that starts at or after `at`, in simulated seconds. With `every` it repeats, at
    /// most once a tick, for ever or while the time is below `until`. With `until` alone it repeats each tick.
    Time {
        at: f64,
        every: Option<f64>,
        until: Option<f64>,
    },
    Key {
        key: Key,
        phase: KeyPhase,
    },
    /// Once for each such event of the last tick between `a` and `b`, whichever way round. No `b` is anything.
    /// If the action uses [`Target::Own`] and each of the two bodies can be the `a`, once for each.
    Event {
        kind: EventKind,
        a: Party,
        b: Option<Party>,
        /// Newton-seconds: a weaker blow does not count. Only a contact's begin has one.
        min_impulse: f32,
    },
    Condition {
        criterion: Box<Criterion>,
        phase: ConditionPhase,
    },
}

impl Trigger {
    /// An event of any strength.
    pub fn event(kind: EventKind, a: Party, b: Option<Party>) -> Trigger {
        Trigger::Event { kind, a, b, min_impulse: 0.0 }
    }

    /// Whether it gives a meaning to [`Target::Own`], and to [`Target::Other`].
    pub fn pronouns(&self) -> [bool; 2] {
        let is_event = matches!(self, Trigger::Event { .. });
        [
            is_event || matches!(self, Trigger::Condition { phase: ConditionPhase::BeginsForEach, .. }),
            is_event,
        ]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionPhase {
    /// Each time that it begins to hold, which may be at the start.
    Begins,
    /// The same for each body of its first comparison.
    BeginsForEach,
    /// Each tick while it holds.
    Holds,
}

impl ConditionPhase {
    /// What a scene calls it.
    pub fn key(self) -> &'static str {
        match self {
            ConditionPhase::Begins => "when",
            ConditionPhase::BeginsForEach => "when_each",
            ConditionPhase::Holds => "while",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyPhase {
    Pressed,
    Released,
    /// Each tick while it is down, and once for a tap between two ticks.
    Held,
}

/// The body that an effect acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A named body.
    Body(Serial),
    /// Whichever body was the `a` of the action's event, or the one for which its condition began to hold.
    Own,
    /// Whichever body was the `b` of the action's event. Only an action on an event may use it.
    Other,
}

/// What an action does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Pushes throughout one tick, in newtons and newton-metres.
    Force {
        body: Target,
        thrust: Thrust,
    },
    /// Changes the velocity at once, in newton-seconds and newton-metre-seconds.
    Impulse {
        body: Target,
        thrust: Thrust,
    },
    /// Teleports a body or sets its velocity. What is not given stays as it is.
    Move {
        body: Target,
        to: MotionChange,
        /// Makes the position one from this body's origin.
        at: Option<Target>,
    },
    /// Sets a body's velocity along x, along y, or both.
    Velocity {
        body: Target,
        x: Option<f32>,
        y: Option<f32>,
    },
    /// Changes a counter of a body, or of the scene.
    Counter {
        body: Option<Target>,
        name: CounterName,
        change: CounterChange,
        /// This times the impulse of the event's blow adds to the change's value.
        per_impulse: f64,
    },
    /// Spawns `count` bodies, at most the emitter's cap. These overrides win over the emitter's own.
    Spawn {
        emitter: EmitterId,
        count: u32,
        overrides: Overrides,
        /// Makes the position one from this body's origin. The emitter must have no carrier.
        at: Option<Target>,
    },
    /// Removes a body with its joints. A spawn returns to its pool.
    Remove {
        body: Target,
    },
    /// With `at`, its position counts from that body's origin.
    Explode {
        explosion: Explosion,
        at: Option<Target>,
    },
    /// Has a character walk for one tick, at this share of its speed: from -1 to 1.
    Walk {
        body: Target,
        direction: f32,
    },
    /// Has a character jump, if it is on the ground.
    Jump {
        body: Target,
    },
    /// Has a character drop through the one-way shape that it stands on.
    Drop {
        body: Target,
    },
    Gravity(Vec2),
    /// Drives a named joint, in metres or radians a second. Without `max_force` it keeps the one it has; a
    /// `max_force` of zero lets the joint run free.
    Motor {
        joint: JointSerial,
        speed: f32,
        max_force: Option<f32>,
    },
    /// Moves the target of a named motor joint: to the position and the angle, and then for one tick at the velocity and
    /// the spin. All are relative to the joint's `a`.
    Target {
        joint: JointSerial,
        to: MotionChange,
    },
    /// Sets the [speed](crate::SurfaceEffects::speed) of a named body's belts, or of all its shapes if it has none.
    Belt {
        body: Serial,
        speed: f32,
    },
    /// Removes a named joint.
    Release {
        joint: JointSerial,
    },
}

/// The size, direction and place of a force or an impulse.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Thrust {
    pub linear: Vec2,
    pub angular: f32,
    /// Whether `linear` is in the body's frame, and turns with it, rather than in the world's.
    pub local: bool,
    /// Where it acts, from the body's origin and in its frame; by default, at the centre of mass.
    pub point: Option<Vec2>,
}
