//! A body as a joint sees it.

use enginebay_api::{BodyId, BodyKind, BodyProperties, BodyState, Rotation, Vec2};

/// Damping that leaves exp(-this) of a velocity after one step has stopped it; more would only overflow.
const FULL_DECAY: f32 = 30.0;

/// The linear and the angular damping to give a library, which would damp a kinematic body too.
pub fn damping(properties: &BodyProperties) -> [f32; 2] {
    let is_dynamic = properties.kind == BodyKind::DYNAMIC;
    if is_dynamic { [properties.linear_damping, properties.angular_damping] } else { [0.0; 2] }
}

/// For a library that divides a velocity by 1 + h c in a step of h: the c that makes that exp(h `damping`).
pub fn implicit_damping(damping: f32, h: f32) -> f32 {
    (h * damping).min(FULL_DECAY).exp_m1() / h
}

/// A body's state and its response to impulses. The default is the fixed world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rigid {
    pub state: BodyState,
    /// Zero unless it is dynamic.
    pub inverse_mass: f32,
    /// Zero unless it is dynamic and may turn.
    pub inverse_inertia: f32,
}

impl Rigid {
    /// The mass and the inertia count only if it is dynamic. A zero for either stands for infinity.
    pub fn new(state: BodyState, is_dynamic: bool, mass: f32, inertia: f32) -> Rigid {
        let inverse = |value: f32| if is_dynamic && value > 0.0 { value.recip() } else { 0.0 };
        Rigid { state, inverse_mass: inverse(mass), inverse_inertia: inverse(inertia) }
    }

    /// Asks `find` for any body but the fixed world.
    pub fn of(id: BodyId, find: impl FnOnce(BodyId) -> Rigid) -> Rigid {
        if id.is_world() { Rigid::default() } else { find(id) }
    }

    /// From its origin to a point of its frame, in the world's axes.
    pub fn arm(&self, anchor: Vec2) -> Vec2 {
        Rotation::new(self.state.angle).apply(anchor)
    }

    /// Of the point at the end of an arm.
    pub fn velocity_at(&self, arm: Vec2) -> Vec2 {
        self.state.velocity + arm.perp() * self.state.spin
    }

    /// Gives it an impulse at its origin.
    pub fn push(&mut self, linear: Vec2, angular: f32) {
        self.state.velocity += linear * self.inverse_mass;
        self.state.spin += angular * self.inverse_inertia;
    }

    /// Whether it is dynamic and awake, or has a velocity.
    pub fn is_moving(&self) -> bool {
        let BodyState { velocity, spin, asleep, .. } = self.state;
        !asleep.is_on() && (self.inverse_mass > 0.0 || velocity != Vec2::ZERO || spin != 0.0)
    }
}
