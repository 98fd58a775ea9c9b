//! The scene's `chunks`.

use enginebay_api::Vec2;
use enginebay_world::{ChunkSpec, Focus};

use super::names::{normalized, unknown};
use super::quantity::{length, size, vector};
use crate::Scene;
use crate::error::{Built, Fault};
use crate::format::{Chunks, NameOr};

/// Metres: about half of an ordinary view.
const USUAL_SIZE: f32 = 16.0;

pub fn cut(scene: Scene, written: &Chunks) -> Built<Scene> {
    let side = size(written.size, USUAL_SIZE, scene.units, "size")?;
    let spec = ChunkSpec {
        size: side,
        radius: size(written.radius, 2.0 * side, scene.units, "radius")?,
        margin: written.margin.map_or(Ok(side / 2.0), |margin| length(margin, scene.units, "margin"))?,
        focus: focus(&scene, written)?,
    };
    Ok(Scene { world: scene.world.with_chunks(spec)?, ..scene })
}

fn focus(scene: &Scene, written: &Chunks) -> Built<Focus> {
    let middle = scene.camera.map_or(Vec2::ZERO, |view| (view.min + view.max) / 2.0);
    // A run without a window has no view to move.
    let camera = scene.follow.map_or(Focus::Camera(middle), |follow| Focus::Body(follow.body));
    let name = match &written.focus {
        None => return Ok(camera),
        Some(NameOr::Other(point)) => return vector(*point, scene.units, "focus").map(Focus::Point),
        Some(NameOr::Name(name)) => normalized(name),
    };
    match scene.world.bodies().find(|body| body.name() == Some(&*name)) {
        Some(body) => Ok(Focus::Body(body.serial())),
        None if name.eq_ignore_ascii_case("camera") => Ok(camera),
        None => {
            let known = ["camera"].into_iter().chain(scene.world.bodies().filter_map(|body| body.name()));
            Err(Fault::new("focus", unknown("body", &name, known, "; leave it out to follow the camera")))
        }
    }
}
