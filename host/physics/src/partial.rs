//! Keeps from an engine what it cannot do. The world is left whole, so the next engine gets all of it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use enginebay_api::{
    Area, Batch, BatchBuffer, BodyChange, BodyDef, BodyId, BodyKind, BodyProperties, BodyState, Description,
    Engine, Feature, Grab, JointDef, JointId, Output, Result, ShapeChange, ShapeDef, ShapeId, ShapeKind,
    Statistic, StepRequest, Support, Surface, Vec2,
};
use enginebay_world::{joint_features, shape_features};

/// An engine that is sent only the structures that it claims. A shape, a sensor or a joint that it lacks is
/// left out whole. Of a rounded corner, a filter, a limit, a spring or a motor, only that part is. A compound
/// keeps one shape, and a kinematic body stands still.
pub(crate) struct Partial {
    engine: Box<dyn Engine + Send>,
    filter: Filter,
    batch: BatchBuffer,
}

#[derive(Default)]
struct Filter {
    lacking: HashSet<Feature>,
    shapes_left_out: HashSet<ShapeId>,
    joints_sent: HashSet<JointId>,
    /// What an engine can take of a body depends on its kind, which may change.
    bodies: HashMap<BodyId, (BodyKind, Vec<ShapeDef>)>,
}

impl Partial {
    pub fn new(engine: Box<dyn Engine + Send>, description: &Description) -> Partial {
        let is_lacking =
            |&feature: &Feature| feature.is_structure() && description.support(feature) == Support::Absent;
        let lacking = Feature::ALL.iter().copied().filter(is_lacking).collect();
        let filter = Filter { lacking, ..Filter::default() };
        Partial { engine, filter, batch: BatchBuffer::default() }
    }
}

impl Engine for Partial {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.filter.copy_supported(batch, &mut self.batch);
        self.engine.apply(&self.batch.as_batch())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.engine.step(request, output)
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        self.engine.grab(grab)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        self.engine.statistics()
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        self.engine.broad_phase(view)
    }

    fn tick(&mut self, batch: &Batch, request: &StepRequest, output: &mut Output) -> Result<Duration> {
        self.filter.copy_supported(batch, &mut self.batch);
        self.engine.tick(&self.batch.as_batch(), request, output)
    }
}

impl Filter {
    fn copy_supported(&mut self, batch: &Batch, kept: &mut BatchBuffer) {
        kept.clear();
        kept.world = batch.world;
        kept.removed_joints.extend(batch.removed_joints.iter().filter(|id| self.joints_sent.remove(id)));
        kept.removed_bodies.extend(batch.removed_bodies.iter().filter(|id| self.bodies.remove(id).is_some()));
        for body in batch.added_bodies {
            self.add_body(body.state, body.properties, batch.shapes_of(body).to_vec(), kept);
        }
        for &change in batch.changed_bodies {
            let id = change.state.id;
            if self.bodies.get(&id).is_some_and(|(kind, _)| *kind != change.properties.kind) {
                // The host takes a body's joints away while its kind changes, so it can leave and return.
                let (_, shapes) = self.bodies.remove(&id).unwrap_or_default();
                kept.removed_bodies.push(id);
                self.add_body(change.state, change.properties, shapes, kept);
            } else {
                let (state, properties) = self.body(change.state, change.properties);
                kept.changed_bodies.push(BodyChange { state, properties, ..change });
            }
        }
        for change in batch.changed_shapes {
            let mut shapes = self.bodies.values_mut().flat_map(|(_, shapes)| shapes);
            shapes
                .find(|shape| shape.id == change.id)
                .into_iter()
                .for_each(|shape| shape.surface = change.surface);
        }
        let sent = batch.changed_shapes.iter().filter(|change| !self.shapes_left_out.contains(&change.id));
        kept.changed_shapes
            .extend(sent.map(|&change| ShapeChange { surface: self.surface(change.surface), ..change }));
        kept.added_joints.extend(batch.added_joints.iter().filter_map(|joint| self.joint(joint)));
        self.joints_sent.extend(kept.added_joints.iter().map(|joint| joint.id));
        let sent = batch.changed_joints.iter().filter(|joint| self.joints_sent.contains(&joint.id));
        kept.changed_joints.extend(sent.filter_map(|joint| self.joint(joint)));
        kept.impulses.extend(batch.impulses);
        kept.forces.extend(batch.forces);
    }

    fn lacks(&self, feature: Feature) -> bool {
        self.lacking.contains(&feature)
    }

    fn add_body(
        &mut self,
        state: BodyState,
        whole: BodyProperties,
        shapes: Vec<ShapeDef>,
        kept: &mut BatchBuffer,
    ) {
        let (state, properties) = self.body(state, whole);
        let single = properties.kind != BodyKind::STATIC && self.lacks(Feature::Compound);
        let first = kept.shapes.len();
        for shape in &shapes {
            let off_centre = shape.kind == ShapeKind::CIRCLE && shape.vertices[0] != Vec2::ZERO;
            let has_room = !single || (kept.shapes.len() == first && !off_centre);
            match self.shape(*shape, properties.kind).filter(|_| has_room) {
                Some(shape) => {
                    self.shapes_left_out.remove(&shape.id);
                    kept.shapes.push(shape);
                }
                None => _ = self.shapes_left_out.insert(shape.id),
            }
        }
        let (first_shape, shape_count) = (first as u32, (kept.shapes.len() - first) as u32);
        kept.added_bodies.push(BodyDef { state, properties, first_shape, shape_count });
        self.bodies.insert(state.id, (whole.kind, shapes));
    }

    fn body(&self, state: BodyState, properties: BodyProperties) -> (BodyState, BodyProperties) {
        if properties.kind == BodyKind::KINEMATIC && self.lacks(Feature::Kinematic) {
            let still = BodyState { velocity: Vec2::ZERO, spin: 0.0, asleep: false.into(), ..state };
            return (still, BodyProperties { kind: BodyKind::STATIC, ..properties });
        }
        (state, properties)
    }

    fn shape(&self, mut shape: ShapeDef, body: BodyKind) -> Option<ShapeDef> {
        shape.surface = self.surface(shape.surface);
        if shape.kind == ShapeKind::POLYGON && self.lacks(Feature::RoundedPolygon) {
            shape.radius = 0.0;
        }
        (!shape_features(&shape, body).any(|feature| self.lacks(feature))).then_some(shape)
    }

    fn surface(&self, mut surface: Surface) -> Surface {
        let plain = Surface::default();
        if self.lacks(Feature::FilterMask) {
            (surface.category, surface.mask) = (plain.category, plain.mask);
        }
        if self.lacks(Feature::FilterGroup) {
            surface.group = plain.group;
        }
        surface
    }

    fn joint(&self, joint: &JointDef) -> Option<JointDef> {
        let fits = |joint: &JointDef| !joint_features(joint).any(|feature| self.lacks(feature));
        let bare =
            JointDef { limit: <_>::default(), spring: <_>::default(), motor: <_>::default(), ..*joint };
        let mut kept = Some(bare).filter(fits)?;
        kept = Some(JointDef { limit: joint.limit, ..kept }).filter(fits).unwrap_or(kept);
        kept = Some(JointDef { spring: joint.spring, ..kept }).filter(fits).unwrap_or(kept);
        kept = Some(JointDef { motor: joint.motor, ..kept }).filter(fits).unwrap_or(kept);
        // A rope without its limit is no joint at all, but the engine would take it for a rod.
        (kept.is_rod() == joint.is_rod()).then_some(kept)
    }
}
