//! What stands for the recorder without the feature `scenes`: it keeps nothing.

use enginebay_world::{Invalid, World};

use crate::Factory;
use crate::simulation::Change;

#[derive(Default)]
pub(crate) struct Locator {}

#[derive(Clone, Default)]
pub(crate) struct Recorder {}

impl Recorder {
    #[inline]
    pub(crate) fn change<T>(
        &mut self,
        world: &mut World,
        _: Change,
        make: impl FnOnce(&mut World) -> Result<T, Invalid>,
    ) -> Result<T, Invalid> {
        make(world)
    }

    pub(crate) fn note_engine(&mut self, _: &World, _: &Factory) {}

    pub(crate) fn note_failed_step(&mut self, _: &str) {}

    pub(crate) fn note_tick(&mut self, _: &World) {}

    pub(crate) fn mark(&mut self) -> Recorder {
        Recorder {}
    }

    pub(crate) fn go_to(&mut self, _: &Recorder) {}
}
