//! Chooses what a fitted camera shows.

use enginebay_api::{BodyKind, Rotation, Vec2};
use enginebay_world::{Bounds, Frame, has_supplement};

/// Scenery is shown as far as this many times the size of what moves, so an endless floor does not shrink it.
const SCENERY_SHARE: f32 = 2.0;
/// Metres of scenery that are shown around what moves, however small that is.
const LEAST_SCENERY: f32 = 25.0;
/// A body this many times the scenery's size away from it has fallen out of the scene.
const STRAY_SHARE: f32 = 1.0;

/// The part of a frame that is worth looking at: what moves, without a few strays, and the scenery around it.
/// `None` for an empty frame.
pub fn subject(frame: &Frame) -> Option<Bounds> {
    let (mut fixed, mut moving) = (Vec::new(), Vec::new());
    for (drawable, state) in frame.draw_list.bodies.iter().zip(&frame.states) {
        let Some(drawable) = drawable else { continue };
        let center = state.position;
        if drawable.kind == BodyKind::STATIC {
            let rotation = Rotation::new(state.angle);
            fixed.extend(drawable.shapes.iter().map(|shape| Bounds::of_shape(shape, center, rotation)));
        } else {
            // It has room to turn.
            moving.push(Bounds::of_point(center).grown(drawable.reach));
        }
    }
    let pinned = frame.draw_list.joints.iter().filter(|it| it.a.is_world() && !has_supplement(it.kind));
    let pulleys = frame.draw_list.joint_supplements.iter().filter(|it| it.rope > 0.0);
    let pivots = pinned.map(|it| it.frame_a.anchor).chain(pulleys.flat_map(|it| [it.ground_a, it.ground_b]));
    fixed.extend(pivots.map(Bounds::of_point));
    fixed.extend(frame.draw_list.fluids.iter().filter_map(|fluid| fluid.region));

    let scenery = around(&fixed);
    if let Some(scenery) = scenery {
        let scene = scenery.grown((STRAY_SHARE * size(scenery)).max(LEAST_SCENERY));
        if 2 * moving.iter().filter(|body| body.overlaps(scene)).count() > moving.len() {
            moving.retain(|body| body.overlaps(scene));
        }
    }
    let Some(action) = around(&moving) else { return scenery };
    let near = action.grown((SCENERY_SHARE * size(action)).max(LEAST_SCENERY));
    let shown = scenery.map(|all| Bounds { min: clamp(all.min, near), max: clamp(all.max, near) });
    Some(shown.map_or(action, |shown| shown.union(action)))
}

fn around(all: &[Bounds]) -> Option<Bounds> {
    all.iter().copied().reduce(Bounds::union)
}

fn size(bounds: Bounds) -> f32 {
    (bounds.max.x - bounds.min.x).max(bounds.max.y - bounds.min.y)
}

fn clamp(point: Vec2, within: Bounds) -> Vec2 {
    point.max(within.min).min(within.max)
}
