//! Signed distances from sixteen points at once. Everything generic over `Simd` is `#[inline(always)]`: a
//! function left out of line would be compiled without the CPU's wide instructions.

use enginebay_api::MAX_VERTICES;
use fearless_simd::{f32x16, prelude::*};

use crate::Pixel;
use crate::outline::Outline;

pub trait DistanceField {
    /// Pixels from the shape's edge, negative inside. It never changes faster than the point moves.
    fn distance<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>) -> f32x16<S>;
}

pub struct Disc {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
}

impl DistanceField for Disc {
    #[inline(always)]
    fn distance<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        let (x, y) = (x - self.x, y - self.y);
        (x * x + y * y).sqrt() - self.radius
    }
}

/// A polygon with sharp corners, as the farthest of the lines that bound it.
pub struct Sharp {
    /// Each is a unit normal and an offset.
    lines: [[f32; 3]; MAX_VERTICES],
    count: usize,
}

impl Sharp {
    #[inline(always)]
    pub fn new(outline: &Outline) -> Sharp {
        let (mut lines, outward) = ([[0.0; 3]; MAX_VERTICES], outline.outward());
        for (line, (start, edge)) in lines.iter_mut().zip(outline.edges()) {
            let normal = edge.perp().unit() * outward;
            *line = [normal.x as f32, normal.y as f32, -normal.dot(start) as f32];
        }
        Sharp { lines, count: outline.core.len() }
    }
}

impl DistanceField for Sharp {
    #[inline(always)]
    fn distance<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        let mut farthest = f32x16::splat(x.simd, f32::MIN);
        for &[nx, ny, offset] in &self.lines[..self.count] {
            farthest = farthest.max(x * nx + (y * ny + offset));
        }
        farthest
    }
}

/// A capsule or a rounded polygon, by the nearest point of its core.
pub struct Rounded {
    edges: [Edge; MAX_VERTICES],
    count: usize,
    outward: f32,
    radius: f32,
}

#[derive(Clone, Copy, Default)]
struct Edge {
    start: [f32; 2],
    direction: [f32; 2],
    length: f32,
}

impl Rounded {
    #[inline(always)]
    pub fn new(outline: &Outline) -> Rounded {
        let (mut edges, mut count) = ([Edge::default(); MAX_VERTICES], 0);
        for (start, offset) in outline.edges() {
            let length = offset.length();
            let direction = if length > 0.0 { offset * length.recip() } else { Pixel::new(1.0, 0.0) };
            let [start, direction] = [start, direction].map(|p| [p.x as f32, p.y as f32]);
            edges[count] = Edge { start, direction, length: length as f32 };
            count += 1;
        }
        let outward = if count > 1 { outline.outward() as f32 } else { 0.0 };
        Rounded { edges, count, outward, radius: outline.radius as f32 }
    }
}

impl DistanceField for Rounded {
    #[inline(always)]
    fn distance<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        let mut nearest_squared = f32x16::splat(x.simd, f32::MAX);
        let mut farthest_line = f32x16::splat(x.simd, f32::MIN);
        for &Edge { start, direction: [dx, dy], length } in &self.edges[..self.count] {
            let (x, y) = (x - start[0], y - start[1]);
            let (along, across) = (x * dx + y * dy, y * dx - x * dy);
            let beyond = along - along.max(0.0).min(length);
            nearest_squared = nearest_squared.min(beyond * beyond + across * across);
            farthest_line = farthest_line.max(across * self.outward);
        }
        farthest_line.simd_lt(0.0).select(farthest_line, nearest_squared.sqrt()) - self.radius
    }
}

/// A point at a time and in `f64`, for shapes so large that `f32` would make their edges ragged.
impl DistanceField for Outline<'_> {
    #[inline(always)]
    fn distance<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        let (xs, ys, mut distances) = (x.to_array(), y.to_array(), [0.0; 16]);
        for (lane, distance) in distances.iter_mut().enumerate() {
            *distance = Outline::distance(self, Pixel::new(xs[lane].into(), ys[lane].into())) as f32;
        }
        f32x16::load_array(x.simd, distances)
    }
}
