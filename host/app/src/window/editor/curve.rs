//! Lines of many points: simplifying a freehand one, smoothing terrain, and bending it.

use std::f64::consts::PI;

use kurbo::{Line, ParamCurveNearest, Point};

/// The straight pieces between two points of a smooth curve, before it is simplified.
const PIECES: usize = 16;
/// Radians: a sharper bend is a corner, and no part of a curve.
const CORNER: f64 = 0.7;

/// Drops the points that are within `tolerance` of the line without them (Ramer, Douglas and Peucker).
pub fn simplified(points: &[Point], tolerance: f64) -> Vec<Point> {
    let mut kept = Vec::from_iter(points.first().copied());
    let mut stretches = Vec::from_iter((points.len() > 1).then(|| (0, points.len() - 1)));
    while let Some((first, last)) = stretches.pop() {
        let chord = Line::new(points[first], points[last]);
        let offsets = (first + 1..last).map(|index| (chord.nearest(points[index], 0.0).distance_sq, index));
        match offsets.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > tolerance * tolerance) {
            Some((_, farthest)) => stretches.extend([(farthest, last), (first, farthest)]),
            None => kept.push(points[last]),
        }
    }
    kept
}

/// A monotone cubic through points of rising x. It is level at its ends and at every crest, so it meets flat ground
/// without a kink and never overshoots.
pub fn smoothed(points: &[Point]) -> Vec<Point> {
    let slope =
        |index: usize| (points[index + 1].y - points[index].y) / (points[index + 1].x - points[index].x);
    let tangent = |index: usize| {
        let is_end = index == 0 || index == points.len() - 1;
        let (before, after) = if is_end { (0.0, 0.0) } else { (slope(index - 1), slope(index)) };
        // The harmonic mean is at most twice the lesser slope, which keeps each piece monotone.
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let mut curve = Vec::new();
    for (index, &[from, to]) in points.array_windows().enumerate() {
        let (width, rise) = (to.x - from.x, to.y - from.y);
        let (start, end) = (tangent(index) * width, tangent(index + 1) * width);
        curve.extend((0..PIECES).map(|piece| piece as f64 / PIECES as f64).map(|t| {
            let y = t * (start + t * (3.0 * rise - 2.0 * start - end + t * (start + end - 2.0 * rise)));
            Point::new(from.x + t * width, from.y + y)
        }));
    }
    curve.extend(points.last());
    curve
}

/// The points that follow when one is dragged, each with its share of the way. That falls smoothly to nothing at
/// `reach` along the line, or at a corner or an end if that comes first.
pub fn falloff(points: &[Point], dragged: usize, reach: f64) -> Vec<(usize, f64)> {
    let is_corner = |index: usize| match points.get(index.wrapping_sub(1)..index + 2) {
        Some(&[before, at, after]) => (at - before).normalize().dot((after - at).normalize()) < CORNER.cos(),
        _ => true,
    };
    let mut shares = vec![(dragged, 1.0)];
    for step in [-1, 1] {
        let (mut index, mut along, mut passed) = (dragged, 0.0, Vec::new());
        while let Some(next) =
            index.checked_add_signed(step).filter(|&next| next < points.len() && along < reach)
        {
            (index, along) = (next, along + points[index].distance(points[next]));
            passed.push((index, along));
            if is_corner(index) {
                break;
            }
        }
        let end = along.min(reach);
        let within = passed.into_iter().filter(|&(_, along)| along < end);
        shares.extend(within.map(|(index, along)| (index, 0.5 + 0.5 * (PI * along / end).cos())));
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shaky_line_keeps_only_its_corners() {
        let shaky =
            |index: usize| Point::new(index as f64, index.abs_diff(50) as f64 + 0.1 * (index % 2) as f64);
        let corners = simplified(&Vec::from_iter((0..=100).map(shaky)), 0.5);
        assert_eq!(corners, [(0.0, 50.0), (50.0, 0.0), (100.0, 50.0)].map(Point::from));
    }

    #[test]
    fn a_smooth_hill_passes_through_its_points_and_stays_between_them() {
        let points = [(0.0, 0.0), (4.0, 0.0), (5.0, 3.0), (15.0, 3.5), (20.0, -1.0)].map(Point::from);
        let curve = smoothed(&points);
        for (index, &[from, to]) in points.array_windows().enumerate() {
            let stretch = &curve[index * PIECES..=(index + 1) * PIECES];
            assert_eq!([stretch[0], stretch[PIECES]], [from, to]);
            assert!(stretch.array_windows().all(|[a, b]| a.x < b.x && (b.y - a.y) * (to.y - from.y) >= 0.0));
            assert!(stretch.iter().all(|point| (from.y.min(to.y)..=from.y.max(to.y)).contains(&point.y)));
        }
    }
}
