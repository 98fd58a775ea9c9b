//! What the solvers have made of a step: each awake body's path through it, and its velocity at the end.

use enginebay_api::Vec2;

use crate::body::{Bodies, Slot};
use crate::broad::MovingBox;
use crate::math::Aabb;
use crate::narrow::Leg;
use crate::simd::{Real, Record};
use crate::table::BodyIx;

const BENT: f32 = 1.0;
const NONE: u32 = u32::MAX;

/// A place at which a body's path bends, as it does at a bounce.
#[derive(Clone, Copy)]
pub struct Waypoint {
    pub slot: Slot,
    /// A share of the step, here and below.
    pub time: f32,
    pub displacement: Record,
}

#[derive(Default)]
pub struct Waypoints {
    /// Those of one body are in the order of time.
    pub all: Vec<Waypoint>,
    /// Once they are [linked](Solution::link_waypoints): by slot the place of a bent path's first, and by place that of the next.
    firsts: Vec<u32>,
    nexts: Vec<u32>,
}

/// Records are `[x, y, angle, 0]`, by slot. A displacement ends in [`BENT`] instead if its path has waypoints.
pub struct Solution<'a> {
    pub velocities: &'a mut [Record],
    pub displacements: &'a mut [Record],
    pub waypoints: &'a mut Waypoints,
}

impl Solution<'_> {
    #[inline]
    pub fn displacement(&self, slot: Slot) -> (Vec2, f32) {
        let [x, y, angle, _] = self.displacements[slot.index()].0;
        (Vec2::new(x, y), angle)
    }

    #[inline]
    pub fn velocity(&self, slot: Slot) -> (Vec2, f32) {
        let [x, y, spin, _] = self.velocities[slot.index()].0;
        (Vec2::new(x, y), spin)
    }

    /// Finds each body's waypoints. Of those at one time, the last counts.
    pub fn link_waypoints(&mut self) {
        let Waypoints { all, firsts, nexts } = self.waypoints;
        firsts.resize(self.displacements.len(), NONE);
        nexts.resize(all.len(), NONE);
        for (place, point) in all.iter().enumerate().rev() {
            let was_bent = std::mem::replace(&mut self.displacements[point.slot.index()].0[3], BENT) == BENT;
            let first = &mut firsts[point.slot.index()];
            if !was_bent || point.time < all[*first as usize].time {
                nexts[place] = if was_bent { *first } else { NONE };
                *first = place as u32;
            }
        }
    }

    /// The place of a body's first waypoint.
    #[inline]
    fn first(&self, slot: Slot) -> u32 {
        if self.displacements[slot.index()].0[3] == BENT { self.waypoints.firsts[slot.index()] } else { NONE }
    }

    #[inline]
    fn waypoints(&self, slot: Slot) -> impl Iterator<Item = &Waypoint> {
        let (Waypoints { all, nexts, .. }, mut place) = (&*self.waypoints, self.first(slot));
        std::iter::from_fn(move || {
            let point = all.get(place as usize)?;
            place = nexts[place as usize];
            Some(point)
        })
    }

    /// Whether any point of a body moves farther than a share of its thickness, or its path bends.
    #[inline]
    pub fn is_fast(&self, bodies: &Bodies, index: BodyIx, slot: Slot, share: f32) -> bool {
        let body = &bodies.table[index];
        let is_far = |&Record([x, y, turn, _]): &Record| {
            let room = share * body.thickness - turn.abs() * body.reach;
            (room < 0.0) | (x * x + y * y > room * room)
        };
        is_far(&self.displacements[slot.index()])
            || self.waypoints(slot).any(|point| is_far(&point.displacement))
    }

    /// The start and the end of each leg of a body's path.
    pub fn spans(&self, slot: Slot) -> impl Iterator<Item = [f32; 2]> {
        let ends = self.waypoints(slot).map(|point| point.time).chain([1.0]);
        ends.scan(0.0, |start, end| Some([std::mem::replace(start, end), end]))
    }

    #[inline]
    fn displacement_at(&self, slot: Slot, time: f32) -> Record {
        let end = Waypoint { slot, time: 1.0, displacement: self.displacements[slot.index()] };
        let mut from = Waypoint { slot, time: 0.0, displacement: Record::default() };
        for &to in self.waypoints(slot).chain([&end]) {
            if time < to.time {
                let (share, [a, b]) =
                    ((time - from.time) / (to.time - from.time), [from, to].map(|it| it.displacement.0));
                return Record(std::array::from_fn(|axis| a[axis] + (b[axis] - a[axis]) * share));
            }
            from = to;
        }
        end.displacement
    }

    /// The straight way between two times of any body's path. No body may have moved yet.
    pub fn leg(&self, bodies: &Bodies, index: BodyIx, span: [f32; 2]) -> Leg {
        let [from, to] = span.map(|time| self.displacement_at(bodies.motions[index].slot, time).0);
        let start = Leg::of(bodies, index, Vec2::new(from[0], from[1]), from[2]);
        let (position, rotation) = start.at(1.0);
        Leg { position, rotation, travel: Vec2::new(to[0] - from[0], to[1] - from[1]), turn: to[2] - from[2] }
    }

    /// A box that holds all of an awake body all along its path.
    #[inline]
    pub fn bounds(&self, bodies: &Bodies, index: BodyIx, slot: Slot) -> MovingBox {
        let position = bodies.motions[index].pose.position;
        let rounding = 2.0 * f32::EPSILON * position.x.abs().at_least(position.y.abs());
        let start = Aabb::at(position).grown(bodies.table[index].reach + rounding);
        let at = |&Record([x, y, ..]): &Record| start.shifted(Vec2::new(x, y));
        let straight = MovingBox { start, end: at(&self.displacements[slot.index()]) };
        let bends = self.waypoints(slot).map(|point| at(&point.displacement));
        bends.fold(straight, |bounds, bend| MovingBox::still(bounds.swept().union(&bend)))
    }

    /// Ends a body's path early.
    pub fn stop(&mut self, slot: Slot, time: f32) {
        let displacement = self.displacement_at(slot, time);
        self.displacements[slot.index()].0[..3].copy_from_slice(&displacement.0[..3]);
        let mut place = self.first(slot);
        while let Some(point) = self.waypoints.all.get_mut(place as usize) {
            if point.time >= time {
                point.displacement = displacement;
            }
            place = self.waypoints.nexts[place as usize];
        }
    }
}
