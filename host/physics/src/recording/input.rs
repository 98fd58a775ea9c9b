//! What is done to a run between two ticks, in the form in which a recording holds it.

use std::collections::BTreeSet;

use enginebay_api::{Motor, Vec2};
use enginebay_world::{Edit, JointProperty, JointSerial, Key, Property, Serial, pair};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::EngineChoice;
use super::bodies::{BodyRecord, BodyWord, EffectsRecord, MotionRecord, SurfaceRecord};
use super::joints::JointRecord;
use super::systems::{EmitterRecord, FluidRecord};

/// An entry of a tape: an input, and how many ticks had been taken before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub tick: u64,
    #[serde(flatten)]
    pub input: Input,
    /// Whether it stands for a change of the scene's text, and so is not needed once the run starts from that.
    #[serde(skip)]
    pub is_edit: bool,
    /// The simulated time at which it was given, once its tick has been worked out anew. Moving it from rate to rate
    /// would round it each time.
    #[serde(skip)]
    pub given_at: Option<f64>,
}

impl Entry {
    pub fn new(tick: u64, input: Input) -> Entry {
        Entry { tick, input, is_edit: false, given_at: None }
    }

    /// Whether the user has done it to the run, with the keys or the hand.
    pub fn is_drive(&self) -> bool {
        !self.is_edit && !matches!(self.input, Input::Focus { .. } | Input::Swap { .. })
    }
}

/// In metres, kilograms, seconds and radians. Bodies and joints go by serial number, and an input on one that is
/// gone does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Input {
    /// Takes hold of a body by a point in its own frame, from its centre.
    Grab {
        body: Serial,
        #[serde(with = "pair")]
        anchor: Vec2,
        #[serde(with = "pair")]
        target: Vec2,
    },
    Drag {
        #[serde(with = "pair")]
        target: Vec2,
    },
    Release,
    /// Sets the velocity of a body, and of all that joints link it to.
    Throw {
        body: Serial,
        #[serde(with = "pair")]
        velocity: Vec2,
    },
    /// An entry of a scene's `bodies`, in that scene's units, whose bodies count up from `body`, and joints
    /// from `joint`.
    Spawn {
        body: Serial,
        joint: JointSerial,
        entry: Value,
    },
    /// With `linked`, all the dynamic bodies that joints link it to as well.
    Delete {
        body: Serial,
        linked: bool,
    },
    Key {
        key: Key,
        down: bool,
    },
    Gravity {
        #[serde(with = "pair")]
        gravity: Vec2,
    },
    Rate {
        hz: f32,
    },
    BounceThreshold {
        speed: f32,
    },
    /// With `linked`, a mass is that of all the bodies together.
    Set {
        body: Serial,
        linked: bool,
        to: Property,
    },
    /// What is left out stays as it is.
    Motor {
        joints: BTreeSet<JointSerial>,
        #[serde(skip_serializing_if = "Option::is_none")]
        enabled: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        speed: Option<f32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_force: Option<f32>,
    },
    /// No `hz` takes the springs away.
    Spring {
        joints: BTreeSet<JointSerial>,
        hz: Option<f32>,
        damping: f32,
    },
    /// Sets a property of gears, pulleys, motor joints or friction joints.
    SetJoint {
        joints: BTreeSet<JointSerial>,
        to: JointProperty,
    },
    /// Where the view is, for chunks that follow it.
    Focus {
        #[serde(with = "pair")]
        point: Vec2,
    },
    /// An entry of the `do` of a conformance case, in metres and degrees.
    CaseEdit {
        edit: Value,
    },
    /// Moves the world onto another engine.
    Swap {
        /// `None` after a failure, if other inputs came before any engine took over.
        engine: Option<EngineChoice>,
        /// Why the engine before it failed in the coming step, if that is the reason.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failure: Option<String>,
    },

    // The rest come from games. Each is one call on a world, or the `Edit` of its name.
    AddBody {
        body: Serial,
        spec: Box<BodyRecord>,
    },
    AddJoint {
        joint: JointSerial,
        spec: Box<JointRecord>,
    },
    AddFluid {
        spec: FluidRecord,
    },
    AddEmitter {
        spec: Box<EmitterRecord>,
    },
    /// One emission, whose bodies count up from `body`.
    Emit {
        emitter: usize,
        body: Serial,
        motion: MotionRecord,
    },
    EmitterRate {
        emitter: usize,
        rate: f64,
    },
    /// `None` removes it.
    SetFluid {
        fluid: usize,
        to: Option<FluidRecord>,
    },
    Move {
        body: Serial,
        to: MotionRecord,
    },
    SetKind {
        body: Serial,
        to: BodyWord,
    },
    Enable {
        body: Serial,
        enabled: bool,
    },
    Wake {
        body: Serial,
    },
    Fetch {
        body: Serial,
    },
    /// `shape` is its place among the body's.
    Surface {
        body: Serial,
        shape: usize,
        to: SurfaceRecord,
    },
    SurfaceEffects {
        body: Serial,
        shape: usize,
        to: EffectsRecord,
    },
    PassOneWay {
        body: Serial,
        passes: bool,
    },
    Impulse {
        body: Serial,
        #[serde(with = "pair")]
        linear: Vec2,
        #[serde(default, skip_serializing_if = "is_zero")]
        angular: f32,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unless_asleep: bool,
    },
    Force {
        body: Serial,
        #[serde(with = "pair")]
        linear: Vec2,
        #[serde(default, skip_serializing_if = "is_zero")]
        angular: f32,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unless_asleep: bool,
    },
    Explode {
        #[serde(with = "pair")]
        position: Vec2,
        radius: f32,
        impulse: f32,
    },
    Walk {
        body: Serial,
        direction: f32,
    },
    Jump {
        body: Serial,
    },
    Drop {
        body: Serial,
    },
    RemoveJoint {
        joints: BTreeSet<JointSerial>,
    },
    Limits {
        joints: BTreeSet<JointSerial>,
        to: [f32; 2],
    },
    MoveTarget {
        joints: BTreeSet<JointSerial>,
        to: MotionRecord,
    },
    /// Of a body, or else of the scene.
    Counter {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        body: Option<Serial>,
        name: String,
        value: f64,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        add: bool,
    },
}

impl Input {
    pub fn motor(joints: impl IntoIterator<Item = JointSerial>, motor: Motor) -> Input {
        let (enabled, speed, max_force) =
            (Some(motor.enabled.is_on()), Some(motor.speed), Some(motor.max_force));
        Input::Motor { joints: joints.into_iter().collect(), enabled, speed, max_force }
    }

    /// Whether a world may use further features after it.
    pub fn may_add_needs(&self) -> bool {
        use Input::*;
        use Property::{Friction, Restitution, RollingResistance, SurfaceSpeed};
        match self {
            Set { to, .. } => {
                matches!(to, Friction(_) | Restitution(_) | SurfaceSpeed(_) | RollingResistance(_))
            }
            Spawn { .. } | CaseEdit { .. } | AddBody { .. } | AddJoint { .. } | AddEmitter { .. } => true,
            Motor { .. } | Spring { .. } | Limits { .. } => true,
            SetKind { .. } | Surface { .. } | SurfaceEffects { .. } => true,
            _ => false,
        }
    }

    /// The ticks a second that it sets, if it does.
    pub fn rate(&self) -> Option<f64> {
        match self {
            Input::Rate { hz } => Some((*hz).into()),
            Input::CaseEdit { edit } => edit["hz"].as_f64().filter(|&hz| Edit::Rate(hz).check().is_ok()),
            _ => None,
        }
    }

    /// Whether it asks for a fresh engine of the kind that is running.
    pub fn is_rebuild(&self) -> bool {
        matches!(self, Input::CaseEdit { edit } if edit == "rebuild")
    }

    /// Whether it leaves no trace of `earlier`, if that came just before it.
    pub fn overwrites(&self, earlier: &Input) -> bool {
        matches!(
            (self, earlier),
            (Input::Drag { .. }, Input::Drag { .. }) | (Input::Focus { .. }, Input::Focus { .. })
        )
    }

    /// The same for a world that calls its bodies and joints otherwise. `None` if that lacks one that it needs.
    pub fn renumbered(
        mut self,
        body: impl Fn(Serial) -> Option<Serial>,
        joint: impl Fn(JointSerial) -> Option<JointSerial>,
    ) -> Option<Input> {
        use Input::*;
        let renumber = |serial: &mut Serial| body(*serial).map(|new| *serial = new);
        match &mut self {
            Spawn { body, joint: first, .. } => {
                renumber(body)?;
                *first = joint(*first)?;
            }
            Grab { body, .. } | Throw { body, .. } | Delete { body, .. } | Set { body, .. } => {
                renumber(body)?
            }
            AddBody { body, .. } | Emit { body, .. } | Fetch { body } | Wake { body } => renumber(body)?,
            Move { body, .. } | SetKind { body, .. } | Enable { body, .. } => renumber(body)?,
            Surface { body, .. } | SurfaceEffects { body, .. } | PassOneWay { body, .. } => renumber(body)?,
            Impulse { body, .. } | Force { body, .. } => renumber(body)?,
            Walk { body, .. } | Jump { body } | Drop { body } => renumber(body)?,
            Counter { body, .. } => body.iter_mut().try_for_each(renumber)?,
            AddEmitter { spec } => spec.on.iter_mut().try_for_each(renumber)?,
            AddJoint { joint: own, spec } => {
                spec.a.iter_mut().chain(&mut spec.b).try_for_each(renumber)?;
                for serial in spec.joints.iter_mut().flatten().chain([own]) {
                    *serial = joint(*serial)?;
                }
            }
            Motor { joints, .. }
            | Spring { joints, .. }
            | SetJoint { joints, .. }
            | RemoveJoint { joints }
            | Limits { joints, .. }
            | MoveTarget { joints, .. } => *joints = joints.iter().copied().filter_map(joint).collect(),
            Drag { .. }
            | Release
            | Key { .. }
            | Gravity { .. }
            | BounceThreshold { .. }
            | Rate { .. }
            | Focus { .. }
            | Swap { .. } => {}
            CaseEdit { .. } | Explode { .. } | AddFluid { .. } | SetFluid { .. } | EmitterRate { .. } => {}
        }
        Some(self)
    }
}

fn is_zero(number: &f32) -> bool {
    number.to_bits() == 0
}
