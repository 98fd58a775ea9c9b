//! Dragging a body with the mouse. Unless the engine does it itself, the host pulls with a force each tick,
//! which works on any engine and survives a swap.

use std::f32::consts::TAU;

use enginebay_api::{BodyId, Engine, Flag, Grab, Push, Result};

use crate::core::slots::BodySlots;
use crate::{Body, Core, MinMax};

/// The frequency of the spring between the pointer and the held point: quick, yet heavy things lag a little.
const SPRING_HZ: f32 = 6.0;
/// Its damping ratio: critical, so that nothing overshoots the pointer.
const SPRING_DAMPING: f32 = 1.0;
/// The spring stays stable while each of its periods has at least this many ticks.
const TICKS_A_PERIOD: f32 = 10.0;
/// Metres a second squared: enough to lift fifty times the body's weight, too little to force it through a wall.
const MAX_ACCELERATION: f32 = 500.0;
/// Per second: a held body would otherwise swing for ever.
const SPIN_DAMPING: f32 = 3.0;

/// What the mouse holds, and what the engine knows of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mouse {
    pub held: Option<Grab>,
    /// What the engine was last offered.
    offered: Option<Grab>,
    engine_drags: bool,
}

impl Mouse {
    pub fn let_go_of(&mut self, body: BodyId) {
        self.held.take_if(|grab| grab.body == body);
    }

    pub fn change_engine(&mut self) {
        *self = Mouse { held: self.held, ..Mouse::default() };
    }

    /// Offers the grab to the engine, and returns the force to apply if the engine declines.
    pub fn pull(&mut self, engine: &mut dyn Engine, bodies: &BodySlots, dt: f32) -> Result<Option<Push>> {
        let body = self.held.and_then(|grab| bodies.get(grab.body)).filter(|body| body.sync.sent);
        let grab = body.and(self.held);
        if grab != self.offered {
            self.engine_drags = engine.grab(grab.as_ref())?;
            self.offered = grab;
        }
        Ok(body.zip(grab).filter(|_| !self.engine_drags).map(|(body, grab)| spring_force(body, &grab, dt)))
    }
}

/// The force of a damped spring, taken implicitly over one tick and scaled by the mass that the held point has.
fn spring_force(body: &Body, grab: &Grab, dt: f32) -> Push {
    let (state, properties) = (&body.state, &body.properties);
    let arm = body.rotation().apply(grab.anchor);
    let omega = TAU * SPRING_HZ.at_most(1.0 / (TICKS_A_PERIOD * dt));
    let (stiffness, damping) = (omega * omega, 2.0 * SPRING_DAMPING * omega + omega * omega * dt);
    let stretch = grab.target - (state.position + arm);
    let velocity = state.velocity + arm.perp() * state.spin;
    let mut acceleration = (stretch * stiffness - velocity * damping) / (1.0 + damping * dt);
    acceleration *= (MAX_ACCELERATION / acceleration.length()).at_most(1.0);

    // Across the arm the point is lighter, as the body can turn: (1/m + p pᵀ/I)⁻¹ by Sherman and Morrison.
    let across = arm.perp();
    let turns = if properties.fixed_rotation.is_on() { 0.0 } else { properties.mass / properties.inertia };
    let relief = turns * across.dot(acceleration) / (1.0 + turns * across.length_squared());
    let linear = (acceleration - across * relief) * properties.mass;
    let braking = properties.inertia * state.spin * SPIN_DAMPING / (1.0 + SPIN_DAMPING * dt);
    Push { body: grab.body, linear, angular: arm.cross(linear) - braking, wake: Flag::ON }
}

impl Core {
    /// What the mouse holds.
    pub fn grab(&self) -> Option<Grab> {
        self.mouse.held
    }
}
