//! One row of a complementarity problem: a direction in which two bodies can be pushed apart, and its bounds.

use super::ldl::{Triple, dot};
use crate::math::{MinMax, Vec2d};

/// One row of `J`. Its rate is `n·(v_b - v_a) + b w_b - a w_a`, with `[a, b]` as its arms.
#[derive(Clone, Copy, Default)]
pub struct Jacobian {
    pub normal: Vec2d,
    pub arms: [f64; 2],
}

impl Jacobian {
    #[inline]
    pub fn parts(&self) -> [Triple; 2] {
        let (Vec2d { x, y }, [a, b]) = (self.normal, self.arms);
        [[-x, -y, -a], [x, y, b]]
    }

    #[inline]
    pub fn times(&self, factor: f64) -> Jacobian {
        Jacobian { normal: self.normal * factor, arms: self.arms.map(|arm| arm * factor) }
    }
}

/// A Jacobian with its two bodies.
#[derive(Clone, Copy, Default)]
pub struct Term {
    pub ends: [u32; 2],
    pub jacobian: Jacobian,
}

impl Term {
    #[inline]
    fn rate<'a>(&self, velocity: &impl Fn(usize) -> &'a Triple) -> f64 {
        let [a, b] = self.ends.map(|end| velocity(end as usize));
        dot(&[b[0] - a[0], b[1] - a[1], b[2]], &self.jacobian.parts()[1]) - a[2] * self.jacobian.arms[0]
    }

    #[inline]
    fn push(&self, impulse: f64, momenta: &mut [Triple]) {
        for (end, part) in self.ends.into_iter().zip(self.jacobian.parts()) {
            let momentum = &mut momenta[end as usize];
            *momentum = std::array::from_fn(|axis| momentum[axis] + impulse * part[axis]);
        }
    }
}

/// Keeps the code for a second term out of the loops over rows.
#[cold]
#[inline(never)]
fn rarely<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    AtLow,
    /// Between its bounds, with its rate at the target.
    #[default]
    Held,
    AtHigh,
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub ends: [u32; 2],
    /// That of the two bodies in the matrix.
    pub block: u32,
    /// A guess before it is solved.
    pub status: Status,
    /// For friction, how many rows bound it, by their impulses times `friction`, and how many lie between them and it.
    pub normals: u8,
    pub normals_gap: u8,
    /// Whether it and the row before are the x and y of one impulse, whose size is bounded by `friction`.
    pub ends_disc: bool,
    pub friction: f64,
    pub jacobian: Jacobian,
    pub target: f64,
    pub bounds: [f64; 2],
    /// The impulse at which it does not yield.
    pub start: f64,
    pub stiffness: f64,
    pub impulse: f64,
    /// About that of its lighter body, along it: an impulse that is small beside this does not matter.
    pub mass: f64,
    /// Its part of `W` in the present factorisation.
    pub weight: f64,
    /// What the interior-point method has left of its excess.
    pub miss: f64,
    /// What a gear or a pulley adds to its rate for its second side.
    pub second: Option<Term>,
}

impl Row {
    #[inline]
    pub fn rate(&self, velocities: &[Triple]) -> f64 {
        self.rate_of(|end| &velocities[end])
    }

    #[inline(always)]
    pub fn rate_of<'a>(&self, velocity: impl Fn(usize) -> &'a Triple) -> f64 {
        let first = self.first().rate(&velocity);
        match &self.second {
            None => first,
            Some(second) => first + rarely(|| second.rate(&velocity)),
        }
    }

    #[inline]
    fn first(&self) -> Term {
        Term { ends: self.ends, jacobian: self.jacobian }
    }

    /// The rows that bound one of friction, which has this place.
    #[inline]
    pub fn normal_rows(&self, index: usize) -> std::ops::Range<usize> {
        let end = index - usize::from(self.normals_gap);
        end - usize::from(self.normals)..end
    }

    /// How far its rate is above the one at which it would be held with its impulse.
    #[inline]
    pub fn excess(&self, velocities: &[Triple]) -> f64 {
        self.rate(velocities) - self.target + (self.impulse - self.start) / self.stiffness
    }

    #[inline]
    pub fn push(&self, impulse: f64, momenta: &mut [Triple]) {
        self.first().push(impulse, momenta);
        if let Some(second) = &self.second {
            rarely(|| second.push(impulse, momenta));
        }
    }

    /// Gives it one impulse, whatever its rate.
    #[inline]
    pub fn fix(&mut self, impulse: f64) {
        (self.bounds, self.impulse, self.status) = ([impulse; 2], impulse, Status::AtLow);
    }

    /// Makes it a damper, whose impulse is `pull` less `weight` times its rate.
    #[inline]
    pub fn soften(&mut self, weight: f64, pull: f64) {
        (self.start, self.stiffness, self.target) = (0.0, weight, pull / weight);
        (self.bounds, self.status) = ([-f64::INFINITY, f64::INFINITY], Status::Held);
        if weight <= 0.0 {
            (self.stiffness, self.target) = (1.0, 0.0);
            self.fix(0.0);
        }
    }

    /// Its impulse, without what is only the tolerance of the solution.
    #[inline]
    pub fn net_impulse(&self) -> f64 {
        match self.status {
            Status::Held => self.impulse.at_least(self.bounds[0]).at_most(self.bounds[1]),
            Status::AtLow => self.bounds[0],
            Status::AtHigh => self.bounds[1],
        }
    }

    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.bounds[0] == self.bounds[1]
    }
}
