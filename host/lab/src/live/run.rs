//! What the live simulation shows of one engine's run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use enginebay_api::{Area, Config, ContactPoint, Description, Feature, JointDef, Statistic, Support};
use enginebay_physics::{EngineSpec, Identity, Incident};
use enginebay_scene::edit::Difference;
use enginebay_world::quantity::{Judgement, Needs};
use enginebay_world::{Body, Bounds, ChunkCounts, Frame, Joint, JointSerial, Key, PoolCounts, Serial, World};

use super::{Answer, EventCounts, RunId, Sample, Trace};
use crate::measure::Parting;

/// Metres: runs have parted once a body's centres in them are farther apart than this.
pub const PARTING_DISTANCE: f64 = 0.01;

/// A cloth has thousands of joints, and no panel lists them.
const MOST_READINGS: usize = 64;

/// The scene on one engine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunStatus {
    pub id: RunId,
    /// The engine that has made the frame, with its own settings: `box2d:substeps=8`.
    pub label: String,
    pub state: RunState,
    /// What to [replace](super::Request::Replace) its engine with, to try the same one again.
    pub spec: EngineSpec,
    /// The engine that will take the next tick.
    pub active: Option<Active>,
    pub frame: Arc<Frame>,
    /// The one that was shown before: see [`Status::share`](super::Status::share).
    pub earlier: Arc<Frame>,
    /// These and the cells of the broad phase are there if they are [asked for](super::Request::Look), and the
    /// engine tells.
    pub contacts: Arc<[ContactPoint]>,
    pub cells: Arc<[Area]>,
    /// The active ones.
    pub chunks: Arc<[Bounds]>,
    /// The scene's keys that are down at the tick that is shown.
    pub keys_down: Vec<Key>,
    pub statistics: Statistics,
    /// The oldest first, where they also lie farther apart. It reaches past a tick that was scrubbed back to.
    pub history: Arc<Vec<Sample>>,
    /// One for each quantity that is [plotted](super::Request::Plot).
    pub traces: Vec<Trace>,
    /// One for each of the scene's expectations, at the tick that is shown. `None` if it came too late in this run.
    pub judgements: Vec<Option<Judgement>>,
    /// `Some` if it runs an [earlier text](super::Request::Keep) of the scene.
    pub kept: Option<KeptStatus>,
    /// Whether it alone runs the present text, beside kept ones.
    pub(super) is_only_present: bool,
    /// From the first run, by [`PARTING_DISTANCE`].
    pub parted: Option<Parting>,
    /// `None` if this run has no such body.
    pub selected: Option<Arc<Inspection>>,
    /// To the [query](super::Request::Query), if there is one.
    pub answer: Option<Arc<Answer>>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeptStatus {
    /// From the kept text to the present one.
    pub differences: Arc<[Difference]>,
    /// Whether the files that the two include differ too.
    pub includes_differ: bool,
}

impl RunStatus {
    /// A feature that its engine would need to give this output, and does not have.
    pub fn lacking(&self, needs: Needs) -> Option<Feature> {
        let description = &self.active.as_ref()?.description;
        needs.features().find(|&feature| description.support(feature) == Support::Absent)
    }

    /// Which tuning it has, where that tells it from the other runs: `now`, or `kept 1`.
    pub fn tuning(&self) -> Option<String> {
        let kept = self.kept.as_ref().map(|_| format!("kept {}", self.id.index()));
        kept.or_else(|| self.is_only_present.then(|| "now".into()))
    }

    /// Its tuning, or else its engine.
    pub fn name(&self) -> String {
        self.tuning().unwrap_or_else(|| self.label.clone())
    }

    pub(super) fn new(id: RunId, engine: &Identity, world: &World) -> RunStatus {
        let frame = Arc::new(world.uncached_frame());
        RunStatus {
            id,
            spec: engine.spec.clone(),
            label: engine.label.clone(),
            state: RunState::Loading,
            active: None,
            earlier: Arc::clone(&frame),
            frame,
            contacts: Arc::default(),
            cells: Arc::default(),
            chunks: Arc::default(),
            keys_down: Vec::new(),
            statistics: Statistics::default(),
            history: Arc::default(),
            traces: Vec::new(),
            judgements: Vec::new(),
            kept: None,
            is_only_present: false,
            parted: None,
            selected: None,
            answer: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunState {
    /// It waits at the scene's start for its first engine.
    Loading,
    Running,
    /// It stays at its last good tick.
    Failed(Incident),
}

/// The engine of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Active {
    pub identity: Arc<Identity>,
    pub description: Arc<Description>,
    /// The value of each of its settings.
    pub config: Config,
    /// What it approximates, caps or leaves out of this scene.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    pub bodies: usize,
    /// The dynamic bodies that are not asleep.
    pub awake: usize,
    pub joints: usize,
    /// The pairs of shapes that touch or overlap.
    pub touches: usize,
    pub pools: Option<PoolCounts>,
    pub chunks: Option<ChunkCounts>,
    /// The recent mean of the time that a tick spends inside the engine.
    pub step_time: Duration,
    /// Since the scene was opened or reset.
    pub events: EventCounts,
    /// The engine's own counters and phase timings.
    pub engine: Vec<Statistic>,
}

impl Statistics {
    pub(super) fn of(
        world: &World,
        events: EventCounts,
        step_time: Duration,
        engine: Vec<Statistic>,
    ) -> Statistics {
        Statistics {
            bodies: world.body_count(),
            awake: world.bodies().filter(|body| body.is_movable() && !body.is_asleep()).count(),
            joints: world.joints().count(),
            touches: world.touch_count(),
            pools: world.pool_counts(),
            chunks: world.chunk_counts(),
            step_time,
            events,
            engine,
        }
    }
}

/// The selected body in one run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// What inputs and frames call it in every run, which its own serial may not be.
    pub serial: Serial,
    pub body: Body,
    /// The first 64 that hold it.
    pub joints: Vec<JointReading>,
    /// It and the dynamic bodies that joints link it to, such as a whole ragdoll: their number, ...
    pub linked_bodies: usize,
    /// ... their mass, ...
    pub linked_mass: f32,
    /// ... and all their joints.
    pub linked_joints: Vec<JointSerial>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JointReading {
    pub serial: JointSerial,
    pub name: Option<String>,
    pub label: String,
    pub def: JointDef,
    /// What its limit and spring act on, in metres or radians.
    pub coordinate: f32,
    /// Add it to that, and to the limits in `def`, to count them as the scene does.
    pub middle: f32,
}

impl Inspection {
    pub(super) fn of(world: &World, serial: Serial) -> Option<Inspection> {
        let body = world.body(world.locate(serial)?)?;
        let linked = world.linked(body.id());
        let all_joints = linked.iter().flat_map(|&id| world.joints_of(id));
        let all_joints: BTreeSet<_> = all_joints.map(|it| world.common_joint_serial(it.serial())).collect();
        let reading = |joint: &Joint| JointReading {
            serial: world.common_joint_serial(joint.serial()),
            name: joint.name().map(str::to_owned),
            label: joint.label(),
            def: *joint.def(),
            coordinate: world.coordinate(joint),
            middle: joint.middle(),
        };
        Some(Inspection {
            serial,
            body: body.clone(),
            joints: world.joints_of(body.id()).take(MOST_READINGS).map(reading).collect(),
            linked_bodies: linked.len(),
            linked_mass: linked.iter().filter_map(|&id| world.body(id)).map(|it| it.properties().mass).sum(),
            linked_joints: all_joints.into_iter().collect(),
        })
    }
}
