//! A good engine, with a [`Saboteur`] between it and the host.

use std::cell::{Cell, RefCell};

use bytemuck::Pod;
use enginebay_adapter::Coupled;
use enginebay_api::{
    Area, Batch, BatchBuffer, BodyChange, BodyId, BodyProperties, BodyState, Config, Description, Engine,
    Flag, Grab, JointDef, JointId, JointSupplement, Output, Plugin, Push, Result, Rotation, ShapeChange,
    ShapeDef, ShapeId, Snapshot, Statistic, StepRequest, Supplement, SurfaceSupplement, WorldSettings,
};
use enginebay_box2d::Box2d;
use enginebay_physics::{Catalogue, Factory};
use rustc_hash::FxHashMap;

use super::super::examined::copy_of;
use super::super::{Case, Checker, Outcome};

/// Radians a second, of the spring with which the wrapper drags. Its subjects leave that to the host.
const GRAB_RATE: f32 = 12.0;

/// One entry of a list, on its way in or out.
pub struct Entry<'e> {
    /// The field of the batch or the output that holds it, or the call that takes it.
    pub list: &'static str,
    /// Of the body, the shape or the joint that it is about.
    pub kind: u32,
    pub words: &'e mut [u32],
    /// What an adapter would have that ignores a field of a change.
    pub before: Option<&'e [u32]>,
    /// What one would have that ignores it always.
    pub default: &'e [u32],
}

/// Each method may spoil what it is given.
pub trait Saboteur {
    /// Returns whether the entry is passed on.
    fn entry(&mut self, _entry: Entry) -> bool {
        true
    }
    fn call(&mut self, _call: Message, _known: &Known) {}
}

/// What a [`Saboteur`] sees whole.
pub enum Message<'m> {
    Description(&'m mut Description),
    PendingSetup(&'m mut Option<String>),
    Config(&'m mut Config),
    Batch(&'m mut BatchBuffer, &'m mut Supplement),
    Output(&'m mut Output),
    Grab(&'m mut Option<Grab>),
    Statistics(&'m mut Vec<Statistic>),
    View(&'m mut Area),
    Cells(&'m mut Vec<Area>),
}

/// The engines that can be wrapped. The built-in one keeps all fast bodies apart, takes every property of a change, and
/// needs no shape's kind and no segment's neighbours. Box2D reads all of those.
pub const SUBJECTS: [&str; 2] = ["builtin", "box2d"];

thread_local! {
    static SABOTEUR: RefCell<Option<Box<dyn Saboteur>>> = const { RefCell::new(None) };
    static SUBJECT: Cell<&'static str> = const { Cell::new(SUBJECTS[0]) };
}

fn subject() -> Result<Factory> {
    Catalogue::default().with_linked::<Coupled<Box2d>>("box2d").prepare(&SUBJECT.get().parse().unwrap())
}

/// Runs a case on one of the [`SUBJECTS`], wrapped.
pub fn run(subject: &'static str, case: &Case, saboteur: impl Saboteur + 'static) -> Outcome {
    SUBJECT.set(subject);
    SABOTEUR.set(Some(Box::new(saboteur)));
    let catalogue = Catalogue::default().with_linked::<Wrapper>("wrapper");
    Checker::new(&catalogue, &"wrapper".parse().unwrap()).unwrap().run(case)
}

fn with_saboteur<T>(call: impl FnOnce(&mut dyn Saboteur) -> T) -> T {
    SABOTEUR.with_borrow_mut(|saboteur| call(saboteur.as_deref_mut().unwrap()))
}

fn show(message: Message, known: &Known) {
    with_saboteur(|saboteur| saboteur.call(message, known));
}

/// `about` gives an entry's kind, and the entry as it was before. `None` leaves the entry alone.
fn show_each<T: Pod + Default>(
    list: &'static str,
    entries: &mut Vec<T>,
    about: impl Fn(&T) -> Option<(u32, Option<T>)>,
) {
    fn words<T: Pod>(entry: &T) -> &[u32] {
        bytemuck::cast_slice(std::slice::from_ref(entry))
    }
    let default = T::default();
    entries.retain_mut(|entry| {
        let Some((kind, before)) = about(entry) else { return true };
        let (before, default) = (before.as_ref().map(words), words(&default));
        let words = bytemuck::cast_slice_mut(std::slice::from_mut(entry));
        with_saboteur(|saboteur| saboteur.entry(Entry { list, kind, words, before, default }))
    });
}

fn show_one<T: Pod + Default>(list: &'static str, entry: &mut T, before: Option<T>) {
    let mut entries = vec![*entry];
    show_each(list, &mut entries, |_| Some((0, before)));
    *entry = entries.pop().unwrap_or(*entry);
}

/// What the engine has been given, and what it has reported.
#[derive(Clone, Default)]
pub struct Known {
    pub first_world: Option<WorldSettings>,
    pub bodies: FxHashMap<BodyId, (BodyState, BodyProperties)>,
    pub shapes: FxHashMap<ShapeId, (ShapeDef, BodyId)>,
    pub joints: FxHashMap<JointId, JointDef>,
    surfaces: FxHashMap<ShapeId, SurfaceSupplement>,
    supplements: FxHashMap<JointId, JointSupplement>,
    pub grab: Option<Grab>,
}

impl Known {
    fn show_batch(&self, batch: &mut BatchBuffer, supplement: &mut Supplement) {
        let body = |id| self.bodies.get(&id).copied();
        let (shape, joint) = (|id| self.shapes.get(&id).map(|it| it.0), |id| self.joints.get(&id).copied());
        let new_shape = |id| batch.shapes.iter().find(|it| it.id == id);
        let new_joint = |id| batch.added_joints.iter().find(|it| it.id == id);
        show_each("added surfaces", &mut supplement.surfaces, |it| Some((new_shape(it.id)?.kind.0, None)));
        show_each("changed surfaces", &mut supplement.surfaces, |it| {
            let before = self.surfaces.get(&it.id).copied().unwrap_or_default();
            Some((shape(it.id).filter(|_| new_shape(it.id).is_none())?.kind.0, Some(before)))
        });
        show_each("added supplements", &mut supplement.joints, |it| Some((new_joint(it.id)?.kind.0, None)));
        show_each("changed supplements", &mut supplement.joints, |it| {
            Some((
                joint(it.id).filter(|_| new_joint(it.id).is_none())?.kind.0,
                self.supplements.get(&it.id).copied(),
            ))
        });
        if self.first_world.is_some_and(|first| first != batch.world) {
            show_one("changed world", &mut batch.world, self.first_world);
        } else {
            show_one("world", &mut batch.world, None);
        }
        show_each("removed_joints", &mut batch.removed_joints, |&id| Some((joint(id)?.kind.0, None)));
        show_each("removed_bodies", &mut batch.removed_bodies, |&id| Some((body(id)?.1.kind.0, None)));
        show_each("added_bodies", &mut batch.added_bodies, |it| Some((it.properties.kind.0, None)));
        show_each("shapes", &mut batch.shapes, |it| Some((it.kind.0, None)));
        show_each("changed_bodies", &mut batch.changed_bodies, |it| {
            let (state, properties) = body(it.state.id)?;
            Some((it.properties.kind.0, Some(BodyChange { state, properties, ..*it })))
        });
        show_each("changed_shapes", &mut batch.changed_shapes, |it| {
            shape(it.id).map(|old| (old.kind.0, Some(ShapeChange { surface: old.surface, ..*it })))
        });
        show_each("added_joints", &mut batch.added_joints, |it| Some((it.kind.0, None)));
        show_each("changed_joints", &mut batch.changed_joints, |it| Some((it.kind.0, joint(it.id))));
        show_each("impulses", &mut batch.impulses, |_| Some((0, None)));
        show_each("forces", &mut batch.forces, |_| Some((0, None)));
    }

    fn show_output(&self, output: &mut Output) {
        show_each("bodies", &mut output.bodies, |it| Some((self.bodies.get(&it.id)?.1.kind.0, None)));
        // The kind of a pair is that of its more complex shape.
        let of_pair = |a, b| Some(self.shapes.get(&a)?.0.kind.0.max(self.shapes.get(&b)?.0.kind.0));
        show_each("touches", &mut output.touches, |it| Some((of_pair(it.a, it.b)?, None)));
        show_each("contacts", &mut output.contacts, |it| Some((of_pair(it.a, it.b)?, None)));
        show_each("reactions", &mut output.reactions, |it| Some((self.joints.get(&it.id)?.kind.0, None)));
    }

    fn note(&mut self, batch: &Batch, supplement: &Supplement) {
        for body in batch.added_bodies {
            self.bodies.insert(body.state.id, (body.state, body.properties));
            let shapes = batch.shapes.iter().skip(body.first_shape as usize).take(body.shape_count as usize);
            self.shapes.extend(shapes.map(|it| (it.id, (*it, body.state.id))));
        }
        self.bodies.extend(batch.changed_bodies.iter().map(|it| (it.state.id, (it.state, it.properties))));
        for change in batch.changed_shapes {
            self.shapes.entry(change.id).and_modify(|it| it.0.surface = change.surface);
            self.surfaces.remove(&change.id);
        }
        self.joints.extend(batch.added_joints.iter().chain(batch.changed_joints).map(|it| (it.id, *it)));
        self.surfaces.extend(supplement.surfaces.iter().map(|it| (it.id, *it)));
        self.supplements.extend(supplement.joints.iter().map(|it| (it.id, *it)));
    }

    /// A critically damped spring on the held point.
    fn pull(&self) -> Option<Push> {
        let Grab { body, anchor, target } = self.grab?;
        let (state, properties) = self.bodies.get(&body)?;
        let arm = Rotation::new(state.angle).apply(anchor);
        let (stretch, velocity) = (target - state.position - arm, state.velocity + arm.perp() * state.spin);
        let linear = (stretch * GRAB_RATE - velocity * 2.0) * (GRAB_RATE * properties.mass);
        Some(Push { body, linear, angular: arm.cross(linear), wake: Flag::ON })
    }
}

struct Wrapper {
    sound: Box<dyn Engine + Send>,
    known: Known,
    supplement: Supplement,
}

impl Plugin for Wrapper {
    fn describe() -> Result<Description> {
        let mut description = subject()?.description().clone();
        show(Message::Description(&mut description), &Known::default());
        Ok(description)
    }

    fn pending_setup(_: &Config) -> Result<Option<String>> {
        let mut work = None;
        show(Message::PendingSetup(&mut work), &Known::default());
        Ok(work)
    }

    fn create(config: &Config) -> Result<Self> {
        let mut sound = subject()?;
        sound.config.threads = config.threads;
        sound.config.settings.iter_mut().zip(&config.settings).for_each(|(own, given)| own.1 = given.1);
        show(Message::Config(&mut sound.config), &Known::default());
        Ok(Wrapper {
            sound: sound.create()?.engine,
            known: Known::default(),
            supplement: Supplement::default(),
        })
    }
}

impl Engine for Wrapper {
    fn apply(&mut self, batch: &Batch) -> Result {
        let (world, mut batch, mut supplement) =
            (batch.world, copy_of(batch), std::mem::take(&mut self.supplement));
        self.known.show_batch(&mut batch, &mut supplement);
        show(Message::Batch(&mut batch, &mut supplement), &self.known);
        self.known.first_world.get_or_insert(world);
        self.known.note(&batch.as_batch(), &supplement);
        batch.forces.extend(self.known.pull());
        if !supplement.is_empty() {
            self.sound.supplement(&supplement)?;
        }
        self.sound.apply(&batch.as_batch())
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.clone_from(supplement);
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        let mut request = *request;
        show_one("request", &mut request, None);
        self.sound.step(&request, output)?;
        for state in &output.bodies {
            self.known.bodies.entry(state.id).and_modify(|it| it.0 = *state);
        }
        self.known.show_output(output);
        show(Message::Output(output), &self.known);
        Ok(())
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        let mut grab = grab.copied();
        grab.iter_mut().for_each(|grab| show_one("grab", grab, None));
        show(Message::Grab(&mut grab), &self.known);
        self.known.grab = grab;
        Ok(true)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        let mut statistics = self.sound.statistics()?;
        show(Message::Statistics(&mut statistics), &self.known);
        Ok(statistics)
    }

    fn broad_phase(&mut self, mut view: Area) -> Result<Vec<Area>> {
        show(Message::View(&mut view), &self.known);
        let mut cells = self.sound.broad_phase(view)?;
        show(Message::Cells(&mut cells), &self.known);
        Ok(cells)
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        Ok(self.sound.save()?.map(|sound| Snapshot::new((sound, self.known.clone()), 0)))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        let (sound, known) = snapshot.state::<(Snapshot, Known)>()?;
        self.known.clone_from(known);
        self.sound.restore(sound)
    }
}
