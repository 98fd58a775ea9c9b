//! What the direct solver needs from this one: where it fell short, which contacts are whose, and the impulses
//! between an embedded mechanism and the rest of its island.

use super::bundle::Layout;
use super::contact::Contacts;
use super::{ContactSet, IterativeSolver};
use crate::body::Slot;
use crate::simd::{LANES, each_bit};

/// Which contact: its lane among all of its set's, and its number of points.
pub type Place = (usize, usize);

/// Some of what a contact has applied in this step.
#[derive(Clone, Copy)]
pub struct ContactImpulse {
    /// Its place in the world's list.
    pub contact: u32,
    pub normals: [f32; 2],
    pub tangent: f32,
}

/// A contact between an embedded mechanism and a dynamic body.
pub struct Tracked {
    /// Of one that is still being summed, as opposed to a bounce.
    pub place: Option<Place>,
    pub impulse: ContactImpulse,
}

/// What a contact has applied in the last substep: along the normal at each point, and along the tangent.
#[inline]
pub(super) fn impulses_at(
    (lane, points): Place,
    singles: &ContactSet<1>,
    doubles: &ContactSet<2>,
) -> [f32; 3] {
    match points {
        1 => singles.bundles[lane / LANES].impulses(lane % LANES),
        _ => doubles.bundles[lane / LANES].impulses(lane % LANES),
    }
}

impl<const P: usize> ContactSet<P> {
    pub(super) fn each(&self) -> impl Iterator<Item = (usize, &Contacts<P>)> {
        self.bundles[..self.layout.all().end].iter().enumerate()
    }

    fn list_tracked(&self, tracked: &mut Vec<Tracked>) {
        for (number, bundle) in self.each() {
            tracked.extend(each_bit(bundle.tracked).map(|lane| {
                let contact = self.layout.members(number).which.0[lane];
                let impulse = ContactImpulse { contact, normals: [0.0; 2], tangent: 0.0 };
                Tracked { place: Some((number * LANES + lane, P)), impulse }
            }));
        }
    }

    fn strained(&self) -> impl Iterator<Item = Slot> {
        self.each().flat_map(|(_, bundle)| each_bit(bundle.strained).map(|lane| bundle.moved_slot(lane)))
    }

    fn each_contact(&self, visit: &mut impl FnMut(u32, [Slot; 2])) {
        for (number, bundle) in self.each() {
            let members = self.layout.members(number);
            for (lane, &contact) in members.which.0[..members.count].iter().enumerate() {
                visit(contact, bundle.moved_slots(lane));
            }
        }
    }

    fn give_up(&mut self, is_taken: &impl Fn([Slot; 2]) -> bool) {
        for (bundle, number) in self.bundles.iter_mut().zip(self.layout.all()) {
            for lane in 0..self.layout.members(number).count {
                bundle.taken |= u32::from(is_taken(bundle.moved_slots(lane))) << lane;
            }
        }
    }
}

impl<const P: usize> Contacts<P> {
    pub(super) fn moved_slot(&self, lane: usize) -> Slot {
        let [a, b] = self.moved_slots(lane);
        a.max(b)
    }
}

impl IterativeSolver {
    /// Once the bundles are filled.
    pub(super) fn list_tracked(&mut self) {
        self.singles.list_tracked(&mut self.tracked);
        self.doubles.list_tracked(&mut self.tracked);
    }

    /// At the end of each substep.
    pub(super) fn sum_tracked(&mut self) {
        for Tracked { place, impulse } in &mut self.tracked {
            let Some(place) = *place else { continue };
            let [first, second, tangent] = impulses_at(place, &self.singles, &self.doubles);
            impulse.normals = [impulse.normals[0] + first, impulse.normals[1] + second];
            impulse.tangent += tangent;
        }
    }

    pub fn tracked_impulses(&self) -> impl Iterator<Item = &ContactImpulse> {
        self.tracked.iter().map(|tracked| &tracked.impulse)
    }

    /// A dynamic body of each contact that is outside its tolerance.
    pub fn strained_contacts(&self) -> impl Iterator<Item = Slot> {
        self.singles.strained().chain(self.doubles.strained())
    }

    /// The same for joints.
    pub fn strained_joints(&self, layout: &Layout) -> impl Iterator<Item = Slot> {
        let linkages = self.linkages.iter().filter_map(|linkage| linkage.strained);
        self.joints[layout.all()].iter().flat_map(|bundle| bundle.strained_slots()).chain(linkages)
    }

    /// Each contact's place in the world's list, and the slots of its dynamic bodies.
    pub fn each_contact(&self, mut visit: impl FnMut(u32, [Slot; 2])) {
        self.singles.each_contact(&mut visit);
        self.doubles.each_contact(&mut visit);
    }

    /// Keeps this solver from storing the forces of some contacts.
    pub fn give_up_contacts(&mut self, is_taken: impl Fn([Slot; 2]) -> bool) {
        self.singles.give_up(&is_taken);
        self.doubles.give_up(&is_taken);
    }
}
