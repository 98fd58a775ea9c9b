//! The narrow phase: turns each near pair into the points at which it touches, or will during this step.
//!
//! It takes a chunk of contacts at a time. Those that cannot be updated from their cache are sorted by class, and
//! each class is then collided 16 pairs at once.

mod class;
mod core;
mod discs;
mod hulls;
mod manifold;
mod predict;
mod rolling;
mod selection;
mod sweep;
#[cfg(test)]
mod tests;
mod update;

use std::cell::Cell;

use bytemuck::cast;
pub use class::{distance_to, new_contact, ordered};
use enginebay_api::MAX_VERTICES;
pub use selection::Marks;
use selection::Selection;
pub use sweep::{BAT_TURN, Leg, Sweep, is_bat};
use update::Lanes;
pub use update::View;

use crate::contact::{Class, Contact, Tag};
use crate::shape::FEW;
use crate::simd::{Indices, LANES, Level, Part, Width, dispatch, first_lanes, prefetch};

/// The most contacts that are updated together.
pub const CHUNK: usize = 512;

#[derive(Clone, Copy)]
enum Kernel {
    Reuse,
    Circles,
    Discs(Class),
    DiscsOfMany(Class),
    Hulls(Class),
    HullsOfMany(Class),
}

/// What a kernel works on, and where it lists the contacts that it singles out.
struct Job<'a> {
    view: &'a View<'a>,
    contacts: &'a [Cell<Contact>],
    stale: &'a mut Selection,
    findings: &'a mut Findings,
}

/// The contacts of a chunk whose shapes are no longer near each other, and those that close fast.
#[derive(Default)]
pub struct Findings {
    pub parted: Selection,
    pub closing: Selection,
}

/// The contacts of a chunk, sorted by what they need.
#[derive(Default)]
pub struct Sorting {
    pub findings: Findings,
    classes: [Selection; Class::COUNT],
    cached: Selection,
    stale: Selection,
}

/// Updates up to [`CHUNK`] contacts.
pub fn update(level: Level, view: &View, contacts: &mut [Contact], sorting: &mut Sorting) {
    let Sorting { findings, classes, cached, stale } = sorting;
    classes
        .iter_mut()
        .chain([&mut *stale, &mut findings.parted, &mut findings.closing])
        .for_each(Selection::clear);
    let mut traits = 0;
    let (circles, mut count) = (&mut classes[Class::CIRCLES.index()], 0);
    for (place, contact) in contacts.iter().enumerate() {
        (circles.places[count % CHUNK], cached.places[(place - count) % CHUNK]) =
            (place as u32, place as u32);
        count += usize::from(contact.tag.class == Class::CIRCLES);
        traits |= cast::<Tag, u32>(contact.tag);
    }
    (circles.count, cached.count) = (count, contacts.len() - count);

    let mut job = Job { view, contacts: Cell::from_mut(contacts).as_slice_of_cells(), stale, findings };
    dispatch!(level.narrowed(cached.count), width => job.run(width, Kernel::Reuse, cached));
    for place in job.stale.places() {
        classes[job.contacts[place].get().tag.class.index()].push_if(true, place);
    }
    for (class, selection) in Class::all().zip(&*classes).filter(|(_, selection)| selection.count > 0) {
        let level = level.narrowed(selection.count);
        // A loop for each kernel, so that none carries the others' code.
        match (class.has_disc(), class.has_many_vertices()) {
            _ if class == Class::CIRCLES => {
                dispatch!(level, width => job.run(width, Kernel::Circles, selection))
            }
            (true, false) => dispatch!(level, width => job.run(width, Kernel::Discs(class), selection)),
            (true, true) => dispatch!(level, width => job.run(width, Kernel::DiscsOfMany(class), selection)),
            (false, false) => dispatch!(level, width => job.run(width, Kernel::Hulls(class), selection)),
            (false, true) => dispatch!(level, width => job.run(width, Kernel::HullsOfMany(class), selection)),
        }
    }
    if cast::<u32, Tag>(traits).is_swept() {
        // The kernels have dropped only pairs whose fat boxes are apart, which no sweep brings together.
        let swept = contacts.iter_mut().filter(|contact| contact.tag.is_swept());
        swept.for_each(|contact| sweep::follow_turning(contact, view));
    }
}

impl Job<'_> {
    #[inline(always)]
    fn run<W: Width>(&mut self, width: W, kernel: Kernel, selection: &Selection) {
        for places in selection.places[..selection.count].chunks(LANES) {
            // Lanes that are left over repeat the last contact, and write what its own lane does.
            let (which, mut stale, mut parted, mut closing) = (Indices::padded(places), 0, 0, 0);
            // One of these two sees each contact first. The next chunk arrives while this one is worked on.
            if matches!(kernel, Kernel::Reuse | Kernel::Circles) {
                which.0.iter().for_each(|&place| prefetch(self.contacts, place as usize + CHUNK));
            }
            for part in Part::covering(width, places.len()) {
                let lanes = Lanes::load(part, self.view, self.contacts, &which);
                let verdict = match kernel {
                    Kernel::Reuse => lanes.reuse(),
                    Kernel::Circles => lanes.collide_circles(),
                    Kernel::Discs(class) => lanes.collide_with_discs::<FEW>(class),
                    Kernel::DiscsOfMany(class) => lanes.collide_with_discs::<MAX_VERTICES>(class),
                    Kernel::Hulls(class) => lanes.collide_hulls::<FEW>(class),
                    Kernel::HullsOfMany(class) => lanes.collide_hulls::<MAX_VERTICES>(class),
                };
                (stale, parted, closing) =
                    (stale | verdict.stale, parted | verdict.parted, closing | verdict.closing);
            }
            self.stale.push_lanes(width, stale & first_lanes(places.len()), &which);
            self.findings.parted.push_lanes(width, parted & first_lanes(places.len()), &which);
            if closing != 0 {
                self.findings.closing.push_lanes(width, closing & first_lanes(places.len()), &which);
            }
        }
    }
}
