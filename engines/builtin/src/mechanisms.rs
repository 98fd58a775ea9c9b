//! Mechanisms: the sets of awake dynamic bodies that joints alone link. They are found anew when joints change.

use std::ops::Range;

use crate::body::Bodies;
use crate::joint::{Joints, Kind};
use crate::table::{BodyIx, JointIx, Table};

#[derive(Clone)]
pub struct Mechanism {
    bodies: Range<usize>,
    joints: Range<usize>,
    /// How many of the joints between two of its bodies a spanning tree leaves out.
    pub loops: u32,
    /// Whether any of its joints keeps energy, or is a linkage whose rows turn.
    pub is_delicate: bool,
    /// Whether a joint ties it to something that is not dynamic, so that it may bear a lasting load.
    pub is_anchored: bool,
}

impl Mechanism {
    /// Whether it can tumble as debris does. A ragdoll that falls can, and a hanging rope or a tank's tread cannot.
    #[inline]
    pub fn is_loose(&self) -> bool {
        !self.is_anchored && (!self.is_delicate || self.loops == 0)
    }
}

#[derive(Clone, Default)]
pub struct Mechanisms {
    pub all: Vec<Mechanism>,
    /// The joints of all of them that are linkages.
    pub linkages: Vec<JointIx>,
    /// Those of each mechanism are neighbours.
    bodies: Vec<BodyIx>,
    joints: Vec<JointIx>,
    /// For each member of a mechanism, its place in `all`.
    places: Table<BodyIx, Option<u32>>,
}

impl Mechanisms {
    pub fn find(&mut self, bodies: &Bodies, joints: &Joints) {
        self.bodies.drain(..).for_each(|body| self.places[body] = None);
        self.joints.clear();
        self.linkages.clear();
        self.all.clear();
        for &body in &bodies.awake {
            if bodies.table[body].has_joints && bodies.table[body].is_dynamic() && self.of(body).is_none() {
                self.search_from(body, bodies, joints);
            }
        }
    }

    /// Breadth first.
    fn search_from(&mut self, first: BodyIx, bodies: &Bodies, joints: &Joints) {
        let (place, starts) = (Some(self.all.len() as u32), (self.bodies.len(), self.joints.len()));
        let (mut next, mut links, mut is_delicate, mut is_anchored) = (starts.0, 0, false, false);
        self.places.put(first, place);
        self.bodies.push(first);
        while let Some(&body) = self.bodies.get(next) {
            next += 1;
            for &index in &bodies.details[body].joints {
                let (joint, other) = (&joints.table[index], joints.table[index].other(body));
                let is_link = bodies.table[other].is_dynamic();
                if is_link && self.of(other).is_none() {
                    self.places.put(other, place);
                    self.bodies.push(other);
                }
                if joint.belongs_to(body, bodies) {
                    self.joints.push(index);
                    links += usize::from(is_link);
                    is_anchored |= !is_link;
                    if joint.kind() == Kind::Linkage {
                        self.linkages.push(index);
                        is_delicate |= !joints.linkage(index).is_straight(bodies);
                    } else {
                        is_delicate |= joint.keeps_energy();
                    }
                }
            }
        }
        let (bodies, joints) = (starts.0..self.bodies.len(), starts.1..self.joints.len());
        let loops = (links + 1 - bodies.len()) as u32;
        self.all.push(Mechanism { bodies, joints, loops, is_delicate, is_anchored });
    }

    /// The place of a body's mechanism in `all`.
    #[inline]
    pub fn of(&self, body: BodyIx) -> Option<usize> {
        self.places.get(body).copied().flatten().map(|place| place as usize)
    }

    pub fn bodies(&self, mechanism: &Mechanism) -> &[BodyIx] {
        &self.bodies[mechanism.bodies.clone()]
    }

    pub fn joints(&self, mechanism: &Mechanism) -> &[JointIx] {
        &self.joints[mechanism.joints.clone()]
    }

    /// Every joint with an awake dynamic body.
    pub fn all_joints(&self) -> &[JointIx] {
        &self.joints
    }
}
