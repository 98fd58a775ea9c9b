//! What a user does to a world between two ticks, in the form in which a recording holds it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use enginebay_api::{BodyId, BodyKind, JointDef, Motor, Vec2};
use enginebay_scene::Scene;
use enginebay_world::{Drag, JointSerial, Key, MAX_MAGNITUDE, Motion, Property, Serial, Settings, World};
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
        body: u64,
        anchor: Point,
        target: Point,
    },
    Drag {
        target: Point,
    },
    Release,
    Throw {
        body: u64,
        velocity: Point,
    },
    /// An entry of a scene's `bodies`, in that scene's units, whose bodies count up from `body`, and joints
    /// from `joint`.
    Spawn {
        body: u64,
        joint: u64,
        entry: Value,
    },
    Delete {
        body: u64,
        linked: bool,
    },
    Key {
        key: String,
        down: bool,
    },
    Gravity {
        gravity: Point,
    },
    Rate {
        hz: f32,
    },
    Set {
        body: u64,
        linked: bool,
        to: Trait,
    },
    Motor {
        joints: BTreeSet<u64>,
        enabled: bool,
        speed: f32,
        max_force: f32,
    },
    Spring {
        joints: BTreeSet<u64>,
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

/// A [`Property`], as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trait {
    Friction(f32),
    Restitution(f32),
    Mass(f32),
    LinearDamping(f32),
    AngularDamping(f32),
    GravityScale(f32),
    Drag { cd: f32, k: f32, forward: f32, lateral: f32, angular: Option<f32>, point: Option<Point> },
}

impl Trait {
    pub fn of(property: Property) -> Option<Trait> {
        Some(match property {
            Property::Friction(value) => Trait::Friction(value),
            Property::Restitution(value) => Trait::Restitution(value),
            Property::Mass(value) => Trait::Mass(value),
            Property::LinearDamping(value) => Trait::LinearDamping(value),
            Property::AngularDamping(value) => Trait::AngularDamping(value),
            Property::GravityScale(value) => Trait::GravityScale(value),
            Property::Drag(Drag { k, cd, forward, lateral, angular, point: at }) => {
                Trait::Drag { cd, k, forward, lateral, angular, point: at.map(point) }
            }
            _ => return None,
        })
    }

    fn property(self) -> Property {
        match self {
            Trait::Friction(value) => Property::Friction(value),
            Trait::Restitution(value) => Property::Restitution(value),
            Trait::Mass(value) => Property::Mass(value),
            Trait::LinearDamping(value) => Property::LinearDamping(value),
            Trait::AngularDamping(value) => Property::AngularDamping(value),
            Trait::GravityScale(value) => Property::GravityScale(value),
            Trait::Drag { cd, k, forward, lateral, angular, point } => {
                Property::Drag(Drag { k, cd, forward, lateral, angular, point: point.map(vector) })
            }
        }
    }
}

impl Act {
    /// Whether it changes what things are like, rather than what happens to them.
    pub fn is_tuning(&self) -> bool {
        use Act::*;
        matches!(self, Gravity { .. } | Rate { .. } | Set { .. } | Motor { .. } | Spring { .. })
    }

    /// Whether a world may use further features after it.
    pub fn may_add_needs(&self) -> bool {
        let is_material = matches!(self, Act::Set { to: Trait::Friction(_) | Trait::Restitution(_), .. });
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
        let bounded = |field: &str, numbers: &[f32]| {
            let is_bounded = numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE);
            ensure!(is_bounded, "`{field}` must be finite, and at most {MAX_MAGNITUDE} either way");
            Ok(())
        };
        match self {
            Act::Grab { anchor, target, .. } => bounded("anchor", anchor).and(bounded("target", target))?,
            Act::Drag { target } => bounded("target", target)?,
            Act::Throw { velocity, .. } => bounded("velocity", velocity)?,
            Act::Focus { point } => bounded("point", point)?,
            Act::Gravity { gravity } => bounded("gravity", gravity)?,
            Act::Rate { hz } => Settings { hz: (*hz).into(), ..Settings::default() }.check()?,
            Act::Spawn { body, joint, entry } => {
                ensure!(*body.max(joint) <= MOST_SERIAL, "`body` or `joint` is too large");
                ensure!(entry.is_object(), "`entry` must be an entry of a scene's `bodies`");
            }
            Act::Key { key, .. } => _ = Key::named(key)?,
            Act::Set { to, .. } => to.property().check()?,
            Act::Motor { speed, max_force, .. } => {
                bounded("speed", &[*speed])?;
                ensure!(
                    max_force.is_finite() && *max_force >= 0.0,
                    "`max_force` must be finite, from zero up"
                );
            }
            Act::Spring { hz, damping, .. } => {
                bounded("hz", hz.as_slice()).and(bounded("damping", &[*damping]))?;
                ensure!(hz.is_none_or(|hz| hz > 0.0), "`hz` must be above zero");
                ensure!(*damping >= 0.0, "`damping` must be zero or more");
            }
            Act::Swap { engine, .. } => engine.check()?,
            Act::Release | Act::Delete { .. } => {}
        }
        Ok(())
    }

    /// `blank` is the world's scene with an empty world. After an error, a part of the act may have been done.
    pub fn apply(&self, world: &mut World, blank: &Scene) -> Result<()> {
        let settings = *world.settings();
        match *self {
            Act::Grab { body, anchor, target } => match world.locate(Serial(body)) {
                Some(id) => world.hold(id, vector(anchor), vector(target)),
                None => world.release(),
            },
            Act::Drag { target } => world.drag(vector(target)),
            Act::Release => world.release(),
            Act::Throw { body, velocity } => {
                for id in bodies(world, body, true) {
                    if let Some(body) = world.body(id).filter(|body| body.is_movable()) {
                        world.set_motion(id, Motion { velocity: vector(velocity), ..body.motion() })?;
                    }
                }
            }
            Act::Spawn { body, joint, ref entry } => {
                world.add_numbered(Serial(body), JointSerial(joint), |world| {
                    let mut scene = blank.clone();
                    std::mem::swap(world, &mut scene.world);
                    let added = scene.add(&json!({ "bodies": [entry] }).to_string(), "the spawned entry");
                    std::mem::swap(world, &mut scene.world);
                    added
                })?
            }
            Act::Delete { body, linked } => {
                bodies(world, body, linked).into_iter().for_each(|id| world.remove_body(id))
            }
            Act::Key { ref key, down } => world.set_key(Key::named(key)?, down),
            Act::Gravity { gravity } => {
                world.set_settings(Settings { gravity: vector(gravity), ..settings })?
            }
            Act::Rate { hz } => world.set_settings(Settings { hz: hz.into(), ..settings })?,
            Act::Set { body, linked, to } => set(world, &bodies(world, body, linked), to.property())?,
            Act::Motor { joints: ref serials, enabled, speed, max_force } => {
                let motor = Motor { enabled: enabled.into(), speed, max_force };
                each_joint(world, serials, |world, def| Ok(world.set_motor(def.id, motor)?))?
            }
            Act::Spring { joints: ref serials, hz, damping } => {
                each_joint(world, serials, |world, def| Ok(world.set_spring(def.id, hz, damping)?))?
            }
            Act::Focus { point } => world.look_at(vector(point)),
            Act::Swap { .. } => {}
        }
        Ok(())
    }
}

fn bodies(world: &World, serial: u64, linked: bool) -> Vec<BodyId> {
    world.locate(Serial(serial)).map_or(Vec::new(), |id| if linked { world.linked(id) } else { vec![id] })
}

/// A mass is that of all the bodies together, and each keeps its share.
fn set(world: &mut World, ids: &[BodyId], property: Property) -> Result<()> {
    let mass = |world: &World, id| {
        let properties = world.body(id).map(|body| body.properties());
        properties.filter(|it| it.kind == BodyKind::DYNAMIC).map_or(1.0, |it| it.mass)
    };
    let whole: f32 = ids.iter().map(|&id| mass(world, id)).sum();
    for &id in ids {
        let own = match property {
            Property::Mass(total) => Property::Mass(total * (mass(world, id) / whole)),
            other => other,
        };
        world.set_property(id, own)?;
    }
    Ok(())
}

/// Passes over those that refuse, as a weld does a motor, unless all do.
fn each_joint(
    world: &mut World,
    serials: &BTreeSet<u64>,
    edit: impl Fn(&mut World, &JointDef) -> Result<()>,
) -> Result<()> {
    let chosen =
        world.joints().filter(|joint| serials.contains(&world.common_joint_serial(joint.serial()).0));
    let chosen: Vec<_> = chosen.map(|joint| (*joint.def(), joint.label())).collect();
    let outcomes = chosen.into_iter().map(|(def, label)| edit(world, &def).context(label));
    outcomes.reduce(Result::or).unwrap_or(Ok(()))
}
