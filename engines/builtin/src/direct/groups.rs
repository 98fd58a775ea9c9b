//! Choosing what is solved directly. A *group* is a whole island, or else some mechanisms that are *embedded* in an
//! island too costly for that. Those take the iterative solver's impulses from the other dynamic bodies that they
//! touch. Mechanisms that touch each other, as a tread and its wheels do, share a group unless they are tangled or are rubble.

use super::ldl::Triple;
use super::problem::plus;
use super::row::Jacobian;
use crate::body::Slot;
use crate::math::Vec2d;
use crate::solver::{ContactImpulse, IterativeSolver};
use crate::table::{BodyIx, JointIx};
use crate::tolerance::{Tolerances, is_always_direct, is_tangled};
use crate::world::World;

const NONE: u32 = u32::MAX;
/// A blow is hard if it alone would move a body by this share of its size in a step. The two solvers then disagree on
/// how its mechanism yields, and the impulses of one could give it energy in the other.
const HARD_BLOW: f32 = 0.5;

/// Where an awake body is among the groups.
#[derive(Clone, Copy)]
struct Membership {
    group: u32,
    /// Its place among the group's bodies.
    member: u32,
}

/// Chosen mechanisms that touch each other, by union-find.
#[derive(Clone, Copy)]
struct Cluster {
    parent: usize,
    loops: u32,
    group: u32,
}

/// Indices, by the numbers of their groups.
#[derive(Default)]
struct Grouped<T> {
    unsorted: Vec<(u32, T)>,
    items: Vec<T>,
    /// Where each group's items start, and after them where the last one's end.
    starts: Vec<u32>,
}

impl<T: Copy + Default> Grouped<T> {
    fn push(&mut self, group: u32, item: T) {
        self.unsorted.push((group, item));
    }

    /// A counting sort of those that have been pushed since the last.
    fn sort(&mut self, groups: usize) {
        self.starts.clear();
        self.starts.resize(groups + 1, 0);
        self.unsorted.iter().for_each(|&(group, _)| self.starts[group as usize] += 1);
        (1..=groups).for_each(|group| self.starts[group] += self.starts[group - 1]);
        self.items.resize(self.unsorted.len(), T::default());
        for (group, item) in self.unsorted.drain(..).rev() {
            self.starts[group as usize] -= 1;
            self.items[self.starts[group as usize] as usize] = item;
        }
    }

    #[inline]
    fn of(&self, group: u32) -> impl ExactSizeIterator<Item = T> + Clone {
        self.items[self.starts[group as usize] as usize..self.starts[group as usize + 1] as usize]
            .iter()
            .copied()
    }
}

#[derive(Default)]
pub struct Groups {
    /// For each group: whether it solves the contacts between its own bodies.
    has_own_contacts: Vec<bool>,
    bodies: Grouped<Slot>,
    joints: Grouped<JointIx>,
    contacts: Grouped<u32>,
    /// By root.
    island_groups: Vec<u32>,
    /// By mechanism.
    is_chosen: Vec<bool>,
    clusters: Vec<Cluster>,
    /// By slot. The impulses are listed only if there are any.
    memberships: Vec<Membership>,
    outside_impulses: Vec<Triple>,
}

#[derive(Clone, Copy)]
pub struct Group<'a> {
    groups: &'a Groups,
    number: u32,
}

impl<'a> Group<'a> {
    pub fn bodies(self) -> impl ExactSizeIterator<Item = Slot> + use<'a> {
        self.groups.bodies.of(self.number)
    }

    pub fn joints(self) -> impl Iterator<Item = JointIx> + use<'a> {
        self.groups.joints.of(self.number)
    }

    /// By their places in the world's list.
    pub fn contacts(self) -> impl Iterator<Item = u32> + Clone + use<'a> {
        self.groups.contacts.of(self.number)
    }

    /// A body's place among its bodies.
    #[inline]
    pub fn member(self, slot: Slot) -> Option<u32> {
        let Membership { group, member } = self.groups.memberships[slot.index()];
        (group == self.number).then_some(member)
    }

    pub fn outside_impulse(self, slot: Slot) -> Triple {
        self.groups.outside_impulses.get(slot.index()).copied().unwrap_or_default()
    }
}

impl Groups {
    pub fn count(&self) -> usize {
        self.has_own_contacts.len()
    }

    pub fn get(&self, number: usize) -> Group<'_> {
        Group { groups: self, number: number as u32 }
    }

    /// The group of an awake body.
    #[inline]
    pub fn of(&self, slot: Slot) -> Option<usize> {
        Some(self.memberships[slot.index()].group).filter(|&group| group != NONE).map(|group| group as usize)
    }

    /// The group that solves a contact, given the slots of its dynamic bodies.
    #[inline]
    pub fn of_contact(&self, [a, b]: [Slot; 2]) -> Option<usize> {
        let is_own = |group: usize| self.has_own_contacts[group] && self.of(a.min(b)) == Some(group);
        self.of(a.max(b)).filter(|&group| a.min(b) == Slot::STILL || is_own(group))
    }

    pub fn choose(
        &mut self,
        world: &World,
        tolerances: &Tolerances,
        batted: &[BodyIx],
        iterative: &IterativeSolver,
        dt: f32,
    ) {
        let World { bodies, mechanisms, pairs, .. } = world;
        let island_of = |slot: Slot| tolerances.root(bodies.table[bodies.in_slot(slot)].island);
        self.has_own_contacts.clear();
        self.island_groups.clear();
        self.island_groups.resize(tolerances.island_count(), NONE);
        iterative.strained_contacts().for_each(|slot| self.choose_island(island_of(slot).index()));

        let batted = batted
            .iter()
            .filter(|&&body| bodies.motions[body].is_awake())
            .map(|&body| tolerances.root(bodies.table[body].island));
        batted
            .filter(|&root| tolerances.follows_bats(root))
            .for_each(|root| self.choose_island(root.index()));

        self.is_chosen.clear();
        self.is_chosen.extend(mechanisms.all.iter().map(is_always_direct));
        let strained = iterative.strained_joints(&world.joint_layout).filter(|&slot| slot != Slot::STILL);
        for place in strained.filter_map(|slot| mechanisms.of(bodies.in_slot(slot))) {
            self.is_chosen[place] = true;
        }
        let root =
            |place: usize| tolerances.root(bodies.table[mechanisms.bodies(&mechanisms.all[place])[0]].island);
        for place in 0..mechanisms.all.len() {
            if self.is_chosen[place] && !tolerances.of_mechanism(place).is_embedded {
                self.choose_island(root(place).index());
            }
        }
        for &ContactImpulse { contact, normals, .. } in iterative.tracked_impulses() {
            for index in pairs.contacts[contact as usize].bodies {
                let body = &bodies.table[index];
                if (normals[0] + normals[1]) * body.inverse_mass * dt > HARD_BLOW * body.size()
                    && mechanisms.of(index).is_some_and(|place| self.is_chosen[place])
                    && !tolerances.is_tangled(body.island)
                {
                    self.choose_island(tolerances.root(body.island).index());
                }
            }
        }
        if self.count() == 0 && !self.is_chosen.contains(&true) {
            return;
        }

        self.memberships.clear();
        self.memberships.resize(bodies.awake.len() + 1, Membership { group: NONE, member: 0 });
        self.outside_impulses.clear();
        if self.count() > 0 {
            for (body, slot) in bodies.slots() {
                self.join(self.island_groups[tolerances.root(bodies.table[body].island).index()], slot);
            }
        }
        self.find_clusters(world, tolerances, iterative);
        for (place, mechanism) in mechanisms.all.iter().enumerate() {
            let mut group = self.island_groups[root(place).index()];
            if group == NONE && self.is_chosen[place] {
                group = self.embed(place);
                mechanisms
                    .bodies(mechanism)
                    .iter()
                    .for_each(|&body| self.join(group, bodies.motions[body].slot));
            }
            if group != NONE {
                mechanisms.joints(mechanism).iter().for_each(|&joint| self.joints.push(group, joint));
            }
        }
        iterative.each_contact(|place, slots| {
            if let Some(group) = self.of_contact(slots) {
                self.contacts.push(group as u32, place);
            }
        });
        let count = self.count();
        self.bodies.sort(count);
        self.joints.sort(count);
        self.contacts.sort(count);
        for group in 0..count as u32 {
            self.bodies
                .of(group)
                .zip(0..)
                .for_each(|(slot, member)| self.memberships[slot.index()].member = member);
        }
        iterative.tracked_impulses().for_each(|impulse| self.add_outside_impulse(impulse, world));
    }

    fn find_clusters(
        &mut self,
        World { bodies, mechanisms, pairs, .. }: &World,
        tolerances: &Tolerances,
        iterative: &IterativeSolver,
    ) {
        self.clusters.clear();
        self.clusters.extend((0..mechanisms.all.len()).map(|parent| Cluster {
            parent,
            loops: 0,
            group: NONE,
        }));
        for impulse in iterative.tracked_impulses() {
            let ends = pairs.contacts[impulse.contact as usize].bodies;
            if let [Some(a), Some(b)] =
                ends.map(|body| mechanisms.of(body).filter(|&place| self.is_chosen[place]))
                && !(tolerances.is_rubble(bodies.table[ends[0]].island)
                    && [a, b].iter().all(|&it| mechanisms.all[it].is_loose()))
            {
                let [a, b] = [self.cluster_of(a), self.cluster_of(b)];
                self.clusters[a].loops += if a == b { 1 } else { self.clusters[b].loops };
                self.clusters[b].parent = a;
            }
        }
    }

    fn cluster_of(&mut self, mut place: usize) -> usize {
        while self.clusters[place].parent != place {
            self.clusters[place].parent = self.clusters[self.clusters[place].parent].parent;
            place = self.clusters[place].parent;
        }
        place
    }

    /// The group for an embedded mechanism.
    fn embed(&mut self, mechanism: usize) -> u32 {
        let cluster = self.cluster_of(mechanism);
        if is_tangled(self.clusters[cluster].loops) {
            return self.open(false);
        }
        if self.clusters[cluster].group == NONE {
            self.clusters[cluster].group = self.open(true);
        }
        self.clusters[cluster].group
    }

    fn choose_island(&mut self, root: usize) {
        if self.island_groups[root] == NONE {
            self.island_groups[root] = self.open(true);
        }
    }

    fn open(&mut self, has_own_contacts: bool) -> u32 {
        self.has_own_contacts.push(has_own_contacts);
        self.count() as u32 - 1
    }

    #[inline]
    fn join(&mut self, group: u32, slot: Slot) {
        if group != NONE {
            self.memberships[slot.index()].group = group;
            self.bodies.push(group, slot);
        }
    }

    fn add_outside_impulse(
        &mut self,
        &ContactImpulse { contact, normals, tangent }: &ContactImpulse,
        world: &World,
    ) {
        let contact = &world.pairs.contacts[contact as usize];
        let slots = contact.bodies.map(|body| world.bodies.motions[body].slot);
        if self.of_contact(slots).is_some() {
            return;
        }
        let normal = Vec2d::from(contact.normal);
        let rows = [
            (normal, contact.arms[0], normals[0]),
            (normal, contact.arms[1], normals[1]),
            (normal.perp(), contact.tangent_arms, tangent),
        ];
        self.outside_impulses.resize(self.memberships.len(), Triple::default());
        for (end, slot) in slots.into_iter().enumerate() {
            let sum = &mut self.outside_impulses[slot.index()];
            for (normal, arms, impulse) in rows {
                *sum =
                    plus(*sum, Jacobian { normal, arms: arms.map(f64::from) }.parts()[end], impulse.into());
            }
        }
    }
}
