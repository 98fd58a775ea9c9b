//! A body's `fill`.

use std::sync::Arc;

use enginebay_api::{Geometry, Vec2};
use enginebay_world::{Fill, ShapeSpec};

use super::quantity::vector;
use crate::error::{Built, require};
use crate::{Units, format};

pub fn read(written: &format::Fill, shapes: &[ShapeSpec], units: Units) -> Built<Option<Arc<Fill>>> {
    let loops = match written {
        format::Fill::Chains(false) => return Ok(None),
        format::Fill::Chains(true) => closed_chains(shapes),
        format::Fill::Loops(loops) => {
            let points = |points: &Vec<_>| points.iter().map(|&point| vector(point, units, "fill")).collect();
            loops.0.iter().map(|it| points(&it.0)).collect::<Built<_>>()?
        }
    };
    require(!loops.is_empty(), "fill", "needs a `chain` that is `closed`, or a list of loops of points")?;
    Ok(Some(Arc::new(Fill { loops })))
}

/// The corners of each.
pub fn closed_chains(shapes: &[ShapeSpec]) -> Vec<Vec<Vec2>> {
    let chains = shapes.chunk_by(goes_on).filter(|chain| is_closed(chain));
    chains.map(|chain| chain.iter().map(|it| it.def.vertices[0]).collect()).collect()
}

/// Whether `b` is the segment after `a` in one chain.
pub fn goes_on(a: &ShapeSpec, b: &ShapeSpec) -> bool {
    let (
        Geometry::Segment { a: start, b: corner, next, .. },
        Geometry::Segment { a: from, b: end, previous, .. },
    ) = (a.def.geometry(), b.def.geometry())
    else {
        return false;
    };
    (from, next, previous) == (corner, Some(end), Some(start))
}

pub fn is_closed(chain: &[ShapeSpec]) -> bool {
    matches!(chain, [first, _, .., last] if goes_on(last, first))
}
