//! Validating an engine's reply before any of it is stored.

use enginebay_api::{BodyState, Failure, Reason, Result, ShapeId};

use crate::Core;

/// No real state comes near this, and sums and squares of smaller numbers stay finite in `f32`.
const ABSURD: f32 = 1e15;

fn sane(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |all, number| all & (number.abs() < ABSURD))
}

fn bad(message: String) -> Result {
    Err(Failure::new(Reason::BadOutput, message))
}

fn unknown(what: &str, index: u32, generation: u32) -> Result {
    bad(format!("reported a {what} that it was never given (index {index}, generation {generation})"))
}

impl Core {
    /// Ids must be ones that the host has issued, and numbers finite. A stale id passes, and is ignored later.
    pub(super) fn check_reply(&self) -> Result {
        if !self.are_all_sound() {
            self.check_states()?;
        }
        for touch in &self.output.touches {
            self.check_shapes([touch.a, touch.b])?;
        }
        for point in &self.output.contacts {
            self.check_shapes([point.a, point.b])?;
            let (position, normal) = (point.position, point.normal);
            if !(sane(&[position.x, position.y, normal.x, normal.y, point.separation])
                && point.force.is_finite())
            {
                return bad(format!("reported a contact point that is not finite: {point:?}"));
            }
        }
        for reaction in &self.output.reactions {
            if !self.joints.has_issued(reaction.id) {
                return unknown("joint", reaction.id.index, reaction.id.generation);
            }
            if !(reaction.force.is_finite() && reaction.torque.is_finite()) {
                return bad(format!("reported a joint reaction that is not finite: {reaction:?}"));
            }
        }
        Ok(())
    }

    /// What [`check_states`](Self::check_states) finds, with no branch for each number.
    fn are_all_sound(&self) -> bool {
        let (mut are_known, mut excess) = (true, [0; 4]);
        for &BodyState { id, position, angle, velocity, spin, .. } in &self.output.bodies {
            are_known &= self.bodies.has_issued(id);
            // Sizes, and then NaNs, are in the order of their bits. The sign of this sum tells on which side each lies.
            let beyond = |number: f32| number.abs().to_bits() + ((1 << 31) - ABSURD.to_bits());
            let [first, last] =
                [[position.x, position.y, angle, velocity.x], [angle, velocity.x, velocity.y, spin]];
            excess = std::array::from_fn(|lane| excess[lane] | beyond(first[lane]) | beyond(last[lane]));
        }
        are_known && excess.iter().all(|bits| bits >> 31 == 0)
    }

    #[cold]
    fn check_states(&self) -> Result {
        for state @ &BodyState { id, position, angle, velocity, spin, .. } in &self.output.bodies {
            if !self.bodies.has_issued(id) {
                return unknown("body", id.index, id.generation);
            }
            if !sane(&[position.x, position.y, angle, velocity.x, velocity.y, spin]) {
                return self.refuse_state(state);
            }
        }
        Ok(())
    }

    fn check_shapes(&self, ids: [ShapeId; 2]) -> Result {
        match ids.into_iter().find(|&id| !self.shapes.has_issued(id)) {
            Some(id) => unknown("shape", id.index, id.generation),
            None => Ok(()),
        }
    }

    fn refuse_state(&self, state: &BodyState) -> Result {
        let BodyState { id, position, angle, velocity, spin, .. } = *state;
        let label = self.body(id).map_or_else(|| "a removed body".into(), |body| body.label());
        bad(format!(
            "reported a state for {label} that is not finite or is absurdly large: position [{:e}, {:e}], angle \
             {angle:e}, velocity [{:e}, {:e}], spin {spin:e}",
            position.x, position.y, velocity.x, velocity.y
        ))
    }
}
