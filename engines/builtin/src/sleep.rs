//! Islands of resting bodies fall asleep together, and cost nothing until one of them is woken.
//!
//! Islands are not kept up while bodies are awake. They are worked out by union-find now and then, and only
//! when some body has been calm for long enough to make that worth doing.

use enginebay_api::{BodyState, Motor, Vec2};

use crate::Builtin;
use crate::body::Slot;
use crate::contact::Contact;
use crate::forest::Forest;
use crate::table::BodyIx;

/// Metres a second: a body whose every point is slower than this is calm.
pub const CALM_SPEED: f32 = 0.04;
/// Seconds for which all of an island must be calm.
const CALM_TIME: f32 = 0.5;
/// Seconds between looks for islands that can sleep.
const LOOK_PERIOD: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IslandIx(u32);

#[derive(Default)]
struct Island {
    bodies: Vec<BodyIx>,
    /// With their forces, so that a stack wakes as it stood.
    contacts: Vec<Contact>,
}

#[derive(Default)]
pub struct Islands {
    all: Vec<Island>,
    /// Islands that have woken, kept for their memory.
    spare: Vec<IslandIx>,
    since_look: f32,
    forest: Forest,
    pending: Vec<BodyIx>,
}

impl Builtin {
    /// Wakes a sleeping body with its island, and whatever is jointed to them.
    pub(crate) fn wake(&mut self, first: BodyIx) {
        self.islands.pending.push(first);
        while let Some(index) = self.islands.pending.pop() {
            if !self.bodies.is_asleep(index) {
                continue;
            }
            if let Some(island_index) = self.bodies.details[index].island {
                let island = &mut self.islands.all[island_index.0 as usize];
                self.pairs.contacts.append(&mut island.contacts);
                island.bodies.iter().for_each(|&member| self.bodies.details[member].island = None);
                self.islands.pending.extend(island.bodies.drain(..).rev());
                self.islands.spare.push(island_index);
                continue;
            }
            self.bodies.join_awake(index);
            let body = &self.bodies.details[index];
            self.shapes.of(index).for_each(|shape| self.broad.renew(shape));
            let partners = body.joints.iter().map(|&joint| self.joints.rigs[joint].other(index));
            self.islands.pending.extend(partners.filter(|&other| self.bodies.table[other].is_dynamic()));
        }
    }

    /// Puts to sleep the islands that have been calm for long enough, and corrects their reported `states`.
    pub(crate) fn lull(&mut self, dt: f32, states: &mut [BodyState]) {
        self.islands.since_look += dt;
        if self.islands.since_look < LOOK_PERIOD || !self.settings.sleep.is_on() {
            return;
        }
        self.islands.since_look = 0.0;
        if self.bodies.awake.iter().all(|&index| self.bodies.table[index].calm_time < CALM_TIME) {
            return;
        }
        self.find_calm_islands();

        // A root is the lowest slot of its set, so it comes first and opens the island.
        let Islands { all, spare, forest, pending: sleepers, .. } = &mut self.islands;
        for (&index, slot) in self.bodies.awake.iter().zip((1..).map(Slot)) {
            let root = forest.root(slot);
            if root == Slot::STILL {
                continue;
            }
            let opened = self.bodies.details[self.bodies.awake[root.index() - 1]].island;
            let island = opened.or_else(|| spare.pop()).unwrap_or_else(|| {
                all.push(Island::default());
                IslandIx(all.len() as u32 - 1)
            });
            all[island.0 as usize].bodies.push(index);
            self.bodies.details[index].island = Some(island);
            sleepers.push(index);
            let state = &mut states[slot.index() - 1];
            (state.velocity, state.spin, state.asleep) = (Vec2::ZERO, 0.0, true.into());
        }
        if sleepers.is_empty() {
            return;
        }
        for index in sleepers.drain(..).rev() {
            self.bodies.leave_awake(index);
            let motion = &mut self.bodies.motions[index];
            (motion.velocity, motion.spin) = (Vec2::ZERO, 0.0);
        }
        let contacts = &mut self.pairs.contacts;
        for place in (0..contacts.len()).rev() {
            let contact = &contacts[place];
            let dynamic = contact.bodies[usize::from(!contact.tag.dynamic()[0])];
            if let Some(island) = contact.is_active().then(|| self.bodies.details[dynamic].island).flatten() {
                all[island.0 as usize].contacts.push(contacts.swap_remove(place));
            }
        }
    }

    /// Finds the islands, and joins to [`Slot::STILL`] all those that must stay awake.
    fn find_calm_islands(&mut self) {
        let (mut forest, bodies) = (std::mem::take(&mut self.islands.forest), &self.bodies);
        let is_calm = |index: BodyIx| bodies.table[index].calm_time >= CALM_TIME;
        // A kinematic body at rest links nothing, as a static one does not. A moving one keeps its partners awake.
        self.find_islands(&mut forest, |index| bodies.table[index].is_dynamic() || !is_calm(index));
        for (&index, slot) in bodies.awake.iter().zip((1..).map(Slot)) {
            // A motor may turn more slowly than the calm speed, and must not be frozen for it.
            let mut motors = bodies.details[index].joints.iter().map(|&joint| &self.joints.defs[joint].motor);
            let is_driving =
                |motor: &Motor| motor.enabled.is_on() && motor.speed != 0.0 && motor.max_force > 0.0;
            if !is_calm(index) || motors.any(is_driving) {
                forest.unite(slot, Slot::STILL);
            }
        }
        self.islands.forest = forest;
    }
}
