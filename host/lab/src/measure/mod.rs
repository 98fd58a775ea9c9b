//! What the host measures of a run. Errors come from the states alone, never from an engine's own report, so
//! that they mean the same on every engine.

mod joint_gap;
mod overlap;
mod step_times;

use enginebay_api::{BodyId, BodyKind, Rotation, Vec2};
use enginebay_world::{Body, World};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use overlap::Overlaps;
pub use step_times::{StepTimes, Timing};

/// How far a run is from what rigid bodies would do. Lengths are in metres. `None` is a figure that does not
/// apply to the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Errors {
    /// Over the pairs of shapes that touch, in all samples.
    pub mean_overlap: Option<f64>,
    pub worst_overlap: Option<f64>,
    /// The same two, in the last state alone.
    pub final_mean_overlap: Option<f64>,
    pub final_worst_overlap: Option<f64>,
    /// The farthest that any joint's anchors were from where it should hold them, in any sample.
    pub joint_gap: Option<f64>,
    /// How far the highest centre of a dynamic body ends below where the highest began. It applies only to a scene
    /// that starts stacked or hung: in one whose bodies start loose, it would measure their fall.
    pub sinking: Option<f64>,
    /// The loose bodies that end wholly below all the scenery, having gone through it or off its edge.
    pub escaped: Option<usize>,
}

/// Gathers [`Errors`] from samples of one run.
pub(crate) struct Gauge {
    top_at_start: Option<f32>,
    overlaps: Overlaps,
    latest: Overlaps,
    joint_gap: Option<f32>,
}

impl Gauge {
    pub fn new(start: &World) -> Gauge {
        let supports = overlap::measure(start).pairs as usize + start.joints().count();
        let is_supported = 2 * supports >= start.bodies().filter(|body| body.is_movable()).count();
        Gauge {
            top_at_start: top(start).filter(|_| is_supported),
            overlaps: Overlaps::default(),
            latest: Overlaps::default(),
            joint_gap: None,
        }
    }

    pub fn sample(&mut self, world: &World) {
        self.joint_gap = self.joint_gap.into_iter().chain(joint_gap::widest(world)).reduce(f32::max);
        self.latest = overlap::measure(world);
        self.overlaps.merge(self.latest);
    }

    /// Takes the last sample.
    pub fn finish(mut self, world: &World) -> Errors {
        self.sample(world);
        Errors {
            mean_overlap: self.overlaps.mean(),
            worst_overlap: self.overlaps.worst(),
            final_mean_overlap: self.latest.mean(),
            final_worst_overlap: self.latest.worst(),
            joint_gap: self.joint_gap.map(f64::from),
            sinking: self.top_at_start.zip(top(world)).map(|(start, end)| f64::from(start - end)),
            escaped: escaped(world),
        }
    }
}

fn up(world: &World) -> Option<Vec2> {
    (-world.settings().gravity).direction()
}

fn top(world: &World) -> Option<f32> {
    let up = up(world)?;
    world.bodies().filter(|body| body.is_movable()).map(|body| body.state().position.dot(up)).reduce(f32::max)
}

/// The least and the greatest height of any part of a body.
fn heights(body: &Body, up: Vec2) -> (f32, f32) {
    let (centre, up_in_body) = (body.state().position.dot(up), Rotation::new(body.state().angle).undo(up));
    let points =
        body.shapes().iter().flat_map(|shape| shape.core().iter().map(|point| (point, shape.radius)));
    let spans = points.map(|(point, radius)| (centre + point.dot(up_in_body), radius));
    let spans = spans.map(|(height, radius)| (height - radius, height + radius));
    spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((centre, centre))
}

/// Scenery is whatever cannot fall: static and kinematic bodies, and all that joints tie to them.
fn escaped(world: &World) -> Option<usize> {
    let up = up(world)?;
    let mut neighbours = FxHashMap::<_, Vec<_>>::default();
    for joint in world.joints().map(|joint| joint.def()) {
        neighbours.entry(joint.a).or_default().push(joint.b);
        neighbours.entry(joint.b).or_default().push(joint.a);
    }
    let fixed = world.bodies().filter(|body| body.properties().kind != BodyKind::DYNAMIC);
    let mut frontier: Vec<_> = fixed.map(Body::id).chain([BodyId::WORLD]).collect();
    let mut scenery = FxHashSet::default();
    while let Some(id) = frontier.pop() {
        scenery.insert(id);
        frontier.extend(neighbours.remove(&id).unwrap_or_default());
    }
    let floor =
        scenery.iter().filter_map(|&id| world.body(id)).map(|body| heights(body, up).0).reduce(f32::min)?;
    let loose = world.bodies().filter(|body| body.is_movable() && !scenery.contains(&body.id()));
    Some(loose.filter(|body| heights(body, up).1 < floor).count())
}

#[cfg(test)]
mod tests {
    use enginebay_scene::Scene;

    use super::*;

    /// The errors of a run from one scene to another, each given by its fields.
    fn errors(start: &str, end: &str) -> Errors {
        let [start, end] =
            [start, end].map(|text| Scene::parse(&format!("{{{text}}}"), "test").unwrap().world);
        Gauge::new(&start).finish(&end)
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
        assert_eq!(errors(&scene(0.5), &scene(-7.0)).escaped, Some(1));
        assert_eq!(of(&format!(r#""gravity": [0, 10], {}"#, scene(0.75))).escaped, Some(1));
        assert_eq!(of(&format!(r#""gravity": [0, 0], {}"#, scene(-7.0))).escaped, None);
    }
}
