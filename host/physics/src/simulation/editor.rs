//! The changes that a game makes to a simulation's world, each of which is recorded if the simulation is.

use enginebay_api::{BodyId, JointId};
use enginebay_world::{
    BodySpec, Edit, EmitterId, EmitterSpec, FluidSpec, Invalid, JointSpec, MotionChange, Overrides, Spawn,
    World,
};

use super::Simulation;
use crate::recording::Recorder;

/// A call of an [`Editor`], for the recorder to write down.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "scenes"), expect(dead_code))]
pub(crate) enum Change<'a> {
    Edit(&'a Edit),
    AddBody(&'a BodySpec),
    AddJoint(&'a JointSpec),
    AddFluid(&'a FluidSpec),
    AddEmitter(&'a EmitterSpec),
    Emit(EmitterId, MotionChange),
    #[cfg(feature = "scenes")]
    Key(enginebay_world::Key, bool),
}

/// Each method is the world's own of that name.
pub(crate) struct Editor<'s> {
    world: &'s mut World,
    recorder: &'s mut Recorder,
}

impl Simulation {
    #[inline]
    pub(crate) fn edit(&mut self) -> Editor<'_> {
        Editor { world: &mut self.world, recorder: &mut self.recorder }
    }
}

impl<'s> Editor<'s> {
    #[inline]
    pub fn apply(self, edit: Edit) -> Result<(), Invalid> {
        self.recorder.change(self.world, Change::Edit(&edit), |world| world.apply(edit))
    }

    pub fn add_body(self, spec: &BodySpec) -> Result<BodyId, Invalid> {
        self.recorder.change(self.world, Change::AddBody(spec), |world| world.add_body(spec))
    }

    pub fn add_joint(self, spec: &JointSpec) -> Result<JointId, Invalid> {
        self.recorder.change(self.world, Change::AddJoint(spec), |world| world.add_joint(spec))
    }

    pub fn add_fluid(self, spec: &FluidSpec) -> Result<(), Invalid> {
        self.recorder.change(self.world, Change::AddFluid(spec), |world| world.add_fluid(spec))
    }

    /// It must spawn single bodies, with no formation and no overrides.
    pub fn add_emitter(self, spec: &EmitterSpec) -> Result<EmitterId, Invalid> {
        self.recorder.change(self.world, Change::AddEmitter(spec), |world| world.add_emitter(spec))
    }

    pub fn spawn(self, emitter: EmitterId, motion: MotionChange) -> Result<Option<Spawn>, Invalid> {
        let overrides = Overrides { motion, ..Overrides::default() };
        self.recorder.change(self.world, Change::Emit(emitter, motion), |it| it.spawn(emitter, &overrides))
    }

    #[cfg(feature = "scenes")]
    pub fn set_key(self, key: enginebay_world::Key, down: bool) {
        let set = |world: &mut World| {
            world.set_key(key, down);
            Ok(())
        };
        // It is never refused.
        let _ = self.recorder.change(self.world, Change::Key(key, down), set);
    }

    /// For what has no effect on anything that is simulated.
    #[inline]
    pub fn unrecorded(self) -> &'s mut World {
        self.world
    }
}
