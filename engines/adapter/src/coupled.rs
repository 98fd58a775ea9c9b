//! Gears and pulleys for a library that has neither, and takes no constraints from outside.
//!
//! While one is awake, a step is cut into slices, each as long as one of the library's own substeps. Before a slice
//! of length h, impulses give each coupling's error C the rate −C/h. After it, impulses take that rate away.
//!
//! The impulses are sized for free bodies, as nothing here knows of contacts and motors. Where those hold a body,
//! the coupling is therefore a damped spring of stiffness m/h², with m the lighter side's mass. It gives under
//! load, but it is stable at any ratio of masses, which an impulse kept from slice to slice would not be.

mod snapshot;

use std::collections::BTreeMap;

use enginebay_api::{
    Area, Batch, BodyId, Config, Description, Engine, Feature, Grab, JointDef, JointId, Output, Plugin, Push,
    Result, Snapshot, Statistic, StepRequest, Supplement, WorldSettings,
};

use crate::slices::Slices;
use crate::{Coupling, Rigid};

/// Per second: the rate at which an error that the host has made, as by a teleport, is taken up. Within one
/// slice, it would throw whatever the bodies touch.
const TAKE_UP_RATE: f32 = 10.0;

/// The most passes over the couplings. A train of n gears needs about n² to pass an impulse along; with fewer it
/// is only softer.
const MOST_PASSES: usize = 64;

/// Passes end once none changes an impulse by this share.
const TOLERANCE: f32 = 1e-4;

/// An adapter that [`Coupled`] can add gears and pulleys to. It gets those joints too, and must only make each one's
/// bodies sleep and wake together, and keep them from colliding unless the joint allows it.
pub trait Library: Plugin {
    /// A living, enabled body.
    fn body(&self, id: BodyId) -> Rigid;

    /// A living joint.
    fn joint(&self, id: JointId) -> JointDef;

    /// How many substeps its steps have.
    fn substeps(&self) -> u32;

    /// Steps with a single substep.
    fn substep(&mut self, request: &StepRequest, output: &mut Output) -> Result;
}

/// Claims those of the gears and pulleys that a library has the joints for.
pub fn claim_couplings(description: Description, features: &[Feature]) -> Description {
    let note =
        "held from outside the solver, so it gives like a stiff spring where a light body bears a heavy load";
    let claim = |all: Description, &feature| all.approximated(feature, "impulses around each substep", note);
    features.iter().fold(description, claim)
}

#[derive(Clone)]
struct Link {
    coupling: Coupling,
    /// The part of the error that is yet to be taken up.
    excused: f32,
    /// Of the present slice.
    impulse: f32,
    /// The rate of the error that the present passes aim at.
    target: f32,
    /// The places of its terms' bodies in [`Coupled::bodies`].
    places: [usize; 4],
    is_awake: bool,
}

/// A library with gears and pulleys.
pub struct Coupled<L> {
    library: L,
    /// By joint, and by place among its couplings.
    links: BTreeMap<(JointId, usize), Link>,
    supplement: Supplement,
    world: WorldSettings,
    /// The host's, for the next step. The library ends them after each slice.
    forces: Vec<Push>,
    /// The bodies of the links, in the order of their ids, each with the impulse that it is to get.
    bodies: Vec<(Rigid, Push)>,
    impulses: Vec<Push>,
    slice: Output,
    slices: Slices,
}

impl<L: Library> Plugin for Coupled<L> {
    fn describe() -> Result<Description> {
        L::describe()
    }

    fn create(config: &Config) -> Result<Self> {
        Ok(Coupled {
            library: L::create(config)?,
            links: BTreeMap::new(),
            supplement: Supplement::default(),
            world: WorldSettings::default(),
            forces: Vec::new(),
            bodies: Vec::new(),
            impulses: Vec::new(),
            slice: Output::default(),
            slices: Slices::default(),
        })
    }

    fn pending_setup(config: &Config) -> Result<Option<String>> {
        L::pending_setup(config)
    }

    fn set_up(config: &Config) -> Result {
        L::set_up(config)
    }
}

impl<L: Library> Engine for Coupled<L> {
    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.fill(&[], &supplement.joints);
        self.library.supplement(supplement)
    }

    fn apply(&mut self, batch: &Batch) -> Result {
        self.library.apply(batch)?;
        self.world = batch.world;
        self.forces.extend(batch.forces);
        let library = &self.library;
        let mut relink = false;
        for &id in batch.removed_joints {
            relink |= self.links.extract_if((id, 0)..(id, usize::MAX), |_, _| true).count() > 0;
        }
        for def in
            batch.added_joints.iter().chain(batch.changed_joints).filter(|def| Coupling::handles(def.kind))
        {
            let supplement = self.supplement.joint(def.id).ok_or("a gear or a pulley has no supplement")?;
            let couplings = Coupling::all(def, supplement, |id| library.joint(id), |id| library.body(id));
            for (place, coupling) in couplings.into_iter().enumerate() {
                let strain = self.links.get(&(def.id, place)).map_or(0.0, Link::strain);
                let mut link = Link {
                    coupling,
                    excused: 0.0,
                    impulse: 0.0,
                    target: 0.0,
                    places: [0; 4],
                    is_awake: true,
                };
                link.excuse_all_but(strain);
                self.links.insert((def.id, place), link);
            }
            relink = true;
        }
        self.supplement.clear();
        if relink {
            self.list_bodies();
        }
        if !batch.changed_bodies.is_empty() {
            // The host sends a gear again after a teleport, but not a pulley.
            for link in self.links.values_mut().filter(|link| link.coupling.is_rope()) {
                let strain = link.strain();
                link.coupling.measure(0.0, |id| self.library.body(id));
                link.excuse_all_but(strain);
            }
        }
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.measure(0.0);
        if self.links.values().any(|link| link.is_awake) {
            self.step_in_slices(request, output)?;
        } else {
            self.library.step(request, output)?;
        }
        self.forces.clear();
        Ok(())
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        self.library.grab(grab)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        self.library.statistics()
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        self.library.broad_phase(view)
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        snapshot::save(self)
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        snapshot::restore(self, snapshot)
    }
}

impl<L: Library> Coupled<L> {
    fn step_in_slices(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        let count = self.library.substeps();
        let h = request.dt / count as f32;
        for slice in 0..count {
            for link in self.links.values_mut() {
                link.excused *= (-TAKE_UP_RATE * h).exp();
                (link.impulse, link.target) = (0.0, (link.excused - link.coupling.error()) / h);
            }
            self.solve();
            self.send(slice > 0)?;
            self.slice.clear();
            self.library.substep(&StepRequest { dt: h, ..*request }, &mut self.slice)?;
            self.slices.add(&self.slice, output);

            self.measure(h);
            for link in self.links.values_mut() {
                let slack = (link.excused - link.coupling.error()).max(0.0);
                link.target = if link.coupling.is_rope() { slack / h } else { 0.0 };
            }
            self.solve();
        }
        self.send(false)?;
        for push in &self.impulses {
            self.slices.report(&self.library.body(push.body).state, output);
        }
        self.slices.finish(output);
        if request.reactions.is_on() {
            output.reactions.retain(|reaction| !self.links.contains_key(&(reaction.id, 0)));
            let awake = self.links.iter().filter(|((_, place), link)| *place == 0 && link.is_awake);
            output.reactions.extend(awake.map(|(_, link)| link.coupling.reaction(link.impulse / h)));
        }
        Ok(())
    }

    fn list_bodies(&mut self) {
        let mut ids: Vec<_> = self.links.values().flat_map(|link| link.coupling.bodies()).collect();
        ids.push(BodyId::WORLD);
        ids.sort_unstable();
        ids.dedup();
        for link in self.links.values_mut() {
            link.places = link.coupling.row().terms.map(|term| ids.partition_point(|&id| id < term.body));
        }
        self.bodies =
            ids.into_iter().map(|body| (Rigid::default(), Push { body, ..Push::default() })).collect();
    }

    fn measure(&mut self, elapsed: f32) {
        for (body, push) in &mut self.bodies {
            *body = Rigid::of(push.body, |id| self.library.body(id));
        }
        let bodies = &self.bodies;
        for link in self.links.values_mut() {
            link.coupling.measure(elapsed, |id| bodies[bodies.partition_point(|(_, push)| push.body < id)].0);
            link.is_awake = link.places.iter().any(|&place| bodies[place].0.is_moving());
        }
    }

    /// Gauss-Seidel, on the copies of the bodies.
    fn solve(&mut self) {
        for _ in 0..MOST_PASSES {
            let mut is_settled = true;
            for link in self.links.values_mut().filter(|link| link.is_awake) {
                let change = link.solve(&mut self.bodies);
                is_settled &= change.abs() <= TOLERANCE * link.impulse.abs();
            }
            if is_settled {
                break;
            }
        }
    }

    /// Gives the library the impulses that have gathered, and perhaps the host's forces again.
    fn send(&mut self, with_forces: bool) -> Result {
        self.impulses.clear();
        for (body, push) in &mut self.bodies {
            let gathered = std::mem::replace(push, Push { body: push.body, ..Push::default() });
            if body.inverse_mass > 0.0 && gathered != *push {
                self.impulses.push(Push { wake: body.state.asleep, ..gathered });
            }
        }
        let forces = if with_forces { &self.forces[..] } else { &[] };
        self.library.apply(&Batch { world: self.world, impulses: &self.impulses, forces, ..Batch::default() })
    }
}

impl Link {
    /// The error, unless it is a rope's slack.
    fn excess(&self) -> f32 {
        let error = self.coupling.error();
        if self.coupling.is_rope() { error.max(0.0) } else { error }
    }

    /// The part of the error that bears a load.
    fn strain(&self) -> f32 {
        self.excess() - self.excused
    }

    fn excuse_all_but(&mut self, strain: f32) {
        self.excused = match self.coupling.is_rope() {
            true => (self.excess() - strain.max(0.0)).max(0.0),
            false => self.excess() - strain,
        };
    }

    /// Returns the change in its impulse.
    fn solve(&mut self, bodies: &mut [(Rigid, Push)]) -> f32 {
        let row = self.coupling.row();
        if row.mobility == 0.0 {
            return 0.0;
        }
        let terms = || row.terms.iter().zip(self.places);
        let rate: f32 = terms().map(|(term, place)| term.rate(&bodies[place].0)).sum();
        let wanted = (self.target - rate) / row.mobility;
        let change = if self.coupling.is_rope() { wanted.min(-self.impulse) } else { wanted };
        for (term, place) in terms() {
            let (body, push) = &mut bodies[place];
            push.linear += term.linear * change;
            push.angular += term.angular * change;
            body.push(term.linear * change, term.angular * change);
        }
        self.impulse += change;
        change
    }
}
