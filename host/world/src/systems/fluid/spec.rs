//! A fluid as it is asked for.

use enginebay_api::Vec2;

use crate::invalid::{Checked, bounded_not_negative, bounded_vector};
use crate::{Bounds, Color};

/// The most fluids that a world may have.
pub const MAX_FLUIDS: usize = 100;

/// Water or air: it drags and buoys up the dynamic bodies in it, and is not moved by them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FluidSpec {
    /// Where it is; `None` is everywhere. Where fluids overlap, the later one displaces the earlier.
    pub region: Option<Bounds>,
    /// Kilograms a square metre, as for shapes.
    pub density: f32,
    /// The fluid's velocity.
    pub current: Vec2,
    /// By default, that of water. A fluid that is everywhere is not drawn.
    pub color: Option<Color>,
}

impl Default for FluidSpec {
    /// Still, everywhere, and twice as dense as a shape is by default, which therefore floats half under.
    fn default() -> Self {
        FluidSpec { region: None, density: 2.0, current: Vec2::ZERO, color: None }
    }
}

impl FluidSpec {
    pub(crate) fn check(&self) -> Checked {
        self.region.map_or(Ok(()), |region| region.check("region"))?;
        bounded_not_negative("density", self.density)?;
        bounded_vector("current", self.current)
    }
}
