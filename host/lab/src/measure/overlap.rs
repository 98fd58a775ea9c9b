//! How deep shapes lie in each other.

use enginebay_world::{Body, World};

/// The depths of some pairs of shapes that touch, in metres. Each figure is `None` if there is no pair.
///
/// Shapes that are barely apart count with no depth. If only overlapping pairs did, rounding would decide how many
/// flush neighbours dilute an engine's mean.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlaps {
    pairs: u64,
    sum: f64,
    worst: f32,
}

impl Overlaps {
    pub(super) fn merge(&mut self, other: Overlaps) {
        self.pairs += other.pairs;
        self.sum += other.sum;
        self.worst = self.worst.max(other.worst);
    }

    pub fn mean(self) -> Option<f64> {
        (self.pairs > 0).then(|| self.sum / self.pairs as f64)
    }

    pub fn worst(self) -> Option<f64> {
        (self.pairs > 0).then_some(self.worst.into())
    }
}

/// Of all pairs of shapes that should keep each other out. A one-way shape need not.
pub fn overlap(world: &World) -> Overlaps {
    let mut overlaps = Overlaps::default();
    each_touch(world, false, |_, _, depth| {
        overlaps.merge(Overlaps { pairs: 1, sum: depth.into(), worst: depth })
    });
    overlaps
}

/// Tells the bodies and the depth of each such pair that touches.
pub(super) fn each_touch(world: &World, with_one_way: bool, mut tell: impl FnMut(&Body, &Body, f32)) {
    let mut near = Vec::new();
    for body in world.bodies().filter(|body| body.is_movable()) {
        for shape in body.shapes().iter().filter(|shape| !shape.sensor.is_on()) {
            world.touching_shape(shape.id, &mut near);
            let is_two_way = |id| world.surface_effects(id).one_way.is_none();
            near.retain(|it| with_one_way || (is_two_way(shape.id) && is_two_way(it.found.shape)));
            for (other, gap) in
                near.iter().filter_map(|it| Some((world.body(it.found.body)?, it.separation.distance)))
            {
                if !other.is_movable() || body.serial() < other.serial() {
                    tell(body, other, (-gap).max(0.0));
                }
            }
        }
    }
}
