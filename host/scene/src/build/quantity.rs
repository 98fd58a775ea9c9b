//! Numbers of the file in SI, each refused by its field's name if a world could not use it.

use enginebay_api::Vec2;
use enginebay_world::{Bounds, MAX_MAGNITUDE};

use crate::Units;
use crate::error::{Built, Fault, require};
use crate::format::{Object, Pair, Region};

/// Metres, or metres a second.
pub fn length(written: f64, units: Units, field: &str) -> Built<f32> {
    let metres = units.length_to_si(written);
    require(metres.abs() <= MAX_MAGNITUDE, field, "must be at most ten million metres in size")?;
    Ok(metres)
}

pub fn vector(written: Pair, units: Units, field: &str) -> Built<Vec2> {
    Ok(units.direction(Vec2::new(length(written.0[0], units, field)?, length(written.0[1], units, field)?)))
}

/// A length above zero, or else the usual one.
pub fn size(written: Option<f64>, usual: f32, units: Units, field: &str) -> Built<f32> {
    let metres = written.map_or(Ok(usual), |it| length(it, units, field))?;
    require(metres > 0.0, field, "must be above zero").map(|()| metres)
}

/// A width and a height above zero.
pub fn area(written: Pair, units: Units, field: &str) -> Built<Vec2> {
    let size = vector(written, units.unmirrored(), field)?;
    require(size.x > 0.0 && size.y > 0.0, field, "must be above zero").map(|()| size)
}

pub fn region(written: &Option<Object<Region>>, units: Units, field: &str) -> Built<Option<Bounds>> {
    let read = |Object(written): &Object<Region>| {
        let (center, half) = (
            vector(written.center, units, "center")?,
            vector(written.size, units.unmirrored(), "size")? / 2.0,
        );
        let bounds = Bounds { min: center - half, max: center + half };
        require(bounds.min.x < bounds.max.x && bounds.min.y < bounds.max.y, "size", "must be above zero")?;
        Ok(bounds)
    };
    written.as_ref().map(read).transpose().map_err(|fault: Fault| fault.under(field))
}

/// A number of zero or more that no unit of the file affects, or else the usual one.
pub fn amount(written: Option<f64>, usual: f32, field: &str) -> Built<f32> {
    let amount = written.map_or(usual, |it| it as f32);
    require(amount.is_finite() && amount >= 0.0, field, "must be a finite number, zero or more")?;
    Ok(amount)
}

/// A number that is already in SI.
pub fn bounded(value: f32, field: &str) -> Built<f32> {
    require(value.abs() <= MAX_MAGNITUDE, field, "must be a finite number, at most ten million in size")?;
    Ok(value)
}

/// The least and the greatest that a random value may be.
pub fn range(written: Pair, to_si: impl Fn(f64) -> f32, field: &str) -> Built<[f32; 2]> {
    let [low, high] = written.0.map(to_si);
    require(bounded(low, field)? <= bounded(high, field)?, field, "must give the low value first")?;
    Ok([low, high])
}

/// By how much something is enlarged.
pub fn scale(factor: f32, field: &str) -> Built<f32> {
    require((1e-3..=1e3).contains(&factor), field, "must be above zero, from 0.001 to 1,000").map(|()| factor)
}
