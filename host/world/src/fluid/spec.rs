//! A fluid, and how a body resists moving through one, as they are asked for.

use enginebay_api::Vec2;

use crate::invalid::{Checked, bounded, bounded_vector, not_negative};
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
    pub(super) fn check(&self) -> Checked {
        self.region.map_or(Ok(()), |region| region.check("region"))?;
        not_negative("density", self.density).and(bounded("density", self.density))?;
        bounded_vector("current", self.current)
    }
}

/// How fluids resist a body. The terms add up, each in proportion to the share of the body's area that is
/// submerged, and v is the velocity through the fluid. The default has no drag at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drag {
    /// A force of k v² against the velocity; in kg/m.
    pub k: f32,
    /// A force of ½ ρ v² Cd A against the velocity, where A is the body's width across the flow.
    pub cd: f32,
    /// Like `k`, for the part of the velocity along the body's x axis alone.
    pub forward: f32,
    /// Like `k`, for the part along its y axis.
    pub lateral: f32,
    /// A torque of this times the spin squared; in kg m². By default, it follows from `cd` and the body's size.
    pub angular: Option<f32>,
    /// Where the forces act, from the body's origin; by default, at the centre of mass. A point behind that
    /// turns the body into its flight, as an arrow's feathers do.
    pub point: Option<Vec2>,
}

impl Drag {
    /// What a body has unless it says otherwise.
    pub const BLUNT: Drag = Drag { k: 0.0, cd: 1.0, forward: 0.0, lateral: 0.0, angular: None, point: None };

    pub(crate) fn check(&self) -> Checked {
        not_negative("drag.k", self.k)?;
        not_negative("drag.cd", self.cd)?;
        not_negative("drag.forward", self.forward)?;
        not_negative("drag.lateral", self.lateral)?;
        not_negative("drag.angular", self.angular.unwrap_or(0.0))?;
        bounded_vector("drag.point", self.point.unwrap_or_default())
    }
}
