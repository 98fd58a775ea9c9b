//! The energy that bodies hold.

use enginebay_world::World;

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
pub fn energy(world: &World) -> Energy {
    let gravity = world.settings().gravity;
    let potential = world.bodies().filter(|body| body.is_movable()).fold(0.0, |sum, body| {
        let (position, properties) = (body.state().position, body.properties());
        let fall =
            f64::from(gravity.x) * f64::from(position.x) + f64::from(gravity.y) * f64::from(position.y);
        sum - f64::from(properties.mass) * f64::from(properties.gravity_scale) * fall
    });
    Energy { kinetic: world.kinetic_energy(), potential }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::world_of;

    #[test]
    fn energy_follows_gravity_and_leaves_out_what_is_fixed() {
        let world = world_of(
            r#""gravity": [0, -10], "bodies": [{ "kind": "static", "circle": 1, "position": [9, 9] },
            { "circle": 1, "mass": 2, "position": [0, 5], "velocity": [3, 4], "gravity_scale": 0.5 }]"#,
        );
        assert_eq!(energy(&world), Energy { kinetic: 25.0, potential: 50.0 });
    }
}
