//! The one or two points at which two convex shapes touch, or would.

use super::convex::Placed;
use super::difference::with_difference;
use super::dvec::DVec2;
use crate::MinMax;

/// Metres: two faces that share less than this meet in one point.
const LEAST_WIDTH: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(in crate::core) struct Manifold {
    /// From the first shape toward the second.
    pub normal: DVec2,
    /// The [separation](super::Separation::distance) of the two.
    pub gap: f64,
    points: [(DVec2, f64); 2],
    count: usize,
}

impl Manifold {
    /// Each lies halfway between the surfaces, and comes with the gap there.
    pub fn points(&self) -> &[(DVec2, f64)] {
        &self.points[..self.count]
    }

    /// The middle of the points whose gap is within `slop` of the least.
    pub fn center(&self, slop: f64) -> DVec2 {
        let [(first, first_gap), (second, second_gap)] = self.points;
        match first_gap - second_gap {
            excess if excess > slop => second,
            excess if excess < -slop => first,
            _ => (first + second) * 0.5,
        }
    }
}

impl Placed<'_> {
    pub fn manifold(self, other: Placed) -> Manifold {
        let nearest = with_difference(other, self, |difference| difference.nearest());
        let (normal, gap) = (nearest.normal.turned(self.rotation), nearest.distance);
        let point = self.in_world(nearest.point) + normal * (f64::from(self.radius) + gap / 2.0);
        let single = Manifold { normal, gap, points: [(point, gap); 2], count: 1 };
        let Some((own, facing)) = self.face(normal).zip(other.face(-normal)) else { return single };

        // Seen from the point, with the normal upward.
        let across = normal.perp();
        let seen = |it: DVec2| DVec2 { x: (it - point).dot(across), y: (it - point).dot(normal) };
        let (own, facing) = (own.map(seen), facing.map(seen));
        let (low, high) = (own[0].x.at_least(facing[1].x), own[1].x.at_most(facing[0].x));
        if high - low < LEAST_WIDTH {
            return single;
        }
        let points = [low, high].map(|x| {
            let height = |[a, b]: [DVec2; 2]| a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x));
            let (below, above) =
                (height(own) + f64::from(self.radius), height(facing) - f64::from(other.radius));
            (point + across * x + normal * ((below + above) / 2.0), above - below)
        });
        Manifold { points, count: 2, ..single }
    }

    /// The ends of the edge that faces most nearly that way.
    fn face(self, direction: DVec2) -> Option<[DVec2; 2]> {
        let (local, count) = (direction.turned_back(self.rotation), self.core.len());
        let edges = (0..count).map(|i| [self.core[i], self.core[(i + 1) % count]].map(DVec2::from));
        let facing = edges.filter_map(|[a, b]| Some(((a - b).perp().direction()?.dot(local), [a, b])));
        facing.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, ends)| ends.map(|end| self.in_world(end)))
    }

    /// About the radius of the largest circle inside it.
    pub fn inner_radius(self) -> f64 {
        let (count, vertex) = (self.core.len(), |i: usize| DVec2::from(self.core[i % self.core.len()]));
        let middle = (0..count).map(vertex).fold(DVec2::ZERO, |sum, it| sum + it) * (count as f64).recip();
        let depth = |i| Some((vertex(i + 1) - vertex(i)).direction()?.cross(middle - vertex(i)));
        f64::from(self.radius) + (0..count).filter_map(depth).reduce(f64::at_most).unwrap_or(0.0)
    }
}
