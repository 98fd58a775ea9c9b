//! The `grid`, `pyramid` and `stack` generators. Each cell of a grid may hold a pyramid or a stack.

use enginebay_api::Vec2;
use enginebay_world::Bounds;
use enginebay_world::Noise;

use crate::Units;
use crate::build::quantity::length;
use crate::error::{Built, require};
use crate::format::{self, Count, Object, Pair};

/// Metres. Places are summed in `f64`, so that a far body is as exact as `f32` allows.
type Offset = [f64; 2];

const APART: &str = "would put bodies in the same place; give a spacing that is not zero";

/// Where the copies of an entry stand: rows that are centred on its position and rise from it.
pub struct Rows {
    columns: u64,
    rows: u64,
    cell: Option<Offset>,
    stagger: f64,
    jitter: f64,
    pile: Pile,
    /// The sign of y that the view shows as up.
    up: f64,
}

/// What stands in each cell. A single copy is a stack of one.
#[derive(Clone, Copy)]
struct Pile {
    is_pyramid: bool,
    height: u64,
    spacing: Option<Offset>,
}

impl Rows {
    pub fn of(entry: &mut format::Body, units: Units) -> Built<Option<Rows>> {
        if entry.grid.is_none() && entry.pyramid.is_none() && entry.stack.is_none() {
            return Ok(None);
        }
        let metres =
            |written: f64, field| length(written, units, field).map(|_| written / units.pixels_per_metre);
        let spacing = |written: Option<Pair>, field| -> Built<Option<Offset>> {
            written.map(|pair| Ok([metres(pair.0[0], field)?, metres(pair.0[1], field)?])).transpose()
        };
        let count = |written: Option<Count>| written.map_or(1, |count| count.0 as u64);

        require(entry.pyramid.is_none() || entry.stack.is_none(), "stack", "cannot stand beside `pyramid`")?;
        let (height, step) = match (&entry.pyramid, &entry.stack) {
            (Some(Object(it)), _) => (Some(it.base), spacing(it.spacing, "pyramid.spacing")?),
            (_, Some(Object(it))) => (Some(it.count), spacing(it.spacing, "stack.spacing")?),
            _ => (None, None),
        };
        let grid = entry.grid.take().map(|Object(grid)| grid).unwrap_or_default();
        let jitter = metres(grid.jitter.unwrap_or(0.0), "grid.jitter")?;
        require(jitter >= 0.0, "grid.jitter", "must be zero or more")?;
        Ok(Some(Rows {
            columns: count(grid.columns),
            rows: count(grid.rows),
            cell: spacing(grid.spacing, "grid.spacing")?,
            stagger: metres(grid.stagger.unwrap_or(0.0), "grid.stagger")?,
            jitter,
            pile: Pile { is_pyramid: entry.pyramid.is_some(), height: count(height), spacing: step },
            up: units.up().into(),
        }))
    }

    pub fn count(&self) -> u64 {
        let Pile { is_pyramid, height, .. } = self.pile;
        (self.columns * self.rows).saturating_mul(if is_pyramid { height * (height + 1) / 2 } else { height })
    }

    pub fn key(&self) -> &'static str {
        match self.pile {
            _ if self.columns * self.rows > 1 => "grid",
            Pile { is_pyramid: true, .. } => "pyramid",
            Pile { height: 1, .. } => "grid",
            _ => "stack",
        }
    }

    /// Row by row from the lowest, and from left to right in each. `one` is the bounds of a copy.
    pub fn positions(self, origin: Vec2, one: Bounds) -> Built<impl Iterator<Item = Vec2>> {
        let Rows { columns, rows, cell, stagger, jitter, pile, up } = self;
        let size = [f64::from(one.max.x - one.min.x), f64::from(one.max.y - one.min.y)];
        let step = pile.step(size)?;
        let cell =
            cell.unwrap_or([0, 1].map(|axis| size[axis] + step[axis].abs() * (pile.height - 1) as f64));
        require((columns == 1 || cell[0] != 0.0) && (rows == 1 || cell[1] != 0.0), "grid.spacing", APART)?;

        let mut noise = Noise(0);
        Ok((0..rows * columns).flat_map(move |index| {
            let (row, column) = (index / columns, index % columns);
            let x = centred(column, columns) * cell[0] + (row % 2) as f64 * stagger + jitter * noise.signed();
            let y = row as f64 * cell[1] + jitter * noise.signed();
            pile.steps().map(move |[across, along]| {
                let (x, y) = (x + across * step[0], (y + along * step[1]) * up);
                Vec2::new((f64::from(origin.x) + x) as f32, (f64::from(origin.y) + y) as f32)
            })
        }))
    }
}

impl Pile {
    /// From one copy of this size to the next.
    fn step(self, size: Offset) -> Built<Offset> {
        let [x, y] = self.spacing.unwrap_or(if self.is_pyramid { size } else { [0.0, size[1]] });
        let (apart, field) = match self.is_pyramid {
            true => (x != 0.0 && y != 0.0, "pyramid.spacing"),
            false => (x != 0.0 || y != 0.0, "stack.spacing"),
        };
        require(apart || self.height == 1, field, APART).map(|()| [x, y])
    }

    /// Where each copy stands, counted in steps.
    fn steps(self) -> impl Iterator<Item = Offset> {
        (0..self.height).flat_map(move |row| {
            let (width, lean) = if self.is_pyramid { (self.height - row, 0.0) } else { (1, row as f64) };
            (0..width).map(move |column| [centred(column, width) + lean, row as f64])
        })
    }
}

fn centred(index: u64, count: u64) -> f64 {
    index as f64 - (count - 1) as f64 / 2.0
}
