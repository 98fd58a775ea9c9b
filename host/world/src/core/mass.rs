//! Mass, centre and inertia from shapes. The host computes them, so every engine moves the same body.
//!
//! Each shape is a convex core grown by a radius. That is exactly: the core, a rectangle on each edge, and a
//! circular sector at each vertex. Moments are summed about the body's origin in `f64`.

use std::f64::consts::{PI, TAU};

use enginebay_api::{ShapeDef, Vec2};

use crate::polygon::{Point, along, cross, dot, minus};
use crate::{BodySpec, MinMax};

/// The radius of gyration, in metres, of a body that is given a mass but has no shape to spread it over.
const SHAPELESS_GYRATION: f64 = 0.5;

/// A centre nearer to the origin than this share of the radius of gyration is rounding noise.
const CENTRED: f64 = 1e-6;

/// A body's resistance to being moved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MassProperties {
    pub mass: f32,
    /// From the body's origin, in its frame.
    pub center: Vec2,
    /// About the centre.
    pub inertia: f32,
}

/// The integrals of 1, of position and of squared distance from the origin, over some matter.
#[derive(Clone, Copy, Default)]
struct Moments {
    mass: f64,
    first: Point,
    second: f64,
}

impl Moments {
    /// Adds a piece, given its centre and its squared radius of gyration about that.
    fn add(&mut self, mass: f64, [x, y]: Point, gyration_squared: f64) {
        self.mass += mass;
        self.first = [self.first[0] + mass * x, self.first[1] + mass * y];
        self.second += mass * (gyration_squared + x * x + y * y);
    }

    fn add_area(&mut self, shape: &ShapeDef, density: f64) {
        let (core, r) = (shape.core(), f64::from(shape.radius));
        let at = |i: usize| point(core[i % core.len()]);
        if core.len() == 1 {
            return self.add(density * PI * r * r, at(0), r * r / 2.0);
        }
        for i in 0..core.len() {
            let (a, b, c) = (at(i), at(i + 1), at(i + 2));
            let (edge, next) = (minus(b, a), minus(c, b));

            // The triangle that this edge makes with the first vertex.
            let (u, v) = (minus(a, at(0)), minus(b, at(0)));
            let centroid = along(at(0), [u[0] + v[0], u[1] + v[1]], 1.0 / 3.0);
            self.add(density * cross(u, v) / 2.0, centroid, (dot(u, u) + dot(v, v) + dot(edge, edge)) / 36.0);

            if r > 0.0 {
                let length = dot(edge, edge).sqrt();
                let normal = [edge[1] / length, -edge[0] / length];
                let middle = along(along(a, edge, 0.5), normal, r / 2.0);
                self.add(density * length * r, middle, (length * length + r * r) / 12.0);

                let turn = libm::atan2(cross(edge, next), dot(edge, next)).rem_euclid(TAU);
                let bisector = libm::atan2(normal[1], normal[0]) + turn / 2.0;
                let reach = 4.0 * r * libm::sin(turn / 2.0) / (3.0 * turn.at_least(f64::MIN_POSITIVE));
                let centroid = along(b, [libm::cos(bisector), libm::sin(bisector)], reach);
                self.add(density * turn * r * r / 2.0, centroid, r * r / 2.0 - reach * reach);
            }
        }
    }

    fn add_rod(&mut self, shape: &ShapeDef) {
        let (a, b) = (point(shape.vertices[0]), point(shape.vertices[1]));
        let length_squared = dot(minus(b, a), minus(b, a));
        self.add(length_squared.sqrt(), along(a, minus(b, a), 0.5), length_squared / 12.0);
    }
}

/// A shape's area, and that times its centroid.
pub(crate) fn area_and_moment(shape: &ShapeDef) -> (f64, Point) {
    let mut moments = Moments::default();
    moments.add_area(shape, 1.0);
    (moments.mass, moments.first)
}

/// The spec's own figures where it gives them, and the shapes' otherwise. The mass may come out as zero.
pub(crate) fn of(spec: &BodySpec) -> MassProperties {
    let sum = |add: &dyn Fn(&mut Moments, &ShapeDef, f32)| {
        let mut moments = Moments::default();
        spec.shapes.iter().for_each(|shape| add(&mut moments, &shape.def, shape.density));
        Some(moments).filter(|moments| moments.mass > 0.0)
    };
    let weighed = sum(&|moments, shape, density| moments.add_area(shape, density.into()));
    let mass = spec.mass.map_or(weighed.map_or(0.0, |moments| moments.mass), f64::from);

    // A given mass on weightless shapes is spread evenly over their area, or else along their segments.
    let spread = weighed
        .or_else(|| sum(&|moments, shape, _| moments.add_area(shape, 1.0)))
        .or_else(|| sum(&|moments, shape, _| moments.add_rod(shape)));
    let shapeless = ([0.0; 2], SHAPELESS_GYRATION * SHAPELESS_GYRATION);
    let (centroid, gyration_squared) = spread.map_or(shapeless, |moments| {
        let centroid = moments.first.map(|first| first / moments.mass);
        (centroid, moments.second / moments.mass - dot(centroid, centroid))
    });

    let is_noise = dot(centroid, centroid) < CENTRED * CENTRED * gyration_squared;
    let center = spec.center.map_or(if is_noise { [0.0; 2] } else { centroid }, point);
    let shift = minus(center, centroid);
    MassProperties {
        mass: mass as f32,
        center: Vec2::new(center[0] as f32, center[1] as f32),
        inertia: spec
            .inertia
            .unwrap_or((mass * (gyration_squared + dot(shift, shift))) as f32 * spec.inertia_scale),
    }
}

pub(crate) fn point(v: Vec2) -> Point {
    [v.x.into(), v.y.into()]
}

#[cfg(test)]
mod tests {
    use enginebay_api::Geometry;

    use super::*;
    use crate::Convex;
    use crate::ShapeSpec;

    fn body(geometry: Geometry, density: f32) -> BodySpec {
        BodySpec { shapes: vec![ShapeSpec::new(ShapeDef::new(geometry), density)], ..BodySpec::default() }
    }

    #[test]
    fn every_shape_agrees_with_counting_small_squares() {
        let (a, b) = (Vec2::new(0.3, -0.4), Vec2::new(1.1, 0.5));
        let vertices = &[a, b, Vec2::new(-0.2, 0.9), Vec2::new(-0.7, 0.1)];
        for geometry in [
            Geometry::Circle { center: a, radius: 0.7 },
            Geometry::Capsule { a, b, radius: 0.4 },
            Geometry::Polygon { vertices, radius: 0.0 },
            Geometry::Polygon { vertices, radius: 0.5 },
        ] {
            let spec = body(geometry, 3.0);
            let convex = Convex::new(&spec.shapes[0].def, Vec2::ZERO, enginebay_api::Rotation::IDENTITY);
            let mut counted = Moments::default();
            for cell in 0..640_000 {
                let p = Vec2::new((cell % 800) as f32, (cell / 800) as f32) * 0.005 - Vec2::splat(1.9987);
                if Convex::point(p).separation(&convex).distance <= 0.0 {
                    counted.add(3.0 * 0.005 * 0.005, point(p), 0.0);
                }
            }
            let center = counted.first.map(|first| first / counted.mass);
            let inertia = counted.second - counted.mass * dot(center, center);
            let exact = of(&spec);
            assert!((f64::from(exact.mass) / counted.mass - 1.0).abs() < 2e-3, "{geometry:?}");
            assert!((f64::from(exact.inertia) / inertia - 1.0).abs() < 4e-3, "{geometry:?}");
            assert!(minus(point(exact.center), center).iter().all(|gap| gap.abs() < 2e-3), "{geometry:?}");
        }
    }

    #[test]
    fn a_given_mass_is_spread_over_weightless_shapes() {
        let disc =
            BodySpec { mass: Some(8.0), ..body(Geometry::Circle { center: Vec2::X, radius: 2.0 }, 0.0) };
        assert_eq!(of(&disc), MassProperties { mass: 8.0, center: Vec2::X, inertia: 16.0 });

        let line = Geometry::Segment { a: Vec2::ZERO, b: Vec2::X * 2.0, previous: None, next: None };
        assert_eq!(of(&body(line, 1.0)).mass, 0.0);
        let rod = BodySpec { mass: Some(3.0), ..body(line, 1.0) };
        assert_eq!(of(&rod), MassProperties { mass: 3.0, center: Vec2::X, inertia: 1.0 });
    }
}
