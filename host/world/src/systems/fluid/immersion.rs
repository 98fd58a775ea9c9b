//! How much of a shape lies in a rectangle, exactly.
//!
//! Clamping every point of an outline to the rectangle gives an outline of the part inside. So each edge and
//! arc is cut where it crosses the line of a side; the pieces inside count as they are, the others become
//! straight runs along the sides, and Green's theorem sums them. The runs along the sides are the waterline.

use std::f64::consts::{PI, TAU};

use enginebay_api::{Rotation, ShapeDef, Vec2};

use crate::core::mass::{self, point};
use crate::polygon::{Point, along, cross, dot, minus};
use crate::{Bounds, MinMax, ShellSort};

/// The submerged part of a body, along the world's axes and measured from the body's centre.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Immersion {
    pub area: f64,
    /// The area times its centroid.
    pub moment: Point,
    /// The integrals of 1, s and s² across the waterline, where s is the lever of an upward force. The first
    /// is the area gained for each metre that the body sinks.
    pub waterline: [f64; 3],
}

impl Immersion {
    /// Adds the part of a shape that lies in `region`. `up` is a unit vector, or zero.
    pub fn add(&mut self, shape: &ShapeDef, position: Vec2, rotation: Rotation, region: Bounds, up: Point) {
        let around = Bounds::of_shape(shape, position, rotation);
        if region.contains(around.min) && region.contains(around.max) {
            let (area, [x, y]) = mass::area_and_moment(shape);
            let (cos, sin) = (f64::from(rotation.cos), f64::from(rotation.sin));
            self.area += area;
            self.moment = along(self.moment, [cos * x - sin * y, sin * x + cos * y], 1.0);
        } else if region.overlaps(around) {
            let [min, max] = [region.min, region.max].map(|corner| minus(point(corner), point(position)));
            Clipper { min, max, up, sum: self }.outline(shape, rotation);
        }
    }
}

struct Clipper<'a> {
    min: Point,
    max: Point,
    up: Point,
    sum: &'a mut Immersion,
}

impl Clipper<'_> {
    fn outline(&mut self, shape: &ShapeDef, rotation: Rotation) {
        let (core, radius) = (shape.core(), f64::from(shape.radius));
        let at = |i: usize| point(rotation.apply(core[i % core.len()]));
        if core.len() == 1 {
            return self.arc(at(0), radius, 0.0, TAU);
        }
        for i in 0..core.len() {
            let (a, b, c) = (at(i), at(i + 1), at(i + 2));
            if radius == 0.0 {
                self.edge(a, b);
                continue;
            }
            let (edge, next) = (minus(b, a), minus(c, b));
            let facing = libm::atan2(-edge[0], edge[1]);
            self.edge(on_circle(a, radius, facing), on_circle(b, radius, facing));
            let turn = if core.len() == 2 {
                PI
            } else {
                libm::atan2(cross(edge, next), dot(edge, next)).at_least(0.0)
            };
            self.arc(b, radius, facing, turn);
        }
    }

    /// Each side's axis, and its place on that axis.
    fn sides(&self) -> [(usize, f64); 4] {
        [(0, self.min[0]), (0, self.max[0]), (1, self.min[1]), (1, self.max[1])]
    }

    fn edge(&mut self, a: Point, b: Point) {
        let way = minus(b, a);
        let mut cuts = self.sides().map(|(axis, side)| (side - a[axis]) / way[axis]);
        for_each_piece(&mut cuts, 1.0, |from, to| {
            self.chord(along(a, way, from), along(a, way, to), along(a, way, (from + to) / 2.0));
        });
    }

    fn arc(&mut self, center: Point, radius: f64, start: f64, turn: f64) {
        // A side that misses the circle gives NaN, which is no cut.
        let mut cuts = self.sides().map(|(axis, side)| {
            let (toward, spread) = (axis as f64 * PI / 2.0, libm::acos((side - center[axis]) / radius));
            [toward - spread, toward + spread].map(|angle| (angle - start).rem_euclid(TAU))
        });
        for_each_piece(cuts.as_flattened_mut(), turn, |from, to| {
            let (middle, half) = (start + (from + to) / 2.0, (to - from) / 2.0);
            let at = |angle| on_circle(center, radius, angle);
            if self.chord(at(start + from), at(start + to), at(middle)) {
                // The circular segment between the chord and the arc.
                let (sin, cos) = libm::sincos(half);
                let (area, half_chord) = (radius * radius * (half - sin * cos), radius * sin);
                let about_center =
                    on_circle([0.0; 2], 2.0 / 3.0 * (half_chord * half_chord * half_chord), middle);
                self.sum.area += area;
                self.sum.moment = along(along(self.sum.moment, center, area), about_center, 1.0);
            }
        });
    }

    /// Adds the clamped chord of a piece that crosses no side, and returns whether the piece is inside.
    fn chord(&mut self, a: Point, b: Point, middle: Point) -> bool {
        let clamp = |p: Point| [0, 1].map(|axis| p[axis].clamp(self.min[axis], self.max[axis]));
        let (a, b, is_inside) = (clamp(a), clamp(b), clamp(middle) == middle);
        let area = cross(a, b) / 2.0;
        self.sum.area += area;
        self.sum.moment = along(self.sum.moment, along(a, b, 1.0), area / 3.0);
        if !is_inside {
            let (s, t) = (cross(a, self.up), cross(b, self.up));
            let gains = [s - t, (s * s - t * t) / 2.0, (s * s * s - t * t * t) / 3.0];
            self.sum.waterline.iter_mut().zip(gains).for_each(|(sum, gain)| *sum += gain);
        }
        is_inside
    }
}

fn on_circle(center: Point, radius: f64, angle: f64) -> Point {
    let (sin, cos) = libm::sincos(angle);
    along(center, [cos, sin], radius)
}

/// Visits the pieces into which those `cuts` that lie between zero and `end` divide that span.
fn for_each_piece(cuts: &mut [f64], end: f64, mut visit: impl FnMut(f64, f64)) {
    cuts.shell_sort_by(f64::total_cmp);
    let mut from = 0.0;
    for to in cuts.iter().copied().filter(|&cut| cut > 0.0 && cut < end).chain([end]) {
        visit(std::mem::replace(&mut from, to), to);
    }
}

#[cfg(test)]
mod tests {
    use enginebay_api::Geometry;

    use super::*;
    use crate::Convex;

    #[test]
    fn every_shape_in_any_rectangle_agrees_with_counting_small_squares() {
        let (a, b) = (Vec2::new(0.3, -0.4), Vec2::new(1.1, 0.5));
        let vertices = &[a, b, Vec2::new(-0.2, 0.9), Vec2::new(-0.7, 0.1)];
        let shapes = [
            Geometry::Circle { center: a, radius: 0.7 },
            Geometry::Capsule { a, b, radius: 0.4 },
            Geometry::Polygon { vertices, radius: 0.0 },
            Geometry::Polygon { vertices, radius: 0.5 },
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for shape in shapes.map(ShapeDef::new).iter().cycle().take(60) {
            let (position, rotation) = (Vec2::new(30.0, -7.0), Rotation::new(random.f32() * 7.0));
            let mut vector = |size: f32| Vec2::new(random.f32(), random.f32()) * size;
            let min = position - vector(2.5);
            let region = Bounds { min, max: min + vector(4.5) };
            let immersion = |position| {
                let mut immersion = Immersion::default();
                immersion.add(shape, position, rotation, region, [0.0, 1.0]);
                immersion
            };

            let (size, mut area, mut moment) = (region.max - min, 0.0, [0.0; 2]);
            let cell = f64::from(size.x * size.y) / 160_000.0;
            for i in 0..160_000 {
                let share = |step: i32| (step as f32 + 0.5) / 400.0;
                let p = min - position + Vec2::new(size.x * share(i % 400), size.y * share(i / 400));
                if Convex::point(p).separation(&Convex::new(shape, Vec2::ZERO, rotation)).distance <= 0.0 {
                    (area, moment) = (area + cell, along(moment, point(p), cell));
                }
            }
            let exact = immersion(position);
            assert!((exact.area - area).abs() < 4e-3, "{exact:?} against {area}");
            assert!(minus(exact.moment, moment).iter().all(|gap| gap.abs() < 4e-3), "{exact:?}, {moment:?}");

            let [lower, higher] = [-1.0, 1.0].map(|way| immersion(position + Vec2::Y * (way / 1024.0)).area);
            assert!((exact.waterline[0] - (lower - higher) * 512.0).abs() < 0.02, "{exact:?}");
        }
    }
}
