//! The scene's `camera`.

use enginebay_api::Vec2;
use enginebay_world::Bounds;

use super::names::{normalized, unknown};
use super::quantity::{area, vector};
use crate::error::{Built, Fault, require};
use crate::format::Camera;
use crate::{Follow, Scene};

/// Metres: the size of a view for which the scene gives none.
pub const USUAL_VIEW: Vec2 = Vec2::new(32.0, 20.0);

/// Sets the first view, once the world has the body that it may follow.
pub fn aim(scene: &mut Scene, written: &Camera) -> Built {
    let units = scene.units;
    let center = written.center.map(|center| vector(center, units, "center")).transpose()?;
    let size = written.size.map(|size| area(size, units, "size")).transpose()?;
    let (center, size) = match &written.follow {
        Some(name) => {
            let (name, bodies) = (normalized(name), || scene.world.bodies());
            let body = bodies().find(|body| body.name() == Some(&*name)).ok_or_else(|| {
                Fault::new("follow", unknown("body", &name, bodies().filter_map(|body| body.name()), ""))
            })?;
            let offset = vector(written.offset.unwrap_or_default(), units, "offset")?;
            scene.follow = Some(Follow { body: body.serial(), offset });
            (body.state().position + offset, size.unwrap_or(USUAL_VIEW))
        }
        None => {
            require(written.offset.is_none(), "offset", "needs a body to `follow`")?;
            let missing = |field| Fault::new(field, "is needed, unless the camera has a body to `follow`");
            (center.ok_or_else(|| missing("center"))?, size.ok_or_else(|| missing("size"))?)
        }
    };
    let view = Bounds { min: center - size / 2.0, max: center + size / 2.0 };
    scene.camera = Some(view);
    require(view.min.x < view.max.x && view.min.y < view.max.y, "size", "must be above zero")
}
