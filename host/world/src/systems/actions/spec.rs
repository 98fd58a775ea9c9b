//! An action as it is asked for: when it happens, and what it does.

use enginebay_api::Vec2;

use crate::{EmitterId, EventKind, JointSerial, Key, MotionChange, Overrides, Serial};

/// The most actions that a world may have.
pub const MAX_ACTIONS: usize = 10_000;

/// Something that a scene does to itself, just before a tick. Actions take their turns in the order of adding.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub when: Trigger,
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
        Action { when, effects, once: false, cooldown: 0.0, label: None }
    }
}

/// When an action happens.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    Event {
        kind: EventKind,
        a: Party,
        b: Option<Party>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyPhase {
    Pressed,
    Released,
    /// Each tick while it is down, and once for a tap between two ticks.
    Held,
}

/// One side of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    /// A named body.
    Body(Serial),
    /// Any of an emitter's spawns.
    Emitter(EmitterId),
}

/// The body that an effect acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A named body.
    Body(Serial),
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
    },
    /// Spawns `count` bodies, at most the emitter's cap. These overrides win over the emitter's own.
    Spawn {
        emitter: EmitterId,
        count: u32,
        overrides: Overrides,
    },
    /// Removes a body with its joints. A spawn returns to its pool.
    Remove {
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
