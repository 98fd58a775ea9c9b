//! The properties of a body that can be changed while it runs.

use std::sync::Arc;

use enginebay_api::{BodyId, BodyKind, Surface, Vec2};

use super::Core;
use super::body::check_movable;
use super::character::Character;
use super::mass::MassProperties;
use crate::SurfaceEffects;
use crate::invalid::{
    Checked, bounded, bounded_not_negative, bounded_vector, not_negative, positive, require,
};

/// One property of a body, with a value for it. Recordings hold it in its serialized form, which is permanent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "scenes", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "scenes", serde(rename_all = "snake_case"))]
pub enum Property {
    /// Of all its shapes, as is the restitution.
    Friction(f32),
    Restitution(f32),
    /// Kilograms. The inertia changes in proportion.
    Mass(f32),
    LinearDamping(f32),
    AngularDamping(f32),
    GravityScale(f32),
    Drag(Drag),
    /// Of its belts, or of all its shapes if it has none. See [`SurfaceEffects::speed`].
    SurfaceSpeed(f32),
    /// Of all its shapes.
    RollingResistance(f32),
    /// Of a body that is a character already.
    Character(Character),
}

impl Property {
    /// Whether any body could have this value.
    pub fn check(&self) -> Checked {
        match *self {
            Property::Friction(value) => bounded_not_negative("friction", value),
            Property::Restitution(value) => bounded_not_negative("restitution", value),
            Property::Mass(value) => positive("mass", value),
            Property::LinearDamping(value) => bounded_not_negative("linear_damping", value),
            Property::AngularDamping(value) => bounded_not_negative("angular_damping", value),
            Property::GravityScale(value) => bounded("gravity_scale", value),
            Property::Drag(drag) => drag.check(),
            Property::Character(character) => character.check(),
            Property::SurfaceSpeed(value) => bounded("surface_speed", value),
            Property::RollingResistance(value) => bounded_not_negative("rolling_resistance", value),
        }
    }
}

/// How fluids resist a body. The terms add up, each in proportion to the share of the body's area that is
/// submerged, and v is the velocity through the fluid. The default has no drag at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "scenes", derive(serde::Serialize, serde::Deserialize))]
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
    #[cfg_attr(feature = "scenes", serde(default, with = "crate::pair::optional"))]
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

impl Core {
    pub(super) fn set_property(&mut self, id: BodyId, property: Property) -> Checked {
        let Some(body) = self.bodies.get_mut(id) else { return Ok(()) };
        let mut properties = body.properties;
        match property {
            Property::Friction(friction) => return self.resurface(id, |it| Surface { friction, ..it }),
            Property::Restitution(restitution) => {
                return self.resurface(id, |it| Surface { restitution, ..it });
            }
            Property::SurfaceSpeed(speed) => {
                self.set_surface_speed(id, speed);
                return Ok(());
            }
            Property::RollingResistance(rolling_resistance) => {
                self.change_surface_effects(id, |_, old| SurfaceEffects { rolling_resistance, ..old });
                return Ok(());
            }
            Property::Character(character) => {
                return self.edit_character(id, |it| it.character = character).map(|()| self.wake(id));
            }
            Property::Mass(mass) => {
                require(properties.kind == BodyKind::DYNAMIC, "mass", "can be set only on a dynamic body")?;
                let inertia = properties.inertia * (mass / properties.mass);
                check_movable(MassProperties { mass, inertia, center: body.mass_center }, "mass")?;
                (properties.mass, properties.inertia) = (mass, inertia);
            }
            Property::LinearDamping(damping) => properties.linear_damping = damping,
            Property::AngularDamping(damping) => properties.angular_damping = damping,
            Property::GravityScale(scale) => {
                properties.gravity_scale = scale;
                self.revision += u64::from(body.character.is_some());
            }
            Property::Drag(drag) => body.drag = (drag != Drag::BLUNT).then(|| drag.into()),
        }
        if properties != body.properties {
            (body.properties, body.sync.properties_changed) = (properties, true);
            self.changes.list_body(body);
        }
        self.wake(id);
        Ok(())
    }

    fn resurface(&mut self, id: BodyId, change: impl Fn(Surface) -> Surface) -> Checked {
        // Once for all its shapes: a chain may have thousands, and each would search the world for sleepers.
        self.disturb(id);
        self.wake(id);
        if let Some(body) = self.bodies.get_mut(id) {
            self.changes.surfaces.extend(body.shapes.iter().map(|shape| shape.id));
            Arc::make_mut(&mut body.shapes).iter_mut().for_each(|it| it.surface = change(it.surface));
        }
        Ok(())
    }
}
