//! The pairs of shapes that are near each other: contacts, which are solved, and sensor overlaps, which are watched.

use crate::body::Bodies;
use crate::contact::Contact;
use crate::graph::ConstraintGraph;
use crate::islands::Islands;
use crate::joint::Joints;
use crate::one_way::Passage;
use crate::pair_set::PairSet;
use crate::shape::Shapes;
use crate::table::ShapeIx;

/// A sensor and a solid shape that are near each other, in the order that the narrow phase wants.
#[derive(Clone)]
pub struct Overlap {
    pub shapes: [ShapeIx; 2],
    pub touching: bool,
    /// Whether it must be tested even though neither body is awake.
    pub is_new: bool,
}

#[derive(Clone, Default)]
pub struct Pairs {
    /// The solid pairs with a body that is awake. Sleeping islands hold their own.
    pub contacts: Vec<Contact>,
    /// An active contact keeps its colour, even in sleep. That keeps the order of solving, and so a pile quiet.
    pub graph: ConstraintGraph,
    pub overlaps: Vec<Overlap>,
    pub set: PairSet,
    /// Sorted.
    pub passages: Vec<Passage>,
}

impl Pairs {
    /// Unless the pair is known.
    pub fn add_overlap(&mut self, shapes: [ShapeIx; 2]) {
        if self.set.insert(shapes) {
            self.overlaps.push(Overlap { shapes, touching: false, is_new: true });
        }
    }

    /// Notes whether the shapes of a contact touch, and reports it if that is a change.
    #[inline]
    pub fn set_touching(&mut self, place: usize, touching: bool, shapes: &Shapes) {
        let contact = &mut self.contacts[place];
        if contact.tag.is_touching() != touching {
            contact.tag.set_touching(touching);
            self.set.report(contact.shapes, touching, shapes);
        }
    }

    /// Drops the pairs of the shapes that are marked as outdated.
    pub fn drop_outdated(&mut self, shapes: &Shapes, islands: &mut Islands) {
        let Pairs { contacts, overlaps, set, graph, passages } = self;
        let is_outdated = |pair: [ShapeIx; 2]| pair.iter().any(|&shape| shapes.details[shape].outdated);
        for place in (0..contacts.len()).rev() {
            if is_outdated(contacts[place].shapes) {
                let contact = contacts.swap_remove(place);
                graph.release(contact.tag.color, contact.moved());
                set.remove(contact.shapes, contact.tag.is_touching(), shapes);
            }
        }
        for overlap in overlaps.extract_if(.., |overlap| is_outdated(overlap.shapes)) {
            set.remove(overlap.shapes, overlap.touching, shapes);
        }
        passages.retain(|it| shapes.details[it.platform].exists && shapes.details[it.shape].exists);
        islands.is_stale = true;
    }
}

/// What decides which shapes collide.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    pub bodies: &'a Bodies,
    pub shapes: &'a Shapes,
    pub joints: &'a Joints,
}

impl Filter<'_> {
    #[inline]
    pub fn can_meet(&self, pair: [ShapeIx; 2]) -> bool {
        let [a, b] = pair.map(|shape| &self.shapes.details[shape]);
        let owners = pair.map(|shape| self.shapes.table[shape].body);
        let bodies = owners.map(|body| &self.bodies.table[body]);
        owners[0] != owners[1]
            && a.surface.meets(&b.surface)
            && !(a.sensor && b.sensor)
            && (bodies[0].is_dynamic() | bodies[1].is_dynamic())
            && !(bodies.iter().all(|body| body.has_joints)
                && self.joints.forbid_collision(owners, self.bodies))
    }
}
