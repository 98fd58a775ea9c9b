//! The energy that bodies hold.

use crate::Core;

/// Joules, of the bodies that can move. What springs hold is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Energy {
    pub kinetic: f64,
    /// In gravity, from zero at the origin.
    pub potential: f64,
}

impl Energy {
    pub fn total(self) -> f64 {
        self.kinetic + self.potential
    }
}

/// The energy of a world as it is now.
pub fn energy(world: &Core) -> Energy {
    let gravity = world.settings().gravity;
    let potential = world.bodies().filter(|body| body.is_movable()).fold(0.0, |sum, body| {
        let (position, properties) = (body.state().position, body.properties());
        let fall =
            f64::from(gravity.x) * f64::from(position.x) + f64::from(gravity.y) * f64::from(position.y);
        sum - f64::from(properties.mass) * f64::from(properties.gravity_scale) * fall
    });
    Energy { kinetic: world.kinetic_energy(), potential }
}
