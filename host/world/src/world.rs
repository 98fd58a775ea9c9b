//! The world's contents, and the questions that it answers.

use std::sync::Arc;

use enginebay_api::{
    BatchBuffer, BodyId, JointId, Output, Rotation, ShapeId, StepRequest, Vec2, WorldSettings,
};
use rustc_hash::FxHashMap;

use crate::actions::Actions;
use crate::changes::Changes;
use crate::chunks::{Chunks, Store};
use crate::fluid::Fluids;
use crate::grab::Hand;
use crate::invalid::{Checked, bounded_vector, not_negative, require};
use crate::pool::Emitter;
use crate::serials::Renumbered;
use crate::slots::Slots;
use crate::touches::Touches;
use crate::{Body, Bounds, Cast, Event, EventKind, Invalid, Joint, JointSerial, Serial, Spawn};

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
pub(crate) struct ShapeOwner {
    pub body: BodyId,
    pub serial: Serial,
    pub sensor: bool,
}

/// Bodies and joints, at one tick. A clone is a snapshot that any engine can be [built](World::build) from.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) settings: Settings,
    pub(crate) bodies: Slots<BodyId, Body>,
    pub(crate) shapes: Slots<ShapeId, ShapeOwner>,
    pub(crate) joints: Slots<JointId, Joint>,
    pub(crate) bodies_made: u64,
    pub(crate) joints_made: u64,
    pub(crate) renumbered_bodies: Renumbered,
    pub(crate) renumbered_joints: Renumbered,
    pub(crate) ticks: u64,
    pub(crate) time: f64,
    pub(crate) changes: Changes,
    pub(crate) named_bodies: FxHashMap<Serial, BodyId>,
    pub(crate) named_joints: FxHashMap<JointSerial, JointId>,
    /// Whether the behaviours have had their turn before the coming tick.
    pub(crate) has_behaved: bool,
    pub(crate) fluids: Fluids,
    pub(crate) emitters: Vec<Emitter>,
    pub(crate) actions: Actions,
    /// Engines are then always asked for reactions.
    pub(crate) has_breakable_joints: bool,
    pub(crate) chunks: Option<Chunks>,
    pub(crate) store: Store,
    pub(crate) hand: Hand,
    /// `None` unless someone listens to events, which cost engines time.
    pub(crate) touches: Option<Touches>,
    pub(crate) request: StepRequest,
    /// The cast that frames share, until an edit outdates it.
    pub(crate) cast: Option<Arc<Cast>>,
    pub(crate) batch: BatchBuffer,
    pub(crate) output: Output,
}

impl World {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<World, Invalid> {
        settings.check()?;
        Ok(World {
            settings,
            bodies: Slots::new(),
            shapes: Slots::new(),
            joints: Slots::new(),
            bodies_made: 0,
            joints_made: 0,
            renumbered_bodies: Renumbered::default(),
            renumbered_joints: Renumbered::default(),
            ticks: 0,
            time: 0.0,
            changes: Changes::default(),
            named_bodies: FxHashMap::default(),
            named_joints: FxHashMap::default(),
            has_behaved: false,
            fluids: Fluids::default(),
            emitters: Vec::new(),
            actions: Actions::default(),
            has_breakable_joints: false,
            chunks: None,
            store: Store::default(),
            hand: Hand::default(),
            touches: None,
            request: StepRequest::default(),
            cast: None,
            batch: BatchBuffer::default(),
            output: Output::default(),
        })
    }

    /// The same world, keeping track of what touches what. Engines built from it report [`events`](Self::events).
    #[must_use]
    pub fn with_events(mut self) -> World {
        self.touches.get_or_insert_default();
        self
    }

    /// Asks for contact points and joint reactions in the [`output`](Self::output) of the ticks to come.
    pub fn request_details(&mut self, contacts: bool, reactions: bool) {
        self.request.contacts = contacts.into();
        self.request.reactions = reactions.into();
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

    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id)
    }

    /// The body that a shape belongs to.
    pub fn body_of(&self, shape: ShapeId) -> Option<&Body> {
        self.body(self.shapes.get(shape)?.body)
    }

    /// The present id of a body that has a name, unless it is a spawn, is removed, or is in the chunks' store.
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
        self.bodies.values().filter(|body| !body.idle)
    }

    /// Those, and then the bodies in the chunks' store, whose ids mean nothing.
    pub fn all_bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies().chain(self.store.bodies())
    }

    /// How many [`all_bodies`](Self::all_bodies) there are.
    pub fn body_count(&self) -> usize {
        self.bodies.len() + self.store.body_count() - self.emitters.iter().map(Emitter::idle).sum::<usize>()
    }

    pub fn joint(&self, id: JointId) -> Option<&Joint> {
        self.joints.get(id)
    }

    pub fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.joints.values()
    }

    /// Where a joint's two anchors are in the world.
    pub fn anchors(&self, joint: &Joint) -> [Vec2; 2] {
        [(joint.def.a, joint.def.frame_a), (joint.def.b, joint.def.frame_b)].map(|(id, frame)| {
            self.body(id).map_or(frame.anchor, |body| {
                body.state.position + Rotation::new(body.state.angle).apply(frame.anchor)
            })
        })
    }

    /// What began or ended in the last tick, in an order that no engine affects.
    pub fn events(&self) -> &[Event] {
        self.touches.as_ref().map_or(&[], Touches::events)
    }

    /// One of those events, with the ids that its bodies had.
    pub(crate) fn event_between(&self, place: usize) -> (EventKind, [Spawn; 2]) {
        let Event { kind, a, b } = self.events()[place];
        let ids = self.touches.as_ref().map(|touches| touches.bodies_of_event(place)).unwrap_or_default();
        (kind, [Spawn { id: ids[0], serial: a }, Spawn { id: ids[1], serial: b }])
    }

    /// What engines are asked to report.
    pub(crate) fn details(&self) -> StepRequest {
        let reactions = self.request.reactions.is_on() || self.has_breakable_joints;
        StepRequest { reactions: reactions.into(), ..self.request }
    }

    /// How many pairs of shapes touch or overlap, if the world keeps track.
    pub fn touch_count(&self) -> usize {
        self.touches.as_ref().map_or(0, Touches::count)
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
                let (speed, spin) =
                    (f64::from(state.velocity.x).hypot(state.velocity.y.into()), f64::from(state.spin));
                (f64::from(properties.mass) * speed * speed + f64::from(properties.inertia) * spin * spin)
                    / 2.0
            });
        energies.fold(0.0, |sum, energy| sum + energy)
    }

    /// A 64-bit FNV-1a hash of the exact state of every enabled body.
    pub fn hash(&self) -> u64 {
        let enabled = self.all_bodies().filter(|body| body.properties.enabled.is_on());
        let words = enabled.flat_map(|Body { state: s, serial, .. }| {
            let [x, y, angle, vx, vy, spin] =
                [s.position.x, s.position.y, s.angle, s.velocity.x, s.velocity.y, s.spin].map(f32::to_bits);
            [serial.0 as u32, x, y, angle, vx, vy, spin, s.asleep.is_on().into()]
        });
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0000_0100_0000_01b3);
        words.flat_map(u32::to_le_bytes).fold(0xcbf2_9ce4_8422_2325, mix)
    }

    pub(crate) fn enabled_bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies().filter(|body| body.properties.enabled.is_on())
    }
}
