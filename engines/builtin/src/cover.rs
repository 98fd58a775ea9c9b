//! Keeping each shape's box in the broad phase around all that the shape may reach in a step.

use crate::Builtin;
use crate::broad::Sort;
use crate::crew::Trays;
use crate::math::Aabb;
use crate::table::{BodyIx, ShapeIx};

/// Bodies.
const CHUNK: usize = 256;

/// The shapes that have outgrown their boxes, with their new ones.
pub type Refits = Trays<Vec<(ShapeIx, Aabb)>>;

impl Builtin {
    /// Fits the boxes of the awake bodies' shapes to where they may get in `horizon` seconds.
    pub(crate) fn cover_awake_bodies(&mut self, horizon: f32) {
        let (mut refits, mut crew) = (std::mem::take(&mut self.refits), self.crew.take());
        crew.ranges_into(self.bodies.awake.len(), CHUNK, &mut refits, |range, refits| {
            for &body in &self.bodies.awake[range] {
                for shape in self.shapes.list(self.bodies.table[body].first_shape) {
                    refits.extend(self.refit(body, shape, horizon).map(|fat| (shape, fat)));
                }
            }
        });
        for (shape, fat) in refits.iter_mut().flat_map(|refits| refits.drain(..)) {
            self.broad.set_box(shape, Sort::Mover, fat);
        }
        (self.refits, self.crew) = (refits, crew);
    }

    /// Fits the boxes of one body's shapes to where they are.
    pub(crate) fn cover(&mut self, body: BodyIx) {
        let sort = if self.bodies.table[body].can_move() { Sort::Mover } else { Sort::Wall };
        for shape in self.shapes.list(self.bodies.table[body].first_shape) {
            if let Some(fat) = self.refit(body, shape, 0.0) {
                self.broad.set_box(shape, sort, fat);
            }
        }
    }

    #[inline]
    fn refit(&self, body: BodyIx, index: ShapeIx, horizon: f32) -> Option<Aabb> {
        let (motion, shape) = (&self.bodies.motions[body], &self.shapes.table[index]);
        let (travel, turn) = (motion.velocity * horizon, (motion.spin.abs() * horizon).min(1.0));
        let bounds = self.shapes.bounds(index, &motion.pose).grown(shape.skin + turn * shape.swing);
        self.broad.refit(index, &bounds, travel, shape.size)
    }
}
