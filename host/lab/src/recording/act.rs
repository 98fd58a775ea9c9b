//! What a user does to a world between two ticks, in the form in which a recording holds it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use enginebay_api::{BodyId, BodyKind, Grab, JointId, Motor, Vec2};
use enginebay_scene::{Scene, Units};
use enginebay_world::{Edit, JointSerial, Key, MotionChange, Property, Serial, World};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::EngineNote;

/// No run makes more bodies than this, and counting on from it cannot overflow.
const MOST_SERIAL: u64 = 1 << 53;

pub(crate) type Point = [f32; 2];

pub(crate) fn point(vector: Vec2) -> Point {
    [vector.x, vector.y]
}

fn vector([x, y]: Point) -> Vec2 {
    Vec2::new(x, y)
}

/// An act, and how many ticks had been taken before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamped {
    pub tick: u64,
    #[serde(flatten)]
    pub act: Act,
}

/// In metres, kilograms, seconds and radians. Bodies and joints go by serial number, and an act on one that is
/// gone does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Act {
    Grab {
        body: Serial,
        anchor: Point,
        target: Point,
    },
    Drag {
        target: Point,
    },
    Release,
    Throw {
        body: Serial,
        velocity: Point,
    },
    /// An entry of a scene's `bodies`, in that scene's units, whose bodies count up from `body`, and joints
    /// from `joint`.
    Spawn {
        body: Serial,
        joint: JointSerial,
        entry: Value,
    },
    Delete {
        body: Serial,
        linked: bool,
    },
    Key {
        key: Key,
        down: bool,
    },
    Gravity {
        gravity: Point,
    },
    Rate {
        hz: f32,
    },
    Set {
        body: Serial,
        linked: bool,
        to: Property,
    },
    Motor {
        joints: BTreeSet<JointSerial>,
        enabled: bool,
        speed: f32,
        max_force: f32,
    },
    Spring {
        joints: BTreeSet<JointSerial>,
        hz: Option<f32>,
        damping: f32,
    },
    /// Where the view is, for chunks that follow it.
    Focus {
        point: Point,
    },
    /// Only files hold these: it is a lane's own business, and no world's.
    Swap {
        engine: EngineNote,
        /// Why the engine before it failed in the coming step, if that is the reason.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failure: Option<String>,
    },
}

impl Act {
    /// Whether it changes what things are like, rather than what happens to them.
    pub fn is_tuning(&self) -> bool {
        use Act::*;
        matches!(self, Gravity { .. } | Rate { .. } | Set { .. } | Motor { .. } | Spring { .. })
    }

    /// Whether a world may use further features after it.
    pub fn may_add_needs(&self) -> bool {
        let is_material =
            matches!(self, Act::Set { to: Property::Friction(_) | Property::Restitution(_), .. });
        is_material || matches!(self, Act::Spawn { .. } | Act::Motor { .. } | Act::Spring { .. })
    }

    /// Whether it leaves no trace of `earlier`, if that came just before it.
    pub fn overwrites(&self, earlier: &Act) -> bool {
        matches!(
            (self, earlier),
            (Act::Drag { .. }, Act::Drag { .. }) | (Act::Focus { .. }, Act::Focus { .. })
        )
    }

    /// Refuses what no world could take.
    pub fn check(&self) -> Result<()> {
        match self {
            Act::Spawn { body, joint, entry } => {
                ensure!(body.0.max(joint.0) <= MOST_SERIAL, "`body` or `joint` is too large");
                ensure!(entry.is_object(), "`entry` must be an entry of a scene's `bodies`");
            }
            Act::Swap { engine, .. } => engine.check()?,
            _ => self.edit(BodyId::WORLD, JointId::default()).map_or(Ok(()), |edit| edit.check())?,
        }
        Ok(())
    }

    /// What it does to one of the bodies or joints that it names, or else to the world.
    fn edit(&self, body: BodyId, joint: JointId) -> Option<Edit> {
        Some(match *self {
            Act::Grab { anchor, target, .. } => {
                Edit::Grab(Grab { body, anchor: vector(anchor), target: vector(target) })
            }
            Act::Drag { target } => Edit::Drag(vector(target)),
            Act::Release => Edit::Release,
            Act::Throw { velocity, .. } => {
                Edit::Move(body, MotionChange { velocity: Some(vector(velocity)), ..MotionChange::default() })
            }
            Act::Delete { .. } => Edit::RemoveBody(body),
            Act::Gravity { gravity } => Edit::Gravity(vector(gravity)),
            Act::Rate { hz } => Edit::Rate(hz.into()),
            Act::Set { to, .. } => Edit::Set(body, to),
            Act::Motor { enabled, speed, max_force, .. } => {
                Edit::Motor(joint, Motor { enabled: enabled.into(), speed, max_force })
            }
            Act::Spring { hz, damping, .. } => Edit::Spring { joint, hz, damping },
            Act::Focus { point } => Edit::Focus(vector(point)),
            Act::Spawn { .. } | Act::Key { .. } | Act::Swap { .. } => return None,
        })
    }

    /// `units` are those of the world's scene. After an error, a part of the input may have been done.
    pub(crate) fn apply(&self, world: &mut World, units: Units) -> Result<()> {
        let apply =
            |world: &mut World, body, joint| self.edit(body, joint).map_or(Ok(()), |it| world.apply(it));
        let bodies = match *self {
            Act::Spawn { body, joint, ref entry } => {
                return world.add_numbered((body, joint), |world| spawn(world, entry, units));
            }
            Act::Key { key, down } => {
                world.set_key(key, down);
                return Ok(());
            }
            Act::Set { body, linked, to: Property::Mass(total) } => {
                return share_mass(world, &bodies(world, body, linked), total);
            }
            Act::Motor { ref joints, .. } | Act::Spring { ref joints, .. } => {
                let named =
                    world.joints().filter(|it| joints.contains(&world.common_joint_serial(it.serial())));
                let named: Vec<_> = named.map(|joint| (joint.def().id, joint.label())).collect();
                // Those that refuse, as a weld does a motor, are passed over unless all do.
                let outcomes =
                    named.into_iter().map(|(id, label)| apply(world, BodyId::WORLD, id).context(label));
                return outcomes.reduce(Result::or).unwrap_or(Ok(()));
            }
            Act::Throw { body, .. } => {
                let is_movable = |&id: &BodyId| world.body(id).is_some_and(|body| body.is_movable());
                bodies(world, body, true).into_iter().filter(is_movable).collect()
            }
            Act::Delete { body, linked } | Act::Set { body, linked, .. } => bodies(world, body, linked),
            // Grabbing a body that is gone lets go of any other.
            Act::Grab { body, .. } => vec![world.locate(body).unwrap_or(BodyId::WORLD)],
            _ => vec![BodyId::WORLD],
        };
        Ok(bodies.into_iter().try_for_each(|id| apply(world, id, JointId::default()))?)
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
