//! The `walls` generator: one body of up to four boxes, around an empty rectangle.

use enginebay_api::{BodyKind, Vec2};
use enginebay_world::{BodySpec, MinMax};

use super::Single;
use crate::build::body::Prototype;
use crate::build::quantity::{area, size};
use crate::error::{Built, require};
use crate::format::{Side, Walls};

/// A wall's thickness as a share of the room's longer side.
const USUAL_THICKNESS: f32 = 0.025;

pub fn new(written: Walls, prototype: &Prototype) -> Built<Single> {
    prototype.require_no_shape()?;
    let inside = area(written.size, prototype.units, "size")?;
    let thickness =
        size(written.thickness, USUAL_THICKNESS * inside.x.at_least(inside.y), prototype.units, "thickness")?;
    let is_closed = |side| !written.open.iter().flat_map(|open| &open.0).any(|open| open.0 == side);

    // The floor and the ceiling cover the corners.
    let [left, right] = [Side::Left, Side::Right].map(|side| if is_closed(side) { thickness } else { 0.0 });
    let (level, upright) = (Vec2::new(inside.x + left + right, thickness), Vec2::new(thickness, inside.y));
    let (x, y) = ((inside.x + thickness) / 2.0, (inside.y + thickness) / 2.0 * prototype.units.up());
    let sides = [
        (Side::Bottom, Vec2::new((right - left) / 2.0, -y), level),
        (Side::Left, Vec2::new(-x, 0.0), upright),
        (Side::Right, Vec2::new(x, 0.0), upright),
        (Side::Top, Vec2::new((right - left) / 2.0, y), level),
    ];
    let closed = sides.into_iter().filter(|&(side, ..)| is_closed(side));
    let body = prototype.with(closed.map(|(_, center, size)| prototype.rectangle(center, size)));
    require(!body.shapes.is_empty(), "open", "leaves no wall")?;
    Ok(Single(BodySpec { kind: prototype.kind.unwrap_or(BodyKind::STATIC), ..body }))
}
