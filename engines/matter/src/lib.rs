//! Matter.js as an Engine Bay plugin. The real library runs in a Node process that each engine starts and ends.
//!
//! The Rust half finds and verifies Matter's script, and carries the ABI's structs through a pipe as they are.
//! The JavaScript half, in `js/`, gives Matter the host's problem in the ABI's meanings. Neither knows a host
//! crate or another engine, and neither contains any of Matter.

mod description;
mod drives;
mod fetch;
mod mirror;
mod node;
mod program;
mod script;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use bytemuck::{Pod, bytes_of, cast_slice};
use enginebay_adapter::{Coupled, Library, Rigid};
use enginebay_api::{
    Batch, BodyId, Config, Description, Engine, Failure, Grab, JointDef, JointId, JointKind, Output, Plugin,
    Reason, Result, Statistic, StepRequest, Supplement, WorldSettings,
};

use drives::Drives;
use mirror::Mirror;
use node::{Node, Request};
use script::Script;

/// The version of Matter.js that is fetched, and that the adapter is written for.
const VERSION: &str = "0.20.0";

/// Seconds: Matter's own advice, of 1/60 at most, with room for rounding.
const LONGEST_UPDATE: f32 = 1.001 / 60.0;

/// The fewest updates in a step while a gear or a pulley is awake. Those get stiffer with the square of this.
const COUPLED_SUBSTEPS: u32 = 4;

enginebay_api::export_plugin!(Coupled<Matter>);

struct Matter {
    node: Node,
    /// The version that the running script gives.
    version: String,
    substeps: u32,
    world: Option<WorldSettings>,
    round_trip: Duration,
    supplement: Supplement,
    mirror: Mirror,
    drives: Drives,
}

impl Plugin for Matter {
    fn describe() -> Result<Description> {
        node::find()?;
        Ok(description::describe())
    }

    fn pending_setup(config: &Config) -> Result<Option<String>> {
        let missing = script::find(&config.folder)?.is_none();
        Ok(missing.then(|| format!("downloading matter-js {VERSION} with npm")))
    }

    fn set_up(config: &Config) -> Result {
        Script::obtain(&config.folder).map(drop)
    }

    fn create(config: &Config) -> Result<Self> {
        let script = Script::obtain(&config.folder)?;
        let mut node = Node::start()?;
        let version = node.load(&script, &config.settings)?;
        let substeps = config.get("substeps") as u32;
        Ok(Matter {
            node,
            version,
            substeps,
            world: None,
            round_trip: Duration::ZERO,
            supplement: Supplement::default(),
            mirror: Mirror::new(config.get("inertia_scale") as f32),
            drives: Drives::default(),
        })
    }
}

impl Engine for Matter {
    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.clone_from(supplement);
        Ok(())
    }

    fn apply(&mut self, batch: &Batch) -> Result {
        let before = self.world.replace(batch.world);
        if before.is_some_and(|world| *batch == Batch { world, ..Batch::default() }) {
            return Ok(());
        }
        batch.added_joints.iter().chain(batch.changed_joints).try_for_each(require_support)?;
        let mut payload = bytes_of(&batch.world).to_vec();
        put(&mut payload, batch.removed_joints);
        put(&mut payload, batch.removed_bodies);
        put(&mut payload, batch.added_bodies);
        put(&mut payload, batch.shapes);
        put(&mut payload, batch.changed_bodies);
        put(&mut payload, batch.changed_shapes);
        put(&mut payload, batch.added_joints);
        put(&mut payload, batch.changed_joints);
        put(&mut payload, batch.impulses);
        put(&mut payload, batch.forces);
        put(&mut payload, &self.supplement.surfaces);
        self.mirror.apply(batch);
        self.drives.apply(batch, &self.supplement);
        self.supplement.clear();
        self.node.ask(Request::Apply, &payload).map(drop)
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.advance(request, self.substeps, output)
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        self.node.ask(Request::Grab, grab.map_or(&[], bytes_of)).map(|_| true)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        let &[awake, pairs, constraints, seconds] = self.node.ask(Request::Statistics, &[])? else {
            return Err(node::bad_reply());
        };
        let updating = Duration::try_from_secs_f32(f32::from_bits(seconds)).unwrap_or_default();
        Ok(vec![
            Statistic::count("awake bodies", awake as usize),
            Statistic::count("pairs", pairs as usize),
            Statistic::count("constraints", constraints as usize),
            Statistic::phase("Engine.update", updating),
            Statistic::phase("pipe to Node", self.round_trip.saturating_sub(updating)),
        ])
    }
}

impl Library for Matter {
    fn body(&self, id: BodyId) -> Rigid {
        self.mirror.body(id)
    }

    fn joint(&self, id: JointId) -> JointDef {
        self.mirror.joint(id)
    }

    fn substeps(&self) -> u32 {
        self.substeps.max(COUPLED_SUBSTEPS)
    }

    fn substep(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.advance(request, 1, output)
    }
}

impl Matter {
    fn advance(&mut self, request: &StepRequest, substeps: u32, output: &mut Output) -> Result {
        let impulses = &self.drives.impulses(&self.mirror, request.dt);
        self.apply(&Batch { world: self.world.unwrap_or_default(), impulses, ..Batch::default() })?;
        self.drives.begin_step(&self.mirror);

        let start = Instant::now();
        let mut words = self.node.ask(Request::Step, &[bytes_of(request), bytes_of(&substeps)].concat())?;
        take(&mut words, &mut output.bodies)?;
        take(&mut words, &mut output.touches)?;
        take(&mut words, &mut output.contacts)?;
        self.round_trip = start.elapsed();
        self.mirror.update(&output.bodies);
        self.drives.end_step(&self.mirror);

        if self.version != VERSION {
            output.notify(&format!("the script is Matter.js {}, not {VERSION}", self.version));
        }
        if request.dt / substeps as f32 > LONGEST_UPDATE {
            output.notify("Matter.js is meant for 60 updates a second or more: raise `substeps`");
        }

        Ok(())
    }
}

fn require_support(joint: &JointDef) -> Result {
    let known = ![JointKind::PRISMATIC, JointKind::WHEEL].contains(&joint.kind);
    let rotary_spring = joint.spring.enabled.is_on() && joint.kind != JointKind::DISTANCE;
    if known && !rotary_spring && !joint.motor.enabled.is_on() {
        return Ok(());
    }
    Err(Failure::new(Reason::Unsupported, "Matter.js has no sliders, wheels, motors or rotary springs"))
}

/// Appends a list: its count, then its items.
fn put<T: Pod>(payload: &mut Vec<u8>, items: &[T]) {
    payload.extend((items.len() as u32).to_ne_bytes());
    payload.extend(cast_slice::<T, u8>(items));
}

/// Takes a section off the front of a reply: its length in words, then its items.
fn take<T: Pod>(words: &mut &[u32], items: &mut Vec<T>) -> Result {
    let section = words.split_off_first().and_then(|&length| words.split_off(..length as usize));
    let section = section.and_then(|section| bytemuck::try_cast_slice(section).ok());
    section.map(|section| items.extend_from_slice(section)).ok_or_else(node::bad_reply)
}
