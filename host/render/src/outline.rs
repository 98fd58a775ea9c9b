//! A shape in the picture's own coordinates.

use crate::Pixel;

/// Everything within `radius` of a point, a line or a convex polygon of either winding.
#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub core: &'a [Pixel],
    pub radius: f64,
}

impl Outline<'_> {
    /// The top left and bottom right corners of a box around it.
    #[inline]
    pub fn corners(&self) -> (Pixel, Pixel) {
        let (mut min, mut max) = (self.core[0], self.core[0]);
        for p in &self.core[1..] {
            min = Pixel::new(if p.x < min.x { p.x } else { min.x }, if p.y < min.y { p.y } else { min.y });
            max = Pixel::new(if p.x > max.x { p.x } else { max.x }, if p.y > max.y { p.y } else { max.y });
        }
        let radius = Pixel::new(self.radius, self.radius);
        (min - radius, max + radius)
    }

    /// Where each edge starts, and the vector to its end. A line has one edge, and a point one of no length.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (Pixel, Pixel)> {
        let core = self.core;
        let count = if core.len() == 2 { 1 } else { core.len() };
        (0..count).map(move |i| (core[i], *core.get(i + 1).unwrap_or(&core[0]) - core[i]))
    }

    /// What turns the `perp` of a polygon's edges outward: 1 or -1.
    #[inline]
    pub fn outward(&self) -> f64 {
        let across = self.core[self.core.len() / 2 + 1] - self.core[0];
        -(self.core[1] - self.core[0]).perp().dot(across).signum()
    }

    /// The signed distance from a point, which is negative inside.
    pub fn distance(&self, point: Pixel) -> f64 {
        let outward = (self.core.len() > 2).then(|| self.outward());
        let (mut nearest, mut inside) = (f64::INFINITY, true);
        for (start, edge) in self.edges() {
            let offset = point - start;
            let along = (offset.dot(edge) / edge.dot(edge).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            nearest = nearest.min((offset - edge * along).length());
            inside &= outward.is_some_and(|sign| sign * edge.perp().dot(offset) <= 0.0);
        }
        (if inside { -nearest } else { nearest }) - self.radius
    }
}
