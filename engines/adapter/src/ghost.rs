//! Ghost collisions: a shape that slides along one segment of a chain sinks into it a little, and so meets the end of
//! the next one, which stops it or trips it.

use enginebay_api::Vec2;

/// Metres that a sliding shape may be lifted from a segment. It may be sunk by a fifth of its height.
const LIFT: f32 = 0.03;
/// The least share of a contact's normal that must point back along the neighbour for it to hinder sliding.
const HINDRANCE: f32 = 0.05;
/// Metres a second toward the neighbour, and a share of the speed along it, beyond which a shape is not sliding.
const LANDING: (f32, f32) = (1.0, 0.25);
/// The sine of an angle that is only rounding.
const STRAIGHT: f32 = 1e-3;

/// Whether a contact with a segment only hinders a shape that slides on one of its neighbours.
///
/// `chain` is the segment's two ends between the points before and after it, as in the ABI but in the world's frame.
/// `normal` points toward the shape, and `velocity` is the shape's relative to the chain. `reach` gives how far the
/// shape goes past a point in a direction. A shape that is a segment has no height, so its own neighbours count too.
pub fn is_ghost(chain: [Vec2; 4], normal: Vec2, velocity: Vec2, reach: impl Fn(Vec2, Vec2) -> f32) -> bool {
    let [before, a, b, after] = chain;
    [(before, a, b), (after, b, a)].into_iter().any(|(neighbour, corner, far)| {
        let Some(back) = (neighbour - corner).direction().filter(|back| back.dot(normal) > HINDRANCE) else {
            return false;
        };
        let rises_toward = |up: Vec2| up.dot(far - corner) > STRAIGHT * (far - corner).length();
        // In a hollow only the segment's own face can be met, and never the end at which it starts.
        let is_at_corner = normal.dot(far - corner) < -HINDRANCE * (far - corner).length();
        let slides_on = |up: Vec2| {
            let (depth, deepest) = (reach(corner, -up), reach(corner, up) / 4.0);
            (-LIFT.min(deepest)..=deepest).contains(&depth)
        };
        velocity.cross(back).abs() <= LANDING.0.max(LANDING.1 * velocity.dot(back).abs())
            && [back.perp(), -back.perp()]
                .into_iter()
                .any(|up| (is_at_corner || !rises_toward(up)) && slides_on(up))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A square that comes from the left along a floor which ends at the origin, where a segment leads to `far`.
    fn is_let_through(far: [f32; 2], side: f32, bottom: f32, vy: f32) -> bool {
        let (far, center) = (Vec2::new(far[0], far[1]), Vec2::new(-side / 2.0, bottom + side / 2.0));
        let reach =
            |from: Vec2, way: Vec2| (center - from).dot(way) + side / 2.0 * (way.x.abs() + way.y.abs());
        is_ghost([Vec2::X * -5.0, Vec2::ZERO, far, far], -Vec2::X, Vec2::new(4.0, vy), reach)
    }

    #[test]
    fn only_what_slides_into_the_end_of_a_segment_is_let_through() {
        for (far, is_ghost) in [
            ([1.0, 0.1], true),
            ([1.0, 0.0], true),
            ([1.0, -1.0], true),
            ([0.0, -1.0], true),
            ([0.0, 1.0], false),
        ] {
            assert_eq!(is_let_through(far, 1.0, -0.005, 0.0), is_ghost, "{far:?}");
        }
        assert!(!is_let_through([0.0, -1.0], 1.0, -1.0, 0.0), "it is under the floor, in the corner");
        assert!(!is_let_through([0.0, -1.0], 0.01, -0.01, 0.0), "so is this, though it is small");
        assert!(!is_let_through([0.0, -1.0], 1.0, 0.0, 30.0), "a sweep has taken it through that corner");
    }
}
