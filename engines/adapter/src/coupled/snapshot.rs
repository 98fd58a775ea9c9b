//! A library's snapshot, with the couplings that were on top of it.

use std::collections::BTreeMap;

use enginebay_api::{JointId, Push, Result, Snapshot, WorldSettings};

use super::{Coupled, Library, Link};
use crate::Rigid;

struct State {
    library: Snapshot,
    links: BTreeMap<(JointId, usize), Link>,
    world: WorldSettings,
    forces: Vec<Push>,
    bodies: Vec<(Rigid, Push)>,
}

pub fn save<L: Library>(engine: &mut Coupled<L>) -> Result<Option<Snapshot>> {
    // Those that are left out hold nothing from one call to the next.
    let Coupled { library, links, world, forces, bodies, supplement: _, impulses: _, slice: _, slices: _ } =
        engine;
    Ok(library.save()?.map(|library| {
        let bytes = library.bytes() + links.len() * size_of::<Link>() + size_of_val(&bodies[..]);
        let (links, forces, bodies) = (links.clone(), forces.clone(), bodies.clone());
        Snapshot::new(State { library, links, world: *world, forces, bodies }, bytes)
    }))
}

pub fn restore<L: Library>(engine: &mut Coupled<L>, snapshot: &Snapshot) -> Result {
    let State { library, links, world, forces, bodies } = snapshot.state()?;
    engine.links.clone_from(links);
    engine.world = *world;
    engine.forces.clone_from(forces);
    engine.bodies.clone_from(bodies);
    engine.library.restore(library)
}
