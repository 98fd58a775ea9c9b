//! What cloth and soft bodies share: particles in columns from the left and rows from the top.

use enginebay_api::Vec2;
use enginebay_world::BodySpec;

use super::{Part, Single, extent};
use crate::build::body::Prototype;
use crate::build::counts::Counts;
use crate::build::quantity::area;
use crate::error::{Built, require};
use crate::format::{Count, Pair};

/// A neighbour of a particle: its name, and how many columns right and rows down it is.
pub type Neighbour = (&'static str, isize, usize);

pub const SIDES: [Neighbour; 2] = [("right", 1, 0), ("down", 0, 1)];
pub const DIAGONALS: [Neighbour; 2] = [("down_right", 1, 1), ("down_left", -1, 1)];

pub struct Lattice {
    pub particle: BodySpec,
    pub columns: usize,
    pub rows: usize,
    /// To the next column, and to the next row down.
    step: Vec2,
    /// The row that is level with the entry's position.
    pub level: f32,
}

impl Lattice {
    /// Particles that do not turn are the default where only their centres are joined: they would roll for ever.
    pub fn new(
        [columns, rows]: [Count; 2],
        spacing: Option<Pair>,
        turns: bool,
        prototype: &Prototype,
    ) -> Built<Lattice> {
        let problem = "needs a shape for its particles: give the entry a `circle`, for example";
        require(!prototype.spec.shapes.is_empty(), "", problem)?;
        let particle =
            BodySpec { fixed_rotation: prototype.fixed_rotation.unwrap_or(!turns), ..prototype.spec.clone() };
        let bounds = extent(&Single(particle.clone()), 0.0).bounds;
        let spacing =
            spacing.map_or(Ok(bounds.max - bounds.min), |it| area(it, prototype.units, "spacing"))?;
        let step = Vec2::new(spacing.x, -spacing.y * prototype.units.up());
        Ok(Lattice { particle, columns: columns.0 as usize, rows: rows.0 as usize, step, level: 0.0 })
    }

    pub fn counts(&self, neighbours: &[Neighbour]) -> Counts {
        let (columns, rows) = (self.columns as u64, self.rows as u64);
        let joints = neighbours
            .iter()
            .map(|&(_, right, down)| (columns - right.unsigned_abs() as u64) * (rows - down as u64));
        Counts { joints: joints.sum(), ..Counts::one(&self.particle).times(columns * rows) }
    }

    pub fn part(&self, index: usize) -> Part<'_> {
        let (column, row) = ((index % self.columns) as f32, (index / self.columns) as f32);
        let across = column - (self.columns - 1) as f32 / 2.0;
        Part {
            body: &self.particle,
            position: Vec2::new(across * self.step.x, (row - self.level) * self.step.y),
            angle: 0.0,
        }
    }

    pub fn name(&self, index: usize) -> String {
        format!("{}.{}", index % self.columns, index / self.columns)
    }

    /// Each particle with each of these neighbours that it has, and the neighbour's name.
    pub fn pairs(&self, neighbours: &[Neighbour]) -> impl Iterator<Item = (usize, usize, &'static str)> {
        (0..self.columns * self.rows).flat_map(move |index| {
            neighbours.iter().filter_map(move |&(name, right, down)| {
                let (column, row) =
                    ((index % self.columns).checked_add_signed(right)?, index / self.columns + down);
                (column < self.columns && row < self.rows).then_some((
                    index,
                    row * self.columns + column,
                    name,
                ))
            })
        })
    }
}
