//! Stands in for the actions without the feature `scenes`, where a world can have none.

use super::pool::Emitters;
use crate::core::needs::Needs;
use crate::{Core, EmitterId, Overrides};

#[derive(Clone, Debug, Default)]
pub(crate) struct Actions;

impl Actions {
    pub fn run(&mut self, _: &mut Core, _: &mut Emitters) {}

    pub fn observe(&mut self, _: &Core) {}

    pub fn spawns(&self) -> impl Iterator<Item = (EmitterId, Overrides)> {
        std::iter::empty()
    }

    pub fn add_needs(&self, _: &Core, _: &mut Needs) {}
}
