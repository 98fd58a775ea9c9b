//! Emitters and their pools.

mod spec;

use crate::invalid::require;
use crate::{Invalid, World};
pub use spec::{EmitterId, EmitterSpec, MAX_EMITTERS, MAX_POOLED, MAX_RATE, MotionChange, Overrides, Spread};

impl World {
    /// Adds an emitter and warms its pool. Add it after the body that carries it, and before any chunks.
    pub fn add_emitter(&mut self, spec: &EmitterSpec) -> Result<EmitterId, Invalid> {
        spec.check()?;
        spec.body.check()?;
        require(spec.weight() <= MAX_POOLED.into(), "cap", "is above the limit")?;
        self.emitters.push(spec.clone());
        Ok(EmitterId(self.emitters.len() as u16 - 1))
    }
}
