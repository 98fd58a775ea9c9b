//! Whether a one-way shape holds what meets it.
//!
//! A library finds a contact only once two shapes are near or overlap, and says nothing of where they came from.
//! So a pair counts as arriving from outside if one step's approach explains its overlap, and is then remembered
//! from step to step.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use enginebay_api::{ONE_WAY_COSINE, Rotation, ShapeId, SurfaceSupplement, Vec2};

use crate::is_one_way;

/// Metres of overlap that count as none. What rests on one shape sinks into it a little, and must still slide
/// onto its neighbour.
const SKIN: f32 = 0.02;

/// Metres a second along the normal that count as rest. A pair that parts faster is on its way out.
const REST_SPEED: f32 = 0.1;

/// A step's approach is multiplied by this, since a body may have slowed during the step.
const APPROACH_MARGIN: f32 = 1.25;

/// Metres that a body at rest may have sunk when an engine takes the world over. The engine before may have been
/// pushing it out after a hard landing.
const INHERITED_DEPTH: f32 = 0.25;

/// Metres that ground may stand above a one-way shape and count as flush with it.
const FLUSH: f32 = 0.005;

/// The cosine of the angle within which a contact supports a shape as a one-way shape does: 3 degrees.
const SUPPORTS: f32 = 0.9986;

/// One of two shapes that meet.
#[derive(Clone, Copy)]
pub struct Party {
    pub surface: SurfaceSupplement,
    /// Any number that the shapes of its body share, and no others.
    pub body: u32,
    /// Its body's.
    pub rotation: Rotation,
}

/// Two solid shapes, of which at least one is one-way, that touch or nearly do.
pub struct Meeting {
    pub parties: [Party; 2],
    /// From the first toward the second.
    pub normal: Vec2,
    /// Metres; negative where they are apart.
    pub depth: f32,
    /// Metres a second at which they close.
    pub approach: f32,
    /// Metres a second that turning may add to that, at other points of the shapes.
    pub turning: f32,
}

impl Party {
    /// Whether a contact with this normal may hold, whatever the pair's past.
    pub fn admit([a, b]: &[Party; 2], normal: Vec2) -> bool {
        !Party::released([a, b]) && a.faces(normal) && b.faces(-normal)
    }

    fn faces(&self, normal: Vec2) -> bool {
        !is_one_way(&self.surface) || self.rotation.apply(self.surface.one_way).dot(normal) >= ONE_WAY_COSINE
    }

    fn released([a, b]: [&Party; 2]) -> bool {
        let passes =
            |one: &Party, other: &Party| one.surface.passes_one_way.is_on() && is_one_way(&other.surface);
        passes(a, b) || passes(b, a)
    }
}

/// If a pair is judged twice in a step, the later of these is remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Passage {
    /// It overlaps by more than the skin.
    Passing,
    /// `passes_one_way` has let it in, and it has not yet come out.
    Released,
    Held,
}

#[derive(Clone, Default)]
struct Memory {
    pairs: HashMap<[ShapeId; 2], Passage>,
    /// Metres: the deepest that each shape lies in a one-way shape that holds it, with the normal toward it there.
    sunk: HashMap<ShapeId, (f32, [f32; 2])>,
    /// Each body that has a shape deep inside a one-way shape, with that shape. Its other shapes pass too, or a
    /// figure that jumps short would hang by its head.
    inside: HashSet<(u32, ShapeId)>,
}

/// Verdicts read only the step before, so they do not depend on the order in which threads ask.
#[derive(Default)]
pub struct OneWay {
    before: Memory,
    now: Mutex<Memory>,
    has_stepped: bool,
    /// Seconds in the present step.
    dt: f32,
}

impl Clone for OneWay {
    fn clone(&self) -> OneWay {
        let now = self.now.lock().unwrap_or_else(PoisonError::into_inner).clone();
        OneWay { before: self.before.clone(), now: Mutex::new(now), ..*self }
    }
}

impl OneWay {
    pub fn begin_step(&mut self, dt: f32) {
        self.dt = dt;
    }

    pub fn dt(&self) -> f32 {
        self.dt
    }

    pub fn holds(&self, meeting: &Meeting) -> bool {
        let [a, b] = meeting.parties.map(|party| party.surface.id);
        let pair = [a.min(b), a.max(b)];
        let Some(passage) = self.judge(meeting, self.before.pairs.get(&pair).copied()) else { return false };
        let mut now = self.now.lock().unwrap_or_else(PoisonError::into_inner);
        now.pairs.entry(pair).and_modify(|known| *known = passage.max(*known)).or_insert(passage);
        if passage == Passage::Held {
            for (visitor, _) in visits(meeting) {
                let up = if visitor.surface.id == b { meeting.normal } else { -meeting.normal };
                let found = (meeting.depth.max(0.0), [up.x, up.y]);
                let sunk = now.sunk.entry(visitor.surface.id).or_insert(found);
                *sunk = if found > *sunk { found } else { *sunk };
            }
        } else if meeting.depth > SKIN {
            now.inside.extend(visits(meeting).map(|(visitor, one_way)| (visitor.body, one_way)));
        }
        passage == Passage::Held
    }

    /// The shapes that one-way shapes held in the last step, in no order.
    pub fn riders(&self) -> impl Iterator<Item = ShapeId> {
        self.before.sunk.keys().copied()
    }

    /// Whether a contact only catches a shape that slides from a one-way shape onto flush ground. No chain can smooth
    /// that seam. `normal` points toward the shape, and `overlap` gives how far the ground rises past its lowest
    /// point, for a direction that is up.
    pub fn is_seam(&self, rider: ShapeId, normal: Vec2, overlap: impl FnOnce(Vec2) -> f32) -> bool {
        self.before.sunk.get(&rider).is_some_and(|&(depth, [x, y])| {
            let up = Vec2::new(x, y);
            normal.dot(up) < SUPPORTS && (-SKIN..depth + FLUSH).contains(&overlap(up))
        })
    }

    /// `None` if the pair passes and there is nothing to remember.
    fn judge(&self, meeting: &Meeting, before: Option<Passage>) -> Option<Passage> {
        let Meeting { parties, normal, depth, approach, .. } = *meeting;
        if Party::released(parties.each_ref()) || (before == Some(Passage::Released) && depth > 0.0) {
            return Some(Passage::Released);
        }
        let is_inside =
            |(visitor, one_way): (Party, _)| self.before.inside.contains(&(visitor.body, one_way));
        // A pair that was inside itself may have come out on top since.
        let is_led_in = before.is_none() && visits(meeting).any(is_inside);
        let arrives = || {
            !is_led_in && approach >= -REST_SPEED && depth <= self.deepest_arrival(meeting, before.is_none())
        };
        if Party::admit(&parties, normal) && (before == Some(Passage::Held) || arrives()) {
            return Some(Passage::Held);
        }
        (depth > SKIN).then_some(Passage::Passing)
    }

    /// The most overlap that a pair can have without having come from inside.
    fn deepest_arrival(&self, meeting: &Meeting, was_apart: bool) -> f32 {
        if !self.has_stepped && meeting.approach <= REST_SPEED {
            return INHERITED_DEPTH;
        }
        let sunk = visits(meeting).filter_map(|(visitor, _)| self.before.sunk.get(&visitor.surface.id));
        let sunk = sunk.map(|&(depth, _)| depth).fold(0.0, f32::max);
        let closing = if was_apart { meeting.approach.max(0.0) + meeting.turning } else { 0.0 };
        SKIN + sunk + APPROACH_MARGIN * closing * self.dt
    }

    /// Forgets the pairs that the step did not meet, unless both shapes `rest`: they are alive, and static or asleep.
    pub fn end_step(&mut self, rests: impl Fn(ShapeId) -> bool) {
        let now = self.now.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (pair, passage) in self.before.pairs.drain() {
            if !now.pairs.contains_key(&pair) && pair.into_iter().all(&rests) {
                now.pairs.insert(pair, passage);
            }
        }
        self.before.sunk.clear();
        self.before.inside.clear();
        std::mem::swap(&mut self.before, now);
        self.has_stepped = true;
    }
}

/// Each party whose partner is one-way, with that partner's id.
fn visits(meeting: &Meeting) -> impl Iterator<Item = (Party, ShapeId)> {
    let [a, b] = meeting.parties;
    let both = [(a, b.surface), (b, a.surface)].into_iter();
    both.filter(|(_, other)| is_one_way(other)).map(|(one, other)| (one, other.id))
}
