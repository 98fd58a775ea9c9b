//! What is done to a run between two ticks, in the form in which a recording holds it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use enginebay_api::{BodyId, BodyKind, Grab, JointDef, Motor, Vec2};
use enginebay_scene::{Scene, Units};
use enginebay_world::{Edit, JointProperty, JointSerial, Key, MotionChange, Property, Serial, World, pair};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::EngineChoice;

/// No run makes more bodies than this, and counting on from it cannot overflow.
const MOST_SERIAL: u64 = 1 << 53;

/// An entry of a tape: an input, and how many ticks had been taken before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub tick: u64,
    #[serde(flatten)]
    pub input: Input,
    /// Whether it stands for a change of the scene's text, and so is not needed once the run starts from that.
    #[serde(skip)]
    pub(crate) is_edit: bool,
    /// The simulated time at which it was given, once its tick has been worked out anew. Moving it from rate to rate
    /// would round it each time.
    #[serde(skip)]
    pub(crate) given_at: Option<f64>,
}

impl Entry {
    pub fn new(tick: u64, input: Input) -> Entry {
        Entry { tick, input, is_edit: false, given_at: None }
    }

    /// Whether the user has done it to the run, with the keys or the hand.
    pub(crate) fn is_drive(&self) -> bool {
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
    /// Moves the world onto another engine.
    Swap {
        engine: EngineChoice,
        /// Why the engine before it failed in the coming step, if that is the reason.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failure: Option<String>,
    },
}

impl Input {
    pub fn motor(joints: impl IntoIterator<Item = JointSerial>, motor: Motor) -> Input {
        let (enabled, speed, max_force) =
            (Some(motor.enabled.is_on()), Some(motor.speed), Some(motor.max_force));
        Input::Motor { joints: joints.into_iter().collect(), enabled, speed, max_force }
    }

    /// Whether a world may use further features after it.
    pub(crate) fn may_add_needs(&self) -> bool {
        use Property::{Friction, Restitution, RollingResistance, SurfaceSpeed};
        let is_material = matches!(
            self,
            Input::Set { to: Friction(_) | Restitution(_) | SurfaceSpeed(_) | RollingResistance(_), .. }
        );
        is_material || matches!(self, Input::Spawn { .. } | Input::Motor { .. } | Input::Spring { .. })
    }

    /// Whether it leaves no trace of `earlier`, if that came just before it.
    pub(crate) fn overwrites(&self, earlier: &Input) -> bool {
        matches!(
            (self, earlier),
            (Input::Drag { .. }, Input::Drag { .. }) | (Input::Focus { .. }, Input::Focus { .. })
        )
    }

    /// Refuses what no world could take.
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Input::Spawn { body, joint, entry } => {
                ensure!(body.0.max(joint.0) <= MOST_SERIAL, "`body` or `joint` is too large");
                ensure!(entry.is_object(), "`entry` must be an entry of a scene's `bodies`");
            }
            Input::Swap { engine: EngineChoice::Recorded(record), .. } => record.check()?,
            _ => self.edit(BodyId::WORLD, &JointDef::default()).map_or(Ok(()), |edit| edit.check())?,
        }
        Ok(())
    }

    /// What it does to one of the bodies or joints that it names, or else to the world.
    fn edit(&self, body: BodyId, joint: &JointDef) -> Option<Edit> {
        Some(match *self {
            Input::Grab { anchor, target, .. } => Edit::Grab(Grab { body, anchor, target }),
            Input::Drag { target } => Edit::Drag(target),
            Input::Release => Edit::Release,
            Input::Throw { velocity, .. } => {
                Edit::Move(body, MotionChange { velocity: Some(velocity), ..MotionChange::default() })
            }
            Input::Delete { .. } => Edit::RemoveBody(body),
            Input::Gravity { gravity } => Edit::Gravity(gravity),
            Input::Rate { hz } => Edit::Rate(hz.into()),
            Input::Set { to, .. } => Edit::Set(body, to),
            Input::Motor { enabled, speed, max_force, .. } => {
                let own = joint.motor;
                let (speed, max_force) = (speed.unwrap_or(own.speed), max_force.unwrap_or(own.max_force));
                Edit::Motor(
                    joint.id,
                    Motor { enabled: enabled.map_or(own.enabled, Into::into), speed, max_force },
                )
            }
            Input::Spring { hz, damping, .. } => Edit::Spring { joint: joint.id, hz, damping },
            Input::SetJoint { to, .. } => Edit::SetJoint(joint.id, to),
            Input::Focus { point } => Edit::Focus(point),
            Input::Spawn { .. } | Input::Key { .. } | Input::Swap { .. } => return None,
        })
    }

    /// `units` are those of the world's scene. After an error, a part of the input may have been done.
    pub(crate) fn apply(&self, world: &mut World, units: Units) -> Result<()> {
        let apply = |world: &mut World, body, joint: JointDef| {
            self.edit(body, &joint).map_or(Ok(()), |it| world.apply(it))
        };
        let bodies = match *self {
            Input::Spawn { body, joint, ref entry } => {
                return world.add_numbered((body, joint), |world| spawn(world, entry, units));
            }
            Input::Key { key, down } => {
                world.set_key(key, down);
                return Ok(());
            }
            Input::Set { body, linked, to: Property::Mass(total) } => {
                return share_mass(world, &bodies(world, body, linked), total);
            }
            Input::Motor { ref joints, .. }
            | Input::Spring { ref joints, .. }
            | Input::SetJoint { ref joints, .. } => {
                let named =
                    world.joints().filter(|it| joints.contains(&world.common_joint_serial(it.serial())));
                let named: Vec<_> = named.map(|joint| (*joint.def(), joint.label())).collect();
                // Those that refuse, as a weld does a motor, are passed over unless all do.
                let outcomes =
                    named.into_iter().map(|(def, label)| apply(world, BodyId::WORLD, def).context(label));
                return outcomes.reduce(Result::or).unwrap_or(Ok(()));
            }
            Input::Throw { body, .. } => {
                let is_movable = |&id: &BodyId| world.body(id).is_some_and(|body| body.is_movable());
                bodies(world, body, true).into_iter().filter(is_movable).collect()
            }
            Input::Delete { body, linked } | Input::Set { body, linked, .. } => bodies(world, body, linked),
            // Grabbing a body that is gone lets go of any other.
            Input::Grab { body, .. } => vec![world.locate(body).unwrap_or(BodyId::WORLD)],
            _ => vec![BodyId::WORLD],
        };
        Ok(bodies.into_iter().try_for_each(|id| apply(world, id, JointDef::default()))?)
    }
}

fn bodies(world: &World, serial: Serial, linked: bool) -> Vec<BodyId> {
    world.locate(serial).map_or(Vec::new(), |id| if linked { world.linked(id) } else { vec![id] })
}

fn spawn(world: &mut World, entry: &Value, units: Units) -> Result<()> {
    let mut scene = Scene::parse("{}", "")?;
    (scene.units, scene.world) = (units, std::mem::take(world));
    let added = scene.add(&json!({ "bodies": [entry] }).to_string(), "the spawned entry");
    *world = scene.world;
    added
}

/// Gives the bodies that mass together. Each keeps its share.
fn share_mass(world: &mut World, ids: &[BodyId], total: f32) -> Result<()> {
    let mass = |world: &World, id| {
        let properties = world.body(id).map(|body| body.properties());
        properties.filter(|it| it.kind == BodyKind::DYNAMIC).map_or(1.0, |it| it.mass)
    };
    let whole: f32 = ids.iter().map(|&id| mass(world, id)).sum();
    for &id in ids {
        world.apply(Edit::Set(id, Property::Mass(total * (mass(world, id) / whole))))?;
    }
    Ok(())
}
