//! Union-find over the awake bodies: which of them are linked into one island.

use crate::Builtin;
use crate::body::Slot;
use crate::table::BodyIx;

/// Disjoint sets of slots. The root of a set is its lowest slot.
#[derive(Default)]
pub struct Forest {
    parents: Vec<u32>,
}

impl Forest {
    pub fn root(&mut self, Slot(mut node): Slot) -> Slot {
        while self.parents[node as usize] != node {
            let grandparent = self.parents[self.parents[node as usize] as usize];
            self.parents[node as usize] = grandparent;
            node = grandparent;
        }
        Slot(node)
    }

    pub fn unite(&mut self, a: Slot, b: Slot) {
        let (a, b) = (self.root(a).0, self.root(b).0);
        self.parents[a.max(b) as usize] = a.min(b);
    }
}

impl Builtin {
    /// Links the awake bodies through their contacts and joints, but for those that `links` turns down.
    pub(crate) fn find_islands(&self, forest: &mut Forest, links: impl Fn(BodyIx) -> bool) {
        forest.parents.clear();
        forest.parents.extend(0..=self.bodies.awake.len() as u32);
        let mut link = |ends: [BodyIx; 2]| {
            let [a, b] = ends.map(|body| self.bodies.motions[body].slot);
            if a != Slot::STILL && b != Slot::STILL && ends.into_iter().all(&links) {
                forest.unite(a, b);
            }
        };
        self.pairs
            .contacts
            .iter()
            .filter(|contact| contact.is_active())
            .for_each(|contact| link(contact.bodies));
        for &body in &self.bodies.awake {
            let partners =
                self.bodies.details[body].joints.iter().map(|&joint| self.joints.rigs[joint].other(body));
            partners.filter(|&other| other > body).for_each(|other| link([body, other]));
        }
    }
}
