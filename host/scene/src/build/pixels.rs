//! Detects a scene that is written in pixels but has no `units`. It would run, but as if in slow motion.

use enginebay_world::{Body, MinMax, World};

/// The bodies that are looked at, so that a huge scene costs no more than a small one.
const SAMPLE: usize = 1000;
/// Metres: few things that move are this large, and few sprites are smaller in pixels.
const LARGE: f32 = 4.0;
/// Metres from the origin: even a small screen reaches this far in pixels.
const FAR: f32 = 100.0;
/// Metres a second squared: ten times the Earth's, and a weak gravity in pixels.
const STRONG: f32 = 100.0;

/// What to tell the author of a scene that has no `units`, if anything.
pub fn hint(world: &World) -> Option<String> {
    let moving = || world.bodies().filter(|body| body.is_movable()).take(SAMPLE).map(Body::bounds);
    let mut sizes: Vec<_> = moving().map(|it| it.max - it.min).map(|size| size.x.at_least(size.y)).collect();
    sizes.sort_by(f32::total_cmp);
    let usual = sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
    let corners =
        world.bodies().take(SAMPLE).map(Body::bounds).chain(moving()).flat_map(|it| [it.min, it.max]);
    let reach = corners.map(|corner| corner.x.abs().at_least(corner.y.abs())).fold(0.0, f32::at_least);
    let gravity = world.settings().gravity.length();

    let sign = if usual >= LARGE && reach >= FAR {
        format!("a typical moving body is {usual:.0} m across")
    } else if gravity >= STRONG {
        format!("its gravity is {gravity:.0} m/s²")
    } else {
        return None;
    };
    Some(format!(
        r#"looks like pixels, but is read as metres: {sign}. Add "units": {{ "pixels_per_metre": 50, "y": "down" }} or the like; if metres are meant, add "units": {{}}"#
    ))
}
