//! Bodies, joints, edits, events, chunks and the tick.
//!
//! Nothing in here runs fluids, emitters or actions. Those `systems` reach a [`Core`] only through its methods, since
//! its fields are private to this module.

pub(crate) mod annotations;
pub(crate) mod blows;
pub(crate) mod body;
pub(crate) mod bounds;
mod changes;
pub(crate) mod character;
pub(crate) mod chunks;
pub(crate) mod counters;
pub(crate) mod data;
pub(crate) mod describe;
pub(crate) mod directory;
pub(crate) mod edit;
pub(crate) mod energy;
pub(crate) mod explosion;
pub(crate) mod flashes;
mod footprint;
mod gear;
mod grab;
pub(crate) mod joint;
pub(crate) mod joint_gap;
pub(crate) mod joint_supplement;
pub(crate) mod mass;
mod membership;
pub(crate) mod needs;
pub(crate) mod pooled;
mod poses;
pub(crate) mod property;
pub(crate) mod query;
mod reply;
pub(crate) mod retune;
pub(crate) mod serials;
mod shared_list;
mod slots;
mod snapshot;
pub(crate) mod surface;
mod tick;
pub(crate) mod touches;

use enginebay_api::copy_on_write::CopyOnWrite;
use enginebay_api::{
    BatchBuffer, BodyId, BodyKind, JointId, JointKind, Output, ShapeId, StepRequest, Supplement, Vec2,
    WorldSettings,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::in_place::clone_in_place;
use crate::invalid::{Checked, bounded_vector, not_negative, require};
use crate::{Body, Bounds, Counters, Event, Invalid, Joint, JointSerial, MinMax, Near, Serial};
use blows::Blows;
use changes::Changes;
use chunks::{Chunks, Store};
use directory::Directory;
use flashes::Flashes;
use grab::Mouse;
use query::LazyIndex;
use serials::Renumbered;
use slots::{BodySlots, Slots};
use touches::Touches;

/// Of a tick. The time is a sum of ticks, and may fall short of a round number by its rounding.
const ROUNDING: f64 = 1e-4;

/// What holds for a whole world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub gravity: Vec2,
    /// Ticks a simulated second, from 1 to 100,000.
    pub hz: f64,
    pub sleep: bool,
    /// Whether fast bodies are kept from passing through static ones.
    pub continuous: bool,
    /// Metres a second: a slower approach does not bounce.
    pub bounce_threshold: f32,
}

impl Default for Settings {
    fn default() -> Self {
        let WorldSettings { gravity, bounce_threshold, .. } = WorldSettings::default();
        Settings { gravity, hz: 120.0, sleep: true, continuous: true, bounce_threshold }
    }
}

impl Settings {
    /// Whether a world can have them.
    pub fn check(&self) -> Checked {
        bounded_vector("gravity", self.gravity)?;
        require((1.0..=100_000.0).contains(&self.hz), "hz", "must be from 1 to 100,000")?;
        not_negative("bounce_threshold", self.bounce_threshold)
    }
}

/// What the world knows of a shape from its id alone.
#[derive(Clone, Copy, Debug)]
struct ShapeOwner {
    pub body: BodyId,
    pub serial: Serial,
    /// Among the body's shapes.
    pub place: u32,
    pub sensor: bool,
    /// Its body has no other.
    pub is_alone: bool,
    /// The [label](annotations::Annotations::label) of its data. `None` if no shape of its body has data.
    pub label: Option<u32>,
}

/// The bodies and joints of a [`World`](crate::World), at one tick.
#[derive(Debug, Default)]
pub struct Core {
    settings: Settings,
    bodies: BodySlots,
    shapes: CopyOnWrite<Slots<ShapeId, ShapeOwner>>,
    joints: CopyOnWrite<Slots<JointId, Joint>>,
    bodies_made: u64,
    joints_made: u64,
    /// How many of `bodies` are parked.
    parked: usize,
    renumbered_bodies: Renumbered,
    renumbered_joints: Renumbered,
    ticks: u64,
    time: f64,
    changes: Changes,
    named_bodies: CopyOnWrite<FxHashMap<Serial, BodyId>>,
    named_joints: CopyOnWrite<FxHashMap<JointSerial, JointId>>,
    /// `None` unless someone holds serials, as a game does.
    directory: Option<Directory>,
    /// For each joint that gears use, those gears.
    gears: FxHashMap<JointId, Vec<JointId>>,
    /// Sorted.
    characters: Vec<BodyId>,
    /// Engines are then always asked for reactions.
    has_breakable_joints: bool,
    chunks: Option<Chunks>,
    store: Store,
    mouse: Mouse,
    /// Must be told of every body that comes, goes or moves.
    index: LazyIndex,
    /// `None` unless someone listens to events, which cost engines time.
    touches: Option<Touches>,
    blows: Blows,
    flashes: Flashes,
    /// Scratch: what an explosion reaches.
    near: Vec<Near>,
    request: StepRequest,
    /// What the actions' conditions need, whatever is asked for.
    required: StepRequest,
    counters: Counters,
    revision: u64,
    batch: BatchBuffer,
    supplement: Supplement,
    output: Output,
}

clone_in_place! { Core {
    settings, bodies, shapes, joints, bodies_made, joints_made, parked, renumbered_bodies, renumbered_joints,
    ticks, time, changes, named_bodies, named_joints, gears, characters, has_breakable_joints, chunks, store,
    mouse, index, touches, blows, flashes, near, request, required, counters, revision, batch, supplement,
    output, directory
}}

impl Core {
    pub(crate) fn new(settings: Settings) -> Result<Core, Invalid> {
        settings.check().map(|()| Core { settings, ..Core::default() })
    }

    pub(crate) fn track_events(&mut self) {
        self.touches.get_or_insert_default();
    }

    /// Gives events their blows for the rest of the world's life, if this says so.
    pub(crate) fn need_blows(&mut self, blows: bool) {
        self.blows.is_needed |= blows;
    }

    pub(crate) fn want_blows(&mut self, blows: bool) {
        self.blows.is_wanted = blows;
    }

    pub(crate) fn request_blows(&mut self, blows: bool) {
        self.blows.is_requested = blows;
    }

    pub(crate) fn request_details(&mut self, contacts: bool, reactions: bool) {
        self.request.contacts = contacts.into();
        self.request.reactions = reactions.into();
    }

    pub(crate) fn provide(&mut self, events: bool, contacts: bool, reactions: bool) {
        if events {
            self.track_events();
        }
        self.request_details(
            contacts || self.request.contacts.is_on(),
            reactions || self.request.reactions.is_on(),
        );
    }

    /// Has engines report these for the rest of the world's life.
    pub(crate) fn require(&mut self, events: bool, contacts: bool, reactions: bool) {
        if events {
            self.track_events();
        }
        self.required.contacts = (contacts || self.required.contacts.is_on()).into();
        self.required.reactions = (reactions || self.required.reactions.is_on()).into();
    }

    /// Has engines report reactions from now on, if this joint, or one like it that is still to come, can break.
    pub(crate) fn expect_joint(&mut self, joint: &Joint) {
        self.has_breakable_joints |= joint.break_force.at_most(joint.break_torque).is_finite();
    }

    /// Counts the edits that change which bodies and joints there are, or how they are drawn.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How many ticks have been completed.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Simulated seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Whatever is set for this simulated time or an earlier one is due before the coming tick.
    pub(crate) fn due_time(&self) -> f64 {
        self.time + ROUNDING / self.settings.hz
    }

    #[inline]
    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id)
    }

    /// The body that a shape belongs to.
    pub fn body_of(&self, shape: ShapeId) -> Option<&Body> {
        self.body(self.shapes.get(shape)?.body)
    }

    /// The body that a shape belongs to, and the shape's place in that body's [`shapes`](Body::shapes).
    pub fn shape(&self, shape: ShapeId) -> Option<(&Body, usize)> {
        let owner = self.shapes.get(shape)?;
        Some((self.body(owner.body)?, owner.place as usize))
    }

    /// The present id of a body that has a name, unless it is pooled, is removed, or is in the chunks' store.
    pub fn find(&self, serial: Serial) -> Option<BodyId> {
        self.named_bodies.get(&serial).copied()
    }

    /// The same for a joint.
    pub fn find_joint(&self, serial: JointSerial) -> Option<JointId> {
        self.named_joints.get(&serial).copied()
    }

    /// The bodies that engines have, in the order of their ids' indices. Disabled ones are included, but for
    /// those that wait in a pool.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies.values().filter(|body| !body.parked)
    }

    /// By the index of a body's id, with `None` for an index that is not in use.
    pub(crate) fn body_slots(&self) -> impl ExactSizeIterator<Item = Option<&Body>> {
        self.bodies.by_index()
    }

    /// The [`bodies`](Self::bodies), and then those in the chunks' store, whose ids mean nothing.
    pub fn all_bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies().chain(self.store.bodies())
    }

    /// How many [`all_bodies`](Self::all_bodies) there are.
    pub fn body_count(&self) -> usize {
        self.bodies.len() + self.store.body_count() - self.parked
    }

    pub fn joint(&self, id: JointId) -> Option<&Joint> {
        self.joints.get(id)
    }

    pub fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.joints.values()
    }

    /// The [`joints`](Self::joints), and then those in the chunks' store, whose ids mean nothing.
    pub fn all_joints(&self) -> impl Iterator<Item = &Joint> {
        self.joints().chain(self.store.joints())
    }

    /// Where a joint's two anchors are in the world.
    pub fn anchors(&self, joint: &Joint) -> [Vec2; 2] {
        joint.anchors([joint.def.a, joint.def.b].map(|id| self.body(id)))
    }

    /// A body, and if it is dynamic, all the dynamic ones that joints link it to: a whole ragdoll or car.
    pub fn linked(&self, first: BodyId) -> Vec<BodyId> {
        let is_dynamic = |id| self.body(id).is_some_and(|body| body.properties.kind == BodyKind::DYNAMIC);
        let (mut group, mut seen) = (vec![first], FxHashSet::from_iter([first]));
        let mut place = 0;
        while let Some(&id) = group.get(place).filter(|&&id| is_dynamic(id)) {
            let ends = self.joints_of(id).flat_map(|joint| [joint.def.a, joint.def.b]);
            group.extend(ends.filter(|&end| is_dynamic(end) && seen.insert(end)));
            place += 1;
        }
        group
    }

    /// The joints that hold a body.
    pub fn joints_of(&self, id: BodyId) -> impl Iterator<Item = &Joint> {
        self.body(id).into_iter().flat_map(|body| body.joints.iter()).filter_map(|&joint| self.joint(joint))
    }

    /// What a joint's limit and spring act on, in metres or radians. For a gear or a pulley, it is the sum that
    /// the joint holds.
    pub fn coordinate(&self, joint: &Joint) -> f32 {
        match joint.def.kind {
            JointKind::GEAR => self.gear_sum(joint).unwrap_or(0.0) as f32,
            _ => joint.coordinate([joint.def.a, joint.def.b].map(|id| self.body(id))),
        }
    }

    /// What began or ended in the last tick, in an order that no engine affects.
    #[inline]
    pub fn events(&self) -> &[Event] {
        self.touches.as_ref().map_or(&[], Touches::events)
    }

    /// What engines are asked to report.
    fn details(&self) -> StepRequest {
        let asked = [self.request, self.required];
        let contacts = asked.iter().any(|it| it.contacts.is_on());
        let reactions = asked.iter().any(|it| it.reactions.is_on()) || self.has_breakable_joints;
        StepRequest { contacts: contacts.into(), reactions: reactions.into(), ..self.request }
    }

    /// How many pairs of shapes touch or overlap, if the world keeps track.
    pub fn touch_count(&self) -> usize {
        self.touches.as_ref().map_or(0, Touches::count)
    }

    /// The pairs of bodies that touch, or with `sensor` those that overlap, if the world keeps track. In no order.
    pub(crate) fn touching_pairs(&self, sensor: bool) -> impl Iterator<Item = [Serial; 2]> {
        self.touches.iter().flat_map(move |touches| touches.body_pairs(sensor))
    }

    pub(crate) fn inherit_touches(&mut self, pairs: &[[Serial; 2]]) {
        self.touches.iter_mut().for_each(|touches| touches.inherit(pairs.iter().copied()));
    }

    pub(crate) fn inherited_touches(&self) -> &[[Serial; 2]] {
        self.touches.as_ref().map_or(&[], Touches::inherited)
    }

    /// The engine's checked reply to the last tick: its notice, and any details that were asked for.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// Around the enabled bodies that engines have.
    pub fn bounds(&self) -> Option<Bounds> {
        self.enabled_bodies().map(Body::bounds).reduce(Bounds::union)
    }

    /// In joules.
    pub fn kinetic_energy(&self) -> f64 {
        let energies =
            self.bodies().filter(|body| body.is_movable()).map(|Body { state, properties, .. }| {
                let [vx, vy, spin] = [state.velocity.x, state.velocity.y, state.spin].map(f64::from);
                (f64::from(properties.mass) * (vx * vx + vy * vy)
                    + f64::from(properties.inertia) * spin * spin)
                    / 2.0
            });
        energies.fold(0.0, |sum, energy| sum + energy)
    }

    /// A 64-bit FNV-1a hash of the exact state of every enabled body, and of the counters.
    pub fn hash(&self) -> u64 {
        let enabled = self.all_bodies().filter(|body| body.properties.enabled.is_on());
        let words = enabled.flat_map(|Body { state: s, serial, .. }| {
            let [x, y, angle, vx, vy, spin] =
                [s.position.x, s.position.y, s.angle, s.velocity.x, s.velocity.y, s.spin].map(f32::to_bits);
            [serial.0 as u32, x, y, angle, vx, vy, spin, s.asleep.is_on().into()]
        });
        let counters = self.all_bodies().map(Body::counters).chain([&self.counters]).flat_map(Counters::iter);
        let values = counters.flat_map(|counter| counter.value.to_le_bytes());
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0000_0100_0000_01b3);
        words.flat_map(u32::to_le_bytes).chain(values).fold(0xcbf2_9ce4_8422_2325, mix)
    }

    fn enabled_bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies().filter(|body| body.properties.enabled.is_on())
    }
}
