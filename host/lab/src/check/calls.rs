//! Ways to call an engine that the header allows, and that the host does not use by itself.

use enginebay_api::{
    BatchBuffer, BodyChange, BodyId, BodyKind, BodyProperties, BodyState, Flag, JointKind, Rotation,
    Supplement, wrap_angle,
};
use serde::Deserialize;

/// True, though it is not 1 and its lowest byte is zero.
const ODD_TRUTH: Flag = Flag(0x100);
/// Radians.
const FRAME_TURN: f32 = 0.7;

/// An entry of a case's `calls`. None changes what the right answer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// Every flag that is on has another value than 1.
    OddFlags,
    /// Both frames of each joint that has no axis are turned by one angle.
    TurnedFrames,
    /// New bodies are listed in reverse, and their shapes are not.
    ReversedBodies,
    /// The host does not wake what the engine must wake by itself.
    NoExtraWakes,
    /// Each step follows two batches, each with half of every force.
    TwoBatches,
    /// Another engine lives in the same library for the first ticks, and runs the case without its edits.
    SecondEngine,
    /// The statistics and the broad phase are read after each step.
    Inspection,
    /// Each step asks for contact points and reactions.
    Details,
    /// Every few steps, the engine saves, and repeats earlier steps from their snapshots.
    Rollback,
}

pub fn odd(flag: &mut Flag) {
    *flag = if flag.is_on() { ODD_TRUTH } else { Flag::OFF };
}

pub fn make_flags_odd(batch: &mut BatchBuffer, supplement: &mut Supplement) {
    let BatchBuffer { world, added_bodies, shapes, changed_bodies, .. } = batch;
    [&mut world.sleep, &mut world.continuous, &mut world.touches].into_iter().for_each(odd);
    let of_body = |state: &mut BodyState, it: &mut BodyProperties| {
        let flags =
            [&mut state.asleep, &mut it.enabled, &mut it.fixed_rotation, &mut it.bullet, &mut it.can_sleep];
        flags.into_iter().for_each(odd);
    };
    added_bodies.iter_mut().for_each(|body| of_body(&mut body.state, &mut body.properties));
    for BodyChange { state, properties, state_changed, properties_changed } in changed_bodies {
        of_body(state, properties);
        [state_changed, properties_changed].into_iter().for_each(odd);
    }
    shapes.iter_mut().for_each(|shape| odd(&mut shape.sensor));
    for it in batch.added_joints.iter_mut().chain(&mut batch.changed_joints) {
        [&mut it.limit.enabled, &mut it.spring.enabled, &mut it.motor.enabled, &mut it.collide]
            .into_iter()
            .for_each(odd);
    }
    batch.impulses.iter_mut().chain(&mut batch.forces).for_each(|push| odd(&mut push.wake));
    supplement.surfaces.iter_mut().for_each(|surface| odd(&mut surface.passes_one_way));
}

pub fn turn_frames(batch: &mut BatchBuffer, supplement: &mut Supplement) {
    for joint in batch.added_joints.iter_mut().chain(&mut batch.changed_joints) {
        if !matches!(joint.kind, JointKind::PRISMATIC | JointKind::WHEEL | JointKind::GEAR) {
            joint.frame_a.angle += FRAME_TURN;
            joint.frame_b.angle += FRAME_TURN;
        }
    }
    for joint in &mut supplement.joints {
        joint.target.anchor = Rotation::new(FRAME_TURN).undo(joint.target.anchor);
    }
}

/// Takes out the new states that only wake a sleeper. `known` is what the engine has of a body.
pub fn drop_extra_wakes(
    batch: &mut BatchBuffer,
    known: impl Fn(BodyId) -> Option<(BodyState, BodyProperties)>,
) {
    batch.changed_bodies.retain_mut(|change| {
        let only_wakes = known(change.state.id).is_some_and(|(state, properties)| {
            state.asleep.is_on()
                && is_in_place(&state, &change.state)
                && (state.velocity, state.spin) == (change.state.velocity, change.state.spin)
                && (properties.kind, change.properties.kind) == (BodyKind::DYNAMIC, BodyKind::DYNAMIC)
                && properties.enabled.is_on() == change.properties.enabled.is_on()
        });
        if only_wakes {
            change.state_changed = Flag::OFF;
        }
        !only_wakes || change.properties_changed.is_on()
    });
}

/// Halves the batch's forces, and returns a batch with the other halves.
pub fn split_forces(batch: &mut BatchBuffer) -> BatchBuffer {
    for force in &mut batch.forces {
        (force.linear, force.angular) = (force.linear * 0.5, force.angular * 0.5);
    }
    BatchBuffer { world: batch.world, forces: batch.forces.clone(), ..BatchBuffer::default() }
}

/// Whether two states have one pose, but for whole turns and for the rounding of an engine's own numbers.
pub fn is_in_place(one: &BodyState, other: &BodyState) -> bool {
    let (way, turn) = ((one.position - other.position).length(), wrap_angle(one.angle - other.angle).abs());
    // Some libraries keep an angle as a rough sine and cosine.
    way <= 1e-4 * one.position.length().max(1.0) && turn <= 5e-3
}
