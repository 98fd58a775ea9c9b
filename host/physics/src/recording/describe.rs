//! From a game's change of a world to the input that repeats it.

use std::collections::BTreeSet;

use enginebay_api::{BodyId, Grab, JointId, Push, ShapeId};
use enginebay_world::{CounterChange, Edit, Explosion, World};

use super::Input;
use super::bodies::{BodyRecord, BodyWord, EffectsRecord, MotionRecord, SurfaceRecord};
use super::joints::JointRecord;
use super::systems::{EmitterRecord, FluidRecord};
use crate::simulation::Change;

impl Input {
    /// `world` is as it is just before the change. `None` if that names something which is gone, and so does nothing.
    pub(super) fn of(change: Change, world: &World) -> Option<Input> {
        let (next_body, next_joint) = world.next_common_serials();
        Some(match change {
            Change::Edit(&edit) => return Input::of_edit(edit, world),
            Change::AddBody(spec) => Input::AddBody { body: next_body, spec: BodyRecord::of(spec)?.into() },
            Change::AddJoint(spec) => {
                let spec = JointRecord::of(spec, |id| world.serial_of(id), |id| world.joint_serial_of(id))?;
                Input::AddJoint { joint: next_joint, spec: spec.into() }
            }
            Change::AddFluid(&spec) => Input::AddFluid { spec: FluidRecord::of(spec) },
            Change::AddEmitter(spec) => Input::AddEmitter { spec: EmitterRecord::of(spec)?.into() },
            Change::Emit(emitter, motion) => {
                Input::Emit { emitter: emitter.index(), body: next_body, motion: MotionRecord::of(motion) }
            }
            Change::Key(key, down) => Input::Key { key, down },
        })
    }

    fn of_edit(edit: Edit, world: &World) -> Option<Input> {
        let body = |id: BodyId| world.serial_of(id);
        let joints = |id: JointId| Some(BTreeSet::from([world.joint_serial_of(id)?]));
        let shape = |id: ShapeId| world.shape(id).and_then(|(owner, place)| Some((body(owner.id())?, place)));
        Some(match edit {
            Edit::RemoveBody(id) => Input::Delete { body: body(id)?, linked: false },
            Edit::Move(id, to) => Input::Move { body: body(id)?, to: MotionRecord::of(to) },
            Edit::Kind(id, kind) => Input::SetKind { body: body(id)?, to: BodyWord::of(kind)? },
            Edit::Enable(id, enabled) => Input::Enable { body: body(id)?, enabled },
            Edit::Set(id, to) => Input::Set { body: body(id)?, linked: false, to },
            Edit::Surface(id, to) => {
                shape(id).map(|(body, shape)| Input::Surface { body, shape, to: SurfaceRecord::of(to) })?
            }
            Edit::SurfaceEffects(id, to) => {
                let (body, shape) = shape(id)?;
                Input::SurfaceEffects { body, shape, to: EffectsRecord::of(to) }
            }
            Edit::PassOneWay(id, passes) => Input::PassOneWay { body: body(id)?, passes },
            Edit::Wake(id) => Input::Wake { body: body(id)? },
            Edit::Impulse(Push { body: id, linear, angular, wake }) => {
                Input::Impulse { body: body(id)?, linear, angular, unless_asleep: !wake.is_on() }
            }
            Edit::Force(Push { body: id, linear, angular, wake }) => {
                Input::Force { body: body(id)?, linear, angular, unless_asleep: !wake.is_on() }
            }
            Edit::Explode(Explosion { position, radius, impulse }) => {
                Input::Explode { position, radius, impulse }
            }
            Edit::Walk(id, direction) => Input::Walk { body: body(id)?, direction },
            Edit::Jump(id) => Input::Jump { body: body(id)? },
            Edit::Drop(id) => Input::Drop { body: body(id)? },
            Edit::RemoveJoint(id) => Input::RemoveJoint { joints: joints(id)? },
            Edit::SetJoint(id, to) => Input::SetJoint { joints: joints(id)?, to },
            Edit::MoveTarget(id, to) => Input::MoveTarget { joints: joints(id)?, to: MotionRecord::of(to) },
            Edit::Motor(id, motor) => Input::motor(joints(id)?, motor),
            Edit::Limits(id, to) => Input::Limits { joints: joints(id)?, to },
            Edit::Spring { joint, hz, damping } => Input::Spring { joints: joints(joint)?, hz, damping },
            Edit::Gravity(gravity) => Input::Gravity { gravity },
            Edit::BounceThreshold(speed) => Input::BounceThreshold { speed },
            Edit::Rate(hz) => Input::Rate { hz: hz as f32 },
            // Grabbing a body that is gone lets go of any other.
            Edit::Grab(Grab { body: id, anchor, target }) => {
                body(id).map_or(Input::Release, |body| Input::Grab { body, anchor, target })
            }
            Edit::Drag(target) => Input::Drag { target },
            Edit::Release => Input::Release,
            Edit::Focus(point) => Input::Focus { point },
            Edit::Counter(owner, name, change) => {
                let (CounterChange::Set(value) | CounterChange::Add(value)) = change;
                let body = if let Some(id) = owner { Some(body(id)?) } else { None };
                Input::Counter {
                    body,
                    name: name.to_string(),
                    value,
                    add: matches!(change, CounterChange::Add(_)),
                }
            }
            // Only conformance cases make these, and their edits are recorded whole.
            Edit::Switch(..) | Edit::NoLimits(_) | Edit::Rest(..) | Edit::Settings(_) => return None,
            Edit::Fetch(serial) => Input::Fetch { body: world.common_serial(serial) },
            Edit::EmitterRate(emitter, rate) => Input::EmitterRate { emitter: emitter.index(), rate },
            Edit::Fluid(fluid, to) => Input::SetFluid { fluid, to: to.map(FluidRecord::of) },
        })
    }
}
