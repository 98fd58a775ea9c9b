//! How far the top of a stack, or of something that hangs, has come down.

use enginebay_world::{Body, Serial, World};
use rustc_hash::FxHashSet;

use super::overlap::each_touch;
use super::{grounded, up};

/// Follows the bodies that begin held up by something fixed, through contacts or joints.
pub struct Stack {
    bodies: FxHashSet<Serial>,
    top_at_start: f32,
}

impl Stack {
    /// `None` if half of the bodies or more begin loose: the scene is then about their fall.
    pub fn of(start: &World) -> Option<Stack> {
        let mut touches = Vec::new();
        each_touch(start, true, |a, b, _| touches.push([a.id(), b.id()]));
        let grounded = grounded(start, touches);
        let movable = || start.bodies().filter(|body| body.is_movable());
        let bodies = movable().filter(|body| grounded.contains(&body.id())).map(Body::serial).collect();
        let top_at_start = top(start, &bodies).filter(|_| 2 * bodies.len() > movable().count())?;
        Some(Stack { bodies, top_at_start })
    }

    /// In metres.
    pub fn sinking(&self, end: &World) -> Option<f64> {
        Some((self.top_at_start - top(end, &self.bodies)?).into())
    }
}

fn top(world: &World, bodies: &FxHashSet<Serial>) -> Option<f32> {
    let (up, stacked) = (up(world)?, world.bodies().filter(|body| bodies.contains(&body.serial())));
    stacked.map(|body| body.state().position.dot(up)).reduce(f32::max)
}
