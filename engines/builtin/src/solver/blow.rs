//! Which blows are [shocks](super::shock), and which bodies take each.
//!
//! A loose pile lands layer by layer, and is struck at every step until the last has come down. What has landed is at
//! rest on the ground, which takes any blow from above. So only the *front* of such a landing need take the shock: the
//! bodies that still move, and those that they touch. The rest is *firm*, and counts as immovable.
//!
//! In the step after the last hard blow, the overlaps that it has left are pushed out all at once, which would throw the top of
//! the pile. So the whole pile then takes an *aftershock*.

use enginebay_api::Vec2;

use super::{ContactSet, Input};
use crate::body::Slot;
use crate::contact::{Contact, STRIKING};
use crate::simd::{Real, each_bit};
use crate::table::IslandIx;
use crate::tolerance::Tolerances;

/// A blow is a shock if the mass behind it is that of this many of the island's usual bodies. A pile soaks up less.
const LEAST_MASS: f32 = 2.5;
/// It must also strike with this many of them at once, or with one of the square root of that times their mass. Loose
/// bodies that rattle in a swaying pile do not.
const LEAST_FRONT: f32 = 8.0;
/// In bodies: a pile that is shallower takes a shock whole, for little more than its front would cost.
const SHALLOW: f32 = 15.0;
/// The least cosine of the angle to gravity, for a fall and for the normal of a floor.
const UPRIGHT: f32 = 0.8;
/// A body is firm if all of it is slower than this share of the blow, or than so many metres a second. What speed the firm
/// keep compresses the pile and shoves its tip aside, so both are small [while the budget allows](Tolerances::by_budget).
const FIRM_SHARE: [f32; 2] = [0.005, 0.1];
const FIRM_SPEED: [f32; 2] = [0.1, STRIKING];
/// In bodies, likewise: a front counts as this much deeper than it is.
const EXTRA_DEPTH: [f32; 2] = [10.0, 3.0];

/// Metres a second: a faster blow leaves overlaps that take an aftershock.
const HARD: f32 = 2.0;

/// In bodies: the front of a pile that is mostly firm counts as no deeper.
const MAX_FRONT_DEPTH: f32 = 20.0;

/// The fastest blow in an island.
#[derive(Clone, Copy, Default)]
pub struct Blow {
    normal: Vec2,
    speed: f32,
    /// Those of its two bodies. One that impulses do not move stands for both.
    velocities: [Vec2; 2],
    /// Over all the struck contacts: their number, and the speed times the squared mass of the heavier body that
    /// impulses move.
    contacts: u32,
    front: f32,
    /// The island's momentum along the normal, as seen from each of those velocities.
    momenta: [f32; 2],
    is_aftershock: bool,
    /// The velocity of the ground, if only the front takes the shock.
    ground: Option<Vec2>,
    /// Metres a second: a body that is slower on it is firm.
    firm_speed: f32,
    /// How many bodies are then firm.
    pub firm: u32,
    /// Kilograms, of the island.
    mass: f32,
    /// Newton seconds: what the shock has given the firm, which they have yet to feel.
    pub recoil: Vec2,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Role {
    Elsewhere,
    Firm,
    /// As slow as the firm, but touched by a body that is not.
    Struck,
    Moving,
}

#[derive(Default)]
pub struct Blows {
    /// By island.
    all: Vec<Option<Blow>>,
    /// By slot.
    roles: Vec<Role>,
}

impl Blow {
    pub fn is_hard(&self) -> bool {
        self.speed > HARD
    }

    /// Whether it strikes with enough bodies of the usual mass at once.
    fn is_broad(&self, usual: f32) -> bool {
        self.front >= LEAST_FRONT * usual * usual * self.speed
    }

    /// The mass behind it is the lesser of those that move with its two sides.
    fn is_heavy(&self, usual: f32) -> bool {
        self.is_broad(usual)
            && self.momenta[0].abs().at_most(self.momenta[1].abs()) >= LEAST_MASS * usual * self.speed
    }

    /// In bodies, of the part of an island that takes it, which has so many members.
    pub fn depth(&self, members: usize, island: IslandIx, tolerances: &Tolerances) -> f32 {
        let of_island = tolerances.depth(island);
        let of_front =
            tolerances.by_budget(island, EXTRA_DEPTH) + 2.0 * members as f32 / self.contacts as f32;
        match self.ground {
            None => of_island,
            Some(_) if self.firm as usize > members || !tolerances.affords_whole_shock(island) => {
                of_front.at_most(MAX_FRONT_DEPTH)
            }
            Some(_) => of_front.at_most(of_island),
        }
    }
}

impl Input<'_> {
    #[inline]
    pub(super) fn island(&self, slot: Slot) -> IslandIx {
        self.tolerances.root(self.bodies.table[self.bodies.in_slot(slot)].island)
    }
}

impl Blows {
    /// Returns whether there are any shocks.
    pub(super) fn find(&mut self, singles: &ContactSet<1>, doubles: &ContactSet<2>, input: &Input) -> bool {
        self.all.clear();
        self.gather(singles, input);
        self.gather(doubles, input);
        self.add_aftershocks(input);
        // In a loose pile that is landing, any blow is a shock, as those of its layers add up.
        let (tolerances, down) = (input.tolerances, input.gravity.direction().unwrap_or_default());
        let usual = |island: IslandIx| tolerances.usual_mass(island);
        if !self.keep(|island, blow| {
            blow.is_aftershock || tolerances.is_loose(island) || blow.is_broad(usual(island))
        }) {
            return false;
        }
        self.find_ground(singles, input, down);
        self.find_ground(doubles, input, down);
        let is_affordable =
            |island, blow: &mut Blow| blow.ground.is_some() || tolerances.affords_whole_shock(island);
        if !self.keep(is_affordable) {
            return false;
        }
        self.find_roles(input);
        let mut has_changed = false;
        let any = self.keep(|island, blow| {
            // The ground does not take a heavy blow from the side, which moves the whole pile.
            let (is_heavy, fall) = (blow.is_heavy(usual(island)), blow.velocities[0] - blow.velocities[1]);
            if is_heavy
                && fall.dot(down).abs() < UPRIGHT * fall.length()
                && tolerances.affords_whole_shock(island)
            {
                has_changed |= blow.ground.take().is_some();
            }
            is_heavy || blow.is_aftershock || tolerances.is_loose(island)
        });
        if !any {
            return false;
        }
        if has_changed {
            self.find_roles(input);
        }
        if self.all.iter().flatten().any(|blow| blow.ground.is_some()) {
            self.find_struck(singles);
            self.find_struck(doubles);
        }
        true
    }

    pub fn of(&mut self, island: IslandIx) -> Option<&mut Blow> {
        self.all[island.index()].as_mut()
    }

    /// The ground bears what the firm have been given only along gravity. The rest is shared among all of an island, so that
    /// one on ice or on a raft keeps its momentum. Calls `add` with each body's change of velocity.
    pub fn share_recoils(&mut self, input: &Input, mut add: impl FnMut(Slot, Vec2)) {
        if self.all.iter().flatten().all(|blow| blow.recoil == Vec2::ZERO) {
            return;
        }
        let across = input.gravity.direction().unwrap_or_default().perp();
        for (_, slot) in input.bodies.slots().filter(|(_, slot)| self.roles[slot.index()] != Role::Elsewhere)
        {
            if let Some(blow) = &self.all[input.island(slot).index()] {
                add(slot, across * (blow.recoil.dot(across) / blow.mass));
            }
        }
        self.all.iter_mut().flatten().for_each(|blow| blow.recoil = Vec2::ZERO);
    }

    /// Whether a shock moves a body, if its island has one.
    #[inline]
    pub fn moves(&self, slot: Slot) -> bool {
        self.roles[slot.index()] > Role::Firm
    }

    /// Returns whether any blow is left.
    fn keep(&mut self, mut holds: impl FnMut(IslandIx, &mut Blow) -> bool) -> bool {
        for (blow, island) in self.all.iter_mut().zip((0..).map(IslandIx)) {
            blow.take_if(|blow| !holds(island, blow));
        }
        self.all.iter().any(Option::is_some)
    }

    fn gather<const P: usize>(&mut self, set: &ContactSet<P>, input: &Input) {
        for (number, bundle) in set.each().filter(|(_, bundle)| bundle.struck != 0) {
            self.all.resize(input.tolerances.island_count(), None);
            for lane in each_bit(bundle.struck) {
                let contact = set.contact(number, lane, input);
                let [a, b] = contact.bodies.map(|body| input.bodies.motions[body].velocity);
                let speed = (a - b).dot(contact.normal).at_least(STRIKING);
                let masses =
                    contact.bodies.map(|body| input.bodies.table[body].inverse_mass.inverse_or_zero());
                let heavier = masses[0].at_least(masses[1]);
                let blow = self.all[input.island(bundle.moved_slot(lane)).index()].get_or_insert_default();
                (blow.contacts, blow.front) = (blow.contacts + 1, blow.front + speed * heavier * heavier);
                if speed > blow.speed {
                    (blow.normal, blow.speed) = (contact.normal, speed);
                    blow.velocities = match contact.tag.dynamic() {
                        [false, _] => [a; 2],
                        [_, false] => [b; 2],
                        _ => [a, b],
                    };
                }
            }
        }
    }

    fn add_aftershocks(&mut self, input: &Input) {
        let slots = input.shaken.iter().map(|&body| input.bodies.motions[body].slot);
        for island in slots.filter(|&slot| slot != Slot::STILL).map(|slot| input.island(slot)) {
            if input.tolerances.affords_whole_shock(island) && !input.tolerances.is_rubble(island) {
                self.all.resize(input.tolerances.island_count(), None);
                let blow = self.all[island.index()].get_or_insert_default();
                blow.is_aftershock = !blow.is_hard();
            }
        }
    }

    /// For each deep, loose pile: a floor that bears it.
    fn find_ground<const P: usize>(&mut self, set: &ContactSet<P>, input: &Input, down: Vec2) {
        let tolerances = input.tolerances;
        for (number, bundle) in set.each() {
            for lane in each_bit(bundle.moved.0[0] ^ bundle.moved.0[1]) {
                let island = input.island(bundle.moved_slot(lane));
                let Some(blow @ Blow { ground: None, is_aftershock: false, .. }) =
                    &mut self.all[island.index()]
                else {
                    continue;
                };
                let contact = set.contact(number, lane, input);
                let (wall, sign) = if contact.tag.dynamic()[0] { (1, 1.0) } else { (0, -1.0) };
                if tolerances.is_loose(island)
                    && tolerances.depth(island) > SHALLOW
                    && sign * contact.normal.dot(down) > UPRIGHT
                    && contact.forces[0] + contact.forces[1] > 0.0
                {
                    blow.ground = Some(input.bodies.motions[contact.bodies[wall]].velocity);
                }
            }
        }
    }

    /// Also sums the momenta.
    fn find_roles(&mut self, input: &Input) {
        self.keep(|island, blow| {
            (blow.momenta, blow.firm, blow.mass) = Default::default();
            let [share, least] = [FIRM_SHARE, FIRM_SPEED].map(|it| input.tolerances.by_budget(island, it));
            blow.firm_speed = least.at_least(share * blow.speed);
            true
        });
        self.roles.clear();
        self.roles.push(Role::Elsewhere);
        self.roles.extend(input.bodies.awake.iter().map(|&index| {
            let (velocity, body) = (input.bodies.motions[index].velocity, &input.bodies.table[index]);
            let Some(blow) = &mut self.all[input.tolerances.root(body.island).index()] else {
                return Role::Elsewhere;
            };
            let mass = body.inverse_mass.inverse_or_zero();
            blow.mass += mass;
            for (momentum, frame) in blow.momenta.iter_mut().zip(blow.velocities) {
                *momentum += (velocity - frame).dot(blow.normal) * mass;
            }
            let most =
                (blow.firm_speed - input.bodies.motions[index].spin.abs() * body.size()).positive_part();
            let is_slow = |ground: Vec2| (velocity - ground).length_squared() < most * most;
            // What hangs from a joint may give way.
            let is_firm = blow.ground.is_some_and(is_slow) && !body.has_joints;
            blow.firm += u32::from(is_firm);
            if is_firm { Role::Firm } else { Role::Moving }
        }));
    }

    fn find_struck<const P: usize>(&mut self, set: &ContactSet<P>) {
        for (_, bundle) in set.each() {
            let [a, b] = bundle.ends.lanes_where(|slot| self.roles[slot.index()] == Role::Moving);
            for lane in each_bit((a ^ b) & bundle.moved.0[0] & bundle.moved.0[1]) {
                let [a, b] = bundle.ends.slots(lane).map(Slot::index);
                match (self.roles[a], self.roles[b]) {
                    (Role::Moving, Role::Firm) => self.roles[b] = Role::Struck,
                    (Role::Firm, Role::Moving) => self.roles[a] = Role::Struck,
                    _ => {}
                }
            }
        }
    }
}

impl<const P: usize> ContactSet<P> {
    #[inline]
    pub(super) fn contact<'a>(&self, bundle: usize, lane: usize, input: &Input<'a>) -> &'a Contact {
        &input.contacts[self.layout.members(bundle).which.0[lane] as usize]
    }
}
