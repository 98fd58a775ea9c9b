//! Marks on the outlines of bodies: the solid side of a one-way shape, and the treads of a belt.

use std::f32::consts::{PI, TAU};

use enginebay_api::{BodyState, MAX_VERTICES, ONE_WAY_COSINE, Rotation, ShapeDef, ShapeKind, Vec2};
use enginebay_world::{Drawable, SurfaceEffects};

use crate::camera::Pose;
use crate::outline::Outline;
use crate::palette::{BELT, ONE_WAY, Paint};
use crate::{Camera, Canvas, Pixel};

/// Points: marks are from one to two times this far apart.
const SPACING: f64 = 16.0;
/// Seconds: a tread takes no less to reach the next one's place, or a fast belt would seem to run backward.
const LEAST_PERIOD: f32 = 0.1;
/// Points: half the width of a mark, and the width of the line along a solid side.
const MARK: f64 = 2.6;
const SIDE_WIDTH: f64 = 2.0;
/// Points: a body that reaches less far has no marks.
const LEAST_REACH: f64 = 7.0;
/// Radians in each straight piece of a rounded corner.
const ARC_PIECE: f32 = 0.2;
/// Pixels: an outline is hidden where another shape of its body lies this far outside it.
const PROBE: f64 = 0.75;
/// Of a body with more polygons than this in view, inner edges are marked too, as each mark would be tested against all.
const MOST_COVERING: usize = 300;

/// A straight piece of an outline, in its body's frame. The outside is on its right, with y up.
#[derive(Clone, Copy)]
struct Edge {
    start: Vec2,
    end: Vec2,
    /// A unit vector.
    outward: Vec2,
}

/// A shape's outline in the order of rising angle. A segment has one edge for each side.
fn edges(shape: &ShapeDef) -> impl Iterator<Item = Edge> {
    let (core, radius) = (shape.core(), shape.radius);
    let corner = move |i: usize| core[i % core.len()];
    let outward = move |i: usize| -(corner(i + 1) - corner(i)).direction().unwrap_or(Vec2::Y).perp();
    (0..core.len()).flat_map(move |i| {
        let (normal, next, around) = (outward(i), outward(i + 1), corner(i + 1));
        let (start, end) = (corner(i) + normal * radius, around + normal * radius);
        let turn = match core.len() {
            1 => TAU,
            2 => PI,
            _ => normal.cross(next).atan2(normal.dot(next)),
        };
        let pieces = if radius > 0.0 { (turn / ARC_PIECE).ceil() } else { 0.0 };
        let at = move |piece: f32| Rotation::new(turn * piece / pieces).apply(normal);
        let arc = (0..pieces as u32).map(|piece| piece as f32).map(move |piece| Edge {
            start: around + at(piece) * radius,
            end: around + at(piece + 1.0) * radius,
            outward: at(piece + 0.5),
        });
        (core.len() > 1).then_some(Edge { start, end, outward: normal }).into_iter().chain(arc)
    })
}

impl Edge {
    fn length(&self) -> f32 {
        (self.end - self.start).length()
    }
}

/// A shape that is in view.
struct Placed {
    /// Among its body's shapes.
    place: usize,
    core: [Pixel; MAX_VERTICES],
    count: usize,
    radius: f64,
    corners: (Pixel, Pixel),
}

impl Placed {
    fn covers(&self, at: Pixel) -> bool {
        let (min, max) = self.corners;
        (min.x..max.x).contains(&at.x)
            && (min.y..max.y).contains(&at.y)
            && Outline { core: &self.core[..self.count], radius: self.radius }.distance(at) < 0.0
    }
}

/// Draws the marks of a body whose shapes have these effects, at a simulated time.
pub(crate) fn draw(
    canvas: &mut Canvas,
    camera: &Camera,
    (drawable, effects): (&Drawable, &[SurfaceEffects]),
    state: &BodyState,
    time: f64,
) {
    if f64::from(drawable.reach) * camera.scale() < LEAST_REACH * canvas.density {
        return;
    }
    let pose = camera.pose(camera.to_pixel(state.position), state.angle);
    let solids = drawable.shapes.iter().enumerate().filter(|(_, shape)| !shape.sensor.is_on());
    let placed = solids.map(|(place, shape)| {
        let (core, count) = (shape.vertices.map(|vertex| pose.place(vertex)), shape.core().len());
        let radius = f64::from(shape.radius) * camera.scale();
        Placed { place, core, count, radius, corners: Outline { core: &core[..count], radius }.corners() }
    });
    let is_seen = |it: &Placed| {
        let (min, max) = it.corners;
        camera.sees((min + max) * 0.5, 0.5 * (max - min).length() + SPACING)
    };
    let in_view: Vec<_> = placed.filter(is_seen).collect();
    let mut polygons: Vec<_> = in_view.iter().filter(|shape| shape.count > 2).collect();
    if !(2..=MOST_COVERING).contains(&polygons.len()) {
        polygons.clear();
    }
    let mut painter = SurfacePainter { canvas, camera, pose, covering: &polygons, is_thin: false };
    // How far along its chain each segment starts, so that marks run on over the corners.
    let (mut next, mut along) = (0, 0.0);
    for &Placed { place, .. } in &in_view {
        let before = drawable.shapes[std::mem::replace(&mut next, place)..place].iter();
        along += before.map(|it| f64::from((it.vertices[1] - it.vertices[0]).length())).sum::<f64>();
        let (shape, SurfaceEffects { one_way, speed, .. }) = (&drawable.shapes[place], effects[place]);
        painter.is_thin = shape.kind == ShapeKind::SEGMENT;
        one_way.into_iter().for_each(|side| painter.solid_side(shape, side, along));
        speed.into_iter().for_each(|speed| painter.treads(shape, speed, time, along));
    }
}

struct SurfacePainter<'a> {
    canvas: &'a mut Canvas,
    camera: &'a Camera,
    pose: Pose,
    /// The shapes that may hide the outlines of others.
    covering: &'a [&'a Placed],
    /// Whether the shape is a segment, which has no inside to hold marks.
    is_thin: bool,
}

impl SurfacePainter<'_> {
    /// A line along the edges that hold things up, and under it arrows that point the way through.
    fn solid_side(&mut self, shape: &ShapeDef, side: Vec2, mut along: f64) {
        let (spacing, size) = (self.spacing(0.0) * 1.5, MARK * self.canvas.density);
        let (paint, up) = (Paint::plain(ONE_WAY, 1.0), self.direction(side));
        for edge in edges(shape).filter(|edge| edge.outward.dot(side) >= ONE_WAY_COSINE) {
            let ([start, end], outward) = (self.ends(&edge), self.direction(edge.outward));
            if self.is_exposed((start + end) * 0.5, outward) {
                let inward = outward * if self.is_thin { 0.0 } else { -0.4 * size };
                self.canvas.line(start + inward, end + inward, SIDE_WIDTH * self.canvas.density, &paint);
            }
            // A long side has its arrows evenly between its ends, and the short ones of a curve share theirs.
            let length = f64::from(edge.length());
            let even = length / (length / spacing).round();
            let (first, spacing) =
                if length >= spacing { (0.5 * even, even) } else { (0.5 * spacing - along, spacing) };
            along += length;
            for at in self.places(&edge, first, spacing) {
                if self.is_exposed(at, outward) {
                    self.arrow(at - up * (2.0 * size), up * (0.7 * size), size, &Paint::plain(ONE_WAY, 0.75));
                }
            }
        }
    }

    /// Arrows that travel with the surface. `along` is where the shape starts, if it is part of a chain.
    fn treads(&mut self, shape: &ShapeDef, speed: f32, time: f64, along: f64) {
        let (mut spacing, size) = (self.spacing(speed.abs() * LEAST_PERIOD), MARK * self.canvas.density);
        let perimeter: f64 = edges(shape).map(|edge| f64::from(edge.length())).sum();
        if !self.is_thin {
            spacing = perimeter / (perimeter / spacing).round().max(1.0);
        }
        let paint = Paint::plain(BELT, if speed == 0.0 { 0.45 } else { 1.0 });
        let mut start = if self.is_thin { along } else { 0.0 };
        for edge in edges(shape) {
            let outward = self.direction(edge.outward);
            let forward = self.direction(-edge.outward.perp() * if speed < 0.0 { -1.0 } else { 1.0 });
            for at in self.places(&edge, -f64::from(speed) * time - start, spacing) {
                if self.is_exposed(at, outward) {
                    let at = at + outward * (size * if self.is_thin { 1.3 } else { -1.3 });
                    self.arrow(at, forward * (1.3 * size), size, &paint);
                }
            }
            // A segment's second side runs back along the chain.
            start = (start + f64::from(edge.length())) * if self.is_thin { -1.0 } else { 1.0 };
        }
    }

    /// Metres: a power of two, so that marks keep their places while the view zooms.
    fn spacing(&self, least: f32) -> f64 {
        (SPACING * self.canvas.density / self.camera.scale()).max(least.into()).log2().ceil().exp2()
    }

    /// The points of an edge that are in view and a whole number of spacings from `first`, which is in metres along it.
    fn places(&self, edge: &Edge, first: f64, spacing: f64) -> impl Iterator<Item = Pixel> + use<> {
        let ([start, end], scale) = (self.ends(edge), self.camera.scale());
        let ([width, height], way) = (self.camera.size(), (end - start).unit());
        let middle = Pixel::new(width as f64, height as f64) * 0.5;
        let (nearest, reach) = ((middle - start).dot(way) / scale, middle.length() / scale);
        let [low, high] = [(nearest - reach).max(0.0), (nearest + reach).min(edge.length().into())];
        let [low, high] = [low, high].map(|end| ((end - first) / spacing).ceil() as i64);
        (low..high).map(move |count| start + way * ((first + count as f64 * spacing) * scale))
    }

    fn ends(&self, edge: &Edge) -> [Pixel; 2] {
        [edge.start, edge.end].map(|end| self.pose.place(end))
    }

    /// How a unit vector of the body's frame points in the picture.
    fn direction(&self, local: Vec2) -> Pixel {
        (self.pose.place(local) - self.pose.origin).unit()
    }

    /// Whether a point of an outline is on the outside of the whole body.
    fn is_exposed(&self, at: Pixel, outward: Pixel) -> bool {
        let beyond = at + outward * PROBE;
        !self.covering.iter().any(|shape| shape.covers(beyond))
    }

    /// A triangle about a point, with its tip `ahead` of that.
    fn arrow(&mut self, at: Pixel, ahead: Pixel, half_width: f64, paint: &Paint) {
        let across = ahead.unit().perp() * half_width;
        let core = &[at + ahead, at - ahead + across, at - ahead - across];
        self.canvas.paint(Outline { core, radius: 0.0 }, paint);
    }
}
