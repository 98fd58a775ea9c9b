//! Drag and buoyancy, as pushes that any engine can apply.
//!
//! `immersion` finds how much of a body is in each fluid, `forces` what follows from that, and `implicit` the
//! velocity that the body is to end the tick with. The push is whatever takes it there.

mod forces;
mod immersion;
mod implicit;
mod spec;

use std::sync::Arc;

use enginebay_api::{BodyId, Push, Rotation, Vec2};
use rustc_hash::FxHashMap;

use crate::invalid::{Checked, require};
use crate::{Body, Bounds, Core, Edit, MinMax, Serial, World};
use forces::{FluidContact, Surroundings};
use immersion::Immersion;
use implicit::{Triple, each};
pub use spec::{FluidSpec, MAX_FLUIDS};

/// Room for pushes that come by chance, as those of contacts do, so that a rare busy tick allocates nothing.
const PUSHED_BODIES: usize = 56;
const EVERYWHERE: Bounds = Bounds { min: Vec2::splat(f32::NEG_INFINITY), max: Vec2::splat(f32::INFINITY) };

#[derive(Clone, Debug, Default)]
pub(crate) struct Fluids {
    all: Vec<Fluid>,
    made: usize,
    /// By the index of a body's id.
    predictions: Vec<Option<Prediction>>,
    /// Scratch: the forces and the impulses that bodies already have coming, and the fluids of the current body.
    pushed: FxHashMap<BodyId, [Triple; 2]>,
    contacts: Vec<FluidContact>,
    /// Scratch: the pushes of this tick.
    edits: Vec<Edit>,
    /// Scratch: the virtual masses that change in this tick.
    virtual_masses: Vec<(BodyId, f32)>,
}

#[derive(Clone, Debug)]
struct Fluid {
    /// How many were added before it.
    index: usize,
    name: Option<Arc<str>>,
    spec: FluidSpec,
    /// What later fluids have left of its region.
    pieces: Vec<Bounds>,
}

/// How a body in a fluid was expected to be at the start of some tick.
#[derive(Clone, Copy, Debug)]
struct Prediction {
    serial: Serial,
    tick: u64,
    velocity: Triple,
    must_stay_awake: bool,
}

impl Fluids {
    /// What a clone takes.
    pub fn bytes(&self) -> usize {
        self.predictions.len() * size_of::<Option<Prediction>>()
    }

    /// Fills `contacts`, and returns the body's rotation if it is in any fluid.
    fn find_contacts(&mut self, body: &Body, gravity: Vec2) -> Option<Rotation> {
        let center = body.state.position;
        let near = Bounds::of_point(center).grown(body.reach);
        let mut measures = None;
        self.contacts.clear();
        for Fluid { spec, pieces, .. } in &self.all {
            let (mut immersion, mut share) = (Immersion::default(), 0.0);
            for &piece in pieces.iter().filter(|piece| piece.overlaps(near)) {
                let (rotation, area, up) = *measures
                    .get_or_insert_with(|| (body.rotation(), forces::area(body), forces::up(gravity)));
                forces::hull(body).for_each(|shape| immersion.add(shape, center, rotation, piece, up));
                if area > 0.0 {
                    share = (immersion.area / area).at_most(1.0);
                } else if piece.contains(center) {
                    share = 1.0;
                }
            }
            self.contacts.extend((share > 0.0).then_some(FluidContact { fluid: *spec, immersion, share }));
        }
        measures.filter(|_| !self.contacts.is_empty()).map(|(rotation, ..)| rotation)
    }
}

impl World {
    pub fn add_fluid(&mut self, spec: &FluidSpec) -> Checked {
        spec.check()?;
        require(self.fluid_specs().count() < MAX_FLUIDS, "fluids", "are more than the limit of 100")?;
        let fluids = &mut self.systems.fluids;
        fluids.all.push(Fluid { index: fluids.made, name: None, spec: *spec, pieces: Vec::new() });
        fluids.made += 1;
        self.rearrange_fluids(spec.region);
        Ok(())
    }

    /// Names the fluid that was added last.
    pub fn name_fluid(&mut self, name: &str) {
        self.systems.fluids.all.last_mut().into_iter().for_each(|fluid| fluid.name = Some(name.into()));
    }

    pub fn fluid_specs(&self) -> impl Iterator<Item = FluidSpec> {
        self.systems.fluids.all.iter().map(|fluid| fluid.spec)
    }

    /// Each fluid's place in the order of adding, and its name.
    pub fn fluid_names(&self) -> impl Iterator<Item = (usize, Option<&str>)> {
        self.systems.fluids.all.iter().map(|fluid| (fluid.index, fluid.name.as_deref()))
    }

    pub(crate) fn replace_fluid(&mut self, index: usize, spec: Option<FluidSpec>) {
        let all = &mut self.systems.fluids.all;
        let Some(place) = all.iter().position(|it| it.index == index && Some(it.spec) != spec) else {
            return;
        };
        let old = match spec {
            Some(spec) => std::mem::replace(&mut all[place].spec, spec),
            None => all.remove(place).spec,
        };
        self.rearrange_fluids(old.region.zip(spec.unwrap_or(old).region).map(|(old, new)| old.union(new)));
    }

    /// After a change of the fluids in a region.
    fn rearrange_fluids(&mut self, region: Option<Bounds>) {
        let all = &mut self.systems.fluids.all;
        for place in 0..all.len() {
            let hole = all[place].spec.region.unwrap_or(EVERYWHERE);
            for Fluid { pieces, .. } in &mut all[..place] {
                if pieces.iter().any(|piece| piece.overlaps(hole)) {
                    *pieces = pieces.iter().flat_map(|&piece| without(piece, hole)).collect();
                }
            }
            all[place].pieces = vec![hole];
        }
        self.draw_list = None;
        // A scene may start with sleepers in a fluid; one that comes later disturbs them.
        if self.ticks() > 0 {
            self.core.wake_where(|body| body.bounds().overlaps(region.unwrap_or(EVERYWHERE)));
        }
    }
}

impl Fluids {
    /// Pushes every body that is in a fluid. It allows for the pushes so far, so it comes after them.
    pub fn push_bodies(&mut self, core: &mut Core) {
        let (settings, ticks) = (*core.settings(), core.ticks());
        // After the last one is removed, bodies may still have its virtual mass.
        if self.made == 0 {
            return;
        }
        self.pushed.clear();
        self.pushed.reserve(PUSHED_BODIES);
        for (kind, pushes) in core.pending_pushes().into_iter().enumerate() {
            for push in pushes {
                let sum = &mut self.pushed.entry(push.body).or_default()[kind];
                *sum = each(|i| sum[i] + f64::from([push.linear.x, push.linear.y, push.angular][i]));
            }
        }
        self.predictions.resize(core.body_slots().len(), None);
        for body in core.bodies().filter(|body| body.is_movable()) {
            let (id, serial) = (body.id(), body.serial);
            let holds = |it: &Prediction| (it.serial, it.tick) == (serial, ticks) && !body.was_moved();
            let prediction = self.predictions[id.index as usize].filter(holds);
            // An engine puts a slow body to sleep although it has not come to rest. It is woken again.
            let slept_early = body.is_asleep() && prediction.is_some_and(|it| it.must_stay_awake);
            let pushed = self.pushed.get(&id).copied();
            if body.is_asleep() && !slept_early && pushed.is_none() {
                continue;
            }
            let gravity = settings.gravity * body.properties.gravity_scale;
            let Some(rotation) = self.find_contacts(body, gravity) else {
                self.virtual_masses.extend((body.virtual_mass != 1.0).then_some((id, 1.0)));
                continue;
            };
            let [force, impulse] = pushed.unwrap_or_default();
            let expected = prediction.filter(|_| !body.is_asleep()).map(|it| it.velocity);
            let is_sprung =
                body.joints.iter().filter_map(|&id| core.joint(id)).any(|it| it.def.spring.enabled.is_on());
            let around = Surroundings { dt: 1.0 / settings.hz, gravity, force, impulse, expected, is_sprung };
            let outcome = forces::act(body, rotation, &self.contacts, &around);

            let must_stay_awake = outcome.must_stay_awake || slept_early;
            let push = |amount: Triple| {
                let [x, y, angular] = amount.map(|part| (part as f32).clamp(f32::MIN, f32::MAX));
                Push { body: id, linear: Vec2::new(x, y), angular, wake: must_stay_awake.into() }
            };
            self.virtual_masses
                .extend((outcome.virtual_mass != body.virtual_mass).then_some((id, outcome.virtual_mass)));
            self.edits.push(Edit::Force(push(outcome.force)));
            self.edits.extend(outcome.impulse.map(push).map(Edit::Impulse));
            self.predictions[id.index as usize] =
                Some(Prediction { serial, tick: ticks + 1, velocity: outcome.expected, must_stay_awake });
        }
        self.virtual_masses.drain(..).for_each(|(id, multiple)| core.set_virtual_mass(id, multiple));
        // Only a push that is not a number is refused.
        self.edits.drain(..).for_each(|edit| _ = core.apply(edit));
    }
}

/// What lies outside `hole`, as at most four rectangles.
fn without(whole: Bounds, hole: Bounds) -> impl Iterator<Item = Bounds> {
    let (min, max) = (whole.min.max(hole.min), whole.max.min(hole.max));
    let has_area = |piece: &Bounds| piece.min.x < piece.max.x && piece.min.y < piece.max.y;
    let around = [
        Bounds { min: whole.min, max: Vec2::new(whole.max.x, min.y) },
        Bounds { min: Vec2::new(whole.min.x, max.y), max: whole.max },
        Bounds { min: Vec2::new(whole.min.x, min.y), max: Vec2::new(min.x, max.y) },
        Bounds { min: Vec2::new(max.x, min.y), max: Vec2::new(whole.max.x, max.y) },
    ];
    let is_cut = has_area(&Bounds { min, max });
    around.into_iter().filter(move |piece| is_cut && has_area(piece)).chain((!is_cut).then_some(whole))
}
