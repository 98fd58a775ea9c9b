//! The algebra that contacts and joints share: two bodies, and directions in which they can be pushed apart.

use bytemuck::{Pod, Zeroable};

use crate::body::Slot;
use crate::lanes::{Column, Indices, Part, Real, Record, Width};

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
    pub fn plus(self, other: Self) -> Self {
        Row { x: self.x + other.x, y: self.y + other.y, a: self.a + other.a, b: self.b + other.b }
    }
}

/// The velocities, or the shifts, of two bodies.
#[derive(Clone, Copy)]
pub struct Both<R> {
    a: [R; 4],
    b: [R; 4],
}

impl<R: Real> Both<R> {
    #[inline(always)]
    pub fn along(&self, row: &Row<R>) -> R {
        (self.b[0] - self.a[0]) * row.x
            + (self.b[1] - self.a[1]) * row.y
            + (self.b[2] * row.b - self.a[2] * row.a)
    }

    /// `b`'s linear part less `a`'s.
    #[inline(always)]
    pub fn linear(&self) -> [R; 2] {
        [self.b[0] - self.a[0], self.b[1] - self.a[1]]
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
    fn turning(&self, p: &Row<R>, q: &Row<R>) -> R {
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
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Ends {
    a: Indices,
    b: Indices,
    masses: [Column; 4],
}

impl Ends {
    #[inline]
    pub fn set(&mut self, lane: usize, [a, b]: [Slot; 2]) {
        (self.a.0[lane], self.b.0[lane]) = (a.0, b.0);
    }

    #[inline(always)]
    pub fn gather<W: Width>(&self, part: Part<W>, records: &[Record]) -> Both<W::Real> {
        Both { a: part.gather(records, &self.a), b: part.gather(records, &self.b) }
    }

    /// Several lanes may name a body that no impulse moves: they all write back what they read.
    #[inline(always)]
    pub fn scatter<W: Width>(&self, part: Part<W>, both: &Both<W::Real>, records: &mut [Record]) {
        part.scatter(both.a, records, &self.a);
        part.scatter(both.b, records, &self.b);
    }

    /// Copies the bodies' inverse masses into the bundle.
    #[inline(always)]
    pub fn fetch_masses<W: Width>(&mut self, part: Part<W>, inverse_masses: &[Record]) {
        let Both { a, b } = self.gather(part, inverse_masses);
        part.set(&mut self.masses[0], a[0]);
        part.set(&mut self.masses[1], a[1]);
        part.set(&mut self.masses[2], b[0]);
        part.set(&mut self.masses[3], b[1]);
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
    pub fn push<W: Width>(&self, part: Part<W>, impulse: &Row<W::Real>, records: &mut [Record]) {
        let mut both = self.gather(part, records);
        both.push(impulse, &self.masses(part));
        self.scatter(part, &both, records);
    }
}
