//! Changing what a body or a joint is like while it runs, as a slider does.

use enginebay_api::{BodyId, BodyKind, JointId, JointKind, Rotation, Spring, Surface};
use rustc_hash::FxHashSet;

use crate::body::check_movable;
use crate::invalid::{Checked, bounded, not_negative, positive, require};
use crate::mass::MassProperties;
use crate::{Drag, Joint, World};

/// One thing about a body, with a value for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// Of all its shapes, as is the restitution.
    Friction(f32),
    Restitution(f32),
    /// Kilograms. The inertia changes in proportion.
    Mass(f32),
    LinearDamping(f32),
    AngularDamping(f32),
    GravityScale(f32),
    Drag(Drag),
}

impl Property {
    /// Whether any body could have this value.
    pub fn check(&self) -> Checked {
        let from_zero = |field, value| not_negative(field, value).and(bounded(field, value));
        match *self {
            Property::Friction(value) => from_zero("friction", value),
            Property::Restitution(value) => from_zero("restitution", value),
            Property::Mass(value) => positive("mass", value),
            Property::LinearDamping(value) => from_zero("linear_damping", value),
            Property::AngularDamping(value) => from_zero("angular_damping", value),
            Property::GravityScale(value) => bounded("gravity_scale", value),
            Property::Drag(drag) => drag.check(),
        }
    }
}

impl World {
    /// Gives a body a property, and wakes it.
    pub fn set_property(&mut self, id: BodyId, property: Property) -> Checked {
        property.check()?;
        let Some(body) = self.bodies.get_mut(id) else { return Ok(()) };
        let mut properties = body.properties;
        match property {
            Property::Friction(friction) => return self.resurface(id, |it| Surface { friction, ..it }),
            Property::Restitution(restitution) => {
                return self.resurface(id, |it| Surface { restitution, ..it });
            }
            Property::Mass(mass) => {
                require(properties.kind == BodyKind::DYNAMIC, "mass", "can be set only on a dynamic body")?;
                let inertia = properties.inertia * (mass / properties.mass);
                check_movable(MassProperties { mass, inertia, center: body.mass_center }, "mass")?;
                (properties.mass, properties.inertia) = (mass, inertia);
            }
            Property::LinearDamping(damping) => properties.linear_damping = damping,
            Property::AngularDamping(damping) => properties.angular_damping = damping,
            Property::GravityScale(scale) => properties.gravity_scale = scale,
            Property::Drag(drag) => body.drag = (drag != Drag::BLUNT).then(|| Box::new(drag)),
        }
        if properties != body.properties {
            (body.properties, body.sync.properties_changed) = (properties, true);
            self.changes.list_body(body);
        }
        self.wake(id);
        Ok(())
    }

    fn resurface(&mut self, id: BodyId, change: impl Fn(Surface) -> Surface) -> Checked {
        let Some(shapes) = self.body(id).map(|body| body.shapes.clone()) else { return Ok(()) };
        // Once for all its shapes: a chain may have thousands, and each would search the world for sleepers.
        self.disturb(id);
        self.wake(id);
        self.changes.surfaces.extend(shapes.iter().map(|shape| shape.id));
        let changed = shapes.iter().map(|&it| enginebay_api::ShapeDef { surface: change(it.surface), ..it });
        if let Some(body) = self.bodies.get_mut(id) {
            body.shapes = changed.collect();
        }
        Ok(())
    }

    /// Gives a joint's spring another frequency and damping ratio, or with no `hz` takes it away.
    pub fn set_spring(&mut self, id: JointId, hz: Option<f32>, damping: f32) -> Checked {
        hz.map_or(Ok(()), |hz| positive("spring.hz", hz).and(bounded("spring.hz", hz)))?;
        not_negative("spring.damping", damping).and(bounded("spring.damping", damping))?;
        let Some(joint) = self.joints.get_mut(id) else { return Ok(()) };
        let def = &mut joint.def;
        let is_distance = def.kind == JointKind::DISTANCE;
        require(hz.is_some() || !is_distance || def.length > 0.0, "spring", "is all that this joint has")?;
        let target = if is_distance { def.length } else { def.spring.target };
        def.spring = Spring { enabled: hz.is_some().into(), hz: hz.unwrap_or(0.0), damping, target };
        joint.sync.properties_changed = true;
        self.changes.list_joint(joint);
        self.cast = None;
        for end in [joint.def.a, joint.def.b] {
            self.wake(end);
        }
        Ok(())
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
        self.body(id).into_iter().flat_map(|body| &body.joints).filter_map(|&joint| self.joint(joint))
    }

    /// What a joint's limit and spring act on, in metres or radians.
    pub fn coordinate(&self, joint: &Joint) -> f32 {
        let (def, [a, b]) = (&joint.def, self.anchors(joint));
        let angle = |id| self.body(id).map_or(0.0, |body| body.state.angle);
        let (angle_a, angle_b) = (angle(def.a) + def.frame_a.angle, angle(def.b) + def.frame_b.angle);
        match def.kind {
            JointKind::DISTANCE => (b - a).length(),
            JointKind::PRISMATIC | JointKind::WHEEL => Rotation::new(angle_a).undo(b - a).x,
            _ => angle_b - angle_a,
        }
    }
}
