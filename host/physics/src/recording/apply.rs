//! From an input to the changes of a world that it stands for.

use anyhow::{Context, Result, ensure};
use enginebay_api::{BodyId, BodyKind, Grab, JointDef, JointId, Motor, Push, ShapeId};
use enginebay_scene::{Scene, Units};
use enginebay_world::{
    CounterChange, CounterName, Edit, EmitterId, Explosion, MotionChange, Overrides, Property, Serial, World,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::joints::JointRecord;
use super::{EngineChoice, Input, Locator};

/// No run makes more bodies than this, and counting on from it cannot overflow.
const MOST_SERIAL: u64 = 1 << 53;

/// The ids of what an input acts on. Those that it has no use for name nothing.
#[derive(Default)]
struct Subject {
    body: BodyId,
    shape: ShapeId,
    joint: JointDef,
}

impl Input {
    /// Refuses what no world could take.
    pub fn check(&self) -> Result<()> {
        let check_new = |serial: u64| {
            ensure!(serial <= MOST_SERIAL, "`body` or `joint` is too large");
            Ok(())
        };
        match self {
            Input::Spawn { body, joint, entry } => {
                check_new(body.0.max(joint.0))?;
                ensure!(entry.is_object(), "`entry` must be an entry of a scene's `bodies`");
            }
            Input::AddBody { body, spec } => {
                check_new(body.0)?;
                World::default().add_body(&spec.spec()?)?;
            }
            Input::AddJoint { joint, spec } => {
                check_new(joint.0)?;
                spec.spec(Default::default(), Default::default())?;
            }
            Input::AddFluid { spec } => World::default().add_fluid(&spec.spec())?,
            Input::AddEmitter { spec } => _ = spec.spec(None)?,
            Input::Emit { body, .. } => check_new(body.0)?,
            Input::CaseEdit { edit } => _ = enginebay_scene::CaseEdit::deserialize(edit)?,
            Input::Counter { name, .. } => _ = name.parse::<CounterName>()?,
            Input::Swap { engine: Some(EngineChoice::Recorded(record)), .. } => record.check()?,
            Input::Swap { engine: None, failure } => ensure!(failure.is_some(), "a swap needs an `engine`"),
            _ => {}
        }
        Ok(self.edit(&Subject::default()).map_or(Ok(()), |edit| edit.check())?)
    }

    /// What it does to one of the things that it names, or else to the world. `None` if that is no plain edit.
    fn edit(&self, &Subject { body, shape, ref joint }: &Subject) -> Option<Edit> {
        let push = |linear, angular, unless_asleep: bool| Push {
            body,
            linear,
            angular,
            wake: (!unless_asleep).into(),
        };
        Some(match *self {
            Input::Grab { anchor, target, .. } => Edit::Grab(Grab { body, anchor, target }),
            Input::Drag { target } => Edit::Drag(target),
            Input::Release => Edit::Release,
            Input::Throw { velocity, .. } => {
                Edit::Move(body, MotionChange { velocity: Some(velocity), ..MotionChange::default() })
            }
            Input::Delete { .. } => Edit::RemoveBody(body),
            Input::Gravity { gravity } => Edit::Gravity(gravity),
            Input::BounceThreshold { speed } => Edit::BounceThreshold(speed),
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
            Input::SetFluid { fluid, ref to } => Edit::Fluid(fluid, to.as_ref().map(|it| it.spec())),
            Input::Move { ref to, .. } => Edit::Move(body, to.change()),
            Input::SetKind { to, .. } => Edit::Kind(body, to.tag()),
            Input::Enable { enabled, .. } => Edit::Enable(body, enabled),
            Input::Wake { .. } => Edit::Wake(body),
            Input::Surface { ref to, .. } => Edit::Surface(shape, to.surface()),
            Input::SurfaceEffects { ref to, .. } => Edit::SurfaceEffects(shape, to.effects()),
            Input::PassOneWay { passes, .. } => Edit::PassOneWay(body, passes),
            Input::Impulse { linear, angular, unless_asleep, .. } => {
                Edit::Impulse(push(linear, angular, unless_asleep))
            }
            Input::Force { linear, angular, unless_asleep, .. } => {
                Edit::Force(push(linear, angular, unless_asleep))
            }
            Input::Explode { position, radius, impulse } => {
                Edit::Explode(Explosion { position, radius, impulse })
            }
            Input::Walk { direction, .. } => Edit::Walk(body, direction),
            Input::Jump { .. } => Edit::Jump(body),
            Input::Drop { .. } => Edit::Drop(body),
            Input::RemoveJoint { .. } => Edit::RemoveJoint(joint.id),
            Input::Limits { to, .. } => Edit::Limits(joint.id, to),
            Input::MoveTarget { ref to, .. } => Edit::MoveTarget(joint.id, to.change()),
            Input::Counter { body: owner, ref name, value, add } => {
                let change = if add { CounterChange::Add(value) } else { CounterChange::Set(value) };
                Edit::Counter(owner.and(Some(body)), name.parse().ok()?, change)
            }
            Input::Spawn { .. } | Input::Key { .. } | Input::Swap { .. } | Input::Fetch { .. } => {
                return None;
            }
            Input::CaseEdit { .. } => return None,
            Input::AddBody { .. } | Input::AddJoint { .. } | Input::AddFluid { .. } => return None,
            Input::AddEmitter { .. } | Input::Emit { .. } | Input::EmitterRate { .. } => return None,
        })
    }

    /// `units` are those of the world's scene. After an error, a part of the input may have been done.
    pub(crate) fn apply(&self, world: &mut World, units: Units, locator: &mut Locator) -> Result<()> {
        use Input::*;
        let apply = |world: &mut World, subject| self.edit(&subject).map_or(Ok(()), |it| world.apply(it));
        let on_body = |world: &mut World, body| apply(world, Subject { body, ..Subject::default() });
        let mut group = |world: &World, serial, linked| {
            locator
                .body(world, serial)
                .map_or(Vec::new(), |id| if linked { world.linked(id) } else { vec![id] })
        };
        match *self {
            Set { body, linked, to: Property::Mass(total) } => {
                share_mass(world, &group(world, body, linked), total)?
            }
            Delete { body, linked } | Set { body, linked, .. } => {
                group(world, body, linked).into_iter().try_for_each(|id| on_body(world, id))?;
            }
            CaseEdit { ref edit } => enginebay_scene::CaseEdit::deserialize(edit)?.apply(world)?,
            Throw { body, .. } => {
                let mut ids = group(world, body, true);
                ids.retain(|&id| world.body(id).is_some_and(|body| body.is_movable()));
                ids.into_iter().try_for_each(|id| on_body(world, id))?;
            }
            // Grabbing a body that is gone lets go of any other.
            Grab { body, .. } => on_body(world, locator.body(world, body).unwrap_or(BodyId::WORLD))?,
            Move { body, .. }
            | SetKind { body, .. }
            | Enable { body, .. }
            | Wake { body }
            | PassOneWay { body, .. }
            | Impulse { body, .. }
            | Force { body, .. }
            | Walk { body, .. }
            | Jump { body }
            | Drop { body }
            | Counter { body: Some(body), .. } => {
                locator.body(world, body).map_or(Ok(()), |id| on_body(world, id))?;
            }
            Surface { body, shape, .. } | SurfaceEffects { body, shape, .. } => {
                let shape =
                    locator.body(world, body).and_then(|id| Some(world.body(id)?.shapes().get(shape)?.id));
                shape.map_or(Ok(()), |shape| apply(world, Subject { shape, ..Subject::default() }))?;
            }
            Motor { ref joints, .. }
            | Spring { ref joints, .. }
            | SetJoint { ref joints, .. }
            | RemoveJoint { ref joints }
            | Limits { ref joints, .. }
            | MoveTarget { ref joints, .. } => {
                let named = joints.iter().filter_map(|&serial| world.joint(locator.joint(world, serial)?));
                let mut named: Vec<_> = named.map(|joint| (*joint.def(), joint.label())).collect();
                named.sort_by_key(|(def, _)| def.id);
                // Those that refuse, as a weld does a motor, are passed over unless all do.
                let outcomes = named.into_iter().map(|(joint, label)| {
                    apply(world, Subject { joint, ..Subject::default() }).context(label)
                });
                outcomes.reduce(Result::or).unwrap_or(Ok(()))?;
            }
            Drag { .. }
            | Release
            | Gravity { .. }
            | BounceThreshold { .. }
            | Rate { .. }
            | Focus { .. }
            | Explode { .. }
            | SetFluid { .. }
            | Counter { body: None, .. } => apply(world, Subject::default())?,
            Key { key, down } => world.set_key(key, down),
            Fetch { body } => world.apply(Edit::Fetch(world.own_serial(body)))?,
            EmitterRate { emitter, rate } => {
                world.apply(Edit::EmitterRate(emitter_at(world, emitter)?, rate))?
            }
            Spawn { body, joint, ref entry } => {
                world.add_numbered((body, joint), |it| spawn(it, entry, units))?
            }
            AddBody { body, ref spec } => {
                let spec = spec.spec()?;
                locator.note_body(body, numbered_from(world, body, |it| it.add_body(&spec))?);
            }
            Emit { emitter, body, ref motion } => {
                let overrides = Overrides { motion: motion.change(), ..Overrides::default() };
                let emitter = emitter_at(world, emitter)?;
                let spawn = numbered_from(world, body, |it| it.spawn(emitter, &overrides))?;
                spawn.into_iter().for_each(|it| locator.note_body(world.common_serial(it.serial), it.id));
            }
            AddJoint { joint, ref spec } => {
                let Some((bodies, joints)) = ends(world, spec, locator) else { return Ok(()) };
                let (spec, meant) = (spec.spec(bodies, joints)?, (world.next_common_serials().0, joint));
                locator.note_joint(joint, world.add_numbered(meant, |it| it.add_joint(&spec))?);
            }
            AddFluid { ref spec } => world.add_fluid(&spec.spec())?,
            AddEmitter { ref spec } => {
                _ = world.add_emitter(&spec.spec(spec.on.map(|on| world.own_serial(on)))?)?
            }
            Swap { .. } => {}
        }
        Ok(())
    }
}

fn numbered_from<T>(world: &mut World, first: Serial, add: impl FnOnce(&mut World) -> T) -> T {
    world.add_numbered((first, world.next_common_serials().1), add)
}

fn emitter_at(world: &World, index: usize) -> Result<EmitterId> {
    Ok(world.emitter_specs().nth(index).with_context(|| format!("there is no emitter {index}"))?.0)
}

/// What a new joint joins. `None` if any of it is gone.
fn ends(world: &World, joint: &JointRecord, locator: &mut Locator) -> Option<([BodyId; 2], [JointId; 2])> {
    let [a, b] = [joint.a, joint.b].map(|end| end.map_or(Some(BodyId::WORLD), |it| locator.body(world, it)));
    let geared = match joint.joints {
        Some([first, second]) => [locator.joint(world, first)?, locator.joint(world, second)?],
        None => Default::default(),
    };
    Some(([a?, b?], geared))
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
