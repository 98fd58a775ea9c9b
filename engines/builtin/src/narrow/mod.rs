//! The narrow phase: turns each near pair into the points at which it touches, or will during this step.
//!
//! It takes a chunk of contacts at a time. Those that cannot be updated from memory are sorted by class, and
//! each class is then collided 16 pairs at once.

mod class;
mod core;
mod discs;
mod hulls;
mod manifold;
mod predict;
#[cfg(test)]
mod tests;
mod update;

use std::cell::Cell;

pub use class::{Class, FEW, collide, distance_to};
use enginebay_api::MAX_VERTICES;
use fearless_simd::Level;
use update::Lanes;
pub use update::View;

use crate::contact::Contact;
use crate::lanes::{Indices, LANES, Part, Width, first_lanes, widely};

/// The most contacts that are updated together.
pub const CHUNK: usize = 512;

/// Some of a chunk's contacts, by their places in it.
pub struct Picks {
    places: [u32; CHUNK + LANES],
    count: usize,
}

impl Default for Picks {
    fn default() -> Self {
        Picks::NONE
    }
}

impl Picks {
    const NONE: Picks = Picks { places: [0; CHUNK + LANES], count: 0 };

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Without a branch, which could not be predicted.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, place: usize) {
        self.places[self.count] = place as u32;
        self.count += usize::from(wanted);
    }

    #[inline(always)]
    fn push_lanes<W: Width>(&mut self, width: W, bits: u32, places: &Indices) {
        self.count += width.pack(bits, &places.0, &mut self.places[self.count..][..LANES]);
    }

    /// Their places in a list in which the chunk starts at `first`.
    pub fn places(&self, first: usize) -> impl Iterator<Item = usize> {
        self.places[..self.count].iter().map(move |&place| first + place as usize)
    }
}

#[derive(Clone, Copy)]
enum Kernel {
    Recall,
    Balls,
    Discs(Class),
    DiscsOfMany(Class),
    Hulls(Class),
    HullsOfMany(Class),
}

/// What a kernel works on, and where it lists the contacts that it singles out.
struct Job<'a> {
    view: &'a View<'a>,
    contacts: &'a [Cell<Contact>],
    stale: Picks,
    parted: &'a mut Picks,
}

/// Updates up to [`CHUNK`] contacts, and lists those whose shapes are no longer near each other.
pub fn update(level: Level, view: &View, contacts: &mut [Contact], parted: &mut Picks) {
    let (mut classes, mut remembered) = ([Picks::NONE; Class::COUNT], Picks::NONE);
    let (balls, mut count) = (&mut classes[Class::BALLS.index()], 0);
    for (place, contact) in contacts.iter().enumerate() {
        (balls.places[count], remembered.places[place - count]) = (place as u32, place as u32);
        count += usize::from(contact.tag.class == Class::BALLS);
    }
    (balls.count, remembered.count) = (count, contacts.len() - count);

    parted.clear();
    let mut job =
        Job { view, contacts: Cell::from_mut(contacts).as_slice_of_cells(), stale: Picks::NONE, parted };
    widely!(level, width => job.run(width, Kernel::Recall, &remembered));
    for place in job.stale.places(0) {
        classes[job.contacts[place].get().tag.class.index()].push_if(true, place);
    }
    for (class, picks) in Class::all().zip(&classes).filter(|(_, picks)| picks.count > 0) {
        // A loop for each kernel, so that none carries the others' code.
        match (class.has_disc(), class.has_many_vertices()) {
            _ if class == Class::BALLS => widely!(level, width => job.run(width, Kernel::Balls, picks)),
            (true, false) => widely!(level, width => job.run(width, Kernel::Discs(class), picks)),
            (true, true) => widely!(level, width => job.run(width, Kernel::DiscsOfMany(class), picks)),
            (false, false) => widely!(level, width => job.run(width, Kernel::Hulls(class), picks)),
            (false, true) => widely!(level, width => job.run(width, Kernel::HullsOfMany(class), picks)),
        }
    }
}

impl Job<'_> {
    #[inline(always)]
    fn run<W: Width>(&mut self, width: W, kernel: Kernel, picks: &Picks) {
        for places in picks.places[..picks.count].chunks(LANES) {
            // Lanes that are left over repeat the last contact, and write what its own lane does.
            let (which, mut stale, mut parted) = (Indices::padded(places), 0, 0);
            for part in Part::covering(width, places.len()) {
                let lanes = Lanes::load(part, self.view, self.contacts, &which);
                parted |= match kernel {
                    Kernel::Recall => {
                        let verdict = lanes.recall();
                        stale |= verdict.stale;
                        verdict.parted
                    }
                    Kernel::Balls => lanes.collide_balls(),
                    Kernel::Discs(class) => lanes.collide_with_discs::<FEW>(class),
                    Kernel::DiscsOfMany(class) => lanes.collide_with_discs::<MAX_VERTICES>(class),
                    Kernel::Hulls(class) => lanes.collide_hulls::<FEW>(class),
                    Kernel::HullsOfMany(class) => lanes.collide_hulls::<MAX_VERTICES>(class),
                };
            }
            self.stale.push_lanes(width, stale & first_lanes(places.len()), &which);
            self.parted.push_lanes(width, parted & first_lanes(places.len()), &which);
        }
    }
}
