//! The algebra that contacts and joints share: two bodies, and directions in which they can be pushed apart.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::state::State;
use crate::body::Slot;
use crate::simd::{Column, Indices, Part, Real, Record, Width};

/// One row of a Jacobian. The coordinate that it measures changes at `n·(v_b - v_a) + b w_b - a w_a`. The same
/// four numbers, scaled, are an impulse along it.
#[derive(Clone, Copy)]
pub struct Row<R> {
    pub x: R,
    pub y: R,
    pub a: R,
    pub b: R,
}

impl<R: Real> Row<R> {
    #[inline(always)]
    pub fn times(self, factor: R) -> Self {
        Row { x: self.x * factor, y: self.y * factor, a: self.a * factor, b: self.b * factor }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Row { x: self.x - other.x, y: self.y - other.y, a: self.a - other.a, b: self.b - other.b }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Row { x: self.x + other.x, y: self.y + other.y, a: self.a + other.a, b: self.b + other.b }
    }
}

/// The velocities, or the displacements, of two bodies.
#[derive(Clone, Copy)]
pub struct Both<R> {
    pub a: [R; 4],
    pub b: [R; 4],
}

impl<R: Real> Both<R> {
    #[inline(always)]
    pub fn along(&self, row: &Row<R>) -> R {
        (self.b[0] - self.a[0]) * row.x + (self.b[1] - self.a[1]) * row.y + self.turning(row)
    }

    /// The part of that which comes from their turning.
    #[inline(always)]
    pub fn turning(&self, row: &Row<R>) -> R {
        self.b[2] * row.b - self.a[2] * row.a
    }

    /// `b`'s linear part less `a`'s.
    #[inline(always)]
    pub fn linear(&self) -> [R; 2] {
        [self.b[0] - self.a[0], self.b[1] - self.a[1]]
    }

    /// The greater of the two records' last numbers.
    #[inline(always)]
    pub fn greater_last(&self) -> R {
        self.a[3].at_least(self.b[3])
    }

    #[inline(always)]
    pub fn angular(&self) -> [R; 2] {
        [self.a[2], self.b[2]]
    }

    #[inline(always)]
    pub fn push(&mut self, impulse: &Row<R>, masses: &Masses<R>) {
        self.a[0] = self.a[0] - impulse.x * masses.linear_a;
        self.a[1] = self.a[1] - impulse.y * masses.linear_a;
        self.a[2] = self.a[2] - impulse.a * masses.angular_a;
        self.b[0] = self.b[0] + impulse.x * masses.linear_b;
        self.b[1] = self.b[1] + impulse.y * masses.linear_b;
        self.b[2] = self.b[2] + impulse.b * masses.angular_b;
    }
}

/// The inverse masses and inertias of two bodies.
#[derive(Clone, Copy)]
pub struct Masses<R> {
    linear_a: R,
    angular_a: R,
    linear_b: R,
    angular_b: R,
}

impl<R: Real> Masses<R> {
    /// How much a unit impulse along one row changes the rate along the other: an entry of `K = J M⁻¹ Jᵀ`.
    #[inline(always)]
    pub fn coupling(&self, p: &Row<R>, q: &Row<R>) -> R {
        (self.linear_a + self.linear_b) * (p.x * q.x + p.y * q.y) + self.turning(p, q)
    }

    /// The same for two rows along one unit direction.
    #[inline(always)]
    pub fn parallel_coupling(&self, p: &Row<R>, q: &Row<R>) -> R {
        self.linear_a + self.linear_b + self.turning(p, q)
    }

    #[inline(always)]
    pub fn linear(&self) -> R {
        self.linear_a + self.linear_b
    }

    #[inline(always)]
    pub fn turning(&self, p: &Row<R>, q: &Row<R>) -> R {
        self.angular_a * p.a * q.a + self.angular_b * p.b * q.b
    }

    #[inline(always)]
    pub fn zero(&self) -> R {
        self.linear_a.like(0.0)
    }

    /// `then` where one of the two cannot be moved.
    #[inline(always)]
    pub fn if_anchored(&self, then: R, otherwise: R) -> R {
        self.linear_a.at_most(self.linear_b).if_above(then.like(0.0), otherwise, then)
    }
}

/// The two bodies of each constraint in a bundle.
#[derive(Clone, Copy, Zeroable)]
pub struct Ends {
    slots: [Indices; 2],
    masses: [Column; 4],
}

/// For each end, the lanes in which impulses move its body. No other lane writes, which is what lets threads
/// share a static or a kinematic body.
#[derive(Clone, Copy, Default, Zeroable)]
pub struct Moved(pub [u32; 2]);

impl Ends {
    /// Takes the bodies with these slots, given as bits, and adds those of the `live` lanes that move to `moved`.
    /// Returns the strictness of each, for contacts and for joints.
    #[inline(always)]
    pub fn load<W: Width>(
        &mut self,
        part: Part<W>,
        slots: [W::Real; 2],
        state: &State,
        live: u32,
        moved: &mut Moved,
    ) -> [[W::Real; 2]; 2] {
        let mut strictness = [slots; 2];
        for (end, slots) in slots.into_iter().enumerate() {
            // A lane that is left over must not even read a body, which another thread may be writing.
            part.set_indices(&mut self.slots[end], slots.only(part.mask(live)));
            let [linear, angular, contacts, joints] =
                part.index(state.bodies.inverse_masses, &self.slots[end]).get(Record::WHOLE);
            part.set(&mut self.masses[2 * end], linear);
            part.set(&mut self.masses[2 * end + 1], angular);
            moved.0[end] |= part.bits(linear.positive());
            (strictness[0][end], strictness[1][end]) = (contacts, joints);
        }
        strictness
    }

    /// Makes every lane harmless, for a bundle that may be filled only in part.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.slots = Default::default();
    }

    #[inline]
    pub fn slots(&self, lane: usize) -> [Slot; 2] {
        self.slots.each_ref().map(|slots| Slot(slots.0[lane]))
    }

    /// For each end, the lanes whose slots pass a test. It takes no branch, and so is quick where few do.
    #[inline]
    pub fn lanes_where(&self, test: impl Fn(Slot) -> bool) -> [u32; 2] {
        let lanes =
            |slots: &Indices| slots.0.iter().rfold(0, |bits, &slot| bits << 1 | u32::from(test(Slot(slot))));
        [lanes(&self.slots[0]), lanes(&self.slots[1])]
    }

    /// Takes a lane of another's. Each of its bodies gets a new slot, and becomes immovable unless its flag is on.
    #[inline]
    pub fn copy_lane(
        &mut self,
        lane: usize,
        (from, own): (&Ends, usize),
        ends: [(u32, bool); 2],
        moved: &mut Moved,
    ) {
        for (end, (slot, is_free)) in ends.into_iter().enumerate() {
            self.slots[end].0[lane] = slot;
            for column in [2 * end, 2 * end + 1] {
                self.masses[column].0[lane] = if is_free { from.masses[column].0[own] } else { 0.0 };
            }
            moved.0[end] |= u32::from(self.masses[2 * end].0[lane] > 0.0) << lane;
        }
    }

    /// The slots of a lane's bodies, with [`Slot::STILL`] for one that impulses do not move.
    #[inline]
    pub fn moved_slots(&self, moved: Moved, lane: usize) -> [Slot; 2] {
        [0, 1].map(|end| Slot(self.slots[end].0[lane] * (moved.0[end] >> lane & 1)))
    }

    #[inline(always)]
    pub fn gather<W: Width>(&self, part: Part<W>, records: &[Cell<Record>]) -> Both<W::Real> {
        let [a, b] = &self.slots;
        Both { a: part.index(records, a).get(Record::WHOLE), b: part.index(records, b).get(Record::WHOLE) }
    }

    #[inline(always)]
    pub fn scatter<W: Width>(
        &self,
        part: Part<W>,
        moved: Moved,
        both: &Both<W::Real>,
        records: &[Cell<Record>],
    ) {
        part.index(records, &self.slots[0]).set(Record::WHOLE, both.a, moved.0[0]);
        part.index(records, &self.slots[1]).set(Record::WHOLE, both.b, moved.0[1]);
    }

    #[inline(always)]
    pub fn masses<W: Width>(&self, part: Part<W>) -> Masses<W::Real> {
        Masses {
            linear_a: part.get(&self.masses[0]),
            angular_a: part.get(&self.masses[1]),
            linear_b: part.get(&self.masses[2]),
            angular_b: part.get(&self.masses[3]),
        }
    }

    /// Adds the effect of an impulse to the bodies' `records`.
    #[inline(always)]
    pub fn push<W: Width>(
        &self,
        part: Part<W>,
        moved: Moved,
        impulse: &Row<W::Real>,
        records: &[Cell<Record>],
    ) {
        let mut both = self.gather(part, records);
        both.push(impulse, &self.masses(part));
        self.scatter(part, moved, &both, records);
    }
}
