//! The generators that copy an entry: `grid`, `pyramid`, `stack` and `scatter`.

mod free_space;
mod rows;
mod scatter;

use enginebay_world::{Bounds, Motion, World};

use super::counts::Counts;
use crate::error::{Built, Fault};
use crate::format::Object;
use crate::{Units, format};
use rows::Rows;
use scatter::Scatter;

/// Where one copy stands, how it moves, and how large it is.
#[derive(Clone, Copy)]
pub struct Place {
    pub motion: Motion,
    pub scale: f32,
}

/// The space that one copy takes, measured from its position.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bounds: Bounds,
    /// Of a circle around it, about the middle of its bounds.
    pub radius: f32,
}

pub enum Pattern {
    Rows(Rows),
    Scatter(Scatter),
}

impl Pattern {
    pub fn of(entry: &mut format::Body, units: Units) -> Built<Option<Pattern>> {
        let rows = Rows::of(entry, units)?;
        match (rows, &entry.scatter) {
            (rows, None) => Ok(rows.map(Pattern::Rows)),
            (Some(rows), Some(_)) => {
                Err(Fault::new("scatter", format!("cannot stand beside `{}`", rows.key())))
            }
            (None, Some(Object(written))) => {
                let scatter = Scatter::new(written, units).map_err(|fault| fault.under("scatter"))?;
                Ok(Some(Pattern::Scatter(scatter)))
            }
        }
    }

    pub fn key(&self) -> &'static str {
        match self {
            Pattern::Rows(rows) => rows.key(),
            Pattern::Scatter(_) => "scatter",
        }
    }

    /// How many copies it makes.
    pub fn count(&self) -> u64 {
        match self {
            Pattern::Rows(rows) => rows.count(),
            Pattern::Scatter(scatter) => scatter.count(),
        }
    }

    /// Of all the copies, given that of one.
    pub fn counts(&self, one: Counts) -> Counts {
        Counts { scatters: matches!(self, Pattern::Scatter(_)).into(), ..one.times(self.count()) }
    }

    /// `base` is the entry's own place, and `world` holds the entries before it.
    pub fn places(
        self,
        base: Place,
        extent: Extent,
        world: &World,
    ) -> Built<Box<dyn Iterator<Item = Place>>> {
        Ok(match self {
            Pattern::Rows(rows) => {
                let positions = rows.positions(base.motion.position, extent.bounds)?;
                Box::new(
                    positions
                        .map(move |position| Place { motion: Motion { position, ..base.motion }, ..base }),
                )
            }
            Pattern::Scatter(scatter) => Box::new(
                scatter.places(base, extent, world).map_err(|fault| fault.under("scatter"))?.into_iter(),
            ),
        })
    }
}
