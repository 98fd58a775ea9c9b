//! [Linkages](crate::linkage) in the direct solver. A gear or a pulley is one row with a term for each side, and a
//! pulley also has, for each side, a stop at its wheel and the row across its rope.
//! A motor joint is its guide, with a motor on each row.

use std::ops::Range;

use super::build::JointScale;
use super::joint::measure;
use super::problem::{JointRows, Law, Problem};
use super::row::{Row, Term};
use crate::joint::{Kind, Loads};
use crate::linkage::{Motor, Transmission};
use crate::math::{MinMax, UNBOUNDED, Vec2d};
use crate::table::JointIx;

/// How near a pulley's wheel a load stops, in slops: 1% of its size. At the wheel the rope has no direction.
const WHEEL: f64 = 50.0;

pub struct TransmissionRows {
    pub index: JointIx,
    pub transmission: Transmission,
    pub rows: Range<usize>,
    /// Of each side, as a joint's.
    pub ends: [[u32; 2]; 2],
    pub levers: [[Vec2d; 2]; 2],
}

impl TransmissionRows {
    /// A rope's row is a stop, whose value is the slack.
    fn sign(&self) -> f64 {
        if self.transmission.is_rope() { -1.0 } else { 1.0 }
    }

    pub fn loads(&self, problem: &Problem) -> Loads {
        let (row, force) = (&problem.lcp.rows[self.rows.start], problem.constraints[self.rows.start].force);
        Loads::of_transmission((self.sign() * force) as f32, (row.jacobian.normal * self.sign()).into())
    }
}

impl Problem {
    pub fn add_transmission(&mut self, index: JointIx, it: &Transmission, ends: [[u32; 2]; 2], loads: Loads) {
        let first = self.constraints.len();
        let scales = [0, 1].map(|side| self.scale_joint(&it.sides[side], ends[side]));
        // The sum is in the units of the first side, in which the second is `ratio` squared times lighter.
        let (mut inverse_mass, mut slop, mut compliance) = (0.0, f64::INFINITY, 0.0);
        for (side, factor) in [1.0, it.ratio.abs()].into_iter().enumerate() {
            let Some(JointScale { along, about }) = scales[side] else { continue };
            let (row, [_, own_slop, rigidity]) =
                if it.sides[side].kind() == Kind::Hinge { about } else { along };
            inverse_mass += factor * factor / row.mass;
            compliance += factor * factor / rigidity;
            slop = slop.at_most(factor * own_slop);
        }
        let second = Some(Term { ends: ends[1], ..Term::default() });
        let row = Row { mass: 1.0 / inverse_mass, second, ..self.row(ends[0]) };
        let (law, force) = match it.is_rope() {
            true => (Law::Stop { restitution: 0.0 }, -loads.locks[0]),
            false => (Law::Lock, loads.locks[0]),
        };
        self.add(row, law, force, [0.0, slop, 1.0 / compliance]);
        if it.is_rope() {
            for (scale, ends) in scales.into_iter().zip(ends) {
                // A side that impulses do not move has nothing to stop or to stiffen.
                let still = (Row { mass: row.mass, ..self.row(ends) }, [0.0, slop, 1.0]);
                let (row, [_, slop, rigidity]) = scale.map_or(still, |it| it.along);
                self.add(row, Law::Stop { restitution: 0.0 }, 0.0, [0.0, slop, rigidity]);
                self.add(row, Law::Across, 0.0, [0.0, slop, 0.0]);
            }
        }
        let (rows, levers) = (first..self.constraints.len(), Default::default());
        self.transmissions.push(TransmissionRows { index, transmission: *it, rows, ends, levers });
    }

    pub fn add_motor(&mut self, index: JointIx, it: &Motor, ends: [u32; 2], speeds: [f64; 3], loads: Loads) {
        let first = self.constraints.len();
        let Some(JointScale { along, about }) = self.scale_joint(&it.guide, ends) else { return };
        for (i, (row, figures)) in [along, along, about].into_iter().enumerate() {
            let max_force = f64::from(if i < 2 { it.max_force } else { it.max_torque });
            let law = Law::Motor { speed: speeds[i], max_force };
            self.add(Row { ends_disc: i == 1, ..row }, law, loads.locks[i], figures);
        }
        let (rows, levers) = (first..self.constraints.len(), Default::default());
        self.joints.push(JointRows { index, joint: it.guide, is_motor: true, rows, ends, levers });
    }

    /// As [`measure_joints`](Self::measure_joints).
    pub fn measure_transmissions(&mut self) {
        for own in &mut self.transmissions {
            let (it, first, sign) = (&own.transmission, own.rows.start, own.sign());
            let measures = [0, 1].map(|side| {
                measure(&it.sides[side], own.ends[side].map(|end| &self.nodes[end as usize].arc))
            });
            let row = &mut self.lcp.rows[first];
            row.jacobian = measures[0].coordinate.jacobian.times(sign);
            let jacobian = measures[1].coordinate.jacobian.times(sign * it.ratio);
            row.second = Some(Term { ends: own.ends[1], jacobian });
            self.constraints[first].value = sign * it.excess(&measures);
            for (index, side) in (first + 1..own.rows.end).step_by(2).zip(0..) {
                // The stop faces as the rope did at the start, since a path through the wheel would turn it round.
                let [a, b] = own.ends[side].map(|end| self.nodes[end as usize].arc.at_start());
                let (rope, across) = (measure(&it.sides[side], [&a, &b]).coordinate, measures[side].across);
                let gap = rope.value - WHEEL * self.constraints[index].slop;
                let gap = if (own.ends[side][1] as usize) < self.count { gap } else { f64::from(UNBOUNDED) };
                (self.lcp.rows[index].jacobian, self.constraints[index].value) = (rope.jacobian, gap);
                (self.lcp.rows[index + 1].jacobian, self.constraints[index + 1].value) =
                    (across.jacobian, across.value);
            }
            own.levers = measures.map(|side| side.levers);
        }
    }
}
