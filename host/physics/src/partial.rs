//! Keeps from an engine what it cannot do. The world is left whole, so the next engine gets all of it.

use std::collections::{HashMap, HashSet};

use enginebay_api::{
    Batch, BatchBuffer, BodyChange, BodyDef, BodyId, BodyKind, BodyProperties, BodyState, Description,
    Feature, JointDef, JointId, JointKind, ShapeChange, ShapeDef, ShapeId, ShapeKind, Supplement, Support,
    Surface, SurfaceSupplement, Vec2,
};
use enginebay_world::{gear_features, joint_features, shape_features};

use crate::layer::Layer;

/// Sends an engine only the structures that it claims. A shape, a sensor or a joint that it lacks is
/// left out whole. Of a rounded corner, a filter, a belt's speed, a limit, a spring or a motor, only that part
/// is. A compound keeps one shape, a one-way shape is solid, a kinematic body stands still, and a gear goes with
/// either of its joints.
#[derive(Clone, Default)]
pub(crate) struct Partial {
    lacking: HashSet<Feature>,
    shapes_left_out: HashSet<ShapeId>,
    joints_sent: HashMap<JointId, JointDef>,
    /// Of the shapes that have one, for when their body leaves and returns.
    surfaces: HashMap<ShapeId, SurfaceSupplement>,
    /// What an engine can take of a body depends on its kind, which may change.
    bodies: HashMap<BodyId, (BodyKind, Vec<ShapeDef>)>,
}

impl Layer for Partial {
    fn restate(&mut self, batch: &Batch, supplement: &mut Supplement, sent: &mut BatchBuffer) {
        self.copy_supported(batch, supplement, sent);
        self.keep_supplement(sent, supplement);
    }

    fn bytes(&self) -> usize {
        let body =
            |(_, shapes): &(_, Vec<_>)| size_of::<(BodyId, Vec<ShapeDef>)>() + size_of_val(&shapes[..]);
        self.bodies.values().map(body).sum::<usize>() + self.joints_sent.len() * size_of::<JointDef>()
    }
}

impl Partial {
    pub fn new(description: &Description) -> Partial {
        let is_lacking =
            |&feature: &Feature| feature.is_structure() && description.support(feature) == Support::Absent;
        Partial { lacking: Feature::ALL.iter().copied().filter(is_lacking).collect(), ..Partial::default() }
    }

    fn copy_supported(&mut self, batch: &Batch, supplement: &Supplement, kept: &mut BatchBuffer) {
        kept.clear();
        kept.world = batch.world;
        kept.removed_joints
            .extend(batch.removed_joints.iter().filter(|id| self.joints_sent.remove(id).is_some()));
        let removed =
            batch.removed_bodies.iter().filter_map(|id| self.bodies.get(id)).flat_map(|(_, shapes)| shapes);
        let resurfaced = batch.changed_shapes.iter().map(|change| change.id);
        removed.map(|shape| shape.id).chain(resurfaced).for_each(|id| _ = self.surfaces.remove(&id));
        self.surfaces.extend(supplement.surfaces.iter().map(|surface| (surface.id, *surface)));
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
        for joint in batch.added_joints {
            if let Some(joint) = self.joint(joint).filter(|joint| self.has_partners(joint, supplement)) {
                self.joints_sent.insert(joint.id, joint);
                kept.added_joints.push(joint);
            }
        }
        let sent = batch.changed_joints.iter().filter(|joint| self.joints_sent.contains_key(&joint.id));
        kept.changed_joints.extend(sent.filter_map(|joint| self.joint(joint)));
        kept.impulses.extend(batch.impulses);
        kept.forces.extend(batch.forces);
    }

    /// Makes the host's supplement into that of the batch that was kept.
    fn keep_supplement(&self, kept: &BatchBuffer, supplement: &mut Supplement) {
        let shapes =
            kept.shapes.iter().map(|shape| shape.id).chain(kept.changed_shapes.iter().map(|it| it.id));
        supplement.surfaces.clear();
        supplement.surfaces.extend(shapes.filter_map(|id| self.surfaces.get(&id)).map(|&whole| {
            SurfaceSupplement {
                one_way: if self.lacks(Feature::OneWay) { Vec2::ZERO } else { whole.one_way },
                surface_speed: if self.lacks(Feature::SurfaceSpeed) { 0.0 } else { whole.surface_speed },
                ..whole
            }
        }));
        supplement.joints.retain(|joint| self.joints_sent.contains_key(&joint.id));
        supplement.sort();
        supplement.surfaces.dedup_by_key(|surface| surface.id);
    }

    /// A gear needs both of its joints, and a joint with no dynamic body is only there for a gear.
    fn has_partners(&self, joint: &JointDef, supplement: &Supplement) -> bool {
        let kind = |id| self.bodies.get(&id).map_or(BodyKind::STATIC, |(kind, _)| *kind);
        let Some(gear) = supplement.joint(joint.id).filter(|_| joint.kind == JointKind::GEAR) else {
            return !self.lacks(Feature::Gear) || [joint.a, joint.b].map(kind).contains(&BodyKind::DYNAMIC);
        };
        let joints = self.joints_sent.get(&gear.first).zip(self.joints_sent.get(&gear.second));
        joints.is_some_and(|joints| {
            !gear_features(joints.into(), |id| kind(id) != BodyKind::STATIC)
                .any(|feature| self.lacks(feature))
        })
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
