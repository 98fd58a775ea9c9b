//! The `grid` and `pyramid` generators. With both, each cell of the grid holds a pyramid.

use enginebay_api::{Rotation, Vec2};
use enginebay_world::{BodySpec, Bounds};

use crate::Units;
use crate::error::{Built, require};
use crate::format::{Count, Grid, Pair, Pyramid};

/// Metres. Places are summed in `f64`, so that a far body is as exact as `f32` allows.
type Offset = [f64; 2];

/// Where the copies of a body stand: rows that are centred on its position and rise from it.
pub struct Pattern {
    columns: u64,
    rows: u64,
    cell: Offset,
    stagger: f64,
    jitter: f64,
    /// The pyramid in each cell; a base of one is a single body.
    base: u64,
    brick: Offset,
    /// The sign of y that the view shows as up.
    up: f64,
}

impl Pattern {
    pub fn new(
        grid: Option<Grid>,
        pyramid: Option<Pyramid>,
        body: &BodySpec,
        units: Units,
    ) -> Built<Option<Self>> {
        if grid.is_none() && pyramid.is_none() {
            return Ok(None);
        }
        let metres = |written: f64, field| {
            super::length(written, units, field).map(|_| written / units.pixels_per_metre)
        };
        let spacing = |written: Option<Pair>, touching: Offset, field| match written {
            Some(pair) => metres(pair.0[0], field).and_then(|x| Ok([x, metres(pair.0[1], field)?])),
            None => Ok(touching),
        };
        let count = |written: Option<Count>| written.map_or(1, |count| count.0 as u64);

        let size = size(body);
        let base = count(pyramid.as_ref().map(|pyramid| pyramid.base));
        let brick = spacing(pyramid.and_then(|pyramid| pyramid.spacing), size, "pyramid.spacing")?;
        require(base == 1 || (brick[0] != 0.0 && brick[1] != 0.0), "pyramid.spacing", APART)?;

        let grid = grid.unwrap_or_default();
        let (columns, rows) = (count(grid.columns), count(grid.rows));
        let touching = [0, 1].map(|axis| size[axis] + brick[axis].abs() * (base - 1) as f64);
        let cell = spacing(grid.spacing, touching, "grid.spacing")?;
        require((columns == 1 || cell[0] != 0.0) && (rows == 1 || cell[1] != 0.0), "grid.spacing", APART)?;
        let stagger = metres(grid.stagger.unwrap_or(0.0), "grid.stagger")?;
        let jitter = metres(grid.jitter.unwrap_or(0.0), "grid.jitter")?;
        require(jitter >= 0.0, "grid.jitter", "must be zero or more")?;

        let up = if units.y_down { -1.0 } else { 1.0 };
        Ok(Some(Pattern { columns, rows, cell, stagger, jitter, base, brick, up }))
    }

    pub fn count(&self) -> u64 {
        (self.columns * self.rows).saturating_mul(self.base * (self.base + 1) / 2)
    }

    pub fn field(&self) -> &'static str {
        if self.columns * self.rows > 1 { "grid" } else { "pyramid" }
    }

    /// Row by row from the lowest, and from left to right in each.
    pub fn places(&self, origin: Vec2) -> impl Iterator<Item = Vec2> {
        let centred = |index: u64, count: u64| index as f64 - (count - 1) as f64 / 2.0;
        let cells = (0..self.rows * self.columns).map(move |cell| {
            let (row, column) = (cell / self.columns, cell % self.columns);
            let x = centred(column, self.columns) * self.cell[0] + (row % 2) as f64 * self.stagger;
            [x + self.jitter * noise(2 * cell), row as f64 * self.cell[1] + self.jitter * noise(2 * cell + 1)]
        });
        cells.flat_map(move |[x, y]| {
            (0..self.base).flat_map(move |row| {
                (0..self.base - row).map(move |column| {
                    let x = x + centred(column, self.base - row) * self.brick[0];
                    let y = (y + row as f64 * self.brick[1]) * self.up;
                    Vec2::new((f64::from(origin.x) + x) as f32, (f64::from(origin.y) + y) as f32)
                })
            })
        })
    }
}

const APART: &str = "would put bodies in the same place; give a spacing that is not zero";

/// The width and height of a body as it is turned.
fn size(body: &BodySpec) -> Offset {
    let rotation = Rotation::new(body.motion.angle);
    let bounds = body.shapes.iter().map(|shape| Bounds::of_shape(&shape.def, Vec2::ZERO, rotation));
    let size = bounds.reduce(Bounds::union).map_or(Vec2::ZERO, |bounds| bounds.max - bounds.min);
    [size.x.into(), size.y.into()]
}

/// The number at this place of the SplitMix64 sequence, from -1 to 1. It is part of the format: a scene must
/// give the same bodies for ever, which no library's generator promises.
fn noise(place: u64) -> f64 {
    let mut bits = (place + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits ^ (bits >> 31)) as i64 as f64 / i64::MAX as f64
}
