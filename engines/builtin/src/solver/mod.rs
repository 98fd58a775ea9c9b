//! The iterative solver: advances the awake bodies through one step, in substeps, under soft contacts and joints.
//!
//! It follows Erin Catto's *soft step*: each substep has a warm start, one pass of projected Gauss-Seidel with a
//! bias, and one without. It works on copies that are laid out for SIMD: bodies in dense records, and constraints in
//! bundles of one kind and one colour. Nothing in a colour depends on anything else in it.
//!
//! It also notes each constraint that it has left outside its [tolerance](crate::tolerance).

mod arrange;
mod blow;
mod bundle;
mod contact;
mod handover;
mod impact;
mod joint;
mod linkage;
mod load;
mod pile;
mod rounds;
mod row;
mod shock;
mod state;
mod store;
mod strike;
mod substeps;
mod surface;

pub use arrange::Label;
use arrange::Tally;
pub use bundle::Layout;
use contact::Contacts;
use enginebay_api::Vec2;
pub use handover::ContactImpulse;
use handover::Tracked;
use impact::Impacts;
use joint::Joints;
use linkage::LinkageRows;
use shock::Shocks;
use state::{Arrays, Substep};
use store::Outcomes;
use surface::Surfaces;

use crate::body::{Bodies, Slot};
use crate::contact::Contact;
use crate::graph::ConstraintGraph;
use crate::mechanisms::Mechanisms;
use crate::pair_set::PairSet;
use crate::pool::ChunkOutputs;
use crate::shape::Shapes;
use crate::simd::{Level, Record, each_bit};
use crate::solution::{Solution, Waypoints};
use crate::table::{BodyIx, JointIx};
use crate::tolerance::Tolerances;
use crate::world::World;

/// The contacts with `P` points.
#[derive(Default)]
struct ContactSet<const P: usize> {
    layout: Layout,
    bundles: Vec<Contacts<P>>,
    /// The numbers of the bundles, in the order in which their contacts lie in memory. Going by colour would fetch each
    /// part of that memory once for each colour.
    by_place: Vec<u32>,
}

impl<const P: usize> ContactSet<P> {
    fn touching(&self) -> impl Iterator<Item = [Slot; 2]> {
        let both_moved = |bundle: &Contacts<P>| each_bit(bundle.moved.0[0] & bundle.moved.0[1]);
        self.each().flat_map(move |(_, bundle)| both_moved(bundle).map(|lane| bundle.ends.slots(lane)))
    }
}

#[derive(Default)]
pub struct IterativeSolver {
    /// Those of the step in hand.
    level: Option<Level>,
    substep: Substep,
    arrays: Arrays<Vec<Record>>,
    singles: ContactSet<1>,
    doubles: ContactSet<2>,
    joints: Vec<Joints>,
    linkages: Vec<LinkageRows>,
    surfaces: Vec<Surfaces>,
    impacts: Impacts,
    shocks: Shocks,
    waypoints: Waypoints,
    tracked: Vec<Tracked>,
    tallies: ChunkOutputs<Tally>,
    outcomes: ChunkOutputs<Outcomes>,
    /// Whether it has left any contact deeper than [`SQUEEZED`](crate::contact::SQUEEZED).
    pub any_deep: bool,
    joint_graph: ConstraintGraph,
    joint_labels: Vec<(JointIx, u8)>,
}

impl IterativeSolver {
    pub fn solution(&mut self) -> Solution<'_> {
        let Arrays { velocities, displacements, .. } = &mut self.arrays;
        Solution { velocities, displacements, waypoints: &mut self.waypoints }
    }

    /// How many contacts were solved in the last step.
    pub fn contact_count(&self) -> usize {
        self.singles.layout.count() + self.doubles.layout.count()
    }

    /// The bodies of each of those that is between two dynamic ones. The bundles have them in far less memory than the
    /// contacts do.
    pub fn touching(&self) -> impl Iterator<Item = [Slot; 2]> {
        self.singles.touching().chain(self.doubles.touching())
    }

    fn level(&self) -> Level {
        self.level.unwrap_or(Level::Baseline)
    }
}

/// What the solver reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    bodies: &'a Bodies,
    shapes: &'a Shapes,
    contacts: &'a [Contact],
    pairs: &'a PairSet,
    joints: &'a crate::joint::Joints,
    joint_layout: &'a Layout,
    mechanisms: &'a Mechanisms,
    shaken: &'a [BodyIx],
    tolerances: &'a Tolerances,
    gravity: Vec2,
    bounce_threshold: f32,
    substeps: u32,
    level: Level,
}

impl<'a> Input<'a> {
    pub fn of(world: &'a World, tolerances: &'a Tolerances) -> Input<'a> {
        Input {
            bodies: &world.bodies,
            shapes: &world.shapes,
            contacts: &world.pairs.contacts,
            pairs: &world.pairs.set,
            joints: &world.joints,
            joint_layout: &world.joint_layout,
            mechanisms: &world.mechanisms,
            shaken: &world.shaken,
            tolerances,
            gravity: world.settings.gravity,
            bounce_threshold: world.settings.bounce_threshold,
            substeps: world.substeps,
            level: world.broad.level(),
        }
    }
}
