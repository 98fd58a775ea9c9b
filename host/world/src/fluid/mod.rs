//! Drag and buoyancy.

mod spec;

use crate::World;
use crate::invalid::{Checked, require};
pub use spec::{Drag, FluidSpec, MAX_FLUIDS};

impl World {
    pub fn add_fluid(&mut self, spec: &FluidSpec) -> Checked {
        spec.check()?;
        require(self.fluids.len() < MAX_FLUIDS, "fluids", "are more than the limit of 100")?;
        self.fluids.push(*spec);
        Ok(())
    }
}
