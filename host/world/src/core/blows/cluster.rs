//! The bodies that a blow reaches through contacts and joints, as they are at its moment.

use enginebay_api::{BodyId, JointId, ShapeId};
use rustc_hash::FxHashMap;

use super::Beginning;
use super::encounter::{Encounter, Side};
use super::impact::{Contact, Outcome};
use super::path::{Path, Paths};
use super::solver::{Law, Mover, Solver, Term};
use crate::core::query::passes;
use crate::core::touches::WIDEST_TOUCH;
use crate::{Body, Convex, Core, Filter, MinMax, Serial, ShellSort, TOUCHING};

/// What a cluster is gathered from.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub core: &'a Core,
    pub paths: &'a Paths,
    pub time: f64,
    /// Those of this tick, each both ways round, in the order of their first shapes.
    pub beginnings: &'a [Beginning],
    /// Of dynamic bodies.
    pub most_bodies: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cluster {
    pub solver: Solver,
    pub contacts: Vec<Contact>,
    /// In the order of the solver's movers.
    pub members: Vec<(BodyId, Path)>,
    /// Whether no body was left out for lack of room.
    pub is_whole: bool,
    /// Those that have their rows.
    pub gears: Vec<JointId>,
    places: FxHashMap<BodyId, usize>,
    dynamic_bodies: usize,
    neighbours: Vec<(Serial, usize, BodyId)>,
}

impl Cluster {
    /// Breadth first from two shapes, which count as touching.
    pub fn gather(&mut self, moment: Moment, lead: &Encounter) {
        self.solver.clear();
        self.contacts.clear();
        self.members.clear();
        self.places.clear();
        self.gears.clear();
        (self.is_whole, self.dynamic_bodies) = (true, 0);
        lead.0.iter().for_each(|side| _ = self.admit(moment, side.body.id()));
        let lead = lead.0.map(|side| side.shape.id);
        let mut place = 0;
        while let Some(&(id, _)) = self.members.get(place) {
            if let Some(body) = moment.core.body(id).filter(|body| body.is_movable()) {
                body.joints.iter().for_each(|&joint| self.add_joint(moment, joint, place));
                (0..body.shapes.len()).for_each(|shape| self.add_contacts(moment, body, shape, lead));
            }
            place += 1;
        }
    }

    /// The place of a body, or of the fixed world. `None` if there is no room for it.
    pub fn admit(&mut self, moment: Moment, id: BodyId) -> Option<usize> {
        if let Some(&place) = self.places.get(&id) {
            return Some(place);
        }
        let body = moment.core.body(id);
        let path =
            body.map_or_else(Path::default, |body| moment.paths.get(moment.core, body).at(moment.time));
        let mut mover = Mover { velocity: path.velocity, spin: path.spin, ..Mover::default() };
        if let Some((_, properties)) = body.filter(|body| body.is_movable()).map(Body::as_sent) {
            if self.dynamic_bodies == moment.most_bodies {
                self.is_whole = false;
                return None;
            }
            self.dynamic_bodies += 1;
            let turns = !properties.fixed_rotation.is_on();
            mover.inverse_mass = f64::from(properties.mass).recip();
            mover.inverse_inertia = if turns { f64::from(properties.inertia).recip() } else { 0.0 };
        }
        self.places.insert(id, self.members.len());
        self.members.push((id, path));
        self.solver.movers.push(mover);
        Some(self.members.len() - 1)
    }

    /// Whether a body has had its turn before the member at `place`, and so has added all that links the two.
    pub fn precedes(&self, id: BodyId, place: usize) -> bool {
        self.places.get(&id).is_some_and(|&it| it < place && self.solver.movers[it].inverse_mass > 0.0)
    }

    fn add_contacts(&mut self, moment: Moment, body: &Body, own_index: usize, lead: [ShapeId; 2]) {
        let (Moment { core, paths, time, .. }, shape, place) =
            (moment, &body.shapes[own_index], self.places[&body.id()]);
        if shape.sensor.is_on() {
            return;
        }
        let own = Side { body, shape, path: self.members[place].1 };
        let mut neighbours = std::mem::take(&mut self.neighbours);
        // Queries see the start of the tick: what moves with it is around it then, and what stands still where it ends.
        let accept = |other: &Body, _: &_| !self.precedes(other.id(), place) && core.can_meet(body, other);
        let filter = Filter { surface: Some(shape.surface), accept: Some(&accept), ..Filter::default() };
        let (start, end) =
            (Convex::of(body, shape), Convex::new(shape, own.path.position.single(), own.path.rotation()));
        let turn = (own.path.angle as f32 - body.state.angle).abs() * body.reach;
        let has_moved = (own.path.position.single() - body.state.position).length() + turn > TOUCHING;
        for convex in [start].into_iter().chain(has_moved.then_some(end)) {
            core.each_nearby(&convex.grown(WIDEST_TOUCH), &filter, |it| {
                neighbours.push((it.serial, it.index, it.body))
            });
        }
        let first = moment.beginnings.partition_point(|it| it.shapes[0] < shape.id);
        let begun = moment.beginnings[first..].iter().take_while(|it| it.shapes[0] == shape.id);
        let begun =
            begun.filter_map(|it| core.shape(it.shapes[1])).filter(|it| !self.precedes(it.0.id(), place));
        neighbours.extend(begun.map(|(other, index)| (other.serial, index, other.id())));
        neighbours.shell_sort();
        neighbours.dedup();

        for (_, index, id) in neighbours.drain(..) {
            let Some(other) = core.body(id) else { continue };
            let path = self
                .places
                .get(&id)
                .map_or_else(|| paths.get(core, other).at(time), |&it| self.members[it].1);
            let encounter = Encounter([own, Side { body: other, shape: &other.shapes[index], path }]);
            let is_lead = encounter.0.iter().all(|side| lead.contains(&side.shape.id));
            self.add_contact(moment, &encounter, [own_index, index], is_lead);
        }
        self.neighbours = neighbours;
    }

    /// `places` are those of the shapes in their bodies.
    fn add_contact(&mut self, moment: Moment, encounter: &Encounter, places: [usize; 2], is_lead: bool) {
        let manifold = encounter.manifold();
        if !is_lead && manifold.gap > WIDEST_TOUCH.into() {
            return;
        }
        let (sides, slop) = (encounter.0, encounter.slop());
        let shapes = [0, 1].map(|side| (sides[side].body, places[side]));
        let lets_through = passes(shapes, manifold.normal.single(), manifold.gap as f32);
        if !is_lead && (lets_through || encounter.is_graze(&manifold, slop, moment.core, moment.paths)) {
            return;
        }
        let [Some(a), Some(b)] = sides.map(|side| self.admit(moment, side.body.id())) else { return };
        let [first, second] = sides.map(|side| side.shape.surface);
        let friction = (f64::from(first.friction) * f64::from(second.friction)).sqrt();
        let normal = manifold.normal;
        let belts: f64 =
            shapes.iter().filter_map(|&(body, it)| body.surface_effects(it).speed).map(f64::from).sum();
        for &(position, gap) in manifold.points() {
            let [from_a, from_b] = sides.map(|side| position - side.path.position);
            let terms = |way| [Term::along(a, from_a, way).times(-1.0), Term::along(b, from_b, way)];
            let row = self.solver.add(Law::Pushes, terms(normal));
            self.solver.add(Law::Friction(friction), terms(normal.perp()));
            self.solver.rows[row + 1].target = -belts;
            // Across a gap, they meet nearer to the slower one.
            let [forth, back] = sides.map(|side| side.path.velocity_at(position).dot(normal));
            let share = if forth > back { (forth / (forth - back)).clamp(0.0, 1.0) } else { 0.5 };
            self.contacts.push(Contact {
                shapes: sides.map(|side| side.shape.id),
                row,
                position: position + normal * (gap.at_least(0.0) * (share - 0.5)),
                normal,
                gap: if is_lead { gap - manifold.gap.at_least(0.0) } else { gap },
                slop,
                restitution: first.restitution.at_least(second.restitution).into(),
                is_between_dynamic_bodies: sides[1].body.is_movable(),
                result: Outcome::default(),
            });
        }
    }
}
