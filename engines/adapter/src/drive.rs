//! Motor and friction joints, as the velocity that a library's force-limited motor must aim at in one step.

use enginebay_api::{JointDef, JointKind, JointSupplement, Rotation, Vec2, wrap_angle};

use crate::Rigid;

/// Per second: near its target, a motor joint's distance from it decays at this rate.
const CLOSING_RATE: f32 = 20.0;

/// The most of that distance that one step may cover, which matters below 40 Hz.
const MOST_IN_A_STEP: f32 = 0.5;

/// The share of its force that a motor joint plans to stop with. The rest is for loads that it does not know of.
const BRAKING_SHARE: f32 = 0.4;

/// How `b` should move relative to `a`.
pub struct Drive {
    /// Where anchor `b` now is, in `a`'s frame. The force acts there on both bodies.
    pub anchor_on_a: Vec2,
    /// Of anchor `b` relative to that point, in the world's axes.
    pub velocity: Vec2,
    pub spin: f32,
}

impl Drive {
    pub fn handles(kind: JointKind) -> bool {
        kind == JointKind::MOTOR || kind == JointKind::FRICTION
    }

    pub fn new(def: &JointDef, supplement: &JointSupplement, [a, b]: [&Rigid; 2], dt: f32) -> Drive {
        let turn = Rotation::new(a.state.angle);
        let anchor_on_a = turn.undo(b.state.position - a.state.position + b.arm(def.frame_b.anchor));
        if def.kind == JointKind::FRICTION {
            return Drive { anchor_on_a, velocity: Vec2::ZERO, spin: 0.0 };
        }
        let JointSupplement { target, max_force, max_torque, .. } = *supplement;
        let goal = def.frame_a.anchor + Rotation::new(def.frame_a.angle).apply(target.anchor);
        let way = turn.apply(goal - anchor_on_a);
        let angle = (b.state.angle + def.frame_b.angle) - (a.state.angle + def.frame_a.angle);
        let to_turn = wrap_angle(target.angle - angle);

        // No faster than it can stop from in the distance that is left.
        let speed = |distance: f32, acceleration: f32| {
            let stoppable = (2.0 * BRAKING_SHARE * acceleration * distance).sqrt();
            (distance * CLOSING_RATE.min(MOST_IN_A_STEP / dt)).min(stoppable)
        };
        let linear = speed(way.length(), max_force * (a.inverse_mass + b.inverse_mass));
        let angular = speed(to_turn.abs(), max_torque * (a.inverse_inertia + b.inverse_inertia));
        Drive {
            anchor_on_a,
            velocity: way.direction().unwrap_or_default() * linear,
            spin: angular.copysign(to_turn),
        }
    }
}
