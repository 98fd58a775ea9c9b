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

use class::FEW;
pub use class::{Class, collide, distance_to};
use enginebay_api::MAX_VERTICES;
use fearless_simd::{Level, dispatch};
use update::Lanes;
pub use update::View;

use crate::contact::Contact;
use crate::lanes::{Indices, LANES, Native, Part, Width, each_bit, first_lanes};

/// The most contacts that are updated together.
pub const CHUNK: usize = 512;

/// Some of a chunk's contacts, by their places in it.
pub struct Picks {
    places: [u16; CHUNK + 1],
    count: usize,
}

impl Default for Picks {
    fn default() -> Self {
        Picks::NONE
    }
}

impl Picks {
    const NONE: Picks = Picks { places: [0; CHUNK + 1], count: 0 };

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Without a branch, which could not be predicted.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, place: usize) {
        self.places[self.count] = place as u16;
        self.count += usize::from(wanted);
    }

    /// Their places in a list in which the chunk starts at `first`.
    pub fn places(&self, first: usize) -> impl Iterator<Item = usize> {
        self.places[..self.count].iter().map(move |&place| first + usize::from(place))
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

/// Updates up to [`CHUNK`] contacts, and lists those whose shapes are no longer near each other.
pub fn update(level: Level, view: &View, contacts: &mut [Contact], parted: &mut Picks) {
    parted.clear();
    let (mut classes, mut remembered) = ([Picks::NONE; Class::COUNT], Picks::NONE);
    for (place, contact) in contacts.iter().enumerate() {
        classes[Class::BALLS.index()].push_if(contact.tag.class == Class::BALLS, place);
        remembered.push_if(contact.tag.class != Class::BALLS, place);
    }
    let mut stale = Picks::NONE;
    let cells = Cell::from_mut(&mut *contacts).as_slice_of_cells();
    dispatch!(level, simd => run(Native(simd), Kernel::Recall, (view, cells, &remembered), &mut stale));
    for place in stale.places(0) {
        classes[contacts[place].tag.class.index()].push_if(true, place);
    }

    let cells = Cell::from_mut(contacts).as_slice_of_cells();
    for (class, picks) in Class::all().zip(&classes).filter(|(_, picks)| picks.count > 0) {
        let job = (view, cells, picks);
        // A loop for each kernel, so that none carries the others' code.
        match (class.has_disc(), class.has_many_vertices()) {
            _ if class == Class::BALLS => {
                dispatch!(level, simd => run(Native(simd), Kernel::Balls, job, parted))
            }
            (true, false) => dispatch!(level, simd => run(Native(simd), Kernel::Discs(class), job, parted)),
            (true, true) => {
                dispatch!(level, simd => run(Native(simd), Kernel::DiscsOfMany(class), job, parted))
            }
            (false, false) => dispatch!(level, simd => run(Native(simd), Kernel::Hulls(class), job, parted)),
            (false, true) => {
                dispatch!(level, simd => run(Native(simd), Kernel::HullsOfMany(class), job, parted))
            }
        }
    }
}

/// Runs a kernel on some contacts, and adds those that it singles out to `results`.
#[inline(always)]
fn run<W: Width>(
    width: W,
    kernel: Kernel,
    (view, contacts, picks): (&View, &[Cell<Contact>], &Picks),
    results: &mut Picks,
) {
    for places in picks.places[..picks.count].chunks(LANES) {
        // Lanes that are left over repeat the last contact, and write what its own lane does.
        let which = Indices::padded(places);
        let mut bits = 0;
        for part in Part::covering(width, places.len()) {
            let lanes = Lanes::load(part, view, contacts, &which);
            bits |= match kernel {
                Kernel::Recall => lanes.recall(),
                Kernel::Balls => lanes.collide_balls(),
                Kernel::Discs(class) => lanes.collide_with_discs::<FEW>(class),
                Kernel::DiscsOfMany(class) => lanes.collide_with_discs::<MAX_VERTICES>(class),
                Kernel::Hulls(class) => lanes.collide_hulls::<FEW>(class),
                Kernel::HullsOfMany(class) => lanes.collide_hulls::<MAX_VERTICES>(class),
            };
        }
        for lane in each_bit(bits & first_lanes(places.len())) {
            results.push_if(true, places[lane].into());
        }
    }
}
