//! What the host measures of a run. Errors come from the states alone, never from an engine's own report, so
//! that they mean the same on every engine.

mod divergence;
mod escape;
mod overlap;
mod sinking;
mod step_times;

use enginebay_api::{BodyId, BodyKind, JointKind, Vec2};
use enginebay_world::{Body, World};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub use divergence::{Divergence, Parting, Positions, divergence};
pub use enginebay_world::{Energy, energy, joint_gap};
use escape::Escapes;
pub use overlap::{Overlaps, overlap};
use sinking::Stack;
pub use step_times::{StepTimes, Timing};

/// Bodies times the states that are searched for errors: about a second's work. The worst overlap often lasts a
/// single tick, so a run within this is searched at every one.
const BODY_SAMPLES: u64 = 2_000_000;
const LEAST_SAMPLES: u64 = 20;

/// How far a run is from what rigid bodies would do. Lengths are in metres. `None` is a figure that does not
/// apply to the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Errors {
    /// Over the pairs of shapes that touch, in all samples.
    pub mean_overlap: Option<f64>,
    pub worst_overlap: Option<f64>,
    /// The same two, in the last state alone.
    pub final_mean_overlap: Option<f64>,
    pub final_worst_overlap: Option<f64>,
    /// The farthest that any joint's anchors were from where it should hold them, in any sample.
    pub joint_gap: Option<f64>,
    /// Of the bodies that begin stacked on or hung from something fixed: how far the highest centre ends below
    /// where the highest began. It applies only to a scene in which most bodies begin so.
    pub sinking: Option<f64>,
    /// The loose bodies that end wholly below all the scenery, or outside the closed container that they began in.
    pub escaped: Option<usize>,
}

impl Errors {
    /// The same errors, with every length in a unit of which that many make a metre.
    #[must_use]
    pub fn in_units(self, per_metre: f64) -> Errors {
        let scaled = |metres: Option<f64>| metres.map(|metres| metres * per_metre);
        Errors {
            mean_overlap: scaled(self.mean_overlap),
            worst_overlap: scaled(self.worst_overlap),
            final_mean_overlap: scaled(self.final_mean_overlap),
            final_worst_overlap: scaled(self.final_worst_overlap),
            joint_gap: scaled(self.joint_gap),
            sinking: scaled(self.sinking),
            escaped: self.escaped,
        }
    }
}

/// Gathers [`Errors`] from samples of one run.
pub(crate) struct ErrorMeter {
    steps: u64,
    /// Steps between samples.
    stride: u64,
    stack: Option<Stack>,
    overlaps: Overlaps,
    latest: Overlaps,
    joint_gap: Option<f64>,
    escapes: Escapes,
}

impl ErrorMeter {
    /// For a run of that many steps.
    pub fn new(start: &World, steps: u64) -> ErrorMeter {
        // A pool's cap stands for the bodies that are still to come.
        let bodies = start.body_count() + start.pool_counts().map_or(0, |pools| pools.cap);
        let samples = (BODY_SAMPLES / bodies.max(1) as u64).max(LEAST_SAMPLES);
        ErrorMeter {
            steps,
            stride: steps.div_ceil(samples),
            stack: Stack::of(start),
            overlaps: Overlaps::default(),
            latest: Overlaps::default(),
            joint_gap: None,
            escapes: Escapes::new(start),
        }
    }

    /// Whether the state after that step is to be sampled. They are evenly spaced, and the last is among them.
    pub fn is_due(&self, step: u64) -> bool {
        step == self.steps || step.is_multiple_of(self.stride)
    }

    /// Returns the overlaps and the joint gap of this state.
    pub fn sample(&mut self, world: &World) -> (Overlaps, Option<f64>) {
        let gap = joint_gap(world);
        self.joint_gap = self.joint_gap.into_iter().chain(gap).reduce(f64::max);
        self.latest = overlap(world);
        self.overlaps.merge(self.latest);
        self.escapes.sample(world);
        (self.latest, gap)
    }

    /// `world` is the last that was sampled.
    pub fn errors(&self, world: &World) -> Errors {
        Errors {
            mean_overlap: self.overlaps.mean(),
            worst_overlap: self.overlaps.worst(),
            final_mean_overlap: self.latest.mean(),
            final_worst_overlap: self.latest.worst(),
            joint_gap: self.joint_gap,
            sinking: self.stack.as_ref().and_then(|stack| stack.sinking(world)),
            escaped: self.escapes.count(world),
        }
    }
}

fn up(world: &World) -> Option<Vec2> {
    (-world.settings().gravity).direction()
}

/// The bodies that cannot fall, and all that joints or these further `links` tie to them.
fn grounded(world: &World, links: Vec<[BodyId; 2]>) -> FxHashSet<BodyId> {
    let mut neighbours = FxHashMap::<_, Vec<_>>::default();
    let ties = world.joints().map(|joint| joint.def()).flat_map(|def| match def.kind {
        JointKind::FRICTION => [None; 2],
        JointKind::PULLEY => [def.a, def.b].map(|end| Some([BodyId::WORLD, end])),
        _ => [Some([def.a, def.b]), None],
    });
    for [a, b] in ties.flatten().chain(links) {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let fixed = world.bodies().filter(|body| body.properties().kind != BodyKind::DYNAMIC);
    let mut frontier: Vec<_> = fixed.map(Body::id).chain([BodyId::WORLD]).collect();
    let mut reached = FxHashSet::default();
    while let Some(id) = frontier.pop() {
        reached.insert(id);
        frontier.extend(neighbours.remove(&id).unwrap_or_default());
    }
    reached
}

/// The world of a scene, given by its fields.
#[cfg(test)]
fn world_of(fields: &str) -> World {
    enginebay_scene::Scene::parse(&format!("{{{fields}}}"), "test").unwrap().world
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The errors of a run from one scene to another, each given by its fields.
    fn errors(start: &str, end: &str) -> Errors {
        let (mut meter, end) = (ErrorMeter::new(&world_of(start), 1), world_of(end));
        meter.sample(&end);
        meter.errors(&end)
    }

    fn of(fields: &str) -> Errors {
        errors(fields, fields)
    }

    #[track_caller]
    fn assert_near(measured: Option<f64>, expected: f64) {
        assert!(measured.is_some_and(|it| (it - expected).abs() < 1e-5), "{measured:?} is not {expected}");
    }

    const FLOOR: &str = r#"{ "kind": "static", "position": [0, -1], "box": [40, 2] }"#;

    #[test]
    fn passing_a_one_way_shape_is_no_overlap_and_a_friction_joint_holds_nothing_up() {
        let ball = r#"{ "name": "ball", "position": [0, -1], "circle": 0.5 }"#;
        let ledge = FLOOR.replace("40, 2]", r#"40, 2], "one_way": true"#);
        assert_eq!(overlap(&world_of(&format!(r#""bodies": [{ledge}, {ball}]"#))).worst(), None);
        let joints = r#""joints": [{ "kind": "friction", "b": "ball", "max_force": 1 }]"#;
        let fallen = of(&format!(r#""bodies": [{FLOOR}, {}], {joints}"#, ball.replace("-1", "-9")));
        assert_eq!(fallen.escaped, Some(1));
    }

    #[test]
    fn energy_follows_gravity_and_leaves_out_what_is_fixed() {
        let world = world_of(
            r#""gravity": [0, -10], "bodies": [{ "kind": "static", "circle": 1, "position": [9, 9] },
            { "circle": 1, "mass": 2, "position": [0, 5], "velocity": [3, 4], "gravity_scale": 0.5 }]"#,
        );
        assert_eq!((energy(&world).kinetic, energy(&world).potential), (25.0, 50.0));
    }

    #[test]
    fn overlap_is_the_depth_for_every_kind_of_shape() {
        for (body, depth) in [
            (r#""circle": 0.5, "position": [0, 0.4]"#, 0.1),
            (r#""circle": 0.5, "position": [0, -0.2]"#, 0.7),
            (r#""circle": 0.5, "position": [20.24, 0.32]"#, 0.1),
            (r#""box": [1, 1], "position": [0, 0.48]"#, 0.02),
            (r#""box": [1, 1], "position": [0, 0.7], "angle": 45"#, 0.5f64.sqrt() - 0.7),
            (r#""capsule": [2, 0.25], "position": [0, 1.2], "angle": 90"#, 0.05),
            (r#""box": [1, 1], "round": 0.2, "position": [0, 0.45]"#, 0.05),
            (r#""box": [1, 1], "position": [0, 0.502]"#, 0.0),
        ] {
            assert_near(of(&format!(r#""bodies": [{FLOOR}, {{ {body} }}]"#)).worst_overlap, depth);
        }
        let pile = of(r#""bodies": [{ "circle": 1 }, { "circle": 1, "position": [1.9, 0] },
            { "circle": 1, "position": [-1.7, 0] }, { "circle": 1, "position": [0, 9] }]"#);
        assert_near(pile.mean_overlap, 0.2);
        assert_near(pile.final_worst_overlap, 0.3);
    }

    #[test]
    fn shapes_that_may_pass_through_each_other_do_not_count() {
        for (b, joints) in [
            (r#""sensor": true"#, ""),
            (r#""group": 1"#, ""),
            (r#""mask": 2"#, ""),
            (r#""angle": 0"#, r#"{ "kind": "weld", "a": "a", "b": "b" }"#),
        ] {
            let bodies =
                format!(r#"{{ "name": "a", "circle": 1, "group": 1 }}, {{ "name": "b", "circle": 1, {b} }}"#);
            assert_eq!(
                of(&format!(r#""bodies": [{bodies}], "joints": [{joints}]"#)).worst_overlap,
                None,
                "{b}"
            );
        }
    }

    #[test]
    fn a_joints_gap_leaves_out_the_freedom_that_it_has() {
        for (joint, gap) in [
            (r#""kind": "revolute""#, 5.0),
            (r#""kind": "distance", "length": 4.5"#, 0.5),
            (r#""kind": "distance", "limits": [0, 4.75]"#, 0.25),
            (r#""kind": "distance", "length": 1, "spring": { "hz": 1 }"#, 0.0),
            (r#""kind": "prismatic", "axis": [1, 0]"#, 4.0),
            (r#""kind": "wheel", "axis": [0.6, 0.8], "limits": [0, 3]"#, 2.0),
        ] {
            let scene = format!(
                r#""bodies": [{{ "name": "b", "circle": 1, "position": [3, 4] }}],
                "joints": [{{ {joint}, "b": "b", "anchor_a": [0, 0], "anchor_b": [0, 0] }}]"#
            );
            assert_near(of(&scene).joint_gap, gap);
        }
    }

    #[test]
    fn sinking_and_escaping_follow_gravity_and_spare_what_hangs() {
        let scene = |y: f32| {
            format!(
                r#""bodies": [{FLOOR}, {{ "circle": 0.5, "position": [0, {y}] }},
                {{ "name": "bob", "circle": 0.5, "position": [0, -5] }}],
                "joints": [{{ "kind": "distance", "b": "bob" }}]"#
            )
        };
        let rested = errors(&scene(0.5), &scene(0.25));
        assert_near(rested.sinking, 0.25);
        assert_eq!(rested.escaped, Some(0));
        assert_eq!(
            of(&format!(r#""bodies": [{FLOOR}, {{ "circle": 0.5, "position": [0, 3] }}]"#)).sinking,
            None
        );
        let falling_pair = r#"{ "name": "a", "circle": 1, "position": [0, 9] }, { "name": "b", "circle": 1, "position": [2, 9] }"#;
        let joints = r#""joints": [{ "kind": "weld", "a": "a", "b": "b" }]"#;
        assert_eq!(of(&format!(r#""bodies": [{FLOOR}, {falling_pair}], {joints}"#)).sinking, None);
        assert_eq!(errors(&scene(0.5), &scene(-7.0)).escaped, Some(1));
        assert_eq!(of(&format!(r#""gravity": [0, 10], {}"#, scene(0.75))).escaped, Some(1));
        assert_eq!(of(&format!(r#""gravity": [0, 0], {}"#, scene(-7.0))).escaped, None);
    }
}
