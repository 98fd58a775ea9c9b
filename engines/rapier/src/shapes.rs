//! Shapes and their materials.

use enginebay_adapter::{is_one_way, slot};
use enginebay_api::{Geometry, Result, ShapeChange, ShapeDef, ShapeId, Surface, SurfaceSupplement, Vec2};
use rapier2d::parry::shape::{ConvexPolygon, RoundShape};
use rapier2d::prelude::{
    ActiveEvents, ActiveHooks, CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle,
    PhysicsWorld, Pose, RigidBodyHandle, Rotation, SharedShape,
};

use crate::convert::{pack, unpack, vector};
use crate::filters::Filters;

/// How far a rectangle's corners may be from square, as a share of its sides: a few roundings of an `f32`.
const SQUARENESS: f32 = 1e-5;

/// Metres around a dynamic segment. Two that touch have no inside to take a normal from, and catch on each other.
const SEGMENT_SKIN: f32 = 0.005;

#[derive(Clone, Default)]
pub struct Shapes {
    /// By the host's index. Those of removed bodies stay until their slot is used again.
    handles: Vec<ColliderHandle>,
    filters: Filters,
}

#[inline]
pub fn id_of(collider: &Collider) -> ShapeId {
    let [index, generation, ..] = unpack(collider.user_data);
    ShapeId { index, generation }
}

impl Shapes {
    pub fn handle(&self, id: ShapeId) -> ColliderHandle {
        self.handles[id.index as usize]
    }

    /// Whether a shape is alive, and static or asleep.
    pub fn rests(&self, world: &PhysicsWorld, id: ShapeId) -> bool {
        let collider = world.colliders.get(self.handle(id)).filter(|collider| id_of(collider) == id);
        let body = collider.and_then(|collider| world.bodies.get(collider.parent()?));
        body.is_some_and(|body| body.is_fixed() || body.is_sleeping())
    }

    pub fn add(
        &mut self,
        world: &mut PhysicsWorld,
        body: RigidBodyHandle,
        def: &ShapeDef,
        more: &SurfaceSupplement,
        events: bool,
    ) -> Result {
        let mut collider = outline(def.geometry())
            .ok_or_else(|| format!("Rapier refused {:?}", def.geometry()))?
            .density(0.0)
            .sensor(def.sensor.is_on())
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .active_events(if events { ActiveEvents::COLLISION_EVENTS } else { ActiveEvents::empty() })
            .build();
        self.filters.make_room(&def.surface, &mut world.colliders);
        set_surface(&mut collider, &def.surface, more, &mut self.filters);
        *slot(&mut self.handles, def.id.index) =
            world.colliders.insert_with_parent(collider, body, &mut world.bodies);
        Ok(())
    }

    /// Makes the contacts of these living shapes pass through the hooks, until their surfaces change.
    pub fn watch(&self, world: &mut PhysicsWorld, ids: impl Iterator<Item = ShapeId>) {
        let hook = ActiveHooks::MODIFY_SOLVER_CONTACTS;
        let mut new: Vec<_> =
            ids.filter(|&id| !world.colliders[self.handle(id)].active_hooks().contains(hook)).collect();
        // Rapier lists changed colliders in the order of the calls.
        new.sort_unstable();
        for id in new {
            let collider = &mut world.colliders[self.handle(id)];
            collider.set_active_hooks(collider.active_hooks() | hook);
        }
    }

    pub fn change(&mut self, world: &mut PhysicsWorld, change: &ShapeChange, more: &SurfaceSupplement) {
        self.filters.make_room(&change.surface, &mut world.colliders);
        let collider = &mut world.colliders[self.handle(change.id)];
        set_surface(collider, &change.surface, more, &mut self.filters);
        refresh_contacts(collider);
        if let Some(body) = collider.parent().filter(|&body| world.bodies[body].is_enabled()) {
            world.wake_up(body, true);
        }
    }
}

/// Gives a body's segments the skin that its kind needs.
pub fn fit_skins(world: &mut PhysicsWorld, body: RigidBodyHandle) {
    let skin = if world.bodies[body].is_dynamic() { SEGMENT_SKIN } else { 0.0 };
    for &handle in world.bodies[body].colliders() {
        let collider = &world.colliders[handle];
        if collider.contact_skin() != skin && collider.shape().as_segment().is_some() {
            world.colliders[handle].set_contact_skin(skin);
        }
    }
}

/// Rapier recycles a resting pair's contact without looking at materials, hooks or joints again. Marking the
/// outline as changed makes it look, and wakes the collider's neighbours.
pub fn refresh_contacts(collider: &mut Collider) {
    collider.shape_mut();
}

fn set_surface(collider: &mut Collider, surface: &Surface, more: &SurfaceSupplement, filters: &mut Filters) {
    collider.user_data = pack([more.id.index, more.id.generation, surface.group, surface.category]);
    collider.set_friction(surface.friction);
    collider.set_restitution(surface.restitution);
    // A hook costs a pair its contact recycling, so each is on only where it has work to do.
    let mut hooks = filters.set(collider, surface);
    if is_one_way(more) {
        hooks |= ActiveHooks::FILTER_CONTACT_PAIRS;
    }
    hooks.set(ActiveHooks::FILTER_INTERSECTION_PAIR, collider.is_sensor());
    let modifies = surface.restitution > 0.0 || more.surface_speed != 0.0 || is_one_way(more);
    hooks.set(ActiveHooks::MODIFY_SOLVER_CONTACTS, modifies || collider.shape().as_segment().is_some());
    collider.set_active_hooks(hooks);
}

fn outline(geometry: Geometry) -> Option<ColliderBuilder> {
    Some(match geometry {
        Geometry::Circle { center, radius } => ColliderBuilder::ball(radius).translation(vector(center)),
        Geometry::Capsule { a, b, radius } => {
            ColliderBuilder::capsule_from_endpoints(vector(a), vector(b), radius)
        }
        Geometry::Segment { a, b, .. } => ColliderBuilder::segment(vector(a), vector(b)),
        // Boxes have routines of their own, much faster than those for any polygon.
        Geometry::Polygon { vertices, radius } => match rectangle(vertices) {
            Some((pose, half)) if radius > 0.0 => {
                ColliderBuilder::round_cuboid(half.x, half.y, radius).position(pose)
            }
            Some((pose, half)) => ColliderBuilder::cuboid(half.x, half.y).position(pose),
            None => {
                let points = vertices.iter().copied().map(vector).collect();
                let inner_shape = ConvexPolygon::from_convex_polyline_unmodified(points)?;
                ColliderBuilder::new(match radius > 0.0 {
                    true => SharedShape::new(RoundShape { inner_shape, border_radius: radius }),
                    false => SharedShape::new(inner_shape),
                })
            }
        },
    })
}

/// The pose and the half sides of a polygon that is a rectangle.
pub fn rectangle(vertices: &[Vec2]) -> Option<(Pose, Vec2)> {
    let &[a, b, c, d] = vertices else { return None };
    let (along, across) = (b - a, d - a);
    let size = Vec2::new(along.length(), across.length());
    let square = along.dot(across).abs() <= SQUARENESS * size.x * size.y;
    let closed = (c - b - across).length() <= SQUARENESS * size.length();
    let axis = along.direction().filter(|_| square && closed)?;
    let turn = Rotation::from_cos_sin_unchecked(axis.x, axis.y);
    Some((Pose::from_parts(vector((a + c) * 0.5), turn), size * 0.5))
}
