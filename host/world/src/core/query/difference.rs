//! The Minkowski difference of two convex shapes, which turns a question about both into one about a point.
//!
//! Shape A at position p touches shape B exactly if p lies in B - A = {b - a}. That is a convex polygon of at most
//! 16 corners, rounded by the sum of the radii. So the separation is the signed distance from p to that polygon, and
//! a shape cast is a ray cast against it. Neither iterates or has a tolerance. All is in B's frame and in `f64`.

use enginebay_api::{MAX_VERTICES, Vec2};

use super::AtStart;
use super::convex::Placed;
use super::dvec::DVec2;
use crate::MinMax;

/// Radians: a point that lies this nearly straight off an edge's end counts as lying off the edge.
const ASKEW: f64 = 1e-6;
/// Metres: so does one that is this near to doing so.
const NEGLIGIBLE: f64 = 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Translation {
    /// A unit vector, or zero.
    pub direction: DVec2,
    pub length: f64,
}

impl Translation {
    pub fn new(translation: Vec2) -> Translation {
        let translation = DVec2::from(translation);
        Translation { direction: translation.direction().unwrap_or_default(), length: translation.length() }
    }
}

/// A place on B's hull, with the outward normal there and a distance to it.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    pub distance: f64,
    pub point: DVec2,
    pub normal: DVec2,
}

#[derive(Clone, Copy, Default)]
struct Corner {
    /// Measured from p.
    at: DVec2,
    /// The vertex of B that it comes from.
    source: DVec2,
}

pub(super) struct Difference<'a> {
    /// In the order of rising angle.
    corners: &'a [Corner],
    radius: f64,
}

#[inline]
pub(super) fn with_difference<T>(a: Placed, b: Placed, ask: impl FnOnce(Difference) -> T) -> T {
    let radius = f64::from(a.radius) + f64::from(b.radius);
    let seen = |vertex: Vec2| {
        (a.position - b.position + DVec2::from(vertex).turned(a.rotation)).turned_back(b.rotation)
    };
    let corner = |of_b: Vec2, of_a: DVec2| Corner { at: DVec2::from(of_b) - of_a, source: of_b.into() };
    if let &[only] = a.core {
        let (point, mut corners) = (seen(only), [Corner::default(); MAX_VERTICES]);
        corners.iter_mut().zip(b.core).for_each(|(slot, &vertex)| *slot = corner(vertex, point));
        return ask(Difference { corners: &corners[..b.core.len()], radius });
    }
    let (mut of_a, mut corners) = ([DVec2::ZERO; MAX_VERTICES], [Corner::default(); 2 * MAX_VERTICES]);
    of_a.iter_mut().zip(a.core).for_each(|(slot, &vertex)| *slot = seen(vertex));
    let (of_a, of_b) = (&of_a[..a.core.len()], b.core);

    // The edges of B and of -A, merged in the order of their angles from the lowest corner on.
    let (mut i, mut j) = (lowest(of_a.iter().map(|&it| -it)), lowest(of_b.iter().map(|&it| it.into())));
    let (mut left_a, mut left_b) = (of_a.len(), if of_b.len() > 1 { of_b.len() } else { 0 });
    let mut count = 0;
    while left_a + left_b > 0 {
        corners[count] = corner(of_b[j], of_a[i]);
        count += 1;
        let (next_i, next_j) = (next(i, of_a.len()), next(j, of_b.len()));
        let turn = (of_a[i] - of_a[next_i]).cross(DVec2::from(of_b[next_j]) - of_b[j].into());
        let takes_a = left_a > 0 && (left_b == 0 || turn >= 0.0);
        if left_b > 0 && (!takes_a || turn == 0.0) {
            (j, left_b) = (next_j, left_b - 1);
        }
        if takes_a {
            (i, left_a) = (next_i, left_a - 1);
        }
    }
    ask(Difference { corners: &corners[..count], radius })
}

fn next(index: usize, count: usize) -> usize {
    if index + 1 == count { 0 } else { index + 1 }
}

/// The place of the point with the least y, and among those the least x.
fn lowest(points: impl Iterator<Item = DVec2>) -> usize {
    let is_lower = |a: DVec2, b: DVec2| a.y < b.y || (a.y == b.y && a.x < b.x);
    let lowest = points.enumerate().reduce(|best, it| if is_lower(it.1, best.1) { it } else { best });
    lowest.map_or(0, |(index, _)| index)
}

impl Difference<'_> {
    fn edges(&self) -> impl Iterator<Item = (&Corner, &Corner)> {
        self.corners.iter().enumerate().map(|(i, from)| (from, &self.corners[next(i, self.corners.len())]))
    }

    /// The point of the outline that is nearest to p. The distance is negative inside.
    pub fn nearest(&self) -> Witness {
        let (mut least, mut best, mut is_inside) = (f64::INFINITY, None, self.corners.len() > 2);
        for (from, to) in self.edges() {
            let edge = to.at - from.at;
            let along = -from.at.dot(edge) / edge.dot(edge).at_least(f64::MIN_POSITIVE);
            let foot = from.at + edge * along.clamp(0.0, 1.0);
            is_inside &= from.at.cross(edge) >= 0.0;
            if foot.dot(foot) < least {
                (least, best) = (foot.dot(foot), Some((from, to, along, foot)));
            }
        }
        let Some((from, to, along, foot)) = best else {
            return Witness { distance: f64::NAN, point: DVec2::ZERO, normal: DVec2::Y };
        };
        let point = from.source + (to.source - from.source) * along.clamp(0.0, 1.0);
        let outward = (from.at - to.at).perp().direction();
        // Two faces that are all but parallel give two edges in a line. Rounding may choose either near their corner.
        let is_face = |outward: &DVec2| foot.cross(*outward).abs() <= ASKEW * least.sqrt() + NEGLIGIBLE;
        let (distance, normal) = match outward.filter(|it| (0.0..=1.0).contains(&along) || is_face(it)) {
            Some(outward) => {
                // A hull with no area has two edges in one place, and this may be the one that faces away.
                let height = -from.at.dot(outward);
                if height >= 0.0 || is_inside { (height, outward) } else { (-height, -outward) }
            }
            None => (least.sqrt(), (-foot).direction().or(outward).unwrap_or(DVec2::Y)),
        };
        Witness { distance: distance - self.radius, point, normal }
    }

    /// Where p first touches it on its way.
    pub fn cast(&self, Translation { direction, length }: Translation, at_start: AtStart) -> Option<Witness> {
        if length > 0.0 {
            let entry = self.entry(direction, at_start != AtStart::HitIfDeeper)?;
            if entry.distance > 0.0 {
                return (entry.distance <= length).then_some(entry);
            }
        }
        // The line enters at or behind p, so p touches it or has passed it. Past it, p is moving away.
        let nearest = self.nearest();
        let goes_deeper = nearest.normal.dot(direction) < 0.0;
        let hits = match at_start {
            AtStart::Hit => goes_deeper || nearest.distance <= 0.0,
            AtStart::HitIfDeeper => goes_deeper,
            AtStart::Ignore => false,
        };
        hits.then_some(Witness { distance: 0.0, ..nearest })
    }

    /// Where the whole line through p enters. Which side of the line a corner is on decides for both of its edges,
    /// so no ray slips between two shapes that share a vertex.
    fn entry(&self, direction: DVec2, grazes: bool) -> Option<Witness> {
        let (radius, side) = (self.radius, |corner: &Corner| direction.cross(corner.at));
        let (low, high) =
            self.corners.iter().map(side).fold((f64::INFINITY, f64::NEG_INFINITY), |span, it| {
                (if it < span.0 { it } else { span.0 }, if it > span.1 { it } else { span.1 })
            });
        if low > radius || high < -radius || (!grazes && (low == radius || high == -radius)) {
            return None;
        }
        for (from, to) in self.edges() {
            let (before, after) = (side(from), side(to));
            if before <= after || before < -radius || after > radius {
                continue;
            }
            let edge = to.at - from.at;
            let normal = (-edge.perp()).direction()?;
            let shift = radius * direction.cross(normal);
            if before + shift >= 0.0 && after + shift <= 0.0 {
                let along = (before + shift) / (before - after);
                let distance = (from.at + edge * along + normal * radius).dot(direction);
                let point = from.source + (to.source - from.source) * along;
                return Some(Witness { distance, point, normal });
            }
        }
        let arcs = self.corners.iter().filter(|corner| side(corner).abs() <= radius).map(|corner| {
            let half_chord = (radius * radius - side(corner) * side(corner)).sqrt();
            let inward = direction * half_chord + direction.perp() * side(corner);
            let normal = if radius > 0.0 { inward * (-1.0 / radius) } else { -direction };
            Witness { distance: corner.at.dot(direction) - half_chord, point: corner.source, normal }
        });
        arcs.reduce(|first, it| if it.distance < first.distance { it } else { first })
    }
}
