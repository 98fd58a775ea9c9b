//! Holding a joint's locks, and pushing along its other rows without disturbing them.

use super::block::Block;
use crate::simd::Real;
use crate::solver::row::{Both, Masses, Row};
use crate::solver::state::Softness;

/// Metres or radians a second: a joint that starts far from closed is pulled shut no faster than this.
pub const MAX_CORRECTION: f32 = 30.0;

/// A joint with something immovable gives this much less, as all that hangs from it bears on it.
const ANCHORED_COMPLIANCE: f32 = 0.5;

/// A row, with the value that it measures.
#[derive(Clone, Copy)]
pub struct Measured<R> {
    pub row: Row<R>,
    pub value: R,
    /// What the rate along the row misses over the coming substep, as anchors move on arcs and not on tangents.
    /// Aiming for the chord makes up for what the rigid pass takes, so that a pendulum keeps its swing.
    pub curvature: R,
}

/// A row, with the impulse along it that leaves the locks undisturbed.
#[derive(Clone, Copy)]
pub struct Free<R, const N: usize> {
    pub row: Row<R>,
    /// The whole impulse for each unit along the row, and the part of it that each lock supplies.
    impulse: Row<R>,
    pub shares: [R; N],
    /// How much the row's rate changes for each unit.
    pub coupling: R,
}

/// One joint in the middle of a pass.
pub struct Solve<R, const N: usize, const PINS: bool> {
    locks: Block<R, N, PINS>,
    pub impulses: [R; N],
    pub masses: Masses<R>,
    pub velocities: Both<R>,
    pub applied: Row<R>,
}

impl<R: Real, const N: usize, const PINS: bool> Solve<R, N, PINS> {
    #[inline(always)]
    pub fn new(
        locks: Block<R, N, PINS>,
        impulses: [R; N],
        masses: Masses<R>,
        velocities: Both<R>,
        applied: Row<R>,
    ) -> Self {
        Solve { locks, impulses, masses, velocities, applied }
    }

    #[inline(always)]
    fn push(&mut self, impulse: Row<R>) {
        self.velocities.push(&impulse, &self.masses);
        self.applied = self.applied.plus(impulse);
    }

    /// `borne` is what the locks carry for the limit, the spring and the motor. Those are solved as if the locks were
    /// rigid, so the locks must not give under it.
    #[inline(always)]
    pub fn hold(
        &mut self,
        locked: &[Measured<R>; N],
        borne: [R; N],
        Softness { bias_rate, compliance }: Softness,
    ) {
        let (zero, anchored) = (self.masses.zero(), compliance * ANCHORED_COMPLIANCE);
        let share =
            self.masses.if_anchored(zero.like(-1.0 / (anchored + 1.0)), zero.like(-1.0 / (compliance + 1.0)));
        let compliance = self.masses.if_anchored(zero.like(anchored), zero.like(compliance));
        let mut errors = self.impulses;
        for (i, Measured { value, curvature, .. }) in locked.iter().enumerate() {
            errors[i] = self.locks.rate(i, &self.velocities)
                + (*curvature + (*value * bias_rate).within(value.like(MAX_CORRECTION)));
        }
        let mut changes = self.locks.solve(errors);
        for i in 0..N {
            changes[i] = (changes[i] + (self.impulses[i] - borne[i]) * compliance) * share;
            self.impulses[i] = self.impulses[i] + changes[i];
        }
        if let Some(impulse) = self.locks.sum(changes) {
            self.push(impulse);
        }
    }

    #[inline(always)]
    pub fn free(&self, row: Row<R>) -> Free<R, N> {
        let mut shares = self.impulses;
        for (i, share) in shares.iter_mut().enumerate() {
            *share = -self.locks.coupling(i, &row, &self.masses);
        }
        shares = self.locks.solve(shares);
        let impulse = match self.locks.sum(shares) {
            Some(held) => row.plus(held),
            None => row,
        };
        // Where the locks leave no freedom, what is left of the coupling is rounding, and must not be divided by.
        let (coupling, whole) = (self.masses.coupling(&impulse, &impulse), self.masses.coupling(&row, &row));
        Free { row, impulse, shares, coupling: coupling.if_above(whole * 1e-9, coupling, whole.like(0.0)) }
    }

    #[inline(always)]
    pub fn push_freely(&mut self, free: &Free<R, N>, amount: R) {
        for (impulse, share) in self.impulses.iter_mut().zip(free.shares) {
            *impulse = *impulse + share * amount;
        }
        self.push(free.impulse.times(amount));
    }
}
