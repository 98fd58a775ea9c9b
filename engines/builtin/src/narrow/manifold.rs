//! Where two convex shapes are nearest, or deepest in each other. Everything is in the frame of body `a`.

use enginebay_api::{MAX_VERTICES, Vec2};

use crate::math::Pose;
use crate::shape::{Convex, Hull};

/// Metres: a face of `b` must be better than the best of `a` by this much, so that ties do not flicker.
const FACE_BIAS: f32 = 1e-4;
/// Sharp corners that overlap sideways by less than this share of the two skins slip past each other. That is
/// what lets a box, sunk a hair into one tile, slide onto the next.
const GRAZE_SHARE: f32 = 0.25;
/// The sine of the angle by which a normal may lean over a chain's next link before that link takes over.
const CHAIN_LEAN: f32 = 0.01;

#[derive(Clone, Copy, Debug, Default)]
pub struct Manifold {
    /// From `a` to `b`.
    pub normal: Vec2,
    /// How far apart the shapes are along the normal: a lower bound on their distance, or minus their overlap.
    pub separation: f32,
    /// Midway between the surfaces, in order along the normal's perpendicular.
    pub points: [Vec2; 2],
    pub gaps: [f32; 2],
    pub count: usize,
}

impl Manifold {
    /// Between two points of the cores, with `normal` from the first to the second and `distance` along it.
    #[inline]
    fn single(on_a: Vec2, normal: Vec2, distance: f32, [radius_a, radius_b]: [f32; 2]) -> Manifold {
        let gap = distance - radius_a - radius_b;
        let point = on_a + normal * (radius_a + 0.5 * gap);
        Manifold { normal, separation: gap, points: [point; 2], gaps: [gap; 2], count: 1 }
    }

    /// Between two round ends. `otherwise` is the normal if their centres coincide.
    #[inline]
    pub fn of_discs(a: Vec2, b: Vec2, radii: [f32; 2], otherwise: Vec2) -> Manifold {
        let distance = (b - a).length();
        let normal = if distance > 1e-9 { (b - a) * (1.0 / distance) } else { otherwise };
        Manifold::single(a, normal, distance, radii)
    }

    #[inline]
    fn without_points(normal: Vec2, separation: f32) -> Manifold {
        Manifold { normal, separation, ..Manifold::default() }
    }

    #[inline]
    fn flipped(self) -> Manifold {
        let ([p, q], [g, h]) = (self.points, self.gaps);
        Manifold { normal: -self.normal, points: [q, p], gaps: [h, g], ..self }
    }

    /// Drops the farther of two points if its gap is above `reach`.
    #[inline]
    pub fn trim(&mut self, reach: f32) {
        let nearer = usize::from(self.gaps[1] < self.gaps[0]);
        if self.count == 2 && self.gaps[1 - nearer] > reach {
            (self.points, self.gaps, self.count) = ([self.points[nearer]; 2], [self.gaps[nearer]; 2], 1);
        }
    }
}

/// The manifold of two shapes, where `pose` places body `b`. If only one is a circle, it must be `b`. Shapes
/// that are more than `reach` apart may get no points.
#[inline]
pub fn collide(a: Convex, b: Convex, pose: &Pose, reach: f32) -> Manifold {
    let mut manifold = if b.shape.is_circle() {
        with_disc(a, pose.apply(b.shape.center), b.shape.radius)
    } else if a.shape.vertex_count.max(b.shape.vertex_count) <= 4 {
        of_hulls::<4>(a, b, pose, reach)
    } else {
        of_hulls::<MAX_VERTICES>(a, b, pose, reach)
    };
    let leans = |link: Convex, normal| link.shape.vertex_count == 2 && leans_onward(link.hull, normal);
    if leans(a, manifold.normal) || leans(b, -pose.rotation.undo(manifold.normal)) {
        manifold.count = 0;
    }
    manifold
}

/// Whether a normal leaves the end of a chain's link toward the next link, which is then the nearer of the two.
/// Heeding it would trip whatever slides across the seam.
fn leans_onward(link: &Hull, normal: Vec2) -> bool {
    normal.dot(link.normal(0).perp()).abs() > CHAIN_LEAN && normal.dot(onward(link, normal)) > CHAIN_LEAN
}

/// The way that a chain goes on from the end of a link that a normal points to.
fn onward(link: &Hull, normal: Vec2) -> Vec2 {
    link.onward[usize::from(normal.dot(link.normal(0).perp()) > 0.0)]
}

/// The manifold of a shape and a disc.
#[inline]
pub fn with_disc(a: Convex, center: Vec2, radius: f32) -> Manifold {
    let (hull, radii, count) = (a.hull, [a.shape.radius, radius], a.shape.vertex_count as usize);
    if count == 1 {
        return Manifold::of_discs(a.shape.center, center, radii, Vec2::Y);
    }
    let (face, height) = greatest((0..count).map(|i| hull.normal(i).dot(center - hull.vertex(i))));
    let (normal, start, end) = (hull.normal(face), hull.vertex(face), hull.vertex(after(face, count)));
    let outside = height > 0.0 || count == 2;
    if outside && (center - start).dot(end - start) < 0.0 {
        Manifold::of_discs(start, center, radii, normal)
    } else if outside && (center - end).dot(end - start) > 0.0 {
        Manifold::of_discs(end, center, radii, normal)
    } else {
        Manifold::single(center - normal * height, normal, height, radii)
    }
}

#[inline]
fn after(index: usize, count: usize) -> usize {
    if index + 1 < count { index + 1 } else { 0 }
}

/// The first of the greatest values, with its place.
#[inline]
fn greatest(values: impl Iterator<Item = f32>) -> (usize, f32) {
    values.enumerate().fold((0, f32::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// A hull of at most `N` vertices, placed in the frame of body `a`. Fixed lengths let its loops be vectorised.
struct Placed<const N: usize> {
    x: [f32; N],
    y: [f32; N],
    normal_x: [f32; N],
    normal_y: [f32; N],
    count: usize,
    radius: f32,
}

impl<const N: usize> Placed<N> {
    #[inline]
    fn as_it_is(Convex { shape, hull }: Convex) -> Self {
        let head = |all: &[f32; MAX_VERTICES]| std::array::from_fn(|i| all[i]);
        let (x, y, normal_x, normal_y) =
            (head(&hull.x), head(&hull.y), head(&hull.normal_x), head(&hull.normal_y));
        Placed { x, y, normal_x, normal_y, count: shape.vertex_count as usize, radius: shape.radius }
    }

    #[inline]
    fn moved(mut self, pose: &Pose) -> Self {
        for i in 0..N {
            let (vertex, normal) = (pose.apply(self.vertex(i)), pose.rotation.apply(self.normal(i)));
            (self.x[i], self.y[i], self.normal_x[i], self.normal_y[i]) =
                (vertex.x, vertex.y, normal.x, normal.y);
        }
        self
    }

    #[inline]
    fn vertex(&self, i: usize) -> Vec2 {
        Vec2::new(self.x[i % N], self.y[i % N])
    }

    #[inline]
    fn normal(&self, i: usize) -> Vec2 {
        Vec2::new(self.normal_x[i % N], self.normal_y[i % N])
    }

    /// The face that the other core lies farthest beyond, and how far: the separating axis test.
    #[inline]
    fn best_face(&self, other: &Self) -> (usize, f32) {
        let mut lowest = [f32::INFINITY; N];
        for j in 0..N {
            for (i, low) in lowest.iter_mut().enumerate() {
                let height = self.normal(i).dot(other.vertex(j) - self.vertex(i));
                *low = if height < *low { height } else { *low };
            }
        }
        greatest(lowest.into_iter())
    }
}

fn of_hulls<const N: usize>(a: Convex, b: Convex, pose: &Pose, reach: f32) -> Manifold {
    let graze = GRAZE_SHARE * (a.shape.skin + b.shape.skin);
    let link = Some(a.hull).filter(|_| a.shape.vertex_count == 2);
    let (a, b) = (Placed::<N>::as_it_is(a), Placed::<N>::as_it_is(b).moved(pose));
    let ((face_a, height_a), (face_b, height_b)) = (a.best_face(&b), b.best_face(&a));
    // A shape pressed into a hollow of a chain would be disowned by both links, so each holds it by its own face.
    let is_in_hollow = |link: &Hull| {
        let normal = -b.normal(face_b);
        height_b < 0.0
            && leans_onward(link, normal)
            && onward(link, normal).dot(a.normal(face_a)) > -CHAIN_LEAN
    };
    let flip = height_b > height_a + FACE_BIAS && !link.is_some_and(is_in_hollow);
    let (reference, incident, face, height) =
        if flip { (&b, &a, face_b, height_b) } else { (&a, &b, face_a, height_a) };
    let separation = height - a.radius - b.radius;
    let manifold = if separation > reach {
        Manifold::without_points(reference.normal(face), separation)
    } else {
        against_face(reference, face, incident, height, graze)
    };
    if flip { manifold.flipped() } else { manifold }
}

/// Clips the incident core's most opposed edge to the width of the reference face, which it is `height` beyond.
#[inline]
fn against_face<const N: usize>(
    reference: &Placed<N>,
    face: usize,
    incident: &Placed<N>,
    height: f32,
    graze: f32,
) -> Manifold {
    let (normal, origin) = (reference.normal(face), reference.vertex(face));
    let (tangent, radii) = (normal.perp(), [reference.radius, incident.radius]);
    let width = tangent.dot(reference.vertex(after(face, reference.count)) - origin);
    let separation = height - radii[0] - radii[1];

    // From here on, x runs along the face and y out of it. The opposed edge runs the other way: its end is low.
    let to_face = |point: Vec2| Vec2::new(tangent.dot(point - origin), normal.dot(point - origin));
    let from_face = |point: Vec2| origin + tangent * point.x + normal * point.y;
    let (edge, _) = greatest((0..N).map(|i| -incident.normal(i).dot(normal)));
    let (low, high) = (to_face(incident.vertex(after(edge, incident.count))), to_face(incident.vertex(edge)));
    let deepest = if low.y < high.y { low } else { high };
    let beside = high.x < 0.0 || low.x > width;

    if radii == [0.0; 2] {
        let xs = (0..N).map(|i| to_face(incident.vertex(i)).x);
        let (left, right) = xs.fold((f32::INFINITY, f32::NEG_INFINITY), |(l, r), x| (l.min(x), r.max(x)));
        if right.min(width - left) < graze.min(0.1 * (right - left).min(width)) || (beside && height > 0.0) {
            return Manifold::without_points(normal, separation);
        }
    } else if (height > 0.0 || beside) && !(0.0..=width).contains(&deepest.x) {
        // Past the face's end, two rounded corners may be nearest, and then no face gives the normal.
        let corner = Vec2::new(deepest.x.clamp(0.0, width), 0.0);
        let nearest = corner.nearest_on_segment(low, high);
        let is_tip = (corner - low).dot(high - low) <= 0.0 || (corner - high).dot(high - low) >= 0.0;
        if beside || (is_tip && !(0.0..=width).contains(&nearest.x)) {
            return Manifold::of_discs(from_face(corner), from_face(nearest), radii, normal);
        }
    }

    if beside || high.x - low.x < 1e-5 {
        return Manifold::single(from_face(Vec2::new(deepest.x, 0.0)), normal, deepest.y, radii);
    }
    let slope = (high.y - low.y) / (high.x - low.x);
    let clipped = [low, high].map(|end| {
        let x = end.x.max(0.0).min(width);
        Vec2::new(x, end.y + (x - end.x) * slope)
    });
    let gaps = clipped.map(|end| end.y - radii[0] - radii[1]);
    let points = [0, 1].map(|i| from_face(Vec2::new(clipped[i].x, radii[0] + 0.5 * gaps[i])));
    Manifold { normal, separation, points, gaps, count: 2 }
}
